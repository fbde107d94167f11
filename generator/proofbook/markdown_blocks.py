"""The one markdown parser, for criteria and for pages: markdown-it with tables, and no HTML but comments."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from msgspec import Struct

MOST_UNCLOSED = 10

# markdown-it tries every rule on every line, so a rule is switched off for a text that lacks the marks that it needs.
_MARKS = {
    "code": ("    ", "\t"),
    "fence": ("```", "~~~"),
    "html_block": ("<!--",),
    "reference": ("]:",),
    "table": ("|",),
}
_DRAWN_LINE = re.compile(r"\n[-=*_+>.)\d \t]++(?=\n)")  # `---` or `===`, also within a list or a quote
_RULES_OF_DRAWN_LINES = ("hr", "lheading")
_RARE_MARK = re.compile("|".join((*(re.escape(m) for marks in _MARKS.values() for m in marks), _DRAWN_LINE.pattern)))
_PASSAGE_END = re.compile(r"\n\n(?=\S)")  # only a fence or a comment goes on past it
_WRAPPED_LINE = re.compile(r"\n(?<=\S\n) ++(?=`?[^\W\d])")  # the indent of one, which makes no code of it


class ParsedText(Struct, frozen=True):
    tokens: Sequence[Token]  # of blocks; `inline_tokens` parses the words in one
    env: dict[str, Any]  # the links that are defined once and used by name
    unclosed: int | None = None  # the line of an opener that is left open, when more than `MOST_UNCLOSED` are


def parse(text: str) -> ParsedText:
    return _parse(text, _idle_rules(text))


def outline(text: str) -> ParsedText:
    """For a reader of headings, code, comments, tables and rules. Lists and paragraphs may be left out."""
    lines: list[str] = []
    follows_rare_block = False
    for passage in _PASSAGE_END.split(text):
        own = passage.split("\n")
        if not (is_rare := _may_hold_rare_block(passage)):
            # No line here changes the meaning of another. The first may end a block that was left open.
            kept = int(follows_rare_block)
            own[kept:] = (line if "#" in line or ">" in line else "" for line in own[kept:])
        lines += (*own, "")
        follows_rare_block = is_rare
    return parse("\n".join(lines[:-1]))


def _may_hold_rare_block(passage: str) -> bool:
    if "    " in passage and "#" not in passage and ">" not in passage:
        passage = _WRAPPED_LINE.sub("\n", passage)
    return _RARE_MARK.search(f"\n{passage}\n") is not None


def inline_tokens(words: str, env: dict[str, Any]) -> list[Token]:
    return _inline_parser().parseInline(words, env)[0].children or []


def html_of(tokens: Sequence[Token]) -> str:
    parser = _inline_parser()
    return str(parser.renderer.render(tokens, parser.options, {}))


def _idle_rules(text: str) -> frozenset[str]:
    idle = [rule for rule, marks in _MARKS.items() if not any(mark in text for mark in marks)]
    return frozenset(idle if _DRAWN_LINE.search(f"\n{text}\n") else (*idle, *_RULES_OF_DRAWN_LINES))


def _parse(text: str, idle: frozenset[str]) -> ParsedText:
    """A fence or comment that is never closed would swallow all below it, so its opener is escaped."""
    parser, escapes_left = _block_parser(idle), MOST_UNCLOSED
    while True:
        env: dict[str, Any] = {}
        tokens = parser.parse(f"{text}\n", env)
        opened = (token for token in tokens if token.type in ("fence", "html_block"))
        unclosed = next((token.map[0] for token in opened if token.map and _is_unclosed(token)), None)
        if unclosed is None or not escapes_left:
            return ParsedText(tokens, env, unclosed)
        lines = text.split("\n")
        lines[unclosed] = "\\" + lines[unclosed].lstrip()
        text, escapes_left = "\n".join(lines), escapes_left - 1


def _is_unclosed(token: Token) -> bool:
    if token.type == "html_block" and token.level == 0:
        inside, closer, _ = token.content.partition("-->")
        return not closer or "\n<!--" in inside
    if token.type == "fence" and token.level == 0 and token.map:
        # What seems to close it may belong to a later fence, which then opens inside it.
        reopened = re.search(rf"^{token.markup}\w", token.content, re.MULTILINE)
        return bool(reopened) or token.content.count("\n") == token.map[1] - token.map[0] - 1
    return False


class _EveryLinkParser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        # The page judges links. A refused one would be printed whole, and with it a picture given as a data: URL.
        return True


@cache
def _block_parser(idle: frozenset[str]) -> MarkdownIt:
    parser = _EveryLinkParser("js-default", {"html": True})
    parser.block.ruler.at("html_block", _block_comment, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.core.ruler.enableOnly(["normalize", "block"])
    return parser.disable(idle)


@cache
def _inline_parser() -> MarkdownIt:
    parser = _EveryLinkParser("js-default").disable(["linkify", "replacements", "smartquotes"])
    parser.inline.ruler.before("html_inline", "comment", _inline_comment)
    return parser


def _block_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # Other HTML, such as `<details>`, must not hide the markdown inside it.
    opens = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return opens and html_block(state, start, end, silent)


def _inline_comment(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("<!--", state.pos):
        return False
    # Found once for each text, or a text of openers would be searched again from every one.
    known = state.env.setdefault("comment ends", {})
    if state.src not in known:
        known[state.src] = [found.end() for found in re.finditer("-->", state.src)]
    ends: list[int] = known[state.src]
    place = bisect_left(ends, state.pos + len("<!-->"))
    if place == len(ends) or ends[place] > state.posMax:
        return False
    state.pos = ends[place]
    return True
