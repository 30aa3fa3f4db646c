"""The progress bar shows on a terminal once work is long, and nowhere else."""

import pytest

from simnet.core import progress


def work():
    with progress.progress("Outer", 4) as advance, progress.progress("Inner", 4) as inner:
        for _ in range(4):
            advance(1)
            inner(1)


@pytest.mark.parametrize(("terminal", "long"), [(True, True), (True, False), (False, True)])
def test_when_it_shows(monkeypatch, capsys, terminal, long):
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(terminal)))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "DELAY_SECONDS", -1 if long else 1000)
    work()
    out, err = capsys.readouterr()
    assert out == ""
    assert ("Outer" in err and "left" in err) if terminal and long else err == ""
    assert "Inner" not in err
