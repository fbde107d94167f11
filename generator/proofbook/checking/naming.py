"""Tests that name a criterion: `US-CART-001:AC2` anywhere, or `ac2` alone in a test of the card's own."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from proofbook.checking.binding import lineage, reworded, stamps
from proofbook.checking.citing import function_name, shortest_names
from proofbook.evidence.cases import CRITERION_NUMBER
from proofbook.model.cards import Criterion
from proofbook.model.evidence import Claim, NamedTest, Recording
from proofbook.model.ids import LONGEST_ID, ROLL_FAMILIES, SLUG, family
from proofbook.model.tests import GROUP, Case

_NUMBER = re.compile(CRITERION_NUMBER)
_WRITTEN_ID = re.compile(r"\b[A-Z]+(?:-[A-Z0-9]+)*-\d+[a-z]?:$")  # also of a card that the backlog no longer lists
_ID_AND_COLON = re.compile(rf"(#[0-9]++|(?<![\w-]){SLUG})[:：] ?$")
_ISSUE = re.compile(r"(?i)(?:#|(?<![a-z])(?:issue|gh)[-_ ]?)([0-9]++)[-_: ]*$")
_WORD = re.compile(r"(?:[A-Z]+|[0-9]+|[a-z])[a-z]*")
_LONGEST_LABEL = 2000  # characters

Bindings = Mapping[tuple[str, int], str]  # a test's function and the number that it names -> criterion hash


def numbers_in(text: str) -> list[int]:
    return [int(number) for number in _NUMBER.findall(text)]


def known_bindings(
    criteria: Sequence[Criterion], rows: Sequence[Claim], recordings: Sequence[Recording], *, rebind: bool
) -> Bindings:
    """What each test meant when it was first seen. With `rebind`, as for a new recording, it follows a rewording."""
    hashes = [criterion.hash for criterion in criteria]
    follows = lineage((recording.criteria for recording in recordings), hashes) if rebind else {}
    known = {_key(t.test, t.number): follows.get(t.criterion, t.criterion) for r in recordings for t in r.named}
    follows = reworded(stamps(rows, criteria), hashes) if rebind else {}
    for row in rows:
        for item in row.evidence:
            if item.names and row.criterion:
                meant = follows.get(row.criterion, row.criterion)
                known.update({_key(test, item.names): meant for test in item.tests})
    return known


def only_skipped(
    lines: Sequence[Case], card: str, cards: frozenset[str], criteria: Sequence[Criterion]
) -> dict[int, str]:
    """By number, a line that shows a criterion's test skipped, where none shows one passing.

    A line does not tell whose test it is, so it is this card's unless it names another.
    """
    namer = Namer(card, cards, criteria, lambda *_: True)
    skips = namer.named([case for case in lines if case.outcome == "skipped"], "", {})
    passes = namer.named([case for case in lines if case.outcome == "passed"], "", {}) if skips else ()
    passed = {test.number for test in passes}
    return {test.number: test.test for test in reversed(skips) if test.number not in passed}


class Namer:
    """Finds the tests of a report that name this card's criteria."""

    def __init__(
        self, card: str, cards: frozenset[str], criteria: Sequence[Criterion], owns: Callable[[str, Case, bool], bool]
    ) -> None:
        self._card, self._cards, self._criteria = _words_of(card), cards | {card.upper()}, criteria
        self._owns = partial(owns, card)

    def named(self, cases: Sequence[Case], report: str, known: Bindings, *, recorded: bool = False) -> list[NamedTest]:
        found: dict[NamedTest, None] = {}
        for case, name in zip(cases, shortest_names(cases), strict=True):
            for number in self._numbers(case, recorded):
                in_place = self._criteria[number - 1].hash if 0 < number <= len(self._criteria) else None
                if criterion := known.get(_key(name, number), in_place):
                    found[NamedTest(name, number, criterion, report)] = None
        return list(found)

    def names_another(self, name: str) -> bool:
        """Whether a file's name holds an id, and not this card's."""
        named = {self._last_card(name[: word.end()]) for word in _WORD.finditer(name)}
        # A slug such as `sign-in` may only be what the file is about.
        return self._card not in named and any(words and words[-1][0].isdigit() for words in named)

    @cached_property
    def _by_ending(self) -> dict[str, dict[tuple[str, ...], bool]]:
        """The project's ids of several words as spelt, by their last word, and whether each could be mere words."""
        ids: dict[str, dict[tuple[str, ...], bool]] = defaultdict(dict)
        for card in self._cards:
            if words := _words_of(card):
                ids[words[-1]][words] = family(card) not in ROLL_FAMILIES and not any(map(str.isdigit, words))
        return ids

    def _numbers(self, case: Case, recorded: bool) -> Iterator[int]:
        groups = [text.removeprefix(GROUP) for text in case.properties if text.startswith(GROUP)]
        # Node's class would part an id in a group's name from the number after it.
        outer = " ".join(groups if groups and case.is_from_node else (*groups, case.suite))
        # Parameters are data: `test_parse[ac1]` is not about a criterion unless it names the card too.
        places = [(f"{outer} {case.name}", len(outer) + len(function_name(case)))]
        places += [(text, len(text)) for text in case.properties if _may_be_label(text)]
        for text, end in places:
            for found in _NUMBER.finditer(text):
                card = self._last_card(text[max(found.start() - _LONGEST_LABEL, 0) : found.start()])
                if card == self._card or (card is None and found.start() <= end and self._owns(case, recorded)):
                    yield int(found[1])

    def _last_card(self, text: str) -> tuple[str, ...] | None:
        """The id nearest to the end of the text, in any spelling: `US-CART-001`, `us_cart_001`, `UsCart001`."""
        if card := self._exact_card(text[-2 * LONGEST_ID :]):
            return _words_of(card)
        written = _WRITTEN_ID.search(text)
        words, by_ending = _spelling(written[0] if written else text), self._by_ending
        for end in range(len(words), 1, -1):
            for length in range(min(end, LONGEST_ID), 1, -1) if words[end - 1] in by_ending else ():
                is_phrase = by_ending[words[end - 1]].get(words[end - length : end])
                # A slug such as `sign-in` may also be a file's or a test's subject, unless the number follows it.
                if is_phrase is not None and (not is_phrase or end == len(words)):
                    return words[end - length : end]
        return words if written else None

    def _exact_card(self, text: str) -> str:
        """The id that ends the text as in `desktop:AC1`, `#12 AC1` or `test_issue_12_ac1`."""
        if (found := _ID_AND_COLON.search(text)) and found[1].upper() in self._cards:
            return found[1]
        issue = _ISSUE.search(text)
        is_card = issue and (f"#{issue[1]}" in self._cards or re.fullmatch(r"#\d+:", issue[0]))
        return f"#{issue[1]}" if issue and is_card else ""


def _may_be_label(text: str) -> bool:
    """A long property is data, such as a picture in base64, in which `ac2` comes about by chance."""
    return len(text) <= _LONGEST_LABEL and not text.startswith(GROUP)


def _key(test: str, number: int) -> tuple[str, int]:
    return function_name(Case(test, "passed")).rpartition("::")[2], number


def _words_of(card: str) -> tuple[str, ...]:
    """A spelling drops other scripts, so that two ids in one would be alike."""
    return _spelling(card) if card.isascii() else (card.upper(),)


def _spelling(text: str) -> tuple[str, ...]:
    return tuple(map(str.upper, _WORD.findall(text)))
