"""Reads the backlog's tables line by line, as people really type them. Each row of cards is a card or a problem."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from msgspec import Struct, field, structs

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.ids import ROLL_FAMILIES, family, is_key
from proofbook.sources.prose import Prose, cells_of
from proofbook.sources.roll.columns import Columns, columns_of
from proofbook.sources.roll.rows import BacklogRow, card_in, key_in
from proofbook.sources.states import is_marker, state_of

LARGEST_BACKLOG = 32 * files.MB

_RULER = re.compile(r"[|｜:： \t>]*+[-—–=][-—–=|｜:： \t]*+")
_ID_CURE = "Give it an id such as `FIX-7`, `dark-mode` or `#12` in a column headed `ID`, or take it out of the table."

_LIST_CURE = "Move it into the table. If it is only a note, do not start it with the id."

# A heading over things that have ids and states, and are not work.
_REGISTER = (
    r"(?i)#+[\W\d_]*(?:(?:open|known|key|project) )?(?:risks?|assumptions|questions|decisions?|adrs|风险|風險)"
    r"(?: (?:log|register|(?:and|&) (?:mitigations?|assumptions|dependencies)))?\W*"
)

_Lines = Iterable[tuple[int, str]]  # each with its number


class Backlog(Struct, frozen=True):
    rows: dict[str, BacklogRow]  # in order, by upper-case id
    problems: tuple[str, ...] = ()
    aside: dict[str, BacklogRow] = {}  # the rows of risks, decisions and the like, by upper-case id

    def with_cards(self, keys: Iterable[str]) -> "Backlog":
        """Those of the rows aside that have one of these ids are cards after all."""
        taken = {key: self.aside[key] for key in keys if key in self.aside and key not in self.rows}
        return structs.replace(self, rows=self.rows | taken)


class _Table(Struct):
    columns: Columns = Columns()
    in_register: bool = False
    cards: list[tuple[int, BacklogRow]] = field(default_factory=list)
    others: list[tuple[int, bool]] = field(
        default_factory=list
    )  # each other row's line, and whether it explains a state

    @property
    def unread(self) -> list[int]:
        """The rows that are no cards, but for those of a legend."""
        return [number for number, explains in self.others if self.cards or not explains]

    @property
    def is_of_cards(self) -> bool:
        return bool(self.cards) or self.columns.are_of_cards


def read_backlog(path: Path) -> Backlog:
    return parse_backlog(files.read_text(path, LARGEST_BACKLOG), path)


def parse_backlog(text: str, path: Path) -> Backlog:
    """`path` is for messages."""
    prose = Prose(text)
    tables = _tables(lines := list(prose))
    if prose.unclosed and any(table.cards for table in _tables(Prose("\n".join(prose.lines[prose.unclosed :])))):
        problem = "this code fence or comment is never closed, and hides the cards below it"
        raise ProofbookError("BACKLOG_INVALID", problem, "Close it.", path=path, line=prose.unclosed)
    tables, aside = _without_registers(tables)
    rows: dict[str, BacklogRow] = {}
    firsts: dict[str, tuple[int, str]] = {}
    faults: list[tuple[int, str, str]] = []
    for table in tables:
        for number, row in table.cards:
            key = row.id.upper()
            # `#7` and `7` would have one page, and a command could not tell them apart.
            first, key = firsts.setdefault(key.removeprefix("#"), (number, key))
            if first != number:
                cure = "Keep one of the rows, or give this one another id."
                faults.append((number, f"{row.id} already has a row, on line {first}", cure))
                row = _reconciled(rows[key], row)
            rows[key] = row
        if table.is_of_cards:
            faults += ((number, "this row is no card", _ID_CURE) for number in table.unread)
    if not rows:
        _refuse_unread_rows(path, lines, tables)
    faults += ((number, f"{card} is in a list, so it is not read", _LIST_CURE) for number, card in _listed(lines, rows))
    problems = (ProofbookError("", problem, cure, path=path, line=line) for line, problem, cure in sorted(faults))
    return Backlog(rows, tuple(map(str, problems)), aside)


def _without_registers(tables: list[_Table]) -> tuple[list[_Table], dict[str, BacklogRow]]:
    """`Risks` may also be an epic. Then its ids are like those of other cards, or it holds all the cards."""
    if not any(table.in_register for table in tables):
        return tables, {}
    kinds = {_kind(row.id) for table in tables if not table.in_register for _, row in table.cards}
    kept, aside = [], {}
    for table in tables:
        rows = {row.id.upper(): row for _, row in table.cards}
        if kinds and table.in_register and {*kinds, *ROLL_FAMILIES}.isdisjoint(map(_kind, rows)):
            aside.update(rows)
        else:
            kept.append(table)
    return kept, aside


def _kind(card: str) -> str:
    """The letters before an id's number. All slugs are of one kind."""
    found = re.match(r"[A-Z]+(?=-?\d)", card.upper())
    return family(card) if is_key(card) else found[0] if found else ""


