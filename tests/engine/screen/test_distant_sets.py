import numpy as np
from scipy.spatial.distance import pdist

from simnet.engine.screen.distant_sets import shifts_together
from tests.engine.tables import table


def test_sets_move_together_and_toward_zero():
    values = table("signed", 640, 3)
    values[:, 0] += np.resize([-1e7, 0, 1.6e9, 1.7e9], 640)
    values[:, 1] -= 1e12
    moved = values - shifts_together(values)
    assert abs(moved).max() < 100
    assert (abs(moved) <= abs(values)).all()
    assert (pdist(moved, "cityblock") <= pdist(values, "cityblock") * (1 + 1e-15)).all()
    np.testing.assert_allclose(pdist(moved[2::4]), pdist(values[2::4]), rtol=1e-14)


def test_ordinary_rows_stay():
    assert shifts_together(table("signed", 640, 3)) is None
