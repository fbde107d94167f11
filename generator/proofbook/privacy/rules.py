"""What a rule is, and the checks that decide whether its match is a secret."""

import re
from collections.abc import Callable

from msgspec import Struct

from proofbook.privacy.assignments import PEEK
from proofbook.privacy.marks import Secret
from proofbook.privacy.shapes import is_placeholder, is_random, is_wordy

# From the text, a match in it and the rule's label. RE2's matches have the methods of Python's.
Reader = Callable[[str, re.Match[bytes], str], Secret | None]

_NOT_AN_ADDRESS = r"""(?xi) (?:git|hg)@ | [^@]*(?:@|%40)(?: \d+(?:\.\d+)?x\. | v?\d+\.[\dx]+\b | self\.
  | (?:.*\.)?(?:example\.(?:com|org|net)|example|test|invalid|localhost)$  # reserved, so nobody's
  | .*\.(?:png|jpe?g|gif|webp|avif|svg|ico|pdf|[cm]?[jt]sx?|py|rb|go|css|html?|json|ya?ml|toml|xml|txt|log|md|lock
         |patch|diff|tgz|gz|zip|service|socket|target|timer|slice)$ )"""
_COOKIE_VALUE = r"(?i)(?:^|; ?)(?!path=|domain=|expires=|max-age=|samesite=)[^=;]*=([^;]*)"


class Rule(Struct, frozen=True):
    label: str
    cue: str  # a small pattern that every match contains; the rule is compiled and run only on text that has it
    pattern: str
    read: Reader
    raw: bool = False  # also run on the text as it is, colour codes and all
    prefix: str = ""  # of a token that is known by one


def _when(accept: Callable[[str], bool]) -> Reader:
    """The secret is the pattern's group, or without one the whole match, if it passes a check."""

    def read(text: str, found: re.Match[bytes], label: str) -> Secret | None:
        start, end = found.span(min(found.re.groups, 1))
        return Secret(start, end, label) if start < end and accept(text[start : min(end, start + PEEK)]) else None

    return read


def read_email(text: str, found: re.Match[bytes], label: str) -> Secret | None:
    start, end = found.span(1)
    before, after = text[max(0, start - PEEK) : start], text[end : end + PEEK]
    if re.match(_NOT_AN_ADDRESS, text[start:end]) or re.match(r"[\w(]|:(?:[/~]|[\w.-]+/)", after):
        return None
    # The user of a URL, or the `n` of a `\n` before a decorator.
    if re.search(r"://[^\s/?\"'<,]*$", before) or (before.endswith("\\") and re.match(r"[nrt][+-]?@", text[start:end])):
        return None
    return Secret(start, end, label)


ALWAYS = _when(bool)
RANDOM = _when(is_random)
OPAQUE = _when(lambda value: is_random(value) or bool(re.search(r"[a-z\d]{20}|[A-Z\d]{20}|\d{3}", value)))
GIVEN = _when(lambda value: not is_placeholder(value))
NO_WORD = _when(lambda value: not is_placeholder(value) and (len(value) >= 16 or not is_wordy(value)))
NO_NAME = _when(lambda value: not (is_placeholder(value) or is_wordy(value) or value.isdigit()))
NO_HEX = _when(lambda value: not (is_placeholder(value) or re.match(r"[0-9a-f]{0,4}(?:[]:/]|$)", value)))  # as in IPv6
NO_PORT = _when(lambda value: not is_placeholder(value) and not re.match(r"\d+[?#,']", value))
GIVEN_COOKIES = _when(lambda pairs: not all(map(is_placeholder, re.findall(_COOKIE_VALUE, pairs))))
