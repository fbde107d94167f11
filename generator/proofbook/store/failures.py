"""A local copy of each recording that failed on committed code. A stash takes its note away, but not that code."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.evidence import Recording
from proofbook.project.layout import Layout
from proofbook.stamps import digest
from proofbook.store.recordings import MOST_BYTES


class KeptFailure(Struct, frozen=True):
    branch: str
    recording: Recording


def read_failures(layout: Layout, card: str) -> list[KeptFailure]:
    try:
        return msgspec.json.decode(files.read_bytes(path := _path(layout, card), MOST_BYTES), type=list[KeptFailure])
    except (FileNotFoundError, NotADirectoryError):
        return []
    except msgspec.MsgspecError as error:
        cure = "Remove the file and record the command again."
        raise ProofbookError("RECORDING_INVALID", f"damaged: {error}", cure, path=path) from None


def write_failures(layout: Layout, card: str, failures: Sequence[KeptFailure]) -> None:
    if failures:
        files.self_ignoring(layout.cache)
        files.write(_path(layout, card), msgspec.json.encode(failures))
    else:
        _path(layout, card).unlink(missing_ok=True)


def _path(layout: Layout, card: str) -> Path:
    return layout.cache / "failures" / f"{digest(card.upper())}.json"
