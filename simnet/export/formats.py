"""Graph files, in the format that their suffix names."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.files import SAVED_SUFFIX, PathLike, as_path, check_output, whole_files
from simnet.core.network import Network
from simnet.description.result import Description
from simnet.export import csv_pair, gexf, graphml, spreadsheet
from simnet.export.draft import Draft
from simnet.export.nodes import STRENGTH, Nodes, aligned_columns, gather_nodes, statistics


@dataclass(frozen=True)
class _Format:
    """A writer for each of a format's files, by suffix, and the column titles that it keeps."""

    writers: dict[str, Callable[[Network, Nodes], Iterator[str]]]
    reserved: Collection[str]


_PAIR = _Format(
    {".edges.csv": csv_pair.edges_text, ".nodes.csv": csv_pair.nodes_text}, csv_pair.RESERVED
)
_FORMATS = [
    _Format({".gexf": gexf.gexf_text}, gexf.RESERVED),
    _Format({".graphml": graphml.graphml_text}, graphml.RESERVED),
    _PAIR,
    _Format({".csv": spreadsheet.rows_text}, spreadsheet.RESERVED),
]


def _format_of(path: Path) -> tuple[_Format, list[Path]]:
    for format in _FORMATS:
        for given in filter(path.name.lower().endswith, format.writers):
            stem = path.name[: -len(given)]
            files = [path if end == given else path.with_name(stem + end) for end in format.writers]
            return format, files
    if path.name.lower().endswith(SAVED_SUFFIX):
        raise SimnetError(f"{path} names a saved result: sn.save writes one, and sn.load reads it.")
    raise SimnetError(
        f"Cannot tell the format of {path} from its suffix. End the name in .gexf (Gephi), "
        ".graphml (Cytoscape), .edges.csv (Gephi's edge and node tables) or .csv (a table of rows)."
    )


def graph_files(path: PathLike) -> list[Path]:
    """List the files that ``write_graph`` writes for ``path``.

    Parameters
    ----------
    path
        A name that ``write_graph`` takes.

    Examples
    --------
    >>> from simnet.export import graph_files
    >>> [file.name for file in graph_files("wine.edges.csv")]
    ['wine.edges.csv', 'wine.nodes.csv']
    """
    return _format_of(as_path(path))[1]


def check_graph_path(path: PathLike, inputs: Iterable[PathLike] = ()) -> list[Path]:
    """List the files for ``path``; raise if one can't be written or is among ``inputs``.

    Parameters
    ----------
    path
        A name that ``write_graph`` takes. Nothing is written.
    inputs
        The files that must not be replaced, such as the table that was read.

    Examples
    --------
    >>> from simnet.export import check_graph_path
    >>> [file.name for file in check_graph_path("wine.gexf", inputs=["wine.csv"])]
    ['wine.gexf']
    """
    sources = list(inputs)
    return [check_output(file, sources) for file in graph_files(path)]


def write_graph(
    graph: Any,
    path: PathLike,
    partition: Any = None,
    positions: Any = None,
    *,
    columns: Any = None,
    description: Description | None = None,
    color: str | None = None,
    size: str | None = STRENGTH,
    for_gephi: bool = True,
) -> None:
    """Write a graph with its node columns, whole or not at all.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    path
        ``x.gexf`` for Gephi, ``x.graphml`` for Cytoscape, ``x.edges.csv`` for Gephi's edge table
        with ``x.nodes.csv`` beside it, or ``x.csv`` for a table with a row for each node.
    partition
        A Partition, a list of sets of nodes or a community for each node, for the column
        ``community``; or several of these as ``{column name: partition}``.
    positions
        ``{node: (x, y)}`` or an array in node order, at any scale. All but the table of rows
        get them centred and scaled for Gephi.
    columns
        More node columns: a Table, for its features; a DataFrame; or ``{name: values}``. A Table,
        a frame, a Series or a mapping is matched to the nodes by id, anything else by position.
    description
        What ``describe`` found, whose statistics become node columns too.
    color
        The column that colours the nodes. By default the label, or else the first partition.
    size
        The column of numbers that sizes them. By default their strength; None gives one size.
    for_gephi
        Whether to guard the values that desktop Gephi would misread, or refuse those that no
        guard helps. False writes them as they are, for other programs.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import networkx as nx, simnet as sn
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "path.csv")
    ...     sn.write_graph(nx.path_graph("abc"), path, partition=[{"a", "b"}, {"c"}])
    ...     print(path.read_text())
    id,community
    a,0
    b,0
    c,1
    """
    format, paths = _format_of(as_path(path))
    with whole_files(*paths) as files:
        network = as_network(graph)
        more = [*aligned_columns(columns, network.ids), *statistics(description, network.ids)]
        nodes = gather_nodes(network, partition, positions, more, color, size, format.reserved)
        if description is not None and description.remarks:
            nodes.facts["statistics"] = " ".join(description.remarks)
        nodes = replace(nodes, for_gephi=for_gephi)
        for file, text in zip(files, format.writers.values(), strict=True):
            file.writelines(map(str.encode, text(network, nodes)))


def read_graph(path: PathLike, nodes: PathLike | None = None) -> Network:
    """Read an undirected graph that simnet, Gephi or another program saved.

    The node columns become attributes. The layout becomes ``positions``, and also the attributes
    ``x`` and ``y``. From simnet's own GEXF and GraphML the label, the methods and the columns'
    names come back too.

    Parameters
    ----------
    path
        A ``.gexf`` or ``.graphml`` file, or a ``.csv`` table of edges.
    nodes
        The table of nodes for a table of edges. ``x.edges.csv`` finds ``x.nodes.csv`` by itself.

    Examples
    --------
    >>> import tempfile
    >>> import networkx as nx, simnet as sn
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sn.write_graph(nx.path_graph("abc"), f"{folder}/path.gexf", partition=[0, 0, 1])
    ...     network = sn.read_graph(f"{folder}/path.gexf")
    >>> network, network.column("community").tolist()
    (<Network: 3 nodes, 2 edges>, [0, 0, 1])
    """
    source = as_path(path)
    format, files = _format_of(source)
    node_table = None if nodes is None else as_path(nodes)
    try:
        if format is _PAIR and node_table is None and (files[1] == source or files[1].exists()):
            node_table = files[1]
        network = _draft(files[0], node_table).network()
    except OSError as error:
        raise SimnetError(
            f"Cannot read {error.filename or source}: {error.strerror}. Check the path."
        ) from None
    except ValueError as error:
        raise SimnetError(f"Cannot read {source}: {error}") from None
    for remark in network.remarks:
        logging.getLogger("simnet").warning("%s", remark)
    return network


def _draft(path: Path, nodes: Path | None) -> Draft:
    name = path.name.lower()
    if name.endswith(".csv"):
        return csv_pair.read_pair(path, nodes)
    if nodes is not None:
        raise SimnetError("it holds its own nodes. Pass nodes= only with a table of edges.")
    return (gexf.GexfReader() if name.endswith(".gexf") else graphml.GraphmlReader()).read(path)
