"""What is left of a decision when the work around it, or under it, changes."""

import pytest

from team import REFUND, TIP

pytestmark = pytest.mark.slow

LIMIT = REFUND["refund.py"] + "LIMIT = 9\n"


def approve_refunds(team, *, is_committed=True):
    team.git("init", "--bare", origin := team.base / "origin.git")
    team.git("remote", "add", "up", origin)
    team.git("push", "--set-upstream", "up", "main")
    for name, text in REFUND.items():
        team.write(name, text)
    if is_committed:
        team.save("PAY-1: refunds")
    team.verify("PAY-1")
    assert team.at_terminal("approve", "PAY-1").code == 0
    team.save("Evidence" if is_committed else "PAY-1: refunds")


@pytest.mark.parametrize(("is_committed", "is_begun"), [(True, False), (True, True), (False, False), (False, True)])
def test_the_next_cards_uncommitted_edit_of_an_approved_cards_file_is_the_next_cards(team, is_committed, is_begun):
    approve_refunds(team, is_committed=is_committed)
    if is_begun:
        team.save("TIP-1: begin", {"rate.py": "RATE = 10\n"})
    tests = REFUND["test_refund.py"] + "\n\ndef test_is_limited():\n    assert refund(9) == 9\n"
    for name, text in {**TIP, "refund.py": LIMIT, "test_refund.py": tests}.items():
        team.write(name, text)
    for again in (lambda: team.verify(*["TIP-1"] * (not is_begun)), team.verify, lambda: team.attest(card="PAY-1")):
        assert again().code == 0 and team.listed("PAY-1")["decision"] == "approved"
    assert ["LIMIT" in team.attest(card=card).page for card in ("PAY-1", "TIP-1")] == [False, True]


@pytest.mark.parametrize(
    ("named", "edit"),
    [
        ((), {"refund.py": LIMIT}),
        (("PAY-1", "TIP-1"), {"refund.py": LIMIT}),
        (("TIP-1",), {"test_refund.py": REFUND["test_refund.py"].replace("== 30", "> 0")}),
    ],
    ids=["no other card takes it", "the card is named", "its test is weakened"],
)
def test_an_edit_that_is_not_clearly_the_next_cards_ends_the_approval(team, named, edit):
    approve_refunds(team)
    for name, text in {**TIP, **edit}.items():
        team.write(name, text)
    team.verify(*named)
    assert team.listed("PAY-1")["decision"] is None


def test_a_lapsed_rejection_is_listed_until_someone_decides_again(team):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.at_terminal("reject", "--note", "Too generous")
    team.save("Limit it", {"refund.py": LIMIT})
    (card,) = team.verify().json["cards"]
    assert card["rejection"]["note"] == team.listed("PAY-1")["rejection"]["note"] == "Too generous"
    assert "Too generous" in team.run("cards").out
    team.at_terminal("approve")
    assert team.listed("PAY-1")["rejection"] is None and "Too generous" not in team.run("cards").out


def test_so_is_one_of_a_branch_with_no_card(team):
    team.branch("chore", {"till.py": "BALANCE = 1\n"})
    team.at_terminal("reject", "--note", "Not now")
    team.save("More", {"till.py": "BALANCE = 2\n"})
    assert team.ask("verify").json["rejection"]["note"] == "Not now" and "Not now" in team.run("verify").out


@pytest.mark.parametrize(("word", "decision"), [("approve", "approved"), ("reject", "rejected")])
def test_a_decision_outlives_the_commit_of_a_fixture_and_a_line_in_the_changelog(team, word, decision):
    team.branch("PAY-1", REFUND)
    team.write("fixtures/data.json", "[30]\n")
    team.verify()
    team.at_terminal(word)
    team.save("The rest", {"CHANGES.rst": "- Refunds\n"})
    assert (team.verify().code, team.listed("PAY-1")["decision"]) == (int(word == "reject"), decision)


@pytest.mark.parametrize("way", ["stash", "clean", "another branch"])
def test_a_rejection_stands_on_its_branch_though_its_file_has_gone(team, way):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.save("PAY-1: evidence")
    team.at_terminal("reject", "--note", "too slow")
    if way == "another branch":
        team.branch("TIP-1", TIP)
        assert team.verify().code == 0
        team.save("TIP-1: evidence")
        team.git("switch", "PAY-1")
    else:
        team.git(*{"stash": ("stash", "-u"), "clean": ("clean", "-fdx")}[way])
    assert not list(team.roll.rglob("sign-offs/*.json"))
    assert team.verify().code == 1 and team.listed("PAY-1")["decision"] == "rejected"
    assert team.run("approve").code == 1
    assert team.at_terminal("approve").code == 0 and team.verify().code == 0


def test_a_rejection_of_a_branch_with_no_card_outlasts_its_file(team):
    team.branch("tidy", {"notes.py": "A = 1\n"}, "Tidy")
    team.at_terminal("reject")
    team.git("clean", "-fd")
    assert team.run("verify").code == 1


def test_audit_fails_a_done_card_while_its_rejection_stands(team):
    team.deliver("PAY-1", REFUND)
    backlog = team.roll / "backlog.md"
    backlog.write_text(backlog.read_text().replace("Todo", "Done", 1))
    assert team.run("audit").code == 0
    team.at_terminal("reject", "PAY-1")
    audited = team.run("audit")
    assert audited.code == 1 and "this work was rejected" in audited.out
    team.at_terminal("approve", "PAY-1")
    assert team.run("audit").code == 0
