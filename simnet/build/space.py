"""A table under one normalization and one similarity, ready for any sparsifier."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.build.normalized import Normalized, require_two
from simnet.build.remarks import graph_remarks
from simnet.core.columns import distinct, free_name
from simnet.core.network import Network
from simnet.core.types import Array, Ints, Sparse
from simnet.engine import Engine, FeaturePairs, Pairs, StoredPairs
from simnet.similarity import Precomputed, Similarity
from simnet.sparsification import Sparsifier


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
            origin=rows.origin(self._similarity),
        )


def replicate_codes(groups: Array) -> Ints:
    """Number the groups. A row without one is a group of its own."""
    codes, names = pd.factorize(groups)
    return np.where(codes >= 0, codes, len(names) + np.arange(len(codes)))


def _among_all(adjacency: Sparse, present: Ints, count: int) -> Sparse:
    if len(present) == count:
        return adjacency
    offsets = np.zeros(count + 1, adjacency.indptr.dtype)
    offsets[present + 1] = np.diff(adjacency.indptr)
    indices = present.astype(offsets.dtype)[adjacency.indices]
    return csr_array(
        (adjacency.data, indices, np.cumsum(offsets, dtype=offsets.dtype)), shape=(count, count)
    )
