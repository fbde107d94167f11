"""What one card's folders hold: its runs, map, recordings and decisions. Reading them changes nothing."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from proofbook.errors import ProofbookError
from proofbook.model.cards import Card
from proofbook.model.evidence import Recording
from proofbook.model.review import RunRecord, SignOff
from proofbook.project.layout import Layout
from proofbook.store import acmap, failures, manifest, records, runs, withheld
from proofbook.store.branches import Checkout
from proofbook.store.decisions import read_decisions
from proofbook.store.ignoring import read_note
from proofbook.store.recordings import RECORDING_ID, note_ids, read_recordings
from proofbook.store.runs import Run


class CardStore:
    """The runs are listed when it is made, so one that is to be written from is made under the card's lock."""

    def __init__(self, layout: Layout, card: Card, checkout: Checkout, run_dir: Path | None = None) -> None:
        """An open run that is named as `run_dir` is taken over from whichever branch it was used on."""
        self.layout, self.card, self.checkout, self._run_dir = layout, card, checkout, run_dir
        self.parents = layout.run_parents(card.id, card.folder)
        self.old_tree = layout.verification(card.id)
        # With what other branches left behind.
        self.folders = [
            replace(run, kind="leftover") if _was_sealed_by_version_1(run, checkout) else run
            for run in runs.read_runs(card.id, self.parents)
        ]
        named = run_dir and run_dir.resolve()
        self.elsewhere = [
            run
            for run in self.folders
            if run.kind == "open"
            and run.note
            and not (run.path.resolve() == named or checkout.continues(run.note, run.path))
        ]
        self.own_runs = runs.in_order([r for r in self.folders if r.kind != "leftover" and r not in self.elsewhere])
        self._records: dict[Path, tuple[RunRecord, str]] = {}

    @cached_property
    def old_runs(self) -> list[Run]:
        return runs.in_order(runs.read_runs(self.card.id, [self.old_tree]))

    @property
    def runs(self) -> list[Run]:
        """Newest first."""
        return self.own_runs or self.old_runs

    @cached_property
    def map(self) -> acmap.AcMap | None:
        for folder in (self.card.folder, *(run.path for run in self.own_runs[:1]), self.old_tree):
            if os.path.lexists(path := folder / acmap.NAME):
                return acmap.read_map(path)
        return None

    @cached_property
    def decisions(self) -> list[SignOff]:
        return read_decisions(self.card.folder)

    @cached_property
    def withheld(self) -> list[withheld.WithheldFile]:
        has_unsealed = any(run.kind == "unsealed" for run in self.runs)
        return withheld.read_notes(self.card.folder) if has_unsealed else []

    def sealed(self, run: Run) -> tuple[RunRecord, str]:
        """A sealed run's record, and the hash that decisions are bound to."""
        if run.path not in self._records:
            self._records[run.path] = records.read_record(run.path)
        return self._records[run.path]

    def record(self, run: Run) -> RunRecord | None:
        """A record that is damaged is passed over, so that the card can be attested again."""
        try:
            return self.sealed(run)[0] if run.kind == "sealed" else None
        except ProofbookError as error:
            if error.code != "RECORD_INVALID":
                raise
            return None

    @cached_property
    def last_record(self) -> RunRecord | None:
        return next(filter(None, map(self.record, self.own_runs)), None)

    @cached_property
    def last_records(self) -> list[RunRecord]:
        """More than one after a merge of seals that did not know of each other."""
        tips = filter(None, map(self.record, runs.unfollowed(self.own_runs)))
        return [*(record for record in tips if record is not self.last_record), *filter(None, [self.last_record])]

    @cached_property
    def recordings(self) -> list[Recording]:
        """Oldest first: those that the newest seals carry, those that wait for a seal, and any that the map cites."""
        tips = runs.unfollowed(self.own_runs)
        found = {
            r.id: r
            for run in self.own_runs
            for r in self.waiting_in(run)
            if r.sequence or run in tips  # version 1 gave no sequence, and its seals took in all older notes
        }
        found.update({r.id: r for r in self.set_aside})
        found.update({r.id: r for record in self.last_records for r in record.recordings})
        cited = (citation.path for claim in (self.map.claims if self.map else ()) for citation in claim.evidence)
        found.update(self._older_recordings({n for path in cited for n in RECORDING_ID.findall(path)} - found.keys()))
        # Of two that did not know of each other, the failure is the later.
        return sorted(found.values(), key=lambda r: (r.sequence, bool(r.sequence and not r.succeeded), r.started))

    def waiting_in(self, run: Run) -> list[Recording]:
        """The notes that no seal has read. A merge or a stash may bring some to a run that is sealed already."""
        return [] if run.head and run.head.version < 2 else read_recordings(run.path, self._absorbed)

    @cached_property
    def set_aside(self) -> list[Recording]:
        """This branch's failures whose notes are gone: with a stash, by `git clean`, or with a deleted run."""
        # What is older than a seal that is here was known to it, and may have been pruned.
        seals = [run.head.sealed for run in self.own_runs if run.head]
        deleted = failures.deleted_failures(self.checkout, self.card.folder)
        found = {r.id: r for r in deleted if all(r.started > sealed for sealed in seals) and r.id not in self._known}
        for each in (each for each in self._kept_failures if each.recording.id not in self._known):
            if each.stands(self.checkout) or self._follows_its_code(each):
                found[each.recording.id] = each.recording
        return list(found.values())

    def _follows_its_code(self, failure: failures.KeptFailure) -> bool:
        """A squash or an amend leaves no trace of its commit. One that its branch has committed comes by a merge."""
        is_same_code = failure.recording.code_digest in self._tested_code
        return is_same_code and not self.checkout.holds(failure.branch, self.card.folder, failure.recording.id)

    @cached_property
    def _tested_code(self) -> set[str]:
        waiting = (recording for run in self.own_runs for recording in self.waiting_in(run))
        sealed = (recording for record in self.last_records for recording in record.recordings)
        return {recording.code_digest for recording in (*waiting, *sealed) if recording.code_digest}

    @cached_property
    def _kept_failures(self) -> list[failures.KeptFailure]:
        return failures.read_failures(self.layout, self.checkout.repo, self.card.id)

    @cached_property
    def _known(self) -> set[str]:
        return self._absorbed.union(*(note_ids(run.path) for run in self.own_runs))

    @cached_property
    def _absorbed(self) -> set[str]:
        return {name for run in self.own_runs if run.head for name in run.head.absorbed}

    def notes_to_absorb(self) -> tuple[str, ...]:
        """For a new seal: every note that its own run does not answer for, since the seals between may be removed."""
        open_to_notes = (run for run in self.own_runs if not run.head or run.head.version > 1)
        notes = (n for r in open_to_notes for n in note_ids(r.path) if not (r.head and n in r.head.absorbed))
        kept = (each.recording for each in self._kept_failures if each.recording.id in self._known)
        return tuple(dict.fromkeys((*notes, *(recording.id for recording in (*kept, *self.set_aside)))))

    def is_shared(self, run: Run) -> bool:
        """Whether an open run came by git, so that another branch may seal it too."""
        is_own = run.note is not None and (run.note.branch or None) == self.checkout.note.branch
        return not is_own and bool(note_ids(run.path)) and self.checkout.tracks(run.path)

    def is_named(self, run: Run) -> bool:
        named = self._run_dir or _exported_run()
        return named is not None and named.resolve() == run.path.resolve()

    def _older_recordings(self, wanted: set[str]) -> Iterable[tuple[str, Recording]]:
        for run in self.own_runs if wanted else ():
            record = self.record(run)
            for recording in (*(record.recordings if record else ()), *read_recordings(run.path)):
                if recording.id in wanted:
                    wanted.remove(recording.id)
                    yield recording.id, recording

    def chosen_run(self, given: Path | None) -> Run | None:
        """The run that `--run-dir` or `ROLL_RUN_DIR` names, else the open one. Its folder may be yet to be made."""
        opened = runs.open_run(self.own_runs)
        named = given or _exported_run()
        if named is None:
            return opened
        real = Path(os.path.realpath(named))
        parent = next((parent for parent in self.parents if parent.resolve() == real.parent), None)
        if real.parent == self.old_tree.resolve():
            return opened
        if parent is None or real.name in ("evidence", "screenshots", "notes", "latest", "sign-offs") or real.is_file():
            if given:
                cure = f"Name a folder in {self.card.folder}, or leave --run-dir out."
                raise ProofbookError("RUN_DIR_INVALID", f"not a run of {self.card.id}", cure, path=given)
            return opened
        run = runs.read_run(self.card.id, parent / real.name)
        # The name outlives its run, in a shell that exported it. Going back to that run would revive an old verdict.
        return run if run.kind == "open" and run not in self.elsewhere else opened


def _was_sealed_by_version_1(run: Run, checkout: Checkout) -> bool:
    """It left no note, so once git has taken the rest away, the withheld files look like an open run."""
    if run.kind != "open" or run.note or not run.time or os.path.lexists(f"{run.path}/{manifest.NAME}"):
        return False
    since = run.time.timestamp() - timedelta(days=2).total_seconds()  # its name may be in any zone
    return checkout.has_tracked(run.path / records.NAME, since)


def _exported_run() -> Path | None:
    return Path(name) if (name := os.environ.get("ROLL_RUN_DIR")) else None


def every_recording(layout: Layout, card: Card) -> Iterator[tuple[Path, Recording]]:
    """A quick look through a card's runs, for another card's sake. What is damaged is this card's own error."""
    for parent in layout.run_parents(card.id, card.folder):
        for run in (parent / name for name in runs.run_folders(parent)):
            with suppress(ProofbookError, OSError):
                if os.path.exists(run / records.NAME):
                    yield from ((run, recording) for recording in records.read_recordings(run))
                elif (notes := read_recordings(run)) and not ((note := read_note(run)) and note.finished):
                    yield from ((run, recording) for recording in notes)
