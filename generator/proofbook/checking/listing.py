"""Cards and runs as lines of a list, for the terminal and the site alike."""

from proofbook.checking.deciding import in_order
from proofbook.checking.history import History
from proofbook.checking.status import CardStatus
from proofbook.model.pages import Attention, CardLine, RunLine
from proofbook.model.verdict import POSITIVE

_STALE_RULES = {"criterion-changed", "code-changed"}


def card_line(status: CardStatus, history: History, href: str = "") -> CardLine:
    card, spec, judgement, run = status.card, status.spec, status.judgement, status.run
    return CardLine(
        id=card.id,
        title=card.title or (spec.title if spec else ""),
        epic=card.epic,
        state=card.state,
        href=href,
        verdict=judgement.verdict if judgement else None,
        unsealed=bool(run and run.kind == "unsealed"),
        criteria=tuple(criterion.text for criterion in spec.criteria) if spec else (),
        proven=judgement.proven if judgement else 0,
        attention=_attention(status, history),
        problem=status.error or (judgement.findings[0].rule if judgement and judgement.findings else ""),
        decision=status.decision,
        rejection=status.rejection,
        delivered=run.time.date().isoformat() if run and run.time else "",
        awaits_person=bool(judgement and judgement.awaits_person),
        earlier=status.earlier,
    )


def _attention(status: CardStatus, history: History) -> Attention | None:
    card, judgement = status.card, status.judgement
    if status.error:
        return "error"
    if card.state == "cut":
        return None
    if judgement is None:
        return "unattested" if card.state == "done" else None
    if status.earlier and status.earlier.state == "regressed":
        return "regressed"
    if rules := {finding.rule for finding in judgement.findings if finding.decider == "builder"}:
        return "stale" if rules <= _STALE_RULES else "refused"
    if status.decision == "rejected":
        return "rejected"
    if judgement.awaits_person:
        return "needs-person"
    if card.state == "done" and not status.merged and history.unmerged(card, status.record):
        return "not-merged"
    return "awaiting-sign-off" if status.record_hash and not status.decision else None


def run_lines(status: CardStatus) -> tuple[RunLine, ...]:
    """The newest finished run is given as it is judged now, and earlier ones as they were sealed."""
    decisions = {sign_off.run: sign_off.decision for sign_off in in_order(status.sign_offs)}
    lines = []
    for run in status.runs:
        newest = run is status.run
        judged = status.judgement if newest else run.head.judgement if run.head else None
        statuses = [criterion.status for criterion in judged.criteria] if judged else []
        proven = sum(each in POSITIVE for each in statuses)
        decision = status.decision if newest else decisions.get(run.name)
        verdict, awaits_person = (judged.verdict, judged.awaits_person) if judged else (None, False)
        lines.append(RunLine(run.name, run.time, run.kind, verdict, proven, len(statuses), decision, awaits_person))
    return tuple(lines)
