"""Finding secrets in bytes. One pass looks for the cues of all rules, and only rules whose cue occurs are run."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from typing import Any

import re2

from proofbook.errors import ProofbookError
from proofbook.privacy import keys, lists, tables
from proofbook.privacy.credentials import is_credential
from proofbook.privacy.fragments import Fragments
from proofbook.privacy.homes import Homes
from proofbook.privacy.marks import Secret, count, mark, replace
from proofbook.privacy.patterns import NAMED, RULES
from proofbook.privacy.plain import by_byte, plain
from proofbook.privacy.rules import Rule

# A mark can lay bare a secret that was glued to another. Nothing real needs more passes than this.
MOST_PASSES = 4
# Each search of a user's pattern may read to the end of the line. Past this many, the rest of the line is masked.
MOST_MATCHES_A_LINE = 500
_TELLING = 3  # bytes of a known value; fewer end many a prompt by chance

_KEY_LABEL, _VALUE_LABEL, _USER_LABEL = "private-key", "env-value", "custom"
_LABELS = sorted({_KEY_LABEL, _VALUE_LABEL, _USER_LABEL, *(rule.label for rule in RULES)})
_MARK = mark(f"(?:{'|'.join(_LABELS)})").encode()
_KEY_CUE, _TABLE_CUE, _LIST_CUE, _HOME_CUE = range(len(RULES), len(RULES) + 4)


class Scanner:
    def __init__(self, patterns: Iterable[str], exceptions: Iterable[str], values: Iterable[bytes]) -> None:
        self._patterns = [_users_pattern("patterns", pattern) for pattern in patterns]
        self._exceptions = [_users_pattern("exceptions", pattern) for pattern in exceptions]
        self._values = tuple(values)
        self._fragments = Fragments(self._values)
        self._homes = Homes()

    def passes_over(self, data: bytes) -> bool:
        """True only if no part of the text, taken alone, has anything to mask."""
        seen = plain(data)[0]
        return not (self._patterns or self._cues.Match(seen) or any(self.known_values(seen)))

    def mask(self, data: bytes) -> tuple[bytes, int]:
        return self.mask_lines(data)[:2]

    def mask_lines(self, data: bytes) -> tuple[bytes, int, bytes]:
        """Also the heading of a table with a column of secrets, if the next lines may be more of its rows."""
        masked, heading = 0, b""
        for _ in range(MOST_PASSES):
            secrets, cues = self._search(data)
            before = data
            if _TABLE_CUE in cues and not heading:
                heading = _open_heading(plain(data)[0])
            if secrets:
                data, masked = replace(data, secrets), masked + count(secrets)
            if _HOME_CUE in cues:
                data = self._homes.shorten(data)
            if data == before:
                break
        return data, masked, heading

    def find(self, data: bytes) -> list[Secret]:
        """The secrets, in order and apart."""
        return self._search(data)[0]

    def credential(self, data: bytes) -> tuple[int, str] | None:
        """The line and the kind of one, if there is any."""
        seen = plain(data)[0]
        cues = self._cues.Match(seen) or ()
        as_written = self._wanted(data, self._as_written(data, [rule for rule in _rules(cues) if rule.raw]))
        for text, found in ((data, as_written), (seen, self._candidates(seen, cues))):
            for secret in _outside_marks(text, found):
                if is_credential(text, secret):
                    return text.count(b"\n", 0, secret.start) + 1, secret.label
        return None

    def begun_value(self, data: bytearray) -> int:
        """How many of the last bytes are the start of a known value, and not yet all of it."""
        sizes = (size for value in self._values for size in range(_TELLING, len(value)) if data.endswith(value[:size]))
        return max(sizes, default=0)

    @cached_property
    def _cues(self) -> Any:
        return _cue_set(self._homes.cue)

    def _search(self, data: bytes) -> tuple[list[Secret], Collection[int]]:
        seen, removals = plain(data)
        cues = self._cues.Match(seen) or ()
        if not (cues or self._patterns or self._values):
            return [], ()
        rules = _rules(cues)
        found = []
        for secret in self._candidates(seen, cues):
            span = secret.start, secret.end
            for removal in removals:
                span = removal.restore(*span)
            found.append(Secret(*span, secret.label, secret.quote))
        if removals:
            found += self._wanted(data, self._as_written(data, [rule for rule in rules if rule.raw]))
        return _merged(_outside_marks(data, found)) if found else [], cues

    def _candidates(self, seen: bytes, cues: Collection[int]) -> list[Secret]:
        found = list(keys.find_keys(by_byte(seen), _KEY_LABEL)) if _KEY_CUE in cues else []
        found += self._as_written(seen, _rules(cues))
        for table in _tables(seen) if _TABLE_CUE in cues else ():
            found += table.masked_as(NAMED)
        if _LIST_CUE in cues:
            found += _in_lists(seen)
        for pattern in self._patterns:
            found += _by_users_pattern(seen, pattern)
        return self._wanted(seen, found)

    def _as_written(self, data: bytes, rules: list[Rule]) -> Iterator[Secret]:
        text = by_byte(data) if rules else ""
        for rule in rules:
            search, at = _compiled(rule.pattern).search, 0
            while found := search(data, at):
                secret = rule.read(text, found, rule.label)
                at = secret.end if secret else found.end()
                if secret:
                    yield secret
        yield from self.known_values(data)

    def known_values(self, data: bytes) -> Iterator[Secret]:
        for value in self._values:
            at = 0
            while (start := data.find(value, at)) >= 0:
                at = start + len(value)
                yield Secret(start, at, _VALUE_LABEL)
        if self._values:
            yield from (Secret(start, end, _VALUE_LABEL) for start, end in self._fragments.spans(data))

    def _wanted(self, data: bytes, found: Iterable[Secret]) -> list[Secret]:
        return [
            secret
            for secret in found
            if not any(exception.fullmatch(data[secret.start : secret.end]) for exception in self._exceptions)
        ]


def _rules(cues: Collection[int]) -> list[Rule]:
    return [RULES[cue] for cue in sorted(cues) if cue < len(RULES)]


def _tables(data: bytes) -> Iterator[tables.Table]:
    search, text, at = _compiled(tables.HEADING).search, by_byte(data), 0
    while heading := search(data, at):
        yield (table := tables.Table(text, *heading.span()))
        at = table.end


def _in_lists(data: bytes) -> Iterator[Secret]:
    search, text, at = _compiled(lists.CUE).search, by_byte(data), 0
    while cue := search(data, at):
        secrets, at = lists.read_list(text, cue.start(), cue.end(), NAMED)
        yield from secrets


def _open_heading(data: bytes) -> bytes:
    reaching = (table.heading for table in _tables(data) if table.columns and table.end == len(data))
    return next(reaching, "").encode("ascii", "surrogateescape")


def _options(encoding: Any) -> Any:
    options = re2.Options()
    options.encoding, options.log_errors = encoding, False
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(errors="surrogateescape"), _options(re2.Options.Encoding.LATIN1))


@cache
def _cue_set(home_cue: str) -> Any:
    cues = re2.Set.SearchSet(_options(re2.Options.Encoding.LATIN1))
    for cue in (*(rule.cue for rule in RULES), keys.CUE, tables.HEADING, lists.CUE, home_cue):
        cues.Add(cue.encode(errors="surrogateescape"))
    cues.Compile()
    return cues


def _users_pattern(key: str, pattern: str) -> Any:
    def invalid(problem: str, cure: str) -> ProofbookError:
        return ProofbookError("POLICY_INVALID", f"`{pattern}` under masking.{key} in policy.yaml {problem}", cure)

    options = _options(re2.Options.Encoding.UTF8)
    options.never_nl = True
    try:
        compiled = re2.compile(b"(?m)" + pattern.encode(errors="replace"), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        cure = "Write it in RE2 syntax, which has no look-around and no back-references."
        raise invalid(f"is not a regular expression ({reason})", cure) from None
    if key == "patterns" and compiled.fullmatch(b""):
        raise invalid("matches empty text", "Make it require at least one character.")
    return compiled


def _by_users_pattern(data: bytes, pattern: Any) -> Iterator[Secret]:
    group = dict(pattern.groupindex).get(b"secret", 0)
    at, line_end, on_line = 0, -1, 0
    while at < len(data) and (found := pattern.search(data, at)):
        start, end = found.span(group)
        at = max(found.end(), at + 1)
        if found.start() > line_end:
            line_end, on_line = data.find(b"\n", found.start()) % (len(data) + 1), 0
        on_line += 1
        if on_line > MOST_MATCHES_A_LINE:
            start, end, at = found.start(), line_end, line_end + 1
        # `.` and `[^,]` take the CR of a Windows line end.
        if start < (end := end - (data[end - 1 : end] == b"\r")):
            yield Secret(start, end, _USER_LABEL)


def _outside_marks(data: bytes, secrets: list[Secret]) -> Iterator[Secret]:
    """Cut out what was masked before, so that a second pass changes nothing."""
    marks = [found.span() for found in re.finditer(_MARK, data)]
    first = 0
    for secret in sorted(secrets, key=lambda secret: secret.start):
        while first < len(marks) and marks[first][1] <= secret.start:
            first += 1
        start, number = secret.start, first
        while number < len(marks) and marks[number][0] < secret.end:
            if start < marks[number][0]:
                yield Secret(start, marks[number][0], secret.label)
            start, number = marks[number][1], number + 1
        if start < secret.end:
            yield Secret(start, secret.end, secret.label, secret.quote)


def _merged(secrets: Iterable[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if not merged or secret.start >= merged[-1].end:
            merged.append(secret)
        elif secret.end > (last := merged[-1]).end:
            merged[-1] = Secret(last.start, secret.end, last.label, last.quote)
    return merged
