"""`review.json`, the record whose presence seals a run."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.evidence import Recording
from proofbook.model.review import RunRecord
from proofbook.model.verdict import PERSONS_RULES, Status, Verdict

NAME = "review.json"
VERSION = 2
MOST_BYTES = 256 * files.MB


class _Ruled(Struct, frozen=True):
    hash: str
    status: Status


class _Found(Struct, frozen=True):
    rule: str


class _Judged(Struct, frozen=True):
    verdict: Verdict
    criteria: tuple[_Ruled, ...] = ()
    findings: tuple[_Found, ...] = ()

    @property
    def awaits_person(self) -> bool:
        return bool(self.findings) and all(found.rule in PERSONS_RULES for found in self.findings)

    @property
    def is_built(self) -> bool:
        """It passed, or would on a person's word, which no record holds."""
        return self.verdict == "pass" or self.awaits_person


class RecordHead(Struct, frozen=True):
    """The part of a record that lists of runs need."""

    version: int
    sealed: Annotated[datetime, Meta(tz=True)]
    judgement: _Judged
    follows: tuple[str, ...] = ()
    took_over: tuple[str, ...] = ()
    absorbed: tuple[str, ...] = ()
    on_others_branch: bool = False


class _Versioned(Struct):
    version: int


def read_head(path: str) -> RecordHead | None:
    try:
        return msgspec.json.decode(files.read_bytes(Path(path), MOST_BYTES), type=RecordHead)
    except (msgspec.MsgspecError, ValueError, RecursionError, OSError, ProofbookError):
        return None


def read_record(run: Path) -> tuple[RunRecord, str]:
    """The record, and the hash that sign-offs are bound to."""
    data = files.read_bytes(path := run / NAME, MOST_BYTES)
    try:
        if msgspec.json.decode(data, type=_Versioned).version > VERSION:
            raise ProofbookError("RECORD_TOO_NEW", "written by a later proofbook", "Upgrade proofbook.", path=path)
        msgspec.json.decode(data, type=RecordHead)
        return msgspec.json.decode(data, type=RunRecord), hashlib.sha256(data).hexdigest()
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        cure = "Restore it from git, or attest the card again."
        raise ProofbookError("RECORD_INVALID", f"not a run's record: {error}", cure, path=path) from None


def write_record(run: Path, record: RunRecord) -> str:
    """One line a key, which keeps a pull request's count of lines honest. Gives the hash of the file."""
    fields = (b'"%s": %s' % (key.encode(), msgspec.json.encode(value)) for key, value in asdict(record).items())
    files.write(run / NAME, data := b"{\n" + b",\n".join(fields) + b"\n}\n")
    return hashlib.sha256(data).hexdigest()


class _Recorded(Struct):
    recordings: tuple[Recording, ...] = ()


def read_recordings(run: Path) -> tuple[Recording, ...]:
    """Only this part of the record; none if it is damaged."""
    try:
        return msgspec.json.decode(files.read_bytes(run / NAME, MOST_BYTES), type=_Recorded).recordings
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return ()
