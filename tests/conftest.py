import _thread
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.helpers import has_gpu, lacking, local_cluster

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        lacking("needs the folder of public data, ../shared")
    return folder


@pytest.fixture(scope="session")
def client():
    """A Dask cluster of two worker processes on loopback."""
    with local_cluster() as client:
        yield client


@pytest.fixture(scope="session")
def gpu():
    if not has_gpu():
        pytest.skip("there is no GPU")


@pytest.fixture(params=["cpu", "dask", "cuda", "cuda on dask"])
def backend(request):
    """The options of ``build_network`` that choose each back end."""
    options = {}
    if "cuda" in request.param:
        request.getfixturevalue("gpu")
        options["device"] = "cuda"
    if "dask" in request.param:
        options["client"] = request.getfixturevalue("client")
    return options


@pytest.fixture
def ctrl_c():
    """A function that presses Ctrl-C, even where the tests were started with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield _thread.interrupt_main
    signal.signal(signal.SIGINT, before)
