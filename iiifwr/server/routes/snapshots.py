"""A snapshot's frozen IIIF documents. Its books need not be in the workspace still, so the guard does not find them."""

from flask import Blueprint, Response

from iiifwr.iiif.addresses import Addresses
from iiifwr.server.access import addresses, for_viewers, visitor, workspace
from iiifwr.server.replies import json_ld

routes = Blueprint("snapshots", __name__, url_prefix="/snapshots/<snapshot_id>/iiif")


@routes.get("/collection.json")
@for_viewers
def collection(snapshot_id: str) -> Response:
    hidden = visitor().published_only
    return json_ld(workspace().snapshots.collection(snapshot_id, _frozen(snapshot_id), published_only=hidden))


@routes.get("/books/<book>/manifest.json")
@for_viewers
def manifest(snapshot_id: str, book: str) -> Response:
    frozen, hidden = _frozen(snapshot_id), visitor().published_only
    return json_ld(workspace().snapshots.manifest(snapshot_id, book, frozen, addresses(), published_only=hidden))


@routes.get("/pages/<int:page>/marks.json")
@for_viewers
def annotation_page(snapshot_id: str, page: int) -> Response:
    frozen, hidden = _frozen(snapshot_id), visitor().published_only
    return json_ld(workspace().snapshots.annotation_page(snapshot_id, page, frozen, published_only=hidden))


def _frozen(snapshot_id: str) -> Addresses:
    return Addresses(f"{addresses().base}/snapshots/{snapshot_id}", ".json")
