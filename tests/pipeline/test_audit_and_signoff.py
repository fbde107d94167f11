"""Judging again, and deciding."""

import json
import time

import pytest

from harness import CARD, CRITERIA, GREEN_LOG, OPEN_RUN, RED_LOG, cite, contents, junit_xml


@pytest.fixture
def sealed(box):
    box.delivered()
    assert box.attest().code == 0
    return box


def rewrite(path, old, new):
    path.write_text(path.read_text().replace(old, new))


OUTGROWN = {
    "edited evidence": ("evidence-changed", lambda box: box.supply("evidence/run.log", GREEN_LOG + "\n")),
    "removed evidence": ("evidence-changed", lambda box: (box.folder() / OPEN_RUN / "evidence/run.log").unlink()),
    "reworded": ("criterion-changed", lambda box: box.spec([CRITERIA[0], "A second refund is paid"])),
    "added": ("not-proven", lambda box: box.spec([*CRITERIA, "Refunds are logged"])),
    "new mode": ("screenshot-required", lambda box: box.spec(front="evidence_mode: visual_ui\n")),
    "removed spec": ("no-criteria", lambda box: (box.folder() / "spec.md").unlink()),
    "claim taken back": ("not-proven", lambda box: rewrite(box.folder() / "ac-map.json", '"pass"', '"partial"')),
}


@pytest.mark.parametrize("how", OUTGROWN)
def test_an_outgrown_seal_is_refused_by_every_command(sealed, how):
    rule, change = OUTGROWN[how]
    sealed.run("approve", CARD)
    change(sealed)
    audit = sealed.ask("audit")
    assert (audit.code, audit.rules) == (1, {rule})
    (card,) = sealed.ask("cards").json["cards"]
    (listed,) = json.loads((sealed.build() / "data.json").read_text())["cards"]
    shared = sealed.ask("share", CARD, "-o", sealed.base / "a.html").json
    shown = sealed.ask("runs", "show", CARD).json
    assert {answer["verdict"] for answer in (card, listed, shared, shown)} == {"refused"}
    assert card["decision"] is None and shown["outgrown"]
    assert sealed.run("approve", CARD).code == 1 and sealed.run("runs", "wait", CARD).code == 1


def test_ticks_order_and_later_code_do_not_outgrow_a_seal(sealed):
    sealed.spec([f"**{CRITERIA[1]}**", CRITERIA[0]])
    rewrite(sealed.folder() / "spec.md", "[ ]", "[x]")
    sealed.commit("Other work", {"till.py": "BALANCE = 5\n"})
    assert sealed.run("audit").code == 0


def test_judging_again_never_lifts_a_refusal(box):
    box.delivered()
    box.spec(front="evidence_mode: visual_ui\n")
    box.attest()
    box.spec()
    assert box.ask("audit").rules == {"screenshot-required"}


def test_a_verdict_written_into_the_record_is_not_believed(box):
    box.delivered(log=RED_LOG)
    box.attest()
    record = box.folder() / OPEN_RUN / "review.json"
    for old, new in (('"refused"', '"pass"'), ('"fail"', '"pass"'), ('"failed": true', '"failed": false')):
        rewrite(record, old, new)
    assert box.ask("audit").rules == {"evidence-failed"}


def test_audit_answers_in_rolls_keys(box):
    box.delivered()
    box.claim([cite("evidence/run.log")], [cite("evidence/gone.log")])
    box.attest()
    box.card(card="FIX-2", front="screenshot_exempt: no page\n")
    box.card(card="FIX-3", status="✅ Done · evidence_debt")
    box.card(card="FIX-4", status="📋 Todo")
    answer = box.ask("audit")
    assert answer.code == 1
    assert answer.json["issues"] == [
        {"storyId": CARD, "missing": [f"{CARD}:AC2 evidence/gone.log"]},
        {"storyId": "FIX-2", "missing": ["report missing"]},
    ]
    assert [debt["storyId"] for debt in answer.json["debts"]] == ["FIX-3"]
    assert answer.json["exemptions"]["cards"] == [{"id": "FIX-2", "epic": "payments", "reason": "no page"}]
    assert [box.run("audit", card).code for card in ("FIX-3", "FIX-4", "FIX-5")] == [1, 1, 2]


