"""Decides whether pictures may be shown, and keeps them and secrets out of git when they may not."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import msgspec

from proofbook import files
from proofbook.evidence import pictures, reports
from proofbook.evidence.examine import OPAQUE
from proofbook.evidence.reports import HEAD_BYTES
from proofbook.model.cards import Card
from proofbook.model.review import Clearance
from proofbook.pipeline.context import Context
from proofbook.privacy.masking import Masker
from proofbook.privacy.withholding import Withheld

UNASKED = Clearance("unknown", "unasked")
TRACES = "traces"  # the folder of a run that holds transcripts

_OVERLAP = 4096


def clearance(context: Context, *, flag: bool = False, publishing: bool = False) -> Clearance:
    """Asks the forge, so call it only when there is something to protect."""
    visibility = context.exposure.visibility
    if visibility == "private" and not publishing:
        return Clearance(visibility, "private")
    if flag or context.local.waiver:
        return Clearance(visibility, "flag" if flag else "waiver")
    return Clearance(visibility, "publishing" if visibility == "private" else "exposed")


def log_use(context: Context, cleared: Clearance, command: str, cards: Sequence[str]) -> None:
    """Note in the audit log that pictures went past a repository that is not private."""
    if cleared.ground in ("waiver", "flag"):
        entry = {"time": datetime.now(UTC), "command": command, "by": cleared.ground, "visibility": cleared.visibility}
        files.append_line(context.layout.audit_log, msgspec.json.encode({**entry, "cards": cards}).decode())


def may_be_sensitive(context: Context, card: Card) -> bool:
    """A quick look for anything in the card's folders that calls for asking the forge."""
    return any(is_sensitive(path, whole=False) for path in card_files(context, card))


def is_sensitive(path: str | Path, *, whole: bool = True) -> bool:
    """Whether a file is or holds a picture or a transcript, or could without our seeing it."""
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    try:
        return is_transcript(path) or _holds_picture(path, whole=whole)
    except OSError:
        return os.path.exists(path)


def _holds_picture(path: str | Path, *, whole: bool) -> bool:
    with open(path, "rb") as stream:
        block = stream.read(HEAD_BYTES)
        if pictures.sniff(block) or block.startswith(OPAQUE):
            return True
        # A spec stays in git whatever it holds; the guard is what stops that.
        while whole and not str(path).endswith(".md") and block:
            more = stream.read(4 * files.MB)
            if pictures.embeds_picture(block + more):
                return True
            block = more[-_OVERLAP:] if len(more) == 4 * files.MB else b""
    return False


def is_transcript(path: str | Path) -> bool:
    """A run's copy of a trace, or the page beside it."""
    folder, name = os.path.split(path)
    if name.endswith(".html"):
        return os.path.isfile(f"{folder}/{TRACES}/1.json")
    return os.path.basename(folder) == TRACES and name.endswith(".json")


def holds_secret(path: Path, masker: Masker) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as stream:
        block = stream.read(HEAD_BYTES)
        if pictures.sniff(block) or block.startswith(OPAQUE):
            return False
        masking = masker.stream()
        head = block
        while block and not masking.masked:
            # Text that we cannot read, such as UTF-16, may hold one all the same.
            masking.feed(block.replace(b"\0", b""))
            block = stream.read(files.MB)
        masking.finish()
    if masking.masked or not reports.is_report(head) or path.stat().st_size > reports.MAX_REPORT_BYTES:
        return bool(masking.masked)
    # XML can keep a secret's name and its value in separate attributes.
    found = []

    def note(text: str) -> str:
        found.append(text)
        return text

    if b"propert" in (data := path.read_bytes()) or not head.lstrip().startswith(b"<"):
        reports.rewrite_report(data, note)
    return bool(found) and masker.scan("\n".join(found))[1] > 0


def card_files(context: Context, card: Card) -> Iterator[str]:
    layout = context.layout
    for home in (*layout.run_parents(card.id, card.folder), layout.verification(card.id)):
        for parent, _, names in os.walk(home):
            yield from (f"{parent}/{name}" for name in names)


def shield(
    context: Context, subject: str, sensitive: Sequence[Path], secret: Sequence[Path] = (), clean: Iterable[Path] = ()
) -> bool:
    """List files in `.gitignore` as need be; `clean` ones hold no secret any more. True if pictures are withheld."""
    withholding = bool(sensitive) and not clearance(context).allowed
    with files.locked(context.layout.cache, "gitignore", context.layout.data / ".gitignore"):
        withheld = Withheld(context.layout.data, context.masker)
        new_secrets = [path for path in secret if path not in withheld]
        withheld.release_secrets(clean)
        withheld.add_secrets(secret)
        if withholding:
            fresh = [path for path in {*sensitive, *_other_stageable(context)} if path not in withheld]
            withheld.add_pictures(fresh)
        elif sensitive:
            withheld.release_pictures()
        withheld.save()
    if withholding and fresh:
        context.alert(
            f"Roll-Evidence publish blocked for {subject}: visibility is {context.exposure.visibility}, "
            "so pictures and transcripts stay on disk, out of pages and out of git. See `proofbook visibility`."
        )
    for path in new_secrets:
        context.warnings.append(f"{_short(context, path)} holds a secret, so it is now listed in .gitignore.")
    if tracked := _tracked(context, [*secret, *(sensitive if withholding else ())]):
        names = ", ".join(_short(context, path) for path in tracked[:3]) + (", …" if tracked[3:] else "")
        context.alert(
            f"git already tracks {len(tracked)} file(s) with pictures, transcripts or secrets ({names}). "
            "Remove them with `git rm --cached`; whatever was pushed stays in the history."
        )
    return withholding


def shield_archive(context: Context) -> None:
    """Make the list in `.gitignore` agree with the forge's answer, for every card."""
    if clearance(context).allowed:
        release(context)
    else:
        shield(context, "the archive", [*_other_stageable(context), *filter(is_sensitive, _all_tracked(context))])


def release(context: Context) -> None:
    """Pictures may be committed again."""
    if (context.layout.data / ".gitignore").exists():
        with files.locked(context.layout.cache, "gitignore", context.layout.data / ".gitignore"):
            withheld = Withheld(context.layout.data, context.masker)
            withheld.release_pictures()
            withheld.save()


def _evidence_roots(context: Context) -> list[str]:
    layout = context.layout
    roots = (layout.features, layout.roll / "verification", *([layout.root / "issues"] if layout.workspace else ()))
    return [str(real) for root in roots if (real := root.resolve()).is_relative_to(context.evidence_repo.top)]


def _listed(context: Context, *options: str) -> list[Path]:
    repo = context.evidence_repo
    roots = _evidence_roots(context) if repo.exists else []
    return (
        [repo.top / name for name in repo.paths("ls-files", "-z", "--full-name", *options, "--", *roots)]
        if roots
        else []
    )


@lru_cache(maxsize=1)
def _other_stageable(context: Context) -> list[Path]:
    """`git add -A` would take other cards' pictures along with this one's."""
    return list(filter(is_sensitive, _listed(context, "--others", "--exclude-standard")))


def _tracked(context: Context, paths: Sequence[Path]) -> list[Path]:
    tracked = _all_tracked(context) if paths else frozenset()
    return sorted({real for path in paths if tracked and (real := path.resolve()) in tracked})


@lru_cache(maxsize=1)
def _all_tracked(context: Context) -> frozenset[Path]:
    return frozenset(_listed(context, "--cached"))


def _short(context: Context, path: Path) -> str:
    return os.path.relpath(path, context.layout.root)
