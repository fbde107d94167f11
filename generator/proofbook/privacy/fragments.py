"""The start and the end of a secret, which are what a test runner prints of a long string."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from proofbook.privacy.plain import by_byte
from proofbook.privacy.shapes import unusual_places

# What stands for the part left out. The ellipsis is spelt in bytes.
CUT = r"(?:\.\.\.+|\xe2\x80\xa6|\[\d+ chars\])"
# pytest drops what two strings share from both ends of such a line, with no mark.
_DIFF_LINE = rb"[-+](?<![^\s;].) ([^\r\n]{1,200}?)(?=[\r\n]|&#10;|\\n|\Z)"
# As passwords have them. Letters that touch one are no short word.
_ROUND_A_SIGN = r"(?:\b[A-Za-z]{1,3})?[!#$*^](?:[A-Za-z]{1,3}\b)?"

_ALONE, _AT_A_CUT = 8, 4  # characters outside words and hosts that make a piece a secret's
_BOTH_ENDS = 8  # bytes, of any kind, that the two sides of one cut must have together
_KEY = 3  # bytes beside a cut by which a piece is looked up
_REACH = 200  # bytes at each end of a value that are studied


class Fragments:
    """Finds pieces of known values. A piece that is only words or a URL's host is ordinary text."""

    def __init__(self, values: Sequence[bytes]) -> None:
        self._values = values

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        for start, end in (*self._alone(data), *self._at_cuts(data)):
            # Two different characters may share their first or last bytes.
            while start < end and data[start] & 0xC0 == 0x80:
                start += 1
            while start < end < len(data) and data[end] & 0xC0 == 0x80:
                end -= 1
            yield start, end

    def _alone(self, data: bytes) -> Iterator[tuple[int, int]]:
        for value, head, tail in self._telling:
            yield from _starts_of(value, head, data)
            if tail and value[-tail:] in data:
                mirrored = _starts_of(value[::-1], tail, data[::-1])
                yield from ((len(data) - end, len(data) - start) for start, end in mirrored)

    def _at_cuts(self, data: bytes) -> Iterator[tuple[int, int]]:
        for start, end in _cuts(data):
            heads, tails = self._pieces
            before = {v: n for v, n in heads.get(data[start - _KEY : start], ()) if data.endswith(v[:n], 0, start)}
            after = {v: n for v, n in tails.get(data[end : end + _KEY], ()) if data.startswith(v[-n:], end)}
            for value in before.keys() | after.keys():
                head, tail = before.get(value, 0), after.get(value, 0)
                least_head, least_tail = _telling_sizes(value, _AT_A_CUT)
                if head and tail and head + tail >= _BOTH_ENDS:
                    yield start - head, end + tail
                    continue
                if 0 < least_head <= head:
                    yield start - head, start
                if 0 < least_tail <= tail:
                    yield end, end + tail

    @cached_property
    def _telling(self) -> list[tuple[bytes, int, int]]:
        return [(value, *_telling_sizes(value, _ALONE)) for value in self._values]

    @cached_property
    def _pieces(self) -> tuple[dict[bytes, list[tuple[bytes, int]]], dict[bytes, list[tuple[bytes, int]]]]:
        """Each value with the size of a start of it, and of an end, by the bytes that would touch the cut."""
        heads, tails = defaultdict(list), defaultdict(list)
        for value in self._values:
            for size in range(_KEY, min(len(value), _REACH)):
                heads[value[size - _KEY : size]].append((value, size))
                tails[value[-size:][:_KEY]].append((value, size))
        return heads, tails


def _cuts(data: bytes) -> Iterator[tuple[int, int]]:
    yield from (cut.span() for cut in re.finditer(CUT.encode(), data))
    yield from ((at, at) for line in re.finditer(_DIFF_LINE, data) for at in line.span(1))


@lru_cache(maxsize=1024)
def _telling_sizes(value: bytes, unusual: int) -> tuple[int, int]:
    """Of the shortest start and end that hold so many unusual characters; 0 where there is none."""
    start, end = by_byte(value[:_REACH]), by_byte(value[-_REACH:])
    first, last = _telling_places(start), _telling_places(end)
    head = first[unusual - 1] + 1 if len(first) >= unusual else 0
    return head, len(end) - last[-unusual] if len(last) >= unusual else 0


def _telling_places(text: str) -> list[int]:
    signs = (place for found in re.finditer(_ROUND_A_SIGN, text) for place in range(*found.span()))
    return sorted({*unusual_places(text), *signs})


def _starts_of(value: bytes, least: int, data: bytes) -> Iterator[tuple[int, int]]:
    end = 0
    while least and (start := data.find(value[:least], end)) >= 0:
        end = start + least
        while end < len(data) and end - start < len(value) and data[end] == value[end - start]:
            end += 1
        yield start, end
