"""The one place where secrets are taken out of text, records and streams."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from enum import Enum
from itertools import pairwise
from pathlib import PurePath
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct, structs

from proofbook.privacy.assignments import PEEK, Strength, is_plural, is_secret, secrets_among, strength
from proofbook.privacy.marks import mark
from proofbook.privacy.patterns import EMAIL
from proofbook.privacy.scanner import Scanner
from proofbook.privacy.shapes import is_path
from proofbook.privacy.stream import MaskingStream

T = TypeVar("T", covariant=True)
V = TypeVar("V")

SHORTEST_VALUE = 6  # characters; a shorter value would be masked all over ordinary text

# Defaults that are also everyday words of a log. They are still masked beside their name.
_STOCK_VALUES = ("password", "secret", "postgres", "mariadb", "example", "testing", "localhost", "development")
_ASSIGNMENT = r"(?s)\A(\w+)=(.*)"
_WITH_PARTS = r"""(?i)^(?:bearer \S|[\[{].*["']\s*:)|[;&? ]\w*(?:password|pwd|key|token)="""
_SEQUENCES = (tuple, list, set, frozenset)
_HOLD_NO_TEXT = (type(None), int, float, bytes, PurePath, date, time, timedelta, Enum, msgspec.UnsetType)
_MOST_COMMON = frozenset({type(None), bool, int, float})  # of those, passed over at once
_CLEARED = object()


class Safe(Generic[T]):
    """A value whose text has been masked. Only `Masker.clear` makes one."""

    def __init__(self, value: T, masked: int, proof: object = None) -> None:
        if proof is not _CLEARED:
            raise TypeError("A Safe value comes from Masker.clear.")
        self.value, self.masked = value, masked


class Masker:
    """`patterns` and `exceptions` are the user's regular expressions. `values` are known secrets, taken literally."""

    def __init__(self, patterns: Iterable[str] = (), exceptions: Iterable[str] = (), values: Iterable[str] = ()):
        self.spellings = sorted({spelling for value in values for spelling in _spellings(value)})
        self._scanner = Scanner(patterns, exceptions, self.spellings)

    def mask(self, text: str) -> str:
        return self.scan(text)[0]

    def scan(self, text: str) -> tuple[str, int]:
        """The masked text and the number of secrets. Home folders are replaced but not counted."""
        data = _encoded(text)
        masked, secrets = self._scanner.mask(data)
        return text if masked is data else _decoded(masked), secrets

    def holds_secret(self, text: str) -> bool:
        """Whether it holds a credential. An e-mail address, a home folder or a word that may be prose is none."""
        return self.credential(text) is not None

    def credential(self, text: str) -> tuple[int, str] | None:
        """The line number and kind of one."""
        return self._scanner.credential(_encoded(text))

    def may_hold_secret(self, text: str) -> bool:
        """A quick look, which errs towards yes."""
        return not self._scanner.passes_over(_encoded(text))

    def secrets_in(self, text: str) -> tuple[str, ...]:
        """Its credentials, line by line, where they can be masked wherever they occur."""
        data = _encoded(text)
        found = (_decoded(data[s.start : s.end]) for s in self._scanner.find(data) if s.label not in ("", EMAIL))
        return _telling({line.strip() for value in found for line in value.splitlines()})

    def holds_value(self, data: bytes) -> bool:
        """Whether one of the known values is in it, whole or shortened."""
        return any(self._scanner.known_values(data))

    def values_in(self, command: Sequence[str]) -> tuple[str, ...]:
        """The secrets in a command's words that can be masked wherever they occur."""
        words = [*command, *(part for word in command for part in _script_words(word))]
        values = {value for word in words for value in secret_values(dict(re.findall(_ASSIGNMENT, word)))}
        # An option gives away that the next word is a secret, and a program that one of its options is.
        for data in map(_encoded, {*words, *map(" ".join, pairwise(words)), " ".join(command)}):
            found = (_decoded(data[s.start : s.end]) for s in self._scanner.find(data) if s.label != EMAIL)
            values.update(value for value in found if any(value in word for word in words))
        return _telling(values)

    def labels(self, text: str) -> list[tuple[int, str]]:
        """The line number and kind of each secret."""
        data, labels, line, counted = _encoded(text), [], 1, 0
        for secret in self._scanner.find(data):
            line, counted = line + data.count(b"\n", counted, secret.start), secret.start
            if secret.label:
                labels.append((line, secret.label))
        return labels

    def stream(self) -> MaskingStream:
        return MaskingStream(self._scanner)

    def clear(self, value: V) -> Safe[V]:
        """Mask every string in a record, at any depth. What needs no change is not copied."""
        texts, dicts = _contents(value)
        changes: dict[str, tuple[str, int]] = {}
        if not self._scanner.passes_over(_encoded("\n".join(texts))):
            changes = {text: scanned for text in texts if (scanned := self.scan(text))[0] != text}
        for entries in dicts:
            self._mask_named_values(entries, changes)
        if not changes:
            return Safe(value, 0, _CLEARED)
        _keep_keys_apart(dicts, changes)
        counts: list[int] = []
        return Safe(_rebuilt(value, changes, counts), sum(counts), _CLEARED)

    def _mask_named_values(self, entries: dict[Any, Any], changes: dict[str, tuple[str, int]]) -> None:
        """In `{"password": "…"}` only the key shows that the value is a secret."""
        for key, text in entries.items():
            named = isinstance(text, str) and isinstance(key, str) and key.replace("-", "_").isidentifier()
            if named and not {key, text} & changes.keys() and self.scan(f'"{key}": "{_in_json(text[:PEEK])}"')[1]:
                changes[text] = mark("secret"), 1


def secret_values(environ: Mapping[str, str]) -> tuple[str, ...]:
    """The secrets in an environment that can be masked wherever they occur without ruining a log."""
    values: set[str] = set()
    for name, value in environ.items():
        if in_url := re.match(r"[\w+:]+://[^:/]*:([^/]+)@", value):
            name, value = "PASSWORD", in_url[1]
        value = value.strip()
        # A key file or a pass phrase would pass for prose.
        named = strength(name) is Strength.STRONG and " " in value and not is_path(value)
        if is_plural(name):
            # A program prints the items of a list one by one.
            values.update(secrets_among(name, value))
        if is_secret(name, value) or (named and not is_plural(name)):
            values.add(value)
        if re.search(_WITH_PARTS, value):
            values.update(_secrets_within(value))
    return _telling(values)


def _secrets_within(value: str) -> Iterator[str]:
    """A program takes the token out of `Bearer …`, and the password out of JSON, before it prints them."""
    data = _encoded(value)
    found = Scanner((), (), ()).find(data)
    return (_decoded(data[secret.start : secret.end]) for secret in found if secret.label != EMAIL)


def _telling(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(v for v in values if len(v) >= SHORTEST_VALUE and v.lower() not in _STOCK_VALUES))


def _script_words(word: str) -> list[str]:
    """As a shell would hand them on, if the word is a script."""
    import shlex

    lexer = shlex.shlex(word, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer) if " " in word else []
    except ValueError:
        return []


def _spellings(value: str) -> Iterator[bytes]:
    """A value as programs print it. One of several lines is masked line by line."""
    import base64
    import html
    import json
    from urllib.parse import quote_from_bytes

    lines = [line.strip() for line in value.splitlines()]
    for line in lines:
        if line and (len(lines) == 1 or len(line) >= 2 * SHORTEST_VALUE):
            data = line.encode(errors="surrogateescape")
            yield from (data, quote_from_bytes(data, safe="").encode(), _encoded(html.escape(line)))
            # JSON may or may not escape what is not ASCII.
            yield from map(_encoded, (_in_json(line), json.dumps(line)[1:-1]))
            # Python escapes text, as in a test's id, and bytes its own way. JSON then doubles the backslashes.
            for escaped in (line.encode("unicode_escape").decode(), repr(data)[2:-1]):
                yield from map(_encoded, (escaped, _in_json(escaped)))
            if len(data) >= SHORTEST_VALUE:
                yield base64.b64encode(data).rstrip(b"=")
            # Within a longer text, as after a user's name in Basic authentication, it may start at any of three places.
            for start in range(3) if len(data) >= SHORTEST_VALUE + 4 else ():
                yield base64.b64encode(data[start : len(data) - (len(data) - start) % 3])


def _contents(value: object) -> tuple[set[str], list[dict[Any, Any]]]:
    texts, dicts, items = set(), [], [value]
    for item in items:
        if type(item) in _MOST_COMMON:
            continue
        if isinstance(item, str):
            texts.add(item)
        elif isinstance(item, Struct):
            items += structs.astuple(item)
        elif isinstance(item, _SEQUENCES):
            items += item
        elif isinstance(item, dict):
            dicts.append(item)
            items += (*item, *item.values())
        elif not isinstance(item, _HOLD_NO_TEXT):
            raise TypeError(f"The text in a {type(item).__name__} cannot be masked.")
    return texts, dicts


def _keep_keys_apart(dicts: list[dict[Any, Any]], changes: dict[str, tuple[str, int]]) -> None:
    """Number the keys that masking would make equal, or one entry would take the place of another."""
    keys = {key for entries in dicts for key in entries if isinstance(key, str)}
    taken = dict.fromkeys(keys - changes.keys(), 1)
    for key in sorted(keys & changes.keys()):
        masked, secrets = changes[key]
        taken[masked] = taken.get(masked, 0) + 1
        if taken[masked] > 1:
            changes[key] = f"{masked} ({taken[masked]})", secrets


def _rebuilt(item: Any, changes: dict[str, tuple[str, int]], counts: list[int]) -> Any:
    if isinstance(item, str):
        text, secrets = changes.get(item, (item, 0))
        counts.append(secrets)
        return text
    if isinstance(item, Struct):
        fields = {name: _rebuilt(field, changes, counts) for name, field in structs.asdict(item).items()}
        return structs.replace(item, **fields)
    if isinstance(item, _SEQUENCES):
        return getattr(item, "_make", type(item))([_rebuilt(entry, changes, counts) for entry in item])
    if isinstance(item, dict):
        return {_rebuilt(key, changes, counts): _rebuilt(entry, changes, counts) for key, entry in item.items()}
    return item


def _in_json(text: str) -> str:
    return msgspec.json.encode(_decoded(_encoded(text)))[1:-1].decode()


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _decoded(data: bytes) -> str:
    return data.decode(errors="replace")
