"""`approve`, `reject` and `runs`."""

from typing import TYPE_CHECKING

import click

from proofbook.cli.output import (
    answer,
    base_option,
    card_argument,
    example,
    is_at_terminal,
    json_option,
    layout,
    project,
    say,
    warnings,
)
from proofbook.cli.verdicts import (
    badge,
    judgement_json,
    show_earlier,
    show_findings,
    show_judgement,
    show_sign_offs,
    sign_off_json,
    verdict_word,
)
from proofbook.errors import shown_path

if TYPE_CHECKING:
    from proofbook.commands.decide import Decided
    from proofbook.model.review import Actor, Decision


_OBSTACLES = {
    "refused": "cannot be approved:",
    "needs-person": "waits for a person, who must run this at a terminal or use `proofbook view`:",
    "needs-signature": "needs --sign, with a key that the base's .roll/reviewers lists:",
    "rejected-by-person": "was rejected by a person. Change the work, or ask them to decide again.",
}


def _decision_command(name: str, decision: "Decision", summary: str, note: str) -> click.Command:
    @click.command(
        name, help=summary, epilog=example(f'proofbook {name} US-CART-001 --note "{note}"', f"proofbook {name} --sign")
    )
    @click.argument("card", metavar="[ID]", required=False)
    @click.option("--actor", type=click.Choice(["human", "agent"]), help="Default: human at a terminal, else agent.")
    @click.option("--note", default="", metavar="TEXT", help="Shown with the decision.")
    @click.option("--sign", is_flag=True, help="Sign it with the SSH key that git's user.signingkey names.")
    @click.option("--run", metavar="RUN", help="Fail unless this run is still the newest.")
    @base_option
    @json_option
    def command(
        card: str | None, actor: "Actor | None", note: str, sign: bool, run: str | None, base: str, as_json: bool
    ) -> int:
        from proofbook.commands.decide import DecisionRequest, decide, decide_branch

        if card is None and run:
            raise click.UsageError("--run needs the card's id")
        who: Actor = actor or ("human" if sign or is_at_terminal() else "agent")
        request, snapshot = DecisionRequest(decision, who, is_at_terminal(), note, sign), project(base=base)
        decided = decide_branch(snapshot, request) if card is None else [decide(snapshot, card, request, run)]
        if not as_json:
            for each in decided:
                _show_decided(each)
            if any(each.sign_off for each in decided):
                say(("Other clones get the decision once it is committed on this branch.", "dim"))
        elif card is None:
            own = next((_decided_json(each) for each in decided if each.is_branch), None)
            answer({"branch": own, "cards": [_decided_json(each) for each in decided if not each.is_branch]})
        else:
            answer(_decided_json(decided[0]))
        return 1 if any(each.obstacle for each in decided) else 0

    return command


approve_command = _decision_command(
    "approve",
    "approved",
    "Approve a card, or with no id this branch.\n\nIt is judged again; if the approval cannot stand, the exit is 1.",
    "checked on staging",
)
reject_command = _decision_command(
    "reject", "rejected", "Reject a card, or with no id this branch.", "the total is cut off"
)


def _decided_json(decided: "Decided") -> dict[str, object]:
    named = {"name": decided.subject} if decided.is_branch else {"card": decided.subject, "run": decided.run}
    made = {
        "decision": decided.sign_off.decision if decided.sign_off else None,
        "signOff": sign_off_json(decided.sign_off),
    }
    return {**named, **made, "obstacle": decided.obstacle or None, **judgement_json(decided.judgement)}


def _show_decided(decided: "Decided") -> None:
    judgement = decided.judgement
    if decided.sign_off is None:
        word = verdict_word("refused", judgement.awaits_person)
        say(badge(word), f"  {decided.subject} {_OBSTACLES[decided.obstacle]}")
        show_findings(judgement.findings)
        return
    show_sign_offs([decided.sign_off])
    for finding in decided.sign_off.answers if decided.sign_off.by_person else ():
        say(("  agreed: ", "dim"), f"{finding.criterion} " if finding.criterion else "", finding.message)


@click.group(
    "runs", epilog=example("proofbook runs list US-CART-001", "proofbook runs wait US-CART-001 --timeout 3600")
)
def runs_command() -> None:
    """List runs, show one, or wait for a sign-off."""


@runs_command.command("list", epilog=example("proofbook runs list", "proofbook runs list US-CART-001"))
@click.argument("card", metavar="[ID]", required=False)
@json_option
def list_command(card: str | None, as_json: bool) -> int:
    """List one card's runs, or every card's, newest first."""
    from proofbook.commands.runs import list_runs

    lines = list_runs(project(), card)
    if as_json:
        keys = ("time", "kind", "verdict", "proven", "criteria", "decision")
        answer({"runs": [{"card": c, "run": run.name, **{key: getattr(run, key) for key in keys}} for c, run in lines]})
        return 0
    cards, names = (
        max((len(text) for text in texts), default=0) for texts in ([c for c, _ in lines], [r.name for _, r in lines])
    )
    for name, run in lines:
        proven = f"{run.proven}/{run.criteria}" if run.criteria else ""
        say(
            f"{name:{cards}}  {run.name:{names}}  {run.kind:8}  ",
            badge(verdict_word(run.verdict or "", run.awaits_person), 12),
            f"  {proven:7} {run.decision or ''}",
        )
    if not lines:
        say("There are no runs.")
    return 0


@runs_command.command("show", epilog=example("proofbook runs show US-CART-001"))
@card_argument
@click.argument("run", required=False)
@json_option
def show_command(card: str, run: str | None, as_json: bool) -> int:
    """Show a run as it is judged now, with its sign-offs. Default: the newest."""
    from proofbook.commands.runs import show_run

    status, page = show_run(project(), card, run)
    review = status.record
    assert review
    if as_json:
        named = {"card": review.card, "run": review.run, "page": page, "sealed": review.sealed}
        decided = {
            "outgrown": status.outgrown,
            "decision": status.decision,
            "signOffs": [*map(sign_off_json, status.decisions)],
        }
        answer({**named, **judgement_json(review.judgement), **decided, "evidence": review.exhibits})
        return 0
    show_judgement(review.card, review.title, review.judgement)
    remark = "; it passed when sealed" if status.outgrown else "" if review.sealed else "; unsealed"
    say(("Run       ", "dim"), f"{review.run}{remark}")
    if page:
        say(("Page      ", "dim"), shown_path(page))
    show_sign_offs(status.decisions, status.rejection)
    show_earlier([status.earlier] if status.earlier and status.earlier.is_harmed else [])
    return 0


@runs_command.command("wait", epilog=example("proofbook runs wait US-CART-001 --timeout 3600"))
@card_argument
@click.option("--timeout", type=click.FloatRange(min=0), default=1800, metavar="SECONDS", help="Default: 1800.")
@json_option
def wait_command(card: str, timeout: float, as_json: bool) -> int:
    """Wait for a decision on the card's newest run.

    Exits 0 if it is approved, 1 if it is rejected or refused, and 2 when the time is up.
    """
    from proofbook.commands.runs import wait

    status = wait(layout(), warnings, card, timeout)
    assert status.record
    review, sign_off = status.record, status.decisions[-1] if status.decision else None
    if as_json:
        named = {"card": review.card, "run": review.run, "verdict": review.judgement.verdict}
        answer({**named, "decision": status.decision, "signOff": sign_off_json(sign_off)})
    elif sign_off:
        show_sign_offs([sign_off])
    else:
        say(badge("refused"), f"  {review.card} cannot be approved, so there is nothing to wait for.")
    return 0 if status.decision == "approved" else 1
