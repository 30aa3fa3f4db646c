import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from simnet import SimnetError
from simnet.core.files import check_output, whole_file, whole_files

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes or limits")


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_text("old")
    return tmp_path / "old"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (".", "it is a folder"),
        ("absent/a", "does not exist"),
        ("old/a", "does not exist"),
        ("a" * 300, "too long"),
        ("a\0", "null"),
    ],
    ids=range(5),
)
def test_impossible_paths(old, name, message):
    with pytest.raises(SimnetError, match=message):
        check_output(old.parent / name)


@posix_only
def test_an_input_is_never_an_output_under_any_name(old, tmp_path):
    (tmp_path / "soft").symlink_to(old)
    (tmp_path / "hard").hardlink_to(old)
    (tmp_path / "folder").symlink_to(tmp_path)
    for name in ("old", "soft", "hard", "folder/old"):
        for output, source in [(tmp_path / name, old), (old, tmp_path / name)]:
            with pytest.raises(SimnetError, match="would replace the input"):
                check_output(output, ["-", source])
    assert check_output(str(old), [tmp_path / "absent"]) == old


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SimnetError, match="not an ordinary file"):
        check_output(tmp_path / "pipe")


@pytest.mark.parametrize(("name", "message"), [("old", "file is read-only"), ("new", "folder")])
def test_read_only_places(old, monkeypatch, name, message):
    # Permissions don't bind the root user, who runs the tests in containers.
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(SimnetError, match=message):
        check_output(old.with_name(name))


@posix_only
def test_permissions_and_links_are_as_an_ordinary_write_leaves_them(old, tmp_path):
    usual = old.stat().st_mode
    old.chmod(0o600)
    (tmp_path / "link").symlink_to(old)
    for name in ("link", "n" * 255):
        with whole_file(tmp_path / name) as file:
            file.write(b"new")
    assert contents(tmp_path) == {"old": "new", "link": "new", "n" * 255: "new"}
    assert (old.stat().st_mode & 0o777, (tmp_path / ("n" * 255)).stat().st_mode) == (0o600, usual)


def write_all(paths, error=None):
    with whole_files(*paths) as files:
        for file in files:
            file.write(b"new")
        if error:
            raise error


def test_ctrl_c_changes_nothing(old, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        write_all([old, tmp_path / "new"], KeyboardInterrupt())
    assert contents(tmp_path) == {"old": "old"}


def run_writer(path, body):
    code = (
        "import os, resource, signal, sys\nfrom simnet.core.files import whole_file\n"
        f"with whole_file(sys.argv[1]) as file:\n    {body}"
    )
    return subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)


@posix_only
def test_a_kill_leaves_the_old_file(old):
    done = run_writer(old, "file.write(b'new'); file.flush(); os.kill(os.getpid(), signal.SIGKILL)")
    assert (done.returncode, old.read_text()) == (-9, "old")


@posix_only
def test_running_out_of_room_leaves_the_old_file(old, tmp_path):
    done = run_writer(
        old, "resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); file.write(b'n' * 99)"
    )
    assert "SimnetError: Cannot write" in done.stderr
    assert contents(tmp_path) == {"old": "old"}


@pytest.mark.parametrize("first", ["old", "new"])
def test_both_files_or_neither(old, tmp_path, monkeypatch, first):
    replace = Path.replace

    def fail_on_the_second(source, target):
        if target.name == "second":
            raise OSError(errno.EACCES, "in use")
        return replace(source, target)

    paths = [tmp_path / first, tmp_path / "second"]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_on_the_second)
        with pytest.raises(SimnetError, match="in use"):
            write_all(paths)
    assert contents(tmp_path) == {"old": "old"}
    write_all(paths)
    assert contents(tmp_path) == {"old": "old", first: "new", "second": "new"}
