"""`open` and `record`."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import pytest

from harness import CARD, junit_xml, png

WAITS = """
import time
try:
    print('ready', flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    print('tidied up')
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and a pty")


@pytest.fixture(autouse=True)
def card(box):
    box.card(["A refund returns the full amount"])


def logs(box):
    return [path.read_text() for path in sorted(box.folder().glob("*/evidence/*.txt"))]


def causes(attested):
    return " ".join(finding["message"] for finding in attested.json["findings"])


def test_open_gives_the_run_that_record_uses_until_it_is_sealed(box):
    run = box.ask("open", CARD).json["runDir"]
    assert f"export ROLL_RUN_DIR={run}\n" in box.run("open", CARD).out
    box.record("--ac", 1, script="import os; open('seen', 'w').write(os.environ['ROLL_RUN_DIR'])")
    assert (box.root / "seen").read_text() == run
    assert box.attest().json["run"] == Path(run).name
    assert box.ask("open", CARD).json["runDir"] != run


def test_both_streams_are_shown_and_kept_and_the_exit_code_is_passed_on(box):
    done = box.record("--ac", 1, script="import sys; print('out'); print('err', file=sys.stderr); sys.exit(7)")
    assert (done.code, done.out, done.err.splitlines()[0]) == (7, "out\n", "err")
    assert sorted(logs(box)[0].split()) == ["err", "out"]
    assert box.attest().statuses == ["fail"]


@pytest.mark.parametrize(("code", "status"), [(3, "pass-with-evidence"), (0, "fail")])
def test_an_expected_exit_code_is_the_only_success(box, code, status):
    box.record("--ac", 1, "--expect-exit", 3, script=f"raise SystemExit({code})")
    assert box.attest().statuses == [status]


@pytest.mark.parametrize("words", [("--", "no-such-program"), ("--ac", 2, "--", "true")])
def test_a_mistaken_request_records_nothing(box, words):
    assert box.run("record", CARD, *words).code == 2
    assert logs(box) == []


def test_a_report_that_the_command_did_not_write_is_not_its_own(box):
    box.write("r.xml", junit_xml({"test_us_pay_001_ac1": "passed"}))
    assert "did not write" in box.record("--ac", 1, "--junit", "r.xml").err
    assert box.attest().statuses == ["claimed"]


@pytest.mark.parametrize("given", ["out", "out/*.xml", "out/r.xml"])
def test_a_report_is_kept_with_its_attachments(box, given):
    case = '<testcase name="test_us_pay_001_ac1"><system-out>[[ATTACHMENT|till.png]]</system-out></testcase>'
    box.write(box.base / "made/r.xml", f"<testsuite>{case}</testsuite>")
    box.write(box.base / "made/till.png", png())
    box.record("--junit", given, script="import shutil; shutil.copytree('../made', 'out')")
    attested = box.attest()
    assert (attested.code, attested.json["pictures"]["included"]) == (0, 1)


def test_a_command_that_fails_before_its_tests_takes_back_their_earlier_pass(box):
    command = ("record", CARD, "--junit", "r.xml", "--", "cp", "../made.xml", "r.xml")
    made = box.write(box.base / "made.xml", junit_xml({"test_us_pay_001_ac1": "passed"}))
    box.run(*command)
    assert box.attest().code == 0
    made.unlink()
    box.run(*command)
    assert box.attest().statuses == ["fail"]


def test_failing_and_then_passing_on_the_same_code_is_flaky(box, run_tests):
    run_tests({"test_us_pay_001_ac1": "failure"})
    run_tests({"test_us_pay_001_ac1": "passed"})
    record = json.loads(Path(box.attest().json["page"]).with_name("review.json").read_text())
    assert record["recordings"][-1]["flaky"] == ["test_us_pay_001_ac1"]


@posix_only
@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_reaches_the_command_and_the_attempt_is_kept(box, number):
    with box.start("record", CARD, "--ac", 1, "--", sys.executable, "-c", WAITS) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(getattr(signal, number))
        process.communicate(timeout=30)
    assert process.returncode == 130
    assert ("tidied up" in logs(box)[0]) == (number == "SIGINT")
    assert "was interrupted" in causes(box.attest())


@posix_only
@pytest.mark.parametrize("how", ["keyboard", "signal"])
def test_on_a_terminal_the_command_reads_the_keyboard_and_is_interrupted_once(box, how):
    import fcntl
    import termios

    keyboard, terminal = os.openpty()
    options = {"stdin": terminal, "start_new_session": True, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}
    script = f"print(input()){WAITS}    time.sleep(0.3)\n    print('undisturbed')"
    with box.start("record", CARD, "--ac", 1, "--", sys.executable, "-c", script, **options) as process:
        try:
            os.write(keyboard, b"typed\n")
            assert [process.stdout.readline() for _ in range(2)] == ["typed\n", "ready\n"]
            os.write(keyboard, b"\x03") if how == "keyboard" else process.send_signal(signal.SIGINT)
            process.communicate(timeout=20)
        finally:
            os.close(keyboard)
            os.close(terminal)
    assert process.returncode == 130
    assert logs(box)[0].endswith("tidied up\nundisturbed\n")
    assert "was interrupted" in causes(box.attest())


@posix_only
def test_a_talkative_server_that_the_command_leaves_running_does_not_hold_it_up(box):
    assert box.run("record", CARD, "--ac", 1, "--", "sh", "-c", "while echo up; do :; done &").code == 0
    assert logs(box)[0].startswith("up\n")


def test_a_slow_reader_loses_none_of_the_output(box):
    script = "print('a line of output\\n' * 6000 + 'the end')"
    with box.start("record", CARD, "--", sys.executable, "-c", script) as process:
        time.sleep(3)
        out, _ = process.communicate(timeout=30)
    assert out.endswith("the end\n")
    assert logs(box) == [out]
