"""Slowing down the guessing of passwords."""

import threading
import time
from collections.abc import Callable


class Throttle:
    """Allows each key a number of attempts within any span of `seconds`."""

    def __init__(self, attempts: int, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._attempts, self._seconds, self._clock = attempts, seconds, clock
        self._recent: list[tuple[float, str]] = []
        self._lock = threading.Lock()

    def attempt(self, key: str) -> float:
        """Count an attempt and return 0, or refuse it and return the seconds to wait."""
        with self._lock:
            now = self._clock()
            self._recent = [(at, other) for at, other in self._recent if at + self._seconds > now]
            times = [at for at, other in self._recent if other == key]
            if len(times) >= self._attempts:
                return times[0] + self._seconds - now
            self._recent.append((now, key))
            return 0

    def forgive(self, key: str) -> None:
        """Take back the key's last attempt, since it succeeded."""
        with self._lock:
            if own := [entry for entry in self._recent if entry[1] == key]:
                self._recent.remove(own[-1])
