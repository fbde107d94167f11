"""The hash of a criterion's words. Users' ac-maps hold it, so any change here makes their rows stale."""

import hashlib
import re
import unicodedata
from operator import itemgetter

from proofbook.sources.prose import CODE_SPAN

TICK = r"(?:\[[ \xa0]?(?:[xXvV]|[^\w\s\]]\ufe0f?)?[ \xa0]?\](?!\()|[☐☑☒✅✔✓⬜□]\ufe0f?)"

_MARKUP = re.compile(r"[\n`\\*_<]")
_NESTED_MARK = rf"(?m)(?<=\n) *+(?:(?:[-*+•]|\d{{1,3}}[.)]) ++(?:{TICK})?|(?:```|~~~)[\w`~]*+$)"
_LITERAL = rf"{CODE_SPAN}|\\(?P<escaped>[!-/:-@\[-`{{-~])"
# Marks within a word or a path (`user_id`, `2*3`, `**/*.py`) are no emphasis.
_EMPHASIS = (
    r"(?<![A-Za-z0-9*_/])(\*{1,3}+|_{1,3}+)(?![\s/])((?:(?!\1).|(?<=[A-Za-z0-9])\1(?=[A-Za-z0-9]))+?)"
    r"(?<![\s/])\1(?![A-Za-z0-9])"
)
_TAG = r"</?(?:b|i|em|strong|code|kbd)>"
# Scripts that put no space between words may be wrapped anywhere.
_UNSPACED = (("\u2014", "\u2026"), ("\u2e80", "\u9fff"), ("\uf900", "\ufaff"), ("\uff00", "\uffef"))
# Noncharacters stand in for a literal `*` or `_` while emphasis is removed.
_HIDE, _SHOW = str.maketrans("*_<", "\ufdd0\ufdd1\ufdd2"), str.maketrans("\ufdd0\ufdd1\ufdd2", "*_<")


def words_hash(text: str) -> str:
    """Of a criterion's text, which has already lost its own bullet, tick and label."""
    words = unicodedata.normalize("NFC", text)
    words = " ".join((_without_markup(words) if _MARKUP.search(words) else words).split())
    if not words.isascii():
        words = re.sub(" ", _needed_space, words)
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def _without_markup(text: str) -> str:
    words = " ".join(re.sub(_NESTED_MARK, "", text).split())
    words = re.sub(_LITERAL, lambda found: (found["code"] or found["escaped"]).translate(_HIDE), words)
    words = re.sub(_TAG, "", words)
    for _ in range(2):  # emphasis within emphasis
        words = re.sub(_EMPHASIS, itemgetter(2), words)
    return words.translate(_SHOW)


def _needed_space(space: re.Match[str]) -> str:
    before, after = space.string[space.start() - 1], space.string[space.end()]
    return "" if any(low <= before <= high or low <= after <= high for low, high in _UNSPACED) else " "
