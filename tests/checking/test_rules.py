"""The judge's rules, one line each, with no file and no repository."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from proofbook.checking.branch import PERSONS_BRANCH_CAUSES
from proofbook.checking.findings import WORDING, finding
from proofbook.checking.judge import judge
from proofbook.checking.proofs import UNKNOWN_FILES, JudgeInput
from proofbook.model.cards import Criterion, Expectation, Spec
from proofbook.model.change import Change, FileChange
from proofbook.model.evidence import Citation, Claim, Examined, Exhibit, FailedTest, Failures, Recording, UnshownTest
from proofbook.model.tests import UNCLEAR, Case, Summary, Tally

CRITERION = Criterion("FIX-1:AC1", 1, "It pays", "words")
SPEC = Spec(Path("spec.md"), "", "", "", (CRITERION,), promises_criteria=True)
PASSED = Summary("pytest", "1 passed", failed=False, proves=True)
GOOD, BAD, SKIPPED = Case("good", "passed"), Case("bad", "failed"), Case("later", "skipped")


def log(path="file", **more):
    return Examined(Exhibit(path, "log", **{"summary": PASSED, **more}))


def report(*cases, **more):
    return Examined(Exhibit("file", "report", tally=Tally.of(cases), **more), cases)


def given(file=None, *, cite=None, claim=None, spec=None, command=None, **more):
    """One criterion, claimed as a pass on one file. With `command`, that file is a recording's."""
    file, recordings = file or log(), []
    if command is not None:
        own = {"log": "other", "reports": ("file",)} if file.exhibit.tally else {"log": "file"}
        recordings = [Recording("r", ("check",), "", None, **{"exit_code": 0, **own, **command})]
        file = replace(file, exhibit=replace(file.exhibit, recording="r"))
    citation = Citation(**{"path": "file", **(cite or {})})
    claims = [Claim(**{"ac": "FIX-1:AC1", "status": "pass", "evidence": (citation,), **(claim or {})})]
    facts = {"spec": replace(SPEC, **(spec or {})), "claims": claims, "files": {"file": file}, "recordings": recordings}
    return JudgeInput(card="FIX-1", epic="e", **{**facts, **more})


def worded(text):
    return {"criteria": (replace(CRITERION, text=text),)}


