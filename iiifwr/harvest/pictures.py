"""Getting a part of one picture: from its file, from the cache, or by the first plan that its host accepts."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from iiifwr.errors import IiifwrError
from iiifwr.geometry import Box
from iiifwr.harvest.addresses import host_at
from iiifwr.harvest.documents import parse_json, read_file
from iiifwr.harvest.fetcher import MAX_IMAGE_BYTES, Fetcher
from iiifwr.harvest.host import SECOND_CHANCE
from iiifwr.harvest.plans import SHARP_ENOUGH, TOLERABLE, WHOLE, Plan, Request, guessed_plan, informed_plans
from iiifwr.harvest.records import Page, Picture
from iiifwr.harvest.replies import GaveUp, Rejected, WebPage
from iiifwr.harvest.service import Service, read_service
from iiifwr.harvest.values import id_of
from iiifwr.images import TooLarge, checked_size, image_size

_STRIKES = 2
_PAGES_BEFORE_ANOTHER_CHANCE = 50
_SHAPE_TOLERANCE = 0.1
_COVERED = 0.999
_ANOTHER_FORM_MAY_DO = (Rejected, GaveUp, WebPage, TooLarge)


@dataclass(frozen=True)
class Scan:
    """An image file as it arrived, and the fraction of the picture that it shows."""

    data: bytes
    size: tuple[int, int]
    covers: Box = WHOLE


def subject_of(page: Page, picture: Picture) -> str:
    """The picture's name in the cache. It changes with anything by which a manifest can show a rescan."""
    service = picture.service or {}
    sizes = (picture.width, picture.height, service.get("width"), service.get("height"), page.width, page.height)
    identity = (picture.location, id_of(service), picture.version, [float(side or 0) for side in sizes])
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]


def is_cached(fetcher: Fetcher, page: Page) -> bool:
    entries = fetcher.cache.entries(subject_of(page, page.pictures[0]))
    return any("plan" in entry.notes and entry.checked >= fetcher.stale_before for entry in entries)


def measure(fetcher: Fetcher, picture: Picture) -> tuple[int, int]:
    """The true size of a picture on a canvas that has none."""
    return PictureSource(fetcher, Page("", "", 0, 0, (picture,)), picture).size()


