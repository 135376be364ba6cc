"""A strict Image API service for the loopback library, written from the specifications."""

import io
import math
import re
from dataclasses import dataclass

from PIL import Image


class Refused(Exception):
    def __init__(self, status):
        self.status = status


@dataclass(frozen=True)
class ImageApi:
    """What a book's image service is like."""

    version: int = 3
    level: int = 2
    tile: int | None = 512
    listed_sizes: bool = True
    max_width: int | None = None
    """Declared in info.json; larger requests are refused."""
    silent_cap: int | None = None
    """Undeclared: no reply is longer than this on either side."""
    claimed_level: int | None = None
    """What the manifest says, where that is not the truth."""

    def reference(self, identifier):
        level = f"level{self.level if self.claimed_level is None else self.claimed_level}"
        if self.version == 3:
            return {"id": identifier, "type": "ImageService3", "profile": level}
        if self.version == 2:
            context = "http://iiif.io/api/image/2/context.json"
            return {"@context": context, "@id": identifier, "profile": f"http://iiif.io/api/image/2/{level}.json"}
        return {"@id": identifier, "profile": f"http://library.stanford.edu/iiif/image-api/1.1/compliance.html#{level}"}

    def full_image(self, identifier):
        return f"{identifier}/full/{'max' if self.version == 3 else 'full'}/0/{self._quality}.jpg"

    def info(self, identifier, width, height):
        info = ImageApi(self.version, self.level).reference(identifier) | {"width": width, "height": height}
        factors = self._factors(width, height)
        if self.version == 1:
            tiles = {"tile_width": self.tile, "tile_height": self.tile, "scale_factors": factors} if self.tile else {}
            return info | {"@context": "http://library.stanford.edu/iiif/image-api/1.1/context.json"} | tiles
        info |= {"@context": f"http://iiif.io/api/image/{self.version}/context.json"}
        info |= {"protocol": "http://iiif.io/api/image"}
        if self.tile:
            info["tiles"] = [{"width": self.tile, "scaleFactors": factors}]
        if self.listed_sizes:
            info["sizes"] = [{"width": w, "height": h} for w, h in self._sizes(width, height)]
        if self.max_width and self.version == 3:
            info["maxWidth"] = self.max_width
        elif self.max_width:
            info["profile"] = [info["profile"], {"maxWidth": self.max_width}]
        return info

    def render(self, data, region, size, rotation, file):
        if rotation != "0" or file != f"{self._quality}.jpg":
            raise Refused(400)
        with Image.open(io.BytesIO(data)) as image:
            x, y, w, h = self._region(region, *image.size)
            width, height = self._size(size, w, h)
            if self.level == 0 and not self._is_static(region, size, (x, y, w, h), image.size):
                raise Refused(404)
            if self.silent_cap and (scale := self.silent_cap / max(width, height)) < 1:
                width, height = max(round(width * scale), 1), max(round(height * scale), 1)
            if (w, h) == (width, height) == image.size and image.format == "JPEG":
                return data
            full_width, full_height = image.size
            image.draft("RGB", (math.ceil(full_width * width / w), math.ceil(full_height * height / h)))
            across, down = image.width / full_width, image.height / full_height
            box = (x * across, y * down, min((x + w) * across, image.width), min((y + h) * down, image.height))
            reply = io.BytesIO()
            image.convert("RGB").resize((width, height), Image.Resampling.BICUBIC, box).save(reply, "JPEG", quality=90)
            return reply.getvalue()

    @property
    def _quality(self):
        return "native" if self.version == 1 else "default"

    def _factors(self, width, height):
        return [2**n for n in range(max(math.ceil(math.log2(max(width, height) / (self.tile or 256))), 0) + 1)]

    def _sizes(self, width, height):
        sizes = [(math.ceil(width / n), math.ceil(height / n)) for n in self._factors(width, height)]
        return [size for size in sizes if max(size) <= (self.max_width or math.inf)]

    def _region(self, region, width, height):
        if region == "full":
            return 0, 0, width, height
        if re.fullmatch(r"\d+(,\d+){3}", region):
            x, y, w, h = map(int, region.split(","))
        elif re.fullmatch(r"pct:[\d.]+(,[\d.]+){3}", region) and self.level == 2:
            sides = (width, height, width, height)
            x, y, w, h = (round(float(n) * side / 100) for n, side in zip(region[4:].split(","), sides, strict=True))
        else:
            raise Refused(400)
        if x >= width or y >= height or not w or not h:
            raise Refused(400)
        return x, y, min(w, width - x), min(h, height - y)

    def _size(self, size, w, h):
        if size == ("max" if self.version == 3 else "full") or (size == "max" and self.version == 2):
            scale = min(1, self.max_width / max(w, h)) if self.max_width and size == "max" else 1
            width, height = w * scale, h * scale
        elif found := re.fullmatch(r"(!?)(\d*),(\d*)", size):
            fits, width, height = found[1], int(found[2] or 0), int(found[3] or 0)
            if fits or not (width and height):
                scale = min(width / w or math.inf, height / h or math.inf)
                scale = min(scale, 1) if fits else scale
                width, height = w * scale, h * scale
        else:
            raise Refused(400)
        if not 0 < width < w + 1 or not 0 < height < h + 1:
            raise Refused(400)
        if max(round(width), round(height)) > (self.max_width or math.inf):
            raise Refused(403)
        return max(round(width), 1), max(round(height), 1)

    def _is_static(self, region, size, box, full):
        """Level 0 has files for the full image, its listed sizes and its tiles, under their canonical names."""
        if region == "full" and size in ("full", "max"):
            return True
        x, y, w, h = box
        sizes = self._sizes(*full) if self.listed_sizes and region == "full" and self.version > 1 else []
        for factor in self._factors(*full) if self.tile else ():
            side = self.tile * factor
            if x % side == y % side == 0 and (w, h) == (min(side, full[0] - x), min(side, full[1] - y)):
                sizes.append((math.ceil(w / factor), math.ceil(h / factor)))
        return size in [f"{width},{height}" if self.version == 3 else f"{width}," for width, height in sizes]
