"""Private keys, also with a prefix on each line, within a JSON string, or with one end cut off."""

import re
from collections.abc import Iterable, Iterator

from proofbook.privacy.marks import Secret
from proofbook.privacy.shapes import is_random

LONGEST_KEY = 32 * 1024  # bytes that are searched above a lone END; a 16,384-bit RSA key has 13,000
MOST_STRAY_LINES = 2  # the short last line and PGP's checksum, which behind a log's prefix look like any text

_BEGIN = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
_END = r"-{4,5} ?END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{0,5}|Private-MAC: \w+"
# How the body of an OpenSSH, PKCS#1 or PKCS#8 key opens, for one that has lost both ends.
_OPENING = r"b3BlbnNzaC1rZXktdjE|MII[\w+/]{3}IBA(?:AK[BC]|DANBgkqhkiG9w0BAQEFAAS)"
_MARKER = rf"(?=[-PbM])(?:(?P<begin>{_BEGIN})|(?P<end>{_END})|{_OPENING})"
_ESCAPED_BREAK = r"\\{1,4}[rn]|&#(?:1[03]|x[aAdD]);"
_HEADER = r"\b(?:Proc-Type|DEK-Info|Version|Comment): "
_FULL_LINE = r"(?<![\w+/=])[A-Za-z0-9+/=]{64,77}(?=(?:\\n)?[\s\"',+\\]*$)"

CUE = f"PRIVATE KEY|Private-MAC|Private-Lines|{_OPENING}"

Span = tuple[int, int]


def find_keys(text: str, label: str) -> Iterator[Secret]:
    """A BEGIN or END line with no key beside it is no secret: it occurs in code and in prose."""
    markers, taken = _markers(text), 0
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        if marker.start() < taken:
            continue
        if marker.lastgroup == "end":
            above = list(_lines(text, max(taken, marker.start() - LONGEST_KEY), marker.start(), ended=True))
            body = sorted(_body(text, reversed(above), ended=False)[0])
            parts = [*body, marker.span()]
        else:
            head = [marker.span()] if marker.lastgroup else []
            ended = following is not None and following.lastgroup == "end"
            start, limit = marker.end() if head else marker.start(), following.start() if following else len(text)
            body, whole = _body(text, _lines(text, start, limit, ended=ended), ended=ended)
            parts = [*head, *body, following.span()] if whole and following else [*head, *body]
        taken = parts[-1][1] if parts else marker.end()
        if body:
            for number, (start, end) in enumerate(_joined(text, parts)):
                yield Secret(start, end, "" if number else label)


def unfinished(lines: Iterable[str]) -> int:
    """How many of a stream's lines, given last first, may belong to a key that the coming lines go on with."""
    wanted = stray = 0
    for number, line in enumerate(lines, 1):
        if markers := _markers(line):
            if markers[-1].lastgroup:
                return number if markers[-1].lastgroup == "begin" else wanted
            wanted, stray = number, 0
        elif (full := re.search(_FULL_LINE, line)) and _is_mixed(full[0]):
            wanted, stray = number, 0
        elif re.search(rf"[A-Za-z0-9+/]{{16}}=*\W*$|{_HEADER}", line):
            stray = 0
        elif (stray := stray + 1) > MOST_STRAY_LINES:
            break
    return wanted


def _markers(text: str) -> list[re.Match[str]]:
    """BEGINs, ENDs, and the openings that follow no BEGIN."""
    markers: list[re.Match[str]] = []
    for marker in re.finditer(_MARKER, text):
        begun = markers and markers[-1].lastgroup == "begin" and marker.start() - markers[-1].end() < 256
        if marker.lastgroup or not begun:
            markers.append(marker)
    return markers


def _lines(text: str, start: int, end: int, *, ended: bool) -> Iterator[Span]:
    first = start
    for found in re.compile(rf"[\r\n]|{_ESCAPED_BREAK}").finditer(text, start, end):
        yield start, found.start()
        start = found.end()
    # What stands before END on its line is a prefix, unless the key runs right up to it.
    if not ended or start == first or re.search(r"[A-Za-z0-9+/]{32}|[\w=]$", text[start:end]):
        yield start, end


def _body(text: str, lines: Iterable[Span], *, ended: bool) -> tuple[list[Span], bool]:
    """The base64 on these lines up to where ordinary text starts, and whether it reaches the END after them."""
    body: list[Span] = []
    doubtful: list[Span] = []
    stray = 0
    for start, end in lines:
        line = text[start:end]
        # A leading plus may be that of a diff.
        runs = [run for run in re.finditer(r"(?!^\+)[A-Za-z0-9+/=]+", line) if run[0].strip("+/")]
        spans = [(start + run.start(), start + run.end()) for run in runs]
        if sure := _surely_key([run[0] for run in runs], goes_on=bool(body)):
            if body and stray:
                return body, False
            body += [*doubtful, *(spans[number] for number in sure)]
            # A key that was printed on one line ends in a short run.
            doubtful, stray = spans[-1:] if len(runs) == sure[-1] + 2 else [], 0
        elif runs and not re.search(_HEADER, line):
            stray += len(runs) > 1
            if stray > MOST_STRAY_LINES:
                return body, False
            if body or not ended or len(runs) == 1 or _is_mixed(runs[-1][0]):
                doubtful.append(spans[-1])
    return (body + doubtful, True) if ended else (body, False)


def _surely_key(runs: list[str], *, goes_on: bool) -> list[int]:
    """Which runs of one line are key: a long one, a lone one, or a random one that comes straight after key."""
    sure: list[int] = []
    for number, run in enumerate(runs):
        follows = sure[-1] == number - 1 if sure else goes_on and number == len(runs) - 1
        if _is_mixed(run) and (len(run) >= 32 or len(runs) == 1 or (follows and is_random(run))):
            sure.append(number)
    return sure


def _is_mixed(run: str) -> bool:
    """Unlike a word, a number or a hash."""
    return run.endswith("=") or bool(re.search("[a-z]", run) and re.search("[A-Z]", run[1:]))


def _joined(text: str, parts: list[Span]) -> list[Span]:
    """Join the parts that share a line of the file. Real line ends and their prefixes stay."""
    joined = parts[:1]
    for start, end in parts[1:]:
        if re.fullmatch(rf"(?: |{_ESCAPED_BREAK})*\+?", text[joined[-1][1] : start]):
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    return joined
