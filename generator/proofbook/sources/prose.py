"""The line reader for tables as people type them: across blank lines and headings, where markdown would end them.

It needs no parser, so it also serves the commands that must start quickly.
"""

import re
from collections.abc import Iterator

CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3}+)(?!`)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"

_FENCE = re.compile(r"(?:[-*+] +)?(`{3,}+(?!.*`)|~{3,}+)")
_CELL_PART = rf"\\\||{CODE_SPAN}|\|"
_CODE_OR_COMMENT = rf"{CODE_SPAN}|<!--(?:(?!<!--).)*?-->"


def visible(line: str) -> str:
    """Without the colour codes or zero-width marks that pasting put before it, which would hide its bullet or pipe."""
    if line[:1] not in ("\x1b", "\u200b", "\ufeff"):
        return line
    from proofbook.escapes import without_any_escapes

    return without_any_escapes(line).lstrip("\u200b\ufeff")


def without_comments(line: str) -> str:
    return re.sub(_CODE_OR_COMMENT, lambda found: found[0] if found["code"] else "", line) if "-->" in line else line


def cells_of(line: str, width: int) -> list[str]:
    """A table's row, split by the strictest reading that fills the table's width."""
    if "`" in line or "\\" in line:
        cuts = [part.start() for part in re.finditer(_CELL_PART, line) if part[0] == "|"]
        parts = [line[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(line)], strict=True)]
        cells = _trimmed([part.replace("\\|", "|") for part in parts])
        if len(cells) >= width or ("`" not in line and "｜" not in line):
            return cells
    cells = _trimmed(line.split("|"))
    return _trimmed(line.replace("｜", "|").split("|")) if len(cells) < width and "｜" in line else cells


def _trimmed(parts: list[str]) -> list[str]:
    return [part.strip() for part in parts[not parts[0] : None if parts[-1] else -1]]


class Prose:
    """Yields each line's number and stripped text. Afterwards `unclosed` is the line of an opener left open, or 0."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.unclosed = 0

    def __iter__(self) -> Iterator[tuple[int, str]]:
        closer = ""
        for number, raw in enumerate(self.lines, 1):
            line = visible(raw).strip()
            if closer == "-->":
                if closer not in line:
                    continue
                line, closer, self.unclosed = line.partition(closer)[2].strip(), "", 0
            elif closer:
                if line.startswith(closer) and not line.strip(closer[0]):
                    closer, self.unclosed = "", 0
                continue
            elif line[:1] != "|" and (fence := _FENCE.match(line)):
                closer, self.unclosed = fence[1], number
                continue
            if "<!--" in line:
                line = without_comments(line).strip()
                before, opener, after = line.partition("<!--")
                # Within a table's cell or a code span, an opener is only text.
                if opener and "`" not in before and ("|" not in before or before.rstrip().endswith("|")):
                    line = before.strip()
                    if "-->" not in after:
                        closer, self.unclosed = "-->", number
            if line:
                yield number, line
