"""A branch that changes only the form of a spec or of the reviewers asks nothing of a person."""

import pytest

from team import REFUND, TIP, Team, rules, verdicts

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


def test_a_merged_card_still_passes_on_a_branch_that_renames_its_epic(tmp_path):
    team = Team(tmp_path)
    team.branch("PAY-1", REFUND)
    team.verify()
    team.save("PAY-1: evidence")
    team.git("switch", "--quiet", "main")
    team.git("merge", "--quiet", "PAY-1")
    team.branch("tidy", {"later.py": "LATER = 1\n"})
    team.git("mv", team.folder("PAY-1").parent, team.roll / "features/money")
    team.save("Rename the epic")
    assert {card["id"]: card["verdict"] for card in team.ask("cards").json["cards"]}["PAY-1"] == "pass"


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_run_that_came_along_from_another_branch_puts_no_card_in_play(tmp_path, is_committed):
    team = Team(tmp_path)
    team.branch("PAY-1", REFUND)
    team.verify()
    team.git("switch", "--quiet", "-c", "TIP-1", "main")
    if is_committed:
        team.save("TIP-1: work", TIP)
    for name, content in TIP.items():
        team.write(name, content)
    assert verdicts(team.verify()) == {"TIP-1": "pass"}
