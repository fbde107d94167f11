"""Telling a secret from the words, code and placeholders that stand in the same places."""

import re

_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"

_PLACEHOLDER = r"""(?x)
    \\*\$(?:[{(]|env:|\d$|(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*)(?:$|[-./:>\[\ ]))
  | \{\{ | \{[\w.\[\]'"!:()]*\}?$ | \#\{ | %(?:[srdv]$|[({]|\w+%$) | @\w+@$
  | (?:<|&lt;)(?:[\w\ ./|-]*(?:>|&gt;|$)) | \[[A-Za-z\ _-]*\]?$ | \([a-z\ ]*\)?$
  | \{\d\} | .{0,24}?(?:\(\?:|\[a-z|\[0-9|\[A-Z|\\[dw][+*{\]])       # a format, a regular expression
  | [\W_]*$ | .{0,12}?(?:\.\.\.|\udce2\udc80\udca6|\*\*\*|(?:xxxx|XXXX)[xX-]*$)
  | (?i: .*(?:redacted|placeholder) | x+$ | your[-_\ ] | .*[-_]here$ )
"""

_SENTENCE_WORDS = """
    a an the is are was were be been must should can cannot may will not to for of in at by with without and or if
    from as that when you your please enter use used using see required missing invalid incorrect wrong expired
"""
# What a setting, a type or a report has after the name of a secret.
_OTHER_WORDS = """
    null nil none undefined true false yes no on off ok nan empty unset unknown default auto always never str string
    bytes int integer number bool boolean any object text char varchar optional dict list self this valid correct
    revoked changed updated reset accepted rejected denied failed failure passed skipped success successful error
    enabled disabled configured provided present found hidden masked filtered removed omitted secure encrypted
    hashed read write inherit include omit same-origin new value name option flag argument parameter bearer basic
    token jwt oauth oauth2 sha256 bcrypt argon2 todo tbd n/a await
"""
_PLAIN_WORDS = frozenset((_SENTENCE_WORDS + _OTHER_WORDS).split())


def words(name: str) -> list[str]:
    """The parts of an identifier in any case style."""
    return [word.lower() for word in re.findall(_WORD, name)]


def is_random(text: str) -> bool:
    """Whether it changes between small letters, capitals and digits more often than words do."""
    sample = text[:128]
    parts = re.findall(_WORD, sample)
    in_words = sum(len(part) for part in parts if len(part) > 3 and re.search("[aeiouy]", part[1:].lower()))
    changes = len(parts) - len(re.findall(r"[\W_]+", sample))
    return len(sample) >= 8 and changes >= 3 and (in_words < 0.6 * len(sample) or len(parts) * 3.5 > len(sample))


def is_wordy(text: str) -> bool:
    """Whether it is a word or an identifier, with any punctuation after it."""
    return bool(re.fullmatch(r"[*&!(_]*+[A-Za-z][A-Za-z_./|-]*+[?!:*)]*", text)) and not is_random(text)


def is_placeholder(text: str) -> bool:
    return text.lower().rstrip(".:!?") in _PLAIN_WORDS or bool(re.match(_PLACEHOLDER, text))


def is_path(text: str) -> bool:
    return bool(re.match(r"(?:~|\.\.?)[/\\]|/(?:[a-z_.-]+|Users)(?:/|$)|[A-Za-z]:\\", text))


def is_sentence(text: str) -> bool:
    return " " in text and not set(text.lower().split()).isdisjoint(_SENTENCE_WORDS.split())
