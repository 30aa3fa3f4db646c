"""The feature space of a network: normalized rows, and the similarity that compares them."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.build.normalized import Normalized, require_two
from simnet.build.remarks import graph_remarks
from simnet.core.columns import distinct, free_name
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Ints, Sparse
from simnet.engine import Engine, FeaturePairs, Pairs, StoredPairs
from simnet.similarity import Precomputed, Similarity
from simnet.sparsification import Sparsifier


class Space:
    """Normalized rows and a similarity, from which any sparsifier can make a network.

    Networks of one space share its search for neighbours, so ask for the largest k first.
    ``replicates`` has a code for each row. Rows with the same code are never joined.
    """

    def __init__(
        self,
        rows: Normalized,
        similarity: Similarity,
        engine: Engine,
        replicates: Ints | None = None,
    ) -> None:
        self._rows, self._similarity, self._engine = rows, similarity, engine
        self._replicates = replicates
        require_two(len(rows.present))
        replicates = None if replicates is None else replicates[rows.present]
        self.pairs: Pairs
        if isinstance(similarity, Precomputed):
            self.pairs = StoredPairs(rows.values, similarity, engine.max_edges, replicates)
        else:
            self.pairs = FeaturePairs(rows.values, similarity, engine, replicates)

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
        return Network(
            ids=distinct(table.ids),
            labels=table.labels,
            label_name=table.label_name,
            attributes=node_attributes(table, rows.missing),
            adjacency=_among_all(adjacency, rows.present, len(table)),
            methods=methods,
            remarks=tuple(remarks),
            recall=recall,
            route=self.pairs.route,
            origin=rows.origin(self._similarity),
            replicates=self._replicates,
        )


def node_attributes(table: Table, missing: Ints) -> pd.DataFrame:
    """The table's other columns, and ``gaps``, each row's number of missing values, if any has."""
    if not missing.any():
        return table.attributes
    name = free_name("gaps", [*table.attributes, table.label_name])
    return table.attributes.assign(**{name: missing})


def _among_all(adjacency: Sparse, present: Ints, count: int) -> Sparse:
    if len(present) == count:
        return adjacency
    offsets = np.zeros(count + 1, adjacency.indptr.dtype)
    offsets[present + 1] = np.diff(adjacency.indptr)
    indices = present.astype(offsets.dtype)[adjacency.indices]
    return csr_array(
        (adjacency.data, indices, np.cumsum(offsets, dtype=offsets.dtype)), shape=(count, count)
    )
