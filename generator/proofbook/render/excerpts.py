"""Picks the lines of a log that matter to one criterion."""

import re
from collections import defaultdict
from functools import cached_property

from proofbook.model.evidence import Log
from proofbook.render.ansi import uncoloured

SHORT_LINES = 12  # a log up to this long is shown whole, in place of an excerpt
LONGEST_LINE = 240
GAP = "⋯"
_MOST_TROUBLE = 10
_MOST_MENTIONS = 4
_LINES_WITHOUT_SUMMARY = 6
_TROUBLE = (
    r"^(?:E  |> +\S|\s*(?:[✗✕✘×●]|not ok\b|Expected\b|Received\b|(?:left|right):))"
    r"|\b(?:FAIL(?:ED)?|ERROR|panic(?:ked)?)\b|(?:Error|Exception|\berror)(?:\[\w+\])?:"
)
_MENTION = re.compile(r"ac(?<![a-z]..)[-_ ]?(\d{1,3})(?![0-9a-f])")


class Excerpts:
    def __init__(self, log: Log) -> None:
        text = f"{log.head}\n{GAP}\n{log.tail}" if log.tail or log.cut_bytes else log.head
        self._text = text.replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()
        self._lines = self._text.split("\n")
        self._mentioned: dict[int, list[int]] = defaultdict(list)
        self._unread = len(self._lines)
        self.short = (
            not log.cut_bytes and len(self._lines) <= SHORT_LINES and len(self._text) <= SHORT_LINES * LONGEST_LINE
        )

    def pick(self, criterion: int, summary: str, failed: bool) -> str:
        """The lines that name the criterion, those that tell of a failure, and the runner's summary or the end."""
        if self.short:
            return self._text
        chosen = {*self._mentions(criterion), *(self._trouble if failed else ())}
        closing = self._line_of(summary)
        if closing is None or (failed and not self._trouble):
            chosen.update(range(max(len(self._lines) - _LINES_WITHOUT_SUMMARY, 0), len(self._lines)))
        if closing is not None:
            chosen.add(closing)
        shown: list[str] = []
        for number in sorted(chosen):
            if shown and number - 1 not in chosen:
                shown.append(f"\x1b[2m{GAP}\x1b[0m")
            line = self._lines[number]
            plain = uncoloured(line)
            fits = len(plain) <= LONGEST_LINE and len(line) <= 4 * LONGEST_LINE
            shown.append(f"{line}\x1b[0m" if fits else plain[:LONGEST_LINE] + "…" * (len(plain) > LONGEST_LINE))
        return "\n".join(shown)

    def _line_of(self, summary: str) -> int | None:
        wanted = summary.strip()
        numbers = reversed(range(len(self._lines))) if wanted else ()
        return next((number for number in numbers if wanted in uncoloured(self._lines[number])), None)

    @cached_property
    def _trouble(self) -> list[int]:
        """The last ones, since a log may hold several runs and the last is the one that is judged."""
        found = []
        for number in reversed(range(len(self._lines))):
            if re.search(_TROUBLE, uncoloured(self._lines[number][: 4 * LONGEST_LINE])):
                found.append(number)
                if len(found) == _MOST_TROUBLE:
                    break
        return found

    def _mentions(self, criterion: int) -> list[int]:
        """The last lines that name it. The log is read from its end, and only as far as some criterion needs."""
        found = self._mentioned[criterion]
        while len(found) < _MOST_MENTIONS and self._unread:
            self._unread -= 1
            # A pattern that ignores case is several times slower.
            for number in set(_MENTION.findall(self._lines[self._unread].lower())):
                self._mentioned[int(number)].append(self._unread)
        return found[:_MOST_MENTIONS]
