"""How the cards that passed earlier have fared in the latest runs of the tests. This stays out of git."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.branch import CardOutcome, Held
from proofbook.model.change import CodeState
from proofbook.model.review import RunRecord
from proofbook.project.layout import Layout
from proofbook.store.branches import Checkout
from proofbook.store.ignoring import RunNote

MOST_BRANCHES = 12  # beside those on which a card has regressed
MOST_BYTES = 256 * files.MB


class BranchOutcomes(Struct, frozen=True):
    code: CodeState | None = None  # that the tests ran on
    cards: dict[str, CardOutcome] = {}  # by id in upper case
    absorbed: tuple[str, ...] = ()  # the runs whose regressions are among these, or have been mended
    failed: dict[str, str] = {}  # on that code, in runs for no card: a test's full name -> the command
    left_out: dict[str, str] = {}  # likewise on earlier code, or before a card came into play, and not run since

    def with_sealed(self, records: Iterable[RunRecord]) -> "BranchOutcomes":
        """With the regressions that runs of the branch tell of, since those may have been made in another clone."""
        cards, new = dict(self.cards), [r for r in records if r.regressions and r.run not in self.absorbed]
        for told in (told for record in new for told in record.regressions):
            known = cards.get(key := told.card.upper(), told)
            cards[key] = replace(known, failures=tuple({t.key: t for t in (*told.failures, *known.failures)}.values()))
        return replace(self, cards=cards, absorbed=(*self.absorbed, *(record.run for record in new)))


class _Entry(Struct, frozen=True):
    note: RunNote
    has_failures: bool
    outcomes: msgspec.Raw  # read for one branch only


class _File(Struct, frozen=True):
    branches: tuple[_Entry, ...] = ()  # the last to be written comes first
    held: dict[str, Held] = {}
    failed_at: dict[str, tuple[str, ...]] = {}  # a commit of the base -> the full names of the tests that fail there


class OutcomeStore:
    def __init__(self, layout: Layout, checkout: Checkout, sealed: Callable[[], Iterable[RunRecord]]) -> None:
        """`sealed` gives the last record of each card that the branch works on."""
        self._sealed = sealed
        self._cache, self._checkout, self._path = layout.cache, checkout, layout.cache / "outcomes.json"

    @property
    def held(self) -> dict[str, Held]:
        return self._file.held

    @cached_property
    def current(self) -> BranchOutcomes:
        """This branch's. One that has none yet takes over those of the branch that it was started from."""
        entries = self._file.branches
        found = next((entry for entry in entries if entry.note.branch == self._checkout.note.branch), None)
        if found is None and any(entry.has_failures for entry in entries):
            named = (entry for entry in entries if entry.note.branch)
            found = next((entry for entry in named if self._checkout.continues(entry.note, self._path)), None)
        own = msgspec.json.decode(found.outcomes, type=BranchOutcomes) if found else BranchOutcomes()
        return own.with_sealed(self._sealed())

    @contextmanager
    def locked(self) -> Iterator["OutcomeStore"]:
        """Read afresh, since another suite may have ended in the meantime."""
        with files.locked(self._cache, "outcomes", self._path):
            for name in ("_file", "current"):
                vars(self).pop(name, None)
            yield self

    def save(self, outcomes: BranchOutcomes, now: Held) -> None:
        held = {key: now for key, outcome in outcomes.cards.items() if outcome.holds}
        note, has_failures = self._checkout.note, any(outcome.failures for outcome in outcomes.cards.values())
        others = (entry for entry in self._file.branches if entry.note.branch != note.branch)
        kept = (entry for n, entry in enumerate(others, 1) if n < MOST_BRANCHES or entry.has_failures)
        own = _Entry(note, has_failures, msgspec.Raw(msgspec.json.encode(outcomes)))
        self.current = outcomes
        self._write(replace(self._file, branches=(own, *kept), held=self.held | held))

    def failed_at(self, commit: str) -> tuple[str, ...]:
        return self._file.failed_at.get(commit, ())

    def save_failed_at(self, commit: str, tests: Iterable[str]) -> None:
        others = [each for each in self._file.failed_at.items() if each[0] != commit][-MOST_BRANCHES:]
        self._write(replace(self._file, failed_at=dict([*others, (commit, tuple(sorted(tests)))])))

    def _write(self, file: _File) -> None:
        self._file = file
        files.write(self._path, msgspec.json.encode(file))

    @cached_property
    def _file(self) -> _File:
        try:
            return msgspec.json.decode(files.read_bytes(self._path, MOST_BYTES), type=_File)
        except (FileNotFoundError, NotADirectoryError):
            return _File()
        except msgspec.MsgspecError as error:
            cure = "Remove it, and run the tests again with `proofbook verify`."
            raise ProofbookError("OUTCOMES_INVALID", f"damaged: {error}", cure, path=self._path) from None
