"""A card's commits and files, and its evidence, in every shape of repository."""

import json
import shutil
from pathlib import Path

import pytest

from harness import CARD

LINES = "".join(f"STEP_{n} = {n}\n" for n in range(20))
GREEN = {"test_ac1_full": "passed", "test_ac2_once": "passed"}
TESTS = {"tests/test_refund.py": "def test_ac1_full(): refund()\ndef test_ac2_once(): refund()\n"}


@pytest.fixture(autouse=True)
def card(box):
    box.card()


def change(box):
    return json.loads(Path(box.attest().json["page"]).with_name("review.json").read_text())["change"]


def move_to(box, root):
    box.root, box.roll = root, root / ".roll"


def assert_fresh_until_edited(box):
    assert box.attest().json["findings"] == []
    box.write("till.py", "BALANCE = 1\n")
    assert box.attest().rules == {"code-changed"}


def test_commits_are_found_by_subject_body_and_trailer_and_by_the_whole_id(box):
    messages = [f"{CARD.lower()}: one", f"Two\n\nPart of {CARD}.", f"Three\n\nCard: {CARD}", f"{CARD}2: other"]
    hashes = [box.commit(message, {f"{n}.py": "A = 1\n"}) for n, message in enumerate(messages)]
    assert [commit["hash"] for commit in change(box)["commits"]] == hashes[:3]


def test_renames_binaries_odd_names_and_uncommitted_work_are_listed(box):
    box.commit("Earlier", {"old name.py": LINES})
    box.git("mv", "old name.py", "退款 é.py")
    box.commit(f"{CARD}: move", {"rates.bin": b"\0\1\2", 'say "hi".py': "A = 1\n"})
    box.write("till.py", "BALANCE = 1\n")
    box.write("notes.py", "SHOWN = 1\n")
    box.write("notes.txt", "Unshown.\n")
    files = {file["path"]: file for file in change(box)["files"]}
    assert {path: (file["status"], file.get("added")) for path, file in files.items()} == {
        "退款 é.py": ("renamed", None),
        "rates.bin": ("added", None),
        'say "hi".py': ("added", 1),
        "till.py": ("modified", 1),
        "notes.py": ("added", 1),
        "notes.txt": ("untracked", None),
    }
    assert files["退款 é.py"]["old_path"] == "old name.py"


@pytest.mark.parametrize("name", ["退款 é.py", "rates.bin"])
def test_a_change_to_any_file_makes_evidence_stale(box, run_tests, name):
    box.commit(f"{CARD}: refund", {**TESTS, name: b"\0\1"})
    run_tests(GREEN)
    box.write(name, b"\0\2")
    assert name in box.attest().json["findings"][0]["message"]


@pytest.mark.parametrize("depth", [[], ["--depth=1"]], ids=["whole", "shallow"])
def test_evidence_outlives_a_squash_merge_in_a_clone_without_the_branch(box, run_tests, depth):
    box.git("switch", "--quiet", "--create", "work")
    box.commit(f"{CARD}: tests", TESTS)
    run_tests(GREEN)
    box.attest()
    box.commit_all(f"{CARD}: evidence")
    box.git("switch", "--quiet", "main")
    box.git("merge", "--squash", "work")
    box.commit_all(f"Refunds (#7)\n\n* {CARD}: tests")
    assert [file["added"] for file in change(box)["files"]] == [2]
    box.git("clone", "--quiet", "--single-branch", *depth, box.root.as_uri(), box.base / "clone")
    move_to(box, box.base / "clone")
    assert box.ask("audit", CARD).code == 0
    assert_fresh_until_edited(box)


def test_a_shallow_clone_records_again_the_tests_that_the_card_is_known_to_own(box, run_tests):
    box.commit(f"{CARD}: tests", TESTS)
    run_tests(GREEN)
    box.attest()
    box.commit_all("Keep the evidence")
    box.git("clone", "--quiet", "--depth=1", box.root.as_uri(), box.base / "clone")
    move_to(box, box.base / "clone")
    run_tests(GREEN)
    assert_fresh_until_edited(box)


@pytest.mark.parametrize("shape", ["worktree", "detached", "subfolder", "empty"])
def test_the_loop_works_in_any_checkout(box, run_tests, shape):
    box.commit_all("Plan")
    if shape == "worktree":
        box.git("worktree", "add", "--quiet", box.base / "second")
        move_to(box, box.base / "second")
    elif shape == "detached":
        box.git("switch", "--quiet", "--detach")
    elif shape == "subfolder":
        (box.root / "shop").mkdir()
        box.git("mv", ".roll", "till.py", "shop")
        box.commit_all("Move")
        move_to(box, box.root / "shop")
    else:
        shutil.rmtree(box.root / ".git")
        box.git("init", "--quiet")
    box.write(*next(iter(TESTS.items())))
    run_tests(GREEN)
    assert box.attest().code == 0
    box.commit_all(f"{CARD}: refund")
    assert len(change(box)["commits"]) == 1
    assert_fresh_until_edited(box)


def test_without_git_a_test_must_name_its_card_and_the_change_is_unknown(box, run_tests):
    box.env["PATH"] = str(box.bin)
    run_tests({"test_us_pay_001_ac1": "passed", "test_ac2": "passed"})
    assert box.attest().statuses == ["pass-with-evidence", "needs-confirmation"]
    assert change(box)["unknown"] == "no-git"


def test_evidence_recorded_without_git_is_not_fresh_for_ever(box, run_tests):
    path, box.env["PATH"] = box.env["PATH"], str(box.bin)
    run_tests({"test_us_pay_001_ac1_ac2": "passed"})
    box.env["PATH"] = path
    box.write("till.py", "BALANCE = 1\n")
    assert box.attest().rules == {"code-changed"}


def test_recorded_code_is_not_taken_as_fresh_where_git_is_missing(box, run_tests):
    run_tests({"test_us_pay_001_ac1_ac2": "passed"})
    box.write("till.py", "BALANCE = 1\n")
    box.env["PATH"] = str(box.bin)
    assert box.attest().rules == {"code-changed"}


def test_a_commit_that_only_the_cards_cycle_reports_is_the_cards(box):
    box.card()
    head = box.commit("tcr: round the amount", {"rounding.py": "DIGITS = 2\n"})
    events = [{"type": "cycle:start", "storyId": CARD}, {"type": "cycle:tcr", "commitHash": head[:12], "message": "x"}]
    lines = (json.dumps({**event, "cycleId": "20250506-070809-77", "ts": 1746515289}) + "\n" for event in events)
    box.write(".roll/loop/events.ndjson", "".join(lines))
    assert "DIGITS = 2" in box.attest().page
