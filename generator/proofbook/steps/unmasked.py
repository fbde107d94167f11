"""Lets a later command find the secrets that a killed one left in its run, though its environment is gone.

Only keyed hashes are stored, so a secret can be told again only from a file that still holds it.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, pairwise
from pathlib import Path

import msgspec
from msgspec import Struct

from proofbook import files
from proofbook.privacy.inspection import as_utf8
from proofbook.project.layout import Layout
from proofbook.stamps import digest
from proofbook.steps.execution import local_key

_FOLDER = "unmasked"


class _Hashed(Struct, frozen=True):
    first_byte: int  # spares hashing at every place of a file
    length: int
    hash: str


@contextmanager
def noted_until_masked(layout: Layout, run: Path | None, spellings: Sequence[bytes]) -> Iterator[None]:
    """The note stays if the block does not end."""
    if not (run and spellings):
        yield
        return
    key, note = local_key(layout), layout.cache / _FOLDER / f"{digest(run.name)}-{os.urandom(4).hex()}.json"
    files.write(note, msgspec.json.encode([_Hashed(each[0], len(each), _hash(key, each)) for each in spellings]))
    yield
    note.unlink(missing_ok=True)


def notes_of(layout: Layout, run: Path) -> list[Path]:
    return list((layout.cache / _FOLDER).glob(f"{digest(run.name)}-*.json"))


def secrets_left(layout: Layout, notes: Iterable[Path], paths: Iterable[Path]) -> set[str]:
    """Those of the notes that these files, or their names, spell out."""
    wanted: set[_Hashed] = set()
    for note in notes:
        with suppress(FileNotFoundError, msgspec.MsgspecError):
            wanted |= msgspec.json.decode(note.read_bytes(), type=set[_Hashed])
    if not wanted:
        return set()
    key, hashes = local_key(layout), {each.hash for each in wanted}
    shapes = {(re.escape(bytes([each.first_byte])), each.length) for each in wanted}
    overlap = max(each.length for each in wanted)
    pieces = (
        {text[start.start() : start.start() + length] for start in re.finditer(first, text)}
        for path in paths
        for text in _texts(path, overlap)
        for first, length in shapes
    )
    return {os.fsdecode(piece) for found in pieces for piece in found if _hash(key, piece) in hashes}


def _texts(path: Path, overlap: int) -> Iterator[bytes]:
    yield os.fsencode(path)
    with suppress(OSError), path.open("rb") as stream:
        yield from (before[-overlap:] + block for before, block in pairwise(chain([b""], as_utf8(stream))))


def _hash(key: bytes, data: bytes) -> str:
    return hashlib.blake2b(data, key=key, digest_size=12).hexdigest()
