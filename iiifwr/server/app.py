"""Putting the Flask application together."""

from flask import Flask
from werkzeug.routing import IntegerConverter

from iiifwr.server import access, guard, headers
from iiifwr.server.api import routes as api
from iiifwr.server.hosts import PublicAddress
from iiifwr.server.load import limit_long_requests
from iiifwr.server.monitoring import monitor
from iiifwr.server.owner import Owner
from iiifwr.server.pages import pages
from iiifwr.server.pictures import Pictures
from iiifwr.server.replies import explain_errors
from iiifwr.server.routes import iiif, images, mirador, overlays, sign_in, snapshots
from iiifwr.workspace import Workspace


class _RowId(IntegerConverter):
    """A longer number names nothing, and SQLite would refuse it."""

    regex = r"[0-9]{1,18}"


def create_app(workspace: Workspace) -> Flask:
    """The WSGI application. The workspace's settings say under which address it stands."""
    app = Flask(__package__)
    app.url_map.converters["int"] = _RowId
    app.config["MAX_CONTENT_LENGTH"] = workspace.settings.upload_megabytes * 2**20
    app.extensions.update(workspace=workspace, pictures=Pictures(workspace.fetcher), throttles=sign_in.Throttles())
    app.extensions["owner"] = Owner(workspace.folder)
    app.context_processor(lambda: {"visitor": access.visitor()})
    monitor(app)
    for step in (guard.check_host, sign_in.by_address, guard.admit):
        app.before_request(step)
    limit_long_requests(app)
    app.teardown_request(lambda _: workspace.db.drop_cache())  # or each of many threads would keep megabytes
    app.after_request(headers.finish)
    explain_errors(app)
    for blueprint in (*(each.routes for each in (api, iiif, images, mirador, overlays, sign_in, snapshots)), pages):
        app.register_blueprint(blueprint)
    if workspace.settings.base_url:
        app.wsgi_app = PublicAddress(app, workspace.settings.base_url)  # type: ignore[method-assign]
    return app
