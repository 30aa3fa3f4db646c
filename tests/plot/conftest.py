import matplotlib
import pytest

import simnet as sn

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    import matplotlib.pyplot as plt

    yield
    plt.close("all")


@pytest.fixture(scope="session")
def wine():
    return sn.build_network(sn.datasets.wine())
