from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook.errors import ProofbookError
from proofbook.sources.labels import own_names
from proofbook.sources.spec import SpecFile

AC = "## Acceptance Criteria\n\n"


def read(text):
    return SpecFile(Path("spec.md"), text).whole("FIX-1")


def texts(text):
    return [criterion.text for criterion in read(text).criteria]


def hashed(words):
    (criterion,) = read(f"{AC}- [ ] {words}\n").criteria
    return criterion.hash


@pytest.mark.parametrize(
    "opener",
    [
        *("**AC:**", "**AC**:", "**Acceptance Criteria:**", "**Acceptance Scenarios**:", "**Acceptance**:", "AC:"),
        *("# acceptance criteria", "###### ACCEPTANCE CRITERIA:", "## AC", "## 4. Acceptance Criteria (draft)"),
        *("## ✅ **Acceptance Criteria**", "Acceptance Criteria\n---", "##Acceptance Criteria", "Acceptance criteria:"),
        *("## Acceptance Criteria — refunds", "## Acceptance criteria for FIX-1", "## FIX-1 Acceptance Criteria"),
        *("## Extra acceptance criteria", "<details><summary>Acceptance Criteria</summary>", "__AC:__"),
        *(
            "#### 인수 조건",
            "### 수용 기준",
            "**승인 기준:**",
            "**受け入れシナリオ**:",
            "## 完了条件 (Acceptance Criteria)",
        ),
        *("## Criterios de Aceptación", "## CRITERIOS DE ACEPTACION", "**Escenarios de aceptación**:"),
        *("## Critérios de aceite da fase 2", "## Crite\u0301rios de Aceitação", "## Critères d’acceptation (v2)"),
        *("## Akzeptanzkriterien für Rückgaben", "Abnahmekriterien:", "## Критерии приёмки", "**Критерии приемки:**"),
        *("#### 验收标准", "**验收标准**：", "#### 驗收標準", "## 验收", "## 3. 验收基线 (草案)", "## 三、验收标准"),
        *(
            "## 验收标准 Acceptance Criteria",
            "#### 受け入れ基準",
            "#### 受入基準",
            "**受け入れ条件**",
            "**受け入れ条件:**",
        ),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_each_heading_and_label_opens_criteria(opener, gap):
    assert texts(f"Intro.\n\n{opener}{gap}- one\n- two\n") == ["one", "two"]


@pytest.mark.parametrize(
    "start",
    [
        *(
            "- ",
            "* ",
            "+ ",
            "• ",
            "{n}. ",
            "{n}) ",
            "{n}、",
            "（{n}）",
            "1.{n} ",
            "a) ",
            "  - ",
            "    - ",
            "\t- ",
            "> - ",
        ),
        *("- [ ] ", "- [x] ", "* [X] ", "- [~] ", "- [-] ", "- [] ", "-[ ] ", "[ ] ", "☐ ", "- ✅ ", "{n}. [ ] "),
        *("- [x] #{n} ", "**AC{n}:** ", "**AC-{n}**: ", "AC{n}: ", "{n}. **AC{n}** ", "- [ ] AC {n}: ", "### AC{n}: "),
        *("## AC{n} - ", "-\xa0[\xa0]\xa0", "\u200b- ", "\x1b[32m- "),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_each_kind_of_item_is_a_criterion(start, gap):
    assert texts(f"{AC}{start.format(n=1)}one{gap}{start.format(n=2)}two\n---\n## Design\n- no\n") == ["one", "two"]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (AC + "- one\n  goes on\nlazily\n- two", ["one\ngoes on\nlazily", "two"]),
        (AC + "1. one\n  - [ ] part\n    - deeper\n2. two", ["one\n- [ ] part\n  - deeper", "two"]),
        (AC + "- within\n1.5 seconds", ["within\n1.5 seconds"]),
        (AC + "- one\n  ```\n  # no\n  - no\n  ```\n- two", ["one\n```\n# no\n- no\n```", "two"]),
        (AC + "```\n- [ ] example\n```\n- [ ] one", ["one"]),
        ("~~~\n## Acceptance Criteria\n- [ ] example\n~~~\n" + AC + "- one", ["one"]),
        (AC + "<!-- AC:BEGIN -->\n- one <!-- why -->\n<!--\n- [ ] old\n-->\n- two\n<!-- AC:END -->", ["one", "two"]),
        (AC + "- keeps `<!-- this -->`", ["keeps `<!-- this -->`"]),
        (AC + "All of these:\n\n- one\n\nAnd also:\n\n- two", ["one", "two"]),
        (AC + "- [ ] one\n## Definition of Done\n- [ ] no\n## Success Criteria\n- no", ["one"]),
        (AC + "- [ ] one\n### Definition of Done\n- [ ] no\n### Errors\n- [ ] two", ["one", "two"]),
        (AC + "- one\n### Files\n- two", ["one", "two"]),
        (AC + "- one\n\n**Notes:**\n- no", ["one"]),
        (AC + "- one\nNote: also\n\n**Note:** a remark\n\n- two", ["one\nNote: also", "two"]),
        (AC + "- [ ] one\n\n**Out of scope:** cash\n\n- [ ] two", ["one", "two"]),
        ("## Story\n**AC:**\n- [ ] one\n### Design\n- [ ] two\n### Tasks\n- [ ] no", ["one", "two"]),
        ("**AC:**\n- [ ] one\n**Errors:**\n- [ ] two\n\n**Hints:**\n- no\n  - no", ["one", "two"]),
        ("**AC:**\n- [ ] one\n\n**Hints:**\n- no\n  - [ ] no", ["one"]),
        ("**AC:**\n- [ ] one\n\n**Definition of Done:**\n- [ ] no", ["one"]),
        ("**AC:**\n- one\n\n**Hints:**\n- no", ["one"]),
        ("**AC:**\n\n**Paid**\n- one\n\n**Unpaid**\n- two", ["one", "two"]),
        ("## Story\n**AC:**\n### Paid\n- [ ] one\n### Unpaid\n- [ ] two\n## Plan\n- [ ] no", ["one", "two"]),
        ("### Story\n**Acceptance Scenarios**:\n1. one\n\n### Edge Cases\n- no", ["one"]),
        ("- a note\n**AC:**\n- [ ] one", ["one"]),
        ("**AC:**\n2. one\n3. two", ["one", "two"]),
        ("- 做事\n- **验收**： 能退款\n- 别的\n  - 验收：\n    - 甲\n    - 乙\n  - 其他", ["能退款", "甲", "乙"]),
        ("- **验收**：\n- [ ] 甲\n- [ ] 乙", ["甲", "乙"]),
        (AC + "- one\n## Tasks\n- [ ] build\n  - AC: 1, 2\n  - [ ] no", ["one"]),
        (AC + "- Acceptance criteria: shown in order\n- two", ["Acceptance criteria: shown in order", "two"]),
        (AC + "| # | Criterion | Status |\n|-|-|-|\n| AC-1 | one | ✅ |\n| AC-2 | two|❌|", ["one", "two"]),
        (AC + "| Given | Then |\n|-|-|\n| a | b |", ["a — b"]),
        (AC + "- one\n\n| in | out |\n|-|-|\n| 1 | 2 |", ["one\n\n| in | out |\n|-|-|\n| 1 | 2 |"]),
        (AC + "- one\n## Tests\n| AC | Test |\n|-|-|\n| AC1 | x |\n### AC1: how\n", ["one"]),
        (AC + "**AC1: one**\n**Given** a\n- step\n\n**AC2:** two", ["**one**\n**Given** a\n- step", "two"]),
        (AC + "### AC1: one\n- a\n- b\n### AC2: two", ["one\n- a\n- b", "two"]),
        ("### Rule\n#### Scenario: pay\n- **WHEN** a\n### Next\n- no", ["Scenario: pay\n- **WHEN** a"]),
        (AC + "- **WHEN** a\n- **THEN** b\n- **WHEN** c", ["**WHEN** a\n**THEN** b", "**WHEN** c"]),
        (AC + "**Given** a\n**Then** b\n\n**Given** c", ["**Given** a\n**Then** b", "**Given** c"]),
        (AC + "**Cenário 1: paga**\n- **Dado** a\n- **Então** b", ["**Cenário 1: paga**\n- **Dado** a\n- **Então** b"]),
        (AC + "- **Wenn** a\n- **Dann** b\n- **Wenn** c", ["**Wenn** a\n**Dann** b", "**Wenn** c"]),
        (AC + "- one\n## Notes\n**NO-GO Criteria** (old):\n- no\n\n**Criteria:**\n- no", ["one"]),
        (AC + "**Given** a\n\n1. two", ["**Given** a", "two"]),
        (AC + "- [ ] one\n- [ ]\n- [ ] three", ["one", "(empty)", "three"]),
        (AC + "- #12 is closed\n- AC 220V works", ["#12 is closed", "AC 220V works"]),
        (AC + "- [ ] one\n\n```\nnever closed\n\n- [ ] two", ["one", "two"]),
        (AC + "- [ ] one\n\n<!-- never closed\n\n- [ ] two", ["one", "two"]),
        ("<!-- never closed\n" + AC + "- one\n\n<!-- later -->", ["one"]),
        ("```sh\nnever closed\n" + AC + "- one\n## Design\n```js\nx\n```", ["one"]),
        ("---\ntitle: never closed\n\n" + AC + "- one\n\n---\n", ["one"]),
        ("---\n" + AC + "- one\n\n---\n", ["one"]),
    ],
)
def test_criteria_are_the_top_level_items_of_their_section(spec, expected):
    assert texts(spec) == expected


def test_ids_go_by_position_across_sections_and_headings_are_groups():
    spec = read(f"### Pay\n##{AC}1. AC7: a\n### Refund\n##{AC}1. b\n##### Late\n1. c\n")
    assert [(c.id, c.group) for c in spec.criteria] == [
        ("FIX-1:AC1", "Pay"),
        ("FIX-1:AC2", "Refund"),
        ("FIX-1:AC3", "Late"),
    ]


@pytest.mark.parametrize(
    "spec",
    [
        *("", AC, AC + "It should work.", AC + "- [ ]", AC + "```\nGiven a\n```", "**AC:** TBD", "- [ ] a checklist"),
        *("## Acceptence points\n- a", "## Tasks\n* [~] a", "| Thing | Done |\n|-|-|\n| a | [ ] |"),
        *("---\nacceptance_criteria:\n  - a\n---\n", "- AC1: a", "Intro\n\n    - [ ] indented"),
    ],
)
def test_what_looks_like_criteria_but_gives_none_is_still_promised(spec):
    assert (read(spec).criteria, read(spec).promises_criteria) == ((), True)


@pytest.mark.parametrize(
    "spec",
    [
        *("- a note", "1) first", "→ one\n→ two", "## Done when\n- a", "## Done when\nTax is added."),
        *("## Definition of Done\n- [ ] reviewed", "## Success Criteria\n- fast", "> - quoted"),
        *("| a | b |\n|-|-|\n| 1 | 2 |", "<ul><li>a</li></ul>", "```gherkin\nGiven a\n```", "The till SHALL add tax."),
        *("Given a cart\nWhen it is paid\nThen tax is added", "Cuando se paga, entonces hay IVA", "当付款时，那么加税"),
        *("h2. Acceptance Criteria\nTax is added", "||Step||Result||", "# first\n# second", "(/) tax is added"),
        *(
            "## Kryteria akceptacji\n1. a",
            "---\nakzeptanzkriterien: a\n---\nProse.",
            "---\ncriteria: later\n---\nProse.",
        ),
    ],
)
def test_what_is_not_plain_prose_promises_criteria(spec):
    assert (read(spec).criteria, read(spec).promises_criteria) == ((), True)


@pytest.mark.parametrize(
    "spec",
    [
        "# Tidy up\n\n> Old names go.\n\n## Why\n\nThey **mislead**, see `a.py`.\nWhen in doubt, ask.\n\n---\n",
        "---\ntags:\n  - chore\n---\n# 整理\n\n删除旧名称。<!-- - a -->",
        f"---\ncriteria: none\n---\n{AC}- [ ] one",
        "---\nCriteria: 'None' # a chore\n---\n- a note",
    ],
)
def test_plain_prose_and_a_waiver_promise_no_criteria(spec):
    assert (read(spec).criteria, read(spec).promises_criteria) == ((), False)


@pytest.mark.parametrize("opener", ["## 3. DONE WHEN (draft)", "**Done when:**", "Done when:", "## Definition of Done"])
def test_a_project_can_name_its_own_headings(opener):
    file = SpecFile(Path("spec.md"), f"{opener}\n- one", own_names(["## Done when:", "definition of done", ""]))
    assert [criterion.text for criterion in file.whole("FIX-1").criteria] == ["one"]


@pytest.mark.parametrize(
    "titles",
    [("Requirement 1", "Requirement 2"), ("Need: pay", "Need: refund"), ("Pay", "Refund"), ("1. Pay", "2. Go")],
)
@pytest.mark.parametrize("form", ["#### {}", "**{}:**"])
@pytest.mark.parametrize("names", [("Acceptance Criteria", "Checks"), ("Aceptance Critera", "验收标准")])
def test_a_list_in_the_place_of_a_requirements_criteria_is_read(titles, form, names):
    parts = (
        f"### {title}\n\n**Why:** so\n\n{form.format(name)}\n\n1. {title[-2:]}x\n"
        for title, name in zip(titles, names, strict=True)
    )
    assert len(texts("## Requirements\n" + "".join(parts))) == 2


FIRST = "### Requirement 1\n#### Acceptance Criteria\n1. one\n"
STEPS = "\n- **WHEN** a\n- **THEN** b\n"


@pytest.mark.parametrize(
    "spec",
    [
        f"### Requirement: Tax\n#### Scenario: Plain{STEPS}#### Empty cart{STEPS}#### Notes\n- no",
        f"## ADDED\n### Requirement: A\n#### Scenario: One{STEPS}## MODIFIED\n### Requirement: B\n#### Two{STEPS}",
        "## Requirement 1\n## Acceptance Criteria\n- one\n## Requirement 2\n## Checks\n- two\n## Design\n- no",
    ],
)
def test_requirements_are_compared_however_they_are_arranged(spec):
    assert len(texts(spec)) == 2


@pytest.mark.parametrize(
    "second",
    ["1. two", "#### Success Criteria\n- two", "#### Acceptance Criteria\nIt works.", "#### Checks\n```\nGiven a\n```"],
)
def test_a_requirement_that_gives_no_criterion_leaves_the_spec_unread_and_is_named(second):
    spec = read(f"---\nid: a\n---\n{FIRST}### Requirement 2\n{second}")
    assert (spec.criteria, spec.promises_criteria, spec.unread_line) == ((), True, 7)


@pytest.mark.parametrize(
    "rest",
    [
        "### Requirement 2\nWithdrawn: the till SHALL NOT do this.",
        "### Edge cases\n#### Rounding\n- no",
        "## Design\n### Step 1\n#### Files\n- no",
    ],
)
def test_other_parts_beside_requirements_are_not_criteria(rest):
    assert texts(f"## Requirements\n{FIRST}{rest}") == ["one"]


@pytest.mark.parametrize(
    "spec", [AC + "".join(f"{'  ' * depth}- a\n" for depth in range(60)) + "- b", ">" * 5000, "<!-- a\n" * 50]
)
def test_a_spec_past_the_limits_is_an_error_and_not_half_read(spec):
    with pytest.raises(ProofbookError, match=r"spec\.md:\d+") as caught:
        read(spec)
    assert caught.value.code == "SPEC_INVALID"


def test_the_hash_that_users_files_hold_never_changes():
    assert hashed("A refund returns the **full** amount") == "b57963a42795ec1a"
    assert hashed("退款后 `user_id` 不变") == "c0d7d938d0bc7632"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pays in full", "pays   in\n  full"),
        ("pays in full", "**pays** _in_ `full`"),
        ("pays in full", "***pays in\n  full***"),
        ("pays in full", "**pays *in* full**"),
        ("pays in full", "**AC4: pays in full**"),
        ("pays in full", "#1 pays in full <!-- checked -->"),
        ("user_id is set", "user\\_id is set"),
        ("退款在三天内到账", "退款在**三天**\n  内到账"),
        ("调用API失败", "调用 API\n  失败"),
        ("a\n  - [ ] b", "a\n    * [x] b"),
    ],
)
def test_ticks_labels_space_and_markup_leave_the_hash_alone(one, other):
    assert hashed(one) == hashed(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *(("a < b", "a > b"), ("-5 is shown", "5 is shown"), ("1.5 s", "15 s"), ("1.5 s", "2.5 s"), ("x²", "x2")),
        *(
            ("user_id", "userid"),
            ("~~pays~~", "pays"),
            ("2*3*4", "234"),
            ("`__init__`", "`init`"),
            ("now here", "nowhere"),
        ),
        *(("a\n  - b", "a\n  - c"), ("[see](a.md)", "[see](b.md)"), ("**/*.py", "*.py"), ("shows ✅", "shows ❌")),
        *(("<b>x</b> is `<b>`", "<b>x</b> is `<i>`"), ("#12 is closed", "#13 is closed")),
    ],
)
def test_a_change_of_meaning_changes_the_hash(one, other):
    assert hashed(one) != hashed(other)


