"""`runs list`, `runs show` and `runs wait`."""

import time
from pathlib import Path

from proofbook.checking.listing import run_lines
from proofbook.checking.status import CardStatus
from proofbook.errors import ProofbookError
from proofbook.model.pages import RunLine
from proofbook.project.layout import Layout
from proofbook.stamps import state_of
from proofbook.steps.run_page import renew_page
from proofbook.steps.snapshot import Snapshot, take_snapshot
from proofbook.steps.survey import look_up, no_finished_run, survey

_POLL_SECONDS = 0.2


def list_runs(project: Snapshot, card_id: str | None) -> list[tuple[str, RunLine]]:
    cards = [project.catalog.find(card_id)] if card_id else project.catalog.cards
    found = survey(project, cards, lambda status, _: (status.card.id, status.error, run_lines(status)))
    project.notices.warnings += [f"{card} cannot be read: {error}" for card, error, _ in found if error]
    return [(card, line) for card, _, lines in found for line in lines]


def show_run(project: Snapshot, card_id: str, run_name: str | None) -> tuple[CardStatus, Path | None]:
    """The run as it is judged now, and its page. Another tool's page would show another verdict, so it has none."""
    status, past = look_up(project, card_id, run_name)
    if status.record is None or status.run is None:
        raise no_finished_run(status.card)
    return status, renew_page(project, status, past) if status.record_hash else None


def wait(layout: Layout, warnings: list[str], card_id: str, seconds: float) -> CardStatus:
    """Until the newest run has a decision, or is refused and so cannot be approved."""
    card, deadline, seen = take_snapshot(layout, warnings).catalog.find(card_id), time.monotonic() + seconds, ""
    while True:
        if (state := state_of(layout.run_parents(card.id, card.folder))) != seen:
            seen, (status, _) = state, look_up(take_snapshot(layout, warnings), card_id)
            judged = status.judgement
            if status.decision or (judged and judged.verdict == "refused" and not judged.awaits_person):
                return status
        if time.monotonic() >= deadline:
            cure = f"Ask for `proofbook approve {card.id}`, or wait again with a longer --timeout."
            raise ProofbookError("WAIT_TIMEOUT", f"{card.id} had no decision within {seconds:g} s", cure)
        time.sleep(_POLL_SECONDS)
