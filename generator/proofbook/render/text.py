"""Passes over a whole page: control characters, and the marks of masked secrets."""

import re

from proofbook.privacy.marks import MARK_OPENING

# C0 but tab and line feed, DEL, C1, and the characters that reorder text.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_CONTROL_BYTES = bytes((*range(9), *range(11, 32), 127))
_WIDE = [
    re.compile(p) for p in (rb"\xc2[\x80-\x9f]", rb"\xd8\x9c", rb"\xe2(?:\x80[\x8e\x8f\xaa-\xae]|\x81[\xa6-\xa9])")
]
_CONTROL_PICTURES = 0x2400
_TAG = re.compile(r"<[^<>]*>")


def inert(text: str) -> str:
    """The text with each control or bidi character replaced by a visible name."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Pages seldom hold one, and bytes are searched several times faster than text.
    data = text.encode(errors="replace")
    is_clean = len(data.translate(None, _CONTROL_BYTES)) == len(data) and not any(wide.search(data) for wide in _WIDE)
    return text if is_clean else _ACTIVE.sub(_name, text)


def _name(found: re.Match[str]) -> str:
    code = ord(found[0])
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else f"‹U+{code:04X}›"


def masks(html: str) -> int:
    """In how many places a reader sees a masked secret, whether `record` masked it or this command did."""
    return _TAG.sub("", html).count(MARK_OPENING) if MARK_OPENING in html else 0
