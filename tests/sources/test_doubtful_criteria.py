"""What seems to be a criterion is read, or refuses the card by its line."""

from pathlib import Path

import pytest

from harness import CARD
from proofbook.sources.spec import SpecFile
from proofbook.sources.states import state_of

AC = "## Acceptance Criteria\n"


def read(text):
    return SpecFile(Path("spec.md"), text).whole("FIX-1")


@pytest.mark.parametrize(
    "text",
    [
        f"{AC}- [ ] one\n\n## Security criteria\n- [ ] two\n",
        f"{AC}- one\n\n## Non-functional criteria\n- two\n",
        f"{AC}- [ ] one\n\n## Update after review\nNew AC:\n- [ ] two\n",
        f"{AC}- one\n\n## Update\n**Additional ACs:**\n- two\n",
        "**Acceptance Criteria**\n- one\n\n**On Windows**\n- two\n",
        "Acceptance criteria:\n- one\n\n**When offline:**\n- two\n",
        "A/C:\n- one\n- two\n",
        "A/C: one\n\nNew A.C.: two\n",
    ],
)
def test_later_criteria_are_read_and_the_first_keeps_its_hash(text):
    criteria = read(text).criteria
    assert [criterion.text for criterion in criteria] == ["one", "two"]
    assert criteria[0].hash == read(f"{AC}- one\n").criteria[0].hash


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"{AC}CRLF input must be rejected.\n\nIn addition:\n- one\n", 2),
        (f"{AC}Amounts above 100 must be rejected. In addition:\n- one\n", 2),
        (f"{AC}- one\n\nAlso, empty items should\nbe rejected.\n\n- two\n", 4),
        (f"{AC}- one\n\n**Important:** CRLF must be rejected.\n", 4),
        (f"{AC}Old tokens are rejected.\n\nValid tokens load.\n\nSee also:\n- the docs\n", 2),
        (f"{AC}- one\n\n<ul>\n<li>two</li>\n</ul>\n", 5),
        (f"{AC}Old tokens are rejected.\n\n**Notes:**\n- the docs\n", 2),
        (f"---\ntitle: x\n---\n{AC}- one\n\n## Release criteria\n- [ ] two\n", 8),
    ],
)
def test_a_criterion_that_is_no_item_leaves_the_spec_with_none_and_names_its_line(text, line):
    spec = read(text)
    assert (spec.criteria, spec.doubtful_line) == ((), line)


@pytest.mark.parametrize(
    "text",
    [
        f"{AC}The importer must:\n- one\n",
        f"{AC}When a file is opened, the importer must\nbe able to do this:\n- one\n",
        f"{AC}All of the following must hold.\n\n- one\n",
        f"{AC}This is about the importer.\n\n- one\n\nNote: the fixtures must be renewed.\n",
        f"{AC}- one\n\n### Notes\nThe fixtures must be renewed.\n",
        f"{AC}- one\n\n## Tasks\n- [ ] Renew the fixtures (AC: 1)\n\n## Success Criteria\n- [ ] Sales rise\n",
        f"{AC}- one\n\n## Tasks\n### Parser work for AC 1\n- [ ] Renew the fixtures\n",
        f"{AC}- one\n\n## Search criteria\n- by name\n",
        "**Acceptance Criteria**\n- one\n\n**Database changes:**\n- a column\n",
    ],
)
def test_introductions_notes_and_tasks_stay_out(text):
    assert [criterion.text for criterion in read(text).criteria] == ["one"]


@pytest.mark.slow
def test_a_card_does_not_pass_beside_a_demand_that_was_not_read(box):
    box.card()
    lines = box.spec(after="\nAn empty value must exit 2.\n").read_text().splitlines()
    box.commit_all(f"{CARD}: plan")
    box.record()
    answer = box.attest()
    assert answer.rules == {"no-criteria"}
    assert f"Line {len(lines)} of" in answer.out


@pytest.mark.parametrize(
    ("state", "cells"),
    [
        ("done", ["Shipped", "Merged (PR #4)", "🚀 Released", "✅ Done (FIX-3 was reverted)", "✅ Merged"]),
        ("unknown", ["✅ reverted", "✅ Done (PR #4, rolled back)", "Merged, then reverted", "✅ 已回滚"]),
        ("unknown", ["Merged into FIX-3", "partly shipped", "Done → reopened"]),
        ("todo", ["Not merged", "not yet shipped"]),
    ],
)
def test_a_shipped_card_is_done_unless_that_was_taken_back(state, cells):
    assert {cell: state_of(cell) for cell in cells} == dict.fromkeys(cells, state)
