"""Values that stand beside a secret's name without being assigned to it: in a tuple, a call, a default or a row.

There is one rule: a secret's name, a short separator, and a value that looks like a secret. A separator that plainly
gives the value to the name, as `||` and `.fill(` do, counts as an assignment, so a word will do there.
"""

import re

from proofbook.privacy.assignments import NAME_END, PEEK, QUOTE, Strength, is_secret, quoted_value, strength
from proofbook.privacy.marks import Secret
from proofbook.privacy.shapes import is_random, is_wordy, looks_secret

_FIELD = r"[ _-]?(?i:input|field|box|text(?:box|field)?|locator|element|here)"
_NEXT_LINE = r"[ \t]*\r?\n[-+]?[ \t]*"
_BREAK = rf"(?:{_NEXT_LINE}|[ \t]*)"
# The rest of the label, selector or call that holds the name.
_CLOSING = (
    rf"(?:[ *:]*{QUOTE}|/i?| \(\w+\)| (?i:confirmation|again))?"
    rf"(?:{QUOTE}|[ \])}}]|\[\d*\]|,[ {{]*exact(?:: true|=True))*"
)
_OR = r"(?:\|\|=?|\?\?=?|\?[:=]| or )"
_TYPE = r"(?::? [\w?\[\]<>&'.*]+(?: \| \w+| str)?| ?\{[ a-z;]*\})"  # or the accessors of a C# property
_CALLS = r"(?:(?:new |&|\[\])?[\w.:]+(?:\(\)\.\w+)?!?\()"
_LINKS = (
    rf",{_BREAK}(?:\{{ ?target: \{{ ?)?(?:(?i:default\w*|fallback|with|value|text) ?[:=] ?)?",
    rf"(?:{_OR}|[{{ \t]|<-|->| (?:is|to|with|as) ){_BREAK}",
    rf"(?:{_BREAK}(?:\??\.|->)\w+(?:\(\d?\))?)*(?:\({_BREAK}(?:\|_?\| |\(\) [=-]> )?| = )",  # calls
    rf"""(?: [\w-]+={QUOTE}[^"'<>\n]*{QUOTE})+ value=""",  # the attributes of a tag
    rf"\{{(?:{_BREAK}\w+ += [^\n{{}}]*?)*?{_BREAK}default += ",  # a variable of Terraform
    rf"{_TYPE} = (?:{_CALLS}+(?:default=)?)?",
    rf"(?:: ?\w+ )?[:=] ?(?:[\w.\[\]()\"']+ ?{_OR}{_BREAK}|(?:new )?[\w.:]+\((?:default=|{QUOTE}\w+{QUOTE}, ?)?)",
    rf"(?:{_TYPE} =|:| ?:?=>?)(?:(?: \\)?{_NEXT_LINE}|{_BREAK}(?:{_CALLS}+{_BREAK}|string\(\d+\) ))",
)
_CELL_BORDER = r"(?:\||\xe2\x94[\x82\x83]|\xe2\x95\x91|(?:</?\w+>[ \t]*)+)"
_PLAIN_CELL = r"(?:[A-Za-z ]*\| *)?"  # a type, a user or a description between the name and its value
_UNLIKE_A_WORD = r"(?:[A-Za-z][-_]?[\d!@#$%^&*]|[\d!@#$%^&*][-_]?[A-Za-z]{3}|[a-z][A-Z])"
_IN_VALUE = r"""[^\x00-\x20"'`<\\|,;\x7f-\xff]"""

