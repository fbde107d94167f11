"""A card that is merged: here but not pushed, or failing in a later recording."""

import pytest

from team import PYTEST, REFUND, TIP, rules, verdicts

pytestmark = pytest.mark.slow

PICKY = "import os\nif os.environ.get('BAD'):\n    os._exit(1)\n"


@pytest.mark.parametrize("is_sealed", [False, True])
@pytest.mark.parametrize("check", [("--", *PYTEST), ("--ac", 1, "--", *PYTEST[:2], "conftest.py")])
def test_a_merged_cards_failed_recording_refuses_the_branch_in_every_clone(later, check, is_sealed):
    later.save("Set up", {"conftest.py": PICKY})
    later.git("switch", "-c", "chore")
    later.env["BAD"] = "1"
    assert later.run("record", "PAY-1", *check).code != 0
    del later.env["BAD"]
    if is_sealed:
        later.attest(card="PAY-1")
    later.save("Keep it")
    clone = later.clone()
    for each in (later, clone):
        answer = each.ask("verify")
        assert (verdicts(answer), "evidence-failed" in rules(answer)) == ({"PAY-1": "refused"}, True)
    clone.run("record", "PAY-1", *check)
    assert clone.verify().code == 0


def test_a_merged_cards_passing_recording_does_not_put_it_in_play(later):
    later.git("switch", "-c", "chore")
    later.run("record", "PAY-1", "--", *PYTEST)
    later.save("Keep it")
    assert [verdicts(each.ask("verify")) for each in (later, later.clone())] == [{}, {}]


def test_a_run_that_was_opened_before_the_branchs_first_commit_is_in_play_in_a_clone(team):
    team.git("switch", "-c", "chore")
    team.record("--ac", 1, script="exit(1)", card="TIP-1")
    team.save("Keep it")
    assert [verdicts(each.ask("verify")) for each in (team, team.clone())] == [{"TIP-1": "refused"}] * 2


@pytest.mark.parametrize("how", ["--no-ff", "--squash", "--ff"])
def test_cards_that_are_merged_here_pass_before_they_are_pushed(team, how):
    team.git("init", "--bare", origin := team.base / "origin.git")
    team.git("remote", "add", "up", origin)
    team.git("push", "--set-upstream", "up", "main")
    for card, work in (("PAY-1", REFUND), ("TIP-1", TIP)):
        team.branch(card, work)
        team.verify()
        team.save("Evidence")
    team.git("switch", "main")
    for card in ("PAY-1", "TIP-1"):
        team.git("merge", how, "--no-commit", card)
        team.save(f"Merge {card}")
        team.git("branch", "-D", card)
    assert verdicts(team.ask("verify")) == {"PAY-1": "pass", "TIP-1": "pass"}
    team.save("PAY-1: one more thing", {"refund.py": REFUND["refund.py"] + "LIMIT = 9\n"})
    assert verdicts(team.ask("verify")) == {"PAY-1": "refused", "TIP-1": "pass"}
    assert team.verify().code == 0
