"""Turns a markdown file into one card's spec."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import get_args

from msgspec import structs

from proofbook.errors import ProofbookError
from proofbook.model.cards import Mode, Spec
from proofbook.sources.blocks import Line, Unreadable, parse_lines
from proofbook.sources.contract import read_contract
from proofbook.sources.criteria import Reading, read_criteria
from proofbook.sources.frontmatter import Field, keyword, split_front_matter
from proofbook.sources.labels import OwnNames, hints_at_criteria, meaning_of
from proofbook.sources.stories import Stories, declared_id
from proofbook.sources.structure import is_plain_prose

MOST_LINES = 50_000

_MODES: tuple[Mode, ...] = get_args(Mode)
_NEARLY_MODE_KEY = re.compile(r"ev[idenacs]{4,8}_?m[odes]{2,4}")
_NO = frozenset({"false", "no", "off", "0", "null", "~", "none"})
_NO_REASON = _NO | {"true", "yes", "on", "1", "y", "n", "n/a", "todo", "tbd"}


class SpecFile:
    """A parsed file, which may hold one card's spec or the stories of many."""

    def __init__(self, path: Path, text: str, own: OwnNames = frozenset()) -> None:
        if text.count("\n") > MOST_LINES:
            raise ProofbookError("FILE_TOO_LARGE", f"longer than {MOST_LINES:,} lines", "Split it.", path=path)
        if "\0" in text:
            raise ProofbookError("NOT_UTF8", "not UTF-8 text", "Save it as UTF-8.", path=path)
        self._path, self._own, self._declared = path, own, declared_id(text)
        self._fields, body, self._offset = split_front_matter(text)
        self._source = body.split("\n")
        try:
            self._lines = parse_lines(body)
        except Unreadable as error:
            raise self._invalid(error.problem, error.cure, self._offset + error.index + 1) from None
        self._parts: dict[str, list[Line]] | None = None
        self._check_mode_key()

    def whole(self, card: str) -> Spec:
        """The spec of the card that owns the file."""
        heading = next((line.text for line in self._lines if line.level == 1), "")
        title = self._text("title", words=True) or _title(heading, card)
        return self._spec(card, self._lines, title, read_criteria(self._lines, card, self._own))

    def story(self, card: str, stories: Stories) -> Spec | None:
        """The part under the card's headings. With no criteria there, those above the first story apply."""
        if self._declared == card.upper():
            return self.whole(card)
        if self._parts is None:
            self._parts = _split(self._lines, stories)
        lines = self._parts.get(card.upper())
        if not lines:
            return None
        reading = read_criteria(lines, card, self._own)
        # Those of a file that says it is another card's are that card's.
        if not reading.announced and not self._declared:
            reading = read_criteria(self._parts[""], card, self._own)
        return self._spec(card, lines, _title(lines[0].text, card), reading)

    def _spec(self, card: str, lines: Sequence[Line], title: str, reading: Reading) -> Spec:
        waived = {field.text.lower() for field in self._all("criteria")} == {"none"}
        body = "\n".join([self._source[line.index] for line in lines]).strip("\n")
        contract = read_contract(lines if "contract" in body.lower() else ())
        modes = [(field.text, field.line) for field in self._all("evidence_mode")]
        modes += [(name, self._offset + index + 1) for name, index in contract.modes]
        declared = [self._mode(name, line) for name, line in modes if name]
        exemption, minutes = self._text("screenshot_exempt"), self._text("est_min")
        urls = (url for field in self._all("deliverable_url", "screenshot_url") for url in field.items(commas=True))
        terminals = [field for field in self._all("physical_terminal") if field.text.lower() not in _NO]
        return Spec(
            path=self._path,
            title=title,
            summary=_summary(lines),
            body=body,
            criteria=() if waived else reading.criteria,
            promises_criteria=not waived and (reading.announced or self._may_hold_criteria(lines)),
            criteria_waived=waived,
            unread_line=self._offset + reading.unread.index + 1 if reading.unread and not waived else None,
            doubtful_line=self._offset + reading.doubtful.index + 1 if reading.doubtful and not waived else None,
            mode=declared[0] if declared else None,
            screenshot_exempt=exemption if re.search(r"\w", exemption) and exemption.lower() not in _NO_REASON else "",
            deliverable_urls=tuple(url for url in dict.fromkeys(urls) if url.lower() not in _NO),
            deliverable_commands=tuple(item for field in self._all("deliverable_cmd") for item in field.items()),
            physical_terminal=terminals[0].entry("command") if terminals else None,
            expectations=contract.expectations,
            created=self._text("created") or self._text("created_date"),
            estimate_minutes=int(minutes) if re.fullmatch(r"[0-9]{1,9}", minutes) else None,
        )

    def _may_hold_criteria(self, lines: Sequence[Line]) -> bool:
        """In the front matter, or in anything but prose. An empty file is what a failed save leaves."""
        if not self._fields and not any(line.strip() for line in self._source):
            return True
        names = [key.replace("_", " ") for key in self._fields] + [line.text for line in lines if line.level > 1]
        named = any(hints_at_criteria(name) or meaning_of(name, self._own) in ("criteria", "done") for name in names)
        return named or not is_plain_prose(lines)

    def _all(self, *keys: str) -> list[Field]:
        return [field for key in keys for field in self._fields.get(key, ())]

    def _text(self, key: str, *, words: bool = False) -> str:
        return next((field.words if words else field.text for field in self._all(key)), "")

    def _check_mode_key(self) -> None:
        """A mode that goes unread lifts a requirement, so a doubtful key is an error."""
        given = self._all("evidence_mode")
        if len({field.text for field in given}) > 1:
            raise self._invalid("`evidence_mode` is given twice", "Keep one.", given[-1].line)
        for key, (field, *_) in self._fields.items():
            if key != "evidence_mode" and _NEARLY_MODE_KEY.fullmatch(key):
                raise self._invalid(f"`{key}` is not a known key", "Write `evidence_mode`.", field.line)

    def _mode(self, name: str, line: int) -> Mode:
        wanted = keyword(name.strip("`* ")).replace("_", "")
        for mode in _MODES:
            if mode.replace("_", "") == wanted:
                return mode
        raise self._invalid(f"`{name}` is not an evidence_mode", f"Use one of {', '.join(_MODES)}.", line)

    def _invalid(self, problem: str, cure: str, line: int) -> ProofbookError:
        return ProofbookError("SPEC_INVALID", problem, cure, path=self._path, line=line)


