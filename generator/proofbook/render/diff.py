"""A change's patches as numbered lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Literal

from msgspec import Struct

from proofbook.model.change import FileChange

LONGEST_OPEN_FILE = 40  # lines
MOST_OPEN_LINES = 60
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})")
_GENERATED = re.compile(
    r"(?:^|/)(?:dist|build|vendor|node_modules|generated|__snapshots__)/"
    r"|(?:[.-]lock(?:\.json|\.yaml)?|\.min\.\w+|\.map|\.snap|\.sum|\.pb\.\w+|_pb2\.py|\.generated\.\w+)$"
)

# Its kind, its old and new numbers, and its text with the leading sign. The label of uncommitted work has no text.
Line = tuple[Literal["", "add", "del", "hunk", "commit"], int | str, int | str, str]


class FileDiff(Struct, frozen=True):
    file: FileChange
    anchor: str
    lines: tuple[Line, ...]
    generated: bool
    open: bool


def file_diffs(files: Iterable[FileChange], anchor: str) -> list[FileDiff]:
    """Their anchors start with `anchor`."""
    diffs, room = [], MOST_OPEN_LINES
    for number, file in enumerate(files, 1):
        lines = tuple(_numbered(file))
        generated = bool(_GENERATED.search(file.path))
        is_open = not generated and 0 < len(lines) <= min(LONGEST_OPEN_FILE, room)
        room -= len(lines) * is_open
        diffs.append(FileDiff(file, f"{anchor}-{number}", lines, generated, is_open))
    return diffs


def _numbered(file: FileChange) -> Iterator[Line]:
    patch, old, new, hunks = file.patch, 0, 0, 0
    steps = dict(zip(accumulate((step.hunks for step in file.steps), initial=0), file.steps, strict=False))
    for text in patch.replace("\r\n", "\n").removesuffix("\n").split("\n") if patch else ():
        sign = text[:1]
        signed = f"{sign} {text[1:]}"
        if sign == "+":
            yield "add", "", new, signed
            new += 1
        elif sign == "-":
            yield "del", old, "", signed
            old += 1
        elif sign in (" ", ""):
            yield "", old, new, signed
            old, new = old + 1, new + 1
        else:
            if hunk := _HUNK.match(text):
                if step := steps.get(hunks):
                    yield "commit", "", "", step.commit and f"{step.commit[:7]} {step.subject}"
                old, new, hunks = int(hunk[1]), int(hunk[2]), hunks + 1
            yield "hunk", "", "", text
