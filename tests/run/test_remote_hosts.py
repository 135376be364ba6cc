"""Runs and a server against real libraries on loopback, with the politeness that any other host gets."""

import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from iiifwr.harvest import fetcher
from iiifwr.server import hand_search, pictures
from iiifwr.server.routes import images
from tests.harvest.clock import FakeClock
from tests.library import Library, Reply
from tests.serving import served
from tests.shelves import Blind, opened, pages_in, picture

PAGES = 12
NAME = "library.invalid"
"""Only the test's own proxy knows where it is."""


@pytest.fixture
def clock(monkeypatch):
    made = FakeClock()
    monkeypatch.setattr(fetcher, "Clock", lambda: made)
    return made


@pytest.fixture
def polite(tmp_path):
    with opened(tmp_path / "workspace", polite_to_loopback=True) as workspace:
        yield workspace


def book_in(library, pages=PAGES):
    return library.add_book("book", map(picture, range(1, pages + 1)))


def outcome(workspace):
    """The pages that are clean, and the causes of the others."""
    pages = pages_in(workspace)
    return sum(page.status == "clean" for page in pages), [each.cause for each in workspace.status().problems]


def test_a_run_makes_four_requests_a_second(library, polite):
    polite.run([book_in(library, 5)])
    first, *_, last = sorted(entry.time for entry in library.log)
    assert (outcome(polite), len(library.log)) == ((5, []), 6)
    assert last - first > 1  # five gaps of a quarter, less any delay of the first


@pytest.mark.parametrize("headers", [{"Retry-After": "60"}, {}])
def test_a_run_learns_a_librarys_quota_and_loses_no_page(library, clock, tmp_path, headers):
    accepted, lock = [], threading.Lock()

    def quota(path, _):
        with lock:
            if "/image/" in path and sum(at > clock.now() - 60 for at in accepted) >= 5:
                return Reply(status=429, headers=headers)
            accepted.extend([clock.now()] * ("/image/" in path))
        return None

    library.intercept = quota
    # One request at a time, or the clock would leap a minute while another was on its way.
    with opened(tmp_path, polite_to_loopback=True, concurrency=1) as polite:
        polite.run([book_in(library)])
        assert (outcome(polite), len(accepted)) == ((PAGES, []), PAGES)
    assert sum(entry.status == 429 for entry in library.log) == 1


@contextmanager
def going_away(library, clock, after, seconds):
    """It stops listening after so many requests, and listens again once so long has been waited."""
    asked, lock, wait, back = count(1), threading.Lock(), clock.wait, []

    def leave(*_):
        if next(asked) == after:
            library.close()
            due = clock.now() + seconds

            def wait_and_return(*arguments):
                wait(*arguments)
                with lock:
                    if clock.now() > due and not back:
                        back.append(library.reopened())

            clock.wait = wait_and_return

    library.intercept = leave
    try:
        yield
    finally:
        for each in back:
            each.close()


def test_a_library_that_is_away_for_five_minutes_loses_no_page(library, clock, polite):
    began = clock.now()
    with going_away(library, clock, after=5, seconds=300):
        polite.run([book_in(library)])
    assert (outcome(polite), clock.now() - began > 300) == ((PAGES, []), True)


def test_one_that_stays_away_fails_its_pages_and_a_retry_asks_only_for_those(library, clock, polite):
    source = book_in(library)
    with going_away(library, clock, after=6, seconds=1e9):
        polite.run([source])
    clean, causes = outcome(polite)
    assert clean + len(causes) == PAGES and len(causes) >= PAGES - 8
    assert polite.census.books()[0].finding in ("incomplete", "failed")
    assert any("cannot be reached" in cause for cause in causes)
    with library.reopened() as back:
        polite.run(retry_failed=True)
    assert (outcome(polite), len(back.log)) == ((PAGES, []), len(causes))


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    file = tmp_path_factory.mktemp("tls") / "both.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    names = f"subjectAltName=IP:127.0.0.1,DNS:{NAME}"
    made = subprocess.run([*make.split(), names, "-keyout", "-"], check=True, capture_output=True)
    file.write_bytes(made.stdout)
    return file


