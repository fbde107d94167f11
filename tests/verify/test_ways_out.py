"""What the manual and the messages advise leads out, and never round a failure."""

import shutil

import pytest

from team import REFUND, TIP, verdicts

pytestmark = pytest.mark.slow


def test_a_card_that_a_subject_only_mentions_is_explained_and_can_be_left_out(team):
    team.branch("work", REFUND, "PAY-1: refunds, in time for TIP-1")
    answer = team.verify()
    assert verdicts(answer) == {"PAY-1": "pass", "TIP-1": "refused"}
    assert f"TIP-1 is in play because a commit names it: {team.git('rev-parse', 'HEAD')[:9]}" in answer.err
    assert "PAY-1 is in play" not in answer.err
    team.git("commit", "--quiet", "--amend", "--message", "PAY-1: refunds")
    for run in team.folder("TIP-1").glob("2*"):
        shutil.rmtree(run)
    answer = team.verify()
    assert (answer.code, verdicts(answer)) == (0, {"PAY-1": "pass"})


@pytest.mark.parametrize("chosen_by", ["file", "word"])
@pytest.mark.parametrize("first", ["assert tip(40) == 4", "assert tip(40) == 5", "import os; os.abort()"])
def test_the_last_of_two_suites_answers_for_both(team, chosen_by, first):
    test = f"from tip import tip\n\n\ndef test_tenth():\n    {first}\n"
    team.branch("PAY-1", {**REFUND, **TIP, "test_tip.py": test})
    for name in ("tip", "refund"):
        answer = team.verify(tests=[f"test_{name}.py"] if chosen_by == "file" else ["-k", name])
    assert answer.code == (0 if "== 4" in first else 1)
