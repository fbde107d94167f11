"""A remark between two criteria, or a heading beside them, loses none."""

from pathlib import Path

import pytest

from proofbook.sources.spec import SpecFile

HEADING, LABEL = "## Acceptance Criteria\n", "**Acceptance Criteria:**\n"
REMARKS = ["Note:\nwe use UTC.", "**Example:**\n```\nadd 1 2\n```", "**Notes:**\nSee the wiki."]


def read(text):
    return SpecFile(Path("spec.md"), text).whole("FIX-1")


@pytest.mark.parametrize("opener", [HEADING, LABEL])
@pytest.mark.parametrize("remark", [*REMARKS, "**Files:**\n- a.py"])
@pytest.mark.parametrize("marks", ["1. 2. 3.", "1) 3) 4)", "a. b. c.", "1.1 1.2 1.3", "(1) (2) (3)"])
def test_items_that_go_on_with_the_numbering_are_read(opener, remark, marks):
    one, two, three = marks.split()
    spec = read(f"{opener}{one} one\n\n{remark}\n\n{two} two\n{three} three")
    assert [criterion.text for criterion in spec.criteria] == ["one", "two", "three"]


@pytest.mark.parametrize("opener", [HEADING, LABEL])
@pytest.mark.parametrize("remark", REMARKS)
@pytest.mark.parametrize("mark", ["-", "1."])
def test_a_demand_after_a_remark_is_read_or_refuses_the_card(opener, remark, mark):
    spec = read(text := f"{opener}{mark} one\n\n{remark}\n\n{mark} It must fail")
    assert len(spec.criteria) == 2 or spec.doubtful_line == text.count("\n") + 1


@pytest.mark.parametrize("opener", [HEADING, LABEL])
@pytest.mark.parametrize(
    "rest",
    [
        "## Anything\n2. two",
        "**Out of scope:**\n- coupons\n\n2. two",
        "## Non-functional requirements\n- It must answer in 1 s",
        "## Additional requirements\n- It must answer in 1 s",
        "## Added after review\n- It must log",
        "## Added after review\n- [ ] It logs",
    ],
)
def test_what_goes_on_elsewhere_refuses_the_card_by_its_line(opener, rest):
    spec = read(text := f"{opener}1. one\n\n{rest}")
    assert (spec.criteria, spec.doubtful_line) == ((), text.count("\n") + 1)


@pytest.mark.parametrize(
    "rest",
    [
        "**Notes:**\n1. first\n2. second",
        "**Technical notes:**\n- The cache should be warm",
        "## Tasks\n1. first\n   1. inner\n2. second",
        "## Notes\n- The cache should be warm",
        "## Out of scope\n2. two",
        "## Added files\n- [ ] a.py",
        "## Non-functional requirements\n- None",
        "## Final summary\n- Callers must now pass a key",
    ],
)
def test_lists_of_their_own_leave_the_criteria_as_they_are(rest):
    assert [criterion.text for criterion in read(f"{LABEL}1. one\n\n{rest}").criteria] == ["one"]


@pytest.mark.parametrize("form", ["## {}", "**{}**"])
@pytest.mark.parametrize("mark", ["- [ ]", "-"])
@pytest.mark.parametrize(
    "name",
    [
        "Phase 2: Acceptance Criteria",
        "Backend - Acceptance Criteria",
        "Task 2 Acceptance Criteria",
        "Backend AC",
        "Password reset flow acceptance criteria",
        "Acceptance criteria added in review",
        "Acceptance Criteria and Test Plan",
        "Acceptance Criteria & Definition of Done",
        "第二阶段验收标准",
    ],
)
def test_the_criteria_of_a_part_of_the_card_are_read(form, mark, name):
    spec = read(f"# FIX-1\n{HEADING}- [ ] one\n\n## Design\nWords.\n\n## More\n\n{form.format(name)}\n{mark} two")
    assert [criterion.text for criterion in spec.criteria] == ["one", "two"]


@pytest.mark.parametrize("name", ["Thoughts about acceptance criteria so far", "More on the acceptance criteria"])
def test_a_checkbox_under_other_words_about_criteria_refuses_the_card(name):
    assert read(f"{HEADING}- [ ] one\n\n## {name}\n- [ ] two").doubtful_line == 5


@pytest.mark.parametrize(
    "rest",
    [
        "## Validation against the acceptance criteria\n- [x] one",
        "## Acceptance criteria coverage\n- [x] one",
        "## QA review: acceptance criteria\n- one",
        "## Notes\n### Parsing nested acceptance criteria\n- by regex",
    ],
)
def test_a_report_on_the_criteria_adds_none(rest):
    spec = read(f"# Edit a task's acceptance criteria\n- a remark\n\n{HEADING}- [ ] one\n\n{rest}")
    assert [criterion.text for criterion in spec.criteria] == ["one"]


@pytest.mark.parametrize("labels", [("AC1", "AC2"), ("1", "2"), ("[ ]", "[x]")])
def test_a_table_with_no_header_keeps_its_first_row(labels):
    spec = read("{}| {} | one |\n|---|---|\n| {} | two |".format(HEADING, *labels))
    assert [criterion.text for criterion in spec.criteria] == ["one", "two"]


@pytest.mark.parametrize("title", ["# Edit long acceptance criteria", "## FIX-1 Edit long acceptance criteria"])
def test_a_title_that_speaks_of_criteria_opens_none(title):
    spec = read(f"{title}\n- [ ] a task\n\n#{HEADING}- [ ] one")
    assert [criterion.text for criterion in spec.criteria] == ["one"]
