"""A test that did not run is no pass, whatever its report says."""

import sys

import pytest

from harness import CARD, junit_xml

pytestmark = pytest.mark.slow

GREEN = {f"{CARD}:AC1 pays": "passed", f"{CARD}:AC2 declines": "passed"}
PYTEST = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider")


@pytest.mark.parametrize("options", [["--setup-only"], ["--setup-plan", "-o", "junit_suite_name=till"]])
def test_a_supplied_report_of_pytests_set_up_proves_nothing(box, options):
    box.card()
    box.write("test_till.py", "def test_us_pay_001_ac1(): assert 0\ndef test_us_pay_001_ac2(): assert 0\n")
    box.run("record", CARD, "--", *PYTEST, *options, "--junitxml", box.base / "r.xml")
    box.write(box.open() / "evidence/r.xml", (box.base / "r.xml").read_bytes())
    answer = box.attest()
    assert (answer.code, answer.json["tests"]["passed"]) == (1, 0)


@pytest.mark.parametrize(
    ("output", "words", "passed"),
    [
        ("no tests ran in 0.01s", [], 0),
        ("2 passing (1ms)", ["mocha", "--dry-run"], 0),
        ("2 passing (1ms)\nno tests ran in 0.01s", [], 2),
        ("no tests ran in 0.01s", ["one; other"], 2),
    ],
)
def test_a_report_has_no_passes_if_its_only_runner_ran_nothing(box, output, words, passed):
    box.card()
    script = box.write(box.base / "run.sh", f"echo '{output}'\necho '{junit_xml(GREEN)}' > $1\n")
    box.run("record", CARD, "--", "sh", script, "{junit}", *words)
    answer = box.attest()
    assert (answer.code, answer.json["tests"]["passed"]) == (0 if passed else 1, passed)
