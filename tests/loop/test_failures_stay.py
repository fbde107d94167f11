"""A failure goes only when its test passes, or where everyone can see it go."""

import json
import shlex
import shutil
import sys

import pytest

from harness import CARD, GREEN_LOG, RED_LOG, cite, junit_xml

pytestmark = pytest.mark.slow

ONE, TWO, EDGE = f"{CARD}:AC1 pays", f"{CARD}:AC2 declines", f"{CARD}:AC2 declines twice"
GREEN = {ONE: "passed", TWO: "passed"}
PYTEST = (sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider")
PASSING = "import till\ndef test_ac1_pays(): assert not till.BALANCE\ndef test_ac2_stops(): assert till.BALANCE < 1\n"
FAILING = "def test_rounds(): assert round(till.BALANCE) == 7\n"


@pytest.fixture(autouse=True)
def card(box):
    box.card()


def run_pytest(box, *words, options=()):
    return box.run("record", CARD, *options, "--", *PYTEST, *words)


def judgement(box):
    return json.loads((box.folder() / box.attest().json["run"] / "review.json").read_text())["judgement"]


def set_aside(box):
    found = judgement(box)
    return [len(each.get("set_aside", ())) for each in (*found["criteria"], found)]


@pytest.mark.parametrize(
    ("now", "options", "words"),
    [({}, (), ()), ({EDGE: "skipped"}, (), ()), ({}, ("--replace",), ("-k",))],
    ids=["deleted", "skipped", "replaced"],
)
def test_a_failed_test_that_is_gone_waits_for_a_person_until_it_passes(box, run_tests, now, options, words):
    run_tests(GREEN | {EDGE: "failure"})
    run_tests(GREEN | now, *options, words=words)
    assert "test-removed" in box.attest().rules
    run_tests(GREEN | {EDGE: "passed"}, words=words)
    assert box.attest().code == 0


def test_the_finding_is_the_same_after_seals_reruns_new_code_and_in_a_clone(box, run_tests):
    run_tests(GREEN | {EDGE: "failure"})
    run_tests(GREEN)
    (first,) = judgement(box)["findings"]
    for number in range(2):
        box.commit_all("Keep the evidence")
        box = box.clone()
        box.commit(f"{CARD}: more", {"till.py": f"BALANCE = {number + 1}\n"})
        box.record("--ac", 1, "--ac", 2, "--replace")
        box.record_reports({"r.xml": junit_xml(GREEN)}, "--replace")
        assert judgement(box)["findings"] == [first]
    assert box.ask("audit").rules >= {"test-removed"}


@pytest.mark.parametrize("link", ["none", "--ac", "cited", "file", "file deleted later"])
def test_only_a_test_of_this_card_needs_a_person(box, link):
    box.commit("Older tests", {"test_old.py": f"import till\n{FAILING}", "test_refund.py": PASSING})
    box.commit(f"{CARD}: work", {"test_refund.py": f"{PASSING}\n"})
    if link == "file":
        box.commit(f"{CARD}: a note", {"test_old.py": f"import till\n{FAILING}# note\n"})
    if link == "cited":
        box.claim([cite("evidence/r.xml", tests=["test_rounds"])])
    run_pytest(box, options=("--ac", 1) * (link == "--ac"))
    (box.folder() / "ac-map.json").unlink(missing_ok=True)
    box.git("rm", "-q", "test_old.py")
    box.git("commit", "-qm", f"{CARD}: tidy" if link == "file deleted later" else "Tidy")
    if link != "file deleted later":
        box.commit("Empty again", {"test_old.py": ""})
    run_pytest(box)
    assert box.attest().rules == (set() if link == "none" else {"test-removed"})


@pytest.mark.parametrize(("cases", "rules"), [("0, 0.0", set()), ("0,", {"test-removed"})])
def test_a_parameter_may_be_corrected_but_not_dropped(box, cases, rules):
    source = "import pytest\n@pytest.mark.parametrize('n', [{}])\ndef test_is(n): assert till.BALANCE == n\n"
    for values in ("0, 1", cases):
        box.commit(f"{CARD}: work", {"test_refund.py": PASSING + source.format(values)})
        run_pytest(box)
    assert box.attest().rules == rules


@pytest.mark.parametrize(("source", "rules"), [("def test_b(): pass\n", set()), ("", {"test-removed"})])
def test_a_file_that_failed_to_load_must_load_its_tests(box, source, rules):
    for text in ("import nope\n", source):
        box.commit(f"{CARD}: work", {"test_refund.py": PASSING, "test_b.py": text})
        run_pytest(box)
    assert box.attest().rules == rules


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        ({"test_refund.py": PASSING + FAILING.replace("rounds", "is_whole")}, set()),
        ({"test_refund.py": PASSING, "test_moved.py": f"import till\n{FAILING}"}, set()),
        ({"test_refund.py": PASSING + "def test_is_whole(): assert till\n"}, {"test-removed"}),
    ],
    ids=["renamed", "moved", "another in its place"],
)
def test_a_failed_test_is_followed_to_its_new_name_or_file(box, files, rules):
    passing = PASSING.replace("not till.BALANCE", "till").replace("< 1", "< 9")
    box.commit(f"{CARD}: work", {"test_refund.py": passing + FAILING})
    run_pytest(box)
    box.attest()
    box.commit(
        f"{CARD}: mend", {n: t.replace(PASSING, passing) for n, t in files.items()} | {"till.py": "BALANCE = 7\n"}
    )
    run_pytest(box)
    assert box.attest().rules == rules


