import pytest

from simnet.engine import plan
from simnet.engine.screen import screened


@pytest.fixture
def route(monkeypatch):
    """Force searches along one route, whatever suits the table."""

    def force(name):
        monkeypatch.setattr(plan, "SMALLEST_SCREENED", float("inf") if name == "float64" else -1e99)
        monkeypatch.setattr(screened, "_FEW_QUERIES", 10**9 if name == "flat" else 32)
        monkeypatch.setattr(
            screened, "_cost_of_lists", lambda *_: 0 if name == "inverted lists" else 1e99
        )

    return force
