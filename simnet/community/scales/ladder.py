"""A graph's partitions at falling resolutions: the rungs of a ladder, from fine to coarse."""

from dataclasses import dataclass

import numpy as np

from simnet.community.scales.csr import CsrGraph, merged
from simnet.community.scales.leiden import iterate, move_nodes, price_of, random_state, shuffled
from simnet.core.types import Floats, Ints

HIGHEST, LOWEST = 16.0, 2.0**-30
#: Past this many edges a graph is large, and gets fewer resamples and rungs, and a lighter polish.
MANY_EDGES = 100_000
# Half octaves. A large graph takes whole ones, but for the step under 1: there cuts through noise
# give way, and faint communities show before everything merges.
_STEPS = (2 ** np.arange(np.log2(HIGHEST), np.log2(LOWEST) - 0.1, -0.5)).tolist()
_FEWER_STEPS = sorted([*_STEPS[::2], 2**-0.5], reverse=True)
# A large graph's nodes stop moving once a round gains less modularity than this · resolution.
_SLACK = 0.003


def is_large(graph: CsrGraph) -> bool:
    return bool(graph.offsets[-1] > 2 * MANY_EDGES)


@dataclass(frozen=True, eq=False)
class Ladder:
    """Partitions whose modularity at a resolution ``r`` is ``1 - cut - r · chance``.

    Attributes
    ----------
    memberships
        A row for each rung.
    resolutions
        The resolution at which each was found.
    cuts, chances
        The share of the weight that lies between communities, and that would lie inside by chance.
    """

    memberships: Ints
    resolutions: Floats
    cuts: Floats
    chances: Floats

    @classmethod
    def of(cls, graph: CsrGraph, seed: int, large: bool = False) -> "Ladder":
        """Lower the resolution until only the components are left.

        Each rung merges communities of the one before and then lets nodes move, which costs less
        than a fresh run of Leiden. A rung whose modularity is never positive is left out.
        """
        state, total = random_state(seed), graph.strengths.sum() or 1.0
        steps, slack = (iter(_FEWER_STEPS), _SLACK) if large else (iter(_STEPS), 0.0)
        unit, resolution = price_of(graph, 1), next(steps)
        order = shuffled(len(graph.strengths), state)
        membership = iterate(graph, _alone(graph), unit * resolution, state, slack * resolution)
        rungs = []
        while True:
            small = merged(graph, membership, int(membership.max(initial=-1)) + 1)
            cut = small.weights[: small.offsets[-1]].sum(dtype=float) / total
            chance = np.square(small.strengths / total).sum()
            joined, first, last = _alone(small), resolution, resolution
            while cut > 0 and resolution > LOWEST and joined.max() + 1 == len(joined):
                last, resolution = resolution, next(steps)
                joined = iterate(small, joined, unit * resolution, state, 0.0)
            ended = joined.max(initial=-1) + 1 == len(joined)
            if ended or cut + last * chance < 1:
                rungs.append((membership, first, cut, chance))
            if ended:
                return cls(*map(np.array, zip(*rungs, strict=True)))
            membership = joined[membership]
            if large:
                move_nodes(graph, membership, unit * resolution, order, slack * resolution)
            else:
                membership = iterate(graph, membership, unit * resolution, state, 0.0)

    def losses(self, resolutions: Floats) -> Floats:
        """1 - modularity, for each rung (rows) at each resolution."""
        return self.cuts[:, None] + self.chances[:, None] * resolutions


def _alone(graph: CsrGraph) -> Ints:
    return np.arange(len(graph.strengths), dtype=np.int32)
