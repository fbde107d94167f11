import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import junit_xml, read_report
from proofbook.evidence import reports
from proofbook.evidence.reports import is_report, rewrite_report
from proofbook.evidence.xmlfile import DEEPEST_NESTING
from proofbook.files import MB
from proofbook.model.tests import Case

OUTPUT = Path(__file__).with_name("output")
XML = junit_xml({"合计": "passed", "b": "failure", "c": "error", "d": "skipped"})
SECRET = "hush" + "-hush"


def suite(inner, attributes=""):
    return f'<testsuites><testsuite name="till" {attributes}>{inner}</testsuite></testsuites>'.encode()


def ctrf(*tests, **results):
    return json.dumps({"reportFormat": "CTRF", "results": {"tool": {}, "tests": tests, **results}}).encode()


def outcomes(data):
    return [case.outcome for case in read_report(data)]


def mask(text):
    return re.sub(r"(?i)(password=)\S+", r"\1«gone»", text.replace(SECRET, "«gone»"))


@pytest.mark.parametrize(
    "data",
    [
        XML.encode(),
        XML.encode("utf-8-sig"),
        f'<?xml version="1.0" encoding="utf-8"?>\r\n{XML}'.encode("utf-16"),
        XML.encode("utf-16-be"),
        f'\n<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?>\n<!-- <html> -->\n<!DOCTYPE testsuite>{XML}'.encode(),
        f"\n> till@1.0.0 test\n> node --test\n\n{XML}".encode(),
        XML.replace("<testsuite>", '<testsuite xmlns="urn:junit">').encode(),
        re.sub("<(/?)", r"<\1j:", XML).replace("<j:testsuite>", '<j:testsuite xmlns:j="urn:junit">').encode(),
        f'<testsuites tests="9"><testsuite><testsuite>{XML}</testsuite></testsuite></testsuites>'.encode(),
    ],
)
def test_junit_reads_the_same_however_it_is_saved(data):
    assert is_report(data[:8192])
    assert outcomes(data) == ["passed", "failed", "failed", "skipped"]
    assert read_report(data)[0].name == "合计"


@pytest.mark.parametrize(
    "data", [b"", b"<html><testsuite>", b"<testsuitesx/>", b"wrote <testsuite>", b'{"results": []}', b"\xff\xd8\xff"]
)
def test_other_files_are_no_reports(data):
    assert not is_report(data)


@pytest.mark.parametrize(
    "data",
    [
        XML.encode()[:-5],
        XML.encode() * 2,
        b'<!DOCTYPE testsuite [<!ENTITY a "aaaa">]><testsuite><testcase name="&a;"/></testsuite>',
        b"<testsuite>" * (DEEPEST_NESTING + 1) + b"</testsuite>" * (DEEPEST_NESTING + 1),
        ctrf({"name": "a", "status": "passed"})[:-3],
        ctrf({"name": "no status"}),
        b'{"reportFormat": "CTRF"}',
        b'{"reportFormat": "CTRF", "extra": ' + b"[" * 100_000,
    ],
    ids=range(8),
)
def test_a_corrupt_report_is_unreadable_and_not_empty(data):
    assert is_report(data)
    assert read_report(data) is None
    assert rewrite_report(data, mask) is data


def test_a_report_with_no_cases_is_empty():
    assert read_report(b"<testsuites/>") == read_report(ctrf()) == ()


def test_a_report_past_the_size_limit_is_unreadable(monkeypatch):
    monkeypatch.setattr(reports, "MOST_REPORT_BYTES", 100)
    assert read_report(XML.encode() + b" " * MB) is None


@pytest.mark.parametrize(
    ("attributes", "children", "outcome", "flaky"),
    [
        ('status="run" result="completed"', "", "passed", False),
        ('status="notrun"', "", "skipped", False),
        ('status="disabled"', "", "skipped", False),
        ('status="run" result="suppressed"', "", "skipped", False),
        ('status="unheard-of"', "", "skipped", False),
        ('status="FAILED"', "", "failed", False),
        ('status="passed"', "<error/>", "failed", False),
        ("", "<skipped/><failure/>", "failed", False),
        ("", '<skipped type="pytest.xfail"/>', "skipped", False),
        ("", "<flakyFailure/>", "passed", True),
        ("", "<flakyError/>", "passed", True),
        ("", "<failure/><rerunFailure/>", "failed", False),
        ("", "<rerunError/>", "failed", False),
        ("", "<system-out>&lt;failure/&gt;</system-out>", "passed", False),
    ],
)
def test_a_cases_outcome_comes_from_its_children_and_its_status(attributes, children, outcome, flaky):
    [case] = read_report(suite(f'<testcase name="a" {attributes}>{children}</testcase>'))
    assert (case.outcome, case.flaky) == (outcome, flaky)


@pytest.mark.parametrize("escape", ["\x1b", "&#27;", "&#x1B;", "#x1B"])
def test_colour_codes_and_illegal_characters_do_not_spoil_a_report(escape):
    [case] = read_report(
        suite(f'<testcase><failure message="no">{escape}[31m1 \0!= &#0;2{escape}[0m</failure></testcase>')
    )
    assert case.message == "no\n1 != 2"


