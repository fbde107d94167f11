"""A spec's Evaluation contract: the kind of proof that it asks for. Nothing named in it is ever run."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from proofbook.model.cards import Expectation
from proofbook.sources.blocks import Line
from proofbook.sources.frontmatter import keyword, pair, scalar

_TITLE = r"(?i)[\W\d_]*+evaluation contract[\W_]*+"
_LABEL = r"\*\*([^*]+)\*\*[:：]?"
_LISTS = ("expected_evidence", "scorer_focus", "builder_notes")
_PROVES = r"(?i)(?:AC[- ]?|(?<![\w.-]))(\d{1,4})\b(?![\w-]*:)"


class Contract(Struct, frozen=True):
    modes: tuple[tuple[str, int], ...]  # each `evidence_mode` as written, with its line's index
    expectations: tuple[Expectation, ...]


def read_contract(lines: Sequence[Line]) -> Contract:
    modes = []
    entries: list[dict[str, str]] = []
    listing = "expected_evidence"
    for line in _contract_lines(lines):
        key, value = pair(line.text.replace("**", "").lstrip("-*+ ")) or ("", "")
        if key == "evidence_mode":
            modes.append((scalar(value), line.index))
        elif key in _LISTS:
            listing = key
        elif listing == "expected_evidence":
            if key == "kind":
                entries.append({})
            if entries:
                entries[-1].setdefault(key, scalar(value))
    return Contract(tuple(modes), tuple(map(_expectation, entries)))


def _expectation(entry: dict[str, str]) -> Expectation:
    proves = dict.fromkeys(int(number) for number in re.findall(_PROVES, entry.get("proves", "")))
    return Expectation(entry["kind"].strip("`").lower(), entry.get("target", ""), tuple(proves))


def _contract_lines(lines: Sequence[Line]) -> Iterator[Line]:
    level = 0  # headings down to this level end the contract; 0 outside one
    for line in lines:
        if line.kind != "fence" and re.fullmatch(_TITLE, line.text):
            level = max(line.level, 2)
        elif level:
            label = re.fullmatch(_LABEL, line.text)
            if 0 < line.level <= level or (label and keyword(label[1].rstrip(":：")) not in _LISTS):
                level = 0
            else:
                yield line
