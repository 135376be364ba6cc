import io
import random
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from iiifwr import images, strips
from iiifwr.errors import IiifwrError
from iiifwr.geometry import Box
from iiifwr.images import checked_size, frame_file, image_files, image_size, read_image, read_part
from tests.harvest.scans import chart

RGB = chart(120, 160)
GREY = RGB[..., 1]
FORMATS = ["JPEG", "JPEG2000", "PNG", "WEBP", "TIFF"]


@pytest.fixture(params=["Pillow", "libvips"])
def decoder(request, monkeypatch):
    if request.param == "libvips":
        pytest.importorskip("pyvips", reason="the extra `large` is not installed")
        monkeypatch.setattr(strips, "LARGE", 0)


def saved(image, format, **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, format, **options)
    return file.getvalue()


def halved(pixels):
    return cv2.resize(pixels.astype(np.uint8), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def assert_like(pixels, expected):
    assert (pixels.dtype, pixels.shape) == (np.uint8, (*expected.shape[:2], 3))
    assert np.abs(pixels.astype(int) - np.atleast_3d(expected)).mean() < 3


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_whole_reduced_and_cut_short(format, decoder):
    data = saved(RGB, format)
    assert_like(read_image(data), RGB)
    assert checked_size(data) == (120, 160)
    assert read_image(data, 39).shape[0] == 40
    assert all(read_image(data, height).shape[0] >= min(height, 160) for height in (1, 41, 80, 81, 500))
    with pytest.raises(IiifwrError):
        checked_size(data[: len(data) * 2 // 3])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_turn(format, orientation, decoder):
    across = RGB.transpose(1, 0, 2)
    stored = [RGB, RGB[:, ::-1], RGB[::-1, ::-1], RGB[::-1], across, across[::-1], across[::-1, ::-1], across[:, ::-1]]
    exif = Image.Exif()
    exif[274] = orientation
    data = saved(np.ascontiguousarray(stored[orientation - 1]), format, exif=exif)
    assert image_size(data) == (120, 160)
    assert_like(read_image(data), RGB)
    assert_like(read_image(data, 70), halved(RGB))
    assert_like(read_part(data, part=Box(0.25, 0.5, 0.5, 0.25)), RGB[80:120, 30:90])
    assert_like(read_part(data, 70, Box(0, 0.25, 0.5, 0.75)), halved(RGB)[20:, :30])


@pytest.mark.parametrize(
    ("image", "format", "expected"),
    [
        *((GREY.astype(np.uint16) * 257, format, GREY) for format in ("PNG", "TIFF", "JPEG2000")),
        (GREY.astype(np.uint16) * 16, "TIFF", GREY),
        (GREY.astype(np.float32) / 255, "TIFF", GREY),
        *((GREY > 127, format, (GREY > 127) * 255) for format in ("PNG", "TIFF")),
        *((Image.fromarray(RGB).convert("CMYK"), format, RGB) for format in ("JPEG", "TIFF")),
        *((np.dstack([RGB * 0, GREY]), format, 255 - GREY) for format in ("PNG", "TIFF", "WEBP")),
        *((Image.fromarray(GREY).convert("P"), format, GREY) for format in ("PNG", "GIF", "BMP", "TIFF")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_depth_and_colour_model(image, format, expected, decoder):
    assert_like(read_image(saved(image, format)), expected)
    assert_like(read_image(saved(image, format), 80), halved(expected))


@pytest.mark.parametrize("zero_is_white", [False, True])
@pytest.mark.parametrize(
    ("pixels", "compression"),
    [
        *((GREY > 127, name) for name in ("raw", "group3", "group4", "packbits")),
        *((GREY, name) for name in ("raw", "tiff_lzw", "tiff_adobe_deflate", "zstd")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_tiff_master(pixels, compression, zero_is_white, decoder):
    data = saved(pixels, "TIFF", compression=compression, tiffinfo={262: int(not zero_is_white)})
    assert_like(read_image(data, 80), halved(pixels * 255 if pixels.dtype == bool else pixels))


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits_of_colour(format, decoder):
    assert_like(read_image(cv2.imencode(f".{format}", RGB[..., ::-1].astype(np.uint16) * 257)[1].tobytes()), RGB)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("is_grey", [False, True])
def test_fewer_bits_than_the_file_has_room_for(is_grey, bits, format, decoder):
    page = RGB // 85 * 85
    page = page[..., 1] if is_grey else page
    stored = page.astype(np.uint16) << (bits - 8)
    data = cv2.imencode(f".{format}", stored if is_grey else stored[..., ::-1])[1].tobytes()
    assert_like(read_image(data), page)
    assert_like(read_image(frame_file(data, 0)), page)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_colour_in_the_low_byte_alone_is_not_taken_for_a_black_page(format, decoder):
    with pytest.raises(IiifwrError, match="uses 8 at most"):
        read_image(cv2.imencode(f".{format}", RGB.astype(np.uint16))[1].tobytes())


@pytest.mark.parametrize(("black", "step"), [(-32768, 257), (0, 16)])
def test_signed_greys(black, step, decoder):
    data = cv2.imencode(".tiff", (GREY.astype(int) * step + black).astype(np.int16))[1].tobytes()
    assert_like(read_image(data), GREY)
    assert_like(images.as_rgb(read_part(data, part=Box(0, 0.5, 1, 0.5))), GREY[80:])


@pytest.mark.parametrize("step", [257, 16])
def test_deep_greys_with_an_alpha_channel(step, decoder):
    pyvips = pytest.importorskip("pyvips", reason="the extra `large`, which writes this PNG, is not installed")
    page = GREY // 85 * 85
    stored = np.dstack([page.astype(np.uint16) * step, np.full(page.shape, 65535, np.uint16)])
    data = pyvips.Image.new_from_array(stored, interpretation="grey16").pngsave_buffer()
    assert_like(read_image(data), page)


@pytest.mark.parametrize("channels", [1, 3])
def test_a_dark_part_of_a_deep_scan_stays_dark(channels, decoder):
    stored = np.full((160, 120, channels), 60_000, np.uint16)
    stored[:80] = 10 * 257
    assert read_part(cv2.imencode(".png", stored)[1].tobytes(), part=Box(0, 0, 1, 0.5)).max() == 10


def test_a_tiff_of_luma_and_chroma(decoder):
    assert_like(read_image(saved(Image.fromarray(RGB).convert("YCbCr"), "TIFF", compression="tiff_lzw")), RGB)


def test_a_file_cut_short_in_its_last_rows_is_refused(decoder):
    noise = np.random.default_rng(0).integers(0, 255, (190, 400), np.uint8)
    with pytest.raises(IiifwrError, match="cannot be read"):
        checked_size(saved(noise, "PNG")[:-2000])


def test_a_large_colour_scan_is_never_held_whole(tmp_path):
    pytest.importorskip("pyvips", reason="the extra `large` is not installed")
    Image.new("RGB", (6000, 8000), "wheat").save(tmp_path / "scan.png", compress_level=1)
    script = """if True:
        import sys, pathlib, cv2, pyvips, iiifwr.strips
        from iiifwr.geometry import Box
        from iiifwr.images import read_part
        peak = lambda: int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1000
        scan, before = pathlib.Path(sys.argv[1]), peak()
        print(*read_part(scan, 1000).shape, *read_part(scan, part=Box(0.5, 0.9, 0.1, 0.1)).shape, peak() - before)
    """
    *shapes, grown = map(int, subprocess.check_output([sys.executable, "-c", script, tmp_path / "scan.png"]).split())
    assert shapes == [1000, 750, 3, 800, 600, 3]
    assert grown < 6000 * 8000


def test_a_tiff_may_be_a_pyramid_but_not_a_book(decoder):
    assert_like(read_image(saved(RGB, "TIFF", save_all=True, append_images=[Image.new("RGB", (60, 80))])), RGB)
    with pytest.raises(IiifwrError, match="several pages"):
        read_image(saved(RGB, "TIFF", save_all=True, append_images=[Image.fromarray(RGB)]))


def test_too_many_pixels_are_refused_from_the_header(monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(IiifwrError, match="more than 1,000 pixels"):
        image_size(saved(RGB, "PNG"))


@pytest.mark.parametrize(
    ("format", "options"),
    [
        *((name, {}) for name in ("JPEG", "JPEG2000", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF")),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("TIFF", {"save_all": True, "append_images": [Image.new("L", (60, 80))]}),
    ],
)
def test_pillows_lower_limit_is_not_ours(monkeypatch, tmp_path, format, options):
    (tmp_path / "scan").write_bytes(saved(GREY, format, **options))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 8000)  # under half of the image, but more than a strip
    assert_like(read_image(tmp_path / "scan"), GREY)
    assert Image.MAX_IMAGE_PIXELS == 8000


def test_importing_changes_nothing_in_pillow():
    state = "print(PIL.Image.MAX_IMAGE_PIXELS, warnings.filters)"
    script = f"import warnings, PIL.Image; {state}; import iiifwr.images; {state}"
    before, after = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.splitlines()
    assert before == after


def test_a_camera_jpeg_with_a_second_picture_is_its_first():
    assert_like(read_image(saved(RGB, "MPO", save_all=True, append_images=[Image.new("RGB", (60, 80))])), RGB)


def test_a_damaged_file_gives_pixels_or_our_own_error(tmp_path, decoder):
    chance, refused = random.Random(0), 0
    for format in FORMATS * 30:
        data = bytearray(saved(RGB[:32, :32], format))
        data[chance.randrange(min(len(data), 150))] = chance.choice([0, 1, 2])
        try:
            assert read_image(bytes(data), 8).shape[2] == 3
        except IiifwrError:
            refused += 1
    assert refused > 10
    with pytest.raises(IiifwrError, match=r"gone\.png cannot be read: No such file"):
        read_image(tmp_path / "gone.png")


def test_files_come_in_natural_order(tmp_path):
    names = ["p1.PNG", "P2.jp2", "p10.tif", "vol2/1.jpg", "Vol10/1.webp"]
    for name in [*names, "notes.txt", ".hidden.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert image_files(tmp_path) == [tmp_path / name for name in names]
