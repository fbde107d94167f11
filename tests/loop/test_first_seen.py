"""A supplied file is tied to the code that it was saved beside."""

import os
import time

import pytest

from harness import CARD, GREEN_LOG, cite, png

pytestmark = pytest.mark.slow


def edit(box):
    box.write("till.py", "BALANCE = 1\n")


@pytest.mark.parametrize(
    "words",
    [("draft",), ("open",), ("confirm", 1), ("link", 2, "--manual", "by eye"), ("record", "--", "true")],
    ids=lambda words: words[0],
)
def test_an_edit_after_any_command_has_seen_a_file_outdates_it(box, words):
    box.delivered()
    box.run(words[0], CARD, *words[1:])
    edit(box)
    assert box.attest().statuses[0] == "stale"


def test_a_file_in_the_cards_folder_is_tied_too(box):
    box.delivered()
    box.write(box.folder() / "run.log", GREEN_LOG)
    box.claim(*[[{"kind": "text", "textFile": "run.log"}]] * 2)
    box.run("draft", CARD)
    edit(box)
    assert box.attest().statuses == ["stale"] * 2


@pytest.mark.parametrize("how", ["touched", "added to", "renamed"])
def test_only_new_results_or_a_new_run_renew_a_file(box, how):
    box.delivered()
    box.run("draft", CARD)
    edit(box)
    (log,) = box.folder().glob("*/evidence/run.log")
    if how == "touched":
        os.utime(log)
    elif how == "added to":
        log.write_text(GREEN_LOG + "done\n")
    else:
        log = log.rename(log.with_name("new.log"))
        box.claim(*[[{"kind": "text", "textFile": "evidence/new.log"}]] * 2)
    box.run("draft", CARD)
    assert box.attest().statuses == ["stale"] * 2
    box.write(box.open() / "evidence" / log.name, log.read_bytes())
    assert box.attest().code == 0


def test_new_results_in_the_same_file_are_of_the_new_code(box):
    box.delivered()
    box.run("draft", CARD)
    edit(box)
    box.supply("evidence/run.log", GREEN_LOG.replace("0.02", "0.03"))
    assert box.attest().code == 0


def test_committing_what_was_seen_outdates_nothing_and_a_dry_run_ties_nothing(box):
    box.delivered()
    box.run("draft", CARD, "--dry-run")
    edit(box)
    box.run("draft", CARD)
    box.commit_all(f"{CARD}: balance")
    assert box.attest().code == 0


def test_a_picture_that_a_recorded_command_saves_again_is_new(box):
    box.card(["A refund is shown"])
    picture = box.write(box.base / "ac1.png", png())
    for balance in (1, 2):
        box.write("till.py", f"BALANCE = {balance}\n")
        box.run("record", CARD, "--ac", 1, "--", "sh", "-c", 'cp "$0" "$ROLL_SCREENSHOTS_DIR"', picture)
    assert box.attest().code == 0


def saved_in_our_run(box):
    box.card(["A refund returns the full amount"])
    box.write("till.py", "BALANCE = 2\n")
    log = box.write(box.open() / "evidence/run.log", GREEN_LOG)
    box.claim([cite("evidence/run.log")])
    time.sleep(0.02)  # file times are coarser than the clock
    return log


@pytest.mark.parametrize("how", ["edited", "committed", "added", "deleted"])
def test_code_that_changes_before_any_command_has_seen_a_file_outdates_it(box, how):
    log = saved_in_our_run(box)
    if how == "deleted":
        (box.root / "till.py").unlink()
    else:
        box.write("more.py" if how == "added" else "till.py", "BALANCE = 1\n")
    if how == "committed":
        box.commit_all(f"{CARD}: balance")
    assert box.attest().statuses == ["stale"]
    box.write(box.open() / "evidence/run.log", log.read_bytes())
    assert box.attest().code == 0


def test_a_commit_prose_and_a_look_at_another_branch_do_not_outdate_an_unseen_file(box):
    box.git("switch", "--quiet", "-c", "work")
    box.commit(f"{CARD}: refunds", {"refunds.py": "LIMIT = 1\n"})
    time.sleep(2.1)  # git notes moves of HEAD to the second
    saved_in_our_run(box)
    box.write("README.md", "Refunds\n")
    box.git("switch", "--quiet", "main")
    box.git("switch", "--quiet", "work")
    box.commit_all(f"{CARD}: balance")
    assert box.attest().code == 0


@pytest.mark.parametrize("name", ["first", "second"])
def test_an_unseen_file_of_an_abandoned_branch_proves_nothing_on_the_next(box, name):
    box.card(["A refund is shown"])
    box.commit_all("Plan")
    box.git("switch", "--quiet", "-c", "first")
    run = box.open()
    box.commit(f"{CARD}: one way", {"refunds.py": "LIMIT = 1\n"})
    box.write(run / "screenshots/ac1.png", png())
    time.sleep(0.02)
    box.git("switch", "--quiet", "main")
    box.git("branch", "-D", "first")
    box.git("switch", "--quiet", "-c", name)
    box.commit(f"{CARD}: another way", {"till.py": "BALANCE = 1\n"})
    box.claim([cite("screenshots/ac1.png")])
    assert box.attest().statuses == ["stale"]
