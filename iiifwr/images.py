"""Reading image files of every kind as upright RGB, and finding them in folders."""

from __future__ import annotations

import io
import math
import os
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from iiifwr.errors import IiifwrError
from iiifwr.file_types import SUFFIXES, check_type, stem_of, stood_for
from iiifwr.fingerprint import fingerprint, same_picture
from iiifwr.geometry import UNIT, Box
from iiifwr.tiff import Frame, frames_of, pages_among

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_PIXELS = 250_000_000
MAX_PAGES = 10_000
"""Of one PDF or TIFF."""
WORKSPACE_FILE = "iiifwr.sqlite"

# Pillow's other formats stay shut: some of them run programs.
_READERS = (JpegImageFile, PngImageFile, GifImageFile, BmpImageFile, TiffImageFile, Jpeg2KImageFile, WebPImageFile)
_AVIF_BRANDS = (b"avif", b"avis")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"mif1")
_TURNS = {2: (True, 0), 3: (False, 180), 4: (True, 180), 5: (True, 270), 6: (False, 90), 7: (True, 90), 8: (False, 270)}
"""For each EXIF orientation, whether to mirror the stored image, and how far to turn it clockwise after that."""
_END_MARKS = (b"\xff\xd9", b"IEND\xaeB`\x82")
_SIDEWAYS = (5, 6, 7, 8)
_WHITES, _HIGH_BYTES = (1, 255, 1023, 4095, 16383, 65535), (3, 15, 63, 255)
"""White at each depth that scanners use. Of 16 bits of colour, only the high byte is read."""
_SIGN = 2**15
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN")
_NUMBERS = re.compile(r"(\d+)")
_LIMIT_LOCK = threading.Lock()


class TooLarge(IiifwrError):
    """Input past a stated limit. Asking for it again would not help."""


def read_image(source: bytes | Path, height: int | None = None) -> NDArray[np.uint8]:
    """Upright RGB on white. With `height`, the image is halved for as long as it stays that high."""
    return as_rgb(read_part(source, height))


def as_rgb(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    import cv2
    import numpy as np

    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels, np.uint8)


def read_part(source: bytes | Path, height: int | None = None, part: Box = UNIT) -> NDArray[np.uint8]:
    """That fraction of what `read_image` gives, but with one channel if the image is grey."""
    import numpy as np

    pixels, depth, (mirrored, turn) = _stored_part(source, height, part)
    if depth:
        # A part may lack the brightest or the darkest pixels.
        is_in_doubt = part != UNIT and (depth.is_signed or depth.white(pixels) < depth.whites[-1])
        pixels = depth.eight_bits(pixels, _stored_part(source, 256, UNIT)[0] if is_in_doubt else pixels)
    return np.array(_turned(Image.fromarray(pixels), mirrored, turn)) if mirrored or turn else pixels


def _stored_part(
    source: bytes | Path, height: int | None, part: Box
) -> tuple[NDArray[Any], _Depth | None, tuple[bool, int]]:
    """With the depth and the turn that the pixels still have."""
    from iiifwr.strips import ROWS, can_stream, held_strips, reduced, streamed_strips

    with _opened(source) as image:
        depth, (mirrored, turn) = _Depth.of(image), _TURNS.get(_orientation(image), (False, 0))
        width = image.width
        shrink = max(_upright_size(image)[1] // height, 1) if height else 1
        halvings = int(math.log2(min(shrink, ROWS, *image.size)))
        if halvings and image.format == "JPEG2000":
            image = _reduced_jpeg2000(source, halvings) or image
        elif halvings and isinstance(image, JpegImageFile):
            image.draft(None, (image.width >> halvings, image.height >> halvings))
        halvings -= round(math.log2(width / image.width))
        stored = part.turned(UNIT, -turn)
        stored = stored.mirrored() if mirrored else stored
        # Pillow is the quicker at a whole JPEG.
        if image.width == width and (image.format != "JPEG" or part != UNIT) and can_stream(image):
            pixels = reduced(partial(streamed_strips, source, image), image.size, stored, halvings, _plain)
        else:
            pixels = reduced(partial(held_strips, _with_room(image)), image.size, stored, halvings, _plain)
        return pixels, depth, (mirrored, turn)


def image_size(source: bytes | Path) -> tuple[int, int]:
    """Width and height when upright, from the header alone."""
    with _opened(source) as image:
        return _upright_size(image)


def page_sizes(path: Path) -> dict[int, tuple[int, int]]:
    """The size of each page, by the number of its frame. Only a TIFF has more than one."""
    with _opened(path, 0) as image:
        if isinstance(image, TiffImageFile):
            return {page.number: (page.width, page.height) for page in _tiff_pages(path, image)}
        return {0: _upright_size(image)}


def frame_file(source: bytes | Path, frame: int) -> bytes:
    """One page of a TIFF as a file of its own."""
    with _opened(source, frame) as image:
        return bitmap_file(_with_room(image))


def bitmap_file(image: Image.Image, orientation: int = 1) -> bytes:
    """Uncompressed, since it lives only until it is decoded again. `orientation` is as in EXIF."""
    import numpy as np

    depth, plain = _Depth.of(image), _plain(image)
    if depth:
        plain = Image.fromarray(depth.eight_bits(values := np.asarray(plain), values))
    file = io.BytesIO()
    _turned(plain, *_TURNS.get(orientation, (False, 0))).save(file, "BMP")
    return file.getvalue()


def stored_form(data: bytes) -> tuple[str, tuple[int, int]]:
    """Pillow's mode, and the size before any turn."""
    with _opened(data) as image:
        return image.mode, image.size


def with_orientation(data: bytes, orientation: int) -> bytes:
    """A JPEG file that is turned so, whatever it said before: the first EXIF block counts. Nothing is decoded."""
    with _opened(data) as image:
        if _orientation(image) == orientation:
            return data
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    block = exif.tobytes()
    return data[:2] + b"\xff\xe1" + struct.pack(">H", len(block) + 2) + block + data[2:]


def checked_size(data: bytes) -> tuple[int, int]:
    """The size of an image that is known not to be cut short. Only one without its end mark is decoded to tell."""
    if not data.endswith(_END_MARKS):
        read_part(data, height=1)
    return image_size(data)


def encode_jpeg(rgb: NDArray[np.uint8], quality: int = 85) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=quality)
    return file.getvalue()


