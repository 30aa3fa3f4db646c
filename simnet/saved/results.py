"""``save`` and ``load``: a Network, a Study or a Discovery, to a ``.simnet`` file and back."""

import logging
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.core.conversion import as_network, partition_of
from simnet.core.errors import SimnetError, listing
from simnet.core.files import GRAPH_SUFFIXES, SAVED_SUFFIX, PathLike, as_path, whole_file
from simnet.core.network import Network
from simnet.export.nodes import coordinates
from simnet.saved.archive import ArchiveReader, ArchiveWriter
from simnet.saved.arrays import READERS, ArrayWriter, Entry
from simnet.saved.choices import SavedChoices
from simnet.saved.origins import RefittedOrigin, SavedSpace
from simnet.saved.records import RECORDS, kind_of, require_consistent
from simnet.saved.scalars import KIND, from_json, to_json

_RESULTS = ("network", "study", "discovery")


def save(
    result: Any,
    path: PathLike,
    partition: Any = None,
    positions: Any = None,
    *,
    partial: bool = False,
) -> None:
    """Save a Network, a Study or a Discovery, with the table that it came from.

    The file is a zip of JSON and Parquet, with no code in it. It is written whole or not at all,
    and every later release of simnet opens it.

    Parameters
    ----------
    result
        A Network, a Study, a Discovery, or an undirected networkx or igraph graph.
    path
        The file, whose name ends in ``.simnet``.
    partition, positions
        Communities and a layout to keep with it, in any form that ``write_graph`` takes for one.
        They come back as the ``partition`` and the ``positions`` of the network: for a Study, of
        its ``best``.
    partial
        A formula of your own is code, so a result that was built with one is refused. True saves
        all the rest. What is loaded can then do everything but place new rows.

    Examples
    --------
    >>> import tempfile
    >>> import simnet as sn
    >>> network = sn.build_network(sn.datasets.wine())
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sn.save(network, f"{folder}/wine.simnet", sn.find_communities(network))
    ...     loaded = sn.load(f"{folder}/wine.simnet")
    >>> loaded.n_nodes, len(loaded.partition)
    (178, 3)
    """
    target = as_path(path)
    if not target.name.lower().endswith(SAVED_SUFFIX):
        hint = " write_graph writes graph files." * target.name.lower().endswith(GRAPH_SUFFIXES)
        raise SimnetError(f"Cannot save to {target}. End the name in {SAVED_SUFFIX}.{hint}")
    with whole_file(target) as file, (archive := ArchiveWriter(file)).zip:
        result, writer = _with_extras(result, partition, positions), _ResultWriter(archive, partial)
        archive.add_manifest(writer.entry(result, str(kind_of(result))))
    if kinds := sorted(writer.arrays.as_text):
        logging.getLogger("simnet").warning("Saved values of type %s as text.", listing(kinds))


