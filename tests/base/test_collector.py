"""A pause leaves the cycle collector as it found it."""

import gc
import weakref
from contextlib import ExitStack

import pytest

from logicmatch.base import collector


class Knot:
    def __init__(self):
        self.itself = self


def test_pauses_that_overlap_as_in_two_threads_leave_it_on():
    with ExitStack() as first, ExitStack() as second:
        first.enter_context(collector.paused())
        second.enter_context(collector.paused())
        assert not gc.isenabled()
        first.close()
    assert gc.isenabled()


def test_a_fault_leaves_it_on():
    with pytest.raises(KeyError), collector.paused():
        raise KeyError
    assert gc.isenabled()


def test_a_collector_that_was_off_stays_off_and_collects_nothing():
    gc.disable()
    try:
        with collector.paused():
            knots = [weakref.ref(Knot()) for _ in range(60_000)]
        assert (gc.isenabled(), bool(knots[0]())) == (False, True)
    finally:
        gc.enable()


def test_the_garbage_of_a_long_pause_is_freed_at_its_end():
    settings = gc.get_threshold(), gc.get_freeze_count()
    with collector.paused():
        knots = [weakref.ref(Knot()) for _ in range(60_000)]
    assert (knots[0](), gc.get_threshold(), gc.get_freeze_count()) == (None, *settings)
