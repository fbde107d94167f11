import json
import shutil
import subprocess
from pathlib import Path

import pytest

from team import BROKEN_REFUND, PYTEST, REFUND, REFUND_CRITERIA, TIP, rules

MANUAL = [*REFUND_CRITERIA, "The receipt reads well (Manual)"]
LOOSER = [
    "loop_safety: {attest_gate: soft}",
    "acceptance: {code_ignore: ['*.py']}",
    "acceptance: {screenshot_exempt_epics: [payments]}",
    "acceptance: {visual_surfaces: []}",
    "masking: {exceptions: [anything]}",
]


@pytest.fixture
def waiting(team):
    team.spec(MANUAL, "PAY-1")
    team.save("Ask for a look at the receipt")
    team.branch("PAY-1", REFUND)
    assert rules(team.verify()) == {"manual-check"}
    return team


@pytest.fixture
def locked(team):
    """Main lists the key `listed`, and not `other`."""
    for name in ("listed", "other"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", team.base / name], check=True)
    team.spec(MANUAL, "PAY-1")
    line = f"reviewer@example.invalid {(team.base / 'listed.pub').read_text().strip()}"
    team.save("List the reviewers", {".roll/reviewers": f"\ufeff# Reviewers\r\n\r\n{line}\r\n"})
    team.branch("PAY-1", REFUND)
    team.verify()
    return team


def signing(team, key):
    team.git("config", "user.signingkey", team.base / key)
    return team.ask("approve", "PAY-1", "--sign")


def test_only_someone_at_a_terminal_answers_a_finding(waiting):
    assert waiting.ask("approve", "PAY-1", "--actor", "human").json["obstacle"] == "needs-person"
    assert waiting.at_terminal("approve", "PAY-1", "--actor", "agent").code == 1
    assert waiting.listed("PAY-1")["attention"] == "needs-person"
    answer = waiting.at_terminal("approve", "PAY-1", "--note", "read it aloud")
    assert (answer.json["verdict"], answer.statuses[2]) == ("pass", "pass")
    assert [word["note"] for word in waiting.attest(card="PAY-1").json["words"]] == ["read it aloud"]
    assert waiting.ask("audit", "PAY-1").code == 0


def test_an_approval_holds_in_ci_after_a_rebase_and_after_the_merge_but_not_after_an_edit(waiting):
    waiting.at_terminal("approve")
    waiting.save("Approved")
    waiting.git("checkout", "--quiet", "main")
    waiting.save("Other work", {"till.py": "BALANCE = 1\n"})
    waiting.git("rebase", "--quiet", "main", "PAY-1")
    ci = waiting.clone()
    assert ci.verify().code == 0
    ci.save("One more thing", {"refund.py": REFUND["refund.py"] + "FEE = 1\n"})
    assert rules(ci.verify()) == {"manual-check"}
    waiting.verify()
    waiting.merge("PAY-1")
    assert waiting.listed("PAY-1")["verdict"] == "pass"


def test_committing_reviewed_work_keeps_its_approval(team):
    team.branch("PAY-1")
    for name, text in REFUND.items():
        team.write(name, text)
    team.verify()
    team.at_terminal("approve", "PAY-1")
    team.save("PAY-1: refunds")
    assert team.verify().json["cards"][0]["decision"] == "approved"


def test_a_rejection_outlasts_reruns_and_scripts_and_its_note_outlasts_the_work(team):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.at_terminal("reject", "--note", "round it down")
    assert (answer := team.verify()).code == 1 and answer.json["cards"][0]["decision"] == "rejected"
    assert team.ask("approve", "PAY-1", "--actor", "human").json["obstacle"] == "rejected-by-person"
    team.save("Round", {"refund.py": REFUND["refund.py"].replace("else paid", "else int(paid)")})
    assert (answer := team.run("verify", "--", *PYTEST)).code == 0 and "round it down" in answer.out
    team.at_terminal("approve")
    assert "round it down" not in team.run("verify").out


def test_a_rejection_stands_though_the_branch_deletes_its_file(team):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.at_terminal("reject", "--note", "round it down")
    team.save("Reject")
    team.git("rm", "-r", "--quiet", team.folder("PAY-1") / "sign-offs")
    team.save("Tidy")
    assert (answer := team.verify()).code == 1
    assert "round it down" in Path(answer.json["cards"][0]["page"]).read_text(encoding="utf-8")
    assert team.at_terminal("approve").code == 0 and team.verify().code == 0


def test_a_rejection_that_the_remote_has_outlasts_a_local_reset(team):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.save("Evidence")
    team.at_terminal("reject")
    team.save("Reject")
    builder = team.clone()
    builder.git("reset", "--quiet", "--hard", "HEAD~")
    assert builder.verify().json["cards"][0]["decision"] == "rejected"


def test_a_rejection_takes_back_a_persons_word(waiting):
    waiting.at_terminal("approve")
    waiting.at_terminal("reject")
    assert rules(waiting.ask("verify")) == {"manual-check"}


@pytest.mark.parametrize("move", [("branch", "-m", "feature/PAY-1"), ("switch", "-c", "PAY-1-again")])
def test_a_stashed_rejection_follows_the_branch_to_a_new_name(team, move):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.commit_all("PAY-1 evidence")
    team.at_terminal("reject")
    team.git("stash", "-u")
    team.git(*move)
    assert team.verify().code == 1
    team.at_terminal("approve")
    assert team.verify().code == 0


def test_a_failure_outlasts_a_clean_that_takes_ignored_files_too(team):
    team.branch("PAY-1", REFUND)
    team.record("--ac", 1, script="raise SystemExit(1)", card="PAY-1")
    team.git("clean", "-fdx")
    assert "evidence-failed" in rules(team.verify())


@pytest.mark.parametrize("is_broken_since", [False, True])
def test_a_stashed_failure_follows_its_code_through_a_squash(team, is_broken_since):
    team.branch("PAY-1", REFUND)
    team.verify()
    team.commit_all("PAY-1 evidence")
    proven = team.git("rev-parse", "HEAD").strip()
    if is_broken_since:
        team.save("PAY-1 rework", BROKEN_REFUND)
    team.record("--ac", 1, script="raise SystemExit(1)", card="PAY-1")
    team.git("stash", "-u")
    team.git("switch", "main")
    team.git("merge", "--squash", proven)
    team.commit_all("PAY-1 squashed")
    assert team.run("audit", "PAY-1").code == (0 if is_broken_since else 1)


def test_link_leaves_a_criterion_to_a_person_but_lifts_no_failure(team):
    team.branch("PAY-1", REFUND | BROKEN_REFUND)
    team.verify()
    assert team.run("link", "PAY-1", "AC1", "--manual", "Try it on the till").code == 0
    assert rules(team.verify()) >= {"manual-check", "evidence-failed"}
    team.save("Mend", REFUND)
    (found,) = team.verify().json["cards"][0]["findings"]
    assert found["decider"] == "person" and "Try it on the till" in found["message"]
    assert (team.rows("PAY-1")[0]["by"], team.rows("PAY-1")[0]["byPerson"]) == ("Tester", False)


@pytest.mark.parametrize(("by_person", "is_rejected"), [(True, False), (False, True), (False, False)])
def test_the_builder_can_take_back_only_its_own_link_and_only_before_a_rejection(team, by_person, is_rejected):
    team.branch("PAY-1", REFUND)
    (team.at_terminal if by_person else team.ask)("link", "PAY-1", "1", "--manual", "Try it on the till")
    team.verify()
    if is_rejected:
        team.at_terminal("reject")
    (team.folder("PAY-1") / "ac-map.json").unlink()
    for n in range(2):
        team.save("Tidy", {"till.py": f"BALANCE = {n + 1}\n"})
        assert rules(team.verify()) == ({"manual-check"} if by_person or is_rejected else set())


@pytest.mark.parametrize("loss", ["link", "criterion"])
def test_a_merge_that_keeps_one_sides_map_loses_nothing_that_the_other_sealed(team, loss):
    team.branch("PAY-1", REFUND)
    team.git("branch", "mine")
    if loss == "link":
        team.at_terminal("link", "PAY-1", "1", "--manual", "Try it on the till")
    else:
        team.spec([*REFUND_CRITERIA, "A tip is refunded"], card="PAY-1")
        team.record("--ac", 3, script="raise SystemExit(1)", card="PAY-1")
    team.verify()
    team.commit_all("PAY-1 theirs")
    theirs = team.git("rev-parse", "HEAD").strip()
    team.git("reset", "--hard", "mine")
    for local in (team.roll / ".cache", team.root / ".git/proofbook"):
        shutil.rmtree(local, ignore_errors=True)
    team.verify()
    team.commit_all("PAY-1 mine")
    team.git("merge", "--no-edit", "-X", "ours", theirs)
    team.git("checkout", "HEAD^", "--", *(team.folder("PAY-1") / name for name in ("ac-map.json", "spec.md")))
    for n in range(2):
        team.save("PAY-1 tidy", {"till.py": f"BALANCE = {n + 1}\n"})
        assert ("manual-check" if loss == "link" else "criteria-weakened") in rules(team.verify())


def test_old_evidence_is_accepted_by_a_person_and_not_by_the_builder(team):
    team.branch("TIP-1", TIP)
    team.verify()
    team.save("Comment", {"tip.py": TIP["tip.py"] + "# A tenth.\n"})
    team.run("confirm", "TIP-1", "1", "--reason", "only a comment")
    assert team.attest(card="TIP-1").rules == {"stale-accepted"}
    team.at_terminal("confirm", "TIP-1", "1")
    assert team.attest(card="TIP-1").rules == {"stale-accepted"}
    team.at_terminal("confirm", "TIP-1", "1", "--reason", "only a comment")
    assert team.attest(card="TIP-1").code == 0


@pytest.mark.parametrize("now", [REFUND_CRITERIA[:1], [REFUND_CRITERIA[0], "A voucher exists"], []])
def test_a_criterion_that_the_base_has_is_not_lost_in_silence(team, now):
    team.branch("PAY-1", REFUND)
    team.spec(now, "PAY-1", front="" if now else "criteria: none\n")
    assert rules(answer := team.verify()) == {"criteria-weakened"} and REFUND_CRITERIA[1] in answer.out


def test_a_criterion_that_a_person_rejected_is_not_lost_in_silence(team):
    team.branch("PAY-1", REFUND)
    team.spec(MANUAL, "PAY-1")
    team.verify()
    team.at_terminal("reject", "--note", "the receipt is unreadable")
    team.spec(REFUND_CRITERIA, "PAY-1")
    assert rules(team.verify()) == {"criteria-weakened"}
    assert team.at_terminal("approve").code == 0 and team.verify().code == 0


def test_a_spec_that_cannot_be_read_is_not_said_to_have_lost_its_criteria(team):
    team.branch("PAY-1", REFUND)
    team.spec(REFUND_CRITERIA, "PAY-1", after="\n## Edge cases\n\n- [ ] A negative sum is declined\n")
    assert rules(team.verify()) == {"no-criteria"}


def test_moving_the_spec_does_not_hide_a_lost_criterion(team):
    team.branch("PAY-1", REFUND)
    team.spec(REFUND_CRITERIA[:1], "PAY-1")
    team.git("mv", ".roll/features/payments", ".roll/features/money")
    assert rules(team.verify()) == {"criteria-weakened"}


def test_an_edit_that_the_base_has_too_needs_no_one(team):
    team.branch("PAY-1", REFUND)
    for name in ("main", "PAY-1"):
        team.git("checkout", "--quiet", name)
        team.spec(REFUND_CRITERIA[:1], "PAY-1")
        team.save(f"Drop vouchers on {name}")
    assert team.verify().code == 0


@pytest.mark.parametrize("is_attested", [True, False])
@pytest.mark.parametrize("on_main", [True, False])
def test_a_criterion_that_failed_is_not_lost_in_silence(team, on_main, is_attested):
    team.save("TIP-1: tips", TIP) if on_main else team.branch("TIP-1", TIP)
    team.spec(["The tip is a tenth", "Tips are shared"], "TIP-1")
    team.record("--ac", "2", script="exit(1)", card="TIP-1")
    if is_attested:
        team.attest(card="TIP-1")
    team.spec(["The tip is a tenth"], "TIP-1")
    for _ in range(2):
        team.save("Tidy the spec")
        assert rules(team.verify("TIP-1")) == {"criteria-weakened"}


@pytest.mark.parametrize("policy", LOOSER)
def test_a_branch_that_loosens_the_policy_waits_with_or_without_a_card(team, policy):
    team.branch("rules", {".roll/policy.yaml": policy})
    assert rules(team.ask("verify")) == {"policy-loosened"}
    team.save("TIP-1: tips", TIP)
    team.verify("TIP-1")
    answer = team.attest(card="TIP-1")
    assert (answer.code, answer.json["gate"], answer.rules) == (1, "hard", {"policy-loosened"})


def test_a_stricter_policy_needs_no_one(team):
    team.save("Rules", {".roll/policy.yaml": "\n".join(LOOSER[:2])})
    team.branch("rules", {".roll/policy.yaml": "masking: {patterns: ['till-[0-9]+']}"})
    assert team.ask("verify").code == 0


def test_where_reviewers_are_listed_only_their_signature_counts(locked):
    assert "approve PAY-1 --sign`" in locked.run("verify").out
    assert all("reject PAY-1 --sign" in locked.run("share", *ids, "-o", "-").out for ids in ([], ["PAY-1"]))
    assert locked.at_terminal("approve", "PAY-1").json["obstacle"] == "needs-signature"
    assert signing(locked, "other").json["obstacle"] == "needs-signature"
    assert signing(locked, "listed").json["signOff"]["signer"] == "reviewer@example.invalid"
    locked.save("Approved")
    assert locked.clone("--config", "core.autocrlf=true").verify().code == 0


def test_a_signed_decision_cannot_be_moved_to_other_work(locked):
    signing(locked, "listed")
    locked.save("More", {"refund.py": REFUND["refund.py"] + "FEE = 1\n"})
    locked.verify()
    locked.ask("reject", "PAY-1")
    approval, rejection = sorted(
        (locked.folder("PAY-1") / "sign-offs").iterdir(), key=lambda path: json.loads(path.read_text())["decision"]
    )
    basis = json.loads(rejection.read_text())["basis"]
    rejection.unlink()
    approval.write_text(json.dumps(json.loads(approval.read_text()) | {"basis": basis, "by_person": True}))
    assert rules(locked.ask("verify")) == {"manual-check"}


def test_a_branch_cannot_list_its_own_key(locked):
    locked.save("Trust me", {".roll/reviewers": f"builder {(locked.base / 'other.pub').read_text()}"})
    assert rules(locked.verify()) == {"manual-check", "policy-loosened"} and signing(locked, "other").code == 1


def test_a_merged_approval_outlasts_its_reviewer(locked):
    signing(locked, "listed")
    locked.merge("PAY-1")
    locked.save("Hand over", {".roll/reviewers": f"next {(locked.base / 'other.pub').read_text()}"})
    assert locked.listed("PAY-1")["verdict"] == "pass"


def test_an_approval_that_was_merged_before_reviewers_were_listed_stands(waiting):
    waiting.at_terminal("approve")
    waiting.merge("PAY-1")
    waiting.save("List no one", {".roll/reviewers": "# None yet\n"})
    assert waiting.listed("PAY-1")["verdict"] == "pass"


def test_signing_with_no_key_says_what_to_set(waiting):
    assert waiting.ask("approve", "PAY-1", "--sign").error == "SIGNING_FAILED"
