"""The checks that every request passes before its view: host, identity, origin, and the book that it names."""

from flask import current_app, g, request
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

from iiifwr.harvest.addresses import is_loopback
from iiifwr.server.access import Visitor, workspace
from iiifwr.server.accounts import Accounts
from iiifwr.server.site import ASKED_HOST, is_own_host, is_shared

SESSION_COOKIE = "iiifwr_session"
READS = ("GET", "HEAD", "OPTIONS")
PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


def admit() -> None:
    host = request.environ.get(ASKED_HOST, request.headers.get("Host", ""))
    if not is_own_host(workspace().settings, host):
        raise BadRequest("This server does not answer to that host name. Name it in base_url or allowed_hosts.")
    g.visitor = visitor = _identify()
    if request.url_rule is None:
        return
    if request.method not in READS and _from_another_site() and not _token():
        raise Forbidden("Another site cannot write to this server. Use the server's own pages, or an API token.")
    if not (visitor.trusted or view_is("public") or is_static()):
        raise Unauthorized("Sign in, or send an API token as `Authorization: Bearer TOKEN`.")
    g.book = _named_book(visitor)


def view_is(quality: str) -> bool:
    """Whether the request's view has this decorator of `access`."""
    return getattr(current_app.view_functions.get(request.endpoint or ""), f"is_{quality}", False)


def is_static() -> bool:
    return (request.endpoint or "").rpartition(".")[2] == "static"


def _named_book(visitor: Visitor) -> str | None:
    """The key of the book that the route names, so that no view can forget to hide it."""
    arguments = request.view_args or {}
    if "mark_id" in arguments:
        return visitor.page(visitor.mark(arguments["mark_id"]).page).book
    if "page_id" in arguments:
        return visitor.page(arguments["page_id"]).book
    return visitor.book(arguments["key"]).key if "key" in arguments else None


def _identify() -> Visitor:
    accounts = Accounts(workspace().db)
    if token := _token():
        if name := accounts.holder("token", token):
            return Visitor(name)
        raise Unauthorized("The API token is unknown or revoked. Make one with `iiifwr tokens create`.")
    # A browser sends its cookies, and comes from this computer, also when another site tells it to ask.
    if _from_another_site() and not _follows_a_link():
        return Visitor()
    secret = request.cookies.get(SESSION_COOKIE)
    return Visitor(accounts.holder("session", secret) if secret else None, local=_is_local())


def _token() -> str | None:
    authorization = request.authorization
    return authorization.token if authorization and authorization.type == "bearer" else None


def _is_local() -> bool:
    # A proxy with no configuration adds no header, but nginx then speaks HTTP/1.0, which no browser does.
    proxied = any(name in request.headers for name in PROXY_HEADERS)
    direct = not proxied and request.environ.get("SERVER_PROTOCOL") != "HTTP/1.0"
    return direct and is_loopback(request.remote_addr or "") and not is_shared(workspace().settings)


def _from_another_site() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    own = (request.host_url.rstrip("/"), f"http://{request.environ.get(ASKED_HOST)}")
    return request.origin is not None and request.origin not in own


def _follows_a_link() -> bool:
    return request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
