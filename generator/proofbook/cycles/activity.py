"""The loop's activity, for drafting, for review pages and for the site."""

import hashlib
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from proofbook.cycles.cycle import Background, CycleReading, reported_commits
from proofbook.cycles.notes import by_card, notes_in, read_notes
from proofbook.cycles.runtime import runtime_of
from proofbook.cycles.trails import Sorter, Trail
from proofbook.git.base import BaseBranch
from proofbook.git.history import Mainline
from proofbook.git.repo import Repo
from proofbook.model.activity import Cost, Cycle, Note, Process, Signal
from proofbook.model.cards import Card, Spec
from proofbook.model.change import Commit
from proofbook.model.evidence import Recording
from proofbook.privacy.masking import Masker
from proofbook.project.layout import Layout
from proofbook.sources.catalog import Catalog

PROCESS_CYCLES = 5  # the newest of a card, on its review page
PROCESS_SIGNALS = 80  # of each of them
PROCESS_NOTES = 10
PAGE_SIGNALS = 1_000  # on a cycle's own page
MATCHED_TEXTS = 500

_PLAIN_ID = re.compile(r"[a-z0-9]{1,20}(?:-[a-z0-9]{1,20}){1,4}")


class Backgrounds:
    """What cards and git can add to the loop's files. Git is asked only when those leave a merge in doubt."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    def of(self, card: Card | None, spec: Spec | None, commits: Sequence[Commit]) -> Background:
        estimate = (spec and spec.estimate_minutes) or (card and card.estimate_minutes) or None
        return Background(estimate, commits, self._merged)

    def _merged(self, commits: Sequence[Commit]) -> bool:
        return not self._repo.unknown and bool(self._mainline.name) and not self._mainline.unmerged(commits)

    @cached_property
    def _mainline(self) -> Mainline:
        return Mainline(self._repo, BaseBranch(self._repo))


class Activity:
    """The cycles of the given cards, or of the whole project, read once."""

    def __init__(
        self, layout: Layout, catalog: Catalog, repo: Repo, masker: Masker, card_ids: Collection[str] | None = None
    ) -> None:
        self._layout, self._catalog, self._masker = layout, catalog, masker
        self._backgrounds = Backgrounds(repo)
        self._runtime = runtime_of(layout)
        self._trails = Sorter(cards=card_ids).read(self._runtime).trails
        self._by_card: dict[str, list[Trail]] = defaultdict(list)
        for trail in self._trails.values():
            for card in trail.cards:
                self._by_card[card].append(trail)
        self._recent: tuple[str, list[CycleReading]] = ("", [])

    def commit_hashes(self, card_id: str) -> tuple[str, ...]:
        trails = self._by_card.get(card_id.upper(), ())
        return tuple(dict.fromkeys(commit for trail in trails for commit in reported_commits(trail)))

    def signals(self, card_id: str) -> tuple[str, ...]:
        """Summaries of the card's tests, steps and commits."""
        texts = dict.fromkeys(text for reading in self._readings(card_id) for text in reading.texts if text)
        return tuple(texts)[-MATCHED_TEXTS:]

    def has_transcripts(self, card_id: str | None) -> bool:
        """Whether `transcripts` changes what is shown of this card's cycles, or (None) of those of no known card."""
        readings = self._readings(card_id) if card_id else map(self._read, self._owned.get("", ()))
        return any(reading.has_transcripts for reading in readings)

    def process(
        self,
        card: Card,
        spec: Spec | None,
        commits: Sequence[Commit],
        recordings: Sequence[Recording],
        *,
        transcripts: bool,
    ) -> Process | None:
        known = self._backgrounds.of(card, spec, commits)
        cycles = [reading.cycle(known, transcripts=transcripts) for reading in self._readings(card.id)]
        cycles.sort(key=lambda cycle: cycle.line.order, reverse=True)
        notes = self._notes(card)
        timeline = [] if cycles else _timeline(commits, recordings)
        if not (cycles or notes or timeline):
            return None
        return Process(
            cycles=tuple(self._for_page(_unalerted(cycle), PROCESS_SIGNALS) for cycle in cycles[:PROCESS_CYCLES]),
            earlier_cycles=len(cycles[PROCESS_CYCLES:]),
            costs=Cost.totals(cycle.line.cost for cycle in cycles),
            uncosted=sum(cycle.line.cost.amount is None for cycle in cycles),
            timeline=tuple(timeline[-PROCESS_SIGNALS:]),
            cut=len(timeline) > PROCESS_SIGNALS,
            notes=tuple(notes[:PROCESS_NOTES]),
            regression=_regression(cycles, notes),
        )

    def digests(self) -> dict[str, str]:
        """Upper-case card id (or "" for no known card) -> a digest of all activity outside its folder."""
        found = {}
        for card, name in (("", ""), *((entry.id.upper(), entry.id) for entry in self._catalog.listing)):
            trails = self._by_card.get(card, ()) if card else self._owned.get("", ())
            notes = self._notes_elsewhere(name) if card else []
            if trails or notes:
                digest = hashlib.sha256()
                paths = [path for trail in trails for path in self._runtime.files_of(trail.id)]
                for path in (*paths, *notes):
                    status = path.stat()
                    digest.update(f"{path.name!r} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode())
                for trail in trails:
                    digest.update(msgspec.json.encode([trail.id, self._owner(trail), trail.row, trail.delivery]))
                    digest.update(b"\n".join(trail.lines))
                found[card] = digest.hexdigest()
        return found

    def owned_cycles(
        self, card: Card | None, spec: Spec | None, commits: Sequence[Commit], *, transcripts: bool
    ) -> list[Cycle]:
        """The cycles whose pages are made with this card's, or (None) those of no known card."""
        known = self._backgrounds.of(card, spec, commits)
        read = {reading.id: reading for reading in self._readings(card.id)} if card else {}
        readings = (
            read.get(trail.id) or self._read(trail) for trail in self._owned.get(card.id.upper() if card else "", ())
        )
        return [self._for_page(reading.cycle(known, transcripts=transcripts), PAGE_SIGNALS) for reading in readings]

    def _readings(self, card_id: str) -> list[CycleReading]:
        """Those of one card are kept, since a card's steps follow each other."""
        card = card_id.upper()
        if self._recent[0] != card:
            self._recent = card, [self._read(trail) for trail in self._by_card.get(card, ())]
        return self._recent[1]

    def _read(self, trail: Trail) -> CycleReading:
        return CycleReading(self._runtime, trail)

    def _owner(self, trail: Trail) -> str:
        """Of the cards that a cycle built, the one that its page is made with."""
        return next((card for card in trail.cards if card in self._catalog.ids), "")

    @cached_property
    def _owned(self) -> dict[str, list[Trail]]:
        owned = defaultdict(list)
        for trail in self._trails.values():
            owned[self._owner(trail)].append(trail)
        return owned

    def _for_page(self, cycle: Cycle, limit: int) -> Cycle:
        name = cycle.line.id
        if not _PLAIN_ID.fullmatch(name) or self._masker.mask(name) != name:
            name = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]
        return replace(cycle.shortened(limit), line=replace(cycle.line, href=f"cycles/{name}.html"))

    def _notes(self, card: Card) -> list[Note]:
        return read_notes(notes_in(card.folder / "notes") or self._notes_elsewhere(card.id), card.id)

    def _notes_elsewhere(self, card: str) -> list[Path]:
        layout = self._layout
        in_issue = notes_in(layout.root / "issues" / card / "notes") if layout.workspace else []
        return in_issue or self._shared_notes.get(card.upper(), [])

    @cached_property
    def _shared_notes(self) -> dict[str, list[Path]]:
        return by_card(notes_in(self._layout.roll / "notes"))


