"""What a page shows of each kind of result: its panels, its columns and its template's values."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simnet.core.errors import SimnetError, counted
from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.description import describe
from simnet.description.run import MOST_STEPS
from simnet.evaluation import evaluate, node_separation
from simnet.plot.coloring import label_coloring
from simnet.plot.scene import community_coloring, node_features
from simnet.report.columns import FOUND, SCALES, STATISTICS, RowNames, column, measurement
from simnet.report.gallery import Panel, contenders, usual_is_best
from simnet.report.methods import glossary
from simnet.report.tables import MOST_LISTED
from simnet.study.compare.result import Study
from simnet.study.discover.result import Discovery

# A study's networks are built again for its page, which for more rows would take too long.
_MOST_ROWS, _SAMPLED_ROWS = 60_000, 20_000


@dataclass(frozen=True, eq=False)
class Contents:
    """``columns`` are those that the result adds to its table's. The first colours the pictures."""

    template: str
    question: str
    source: Table | None
    seed: int
    panels: list[Panel]
    columns: list[dict[str, Any]]
    values: dict[str, Any]


def of_study(study: Study) -> Contents:
    rows, seed = _sample(study), study.settings["rng"]
    panels = contenders(study, rows)
    best = replace(panels[0].graph, source=study.source if rows is None else study.source[rows])
    labelled = len(study.per_category) > 0
    aim = "separate the categories best" if labelled else "show the clearest communities"
    values = {
        "study": study,
        "labelled": labelled,
        "glossary": glossary(study),
        "names": RowNames.of(best),
        "usual_is_best": usual_is_best(study),
        "sampled": None if rows is None else len(rows),
    }
    panels[0] = replace(panels[0], graph=best)
    found = list(_study_columns(study, best, seed))
    return Contents(
        "report.html", f"which choices {aim}?", study.source, seed, panels, found, values
    )


def _sample(study: Study) -> Ints | None:
    """The rows of a large study that its pictures show: a random draw, and the misfits listed."""
    if len(study.source) <= _MOST_ROWS:
        return None
    drawn = np.random.default_rng(study.settings["rng"]).permutation(len(study.source))
    listed = np.array(study.misfits.get("row", []))[:MOST_LISTED]
    return np.sort(np.append(listed, drawn[~np.isin(drawn, listed)])[:_SAMPLED_ROWS]).astype(int)


def _study_columns(study: Study, best: Network, seed: int) -> Iterator[dict[str, Any]]:
    from simnet.community import find_communities

    of = "best network" if best.n_nodes == len(study.source) else "best network of the sample"
    if (label := label_coloring(best)) is not None:
        yield column(FOUND, label)
    # A method that fails on this graph has its remark in the study already.
    with suppress(SimnetError):
        if (method := study.settings["communities"] or "auto") != "none":
            found = community_coloring(best, find_communities(best, method, rng=seed))
            yield column(FOUND, replace(found, title=f"community ({of})"))
    # Each stratum has its own chance level, and a study does not keep the strata.
    if label is not None and study.score == "separation" and study.settings["within"] is None:
        scores = node_separation(best.adjacency, label.codes)
        yield measurement(STATISTICS, f"separation ({of})", scores)


def of_network(
    network: Network, partition: Partition | None, positions: Any, found: Discovery | None = None
) -> Contents:
    """The page of one network, which ``found`` may have chosen."""
    from simnet.community.markers import find_markers

    seed = int(({} if partition is None else partition.methods).get("communities_seed", 0))
    exact = network.n_nodes * network.n_edges <= MOST_STEPS
    description = describe(network, partition, sources=None if exact else 1)
    scales = {} if partition is None else partition.by_scale()
    colorings = [replace(community_coloring(network, one), title=n) for n, one in scales.items()]
    colorings += filter(None, [label_coloring(network)])
    statistics = description.nodes.filter(["degree", "strength", "clustering", "participation"])
    if exact:
        statistics["betweenness"] = description.nodes["betweenness"]
    if partition is not None and partition.confidence is not None:
        statistics.insert(0, "confidence", partition.confidence)
    columns = [
        column(SCALES if 0 < place < len(scales) else FOUND, coloring)
        for place, coloring in enumerate(colorings)
    ]
    columns += [measurement(STATISTICS, str(n), own.to_numpy()) for n, own in statistics.items()]
    table, markers = node_features(network), None if found is None else found.markers
    if markers is None and partition is not None and _has_features(network, table):
        assert table is not None
        markers = find_markers(table, partition.membership)
    nodes = "feature" if network.settings.get("nodes") == "features" else "row"
    values = {
        "network": network,
        "partition": partition,
        "found": found,
        "finding": finding(network, partition) if found is None else found.verdict,
        "remarks": network.remarks if found is None else found.remarks,
        "scales": scales,
        "colorings": colorings,
        "description": description,
        "markers": markers,
        "scores": evaluate(network, partition=partition),
        "names": RowNames.of(network),
        "noun": "node" if network.source is None else nodes,
    }
    question = (
        f"a similarity network of its {values['noun']}s" if network.source else "its structure"
    )
    question = question if found is None else "does it have communities?"
    panels = [
        Panel(network, "Network", positions=network.positions if positions is None else positions)
    ]
    return Contents("network.html", question, network.source, seed, panels, columns, values)


def _has_features(network: Network, table: Table | None) -> bool:
    """The columns of a precomputed matrix are no features."""
    return table is not None and not network.methods["similarity"].startswith("precomputed")


def finding(network: Network, partition: Partition | None) -> str:
    """Say what a network and its communities come to. Only ``discover`` tests if those are real."""
    from simnet.community.single_column import single_column
    from simnet.community.stability import stability_sentence

    size = (
        f"The network has {counted(network.n_nodes, 'node')} and {counted(network.n_edges, 'edge')}"
    )
    if partition is None:
        return f"{size}."
    sentences = [f"{size}, and divides into {partition.counted()}."]
    if partition.stability is not None and partition.n_groups > 1:
        sentences += [stability_sentence(partition.stability)]
    if (table := node_features(network)) is not None and _has_features(network, table):
        sentences += single_column(table, partition)
    return " ".join(sentences)
