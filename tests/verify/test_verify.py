import os
import shlex
import time

import pytest

from harness import contents, junit_xml
from team import BROKEN_REFUND, PYTEST, REFUND, TIP, earlier, rules, verdicts

BOTH_PASS = junit_xml({"test_ac1_returns_all": "passed", "test_ac2_keeps_vouchers": "passed"}, "test_refund")


def test_the_suite_runs_once_for_all_the_cards_in_play(team):
    counter = team.base / "runs"
    team.branch("sprint", REFUND, "PAY-1: refunds")
    team.save("TIP-1: tips", TIP | {"conftest.py": f"open({str(counter)!r}, 'a').write('.')\n"})
    answer = team.verify()
    assert (answer.code, verdicts(answer), counter.read_text()) == (0, {"PAY-1": "pass", "TIP-1": "pass"}, ".")
    assert "3 passed" in answer.err and answer.json["base"] == "main"


def test_an_earlier_card_holds_and_gets_no_new_run(later):
    later.branch("TIP-1", TIP)
    before = contents(later.folder("PAY-1"))
    assert earlier(later.verify()) == {"PAY-1": "holds"}
    assert contents(later.folder("PAY-1")) == before and later.listed("PAY-1")["earlier"] == "holds"


def test_with_neither_command_nor_report_it_only_judges(team):
    team.branch("PAY-1", REFUND)
    assert rules(team.ask("verify")) == {"unattested"} and not team.git("status", "--porcelain")
    team.verify()
    assert team.ask("verify").code == 0
    team.write("refund.py", BROKEN_REFUND["refund.py"])
    assert rules(team.ask("verify")) == {"code-changed"}


def test_a_failing_command_fails_a_branch_with_no_card(team):
    answer = team.run("verify", "--json", "--", "false")
    assert (answer.code, answer.json["verdict"], rules(answer)) == (1, "refused", {"evidence-failed"})


def test_a_branch_with_no_card_remembers_a_failed_test_until_it_passes(team):
    team.branch("chore", {"test_old.py": "import os\n\n\ndef test_old():\n    assert os.getenv('READY')\n"})
    assert team.verify().code == 1
    assert rules(team.ask("verify")) == {"evidence-failed"}
    assert "test_old" in team.run("share", "--format", "md", "-o", "-").out
    team.env["READY"] = "yes"
    assert team.verify().code == 0 and team.ask("verify").code == 0


def test_a_row_that_the_branch_makes_unreadable_closes_the_gate_but_an_old_one_does_not(team):
    backlog = (team.roll / "backlog.md").read_text() + "| | Gift cards | Done |\n"
    team.branch("gifts", {".roll/backlog.md": backlog})
    assert rules(team.ask("verify")) == {"unreadable"}
    team.merge("gifts")
    team.branch("tidy")
    assert team.ask("verify").code == 0


def test_a_failed_test_that_then_returns_at_once_is_not_cleared(team):
    team.branch("PAY-1", REFUND | BROKEN_REFUND)
    team.verify()
    team.save("Later", {"test_refund.py": REFUND["test_refund.py"].replace("all():\n", "all():\n    return\n")})
    assert rules(team.verify()) == {"test-removed", "empty-proof"}
    team.save("Mend", REFUND)
    assert team.verify().code == 0


def test_confirm_gives_the_verdict_that_attest_does(team):
    team.branch("PAY-1", REFUND | {".roll/policy.yaml": "acceptance: {code_ignore: [notes]}"})
    team.verify()
    assert team.ask("confirm", "PAY-1", "1").rules == team.attest(card="PAY-1").rules == {"policy-loosened"}


def test_a_supplied_report_counts_until_the_code_changes_even_if_it_is_touched(team):
    team.branch("PAY-1", REFUND)
    report = team.write(team.base / "r.xml", BOTH_PASS)
    assert team.ask("verify", "--junit", report).code == 0
    team.save("Simplify", BROKEN_REFUND)
    report.touch()
    assert rules(team.ask("verify", "--junit", report)) == {"code-changed"}


@pytest.mark.parametrize("name", ["PAY-1", "tidy"])
def test_a_supplied_report_that_is_older_than_the_code_is_refused(team, name):
    team.branch(name, REFUND)
    os.utime(report := team.write(team.base / "r.xml", BOTH_PASS), (time.time() - 60,) * 2)
    answer = team.ask("verify", "--junit", report)
    assert (answer.code, rules(answer)) == (1, {"code-changed"})


def test_a_report_that_is_not_there_is_an_error(team):
    assert team.ask("verify", "--junit", "absent.xml").error == "REPORT_NOT_FOUND"


def test_a_shallow_clone_is_told_how_to_fetch_the_base_and_that_works(team):
    team.branch("PAY-1", REFUND)
    ci = team.clone("--depth", "1", "--branch", "PAY-1")
    ci.git("checkout", "--quiet", "--detach")
    ci.env = {**ci.env, "GITHUB_BASE_REF": "main", "GITHUB_HEAD_REF": "PAY-1"}
    answer = ci.verify()
    assert answer.error == "BASE_NOT_FOUND"
    ci.git(*answer.json["error"]["message"].split("`")[1].split()[1:])
    answer = ci.verify()
    assert (verdicts(answer), answer.json["base"]) == ({"PAY-1": "pass"}, "origin/main")


def test_a_clone_that_knows_no_default_branch_is_told_how_to_fetch_one_and_that_works(team):
    team.branch("PAY-1", REFUND)
    team.git("switch", "--quiet", "main")
    clone = team.clone("--depth", "1", "--branch", "PAY-1")
    answer = clone.verify()
    assert answer.error == "BASE_NOT_FOUND"
    clone.git(*shlex.split(answer.json["error"]["message"].split("`")[1])[1:])
    answer = clone.verify()
    assert (verdicts(answer), answer.json["base"]) == ({"PAY-1": "pass"}, "origin/main")


def test_a_base_that_does_not_exist_is_an_error(team):
    assert team.ask("verify", "--base", "nowhere").error == "BASE_NOT_FOUND"


def test_the_terminal_ends_with_the_branchs_verdict(later):
    later.branch("TIP-1", TIP | BROKEN_REFUND)
    lines = later.run("verify", "--", *PYTEST).out.splitlines()
    assert "✗ regressed  PAY-1  test_ac1_returns_all" in lines and lines[-1] == "✗ refused  TIP-1, compared with main"
