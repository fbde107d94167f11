"""Each rule of the verdict, through `attest`."""

import json
import os

import pytest

from harness import CARD, CRITERIA, GREEN_LOG, OPEN_RUN, RED_LOG, cite, junit_xml, png

LOG = cite("evidence/run.log")


def judged(box, *second):
    """The answer when the first criterion is proven and the second cites these items."""
    box.claim([LOG], list(second))
    return box.attest()


def causes(answer):
    record = json.loads(open_record(answer))
    return [finding["cause"] for finding in record["judgement"]["findings"]]


def open_record(answer):
    with open(os.path.join(os.path.dirname(answer.json["page"]), "review.json"), encoding="utf-8") as record:
        return record.read()


def test_a_proven_card_passes_and_the_terminal_says_so(box):
    box.delivered()
    answer = box.run("attest", CARD.lower())
    assert answer.code == 0
    assert answer.out.startswith(f"✓ pass  {CARD}")
    assert f"AC2  ✓ pass  {CRITERIA[1]}" in answer.out
    assert "2 passed, 0 failed" in answer.out


def test_the_terminal_gives_each_finding_with_its_fix(box):
    box.delivered(log=RED_LOG)
    answer = box.run("attest", CARD)
    assert answer.code == 1
    assert "AC1 evidence-failed: `evidence/run.log` shows a failure" in answer.out
    assert "fix: Fix what failed" in answer.out


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("a.log", "", "claimed", "empty"),
        ("a.log", "\ufeff \r\n", "claimed", "empty"),
        ("a.log", RED_LOG, "fail", "supplied-log-failed"),
        ("a.log", RED_LOG + "shutting down\n" * 200_000, "fail", "supplied-log-failed"),
        ("a.log", RED_LOG.replace(" ", "\xa0"), "fail", "supplied-log-failed"),
        ("a.log", GREEN_LOG + RED_LOG, "fail", "supplied-log-failed"),
        ("a.log", RED_LOG.encode("utf-16"), "fail", "supplied-log-failed"),
        ("a.log", "===== 3 skipped in 0.01s =====\n", "claimed", "nothing-passed"),
        ("a.log", "ok\0\n" + RED_LOG, "fail", "supplied-log-failed"),
        (
            "a.txt",
            '{"ts":"2025-05-06T07:08:09Z","command":["npm","test"],"exitCode":1}\n',
            "fail",
            "supplied-log-failed",
        ),
        ("a.cast", '{"version": 2}\n' + json.dumps([0.5, "o", RED_LOG]), "fail", "supplied-log-failed"),
        ("a.log", "/usr/bin/python3: No module named pytest\n", "claimed", "nothing-passed"),
        ("a.log", "sh: 1: vitest: not found\n", "claimed", "nothing-passed"),
        ("a.log", 'Traceback:\n  File "a.py", line 1\nKeyError: 1\n', "claimed", "nothing-passed"),
        ("a.txt", junit_xml({"test_a": "passed", "test_b": "error"}), "fail", "supplied-test-failed"),
        ("a.xml", junit_xml({"test_a": "skipped"}), "claimed", "nothing-passed"),
        ("a.xml", junit_xml({}), "claimed", "nothing-passed"),
        ("a.xml", junit_xml({"test_a": "passed"})[:-5], "claimed", "corrupt"),
        ("a.png", png()[:200], "claimed", "bad-picture"),
        ("a.png", "a picture of the till", "claimed", "corrupt"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
def test_a_file_that_shows_no_pass_lowers_its_row(box, name, content, status, cause):
    box.delivered()
    box.supply(f"evidence/{name}", content)
    answer = judged(box, LOG, cite(f"evidence/{name}"))
    assert (answer.code, answer.statuses, causes(answer)) == (1, ["pass", status], [cause])


@pytest.mark.parametrize("content", [RED_LOG + GREEN_LOG, b"caf\xe9\n" + GREEN_LOG.encode()])
def test_a_supplied_logs_last_run_counts(box, content):
    box.delivered()
    box.supply("evidence/other", content)
    assert judged(box, cite("evidence/other")).statuses == ["pass", "pass"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("evidence/nowhere.log", "absent"),
        ("evidence", "absent"),
        ("evidence/\0", "absent"),
        ("evidence/" + "x" * 5000, "absent"),
        ("../spec.md", "not-evidence"),
        ("ac-map.json", "not-evidence"),
        ("evidence/spec-copy.txt", "not-evidence"),
        ("index.html", "not-evidence"),
        ("evidence/link.log", "outside"),
        ("../../../../../private.log", "outside"),
        ("../../FIX-2/notes.log", "outside"),
    ],
    ids=lambda value: value[:30].replace("\0", ""),
)
def test_only_the_cards_own_evidence_is_read(box, path, cause):
    box.delivered()
    private = box.write("private.log", "elsewhere-marker\n" + GREEN_LOG)
    box.write(box.folder("FIX-2") / "notes.log", private.read_text())
    box.write(box.folder() / "index.html", GREEN_LOG)
    box.supply("evidence/spec-copy.txt", (box.folder() / "spec.md").read_text())
    (box.folder() / OPEN_RUN / "evidence/link.log").symlink_to(private)
    answer = judged(box, cite(path))
    assert (answer.statuses, causes(answer)) == (["pass", "claimed"], [cause])
    assert "elsewhere-marker" not in answer.page