def test_done_but_not_merged_is_a_fault_on_the_default_branch_only(sealed):
    sealed.git("switch", "--quiet", "-c", "work")
    sealed.commit(f"{CARD}: one more thing", {"more.py": "A = 1\n"})
    sealed.record("--ac", "1", "--ac", "2")
    sealed.claim()
    sealed.attest()
    on_branch = sealed.ask("audit")
    assert on_branch.code == 0 and "not-merged" in on_branch.err
    sealed.git("switch", "--quiet", "main")
    assert sealed.ask("audit").rules == {"not-merged", "code-changed"}
    sealed.git("merge", "--squash", "work")
    sealed.git("commit", "-m", f"{CARD}: refunds (#7)")
    assert sealed.run("audit").code == 0


def test_what_a_shallow_clone_lacks_is_no_fault(sealed):
    sealed.commit_all("Keep the evidence")
    sealed.git("clone", "--quiet", "--depth=1", sealed.root.as_uri(), sealed.base / "clone")
    assert sealed.run("-C", sealed.base / "clone", "audit").code == 0
    assert sealed.run("-C", sealed.base / "clone", "attest", CARD).code == 0


def test_a_decision_is_appended_outside_the_run_and_the_last_one_counts(sealed):
    run = contents(sealed.folder() / OPEN_RUN)
    site = sealed.build()
    rejected = sealed.run("reject", CARD, "--actor", "human", "--note", "too slow")
    assert rejected.code == 0 and "once it is committed" in rejected.out
    assert sealed.run("runs", "wait", CARD).code == 1
    assert sealed.run("approve", CARD).code == 0
    assert sealed.run("runs", "wait", CARD).code == 0
    decisions = sealed.ask("runs", "show", CARD, OPEN_RUN).json["signOffs"]
    assert [(d["decision"], d["actor"]) for d in decisions] == [("rejected", "human"), ("approved", "agent")]
    assert contents(sealed.folder() / OPEN_RUN) == run
    assert "too slow" in (site / f"cards/{CARD}.html").read_text()


def test_a_run_of_other_work_needs_a_new_decision(sealed):
    sealed.run("approve", CARD)
    sealed.commit(f"{CARD}: raise the limit", {f"refunds/{CARD}.py": "LIMIT = 2\n"})
    sealed.record("--ac", 1, "--ac", 2)
    assert sealed.attest().code == 0
    assert sealed.ask("runs", "wait", CARD, "--timeout", "0.3").error == "WAIT_TIMEOUT"
    assert sealed.ask("approve", CARD, "--run", OPEN_RUN).error == "RUN_SUPERSEDED"
    assert [run["decision"] for run in sealed.ask("runs", "list").json["runs"]] == [None, "approved"]


def test_waiting_ends_with_the_decision(sealed):
    with sealed.start("runs", "wait", CARD, "--json") as waiting:
        time.sleep(0.5)
        assert waiting.poll() is None
        sealed.run("approve", CARD)
        out, _ = waiting.communicate(timeout=60)
    assert (waiting.returncode, json.loads(out)["decision"]) == (0, "approved")


def test_only_a_sealed_run_can_be_decided_on(box):
    box.delivered()
    assert box.ask("approve", CARD).error == "RUN_NOT_FOUND"
    box.supply(f"{CARD}-report.html", "<p>PASS</p>")
    assert box.ask("reject", CARD).error == "RUN_NOT_FOUND"


def test_the_projects_own_ignore_rules_do_not_fail_a_clone(box):
    box.commit("Ignore what tests leave", {".gitignore": "*.log\nr.xml\n"})
    box.delivered()
    made = box.write(box.base / "made.xml", junit_xml({f"pays {CARD}:AC1": "passed"}))
    box.run("record", CARD, "--junit", "r.xml", "--", "cp", made, "r.xml")
    assert box.attest().code == 0
    box.commit_all("Keep the evidence")
    box.git("clone", "--quiet", ".", box.base / "clone")
    assert box.run("-C", box.base / "clone", "audit").code == 0
    assert not list((box.base / "clone").rglob("*.log"))


def test_lost_evidence_is_noticed_where_git_ignores_all_of_roll(box):
    box.commit("Keep roll's files local", {".gitignore": ".roll/\n"})
    box.delivered()
    box.attest()
    (box.folder() / OPEN_RUN / "evidence/run.log").unlink()
    assert box.ask("audit").rules == {"evidence-changed"}
