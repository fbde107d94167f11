"""A branch cannot be rid of a card's criteria by deleting the card, or by giving it another id."""

import shutil

import pytest

from team import REFUND, REFUND_CRITERIA, TIP, rules

pytestmark = pytest.mark.slow

FAULTY = {"refund.py": "def refund(paid, voucher=False):\n    return paid\n"}
FIRST_TEST = {"test_refund.py": REFUND["test_refund.py"].partition("def test_ac2")[0]}


def delete(team, card):
    shutil.rmtree(team.folder(card))
    rows = (team.roll / "backlog.md").read_text(encoding="utf-8").splitlines(keepends=True)
    team.write(team.roll / "backlog.md", "".join(row for row in rows if card not in row))


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("branch", ["PAY-1", "work"])
def test_deleting_the_card_waits_for_a_person(team, branch, is_committed):
    team.branch(branch, FAULTY | FIRST_TEST, "PAY-1: refunds")
    delete(team, "PAY-1")
    if is_committed:
        team.save("Tidy")
    assert rules(team.verify()) == {"criteria-weakened"}
    assert team.at_terminal("approve").code == 0
    assert team.verify().code == 0


def test_so_does_deleting_one_that_the_branch_planned_and_that_failed(team):
    team.branch("work")
    team.card(["It gives back all", "It keeps vouchers"], "PAY-2", status="Todo")
    team.save("PAY-2: refunds", REFUND | FAULTY)
    assert team.verify().code == 1
    team.save("Evidence")
    delete(team, "PAY-2")
    team.save("Tidy", FIRST_TEST)
    found = [each for each in team.verify().json["findings"] if each["rule"] == "criteria-weakened"]
    assert [each["message"].rpartition(": ")[2] for each in found] == ["It keeps vouchers"]


@pytest.mark.parametrize(("kept", "expected"), [(1, {"criteria-weakened"}), (2, set())])
def test_a_card_may_get_a_new_id_if_it_keeps_its_criteria(team, kept, expected):
    team.branch("PAY-1")
    delete(team, "PAY-1")
    team.card(REFUND_CRITERIA[:kept], "PAY-9", status="Todo")
    team.save("PAY-9: refunds", REFUND | (FIRST_TEST if kept == 1 else {}))
    assert rules(team.verify()) == expected


@pytest.mark.parametrize(("branch", "contents"), [("PAY-1", {}), ("TIP-1", TIP)])
def test_a_card_that_nobody_worked_on_may_be_deleted(team, branch, contents):
    team.save("Old tests", {"test_old.py": "def test_old():\n    assert abs(-1) == 1\n"})
    team.branch(branch, contents)
    delete(team, "PAY-1")
    team.save("Drop PAY-1")
    assert team.verify().code == 0
