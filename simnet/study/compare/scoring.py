"""The scores of one choice's network: separation, modularity, degrees and communities."""

from dataclasses import dataclass

import numpy as np

from simnet.community import CommunityMethod, find_communities
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.types import Floats
from simnet.engine import Engine
from simnet.evaluation import agreement, modularity
from simnet.sparsification import KNN, Complete, Sparsifier
from simnet.study.compare.design import Design
from simnet.study.compare.jackknife import Estimate, estimate_modularity, estimate_separation
from simnet.study.compare.shuffles import Shuffles
from simnet.study.neighbours import REPORTED_K
from simnet.study.networks import Spaces
from simnet.study.runner import Skipped, attempt


@dataclass(frozen=True, eq=False)
class Measured:
    """One graph. ``estimate`` and ``shuffled`` are of the score that ranks the study."""

    estimate: Estimate
    shuffled: Floats
    scores: dict[str, float]
    communities: dict[str, float] | Skipped
    by_k: dict[int, Estimate]


@dataclass(frozen=True, eq=False)
class Scorer:
    """Measures the graphs of a cell. ``score`` names the score that ranks the study."""

    design: Design
    shuffles: Shuffles
    score: str
    communities: CommunityMethod | None
    seed: int

    def measure(
        self, spaces: Spaces, sparsifiers: list[Sparsifier]
    ) -> dict[Sparsifier, Measured | Skipped]:
        reported = {KNN(k): k for k in REPORTED_K}
        by_k: dict[int, Estimate] = {}
        results = {}
        rules = dict.fromkeys([*reported, *sparsifiers])
        for rule in sorted(rules, key=lambda rule: -getattr(rule, "k", 0)):
            network = spaces.network(rule) if rule in reported else attempt(spaces.network, rule)
            known = None
            if isinstance(rule, KNN) and rule in reported and isinstance(network, Network):
                known = by_k[rule.k] = estimate_separation(network.adjacency, self.design)
            if rule in sparsifiers:
                results[rule] = attempt(self._measure, network, known, by_k, spaces.engine)
        return results

    def _measure(
        self,
        network: Network,
        separation: Estimate | None,
        by_k: dict[int, Estimate],
        engine: Engine,
    ) -> Measured:
        adjacency, design = network.adjacency, self.design
        scores = {"category_modularity": modularity(adjacency, design.codes)}
        if np.isnan(scores["category_modularity"]):
            raise SimnetError("The graph has no edge between two rows with categories.")
        if self.score == "separation":
            estimate = separation or estimate_separation(adjacency, design)
            scores["separation"] = estimate.value
            shuffled = self.shuffles.separation(adjacency, engine.workers.threads)
        else:
            estimate = estimate_modularity(adjacency, design)
            scores["separation"] = design.separation(adjacency, design.codes)
            shuffled = self.shuffles.modularity(adjacency)
        degrees = np.diff(adjacency.indptr)
        scores |= {
            "edges": network.n_edges,
            "largest_degree": int(degrees.max()),
            "isolated": int(np.count_nonzero(degrees == 0)),
        }
        if network.recall is not None:
            scores["recall"] = network.recall
        found: dict[str, float] | Skipped = {}
        if self.communities is not None:
            found = attempt(community_scores, network, self.communities, design, self.seed)
        return Measured(estimate, shuffled, scores, found, by_k)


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
