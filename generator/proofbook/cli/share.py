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
@click.option("--force", is_flag=True, help="Replace the file, though it is not one that share wrote.")
@lang_option
@json_option
def share_command(
    card: str,
    output: Path,
    images: bool | None,
    form: Literal["html", "md"] | None,
    force: bool,
    language: "Language | None",
    as_json: bool,
) -> int:
    """Write the card's newest run as one file that can be sent.

    The run is judged again, and the forge is asked again who can read the repository.
    """
    from proofbook.commands.share import ShareRequest, share
    from proofbook.steps.pages import count_pictures

    target = None if str(output) == "-" else output
    if as_json and target is None:
        raise click.UsageError("--json needs standard output for itself, so give -o a file")
    form = form or ("md" if output.suffix == ".md" else "html")
    shared = share(project(language), card, ShareRequest(target, form, images, force))
    if target is None:
        click.echo(shared.content, nl=False)
        return 0
    included, withheld = len(shared.page.pictures), count_pictures(shared.page)[1]
    review, cleared = shared.page.review, shared.page.clearance
    if as_json:
        pictures = pictures_json(cleared, included, withheld)
        named = {"card": review.card, "run": review.run, "verdict": review.judgement.verdict, "file": output.absolute()}
        answer({**named, "bytes": len(shared.content), "pictures": pictures, "cut": shared.page.cuts})
        return 0
    say(
        badge(review.judgement.verdict), f"  {review.card}  {shown_path(output)} ({len(shared.content) // 1000 + 1} KB)"
    )
    if included or withheld:
        say(f"Pictures: {pictures_text(cleared, included, withheld)}.")
    if shared.page.cuts:
        say(f"Shortened, shrunk or left out to fit: {', '.join(shared.page.cuts)}")
    return 0


@click.command("visibility", epilog=example("proofbook visibility"))
@json_option
def visibility_command(as_json: bool) -> int:
    """Say who can read this repository, how we know, and what follows."""
    from proofbook.commands.visibility import visibility

    snapshot = project()
    exposure, local, cleared = visibility(snapshot)
    if as_json:
        pictures = "included" if cleared.allowed else "withheld"
        repository = snapshot.evidence_repo.top if snapshot.evidence_repo.exists else None
        facts = {"repository": repository, "remotes": exposure.remotes, "waiver": local.waiver}
        answer({"visibility": exposure.visibility, **facts, "pictures": pictures})
        return 0
    say("Visibility: ", (exposure.visibility, "bold"))
    for remote in exposure.remotes:
        say(f"  {remote.name}  {remote.url}  {remote.visibility}: {remote.how}")
    if not exposure.remotes:
        say(
            "  There is no remote to ask about." if snapshot.evidence_repo.exists else "  git knows no repository here."
        )
    if cleared.allowed:
        say(f"Pictures and transcripts go into pages and may be committed, since {ground_of(cleared)}.")
    else:
        say("Pictures and transcripts are kept out of pages and out of git. They still count as evidence.")
        say("To let them through, set `evidence_public_waiver: true` in .roll/local.yaml, or use --with-images once.")
    return 0


@click.command("guard", epilog=example("proofbook guard"))
@json_option
def guard_command(as_json: bool) -> int:
    """Refuse staged pictures and secrets; for a pre-commit hook.

    It reads what is staged under the data root, not the working files. Pictures pass if the repository is private.
    """
    from proofbook.commands.guard import guard

    guarded = guard(project())
    if as_json:
        answer({"checked": guarded.checked, "visibility": guarded.cleared.visibility, "refused": guarded.objections})
        return 1 if guarded.objections else 0
    for found in guarded.objections:
        if found.kind == "secret":
            place = f"{found.path}:{found.line}" if found.line else found.path
            say(("refused  ", "red"), f"{place} holds a secret ({found.label})")
        else:
            say(("refused  ", "red"), f"{found.path} is or may hold a {found.kind}, and {ground_of(guarded.cleared)}")
    if guarded.objections:
        say("Unstage each with `git rm --cached FILE`, which keeps it on disk.")
    else:
        say(f"{guarded.checked} staged file(s) checked; nothing to refuse.")
    return 1 if guarded.objections else 0