PASSES = {
    "a runner's log": given(),
    "a report": given(report(GOOD, SKIPPED)),
    "one test of a supplied report": given(report(GOOD, BAD), cite={"tests": ("good",)}),
    "a picture": given(Examined(Exhibit("file", "picture"))),
    "a recorded command": given(log(summary=None), command={}),
    "an expected exit code": given(log(summary=None), command={"exit_code": 3, "expected_exit": 3}),
    "a command that roll captured": given(log(summary=None, command="check", exit_code=0)),
    "a failure that was run again": given(
        report(GOOD, BAD), cite={"tests": ("good",)}, command={"exit_code": 1, "failed_tests": ("bad",), "mended": True}
    ),
    "old evidence with a reason": given(log(outdated_by=("a.py",)), claim={"reason": "a comment", "by_person": True}),
    "a commit, for readonly": given(
        cite={"path": "", "commit": "abc"}, claim={"status": "readonly"}, commits=frozenset({"abc"})
    ),
}
FAULTS = ("absent", "empty", "corrupt", "bad-picture", "too-large", "outside", "not-evidence", "file-list", "changed")
ONE_GOOD = {"tests": ("good",)}
# cause -> what the judge is given, and the status that it leaves
REFUSALS = {
    "no-spec": (replace(given(), spec=None), None),
    "unreadable-criteria": (given(spec={"criteria": ()}), None),
    "unread-requirement": (given(spec={"criteria": (), "unread_line": 9}), None),
    "doubtful-criterion": (given(spec={"criteria": (), "doubtful_line": 9}), None),
    "missing": (given(claims=[]), "missing"),
    "needs-confirmation": (given(claim={"status": "needs-confirmation"}), "needs-confirmation"),
    "not-positive": (given(claim={"status": "partial"}), "partial"),
    "no-evidence": (given(cite={"path": "", "url": "https://ci.invalid"}), "claimed"),
    "empty-proof": (given(cite={"cannot_fail": "test_nothing"}), "claimed"),
    "attachment": (given(log(summary=None)), "claimed"),
    **{fault: (given(log(fault=fault)), "claimed") for fault in FAULTS},
    "not-a-picture": (given(cite={"kind": "screenshot"}), "claimed"),
    "nothing-passed": (given(report(SKIPPED)), "claimed"),
    "test-absent": (given(report(GOOD), cite={"tests": ("other",)}), "claimed"),
    "test-skipped": (given(report(GOOD, SKIPPED), cite={"tests": ("later",)}), "claimed"),
    "report-not-written": (given(command={"missing_reports": ("r.xml",)}), "claimed"),
    "report-broken": (given(report(GOOD), command={"broken_reports": ("b.xml",)}), "claimed"),
    "test-failed": (given(report(GOOD, BAD), command={}), "fail"),
    "supplied-test-failed": (given(report(GOOD, BAD)), "fail"),
    "supplied-log-failed": (given(log(summary=replace(PASSED, failed=True))), "fail"),
    "other-file-failed": (given(files={"file": log(), "red": log(path="red", unanswered=("",))}), "pass"),
    "other-file-damaged": (
        given(files={"file": log(), "cut": log(path="cut", fault="empty", unanswered=("",))}),
        "pass",
    ),
    "fewer-tests": (given(command={"open_failures": (Failures("old", "", (), ran=2),)}), "pass"),
    "log-failed": (given(log(failure="1 failed"), command={}), "fail"),
    "capture-failed": (given(log(command="check", exit_code=2)), "fail"),
    "command-failed": (given(report(GOOD), cite=ONE_GOOD, command={"exit_code": 1}), "fail"),
    "command-interrupted": (given(command={"exit_code": None}), "fail"),
    "other-tests-failed": (given(report(GOOD, BAD), cite=ONE_GOOD, command={"failed_tests": ("bad",)}), "pass"),
    "other-command-failed": (given(recordings=[Recording("r", ("check",), "", None, "", asked=("r.xml",))]), "pass"),
    "unreported-failure": (given(report(GOOD), command={"unreported": "1 failed"}), "fail"),
    "other-test-left-out": (
        given(command={"open_failures": (Failures("old", "", (FailedTest("bad", is_owed=True),)),)}),
        "pass",
    ),
    "failed-test-removed": (
        given(command={"open_failures": (Failures("old", "", (FailedTest("bad", is_own=True),)),)}),
        "pass",
    ),
    "test-left-out": (given(command={"unshown": (UnshownTest("a", CRITERION.hash, "left-out"),)}), "claimed"),
    "test-switched-off": (given(command={"unshown": (UnshownTest("a", CRITERION.hash, "skipped"),)}), "claimed"),
    "test-unclear": (given(report(replace(SKIPPED, message=UNCLEAR)), cite={"tests": ("later",)}), "claimed"),
    "criterion-changed": (given(claim={"criterion": "older words"}), "stale"),
    "recording-stale": (given(log(outdated_by=("a.py",)), command={}), "stale"),
    "code-changed": (given(log(outdated_by=("a.py",))), "stale"),
    "code-unknown": (given(log(outdated_by=UNKNOWN_FILES)), "stale"),
    "screenshot-mode": (given(spec={"mode": "visual_ui"}), "pass"),
    "screenshot-deliverable_url": (given(spec={"deliverable_urls": ("/till",)}), "pass"),
    "screenshot-physical_terminal": (given(spec={"physical_terminal": ""}), "pass"),
    "screenshot-marked": (given(spec=worded("It pays [visual-evidence]")), "pass"),
    "screenshot-wording": (given(spec=worded("A screenshot shows it")), "pass"),
    "screenshot-surface": (given(change=Change(files=(FileChange("till.css", "added"),))), "pass"),
    "mode-tests": (given(Examined(Exhibit("file", "picture")), spec={"mode": "data_state"}), "pass"),
    "mode-document": (given(spec={"mode": "docs_content"}), "pass"),
    "unverified-command": (given(spec={"deliverable_commands": ("till --check",)}), "pass"),
    "unverified-criterion": (given(spec={"expectations": (Expectation("command", "till", (1,)),)}), "claimed"),
    "manual": (given(spec={"expectations": (Expectation("owner-attested", "", (1,)),)}, claims=[]), "claimed"),
    "manual-linked": (given(cite={"kind": "manual", "path": "", "label": "Try it"}), "claimed"),
    "manual-card": (given(spec={"expectations": (Expectation("manual", "a look"),)}), "pass"),
    "stale-accepted": (given(log(outdated_by=("a.py",)), claim={"reason": "a comment"}), "pass"),
    "regressed": (given(from_branch=[finding("regressed", "FIX-1", CRITERION, tests="a", earlier="FIX-1")]), "fail"),
    "orphan-row": (given(claims=[*given().claims, Claim("FIX-1:AC9", "pass")]), "pass"),
    "duplicate-row": (given(claims=[*given().claims] * 2), "pass"),
}


@pytest.mark.parametrize("evidence", PASSES)
def test_what_passes(evidence):
    judgement = judge(PASSES[evidence])
    assert (judgement.verdict, judgement.findings) == ("pass", ())


@pytest.mark.parametrize("mark", ["[manual]", "(Manual)", "**[MANUAL]**", "\\[manual\\]", "（manual）"])
def test_a_criterion_is_manual_however_its_mark_is_typed(mark):
    assert judge(given(spec=worded(f"It pays {mark}"))).awaits_person


@pytest.mark.parametrize("text", ["The manual is printed", "See the [manual](docs/manual.md)", "It is (manually) set"])
def test_the_word_alone_is_no_mark(text):
    assert judge(given(spec=worded(text))).verdict == "pass"


@pytest.mark.parametrize("cause", REFUSALS)
def test_each_cause_alone_refuses_the_card_and_leaves_its_status(cause):
    facts, status = REFUSALS[cause]
    judgement = judge(facts)
    assert (judgement.verdict, [finding.cause for finding in judgement.findings]) == ("refused", [cause])
    assert [ruling.status for ruling in judgement.criteria] == ([status] if status else [])


def test_the_table_has_every_cause_but_those_that_the_judge_does_not_raise():
    of_commands = {"unattested", "unsealed", "unreadable", "backlog", "suite-failed", "reports-outdated"}
    after_the_seal = {"not-merged", "work-lost", "failed-since", "rejected"}
    assert WORDING.keys() - REFUSALS.keys() == {*of_commands, *after_the_seal, *PERSONS_BRANCH_CAUSES}
