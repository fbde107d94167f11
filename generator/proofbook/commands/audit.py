"""`audit`: checks Done cards against their files again."""

from collections.abc import Sequence

from msgspec import Struct

from proofbook.checking.findings import finding, listed
from proofbook.checking.history import History
from proofbook.checking.merging import SealedWork
from proofbook.checking.status import CardStatus
from proofbook.model.cards import Card
from proofbook.model.verdict import Finding
from proofbook.steps.parallel import Progress
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import survey


class Audited(Struct, frozen=True):
    card: str
    epic: str
    findings: tuple[Finding, ...] = ()
    missing: tuple[str, ...] = ()  # the findings in roll's words, where it has any
    cautions: tuple[Finding, ...] = ()  # what does not count against the card here
    debt: str = ""
    exemption: str = ""
    unsealed: bool = False
    is_card: bool = True  # False for the backlog itself, and for a row that is only named


def audit(project: Snapshot, card_ids: Sequence[str], progress: Progress | None = None) -> list[Audited]:
    catalog = project.catalog
    cards = list(dict.fromkeys(map(catalog.find, card_ids))) or [card for card in catalog.cards if card.state == "done"]
    audited = survey(project, cards, _audited, progress)
    if catalog.problems and not card_ids:
        # A row that could not be read may be a Done card.
        name = project.layout.backlog.name
        unread = tuple(finding("backlog", name, error=problem) for problem in catalog.problems)
        audited.append(Audited(name, "", unread, catalog.problems, is_card=False))
    unknown = (card for card in catalog.cards if card.state == "unknown" and card.status_text) if not card_ids else ()
    return [*audited, *map(_not_understood, unknown)]


def _not_understood(card: Card) -> Audited:
    """Its status may be a team's own word for done. It may as well be `Draft`, so this fails nothing."""
    error = f"Its status, `{card.status_text}`, is no known state, so it was not audited. If it is done, write `Done`."
    return Audited(card.id, card.epic, cautions=(finding("backlog", card.id, error=error),), is_card=False)


def _audited(status: CardStatus, history: History) -> Audited:
    card = status.card
    if card.evidence_debt:
        return Audited(card.id, card.epic, debt=card.status_text)
    findings = list(status.gate_judgement.findings)
    cautions: list[Finding] = []
    if card.state == "done" and status.decision == "rejected":
        findings.append(finding("rejected", card.id))
    if card.state == "done" and (unmerged := _unmerged(status, history)):
        # On a branch, the card is Done in the very change that is yet to be merged.
        (findings if history.mainline.checked_out or unmerged.cause == "work-lost" else cautions).append(unmerged)
    return Audited(
        card.id,
        card.epic,
        tuple(findings),
        tuple(dict.fromkeys(_as_roll_says(card.id, found) for found in findings)),
        tuple(cautions),
        exemption=status.spec.screenshot_exempt if status.spec else "",
        unsealed=bool(status.run and status.run.kind == "unsealed"),
    )


def _unmerged(status: CardStatus, history: History) -> Finding | None:
    card, run, record = status.card, status.run, status.record
    if not status.merged and (commits := history.unmerged(card, record)):
        hashes = listed([commit.hash[:9] for commit in commits])
        return finding("not-merged", card.id, branch=history.mainline.name, commits=hashes)
    lost = SealedWork(card, run, record, history).lost_files() if run and record and record.sealed else ()
    return finding("work-lost", card.id, files=listed(lost)) if lost else None


def _as_roll_says(card: str, found: Finding) -> str:
    if found.cause == "unattested":
        return "report missing"
    if found.criterion and "file" in found.facts:
        return f"{found.criterion} {found.facts['file']}"
    return f"{found.criterion or card} {found.rule}"
