from types import SimpleNamespace

import numpy as np
import pytest

import simnet as sn
from simnet.community import Scale
from simnet.study.discover.views import PLAIN
from simnet.study.discover.wording import rival_counts, verdict


def scale(count, stability, score):
    return Scale(sn.Partition(np.arange(60) % count, np.arange(60)), 1, 2, 0.5, stability, score)


@pytest.mark.parametrize(
    ("evidence", "stability", "rival", "words"),
    [
        (2.7, 0.95, False, "though the evidence is borderline"),
        (2.3, 0.95, False, "the evidence is borderline, and falls just short"),
        (9, 0.7, False, "The division is borderline"),
        (9, 0.4, False, "The division is unstable"),
        (9, 0.95, True, "The choice of scale is borderline: another division, into 3,"),
    ],
)
def test_a_borderline_finding_says_so(evidence, stability, rival, words):
    best, rivals = scale(2, stability, 1), [3] * rival
    sentences, borderline = verdict(evidence > 2.5, evidence, best, rivals, PLAIN, 60)
    assert borderline
    assert words in " ".join(sentences)


def test_a_clear_finding_does_not():
    sentences, borderline = verdict(True, 9, scale(2, 0.95, 1), [], PLAIN, 60)
    assert not borderline
    assert "borderline" not in " ".join(sentences)


@pytest.mark.parametrize(
    ("scores", "rivals"),
    [({3: 1, 2: 0.8, 4: 0.5}, [2]), ({30: 1, 29: 0.9}, []), ({2: 0, 3: 0}, [])],
)
def test_a_rival_scores_nearly_as_well_with_a_clearly_different_count(scores, rivals):
    rungs = [SimpleNamespace(count=count, score=score) for count, score in scores.items()]
    trial = SimpleNamespace(rungs=rungs, membership=lambda rung: np.arange(60) % rung.count)
    assert rival_counts(trial, [scale(rungs[0].count, 0.9, 1)]) == rivals