def test_a_passing_test_of_the_same_shape_does_not_stand_in_for_a_deleted_one(box):
    group = "class Test{0}:\n    n = {0}\n    def test_it(self): assert till.BALANCE == self.n\n"
    for source in (group.format(0) + group.format(1), group.format(0)):
        box.commit(f"{CARD}: work", {"test_refund.py": PASSING + source})
        run_pytest(box)
    assert box.attest().rules == {"test-removed"}


def test_a_run_of_another_parameter_does_not_mend_the_one_that_failed(box):
    source = "import pytest\n@pytest.mark.parametrize('n', [0, 1])\ndef test_is(n): assert till.BALANCE == n\n"
    box.commit(f"{CARD}: work", {"test_refund.py": PASSING + source})
    run_pytest(box, "-k", "test_is and 1")
    run_pytest(box, "--deselect", "test_refund.py::test_is[1]")
    assert box.attest().rules == {"evidence-failed"}


def test_a_file_that_failed_to_load_may_be_renamed(box):
    box.commit(f"{CARD}: work", {"test_refund.py": PASSING, "more/test_refund.py": "def test_b(): assert str()==''\n"})
    assert run_pytest(box).code == 2
    box.git("mv", "test_refund.py", "test_paying.py")
    run_pytest(box)
    assert box.attest().code == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize(
    ("title", "rows", "rules"),
    [("is", "0, false", set()), ("equals", "0, 0", set()), ("is", "0", {"test-removed"})],
    ids=["row corrected", "renamed", "row dropped"],
)
def test_a_node_test_is_followed_by_its_source(box, title, rows, rules):
    source = (
        "const test = require('node:test'), assert = require('assert');\n"
        "test('AC1 pays', () => assert(Date.now())); test('AC2 stops', () => assert(process.pid));\n"
        "for (const n of [%s]) test(`%s ${n}`, () => assert(n == 0));\n"
    )
    for now in (("0, 1", "is"), (rows, title)):
        box.commit(f"{CARD}: work", {"a.test.js": source % now})
        box.run("record", CARD, "--", "node", "--test", "--test-reporter=junit", "--test-reporter-destination={junit}")
    assert box.attest().rules == rules


@pytest.mark.parametrize("name", ['"before all" hook for "pays"', "initializationError", "Refunds"])
def test_a_hook_or_group_that_failed_and_is_mended_needs_no_person(box, run_tests, name):
    run_tests({name: "failure"}, "--ac", 1, "--ac", 2)
    run_tests({"Refunds > pays": "passed"}, "--ac", 1, "--ac", 2)
    assert box.attest().code == 0


def test_a_run_of_some_criterias_tests_does_not_replace_an_unrelated_failing_suite(box, run_tests):
    run_tests({"other": "failure"})
    run_tests(GREEN, "--replace", words=["mine"])
    assert box.attest().rules == {"evidence-failed"}


