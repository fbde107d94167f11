"""Branches merge with no conflict, and lend each other nothing."""

import json
import shutil

import pytest

from harness import CARD, PRIVATE, PUBLIC, cite, exposed, holds_picture, junit_xml, png

OTHER = "FIX-2"


@pytest.fixture(autouse=True)
def planned(box):
    box.card(["a"])
    box.card(["b"], card=OTHER)
    box.commit_all("Plan")


def on(box, branch, start="main"):
    box.git("checkout", "--quiet", "-B", branch, start)


def deliver(box, card=CARD, code=0):
    box.env["CODE"] = str(code)
    box.run("record", card, "--ac", 1, "--", "sh", "-c", "echo checked; exit $CODE")
    answer = box.attest(card=card)
    box.commit_all("Keep the evidence")
    return answer


def merge(box, *branches):
    for branch in branches:
        box.git("merge", "--quiet", "--no-edit", branch)


def decide(box, verb):
    assert box.run(verb, CARD, "--actor", "human").code == 0
    box.commit_all(verb)


@pytest.mark.parametrize("local", ["", "evidence_public_waiver: true\n"], ids=["withheld", "waived"])
def test_branches_of_different_cards_merge_in_a_tree_that_was_built_meanwhile(box, local):
    box.forge(PUBLIC)
    # As the first release left them in git.
    box.commit("Settings", {".roll/local.yaml": local, ".roll/evidence-audit.jsonl": ""})
    for card in (CARD, OTHER):
        on(box, card)
        box.write(box.open(card) / "screenshots/page.png", png())
        deliver(box, card, code=1)
        deliver(box, card)
        assert box.git("status", "--porcelain") == ""
    box.git("checkout", "--quiet", "main")
    box.build()
    merge(box, CARD, OTHER)
    assert box.run("audit").code == 0 and box.git("status", "--porcelain") == ""
    assert len(list(box.roll.glob("evidence-audit/*"))) == 4 * bool(local)


@pytest.mark.parametrize("earlier", [False, True], ids=["first runs", "later runs"])
def test_runs_and_decisions_of_one_card_on_two_branches_merge(box, earlier):
    if earlier:
        deliver(box)
    for branch in ("one", "two"):
        on(box, branch)
        deliver(box)
        decide(box, "approve")
    merge(box, "one")
    assert len(box.ask("runs", "list", CARD).json["runs"]) == 2 + earlier
    assert box.run("audit", CARD).code == 0 and box.attest().code == 0


def test_of_two_runs_that_did_not_know_of_each_other_the_refusal_stands(box):
    box.claim([{"kind": "ci", "label": "see the recording"}])
    box.commit_all("A map that no draft rewrites")
    on(box, "red")
    deliver(box, code=1)
    on(box, "green")
    deliver(box)
    merge(box, "red")
    assert box.ask("runs", "show", CARD).json["verdict"] == "refused" == box.attest().json["verdict"]
    assert deliver(box).code == 0 and box.run("audit", CARD).code == 0


@pytest.mark.parametrize("order", [("reject", "approve"), ("approve", "reject")])
def test_of_two_decisions_that_did_not_know_of_each_other_the_rejection_stands(box, order):
    deliver(box)
    for verb in order:
        on(box, verb)
        decide(box, verb)
    merge(box, order[0])
    assert box.ask("runs", "show", CARD).json["decision"] == "rejected"
    decide(box, "approve")
    assert box.run("runs", "wait", CARD).code == 0


def test_a_decision_from_a_fast_clock_does_not_outrank_a_later_one(box):
    deliver(box)
    decide(box, "approve")
    (file,) = (box.folder() / "sign-offs").glob("*.json")
    file.write_text(json.dumps({**json.loads(file.read_text()), "time": "2999-01-01T00:00:00Z"}))
    decide(box, "reject")
    assert box.ask("runs", "show", CARD).json["decision"] == "rejected"


def test_what_a_sealed_run_leaves_on_another_branch_is_neither_a_run_nor_evidence(box):
    box.forge(PUBLIC)
    on(box, "work")
    left = box.open()
    box.write(left / "screenshots/ac1.png", png())
    box.claim([cite("screenshots/ac1.png")])
    assert deliver(box).code == 0
    on(box, "other")
    assert box.ask("runs", "list", CARD).json["runs"] == [] and box.open() != left
    box.env["ROLL_RUN_DIR"] = str(left)
    for path in ("screenshots/ac1.png", f"{left.name}/screenshots/ac1.png"):
        box.claim([{"kind": "screenshot", "href": path}])
        assert box.attest().statuses == ["claimed"]
    box.run("gc", "--keep-latest", 0, "--keep-days", 0)
    assert (left / "screenshots/ac1.png").exists()