@pytest.mark.parametrize(
    "path", ["../evidence/c.log", "evidence/c.log", "./evidence/c.log", "evidence\\c.log", "{card}/evidence/c.log"]
)
def test_a_file_of_the_cards_folder_is_found_and_carried_in(box, path):
    box.delivered()
    box.write(box.folder() / "evidence/c.log", GREEN_LOG)
    assert judged(box, cite(path.format(card=box.folder()))).code == 0
    assert (box.folder() / OPEN_RUN / "evidence/c.log").read_text() == GREEN_LOG


def test_two_files_of_one_name_stay_two(box):
    box.delivered()
    box.write(box.folder() / "evidence/run.log", RED_LOG)
    assert judged(box, cite("../evidence/run.log")).statuses == ["pass", "fail"]
    assert (box.folder() / OPEN_RUN / "evidence/run.log").read_text() == GREEN_LOG


@pytest.mark.parametrize(
    "item",
    [
        {"kind": "test-pass", "label": "all green"},
        {"kind": "ci", "href": "https://ci.example.invalid/1"},
        {"kind": "screenshot", "label": "trust me"},
        {"kind": "screenshot", "href": "https://example.invalid/a.png"},
        {"kind": "commit", "commit": "0123456789abcdef"},
    ],
)
def test_a_label_or_link_is_not_evidence(box, item):
    box.delivered()
    answer = judged(box, item)
    assert (answer.statuses, answer.rules) == (["pass", "claimed"], {"no-evidence"})


@pytest.mark.parametrize(
    ("status", "commit", "judged_as"),
    [("readonly", "{}", "readonly"), ("pass", "{}", "claimed"), ("readonly", "main", "claimed")],
)
def test_a_commit_is_enough_for_readonly_only(box, status, commit, judged_as):
    box.delivered()
    item = {"kind": "commit", "commit": commit.format(box.git("rev-parse", "--short", "HEAD"))}
    box.claim([item], [item], status=status)
    assert box.attest().statuses == [judged_as] * 2


@pytest.mark.parametrize("status", ["partial", "blocked", "claimed", "fail", "missing", "needs-confirmation"])
def test_good_evidence_never_raises_a_row(box, status):
    box.delivered()
    box.claim([LOG], [LOG], status=status)
    answer = box.attest()
    assert (answer.code, answer.statuses, answer.rules) == (1, [status] * 2, {"not-proven"})


def test_a_status_that_we_do_not_know_is_a_mere_claim(box):
    box.delivered()
    box.claim([LOG], [LOG], status="looks good")
    assert box.attest().statuses == ["claimed"] * 2


@pytest.mark.parametrize(
    ("tests", "status"),
    [
        (["test_ok"], "pass"),
        (["tests/test_refund.py::test_ok"], "pass"),
        (["test_each[1]"], "pass"),
        (["test_each"], "fail"),
        (["test_ok", "test_later"], "claimed"),
        (["test_o"], "claimed"),
    ],
)
def test_a_row_is_judged_by_the_tests_that_it_names(box, tests, status):
    box.delivered()
    outcomes = {"test_ok": "passed", "test_each[1]": "passed", "test_each[2]": "failure", "test_later": "skipped"}
    box.supply("evidence/r.xml", junit_xml(outcomes))
    assert judged(box, cite("evidence/r.xml", tests=tests)).statuses[1] == status


