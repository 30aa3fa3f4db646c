"""When Numba's internals change, the graphs stay the same and the user is told once."""

import ast
import json
import logging
from pathlib import Path

import pytest

import simnet as sn
from tests.engine import workload
from tests.engine.processes import run

BREAKAGES = {
    "at import": """
import numba.core.codegen
numba.njit(lambda: 0)()  # Numba itself needs the function only until it has started.
del numba.core.codegen.get_host_cpu_features
""",
    "when vectors compile": "import llvmlite.ir; del llvmlite.ir.IRBuilder.shuffle_vector",
    "when any intrinsic compiles": """
import numba.extending
def changed(function, intrinsic=numba.extending.intrinsic):
    if not function.__module__.startswith("simnet"):
        return intrinsic(function)
    return intrinsic(lambda context: None)
numba.extending.intrinsic = changed
""",
}
LISTENING = """
import json, logging.handlers
told = logging.handlers.BufferingHandler(1000)
logging.getLogger("simnet").addHandler(told)
def answer(result):
    messages = [record.getMessage() for record in told.buffer]
    print(json.dumps([result, [message for message in messages if "Numba" in message]]))
"""


def run_broken(code, folder):
    """With an empty cache, since kernels from before the change would not be there either."""
    return json.loads(run(LISTENING + code, NUMBA_CACHE_DIR=str(folder), NUMBA_OPT="0"))


@pytest.fixture(scope="module")
def unbroken():
    digests, route = workload.on_one_machine("exact")
    assert route == "screen"
    return digests


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_every_request_gives_the_same_bits(unbroken, breakage, tmp_path):
    # One breakage reaches every kernel. The others differ only in how the first fault shows.
    requests = len(unbroken) if "any intrinsic" in breakage else 1
    work = "\nfrom tests.engine.workload import on_one_machine"
    work += f"\nanswer(on_one_machine('approximate', {requests}))"
    (digests, route), messages = run_broken(BREAKAGES[breakage] + work, tmp_path)
    assert digests == unbroken[: 1 + requests]
    assert route == "float64"
    assert len(messages) == 1
    assert "take longer" in messages[0]


def test_a_fault_on_dask_workers_reaches_the_user(tmp_path):
    pytest.importorskip("distributed")
    code = f"""
from tests.helpers import local_cluster
with local_cluster(1) as client:
    client.run(exec, {BREAKAGES["when vectors compile"]!r}, {{}})
    from tests.engine import workload
    answer([workload.on_a_cluster(client) for _ in range(2)])
"""
    digests, messages = run_broken(code, tmp_path)
    assert digests == [workload.on_a_cluster(None)] * 2
    assert len(messages) == 1


def test_a_formula_that_cannot_compile_is_not_blamed_on_numba(caplog):
    broken = sn.similarity.Custom(lambda x, y: float(f"{x * y}"), abs)
    with caplog.at_level(logging.WARNING), pytest.raises(sn.SimnetError, match="be compiled"):
        sn.similarity_matrix([[1], [2]], broken)
    assert not caplog.records


def names_from_numba(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [ast.unparse(node)] if isinstance(node, ast.Attribute) else []
        yield from (name for name in names if name.split(".")[0] in ("numba", "llvmlite"))


def test_only_the_screen_uses_numbas_internals():
    public = {"numba", "numba.__version__", "numba.config", "numba.njit"}
    public |= {"numba.extending.register_jitable"}
    package = Path(sn.__file__).parent
    users = {path for path in package.rglob("*.py") if set(names_from_numba(path)) - public}
    assert {path.parent for path in users} == {package / "engine" / "screen"}
