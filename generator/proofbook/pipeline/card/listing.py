"""Cards and runs as lines of a list, for the terminal and the site alike."""

from proofbook.model.pages import Attention, CardLine, RunLine
from proofbook.model.verdict import POSITIVE
from proofbook.pipeline.card.history import History
from proofbook.pipeline.card.standing import Standing, survey
from proofbook.pipeline.context import Context

_STALE_RULES = {"criterion-changed", "code-changed"}


def card_lines(context: Context) -> list[CardLine]:
    return survey(context, context.catalog.cards, card_line)


def runs_of(context: Context, card_id: str | None) -> list[tuple[str, RunLine]]:
    cards = [context.catalog.find(card_id)] if card_id else context.catalog.cards
    found = survey(context, cards, lambda standing, _: (standing.card.id, standing.error, run_lines(standing)))
    context.warnings += [f"{card} cannot be read: {error}" for card, error, _ in found if error]
    return [(card, line) for card, _, lines in found for line in lines]


def card_line(standing: Standing, history: History, href: str = "") -> CardLine:
    card, spec, judgement, run = standing.card, standing.spec, standing.judgement, standing.run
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
        attention=_attention(standing, history),
        problem=standing.error or (judgement.findings[0].rule if judgement and judgement.findings else ""),
        decision=standing.decision,
        delivered=run.time.date().isoformat() if run and run.time else "",
    )


def _attention(standing: Standing, history: History) -> Attention | None:
    card, judgement = standing.card, standing.judgement
    if standing.error:
        return "error"
    if card.state == "cut":
        return None
    if judgement is None:
        return "unattested" if card.state == "done" else None
    if judgement.verdict == "refused":
        return "stale" if {finding.rule for finding in judgement.findings} <= _STALE_RULES else "refused"
    if standing.decision == "rejected":
        return "rejected"
    if card.state == "done" and history.unmerged(card):
        return "not-merged"
    return "awaiting-sign-off" if standing.record and not standing.decision else None


def run_lines(standing: Standing) -> tuple[RunLine, ...]:
    """The newest finished run is given as it is judged now, and earlier ones as they were sealed."""
    decisions = {sign_off.run: sign_off.decision for sign_off in standing.sign_offs}
    lines = []
    for run in standing.runs:
        newest = run is standing.run
        judged = standing.judgement if newest else run.head.judgement if run.head else None
        statuses = [criterion.status for criterion in judged.criteria] if judged else []
        proven = sum(status in POSITIVE for status in statuses)
        decision = standing.decision if newest else decisions.get(run.name)
        lines.append(
            RunLine(run.name, run.time, run.kind, judged.verdict if judged else None, proven, len(statuses), decision)
        )
    return tuple(lines)
