"""The scales that ``discover`` offers: the best unlike partitions, on all rows and measured."""

from dataclasses import replace

import numpy as np

from simnet.community.auto import Offer
from simnet.community.scales.ranking import SCALES, unlike_scales, with_stability
from simnet.core.network import Network
from simnet.core.partition import Partition, largest_first
from simnet.core.types import Ints
from simnet.study.discover.evidence import CommunityTest
from simnet.study.discover.outlying import absorbed_rows
from simnet.study.discover.sample import first_copies
from simnet.study.discover.spreading import Spreader
from simnet.study.discover.trial import Trial


def offered(
    trial: Trial, test: CommunityTest, network: Network, sample: Ints, outlying: list[Ints]
) -> list[Offer]:
    """``sample`` places the studied rows in the network, and ``outlying`` is over those present."""
    assert network.origin is not None
    present, spreader = network.origin.present, Spreader(network, sample, test.engine.n_jobs)
    methods = {"communities": "discover", "communities_seed": str(test.engine.seed)}
    rungs, offers = trial.rungs, []
    # A graph may part identical rows, but only by the order in which it broke their ties.
    copies = first_copies(test.table)
    memberships = np.array([trial.membership(rung)[copies] for rung in rungs])
    for position in unlike_scales(rungs, memberships, SCALES):
        view = trial.views[rungs[position].view]
        membership = spreader.membership(memberships[position])
        resamples = [view.on_all_nodes(one)[:, copies] for one in view.resamples]
        for level in outlying:
            # No resample has a say in these, since a graph of 15 neighbours cannot show them.
            rows, freed = absorbed_rows(membership[present], level), np.full(len(membership), -1)
            freed[present[rows]] = level[rows]
            membership = largest_first(_overlaid(membership, freed))
            resamples = [_overlaid(one, freed[sample]) for one in resamples]
        partition = Partition(membership, network.ids, methods)
        partition = with_stability(partition, sample, resamples)
        assert partition.confidence is not None
        confidence = spreader.confidence(membership, partition.confidence[sample])
        offers += [(replace(partition, confidence=confidence), rungs[position])]
    return offers


def _overlaid(memberships: Ints, freed: Ints) -> Ints:
    return np.where(freed < 0, memberships, memberships.max() + 1 + freed)
