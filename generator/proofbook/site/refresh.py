"""What follows an attest or a sign-off."""

from proofbook.checking.status import CardStatus
from proofbook.errors import ProofbookError
from proofbook.model.pages import ReviewPage
from proofbook.sources.index import write_index
from proofbook.steps.past import Past
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import status_of
from proofbook.store.card import CardStore
from proofbook.store.runs import newest_finished


def refresh_site(project: Snapshot) -> None:
    """After something that changes many cards' verdicts, if there is a default site."""
    out = project.layout.site.resolve()
    try:
        if (out / "index.html").exists():
            from proofbook.site.builder import SiteBuilder, site_lock

            with site_lock(project, out):
                SiteBuilder(project, out, project.gate.decide).again()
    except (ProofbookError, OSError) as error:
        project.notices.warn(f"The site could not be refreshed: {error}")


def refresh_card(project: Snapshot, status: CardStatus, past: Past, page: ReviewPage | None = None) -> None:
    """As far as it can, update the index, and in the default site one card and the pages that list it.

    `page` is the record of the card's review page, where that has just been made.
    """
    out = project.layout.site.resolve()
    try:
        project.generated.ignore()
        write_index(project.layout, project.catalog.index_entries, project.generated.may_write)
        if (out / "index.html").exists() and status.card.id.upper() in project.catalog.ids:
            from proofbook.site.builder import SiteBuilder, site_lock

            with site_lock(project, out):
                store = CardStore(project.layout, status.card, project.checkout)
                if (newest_finished(store.runs), len(store.decisions)) != (status.run, len(status.sign_offs)):
                    # Another command has come in between, and the site must not go back to what was before it.
                    status, page = status_of(project, store, past.history), None
                SiteBuilder(project, out, project.gate.decide).one(status, past, page)
    except (ProofbookError, OSError) as error:
        project.notices.warn(f"The index or the site could not be refreshed: {error}")
