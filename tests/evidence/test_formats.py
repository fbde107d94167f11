"""TRX, NUnit, xUnit.net and go's events, and what all formats have in common."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence.report_samples import GO_PASS, NAME, REPORTS, SUITE, XML_FORMATS, go, trx
from harness import read_report
from proofbook.evidence.cases import suite_and_name
from proofbook.evidence.reports import rewrite_report

OUTPUT = Path(__file__).with_name("output")
ID = "41c1dee7-2d17-4cf3-ae64-fae6fd9f9105"
OUTCOMES = ["passed", "failed", "skipped"]


def read(text):
    return read_report(text.encode())


def outcomes(report):
    return [case.outcome for case in (read(report) if isinstance(report, str) else read_report(report))]


def mask(text):
    return re.sub(r"(?s)BEGIN.*END|hush-hush|(?<=password=)\S+", "«gone»", text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", REPORTS)
def test_every_format_gives_the_same_cases(form, encoding):
    cases = read_report(REPORTS[form].replace("\n", "\r\n").encode(encoding))
    assert [case.outcome for case in cases] == OUTCOMES
    assert (cases[0].suite, cases[0].name, cases[1].message) == (SUITE, NAME, "SAID")


@pytest.mark.parametrize("form", REPORTS)
def test_half_an_emoji_loses_no_report_and_a_whole_one_is_kept(form):
    spellings = [(b"\\ud83d", b"\\ude00")]
    if form in XML_FORMATS:
        spellings = [(b"&#55357;", b"&#56832;"), (b"&#xD83D;", b"&#x0de00;")]
    for high, low in spellings:
        for said, expected in ((high, "\ufffd"), (low, "\ufffd"), (high + low, "😀"), (b"\xed\xa0\xbd", "\ufffd")):
            data = REPORTS[form].encode().replace(b"SAID", b"hush-hush " + said)
            assert outcomes(data) == outcomes(rewrite_report(data, mask)) == OUTCOMES
            assert set(read_report(data)[1].message.split()[1]) == {expected}


@pytest.mark.parametrize(
    ("declared", "codec", "word"),
    [
        ("ISO-8859-1", "latin-1", "Größe"),
        ("windows-1252", "cp1252", "œuvre"),
        ("GBK", "gbk", "合计"),
        ("GB2312", "gbk", "喆"),
        ("Shift_JIS", "cp932", "合計①"),
        ("Windows-31J", "cp932", "表示"),
        ("utf-16", "utf-8", "合计"),
        ("unheard-of", "utf-8", "合计"),
        ("hex", "utf-8", "合计"),
    ],
)
def test_a_declared_encoding_is_honoured_in_reading_and_in_masking(declared, codec, word):
    for form in XML_FORMATS:
        text = REPORTS[form].replace("AddsTax", word).replace("SAID", "hush-hush")
        data = f"<?xml version='1.0' encoding='{declared}'?>{text}".encode(codec)
        for report in (data, rewrite_report(data, mask)):
            assert read_report(report)[0].name == f"US_CART_001_AC1_{word}"


@pytest.mark.parametrize("form", REPORTS)
def test_masking_removes_a_secret_from_every_format_and_leaves_a_clean_report_alone(form):
    clean = REPORTS[form].encode()
    assert rewrite_report(clean, mask) is clean
    assert read_report(rewrite_report(clean.replace(b"SAID", b"hush-hush"), mask))[1].message == "«gone»"


@given(st.sampled_from(list(REPORTS)), st.text())
def test_no_change_of_texts_alters_an_outcome_in_any_format(form, text):
    changed = rewrite_report(REPORTS[form].encode(), lambda old: old and f"«{text}»".replace("/", ""))
    assert outcomes(changed) == OUTCOMES


@pytest.mark.parametrize(
    "report",
    [
        go(
            ("output", "a", "BEGIN\n"),
            ("output", "b", "x"),
            ("output", "a", "hush\n"),
            ("output", "a", "END"),
            ("pass",),
        ),
        go(("output", "a", "hush-"), ("output", "a", "hush"), ("pass",)),
        "go: fetching hush-hush\n" + go(("pass",)),
        '{"Action":"attr","Test":"a","Key":"password","Value":"hush"}\n{"Action":"pass"}',
        '{"results": {"tests": [{"name": "a", "status": "passed", "stdout": ["BEGIN", "hush", "END"]}]}}',
        '<assemblies><trait name="password" value="hush"/></assemblies>',
        '<test-run><setting name="password" value="hush"/></test-run>',
        trx("", "<Property><Key>password</Key><Value>hush</Value></Property>"),
    ],
    ids=range(8),
)
def test_a_secret_that_a_format_keeps_in_pieces_is_masked(report):
    masked = rewrite_report(report.encode(), mask)
    assert b"hush" not in masked
    assert outcomes(masked) == outcomes(report)


@pytest.mark.parametrize(
    ("title", "suite", "name"),
    [
        ("Shop.CartTests.Adds(price: 1.5)", "Shop.CartTests", "Adds(price: 1.5)"),
        ('Shop.CartTests("a.b").Adds<Shop.Tax>(1)', 'Shop.CartTests("a.b")', "Adds<Shop.Tax>(1)"),
        ("Shop.Cart+Tests.Adds", "Shop.Cart+Tests", "Adds"),
        ("Adds (1.5)", "", "Adds (1.5)"),
        ("adds 1.5 to the total", "", "adds 1.5 to the total"),
    ],
)
def test_a_dotnet_name_is_parted_at_its_class(title, suite, name):
    assert suite_and_name(title) == (suite, name)


TRX_PASS = '<UnitTestResult testName="a" outcome="Passed"/>'
NUNIT_PASS = '<test-case name="a" result="Passed"/>'
XUNIT_PASS = '<test name="a" result="Pass"/>'


@pytest.mark.parametrize(
    "report",
    [
        *(trx(TRX_PASS, f'<ResultSummary outcome="{word}"/>') for word in ("Failed", "Aborted", "Error", "InProgress")),
        trx(TRX_PASS, '<ResultSummary outcome="Completed"><Counters timeout="1"/></ResultSummary>'),
        trx(TRX_PASS, '<ResultSummary><RunInfos><RunInfo outcome="Error"/></RunInfos></ResultSummary>'),
        trx(TRX_PASS + '<UnitTestResult testName="b"/>'),
        trx(f'<UnitTestResult outcome="Failed"><InnerResults>{TRX_PASS}</InnerResults></UnitTestResult>'),
        f'<test-run><test-suite result="Failed" site="TearDown">{NUNIT_PASS}</test-suite></test-run>',
        f'<test-run><test-suite result="Passed"><failure/>{NUNIT_PASS}</test-suite></test-run>',
        f'<test-run>{NUNIT_PASS}<test-suite result="Skipped" label="Invalid"/></test-run>',
        f'<test-run result="Failed" label="Cancelled">{NUNIT_PASS}</test-run>',
        f'<test-results invalid="1"><test-suite><results>{NUNIT_PASS}</results></test-suite></test-results>',
        f'<assemblies><assembly>{XUNIT_PASS}<errors><error type="fixture-cleanup"/></errors></assembly></assemblies>',
        f'<assemblies><assembly>{XUNIT_PASS}</assembly><assembly errors="1"/></assemblies>',
        f'<assembly total="1"><class name="c"><failure/>{XUNIT_PASS}</class></assembly>',
        go(("pass", "a"), ("fail",)),
        go(("pass", "a"), ("run", "b"), ("fail",)),
        GO_PASS + '{"ImportPath":"till/tax","Action":"build-fail"}\n',
        "# till/tax\ntax.go:3:1: undefined: rate\nFAIL\ttill/tax [build failed]\n" + GO_PASS,
    ],
    ids=range(20),
)
def test_a_run_that_the_report_calls_failed_is_never_clean(report):
    assert outcomes(report) == ["passed", "failed"]


def test_a_trx_result_takes_its_class_categories_and_files_from_the_rest_of_the_report():
    [case] = read(
        trx(
            f'<UnitTestResult testId="{ID}" testName="Adds 1.5" outcome="Passed" duration="00:01:01.5" '
            r'relativeResultsDirectory="r1"><ResultFiles><ResultFile path="PC\a.png"/><ResultFile path="C:\b.png"/>'
            "</ResultFiles></UnitTestResult>",
            '<TestSettings><Deployment runDeploymentRoot="run"/></TestSettings>'
            f'<TestDefinitions><UnitTest id="{ID}"><TestCategory><TestCategoryItem TestCategory="tax"/></TestCategory>'
            f'<TestMethod className="{SUITE}, Shop, Version=1.0" name="{NAME}"/></UnitTest></TestDefinitions>'
            '<ResultSummary outcome="Completed"><RunInfos><RunInfo outcome="Warning"/></RunInfos></ResultSummary>',
        )
    )
    assert (case.suite, case.name, case.seconds) == (SUITE, "Adds 1.5", 61.5)
    assert (case.properties, case.attachments) == (("tax", f"method={NAME}"), ("run/In/r1/PC\\a.png", "C:\\b.png"))


def test_an_nunit_case_has_its_fixtures_properties_and_its_own_attachments():
    [case] = read(
        '<test-run><test-suite><properties><property name="_PID" value="7"/><property name="ac" value="2"/>'
        '</properties><test-case name="a" result="Inconclusive"><attachments><attachment><filePath>a.png</filePath>'
        "</attachment></attachments></test-case></test-suite></test-run>"
    )
    assert (case.outcome, case.properties, case.attachments) == ("skipped", ("ac=2",), ("a.png",))


def test_gos_real_events_show_subtests_a_failed_build_and_a_panic():
    cases = {case.name: case for case in read_report((OUTPUT / "go-all.json").read_bytes())}
    assert {word: sorted(name for name in cases if cases[name].outcome == word) for word in OUTCOMES} == {
        "passed": ["TestAdds", "TestAdds/with_tax", "TestFine"],
        "failed": ["TestBoom", "TestRounds", "TestRounds/up", "till/broken"],
        "skipped": ["TestAdds/later", "TestLater", "TestLater/a"],
    }
    assert "undefined: nope" in cases["till/broken"].message
    assert cases["TestRounds/up"].message == "a_test.go:3: got 3, want 4"
    assert cases["TestAdds"].properties == ("ac=US-CART-001:AC2",)


def test_a_benchmark_and_gos_own_notes_are_no_tests():
    assert outcomes("go: downloading till/tax v1.0.0\n" + go(("run", "BenchmarkAdds")) + GO_PASS) == ["passed"]


@pytest.mark.parametrize(
    ("counts", "times", "expected"),
    [
        ('tests="2" skipped="1"', (0.2, 0), ["passed", "skipped"]),
        ('tests="2" skipped="1"', (0.2, 0.1), ["skipped", "skipped"]),
        ('disabled="2"', (0.2, 0), ["skipped", "skipped"]),
        ('tests="3" skipped="1"', (0, 0), ["passed", "passed"]),
        ('tests="2" skipped="0"', (0, 0), ["passed", "passed"]),
    ],
)
def test_a_skip_that_only_the_suite_counts_is_no_pass(counts, times, expected):
    cases = "".join(f'<testcase classname="till" name="t{n}" time="{time}"/>' for n, time in enumerate(times))
    assert outcomes(f"<testsuite {counts}>{cases}</testsuite>") == expected
    assert outcomes(f"<testsuites {counts}><testsuite>{cases}</testsuite></testsuites>") == expected


def test_an_expected_failure_is_no_pass_and_its_neighbours_still_pass():
    data = (OUTPUT / "playwright-expected-failure.xml").read_bytes()
    assert outcomes(data) == outcomes(rewrite_report(data, str.upper)) == ["passed", "skipped", "passed", "skipped"]
    assert outcomes(data.replace(b'name="fail" value=""', b'name="fail" value="false"'))[1] == "passed"
    tests = [{"name": "a", "status": "passed", "rawStatus": word} for word in ("passed", "failed")]
    assert outcomes(json.dumps({"results": {"tests": tests, "summary": {"failed": 1}}})) == ["passed", "skipped"]
