"""Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import OWNER_COOKIES

PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""The first is Chromium without its windows and menus, which takes a quarter less processor time."""
CHROMIUM = next(filter(None, map(shutil.which, PROGRAMS)), None)
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    """The browser on PATH; the test skips without one. Only one can be open in a thread, so hold it for a module."""
    if CHROMIUM is None:
        pytest.skip("no chromium is on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[ONLY_LOOPBACK])
        yield browser
        browser.close()


@contextmanager
def tab(browser, width=1280, height=900, **options):
    """A page with its own cookies. A script's error, or anything that the security policy blocks, fails the test."""
    faults = []

    def note_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.add_cookies(OWNER_COOKIES)
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", note_blocked)
        yield page
    assert not faults, faults
