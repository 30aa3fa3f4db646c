"""The communities of a similarity network, as a scikit-learn clusterer."""

from typing import Any, Self

from sklearn.base import ClusterMixin

from simnet.build.assignment import assign
from simnet.build.network import NORMALIZATION, SIMILARITY, SPARSIFIER, build_network
from simnet.community import COMMUNITIES, CommunityMethod, find_communities
from simnet.core.seeds import as_seed
from simnet.core.types import Ints, Seed
from simnet.normalization import NormalizationLike
from simnet.similarity import Similarity
from simnet.sklearn.base import TableEstimator
from simnet.sparsification import Sparsifier


class CommunityClustering(ClusterMixin, TableEstimator):  # type: ignore[misc]
    """Cluster rows by the communities of their similarity network.

    ``fit`` is ``build_network`` and ``find_communities``, with their defaults, and ``predict`` is
    ``assign``.

    Parameters
    ----------
    communities
        A community method, such as ``"auto"`` or ``"leiden:count=3"``.
    normalization
        Set it to ``"none"`` after a step that has scaled the features already.
    similarity, sparsifier, missing, search, recall, n_jobs, device
        As for ``build_network``.
    n_voters
        The number of fitted rows that vote on a new row in ``predict``.
    random_state
        The seed.

    Attributes
    ----------
    labels_
        Each fitted row's community. 0 is the largest.
    n_clusters_
        The number of communities.
    network_, partition_
        The Network and the Partition, to score, draw or write. That of ``auto`` has the stabilities
        and the other scales.

    Examples
    --------
    >>> import simnet as sn
    >>> model = sn.sklearn.CommunityClustering(sparsifier="knn:1").fit([[1], [2], [30], [40]])
    >>> model.labels_, model.predict([[35]])
    (array([0, 0, 1, 1]), array([1]))
    """

    def __init__(
        self,
        communities: str | CommunityMethod = "auto",
        *,
        normalization: NormalizationLike = NORMALIZATION,
        similarity: str | Similarity = SIMILARITY,
        sparsifier: str | Sparsifier = SPARSIFIER,
        missing: str = "neighbours",
        search: str = "exact",
        recall: float = 0.95,
        n_voters: int = 15,
        n_jobs: int | None = None,
        device: str = "cpu",
        random_state: Seed = 0,
    ) -> None:
        self.communities = communities
        self.normalization = normalization
        self.similarity = similarity
        self.sparsifier = sparsifier
        self.missing = missing
        self.search = search
        self.recall = recall
        self.n_voters = n_voters
        self.n_jobs = n_jobs
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Build the network and divide it. ``groups`` marks replicates, which are never joined."""
        method, seed = COMMUNITIES.parse(self.communities), as_seed(self.random_state)
        self.network_ = build_network(
            self._fitted_rows(X, 2),
            normalization=self.normalization,
            similarity=self.similarity,
            sparsifier=self.sparsifier,
            # By position, as scikit-learn matches everything, whatever a Series's index says.
            group=None if groups is None else list(groups),
            missing=self.missing,
            search=self.search,
            rng=seed,
            n_jobs=self.n_jobs,
            device=self.device,
            recall=self.recall,
        )
        self.partition_ = find_communities(self.network_, method, seed, n_jobs=self.n_jobs)
        self.labels_ = self.partition_.membership
        self.n_clusters_ = len(self.partition_)
        return self

    def predict(self, X: Any) -> Ints:
        """Give each row the community that its most similar fitted rows vote for; -1 if unlike."""
        rows = self._new_rows(X)
        placed = assign(self.network_, self.partition_, rows, self.n_voters, n_jobs=self.n_jobs)
        communities: Ints = placed["community"].to_numpy(copy=True)
        return communities
