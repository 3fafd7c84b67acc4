"""Keeps Python's cycle collector out of bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 50_000


@contextmanager
def paused() -> Iterator[None]:
    """Turns the cycle collector off, as it would only rescan the millions of live objects of a graph.

    Only whoever turned it off turns it on again, so pauses may nest, and may overlap in several threads.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
        # Left alone, the collector would scan the new objects twice, once in each young generation.
        if gc.get_count()[0] > _MANY_OBJECTS > gc.get_threshold()[0] > 0:
            gc.collect(1)
    finally:
        gc.enable()
