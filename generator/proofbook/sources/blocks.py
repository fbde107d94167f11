"""A spec's lines, each marked with the kind of markdown block that it lies in."""

import re
from collections.abc import Sequence
from typing import Literal

from markdown_it.token import Token
from msgspec import Struct

from proofbook import markdown_blocks
from proofbook.sources.items import item_of
from proofbook.sources.prose import visible, without_comments

DEEPEST_LIST = 40
LABEL_LEVEL = 7  # a label ranks below every heading

Kind = Literal["blank", "text", "heading", "fence", "indented", "header", "row", "rule"]

_PASTED_HEADING = r"(?m)^(?:\x1b\[[\d;]*m)*(#{1,6})[ \xa0]"  # which markdown would take for a sentence
_QUOTE = re.compile(r" ?(?:> ?)+")


class Line(Struct):
    index: int  # from 0, in the text that was parsed
    kind: Kind
    text: str  # without its indent, quote marks and comments; of a heading, its title
    indent: int = 0
    level: int = 0  # of a heading
    quoted: bool = False
    cells: tuple[str, ...] = ()


class Unreadable(Exception):
    def __init__(self, problem: str, cure: str, index: int) -> None:
        self.problem, self.cure, self.index = problem, cure, index


def parse_lines(text: str) -> list[Line]:
    if "\xa0" in text or "\x1b" in text:
        text = re.sub(_PASTED_HEADING, r"\1 ", text)
    # Trimmed as a page trims it, so that both find the same blocks.
    top = len(text) - len(text.lstrip("\n"))
    parsed = markdown_blocks.outline(text[top:].rstrip())
    if parsed.unclosed is not None:
        raise Unreadable("many code fences or comments are never closed", "Close each one.", top + parsed.unclosed)
    lines = [_line(index, raw) for index, raw in enumerate(text.expandtabs(4).split("\n"))]
    for place, token in enumerate(parsed.tokens):
        if token.map and token.level > 2 * DEEPEST_LIST:
            problem = f"lists or quotes are nested more than {DEEPEST_LIST} deep"
            raise Unreadable(problem, "Flatten them.", top + token.map[0])
        if token.map and token.type in _MARKERS:
            _MARKERS[token.type](lines[top + token.map[0] : top + token.map[1]], parsed.tokens, place)
    if "|" in text:
        _mark_parted_rows([line for line in lines if line.kind != "blank"])
    return lines


def _line(index: int, raw: str) -> Line:
    if not (raw := visible(raw)):
        return Line(index, "blank", "")
    if ">" not in raw and not raw[0].isspace():
        return Line(index, "text", raw.rstrip())
    quote = _QUOTE.match(raw)
    raw = without_comments(raw[quote.end() :] if quote else raw).rstrip()
    text = raw.lstrip()
    margin = raw[: len(raw) - len(text)]
    return Line(index, "text" if text else "blank", text, len(margin) + margin.count("\u3000"), quoted=bool(quote))


def _mark_heading(lines: list[Line], tokens: Sequence[Token], place: int) -> None:
    token, first = tokens[place], lines[0]
    if token.markup[0] != "#":
        lines[-1].kind = "rule"
        # A rule typed right under some criteria does not make them a title.
        if len(lines) > 2 or item_of(first.text) or first.text.startswith("|"):
            return
    elif not first.text.startswith("#"):
        return
    first.kind, first.level = "heading", int(token.tag[1])
    first.text = without_comments(tokens[place + 1].content).strip()


def _mark_code(lines: list[Line], tokens: Sequence[Token], place: int) -> None:
    fenced = tokens[place].type == "fence"
    # A fence may open on its item's own line, which stays an item.
    for line in lines[fenced and not lines[0].text.startswith(tokens[place].markup) :]:
        if line.text:
            line.kind = "fence" if fenced else "indented"


def _mark_comment(lines: list[Line], tokens: Sequence[Token], place: int) -> None:
    if len(lines) > 1 and "-->" in tokens[place].content:
        before, after = lines[0].text.partition("<!--")[0].strip(), lines[-1].text.rpartition("-->")[2].strip()
        for line, text in zip(lines, [before, *[""] * (len(lines) - 2), after], strict=True):
            line.kind, line.text = "text" if text else "blank", text


def _mark_row(lines: list[Line], tokens: Sequence[Token], place: int) -> None:
    line = lines[0]
    # The parser takes any line that touches a table for a row of it.
    if "|" in line.text:
        line.kind = "header" if tokens[place - 1].type == "thead_open" else "row"
        line.cells = _cells(line.text)


def _mark_parted_rows(filled: list[Line]) -> None:
    """Markdown ends a table at a blank line, a comment or a heading. People go on with its rows."""
    width, in_table = 0, False
    for line, following in zip(filled, [*filled[1:], None], strict=False):
        if _is_delimiter(line):
            continue
        text = line.text if "|" in line.text else line.text.replace("｜", "|")
        is_loose = line.kind == "text" or (in_table and line.kind == "indented")
        if is_loose and "|" in text and not item_of(text):
            cells, is_drawn = _cells(text), text.startswith("|")
            fits = len(cells) == width
            if is_drawn and following and _is_delimiter(following):
                line.kind, line.cells = "header", cells
            elif (in_table and (is_drawn or fits)) or (is_drawn and fits):
                line.kind, line.cells = "row", cells
        if line.kind == "header":
            # A line drawn under a numbered row does not make it a header.
            if in_table and re.fullmatch(r"(?i)\W*(?:AC\W?)?\d+\W*", line.cells[0]):
                line.kind = "row"
            else:
                width = len(line.cells)
        in_table = line.kind in ("header", "row")


def _is_delimiter(line: Line) -> bool:
    return line.kind == "text" and "|" in line.text and "-" in line.text and not line.text.strip("|-: ")


def _cells(row: str) -> tuple[str, ...]:
    return tuple(cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip("|")))


def _mark_rule(lines: list[Line], tokens: Sequence[Token], place: int) -> None:
    lines[0].kind = "rule"


_MARKERS = {
    "heading_open": _mark_heading,
    "fence": _mark_code,
    "code_block": _mark_code,
    "html_block": _mark_comment,
    "tr_open": _mark_row,
    "hr": _mark_rule,
}
