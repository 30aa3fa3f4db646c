"""The scores of one choice's network: separation, modularity, degrees and communities."""

from dataclasses import dataclass

import numpy as np

from simnet.community import CommunityMethod, find_communities
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.types import Floats, Sparse
from simnet.evaluation import agreement, modularity
from simnet.sparsification import KNN, Complete, Sparsifier
from simnet.study.compare.design import Design
from simnet.study.compare.jackknife import Estimate, estimate_modularity, estimate_separation
from simnet.study.compare.shuffles import Shuffles
from simnet.study.neighbours import REPORTED_K
from simnet.study.networks import Spaces, listed
from simnet.study.runner import Skipped, attempt


@dataclass(frozen=True, eq=False)
class Measured:
    """One graph. ``estimate`` and ``shuffled`` are of the score that ranks the study.

    ``lone`` is the share of the scored rows that have no edge, and ``by_chance`` the mean score
    under shuffled categories.
    """

    estimate: Estimate
    shuffled: Floats
    scores: dict[str, float]
    communities: dict[str, float] | Skipped
    by_k: dict[int, Estimate]
    lone: float
    by_chance: float

    @property
    def can_win(self) -> bool:
        return self.lone <= 0.5


@dataclass(frozen=True, eq=False)
class Scorer:
    """Measures the graphs of a cell. ``score`` names the score that ranks the study.

    ``halves`` shuffle each half of the units alone, to test a choice that learns from the other.
    """

    design: Design
    shuffles: Shuffles
    halves: list[Shuffles]
    score: str
    communities: CommunityMethod | None
    seed: int

    def measure(
        self, spaces: Spaces, sparsifiers: list[Sparsifier]
    ) -> dict[Sparsifier, Measured | Skipped]:
        reported = {KNN(k): k for k in REPORTED_K}
        rules = sorted(dict.fromkeys([*reported, *sparsifiers]), key=lambda r: -getattr(r, "k", 0))
        asking, tested = self.design.asking, self._tested(spaces) if spaces.learns else None
        if self.design.sample is not None:
            nearest = spaces.nearest(max(getattr(rule, "k", 0) for rule in rules), asking)
        by_k: dict[int, Estimate] = {}
        results = {}
        for rule in rules:
            graph: Network | Sparse | Skipped
            if self.design.sample is not None:
                graph = listed(nearest[:, : getattr(rule, "k", 0)], asking)
            else:
                graph = spaces.network(rule) if rule in reported else attempt(spaces.network, rule)
            known = None
            if isinstance(rule, KNN) and rule in reported and not isinstance(graph, Skipped):
                known = estimate_separation(_adjacency(graph), self.design, spaces.learns)
                by_k[rule.k] = known
            if rule in sparsifiers:
                results[rule] = attempt(self._measure, graph, known, by_k, tested, spaces)
        return results

    def estimate(
        self, spaces: Spaces, sparsifiers: list[Sparsifier]
    ) -> dict[Sparsifier, Estimate | Skipped]:
        """The separation alone."""

        def of(rule: Sparsifier) -> Estimate:
            return estimate_separation(spaces.network(rule).adjacency, self.design, spaces.learns)

        return {rule: attempt(of, rule) for rule in sparsifiers}

    def _tested(self, spaces: Spaces) -> Floats:
        """Standard scores of each half's shuffles, under the weights that the other half teaches.

        Shuffling labels that the weights were learnt from would test nothing.
        """
        standard = []
        for half, shuffles in enumerate(self.halves):
            asking = shuffles.design.asking
            graph = listed(spaces.nearest(self.design.k, asking, half), asking)
            scores = shuffles.separation(graph, spaces.engine.workers.threads)
            standard.append((scores - scores.mean()) / max(scores.std(), 1e-6))
        return np.asarray(np.max(standard, axis=0))

    def _measure(
        self,
        graph: "Network | Sparse",
        separation: Estimate | None,
        by_k: dict[int, Estimate],
        tested: Floats | None,
        spaces: Spaces,
    ) -> Measured:
        adjacency, design = _adjacency(graph), self.design
        if not adjacency.nnz:
            raise SimnetError("The graph has no edge between two rows with categories.")
        separation = separation or estimate_separation(adjacency, design, spaces.learns)
        if self.score == "separation":
            estimate = separation
            shuffled = self.shuffles.separation(adjacency, spaces.engine.workers.threads)
        else:
            estimate = estimate_modularity(adjacency, design, spaces.learns)
            shuffled = self.shuffles.modularity(adjacency)
        by_chance = float(shuffled[1:].mean())
        if tested is not None:
            # On the scale of this graph's own shuffles, to be weighed against the other choices.
            shuffled = by_chance + tested * shuffled[1:].std()
        scores = {"separation": separation.value}
        found: dict[str, float] | Skipped = {}
        if isinstance(graph, Network):
            scores |= graph_scores(adjacency, design)
            if self.communities is not None:
                found = attempt(community_scores, graph, self.communities, design, self.seed)
        if spaces.recall is not None:
            scores["recall"] = spaces.recall
        lone = float(np.mean(np.diff(adjacency.indptr)[design.scored] == 0))
        return Measured(estimate, shuffled, scores, found, by_k, lone, by_chance)


def _adjacency(graph: "Network | Sparse") -> Sparse:
    return graph.adjacency if isinstance(graph, Network) else graph


def graph_scores(adjacency: Sparse, design: Design) -> dict[str, float]:
    """What only a whole graph of the rows with categories can tell."""
    degrees = np.diff(adjacency.indptr)[design.labelled]
    return {
        "category_modularity": modularity(adjacency, design.codes),
        "edges": adjacency.nnz // 2,
        "largest_degree": int(degrees.max()),
        "isolated": int(np.count_nonzero(degrees == 0)),
    }


def community_scores(
    network: Network, method: CommunityMethod, design: Design, seed: int
) -> dict[str, float]:
    partition = find_communities(network, method, seed)
    return {
        "communities": partition.n_groups,
        "modularity": modularity(network.adjacency, partition.membership),
        **agreement(design.codes[design.labelled], partition.membership[design.labelled]),
    }


def is_complete(sparsifier: Sparsifier) -> bool:
    """Whether a sparsifier keeps every pair."""
    return isinstance(sparsifier, Complete) and sparsifier.least_weight == 0
