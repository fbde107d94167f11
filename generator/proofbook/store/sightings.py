"""A local note of the code that each supplied file was first seen with, until a seal holds that."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from proofbook import files
from proofbook.model.evidence import Exhibit
from proofbook.project.layout import Layout
from proofbook.stamps import digest


class Sighting(Struct, frozen=True):
    run: str  # empty for a file in the card's folder
    saved: int  # the file's time in nanoseconds, which a new name does not change
    exhibit: Exhibit  # its name, its digests and its code


def read_sightings(layout: Layout, card: str) -> list[Sighting]:
    try:
        return msgspec.json.decode(_path(layout, card).read_bytes(), type=list[Sighting])
    except (FileNotFoundError, NotADirectoryError, msgspec.MsgspecError):
        return []


def write_sightings(layout: Layout, card: str, sightings: Sequence[Sighting]) -> None:
    """The card's lock must be held."""
    files.sweep(path := _path(layout, card))
    files.write(path, msgspec.json.encode(sightings))


def _path(layout: Layout, card: str) -> Path:
    return layout.cache / "sightings" / f"{digest(card.upper())}.json"
