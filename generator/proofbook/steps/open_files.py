"""Masks the secrets of this environment in the files that were supplied to an open run, before anything reads them."""

import os
from pathlib import Path

from proofbook import files
from proofbook.evidence.examine import examine
from proofbook.privacy.hashed import secrets_left
from proofbook.privacy.inspection import holds_value, write_copy
from proofbook.privacy.masking import Masker
from proofbook.steps.known_secrets import KnownSecrets
from proofbook.steps.saved import mask_name
from proofbook.store import acmap
from proofbook.store.card import CardStore
from proofbook.store.ignoring import EVIDENCE_FOLDERS
from proofbook.store.recordings import RECORDING_ID
from proofbook.store.runs import Run


def mask_supplied(store: CardStore, run: Run | None, known: KnownSecrets) -> None:
    """The files themselves are changed, so that a later command reads the same in any environment."""
    if run is None or run.kind != "open":
        return
    layout, masker = store.layout, known.masker
    if not ((notes := known.hashed.notes_of(run.path)) or known.values):
        return
    supplied = [p for folder in EVIDENCE_FOLDERS for p in (run.path / folder).rglob("*") if _is_supplied(p, run.path)]
    if left := secrets_left(notes, supplied):
        masker = known.masker_with(left)
        supplied = [mask_name(layout, run.path, path, masker) for path in supplied]
    changed = [path for path in supplied if _rewrite(path, masker)]
    if changed and _is_supplied(written := store.card.folder / acmap.NAME, store.card.folder):
        _rewrite(written, masker)  # it cites tests by their names
    for note in notes:
        note.unlink(missing_ok=True)


def _is_supplied(path: Path, home: Path) -> bool:
    """Never a recording's file, whose hash is kept, nor what a link leads to."""
    name = path.relative_to(home)
    return path.is_file() and path.resolve() == home.resolve() / name and not RECORDING_ID.search(str(name))


def _rewrite(path: Path, masker: Masker) -> bool:
    if not (os.access(path, os.R_OK) and holds_value(path, masker)):
        return False
    kind = "log" if path.name == acmap.NAME else examine(path, path.name).exhibit.kind
    if kind not in ("log", "report"):
        return False
    before = path.stat()
    with files.replacing(path) as copy:
        write_copy(path, kind, masker, copy)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return True
