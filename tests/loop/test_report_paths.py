"""Reports that need no `--junit`: `{junit}`, and plain pytest."""

import os
import sys

import pytest

from harness import CARD, junit_xml
from proofbook.evidence.pytest_command import with_report
from proofbook.model.settings import Policy
from proofbook.project.layout import Layout
from proofbook.steps.execution import Invocation, announce, environment_masker, execute

PYTEST = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider")
TESTS = "import till\ndef test_ac1_refund(): assert till.BALANCE == 0\ndef test_ac2_twice(): assert not till.BALANCE\n"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return tmp_path


@pytest.mark.parametrize(
    "launcher",
    [
        "pytest",
        ".venv/bin/py.test",
        "python3.12 -W error -m pytest",
        "uv run --frozen --with pytest pytest",
        "poetry run coverage run -p -m pytest",
        "env DB=a/b timeout 60 pytest",
        "conda run -n pytest python -m pytest",
    ],
)
def test_pytest_is_asked_for_a_report_behind_any_launcher(here, launcher):
    words = launcher.split()
    assert with_report([*words, "-k", "pytest"], "r") == ([*words, "--junitxml=r", "-k", "pytest"], "r")


@pytest.mark.parametrize(
    ("line", "report"),
    [
        ("pip install pytest", ""),
        ("uv run --frozen make pytest", ""),
        ("uv run --with pytest python check.py", ""),
        ("docker run shop pytest", ""),
        ("pytest --version", ""),
        ("pytest -pno:junitxml", ""),
        ("env PYTEST_ADDOPTS=--junitxml=e.xml pytest", "e.xml"),
        ("pytest --junitxml=a.xml --junit-xml b.xml", "b.xml"),
    ],
)
def test_other_commands_run_as_typed(here, line, report):
    assert with_report(line.split(), "r") == (line.split(), report)


@pytest.mark.parametrize(
    ("name", "text", "report"),
    [
        ("pytest.ini", "[pytest]\naddopts = -q\n  --junitxml=own.xml\n", "own.xml"),
        ("tox.ini", "[pytest]\n# addopts = --junitxml=own.xml\n", "r"),
        ("tox.ini", "[testenv]\ncommands = pytest --junitxml=own.xml\n", "r"),
        ("setup.cfg", "[tool:pytest]\naddopts = -p no:junitxml\n", ""),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--junitxml own.xml'\n", "own.xml"),
        ("pyproject.toml", "[tool.pytest]\naddopts = ['-p', 'no:junitxml']\n", ""),
        ("pyproject.toml", "[tool", "r"),
    ],
)
def test_a_projects_own_addopts_decide_the_report(here, name, text, report):
    (here / name).write_text(text)
    assert with_report(["pytest"], "r")[1] == report
    assert with_report(["pytest", "-o", "addopts="], "r")[1] == "r"


@pytest.mark.slow
@pytest.mark.parametrize("more", [(), ("--junitxml={junit}",), ("--junitxml=../own.xml",)])
def test_pytest_proves_named_criteria_with_no_option_and_stays_the_same_command(box, more):
    box.card()
    box.commit(f"{CARD}: refunds", {"test_refund.py": TESTS, "till.py": "BALANCE = 100\n"})
    assert box.run("record", CARD, "--", *PYTEST, *more).code == 1
    box.commit(f"{CARD}: mend", {"till.py": "BALANCE = 0\n"})
    box.run("record", CARD, "--", *PYTEST, *more)
    assert box.attest().statuses == ["pass-with-evidence"] * 2
    assert not [name for name in os.listdir(box.root) if name.endswith(".xml")]


@pytest.mark.slow
def test_a_fresh_report_that_is_not_written_is_named_as_it_was_typed(box):
    box.card()
    box.run("record", CARD, "--ac", 1, "--", "true", "{junit}")
    assert "`true '{junit}'` did not write the report `{junit}`." in box.attest().out


def _executed(root, invocation):
    layout, masker = Layout(root), environment_masker(Policy())
    with execute(layout, invocation, announce(layout, invocation, masker), {}, masker) as execution:
        return execution


def test_with_no_command_the_reports_are_taken_as_they_are(here):
    (here / "r.xml").write_text(junit_xml({"test_a": "failure"}))
    execution = _executed(here, Invocation((), ["r.xml"]))
    recording = execution.recording
    assert (recording.supplied, recording.exit_code, recording.failed_tests) == (True, 0, ("test_a",))
    assert execution.intake.written == [here / "r.xml"]


def test_a_commands_output_can_go_to_standard_error(here, capfd):
    _executed(here, Invocation(["echo", "hello"], to_stderr=True))
    assert tuple(capfd.readouterr()) == ("", "hello\n")
