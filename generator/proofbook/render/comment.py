"""Markdown for a pull request comment: users' words stay text, and the whole is cut to fit."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum

from msgspec import Struct

from proofbook.privacy.marks import MARK_OPENING
from proofbook.render.ansi import uncoloured
from proofbook.render.strings import Strings
from proofbook.render.text import inert

MOST_BYTES = 64_000  # forges take 65,536 characters
LONGEST_TEXT = 400
_CLOSING_BYTES = 600
_MORE_BYTES = 32  # of a chapter's closing line
_FIRST_ENTRIES = 10  # of a list; the rest of it gives way to the start of less important ones
_GIVES_WAY = 4

# Code, and what a forge links or expands even when it is escaped: addresses, mentions, issue numbers and emoji.
_LITERAL = re.compile(
    r"`([^`]+)`|((?:[a-z]*://|www\.)[^\s`<>()\[\]]*|[\w.+-]*@[\w./-]+|(?:[#!]|\bGH-)\d+|:(?-i:[a-z+])[\w+-]*:)",
    re.IGNORECASE | re.ASCII,
)
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;"} | {sign: f"\\{sign}" for sign in "\\*_[]()#|~$!{}"}
)


class Rank(IntEnum):
    """What is kept first."""

    TROUBLE = 0
    NOTABLE = 1  # decisions, edits and loose commits
    CARD = 2
    CRITERION = 3
    DETAIL = 4


class Entry(Struct, frozen=True):
    rank: int
    text: str


class Chapter(Struct, frozen=True):
    heading: str
    entries: list[Entry]


def ranked(rank: Rank, texts: Iterable[str]) -> list[Entry]:
    return [Entry(rank + _GIVES_WAY * (n >= _FIRST_ENTRIES), text) for n, text in enumerate(texts)]


def comment(t: Strings, opening: Sequence[str], chapters: Sequence[Chapter]) -> str:
    """The opening paragraphs, then as many entries as fit, each in its place."""
    room = MOST_BYTES - _CLOSING_BYTES - sum(map(_size, opening))
    order = sorted((entry.rank, c, e) for c, chapter in enumerate(chapters) for e, entry in enumerate(chapter.entries))
    kept: list[list[int]] = [[] for _ in chapters]
    for _, c, e in order:
        room -= _size(chapters[c].entries[e].text) + (0 if kept[c] else _size(chapters[c].heading) + _MORE_BYTES)
        if room < 0:
            break
        kept[c].append(e)
    blocks = list(opening)
    for chapter, places in zip(chapters, kept, strict=True):
        lines = [chapter.entries[e].text for e in sorted(places)]
        if more := len(chapter.entries) - len(lines):
            lines.append(f"- {t('review.more', n=more)}")
        blocks += [f"### {chapter.heading}", "\n".join(lines).rstrip()] if places else []
    if masked := sum(block.count(MARK_OPENING) for block in blocks):
        blocks.append(t("base.masked", n=masked))
    if cut := len(order) - sum(map(len, kept)):
        blocks.append(f"> {t('review.cut-lines', n=cut)}")
    return "\n\n".join(blocks) + "\n"


def literal(text: str) -> str:
    """Users' words on one line, in which nothing but code spans is markup."""
    line = " ".join(inert(uncoloured(text)).split())
    if len(line) > LONGEST_TEXT:
        line = line[:LONGEST_TEXT] + "…"
    out, position = "", 0
    for found in _LITERAL.finditer(line):
        # Two spans that touched would read as one unclosed span.
        between = line[position : found.start()].translate(_ESCAPES) or " " * bool(out)
        out += f"{between}`{found[1] or found[2]}`"
        position = found.end()
    return out + line[position:].translate(_ESCAPES)


def code(text: str) -> str:
    """A name or a command of the user's, as one code span."""
    line = " ".join(text.replace("`", "'").split())
    return literal(f"`{line[: LONGEST_TEXT // 2]}{'…' * (len(line) > LONGEST_TEXT // 2)}`") if line else ""


def _size(text: str) -> int:
    return len(text.encode(errors="replace")) + 2