def image_files(folder: Path) -> list[Path]:
    """The images in a folder and in those below it, in natural order."""
    listed = (place / name for place, names, _ in listed_folders(folder) for name in names)
    return [path for path in listed if path.name.lower().endswith(SUFFIXES)]


def is_hidden(name: str) -> bool:
    """iCloud's stand-in is hidden only if its file would be, or if it is a Mac's resource fork."""
    name = name if name.startswith("._") else stood_for(name) or name
    return name.startswith((".", "~$")) or name in _SYSTEM_FOLDERS


def listed_folders(top: Path) -> Iterator[tuple[Path, list[str], OSError | None]]:
    """Each folder with the names of its files, or with the reason why it cannot be listed.

    Hidden files and folders and workspaces are left out. A folder that links lead to twice is given once.
    """
    seen = set()
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            entries = [entry for entry in os.scandir(folder) if not is_hidden(entry.name)]
        except OSError as error:
            yield folder, [], error
            continue
        if folder != top and any(entry.name == WORKSPACE_FILE for entry in entries):
            continue
        entries.sort(key=lambda entry: natural_order(entry.name))
        yield folder, [entry.name for entry in entries if not entry.is_dir()], None
        waiting += [Path(entry.path) for entry in reversed(entries) if entry.is_dir()]


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts `p2` before `P10`, and `p2.jpg` before `p2-detail.jpg`."""
    parts: list[str | int] = list(_NUMBERS.split(stem_of(name).casefold()))
    parts[1::2] = map(int, parts[1::2])
    return parts, name


@contextmanager
def _opened(source: bytes | Path, frame: int | None = None) -> Iterator[Image.Image]:
    """Without `frame`, the file's one page."""
    name = "The image" if isinstance(source, bytes) else str(source)
    check_type(name)
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file, _header(file) as image:
            if frame is None and isinstance(image, TiffImageFile) and image.tag_v2.next:
                frame, *others = (page.number for page in _tiff_pages(source, image))
                if others:
                    raise IiifwrError(f"{name} is a TIFF file of several pages. Give it as a source of its own.")
            if frame:
                with _limit_lifted():
                    image.seek(frame)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise TooLarge(f"{name} has more than {MAX_PIXELS:,} pixels. Use a smaller copy.") from None
    except UnidentifiedImageError:
        raise IiifwrError(f"{name} is not a JPEG, JPEG 2000, PNG, WebP, TIFF, HEIC or AVIF file. Replace it.") from None
    except IiifwrError:
        raise
    except Exception as error:  # Pillow's decoders raise errors of many types for a damaged file.
        cause = getattr(error, "strerror", None) or error
        raise IiifwrError(f"{name} cannot be read: {cause}. Replace it with a sound copy.") from None


@contextmanager
def _limit_lifted() -> Iterator[int | None]:
    """Pillow's limit on pixels is lower than ours. It belongs to the whole process, so it is put back at once."""
    with _LIMIT_LOCK:
        theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, 2 * MAX_PIXELS  # AVIF's decoder is given half
        try:
            yield theirs
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


@_limit_lifted()
def _header(file: IO[bytes]) -> Image.Image:
    """In place of `Image.open`, which reads HEIC only once that is registered for the whole process."""
    box = file.read(64)
    brands = {box[at : at + 4] for at in range(8, min(int.from_bytes(box[:4]), 64), 4) if box[4:8] == b"ftyp"}
    file.seek(0)
    if not brands.isdisjoint(_AVIF_BRANDS):
        return AvifImageFile(file)
    if not brands.isdisjoint(_HEIC_BRANDS):
        return _heic(file)
    for reader in _READERS:
        file.seek(0)
        with suppress(SyntaxError, IndexError, TypeError, struct.error):  # Pillow's words for "not my format"
            return reader(file)
    raise UnidentifiedImageError


