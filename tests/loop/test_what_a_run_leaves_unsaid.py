"""Skips, kills and deletions that a passing summary does not show."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from harness import CARD, GREEN_LOG, cite, junit_xml

pytestmark = pytest.mark.slow

PYTEST = (sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider")
QUIET = ("sh", "-c", f"{' '.join(PYTEST)} -q; exit $?")
HEAD = "import os, sys, pytest\ndef test_other(): assert sys.path\n"
PASSES = "def test_ac1_full(): assert sys.path\n"


@pytest.fixture(autouse=True)
def card(box):
    box.card(["A refund returns the full amount"])


@pytest.mark.parametrize(
    ("second", "rules"),
    [
        (
            "@pytest.mark.skipif(sys.platform != 'none', reason='elsewhere')\ndef test_ac1_b(): assert not os",
            set(),
        ),
        ("def test_ac1_b():\n    if sys.path: pytest.skip()\n    assert not sys.path", set()),
        ("@pytest.mark.skip\ndef test_ac1_b(): assert not sys.path", {"evidence-unusable"}),
        ("@pytest.mark.skipif(True, reason='hard')\ndef test_ac1_b(): assert not sys.path", {"evidence-unusable"}),
    ],
)
def test_only_a_skip_with_a_condition_may_stand_beside_a_pass(box, second, rules):
    box.write("test_refund.py", f"{HEAD}{PASSES}{second}\n")
    box.run("record", CARD, "--", *PYTEST)
    assert box.attest().rules == rules


def test_a_test_that_failed_before_the_run_died_must_still_pass(box):
    box.write("test_refund.py", f"{HEAD}{PASSES}def test_odd(): assert not sys.path\ndef test_end(): os._exit(9)\n")
    box.run("record", CARD, "--", *PYTEST, "-v")
    box.run("record", CARD, "--", *PYTEST, "-k", "ac1")
    assert box.attest().rules == {"evidence-failed"}
    box.run("record", CARD, "--replace", "--", *PYTEST, "-k", "ac1")
    assert box.attest().rules == {"test-removed"}
    box.write("test_refund.py", f"{HEAD}{PASSES}def test_odd(): assert sys.path\n")
    box.run("record", CARD, "--replace", "--", *PYTEST, "-v")
    assert box.attest().rules == set()


def test_a_skip_in_a_fixture_is_seen_in_a_quiet_run(box):
    fixture = "@pytest.fixture\ndef bank(): pytest.skip()\n"
    box.write("test_refund.py", f"{HEAD}{fixture}def test_ac1_full(bank): assert bank\n")
    box.run("record", CARD, "--ac", 1, "--", *QUIET)
    assert box.attest().rules == {"evidence-unusable"}


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
@pytest.mark.parametrize(("chosen", "rules"), [("Other", {"evidence-unusable"}), ("AC1", set())])
def test_a_go_test_that_the_filter_leaves_out_did_not_run(box, chosen, rules):
    box.env |= {"GOCACHE": str(box.base / "go"), "GOFLAGS": "-vet=off", "CGO_ENABLED": "0"}
    box.write("go.mod", "module till\n")
    tests = (f'func Test{name}(t *testing.T) {{ if t.Name() == "" {{ t.Fail() }} }}\n' for name in ("Other", "AC1Full"))
    box.write("till_test.go", f'package till\nimport "testing"\n{"".join(tests)}')
    assert box.run("record", CARD, "--ac", 1, "--", "go", "test", "-run", chosen).code == 0
    assert box.attest().rules == rules


@pytest.mark.parametrize(("result", "rules"), [("SKIPPED", {"evidence-unusable"}), ("PASSED", set())])
def test_a_supplied_log_does_not_prove_a_criterion_whose_test_it_skips(box, result, rules):
    log = f"t.py::test_ac1_full {result}\nt.py::test_b SKIPPED\n{GREEN_LOG.replace('passed', 'passed, 1 skipped')}"
    box.supply("evidence/run.log", log)
    box.claim([cite("evidence/run.log")])
    assert box.attest().rules == rules


@pytest.mark.parametrize("change", [("mv", "lib/fee.py", "lib/fees.py"), ("rm", "--quiet", "lib/fee.py")])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_supplied_report_is_older_than_a_rename_or_a_deletion(box, change, is_committed):
    box.git("switch", "--quiet", "-c", CARD)
    box.commit(f"{CARD}: fees", {"test_refund.py": HEAD + PASSES, "lib/fee.py": "FEE = 1\n", "lib/tax.py": "TAX = 1\n"})
    report = box.write(box.base / "r.xml", junit_xml({"test_ac1_full": "pass"}, "test_refund"))
    for path, age in ((report, 60), *((each, 120) for each in Path(box.root).rglob("*.py"))):
        os.utime(path, (0, path.stat().st_mtime - age))
    box.git(*change)
    if is_committed:
        box.git("commit", "--quiet", "--message", f"{CARD}: tidy")
    (card,) = box.ask("verify", "--junit", report).json["cards"]
    assert {found["rule"] for found in card["findings"]} == {"code-changed"}


def test_a_narrower_command_does_not_mend_a_run_that_was_killed(box):
    box.write("test_refund.py", f"{HEAD}{PASSES}def test_end(): os.kill(os.getppid(), 15)\n")
    box.run("record", CARD, "--", *PYTEST)
    box.run("record", CARD, "--", *PYTEST, "-k", "ac1")
    assert box.attest().rules == {"evidence-failed"}
    box.run("record", CARD, "--replace", "--", *PYTEST, "-k", "ac1")
    assert box.attest().rules == set()


def test_a_copy_of_a_report_that_says_when_it_ran_stays_stale_in_a_new_run(box):
    report = '<testsuite timestamp="2026-05-06T07:08:09"><testcase name="US-PAY-001:AC1 full"/></testsuite>'
    box.write(box.open() / "evidence/r.xml", report)
    assert box.attest().code == 0
    box.commit("Break it", {"till.py": "BALANCE = -1\n"})
    box.write(box.open() / "evidence/r.xml", report)
    assert box.attest().rules == {"code-changed"}
    box.write(box.open() / "evidence/r.xml", report.replace("07:08", "08:00"))
    assert box.attest().rules == set()
