"""A card's sign-offs. Each is a file of its own, so that two branches never write the same one."""

import hashlib
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.review import SignOff

FOLDER = "sign-offs"
LIST = "sign-offs.jsonl"  # version 1 kept them all here, one a line
MOST_BYTES = 16 * files.MB

_STRING = re.compile(rb'"(?>(?:[^"\\]|\\.?)*)"?')  # the last may be unclosed
_UNREADABLE = (msgspec.MsgspecError, ValueError, RecursionError)


def read_decisions(folder: Path) -> list[SignOff]:
    """Oldest first."""
    found = _listed(folder / LIST) if os.path.lexists(f"{folder}/{LIST}") else []
    for path in sorted((folder / FOLDER).glob("*.json")) if os.path.isdir(f"{folder}/{FOLDER}") else ():
        try:
            found.append(msgspec.json.decode(files.read_bytes(path, MOST_BYTES).removeprefix(BOM_UTF8), type=SignOff))
        except _UNREADABLE as error:
            cure = "Restore it from git, or remove it."
            raise ProofbookError("SIGN_OFF_INVALID", f"not a sign-off: {error}", cure, path=path) from None
    return sorted(found, key=lambda decision: decision.time.timestamp())


def rejections_among(contents: Iterable[bytes]) -> Iterator[SignOff]:
    for content in contents:
        with suppress(*_UNREADABLE):
            if (decision := msgspec.json.decode(content, type=SignOff)).decision == "rejected":
                yield decision


def new_id(time: datetime) -> str:
    return f"{time:%Y%m%d-%H%M%S}-{os.urandom(4).hex()}"


def path_of(folder: Path, decision: SignOff) -> Path:
    return folder / FOLDER / f"{decision.id}.json"


def write_decision(folder: Path, decision: SignOff) -> None:
    stored = msgspec.to_builtins(decision)
    del stored["by_person"], stored["signer"]
    files.write(path_of(folder, decision), msgspec.json.encode(stored) + b"\n")


def _listed(path: Path) -> list[SignOff]:
    found: list[SignOff] = []
    last: dict[str, list[SignOff]] = {}  # by record, the lines that no later one has followed
    # As bytes, since a line may have been cut within a character.
    for number, line in enumerate(files.read_bytes(path, MOST_BYTES).removeprefix(BOM_UTF8).splitlines(), 1):
        try:
            decision = msgspec.json.decode(line, type=SignOff)
        except _UNREADABLE as error:
            if not line.strip() or _is_cut_short(line):
                continue
            cure = "Mend or remove that line."
            raise ProofbookError("SIGN_OFF_INVALID", f"not a sign-off: {error}", cure, path=path, line=number) from None
        # A merge may put lines in any order, so one follows another only where their times say so too.
        standing = last.get(decision.record, [])
        follows = tuple(other.id for other in standing if other.time.timestamp() < decision.time.timestamp())
        found.append(replace(decision, id=hashlib.sha256(line.strip()).hexdigest()[:16], follows=follows))
        last[decision.record] = [*(other for other in standing if other.id not in follows), found[-1]]
    return found


def _is_cut_short(line: bytes) -> bool:
    """Such a line was never reported as made. Any other bad one could hide a rejection."""
    return line.startswith(b"{") and not _STRING.sub(b"", line).rstrip().endswith(b"}")