@pytest.mark.parametrize(
    "data",
    [
        suite('<testcase name="a"/><error message="cannot import"/>'),
        suite('<testcase name="a"/>', 'errors="1"'),
        b'<testsuites failures="1"><testsuite><testcase name="a"/></testsuite></testsuites>',
        suite('<testcase name="a"><testcase name="part"><failure/></testcase></testcase>'),
        ctrf({"name": "a", "status": "passed"}, summary={"failed": 1}),
    ],
)
def test_a_failure_outside_the_cases_does_not_vanish(data):
    assert outcomes(data) == ["passed", "failed"]


def test_a_failed_first_attempt_in_the_totals_is_no_failure():
    assert outcomes(suite("<testcase><flakyFailure/></testcase>", 'failures="1"')) == ["passed"]


def test_a_case_keeps_its_place_time_properties_and_attachments():
    data = suite(
        '<testcase name="pays" time="0.5"><properties><property name="ac">US-PAY-001:AC1</property>'
        '<property name="attachment1" value="a.png"/></properties>'
        '<system-out>[[ATTACHMENT|shots/[id]/b.png|{"x":1}]]\n[[PROPERTY|by=card]]</system-out></testcase>',
        'file="till.py"',
    )
    properties, attachments = ("ac=US-PAY-001:AC1", "by=card"), ("a.png", "shots/[id]/b.png")
    assert read_report(data) == (Case("pays", "passed", "till", "till.py", 0.5, False, "", properties, attachments),)


def test_pytests_escaped_names_duplicates_and_reruns_are_read():
    green, red, rerun = (
        read_report((OUTPUT / f"pytest-{name}.xml").read_bytes()) for name in ("green", "red", "rerun")
    )
    assert [case.name for case in green] == ["test_adds", "test_word[合计]", "test_word[😀]"]
    assert [case.name for case in red if case.outcome == "failed"] == ["test_two", "test_two"]
    assert [case.flaky for case in (*green, *rerun)] == [False, False, False, True, True]


def test_a_jest_todo_is_never_a_pass():
    cases = read_report((OUTPUT / "jest-todo.xml").read_bytes())
    assert [case.outcome for case in cases if case.name in ("adds", "some day")] == ["passed", "skipped", "skipped"]
    assert cases[-1].message == "test.todo"


def test_only_passed_is_a_pass_in_ctrf():
    data = ctrf(*({"name": "a", "status": word} for word in ("passed", "failed", "skipped", "pending", "other")))
    assert outcomes(data) == ["passed", "failed", "skipped", "skipped", "skipped"]


def test_a_ctrf_test_keeps_its_details_without_the_format_key_too():
    test = {"name": "pays", "status": "passed", "duration": 1500, "suite": ["till", "card"], "filePath": "till.ts"}
    test |= {"retries": 1, "tags": ["@smoke"], "labels": {"ac": "2"}, "attachments": [{"path": "a.png"}]}
    data = json.dumps({"results": {"tests": [test]}}).encode("utf-8-sig")
    expected = Case("pays", "passed", "till > card", "till.ts", 1.5, True, "", ("@smoke", "ac=2"), ("a.png",))
    assert is_report(data)
    assert read_report(data) == (expected,)


@pytest.mark.parametrize(
    "data",
    [
        suite(f'<testcase name="{SECRET}"><failure message="{SECRET}"><![CDATA[<{SECRET}>]]></failure></testcase>'),
        suite(f"<testcase><system-out>{SECRET.replace('-', '&#45;')}</system-out>{SECRET}</testcase>"),
        suite(f"<testcase><system-out>{SECRET.replace('-', '#x1B[1m-')}</system-out></testcase>"),
        suite('<properties><property name="db.password" value="hush now hush"/></properties><testcase/>'),
        suite('<properties><property name="db.password">hush</property></properties><testcase/>'),
        suite("<testcase/>", 'password="hush"'),
        f"<!-- {SECRET} -->{XML}".encode(),
        f"> node --test --key {SECRET}\n{XML}".encode(),
        f'<testsuite xmlns="urn:junit"><testcase name="{SECRET}"/></testsuite>'.encode("utf-16"),
        ctrf({"name": "a", "status": "failed", "stdout": [SECRET], "extra": {SECRET: 1}}),
        ctrf({"name": "a", "status": "passed"}, environment={"DB_PASSWORD": "hush"}),
        ctrf({"name": "a", "status": "passed", "parameters": [{"name": "password", "value": "hush"}]}),
    ],
    ids=range(12),
)
def test_a_rewritten_report_loses_its_secrets_and_keeps_its_outcomes(data):
    rewritten = rewrite_report(data, mask)
    assert "hush" not in rewritten.decode()
    assert is_report(rewritten)
    assert outcomes(rewritten) == outcomes(data)
    assert rewrite_report(rewritten, mask) is rewritten


def test_a_corrupt_report_is_rewritten_as_text():
    assert rewrite_report(f"<testsuite>{SECRET}".encode(), mask) == "<testsuite>«gone»".encode()


@given(st.text(), st.sampled_from([suite('<testcase status="failed"/><testcase status="run"/>'), XML.encode()]))
def test_no_change_of_texts_alters_an_outcome(text, data):
    assert outcomes(rewrite_report(data, lambda _: text)) == outcomes(data)


@given(st.sampled_from([XML.encode(), ctrf({"name": "a", "status": "failed"})]), st.integers(0, 300), st.binary())
def test_a_damaged_report_never_becomes_all_green(data, at, junk):
    damaged = data[:at] + junk + data[at:]
    cases = read_report(damaged)
    assert cases is None or any(case.outcome != "passed" for case in cases)
    assert isinstance(rewrite_report(damaged, str.upper), bytes)
