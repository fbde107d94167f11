"""`open`, `record`, `draft`, `confirm` and `attest`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from proofbook.cli.output import (
    answer,
    base_option,
    card_argument,
    example,
    is_at_terminal,
    json_option,
    lang_option,
    project,
    say,
    warn,
)
from proofbook.cli.verdicts import (
    badge,
    judgement_json,
    one_line,
    pictures_json,
    pictures_text,
    show_earlier,
    show_findings,
    show_judgement,
    show_sign_offs,
)
from proofbook.errors import shown_path

if TYPE_CHECKING:
    from proofbook.model.settings import Language

_MOST_ITEMS = 5


class _Number(click.ParamType):  # type: ignore[type-arg]
    """A criterion as people write it: `2`, `AC2` or `US-CART-001:AC2`."""

    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        digits = str(value).upper().rpartition("AC")[2]
        if not (digits.isdecimal() and len(digits) < 7):
            self.fail(f"`{value}` is not a criterion's number", param, ctx)
        return int(digits)


@click.command("open", epilog=example('eval "$(proofbook open US-CART-001)"'))
@card_argument
@json_option
def open_command(card: str, as_json: bool) -> int:
    """Make the card's run folder, and print its variables for the shell.

    If a run is open already, that one is given.
    """
    from proofbook.commands.open import open_run
    from proofbook.store.runs import run_variables

    found, run = open_run(project(), card)
    if as_json:
        answer({"card": found.id, "run": run.name, "runDir": run})
    else:
        for name, value in run_variables(run).items():
            # Not masked: the shell needs the real path, home folder and all.
            click.echo(f"export {name}={shlex.quote(value)}")
    return 0


@click.command(
    "record",
    epilog=example(
        "proofbook record US-CART-001 --junit r.xml -- pytest --junitxml r.xml",
        "proofbook record US-CART-001 --ac 2 -- ./smoke.sh",
    ),
)
@card_argument
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--ac", "criteria", multiple=True, type=_Number(), help="A criterion that the command proves.")
@click.option("--junit", "reports", multiple=True, metavar="FILE", help="A test report, folder or glob that it writes.")
@click.option("--expect-exit", "expected", type=int, default=0, metavar="N", help="The exit code that means success.")
@click.option("--replace", is_flag=True, help="Set aside other commands recorded for the same criteria.")
def record_command(
    card: str,
    command: tuple[str, ...],
    criteria: tuple[int, ...],
    reports: tuple[str, ...],
    expected: int,
    replace: bool,
) -> int:
    """Run a command, and keep its output and reports as evidence.

    Exits with the command's own code. Of several recordings of one command, the last counts.
    """
    from proofbook.checking.attempts import criteria_of
    from proofbook.commands.record import record
    from proofbook.steps.execution import Invocation
    from proofbook.steps.recording import RecordRequest

    request = RecordRequest(Invocation(command, reports, expected), criteria, replace)
    found, recording, harmed = record(project(), card, request)
    for report in recording.missing_reports:
        warn(f"The command did not write a readable report at {report}, so none was kept.")
    for report in recording.broken_reports:
        warn(f"{report} is empty, cut short or unreadable, which refuses the card.")
    linked = criteria_of(recording)
    numbers = ", ".join(f"AC{n}" for n, criterion in enumerate(recording.criteria, 1) if criterion in linked)
    end = "interrupted" if recording.exit_code is None else f"exit {recording.exit_code}"
    colour = "green" if recording.succeeded else "red"
    scope = f"linked to {numbers}" if numbers else "linked to no criterion; a draft may propose it by wording"
    say(f"proofbook: recorded for {found.id}: ", (end, colour), f" in {recording.seconds:.1f} s, {scope}", err=True)
    show_earlier(harmed, err=True)
    return 130 if recording.exit_code is None else recording.exit_code


@click.command("draft", epilog=example("proofbook draft US-CART-001 --dry-run"))
@card_argument
@click.option("--dry-run", is_flag=True, help="Show the rows without writing them.")
@json_option
def draft_command(card: str, dry_run: bool, as_json: bool) -> int:
    """Propose ac-map rows from recordings, tests, commits and the diff.

    Rows that a person wrote or edited are kept. A match by wording is never a pass until it is confirmed.
    """
    from proofbook.commands.draft import draft

    drafted = draft(project(), card, dry_run=dry_run)
    if as_json:
        answer({"card": drafted.card.id, "rows": drafted.entries})
        return 0
    texts = {criterion.id: criterion.text for criterion in drafted.criteria}
    width = max((len(row.status) for row in drafted.claims), default=0)
    for row in drafted.claims:
        # A claim is not yet a verdict, so it gets no colour.
        say(f"{row.ac.rpartition(':')[2]}  ", (f"{row.status:{width}}", "bold"), f"  {one_line(texts.get(row.ac, ''))}")
        for item in row.evidence[:_MOST_ITEMS]:
            say(
                f"      {one_line(', '.join(item.tests) or item.label or item.path or item.url)}",
                (f"  {item.why}", "dim"),
            )
        if more := row.evidence[_MOST_ITEMS:]:
            say((f"      and {len(more)} more", "dim"))
    if not drafted.criteria:
        say(f"{drafted.card.id} has no criteria to draft rows for.")
    elif drafted.changed:
        say(f"Wrote {shown_path(drafted.card.folder / 'ac-map.json')}")
    if waiting := [row.ac.rpartition("AC")[2] for row in drafted.claims if row.status == "needs-confirmation"]:
        say("If the proposals prove their criteria: ", shlex.join(["proofbook", "confirm", drafted.card.id, *waiting]))
    return 0


@click.command(
    "confirm",
    epilog=example(
        "proofbook confirm US-CART-001 1 3", 'proofbook confirm US-CART-001 2 --reason "only a comment changed"'
    ),
)
@card_argument
@click.argument("numbers", metavar="N...", nargs=-1, required=True, type=_Number())
@click.option("--reason", default="", metavar="TEXT", help="Accept evidence older than the code. The page shows it.")
@json_option
def confirm_command(card: str, numbers: tuple[int, ...], reason: str, as_json: bool) -> int:
    """Accept drafted rows, or bind a row to its reworded criterion.

    It never lifts a failure. Exits 1 if a row could not be confirmed.
    """
    from proofbook.commands.confirm import confirm

    done = confirm(project(), card, numbers, reason, by_person=is_at_terminal())
    if as_json:
        answer(
            {
                "card": done.card.id,
                "confirmed": done.confirmed,
                "declined": done.declined,
                **judgement_json(done.judgement),
            }
        )
        return 1 if done.declined else 0
    for ruling in done.judgement.criteria:
        if ruling.id in done.declined:
            say(f"AC{ruling.number}  ", badge(ruling.status), f"  not confirmed: {done.declined[ruling.id]}")
        elif ruling.id in done.confirmed:
            say(f"AC{ruling.number}  ", badge(ruling.status), f"  {one_line(ruling.text)}")
            show_findings(finding for finding in done.judgement.findings if finding.criterion == ruling.id)
    return 1 if done.declined else 0


@click.command("link", epilog=example('proofbook link US-CART-001 3 --manual "Print a receipt on the till"'))
@card_argument
@click.argument("number", metavar="N", type=_Number())
@click.option("--manual", "how", required=True, metavar="TEXT", help="Leave it to a person, and say what to check.")
@json_option
def link_command(card: str, number: int, how: str, as_json: bool) -> int:
    """State what proves a criterion.

    It never lifts a failure.
    """
    from proofbook.commands.link import link_manual

    if not how.strip():
        raise click.UsageError("--manual needs words that tell a person what to check")
    found, judgement = link_manual(project(), card, number, how, by_person=is_at_terminal())
    ruling = judgement.criteria[number - 1]
    if as_json:
        answer({"card": found.id, "linked": ruling.id, **judgement_json(judgement)})
        return 0
    say(f"AC{number} is left to a person: {one_line(ruling.text)}")
    show_findings(each for each in judgement.findings if each.criterion == ruling.id and each.decider == "builder")
    say(f"Next: `proofbook attest {found.id}`, then ask a person for `proofbook approve {found.id}`.")
    return 0


@click.command(
    "attest", epilog=example("proofbook attest US-CART-001", "proofbook attest US-CART-001 --trace agent.jsonl")
)
@card_argument
@click.option(
    "--run-dir", type=click.Path(path_type=Path), metavar="DIR", help="The run to seal. Default: the open one."
)
@click.option(
    "--trace",
    "traces",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An agent's log, to show on the page.",
)
@base_option
@lang_option
@json_option
def attest_command(
    card: str, run_dir: Path | None, traces: tuple[Path, ...], base: str, language: "Language | None", as_json: bool
) -> int:
    """Draft, judge and seal a run, and write its review page.

    Exits 1 if the card is refused, unless policy.yaml makes the gate soft.
    """
    from proofbook.commands.attest import attest
    from proofbook.steps.pages import count_pictures

    attested = attest(project(language, base), card, run_dir, traces)
    review, cleared, counts = attested.page.review, attested.page.clearance, count_pictures(attested.page)
    if as_json:
        pictures = pictures_json(cleared, *counts)
        named = {"card": review.card, "run": review.run, "page": attested.file, "gate": review.gate}
        answer(
            {**named, **judgement_json(review.judgement), "decision": attested.status.decision, "pictures": pictures}
        )
    else:
        show_judgement(review.card, review.title, review.judgement)
        show_sign_offs(attested.status.decisions[-1:] if attested.status.decision else (), attested.status.rejection)
        if any(counts):
            say(("Pictures  ", "dim"), pictures_text(cleared, *counts))
        say(("Page      ", "dim"), shown_path(attested.file), " (unchanged)" if attested.unchanged else "")
    return 1 if review.judgement.verdict == "refused" and review.gate == "hard" else 0
