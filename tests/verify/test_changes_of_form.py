"""A branch that changes only the form of a spec or of the reviewers asks nothing of a person."""

import pytest

from team import REFUND, Team, rules

TYPED = """A refund returns what's paid - in "full"..."""
KEY = "ann@example.invalid ssh-ed25519 AAAAC3NzaC1lZDI1NTE5"


@pytest.mark.parametrize(
    ("now", "found"),
    [
        ("A refund returns what’s paid — in “full”…", set()),
        (f"{TYPED}\n![mock-up](mock.png)", set()),
        ("A refund returns what’s left", {"criteria-weakened"}),
    ],
)
def test_curled_quotes_longer_dashes_and_pictures_weaken_no_criterion(tmp_path, now, found):
    team = Team(tmp_path)
    team.spec([TYPED, "A voucher is not refunded"], "PAY-1")
    team.save("Reword")
    team.branch("PAY-1", REFUND)
    team.spec([now, "A voucher is not refunded"], "PAY-1")
    assert rules(team.verify()) == found


@pytest.mark.parametrize(
    ("now", "found"),
    [(f"{KEY} desk", set()), (KEY, set()), (f"{KEY}x laptop", {"policy-loosened"}), (f"*,{KEY}", {"policy-loosened"})],
)
def test_the_comment_after_a_reviewers_key_loosens_nothing(tmp_path, now, found):
    team = Team(tmp_path)
    team.save("List the reviewers", {".roll/reviewers": f"{KEY} laptop\n"})
    team.branch("tidy", {".roll/reviewers": f"{now}\n"}, "Tidy")
    assert rules(team.ask("verify")) == found
