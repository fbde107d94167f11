r"""Values that are secret by their name: in shell, env, JSON, YAML, XML, code, query strings and command lines.

The text comes from `plain.by_byte`, where `\udce3` is the byte E3.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from proofbook.privacy.marks import Secret
from proofbook.privacy.shapes import (
    is_path,
    is_placeholder,
    is_random,
    is_result,
    is_sentence,
    is_wordy,
    looks_secret,
    words,
)

PEEK = 200  # bytes of a value that decide. Only a value that is taken is read to its end, which keeps time linear.

QUOTE = r"""(?:\\{0,7}["']|`|&(?:amp;)?(?:quot|apos|#3[49]|#x2[27]);|%2[27])"""
# Headers are lists of values. Go names a list's type.
LIST_START = r"(?:\[\]\w+(?: ?\{\})?\{|\[ ?)"

_CHINESE = "密码|密碼|密钥|金鑰|口令|令牌"
_NOUN = (
    r"(?i:(?:pass(?:word|wd|phrase|code)|pwd|secret|token|jwt|credential)s?|auth|signature|sess(?:ion)?[_-]?id"
    rf"|[_.-]key|[_.-]pw|_pat|(?:api|access|secret|private|app) ?keys?)|[a-z]Key|{_CHINESE}"
)
# The end of a name that may be a secret's. `strength` has the last word.
NAME_END = rf"(?:{_NOUN}|(?i:pass|[_.-]keys)|[a-z]Keys)(?:[_-]\w*|\d+)?"
# The same but for a runner's `PASS`, which a log may have on every line, and `send_keys`, which follows a name.
SURER_NAME_END = rf"(?:{_NOUN}|[Pp]ass|[A-Z_]PASS)(?:[_-]\w*|\d+)?"

_PASSWORDS = r"(?:pass(?:word|wd|phrase|code)|secret)"
_KEYS = r"(?:api|access|secret|private|signing|encryption|master|licen[cs]e|account|auth|app|subscription) ?key"
_TOKENS = r"(?:api|access|auth|refresh|bearer|session|private|security|oauth|bot) ?token"
_VARIANT = (
    r"(?: (?:\d+|prod|production|staging|dev|test|live|value|base|old|new|previous|current|fallback|backup"
    r"|confirm|confirmation|raw|plain))*$"
)
_PLURAL = r"(pass(?:word|wd|phrase|code)|pwd|secret|token|jwt|key)(?:s\b| (?:list|fallbacks)$)"
_ABOUT_A_SECRET = (
    r"\b(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|page|next) (?:key|token)"
    r"| (?:file|path|dir|url|uri|endpoint|name|(?<!session )(?<!sess )id|arn|type|ref|sha|digest|fingerprint|env|var)$"
)

_HOLDER_ENDS = r"""</|\]\]>|"[,\]}]|"$|["'](?: [\w:-]{1,32}=["']|/?>)"""
# Calls that only change a string's type. Any other call may as well be given the name of a secret.
_CONVERSION = (
    r"(?:new )?(?:\w{1,32}\.){0,3}(?:\[\](?:byte|rune)|[Ss]tr(?:ing)?|bytes|bytearray|Some|Secret(?:Str|Bytes)"
    r"|Buffer\.from|(?:Secret)?String::from|(?:UTF8|ASCII)\.GetBytes|TextEncoder\(\)\.encode)\("
)
TRIPLE_QUOTE = r"""(?:\\?"){3}|'{3}|(?:&quot;){3}"""
_OPENING = (
    rf"(?:{LIST_START}|\(\r?\n[+-]?[ \t]*|(?:{_CONVERSION}){{1,3}})?(?:[bruf@]|rb|br)?"
    rf"(?P<quote>(?P<triple>{TRIPLE_QUOTE})|{QUOTE})(?(triple)(?:\\?\r?\n[+-]?[ \t]*)?)"
)
_BARE = r"""(?x)(?>(?:
    [^\x00-\x20"'`<\\&,;\x7f\udce3\udcef]
  | \udce3(?!\udc80) | \udcef(?!\udcbc)                           # not Chinese punctuation
  | (?<=\w)["'](?=\w) | \\\\(?![\\nrt"']) | \\(?![\\nrtu"'\s]|$)
  | (?<!&)&(?!&|[\w.\[\]%-]{1,64}=|\#?\w{2,6};|\s|$)              # not the next parameter, or an entity
  | [,;](?![\w\ .-]{1,64}[=:]|[\s"'\\\x1b]|$)                     # not the next field
)*)"""

_SURELY_CODE = r"[=:>|]|--|\(\)|\[\]\w+\(|(?:os|process|self|this|settings|config|secrets|env|var|args)\.[A-Za-z_]"
_CALL_OR_LIST = r"[*&!(\[{-]*+(?>(?:[A-Za-z_]\w*+(?:\??\.|::|->)?)+)!?[(\[]|[(\[{](?:[A-Za-z_(]|$)"
_PLAIN_CALL = r"[\w.:]+(?:[(\[][\w.()\[\]]*[)\]]|[(\[][a-z_.(]*)"
_MEMBER = r"[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]\w*)+(?<!\d)[!?]?"
_TEST_NAME = r"(?:^|\.)(?:[Tt]est|[Cc]heck|[Vv]erify|[Vv]alidate|[Ss]hould)(?:s?[_-]|[A-Z])"
_SECRET_WORDS = ("password", "passwd", "pass", "pwd", "pw", "secret", "token", "key", "credential", "credentials")


class Strength(IntEnum):
    """How much a name says, and so how much the value must look like a secret."""

    NONE = 0
    WEAK = 1  # `routing_key`, `token_hint`: only a long random value
    FAIR = 2  # `token`, `pass`: any value but a short word
    STRONG = 3  # `password`, `api_key`: any value


@lru_cache(maxsize=4096)
def strength(name: str) -> Strength:
    spaced = re.sub(_PLURAL, r"\1", " ".join(words(name)))
    if name.encode(errors="surrogateescape").endswith(tuple(_CHINESE.encode().split(b"|"))):
        return Strength.FAIR
    if name in ("PWD", "OLDPWD") or re.search(_ABOUT_A_SECRET, spaced):
        return Strength.NONE
    if re.search(rf"(?:{_PASSWORDS}|{_KEYS}|{_TOKENS}){_VARIANT}", spaced):
        return Strength.STRONG
    if re.search(rf"(?:token|\b(?:pass|pwd|pw|jwt|credentials?)|pgpass|sshpass|requirepass){_VARIANT}", spaced):
        return Strength.STRONG if name.isupper() and name != "TOKEN" and len(name) > 4 else Strength.FAIR
    if re.search(rf"{_PASSWORDS}|\b(?:token|key|sk|hook|pat|auth|sig|signature|code)\b|sess(?:ion)? ?id", spaced):
        return Strength.WEAK
    return Strength.NONE


def is_secret(name: str, value: str) -> bool:
    """Whether a value is a secret, given that it is data and not code."""
    if is_plural(name):
        return (
            not is_placeholder(value[:PEEK])
            and not is_sentence(value[:PEEK])
            and any(secrets_among(name, value[:PEEK]))
        )
    return _is_one_secret(name, value)


@lru_cache(maxsize=4096)
def is_plural(name: str) -> bool:
    return re.search(_PLURAL + _VARIANT, " ".join(words(name))) is not None


def secrets_among(name: str, value: str) -> Iterator[str]:
    """The items of a plural name's value that are secrets. Such a name also stands before counts and lists of names."""
    of_passwords = re.search("(?i)pass|pwd", name)
    takes_words = of_passwords or (
        name.isupper() and re.search(rf"{_PASSWORDS}|{_KEYS}|{_TOKENS}", " ".join(words(name)))
    )
    for item in re.findall(r"""[^\s,;"'\[\]]+""", value):
        if re.fullmatch(r"[\d._/+~-]+[kKM]?", item):
            fits = bool(of_passwords) and item.isdigit() and len(item) >= 6
        else:
            fits = (bool(takes_words) and len(item) >= 6) or looks_secret(item[:PEEK].rstrip("="))
        if fits and _is_one_secret(name, item):
            yield item


def _is_one_secret(name: str, value: str) -> bool:
    level, value = strength(name), value[:PEEK]
    if not level or is_placeholder(value) or is_path(value) or is_sentence(value):
        return False
    if is_result(value) and (value.isupper() or re.search(_TEST_NAME, name)):
        return False
    if level is Strength.WEAK:
        return bool(re.fullmatch(r"[\w+/=%.:-]{16,}", value)) and "://" not in value and is_random(value)
    if value.isdigit():
        return len(value) >= (4 if re.search("(?i)pass|pw|secret", name) else 8)
    if re.fullmatch(r"[\d.-]{1,8}(?:[mun]?s|min|[mhd]|%|[KMG]i?B)|\d\d?-\d\d\d?|\d\d?\+|\d+/\d+", value):
        return False
    if level is Strength.FAIR:
        return bool(re.fullmatch(r"(?!#)\S{6,}", value)) and (len(value) >= 8 or not is_wordy(value))
    # A label, a translation, or the name of a field.
    return name.isupper() or (len(value) > 2 and (value == value.lower() or words(value)[-1:] != words(name)[-1:]))


def read_assignment(text: str, lead: re.Match[bytes], label: str) -> Secret | None:
    """The value after a name, which is the lead's group 1, and its separator."""
    name, separator = text[max(lead.start(1), lead.end(1) - PEEK) : lead.end(1)], text[lead.end(1) : lead.end()]
    at = lead.end()
    if re.compile(_OPENING).match(text, at):
        return quoted_value(text, name, lead.start(), at, label)
    if name == "PASS" and ":" in separator:
        return None  # a runner's verdict
    if separator == ":" and text.startswith(("-", "?", "+"), at) and text.endswith("${", 0, lead.start(1)):
        return None  # an operator of the shell
    if separator == ":" and re.match(r"[\w:\\]*(?:private|protected)\] =", text[at : at + PEEK]):
        return None  # PHP's account of a property, whose value follows
    value = _bare(text, at, at + PEEK, separator)
    if not is_secret(name, value) or _is_code_or_prose(name, separator, value, text[at + len(value) : at + PEEK]):
        return None
    if len(value) > PEEK // 2:
        value = _bare(text, at, len(text), separator)
    number_in_json = re.fullmatch(rf"({QUOTE}) ?: *", separator) if value.isdigit() else None
    return Secret(at, at + len(value), label, number_in_json[1] if number_in_json else "")


def read_element(text: str, lead: re.Match[bytes], label: str) -> Secret | None:
    """A value that is group 2 of its pattern, under the name that is group 1."""
    name, value = text[lead.start(1) : lead.end(1)], text[lead.start(2) : lead.end(2)]
    return Secret(*lead.span(2), label) if is_secret(name[-PEEK:], value) else None


def quoted_value(text: str, name: str, name_start: int, at: int, label: str) -> Secret | None:
    """The string that opens at `at`, if it is a secret under this name."""
    if not (opening := re.compile(_OPENING).match(text, at)):
        return None
    quote, start = opening["quote"], opening.end()
    # In `ask("Password: ")` the quote closes a string.
    line = text[max(0, name_start - PEEK) : at].rpartition("\n")[2]
    if line.count(quote) % 2 and re.match(r"[\s),;\]}+%.>/]|$", text[start : start + 1]):
        return None
    inside = re.compile(_inside(quote))
    peeked = inside.match(text, start, start + PEEK)
    if not peeked or not is_secret(name, peeked[0]) or not peeked[0][0].isascii():
        return None
    end = (inside.match(text, start) or peeked).end()
    # After `"--token", ` may come another option, or the next key of an object.
    if name.startswith("-") and (peeked[0].startswith("--") or text.startswith(f"{quote}:", end)):
        return None
    if not text.startswith(quote, end):
        end = min(end, start + len(_bare(text, start, end, "")))
    return Secret(start, end, label) if start < end else None


def _inside(quote: str) -> str:
    """A string up to its closing quote, or up to the end of the line, element or string that holds it."""
    if quote.startswith("\\"):
        return rf"""(?>(?:\\{{{2 * len(quote) - 1}}}.|(?!{re.escape(quote)}|\\[nr])(?:\\[^\r\n]|[^"\r\n]))+)"""
    return rf"""(?>(?:(?!{re.escape(quote)}|{_HOLDER_ENDS})(?:\\[^\r\n]|[^\r\n]))+)"""


def _bare(text: str, start: int, limit: int, separator: str) -> str:
    found = re.compile(_BARE).match(text, start, limit)
    value = found[0] if found else ""
    if "%" in separator:
        value = re.split("%2[026]", value)[0]
    # Brackets that the value did not open close something round it.
    core = value.rstrip(")]}>.,;:*")
    return value if re.search(r"[(\[{]", core) else core


def _is_code_or_prose(name: str, separator: str, value: str, after: str) -> bool:
    """Whether an unquoted value that would pass for a secret is an expression, or a word of a sentence."""
    of_a_test = is_result(value) or (re.search(_TEST_NAME, name) and not looks_secret(value))
    runner_verdict = of_a_test and ":" in separator
    if runner_verdict or "==" in separator or re.match(_SURELY_CODE, value):
        return True
    if name.startswith("-") and is_wordy(value):
        return value.isupper()  # `--password TEXT` in a help text
    if separator == "=" and (name.isupper() or name.startswith("-")):
        return False  # a shell has no expressions
    if not value[0].isascii():
        return True  # a sentence in a script without spaces
    if re.match(_CALL_OR_LIST, value):
        return not is_random(value) or bool(re.fullmatch(_PLAIN_CALL, value))
    if re.fullmatch(_MEMBER, value):
        return not is_random(value) or len(value) < 32
    if is_wordy(value):
        return _is_variable_or_word(name, separator, value, after)
    return " =" in separator and value.isidentifier() and _names_a_secret(value)


def _is_variable_or_word(name: str, separator: str, value: str, after: str) -> bool:
    if " =" in separator and (name.startswith(("self.", "this.", "cls.")) or strength(name) is Strength.FAIR):
        return True
    if words(value) == words(name.rpartition(".")[2]) and not name.isupper():
        return True
    if separator == "=" or "%" in separator:
        # An argument of a call, unless it looks like a field of a record that was printed.
        return after.startswith((",", ")")) and (_names_a_secret(value) or not re.match(r", \w+=|\)$", after))
    if _names_a_secret(value) and ("=" in separator or not value.islower()):
        return True
    # A word is a value only where it ends the line, as in YAML and INI.
    return not re.match(r"[ \t]*(?:$|[\r\n#}]|\\[rn])", after)


def _names_a_secret(identifier: str) -> bool:
    return not set(words(identifier)).isdisjoint(_SECRET_WORDS)