@pytest.mark.parametrize("commits", [0, 1])
def test_an_open_run_stays_with_its_branch_until_it_is_taken_over(box, commits):
    on(box, "work")
    if commits:
        box.commit(f"{CARD}: work", {"till.py": "BALANCE = 1\n"})
    run = box.open()
    box.write(run / "screenshots/till.png", png())
    box.git("checkout", "--quiet", "main")
    box.claim([cite("screenshots/till.png")])
    answer = box.attest()
    assert answer.statuses == ["claimed"] and "made on the branch work" in answer.err
    assert box.attest("--run-dir", run).code == 0


@pytest.mark.parametrize("move", ["checkout -b next", "branch -m next", "merge"])
def test_an_open_run_goes_along_with_its_work(box, move):
    on(box, "work")
    run = box.open()
    box.write(run / "screenshots/till.png", png())
    box.commit(f"{CARD}: work", {"till.py": "BALANCE = 1\n"})
    if move == "merge":
        box.git("checkout", "--quiet", "main")
        merge(box, "work")
    else:
        box.git(*move.split())
    box.claim([cite("screenshots/till.png")])
    assert box.attest().json["run"] == run.name


def test_a_copy_of_a_sealed_runs_folder_is_a_new_open_run(box):
    sealed = box.folder() / deliver(box).json["run"]
    copy = shutil.copytree(
        sealed, box.folder() / "2999-01-01T00-00-00", ignore=shutil.ignore_patterns("*.html", "*.json")
    )
    assert box.attest().json["run"] == copy.name


def test_a_card_that_only_another_branch_has_leaves_no_card_behind(box):
    on(box, "work")
    box.card(["c"], card="FIX-3")
    deliver(box, "FIX-3")
    box.git("checkout", "--quiet", "main")
    assert [card["id"] for card in box.ask("cards").json["cards"]] == [CARD, OTHER]


def test_a_card_that_a_teammate_moved_is_not_in_two_places(box):
    deliver(box)
    teammate = box.clone()
    shutil.move(teammate.folder(), teammate.write(".roll/features/till/plan.md", "# Till\n").parent)
    teammate.commit_all("Move the card")
    box.git("pull", "--quiet", teammate.root, "main")
    assert box.run("audit", CARD).code == 0 and box.ask("cards").json["cards"][0]["epic"] == "till"


def test_an_open_run_can_be_sealed_in_a_clone_that_converts_line_ends(box):
    box.record_reports({"r.xml": f'<testsuite>\n<testcase name="{CARD}:AC1 pays"/>\n</testsuite>\n'})
    box.run("record", OTHER, "--ac", 1, "--", "sh", "-c", "echo checked; test -f till.py")
    box.commit_all("Keep the open runs")
    clone = box.clone("-c", "core.autocrlf=true")
    assert clone.attest().code == 0 and "checked" in clone.attest(card=OTHER).page


def test_an_open_run_that_two_branches_attest_is_sealed_apart(box):
    box.write(box.open() / "screenshots/ac1.png", png())
    box.record("--ac", 1)
    box.commit_all("Recorded")
    for branch in ("one", "two"):
        on(box, branch)
        assert "ac1.png" in box.attest().page
        box.commit_all("Attested")
    merge(box, "one")
    assert box.run("audit", CARD).code == 0


@pytest.mark.parametrize("sealed_by", ["its author", "the other"])
@pytest.mark.parametrize("attested", [False, True], ids=["recorded", "attested"])
def test_a_failure_recorded_in_a_run_that_another_branch_seals_is_not_lost(box, sealed_by, attested):
    def record(code):
        box.env["CODE"] = str(code)
        box.run("record", CARD, "--ac", 1, "--", "sh", "-c", "exit $CODE")

    record(0)
    box.commit_all("Recorded")
    box.git("branch", "other")
    passing, failing = ("main", "other") if sealed_by == "its author" else ("other", "main")
    box.git("checkout", "--quiet", failing)
    record(1)
    if attested:
        box.attest()
    box.commit_all("Failed")
    clone = box.clone()
    clone.git("checkout", "--quiet", passing)
    clone.env["ROLL_RUN_DIR"] = str(min(clone.folder().glob("2*"))) if sealed_by == "its author" else ""
    for _ in range(2):
        clone.env["CODE"] = "0"
        clone.record("--ac", 1)
    assert clone.attest().code == 0
    clone.commit_all("Passed")
    clone.git("merge", "--quiet", "--no-edit", "--strategy-option=ours", failing)  # the maps differ
    assert clone.attest().statuses == ["fail"]


