"""Failures that a report does not write as a failed test."""

import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from harness import read_report
from proofbook.evidence.combined import as_one_report
from proofbook.evidence.reports import rewrite_report
from proofbook.evidence.summaries import outer_failure
from proofbook.model.tests import Case

LOGS = {path.stem: path.read_text(encoding="utf-8") for path in (Path(__file__).parent / "output").glob("*.log")}
RED, GREEN = ([name for name in sorted(LOGS) if name.endswith(end)] for end in ("-red", "-green"))


@pytest.mark.parametrize("red", RED)
def test_a_failed_run_is_seen_before_and_after_any_run_that_passed(red):
    orders = [(a, b) for green in GREEN for a, b in ((red, green), (green, red))]
    assert [(a, b) for a, b in orders if not outer_failure(f"{LOGS[a]}\n{LOGS[b]}")] == []


@pytest.mark.parametrize("red", RED)
def test_a_failed_run_that_a_passing_test_printed_is_no_failure(red):
    opening, closing = "===== test session starts =====\n", "\n===== 3 passed in 0.31s =====\n"
    assert not outer_failure(opening + LOGS[red] + closing)


def test_a_failed_run_that_the_runner_indents_is_a_tests_output():
    assert not outer_failure(textwrap.indent(LOGS["pytest-red"], "    ") + LOGS["jest-green"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize(
    ("source", "outcomes"),
    [
        ("test('a', async t => { await t.test('AC1 b', () => {}); throw Error() })", ["passed", "failed"]),
        ("test('a', async t => { await t.test('b', () => { throw Error() }) })", ["failed"]),
        ("test('a', async t => { await t.test('AC1 b', () => {}) })", ["passed"]),
        ("describe('AC1', () => {}); test('b', () => {})", ["skipped", "passed"]),
        ("describe('a', () => {})", ["skipped"]),
        ("describe.skip('a', () => {}); describe('AC1', () => test('b', () => {}))", ["skipped", "passed"]),
    ],
)
def test_nodes_totals_tell_of_a_failed_parent_and_an_empty_describe_also_once_masked(tmp_path, source, outcomes):
    (tmp_path / "a.test.js").write_text(f"const {{test, describe}} = require('node:test'); {source}")
    data = subprocess.run(["node", "--test", "--test-reporter=junit"], cwd=tmp_path, capture_output=True).stdout
    for report in (data, rewrite_report(data, lambda text: text.replace("b", "c"))):
        assert [case.outcome for case in read_report(report)] == outcomes


@pytest.mark.parametrize(
    ("failure", "inside", "outside"),
    [
        (("tests.test_a", "pytest"), ("x", "tests.test_a.TestB"), ("x", "tests.test_ab")),
        (("src/a.test.ts", "src/a.test.ts"), ("x", "src/a.test.ts"), ("x", "src/b.test.ts")),
        (("Refunds", "a.ts"), ("Refunds > pays", "a.ts"), ("Refunds pay", "a.ts")),
    ],
)
def test_a_placeholder_stands_for_the_tests_of_its_file_or_group_alone(failure, inside, outside):
    failed = Case(failure[0], "failed", failure[1])
    assert [failed.stands_for(Case(name, "passed", suite)) for name, suite in (inside, outside)] == [True, False]


def test_shards_that_are_put_together_keep_their_placeholders():
    cases = tuple(Case("a", "failed", "s", placeholder=kind) for kind in ("", "file", "suite"))
    assert read_report(as_one_report(cases)) == cases
