"""On a branch that stands on another card's, each card keeps its own tests and commits."""

import json

import pytest

from team import REFUND, TIP, verdicts

pytestmark = pytest.mark.slow

HALF = {**REFUND, "test_refund.py": REFUND["test_refund.py"].partition("\n\ndef test_ac2")[0]}
UPPER_TESTS = "\n\ndef test_ac1_tenth():\n    assert tip(40) == 4\n\n\ndef test_ac2_down():\n    assert tip(49) == 4\n"
SAME_FILE = {"tip.py": TIP["tip.py"], "test_refund.py": f"from tip import tip\n{HALF['test_refund.py']}{UPPER_TESTS}"}
OWN_FILE = {"tip.py": TIP["tip.py"], "test_tip.py": f"from tip import tip\n{UPPER_TESTS}"}


def write(team, contents):
    for name, text in contents.items():
        team.write(name, text)


def cited(team, card):
    (text,) = (path.read_text() for path in team.roll.glob(f"features/*/{card}/ac-map.json"))
    return {name for name in ("test_ac1_returns_all", "test_ac1_tenth", "test_ac2_down") if name in text}


def start_lower(team, contents):
    team.git("switch", "-c", "PAY-1")
    write(team, contents)


@pytest.mark.parametrize(
    ("lower", "upper", "work"),
    [("PAY-1: refunds", "TIP-1: tips", SAME_FILE), ("Add refunds", "Add tips", SAME_FILE), (None, "Add", OWN_FILE)],
)
def test_the_card_below_does_not_pass_on_the_bare_names_of_the_card_above(team, lower, upper, work):
    start_lower(team, HALF)
    assert verdicts(team.verify()) == {"PAY-1": "refused"}
    if lower:
        team.save(lower)
    team.git("switch", "-c", "TIP-1")
    write(team, work)
    for _ in range(2):
        assert verdicts(team.verify()) == {"PAY-1": "refused", "TIP-1": "pass"}
        assert (cited(team, "PAY-1"), cited(team, "TIP-1")) == ({"test_ac1_returns_all"}, {"test_ac1_tenth"})
        team.save(upper)


def test_a_test_in_a_commit_that_names_no_card_is_the_branchs_own_cards(team):
    team.branch("PAY-1", HALF)
    team.git("switch", "-c", "TIP-1")
    team.save("Add tips", SAME_FILE)
    assert verdicts(team.verify()) == {"PAY-1": "refused", "TIP-1": "pass"}
    assert cited(team, "PAY-1") == {"test_ac1_returns_all"}


def test_the_card_that_is_named_takes_the_uncommitted_tests_on_a_branch_named_after_none(team):
    team.branch("payments", HALF, "PAY-1: refunds")
    write(team, SAME_FILE)
    assert verdicts(team.verify("TIP-1")) == {"PAY-1": "refused", "TIP-1": "pass"}


def test_the_commit_decides_between_cards_that_recorded_a_test_in_one_run(team):
    team.branch("payments", HALF, "PAY-1: refunds")
    write(team, SAME_FILE)
    team.verify("PAY-1", "TIP-1")
    team.save("TIP-1: tips")
    assert verdicts(team.verify())["TIP-1"] == "pass"
    assert "test_ac1_tenth" not in cited(team, "PAY-1")


@pytest.mark.parametrize("first", ["commit", "seal"])
def test_a_rejection_stands_when_the_next_card_is_stacked_on_commits_that_name_no_card(team, first):
    start_lower(team, REFUND)
    if first == "commit":
        team.save("Add refunds")
    team.verify()
    team.at_terminal("reject", "--note", "Not this way")
    team.save("Finish")
    team.git("switch", "-c", "TIP-1")
    write(team, TIP)
    for _ in range(2):
        assert (team.verify().code, team.listed("PAY-1")["decision"]) == (1, "rejected")
        team.save("Add tips")
    seal = max(team.roll.glob("features/*/TIP-1/*/review.json"), key=lambda path: path.stat().st_mtime_ns)
    assert {file["path"] for file in json.loads(seal.read_text())["change"]["files"]} == set(TIP)


def test_a_card_below_that_has_passed_leaves_the_uncommitted_tests_in_its_file_to_the_card_above(team):
    start_lower(team, REFUND)
    assert verdicts(team.verify()) == {"PAY-1": "pass"}
    team.save("PAY-1: refunds")
    team.git("switch", "-c", "TIP-1")
    write(team, {**SAME_FILE, "test_refund.py": f"from tip import tip\n{REFUND['test_refund.py']}{UPPER_TESTS}"})
    for _ in range(2):
        assert verdicts(team.verify()) == {"PAY-1": "pass", "TIP-1": "pass"}
        assert (cited(team, "PAY-1"), cited(team, "TIP-1")) == ({"test_ac1_returns_all"}, {"test_ac1_tenth"})
        team.save("TIP-1: tips")


@pytest.mark.parametrize(("is_verified", "verdict"), [(True, "pass"), (False, "refused")])
def test_a_fix_to_the_card_below_is_judged_by_its_own_branchs_run_after_both_merge(team, is_verified, verdict):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.save("PAY-1: evidence")
    team.git("branch", "TIP-1")
    team.save("PAY-1: review", {"refund.py": f"{REFUND['refund.py']}LIMIT = 9\n"})
    if is_verified:
        team.verify()
        team.save("PAY-1: evidence")
    team.git("switch", "TIP-1")
    team.save("TIP-1: tips", TIP)
    assert verdicts(team.verify()) == {"PAY-1": "pass", "TIP-1": "pass"}
    team.save("TIP-1: evidence")
    team.git("switch", "main")
    for name in ("PAY-1", "TIP-1"):
        team.git("merge", "--no-ff", "--message", f"Merge {name}", name)
    assert [team.listed(card)["verdict"] for card in ("PAY-1", "TIP-1")] == [verdict, "pass"]
