import pytest

from simnet.engine import plan
from simnet.engine.exact import duplicates
from simnet.engine.screen import rounding, screened


@pytest.fixture
def route(monkeypatch):
    return force_route(monkeypatch)


def force_route(monkeypatch):
    """A function that forces searches along one route, whatever suits the table."""

    def force(name):
        monkeypatch.setattr(plan, "SMALLEST_SCREENED", float("inf") if name == "float64" else -1e99)
        monkeypatch.setattr(screened, "_FEW_QUERIES", 10**9 if name == "flat" else 32)
        monkeypatch.setattr(duplicates, "FEWEST_MERGED", 0)
        cost = 0 if name.endswith("lists") else 1e99
        monkeypatch.setattr(screened, "_cost_of_lists", lambda *_: cost)
        monkeypatch.setattr(screened, "_ROWS_IN_BYTE_LIST", (60, 60))
        monkeypatch.setattr(screened, "_WIDEST_FOR_TREE", 40 if name.endswith("lists") else 999)
        monkeypatch.setattr(rounding, "WIDEST", 2**14 if name == "byte lists" else 0)

    return force
