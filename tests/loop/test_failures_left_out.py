"""A failed test that later runs leave out waits for a person, however its failure came to be known."""

import pytest

from harness import CARD, junit_xml

pytestmark = pytest.mark.slow

EDGE = f"{CARD}:AC2 declines twice"
GREEN = {f"{CARD}:AC1 pays": "passed", f"{CARD}:AC2 declines": "passed"}


@pytest.fixture(autouse=True)
def card(box):
    box.card()
    box.write(".gitignore", "/r.xml\n")
    box.commit_all("Plan")


def supply(box, outcomes):
    box.write(box.open() / "evidence/r.xml", junit_xml(outcomes))


@pytest.mark.parametrize("is_sealed", [True, False])
@pytest.mark.parametrize("mended_by", ["recording", "file"])
def test_a_supplied_failure_stands_until_that_test_passes(box, run_tests, is_sealed, mended_by):
    supply(box, GREEN | {EDGE: "failure"})
    if is_sealed:
        box.attest()
    run_tests(GREEN)
    assert box.attest().rules == box.attest().rules == {"test-removed"}
    box.commit_all(f"{CARD}: evidence")
    clone = box.clone()
    assert clone.attest().rules == {"test-removed"} and "test-removed" in clone.ask("audit", CARD).rules
    supply(box, GREEN | {EDGE: "skipped"})
    run_tests(GREEN)
    assert "test-removed" in box.attest().rules
    supply(box, GREEN | {EDGE: "passed"}) if mended_by == "file" else run_tests(GREEN | {EDGE: "passed"})
    assert box.attest().code == 0
    run_tests(GREEN)
    assert box.attest().code == 0


def test_a_later_supplied_report_cannot_drop_the_failed_test(box):
    supply(box, GREEN | {EDGE: "failure"})
    box.attest()
    for _ in range(2):
        supply(box, GREEN)
        answer = box.attest()
        assert (answer.rules, answer.json["awaitsPerson"]) == ({"test-removed"}, True)


@pytest.mark.parametrize("away", [("stash", "--include-untracked"), ("clean", "-fd")])
def test_a_failure_that_git_took_away_outlasts_further_commits(box, run_tests, away):
    run_tests(GREEN | {EDGE: "failure"})
    for number in range(2):
        box.git(*away)
        box.commit(f"{CARD}: tidy", {"till.py": f"BALANCE = {number + 1}\n"})
        run_tests(GREEN)
        assert box.attest().rules == {"test-removed"}
    run_tests(GREEN | {EDGE: "passed"})
    assert box.attest().code == 0


def test_a_failure_that_was_mended_does_not_come_back_when_old_runs_are_removed(box, run_tests):
    run_tests(GREEN | {EDGE: "failure"})
    box.attest()
    for number in range(3):
        box.write("till.py", f"BALANCE = {number + 1}\n")
        run_tests(GREEN | {EDGE: "passed"})
        box.attest()
        box.commit_all(f"{CARD}: more")
        assert box.run("gc", "--keep-latest", 1, "--keep-days", 0).code == 0
        assert box.attest().code == 0


def test_a_clone_of_an_open_run_keeps_the_row_that_a_supplied_report_failed(box, run_tests):
    run_tests(GREEN)
    supply(box, {EDGE: "failure"})
    box.run("draft", CARD)
    box.commit_all(f"{CARD}: work")
    clone = box.clone()
    assert clone.attest().statuses == clone.attest().statuses == ["pass-with-evidence", "fail"]
    clone.record_reports({"r.xml": junit_xml(GREEN | {EDGE: "passed"})})
    assert clone.attest().code == 0
    run_tests(GREEN | {EDGE: "passed"})
    box.commit_all(f"{CARD}: mended")
    assert box.clone().attest().code == box.attest().code == 0