def load(path: PathLike) -> Any:
    """Load the Network, Study or Discovery that ``save`` or ``-o x.simnet`` wrote.

    Nothing in the file is run, so it is safe to load one from a colleague.

    Parameters
    ----------
    path
        The ``.simnet`` file.

    Examples
    --------
    >>> import tempfile
    >>> import simnet as sn
    >>> network = sn.build_network([[1], [2], [30], [40]], sparsifier="knn:1")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sn.save(network, f"{folder}/four.simnet", [0, 0, 1, 1])
    ...     loaded = sn.load(f"{folder}/four.simnet")
    >>> sn.assign(loaded, loaded.partition, [[35]], k=2)["community"].tolist()
    [1]
    """
    source = as_path(path)
    try:
        file = source.open("rb")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise SimnetError(f"Cannot load {source}: {cause}. Check the path.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            reader = ArchiveReader(archive)
            result = _ResultReader(reader).value(reader.manifest())
        if kind_of(result) not in _RESULTS:
            raise ValueError("it holds no network, study or discovery")
    except SimnetError as error:
        raise SimnetError(f"Cannot load {source}: {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # Each library has errors of its own for damaged bytes.
        raise SimnetError(f"Cannot load {source}: {_trouble(source.name, error)}") from None
    return result


def _trouble(name: str, error: Exception) -> str:
    if name.lower().endswith(GRAPH_SUFFIXES):
        return "it is a graph file. read_graph reads it, and so does simnet communities."
    if not name.lower().endswith(SAVED_SUFFIX):
        return (
            f"it is not a saved result. For a table, use read_table, or simnet build {name} "
            f"-o x{SAVED_SUFFIX}."
        )
    cause = f"it lacks {error}" if type(error) is KeyError else str(error)
    return f"it is damaged or cut short ({cause:.200}). Copy it again, or save the result again."


def network_of(result: Any) -> Network:
    """The network of any result, with a Discovery's communities as its ``partition``."""
    if kind_of(result) == "discovery":
        found: Network = result.network
        return replace(found, partition=result.partition) if found.partition is None else found
    return as_network(result.best if kind_of(result) == "study" else result)


def _with_extras(result: Any, partition: Any, positions: Any) -> Any:
    """The result as it is saved, with the communities and the layout on its network."""
    kind = kind_of(result)
    network = result.network if kind == "discovery" else network_of(result)
    if partition is not None:
        network = replace(network, partition=partition_of(network, partition))
    if positions is not None:
        network = replace(network, positions=coordinates(positions, network.ids))
    if kind == "study":
        choices = SavedChoices.of(result)
        return replace(result, builder=replace(choices, networks=choices.networks | {0: network}))
    return replace(result, network=network) if kind == "discovery" else network


class _ResultWriter:
    """Writes the members of a result, and gives its entry in the manifest."""

    def __init__(self, archive: ArchiveWriter, partial: bool) -> None:
        self.arrays, self._partial = ArrayWriter(archive), partial
        # What several records share is written once. Holding it keeps its id from being reused.
        self._written: dict[int, tuple[Any, Any]] = {}

    def entry(self, value: Any, place: str) -> Any:
        if id(value) not in self._written:
            self._written[id(value)] = value, self._new_entry(value, place)
        return self._written[id(value)][1]

    def _new_entry(self, value: Any, place: str) -> Any:
        if isinstance(value, np.ndarray):
            return self.arrays.array(value, place)
        if isinstance(value, csr_array):
            return self.arrays.sparse(value, place)
        if isinstance(value, pd.DataFrame):
            return self.arrays.frame(value, place)
        if (kind := kind_of(value)) is None:
            return self.arrays.unknown(value, place)
        fields = {name: getattr(value, name) for name in RECORDS[kind].fields}
        entry: Entry = {KIND: kind}
        if isinstance(value, Network):
            fields["origin"] = self._space(value)
            del fields["adjacency"]
            entry["adjacency"] = self.arrays.edges(value, f"{place}/edges")
        return entry | {
            name: to_json(field, self.entry, f"{place}/{name}") for name, field in fields.items()
        }

    def _space(self, network: Network) -> SavedSpace | None:
        if network.origin is None or network.source is None:
            return None
        space = SavedSpace.of(network.origin)
        for role in ("normalization", "similarity"):
            if getattr(space, role) is None and not self._partial:
                raise SimnetError(
                    f"The {role} {network.methods.get(role)} is a formula of your own, and a saved "
                    "file holds no code. Pass partial=True to save all the rest; what is loaded "
                    "then cannot place new rows."
                )
        return space


class _ResultReader:
    """Makes the values that a manifest describes."""

    def __init__(self, archive: ArchiveReader) -> None:
        self._archive = archive
        self._read: dict[tuple[str, str], Any] = {}

    def value(self, entry: Any) -> Any:
        return from_json(entry, self._other)

    def _other(self, entry: Entry) -> Any:
        kind = entry[KIND]
        if kind in RECORDS:
            return self._record(kind, entry)
        if kind not in READERS:
            raise ValueError(f"the kind {kind!r} is unknown")
        if entry["file"] is None:
            return READERS[kind](entry, self._archive)
        if (key := (kind, entry["file"])) not in self._read:
            self._read[key] = READERS[kind](entry, self._archive)
        return self._read[key]

    def _record(self, kind: str, entry: Entry) -> Any:
        record = RECORDS[kind]
        fields = {name: self.value(entry[name]) for name in record.fields if name in entry}
        for name, field in fields.items():
            if not isinstance(field, record.fields[name]):
                raise ValueError(f"the {name} of its {kind} has the wrong type")
        if (space := fields.get("origin")) is not None:
            if fields["source"] is None:
                raise ValueError("it lacks its table")
            fields["origin"] = RefittedOrigin(space, fields["source"])
        made = record.cls(**fields)
        require_consistent(made)
        return made
