"""The most similar rows, as the sparse distances that scikit-learn and scanpy take."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from simnet.build.network import SIMILARITY
from simnet.build.normalized import Normalized, require_two
from simnet.core.errors import SimnetError
from simnet.core.parameters import Number, checked
from simnet.core.seeds import as_seed
from simnet.core.types import Floats, Ints, Matrix, Seed
from simnet.engine import Engine, FeaturePairs, NewPairs
from simnet.normalization import NormalizationLike, fit_normalization
from simnet.similarity import SIMILARITIES, Precomputed, Similarity
from simnet.sklearn.base import TableEstimator


class NeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Turn rows into their distances, ``1 - similarity``, to the most similar fitted rows.

    It takes the place of scikit-learn's ``KNeighborsTransformer``, ahead of an estimator with
    ``metric="precomputed"`` or in ``scanpy.pp.neighbors(adata, transformer=...)``.

    Each row of the result stores ``n_neighbors + 1`` distances, zeros included, in ascending
    order. From ``fit_transform`` the first is the row itself, even among identical rows. A row
    that is similar to too few others is filled up with arbitrary ones at the greatest distance, 1.
    Where identical rows score above 1, their score takes the place of 1.

    Parameters
    ----------
    n_neighbors
        The number of neighbours besides the row itself; all rows if there are fewer.
    similarity
        A method string or object.
    normalization
        None is applied by default, so that an earlier step or scanpy's preprocessing stands.
    missing, search, recall, n_jobs, device
        As for ``build_network``. ``transform`` always searches exactly.
    random_state
        The seed of the approximate search.

    Attributes
    ----------
    n_samples_fit_
        The number of fitted rows, which are the columns of the result.
    recall_
        The recall that an approximate ``fit_transform`` measured, or else None.

    Examples
    --------
    >>> import simnet as sn
    >>> transformer = sn.sklearn.NeighborsTransformer(1, similarity="jaccard")
    >>> transformer.fit_transform([[1], [2], [8]]).toarray()
    array([[0.  , 0.5 , 0.  ],
           [0.5 , 0.  , 0.  ],
           [0.  , 0.75, 0.  ]])
    """

    def __init__(
        self,
        n_neighbors: int = 15,
        *,
        similarity: str | Similarity = SIMILARITY,
        normalization: NormalizationLike = "none",
        missing: str = "neighbours",
        search: str = "exact",
        recall: float = 0.95,
        n_jobs: int | None = None,
        device: str = "cpu",
        random_state: Seed = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.similarity = similarity
        self.normalization = normalization
        self.missing = missing
        self.search = search
        self.recall = recall
        self.n_jobs = n_jobs
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Normalize and keep the rows of ``X``. ``y`` is ignored."""
        self._similarity = SIMILARITIES.parse(self.similarity)
        if isinstance(self._similarity, Precomputed):
            raise SimnetError(
                f"NeighborsTransformer compares rows of features, and {self._similarity.name} is "
                "a finished matrix. Give that to the next estimator directly."
            )
        k = checked("n_neighbors", Number(at_least=1, whole=True), self.n_neighbors)
        engine, table = self._engine(), self._fitted_rows(X, 2)
        self._normalization = fit_normalization(
            table, self.normalization, self.missing, n_jobs=self.n_jobs
        )
        rows = Normalized.by(self._normalization, table)
        require_two(len(rows.present))
        self._values, self._present = rows.values, rows.present
        self.n_samples_fit_ = self._n_features_out = len(table)
        self._width = min(k + 1, len(table))
        self._highest = _highest_weight(rows.values, self._similarity, engine)
        self.recall_: float | None = None
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and give each row of ``X`` its distances to itself and its neighbours."""
        self.fit(X)
        pairs = FeaturePairs(self._values, self._similarity, self._engine())
        found = pairs.nearest(self._width - 1).rows
        self.recall_ = pairs.recall
        own = np.arange(pairs.count)
        neighbours, weights = self._listed(
            pairs, np.column_stack([own, found]), self._present, self.n_samples_fit_
        )
        neighbours[:, 0], weights[:, 0] = np.arange(self.n_samples_fit_), np.inf
        return self._distances(neighbours, weights)

    def transform(self, X: Any) -> Any:
        """Give each row of ``X`` its distances to the nearest fitted rows."""
        table = self._new_rows(X)
        new = Normalized.by(self._normalization, table)
        engine = Engine(n_jobs=self.n_jobs, device=self.device)
        pairs = NewPairs(self._values, new.values, self._similarity, engine)
        found = pairs.nearest(self._width).rows if len(new.present) else np.empty((0, 0), np.int32)
        return self._distances(*self._listed(pairs, found, new.present, len(table)))

    def _engine(self) -> Engine:
        seed = as_seed(self.random_state)
        return Engine(self.search, self.recall, seed, self.n_jobs, self.device)

    def _listed(
        self, pairs: FeaturePairs | NewPairs, found: Ints, present: Ints, count: int
    ) -> tuple[Ints, Floats]:
        """Each row's neighbours among all fitted rows and their weights, then -1 and 0."""
        neighbours, weights = np.full((count, self._width), -1), np.zeros((count, self._width))
        queries, ranks = np.nonzero(found >= 0)
        targets = found[queries, ranks]
        neighbours[present[queries], ranks] = self._present[targets]
        weights[present[queries], ranks] = pairs.weights(queries, targets)
        return neighbours, weights

    def _distances(self, neighbours: Ints, weights: Floats) -> Any:
        # The order is that of the exact keys, which rounding in the weights must not upset.
        distances = np.maximum.accumulate(np.maximum(self._highest - weights, 0), axis=1)
        _fill_up(neighbours, self.n_samples_fit_)
        offsets = np.arange(len(neighbours) + 1) * self._width
        shape = (len(neighbours), self.n_samples_fit_)
        return csr_matrix((distances.ravel(), neighbours.ravel(), offsets), shape=shape)


def _highest_weight(values: Matrix, similarity: Similarity, engine: Engine) -> float:
    """The similarity that counts as distance 0."""
    if similarity.is_distance:
        return 1.0
    own = np.arange(values.shape[0])
    return max(float(FeaturePairs(values, similarity, engine).weights(own, own).max()), 1.0)


def _fill_up(neighbours: Ints, count: int) -> None:
    """Replace each -1 by a row that is not yet listed.

    They come from a fixed shuffle, entered at the first neighbour: the lowest numbers would make
    hubs, and in a sorted file they would all be of one category.
    """
    short = np.flatnonzero(neighbours[:, -1] < 0)
    if not len(short):
        return
    listed, width = neighbours[short], neighbours.shape[1]
    spare = np.random.default_rng(0).permutation(count)[(listed[:, :1] + np.arange(width)) % count]
    apart = np.arange(len(short))[:, None] * (count + 1)
    free = ~np.isin(spare + apart, listed + apart)
    empty = listed < 0
    listed[empty] = spare[free & (free.cumsum(axis=1) <= empty.sum(axis=1, keepdims=True))]
    neighbours[short] = listed
