"""A test or a command that cannot fail proves nothing."""

import sys

import pytest

from harness import CARD, cite, junit_xml
from team import PYTEST, REFUND, TIP, rules

pytestmark = pytest.mark.slow

ASSERTION = "assert refund(30) == 30"
EMPTIED = {"test_refund.py": REFUND["test_refund.py"].replace(ASSERTION, "pass")}
MANY = {f"test_case_{n}": "passed" for n in range(12)}
MANY_SOURCE = "".join(f"def {name}(): pass\n" for name in MANY)


def test_an_empty_test_lowers_its_criterion_until_it_asserts(team):
    team.branch("PAY-1", REFUND | EMPTIED)
    assert rules(team.verify()) == {"empty-proof"}
    refused = team.attest(card="PAY-1")
    assert refused.statuses == ["claimed", "pass-with-evidence"]
    assert "`test_ac1_returns_all` cannot fail" in refused.json["findings"][0]["message"]
    team.save("PAY-1: assert", REFUND)
    assert team.verify().code == 0


def test_a_test_that_failed_is_not_cleared_by_emptying_it_though_another_passes(team):
    source = REFUND["test_refund.py"] + "\n\ndef test_ac1_rounds():\n    assert refund(1.5) == 2\n"
    team.branch("PAY-1", REFUND | {"test_refund.py": source})
    assert rules(team.verify()) == {"evidence-failed"}
    team.save("PAY-1: empty it", {"test_refund.py": source.replace("refund(1.5) == 2", "True")})
    assert rules(team.verify()) == {"test-removed"}
    team.save("PAY-1: mend it", {"test_refund.py": source.replace("== 2", "== 1.5")})
    assert team.verify().code == 0


def test_a_test_that_failed_in_a_supplied_log_is_not_cleared_by_emptying_it(box):
    box.card(["a"])
    box.commit(f"{CARD}: refund", {"test_refund.py": "def test_ac1():\n    assert refund()\n"})
    box.supply("evidence/ac1.log", "test_refund.py::test_ac1 FAILED\n===== 1 failed in 0.02s =====\n")
    box.claim([cite("evidence/ac1.log")])
    assert "evidence-failed" in box.attest().rules
    box.commit(f"{CARD}: empty it", {"test_refund.py": "def test_ac1():\n    pass\n"})
    box.write(box.open() / "evidence/ac1.log", "test_refund.py::test_ac1 PASSED\n===== 1 passed in 0.02s =====\n")
    assert box.attest().rules == {"test-removed"}


def test_a_whole_command_counts_only_if_one_of_its_tests_can_fail(team):
    team.branch("TIP-1", {"test_tip.py": "def test_nothing():\n    pass\n\n\ndef test_loads():\n    import till\n"})
    team.run("record", "TIP-1", "--ac", 1, "--", *PYTEST, "-k", "nothing")
    assert team.attest(card="TIP-1").rules == {"empty-proof"}
    team.run("record", "TIP-1", "--ac", 1, "--", *PYTEST)
    assert team.attest(card="TIP-1").code == 0


@pytest.mark.parametrize(
    "command", [["true"], ["echo", "===== 2 passed in 0.02s ====="], ["sh", "-c", "grep NOPE till.py || true"]]
)
def test_a_command_that_cannot_fail_proves_nothing_and_a_real_one_leads_out(box, command):
    box.card(["a"])
    box.run("record", CARD, "--ac", 1, "--", *command)
    assert (box.attest().rules, box.attest().statuses) == ({"empty-proof"}, ["claimed"])
    box.run("record", CARD, "--ac", 1, "--", "grep", "BALANCE", "till.py")
    assert box.attest().code == 0


def test_a_runners_summary_makes_a_command_count_whatever_its_exit_status(box):
    box.card(["a"])
    log = box.write(box.base / "run.py", "print('===== 2 passed in 0.02s =====')")
    box.run("record", CARD, "--ac", 1, "--", "sh", "-c", f"{sys.executable} {log} || true")
    assert box.attest().code == 0


def test_a_manual_link_leads_out(box):
    box.card(["a"])
    box.run("record", CARD, "--ac", 1, "--", "true")
    box.run("link", CARD, 1, "--manual", "Look at the receipt")
    assert box.attest().rules == {"manual-check"}


def test_it_takes_the_place_of_not_proven_and_a_link_beside_it_does_not_help(box):
    box.card(["a"])
    box.run("record", CARD, "--ac", 1, "--", "true")
    box.claim([{"kind": "ci", "href": "https://ci.invalid"}], status="claimed")
    assert box.attest().rules == {"empty-proof"}


