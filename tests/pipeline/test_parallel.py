import os
import signal

import pytest

from proofbook.steps import parallel

ITEMS = range(300)


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    if not hasattr(os, "sched_getaffinity"):
        pytest.skip("only Linux forks")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})


# Other tests may have left a thread behind, which newer Pythons warn of at a fork.
pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")


def test_work_done_ahead_comes_in_order_from_two_processes():
    done = [line.split() for line in parallel.map_ahead(lambda n: f"{n} {os.getpid()}", ITEMS)]
    assert [int(n) for n, _ in done] == list(ITEMS) and len({process for _, process in done}) == 2


def test_the_work_of_a_killed_helper_is_done_again():
    caller = os.getpid()

    def work(n):
        if os.getpid() != caller:
            os.kill(os.getpid(), signal.SIGKILL)
        return str(n)

    assert list(parallel.map_ahead(work, ITEMS)) == list(map(str, ITEMS))


def test_a_fault_that_the_helper_meets_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(parallel.map_ahead(lambda n: str(1 / (n - ITEMS[-1])), ITEMS))


@pytest.mark.parametrize("count", [51, 333, 1000])
def test_spread_work_is_done_once_for_each_item_and_comes_back_in_order(count):
    assert parallel.spread(list, range(count), []) == list(range(count))
