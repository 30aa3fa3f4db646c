"""The made-up results in ``format-1``, and the program that wrote them.

Those files are never written again. For a new version of the format, run
``python -m tests.released.write_saved FOLDER``.
"""

import datetime as dt
import json
import sys
from decimal import Decimal
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import simnet as sn
from tests.released.write import COMMUNITIES, POSITIONS, ROWS

STEPS = np.arange(36)
HERD = pd.DataFrame(
    {
        "mass": np.where(STEPS == 7, np.nan, 2 + STEPS % 3 * 9 + STEPS * 7 % 11 / 8),
        "stride": 30 - STEPS % 3 * 11 + STEPS * 5 % 13 / 4,
        "horn": 1 + STEPS * 3 % 17 / 16,
        "coat": np.take(["dun", "grey", "roan"], STEPS % 3),
        "kind": np.take(["ox", "yak", "gnu"], STEPS % 3),
        "pen": [f"pen {step % 18}" for step in STEPS],
    },
    pd.Index([f"beast {step}" for step in STEPS], name="name"),
)
NODES = [("a", 1), 2, "c"]
CELLS = {
    "whole": [2**70, 1, None],
    "mixed": [dt.date(2020, 1, 2), Decimal("1.10"), [b"\xff", float("inf")]],
    "when": [pd.Timestamp("2020-01-02 03:04:05"), pd.Timestamp("1999-12-31"), pd.NaT],
    "wild": [True, False, True],
}


def results():
    herd = sn.as_table(HERD, "kind", features=["mass", "stride", "horn", "coat"])
    grid = {"normalizations": ["none", "standard"], "similarities": ["euclidean", "jaccard"]}
    graph = nx.Graph([(NODES[0], 2, {"weight": 0.1}), (2, 2, {"weight": 3}), (2, "c")])
    for name, values in CELLS.items():
        nx.set_node_attributes(graph, dict(zip(NODES, values, strict=True)), name)
    counts = csr_array(ROWS[["mass", "count"]].fillna(0).to_numpy())
    return {
        "network": (
            sn.build_network(ROWS, "label", "spn", "jaccard", "knn:2", missing="median"),
            COMMUNITIES,
            POSITIONS,
        ),
        "sparse": (sn.build_network(counts, None, "total", "jaccard", "knn:2"),),
        "graph": (graph,),
        "study": (sn.compare(herd, **grid, group="pen", permutations=19),),
        "discovery": (sn.discover(herd, **grid),),
    }


def in_plain(result, names):
    """Some attributes of a study or a discovery, as text that does not depend on the format."""

    def plain(value):
        if isinstance(value, pd.DataFrame):
            return value.to_csv(lineterminator="\n")
        if isinstance(value, sn.Network):
            return [value.methods, *map(plain, value.edges())]
        if isinstance(value, sn.Partition):
            return [*map(plain, (value.membership, value.stabilities, value.scales))]
        if isinstance(value, tuple):
            return list(map(plain, value))
        if isinstance(value, sn.community.Scale):
            return [plain(value.partition), value.low, value.high, value.stability, value.score]
        return json.dumps(value, default=lambda own: own.tolist())

    return {name: plain(getattr(result, name)) for name in names}


def write(folder):
    folder.mkdir()
    recorded = {}
    for name, (result, *extras) in results().items():
        sn.save(result, folder / f"{name}.simnet", *extras)
        if name in ("study", "discovery"):
            names = [*result.__dataclass_fields__, *["best"] * (name == "study")]
            recorded[name] = in_plain(result, [n for n in names if n not in ("source", "builder")])
    (folder / "recorded.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