def test_an_older_test_is_found_and_a_namesake_or_an_unknown_one_is_not_accused(box):
    box.commit("Older work", {"old.test.js": "it('rounds', () => {}); it('adds', () => add())"})
    box.card(["a", "b", "c"])
    box.commit(f"{CARD}: more", {"new.test.js": "it('adds', () => {})"})
    names = ["rounds", "adds", "is elsewhere"]
    box.supply("evidence/r.xml", junit_xml(dict.fromkeys(names, "passed"), classname=""))
    box.claim(*([cite("evidence/r.xml", tests=[name])] for name in names))
    assert box.attest().statuses == ["claimed", "pass", "pass"]


@pytest.mark.parametrize("origin", ["recorded", "supplied"])
def test_a_clone_that_lacks_the_report_gives_the_same_verdict(box, origin):
    box.card(["a"])
    box.commit(f"{CARD}: refund", {"tests/test_refund.py": MANY_SOURCE})
    if origin == "recorded":
        box.record_reports({"r.xml": junit_xml(MANY)}, "--ac", 1)
    else:
        box.supply("evidence/r.xml", junit_xml(MANY))
        box.claim([cite("evidence/r.xml")])
        assert box.attest().rules == {"empty-proof"}
    box.commit_all("Evidence")
    clone = box.clone()
    assert clone.attest().rules == {"empty-proof"}
    assert "empty-proof" in clone.ask("audit", CARD).out


def test_a_row_that_passed_is_refused_once_only_its_empty_citation_is_left(box):
    box.card(["a"])
    box.commit(f"{CARD}: refund", {"tests/test_refund.py": "def test_a(): pass\ndef test_b(): refund()\n"})
    box.supply("evidence/r.xml", junit_xml({"test_a": "passed", "test_b": "passed"}))
    box.claim([cite("evidence/r.xml", tests=[name]) for name in ("test_a", "test_b")])
    assert box.attest().code == 0
    box.claim([cite("evidence/r.xml", tests=["test_a"])])
    assert box.attest().rules == {"empty-proof"}


def test_an_older_empty_function_is_found_after_one_that_no_file_defines(box):
    box.commit("Older work", {"test_old.py": "def test_rounds_down():\n    pass\n"})
    box.card(["a", "b"])
    box.commit(f"{CARD}: more", {"till.py": "RATE = 2\n"})
    names = ["test_lives_elsewhere", "test_rounds_down"]
    box.supply("evidence/r.xml", junit_xml(dict.fromkeys(names, "passed"), classname="test_old"))
    box.claim(*([cite("evidence/r.xml", tests=[name])] for name in names))
    assert box.attest().statuses == ["pass", "claimed"]


def test_a_runners_version_and_an_old_log_prove_nothing_but_another_file_may(box):
    box.card(["a"])
    log = box.write(box.base / "old.log", "===== 2 passed in 0.02s =====\n")
    for command in ((*PYTEST, "--version"), ("cat", log)):
        box.run("record", CARD, "--ac", 1, "--", *command)
        assert box.attest().rules == {"empty-proof"}
    box.run("record", CARD, "--ac", 1, "--", "cat", "till.py")
    assert box.attest().code == 0


TIP_TEST = "def test_ac1_tenth(%s):\n        assert tip(40) == 4\n"


@pytest.mark.parametrize(
    ("source", "told", "mend"),
    [
        (
            "import unittest\nclass Tip(unittest.TestCase):\n    async " + TIP_TEST % "self",
            "IsolatedAsyncioTestCase",
            (".TestCase", ".IsolatedAsyncioTestCase"),
        ),
        (TIP_TEST % "" + (TIP_TEST % "").replace("4", "5"), "line 2, hidden by a later test", ("tenth", "small", 1)),
    ],
    ids=["async", "hidden"],
)
def test_a_python_test_whose_body_never_runs_proves_nothing_until_it_does(team, source, told, mend):
    source = "from tip import tip\n" + source
    team.branch("TIP-1", TIP | {"test_tip.py": source})
    refused = team.verify()
    assert rules(refused) == {"empty-proof"}
    assert told in refused.json["cards"][0]["findings"][0]["message"]
    team.save("TIP-1: let it run", {"test_tip.py": source.replace(*mend)})
    assert team.verify().code == 0
