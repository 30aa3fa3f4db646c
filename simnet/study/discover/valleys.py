"""Undo the cuts that modularity makes through a community with no valley of density in it.

Modularity cuts any large, evenly filled region in pieces, and is blind to whether the rows thin out
at the cut.
"""

import numpy as np

from simnet.core.partition import largest_first
from simnet.core.types import Ints
from simnet.study.discover.agreement import Ensemble
from simnet.study.discover.null import CommunityTest

# A part that is cut in this many pieces is shredded.
_SHREDS = 3


def rejoined(membership: Ints, ensemble: Ensemble, test: CommunityTest) -> Ints:
    """Keep whole each part that valleys surround, unless it has communities of its own."""
    if (divided := ensemble.between_valleys()) is None:
        return membership
    parts, score = divided
    members = [np.flatnonzero(parts == part) for part in np.unique(parts)]
    pieces = [len(np.unique(membership[rows])) for rows in members]
    # Long, curved communities pass the test, but are cut up all along, differently each time.
    if min(pieces) >= _SHREDS and score > ensemble.scores.max():
        return parts
    joined = membership.copy()
    for rows, count in zip(members, pieces, strict=True):
        if count == 1 or not test.hints_at_communities(rows):
            joined[rows] = joined.max() + 1
    return largest_first(joined)
