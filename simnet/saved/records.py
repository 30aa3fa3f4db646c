"""The records of the format, with their fields. A file can make nothing that is not listed here.

These names are the format's own, and never change. A field may be added if it has a default, which
older files then get.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.core.provenance import Provenance
from simnet.core.table import Annotated, Table
from simnet.saved.choices import SavedChoices
from simnet.saved.origins import SavedSpace

_Array, _Frame, _Number = np.ndarray, pd.DataFrame, float | int


@dataclass(frozen=True)
class Record:
    """Where a record's class is defined, and the type of each of its fields."""

    module: str
    name: str
    fields: dict[str, Any]

    @property
    def cls(self) -> Any:
        """The class, imported only now: a network loads without the modules of the studies."""
        return getattr(import_module(f"simnet.{self.module}"), self.name)


_ROWS = {"ids": _Array, "labels": _Array | None, "label_name": object, "attributes": _Frame}

RECORDS = {
    "network": Record(
        "core.network",
        "Network",
        {
            **_ROWS,
            "adjacency": csr_array,
            "methods": dict,
            "settings": dict,
            "remarks": tuple,
            "recall": _Number | None,
            "route": str | None,
            "source": Table | None,
            "origin": SavedSpace | None,
            "partition": Partition | None,
            "positions": _Array | None,
            "replicates": _Array | None,
        },
    ),
    "table": Record(
        "core.table",
        "Table",
        {
            **_ROWS,
            "values": _Array | csr_array,
            "features": list,
            "id_name": object,
            "remarks": tuple,
            "undetected": str | None,
            "codings": tuple,
            "provenance": Provenance | None,
        },
    ),
    "coding": Record("core.coding", "Coding", {"name": str, "kind": str, "levels": tuple}),
    "provenance": Record(
        "core.provenance",
        "Provenance",
        {
            "name": str,
            "call": str | None,
            "shape": tuple,
            "label_name": object,
            "checksums": dict,
            **dict.fromkeys(["row_numbers", "gaps", "measured"], tuple),
        },
    ),
    "space": Record(
        "saved.origins",
        "SavedSpace",
        {
            "normalization": str | None,
            "similarity": str | None,
            "missing": str | None,
            "sizes": list,
        },
    ),
    "partition": Record(
        "core.partition",
        "Partition",
        {
            "membership": _Array,
            "ids": _Array,
            "methods": dict,
            "stability": _Number | None,
            "stabilities": _Array | None,
            "confidence": _Array | None,
            "scales": tuple,
        },
    ),
    "scale": Record(
        "community.auto",
        "Scale",
        {
            "partition": Partition,
            **dict.fromkeys(["low", "high", "modularity", "stability", "score"], _Number),
        },
    ),
    "discovery": Record(
        "study.discover.result",
        "Discovery",
        {
            "network": Network,
            "partition": Partition,
            "confidence": _Array,
            "scales": tuple,
            "markers": _Frame,
            "has_groups": bool,
            "evidence": _Number,
            "borderline": bool,
            "verdict": str,
            "ranking": _Frame,
            "settings": dict,
            "remarks": tuple,
        },
    ),
    "study": Record(
        "study.compare.result",
        "Study",
        {
            "source": Table,
            "table": _Frame,
            "score": str,
            "verdict": str,
            "p_value": _Number | None,
            "usual": int | None,
            **dict.fromkeys(["per_category", "neighbour_shares", "misfits", "drivers"], _Frame),
            **dict.fromkeys(["features", "permanova", "skipped"], _Frame),
            "design": dict,
            "remarks": tuple,
            "settings": dict,
            "builder": SavedChoices,
        },
    ),
    "choices": Record(
        "saved.choices",
        "SavedChoices",
        {
            "methods": list,
            "networks": dict,
            "table": Table,
            "missing": str | None,
            "replicates": _Array | None,
            "strata": _Array | None,
            "search": str,
            "recall": _Number,
            "seed": int,
            "max_edges": int,
            "codes": _Array | None,
            "turns": _Array | None,
            "depth": int | None,
            "matrices": dict,
        },
    ),
}


def kind_of(value: object) -> str | None:
    """The name of the record that a value is, if it is one."""
    homes = {(f"simnet.{record.module}", record.name): kind for kind, record in RECORDS.items()}
    return homes.get((type(value).__module__, type(value).__name__))


def require_consistent(record: Any) -> None:
    """Raise ValueError unless a record's parts fit together, which compiled code relies on."""
    count = 0
    parts: list[Any] = []
    numbers: list[tuple[Any, tuple[int, ...], str]] = []
    if isinstance(record, Annotated):
        count, parts = len(record.ids), [record.ids, record.labels, record.attributes]
    if isinstance(record, Table):
        numbers = [(record.values, (count, len(record.features)), "f")]
    elif isinstance(record, Network):
        numbers = [(record.adjacency, (count, count), "f"), (record.positions, (count, 2), "f")]
        numbers += [(record.replicates, (count,), "i")]
        if not pd.Index(record.ids, tupleize_cols=False).is_unique:
            raise ValueError("two nodes have one id")
        parts += [] if record.partition is None else [record.partition.ids]
        parts += [] if record.origin is None else [record.source]
    elif isinstance(record, Partition):
        count, membership = len(record.ids), record.membership
        numbers = [(membership, (count,), "i"), (record.confidence, (count,), "f")]
        parts = [scale.ids for scale in record.scales]
        if count and not 0 <= membership.min() <= membership.max() < count:
            raise ValueError("a community's number is out of range")
    elif isinstance(record, SavedChoices):
        count = len(record.table)
        by_row = record.replicates, record.strata, record.codes, record.turns
        numbers = [(codes, (count,), "i") for codes in by_row]
        numbers += [(own["values"], (count, count), "f") for own in record.matrices.values()]
    if any(part is not None and len(part) != count for part in parts) or any(
        array is not None and (array.shape, array.dtype.kind) != (shape, kind)
        for array, shape, kind in numbers
    ):
        raise ValueError(f"the parts of its {kind_of(record)} do not fit together")