def test_a_stashed_failure_comes_back_to_a_run_that_was_sealed_meanwhile(box):
    box.write("till.py", "BALANCE = -1\n")
    box.record("--ac", 1, script="raise SystemExit(1)")
    box.git("stash", "--quiet", "--include-untracked")
    box.record("--ac", 1)
    assert box.attest().code == 0
    box.git("stash", "pop", "--quiet")
    assert box.attest().statuses == ["fail"]


def test_an_index_and_alerts_that_git_tracks_are_left_alone_by_attest(box):
    deliver(box, code=1)
    box.git("add", "--force", *(tracked := [box.roll / "index.json", *box.roll.rglob("ALERT-*.md")]))
    box.card(["c"], card="FIX-3")
    box.commit_all("As an older release left them")
    before = [path.read_bytes() for path in tracked]
    deliver(box, OTHER, code=1)
    assert [path.read_bytes() for path in tracked] == before
    assert OTHER in next(box.roll.rglob("ALERT-*-local.md")).read_text()


@pytest.mark.parametrize("options", [["--ac", 1], []], ids=["by --ac", "by name"])
def test_a_failure_stands_against_any_number_of_passes_that_did_not_know_of_it(box, options):
    def record(outcome):
        report = junit_xml({f"{CARD}:AC1 pays": outcome})
        box.record_reports({"r.xml": report}, *options, code=int(outcome != "passed"))

    on(box, "red")
    record("failure")
    box.commit_all("Failed")
    on(box, "green")
    for _ in range(3):
        record("passed")
    assert box.attest().code == 0
    box.commit_all("Passed")
    merge(box, "red")
    assert box.attest().statuses == ["fail"]
    record("passed")
    assert box.attest().code == 0


@pytest.mark.parametrize("move", ["checkout", "pull"])
def test_a_held_back_picture_stays_hidden_when_git_replaces_the_cards_own_ignore_file(box, move):
    box.forge(PUBLIC)
    on(box, "rules")
    box.commit("Rules", {box.folder() / ".gitignore": "*.tmp\n"})
    on(box, "work", "rules" if move == "checkout" else "main")
    box.write(box.folder() / "mock.png", png())
    deliver(box)
    assert "mock" not in box.git("show", "--format=", "HEAD")
    box.git(*(["checkout", "--quiet", "rules"] if move == "checkout" else ["merge", "--no-edit", "rules"]))
    assert exposed(box) == set()
    box.forge(PRIVATE)
    box.run("visibility")
    assert any(name.endswith("mock.png") for name in box.stageable())


def test_a_picture_that_is_withheld_after_the_seal_gives_one_verdict_and_a_removed_one_is_missed(box):
    box.forge(PRIVATE)
    picture = box.write(box.open() / "screenshots/ac1.png", png())
    box.claim([cite("screenshots/ac1.png")])
    box.attest()
    box.forge(PUBLIC)
    decide(box, "approve")
    assert box.run("audit", CARD).code == box.clone().run("audit", CARD).code == 0
    box.git("add", "--force", picture)
    box.commit_all("The picture")
    picture.unlink()
    box.commit_all("Gone")
    assert box.run("audit", CARD).code == 1


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_withheld_picture_is_still_shown_here_once_a_clone_has_attested_again(box, is_pruned):
    box.forge(PUBLIC)
    box.write(box.open() / "screenshots/ac1.png", png())
    box.claim([cite("screenshots/ac1.png")])
    deliver(box)
    deliver(clone := box.clone())
    deliver(clone)
    box.git("pull", "--quiet", "--ff-only", clone.root, "main")
    if is_pruned:
        (box.folder() / "latest").unlink(missing_ok=True)
        assert len(box.ask("gc", "--keep-latest", 1, "--keep-days", 0).json["removed"]) == 1
    assert box.run("share", CARD, "--with-images", "-o", box.base / "a.html").code == 0
    assert holds_picture((box.base / "a.html").read_bytes())


def test_a_new_run_of_the_same_work_keeps_its_decision(box):
    deliver(box)
    decide(box, "reject")
    box.record("--ac", 1)
    assert box.attest().json["decision"] == "rejected"
