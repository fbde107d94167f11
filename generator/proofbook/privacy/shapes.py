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
    bytes int integer number bool boolean any object text char varchar optional dict list array self this valid correct
    revoked changed updated reset accepted rejected denied failed failure passed skipped success successful error
    enabled disabled configured provided present found hidden masked filtered removed omitted secure encrypted
    hashed read write inherit include omit same-origin new value name option flag argument parameter bearer basic
    token jwt oauth oauth2 sha256 bcrypt argon2 todo tbd n/a await
"""
_RESULTS = """
    pass fail passes fails passing failing errored xfail xfailed xpass xpassed skip pending done flaky ignored
    aborted cancelled canceled timeout warn warning broken blocked succeeded verified mismatch not_run notrun
"""
# What stands where a secret could, and is about one: an algorithm, a size, a type, an error, a result with its time.
_TERM = r"""(?x)
    (?i: (?:hmac-?|pbkdf2[_-])?(?:sha|md|aes|rsa|[hrep]s|ed|base|utf|latin|iso|cp|x|u?int|float|uuid|oauth|argon|pbkdf
         |pkcs|ipv|http)[-_]?v?\d+(?:id?|d|url|-\d+|-?(?:gcm|cbc))?
       | \d+(?:-\d+)?-?(?:bit|byte|char|character|digit|sec|second|minute|hour|day)s? | (?:var)?char\(\d+\)? )
  | (?:[A-Z][a-z]+)+(?:Error|Exception) | (?:PASS|FAIL|OK|SKIP)[A-Z]*[(\[][\d.]+\w{0,2}[)\]]?
"""
# What has digits or signs in it and is no secret: a selector, a file, an address, a card, a test, a number, code.
_OTHER_THING = r"""(?x)
    [\#.@:$%-]+[A-Za-z][a-z]+(?:[-_A-Z\[.]|$) | --? | /[a-z] | .*(?:://|::|\\|\w\(.*\)|\w\[.*\]|[{}]|=[^=])
  | .*\.[a-z]{1,5}(?::\d+)*$ | [A-Z]+(?:[-_][A-Z]+)*[-_]\d+$ | [Tt]est(?:s?[_/]|[A-Z][a-z])
  | [\W\d_]*(?:[A-Za-z]{1,2}[\W\d_]*)?$ | \d{4}-\d\d-\d\d | [A-Za-z_.]+[(\[]
"""
_USUAL = r"(?i)[a-z]+(?:://|%3A%2F%2F)[\w.:-]*|%[0-9A-F]{2}|\\u\w{4}|&#?\w+;|\b[a-z]{2,3}\b|(.)\1{3,}"
_NUMBERED_NAME = r"(?:(?i:.*(?:password|token|key|address|line|phone|email|name|field|user))|[a-z]+(?:[A-Z][a-z]+)+)\d"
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


def unusual_places(text: str) -> list[int]:
    """Where its letters and digits lie outside words, a URL's host, escapes and runs of one character."""
    rest = re.sub(_USUAL, lambda found: " " * len(found[0]), text)
    rest = re.sub(_WORD, lambda found: " " * len(found[0]) if _is_speakable(found[0]) else found[0], rest)
    return [place for place, character in enumerate(rest) if character.isalnum()]


def _is_speakable(part: str) -> bool:
    return 3 < len(part) < 15 and bool(re.search("(?i)[aeiouy]", part)) and not re.search("(?i)[^aeiouy]{5}", part)


def is_wordy(text: str) -> bool:
    """Whether it is a word or an identifier, with any punctuation after it."""
    return bool(re.fullmatch(r"[*&!(_]*+[A-Za-z][A-Za-z_./|-]*+[?!:*)]*", text)) and not is_random(text)


def is_placeholder(text: str) -> bool:
    bare = text.rstrip(".:!?")
    return bare.lower() in _PLAIN_WORDS or bool(re.match(_PLACEHOLDER, text) or re.fullmatch(_TERM, bare))


def looks_secret(text: str) -> bool:
    """Whether it is more like a password or a key than like a word, a name or a number."""
    if not re.fullmatch(r"[!-~]{6,}", text) or re.match(_OTHER_THING, text):
        return False
    if re.search(r"[A-Za-z\d][!@#$%^&*]+[A-Za-z\d]|\d[!@#$%^&*]|[a-z][A-Z].*!$", text):
        return True
    if not re.search(r"\d", text):
        return len(text) >= 10 and text.isalpha() and _is_scrambled(text)
    if text.isalnum():
        # `hunter2` is one, but the form field `password2` and `newUser1` are names.
        return is_random(text) or not re.fullmatch(_NUMBERED_NAME, text)
    if re.fullmatch(r"[A-Za-z][a-z]+(?:[-_][A-Za-z][a-z]+)+[-_]?\d\d+", text):
        return True
    # Unlike the short parts of `AF_X25` and `krb5_v2_data`.
    return is_random(text) and (
        text not in (text.lower(), text.upper()) or any(map(is_random, re.split(r"[\W_]", text)))
    )


def _is_scrambled(letters: str) -> bool:
    unspeakable = re.search("[b-df-hj-np-tv-xz]{5}", letters) and is_random(letters)
    return bool(unspeakable) or len(words(letters)) * 3 > len(letters)


def is_result(text: str) -> bool:
    return text.lower().rstrip(".!") in _RESULTS.split()


def is_path(text: str) -> bool:
    return bool(re.match(r"(?:~|\.\.?)[/\\]|/(?:[a-z_.-]+|Users)(?:/|$)|[A-Za-z]:\\", text))


def is_sentence(text: str) -> bool:
    return " " in text and not set(text.lower().split()).isdisjoint(_SENTENCE_WORDS.split())
