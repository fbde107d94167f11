"""Commands that write no report file: what they print is their report, or else its counts are followed."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from harness import CARD, TOKEN, contents, junit_xml
from proofbook.evidence.printed import PrintedReport
from proofbook.evidence.summaries import tests_run as count_run

ONE, TWO, EDGE = f"{CARD}:AC1 pays", f"{CARD}:AC2 declines", f"{CARD}:AC2 declines twice"
GREEN = {ONE: "passed", TWO: "passed"}
_PRINTER = (
    "import sys; text = open(sys.argv[1]).read(); print('(node) a warning', file=sys.stderr); print(text);"
    "sys.exit('fail' in text)"
)


def go_events(outcomes):
    events = [{"Action": "start"}]
    for name, outcome in outcomes.items():
        events += [{"Action": "run", "Test": name}, {"Action": outcome[:4], "Test": name}]
    events.append({"Action": "fail" if "failure" in outcomes.values() else "pass"})
    return "".join(json.dumps({**event, "Package": "till"}) + "\n" for event in events)


def pytest_says(counts):
    return f"===== {counts} in 0.02s =====\n"


@pytest.fixture
def prints(box):
    box.card()

    def run(text, *options, words=(), card=CARD):
        source = box.write(box.base / "output", text)
        return box.run("record", card, *options, "--", sys.executable, "-c", _PRINTER, source, *words)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("report", [go_events, junit_xml])
def test_a_printed_report_links_its_tests_and_its_failed_test_may_not_just_go(box, prints, report):
    prints(report(GREEN | {EDGE: "failure"}))
    assert box.attest().statuses == ["pass-with-evidence", "fail"]
    prints(report(GREEN))
    assert box.attest().json["awaitsPerson"]
    prints(report(GREEN | {EDGE: "passed"}))
    answer = box.attest()
    assert (answer.code, answer.json["tests"]["passed"]) == (0, 3)


@pytest.mark.slow
def test_earlier_cards_are_checked_against_a_printed_report(box, prints):
    prints(go_events(GREEN))
    box.attest()
    box.commit_all(f"{CARD}: evidence")
    box.git("switch", "--quiet", "--create", "US-PAY-002")
    box.card(card="US-PAY-002")
    box.commit("US-PAY-002: fees", {"till.py": "BALANCE = 1\n"})
    prints(go_events(GREEN | {TWO: "failure"}), card="US-PAY-002")
    assert "regressed" in box.attest(card="US-PAY-002").rules


@pytest.mark.slow
def test_a_secret_in_a_printed_report_is_stored_nowhere(box, prints):
    prints(junit_xml(GREEN).replace("</testsuite>", f"<system-out>{TOKEN}</system-out></testsuite>"))
    assert box.attest().code == 0
    assert not any(TOKEN.encode() in data for data in contents(box.roll).values())


@pytest.mark.slow
def test_output_that_only_starts_as_a_report_stays_a_log(box, prints):
    assert "not one whole report" in prints(junit_xml(GREEN) * 2, "--ac", "1", "--ac", "2").err
    assert box.attest().code == 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_the_junit_that_node_prints_is_read(box):
    box.card()
    tests = "".join(f"test('{name}', () => process.cwd());\n" for name in GREEN)
    box.commit(f"{CARD}: tests", {"till.test.mjs": f"import {{test}} from 'node:test';\n{tests}"})
    box.run("record", CARD, "--", "node", "--test", "--test-reporter=junit")
    assert box.attest().code == 0


@pytest.mark.slow
@pytest.mark.parametrize("after", ["2 passed", "2 passed, 1 skipped"])
def test_a_command_that_passes_by_running_fewer_tests_waits_for_a_person(box, prints, after):
    prints(pytest_says("1 failed, 2 passed"), "--ac", "1", "--ac", "2")
    for _ in range(2):
        prints(pytest_says(after))
        answer = box.attest()
        assert (answer.rules, answer.json["awaitsPerson"]) == ({"test-removed"}, True)
    prints(pytest_says("3 passed"))
    assert box.attest().code == 0


@pytest.mark.slow
def test_a_failed_command_may_be_replaced_only_by_one_that_passes_as_many_tests(box, prints):
    prints(pytest_says("9 failed"), "--ac", "1", "--ac", "2")
    prints(pytest_says("2 passed"), "--ac", "1", "--ac", "2", "--replace", words=["unit"])
    assert box.attest().rules == {"test-removed"}
    prints(pytest_says("9 passed"), "--ac", "1", "--ac", "2", "--replace", words=["all"])
    assert box.attest().code == 0


def test_the_runs_of_one_log_add_up():
    assert count_run(pytest_says("1 failed, 9 passed") + pytest_says("3 passed, 2 skipped")) == 13


@pytest.mark.parametrize("name", ["node-tap-red.log", "nextest-red.log"])
def test_results_that_a_runner_prints_twice_count_once(name):
    assert count_run((Path(__file__).parents[1] / "evidence/output" / name).read_text(encoding="utf-8")) == 2


@pytest.mark.parametrize(("start", "is_kept"), [(b"<testsuite>", True), (b"Building", False)])
def test_long_output_is_kept_only_if_it_starts_as_a_report(start, is_kept):
    printed = PrintedReport()
    for chunk in (start, *[b" " * 50_000] * 3):
        printed.feed(chunk)
    assert len(printed.take() or b"") == (len(start) + 150_000) * is_kept
