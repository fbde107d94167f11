"""The items of a list under a plural name: `api_keys = ["…", "…"]`, `TOKENS: …, …`, and JSON's and YAML's lists."""

import re
from collections.abc import Iterable, Iterator

from proofbook.privacy.assignments import PEEK, QUOTE, is_secret
from proofbook.privacy.marks import Secret
from proofbook.privacy.shapes import looks_secret

CUE = rf"(?i:(?:password|passphrase|secret|token|key)(?:s|_list|_fallbacks))(?:{QUOTE}\]?)?(?:: ?[\w\[\]]+ =| ?[:=]>?)"

_DASH = r"\r?\n[ \t]*- +"
_FIRST = rf"[ \t]*(?:(?P<bracket>[\[({{])\s*|{_DASH})?"
_ITEM = (
    rf"(?:[bu]|b?r)?(?P<quote>{QUOTE})(?P<quoted>[^\r\n]{{0,4096}}?)(?P=quote)"
    r"""|(?P<bare>(?![\w.-]{1,64}=[^=\s,])[^\x00-\x20"'`<\\,;()\[\]{}]+)"""
)


def read_list(text: str, cue_start: int, at: int, label: str) -> tuple[list[Secret], int]:
    """The secrets in the list that starts at `at`, and where it ends."""
    stem = re.match(r"[\w.-]*", text[max(0, cue_start - PEEK) : cue_start][::-1])
    noun = re.match(r"\w+", text[cue_start:at])
    gap = re.compile(_FIRST).match(text, at)
    if not (stem and noun and gap):
        return [], at
    name, secrets = stem[0][::-1] + noun[0], []
    between = re.compile(r"[ \t]*,\s*" if gap["bracket"] else rf"[ \t]*(?:[,;][ \t]*|{_DASH})")
    while gap and (item := re.compile(_ITEM).match(text, gap.end())):
        if item[0].endswith(":") or text.startswith((":", "("), item.end()):
            break  # the next field's name, or a call
        start, end = item.span("quoted" if item["quote"] else "bare")
        value = text[start : min(end, start + PEEK)]
        # Without quotes, a word is more likely the name of a secret than its value.
        if (item["quote"] or looks_secret(value.rstrip("="))) and is_secret(name, value):
            secrets.append(Secret(start, end, label))
        at = item.end()
        gap = between.match(text, at)
    return secrets, at


def unfinished(lines_backwards: Iterable[str]) -> int:
    """How many of the last lines are a list that the next line may go on with."""
    for number, line in enumerate(_up_to_a_name(lines_backwards), 1):
        if re.search(rf"{CUE} *(?:[\[(](?:.*,)?)?\s*$", line):
            return number
    return 0


def _up_to_a_name(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if not re.match(r"""\s*(?:- +\S+|[bu]?["'].*["'],)\s*$""", line):
            return
