"""`draft` and `confirm`, and which tests name a card's criteria."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import CARD, GREEN_LOG, cite
from proofbook.checking.binding import place
from proofbook.checking.drafter import draft
from proofbook.model.cards import Criterion
from proofbook.model.evidence import Citation, Claim

PASS = "pass-with-evidence"
NEXT = "US-PAY-002"
FILE = "tests/test_refund.py"


def statuses(box, card=CARD):
    return [row["status"] for row in box.ask("draft", card).json["rows"]]


def source(*names):
    return "".join(f"def {name}(): refund()\n" for name in names)


def test_a_name_links_a_test_only_if_it_means_this_card(box, run_tests):
    linking = ["test_ac{}_x", "testAC{}Works", "refund > AC-{} works", "US-PAY-001:AC{} works", "test_UsPay001Ac{}"]
    others = ["test_mac{}", "test_parse[ac{}]", "test_us_pay_002_ac{}", "US-PAY-0012:AC{} x", "FIX-7:AC{} archived"]
    names = [name.format(number) for number, name in enumerate([*linking, *others], 1)]
    box.card([f"Zebra {'z' * number}" for number in range(len(names))])
    box.card(card=NEXT)
    box.write(FILE, "")
    run_tests(dict.fromkeys(names, "passed"))
    assert [status == PASS for status in statuses(box)] == [True] * len(linking) + [False] * len(others)


def test_a_bare_number_in_a_test_that_another_card_committed_is_not_this_cards(box, run_tests):
    box.card()
    box.card(card=NEXT)
    box.commit(f"{NEXT}: earlier card", {FILE: source("test_ac2_theirs")})
    box.commit(f"{CARD}: refund", {FILE: source("test_ac2_theirs", "test_ac1_ours")})
    run_tests({"test_ac2_theirs": "passed", "test_ac1_ours": "passed"})
    assert [status == PASS for status in statuses(box)] == [True, False]


def test_a_renamed_file_does_not_hand_over_another_cards_tests(box, run_tests):
    box.card()
    box.card(card=NEXT)
    box.commit(f"{NEXT}: earlier card", {"tests/test_old.py": source("test_ac1_theirs", "test_ac2_theirs")})
    box.git("mv", "tests/test_old.py", FILE)
    run_tests({"test_ac1_theirs": "passed", "test_ac2_theirs": "passed"})
    assert PASS not in statuses(box)


def test_uncommitted_tests_belong_to_the_card_that_recorded_them_first(box, run_tests):
    box.card()
    box.card(["Zebras migrate", "Zebras graze"], card=NEXT)
    box.write(FILE, source("test_ac1_full", "test_ac2_once"))
    run_tests({"test_ac1_full": "passed", "test_ac2_once": "passed"})
    assert box.attest().code == 0
    box.write(FILE, source("test_ac1_full", "test_ac2_once", "test_ac1_next"))
    run_tests({"test_ac1_full": "passed", "test_ac2_once": "passed", "test_ac1_next": "passed"}, card=NEXT)
    assert [status == PASS for status in statuses(box, NEXT)] == [True, False]
    box.commit(f"{NEXT}: all at once", {FILE: (box.root / FILE).read_text()})
    run_tests({"test_ac1_full": "passed", "test_ac2_once": "passed", "test_ac1_next": "passed"})
    assert box.attest().code == 0


def test_two_cards_may_each_have_a_test_of_one_name(box, run_tests):
    for card, module in ((CARD, "test_refund"), (NEXT, "test_receipt")):
        box.card(["It works"], card=card)
        box.write(f"tests/{module}.py", source("test_ac1"))
        run_tests({"test_ac1": "passed"}, card=card, classname=f"tests.{module}")
        assert statuses(box, card) == [PASS]


@pytest.mark.parametrize(
    ("path", "content", "suite", "name"),
    [
        ("config/shop.py", "A = 1", "shop.tests.Refunds", "test_ac1"),
        ("b.test.js", "describe('AC2', () => test('returns 200'))", "AC1 returns 200", "AC1 returns 200"),
    ],
)
def test_a_changed_file_that_only_resembles_a_tests_own_does_not_link_it(box, run_tests, path, content, suite, name):
    box.card()
    box.write(path, content)
    run_tests({name: "passed"}, classname=suite)
    assert PASS not in statuses(box)


def test_wording_only_proposes_and_says_why(box, run_tests):
    box.card()
    commit = box.commit(f"{CARD}: decline a second refund", {FILE: ""})
    run_tests({"test_refund_returns_full_amount": "passed", "test_second_refund_declined": "passed"})
    assert box.attest().statuses == ["needs-confirmation"] * 2
    first, second = (row["evidence"] for row in box.rows())
    assert first[0]["tests"] == ["test_refund_returns_full_amount"]
    assert "amount" in first[0]["why"]
    assert commit in [item.get("commit") for item in second]
    assert box.run("confirm", CARD, 1, 2).code == 0
    assert box.attest().statuses == ["pass", "pass"]


def test_a_commit_alone_cannot_be_confirmed_into_a_pass(box):
    box.card()
    box.commit(f"{CARD}: decline a second refund", {"refund.py": "A = 1\n"})
    assert "no-evidence" in box.run("confirm", CARD, 2).out
    assert box.attest().statuses[1] == "claimed"
    box.record("--ac", 2)
    assert box.attest().statuses[1] == "pass"


def test_a_dry_run_writes_nothing_and_a_second_draft_changes_nothing(box):
    box.card()
    box.record("--ac", 1)
    rows = box.ask("draft", CARD, "--dry-run").json["rows"]
    assert not (box.folder() / "ac-map.json").exists()
    assert box.ask("draft", CARD).json["rows"] == box.ask("draft", CARD).json["rows"] == box.rows() == rows


def test_a_row_that_a_person_wrote_is_kept_with_its_unknown_keys(box):
    box.card()
    box.supply("evidence/run.log", GREEN_LOG)
    row = {"ac": f"{CARD}:AC1", "status": "partial", "evidence": [cite("evidence/run.log")], "ticket": 7}
    box.write(box.folder() / "ac-map.json", json.dumps([row]))
    box.record("--ac", 1, "--ac", 2)
    assert statuses(box) == ["partial", PASS]
    assert box.rows()[0].items() >= row.items()


specs = st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=6)


def criteria_of(words):
    return [Criterion(f"{CARD}:AC{number}", number, word, word) for number, word in enumerate(words, 1)]


def rows_for(words, drafted):
    return [
        Claim(c.id, "pass", (Citation(label=c.hash),), criterion=c.hash, drafted=drafted) for c in criteria_of(words)
    ]


@given(specs, st.lists(specs, min_size=1, max_size=4), st.booleans())
def test_however_a_spec_is_edited_a_row_never_proves_other_words(first, edits, drafted):
    rows = rows_for(first, drafted)
    for criteria in map(criteria_of, edits):
        rows = draft(rows, criteria, [], {})
        assert all(row.criterion == row.evidence[0].label for row in rows if row.status == "pass")
        assert drafted or sum(not row.drafted for row in rows) == len(first)


@given(specs, specs)
def test_a_row_follows_its_words_wherever_they_move_and_shares_them_with_none(before, after):
    homes = place(rows_for(before, drafted=False), criteria_of(after))
    assert len(set(filter(None, homes))) == len(list(filter(None, homes)))
    for word in set(before):
        followed = sum(home is not None and home.hash == was == word for was, home in zip(before, homes, strict=True))
        assert followed == min(before.count(word), after.count(word))
