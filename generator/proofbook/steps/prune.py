"""Puts aside runs that are both old and surplus, and never one that something still needs."""

import os
from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path

from proofbook.checking import attempts
from proofbook.checking.deciding import standing_rejection
from proofbook.checking.history import History
from proofbook.errors import ProofbookError
from proofbook.model.cards import Card
from proofbook.steps.parallel import is_large, spread
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import status_of
from proofbook.store.card import CardStore
from proofbook.store.locate import Locator
from proofbook.store.recordings import read_recordings
from proofbook.store.removal import put_aside
from proofbook.store.runs import Run, is_surely_run, last_of_version_1, newest_finished, unfollowed
from proofbook.store.writer import card_lock


def prune(
    project: Snapshot, cards: Sequence[Card], keep_latest: int, limit: datetime, *, dry_run: bool
) -> list[tuple[str, str]]:
    """The card and name of each run put aside."""
    history = read_past(project, cards).history
    if is_large(cards):
        history.load()

    def work(batch: Sequence[Card]) -> list[list[Path]]:
        history.read_diffs(batch, patches=False)
        return [one(card) for card in batch]

    def one(card: Card) -> list[Path]:
        with card_lock(project.layout, card, reading=dry_run):
            try:
                store = CardStore(project.layout, card, project.checkout)
                dated = [run for run in store.own_runs if run.time]
                old = [run.path for run in dated[keep_latest:] if run.time and run.time < limit and is_surely_run(run)]
                needed = set(map(os.path.realpath, _needed(project, store, history))) if old else set()
                surplus = [path for path in old if os.path.realpath(path) not in needed]
                lenders = set(_lenders(store, set(surplus))) if surplus else set()
            except (ProofbookError, OSError) as error:
                project.notices.warn(f"{card.id} keeps all its runs, since it cannot be read: {error}")
                return []
            surplus = [path for path in surplus if path not in lenders]
            for path in () if dry_run else surplus:
                put_aside(path)
            return surplus

    outcomes = spread(work, cards, project.notices.warnings)
    return [(card.id, path.name) for card, paths in zip(cards, outcomes, strict=True) for path in paths]


def _needed(project: Snapshot, store: CardStore, history: History) -> Iterator[Path]:
    runs, locator = store.own_runs, Locator(store)
    finished = newest_finished(runs)
    approved = {decision.run for decision in store.decisions if decision.decision == "approved"}
    carried = {recording.id for recording in store.last_record.recordings} if store.last_record else set()
    # The last seals hold the card's recordings, and the last one that passed is its proof whatever has changed since.
    last_seals = [run for run in unfollowed(runs) if run.head] or [run for run in runs if run.head][:1]
    last_pass = next((run for run in runs if run.head and run.head.judgement.is_built), None)
    last_old = last_of_version_1(runs)
    yield store.card.folder / "latest"
    for run in runs:
        waiting = not run.head and any(r.id not in carried for r in read_recordings(run.path))
        if waiting or run.name in approved or run in (finished, *last_seals, last_pass):
            yield run.path
    if rejection := standing_rejection(store.decisions, store.card.id):
        # What it was about is read from its run, and from whether that was the last one of version 1.
        yield from (run.path for run in runs if run.name == rejection.run or run is last_old)
    if passing := _newest_passing(project, store, history):
        yield passing.path
    if store.map:
        yield store.map.path.parent
    cited = [c.path for claim in (store.map.claims if store.map else ()) for c in claim.evidence if c.path]
    cited += [path for recording in attempts.counted(attempts.settled(store.recordings)) for path in recording.hashes]
    for path in dict.fromkeys(cited):
        yield from (found.path for first in (runs[0], finished) if (found := locator.locate(path, first).run))


def _lenders(store: CardStore, surplus: Container[Path]) -> Iterator[Path]:
    """The runs that hold a withheld file for one that stays."""
    locator = Locator(store)
    for run in (run for run in store.own_runs if run.path not in surplus):
        record = store.record(run)
        for exhibit in record.exhibits if record else ():
            if exhibit.sha256 and not os.path.lexists(run.path / exhibit.path):
                yield from (lender.path for lender, _ in islice(locator.copies_of(exhibit), 1))


def _newest_passing(project: Snapshot, store: CardStore, history: History) -> Run | None:
    """Another tool's runs have no record, so they are judged."""
    for run in store.own_runs:
        if run.kind == "unsealed" or (run.head and run.head.judgement.is_built):
            judgement = status_of(project, store, history, run).judgement
            if judgement and judgement.verdict == "pass":
                return run
    return None
