"""A group's name links the tests in it to a criterion."""

import shutil

import pytest

from harness import CARD, read_report
from proofbook.checking.naming import Namer
from proofbook.evidence.combined import as_one_report
from proofbook.model.cards import Criterion

NODE = (
    '<testsuites><testsuite name="{}"><testsuite name="{}"><testcase name="{}" classname="test"/></testsuite>'
    '</testsuite><testcase name="outside" classname="test"/></testsuites>'
)


def linked(cases):
    criteria = [Criterion(f"US-1:AC{number}", number, "text", f"hash{number}") for number in (1, 2)]
    namer = Namer("US-1", frozenset({"US-2"}), criteria, lambda *_: True)
    return [(test.test, test.number) for test in namer.named(cases, "r.xml", {})]


@pytest.mark.parametrize(
    "report",
    [
        NODE.format("US-1:AC1 totals", "inner", "adds"),
        NODE.format("US-1", "AC1 totals", "adds"),
        '<test-run><test-suite name="/ac2/a.dll"><test-suite name="US-1:AC1"><test-case name="adds" classname="C"'
        ' result="Passed"/></test-suite></test-suite></test-run>',
        '<assemblies><assembly><collection name="US-1:AC1"><test name="adds" type="C" result="Pass"/></collection>'
        "</assembly></assemblies>",
        '<TestRun><Results><UnitTestResult testName="US-1:AC1" outcome="Passed"><InnerResults><UnitTestResult'
        ' testName="adds" outcome="Passed"/></InnerResults></UnitTestResult></Results></TestRun>',
    ],
)
def test_a_group_names_the_criterion_for_its_tests_also_once_reports_are_combined(report):
    cases = read_report(report.encode())
    assert linked(cases) == linked(read_report(as_one_report(cases))) == [("adds", 1)]


def test_a_number_in_another_cards_group_is_that_cards():
    assert linked(read_report(NODE.format("US-2 refunds", "AC1", "AC2 adds").encode())) == []


def test_a_test_in_a_group_keeps_its_name_and_suite():
    case, _ = read_report(NODE.format("US-1:AC1", "inner", "adds").encode())
    assert (case.name, case.suite) == ("adds", "test")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize(("second", "proven"), [("it", True), ("it.skip", False)])
def test_nodes_describe_proves_a_criterion_unless_its_test_is_skipped(box, second, proven):
    box.card(["It adds", "It rounds"])
    groups = [
        f"describe('{CARD}:AC{n}', () => {{ {it}('works', () => process.cwd()) }});"
        for n, it in ((1, "it"), (2, second))
    ]
    box.write("a.test.mjs", "\n".join(["import {describe, it} from 'node:test';", *groups]))
    node = [shutil.which("node"), "--test", "--test-reporter=junit", "--test-reporter-destination=r.xml"]
    box.run("record", CARD, "--junit", "r.xml", "--", *node)
    statuses = box.attest().statuses
    assert (statuses[1] == "pass-with-evidence") is proven, statuses
