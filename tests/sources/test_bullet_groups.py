"""Criteria that are nested under a bullet which only groups them."""

from pathlib import Path

import pytest

from proofbook.sources.spec import SpecFile


def read(items):
    spec = SpecFile(Path("spec.md"), f"## Acceptance Criteria\n{items}\n").whole("FIX-1")
    return [(one.group, one.text) for one in spec.criteria]


@pytest.mark.parametrize("label", ["**Errors**", "**Errors:**", "Errors:", "_Errors_"])
@pytest.mark.parametrize("mark", ["- [ ]", "* [x] AC2:", "- **AC2:**", "1. AC-2."])
@pytest.mark.parametrize("gap", ["  ", "\n    ", "\t"])
def test_a_label_is_the_group_of_its_items_and_of_no_other(label, mark, gap):
    items = f"- pays\n- {label}\n{gap}{mark} refuses\n{gap}{mark} logs\n- mails"
    assert read(items) == [("", "pays"), ("Errors", "refuses"), ("Errors", "logs"), ("", "mails")]


def test_groups_may_hold_groups():
    items = "- **Web**\n  - **Errors**\n    - [ ] refuses\n  - [ ] pays\n- **App**\n  - [ ] mails"
    assert read(items) == [("Errors", "refuses"), ("Web", "pays"), ("App", "mails")]


def test_a_plain_item_beside_a_groups_checkboxes_counts_too():
    assert read("- Happy path\n  - pays\n  - [ ] AC2: mails") == [("Happy path", "pays"), ("Happy path", "mails")]


def test_a_sentence_stays_a_criterion_beside_the_numbered_ones_under_it():
    assert read("- Every refund is logged\n  - AC2: with its amount") == [
        ("", "Every refund is logged"),
        ("", "with its amount"),
    ]


@pytest.mark.parametrize(
    "items",
    [
        "- [ ] It validates:\n  - [ ] names\n  - [ ] dates",
        "1. **Login**\n   - [ ] AC1.1: by name\n   - [ ] AC1.2: by key",
        "- AC1: It validates:\n  - [ ] names\n  - [ ] dates",
        "- It validates:\n  - names\n  - dates",
        "- It validates the form\n  - [ ] names\n  - [ ] dates",
    ],
)
def test_a_criterion_keeps_its_parts(items):
    assert len(read(items)) == 1
