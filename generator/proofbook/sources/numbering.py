"""Follows the numbers of a list of criteria past whatever interrupts it."""

import re

_MARKER = re.compile(r"(?:\*\*|[(（])?(?:(?P<stem>(?:\d{1,3}\.)*)(?P<number>\d{1,3})(?!\d)|(?P<letter>[a-zA-Z])[.)])")

_Place = tuple[str, int]  # what all the markers of a list share, and the item's number in it


class Numbering:
    """Is given each item's line, marker and all."""

    def __init__(self) -> None:
        self._last: _Place | None = None  # of the last criterion
        self._others: set[_Place] = set()  # of the items that were passed over since

    def take(self, line: str) -> None:
        self._last, self._others = _place_of(line), set()

    def pass_over(self, line: str) -> None:
        if self._last and (place := _place_of(line)):
            self._others.add(place)

    def goes_on(self, line: str) -> bool:
        """Whether the item has a later number than the last criterion, and no other list has led up to it."""
        if not (self._last and (place := _place_of(line))):
            return False
        stem, number = place
        return stem == self._last[0] and number > self._last[1] and (stem, number - 1) not in self._others


def _place_of(line: str) -> _Place | None:
    if not (found := _MARKER.match(line)):
        return None
    if letter := found["letter"]:
        return "a" if letter.islower() else "A", ord(letter)
    return found["stem"], int(found["number"])
