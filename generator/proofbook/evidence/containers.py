"""Picture files taken apart without decoding: is the file whole, and which parts draw the picture?

Each function returns the file with only those parts, or None if it is damaged or cut short.
"""

import re
import struct
import zlib
from collections.abc import Callable

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

_PNG_DRAWING = {b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"acTL", b"fcTL", b"fdAT"}
# Chunks of a few numbers about colour and scale, with their greatest length.
_PNG_HINTS = {b"sRGB": 1, b"gAMA": 4, b"cHRM": 32, b"cICP": 4, b"sBIT": 4, b"pHYs": 9, b"bKGD": 6}
_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_BEST_DEFLATE_RATIO = 1032
# The plain JFIF and Adobe headers, with their lengths. A longer JFIF header holds a thumbnail.
_JPEG_HEADERS = (b"\xff\xe0\x00\x10JFIF\x00", b"\xff\xee\x00\x0eAdobe")
_WEBP_DRAWING = {b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF"}
_WEBP_METADATA_FLAGS = 0b0010_1100
_GIF_LOOP = b"\x21\xff\x0bNETSCAPE2.0"


def png_size(data: bytes) -> tuple[int, int]:
    return int.from_bytes(data[16:20]), int.from_bytes(data[20:24])


def bare_png(data: bytes) -> bytes | None:
    if len(data) < 33 or data[8:16] != b"\x00\x00\x00\rIHDR" or data[25] not in _PNG_CHANNELS:
        return None
    view, at, compressed = memoryview(data), len(PNG_SIGNATURE), 0
    kept = [view[:at]]
    while at + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        end = at + length + 12
        if end > len(data) or zlib.crc32(view[at + 4 : end - 4]) != int.from_bytes(view[end - 4 : end]):
            return None
        if kind in _PNG_DRAWING or length <= _PNG_HINTS.get(kind, -1):
            kept.append(view[at:end])
        if kind == b"IDAT":
            compressed += length
        if kind == b"IEND":
            width, height = png_size(data)
            pixel_bytes = width * height * data[24] * _PNG_CHANNELS[data[25]] / 8
            return b"".join(kept) if not length and 0 < pixel_bytes <= compressed * _BEST_DEFLATE_RATIO else None
        at = end
    return None


def bare_jpeg(data: bytes) -> bytes | None:
    next_marker = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]").search
    kept, at = [data[:2]], 2
    while marker := next_marker(data, at):
        start, kind = marker.start(), marker[0][1]
        if kind == 0xD9:
            return b"".join([*kept, marker[0]])
        at = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if kind == 0xDA:  # a scan, whose pixels run on to the next marker
            at = following.start() if (following := next_marker(data, at)) else len(data)
        if kind < 0xE0 or data.startswith(_JPEG_HEADERS, start):
            kept.append(data[start:at])
    return None


def bare_webp(data: bytes) -> bytes | None:
    end = 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        return None
    kept, at = bytearray(b"WEBP"), 12
    while at + 8 <= end:
        kind, length = struct.unpack_from("<4sI", data, at)
        chunk = bytearray(data[at : (at := at + 8 + length + length % 2)])
        if kind == b"VP8X" and len(chunk) > 8:
            chunk[8] &= ~_WEBP_METADATA_FLAGS
        if kind in _WEBP_DRAWING:
            kept += chunk
    return b"RIFF" + len(kept).to_bytes(4, "little") + kept if at == end else None


def bare_gif(data: bytes) -> bytes | None:
    def palette(flags: int) -> int:
        return 3 << (flags & 7) + 1 if flags & 0x80 else 0

    try:
        at = 13 + palette(data[10])
        kept = [data[:at]]
        while data[at] != 0x3B:
            start, is_frame = at, data[at] == 0x2C
            at += 11 + palette(data[at + 9]) if is_frame else 2
            while data[at]:
                at += data[at] + 1
            at += 1
            if is_frame or data.startswith((b"\x21\xf9\x04", _GIF_LOOP), start):
                kept.append(data[start:at])
    except IndexError:
        return None
    return b"".join([*kept, b"\x3b"])


# The formats that every browser shows.
BARE: dict[str, Callable[[bytes], bytes | None]] = {
    "image/png": bare_png,
    "image/jpeg": bare_jpeg,
    "image/webp": bare_webp,
    "image/gif": bare_gif,
}
