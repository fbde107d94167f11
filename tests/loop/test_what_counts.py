"""Evidence that we do not understand proves nothing, and the latest result is the one that counts."""

import json
import os
import signal
import subprocess
import sys

import pytest

from harness import CARD, GREEN_LOG, RED_LOG, TOKEN, cite, contents, junit_xml, png

ONE, TWO = f"{CARD}:AC1 pays", f"{CARD}:AC2 declines"
GREEN = junit_xml({ONE: "passed", TWO: "passed"})
PROVEN = "pass-with-evidence"


@pytest.fixture(autouse=True)
def card(box):
    box.card()


def counts(answer):
    return tuple(answer.json["tests"].values())


def by_stdin(box, script, *options):
    with box.start("record", CARD, *options, "--", "sh", stdin=subprocess.PIPE) as process:
        process.communicate(script, timeout=60)


@pytest.mark.parametrize(
    "content",
    [
        "I did not run the tests.",
        "src/till.py\ntests/test_till.py\n",
        '{"stats": {"passes": 2, "failures": 1}, "tests": []}',
        b"%PDF-1.7 all good",
    ],
)
def test_any_other_file_is_shown_and_proves_nothing_and_its_fix_leads_out(box, content):
    box.supply("evidence/said", content)
    box.supply("evidence/run.log", GREEN_LOG)
    box.claim([cite("evidence/said")], [cite("evidence/said"), cite("evidence/run.log")])
    answer = box.attest()
    assert (answer.statuses, answer.rules) == (["claimed", "pass"], {"no-evidence"}) and "Proves nothing" in answer.page
    box.record("--ac", 1)
    assert box.attest().code == 0


@pytest.mark.parametrize(("code", "status"), [(0, "pass"), (3, "fail")])
def test_a_command_that_roll_captured_counts_by_the_exit_code_in_its_manifest(box, code, status):
    box.spec(["a"], front="deliverable_cmd: till --check\n")
    box.supply("evidence.json", json.dumps({"capture_command": {"command": "till --check", "exitCode": code}}))
    box.supply("screenshots/terminal-headless.txt", "The till balances.\n")
    box.claim([{"kind": "text", "textFile": "screenshots/terminal-headless.txt"}])
    for _ in range(2):
        answer = box.attest()
        assert (answer.statuses, answer.code) == ([status], bool(code))
        box.open()


def test_a_log_in_utf16_is_shown_and_masked(box):
    box.supply("evidence/run.log", f"退款 {TOKEN}\n{GREEN_LOG}".encode("utf-16"))
    box.claim(*[[cite("evidence/run.log")]] * 2)
    for _ in range(2):
        answer = box.attest()
        assert answer.code == 0 and "退款" in answer.page and TOKEN not in answer.page
        assert not [data for data in box.stageable().values() if TOKEN.encode() in data.replace(b"\0", b"")]
        box.open()


@pytest.mark.parametrize("shard", ["", GREEN[:-20], "<?xml vers", "\0" * 40], ids=["empty", "cut", "start", "zeros"])
@pytest.mark.parametrize("linked", [True, False])
def test_a_broken_shard_refuses_the_card_by_name_until_the_command_is_recorded_again(box, shard, linked):
    box.record("--ac", 1, "--ac", 2)
    box.record_reports({"a.xml": GREEN if linked else junit_xml({"other": "passed"}), "deep/b.xml": shard})
    answer = box.attest()
    assert answer.rules == {"evidence-unusable"} and "b.xml" in answer.json["findings"][0]["message"]
    box.record_reports({"a.xml": GREEN})
    assert box.attest().code == 0


def test_a_whole_file_of_another_kind_beside_a_report_is_passed_over_with_a_warning(box):
    mocha = json.dumps(
        {"stats": {"suites": 1, "tests": 0, "passes": 0, "pending": 0, "failures": 0}, "tests": [], "passes": []}
    )
    said = box.record_reports({"a.xml": GREEN, "mocha.json": mocha, "a-output.txt": ""}).err
    assert "mocha.json: mocha JSON is not a test report" in said and box.attest().code == 0


