"""Whether a picture on this computer has changed."""

from pathlib import Path

from iiifwr.errors import IiifwrError
from iiifwr.file_types import is_zip
from iiifwr.harvest.files import file_version, read_opening
from iiifwr.harvest.zips import opened_zip
from iiifwr.records.pages import Picture


def version_now(picture: Picture) -> str:
    """Of a picture on this computer; "" if it is missing. In a zip, each has its own."""
    path = Path(picture.location)
    try:
        if picture.part and is_zip(read_opening(path)):
            return opened_zip(path, picture.location).version(picture.part)
    except IiifwrError:
        return ""
    return file_version(picture.location)