def test_a_failed_command_that_was_replaced_stays_named_until_it_passes(box):
    box.env["CODE"] = "1"
    check, suite = ("sh", "-c", "exit $CODE"), ("sh", "-c", f"test $CODE = 0 || echo {shlex.quote(RED_LOG)}")
    box.run("record", CARD, "--ac", 1, "--", *check)
    box.run("record", CARD, "--", *suite)
    box.record("--ac", 2, script="pass")
    box.record("--replace", script=f"print({GREEN_LOG!r})")
    for number in range(2):
        box.commit(f"{CARD}: more", {"till.py": f"BALANCE = {number + 1}\n"})
        box.record("--ac", 1, "--ac", 2, "--replace")
        assert set_aside(box) == [1, 0, 1] and box.attest().code == 0
    assert judgement(box)["criteria"][0]["set_aside"] == [shlex.join(check)]
    box.env["CODE"] = "0"
    box.run("record", CARD, "--ac", 1, "--", *check)
    assert set_aside(box) == [0, 0, 1]


def test_a_pass_in_another_environment_after_a_failure_on_the_same_code_is_flaky(box):
    source = "import os\ndef test_ac1(): assert os.environ['DB'] == 'b'\ndef test_ac2(): assert os.sep\n"
    box.commit(f"{CARD}: work", {"test_refund.py": source})
    for database in "ab":
        box.run("record", CARD, "--", "env", f"DB={database}", *PYTEST)
    found = judgement(box)
    flaky = [case.get("flaky") for row in found["criteria"] for proof in row["proofs"] for case in proof["cases"]]
    assert (found["verdict"], flaky) == ("pass", [True, None])


@pytest.mark.parametrize("named", [True, False])
def test_a_failed_suite_beside_a_clean_report_refuses_the_card(box, named):
    box.record("--ac", 1, "--ac", 2)
    report = box.write(box.base / "clean.xml", junit_xml(GREEN if named else {"other": "passed"}))
    for log, rules in ((RED_LOG + GREEN_LOG, {"evidence-failed"}), (GREEN_LOG * 2, set())):
        box.run("record", CARD, "--", "sh", "-c", 'cat "$0"; cp "$1" {junit}', box.write(box.base / "log", log), report)
        assert box.attest().rules == rules


@pytest.mark.parametrize("line", ["{} -s --junitxml={{junit}}", "{} -rP --junitxml={{junit}}", None])
def test_a_test_may_print_the_output_of_a_run_that_failed(box, line):
    nested = "def test_inner(pytester):\n    pytester.makepyfile('def test_x(): 1/0')\n    pytester.runpytest()\n"
    box.commit(f"{CARD}: work", {"test_refund.py": f"{PASSING}pytest_plugins = 'pytester'\n{nested}"})
    command = ("sh", "-c", line.format(shlex.join(PYTEST))) if line else (*PYTEST, "-qs")
    assert "1 failed" in box.run("record", CARD, "--", *command).out and box.attest().code == 0


def test_a_supplied_reports_failure_that_no_row_cites_is_counted(box):
    box.supply("evidence/r.xml", junit_xml(GREEN | {"other": "failure"}))
    answer = box.attest()
    assert (answer.code, answer.json["tests"]) == (0, {"passed": 2, "failed": 1, "skipped": 0})


@pytest.mark.parametrize(("mended", "code"), [(60, 0), (59, 1)])
def test_a_clone_can_mend_many_failures_with_another_command(box, mended, code):
    box.record_reports({"r.xml": junit_xml(GREEN | {f"t{n}": "failure" for n in range(60)})}, code=1)
    box.attest()
    box.commit_all("Keep the evidence")
    clone = box.clone()
    clone.record_reports({"r.xml": junit_xml({f"t{n}": "passed" for n in range(mended)})}, variant="only those")
    assert clone.attest().code == code


@pytest.mark.parametrize(("packages", "code"), [(["m/util"], 0), ([], 1)])
def test_a_go_package_with_no_tests_is_mended_once_it_builds(box, packages, code):
    def events(*more):
        tests = [{"Action": "pass", "Package": "m/shop", "Test": name} for name in (*GREEN, "")]
        return {"go.json": "".join(json.dumps(event) + "\n" for event in (*tests, *more))}

    box.record_reports(events({"Action": "fail", "Package": "m/util", "FailedBuild": "m/util"}), code=1)
    box.write("till.py", "BALANCE = 2\n")
    box.record_reports(events(*({"Action": "skip", "Package": name} for name in packages)), variant="-v")
    answer = box.attest()
    assert (answer.code, answer.json["tests"]["skipped"]) == (code, 0)
