"""Home folders, which give away the names of people, become `~`."""

import os
import re
from functools import cached_property

_SLASH = r"\\{0,2}/"
_NAME = r"(?!\d)(?:[\w@-]|[\xc3-\xe1\xe4-\xed][\x80-\xbf]++|\.(?=\w)){1,32}+"
_LATIN_NAME = r"[A-Za-z_](?:[\w@-]|[\xc3-\xc5][\x80-\xbf]|\.(?=\w))*+"
_NO_PERSON = r"(?!(?:Shared|Public|Default|linuxbrew|[\w-]{1,64}\.(?:html?|php|aspx?|[jt]sx?|css|png|svg|md))\b)"
_NAME_ENDS = r"(?![\w-]|\.\w)"
# A name in another script is taken only up to a slash, since a Chinese sentence goes on without a space.
_PERSON = rf"{_NO_PERSON}(?:{_NAME}(?=[/\\])|{_LATIN_NAME})"

# What may stand before an absolute path. Each is a look-behind over the path's first slash.
_STARTS_A_PATH = (
    r"(?<![\w.~/\\<*)}\]%]/)(?<!\w-/)(?<!\xc2\xbb/)(?<!GET /)(?<!PUT /)(?<!POST /)(?<!PATCH /)(?<!DELETE /)",
    r"(?<=file:///)",
    r"(?<=\\[nrt]/)",
    r"(?<=\s-[ILo]/)",
    r"(?<=\[[mK]/)",
    r"(?<=[\[;]\d[mKG]/)",
    r"(?<=[\[;]\d\dm/)",
    r"(?<=;\d\d\dm/)",
)


class Homes:
    def __init__(self) -> None:
        own = os.path.expanduser("~").rstrip("/")
        # `/`, `/tmp` or `/app` as a home names nobody, and `~` would mislead.
        self._own = [re.escape(own[1:])] if own.startswith("/") and own.count("/") > 1 else []
        self.cue = "|".join([r"/home|/Users|/root|:[/\\]+[Uu]sers", *self._own])

    @cached_property
    def _patterns(self) -> list[tuple[bytes, re.Pattern[bytes]]]:
        folders = "|".join(
            [
                *(own + _NAME_ENDS for own in self._own),
                rf"(?:(?:var/|usr/|export/)?home|(?:(?:mnt/|cygdrive/)?[a-z]/)?Users)/{_PERSON}",
                f"root{_NAME_ENDS}",
            ]
        )
        spaced = r"[\w.-]{1,32}(?: [\w.-]{1,32}){1,2}(?=\\(?![n\"]))"
        table = (
            (
                b"sers\\",
                rf"(?:(?<![A-Za-z])|(?<=[\d\[]m)|(?<=\\[nrt]))[A-Za-z]:\\{{1,4}}[Uu]sers\\{{1,4}}(?:{_NO_PERSON}{spaced}|{_PERSON})",
            ),
            (b":/Users/", rf"\b[A-Za-z]:/Users/{_PERSON}"),
            (b"/", rf"/(?={folders})(?:{'|'.join(_STARTS_A_PATH)})(?:{folders})"),
            (b"\\/", rf"(?<![\w.~/\\]){_SLASH}(?<=\\/)(?:home|Users){_SLASH}{_PERSON}"),
        )
        return [(needed, re.compile(pattern.encode(errors="surrogateescape"))) for needed, pattern in table]

    def shorten(self, data: bytes) -> bytes:
        for needed, pattern in self._patterns:
            if needed in data:
                data = pattern.sub(b"~", data)
        return data
