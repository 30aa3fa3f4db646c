"""Small inputs made by hand."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simnet.core.columns import align, object_array
from simnet.core.network import Network


def network_of(weights, ids=None, labels=None, attributes=None):
    """A Network with the given symmetric matrix of weights."""
    adjacency = csr_array(weights, dtype=np.float64)
    count = adjacency.shape[0]
    ids = np.arange(count) if ids is None else object_array(ids)
    return Network(
        ids=ids,
        labels=None if labels is None else align(labels, ids),
        label_name=None if labels is None else "label",
        attributes=pd.DataFrame(attributes, index=range(count)),
        adjacency=adjacency,
    )


def network_of_edges(count, edges, **details):
    """A Network with the given (source, target, weight) edges."""
    weights = np.zeros((count, count))
    for source, target, weight in edges:
        weights[source, target] = weights[target, source] = weight
    return network_of(weights, **details)