def _heic(file: IO[bytes]) -> Image.Image:
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        remedy = 'Install iiifwr again from its folder, naming that as ".[heic]", and run again.'
        raise IiifwrError(f"HEIC photographs need an extra. {remedy}") from None
    return HeifImageFile(file)


def _tiff_pages(source: bytes | Path, tiff: TiffImageFile) -> list[Frame]:
    def look_alike(*frames: int) -> bool:
        return same_picture(*(fingerprint(read_image(frame_file(source, frame))) for frame in frames))

    with _limit_lifted():
        frames = frames_of(tiff, MAX_PAGES)
    if len(frames) > MAX_PAGES:
        raise TooLarge(f"The TIFF file holds more than {MAX_PAGES:,} images, which is past the limit. Split it.")
    return pages_among(frames, look_alike)


def _with_room(image: Image.Image) -> Image.Image:
    """Pillow would apply its own limit as it made room for the pixels of a TIFF or an AVIF."""
    if isinstance(image, AvifImageFile):
        with _limit_lifted() as theirs:
            if theirs and image.width * image.height > theirs // 2:  # others are decoded later, without the lock
                image.load()
    if isinstance(image, TiffImageFile):
        stored = image.tag_v2[ExifTags.Base.ImageWidth], image.tag_v2[ExifTags.Base.ImageLength]
        image.im = Image.new(image.mode, stored, None).im
    return image


def _upright_size(image: Image.Image) -> tuple[int, int]:
    return (image.height, image.width) if _orientation(image) in _SIDEWAYS else image.size


def _orientation(image: Image.Image) -> int:
    # Pillow turns TIFF files itself, and would decode a whole PNG to look for EXIF that browsers ignore.
    if image.format == "TIFF" or "exif" not in image.info:
        return 1
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged EXIF harms no pixel.
        return 1


def _reduced_jpeg2000(source: bytes | Path, most: int) -> Image.Image | None:
    for halvings in range(most, 0, -1):
        with suppress(IiifwrError), _opened(source) as image:  # The file may hold fewer resolutions.
            image.reduce = halvings  # type: ignore[method-assign, assignment]
            return image.copy()
    return None


def _turned(image: Image.Image, mirrored: bool, turn: int) -> Image.Image:
    image = ImageOps.mirror(image) if mirrored else image
    return image.rotate(-turn, expand=True) if turn else image


def _plain(image: Image.Image) -> Image.Image:
    """Grey or RGB on white; or floating point, if it is deeper than 8 bits."""
    if image.mode.startswith(("I", "F")):
        return image.convert("F")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


class _Depth(NamedTuple):
    """Scanners put 8 to 16 bits, or fractions of one, in the same deep formats; the brightest pixel tells which."""

    whites: tuple[int, ...]
    is_zero_white: bool = False
    is_signed: bool = False
    """Then black is either zero or the lowest number, and a pixel below zero tells which."""

    @classmethod
    def of(cls, image: Image.Image) -> _Depth | None:
        """None at 8 bits or fewer. It must be asked before the image is decoded."""
        tags = getattr(image, "tag_v2", {})
        if image.mode.startswith(("I", "F")):
            is_signed = (tags.get(ExifTags.Base.SampleFormat), tags.get(ExifTags.Base.BitsPerSample)) == ((2,), (16,))
            return cls(_WHITES, tags.get(ExifTags.Base.PhotometricInterpretation) == 0, is_signed)
        is_deep_png = isinstance(image, PngImageFile) and any(str(tile.args).endswith(";16B") for tile in image.tile)
        is_deep_tiff = image.mode == "RGB" and 16 in tags.get(ExifTags.Base.BitsPerSample, ())
        return cls(_HIGH_BYTES) if is_deep_png or is_deep_tiff else None

    def white(self, values: NDArray[Any]) -> float:
        brightest = float(_finite(values).max())
        return next((top for top in self.whites if brightest <= top), brightest)

    def eight_bits(self, values: NDArray[Any], whole: NDArray[Any]) -> NDArray[np.uint8]:
        import numpy as np

        if self.is_signed and whole.min() < 0:
            values, whole = values + _SIGN, whole + _SIGN
        white = self.white(whole)
        if values.dtype == np.uint8:
            if not whole.any():
                raise IiifwrError("The image has 16 bits of colour, and uses 8 at most. Save it again with 8.")
            return values if white == 255 else np.minimum(values, int(white)) * np.uint8(255 // white)
        grey: NDArray[np.uint8] = (_finite(values).clip(0, white) * (255 / white) + 0.5).astype(np.uint8)
        return 255 - grey if self.is_zero_white else grey


def _finite(values: NDArray[Any]) -> NDArray[Any]:
    import numpy as np

    return np.asarray(np.nan_to_num(values, posinf=0, neginf=0)) if values.dtype.kind == "f" else values
