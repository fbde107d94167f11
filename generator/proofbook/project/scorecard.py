"""Reads `scorecard.md`: tables of capabilities by release, graded S, A or B."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, cast

from proofbook.errors import ProofbookError
from proofbook.files import MB, read_text
from proofbook.model.scorecard import Capability, Grade, Scorecard

LARGEST = MB
MOST_CELLS = 100_000  # capabilities times releases

# What a column holds, by the words of its header. Any other column that holds grades is a release.
_HEADERS = {
    "name": r"capabilit(?:y|ies)|name|feature|area|invariant|能力项?|名称|不变量",
    "target": r"(?:target|goal|aim)s?(?: grade)?|目标(?:等级)?",
    "measure": r"(?:measure|metric|measurement)s?|measured by|度量|指标",
    "other": r"#|no\.?|id|owner|team|(?:note|comment|remark)s?|description|编号|序号|负责人|备注|说明",
    "releases": r"(?:release|version)s?|版本|发布",
    "first": r"start(?:ing point)?|baseline|initial|previous|before|起点|基线|上一?版",
    "last": r"current|now|latest|next|unreleased|当前|现状|本版",
}
_GRADE = re.compile(r"[^\w(]*([SAB])(?: ?级)?(?![+-])[^\w(]*(?:\(.*)?", re.IGNORECASE)
_UNGRADED = re.compile(r"[\s\-–—?/]*|n/?a|tbd|待定", re.IGNORECASE)
_VERSION = re.compile(r"(?:v|r|release|version)? ?(\d{1,9}(?:[./-]\d{1,9})*)(?: ?\(.*\))?", re.IGNORECASE)


class _Cell(NamedTuple):
    text: str
    line: int


_Table = list[tuple[_Cell, ...]]


def read_scorecard(path: Path) -> Scorecard:
    if not path.is_file():
        cure = (
            "Write a table there with a row for each capability, a column for each release, and S, A or B in each cell."
        )
        raise ProofbookError("SCORECARD_NOT_FOUND", "no scorecard", cure, path=path)
    releases: dict[str, None] = {}
    rows: dict[str, tuple[Capability, dict[str, Grade | None]]] = {}
    for table in _tables(read_text(path, LARGEST), path):
        for name, capability, grades in _capabilities(table, path):
            if name.text.casefold() in rows:
                raise _bad(
                    f"`{name.text}` has two rows", "Give it one row, with a column for each release.", path, name
                )
            rows[name.text.casefold()] = capability, grades
            releases.update(dict.fromkeys(grades))
    if not any(any(grades.values()) for _, grades in rows.values()):
        cure = "Write a header such as `| Capability | 1.0 | 1.1 |`, then `|---|---|---|`, then rows graded S, A or B."
        raise _bad("no table of grades", cure, path)
    if len(rows) * len(releases) > MOST_CELLS:
        raise _bad(f"more than {MOST_CELLS:,} grades", "Drop the oldest releases.", path)
    order = _oldest_first(list(releases))
    capabilities = (
        Capability(row.name, tuple(map(grades.get, order)), row.target, row.measure) for row, grades in rows.values()
    )
    return Scorecard(order, tuple(capabilities))


def _tables(text: str, path: Path) -> Iterator[_Table]:
    """Rows after a blank line still belong to the table above, and a row that is lost could hide a B."""
    text = re.sub(r"<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.DOTALL)
    table: _Table = []
    fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().replace("｜", "|")
        if fence or line.startswith(("```", "~~~")):
            fence = line[:3] if not fence else "" if line.startswith(fence) else fence
        elif re.fullmatch(r"[|:\s\-–—]+", line) and "|" in line:
            if line.strip("|: \t") and len(table) > 1:
                yield table[:-1]
                table = table[-1:]
        elif line.startswith("|") or ("|" in line and (not table or line.count("|") >= len(table[0]) - 1)):
            table.append(tuple(_Cell(cell, number) for cell in _cells(line)))
    if table:
        yield table


def _cells(line: str) -> list[str]:
    line = re.sub(r"`[^`]*`", lambda span: span[0][1:-1].replace("\\|", "|").replace("|", "\\|"), line)
    cells = re.split(r"(?<!\\)\|", line.removeprefix("|"))
    plain = (re.sub(r"\[([^\[\]]*)\]\([^()]*\)|\*\*|__", r"\1", cell.replace("\\|", "|")) for cell in cells)
    return [" ".join(cell.split()).strip("*_") for cell in plain][: -1 if not cells[-1] else None]


def _capabilities(table: _Table, path: Path) -> Iterator[tuple[_Cell, Capability, dict[str, Grade | None]]]:
    width = len(table[0])
    if len(table) * width > MOST_CELLS:
        raise _bad(f"more than {MOST_CELLS:,} cells", "Drop the oldest releases.", path)
    if long := next((row for row in table if any(cell.text for cell in row[width:])), None):
        if any(_grade(cell) for row in table for cell in row[1:]):
            raise _bad("this row has more cells than its header", "Write a pipe in a cell as `\\|`.", path, long[0])
        return
    table = [(*row, *[_Cell("", row[0].line)] * width)[:width] for row in table]
    if _holds(table[0][0]) == "releases":
        table = list(zip(*table, strict=True))
    header, *body = table
    kinds = [_holds(cell) for cell in header]
    named = kinds.index("name") if "name" in kinds else next((n for n, k in enumerate(kinds) if k != "other"), 0)
    if any(_grade(row[named]) for row in body) and "name" not in kinds and all(_grade(row[named]) for row in body):
        named = 0
    columns = [n for n in range(len(header)) if n != named and _is_release(header[n], [row[n] for row in body])]
    if len({header[n].text for n in columns}) < len(columns):
        raise _bad("two releases have the same name", "Name each column once.", path, header[0])
    for row in body if columns else ():
        grades = {header[n].text: _checked(row[n], header[n], path) for n in columns}
        heading = not any(cell.text for n, cell in enumerate(row) if n != named) and row[named].text.endswith(":")
        if not row[named].text:
            raise _bad("this row names no capability", "Name it, or remove it.", path, row[named])
        if not heading:
            target, measure = (row[kinds.index(kind)].text if kind in kinds else "" for kind in ("target", "measure"))
            yield row[named], Capability(row[named].text, (), target, measure), grades


def _holds(header: _Cell) -> str:
    words = re.split(r" ?[/\\(] ?", header.text)[0]
    return next((kind for kind, names in _HEADERS.items() if re.fullmatch(names, words, re.IGNORECASE)), "")


def _is_release(header: _Cell, cells: list[_Cell]) -> bool:
    kind = _holds(header)
    if kind:
        return kind in ("first", "last")
    return bool(_VERSION.fullmatch(header.text)) or any(map(_grade, cells))


def _grade(cell: _Cell) -> Grade | None:
    found = _GRADE.fullmatch(unicodedata.normalize("NFKC", cell.text))
    return cast(Grade, found[1].upper()) if found else None


def _checked(cell: _Cell, release: _Cell, path: Path) -> Grade | None:
    grade = _grade(cell)
    if grade is None and not _UNGRADED.fullmatch(cell.text):
        cure = "Write S, A or B, with any remark in brackets after it, or leave the cell empty."
        raise _bad(f"the cell under `{release.text}` is not a grade", cure, path, cell)
    return grade


def _oldest_first(releases: list[str]) -> tuple[str, ...]:
    """By version or date where every release has one; otherwise as written."""
    kinds = {release: _holds(_Cell(release, 0)) for release in releases}
    middle = [release for release in releases if not kinds[release]]
    numbers = {r: [*map(int, re.findall(r"\d+", found[1]))] for r in middle if (found := _VERSION.fullmatch(r))}
    if len(numbers) == len(middle):
        middle.sort(key=numbers.__getitem__)
    return (*(r for r in releases if kinds[r] == "first"), *middle, *(r for r in releases if kinds[r] == "last"))


def _bad(problem: str, cure: str, path: Path, cell: _Cell | None = None) -> ProofbookError:
    return ProofbookError("SCORECARD_INVALID", problem, cure, path=path, line=cell and cell.line)
