"""`verify`: runs the tests once, attests each card in play from that run, and checks the cards that passed earlier."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from proofbook.checking.findings import finding, listed
from proofbook.errors import ProofbookError
from proofbook.model.evidence import Recording
from proofbook.model.verdict import Finding
from proofbook.site.refresh import refresh_card, refresh_site
from proofbook.steps.attest import attest_card
from proofbook.steps.branch import BranchStatus, branch_status, with_cards
from proofbook.steps.execution import Invocation
from proofbook.steps.in_play import work_in_play
from proofbook.steps.intake import Watch
from proofbook.steps.offer import tell_of_held_documents
from proofbook.steps.recording import RecordRequest, record_cards
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.unwanted import ways_out_of_play


class Verified(Struct, frozen=True):
    status: BranchStatus
    execution: Recording | None = None
    pages: dict[str, Path] = {}  # by card


def verify(before: Snapshot, card_ids: Sequence[str], invocation: Invocation, *, replace: bool = False) -> Verified:
    before.look_ahead()
    before.base.require()
    before.notices.warnings += before.catalog.problems
    named = list(dict.fromkeys(map(before.catalog.find, card_ids)))
    if not (invocation.command or invocation.reports):
        tell_of_held_documents(before)
        return Verified(branch_status(before, named))
    for report in () if invocation.command else invocation.reports:
        if not Watch(report, is_supplied=True).look()[0]:
            raise ProofbookError("REPORT_NOT_FOUND", f"there is no file at {report}", "Run the tests first.")

    work = work_in_play(before, named)
    # The command is told of the first card's run.
    cards = sorted(work.cards, key=lambda card: (card not in named, card.id.upper() not in before.work.in_name))
    request = RecordRequest(invocation, replace=replace, named=frozenset(card.id.upper() for card in named))
    recorded = record_cards(before, cards, request)
    project, execution = recorded.after, recorded.execution
    attested = [attest_card(project, card, recorded.past) for card in work.cards]
    tell_of_held_documents(project)
    if recorded.has_shifted:
        refresh_site(project)
    for each in attested:
        refresh_card(project, each.status, recorded.past, each.page)

    statuses = [each.status for each in attested]
    status = with_cards(project, work, statuses)
    if all(found.decider == "person" for found in status.findings) and (more := list(_faults(project, execution))):
        status = with_cards(project, work, statuses, more)
    project.notices.warnings += ways_out_of_play(project.work, statuses)
    if not (execution.asked or execution.reports):
        project.notices.warn(
            "The command gave no test report, so no card was checked against it. Put {junit} where it takes the "
            "report's path, or name the report with --junit."
        )
    return Verified(status, execution, {each.status.card.id: each.file for each in attested})


def _faults(project: Snapshot, execution: Recording) -> Iterator[Finding]:
    """What is wrong with the run itself, for when no card's findings say so."""
    lacks_report = execution.missing_reports or execution.broken_reports
    if not execution.succeeded or execution.failed_tests or execution.unreported or lacks_report:
        yield finding("suite-failed", "", command=shlex.join(execution.command))
    elif execution.supplied and (changed := project.branch.earlier.code.changed_since(execution.code)):
        yield finding("reports-outdated", "", files=listed(changed))
