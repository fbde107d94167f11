"""`share`, `visibility` and `guard`."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from proofbook.cli.output import answer, card_argument, example, json_option, lang_option, project, say
from proofbook.cli.verdicts import badge, ground_of, pictures_json, pictures_text
from proofbook.errors import shown_path

if TYPE_CHECKING:
    from proofbook.model.settings import Language


@click.command(
    "share",
    epilog=example("proofbook share US-CART-001 -o cart.html", "proofbook share US-CART-001 --format md -o -"),
)
@card_argument
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="The file to write, or - for standard output.",
)
@click.option("--with-images/--no-images", "images", default=None, help="Default: only if the repository is private.")
@click.option("--format", "form", type=click.Choice(["html", "md"]), help="Default: md for a .md file, else html.")
@lang_option
@json_option
def share_command(
    card: str,
    output: Path,
    images: bool | None,
    form: Literal["html", "md"] | None,
    language: "Language | None",
    as_json: bool,
) -> int:
    """Write the card's newest run as one file that can be sent.

    The run is judged again, and the forge is asked again who can read the repository.
    """
    from proofbook.pipeline.share import share, write_shared

    if as_json and str(output) == "-":
        raise click.UsageError("--json needs standard output for itself, so give -o a file")
    context = project(language)
    shared = share(context, card, form or ("md" if output.suffix == ".md" else "html"), images)
    if str(output) == "-":
        click.echo(shared.content, nl=False)
        return 0
    write_shared(context, output, shared.content)
    review, cleared = shared.page.review, shared.page.clearance
    if as_json:
        pictures = pictures_json(cleared, shared.included, shared.withheld)
        named = {"card": review.card, "run": review.run, "verdict": review.judgement.verdict, "file": output.absolute()}
        answer({**named, "bytes": len(shared.content), "pictures": pictures, "cut": shared.page.cuts})
        return 0
    say(
        badge(review.judgement.verdict), f"  {review.card}  {shown_path(output)} ({len(shared.content) // 1000 + 1} KB)"
    )
    if shared.included or shared.withheld:
        say(f"Pictures: {pictures_text(cleared, shared.included, shared.withheld)}.")
    if shared.page.cuts:
        say(f"Shortened, shrunk or left out to fit: {', '.join(shared.page.cuts)}")
    return 0


@click.command("visibility", epilog=example("proofbook visibility"))
@json_option
def visibility_command(as_json: bool) -> int:
    """Say who can read this repository, how we know, and what follows."""
    from proofbook.pipeline.safety.protect import clearance
    from proofbook.pipeline.safety.shield import shield_archive

    context = project()
    exposure, cleared = context.exposure, clearance(context)
    shield_archive(context)
    if as_json:
        pictures = "included" if cleared.allowed else "withheld"
        repository = context.evidence_repo.top if context.evidence_repo.exists else None
        facts = {"repository": repository, "remotes": exposure.remotes, "waiver": context.local.waiver}
        answer({"visibility": exposure.visibility, **facts, "pictures": pictures})
        return 0
    say("Visibility: ", (exposure.visibility, "bold"))
    for remote in exposure.remotes:
        say(f"  {remote.name}  {remote.url}  {remote.visibility}: {remote.how}")
    if not exposure.remotes:
        say("  There is no remote to ask about." if context.evidence_repo.exists else "  git knows no repository here.")
    if cleared.allowed:
        say(f"Pictures and transcripts go into pages and may be committed, since {ground_of(cleared)}.")
    else:
        say("Pictures and transcripts are withheld from pages and listed in .gitignore. They still count as evidence.")
        say("To let them through, set `evidence_public_waiver: true` in .roll/local.yaml, or use --with-images once.")
    return 0


@click.command("guard", epilog=example("proofbook guard"))
@json_option
def guard_command(as_json: bool) -> int:
    """Refuse staged pictures and secrets; for a pre-commit hook.

    It reads what is staged under the data root, not the working files. Pictures pass if the repository is private.
    """
    from proofbook.pipeline.guard import guard

    guarded = guard(project())
    if as_json:
        answer({"checked": guarded.checked, "visibility": guarded.cleared.visibility, "refused": guarded.objections})
        return 1 if guarded.objections else 0
    for found in guarded.objections:
        if found.kind == "secret":
            say(("refused  ", "red"), f"{found.path}:{found.line} holds a secret ({found.label})")
        else:
            say(("refused  ", "red"), f"{found.path} is or may hold a {found.kind}, and {ground_of(guarded.cleared)}")
    if guarded.objections:
        say("Unstage each with `git rm --cached FILE`, which keeps it on disk.")
    else:
        say(f"{guarded.checked} staged file(s) checked; nothing to refuse.")
    return 1 if guarded.objections else 0
