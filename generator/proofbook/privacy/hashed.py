"""Lets a later command find the secrets that an earlier one knew by value, though that environment is gone.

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
from proofbook.stamps import digest


class _Hashed(Struct, frozen=True):
    first_byte: int  # spares hashing at every place of a file
    length: int
    hash: str


class _Note(Struct, frozen=True):
    key: bytes
    secrets: list[_Hashed]
    file: bytes = b""


class HashedSecrets:
    """`home` is a folder that git never stages."""

    def __init__(self, home: Path) -> None:
        self._of_runs, self._of_files = home / "unmasked", home / "held-for"

    @contextmanager
    def until_masked(self, run: Path | None, spellings: Sequence[bytes]) -> Iterator[None]:
        """For a command that may save them in a run. The note stays if the block does not end."""
        if not (run and spellings):
            yield
            return
        _write(note := self._of_runs / f"{digest(run.name)}-{os.urandom(4).hex()}.json", spellings)
        yield
        note.unlink(missing_ok=True)

    def notes_of(self, run: Path) -> list[Path]:
        return list(self._of_runs.glob(f"{digest(run.name)}-*.json"))

    def note_held(self, path: Path, spellings: Sequence[bytes]) -> None:
        """For a file that is kept out of git, and may hold some of these."""
        overlap, name = max(map(len, spellings), default=0), os.fsencode(path)
        if found := overlap and {each for text in _texts(path, overlap) for each in spellings if each in text}:
            with suppress(OSError):
                _write(self._of_files / f"{digest(name)}.json", found, name)

    def still_held(self) -> set[str]:
        """A file that is absent keeps its note, since it may be in a stash."""
        values = set()
        for path in self._of_files.glob("*.json"):
            if (note := _read(path)) and (file := Path(os.fsdecode(note.file))).is_file():
                values |= (found := _spelled_in(note, [file]))
                if not found:
                    with suppress(OSError):
                        path.unlink()
        return values


def secrets_left(notes: Iterable[Path], paths: Sequence[Path]) -> set[str]:
    """Those of the notes that these files, or their names, spell out."""
    return {value for note in map(_read, notes) if note for value in _spelled_in(note, paths)}


def _write(path: Path, spellings: Iterable[bytes], file: bytes = b"") -> None:
    key = os.urandom(32)
    files.write(path, msgspec.json.encode(_Note(key, [_Hashed(s[0], len(s), _hash(key, s)) for s in spellings], file)))


def _read(path: Path) -> _Note | None:
    with suppress(OSError, msgspec.MsgspecError):
        return msgspec.json.decode(path.read_bytes(), type=_Note)
    return None


def _spelled_in(note: _Note, paths: Iterable[Path]) -> set[str]:
    hashes = {each.hash for each in note.secrets}
    shapes = {(re.escape(bytes([each.first_byte])), each.length) for each in note.secrets}
    overlap = max((each.length for each in note.secrets), default=1)
    pieces = (
        piece
        for path in paths
        for text in _texts(path, overlap)
        for first, length in shapes
        for piece in {text[start.start() : start.start() + length] for start in re.finditer(first, text)}
    )
    found = set()
    for piece in (piece for piece in pieces if _hash(note.key, piece) in hashes):
        found.add(os.fsdecode(piece))
        if len(found) == len(hashes):
            break
    return found


def _texts(path: Path, overlap: int) -> Iterator[bytes]:
    yield os.fsencode(path)
    with suppress(OSError), path.open("rb") as stream:
        yield from (before[-overlap:] + block for before, block in pairwise(chain([b""], as_utf8(stream))))


def _hash(key: bytes, data: bytes) -> str:
    return hashlib.blake2b(data, key=key, digest_size=12).hexdigest()
