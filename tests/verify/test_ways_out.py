"""What the manual and the messages advise leads out, and never round a failure."""

import shutil

import pytest

from team import REFUND, TIP, rules, verdicts

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("mistake", ["mentioned", "marked done", "mistyped"])
def test_a_card_that_is_in_play_by_mistake_leaves_as_the_warning_says(team, mistake):
    backlog = (team.roll / "backlog.md").read_text()
    team.branch("work", REFUND, "PAY-1: refunds" + ", in time for TIP-1" * (mistake == "mentioned"))
    if mistake == "marked done":
        team.write(".roll/backlog.md", backlog.replace("TIP-1 | Refunds | Todo", "TIP-1 | Refunds | Done"))
    for _ in range(2):
        answer = team.verify(*["TIP-1"] * (mistake == "mistyped"))
    assert verdicts(answer) == {"PAY-1": "pass", "TIP-1": "refused"}
    (advice,) = (line for line in answer.err.splitlines() if "does not deliver" in line)
    assert (team.git("rev-parse", "HEAD")[:9] in advice) == (mistake == "mentioned")
    assert ("Done mark" in advice) == (mistake == "marked done")
    team.git("commit", "--quiet", "--amend", "--message", "PAY-1: refunds")
    team.write(".roll/backlog.md", backlog)
    for run in advice.rpartition(": ")[2].split():
        shutil.rmtree(team.root / run)
    answer = team.verify()
    assert (answer.code, verdicts(answer)) == (0, {"PAY-1": "pass"})


def leaves_on_a_persons_word(team):
    answer = team.verify()
    assert (answer.json["awaitsPerson"], rules(answer), verdicts(answer)) == (True, {"test-removed"}, {})
    assert team.at_terminal("approve").code == 0
    team.save("Approve")
    assert team.verify().code == 0
    team.merge(team.git("branch", "--show-current"))
    assert team.verify().code == team.run("audit").code == 0


@pytest.mark.parametrize("name", ["undo", "revert-12-TIP-1"])
def test_a_merged_card_is_reverted_on_a_persons_word(team, name):
    team.deliver("PAY-1", REFUND)
    team.deliver("TIP-1", TIP)
    team.git("switch", "--quiet", "--create", name)
    team.git("revert", "--no-edit", "HEAD")
    leaves_on_a_persons_word(team)


@pytest.mark.parametrize("name", ["drop", "TIP-1-drop"])
def test_a_merged_card_is_cut_on_a_persons_word(team, name):
    team.deliver("PAY-1", REFUND)
    team.deliver("TIP-1", TIP)
    team.git("switch", "--quiet", "--create", name)
    team.git("rm", "--quiet", *TIP)
    team.save("Remove tips (TIP-1)")
    assert "mark it Cut" in team.verify().err
    backlog = team.roll / "backlog.md"
    backlog.write_text(backlog.read_text().replace("TIP-1 | Refunds | Todo", "TIP-1 | Refunds | Cut"))
    leaves_on_a_persons_word(team)


@pytest.mark.parametrize("chosen_by", ["file", "word"])
@pytest.mark.parametrize("first", ["assert tip(40) == 4", "assert tip(40) == 5", "import os; os.abort()"])
def test_the_last_of_two_suites_answers_for_both(team, chosen_by, first):
    test = f"from tip import tip\n\n\ndef test_tenth():\n    {first}\n"
    team.branch("PAY-1", {**REFUND, **TIP, "test_tip.py": test})
    for name in ("tip", "refund"):
        answer = team.verify(tests=[f"test_{name}.py"] if chosen_by == "file" else ["-k", name])
    assert answer.code == (0 if "== 4" in first else 1)