def completed(stub: Spec, fuller: Spec) -> Spec:
    """The spec that has the criteria, with whatever the card's own stub declares."""
    return structs.replace(
        fuller,
        title=stub.title or fuller.title,
        summary=stub.summary or fuller.summary,
        promises_criteria=stub.promises_criteria or fuller.promises_criteria,
        mode=stub.mode or fuller.mode,
        screenshot_exempt=stub.screenshot_exempt or fuller.screenshot_exempt,
        deliverable_urls=tuple(dict.fromkeys(stub.deliverable_urls + fuller.deliverable_urls)),
        deliverable_commands=tuple(dict.fromkeys(stub.deliverable_commands + fuller.deliverable_commands)),
        physical_terminal=fuller.physical_terminal if stub.physical_terminal is None else stub.physical_terminal,
        expectations=stub.expectations or fuller.expectations,
        created=stub.created or fuller.created,
        estimate_minutes=stub.estimate_minutes or fuller.estimate_minutes,
    )


def _split(lines: list[Line], stories: Stories) -> dict[str, list[Line]]:
    """Lines by the id of their story; under "", those above the first."""
    parts: dict[str, list[Line]] = {"": []}
    current = parts[""]
    for line in lines:
        if line.level and (card := stories.named_by(line.text, line.level)):
            current = parts.setdefault(card, [])
        current.append(line)
    return parts


def _title(heading: str, card: str) -> str:
    start = heading.upper().find(card.upper())
    if start < 0 or re.search(r"[^\W\d_]", heading[:start].lower().replace("story", "")):
        return heading
    # In `Desktop app`, the id `desktop` is a word of the title.
    if card.isalnum() and not re.match(r"[\]*`]*\s?[:：·|—–(-]", heading[start + len(card) :]):
        return heading
    return re.sub(r"^(?:\]\([^)]*\))?[\s*`\]:：·|—–-]*", "", heading[start + len(card) :])


def _summary(lines: Sequence[Line]) -> str:
    """The first quote."""
    quote = takewhile(lambda line: line.quoted, dropwhile(lambda line: not line.quoted or line.kind != "text", lines))
    return " ".join(line.text for line in quote if line.text)
