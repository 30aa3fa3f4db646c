"""Place new rows in the communities of an existing network."""

import logging
from shlex import quote
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.build.normalized import Normalized
from simnet.build.votes import elect, nearest_voters
from simnet.core.coding import counted_once
from simnet.core.conversion import partition_of
from simnet.core.errors import SimnetError
from simnet.core.network import Network, Origin
from simnet.core.table import Table
from simnet.core.types import Floats, Matrix
from simnet.sparsification import KNN

_NEIGHBOURS, _RARE, _PROBES, _MOST_SIZE = 15, 0.01, 300, 3


def assign(
    network: Network, partition: Any, data: Any, k: int = 15, *, n_jobs: int | None = None
) -> pd.DataFrame:
    """Give each new row the community that its k most similar nodes vote for.

    New rows are normalized by the statistics of the network's own rows. Each neighbour votes with
    its similarity. ``confidence`` is the winner's share of the votes, times the share of the row's
    values that are not missing. If the partition has a ``confidence`` for each node, as those of
    ``auto`` and ``discover`` do, each of the winner's votes counts only that much.

    A row is unlike the network's own if its nearest node is less similar than the 15th nearest is
    for 99% of them, or if after normalization it is over three times the size of the largest.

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
        For each new row, by id: its ``community``, the ``confidence``, the ``similarity`` of its
        nearest node, and, if any row has one, its number of ``missing`` values. A row that is
        unlike the network's own, or has no value, gets community -1 and confidence 0.

    Examples
    --------
    >>> import simnet as sn
    >>> network = sn.build_network([[1], [2], [30], [40]], sparsifier="knn:1")
    >>> placed = sn.assign(network, [0, 0, 1, 1], [[35], [1.5], [4000]], k=2)
    >>> placed["community"].tolist(), placed["confidence"].tolist()
    ([1, 0, -1], [1.0, 1.0, 0.0])
    """
    origin = origin_of(network)
    found, table = partition_of(network, partition), origin.fitted.read(data)
    for remark in table.remarks if isinstance(data, Table) else ():
        if remark not in data.remarks:
            logging.getLogger("simnet").warning("%s", remark)
    new = Normalized.by(origin.fitted, table)
    count = len(new.table)
    community, confidence, nearest = np.full(count, -1), np.zeros(count), np.zeros(count)
    if len(new.present):
        sources, targets, weights = nearest_voters(
            origin.values, new.values, origin.similarity, KNN(k).k, n_jobs
        )
        rows, voters = new.present[sources], origin.present[targets]
        np.maximum.at(nearest, rows, weights)
        votes = csr_array((weights, (rows, found.membership[voters])), (count, len(found)))
        community = elect(votes)
        unlike = nearest < _least_usual_similarity(origin, n_jobs)
        unlike[new.present] |= _sizes(new.values) > _MOST_SIZE * _sizes(origin.values).max()
        community[unlike] = -1
        worths = 1 if found.confidence is None else found.confidence[voters]
        won = np.bincount(
            rows, weights * worths * (found.membership[voters] == community[rows]), count
        )
        np.divide(won, np.bincount(rows, weights, count), out=confidence, where=won > 0)
        width = np.count_nonzero(counted_once(table.features, table.codings))
        confidence *= np.maximum(1 - new.missing / width, 0)
    columns = {"community": community, "confidence": confidence, "similarity": nearest}
    index = pd.Index(new.table.ids, tupleize_cols=False)
    return pd.DataFrame(columns | ({"missing": new.missing} if new.missing.any() else {}), index)


def origin_of(network: Any) -> Origin:
    """The space in which new rows are placed. If there is none, the error says how to get one."""
    if not isinstance(network, Network) or network.source is None:
        cause = "this graph holds no table of features. Make one with build_network"
    elif network.origin is not None:
        return network.origin
    elif network.settings.get("nodes") == "features":
        cause = "the nodes of this one are features. Build one of the rows"
    else:
        cause = (
            "this one was made from a matrix, by strata or at one depth. Build one from the table, "
            f"as with simnet build --normalization {quote(network.methods['normalization'])}"
        )
    raise SimnetError(f"New rows can be placed only in a network of rows of features; {cause}.")


def _least_usual_similarity(origin: Origin, n_jobs: int | None) -> float:
    """The similarity that nearly all fitted rows have with their 15th nearest, from a sample."""
    count = origin.values.shape[0]
    probes = origin.values[:: 1 + count // _PROBES]
    # Each finds itself too.
    wanted = min(_NEIGHBOURS + 1, count)
    sources, _, weights = nearest_voters(origin.values, probes, origin.similarity, wanted, n_jobs)
    # A row with fewer similar rows than that is as far from the rest as rows can be.
    weakest = (np.bincount(sources, minlength=probes.shape[0]) == wanted).astype(float)
    np.minimum.at(weakest, sources, weights)
    return float(np.quantile(weakest, _RARE, method="lower"))


def _sizes(values: Matrix) -> Floats:
    absolute = np.abs(values) if isinstance(values, np.ndarray) else abs(values)
    return np.asarray(absolute.sum(axis=1))
