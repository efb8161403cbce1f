"""A batch shares its rows among threads only while that is faster. The clock here is made up."""

import pytest

from cardenvs.engine.cpu import sharing
from cardenvs.engine.cpu.sharing import PERIOD, TRIAL_CALLS, Sharing


@pytest.fixture
def times_shared(monkeypatch):
    """In the next period, if each way takes so many microseconds."""
    now, choice = [0.0], Sharing()
    monkeypatch.setattr(sharing, "perf_counter", lambda: now[0])

    def taking(microseconds, result):
        def way():
            now[0] += microseconds / 1e6
            return result

        return way

    return lambda alone, shared: sum(
        choice.run(taking(alone, False), taking(shared, True)) for _ in range(PERIOD)
    )


def test_the_faster_way_is_taken_and_follows_the_machine(times_shared):
    assert times_shared(alone=400, shared=440) == TRIAL_CALLS
    assert times_shared(alone=400, shared=300) == PERIOD - TRIAL_CALLS
    assert times_shared(alone=400, shared=390) == TRIAL_CALLS


def test_long_calls_are_always_shared(times_shared):
    times_shared(alone=10, shared=100)
    assert times_shared(alone=9000, shared=5000) == PERIOD
