import numpy as np
import pytest

import simnet as sn
from simnet.community import Scale
from simnet.study.discover.views import PLAIN
from simnet.study.discover.wording import verdict


def scale(count, stability, score):
    return Scale(sn.Partition(np.arange(60) % count, np.arange(60)), 1, 2, 0.5, stability, score)


@pytest.mark.parametrize(
    ("evidence", "stability", "rival", "words"),
    [
        (2.7, 0.95, 0.1, "though the evidence is borderline"),
        (2.3, 0.95, 0.1, "the evidence is borderline, and falls just short"),
        (9, 0.7, 0.1, "The division is borderline"),
        (9, 0.4, 0.1, "The division is unstable"),
        (9, 0.95, 0.9, "The choice of scale is borderline: another division, into 3,"),
    ],
)
def test_a_borderline_finding_says_so(evidence, stability, rival, words):
    scales = [scale(2, stability, 1), scale(3, 0.9, rival)]
    sentences, borderline = verdict(evidence > 2.5, evidence, scales, PLAIN, 60)
    assert borderline
    assert words in " ".join(sentences)


def test_a_clear_finding_does_not():
    sentences, borderline = verdict(True, 9, [scale(2, 0.95, 1), scale(3, 0.9, 0.1)], PLAIN, 60)
    assert not borderline
    assert "borderline" not in " ".join(sentences)
