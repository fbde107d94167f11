"""Which files of a card would go to git, if privacy clears them."""

import os
from collections.abc import Container, Iterator
from pathlib import Path

from proofbook import files
from proofbook.store import decisions, ignoring, manifest, recordings, records, runs
from proofbook.store.card import CardStore
from proofbook.store.runs import Run
from proofbook.store.unseen import is_picture_name
from proofbook.store.writer import ATTRIBUTES


def is_ours(name: str) -> bool:
    """Of a file in a run: we wrote it, from text that was masked."""
    return name in (records.NAME, ATTRIBUTES) or name.startswith(f"{recordings.FOLDER}/")


def run_files(store: CardStore, run: Run, *, for_roll: bool) -> list[str]:
    """By their names in the run. `for_roll` adds all that roll's gate looks for in a clone."""
    if run.kind == "unsealed":
        # With no record to stand in for its files, a clone needs them all. Its page shows that it is finished.
        return list(names_in(run.path))
    if run.kind == "open":
        notes = recordings.read_recordings(run.path)
        without_extracts = [name for note in notes if not note.exhibits for name in note.hashes]
        shots = [name for name in names_in(run.path) if name.startswith("screenshots/") and is_picture_name(name)]
        hashed = [ATTRIBUTES, *without_extracts] if without_extracts else []
        return [*map(recordings.note_name, notes), *hashed, *shots]
    if (record := store.record(run)) is None:
        return []
    # A picture that was withheld goes to git once the repository is private.
    wanted = [
        exhibit.path
        for exhibit in record.exhibits
        if not exhibit.withheld or exhibit.kind in ("picture", "video") or exhibit.path in record.traces
    ]
    if record.page:
        wanted += [*runs.page_names(store.card.id), manifest.NAME]
    if record.page and for_roll:
        wanted += filter(recordings.is_alias, names_in(run.path))
    return [records.NAME, ATTRIBUTES, *wanted, *map(recordings.note_name, store.waiting_in(run))]


def other_files(store: CardStore) -> Iterator[tuple[Path, list[str]]]:
    """Each folder of the card, with the names of its files that lie in no run."""
    skipped = {run.path for run in (*store.folders, *store.old_runs) if runs.is_surely_run(run)}
    for folder in (*store.parents, store.old_tree):
        if os.path.isdir(folder):
            yield folder, [name for name in names_in(folder, skipped) if not name.startswith(f"{decisions.FOLDER}/")]


def names_in(folder: Path, skipped: Container[Path] = (), *, deep: bool = True) -> Iterator[str]:
    """The files, less ours that are never offered."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name == ignoring.NAME or entry.name.endswith(files.TEMPORARY_SUFFIX):
                continue
            if entry.is_file(follow_symlinks=False):
                yield entry.name
            elif deep and entry.is_dir(follow_symlinks=False) and folder / entry.name not in skipped:
                yield from (f"{entry.name}/{name}" for name in names_in(folder / entry.name, skipped))
