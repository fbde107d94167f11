"""All that is written in a card's folder, while its lock is held."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from proofbook import files
from proofbook.model.cards import Card
from proofbook.model.evidence import Claim, Recording
from proofbook.model.review import RunRecord, SignOff
from proofbook.project.layout import Layout
from proofbook.store import acmap, copies, decisions, failures, ignoring, manifest, recordings, records, runs, withheld
from proofbook.store.branches import Checkout
from proofbook.store.card import CardStore
from proofbook.store.runs import Run

ATTRIBUTES = ".gitattributes"
_WRITABLE = 0o222
# git's line-end conversion would change the files' hashes in a clone.
_RUN_ATTRIBUTES = "* -text linguist-generated\n"
_CARD_ATTRIBUTES = f"/{acmap.NAME} linguist-generated\n/{decisions.FOLDER}/* linguist-generated\n"


def card_lock(layout: Layout, card: Card, *, reading: bool = False) -> AbstractContextManager[None]:
    return files.locked(layout.cache, f"card-{card.id.upper()}", card.folder / acmap.NAME, reading=reading)


@contextmanager
def writing(layout: Layout, card: Card, checkout: Checkout, run_dir: Path | None = None) -> Iterator["CardWriter"]:
    """Take the card's lock, and clear away what a command that was killed has left."""
    with card_lock(layout, card):
        store = CardStore(layout, card, checkout, run_dir)
        for run in store.own_runs:
            copies.recover(run)
        yield CardWriter(store)


def make_read_only(path: Path) -> None:
    """Git goes by names, so it would take whatever is saved over a cleared file."""
    found = path.stat()
    # Windows would not remove such a file, and a second link is somebody else's name for it.
    if os.name == "posix" and found.st_mode & _WRITABLE and found.st_nlink == 1:
        with suppress(OSError):
            path.chmod(found.st_mode & ~_WRITABLE)