class PictureSource:
    """One picture, for the time of one view."""

    def __init__(self, fetcher: Fetcher, page: Page, picture: Picture) -> None:
        self._fetcher = fetcher
        self._picture = picture
        self._subject = subject_of(page, picture)
        self._service = read_service(picture.service) if picture.service else None
        self._failures: dict[str, IiifwrError] = {}

    def size(self) -> tuple[int, int]:
        if self._picture.local:
            return image_size(Path(self._picture.location))
        service = self._service if self._service and self._service.height else self._described
        if service and service.width and service.height:
            return service.width, service.height
        return self._follow(self._plain)[0].size

    def scans(self, part: Box, sharpness: float) -> list[Scan]:
        """Files that together show `part`, as sharp as is asked for if the picture has that much."""
        if self._picture.local:
            return [_local_scan(Path(self._picture.location))]
        if cached := self._cached_plan(part, sharpness):
            with suppress(Rejected):
                return self._follow(cached)
        failed = []
        for plan in self._plans(part, sharpness):
            try:
                scans = self._follow(plan)
                self._check_shape(plan, scans)
            except _ANOTHER_FORM_MAY_DO as error:
                self._failures.setdefault(plan.requests[0].url, error)
                failed.append(plan.form)
                continue
            self._strike(failed, worked=plan.form)
            if _sharpness(scans) < TOLERABLE * min(sharpness, plan.sharpness):
                plan, scans = self._sharper(plan, scans, part, sharpness)
            self._remember(plan, max(sharpness, _sharpness(scans), plan.sharpness))
            return scans
        raise next(iter(self._failures.values()))

    @property
    def _plain(self) -> Plan:
        return Plan("plain", (Request(self._picture.location),), math.inf)

    @property
    def _tries(self) -> int | None:
        return SECOND_CHANCE if any(not isinstance(error, Rejected) for error in self._failures.values()) else None

    @cached_property
    def _described(self) -> Service | None:
        """The service as its info.json describes it."""
        if not self._service or self._shunned("info.json"):
            return None
        url = f"{self._service.id}/info.json"
        try:
            info = self._fetcher.get(url, "info.json", parse_json, subject=self._subject, tries=self._tries).value
        except _ANOTHER_FORM_MAY_DO as error:
            self._failures[url] = error
            return None
        return read_service(info, self._service.id)

    def _plans(self, part: Box, sharpness: float) -> Iterator[Plan]:
        """Forms that this host has been failing come last."""
        last = []
        for plan in self._plans_by_cost(part, sharpness):
            if self._shunned(plan.form):
                last.append(plan)
            elif plan.requests[0].url not in self._failures:
                yield plan
        yield from (plan for plan in last if plan.requests[0].url not in self._failures)

    def _plans_by_cost(self, part: Box, sharpness: float) -> Iterator[Plan]:
        picture, blurred = self._picture, []
        if service := self._service:
            if not service.height:
                stated = picture.height or (picture.target.h if part == WHOLE else 0)
                if guess := guessed_plan(service, part, sharpness, stated, certain=picture.height == picture.target.h):
                    yield guess
            elif service.level != 0 or service.sizes or service.tilings:
                first = informed_plans(service, part, sharpness)[0][:1]
                yield from (replace(plan, form=f"guessed {plan.form}") for plan in first)
            sharp, blurred = informed_plans(self._described or service, part, sharpness)
            yield from sharp
        yield self._plain
        yield from blurred

    def _sharper(self, plan: Plan, scans: list[Scan], part: Box, sharpness: float) -> tuple[Plan, list[Scan]]:
        """Less arrived than was asked for. Either the image has no more, or its tiles may."""
        stated = self._picture.height
        if not self._service or (stated and _sharpness(scans) >= TOLERABLE * stated) or self._shunned("sharper"):
            return plan, scans
        service = self._described
        if service and service.height and _sharpness(scans) < TOLERABLE * service.height:
            sharp = informed_plans(service, part, sharpness)[0]
            if tiled := next((each for each in sharp if len(each.requests) > 1 and each != plan), None):
                with suppress(*_ANOTHER_FORM_MAY_DO):
                    if TOLERABLE * _sharpness(tiles := self._follow(tiled)) > _sharpness(scans):
                        self._strike([], worked="sharper")
                        return tiled, tiles
        self._strike(["sharper"], worked=plan.form)
        return plan, scans

    def _follow(self, plan: Plan) -> list[Scan]:
        scans = []
        for request in plan.requests:
            data, size = self._fetcher.get(request.url, "image", _sized, subject=self._subject, tries=self._tries).value
            scans.append(Scan(data, size, request.covers))
        return scans

    def _check_shape(self, plan: Plan, scans: list[Scan]) -> None:
        """A server that ignores the region, or sends a "no image" sign, would put marks in the wrong place."""
        known = self.__dict__.get("_described") or self._service
        width, height = (
            (known.width, known.height) if known and known.height else (self._picture.width, self._picture.height)
        )
        for request, scan in zip(plan.requests, scans, strict=True):
            if scan.covers != WHOLE and width and height:
                shape = scan.covers.w * width / (scan.covers.h * height)
                if abs(scan.size[0] - scan.size[1] * shape) > _SHAPE_TOLERANCE * scan.size[0] + 2 * max(shape, 1):
                    raise Rejected(f"{request.url} answered with another part of the image. Tell the library.")

    def _cached_plan(self, part: Box, sharpness: float) -> Plan | None:
        plans = []
        for entry in self._fetcher.cache.entries(self._subject):
            if noted := entry.notes.get("plan"):
                requests = tuple(Request(url, Box(*covers)) for url, covers in noted["requests"])
                plan = Plan("cached", requests, noted["sharpness"])
                if plan.sharpness >= SHARP_ENOUGH * sharpness and part.within(plan.covers).area >= part.area * _COVERED:
                    needed = tuple(request for request in requests if request.covers.within(part).area)
                    plans.append(replace(plan, requests=needed))
        return min(plans, key=lambda plan: (plan.sharpness, plan.covers.area), default=None)

    def _remember(self, plan: Plan, sharpness: float) -> None:
        """Noted on its first file, so that a later run goes straight to the files that worked."""
        noted = {"sharpness": sharpness, "requests": [(request.url, request.covers) for request in plan.requests]}
        for entry in self._fetcher.cache.entries(self._subject, plan.requests[0].url):
            self._fetcher.cache.note(replace(entry, notes=entry.notes | {"plan": noted}))

    def _shunned(self, form: str) -> bool:
        if not self._service:
            return False
        strikes = self._fetcher.host(host_at(self._service.id)).strikes
        if strikes[form] < _STRIKES:
            return False
        strikes[form] += 1
        return strikes[form] % _PAGES_BEFORE_ANOTHER_CHANCE != 0

    def _strike(self, failed: list[str], worked: str) -> None:
        if self._service:
            strikes = self._fetcher.host(host_at(self._service.id)).strikes
            strikes.update(failed + ["info.json"] * (f"{self._service.id}/info.json" in self._failures))
            strikes[worked] = 0


def _sized(data: bytes) -> tuple[bytes, tuple[int, int]]:
    return data, checked_size(data)


def _sharpness(scans: list[Scan]) -> float:
    return scans[0].size[1] / scans[0].covers.h


def _local_scan(path: Path) -> Scan:
    data = read_file(path, MAX_IMAGE_BYTES)
    try:
        return Scan(data, image_size(data))
    except IiifwrError as error:
        raise IiifwrError(f"{path}: {error}") from None
