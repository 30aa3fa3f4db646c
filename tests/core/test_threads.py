import threading

import pytest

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
