"""`verify`."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from proofbook.cli.output import answer, base_option, example, json_option, lang_option, project, say
from proofbook.cli.verdicts import (
    badge,
    finding_json,
    judgement_json,
    one_line,
    show_earlier,
    show_findings,
    show_judgement,
    show_sign_offs,
    show_words,
    sign_off_json,
    verdict_word,
)
from proofbook.errors import shown_path

if TYPE_CHECKING:
    from proofbook.commands.verify import Verified
    from proofbook.model.settings import Language

_MOST_LOOSE = 5
_MOST_WEAKENED = 10
_WORDS = "proofbook.command"


class _WithCommand(click.Command):
    """Ids come before `--` and the command after it, which one list of arguments could not tell apart."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[_WORDS] = args[end + 1 :]
        if end < len(args) and not ctx.meta[_WORDS]:
            raise click.UsageError("there is no command after --", ctx)
        return super().parse_args(ctx, args[:end])


@click.command(
    "verify",
    cls=_WithCommand,
    epilog=example(
        "proofbook verify -- pytest",
        "proofbook verify -- npx vitest run --reporter=junit --outputFile={junit}",
        "proofbook verify --junit build/test-results -- ./gradlew test",
    ),
)
@click.argument("cards", metavar="[ID]... [-- COMMAND...]", nargs=-1)
@base_option
@click.option("--junit", "reports", multiple=True, metavar="PATH", help="A test report, folder or glob.")
@click.option("--replace", is_flag=True, help="Set aside the other commands recorded for the same criteria.")
@lang_option
@json_option
@click.pass_context
def verify_command(
    context: click.Context,
    cards: tuple[str, ...],
    base: str,
    reports: tuple[str, ...],
    replace: bool,
    language: "Language | None",
    as_json: bool,
) -> int:
    """Run the tests once, attest this branch's cards, and check earlier ones.

    Without a command the reports are taken as they are; with neither, it only judges.
    Exits 1 if anything is refused or rejected, or the command failed.
    """
    from proofbook.commands.verify import verify
    from proofbook.steps.execution import Invocation

    invocation = Invocation(context.meta[_WORDS], reports, to_stderr=True)
    verified = verify(project(language, base), cards, invocation, replace=replace)
    (_answer if as_json else _show)(verified)
    if verified.execution and verified.execution.exit_code is None:
        return 130
    return 1 if verified.status.verdict == "refused" else 0


def _answer(verified: "Verified") -> None:
    status = verified.status
    cards = [
        {
            "card": each.card.id,
            "run": each.run.name if each.run else None,
            "page": verified.pages.get(each.card.id),
            **judgement_json(each.gate_judgement),
            "decision": each.decision,
            "rejection": sign_off_json(each.rejection),
        }
        for each in status.cards
    ]
    answer(
        {
            "verdict": status.verdict,
            "awaitsPerson": status.awaits_person,
            "base": status.base.name if status.base else None,
            "findings": [finding_json(finding) for finding in status.judgement.findings],
            "decision": status.decision,
            "rejection": sign_off_json(status.rejection),
            "cards": cards,
            "earlier": [{"card": card.card, "state": card.state, "tests": card.tests} for card in status.earlier],
            "weakened": [{"file": test.path, "test": test.name, "change": test.kind} for test in status.weakened],
            "loose": [{"hash": commit.hash, "subject": commit.subject} for commit in status.loose],
        }
    )


def _show(verified: "Verified") -> None:
    status = verified.status
    for each in status.cards:
        show_judgement(each.card.id, each.record.title if each.record else each.card.title, each.gate_judgement)
        show_sign_offs(each.decisions[-1:] if each.decision == "rejected" else (), each.rejection)
        if page := verified.pages.get(each.card.id):
            say(("Page      ", "dim"), shown_path(page))
        say()
    if not status.cards:
        say("No card is in play. A card is, once its id is in the branch's name or in a commit's message.")
    show_findings(status.judgement.findings)
    show_words(status.judgement)
    show_sign_offs(status.sign_offs[-1:] if status.decision == "rejected" else (), status.rejection)
    show_earlier([card for card in status.earlier if card.is_harmed])
    if status.earlier:
        say(("Earlier   ", "dim"), _counted([card.state for card in status.earlier]))
    for test in status.weakened[:_MOST_WEAKENED]:
        say(("Old test  ", "dim"), (f"{test.kind:9}", "bold"), f"{one_line(test.name)}  {one_line(test.path)}")
    if unnamed := status.weakened[_MOST_WEAKENED:]:
        say(("Old test  ", "dim"), f"and {_counted([test.kind for test in unnamed])}; `proofbook share` names them")
    for commit in status.loose[:_MOST_LOOSE]:
        say(("Loose     ", "dim"), f"{commit.hash[:9]}  {one_line(commit.subject)}")
    if more := status.loose[_MOST_LOOSE:]:
        say(("Loose     ", "dim"), f"and {len(more)} more")
    word = "rejected" if status.is_rejected else verdict_word(status.verdict, status.awaits_person)
    say(badge(word), f"  {status.base.branch or 'HEAD'}, compared with {status.base.name}" if status.base else "")


def _counted(states: Sequence[str]) -> str:
    return ", ".join(f"{count} {state}" for state, count in sorted(Counter(states).items()))
