"""The methods paragraph of any result, and what it says of one network and its communities."""

from collections.abc import Iterator
from typing import Any

from simnet import __version__
from simnet.core.conversion import as_network, partition_of
from simnet.core.errors import counted, in_words
from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.evaluation import evaluate
from simnet.report import methods
from simnet.report.phrases import cited, measurements, phrase
from simnet.report.tables import cell
from simnet.study.compare.result import Study
from simnet.study.discover.result import Discovery

_MOST_SIZES = 6


def methods_paragraph(result: Any, partition: Any = None) -> str:
    """Describe what was done and found, in a paragraph that can be pasted into a paper.

    Parameters
    ----------
    result
        What ``compare``, ``discover`` or ``build_network`` returned.
    partition
        The communities of a network.

    Examples
    --------
    >>> import simnet as sn
    >>> print(sn.report.methods_paragraph(sn.build_network(sn.datasets.wine())))
    We built a similarity network from 178 rows of 13 features with simnet (version ...). After
    separate proportional normalization, rows were compared by the coincidence index (d = 5, ...
    """
    if isinstance(result, Study):
        return " ".join(methods.sentences(result))
    if isinstance(result, Discovery):
        return " ".join([*_discovery(result), *_division(result.network, result.partition)])
    network = as_network(result)
    partition = network.partition if partition is None else partition
    divided = None if partition is None else partition_of(network, partition)
    sentences = [*_data(network, "built a similarity network from", network.settings)]
    sentences += _construction(network)
    if divided is not None:
        sentences += [*_search(divided), *_division(network, divided)]
    return " ".join(sentences)


def _data(network: Network, aim: str, settings: dict[str, Any]) -> Iterator[str]:
    from simnet.normalization.missing import way_to_fill

    if (table := network.source) is None:
        yield f"We analysed a network with simnet (version {__version__})."
        return
    matrix = network.methods["similarity"].startswith("precomputed")
    size = counted(len(table), "row") + f" of {measurements(table)}" * (not matrix)
    yield f"We {aim} {size} with simnet (version {__version__})."
    if settings and table.gaps.any() and not matrix:
        yield from methods.missing_values(table, way_to_fill(settings["missing"], table))
    if (group := settings.get("group")) is not None:
        column = f" (sharing a value of “{group}”)" * isinstance(group, str)
        yield f"Replicates{column} were never joined to one another."


def _construction(network: Network) -> Iterator[str]:
    made, size = network.methods, f"{counted(network.n_nodes, 'node')} and "
    size += counted(network.n_edges, "edge")
    roles = ("normalization", "similarity", "sparsifier")
    if not {*roles, "search"} <= set(made):
        yield f"It had {size}."
        return
    scaling, measure, rule = (phrase(role, made[role]) for role in roles)
    scaled = "With" if made["normalization"] == "none" else "After"
    nodes = network.settings.get("nodes", "nodes" if network.source is None else "rows")
    if cited(measure) == measure:
        scaling = cited(scaling)
    yield f"{scaled} {scaling}, {nodes} were compared by {cited(measure)}."
    search = f"an {made['search']} search"
    search += f" with an estimated recall of {made['recall']}" if "recall" in made else ""
    yield f"We kept {rule}, found by {search} and weighted by similarity; it had {size}."


def _search(partition: Partition) -> Iterator[str]:
    if name := partition.methods.get("communities"):
        chosen = ", and the partition was chosen by its modularity, its persistence across "
        chosen += "resolutions and its stability"
        seed = partition.methods.get("communities_seed")
        seeded = f" (random seed {seed})" if seed else ""
        way = phrase("communities", name) + chosen * (name == "auto")
        yield f"Communities were found by {way}{seeded}."


def _discovery(found: Discovery) -> Iterator[str]:
    from simnet.study.discover.evidence import ENOUGH

    yield from _data(found.network, "searched for communities among", found.settings)
    yield (
        f"Without using any labels, we built {counted(len(found.ranking), 'similarity network')}"
        f"{', each with another choice of methods,' * (len(found.ranking) > 1)} and divided "
        f"{'each' if len(found.ranking) > 1 else 'it'} by {phrase('communities', 'auto')}. "
        "Partitions were ranked by their modularity, their stability and their agreement across "
        "the networks, and the best came from the following network."
    )
    yield from _construction(found.network)
    yield from (
        remark for remark in found.remarks if remark.startswith("The choices were compared")
    )
    met = "reached" if found.evidence >= ENOUGH else "fell short of"
    yield (
        "To test for communities, modularity was compared with that of null samples that kept the "
        "table's rank correlations but had a single peak in each feature. The difference was "
        f"{cell(found.evidence, ',.2f')} standard deviations, which {met} the "
        f"threshold of {ENOUGH}."
    )
    if not found.has_groups:
        yield "The communities that follow may therefore be mere cuts of a continuum."
    elif found.evidence < ENOUGH:
        yield "Some rows, however, stood far from all others."


def _division(network: Network, partition: Partition) -> Iterator[str]:
    scores = evaluate(network, partition=partition)
    sizes = [f"{size:,}" for size in sorted(partition.sizes[partition.sizes > 1], reverse=True)]
    spread = in_words(sizes) if len(sizes) <= _MOST_SIZES else f"{sizes[-1]} to {sizes[0]}"
    count, joined, lone = partition.counted().partition(" and ")
    count += f" (of {spread} nodes)" * bool(sizes) + joined + lone
    yield f"The partition had {count}, with a modularity of {cell(scores['modularity'], '.2f')}."
    if partition.stability is not None and partition.n_groups > 1:
        yield (
            "Its stability, the mean adjusted Rand index with the partitions of resamples that "
            f"each lacked a third of the nodes, was {cell(partition.stability, '.2f')}."
        )
    if "ari" in scores:
        named = f" (“{network.label_name}”)" if network.label_name else ""
        yield (
            f"Its adjusted Rand index against the known categories{named} was "
            f"{cell(scores['ari'], '.2f')}."
        )
