"""Test reports, JUnit or CTRF, known by their content."""

import json
from collections.abc import Callable

from proofbook.evidence import ctrf, junit
from proofbook.files import MB
from proofbook.model.tests import Case

HEAD_BYTES = 8192
MOST_REPORT_BYTES = 64 * MB


def is_report(head: bytes) -> bool:
    """Whether a file that starts so is meant as a report. It may still be corrupt."""
    start = _text(head[:HEAD_BYTES])
    return junit.opens(start) or ctrf.opens(start)


def read_report(data: bytes) -> tuple[Case, ...] | None:
    """Every case, duplicates included. None if the report cannot be read, which is not the same as empty."""
    if len(data) > MOST_REPORT_BYTES:
        return None
    text = _text(data)
    return ctrf.read(text) if ctrf.opens(text[:HEAD_BYTES]) else junit.read(text)


def rewrite_report(data: bytes, change: Callable[[str], str]) -> bytes:
    """The report with `change` applied to each of its texts, and the same outcomes. The same bytes if none changed."""

    def change_named(name: str, value: str) -> str:
        value = change(value)
        label = f"{change(name)}="
        if change(label + value) == label + value:
            return value
        # The name gives the value away, so all of it goes and not only its first word.
        return change(label + "".join(value.split())).removeprefix(label)

    text = _text(data)
    rewrite = ctrf.rewrite if ctrf.opens(text[:HEAD_BYTES]) else junit.rewrite
    rewritten = rewrite(text, change, change_named)
    if rewritten is None:
        rewritten = change(text)
    return data if rewritten == text else rewritten.encode(errors="replace")


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")
