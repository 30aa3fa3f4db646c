"""A table under one normalization and one similarity, ready for any sparsifier."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.core.columns import distinct, free_name, no_columns, object_array
from simnet.core.errors import SimnetError, counted
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Array, Ints, Matrix, Sparse
from simnet.engine import Engine, FeaturePairs, Pairs, StoredPairs
from simnet.normalization import FittedNormalization, NormalizationLike, fit_normalization
from simnet.similarity import Precomputed, Similarity
from simnet.sparsification import Sparsifier
from simnet.study.remarks import graph_remarks


@dataclass(frozen=True, eq=False)
class Normalized:
    """A table after normalization. ``fitted`` is None where new rows cannot be added."""

    table: Table
    gaps: Ints
    method: str
    fitted: FittedNormalization | None = None

    @classmethod
    def of(cls, table: Table, method: NormalizationLike, missing: str = "median") -> "Normalized":
        require_two(len(table))
        return cls.by(fit_normalization(table, method, missing), table)

    @classmethod
    def by(cls, fitted: FittedNormalization, table: Table) -> "Normalized":
        return cls(fitted.apply(table), table.gaps, str(fitted.method), fitted)

    @cached_property
    def present(self) -> Ints:
        """The rows that have any value. The others stay as nodes without edges."""
        gapped = self.gaps.any() and self.fitted is not None
        return np.flatnonzero(self.table.gaps == 0) if gapped else np.arange(len(self.table))

    @cached_property
    def values(self) -> Matrix:
        """The values of the rows that are present, in row-major order."""
        values = self.table.values
        values = values if len(self.present) == len(self.table) else values[self.present]
        return np.ascontiguousarray(values) if isinstance(values, np.ndarray) else values

    def transposed(self) -> "Normalized":
        """The same values, with a row for each feature."""
        table, values = self.table, self.values.T
        features = Table(
            ids=object_array(table.features),
            labels=None,
            label_name=None,
            attributes=no_columns(len(table.features)),
            values=values if isinstance(values, np.ndarray) else csr_array(values),
            features=[str(row) for row in table.ids[self.present]],
            remarks=table.remarks,
        )
        return Normalized(features, np.zeros(len(features), np.int64), self.method)


@dataclass(frozen=True, eq=False)
class Origin:
    """What placing new rows in a network takes. ``values`` belong to its nodes at ``present``."""

    fitted: FittedNormalization
    values: Matrix
    present: Ints
    similarity: Similarity


class Space:
    """Several sparsifiers on one space share its search: ask for the largest k first.

    ``groups`` has a code for each row. Rows with the same code are never joined.
    """

    def __init__(
        self, rows: Normalized, similarity: Similarity, engine: Engine, groups: Ints | None = None
    ) -> None:
        self._rows, self._similarity, self._engine = rows, similarity, engine
        require_two(len(rows.present))
        groups = None if groups is None else groups[rows.present]
        self.pairs: Pairs
        if isinstance(similarity, Precomputed):
            self.pairs = StoredPairs(rows.values, similarity, engine.max_edges, groups)
        else:
            self.pairs = FeaturePairs(rows.values, similarity, engine, groups)

    def network(self, sparsifier: Sparsifier) -> Network:
        rows, table, engine = self._rows, self._rows.table, self._engine
        adjacency = sparsifier.apply(self.pairs)
        methods = {
            "normalization": rows.method,
            "similarity": str(self._similarity),
            "sparsifier": str(sparsifier),
            "search": engine.search,
        }
        remarks, recall = [*table.remarks, *graph_remarks(adjacency, self.pairs)], None
        if engine.search == "approximate":
            recall = 1.0 if self.pairs.recall is None else self.pairs.recall
            methods |= {"recall": f"{recall:.4f}", "search_seed": str(engine.seed)}
        attributes = table.attributes
        if rows.gaps.any():
            name = free_name("gaps", [*attributes, table.label_name])
            attributes = attributes.assign(**{name: rows.gaps})
        return Network(
            ids=distinct(table.ids),
            labels=table.labels,
            label_name=table.label_name,
            attributes=attributes,
            adjacency=_among_all(adjacency, rows.present, len(table)),
            methods=methods,
            remarks=tuple(remarks),
            recall=recall,
            origin=rows.fitted and Origin(rows.fitted, rows.values, rows.present, self._similarity),
        )


def group_codes(groups: Array) -> Ints:
    """Number the groups. A row without one is a group of its own."""
    codes, names = pd.factorize(groups)
    return np.where(codes >= 0, codes, len(names) + np.arange(len(codes)))


def require_two(count: int) -> None:
    if count < 2:
        raise SimnetError(
            f"A network needs at least two rows with values, and this table has "
            f"{counted(count, 'row')}. If the rows are in its columns, transpose it."
        )


def _among_all(adjacency: Sparse, present: Ints, count: int) -> Sparse:
    if len(present) == count:
        return adjacency
    offsets = np.zeros(count + 1, adjacency.indptr.dtype)
    offsets[present + 1] = np.diff(adjacency.indptr)
    indices = present.astype(offsets.dtype)[adjacency.indices]
    return csr_array(
        (adjacency.data, indices, np.cumsum(offsets, dtype=offsets.dtype)), shape=(count, count)
    )
