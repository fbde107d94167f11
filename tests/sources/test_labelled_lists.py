"""A list under a criteria heading is read, unless its label calls it notes."""

from pathlib import Path

import pytest

from harness import CARD
from proofbook.sources.spec import SpecFile

AC = "## Acceptance Criteria\n\n"
BOXES = "- [ ] one\n- [ ] two\n"


def read(text):
    return SpecFile(Path("spec.md"), text).whole("FIX-1").criteria


def texts(text):
    return [criterion.text for criterion in read(text)]


@pytest.mark.parametrize("start", [AC, f"{AC}**Happy path:**\n", f"{AC}### Paying\n", "**AC:**\n\n**Paying**\n"])
@pytest.mark.parametrize("label", ["**Edge cases:**", "**Security**", "__File upload__:", "**边界情况**："])
@pytest.mark.parametrize("item", ["- ", "1. ", "\n* "])
def test_plain_items_under_a_later_label_are_criteria(start, label, item):
    assert texts(f"{start}{BOXES}\n{label}\n{item}three\n") == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("rest", "last"),
    [
        ("**Limits:** these hold too\n- three", "three"),
        ("**Note:** a remark\n\n- three", "three"),
        ("**Limits:**\n\n| Given | Then |\n|-|-|\n| a | b |", "a — b"),
        ("**Limits:**\n\nGiven a, then b", "Given a, then b"),
        ("**Notes:**\n- no\n\n**Limits:**\n- three", "three"),
        ("**Notes:**\n- no\n\nLimits:\n- three", "three"),
        ("**Out of scope:**\n- no\n\n*Limits*\n- three", "three"),
        ("**Out of scope:**\n- no\n\n**Limits:**\n- three\n  - detail", "three\n- detail"),
    ],
)
def test_nothing_after_a_checklist_is_passed_over_for_its_form(rest, last):
    assert texts(f"{AC}{BOXES}\n{rest}\n") == ["one", "two", last]


@pytest.mark.parametrize("start", [AC, f"{AC}**Happy path:**\n", "**AC:**\n"])
@pytest.mark.parametrize(
    "label",
    [
        *("**Notes:**", "Notes:", "**Technical notes**", "**Out of scope:**", "**Files changed:**", "**Hints:**"),
        *("**Notes:** see these", "**Out of scope:** for now", "**Notes:**\n\nFor example:", "**备注**："),
    ],
)
def test_a_list_of_notes_stays_out(start, label):
    assert texts(f"{start}{BOXES}\n{label}\n- no\n  - no\n") == ["one", "two"]


@pytest.mark.parametrize(("label", "more"), [("Data Flow", []), ("Edge cases", ["x"]), ("Error handling", ["x"])])
def test_beside_a_criteria_label_another_label_starts_the_next_part_unless_it_names_more_cases(label, more):
    assert texts(f"**AC:**\n{BOXES}\n**{label}:**\n- x\n") == ["one", "two", *more]


@pytest.mark.parametrize("boxes", [BOXES, "- [ ] #3 one\n  - detail\n- [ ] #5 two\n"])
def test_a_later_list_leaves_the_hashes_of_the_checkboxes_alone(boxes):
    assert read(f"{AC}{boxes}\n**Edge cases:**\n- three\n")[:2] == read(AC + boxes)


@pytest.mark.slow
def test_a_card_does_not_pass_on_its_checkboxes_alone(box):
    box.card()
    box.spec(after="\n**Edge cases:**\n- An empty value exits 2\n")
    box.commit_all(f"{CARD}: plan")
    box.record("--ac", 1, "--ac", 2)
    assert box.attest().statuses == ["pass-with-evidence", "pass-with-evidence", "missing"]
