"""The formats of test report that we read, known by their content."""

import json
import re
from collections.abc import Callable, Set
from contextlib import suppress
from functools import cache
from xml.etree.ElementTree import Element

from msgspec import Struct

from proofbook.evidence import ctrf, gotest, junit, nunit, trx, xmlfile, xunit
from proofbook.files import MB
from proofbook.model.tests import Case

HEAD_BYTES = 8192
MOST_REPORT_BYTES = 64 * MB

# `npm test > junit.xml` leaves npm's banner above the document.
_BANNER = r"(?>(?:\s+|>[^\n]*\n)*)"
_DECLARATION = rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)"""
# Writers give these names to the wider sets that grew out of them.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "windows-31j": "cp932", "us-ascii": "utf-8"}


class ReportFormat(Struct, frozen=True):
    name: str
    opens: Callable[[str], bool]
    read: Callable[[str], list[Case] | None]  # None if the report is damaged
    rewrite: Callable[[str, Callable[[str, str], str]], str | None]


def _xml(name: str, root: str, read: Callable[[Element], list[Case]], words: Set[str], keys: Set[str]) -> ReportFormat:
    return ReportFormat(
        name,
        lambda text: bool(re.compile(rf"<(?:[\w.-]+:)?(?:{root})").match(text, xmlfile.root_at(text))),
        lambda text: None if (tree := xmlfile.parse(text)) is None else read(tree),
        lambda text, change: xmlfile.rewrite(text, change, words, keys),
    )


_XML_FORMATS = (
    _xml("JUnit", junit.ROOT, junit.read, junit.WORDS, junit.KEYS),
    _xml("TRX", trx.ROOT, trx.read, trx.WORDS, trx.KEYS),
    _xml("NUnit", nunit.ROOT, nunit.read, nunit.WORDS, nunit.KEYS),
    _xml("xUnit.net", xunit.ROOT, xunit.read, xunit.WORDS, xunit.KEYS),
)
_JSON_FORMATS = (
    ReportFormat("CTRF", ctrf.opens, ctrf.read, ctrf.rewrite),
    ReportFormat("go test -json", gotest.opens, gotest.read, gotest.rewrite),
)


def document(data: bytes) -> str:
    """The file as text, from where a report in it would start."""
    return _parted(data)[1]


def format_of(text: str) -> ReportFormat | None:
    """The format that a document which starts so is meant to have. It may still be corrupt."""
    # Go's events may stand on any line, and so also in the output that another tool's XML quotes.
    return next((form for form in (_XML_FORMATS if text.startswith("<") else _JSON_FORMATS) if form.opens(text)), None)


def is_report(head: bytes) -> bool:
    return format_of(document(head)) is not None


def rewrite_report(data: bytes, change: Callable[[str], str]) -> bytes:
    """The report with `change` applied to each of its texts, and the same outcomes. The same bytes if none changed."""

    change = cache(change)

    def change_named(value: str, name: str) -> str:
        value = change(value)
        if not name:
            return value
        label = f"{change(name)}="
        if change(label + value) == label + value:
            return value
        # The name gives the value away, so all of it goes and not only its first word.
        return change(label + "".join(value.split())).removeprefix(label)

    banner, text = _parted(data)
    rewritten = form.rewrite(text, change_named) if (form := format_of(text)) else None
    if rewritten is None:
        rewritten = change(banner + text)
        return data if rewritten == banner + text else rewritten.encode(errors="replace")
    return data if rewritten == text and change(banner) == banner else rewritten.encode(errors="replace")


def _parted(data: bytes) -> tuple[str, str]:
    text = _decoded(data)
    start = banner.end() if (banner := re.match(_BANNER, text)) else 0
    return text[:start], text[start:]


def _decoded(data: bytes) -> str:
    if declared := re.match(_DECLARATION, data):
        name = declared[1].decode().lower()
        # A declaration that could be read as ASCII is wrong if it says UTF-16, as .NET's often do.
        with suppress(LookupError, ValueError):
            if declared[0].decode(codec := _WIDER.get(name, name)) == declared[0].decode():
                return data.decode(codec, errors="replace")
    return data.decode(json.detect_encoding(data), errors="replace")
