"""XML as test runners write it, which is often not quite XML."""

import re
from collections.abc import Callable, Set
from functools import cache
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from proofbook.escapes import without_any_escapes
from proofbook.evidence.cases import number

DEEPEST_NESTING = 100
# Node gives its totals in comments. They become attributes of the root, so that a masked copy keeps them.
NODE_COUNTS = {word: f"node-{word}" for word in ("pass", "fail", "cancelled")}

_PROLOGUE = r"(?s)(?>(?:\s+|<\?.*?\?>|<!--.*?-->|<!(?i:DOCTYPE)[^\[>]*(?:\[.*?\]\s*)?>)*)"
_ILLEGAL_CHARACTER = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ILLEGAL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))  # the same, for a search ten times as fast
# References to control characters, to the two halves of an emoji, and to the two codes that are no characters.
_SUSPECT_REFERENCES = (
    r"(?i)(?:&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01]|[56]\d{4})|x0*(?:[0-8bcef]|1[\da-f]|[df][\da-f]{3}));)+"
)
_GUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"


def root_at(text: str) -> int:
    """Where the first element starts, past the declaration, comments and document type."""
    prologue = re.match(_PROLOGUE, text)
    return prologue.end() if prologue else 0


def parse(text: str) -> Element | None:
    """The root, with no namespaces in its tags. None if the document is damaged."""
    start = root_at(text)
    # A document type with declarations of its own could expand entities without end.
    if "<!ENTITY" in text[:start] or text.startswith("<!", start):
        return None
    document = text[start:]
    if "&#" in document:
        document = re.sub(_SUSPECT_REFERENCES, _characters, document)
    if "\x1b" in document:
        document = without_any_escapes(document)
    document = document.replace("\ufffe", "").replace("\uffff", "")
    try:
        root = fromstring(document.encode(errors="replace").translate(None, _ILLEGAL_BYTES))
    except ParseError:
        return None
    if (totals := document.rfind("<!-- pass ")) >= 0:
        counts = re.findall(r"<!-- (\w+) (\d+) -->", document[totals : totals + 200])
        root.attrib.update({NODE_COUNTS[word]: count for word, count in counts if word in NODE_COUNTS})
    if "xmlns" in document:
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    level = [root]
    for _ in range(DEEPEST_NESTING - 1):
        if not (level := [child for element in level for child in element if len(child)]):
            return root
    return None


def rewrite(text: str, change: Callable[[str, str], str], words: Set[str], keys: Set[str]) -> str | None:
    """`change` is given each text and its name, if it has one. None if the document is damaged.

    Outcomes rest on the attributes called `keys`, which stay where they hold a number, an id or one of the `words`.
    """
    root = parse(text)
    if root is None:
        return None

    is_changed = False

    @cache  # suites, times and white space recur
    def changed(value: str, name: str = "") -> str:
        nonlocal is_changed
        plain = without_any_escapes(value)
        result = change(plain, name)
        is_changed |= result != plain
        return value if result == plain else result

    names: dict[Element, str] = {}
    for element in root.iter():
        if element.tag == "Property" and (held := element.find("Value")) is not None:
            names[held] = element.findtext("Key", "")
        paired = element.tag == "property" or "value" in element.attrib
        name = element.get("name", "") if paired else names.get(element, "")
        for key, value in element.items():
            if not (key in keys and (value.lower() in words or (key != "name" and _is_count_or_id(value)))):
                element.set(key, changed(value, name if key == "value" else key))
        element.text = element.text and changed(element.text, name)
        element.tail = element.tail and changed(element.tail)
    # The parser passes over comments. They go if they hold something to change.
    start = root_at(text)
    asides = [text[:start], *re.findall(r"(?s)<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)", text[start:])]
    if not is_changed and all(change(aside, "") == aside for aside in asides):
        return text
    after = tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{re.sub(_ILLEGAL_CHARACTER, "", after)}\n'


def _is_count_or_id(value: str) -> bool:
    return number(value) is not None or re.fullmatch(_GUID, value) is not None


def _characters(references: re.Match[str]) -> str:
    codes = (code.lstrip("0") or "0" for code in references[0].lower()[2:-1].split(";&#"))
    text = "".join(chr(int(code[1:], 16) if code[0] == "x" else int(code)) for code in codes)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
