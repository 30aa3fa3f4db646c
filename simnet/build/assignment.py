"""Place new rows in the communities of an existing network."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.build.normalized import Normalized
from simnet.build.votes import elect, nearest_voters, shares_of
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.partition import as_partition
from simnet.sparsification import KNN


def assign(
    network: Network, partition: Any, data: Any, k: int = 15, *, n_jobs: int | None = None
) -> pd.DataFrame:
    """Give each new row the community that its k most similar nodes vote for.

    New rows are normalized by the statistics of the network's own rows. Each neighbour votes with
    its similarity, and ``confidence = the winner's votes / all votes``.

    Parameters
    ----------
    network
        A network from ``build_network``.
    partition
        Its communities, in any form that ``evaluate`` takes.
    data
        The new rows, with the same features.
    k
        The number of neighbours that vote.
    n_jobs
        The number of threads; by default, all cores.

    Returns
    -------
    pandas.DataFrame
        For each new row, by id: its ``community``, the ``confidence``, and the ``similarity`` of
        its nearest node, which is low for a row unlike any. A row that is similar to no node gets
        community -1 and confidence 0.

    Examples
    --------
    >>> import simnet as sn
    >>> network = sn.build_network([[1], [2], [30], [40]], sparsifier="knn:1")
    >>> placed = sn.assign(network, [0, 0, 1, 1], [[35], [1.5]], k=2)
    >>> placed["community"].tolist(), placed["confidence"].tolist()
    ([1, 0], [1.0, 1.0])
    """
    origin = network.origin if isinstance(network, Network) else None
    if origin is None:
        raise SimnetError(
            "New rows can be placed only in a network that build_network made from rows of "
            "features. Build it again from its table."
        )
    membership = as_partition(partition, network.ids).membership[origin.present]
    new = Normalized.by(origin.fitted, origin.fitted.read(data))
    count = len(new.table)
    community, confidence, nearest = np.full(count, -1), np.zeros(count), np.zeros(count)
    if len(new.present):
        sources, targets, weights = nearest_voters(
            origin.values, new.values, origin.similarity, KNN(k).k, n_jobs
        )
        rows = new.present[sources]
        np.maximum.at(nearest, rows, weights)
        votes = csr_array((weights, (rows, membership[targets])), (count, membership.max() + 1))
        community, confidence = elect(shares_of(votes))
    columns = {"community": community, "confidence": confidence, "similarity": nearest}
    return pd.DataFrame(columns, index=pd.Index(new.table.ids, tupleize_cols=False))