class CardWriter:
    """`store` shows the card as it was when the lock was taken."""

    def __init__(self, store: CardStore) -> None:
        self.store, self._card = store, store.card

    def open_run(self, chosen: Run | None) -> Path:
        """The folder of the chosen run if that is open, else of a new one. Git is kept out before it is filled."""
        is_open = chosen is not None and chosen.kind == "open"
        run = chosen.path if chosen and is_open else runs.new_run_path(self._card.folder, self.store.runs)
        self._prepare(run.parent)
        is_shared = chosen and is_open and self.store.is_shared(chosen)
        note = (chosen.note or ignoring.RunNote()) if chosen and is_shared else self.store.checkout.note
        ignoring.offer_only(run, ignoring.offered(run), note)
        for name in ignoring.EVIDENCE_FOLDERS:
            (run / name).mkdir(exist_ok=True)
        if not os.path.lexists(run / ATTRIBUTES):
            files.write(run / ATTRIBUTES, _RUN_ATTRIBUTES)
        return run

    def save_map(self, claims: Sequence[Claim]) -> bool:
        """True if the claims differed from the map."""
        before = self.store.map
        if (entries := acmap.entries_for(claims, before)) == (list(before.entries) if before else []):
            return False
        self._prepare(self._card.folder)
        acmap.write_map(self._card.folder / acmap.NAME, entries)
        if before is None and not os.path.lexists(self._card.folder / ATTRIBUTES):
            files.write(self._card.folder / ATTRIBUTES, _CARD_ATTRIBUTES)
        return True

    def add_recording(self, run: Path, recording: Recording, staged: Path | None = None) -> None:
        """`staged` holds its files, laid out as in the run. Without it, the recording has an empty log."""
        if staged is None:
            files.write(run / recording.log, b"")
        else:
            for path in filter(Path.is_file, sorted(staged.rglob("*"))):
                (target := run / path.relative_to(staged)).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, target)
        recordings.write_recording(run, recording)

    def keep_if_failed(self, recording: Recording, *, has_failed: bool, pending: Sequence[str]) -> None:
        """It takes the place of the same command's last failure, but uncommitted code mends no commit."""
        layout, here, code = self.store.layout, self.store.checkout.note, recording.code
        if not here.branch or not code or code.commit != here.commit:
            return
        others = [
            each
            for each in failures.read_failures(layout, self.store.checkout.repo, self._card.id)
            if each.branch != here.branch
            or each.recording.slot != recording.slot
            or (not code.is_committed and each.recording.code and each.recording.code.is_committed)
        ]
        # A pass that left a failed test out has taken that failure over.
        is_open = recording.open_failures or (has_failed and code.is_committed)
        own = [failures.KeptFailure(here.branch, recording, tuple(pending))] if is_open else []
        failures.write_failures(layout, self.store.checkout.repo, self._card.id, [*others, *own])

    def drop_recording(self, run: Path, recording: Recording) -> None:
        """Unless the run has been sealed with it."""
        if (run / records.NAME).exists():
            return
        names = (recordings.note_name(recording), *recording.hashes)
        for name in names:
            (run / name).unlink(missing_ok=True)
        if note := ignoring.read_note(run):
            ignoring.offer_only(run, set(ignoring.offered(run)).difference(names), note)

    def copy_in(self, run: Path, name: str, write: Callable[[BinaryIO], object]) -> tuple[str, int]:
        return copies.copy_in(run, name, write)

    def add_file(self, run: Path, name: str, data: bytes) -> tuple[str, int]:
        return copies.copy_in(run, name, lambda stream: stream.write(data))

    def seal(self, run: Path, record: RunRecord, for_roll: dict[str, Any], aliases: Mapping[str, str]) -> str:
        """The record comes last, and seals the run. Gives its hash."""
        manifest.write_manifest(run, for_roll)
        for alias, name in aliases.items():
            # Only roll's gate looks for these files.
            with suppress(OSError):
                (run / alias).parent.mkdir(parents=True, exist_ok=True)
                (run / alias).unlink(missing_ok=True)
                os.link(run / name, run / alias)
        digest = records.write_record(run, record)
        copies.finish(run)
        return digest

    def write_pages(self, run: Path, html: bytes | None) -> None:
        """With no `html`, the pages stay as they are."""
        if ignoring.read_note(run) is None:
            self._prepare(run.parent)
            ignoring.offer_only(run, (), ignoring.RunNote(finished=True))  # a run that came by git
        for name in runs.page_names(self._card.id):
            files.sweep(run / name)
            if html is None or not files.write_if_changed(run / name, html):
                os.utime(run / name)  # roll's gate takes the page's time as the sign that this cycle made it

    def point_latest(self, run: Path) -> bool:
        """False where `latest` is a real folder, or the system has no symlinks. Nothing of ours depends on it."""
        folder = self._card.folder
        link, temporary = folder / "latest", folder / f".latest{files.TEMPORARY_SUFFIX}"
        if link.exists() and not link.is_symlink():
            return False
        self._prepare(folder)
        try:
            temporary.unlink(missing_ok=True)
            temporary.symlink_to(os.path.relpath(run, folder), target_is_directory=True)
            temporary.replace(link)
        except OSError:
            # A link left pointing at an older run would show its verdict as the latest.
            link.unlink(missing_ok=True)
            return False
        return True

    def add_decision(self, decision: SignOff) -> None:
        self._prepare(self._card.folder)
        for leftover in (self._card.folder / decisions.FOLDER).glob(f".*{files.TEMPORARY_SUFFIX}"):
            leftover.unlink()
        decisions.write_decision(self._card.folder, decision)

    def note_withheld(self, noted: Sequence[withheld.WithheldFile]) -> None:
        self._prepare(self._card.folder)
        withheld.write_note(self._card.folder, noted)

    def _prepare(self, folder: Path) -> None:
        """Keep `latest` and half-written files from git."""
        ignoring.hold_back(folder, ignoring.held_back(folder))
