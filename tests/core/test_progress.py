"""The progress bar shows on a terminal once work is long, and nowhere else."""

import sys
from types import SimpleNamespace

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


def test_a_notebook_gets_one_output_that_is_redrawn_and_cleared(monkeypatch):
    shown = []
    output = SimpleNamespace(update=lambda content, raw=False: shown.append(content))
    display = SimpleNamespace(display=lambda content, display_id: output)
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setattr(progress, "DELAY_SECONDS", -1)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", -1)
    work()
    assert len(shown) == 5
    assert [task.completed for task in shown[0].tasks] == [4]
    assert shown[-1] == {"text/plain": ""}