@pytest.mark.parametrize("named", [True, False])
def test_a_failed_test_refuses_the_card_whatever_the_exit_code_until_that_test_passes(box, named):
    box.record("--ac", 1, "--ac", 2)
    box.record_reports({"r.xml": junit_xml({ONE if named else "a": "passed", "test_other": "failure"})})
    assert box.attest().rules == {"evidence-failed"}
    box.record_reports({"r.xml": junit_xml({"test_other": "skipped"})}, variant="skipping")
    assert box.attest().rules == {"evidence-failed"}
    box.record_reports({"r.xml": junit_xml({"test_other": "passed"})}, variant="alone")
    assert box.attest().code == 0 and box.run("audit").code == 0


def test_with_no_report_any_failed_summary_fails_the_command(box):
    box.record("--ac", 1, script=f"print({RED_LOG + GREEN_LOG!r})")
    assert box.attest().statuses[0] == "fail"


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(("first", "last"), [("failure", "passed"), ("passed", "failure")])
def test_a_tests_latest_result_counts_once_whatever_command_ran_it(box, first, last, by_hand):
    box.record_reports({"r.xml": junit_xml({ONE: first, TWO: "passed"})}, code=int(first == "failure"))
    if by_hand:
        box.attest()
        box.write(
            box.folder() / "ac-map.json", json.dumps([{**row, "status": PROVEN, "note": "mine"} for row in box.rows()])
        )
    box.record_reports({"r.xml": junit_xml({ONE: last})}, variant="one test", code=int(last == "failure"))
    answer, is_green = box.attest(), last == "passed"
    assert (answer.statuses, answer.code) == ([PROVEN if is_green else "fail", PROVEN], int(not is_green))
    assert counts(answer) == ((2, 0, 0) if is_green else (1, 1, 0))


def test_a_test_of_the_same_name_in_another_folder_is_another_test(box):
    for folder, outcome in (("api", "failure"), ("web", "passed")):
        made = box.write(box.base / f"{folder}.xml", junit_xml({ONE: outcome, TWO: "passed"}))
        (box.root / folder).mkdir()
        box.run(
            "record", CARD, "--junit", box.base / "r.xml", "--", "cp", made, box.base / "r.xml", cwd=box.root / folder
        )
    assert box.attest().statuses == ["fail", PROVEN]


def test_a_supplied_logs_failures_are_counted_beside_a_report(box):
    box.supply("evidence/run.log", RED_LOG)
    box.supply("evidence/r.xml", junit_xml({"a": "passed", "b": "passed"}))
    box.claim([cite("evidence/run.log")], [cite("evidence/r.xml")])
    assert counts(box.attest()) == (2, 1, 0)


def test_an_attachment_with_backslashes_is_kept_and_an_absent_one_is_named(box):
    output = "[[ATTACHMENT|shots\\a.png]] [[ATTACHMENT|gone.png]]"
    case = f'<testcase name="{ONE}"><system-out>{output}</system-out></testcase>'
    assert "gone.png" in box.record_reports({"r.xml": f"<testsuite>{case}</testsuite>", "shots/a.png": png()}).err
    assert box.attest().json["pictures"]["included"] == 1


def test_the_same_words_given_another_criterion_do_not_answer_for_the_first(box):
    by_stdin(box, "exit 1", "--ac", "1")
    by_stdin(box, "exit 0", "--ac", "2")
    assert [box.attest().statuses for _ in range(2)] == [["fail", PROVEN]] * 2
    by_stdin(box, "exit 0", "--ac", "1")
    assert box.attest().code == 0


def test_commands_that_differ_only_in_a_secret_are_two_and_the_secret_is_not_stored(box):
    check = box.write(box.base / "check", 'test "$2" = Right9pass7word')
    for password in ("Wrong9pass7word", "Right9pass7word"):
        box.run("record", CARD, "--ac", 1, "--", "sh", check, "--password", password)
    assert box.attest().statuses[0] == "fail"
    assert not [name for name, data in contents(box.roll).items() if b"9pass7word" in data]