def _refuse_unread_rows(path: Path, prose: _Lines, tables: list[_Table]) -> None:
    """An empty table of cards is a new backlog. Any other row, or a list of cards, is one that was not understood."""
    of_cards = [table for table in tables if table.is_of_cards]
    lines = [number for table in of_cards or tables for number in table.unread]
    lines += (number for number, line in prose if _is_listed_card(line))
    if lines:
        cure = (
            "Put the cards in a table headed `| ID | Title | Status |`, with ids such as `FIX-7`, `dark-mode` or `#12`."
        )
        raise ProofbookError("BACKLOG_INVALID", "the backlog has rows, but no card", cure, path=path, line=min(lines))


def _listed(prose: _Lines, rows: dict[str, BacklogRow]) -> Iterator[tuple[int, str]]:
    """The list items that start with an id that has no row. `- UTF-8 only` shows by nothing that it is a card."""
    families: set[str] = set()
    for number, line in prose:
        if line[0] == "|" or not (item := re.match(r"(?:[-*+•]|\d+[.)])\s+(\[.\] )?(#\d+\b)?", line)):
            continue
        card = item[2] or key_in(line[item.end() :])
        if card and card.upper() not in rows:
            families = families or {*ROLL_FAMILIES, *map(family, rows)}
            has_state = item[1] or is_marker(re.split(r" [-—–] |[:：(]", line)[-1])
            if has_state or (is_key(card) and family(card) in families):
                yield number, card


def _is_listed_card(line: str) -> bool:
    if line[0] in "|｜" or re.match(r"#+ ", line):
        return False
    item = re.match(r"(?:[-*+]|\d+[.)]) +(\[.\] |\W{0,2}#\d)?", line)
    if item:
        return bool(item[1] or key_in(line[item.end() :]))
    return bool(key_in(line)) and state_of(line) != "unknown"


def _reconciled(first: BacklogRow, second: BacklogRow) -> BacklogRow:
    """Two rows for one card. Where they disagree its state is unknown; a row with no status has no say."""
    if not first.status or not second.status:
        return structs.replace(second, id=first.id) if second.status else first
    if second.status in first.status.split(" / "):
        return first
    state = first.state if first.state == second.state else "unknown"
    return structs.replace(first, status=f"{first.status[:500]} / {second.status}", state=state)


def _tables(lines: _Lines) -> list[_Table]:
    tables = [_Table()]
    last_row = 0  # the line of the open table's last row; 0 once other text has followed it
    in_register = False
    for (number, line), (_, following) in pairwise([*lines, (0, "")]):
        if line[0] == "#" and re.match(r"#+ ", line) and in_register != bool(re.fullmatch(_REGISTER, line)):
            tables.append(_Table(tables[-1].columns, in_register := not in_register))
        if "|" not in line and "｜" not in line:
            last_row = 0
            continue
        if _RULER.fullmatch(line):
            last_row = number
            continue
        table = tables[-1]
        cells = cells_of(line, table.columns.width or 3)
        # Rows that go on below a heading keep their header, if they still fit it.
        if not last_row and len(cells) != table.columns.width and (table.columns.width or table.cards):
            tables.append(table := _Table(in_register=in_register))
        is_row = bool(last_row) or line[0] in "|｜" or (len(cells) > 2 and is_key(cells[0]))
        row = card_in(cells, table.columns) if is_row else None
        touches = 0 < last_row == number - 1
        if row and (is_key(row.id) or not _is_header(cells, row, is_ruled=_is_ruler(following) and not touches)):
            table.cards.append((number, row))
        elif _is_header(cells, None, is_ruled=_is_ruler(following) and not (touches and table.cards)):
            tables.append(_Table(columns_of(cells), in_register))
        elif touches or line[0] in "|｜":
            if any(re.search(r"[^\W_]", cell) for cell in cells):
                table.others.append((number, is_marker(cells[min(table.columns.id_at, len(cells) - 1)])))
        else:
            continue
        last_row = number
    return tables


def _is_ruler(line: str) -> bool:
    return ("|" in line or "｜" in line) and _RULER.fullmatch(line) is not None


def _is_header(cells: list[str], row: BacklogRow | None, *, is_ruled: bool) -> bool:
    """It has a rule below it, or names the columns. With a slug and a state it is a card all the same."""
    if row and row.state != "unknown" and not (is_ruled and row.id.isalnum()):
        return False
    return is_ruled or (bool((named := columns_of(cells)).ids) and named.status is not None)