def test_a_ctrf_report_is_known_by_its_content(box):
    box.delivered()
    tests = [
        {"name": "declines", "status": "failed", "duration": 3},
        {"name": "pays", "status": "passed", "duration": 1},
    ]
    box.supply(
        "evidence/out", json.dumps({"reportFormat": "CTRF", "specVersion": "0.0.0", "results": {"tests": tests}})
    )
    box.claim([cite("evidence/out", tests=["pays"])], [cite("evidence/out")])
    answer = box.attest()
    assert (answer.statuses, answer.json["tests"]) == (["pass", "fail"], {"passed": 1, "failed": 1, "skipped": 0})


def test_a_reproduction_neither_fails_nor_proves(box):
    box.delivered()
    box.supply("evidence/bug.log", RED_LOG)
    bug = cite("evidence/bug.log", expect="failure")
    box.claim([bug, LOG], [bug])
    answer = box.attest()
    assert (answer.statuses, answer.rules) == (["pass", "claimed"], {"no-evidence"})


def test_a_row_that_names_no_criterion_or_a_taken_one_refuses_the_card(box):
    box.delivered()
    rows = box.rows()
    for extra, status in (({**rows[0], "ac": "FIX-9:AC1"}, "pass"), ({**rows[0], "status": "fail"}, "fail")):
        box.write(box.folder() / "ac-map.json", json.dumps([extra, *rows]))
        answer = box.attest()
        assert (answer.code, answer.statuses[0]) == (1, status)
        assert "orphan-row" in answer.rules
        assert len(box.rows()) == 3


@pytest.mark.parametrize("name", ["AC2", "ac-2", "2", 2, f"{CARD.lower()}:ac2", f"{CARD} AC2", CRITERIA[1]])
def test_a_row_may_name_its_criterion_as_people_do(box, name):
    box.delivered()
    first, second = box.rows()
    rows = [{**second, "ac": name, "status": " PASS "}, first]
    box.write(box.folder() / "ac-map.json", "\ufeff" + json.dumps(rows, indent=1).replace("\n", "\r\n"))
    assert box.attest().statuses == ["pass", "pass"]


@pytest.mark.parametrize(
    "text",
    ["[{,]", "{}", "[1]", '[{"status": "pass"}]', '[{"ac": "1", "status": "fail", "status": "pass"}]', "[" * 9999],
)
def test_a_map_that_does_not_parse_stops_everything_and_stays(box, text):
    box.delivered()
    path = box.write(box.folder() / "ac-map.json", text)
    answer = box.attest()
    assert (answer.error, path.read_text()) == ("MAP_INVALID", text)
    assert len(answer.err.splitlines()) == 1 and "ac-map.json" in answer.err
    assert not list(box.folder().rglob("*.html"))


def test_a_map_in_conflict_is_said_to_be(box):
    box.delivered()
    box.write(box.folder() / "ac-map.json", "[\n<<<<<<< HEAD\n{}\n=======\n>>>>>>> main\n]")
    assert "conflict markers" in box.attest().err


def test_a_card_needs_no_proof_only_if_its_spec_promises_none(box):
    box.card()
    box.write(box.folder() / "spec.md", "# Tidy up\n\nRename a folder.\n")
    answer = box.attest()
    assert (answer.code, answer.json["verdict"]) == (0, "not-required")
    assert not (box.folder() / "ac-map.json").exists()
    box.write(box.folder() / "ac-map.json", "[]")
    assert box.attest().rules == {"no-criteria"}


def test_a_card_without_a_spec_is_refused(box):
    box.card()
    (box.folder() / "spec.md").unlink()
    assert causes(box.attest()) == ["no-spec"]


@pytest.mark.parametrize(("gate", "code"), [("hard", 1), ("soft", 0)])
def test_either_gate_keeps_the_verdict_and_raises_an_alert(box, gate, code):
    box.delivered(log=RED_LOG)
    box.write(".roll/policy.yaml", f"loop_safety:\n  attest_gate: {gate}\n")
    answer = box.attest()
    assert (answer.code, answer.json["verdict"]) == (code, "refused")
    (alerts,) = box.roll.glob("loop/ALERT-*.md")
    assert f"attest gate ({gate}): {CARD} is refused (evidence-failed)" in alerts.read_text()


def test_a_chinese_page_gives_findings_and_the_drafters_reasons_in_chinese(box):
    box.card()
    box.record("--ac", "1")
    page = box.attest("--lang", "zh").page
    assert "为这条标准而录制" in page and "没有证据能证明这条标准" in page and "Recorded for" not in page
