"""A supplied file that shows a failure, or cannot be read, stands until newer evidence answers it."""

import pytest

from harness import CARD, GREEN_LOG, RED_LOG, cite, junit_xml

pytestmark = pytest.mark.slow

ONE, TWO = f"{CARD}:AC1 pays", f"{CARD}:AC2 declines"
GREEN, RED = {ONE: "passed", TWO: "passed"}, {ONE: "passed", TWO: "failure"}
BAD_FILES = {
    "r.xml": (junit_xml(RED), "supplied-test-failed"),
    "ac2.log": (RED_LOG, "supplied-log-failed"),
    "suite.log": (RED_LOG, "other-file-failed"),
    "other.xml": (junit_xml({"rounds": "failure"}), "other-file-failed"),
    "cut.xml": (junit_xml(GREEN)[:40], "other-file-damaged"),
    "empty.xml": ("", "other-file-damaged"),
}


@pytest.fixture(autouse=True)
def card(box):
    box.card()
    box.commit("Ignore the report", {".gitignore": "/r.xml\n"})


def save(box, name, content):
    box.write(box.open() / "evidence" / name, content)


def causes(box):
    answer = box.attest()
    record = (box.folder() / answer.json["run"] / "review.json").read_text(encoding="utf-8")
    return {cause for _, cause in BAD_FILES.values() if f'"{cause}"' in record} if answer.code else set()


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_that_is_newer_than_a_green_recording_stands_until_the_tests_are_recorded_again(
    box, run_tests, name
):
    content, cause = BAD_FILES[name]
    run_tests(GREEN)
    save(box, name, content)
    assert causes(box) == causes(box) == {cause}
    box.record("--ac", "1")
    assert causes(box) == {cause}
    box.commit_all(f"{CARD}: evidence")
    assert causes(box.clone()) == {cause}
    run_tests(GREEN)
    assert (box.attest().code, box.attest().code) == (0, 0)


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_from_before_a_green_recording_is_passed_over(box, run_tests, name):
    save(box, name, BAD_FILES[name][0])
    run_tests(GREEN)
    first, again = box.attest(), box.attest()
    assert (first.code, again.code, first.json["tests"]["failed"]) == (0, 0, 0)


@pytest.mark.parametrize("name", BAD_FILES)
def test_good_results_under_the_same_name_answer_a_bad_file(box, run_tests, name):
    run_tests(GREEN)
    save(box, name, BAD_FILES[name][0])
    assert box.attest().code == 1
    save(box, name, GREEN_LOG if name.endswith(".log") else junit_xml(GREEN))
    assert (box.attest().code, box.attest().code) == (0, 0)


def test_a_newer_report_that_leaves_the_failed_test_out_answers_nothing(box, run_tests):
    run_tests(GREEN)
    save(box, "r.xml", junit_xml(RED))
    assert box.attest().json["tests"] == {"passed": 1, "failed": 1, "skipped": 0}
    save(box, "r.xml", junit_xml({ONE: "passed"}))
    assert box.attest().statuses[1] == box.attest().statuses[1] == "fail"


def test_an_answered_failure_does_not_come_back_with_the_rest_of_its_report(box):
    save(box, "a.xml", junit_xml(RED))
    box.attest()
    save(box, "b.xml", junit_xml({TWO: "passed"}))
    assert (box.attest().code, box.attest().code) == (0, 0)


def test_the_same_bytes_saved_again_are_a_new_failure(box, run_tests):
    save(box, "ac2.log", RED_LOG)
    run_tests(GREEN)
    assert box.attest().code == 0
    save(box, "ac2.log", RED_LOG)
    assert (box.attest().code, box.attest().code) == (1, 1)


def test_a_failure_outlasts_a_change_of_code_that_is_taken_back(box, run_tests):
    run_tests(GREEN)
    save(box, "r.xml", junit_xml(RED))
    box.attest()
    box.write("till.py", "BALANCE = 1\n")
    box.attest()
    box.write("till.py", "BALANCE = 0\n")
    assert box.attest().statuses[1] == "fail"


def test_a_red_log_may_lie_beside_the_green_one_that_is_cited_but_a_cut_shard_may_not(box):
    save(box, "red.log", RED_LOG)
    save(box, "green.log", GREEN_LOG)
    box.claim([cite("evidence/green.log")], [cite("evidence/green.log")])
    assert (box.attest().code, box.attest().code) == (0, 0)
    save(box, "1.xml", junit_xml(GREEN))
    save(box, "2.xml", junit_xml(GREEN)[:40])
    assert causes(box) == {"other-file-damaged"}


@pytest.mark.parametrize("mark", ["evidence.json", f"{CARD}-review.html"])
def test_what_roll_left_in_its_run_counts_only_where_it_is_cited(box, mark):
    for name, content in {mark: "{}", "evidence/first.log": RED_LOG, "evidence/reply.json": ""}.items():
        box.supply(name, content)
    assert causes(box) == causes(box) == set()


def test_only_a_recording_is_offered_as_the_way_out_of_a_recorded_failure(box, run_tests):
    run_tests(RED)
    assert not any("proofbook open" in found["fix"] for found in box.attest().json["findings"])


@pytest.mark.parametrize(("other", "status"), [({}, "claimed"), ({f"{TWO} twice": "passed"}, "pass-with-evidence")])
def test_a_command_does_not_prove_a_criterion_whose_own_tests_were_all_skipped(box, run_tests, other, status):
    run_tests({ONE: "passed", TWO: "skipped", **other}, "--ac", "2")
    assert box.attest().statuses[1] == box.attest().statuses[1] == status
    run_tests(GREEN, "--ac", "2")
    assert box.attest().statuses[1] == "pass-with-evidence"
