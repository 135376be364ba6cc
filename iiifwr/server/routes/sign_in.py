"""Signing in and out of a shared server."""

import math
import re
from dataclasses import dataclass, field

from flask import Blueprint, Response, current_app, make_response, redirect, render_template, request

from iiifwr.server.access import public, workspace
from iiifwr.server.accounts import LONGEST_NAME, SESSION_SECONDS, Accounts, tidy_name
from iiifwr.server.guard import SESSION_COOKIE
from iiifwr.server.throttle import Throttle

routes = Blueprint("sign_in", __name__)

THROTTLE_SECONDS = 600


@dataclass(frozen=True)
class Throttles:
    by_name: Throttle = field(default_factory=lambda: Throttle(10, THROTTLE_SECONDS))
    by_address: Throttle = field(default_factory=lambda: Throttle(30, THROTTLE_SECONDS))


@routes.get("/sign-in")
@public
def form() -> Response:
    return _form(200, "")


@routes.post("/sign-in")
@public
def submit() -> Response:
    name = tidy_name(request.form.get("name", ""))[:LONGEST_NAME]
    throttles: Throttles = current_app.extensions["throttles"]
    if wait := throttles.by_address.attempt(_address()) or throttles.by_name.attempt(name.casefold()):
        response = _form(429, f"There were too many attempts. Try again in {math.ceil(wait / 60)} min.")
        response.headers["Retry-After"] = str(math.ceil(wait))
        return response
    secret = Accounts(workspace().db).sign_in(name, request.form.get("password", ""))
    if secret is None:
        return _form(403, "The name or the password is wrong. Whoever runs this server can set a new password.")
    throttles.by_address.forgive(_address())
    throttles.by_name.forgive(name.casefold())
    response = make_response(redirect(request.script_root + _next(), 303))
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=SESSION_SECONDS,
        path=_cookie_path(),
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


@routes.post("/sign-out")
@public
def leave() -> Response:
    Accounts(workspace().db).sign_out(request.cookies.get(SESSION_COOKIE, ""))
    response = make_response(redirect(f"{request.script_root}/", 303))
    response.delete_cookie(SESSION_COOKIE, path=_cookie_path())
    return response


def _form(status: int, error: str) -> Response:
    page = render_template("sign_in.html", error=error, next=_next(), name=request.form.get("name", ""))
    return make_response(page, status)


def _next() -> str:
    """Where to go after signing in: only ever a path on this server."""
    path = request.values.get("next", "")
    return path if re.fullmatch(r"/(?![/\\])[^\x00-\x1f\x7f]*", path) else "/"


def _cookie_path() -> str:
    return request.script_root or "/"


def _address() -> str:
    """Behind a proxy, the address that the proxy itself added, which is the last."""
    forwarded = request.headers.get("X-Forwarded-For", "") if workspace().settings.base_url else ""
    return forwarded.rpartition(",")[2].strip()[:LONGEST_NAME] or request.remote_addr or ""