# What follows the name, up to a value in quotes and up to one without them. The group is where it starts.
TO_QUOTED = rf"(?:{_FIELD})?{_CLOSING}(?:{'|'.join(_LINKS)})([bru@]?{QUOTE})-?[^\s,;)\]}}-]"
# In a diff, a string on a line of its own may have been replaced.
TO_REPLACED = rf"{_CLOSING}{_TYPE}? ?[:=]\r?\n-.*\n\+[ \t]*([bru@]?{QUOTE})[^\s,;)\]}}-]"
# Keeps `"pass","Package":` and the like, which a log may have on every line, from costing time.
NO_KEY = r"""[^"'`\n]*(?:["'`](?:[^:]|$)|\n|$)"""
TO_BARE = (
    rf"""[*`"\\]*(?:[,;] ?|[ \t]+(?:(?:is|->|\?=) +)?| *\.{{3,}} *|:?[ \t]*{_CELL_BORDER}[ \t]*{_PLAIN_CELL})"""
    r"""(?:\*\*|`|\\*")?"""
    rf"((?:[\w+/!@#$%^&]{_IN_VALUE}*)?{_UNLIKE_A_WORD}{_IN_VALUE}*)"
)
# In YAML, alone on its line or as a list's first item.
TO_LINE_BELOW = rf""":{_NEXT_LINE}(?:- |[ \t])["']?([\w+/!@#$%^&=.-]{{8,}})["']?\r?(?:\n|$)"""
# `${NAME:-value}`, also as the value of a secret's name.
TO_SHELL_DEFAULT = rf"""(?:{QUOTE}? ?[:=] ?{QUOTE}?\$\{{\w+)?:[-=]{QUOTE}?([^\s"'`<\\}}]+)"""
DECLARATION = rf"""\b(?:ENV|ARG|setenv|setx|set -[gxU]+)[ \t]+(\w*{NAME_END})[ \t]+{QUOTE}?([^\s"'`<\\]+)"""

_GIVES = r"""(?xi) (?: \|\|=? | \?\?=? | \?[:=] | \bor | \b(?:default\w*|fallback|with)\ ?[:=] | \bwith
  | (?:\.value|[\]}])\ = | =\ ?\\?\r?\n(?:-.*\n)?[-+]? | string\(\d+\)
  | \b(?:fill|type|type_?text|send_?keys|press_?sequentially|set_?(?:value|text)|unwrap_or|or_?else)\( )\s*$"""
_SETTER = r"(?i)(?:env|environ\.\w+|env\.fetch|define|fill|type|put|set|header|property|default|variable)\(\s*[^(),]*$"
_SHORT_COMMIT = r"[0-9a-f]{7,12}"
# These are given a user or an id, and answer with the secret.
_ASKS = r"(?i)(?:^|\.)_?(?:get|find|read|load|fetch|create|generate|issue|make|new|reset|forgot|delete|revoke)"


def is_secret_beside(name: str, value: str) -> bool:
    return looks_secret(value[:PEEK]) and is_secret(name, value)


def read_quoted(text: str, found: re.Match[bytes], label: str) -> Secret | None:
    name, at = _name(text, found), found.start(2)
    separator = text[max(found.end(1), at - PEEK) : at]
    secret = quoted_value(text, name, found.start(), at, label)
    # A value that goes on as `"name": …` is the next key.
    if not secret or re.match(rf"{QUOTE}(?::| =>)", text[secret.end : secret.end + 16]):
        return None
    if separator == "(" and re.search(_ASKS, name):
        return None
    before = text[max(0, found.start() - PEEK // 2) : found.start()]
    given = re.search(_GIVES, separator) or (separator.rstrip().endswith(",") and re.search(_SETTER, before))
    value = text[secret.start : min(secret.end, secret.start + PEEK)]
    return secret if looks_secret(value) or (given and strength(name) is Strength.STRONG) else None


def read_bare(text: str, found: re.Match[bytes], label: str) -> Secret | None:
    name, (start, end) = _name(text, found), found.span(2)
    value = text[start:end].rstrip(")]}>.:?").removesuffix("**")
    if not is_secret_beside(name, value):
        return None
    # Any two words of a sentence, and any two cells of a row, are this close.
    loose = re.fullmatch(r",? |.*\|.*\|.*", text[max(found.end(1), start - PEEK) : start])
    if loose and (re.fullmatch(_SHORT_COMMIT, value) or not (is_random(value) or re.search(r"[!@#$%^&*]", value))):
        return None
    return Secret(start, start + len(value), label)


def read_declared(text: str, found: re.Match[bytes], label: str) -> Secret | None:
    start, end = found.span(2)
    in_sentence = is_wordy(text[start:end]) and re.match(r" \w", text[end : end + 2])
    return Secret(start, end, label) if is_secret(_name(text, found), text[start:end]) and not in_sentence else None


def _name(text: str, found: re.Match[bytes]) -> str:
    name = text[max(found.start(1), found.end(1) - PEEK) : found.end(1)]
    return re.sub(rf"{_FIELD}$", "", name)
