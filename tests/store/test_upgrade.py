"""A project as version 1 left it works with no manual step."""

import json
import shutil
from pathlib import Path

import pytest

from harness import CARD, PUBLIC, TOKEN, contents, exposed, png

STORED = Path(__file__).parents[1] / "stored/v1" / CARD
RUN = "2027-01-02T15-18-04"
LISTED = (f"{RUN}/screenshots/ac3.png", f"{RUN}/{CARD}-review.html", f"{RUN}/{CARD}-report.html", "mock [1].png")


@pytest.fixture
def old(box):
    """The repository went public before the run was committed, so version 1 listed its pictures."""
    box.card()
    box.card(["a"], card="FIX-2")
    shutil.copytree(STORED, box.folder(), dirs_exist_ok=True)
    box.write(box.folder() / "mock [1].png", png())
    box.write(box.folder() / "debug.log", TOKEN)
    lines = [f"/features/*/{CARD}/{name}".replace("[", "\\[") for name in LISTED]
    title = "# proofbook: pictures and transcripts, withheld while strangers may read this repository"
    secrets = f"# proofbook: files that hold a secret\n/features/*/{CARD}/debug.log\n# proofbook: end\n"
    box.write(
        ".roll/.gitignore", "\n".join(["*.tmp", title, "/**/.*.proofbook-tmp", *lines, "# proofbook: end", secrets])
    )
    box.forge(PUBLIC)
    box.commit_all("Keep the evidence")
    return box


@pytest.mark.parametrize("command", [["build"], ["visibility"], ["attest", "FIX-2"], ["record", "FIX-2", "--", "true"]])
def test_nothing_is_uncovered_when_the_old_list_goes_and_nothing_stored_is_rewritten(old, command):
    before = contents(old.roll)
    old.run(*command)
    assert before.items() <= contents(old.roll).items()
    old.write(".roll/.gitignore", "*.tmp\n")
    assert exposed(old) == set()


def test_a_clone_lacks_the_listed_files_at_no_fault_and_gets_a_page(old):
    clone = old.clone()
    assert clone.run("audit", CARD).code == 0
    assert "Only a comment" in clone.ask("runs", "show", CARD).page and clone.git("status", "--porcelain") == ""


def test_the_listed_pictures_of_a_run_are_offered_once_the_repository_is_private(old):
    old.forge({"example/till": "private"})
    old.run("visibility")
    assert {name.rpartition("/")[2] for name in exposed(old)} == {name.rpartition("/")[2] for name in LISTED[:3]}


def test_a_later_rejection_stands_in_whatever_order_a_merge_left_the_old_lines(old):
    path = old.folder() / "sign-offs.jsonl"
    approval = path.read_text()
    rejection = json.dumps({**json.loads(approval), "decision": "rejected", "time": "2027-01-03T00:00:00Z"}) + "\n"
    for text in (approval + rejection, rejection + approval):
        path.write_text(text)
        assert old.ask("runs", "show", CARD).json["decision"] == "rejected"
    old.run("approve", CARD)
    assert old.run("runs", "wait", CARD).code == 0 and path.read_text() == rejection + approval


def test_a_rejection_of_the_last_old_run_outlasts_the_next_run(old):
    path = old.folder() / "sign-offs.jsonl"
    path.write_text(json.dumps({**json.loads(path.read_text()), "decision": "rejected"}) + "\n")
    old.open()
    old.attest()
    shown = old.ask("runs", "show", CARD).json
    assert shown["run"] != RUN and shown["decision"] == "rejected"
    for _ in range(2):
        (old.folder() / "ac-map.json").unlink()
        old.write(old.open() / "screenshots/ac3.png", png())
        old.record("--replace", "--ac", 1, "--ac", 2, "--ac", 3)
        assert old.attest().rules == set()
    assert old.ask("gc", "--keep-latest", 1, "--keep-days", 0).json["removed"]
    assert (old.folder() / RUN).is_dir() and old.ask("runs", "show", CARD).json["decision"] == "rejected"


def test_the_alert_for_committed_pictures_names_the_pages_that_hold_them(old):
    old.git("add", "--force", old.folder() / RUN)
    old.commit_all("While it was private")
    assert f"{CARD}-report.html" in old.run("visibility").err


def test_the_withheld_files_of_another_branchs_old_run_are_no_open_run(box):
    box.card()
    box.commit_all("Plan")
    box.git("switch", "--quiet", "-c", "old")
    shutil.copytree(STORED / RUN, box.folder() / RUN)
    box.git("add", "--all")
    box.git("rm", "--quiet", "--cached", box.folder() / RUN / "screenshots/ac3.png")
    box.git("commit", "--quiet", "-m", "Deliver")
    box.git("switch", "--quiet", "main")
    assert (box.folder() / RUN / "screenshots/ac3.png").is_file()
    assert box.open().name != RUN
