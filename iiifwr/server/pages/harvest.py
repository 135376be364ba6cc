"""Adding books and watching the run."""

from flask import render_template

from iiifwr.errors import IiifwrError
from iiifwr.records.runs import Waiting
from iiifwr.server.access import visitor, workspace
from iiifwr.server.pages.blueprint import pages

PROBLEMS_SHOWN = 200


@pages.app_template_global()
def run_is_under_way() -> bool:
    """As the next two, it tells only those who may know."""
    return visitor().trusted and workspace().is_running


@pages.app_template_global()
def run_waiting() -> Waiting | None:
    return workspace().waiting() if visitor().trusted else None


@pages.app_template_global()
def run_failures() -> str:
    return workspace().failures() if visitor().trusted else ""


@pages.get("/harvest")
def harvest() -> str:
    space = workspace()
    try:
        notice = space.next_run_notice()
    except IiifwrError as error:  # a model that cannot be loaded would end the next run too
        notice = str(error)
    status = space.status(limit=PROBLEMS_SHOWN)
    return render_template("harvest.html", status=status, notice=notice, error=space.background.error)
