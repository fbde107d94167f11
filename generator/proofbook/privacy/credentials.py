"""Which masked values are credentials, and so keep a person's document out of git."""

import re

from proofbook.privacy.assignments import PEEK
from proofbook.privacy.marks import Secret
from proofbook.privacy.patterns import EMAIL, NAMED
from proofbook.privacy.plain import by_byte
from proofbook.privacy.shapes import is_random, is_wordy, looks_secret

_SAMPLE = (
    r"(?i)(?:(?:pass(?:word|wd)?|pwd?|secret|token|key|api|my|some|test|fake|dummy|example|sample|old|new|wrong|bad|dev"
    r"|user|foo|bar|baz|qux|abc(?:def)?|xyz|hunter2|changeme|123(?:45?6?)?)[_.-]?){1,4}"
)
_OWN_MACHINE = r"@localhost(?![\w.-]*\w)"


def is_credential(data: bytes, secret: Secret) -> bool:
    """An e-mail address is none. Nor is a word that may be prose, or a value that was plainly made up."""
    before = by_byte(data[max(0, secret.start - PEEK) : secret.start])
    value = by_byte(data[secret.start : min(secret.end, secret.start + PEEK)])
    after = by_byte(data[secret.end : secret.end + PEEK])
    if secret.label == "url-password" and is_wordy(value) and re.match(_OWN_MACHINE, after):
        return False
    if secret.label in (NAMED, "url-password", "password") and re.fullmatch(_SAMPLE, value):
        return False
    if secret.label == NAMED:
        return not (_may_be_prose(before, value) or _is_a_parsers_token(before, value))
    return secret.label != EMAIL


def _may_be_prose(before: str, value: str) -> bool:
    """A word after a colon, as in `Password: mandatory`. YAML and a sentence look alike."""
    described = re.search(r"(?:(?:[a-z*`]|[^\0-\x7f]):|\udc9a)[* \t]*`?$", before[-32:])
    return bool(described) and not looks_secret(value) and not value.isdigit() and not is_random(value)


def _is_a_parsers_token(before: str, value: str) -> bool:
    return is_wordy(value) and len(value) < 16 and bool(re.search(r"(?<![\w.-])token\W{1,6}$", before))