def _unalerted(cycle: Cycle) -> Cycle:
    """An alert may speak of other cards, and a review page is sent to people who should see only one."""
    return replace(cycle, signals=tuple(signal for signal in cycle.signals if signal.kind != "alert"))


def _timeline(commits: Sequence[Commit], recordings: Sequence[Recording]) -> list[Signal]:
    signals = [
        Signal(c.time * 1000, "", "build", "commit", "A", "", ref=c.hash[:9], event="cycle:tcr", subject=c.subject)
        for c in commits
    ]
    for recording in recordings:
        result = "pass" if recording.succeeded else "fail"
        started, command = round(recording.started.timestamp() * 1000), shlex.join(recording.command)
        signals.append(Signal(started, "", "build", "test", "A", "", result, event=f"record {result}", subject=command))
    return sorted(signals, key=lambda signal: signal.ts)


def _regression(cycles: Sequence[Cycle], notes: Sequence[Note]) -> Note | None:
    scores = [note for note in notes if note.independent]
    for cycle in cycles:
        if role := cycle.cast.accepted:
            scores.append(Note(role.score, role.verdict, role.agent or "", role.ts or cycle.line.last_activity, True))
    newest = max(scores, key=lambda note: (note.time or 0, note.verdict == "regression"), default=None)
    return newest if newest and newest.verdict == "regression" else None
