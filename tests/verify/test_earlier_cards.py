import shutil

import pytest

from harness import junit_xml
from team import BROKEN_REFUND, PYTEST, REFUND, TIP, earlier, rules

TESTS = REFUND["test_refund.py"]
RENAMED = TESTS.replace("ac1_returns_all", "gives_back_everything")
WEAKENED = {
    "deleted": {"test_refund.py": TESTS.partition("def test_ac2")[0]},
    "skipped": {"test_refund.py": "import pytest\n" + TESTS.replace("def test_ac2", "@pytest.mark.skip\ndef test_ac2")},
    "skipped from outside": {
        "conftest.py": "def pytest_itemcollected(item):\n    if 'ac2' in item.name:\n        item.add_marker('skip')\n"
    },
    "edited": {"test_refund.py": TESTS.replace("== 30", ">= 0")},
    "dropped": {"pytest.ini": "[pytest]\naddopts = --ignore=test_refund.py\n"},
}


def test_a_regression_outlasts_narrower_runs_and_changes_of_code_until_its_test_passes(later):
    later.branch("TIP-1", TIP | BROKEN_REFUND)
    assert earlier(later.verify()) == {"PAY-1": "regressed"}
    later.save("Tidy", {"till.py": "BALANCE = 1\n"})
    later.run("record", "TIP-1", "--replace", "--", *PYTEST, "test_tip.py")
    assert later.attest(card="TIP-1").rules == {"regressed"}
    assert later.ask("runs", "show", "PAY-1").statuses == ["fail", "pass-with-evidence"]
    assert later.at_terminal("approve", "TIP-1").code == 1
    later.save("Mend", REFUND)
    assert later.verify().code == 0 and later.listed("PAY-1")["verdict"] == "pass"


def test_a_regression_goes_along_to_a_new_branch_and_not_back_to_main(later):
    later.branch("TIP-1", TIP | BROKEN_REFUND)
    later.verify()
    later.save("Evidence")
    later.git("checkout", "--quiet", "-b", "TIP-1-again")
    assert later.listed("PAY-1")["verdict"] == "refused"
    later.git("checkout", "--quiet", "main")
    assert later.listed("PAY-1")["verdict"] == "pass"


def test_a_clone_knows_of_a_regression_until_its_test_passes_there(later):
    later.branch("TIP-1", TIP | BROKEN_REFUND)
    later.verify()
    later.save("Evidence")
    other = later.clone()
    assert other.listed("PAY-1")["verdict"] == "refused"
    assert "regressed" in rules(other.verify("--replace", tests=["test_tip.py"]))
    other.save("Mend", REFUND)
    assert other.verify().code == 0 and other.listed("PAY-1")["verdict"] == "pass"


def test_merging_a_card_that_waits_for_a_person_does_not_answer_for_them(later):
    later.branch("TIP-1", TIP | WEAKENED["edited"])
    later.verify()
    later.merge("TIP-1")
    for _ in range(2):
        assert rules(later.verify("TIP-1")) == {"test-removed"}
        later.save("Again")
    assert later.at_terminal("approve", "TIP-1").code == 0
    later.save("Approved")
    later.save("TIP-1: round up", {"tip.py": "def tip(bill):\n    return -(-bill // 10)\n"})
    assert later.verify("TIP-1").code == 0


def test_a_filter_that_the_branch_puts_in_the_test_script_waits_for_a_person(team):
    def verify(outcome):
        report = junit_xml({"PAY-1:AC1": "passed", "PAY-1:AC2": outcome}, "refunds")
        return team.run("verify", "--json", "--", "cp", team.write(team.base / "r.xml", report), "{junit}")

    team.branch("PAY-1", {"refund.js": "export {}\n", "package.json": '{"scripts": {"test": "node --test"}}'})
    verify("passed")
    team.merge("PAY-1")
    team.branch("tidy", {"till.py": "BALANCE = 1\n"})
    assert earlier(verify("skipped")) == {"PAY-1": "not-run"}
    team.save("Quicker", {"package.json": '{"scripts": {"test": "node --test --test-name-pattern=AC1"}}'})
    assert earlier(verify("skipped")) == {"PAY-1": "test-removed"}


def test_a_file_that_no_longer_loads_is_a_regression(later):
    later.branch("TIP-1", TIP | {"refund.py": "import nothing_of_that_name\n"})
    assert earlier(later.verify()) == {"PAY-1": "regressed"}


@pytest.mark.parametrize("how", WEAKENED)
def test_weakening_an_earlier_test_waits_for_a_person_once(later, how):
    later.branch("TIP-1", TIP | WEAKENED[how])
    answer = later.verify()
    assert (earlier(answer), rules(answer)) == ({"PAY-1": "test-removed"}, {"test-removed"})
    assert answer.json["awaitsPerson"] and later.at_terminal("approve", "--note", "vouchers are gone").code == 0
    assert later.verify().code == 0
    later.merge("TIP-1")
    later.branch("tidy", {"till.py": "BALANCE = 1\n"})
    assert later.verify().code == 0
    assert "TIP-1" in later.run("share", "PAY-1", "--format", "md", "-o", "-").out


@pytest.mark.parametrize("how", ["deleted", "skipped from outside"])
def test_a_regression_ends_once_the_removal_of_its_test_is_merged(later, how):
    later.branch("TIP-1", TIP | {"refund.py": "def refund(paid, voucher=False):\n    return paid\n"})
    assert earlier(later.verify()) == {"PAY-1": "regressed"}
    later.save("Vouchers are refunded now", WEAKENED[how])
    assert rules(later.verify()) == {"test-removed"} and later.at_terminal("approve").code == 0
    later.save("Approved")
    later.git("branch", "--force", "main")
    later.save("TIP-1: go on", {"till.py": "BALANCE = 1\n"})
    assert later.verify().code == 0


