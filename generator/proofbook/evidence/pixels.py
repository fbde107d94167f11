"""The work on pictures that needs them decoded. The only importer of Pillow, which is slow to load."""

import io
import logging
import warnings
from contextlib import suppress

from PIL import ExifTags, Image

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
# By EXIF orientation. `ImageOps.exif_transpose` also rewrites the EXIF block, and fails on a damaged one.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_LONGEST_WEBP_SIDE = 16383
_KEPT_QUALITY = 92
_SHRUNK_QUALITY = 80
_WEBP_EFFORT = 2  # on screenshots, three times as fast as the default and 3% larger

# Pillow logs some damage before it raises, which would reach the terminal.
logging.getLogger("PIL").addHandler(logging.NullHandler())


def decode(data: bytes, max_pixels: int, *, roughly: bool = False) -> tuple[Image.Image, tuple[int, int]] | None:
    """The first frame and its size when upright. `roughly` lets a JPEG decode at an eighth of that size."""
    Image.init()
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=[name for name in _FORMATS if name in Image.OPEN])
            width, height = image.size
            if width * height > max_pixels:
                return None
            if roughly:
                image.draft(None, (1, 1))
            image.load()
            return image, (height, width) if _orientation(image) > 4 else (width, height)
    except Exception:  # Pillow's decoders raise errors of a dozen unrelated types on damaged files
        return None


def leans_on_metadata(image: Image.Image) -> bool:
    """Whether the picture would look different with its metadata merely cut out."""
    return _orientation(image) > 1 or bool(image.info.get("icc_profile"))


def upright(image: Image.Image) -> Image.Image:
    """The pixels alone: turned as the camera meant them, in sRGB."""
    profile = image.info.get("icc_profile")
    if (turn := _TURNS.get(_orientation(image))) is not None:
        image = image.transpose(turn)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if profile:
        from PIL import ImageCms

        # With a damaged profile the colours stay as they are, as they do in a browser.
        with suppress(ImageCms.PyCMSError):
            source = image if image.mode in ("CMYK", "L") else image.convert(mode)
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(source, io.BytesIO(profile), srgb, outputMode=mode) or image
    image = image.convert(mode)
    image.info.clear()
    return image


def encode(image: Image.Image, *, photo: bool) -> tuple[str, bytes]:
    return _saved(image, "JPEG", quality=_KEPT_QUALITY) if photo else _saved(image, "PNG")


def shrink(image: Image.Image, size: tuple[int, int]) -> tuple[str, bytes]:
    image = image.resize(size, Image.Resampling.LANCZOS)
    if max(size) > _LONGEST_WEBP_SIDE:
        return _saved(image.quantize(method=Image.Quantize.FASTOCTREE), "PNG")
    return _saved(image, "WEBP", quality=_SHRUNK_QUALITY, method=_WEBP_EFFORT)


def _orientation(image: Image.Image) -> int:
    with warnings.catch_warnings(action="ignore"):
        value = image.getexif().get(ExifTags.Base.Orientation)
    return value if value in _TURNS else 1


def _saved(image: Image.Image, kind: str, **options: int) -> tuple[str, bytes]:
    image.save(stream := io.BytesIO(), kind, **options)
    return f"image/{kind.lower()}", stream.getvalue()
