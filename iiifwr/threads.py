"""Fitting Python and native libraries to a process that has many threads of its own."""

import ctypes
import platform
import sys

import cv2
from threadpoolctl import threadpool_limits

_M_ARENA_MAX = -8
_TURN_SECONDS = 0.0003


def one_thread_each() -> threadpool_limits:
    """Every core has a page of its own, so libraries that spread one page over all cores only get in the way."""
    cv2.setNumThreads(1)
    return threadpool_limits(1)


def one_heap() -> None:
    """glibc would spread the threads over eight heaps a core, each of which keeps the most that it ever held."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def short_turns() -> None:
    """A request returns from SQLite and NumPy hundreds of times, and each time would wait 5 ms for a busy thread."""
    sys.setswitchinterval(_TURN_SECONDS)
