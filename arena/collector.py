"""Numba and torch bring a million objects that live for ever. Left alone, the collector walks them again and again."""

import atexit
import gc


def collect_less_often() -> None:
    """For a process of our own. It takes a quarter off the time to start and to end."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    atexit.register(gc.collect)  # first, and once, so that forgotten files are still closed
