"""What only a process of its own can show."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import simnet as sn

COMMAND = [sys.executable, "-m", "simnet"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and file modes")
pytestmark = pytest.mark.usefixtures("simnet")


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, timeout=300, **options)


def imported(*words):
    code = "import atexit, sys, simnet.cli\natexit.register(lambda: print(*sys.modules))\n"
    done = run(sys.executable, "-c", code + "simnet.cli.main()", *words)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_the_module_and_the_script_are_one_command():
    script = shutil.which("simnet", path=Path(sys.executable).parent)
    for command in (COMMAND, [script]):
        assert run(*command, "--version").stdout == f"simnet {sn.__version__}\n"


@pytest.mark.parametrize("words", ["--help", "--version", "build --help"])
def test_help_imports_nothing_heavy(words):
    assert not imported(*words.split()) & {"numpy", "pandas", "numba", "scipy"}


def test_build_imports_only_what_it_needs():
    modules = imported("build", "wine.csv", "--label", "cultivar", "-o", "wine.gexf")
    assert "igraph" in modules
    unwanted = {"matplotlib", "sklearn", "networkx", "scipy.stats", "jinja2", "distributed"}
    assert not modules & unwanted


@posix
def test_a_closed_pipe_is_quiet_and_the_file_is_written():
    reader, writer = os.pipe()
    os.close(reader)
    words = [*COMMAND, "inspect", "wine.csv", "--label", "cultivar", "-o", "kinds.csv"]
    done = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, text=True, timeout=300)
    os.close(writer)
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["Read", "Wrote"]
    assert len(Path("kinds.csv").read_text().splitlines()) == 14


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_the_results():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "--version"], stdout=full, stderr=subprocess.PIPE)
    (message,) = done.stderr.decode().splitlines()
    assert done.returncode == 2
    assert "No space left" in message


@posix
def test_ctrl_c_is_quiet_and_leaves_no_file():
    np.save("large.npy", np.random.default_rng(0).random((100_000, 32)))
    with subprocess.Popen(
        [*COMMAND, "build", "large.npy", "-o", "large.gexf"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background hands down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline().startswith("Read")
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=300)
    assert (process.returncode, out, err.strip()) == (130, "", "")
    assert sorted(file.name for file in Path().iterdir()) == ["large.npy", "wine.csv"]


@posix
def test_a_terminal_is_told_why_the_first_run_pauses(tmp_path):
    screen, terminal = os.openpty()
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "empty")}
    words = [*COMMAND, "build", "wine.csv", "--label", "cultivar"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=terminal, env=env) as process:
        os.close(terminal)
        with os.fdopen(screen) as lines:
            first, second = lines.readline(), next(filter(lambda line: "Note" in line, lines))
            process.kill()
    assert first.startswith("Read")
    assert "Compiling" in second


@posix
def test_a_file_on_standard_input_is_not_replaced():
    with Path("wine.csv").open() as file:
        done = run(*COMMAND, "inspect", "-", "-o", "wine.csv", stdin=file)
    assert done.returncode == 2
    assert "replace the input" in done.stderr


def test_a_terminal_without_unicode():
    done = run(*COMMAND, "methods", "jaccard", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0, done.stderr
    assert r"\u03a3 shared" in done.stdout


@posix
def test_a_build_in_a_forked_pool_after_one_in_the_parent():
    code = """
import multiprocessing, numpy as np, simnet as sn

def build(_):
    network = sn.build_network(np.random.default_rng(0).random((3000, 8)), n_jobs=2)
    found = sn.find_communities(network, "leiden").membership
    return [part.tolist() for part in (*network.edges(), found)], sn.compute_layout(network)

first = build(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print([again == first for again in pool.map_async(build, range(2)).get(200)])
"""
    done = run(sys.executable, "-c", code)
    assert done.stdout == "[True, True]\n", done.stderr


@posix
def test_a_read_only_install_and_home_folder(simnet, tmp_path):
    # Root obeys file modes once it gives up the capability to override them.
    confined = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    confined = confined if os.geteuid() == 0 else []
    if confined and (not shutil.which("setpriv") or run(*confined, "true").returncode):
        pytest.skip("root cannot be made to obey file modes here")
    locked = tmp_path / "locked"
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(sn.__file__).parent, locked / "simnet", ignore=caches)
    paths = [locked, *locked.rglob("*")]
    env = {"PATH": os.environ["PATH"], "HOME": str(locked), "PYTHONPATH": str(locked)}
    # Nothing is cached here, so each further step would cost seconds of compiling.
    words = "build wine.csv --label cultivar --communities none --layout none -o a.simnet --json"
    try:
        for path in paths:
            path.chmod(0o555)
        probe = "import simnet; print(simnet.__file__); open(simnet.__file__ + '.new', 'w')"
        refused = run(*confined, sys.executable, "-c", probe, env=env)
        assert refused.stdout.startswith(str(locked))
        assert "PermissionError" in refused.stderr
        done = run(*confined, *COMMAND, *words.split(), env=env)
    finally:
        for path in paths:
            path.chmod(0o755)
    assert done.returncode == 0, done.stderr
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["Read", "Wrote"]
    assert {locked, *locked.rglob("*")} == set(paths)
    assert done.stdout == simnet(words).out