PIECES = [
    *(
        AC,
        "**AC:**",
        "- ",
        "- [ ] ",
        "1. ",
        "  ",
        "\t",
        "\n",
        "\n\n",
        "```",
        "~~~",
        "<!--",
        "-->",
        "---",
        "===",
        "> ",
        "|",
    ),
    *("|-|-|", "### ", "**", "AC1:", "a", "验收", ":", "`", "\\", "\u3000", "\x0c", "Scenario: ", "**Given** "),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_markdown_gives_numbered_criteria_or_a_coded_error(text):
    with suppress(ProofbookError):
        spec = read(text)
        assert [criterion.number for criterion in spec.criteria] == list(range(1, len(spec.criteria) + 1))
        assert spec.promises_criteria or not spec.criteria


@given(st.lists(st.text("abc 退款<>.5_*`#:|", min_size=1).map(lambda words: f"x{words}"), min_size=1, max_size=8))
def test_no_checkbox_under_the_heading_is_ever_dropped(items):
    assert len(texts(AC + "".join(f"- [ ] {item}\n" for item in items))) == len(items)


@pytest.mark.parametrize("fence", ["```gherkin", ""])
@pytest.mark.parametrize(
    "words",
    [
        ("Scenario", "Example", "Scenario Template"),
        ("Example", "Example", "Scenario"),
        ("Scenario", "Example", "Example"),
    ],
)
def test_each_of_gherkins_words_opens_a_scenario(fence, words):
    steps = "  Given a cart\n  Then it is paid\n\n"
    body = "".join(f"{word}: case {n}\n{steps}" for n, word in enumerate(words))
    found = read(f"## Acceptance Criteria\n\n{fence}\n{body}  Examples:\n    | a |\n{fence[:3]}\n").criteria
    assert [criterion.text.count("Given a cart") for criterion in found] == [1, 1, 1]


def test_an_example_of_a_listed_criterion_is_part_of_it():
    assert (
        len(read("## Acceptance Criteria\n- Tax is added\n  Example: a cart\n  Given 100\n- Zero stays").criteria) == 2
    )


@pytest.mark.parametrize(("label", "count"), [("AC3", 3), ("AC2.1", 2), ("AC1", 2)])
def test_an_indented_item_with_the_next_number_is_a_criterion(label, count):
    spec = f"## Acceptance Criteria\n- [ ] AC1: Tax\n- [ ] AC2: Zero\n  - [ ] {label}: Spaces\n"
    assert len(read(spec).criteria) == count


@pytest.mark.parametrize(
    ("rest", "count"),
    [(" from review", 2), (" round 2", 2), (", second pass", 2), (" we agreed on Monday", 2), (" coverage", 1)],
)
def test_a_later_heading_that_starts_with_the_name_opens_more_criteria(rest, count):
    spec = f"## Acceptance criteria\n- Tax is added\n\n## Notes\nNone.\n\n## Acceptance criteria{rest}\n- Zero stays\n"
    assert len(read(spec).criteria) == count
