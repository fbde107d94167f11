"""What the name of a supplied log, and the tests that it names, mean for the card."""

from pathlib import Path

import pytest

from harness import CARD, GREEN_LOG, junit_xml
from proofbook.evidence.logged_tests import logged_tests

GREEN = {"test_us_pay_001_ac1": "passed", "test_us_pay_001_ac2": "passed"}
MORE = "test_us_pay_001_ac2_more"
RED = f"tests/test_refund.py::{MORE} FAILED [100%]\n===== 1 failed, 2 passed in 0.02s =====\n"
FAILED = {
    "two": "jest vitest mocha node-spec node-tap playwright",
    "rounds": "bun deno gradle",
    "adds": "cargo nextest",
    "test_two": "pytest",
    "test_c": "unittest",
    "TestTwo": "go",
    "Rounds": "gtest",
    "testPays": "phpunit",
    "till pays": "rspec",
    "test_rounds": "testunit",
}


@pytest.mark.parametrize(("runner", "name"), [(r, name) for name, runners in FAILED.items() for r in runners.split()])
def test_the_failed_test_is_read_from_a_runners_real_output(runner, name):
    cases = logged_tests(Path(__file__).parents[1] / f"evidence/output/{runner}-red.log")
    assert [case.name for case in cases if case.outcome == "failed"] == [name]


@pytest.mark.slow
@pytest.mark.parametrize("mended_by", ["report", "log"])
def test_a_test_that_failed_in_a_supplied_log_stands_until_it_passes(box, mended_by):
    box.card()
    box.write(box.open() / "evidence/pytest.log", RED)
    box.attest()
    box.record_reports({"r.xml": junit_xml(GREEN)})
    box.write(box.open() / "evidence/fewer.log", GREEN_LOG)
    assert box.attest().rules == {"test-removed"}
    box.commit_all(f"{CARD}: evidence")
    assert box.clone().attest().rules == {"test-removed"}
    if mended_by == "report":
        box.record_reports({"r.xml": junit_xml(GREEN | {MORE: "passed"})})
    else:
        box.write(box.open() / "evidence/all.log", GREEN_LOG.replace("2 passed", "3 passed"))
    assert (box.attest().code, box.attest().code) == (0, 0)


@pytest.mark.slow
def test_a_passing_log_is_proposed_for_the_criterion_in_its_name(box):
    box.card()
    box.write(box.open() / "evidence/ac1.log", GREEN_LOG)
    box.write(box.open() / "evidence/ac2.log", "===== 2 skipped in 0.02s =====\n")
    box.run("draft", CARD)
    assert [row["status"] for row in box.rows()] == ["needs-confirmation", "missing"]
    box.run("confirm", CARD, "1")
    assert box.attest().statuses[0] == "pass"
