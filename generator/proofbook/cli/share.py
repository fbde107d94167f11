"""`share`, `visibility` and `guard`."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from proofbook.cli.output import Piece, answer, base_option, example, json_option, lang_option, project, say
from proofbook.cli.verdicts import badge, finding_json, ground_of, pictures_json, pictures_text
from proofbook.errors import shown_path

if TYPE_CHECKING:
    from proofbook.commands.share import Shared
    from proofbook.model.pages import ReviewPage, SelectionPage
    from proofbook.model.settings import Language

_MOST_CUTS = 10
_STANDING_WORDS = {"needs-person": "needs a person", "none": "no run", "empty": "no card", "elsewhere": "other code"}


@click.command(
    "share",
    epilog=example(
        "proofbook share US-CART-001 -o cart.html",
        "proofbook share v1.2..v1.3 -o release.html",
        "proofbook share --format md -o -",
    ),
)
@click.argument("names", metavar="[ID... | A..B]", nargs=-1)
@click.option("--epic", metavar="NAME", help="The cards of this epic.")
@base_option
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
    names: tuple[str, ...],
    epic: str | None,
    base: str,
    output: Path,
    images: bool | None,
    form: Literal["html", "md"] | None,
    force: bool,
    language: "Language | None",
    as_json: bool,
) -> int:
    """Write cards, a range of commits, an epic, or else this branch, as one file that can be sent.

    Each card's newest run is judged again, and the forge is asked again who can read the repository.
    """
    from proofbook.commands.share import ShareRequest, share_card, share_selection
    from proofbook.steps.selection import select

    target = None if str(output) == "-" else output
    if as_json and target is None:
        raise click.UsageError("--json needs standard output for itself, so give -o a file")
    has_range = any(".." in name for name in names)
    if (names and epic is not None) or (has_range and len(names) > 1):
        raise click.UsageError("give ids, one range, or --epic, and not two of these")
    request = ShareRequest(target, form or ("md" if output.suffix == ".md" else "html"), images, force)
    snapshot = project(language, base)
    shared: Shared[ReviewPage] | Shared[SelectionPage] = (
        share_card(snapshot, names[0], request)
        if len(names) == 1 and not has_range
        else share_selection(snapshot, select(snapshot, names, epic), request)
    )
    if target is None:
        click.echo(shared.content, nl=False)
    else:
        _report(shared, target, as_json=as_json)
    return 0


def _report(shared: "Shared[ReviewPage] | Shared[SelectionPage]", file: Path, *, as_json: bool) -> None:
    from proofbook.model.pages import ReviewPage
    from proofbook.steps.pages import count_pictures

    page, cleared = shared.page, shared.clearance
    included = sum(len(each.pictures) for each in shared.reviews)
    withheld = sum(count_pictures(each)[1] for each in shared.reviews)
    if isinstance(page, ReviewPage):
        name, cuts = page.review.card, list(page.cuts)
        facts = _card_json(page.review.card, page)
    else:
        name, facts = page.name or f"{len(page.cards)} cards", _selection_json(page)
        cuts = [f"{each.review.card}/{path}" for each in shared.reviews for path in each.cuts]
    if as_json:
        written = {"file": file.absolute(), "bytes": len(shared.content)}
        pictures = pictures_json(cleared, included, withheld)
        answer({**facts, **written, "pictures": pictures, "cut": cuts})
        return
    say(_badge(page.standing), f"  {name}  {shown_path(file)} ({len(shared.content) // 1000 + 1} KB)")
    if not isinstance(page, ReviewPage):
        for card in page.cards:
            say("  ", _badge(card.standing, 14), f"  {card.id}")
    if included or withheld:
        say(f"Pictures: {pictures_text(cleared, included, withheld)}.")
    if cuts:
        more = f", and {len(cuts) - _MOST_CUTS} more" * (len(cuts) > _MOST_CUTS)
        say(f"Shortened, shrunk or left out to fit: {', '.join(cuts[:_MOST_CUTS])}{more}")


def _badge(standing: str, width: int = 0) -> Piece:
    return badge(_STANDING_WORDS.get(standing, standing), width)


def _card_json(card: str, page: "ReviewPage | None") -> dict[str, object]:
    if page is None:
        return {"card": card, "run": None, "verdict": None, "awaitsPerson": False}
    judgement = page.review.judgement
    return {"card": card, "run": page.review.run, "verdict": judgement.verdict, "awaitsPerson": judgement.awaits_person}


def _selection_json(page: "SelectionPage") -> dict[str, object]:
    return {
        "verdict": page.verdict,
        "awaitsPerson": page.standing == "needs-person",
        "findings": [finding_json(finding) for finding in page.judgement.findings],
        "cards": [{**_card_json(card.id, card.newest), "standing": card.standing} for card in page.cards],
        "earlier": [{"card": card.card, "state": card.state} for card in page.earlier],
        "loose": [{"hash": commit.hash, "subject": commit.subject} for commit in page.loose],
    }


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
        say("Unstage each with `git reset -- FILE`, which keeps it on disk, or take that out and add it again.")
        if guarded.cleared.visibility == "unknown" and guarded.cleared.ground == "exposed":
            say("`proofbook visibility` says why the forge gave no answer.")
        if any(found.kind == "secret" for found in guarded.objections):
            say("Write a made-up secret as `<token>`, or add it to `masking.exceptions` in policy.yaml.")
    else:
        say(f"{guarded.checked} staged file(s) checked; nothing to refuse.")
    return 1 if guarded.objections else 0
