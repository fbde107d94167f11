"""The addresses that a page may hold."""

import base64
import re
from urllib.parse import quote

from proofbook.model.evidence import Picture

_WEB = re.compile(r"https?://[^\s/\\?#\x00-\x1f][^\s\x00-\x1f]*", re.IGNORECASE)


def safe_url(url: str) -> str:
    """The URL if it is http(s), else nothing."""
    return url.strip() if _WEB.fullmatch(url.strip()) else ""


def picture_url(picture: Picture, root: str = "") -> str:
    if picture.href:
        return root + picture.href
    return f"data:{quote(picture.media_type)};base64,{base64.b64encode(picture.data).decode()}"