@pytest.fixture
def secure(certificate, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with Library(tls=tls) as library:
        yield library


class Tunnel(BaseHTTPRequestHandler):
    """Leads every connection to its server's one library."""

    def do_CONNECT(self):
        self.server.asked.append((self.path, dict(self.headers)))
        self.send_response(status := self.server.status())
        self.end_headers()
        if status == 200:
            with socket.create_connection(self.server.library) as far:
                (back := threading.Thread(target=relay, args=(far, self.connection), daemon=True)).start()
                relay(self.connection, far)
                back.join()

    def log_message(self, *_):
        pass


def relay(source, target):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def proxy(secure, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as server:
        server.asked, server.status = [], lambda: 200
        server.library, secure.url = ("127.0.0.1", int(secure.host.partition(":")[2])), f"https://{NAME}"
        monkeypatch.setenv("https_proxy", f"http://me:sesame@127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_https_needs_a_certificate_that_is_trusted(secure, clock, polite, tmp_path, monkeypatch):
    source = book_in(secure)
    polite.run([source])
    assert (outcome(polite), len(secure.log)) == ((PAGES, []), PAGES + 1)
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    with opened(tmp_path / "wary", polite_to_loopback=True) as wary:
        wary.run([source])
        assert "REQUESTS_CA_BUNDLE" in outcome(wary)[1][0] and len(secure.log) == PAGES + 1


def test_https_goes_through_a_proxys_few_tunnels_and_each_login_to_its_own_host(secure, proxy, clock, polite):
    polite.run([book_in(secure).replace("//", "//reader:secret@")])
    assert outcome(polite) == (PAGES, [])
    assert len(proxy.asked) <= 4 and {path for path, _ in proxy.asked} == {f"{NAME}:443"}
    assert all("Proxy-Authorization" in sent and "Authorization" not in sent for _, sent in proxy.asked)
    assert all("Authorization" in each.headers and "Proxy-Authorization" not in each.headers for each in secure.log)


def test_a_library_that_its_proxy_cannot_reach_for_five_minutes_loses_no_page(secure, proxy, clock, polite):
    def leave(*_):
        if len(secure.log) == 3:
            due = clock.now() + 300
            proxy.status = lambda: 200 if clock.now() > due else 502
        return Reply(fault="reset") if proxy.status() != 200 else None

    secure.intercept, began = leave, clock.now()
    with opened(polite.folder, concurrency=1) as workspace:
        workspace.run([book_in(secure)])
    assert (outcome(polite), clock.now() - began > 300) == ((PAGES, []), True)


@pytest.mark.parametrize("status", [403, 407])
def test_a_proxy_that_refuses_is_named_and_not_asked_again_and_again(secure, proxy, clock, polite, status):
    proxy.status = lambda: status
    polite.run([book_in(secure)])
    [cause] = outcome(polite)[1]
    assert f"proxy http://127.0.0.1:{proxy.server_port}" in cause and str(status) in cause and "HTTPS_PROXY" in cause
    assert ("sesame" in cause, len(proxy.asked)) == (False, 1)


class Coarse(Blind):
    """It leaves nothing in the cache that would do for a crop."""

    height = 96


@pytest.mark.parametrize("trouble", ["slow", "refusing"])
def test_a_drawn_box_and_its_crop_say_that_the_library_holds_them_up_and_come_when_it_relents(
    library, clock, tmp_path, monkeypatch, trouble
):
    with opened(tmp_path, Coarse) as workspace:
        workspace.run([book_in(library, 1)])
        relents, wait = threading.Event(), clock.wait
        if trouble == "slow":
            library.intercept = lambda *_: relents.wait(60) and None
        else:
            library.intercept = lambda *_: None if relents.is_set() else Reply(status=429)
            clock.wait = lambda seconds, stop: (seconds < 1 or relents.wait(60)) and wait(seconds, stop)
        library.log.clear()
        search, crop = "/api/search/hand?box=1:50,70,150,100", "/pages/1/crop?xywh=50,250,150,60"
        with served(workspace, polite_to_loopback=True) as client, monkeypatch.context() as impatient:
            client.workspace.plugins.detectors["blind"] = workspace.plugins.detectors["blind"]
            impatient.setattr(pictures, "PATIENCE_SECONDS", 0.1)
            impatient.setattr(hand_search, "PATIENCE_SECONDS", 0.5)
            try:
                replies = [
                    client.get(url, timeout=30) for url in (search, search, f"{crop}&waited={images.MOST_WAITS}")
                ]
                assert [reply.status_code for reply in replies] == [504] * 3
                assert trouble == "slow" or "refuses requests (HTTP 429" in replies[1].json()["error"]
                assert client.get("/pages/1/image?height=90").ok, "what is in the cache does not wait"
            finally:
                relents.set()
            impatient.undo()
            assert client.json(search)["query"] and client.get(crop).ok
    assert [entry.status for entry in library.log] == [429] * (trouble == "refusing") + [200, 200]
