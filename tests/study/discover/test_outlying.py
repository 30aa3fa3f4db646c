import numpy as np

import simnet as sn
from simnet.build.normalized import Normalized
from simnet.build.space import Space
from simnet.engine import Engine
from simnet.study.discover.outlying import find_outlying
from simnet.study.discover.views import PLAIN


def outlying(values):
    rows = Normalized.of(sn.as_table(values), PLAIN.normalization)
    return find_outlying(Space(rows, PLAIN.similarity, Engine(n_jobs=1)).pairs, None)


def test_a_continuum_of_sizes_does_not_stand_apart_from_its_own_tail():
    rng = np.random.default_rng(0)
    for _ in range(20):
        assert not outlying(rng.lognormal(size=(500, 1)) * rng.normal(1, 0.05, (500, 6)))


def test_five_far_rows_stand_apart():
    values = np.random.default_rng(0).normal(size=(305, 4))
    values[:5] += 20
    (level,) = outlying(values)
    assert np.flatnonzero(level == level[0]).tolist() == [0, 1, 2, 3, 4]
