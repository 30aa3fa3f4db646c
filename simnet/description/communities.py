"""How a graph's edges fall inside and between its communities."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.core.types import Array, Floats, Ints


class DividedEdges:
    """The edges of a network, with the community at each end."""

    def __init__(self, network: Network, partition: Partition) -> None:
        self._ids, self._partition, self._strengths = network.ids, partition, network.strengths
        self._sources, self._targets, self._weights = network.edges()
        self._ends = partition.membership[self._sources], partition.membership[self._targets]
        self._inside: Array = self._ends[0] == self._ends[1]

    def participation(self) -> Floats:
        """``1 - Σ_c (s_c / s)²``, where s_c is the part of a node's strength s in community c."""
        count, membership, across = len(self._ids), self._partition.membership, ~self._inside
        nodes = np.concatenate([self._sources[across], self._targets[across]])
        others = np.concatenate([self._ends[1][across], self._ends[0][across]])
        shares = np.tile(self._weights[across], 2) / self._strengths[nodes]
        foreign = csr_array((shares, (nodes, others)), (count, membership.max(initial=0) + 1))
        away = foreign.sum(axis=1)
        # Written so that a node with no edge to another community gets exactly 0.
        return np.asarray((away * (2 - away) - foreign.power(2).sum(axis=1)).clip(0))

    def prototypes(self) -> Ints:
        """The position of each community's member with the most weight to the other members."""
        count, partition = len(self._ids), self._partition
        weights = self._weights * (self._inside & (self._sources != self._targets))
        inner = sum(np.bincount(end, weights, count) for end in (self._sources, self._targets))
        best = _best_of_each(partition.membership, np.asarray(inner))
        return best[partition.sizes[partition.membership[best]] > 1]

    def communities(self, prototypes: Ints) -> pd.DataFrame:
        """A row for each community of more than one node."""
        partition, across = self._partition, ~self._inside
        count, listed = len(partition), np.flatnonzero(partition.sizes > 1)
        sizes = partition.sizes[listed]
        edges = np.bincount(self._ends[0][self._inside], minlength=count)[listed]
        cuts = sum(np.bincount(end[across], self._weights[across], count) for end in self._ends)
        volumes = np.bincount(partition.membership, self._strengths, count)
        # Summing the others, unlike subtracting from the total, keeps a small remainder exact.
        before, after = (np.cumsum(np.append(0, own))[:-1] for own in (volumes, volumes[::-1]))
        with np.errstate(invalid="ignore"):
            conductance = cuts / np.minimum(volumes, before + after[::-1])
        columns = {
            "size": sizes,
            "edges": edges,
            "density": edges / (sizes * (sizes - 1) / 2),
            "conductance": conductance[listed],
            "prototype": self._ids[prototypes],
        }
        return pd.DataFrame(columns, pd.Index(listed, name="community"))

    def bridges(self) -> pd.DataFrame:
        """A row for every two communities that are joined, with the strongest edge between them."""
        sizes, (first, second) = self._partition.sizes, self._ends
        kept = np.flatnonzero(~self._inside)
        kept = kept[(sizes[first[kept]] > 1) & (sizes[second[kept]] > 1)]
        first, second, weights = first[kept].astype(np.int64), second[kept], self._weights[kept]
        keys = np.minimum(first, second) * len(sizes) + np.maximum(first, second)
        codes, pairs = pd.factorize(keys, sort=True)
        best = _best_of_each(codes, weights)
        ends = np.array([self._sources[kept[best]], self._targets[kept[best]]])
        node, other_node = np.where(first[best] < second[best], ends, ends[::-1])
        community, other = np.divmod(pairs, len(sizes))
        columns = {
            "community": community,
            "other": other,
            "edges": np.bincount(codes),
            "weight": np.bincount(codes, weights).astype(float),
            "node": self._ids[node],
            "other_node": self._ids[other_node],
            "similarity": weights[best],
        }
        table = pd.DataFrame(columns)
        return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def _best_of_each(codes: Ints, values: Floats) -> Ints:
    """For each code that occurs, in rising order, the first position of its greatest value."""
    return pd.Series(values, dtype=float).groupby(codes).idxmax().to_numpy(dtype=np.int64)
