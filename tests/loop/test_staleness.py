"""Evidence goes stale with its criterion's words and with the code, and each finding's fix leads out."""

import pytest

from harness import CARD, CRITERIA

PASS = "pass-with-evidence"
GREEN = {"test_ac1_full": "passed", "test_ac2_once": "passed"}
OTHER = "Zebras migrate southwards"
REWORDED = [CRITERIA[0], "A second refund is accepted"]
EDIT = {"till.py": "BALANCE = 1\n"}


@pytest.fixture(autouse=True)
def proven(box, run_tests):
    box.card()
    box.commit(
        f"{CARD}: refund", {"tests/test_refund.py": "def test_ac1_full(): refund()\ndef test_ac2_once(): refund()\n"}
    )
    run_tests(GREEN)


def cited(box):
    return [[test for item in row["evidence"] for test in item.get("tests", ())] for row in box.rows()]


@pytest.mark.parametrize("drafted", [False, True])
def test_a_reworded_criterion_stays_stale_until_it_is_confirmed(box, drafted):
    if drafted:
        box.run("draft", CARD)
    box.spec(REWORDED)
    assert box.attest().statuses == box.attest().statuses == [PASS, "stale"]
    assert box.run("confirm", CARD, 2).code == 0
    assert box.attest().code == 0


def test_a_new_recording_proves_the_new_words(box, run_tests):
    box.attest()
    box.spec(REWORDED)
    run_tests(GREEN)
    assert box.attest().code == 0


@pytest.mark.parametrize(
    ("criteria", "tests"),
    [
        ([CRITERIA[0], OTHER, CRITERIA[1]], [["test_ac1_full"], [], ["test_ac2_once"]]),
        (CRITERIA[::-1], [["test_ac2_once"], ["test_ac1_full"]]),
        (CRITERIA[1:], [["test_ac2_once"]]),
    ],
    ids=["inserted", "reordered", "deleted"],
)
def test_a_test_follows_its_criterion_even_when_recorded_again(box, run_tests, criteria, tests):
    box.spec(criteria)
    assert box.attest().statuses == [PASS if names else "missing" for names in tests]
    run_tests(GREEN)
    box.attest()
    assert cited(box) == tests


def test_a_test_of_a_deleted_criterion_stays_unbound_after_it_was_left_out_once(box, run_tests):
    box.spec(CRITERIA[1:])
    run_tests({"test_ac2_once": "passed"})
    box.attest()
    box.spec([OTHER, CRITERIA[1]])
    run_tests(GREEN)
    assert box.attest().statuses == ["missing", PASS]


def test_changed_code_is_named_and_undoing_it_is_enough(box):
    box.write("till.py", EDIT["till.py"])
    attested = box.attest()
    assert attested.statuses == ["stale", "stale"]
    assert "till.py" in attested.json["findings"][0]["message"]
    box.git("checkout", "till.py")
    assert box.attest().code == 0


def test_prose_the_commands_report_and_untracked_notes_are_not_code(box, run_tests):
    box.commit("Describe", {"README.md": "# Till\n", "r.xml": "<testsuite/>"})
    box.write("scratch.txt", "")
    assert box.attest().code == 0


def test_a_reason_accepts_one_change_and_no_later_one(box):
    box.commit("Tune", EDIT)
    assert "--reason" in box.run("confirm", CARD, 1, 2).out
    assert box.attest().code == 1
    assert box.run("confirm", CARD, 1, 2, "--reason", "only a default changed").code == 0
    attested = box.attest()
    assert attested.rules == {"stale-accepted"}
    assert "only a default changed" in attested.page
    box.write("till.py", "BALANCE = 2\n")
    assert box.attest().statuses == ["stale", "stale"]


def test_confirming_never_lifts_a_failure_nor_hides_a_later_one(box, run_tests):
    box.run("confirm", CARD, 2)
    run_tests({**GREEN, "test_ac2_once": "failure"})
    assert box.run("confirm", CARD, 2, "--reason", "it is fine").code == 1
    assert box.attest().statuses == [PASS, "fail"]


def test_a_confirmed_row_follows_its_tests_when_they_are_renamed(box, run_tests):
    box.run("confirm", CARD, 2)
    (tests,) = box.root.glob("tests/test_*.py")
    tests.write_text(tests.read_text().replace("test_ac2_once", "test_ac2_never_twice"))
    run_tests({"test_ac1_full": "passed", "test_ac2_never_twice": "passed"})
    assert box.attest().code == 0


def test_a_confirmed_row_is_not_proven_by_a_test_that_is_gone(box, run_tests):
    box.run("confirm", CARD, 2)
    run_tests({"test_ac1_full": "passed"})
    assert box.attest().statuses == [PASS, "claimed"]


@pytest.mark.parametrize("confirmed", [False, True])
def test_another_command_that_runs_the_same_tests_on_newer_code_takes_over(box, run_tests, confirmed):
    if confirmed:
        box.run("confirm", CARD, 1, 2)
    box.commit("Tune", EDIT)
    run_tests({"test_ac1_full": "passed"}, words=["-k", "full"])
    assert box.attest().statuses == [PASS, "stale"]
    run_tests(GREEN, words=["-q"])
    assert box.attest().code == 0


def test_another_commands_failed_test_counts_until_it_passes(box, run_tests):
    run_tests({**GREEN, "test_ac2_in_german": "failure"}, words=["--locale=de"])
    box.commit("Tune", EDIT)
    run_tests(GREEN)
    assert box.attest().statuses[1] == "fail"
    run_tests(GREEN, "--replace")
    assert box.attest().rules == {"test-removed"}
    run_tests({**GREEN, "test_ac2_in_german": "passed"}, words=["--locale=de"])
    assert box.attest().code == 0


def test_source_that_changes_while_the_command_runs_is_not_what_was_tested(box):
    box.record("--ac", 1, "--ac", 2, "--replace", script="open('till.py', 'a').write('#')")
    assert box.attest().statuses == ["stale", "stale"]


def test_a_committed_file_that_every_run_rewrites_is_no_dead_end(box):
    box.commit("Add everything", {"timings.csv": "0\n"})
    options, script = ("--ac", 1, "--ac", 2, "--replace"), "open('timings.csv', 'a').write('1')"
    assert "timings.csv" in box.record(*options, script=script).err
    box.record(*options, script=script)
    assert box.attest().code == 0
    box.write("timings.csv", "edited by hand")
    assert box.attest().code == 1


@pytest.mark.parametrize(("name", "code"), [("timings.csv", 0), ("refund.test.js.snap", 1), ("generated.py", 1)])
def test_what_a_command_writes_is_no_code_unless_later_runs_read_it_or_git_tracks_it(box, name, code):
    box.record("--ac", 1, "--ac", 2, "--replace", script=f"open('{name}', 'w').write('1')")
    box.write(name, "2")
    assert box.attest().code == code
    box.commit("Keep it", {name: "1"})
    assert box.attest().code == 0
    box.commit("Edit it", {name: "2"})
    assert box.attest().code == 1


def test_a_report_folder_does_not_make_its_source_files_by_products(box):
    script = "import shutil; shutil.copy('r.xml', 'tests'); open('tests/test_refund.py', 'a').write('#')"
    box.record("--junit", "tests", "--replace", script=script)
    box.write("tests/test_refund.py", "")
    assert box.attest().statuses == ["stale", "stale"]
