"""What stands beside the criteria, or beside the backlog's table, is never lost in silence."""

from pathlib import Path

import pytest

from proofbook.sources.roll.backlog import parse_backlog
from proofbook.sources.spec import SpecFile
from proofbook.sources.states import state_of

AC = "## Acceptance Criteria\n- one\n\n"
TABLE = "| ID | Title | Status |\n|---|---|---|\n| PAY-1 | Refund | Done |\n\n## Later\n"


def read(text):
    return SpecFile(Path("spec.md"), text).whole("FIX-1")


@pytest.mark.parametrize(
    "text",
    [
        f"{AC}## Edge cases\n- [ ] two",
        f"{AC}## Notes\nNone.\n## 4. Error Handling\n### Input\n- [x] two",
        f"{AC}## Must have\n- [ ] two",
        f"{AC}## Additional cases\n- [ ] two",
        f"{AC}## 边界情况\n- [ ] two",
        "### Story\n**Acceptance Scenarios**:\n1. one\n\n### Edge Cases\n- [ ] two",
        f"{AC}## Also agreed\n- [ ] Refunds must keep the coupon",
        f"{AC}## Tasks\n- [ ] write it\n## Legal\n### Europe\n- [x] Prices shall include tax",
        f"{AC}## 补充\n- [ ] 退款必须保留优惠券",
        f"{AC}## Added after review\n- [ ] AC2: it also honours NO_COLOR",
        f"{AC}## Error handling\n- An unknown option must exit with 1",
        f"{AC}## Error scenarios\nGiven an empty word, when it is sent, then it is refused",
        f"{AC}This change must not break the API.",
        f"{AC}This should be a small change and must keep old tokens valid.",
        f"{AC}This should be a small change. Old tokens must load.",
        f"{AC}The upload should be quick.",
    ],
)
def test_a_case_or_demand_that_is_not_read_refuses_the_card_by_its_line(text):
    spec = read(text)
    assert (spec.criteria, spec.doubtful_line) == ((), text.count("\n") + 1)


@pytest.mark.parametrize(
    "after",
    [
        "## Edge Cases\n- What happens when it is empty?",
        "## Edge Cases\n- What is printed?\n  - ✅ for success",
        "## Test plan\n### Edge cases\n- [ ] try it",
        "## Edge cases\nNone.\n## Tasks\n- [ ] write it",
        "## Tasks / Subtasks\n### Back end\n- [ ] The type check must pass",
        "## Review findings\n- [ ] The type check must pass",
        "## Approach\n**Tasks:**\n- [ ] The type check must pass",
        "## Approach\n- [ ] Move the parser",
        "## Success criteria\n- Sales grow",
        "## Tasks\n- [ ] AC1: write its test",
        "## Functional requirements\n- The tool must take a name",
        "### Edge cases\nNone.",
        "### Errors\n\n### 4. Notes\nKeys are bytes.",
        "### Example\n```\nsign(b'x')\n```",
        "**Expected output:**\n```\nok\n```",
        "This should be a small change.",
        "_The fix should be fairly simple._",
        "This should take about two days.",
        "We should discuss the name with Kim.",
    ],
)
def test_questions_tasks_and_remarks_on_the_work_leave_the_criteria_as_they_are(after):
    assert [criterion.hash for criterion in read(AC + after).criteria] == [read(AC).criteria[0].hash]


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("### 2. Empty keys\nThe signer raises.", "The signer raises."),
        ("### 3. Old tokens keep verifying", "Old tokens keep verifying"),
        ("### Empty keys are rejected", "Empty keys are rejected"),
        ("### Criterion 2: Size", "Size"),
        ("###\xa02.\xa0Size", "Size"),
        ("### [ ] Size", "Size"),
        ("**2. Empty keys**\nThe signer raises.", "The signer raises."),
        ("**2.** The signer raises", "The signer raises"),
        ("**Edge cases:**\nAn empty key raises.", "An empty key raises."),
        ("### Errors\n```gherkin\nScenario: expired\n  Then it is rejected\n```", "Then it is rejected"),
        ("### Success criteria\n- [ ] A valid token loads", "A valid token loads"),
        ("**Success criteria:**\n- A valid token loads", "A valid token loads"),
    ],
)
def test_a_part_of_the_criteria_that_is_no_list_item_is_read_too(second, words):
    first, found, last = read(f"{AC}{second}\n\n### More\n- three\n## Notes\nNone.").criteria
    assert (first.text, words in found.text, last.text) == ("one", True, "three")


def test_fenced_scenarios_before_the_list_are_criteria():
    fence = "```gherkin\nScenario: old\n  Then it is rejected\nScenario: new\n  Then it loads\n```"
    texts = [criterion.text for criterion in read(f"## Acceptance Criteria\n{fence}\n- [ ] three").criteria]
    assert [text.split("\n")[0] for text in texts] == ["Scenario: old", "Scenario: new", "three"]


def test_a_sentence_that_says_when_it_is_done_is_more_than_prose():
    assert read("Help is too wide.\n\nDone when it wraps at 80 columns.").promises_criteria


@pytest.mark.parametrize("word", ["Fixed", "Delivered", "Deployed", "Implemented", "Landed"])
def test_words_for_finished_work_are_done_unless_qualified(word):
    cells = (word, f"{word} in 1.2", f"Not {word}", f"To be {word}", f"{word}, reverted")
    assert list(map(state_of, cells)) == ["done", "done", "todo", "unknown", "unknown"]


@pytest.mark.parametrize("cell", ["Closed (won't fix)", "Closed as not planned", "Resolved: duplicate"])
def test_a_card_that_was_closed_undone_is_cut(cell):
    assert state_of(cell) == "cut"


@pytest.mark.parametrize(
    "item", ["- US-11 thing — ✅ Done", "1. **PAY-2** Export", "* [x] OPS-3 Logs", "- #4 Logs: done"]
)
def test_a_listed_card_beside_the_table_is_a_problem_with_its_line(item):
    (problem,) = parse_backlog(TABLE + item, Path("backlog.md")).problems
    assert "backlog.md:6" in problem


@pytest.mark.parametrize("item", ["- PAY-1 went well", "- UTF-8 only", "- [ ] ask Kim", "<!-- - US-11 thing -->"])
def test_a_note_beside_the_table_is_no_problem(item):
    assert not parse_backlog(TABLE + item, Path("backlog.md")).problems
