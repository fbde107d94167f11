"""Card ids: which names are ids, and which ids a text names. They match whole and without regard to case.

An id becomes the name of a folder, a file and a link, so its shape also keeps paths inside `features/`.
"""

import re
from collections.abc import Container

LONGEST_ID = 100
ID = r"[A-Za-z][A-Za-z0-9]*+(?>(?:-\w++(?>(?:\.\d++)*)(?=-\w))*)-[A-Za-z0-9]++(?>(?:\.\d++)*)"
ROLL_FAMILIES = frozenset({"US", "FIX", "REFACTOR", "IDEA", "BUG", "INIT"})
SLUG = r"[^\W_]\w*+(?>(?:[-.]\w++)*)"

_KEY = re.compile(rf"(?=[A-Z][A-Z0-9]*+-|\D*+\d){ID}")
_MOST_PARTS = 8

# These are compiled on first use, by `re`.
_ANY_ID = rf"#[0-9]++|(?!(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)){SLUG}"  # Windows keeps those names for devices
_JOINED_WORDS = r"(?<![A-Za-z0-9])[A-Za-z0-9]++(?>(?:-[A-Za-z0-9]++(?>(?:\.\d++)*))+)"
_ISSUE = (
    r"(?i)\b(?:ac|criterion|criteria|step|pr|pull request) ?#[0-9]+|(?<![A-Za-z0-9&/#])(#[0-9]++)(?![A-Za-z]|[-.]\d)"
)
# `desktop: …`, `feat(desktop): …`, `[desktop] …`, or the branch `feat/desktop`.
_SET_APART = r"(?:\w++\()?([\w.]++)\)?!?[:：]|\[([\w.]++)\](?!\()|[\w-]++/([\w.]++)\Z"
_TRAILER = r"(?im)^card: ([\w.]++) *$"
_ODD_SLUG = r"(?<![\w.-])[\w.]*+(?>(?:-[\w.]++)+)|(?<![\w.-])[^\W_]++_[\w.]++"  # with `_`, `.` or another script
_NAME = r"[\w#][\w#./-]*+"
_NAMES = rf"{_NAME}(?:(?:,? and |[,&+] ?| [&+] ){_NAME}){{0,50}}"
# How a line of a commit's body says whose work it is. The last three are subjects, as a squash lists them.
_DECLARATIONS = (
    r"(?:^[-* \t]*+|[.;,] )(?:this )?(?:also )?"
    rf"(?:(?:clos|resolv|complet)e[sd]?|(?:fix|finish)(?:e[sd])?|implement(?:s|ed)?|part.of):? ++({_NAMES})",
    rf"^[-* \t]*+(?:card|issue|story|task|ticket|jira)s?: *+({_NAMES})",
    rf"^[-* \t]*+(?:\w++\(|\[)?({_NAMES})(?:\)?!?[:：]|\]|(?<!\.)\r?$)",
    rf"^\* ((?:[\w()]++!?: )?{_NAMES})",
    rf"^\* .*[(\[]({_NAMES})[)\]]\r?$",
)


def is_key(name: str) -> bool:
    """Whether it is an id wherever it stands. `FIX-TOTALS` and `task-7` are; `follow-up` may be a word."""
    return len(name) <= LONGEST_ID and _KEY.fullmatch(name) is not None


def is_id(name: str) -> bool:
    """Whether it may be an id: a key, a slug, one word, or `#123`."""
    return is_key(name) or (len(name.encode(errors="replace")) <= LONGEST_ID and bool(re.fullmatch(_ANY_ID, name)))


def family(card: str) -> str:
    return card.partition("-")[0].upper()


def ids_in(text: str, known: Container[str]) -> list[str]:
    """The ids of `known` (upper case) that the text names, once each. FIX-1 is never FIX-12, nor #12 #123."""
    # An id that is one word, or a bare number, is not named by standing in a sentence.
    names = [apart[apart.lastindex or 0]] if (apart := re.match(_SET_APART, text)) else []
    if "ard: " in text:
        names += re.findall(_TRAILER, text)
    for token in re.findall(_JOINED_WORDS, text):
        names += [token] if token.upper() in known else _ids_inside(token.split("-"), known)
    if "#" in text:
        names += re.findall(_ISSUE, text)
    if "_" in text or "." in text or not text.isascii():
        names += (name.rstrip(".") for name in re.findall(_ODD_SLUG, text))
    return list(dict.fromkeys(key for key in map(str.upper, names) if key in known))


def ids_of_commit(subject: str, body: str, known: Container[str]) -> list[str]:
    """The cards whose work a commit is. Once its subject names one, a mention in passing in its body names none."""
    in_subject = ids_in(subject, known)
    every = ids_in(f"{subject}\n{body}", known) if body else in_subject
    if len(every) == len(in_subject):
        return in_subject
    lists = (names for form in _DECLARATIONS for names in re.findall(form, body, re.IGNORECASE | re.MULTILINE))
    declared = {key for names in lists for key in ids_in(f"{names}:", known)}
    if not in_subject:
        return sorted(every, key=lambda key: key not in declared)
    return [*in_subject, *(key for key in every if key in declared and key not in in_subject)]


def _ids_inside(parts: list[str], known: Container[str]) -> list[str]:
    """Ids within a longer name, such as the branch `feat-FIX-1-totals`; but not FIX-1 in `US-FIX-1` or `FIX-1-2`."""
    found = []
    start = 0
    while start < len(parts):
        follows_number = start > 0 and parts[start - 1][0].isdigit()
        if start == 0 or follows_number or (parts[start - 1].islower() and not parts[start].islower()):
            for end in range(min(len(parts), start + _MOST_PARTS), start + 1, -1):
                name = "-".join(parts[start:end]).upper()
                if name in known and (end == len(parts) or _ends_before(parts[end - 1], parts[end])):
                    found.append(name)
                    start = end - 1
                    break
        start += 1
    return found


def _ends_before(last: str, following: str) -> bool:
    """Only a number or capitals show where an id ends: `dark-mode-toggle` is another slug than `dark-mode`."""
    return not following[0].isdigit() and (last[0].isdigit() or (last.isupper() and not following.isupper()))
