"""`attest`: seals one card's run, and brings the archive up to date with it."""

from collections.abc import Sequence
from pathlib import Path

from proofbook.site.refresh import refresh_card
from proofbook.steps import env_files
from proofbook.steps.attest import Attested, attest_card
from proofbook.steps.offer import offer_the_rest, tell_of_held_documents
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import Snapshot


def attest(project: Snapshot, card_id: str, run_dir: Path | None = None, traces: Sequence[Path] = ()) -> Attested:
    # git answers these while the backlog is read and the template engine loads.
    project.look_ahead()
    project.offerer.look_ahead()
    project.repo.ahead(*env_files.listing_command(project.repo))
    if project.repo.head:
        project.repo.ahead(*project.tree.worktree.listing_command(project.repo.head))
    card = project.catalog.find(card_id)
    past = read_past(project, [card])
    project.theme.load()
    attested = attest_card(project, card, past, run_dir, traces)
    offer_the_rest(project, [card])
    tell_of_held_documents(project)
    refresh_card(project, attested.status, past, attested.page)
    return attested