def test_an_approval_does_not_cover_a_further_weakening(later):
    later.branch("tidy", WEAKENED["edited"])
    assert rules(later.verify()) == {"test-removed"}
    assert later.at_terminal("approve").json["branch"]["verdict"] == "pass" and later.verify().code == 0
    later.save("More", {"test_refund.py": TESTS.replace("== 30", "is not None")})
    assert rules(later.verify()) == {"test-removed"}


def test_removing_the_cards_record_with_its_tests_does_not_help(later):
    later.branch("TIP-1", TIP | WEAKENED["deleted"])
    shutil.rmtree(later.folder("PAY-1"))
    later.write(".roll/backlog.md", "| ID | Title | Status |\n|---|---|---|\n| TIP-1 | Tips | Todo |\n")
    later.save("Tidy the backlog")
    assert rules(later.verify()) == {"test-removed"}


def test_attesting_the_earlier_card_again_does_not_help(later):
    later.branch("TIP-1", TIP | WEAKENED["edited"])
    assert rules(later.verify("PAY-1")) == {"test-removed"}


@pytest.mark.parametrize(("name", "message"), [("tips", "TIP-1: adapt the test of PAY-1"), ("TIP-1", "PAY-1: adapt")])
def test_mentioning_the_earlier_card_in_a_commit_does_not_help(later, name, message):
    later.branch(name, TIP | WEAKENED["edited"], message)
    assert "test-removed" in rules(later.verify())


def test_a_renamed_test_is_followed_on_this_branch_and_on_later_ones(later):
    later.branch("TIP-1", TIP | {"test_refund.py": RENAMED})
    assert earlier(later.verify()) == {"PAY-1": "holds"}
    later.merge("TIP-1")
    later.branch("tidy", {"till.py": "BALANCE = 1\n"})
    assert earlier(later.verify()) == {"PAY-1": "holds", "TIP-1": "holds"}
    later.save("Bend it", {"test_refund.py": RENAMED.replace("== 30", ">= 0")})
    assert earlier(later.verify())["PAY-1"] == "test-removed"


def test_suites_add_up_on_the_same_code_only(later):
    later.branch("tidy", {"till.py": "BALANCE = 1\n"})
    assert earlier(answer := later.verify(tests=["-k", "ac1"])) == {"PAY-1": "not-run"} and answer.code == 0
    assert earlier(later.verify(tests=["-k", "ac2"])) == {"PAY-1": "holds"}
    later.save("Again", {"till.py": "BALANCE = 2\n"})
    assert earlier(later.ask("verify")) == earlier(later.verify(tests=["-k", "ac2"])) == {"PAY-1": "not-run"}


def test_renaming_the_branch_does_not_clear_what_waits_for_a_person(later):
    later.branch("TIP-1", TIP | WEAKENED["edited"])
    later.verify()
    later.git("branch", "--move", "PAY-1-and-TIP-1")
    assert ["test-removed" in rules(later.verify()) for _ in range(2)] == [True, True]
    later.save("Restore", REFUND)
    assert "test-removed" not in rules(later.verify())


def test_a_stacked_branch_cannot_bend_the_tests_of_the_card_below(team):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.save("Evidence")
    team.git("checkout", "--quiet", "-b", "TIP-1")
    team.save("TIP-1: tips", TIP)
    assert team.verify().code == 0
    team.save("TIP-1: simplify", BROKEN_REFUND)
    team.verify()
    team.save("TIP-1: adjust", WEAKENED["edited"])
    assert [rules(team.verify()) for _ in range(2)] == [{"test-removed"}] * 2
    assert team.at_terminal("approve").code == 0 and team.verify().code == 0


def test_a_branch_that_reworks_a_card_may_change_its_tests(later):
    later.branch("PAY-1-fee", {"refund.py": REFUND["refund.py"].replace("else paid", "else paid - 1")})
    later.save("PAY-1: keep a fee", {"test_refund.py": TESTS.replace("== 30", "== 29")})
    assert later.verify().code == 0


@pytest.mark.parametrize(("late", "verdict"), [(BROKEN_REFUND, "refused"), ({"README.md": "Refunds"}, "pass")])
@pytest.mark.parametrize("is_rebased", [False, True])
def test_a_merge_does_not_hide_code_that_came_after_the_seal(team, late, verdict, is_rebased):
    team.branch("PAY-1", REFUND)
    team.save("Tidy", {"till.py": "BALANCE = 1\n"})
    team.verify()
    team.save("Evidence")
    team.save("Address the review", late)
    team.git("checkout", "--quiet", "main")
    team.save("Other work", {"other.py": "OTHER = 1\n"})
    if is_rebased:
        team.git("rebase", "--quiet", "main", "PAY-1")
        team.git("checkout", "--quiet", "main")
    team.git("merge", "--quiet", "--no-ff", "--no-edit", "PAY-1")
    assert team.listed("PAY-1")["verdict"] == verdict


def test_an_existing_site_shows_a_regression_at_once(later):
    page = later.build() / "cards/PAY-1.html"
    later.branch("TIP-1", TIP | BROKEN_REFUND)
    later.verify()
    assert "fails on this branch" in page.read_text(encoding="utf-8")
