"""`runs list`, `runs show` and `runs wait`."""

import time
from pathlib import Path

from proofbook import files
from proofbook.checking.listing import run_lines
from proofbook.checking.status import CardStatus
from proofbook.errors import ProofbookError
from proofbook.model.pages import RunLine
from proofbook.project.layout import Layout
from proofbook.render.review import review_page
from proofbook.stamps import state_of
from proofbook.steps import pages
from proofbook.steps.past import Past
from proofbook.steps.snapshot import Snapshot, take_snapshot, theme_of
from proofbook.steps.survey import look_up, no_finished_run, survey
from proofbook.store.runs import page_names
from proofbook.store.writer import writing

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
    if not status.record_hash:
        return status, None
    page = status.run.path / page_names(status.card.id)[0]
    try:
        return status, page if status.record.page and page.is_file() else _made_again(project, status, past, page)
    except OSError as error:
        project.notices.warn(f"The run's page could not be written: {error}")
        return status, page if page.is_file() else None


def _made_again(project: Snapshot, status: CardStatus, past: Past, path: Path) -> Path:
    assert status.record
    cleared = pages.clearance_for(status.record, past.activity, project.gate.decide)
    page = pages.kept_with_run(pages.page_record(project, status, cleared, past.activity))
    theme = theme_of(project.layout, status.record.language)
    html = review_page(theme, project.masker.clear(page)).encode(errors="replace")
    project.gate.log_use(cleared, "runs show", [status.card.id])
    if status.record.page:
        # A page that was sealed with its run cannot be made again under its own name.
        path = files.self_ignoring(project.layout.cache) / "pages" / path.parent.name / path.name
        files.write(path, html)
        return path
    with writing(project.layout, status.card, project.checkout) as writer:
        writer.write_pages(path.parent, html)
        project.offerer.offer_cards([writer.store])
    return path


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
