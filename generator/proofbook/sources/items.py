"""The ways in which a line starts a criterion."""

import re
from typing import Literal

from msgspec import Struct

from proofbook.sources import vocabulary as words
from proofbook.sources.wording import TICK

# A `listed` item holds what is indented under it; a `titled` one also holds the paragraphs and lists that follow it.
Form = Literal["listed", "decimal", "titled"]

_NUMBER = r"AC(?:[-_#]?\d+(?:[.-]\d+)*[a-z]?\b| #?\d+(?:\.\d+)*(?=\s*[:：*]|\.\s|$))"
_BULLET = re.compile(
    r"(?P<bullet>[-*+](?:\s+|$|(?=\[.?\]))|-(?=[^\W\d])|[•·●○▪◦‣・–—－]\s*|(?:\d{1,4}|[a-zA-Z])[.)](?:\s+|$)"
    r"|\d{1,4}(?:[、．）]|\.(?=[^\W\d]))\s*|[(（]\d{1,3}[)）]\s*|\*\*\d{1,3}[.)]\*\*\s+|[①-⑳]\s*)?"
    rf"(?P<tick>{TICK}\s*)?"
)
_DECIMAL = re.compile(r"\d{1,3}(?:\.\d{1,3})+\.?\s+")
_NUMBERED = re.compile(
    rf"(?P<mark>\*\*|__|\[)?{_NUMBER}\s*[:：.)—–]?(?:(?P<shut>\*\*|__|\])\s*[:：.—–]?)?\s*(?:-\s+)?", re.IGNORECASE
)
_SCENARIO = re.compile(rf"\W{{0,4}}(?:{words.SCENARIO}) ?(?P<number>[\d.]*)\** ?[:：]", re.IGNORECASE)
_SENTENCE = rf"(?:\*\*)?(?=[A-ZÉД])(?i:{words.GIVEN})\b|(?:WHEN|IF|WHILE|WHERE|THE)\b.*\bSHALL\b"
_STEP = (
    rf"(?i)\*\*(?:{words.GIVEN}|(?P<when>{words.WHEN})|(?P<then>{words.THEN})"
    rf"|(?P<more>and|but|(?:{words.AND})(?=:?\*)))\b"
)


class ListItem(Struct, frozen=True):
    form: Form
    text: str  # without bullet or tick
    ticked: bool = False  # it has a checkbox, whatever is in it


def item_of(text: str) -> ListItem | None:
    found = _BULLET.match(text)
    if found and found.end():
        return ListItem("listed", text[found.end() :], ticked=bool(found["tick"]))
    if decimal := _DECIMAL.match(text):
        return ListItem("decimal", text[decimal.end() :])
    return ListItem("titled", text) if is_title(text) else None


def is_title(text: str) -> bool:
    """Whether a heading or paragraph is one criterion by its own words: `AC1: …`, `Scenario: …`."""
    return bool(_NUMBERED.match(text) or _SCENARIO.match(text))


def number_of(text: str) -> int:
    """That of a leading `AC4:`, or 0."""
    found = _NUMBERED.match(text)
    return int(re.findall(r"\d{1,6}", found[0])[0]) if found else 0


def is_scenario(title: str) -> bool:
    """OpenSpec's `Scenario: name`, which is a criterion wherever it stands."""
    found = _SCENARIO.match(title)
    return found is not None and not found["number"]


def is_example(text: str) -> bool:
    return text[:8].lower() == "example:"


def is_first_step(text: str) -> bool:
    return re.match(rf"(?i)(?:{words.GIVEN}|{words.WHEN})\b", text) is not None


def is_requirement(text: str) -> bool:
    """A paragraph in Given/When/Then or EARS form."""
    return re.match(_SENTENCE, text) is not None


def is_demand(text: str) -> bool:
    """Whether one of its sentences asks something of the product, and speaks neither of the list nor of the work."""
    return any(
        re.search(words.DEMAND, sentence)
        and not re.search(words.OF_THE_LIST, sentence)
        and not re.fullmatch(words.OF_THE_WORK, sentence.strip("*_.!() "))
        for sentence in re.split(r"(?<=[.!?]) |。", text.lower())
    )


def is_next_step(text: str, earlier: list[str]) -> bool:
    """Whether a bullet such as `**THEN** …` goes on with the steps above it."""
    if not text.startswith("**"):
        return False
    step, first, last = re.match(_STEP, text), re.match(_STEP, earlier[0]), re.search(_STEP, earlier[-1])
    if not (step and first and last):
        return False
    has_outcome = any(found["then"] for line in earlier[-20:] for found in re.finditer(_STEP, line))
    return bool(step["then"] or step["more"] or (step["when"] and not has_outcome))


def without_number(text: str) -> str:
    """Drop a leading `AC1:`. Bold that goes on past the label is opened again."""
    found = _NUMBERED.match(text)
    if not found:
        return text
    return (found["mark"] if found["mark"] and not found["shut"] else "") + text[found.end() :]
