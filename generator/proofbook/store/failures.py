"""Failures that outlast their runs: in a local copy, or in the history of the branch."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.git.repo import Repo
from proofbook.model.evidence import Recording
from proofbook.model.review import RunRecord
from proofbook.project.layout import Layout
from proofbook.stamps import digest
from proofbook.store import records
from proofbook.store.branches import Checkout
from proofbook.store.kept import kept_folder
from proofbook.store.recordings import FOLDER, MOST_BYTES

_FOLDER = "failures"


class KeptFailure(Struct, frozen=True):
    branch: str
    recording: Recording
    pending: tuple[str, ...] = ()  # the uncommitted code that it ran on, less the tests

    def stands(self, checkout: Checkout) -> bool:
        """It goes with its uncommitted code, once all of that is taken back."""
        commit = self.recording.code.commit if self.recording.code else ""
        is_here = self.branch == checkout.note.branch or checkout.has_made(commit)
        return is_here and not (self.pending and checkout.is_as_in(commit, self.pending))


def read_failures(layout: Layout, repo: Repo, card: str) -> list[KeptFailure]:
    if not os.path.lexists(path := _path(layout, repo, card)):
        return []
    try:
        return msgspec.json.decode(files.read_bytes(path, MOST_BYTES), type=list[KeptFailure])
    except FileNotFoundError:
        return []
    except msgspec.MsgspecError as error:
        cure = "Remove the file and record the command again."
        raise ProofbookError("RECORDING_INVALID", f"damaged: {error}", cure, path=path) from None


def write_failures(layout: Layout, repo: Repo, card: str, failures: Sequence[KeptFailure]) -> None:
    if failures:
        files.self_ignoring(layout.cache)
        files.write(_path(layout, repo, card), msgspec.json.encode(failures))
    else:
        _path(layout, repo, card).unlink(missing_ok=True)


def deleted_failures(checkout: Checkout, folder: Path) -> list[Recording]:
    """Of the recordings in a card's folder that the branch has committed and removed, those that still failed."""
    found = {recording.id: recording for recording in _deleted(checkout, folder)}
    followed = {
        old.id
        for new in found.values()
        for old in filter(None, map(found.get, new.knew))
        if old.open_failures or new.replace or old.identity == new.identity
    }
    return [r for r in found.values() if r.id not in followed and (r.open_failures or _ended_badly(r))]


def _ended_badly(recording: Recording) -> bool:
    return not (recording.succeeded or recording.superseded or recording.set_aside or recording.mended)


def _deleted(checkout: Checkout, folder: Path) -> Iterator[Recording]:
    """The notes come last, since they hold more than a record keeps of them."""
    for content in checkout.base.removed_from(folder, f"*/{records.NAME}"):
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            record = msgspec.json.decode(content, type=RunRecord)
            for recording in record.recordings:
                yield replace(recording, exhibits=tuple(e for e in record.exhibits if e.recording == recording.id))
    for content in checkout.base.removed_from(folder, f"*/{FOLDER}/*.json"):
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            yield msgspec.json.decode(content, type=Recording)


def _path(layout: Layout, repo: Repo, card: str) -> Path:
    return kept_folder(layout, repo) / _FOLDER / f"{digest(repo.prefix, card.upper())}.json"
