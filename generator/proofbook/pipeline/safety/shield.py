"""Keeps pictures, transcripts and secrets out of `git add -A`, and says so where git already has them."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from proofbook import files
from proofbook.git.worktree import WorkTree
from proofbook.model.cards import Card
from proofbook.pipeline.context import Context
from proofbook.pipeline.safety.protect import clearance
from proofbook.pipeline.safety.sensitive import holds_secret, is_sensitive, unchecked_files
from proofbook.privacy.withholding import Withheld


def shield(
    context: Context, subject: str, sensitive: Sequence[Path], secret: Collection[Path] = (), clean: Iterable[Path] = ()
) -> bool:
    """List files in `.gitignore` as need be; `clean` ones hold no secret any more. True if pictures are withheld.

    `git add -A` would take other cards' pictures along with these, so they are listed too.
    """
    at_stake = bool(sensitive) or _any_stageable_picture(context)
    withholding = at_stake and not clearance(context).allowed
    with withheld_list(context) as withheld:
        new_secrets = [path for path in secret if path not in withheld]
        withheld.release_secrets(clean)
        withheld.add_secrets(secret)
        if withholding:
            fresh = [path for path in {*sensitive, *_stageable_pictures(context)} if path not in withheld]
            withheld.add_pictures(fresh)
        elif at_stake:
            withheld.release_pictures()
    if withholding and fresh:
        news = (
            f"The repository's visibility is {context.exposure.visibility}, so pictures and transcripts stay on disk, "
            "out of pages and out of git. See `proofbook visibility`."
        )
        context.alert(f"Roll-Evidence publish blocked for {subject}: {news}", warn=False)  # as roll's alert begins
        context.warnings.append(news)
    for path in sorted(new_secrets):
        context.warnings.append(f"{_short(context, path)} holds a secret, so it is now listed in .gitignore.")
    _alert_if_tracked(context, [*secret, *(sensitive if withholding else ())])
    return withholding


def shield_archive(context: Context) -> None:
    """Make the list agree with the forge's answer, for every card."""
    if clearance(context).allowed:
        release(context)
    else:
        shield(context, "the archive", list(filter(is_sensitive, _tracked(context))))


def release(context: Context) -> None:
    """Pictures may be committed again."""
    if (context.layout.data / ".gitignore").exists():
        with withheld_list(context) as withheld:
            withheld.release_pictures()


@contextmanager
def withheld_list(context: Context) -> Iterator[Withheld]:
    with files.locked(context.layout.cache, "gitignore", context.layout.data / ".gitignore"):
        yield (withheld := Withheld(context.layout.data, context.masker))
        withheld.save()


def stageable_secrets(context: Context, card: Card, masked: Collection[Path] = ()) -> list[Path]:
    """The card's files that hold a secret and that git would newly take. `masked` ones need no search."""
    candidates = unchecked_files(context, card) if stageable(context) else ()
    return [p for p in candidates if p in stageable(context) and p not in masked and holds_secret(p, context.masker)]


def ignored_in(context: Context, folder: Path) -> frozenset[str]:
    """The files of a folder that git passes over, by their names within it."""
    repo = context.evidence_repo
    if not (repo.exists and folder.is_relative_to(repo.top)):
        return frozenset()
    names = repo.paths(
        "ls-files", "-z", "--full-name", "--others", "--ignored", "--exclude-standard", "--", str(folder)
    )
    return frozenset((repo.top / name).relative_to(folder).as_posix() for name in names)


@lru_cache(maxsize=1)
def stageable(context: Context) -> frozenset[Path]:
    """The new and the edited files among the cards, as git saw them when first asked."""
    repo = context.evidence_repo
    if not (homes := _homes(context)):
        return frozenset()
    return (context.worktree if repo is context.repo else WorkTree(repo, bool)).pending(homes)


@lru_cache(maxsize=1)
def _any_stageable_picture(context: Context) -> bool:
    return any(is_sensitive(path, whole=False) for path in stageable(context))


@lru_cache(maxsize=1)
def _stageable_pictures(context: Context) -> list[Path]:
    return list(filter(is_sensitive, stageable(context)))


@lru_cache(maxsize=1)
def _tracked(context: Context) -> frozenset[Path]:
    repo, homes = context.evidence_repo, _homes(context)
    names = repo.paths("ls-files", "-z", "--full-name", "--", *map(str, homes)) if homes else []
    return frozenset(map(repo.top.joinpath, names))


def _homes(context: Context) -> list[Path]:
    """The folders of cards and runs that lie in the repository."""
    layout, repo = context.layout, context.evidence_repo
    homes = (layout.features, layout.roll / "verification", *([layout.root / "issues"] if layout.workspace else ()))
    return [real for home in homes if repo.exists and (real := home.resolve()).is_relative_to(repo.top)]


def _alert_if_tracked(context: Context, paths: Sequence[Path]) -> None:
    known = _tracked(context) if paths else frozenset()
    if tracked := sorted({real for path in paths if known and (real := path.resolve()) in known}):
        names = ", ".join(_short(context, path) for path in tracked[:3]) + (", …" if tracked[3:] else "")
        context.alert(
            f"git already tracks {len(tracked)} file(s) with pictures, transcripts or secrets ({names}). "
            "Remove them with `git rm --cached`; whatever was pushed stays in the history."
        )


def _short(context: Context, path: Path) -> str:
    return os.path.relpath(path, context.layout.root)
