"""A branch cannot be rid of a criterion or a rejection by deleting, moving or renumbering what holds it."""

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


def rejected(team):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.at_terminal("reject", "PAY-1", "--note", "Not like this")
    team.save("Rejected")


def test_a_new_id_does_not_lift_a_rejection(team):
    rejected(team)
    team.git("mv", team.folder("PAY-1"), team.folder("PAY-9"))
    for path in (team.roll / "backlog.md", team.folder("PAY-9") / "spec.md"):
        team.write(path, path.read_text(encoding="utf-8").replace("PAY-1", "PAY-9"))
    team.git("branch", "--move", "PAY-9")
    team.save("A new id")
    answer = team.verify()
    assert answer.code == 1 and "Not like this" in answer.out


def test_nor_does_leaving_it_behind_when_the_card_moves(team):
    rejected(team)
    (moved := team.roll / "features/elsewhere").mkdir()
    team.git("mv", team.folder("PAY-1"), moved)
    team.git("rm", "-rqf", moved / "PAY-1/sign-offs")
    team.save("Regroup")
    assert team.verify().json["cards"][0]["decision"] == "rejected"


@pytest.mark.parametrize(
    ("added", "left", "is_committed", "expected"),
    [
        (["It is logged"], [], True, {"criteria-weakened"}),
        (["Legal agrees [manual]"], ["Legal agrees"], True, {"criteria-weakened", "not-proven"}),
        (["It is loged"], ["It is logged"], True, {"not-proven"}),
        (["It is logged"], [], False, set()),
    ],
)
def test_a_criterion_that_the_branch_committed_cannot_go_for_lack_of_proof(team, added, left, is_committed, expected):
    team.branch("PAY-1", REFUND)
    team.spec([*REFUND_CRITERIA, *added], "PAY-1")
    if is_committed:
        team.save("One more")
    assert team.verify().code == 1
    team.spec([*REFUND_CRITERIA, *left], "PAY-1")
    team.save("Tidy")
    assert rules(team.verify()) == rules(team.verify()) == expected