@pytest.mark.parametrize("sealed", [False, True])
def test_a_pass_from_a_fast_clock_does_not_outrank_a_later_failure(box, sealed):
    by_stdin(box, "exit 0", "--ac", "1")
    (note,) = box.folder().glob("*/recordings/*.json")
    note.write_text(json.dumps({**json.loads(note.read_text()), "started": "2999-01-01T00:00:00Z"}))
    if sealed:
        box.attest()
    by_stdin(box, "exit 1", "--ac", "1")
    assert box.attest().statuses[0] == "fail"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("linked", ["by option", "by test names"])
def test_a_recording_that_was_killed_counts_as_interrupted(box, linked):
    script = f"import sys; open('../r.xml', 'w').write({GREEN!r}); print('ready', flush=True); sys.stdin.read()"
    options = ("--ac", 1, "--ac", 2) if linked == "by option" else ("--junit", "../r.xml")
    command = ("record", CARD, *options, "--", sys.executable, "-c", script)
    box.run(*command, stdin=subprocess.DEVNULL)
    assert box.attest().code == 0
    with box.start(*command, stdin=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGKILL)
    answer = box.attest()
    assert answer.statuses == ["fail", "fail"] and "interrupted" in answer.json["findings"][0]["message"]
    box.run(*command, stdin=subprocess.DEVNULL)
    assert box.attest().code == 0


