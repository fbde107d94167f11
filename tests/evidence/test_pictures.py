import base64
import io
import json
import subprocess
import sys
import textwrap
import urllib.parse

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, PngImagePlugin

from harness import png
from proofbook.evidence import pictures
from proofbook.evidence.pictures import embeds_picture, measure, publishable, sniff, without_pictures

KINDS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"]
PLACE = "12 Harbour Road"
SVG = b'<?xml version="1.0"?>\n<!-- drawn -->\n<svg xmlns="urn:svg"><script>alert(1)</script></svg>'
MP4 = b"\0\0\0\x18ftypmp42" + bytes(range(256))


def saved(image, kind, **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def opened(published):
    return Image.open(io.BytesIO(published.data))


def exif(orientation=1):
    tags = Image.Exif()
    tags[0x010E], tags[0x0112] = PLACE, orientation
    return tags.tobytes()


def png_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", PLACE)
    text.add(b"prIv", PLACE.encode())
    return text


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_is_known_and_measured_and_one_cut_short_is_not(kind):
    data = png(kind=kind)
    assert (sniff(data[:32]), measure(data)) == ("picture", (320, 200))
    for length in (20, len(data) // 2, len(data) - 20):
        assert measure(data[:length]) is publishable(data[:length]) is None


@pytest.mark.parametrize(
    ("head", "kind"),
    [
        (SVG, "picture"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "picture"),
        (MP4, "video"),
        (b"\0\0\0\x14ftypqt  ", "video"),
        (b"\0\0\0\x08wide", "video"),
        (b"\x1a\x45\xdf\xa3\x9f", "video"),
        (b"RIFF\0\0\0\0AVI LIST", "video"),
        (b"BMW sales rose by 3% in the quarter", None),
        (b"GIF89a is the format's name", None),
        (b"The ftyp box", None),
        (b"<html><svg></svg></html>", None),
        (b"RIFF\0\0\0\0WAVE", None),
        (b"", None),
    ],
)
def test_what_cannot_be_decoded_is_still_known_and_never_published(head, kind):
    assert sniff(head) == kind
    assert measure(head) is publishable(head) is None


def test_a_png_with_one_wrong_byte_is_corrupt():
    data = bytearray(png())
    data[100] ^= 1
    assert measure(bytes(data)) is None


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_picture_past_the_pixel_limit_is_refused(kind, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PIXELS", 320 * 200 - 1)
    assert measure(png(kind=kind)) is publishable(png(kind=kind)) is None


@pytest.mark.parametrize(
    "data",
    [
        png(),
        png(kind="JPEG"),
        png(kind="JPEG", progressive=True),
        png(kind="WEBP"),
        saved(Image.new("RGBA", (9, 9), "#f008"), "WEBP"),
        saved(Image.new("P", (9, 9), "red"), "GIF", save_all=True, append_images=[Image.new("P", (9, 9))], loop=0),
    ],
    ids=range(6),
)
def test_a_picture_without_metadata_is_left_as_it_is(data):
    assert publishable(data).data == data


def test_a_clean_png_is_published_without_loading_pillow():
    script = "from proofbook.evidence.pictures import *; import sys; data = sys.stdin.buffer.read()\n"
    script += "print(measure(data), publishable(data).width, 'PIL' in sys.modules)"
    assert (
        subprocess.check_output([sys.executable, "-c", script], input=png()).split() == b"(320, 200) 320 False".split()
    )


@pytest.mark.parametrize(
    "data",
    [
        *(png(kind=kind, exif=exif()) for kind in ("PNG", "JPEG", "WEBP", "TIFF", "AVIF")),
        *(png(kind=kind, icc_profile=PLACE.encode()) for kind in ("PNG", "JPEG", "WEBP")),
        *(png(kind=kind, xmp=PLACE.encode()) for kind in ("JPEG", "WEBP")),
        *(png(kind=kind, comment=PLACE) for kind in ("JPEG", "GIF")),
        *(png(kind=kind) + PLACE.encode() for kind in ("PNG", "JPEG", "GIF", "WEBP", "BMP")),
        png(pnginfo=png_text()),
        png(kind="JPEG", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()),
    ],
    ids=range(19),
)
@pytest.mark.parametrize("max_side", [None, 1000])
def test_a_published_picture_has_no_metadata_and_looks_the_same(data, max_side):
    published = publishable(data, max_side)
    image = opened(published)
    assert PLACE.encode() not in published.data
    assert not any(image.info.get(key) for key in ("exif", "xmp", "icc_profile", "comment"))
    assert published.media_type == Image.MIME[image.format] in ("image/png", "image/jpeg", "image/gif", "image/webp")
    assert image.convert("RGB").getpixel((50, 50)) == pytest.approx((0, 128, 128), abs=6)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "TIFF", "AVIF"])
def test_a_picture_is_turned_as_the_camera_meant(kind):
    published = publishable(png(kind=kind, exif=exif(orientation=6)))
    assert (published.width, published.height) == opened(published).size == (200, 320)
    assert opened(published).convert("RGB").getpixel((150, 50)) == pytest.approx((0, 128, 128), abs=6)


@pytest.mark.parametrize(("mode", "colour"), [("CMYK", (0, 0, 0, 127)), ("I;16", 32768), ("LA", (128, 255))])
def test_a_tiff_of_any_mode_becomes_a_png_of_the_same_grey(mode, colour):
    published = publishable(saved(Image.new(mode, (8, 8), colour), "TIFF"))
    assert opened(published).convert("L").getpixel((4, 4)) == 128


@pytest.mark.parametrize(
    ("size", "shrunk"), [((1600, 800), (400, 200)), ((800, 1600), (200, 400)), ((800, 8000), (400, 4000))]
)
def test_shrinking_holds_a_tall_screenshot_to_its_width_only(size, shrunk):
    published = publishable(png(size=size), 400)
    assert (opened(published).size, published.shrunk) == (shrunk, True)


def test_a_screenshot_too_tall_for_webp_still_shrinks():
    assert opened(publishable(png(size=(60, 20_000)), 54)).size == (54, 18_000)


@pytest.mark.parametrize(
    "text",
    [
        *(f'<img src="data:image/x;base64,{encoded(png(kind=kind))}">' for kind in KINDS),
        f"![till](data:image/png;base64,{urllib.parse.quote(encoded(png()), safe='')})",
        f'<video src="data:video/mp4;base64,{encoded(MP4)}">',
        f'<img src="data:image/svg+xml;base64,{encoded(SVG + b" " * 3000)}">',
        json.dumps({"screenshot": encoded(png(kind="JPEG"))}).replace("/", "\\/"),
        json.dumps({"output": "Saved\n" + base64.encodebytes(png()).decode()}),
        json.dumps({"data": base64.urlsafe_b64encode(png(kind="JPEG")).decode()}),
        "\r\n".join(textwrap.wrap(encoded(png()), 76)),
        encoded(png())[:400],
    ],
    ids=range(15),
)
def test_a_picture_in_base64_is_found_and_left_out(text):
    log = f"合计 ok\n{text}\nFAIL\n"
    rest = without_pictures(log)
    assert embeds_picture(log.encode())
    assert not embeds_picture(rest.encode())
    assert rest.startswith("合计 ok\n") and rest.endswith("\nFAIL\n") and " left out, " in rest and len(rest) < 130


@pytest.mark.parametrize(
    "text",
    [
        f"data:image/png;base64,{encoded(png(size=(32, 32)))}",
        f"data:image/svg+xml;base64,{encoded(SVG)}",
        encoded(b"BMW sales rose. " * 100),
        encoded(b'<?xml version="1.0"?><order/>' * 100),
        'A PNG starts with "iVBORw0KGgo", as in data:image/png;base64,...',
    ],
    ids=range(5),
)
def test_icons_and_other_base64_stay(text):
    assert not embeds_picture(text.encode())
    assert without_pictures(text) == text


@given(
    st.sampled_from([png(kind=kind, size=(40, 30), exif=exif(6)) for kind in KINDS]), st.integers(0, 400), st.binary()
)
def test_a_damaged_picture_is_refused_or_published_whole(data, at, junk):
    damaged = data[:at] + junk + data[at + len(junk) :]
    published = publishable(damaged)
    assert published is None or (measure(published.data) and measure(damaged))
