import threading
from unittest.mock import Mock

import pytest

import simnet as sn
from simnet.core.threads import thread_map


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_task_runs_once_and_results_keep_their_order(threads):
    ran = []
    with thread_map(threads) as run:
        results = list(run(lambda item: ran.append(item) or -item, range(2000)))
    assert results == [-item for item in range(2000)]
    assert sorted(ran) == list(range(2000))


def test_as_many_tasks_run_at_once_as_there_are_threads():
    meeting = threading.Barrier(3, timeout=30)
    with thread_map(3) as run:
        assert sorted(run(lambda _: meeting.wait(), range(3))) == [0, 1, 2]


def test_an_error_drops_the_tasks_not_yet_started():
    ran = []
    with pytest.raises(ZeroDivisionError), thread_map(2) as run:
        list(run(lambda item: ran.append(item) or 1 / item, range(10_000)))
    assert len(ran) < 1000


@pytest.mark.parametrize("allowed", [0, 1])
def test_the_work_is_done_when_threads_cannot_start(monkeypatch, allowed):
    permits, start = [None] * allowed, threading.Thread.start

    def start_if_allowed(thread):
        if not permits:
            raise RuntimeError("can't start new thread")
        permits.pop()
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_if_allowed)
    ran = []
    with thread_map(4) as run:
        assert list(run(lambda item: ran.append(item) or item, range(500))) == list(range(500))
    assert len(ran) == 500


def test_reading_gives_a_message_when_no_thread_can_start(monkeypatch, tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n3,5\n")
    monkeypatch.setattr(threading.Thread, "start", Mock(side_effect=RuntimeError))
    with pytest.raises(sn.SimnetError, match="start no thread"):
        sn.read_table(tmp_path / "table.csv")
