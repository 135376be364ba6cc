"""How fast one host may be asked, and what its refusals teach. There is no I/O here: callers give the time."""

import math
from collections import deque
from dataclasses import dataclass, replace

from iiifwr.harvest.addresses import is_loopback, name_of
from iiifwr.settings.harvest import HarvestSettings, HostSettings

MINUTE = 60.0
LIMIT_STATUSES = (429, 509)
REFUSAL_STATUSES = (*LIMIT_STATUSES, 503)

_PUBLISHED_RATES = {"gallica.bnf.fr": 4.5 / MINUTE}
_MARGIN = 1.1
_LONG_PAUSE = 10.0
_REFUSALS_THAT_PROVE_A_LIMIT = 8
_FEWEST_TO_LEARN_FROM = 3
_WINDOWS_BEFORE_RECOVERY = 30
_RECOVERY = 0.9
_CONNECTIONS_TO_A_STRANGER = 3


@dataclass(frozen=True)
class Manners:
    rate: float
    """Requests a second."""
    concurrency: int
    backoff: float
    """Seconds before a first retry. They double, up to `longest_backoff`."""
    longest_backoff: float
    silence: float
    """Seconds that a first try waits for a host that has never been slow."""
    patience: float
    """Seconds for which a host that answered before may be away."""
    remote: bool

    def delay(self, failures: int) -> float:
        return min(self.backoff * 2.0 ** min(failures - 1, 30), self.longest_backoff)


REMOTE = Manners(rate=4, concurrency=4, backoff=0.5, longest_backoff=8, silence=20, patience=math.inf, remote=True)
LOOPBACK = Manners(math.inf, concurrency=8, backoff=0.02, longest_backoff=0.5, silence=5, patience=5, remote=False)


def settings_for(settings: HarvestSettings, host: str) -> HostSettings:
    return settings.hosts.get(host) or settings.hosts.get(name_of(host)) or HostSettings()


def manners_for(settings: HarvestSettings, host: str) -> Manners:
    usual = LOOPBACK if is_loopback(name_of(host)) else REMOTE
    own = settings_for(settings, host)
    return replace(
        usual,
        rate=own.rate or min(settings.rate or usual.rate, _PUBLISHED_RATES.get(host, math.inf)),
        concurrency=own.concurrency or settings.concurrency or usual.concurrency,
        patience=settings.patience if usual.remote or "patience" in settings.model_fields_set else usual.patience,
    )


@dataclass(frozen=True)
class _Refusal:
    at: float
    pause: float
    kind: str
    names_a_limit: bool


class Pace:
    """One host's turns.

    A refusal pauses the whole host. What the host accepted in the minute before is taken as its quota, and later
    requests are spread to stay inside it. A host that still refuses briefly is only erratic, and gets its speed back.
    """

    def __init__(self, manners: Manners) -> None:
        self.manners = manners
        self.answered = False
        self.gone = False
        """Away for longer than we wait: requests fail at once, but for one now and then."""
        self._accepted: deque[tuple[float, str]] = deque(maxlen=10_000)
        self._last_start = self._paused_at = self._paused_until = -math.inf
        self._away_since = math.inf
        self._streak = 0
        self._refused_before = False
        self._unstudied: _Refusal | None = None
        self._learned_interval = 0.0
        self._recover_from = math.inf
        self._quota_is_certain = False

    @property
    def interval(self) -> float:
        return max(1 / self.manners.rate, self._learned_interval)

    def take_turn(self, now: float) -> float:
        """0 when a request may start now, which counts as its start; otherwise the seconds to wait."""
        if now < self._paused_until:
            return self._paused_until - now
        if self._unstudied:
            # Only now have the requests that were under way at the refusal all been counted.
            self._learn(self._unstudied)
            self._unstudied = None
        if now < self._last_start + self.interval:
            return self._last_start + self.interval - now
        self._last_start = now
        return 0

    def accepted(self, started: float, kind: str) -> None:
        self._accepted.append((started, kind))
        self.answered = True
        if started > self._paused_at:
            self._streak, self._away_since, self.gone = 0, math.inf, False
        if started > self._recover_from:
            self._learned_interval *= _RECOVERY

    def refused(self, started: float, now: float, kind: str, status: int, retry_after: float | None) -> None:
        self.answered = True
        if started <= self._paused_at:
            self._paused_until = max(self._paused_until, now + (retry_after or 0))
            return
        self._streak += 1
        names_a_limit = status in LIMIT_STATUSES
        persistent = self._streak >= _REFUSALS_THAT_PROVE_A_LIMIT
        if self.manners.remote:
            wait_out = persistent or (retry_after is None and not self._refused_before)
        else:
            wait_out = self._streak == _REFUSALS_THAT_PROVE_A_LIMIT and names_a_limit and self._has_quota(now, kind)
        pause = max(retry_after or 0, MINUTE if wait_out else self.manners.delay(self._streak))
        if pause > _LONG_PAUSE or (retry_after and not self._refused_before):
            self._unstudied = _Refusal(now, pause, kind, names_a_limit)
            self._quota_is_certain = self._refused_before or (retry_after or 0) > _LONG_PAUSE
        elif not self._quota_is_certain:
            self._learned_interval = 0
        self._refused_before = True
        self._pause(now, pause, may_be_gone=self.manners.remote)

    def unreachable(self, started: float, now: float) -> None:
        if started > self._paused_at:
            self._streak += 1
            self._pause(now, self.manners.delay(self._streak), may_be_gone=True)
            self.gone |= not self.answered and self._streak >= _CONNECTIONS_TO_A_STRANGER

    def _pause(self, now: float, seconds: float, may_be_gone: bool) -> None:
        self._paused_at, self._paused_until = now, max(self._paused_until, now + seconds)
        if may_be_gone:
            self._away_since = min(self._away_since, now)
            self.gone = now - self._away_since > self.manners.patience

    def _recent(self, since: float, kind: str) -> list[float]:
        return [started for started, other in self._accepted if started >= since and other == kind]

    def _has_quota(self, now: float, kind: str) -> bool:
        return len(self._recent(now - MINUTE, kind)) >= _FEWEST_TO_LEARN_FROM

    def _learn(self, refusal: _Refusal) -> None:
        long = refusal.pause > _LONG_PAUSE
        recent = self._recent(refusal.at - MINUTE, refusal.kind)
        if not recent or (len(recent) < _FEWEST_TO_LEARN_FROM and not long):
            return
        window = MINUTE if long else refusal.at + refusal.pause - min(recent)
        self._learned_interval = max(self._learned_interval, _MARGIN * window / len(recent))
        # Speeding up is asking for another refusal, so a limit that the host has clearly shown is kept for good.
        lasting = long and refusal.names_a_limit and len(recent) >= _FEWEST_TO_LEARN_FROM
        self._recover_from = math.inf if lasting else refusal.at + _WINDOWS_BEFORE_RECOVERY * window
