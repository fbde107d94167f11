"""`index`, `cards`, `build`, `audit` and `gc`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofbook.cli.output import (
    answer,
    example,
    json_option,
    lang_option,
    layout,
    progress_bar,
    project,
    say,
    warn,
    warnings,
)
from proofbook.cli.verdicts import (
    badge,
    finding_json,
    ground_of,
    one_line,
    show_findings,
    show_sign_offs,
    sign_off_json,
    verdict_word,
)
from proofbook.errors import shown_path

if TYPE_CHECKING:
    from proofbook.model.settings import Language


@click.command("index", epilog=example("proofbook index"))
@json_option
def index_command(as_json: bool) -> int:
    """Rebuild index.json from the backlog."""
    from proofbook.commands.index import index

    changed, entries = index(found := layout(), warnings)
    path = found.index
    if as_json:
        answer({"index": path, "cards": entries, "changed": changed})
    else:
        say(f"{shown_path(path)}: {entries} card(s), {'written' if changed else 'unchanged'}")
    return 0


@click.command("cards", epilog=example("proofbook cards"))
@json_option
def cards_command(as_json: bool) -> int:
    """List the cards, with their states and verdicts."""
    from proofbook.commands.cards import list_cards

    lines = list_cards(project())
    for line in lines:
        if line.attention == "error":
            warn(f"{line.id} cannot be read: {line.problem}")
    if as_json:
        cards = [
            {
                **{key: getattr(line, key) for key in ("id", "title", "epic", "state")},
                "criteria": [{"id": f"{line.id}:AC{n}", "text": text} for n, text in enumerate(line.criteria, 1)],
                **{key: getattr(line, key) for key in ("verdict", "unsealed", "decision", "attention")},
                "rejection": sign_off_json(line.rejection),
                "awaitsPerson": line.awaits_person,
                "earlier": line.earlier and line.earlier.state,
                **({"error": line.problem} if line.attention == "error" else {}),
            }
            for line in lines
        ]
        answer({"cards": cards})
        return 0
    width = max((len(line.id) for line in lines), default=0)
    for line in lines:
        verdict = "error" if line.attention == "error" else verdict_word(line.verdict or "", line.awaits_person)
        harm = line.earlier.state if line.earlier and line.earlier.is_harmed else ""
        remark = harm or ("unsealed" if line.unsealed else line.decision or "")
        say(
            (f"{line.id:{width}}", "bold"),
            f"  {line.state:11}  ",
            badge(verdict, 12),
            f"  {remark:8}  ",
            one_line(line.title),
        )
        show_sign_offs((), line.rejection)
    if not lines:
        say("The backlog has no cards.")
    return 0


@click.command(
    "build", epilog=example("proofbook build", "proofbook build --attest --gc", "proofbook build --out public")
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Build for publishing, in DIR."
)
@click.option("--attest", is_flag=True, help="First attest Done cards that have an open run, or commits and no run.")
@click.option("--gc", is_flag=True, help="Also remove stale runs.")
@click.option("--with-images", is_flag=True, help="Include pictures whoever may read them. The use is logged.")
@lang_option
@json_option
def build_command(
    out: Path | None, attest: bool, gc: bool, with_images: bool, language: "Language | None", as_json: bool
) -> int:
    """Rebuild the index and the archive site (.roll/site).

    Exits 0 whatever the verdicts. A card that cannot be read gets an error page, and the exit is 2.
    """
    from proofbook.commands.build import BuildOptions, build

    with progress_bar("Cards") as progress:
        built = build(project(language), BuildOptions(out, attest, gc, with_images, progress=progress))
    for card, problem in built.errors.items():
        say(("error: ", "red"), f"{card}: {problem}", err=True)
    if as_json:
        errors = [{"card": card, "message": problem} for card, problem in built.errors.items()]
        counts = {"written": built.written, "unchanged": built.unchanged, "cards": built.cards}
        answer({"site": built.site, **counts, "errors": errors, "attested": built.attested, "removed": built.removed})
    else:
        for card, verdict in built.attested.items():
            say("attested  ", badge(verdict), f"  {card}")
        if gc:
            say(f"Removed {built.removed} stale run(s).")
        if built.cleared.ground in ("exposed", "publishing"):
            say(f"Pictures are withheld, since {ground_of(built.cleared)}.")
        say(f"{built.cards} card(s); {built.written} file(s) written, {built.unchanged} unchanged.")
        say(shown_path(built.site / "index.html"))
    return 2 if built.errors or "error" in built.attested.values() else 0


@click.command("audit", epilog=example("proofbook audit", "proofbook audit US-CART-001 FIX-7"))
@click.argument("cards", metavar="[ID]...", nargs=-1)
@json_option
def audit_command(cards: tuple[str, ...], as_json: bool) -> int:
    """Check Done cards, or the named ones, against their files again.

    Exits 1 on any finding or evidence debt.
    """
    from proofbook.commands.audit import audit

    snapshot = project()
    with progress_bar("Cards") as progress:
        audited = audit(snapshot, cards, progress)
    faulty, debts = [a for a in audited if a.findings], [a for a in audited if a.debt]
    checked = sum(card.is_card for card in audited)
    exempt, blanket = [a for a in audited if a.exemption], snapshot.policy.exempt_epics
    for card in audited:
        for caution in card.cautions:
            warn(f"{card.card} {caution.rule}: {caution.message}")
    if as_json:
        listed = [{"id": a.card, "epic": a.epic, "reason": a.exemption} for a in exempt]
        answer(
            {
                "issues": [{"storyId": a.card, "missing": a.missing} for a in faulty],
                "debts": [{"storyId": a.card, "reason": a.debt} for a in debts],
                **({"exemptions": {"cards": listed, "blanketEpics": blanket}} if exempt or blanket else {}),
                "findings": [{"card": a.card, **finding_json(f)} for a in faulty for f in a.findings],
                "warnings": [{"card": a.card, **finding_json(f)} for a in audited for f in a.cautions],
                "checked": checked,
            }
        )
        return 1 if faulty or debts else 0
    for card in faulty:
        say((card.card, "bold"), " (unsealed)" if card.unsealed else "")
        show_findings(card.findings)
    for card in debts:
        say((card.card, "bold"), " ", ("evidence debt", "red"), f": {card.debt}")
    if exempt or blanket:
        say((f"Exempt from screenshots: {len(exempt)} card(s) and {len(blanket)} epic(s); --json lists them.", "dim"))
    if unsealed := sum(card.unsealed for card in audited):
        say((f"{unsealed} card(s) rest on unsealed runs, which have no hashes to check.", "dim"))
    say(f"{checked} card(s) audited: {len(faulty)} with findings, {len(debts)} with evidence debt.")
    return 1 if faulty or debts else 0


@click.command("gc", epilog=example("proofbook gc --dry-run", "proofbook gc --keep-latest 3 --keep-days 7"))
@click.option(
    "--keep-latest", type=click.IntRange(min=0), default=10, metavar="N", help="Runs a card keeps. Default: 10."
)
@click.option(
    "--keep-days",
    type=click.IntRange(min=0),
    metavar="N",
    help="Younger runs stay. Default: ROLL_LOOP_GC_RETENTION_DAYS, else 30.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@json_option
def gc_command(keep_latest: int, keep_days: int | None, dry_run: bool, as_json: bool) -> int:
    """Remove runs that are both old and surplus.

    The newest run, the newest passing one, approved ones and those that an ac-map needs always stay.
    """
    from proofbook.sources.catalog import Catalog
    from proofbook.steps.cleanup import remove_stale_runs

    found = layout()
    collected = remove_stale_runs(found, Catalog(found), warnings, keep_latest, keep_days, dry_run=dry_run)
    if as_json:
        removed = [{"card": card, "run": run} for card, run in collected.removed]
        answer({"removed": removed, "kept": collected.kept, "dryRun": dry_run})
        return 0
    verb = "would remove" if dry_run else "removed"
    for card, run in collected.removed:
        say(f"{verb}  {card}  {run}")
    say(f"{verb.capitalize()} {len(collected.removed)} run(s); {collected.kept} kept.")
    return 0
