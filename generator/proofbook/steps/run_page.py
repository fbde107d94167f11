"""Makes a sealed run's review page again, as the run is judged now."""

from pathlib import Path

from proofbook import files
from proofbook.checking.status import CardStatus
from proofbook.render.review import review_page
from proofbook.steps import pages
from proofbook.steps.offer import offer_stores
from proofbook.steps.past import Past
from proofbook.steps.snapshot import Snapshot, theme_of
from proofbook.store.runs import page_names
from proofbook.store.writer import writing


def renew_page(project: Snapshot, status: CardStatus, past: Past) -> Path | None:
    """Gives the page. One that was sealed with its run stays as it is."""
    assert status.record and status.run
    page = status.run.path / page_names(status.card.id)[0]
    try:
        return page if status.record.page and page.is_file() else _made_again(project, status, past, page)
    except OSError as error:
        project.notices.warn(f"The run's page could not be written: {error}")
        return page if page.is_file() else None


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
        offer_stores(project, [writer.store])
    return path