EDITS = {
    "a line after": lambda old: old + b"<!-- done -->\n",
    "a line before": lambda old: b"<!-- again -->\n" + old,
    "other line ends": lambda old: old.replace(b"\n", b"\r\n") + b"\r\n",
    "another encoding": lambda old: old.decode().encode("utf-16"),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("content", [GREEN_LOG, GREEN], ids=["log", "report"])
def test_touching_or_adding_to_a_supplied_file_does_not_renew_its_results(box, content, edit):
    file = box.write(box.folder() / "evidence/tests", content)
    box.claim(*[[cite("evidence/tests")]] * 2)
    assert box.attest().code == 0
    box.write("till.py", "BALANCE = 7\n")
    file.write_bytes(EDITS[edit](content.encode()))
    assert box.attest().statuses == ["stale", "stale"]


def test_a_new_run_appended_to_a_log_is_new(box):
    file = box.write(box.folder() / "evidence/run.log", GREEN_LOG)
    box.claim(*[[cite("evidence/run.log")]] * 2)
    box.attest()
    box.write("till.py", "BALANCE = 7\n")
    file.write_text(GREEN_LOG * 2)
    assert box.attest().code == 0


def test_a_backlog_row_that_cannot_be_read_is_named_and_fails_the_audit(box):
    box.record("--ac", 1, "--ac", 2)
    box.attest()
    with (box.roll / "backlog.md").open("a", encoding="utf-8") as backlog:
        backlog.write("| ../up | Lost | ✅ Done |\n")
    assert all("backlog.md:4" in box.run(command).err for command in ("cards", "index", "build"))
    assert box.ask("audit").rules == {"unreadable"} and box.run("audit", CARD).code == 0


@pytest.mark.parametrize("naming", ["{}", "--prefix={}", "./{}/..."])
def test_a_package_that_the_command_names_tells_tests_of_one_name_apart(box, naming):
    box.commit("Packages", {"api/a.py": "", "web/a.py": ""})
    script = 'cp "$REPORT" "$0"'
    for package, outcome in (("api", "failure"), ("web", "passed")):
        box.env["REPORT"] = str(box.write(box.base / "made.xml", junit_xml({"it starts": outcome})))
        out = box.base / f"{package}.xml"
        box.run("record", CARD, "--junit", out, "--", "sh", "-c", script, out, naming.format(package))
    box.record("--ac", 1, "--ac", 2)
    assert box.attest().rules == {"evidence-failed"}


@pytest.mark.parametrize("way_out", ["the same report", "--replace", "new code"])
@pytest.mark.parametrize("script", ["exit 2", "exit 0", "kill -9 $PPID"])
def test_a_run_of_tests_that_left_no_report_refuses_the_card_though_nothing_cites_it(box, script, way_out):
    box.commit("Code", {"till.py": "A = 1\n"})
    box.record("--ac", 1, "--ac", 2)
    box.run("record", CARD, "--junit", box.base / "out", "--", "sh", "-c", script)
    assert box.attest().rules == {"evidence-failed"}
    if way_out == "the same report":
        box.record_reports({"r.xml": GREEN})
    elif way_out == "new code":
        box.write("till.py", "A = 2\n")
    else:
        box.record("--replace", script="pass")
    box.record("--ac", 1, "--ac", 2)
    # Another command may not run what had failed before the kill.
    assert box.attest().code == (1 if "kill" in script and way_out == "the same report" else 0)


def test_a_recorded_log_of_failed_tests_refuses_the_card_though_nothing_cites_it(box):
    box.record("--ac", 1, "--ac", 2)
    box.record(script=f"print({RED_LOG!r}); raise SystemExit(1)")
    assert box.attest().rules == {"evidence-failed"}


@pytest.mark.parametrize("name", ["review.html", "review.md"])
def test_a_shared_page_that_is_committed_with_the_card_is_no_change_of_its_code(box, name):
    box.commit(f"{CARD}: work", {"till.py": "A = 1\n"})
    box.record("--ac", 1, "--ac", 2)
    run = box.attest().json["run"]
    assert box.run("share", CARD, "--format", name.partition(".")[2], "-o", name).code == 0
    box.git("add", name)
    box.git("commit", "--quiet", "-m", f"{CARD}: its page")
    answer = box.attest()
    assert (answer.code, answer.json["run"]) == (0, run)


def test_the_package_that_holds_a_report_tells_tests_of_one_name_apart(box):
    box.commit("Packages", {"pkg/api/package.json": "{}", "pkg/web/package.json": "{}", ".gitignore": "r.xml\n"})
    for package, outcome in (("api", "failure"), ("web", "passed")):
        box.env["REPORT"] = str(box.write(box.base / "made.xml", junit_xml({ONE: outcome, TWO: "passed"})))
        script = f'cp "$REPORT" pkg/{package}/r.xml'
        box.run("record", CARD, "--junit", f"pkg/{package}/r.xml", "--", "sh", "-c", script)
    assert box.attest().statuses == ["fail", PROVEN]


def test_one_of_two_node_tests_of_one_name_does_not_stand_in_for_both(box):
    red, green = (junit_xml({ONE: outcome, TWO: "passed"}, "test") for outcome in ("failure", "passed"))
    box.record_reports({"r.xml": f"<testsuites>{red}{green}</testsuites>"}, code=1)
    box.record_reports({"r.xml": green}, variant="one file")
    assert box.attest().statuses[0] == "fail"


def pytest_run(box, *options):
    return box.run(
        "record", CARD, "--junit", "r.xml", "--", sys.executable, "-m", "pytest", "--junitxml=r.xml", *options
    )


def test_a_run_of_the_last_failures_leaves_the_other_tests_as_old_as_they_are(box):
    tests = "import m\ndef test_ac1_a(): assert m.X == 22\ndef test_ac2_a(): assert m.X == 22\ndef test_ac2_b(): pass\n"
    box.commit(f"{CARD}: work", {"m.py": "X = 1\n", "test_a.py": tests})
    pytest_run(box, "--lf")
    box.write("m.py", "X = 22\n")
    pytest_run(box, "--lf")
    assert box.attest().statuses == [PROVEN, "stale"]


def test_a_file_that_failed_to_load_is_mended_by_any_run_of_its_tests(box):
    box.commit(
        f"{CARD}: work",
        {"test_a.py": "def test_ac1(): import till\ndef test_ac2(): import till\n", "test_b.py": "import nope"},
    )
    pytest_run(box)
    box.write("test_b.py", "def test_b(): pass\n")
    pytest_run(box, "test_a.py")
    assert box.attest().rules == {"evidence-failed"}
    pytest_run(box, "-v")
    assert box.attest().code == 0


def test_a_supplied_report_of_an_interrupted_pytest_shows_a_failure(box):
    cases = "def test_ac1_a(): pass\ndef test_ac1_b(): raise KeyboardInterrupt\n"
    box.commit(f"{CARD}: work", {"test_a.py": cases})
    report = box.open() / "evidence/r.xml"
    subprocess.run([sys.executable, "-m", "pytest", f"--junitxml={report}"], cwd=box.root, capture_output=True)
    assert box.attest().statuses[0] == "fail"


def test_a_bare_number_links_a_node_test_that_the_card_wrote(box):
    source = "const {test, describe} = require('node:test'); test('AC1 adds', () => process.cwd());"
    box.commit(
        f"{CARD}: work", {"a.test.js": source + "describe('AC2', () => { test('ships free', () => process.cwd()) })"}
    )
    reporter = ["--test-reporter=junit", "--test-reporter-destination=r.xml"]
    box.run("record", CARD, "--junit", "r.xml", "--", "node", "--test", *reporter)
    assert box.attest().statuses == [PROVEN, PROVEN]


def test_replacing_one_criterions_check_leaves_an_unrelated_failure_standing(box):
    box.record_reports({"r.xml": junit_xml({"regression": "failure"})}, code=1)
    box.record("--ac", 1, "--ac", 2, "--replace")
    assert box.attest().rules == {"evidence-failed"}
    box.record("--replace", script="pass")
    assert box.attest().rules == {"test-removed"}


def test_node_tests_of_one_name_in_two_reports_are_two_tests(box):
    for name, outcome in (("api", "failure"), ("unit", "passed")):
        made = box.write(box.base / f"made-{name}.xml", junit_xml({ONE: outcome, TWO: "passed"}, "test"))
        box.run("record", CARD, "--junit", box.base / f"{name}.xml", "--", "cp", made, box.base / f"{name}.xml")
    answer = box.attest()
    assert (answer.statuses, counts(answer)[1]) == (["fail", PROVEN], 1)


def test_a_run_that_could_not_load_its_tests_gives_their_criteria_back_once_they_run(box):
    tests = "def test_ac1(): import till\ndef test_ac2(): import till\n"
    box.commit(f"{CARD}: work", {"test_a.py": tests})
    for source, options in ((tests, []), (f"import nope\n{tests}", []), (f"import os\n{tests}", ["-v"])):
        box.write("test_a.py", source)
        pytest_run(box, *options)
    assert box.attest().code == 0


def test_a_failure_that_an_uncited_run_mended_is_counted_as_a_pass(box):
    box.record_reports({"r.xml": junit_xml({ONE: "passed", TWO: "passed", "other": "failure"})}, code=1)
    box.record_reports({"r.xml": junit_xml({"other": "passed"})}, variant="only that")
    answer = box.attest()
    assert (answer.code, counts(answer)) == (0, (3, 0, 0))


def test_a_step_that_failed_after_a_clean_report_is_not_mended_by_running_the_tests_alone(box):
    box.record_reports({"r.xml": GREEN}, variant="tests and lint", code=1)
    box.record_reports({"r.xml": GREEN}, variant="tests")
    assert box.attest().rules == {"evidence-failed"}
    box.record_reports({"r.xml": GREEN}, variant="tests and lint")
    assert box.attest().code == 0


def test_a_suites_own_failure_stands_against_a_narrower_run_of_the_same_code(box):
    red = GREEN.replace("<testsuite>", '<testsuite name="tests.test_refund" errors="1">')
    box.record_reports({"r.xml": red}, code=1)
    box.record_reports({"r.xml": GREEN}, variant="fewer")
    assert box.attest().rules == {"evidence-failed"}


def test_a_secret_of_the_environment_is_masked_in_a_file_that_the_command_saves_in_the_run(box):
    box.env["SHOP_API_KEY"] = secret = "Zq50a9c41be0" + "77e86b0c7d19f44"
    box.run(
        "record", CARD, "--ac", 1, "--", "sh", "-c", 'echo "GET /v1/$SHOP_API_KEY/cart" > $ROLL_EVIDENCE_DIR/http.log'
    )
    del box.env["SHOP_API_KEY"]
    assert "GET /v1/" in box.attest().page
    assert not any(secret.encode() in content for content in contents(box.roll).values())
