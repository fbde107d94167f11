"""What the last build made from what, so that the next one can leave it alone. It may be deleted at any time."""

from pathlib import Path

import msgspec
from msgspec import Struct

from proofbook import files
from proofbook.model.activity import CycleLine
from proofbook.model.pages import CardLine, Site
from proofbook.model.review import Clearance
from proofbook.model.settings import Language
from proofbook.site.folder import SiteFile


class SitePart(Struct, frozen=True, omit_defaults=True):
    """The files made from one card, one epic, or the whole. All text in it is masked; paths need not be text."""

    fingerprint: str  # of its inputs; empty if it must be made again
    outputs: dict[str, SiteFile]
    watched: tuple[bytes, ...] = ()  # more files that it turned out to depend on, from the project's root
    watched_state: str = ""
    cleared: Clearance | None = None  # what it was made under, if it has pictures or transcripts
    line: CardLine | None = None
    cycles: tuple[CycleLine, ...] = ()
    offered: bool | None = None  # whether git was offered the card's pictures, if it has any
    code: str = ""  # a digest of the code and the base, if the card's verdict follows them


class SiteCache(Struct, frozen=True):
    settings: str = ""  # a digest of what every page depends on
    language: Language = "en"
    site: Site = Site("")
    sources: str = ""  # a digest of git's refs and the loop's files
    facts: dict[str, str] = {}  # upper-case card id -> a digest of what those say about it
    parts: dict[str, SitePart] = {}
    base: str = ""  # the commit that merged cards were found in


def read_cache(path: Path) -> SiteCache:
    try:
        return msgspec.json.decode(path.read_bytes(), type=SiteCache)
    except (OSError, msgspec.MsgspecError, ValueError, RecursionError):
        return SiteCache()


def write_cache(path: Path, cache: SiteCache) -> None:
    files.write(path, msgspec.json.encode(cache))
