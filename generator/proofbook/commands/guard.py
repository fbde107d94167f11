"""Looks through what is staged under the data root for pictures, transcripts and secrets."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct

from proofbook.errors import ProofbookError
from proofbook.evidence import pictures
from proofbook.evidence.examine import MOST_PICTURE_BYTES, may_show_pictures
from proofbook.evidence.reports import HEAD_BYTES
from proofbook.git.staged import staged_files
from proofbook.model.review import UNASKED, Clearance
from proofbook.privacy.inspection import is_secret_name, is_transcript
from proofbook.privacy.masking import Masker
from proofbook.steps.snapshot import Snapshot
from proofbook.store.runs import OUR_PAGE

_OVERLAP = 8192


class Objection(Struct, frozen=True):
    path: str
    kind: Literal["picture", "transcript", "secret"]
    line: int = 0
    label: str = ""  # the kind of secret


class Guarded(Struct, frozen=True):
    checked: int
    objections: list[Objection]
    cleared: Clearance


def guard(project: Snapshot) -> Guarded:
    repo = project.evidence_repo
    if not repo.exists:
        raise ProofbookError(
            "NOT_A_REPOSITORY", "git knows no repository here, so nothing is staged", "Run `git init`."
        )
    checked, objections = 0, []
    ours = tuple(f"{path.relative_to(repo.top).as_posix()}/" for path in project.layout.own_paths_in(repo.top))

    def is_ours(path: str) -> bool:
        return "./" in ours or f"{path}/".startswith(ours)

    for path, blocks in staged_files(repo, lambda path: is_ours(path) or path.endswith(".html")):
        if not is_ours(path):
            objections += [Objection(path, "picture")] if blocks and _is_page_with_pictures(blocks) else []
            continue
        checked += 1
        # What cannot be read may be a picture.
        found = _objections(project.known.masker, path, blocks, repo.top) if blocks else [Objection(path, "picture")]
        objections += found
    exposing = [objection.path for objection in objections if objection.kind != "secret"]
    cleared = project.gate.decide() if exposing else UNASKED
    refused = [objection for objection in objections if objection.kind == "secret" or not cleared.allowed]
    if not refused:
        cards = project.catalog.ids if exposing else frozenset()
        named = sorted({part for path in exposing for part in path.split("/") if part.upper() in cards})
        project.gate.log_use(cleared, "guard", named)
    return Guarded(checked, refused, cleared)


def _is_page_with_pictures(blocks: Iterator[bytes]) -> bool:
    """A shared page that was renamed has left its ignore rule behind."""
    head = next(blocks, b"")
    return OUR_PAGE in head[:1024] and pictures.embeds_picture(b"".join([head, *blocks]))


def _objections(masker: Masker, path: str, blocks: Iterator[bytes], top: Path) -> list[Objection]:
    found: dict[str, Objection] = {}
    if is_transcript(top / path):
        found["transcript"] = Objection(path, "transcript")
    if any(is_secret_name(name, masker) for name in path.split("/")):
        found["secret"] = Objection(path, "secret", label="name")
    # What a person wrote may hold an address or a made-up password. In a log they are somebody else's, and real.
    is_log = "evidence" in PurePosixPath(path).parts
    lines, held = 0, b""
    for block in blocks:
        if not held and may_show_pictures(block[:HEAD_BYTES]):
            if pictures.sniff(block[:HEAD_BYTES]):
                whole = b"".join([block, *islice(blocks, MOST_PICTURE_BYTES // len(block))])
                if masker.holds_secret(pictures.metadata_text(whole)):
                    found.setdefault("secret", Objection(path, "secret", label="metadata"))
            return [Objection(path, "picture"), *found.values()]
        data = held + block
        if pictures.embeds_picture(data):
            found.setdefault("picture", Objection(path, "picture"))
        text = pictures.without_pictures(data.replace(b"\0", b"").decode(errors="replace"))
        for line, label in masker.labels(text) if is_log else filter(None, [masker.credential(text)]):
            found.setdefault("secret", Objection(path, "secret", lines + line, label))
        held = data[-_OVERLAP:]
        lines += data.count(b"\n") - held.count(b"\n")
    return list(found.values())
