"""Masks the secrets of this environment in the files that were supplied to an open run, before anything reads them."""

import os
from pathlib import Path

from proofbook import files
from proofbook.evidence.examine import examine
from proofbook.privacy.inspection import holds_value, write_copy
from proofbook.privacy.masking import Masker
from proofbook.steps.known_secrets import KnownSecrets
from proofbook.store import acmap
from proofbook.store.card import CardStore
from proofbook.store.ignoring import EVIDENCE_FOLDERS
from proofbook.store.recordings import RECORDING_ID
from proofbook.store.runs import Run


def mask_supplied(store: CardStore, run: Run | None, known: KnownSecrets) -> None:
    """The files themselves are changed, so that a later command reads the same in any environment."""
    if run is None or run.kind != "open" or not known.values:
        return
    masker = known.masker
    supplied = [path for folder in EVIDENCE_FOLDERS for path in (run.path / folder).rglob("*")]
    changed = [path for path in supplied if _rewrite(path, run.path, masker)]
    if changed:
        _rewrite(store.card.folder / acmap.NAME, store.card.folder, masker)  # it cites tests by their names


def _rewrite(path: Path, home: Path, masker: Masker) -> bool:
    """Never a recording's file, whose hash is kept, nor what a link leads to."""
    name = path.relative_to(home)
    is_supplied = path.is_file() and path.resolve() == home.resolve() / name and not RECORDING_ID.search(str(name))
    if not (is_supplied and os.access(path, os.R_OK) and holds_value(path, masker)):
        return False
    kind = "log" if path.name == acmap.NAME else examine(path, path.name).exhibit.kind
    if kind not in ("log", "report"):
        return False
    before = path.stat()
    with files.replacing(path) as copy:
        write_copy(path, kind, masker, copy)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return True
