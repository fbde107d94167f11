"""One card does not pass on another's test, nor keep a person's word through another's commit."""

import pytest

from harness import png
from team import BROKEN_REFUND, REFUND, TIP, earlier, rules, verdicts

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("branch", "named", "expected"),
    [("PAY-1", ["TIP-1"], "pass"), ("work", ["PAY-1", "TIP-1"], "refused")],
)
def test_an_uncommitted_bare_name_never_proves_two_cards(team, branch, named, expected):
    team.git("switch", "--quiet", "--create", branch)
    for name, content in REFUND.items():
        team.write(name, content)
    assert verdicts(team.verify(*named)) == {"PAY-1": expected, "TIP-1": "refused"}
    team.save("PAY-1: refunds")
    assert verdicts(team.verify()) == {"PAY-1": "pass", "TIP-1": "refused"}


@pytest.mark.parametrize("is_committed", [False, True])
def test_renaming_an_earlier_cards_test_does_not_make_it_the_new_cards(team, is_committed):
    team.deliver("PAY-1", REFUND)
    team.branch("TIP-1")
    team.write("test_refund.py", REFUND["test_refund.py"].replace("ac1_returns_all", "ac1_gives_all_back"))
    if is_committed:
        team.save("TIP-1: tidy")
    answer = team.verify()
    assert (verdicts(answer), earlier(answer)) == ({"TIP-1": "refused"}, {"PAY-1": "holds"})
    team.save("TIP-1: tips", TIP)
    assert team.verify().code == 0


@pytest.mark.parametrize(("file", "holds"), [("tip.py", False), ("refund.py", True)])
def test_an_approval_lapses_when_its_file_is_edited_under_a_finished_cards_id(team, file, holds):
    team.spec(["The tip is polite [manual]"], "TIP-1")
    team.save("Plan the tip")
    team.deliver("PAY-1", REFUND)
    team.branch("TIP-1", {"tip.py": "WORDS = 'Thank you'\n"})
    team.verify()
    assert team.at_terminal("approve").code == 0
    team.save("Approve")
    team.save("PAY-1: tidy", {file: (team.root / file).read_text() + "WORDS = 'Pay up'\n"})
    assert verdicts(team.verify()) == {"PAY-1": "pass", "TIP-1": "pass" if holds else "refused"}


@pytest.mark.parametrize("option", ["--ignore=test_refund.py", "--deselect test_refund.py::test_ac1_returns_all"])
def test_a_setting_that_leaves_an_earlier_test_out_waits_for_a_person_whatever_the_options(team, option):
    team.deliver("PAY-1", REFUND)
    team.branch("TIP-1", {**TIP, **BROKEN_REFUND, "pytest.ini": f"[pytest]\naddopts = {option}\n"})
    answer = team.verify(tests=["-v", "--tb", "short"])
    assert (rules(answer), earlier(answer)) == ({"test-removed"}, {"PAY-1": "test-removed"})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("PAY-1-ac1.png", {"screenshot-required"}),
        ("test_pay_1_till.png", {"screenshot-required"}),
        ("TIP-1-ac1-after-PAY-1.png", set()),
        ("step-1-ac1.png", set()),
    ],
)
def test_a_screenshot_that_is_named_after_another_card_is_not_this_ones(team, name, expected):
    team.branch("TIP-1", TIP | {"tip.css": "b {}\n"})
    team.run("open", "TIP-1")
    team.write(next(team.folder("TIP-1").glob("2*")) / "screenshots" / name, png())
    assert rules(team.verify()) == rules(team.run("verify", "--json")) == expected


def test_an_approved_removal_does_not_keep_later_branches_from_being_checked(later):
    later.branch("TIP-1", TIP | {"pytest.ini": "[pytest]\naddopts = -k 'not vouchers'\n"})
    assert rules(later.verify()) == {"test-removed"}
    assert later.at_terminal("approve", "TIP-1").code == 0
    later.merge("TIP-1")
    later.branch("tidy", {"pytest.ini": "[pytest]\naddopts = -k 'not vouchers' --ignore test_tip.py\n"})
    answer = later.verify()
    assert (answer.code, earlier(answer)["TIP-1"]) == (1, "test-removed")
