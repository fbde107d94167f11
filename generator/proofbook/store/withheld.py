"""Notes that stand in for the files that git is not offered of another tool's run, which has no record to do so."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.evidence import Exhibit
from proofbook.store.recordings import MOST_BYTES

FOLDER = "withheld"


class WithheldFile(Struct, frozen=True, omit_defaults=True):
    run: str
    exhibit: Exhibit
    beside: bool = False  # it lies in the card's folder, and not in the run


def read_notes(folder: Path) -> list[WithheldFile]:
    """The last word on each file."""
    found = {}
    for path in _notes(folder):
        try:
            noted = msgspec.json.decode(files.read_bytes(path, MOST_BYTES), type=list[WithheldFile])
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            cure = "Remove the file, and run `proofbook build` where the run was made."
            raise ProofbookError("RECORD_INVALID", f"not a list of withheld files: {error}", cure, path=path) from None
        found.update({("" if file.beside else file.run, file.exhibit.path): file for file in noted})
    return list(found.values())


def write_note(folder: Path, withheld: Sequence[WithheldFile]) -> None:
    """Its name ends in chance digits, so that two branches never write the same one."""
    name = f"{len(_notes(folder)) + 1:03}-{os.urandom(3).hex()}.json"
    files.write(folder / FOLDER / name, msgspec.json.encode(withheld) + b"\n")


def _notes(folder: Path) -> list[Path]:
    is_there = os.path.isdir(f"{folder}/{FOLDER}")  # seldom, and a glob is slow to find that
    return sorted((folder / FOLDER).glob("[0-9][0-9][0-9]-??????.json")) if is_there else []
