"""A commit's bare test names count for one card, and a card that it mentions in passing has no part in it."""

import pytest

from proofbook.model.ids import ids_of_commit
from team import REFUND, TIP, verdicts

KNOWN = {"PAY-1", "TIP-1", "TAX-1", "#12", "DESKTOP"}


@pytest.mark.parametrize(
    "body",
    [
        "Tips are out of scope, see TIP-1.",
        "TIP-1 is left for later",
        "Tips are left for\nTIP-1.",
        "- tips are left for TIP-1",
        "* Leave tips (see TIP-1)",
        "This does not fix TIP-1 or #12.",
        "Related: TIP-1",
        "Card TIP-1 is next.",
        "Closes PAY-1, see TIP-1",
    ],
)
def test_a_mention_in_the_body_names_a_card_only_if_the_subject_names_none(body):
    assert ids_of_commit("PAY-1: refunds", body, KNOWN) == ["PAY-1"]
    assert "TIP-1" in ids_of_commit("Refunds", body, KNOWN)


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("Card: TIP-1", ["TIP-1"]),
        ("Card: desktop", ["DESKTOP"]),
        ("Ticket: tip-1\r\nSee TAX-1\r\n", ["TIP-1"]),
        ("Why.\n\nTIP-1", ["TIP-1"]),
        ("Closes TIP-1, TAX-1 and #12.", ["TIP-1", "TAX-1", "#12"]),
        ("Unlike TAX-1. This also fixes TIP-1.", ["TIP-1"]),
        ("* TIP-1: tips, not TAX-1", ["TIP-1"]),
        ("* TIP-1 Add tips", ["TIP-1"]),
        ("* feat: TIP-1 tips", ["TIP-1"]),
        ("* feat(TIP-1): tips\n\n* [TAX-1] Rates", ["TIP-1", "TAX-1"]),
        ("* Add tips (TIP-1)", ["TIP-1"]),
    ],
)
def test_a_trailer_a_closing_word_or_a_squashed_subject_names_a_card(body, named):
    assert ids_of_commit("PAY-1: refunds", body, KNOWN) == ["PAY-1", *named]


def test_the_card_that_a_body_closes_comes_before_one_that_it_mentions():
    assert ids_of_commit("Refunds", "Unlike TIP-1.\n\nCloses PAY-1", KNOWN) == ["PAY-1", "TIP-1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("branch", "message"),
    [
        ("PAY-1", "Prepare for TIP-1 with PAY-1"),
        ("payments", "PAY-1: refunds (groundwork for TIP-1)"),
        ("payments", "Refunds\n\nFor PAY-1. Tips are left for TIP-1."),
    ],
)
def test_the_bare_names_of_a_commit_that_names_two_cards_count_for_one(team, branch, message):
    team.branch(branch, REFUND, message)
    assert verdicts(team.verify()) == {"PAY-1": "pass", "TIP-1": "refused"}


@pytest.mark.slow
def test_a_card_that_is_mentioned_in_passing_is_not_in_play_and_gets_no_tests(team):
    team.branch("PAY-1", REFUND, "PAY-1: refunds\n\nTips are out of scope, see TIP-1.")
    assert verdicts(team.verify("TIP-1"))["TIP-1"] == "refused"
    team.git("clean", "-fdxq")
    answer = team.verify()
    assert (answer.code, verdicts(answer)) == (0, {"PAY-1": "pass"})


@pytest.mark.slow
def test_each_card_of_a_squash_keeps_the_tests_that_it_recorded(team):
    team.branch("sprint", REFUND, "PAY-1: refunds")
    team.save("TIP-1: tips", TIP)
    team.verify()
    team.git("reset", "--soft", "main")
    team.save("PAY-1: refunds\n\n* TIP-1: tips")
    assert verdicts(team.verify()) == {"PAY-1": "pass", "TIP-1": "pass"}
