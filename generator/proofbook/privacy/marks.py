"""Where a secret lies, and the mark that takes its place."""

import re
from collections.abc import Iterable

from msgspec import Struct

from proofbook.privacy.plain import COLOUR

MARK_OPENING = "«REDACTED:"


class Secret(Struct, frozen=True):
    """A span within one line, in bytes."""

    start: int
    end: int
    label: str  # empty for a later line of a secret, which is erased without a mark of its own
    quote: str = ""  # goes round the mark where it replaces a JSON number


def mark(label: str) -> str:
    return f"{MARK_OPENING}{label}»"


def replace(data: bytes, secrets: Iterable[Secret]) -> bytes:
    """Put marks in place of secrets, which are in order and apart. Colour codes within one are kept."""
    pieces, done = [], 0
    for secret in secrets:
        pieces.append(data[done : secret.start])
        if secret.label:
            pieces.append(f"{secret.quote}{mark(secret.label)}{secret.quote}".encode())
        pieces += re.findall(COLOUR, data[secret.start : secret.end])
        done = secret.end
    return b"".join((*pieces, data[done:]))


def count(secrets: Iterable[Secret]) -> int:
    return sum(1 for secret in secrets if secret.label)
