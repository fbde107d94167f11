"""The names that specs give to their sections, as headings or as labels."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from proofbook.model.ids import ID
from proofbook.sources import vocabulary as words
from proofbook.sources.misspelling import is_misspelt_criteria

Meaning = Literal["criteria", "done", "never", "tasks", "aside", "step", "other"]
OwnNames = frozenset[str]  # a project's own names for criteria, from `own_names`

LONGEST_NAME = 200

_MEANINGS: tuple[tuple[Meaning, str], ...] = (
    ("done", words.DEFINITION_OF_DONE),
    ("never", words.NEVER_CRITERIA),
    ("tasks", words.TASKS),
    ("aside", words.ASIDE),
    ("step", words.STEP),
)
_MEANING = re.compile("|".join(f"(?P<{meaning}>{names})" for meaning, names in _MEANINGS))
_CRITERIA = re.compile(words.CRITERIA)
_CRITERIA_OF = re.compile(rf" (?:{words.CRITERIA_OF})\b")
_CARD = rf"(?<![\w-])(?=[A-Z]+-[\w.-]{{0,100}}\d){ID}"
_DECORATION = re.compile(rf"</?\w[^<>]*>|[(（][^()（）]*[)）]|\{{#[\w-]*\}}|[*`]|{_CARD}")
_NUMBERING = re.compile(r"^[\W_]*+(?:(?:\d[\d.]*+|\w、|[ivx]++\.)[\W_]*+)?")
_SUBTITLE = re.compile(r"[:：/|·—–]| - ")
_TRANSLATED = re.compile(r"(?i)[^ -~]\W{0,3}[(（/|] ?acceptance (?:criteria|scenarios)[)）]?\W*$")
_LIKE_CRITERIA = re.compile(words.LIKE_CRITERIA)
_LABEL = re.compile(
    r"[^\w*<]{0,4}(?P<mark>\*\*|__)(?P<bold>[^*]{1,120}?)(?P=mark)(?:\s?[(（][^()（）]*[)）])?\s?(?P<colon>[:：])?(?P<after>.*)"
    r"|(?P<plain>[^:：]{1,60}+)(?:[:：][*_]?(?P<rest>.*))?"
)


class Label(Struct, frozen=True):
    name: str
    meaning: Meaning
    rest: str  # what follows it on its line
    bold: bool = False


def own_names(headings: Iterable[str]) -> OwnNames:
    return frozenset(filter(None, map(bare_name, headings)))


@lru_cache(maxsize=1024)  # a project's specs repeat their headings and labels
def bare_name(title: str) -> str:
    """In lower case, without its number, emoji, remark or subtitle."""
    name = _NUMBERING.sub("", _DECORATION.sub("", unicodedata.normalize("NFC", title[:LONGEST_NAME])).lower())
    name = re.sub(r"\ba[/.]c\b", "ac", name)
    return " ".join(_SUBTITLE.split(name, maxsplit=1)[0].split()).strip("_ .✅")


@lru_cache(maxsize=1024)
def meaning_of(title: str, own: OwnNames) -> Meaning:
    """What a heading or label announces."""
    name = bare_name(title)
    if name in own or _names_criteria(name):
        return "criteria"
    if found := _MEANING.fullmatch(name):
        return next(meaning for meaning, _ in _MEANINGS if found[meaning])
    return "criteria" if _TRANSLATED.search(title[:LONGEST_NAME]) or is_misspelt_criteria(name) else "other"


def _names_criteria(name: str) -> bool:
    """Alone, said of something, or twice, as in two languages."""
    if not _CRITERIA.match(name):
        return False
    for end in (len(name), *(found.start() for found in _CRITERIA_OF.finditer(name))):
        spaces = (place for place in range(end) if name[place] == " ")
        if _CRITERIA.fullmatch(name, 0, end) or any(
            _CRITERIA.fullmatch(name, 0, place) and _CRITERIA.fullmatch(name, place + 1, end) for place in spaces
        ):
            return True
    return False


def names_criteria_of_part(title: str) -> bool:
    """As in `Phase 2: Acceptance criteria`, `Acceptance criteria and test plan` or `… added in review`."""
    if not (beside := _beside_criteria(re.sub(r"\bACs?$", "acceptance criteria", title))):
        return False
    before, after = beside
    is_object = re.search(r"\b(?:of|to|for|from|with|on|in|by|against|vs|per|the|all|an?|no) $", before)
    after = after.strip(" :：,-—–")
    is_last = re.fullmatch(rf"|(?:and|&|\+) .+|{words.CONTINUED}|{words.MORE_CASES}", after)
    # After the name at a title's start, other words say where these came from, unless they make it a report.
    is_first = not _NUMBERING.sub("", before) and not re.search(words.ABOUT_CRITERIA, after)
    return bool((is_last or is_first) and not is_object and not re.search(words.ABOUT_CRITERIA, before))


def _beside_criteria(title: str) -> tuple[str, str] | None:
    """The words before and after the full name of criteria."""
    name = _DECORATION.sub("", title[:LONGEST_NAME]).lower()
    found = re.search(words.FULL_CRITERIA, name)
    return (name[: found.start()], name[found.end() :]) if found else None


def is_like_aside(name: str) -> bool:
    return re.fullmatch(words.LIKE_ASIDE, bare_name(name)) is not None


def names_more_criteria(name: str) -> bool:
    return re.fullmatch(words.MORE_CRITERIA, bare_name(name)) is not None


def is_restated(name: str) -> bool:
    """Whether it names the requirements that criteria put in other words."""
    return re.fullmatch(words.RESTATED, bare_name(name)) is not None


def names_more_demands(name: str) -> bool:
    return names_more_cases(name) and not is_restated(name)


def names_success(name: str) -> bool:
    return re.fullmatch(words.SUCCESS_CRITERIA, bare_name(name)) is not None


def names_more_cases(heading: str) -> bool:
    return re.fullmatch(words.MORE_CASES, bare_name(heading)) is not None


def is_about_the_work(name: str, own: OwnNames) -> bool:
    """Whether what stands under it is tasks or notes, whatever it demands."""
    return meaning_of(name, own) != "other" or is_like_aside(name) or bool(re.search(words.LIKE_TASKS, name.lower()))


def may_name_criteria(name: str) -> bool:
    if (beside := _beside_criteria(name)) and not re.search(words.ABOUT_CRITERIA, " ".join(beside)):
        return True
    return re.fullmatch(words.PERHAPS_CRITERIA, bare_name(name)) is not None


def hints_at_criteria(title: str) -> bool:
    return _LIKE_CRITERIA.search(title.lower()) is not None


def label_of(text: str, own: OwnNames) -> Label | None:
    """The label that a line starts with: bold words that stand alone or end in a colon, or a name that we know."""
    found = _LABEL.fullmatch(text)
    if not found:
        return None
    if name := found["bold"]:
        rest = found["after"].strip()
        is_label = not rest or found["colon"] or name.rstrip().endswith((":", "："))
        return Label(name.rstrip(":： "), meaning_of(name, own), rest, bold=True) if is_label else None
    meaning = meaning_of(found["plain"], own)
    # Without bold or a colon, a lone word such as `criteria` is more likely the end of a wrapped sentence.
    if meaning == "other" or (found["rest"] is None and (meaning != "criteria" or text[0].islower())):
        return None
    return Label(found["plain"].strip("#*_ "), meaning, (found["rest"] or "").strip())
