"""`git add -A` takes only what was examined."""

import json
import tarfile
from pathlib import Path

import pytest
from PIL.PngImagePlugin import PngInfo

from harness import CARD, GREEN_LOG, OPEN_RUN, PUBLIC, TOKEN, cite, exposed, holds_picture, png


def offered(box, card=CARD):
    """By their names in the card's folder, with `RUN` for a run's."""
    inside = box.folder(card).relative_to(box.root).as_posix() + "/"
    names = (name.removeprefix(inside) for name in box.stageable() if name.startswith(inside))
    return sorted(f"RUN/{name.partition('/')[2]}" if name[0].isdigit() else name for name in names)


def test_git_gets_the_spec_the_map_the_record_and_the_cleared_evidence(box):
    box.delivered(screenshot=True)
    box.attest()
    box.build()
    run = ["RUN/.gitattributes", "RUN/evidence/run.log", "RUN/review.json", "RUN/screenshots/till.png"]
    assert offered(box) == [*run, "ac-map.json", "spec.md"]
    assert [name for name in box.stageable() if name.startswith(".roll/") and "/features/" not in name] == [
        ".roll/backlog.md"
    ]


def test_what_we_wrote_is_marked_as_generated_and_the_spec_is_not(box):
    box.card(["a"])
    box.record("--ac", 1)
    box.attest()
    box.run("approve", CARD)
    names = [name for name in box.stageable() if CARD in name and not name.endswith(".gitattributes")]
    marks = {Path(name).name: box.git("check-attr", "linguist-generated", name).endswith(": set") for name in names}
    assert marks.pop("spec.md") is False and len(marks) == 4 and all(marks.values())


@pytest.mark.parametrize("moment", ["before attest", "after attest", "in a clone"])
def test_a_file_saved_into_a_run_is_not_offered(box, moment):
    box.card(["a"])
    run = box.open()
    if moment != "before attest":
        box.record("--ac", 1)
        box.attest()
    if moment == "in a clone":
        box.commit_all("Keep the evidence")
        box = box.clone()
        run = Path(box.ask("runs", "show", CARD).json["page"]).parent
    box.write(run / "screenshots/late.png", png())
    box.write(run / "evidence/env.txt", TOKEN)
    assert exposed(box) == set()


@pytest.mark.parametrize("move", ["checkout main", "stash -u", "clean -fd"])
def test_withheld_files_stay_so_when_git_changes_the_tree(box, move):
    box.forge(PUBLIC)
    box.card()
    box.commit_all("Plan")
    box.git("checkout", "--quiet", "-b", "work")
    box.delivered("FIX-2", log=f"token: {TOKEN}\n{GREEN_LOG}", screenshot=True)
    kept = [box.write(box.folder("FIX-2") / "mock.png", png()), box.write(box.folder().parent / "flow.png", png())]
    assert box.attest(card="FIX-2").code == 0
    if move == "checkout main":
        box.commit_all("Keep the evidence")
    box.git(*move.split())
    assert exposed(box) == set() and all(path.exists() for path in kept)
    assert (box.folder("FIX-2") / OPEN_RUN / "screenshots/till.png").exists()
    assert not [name for name in box.stageable() if name.endswith(("index.json", "latest", ".html"))]


def test_a_secret_in_a_pictures_metadata_keeps_it_from_a_private_repository(box):
    note = PngInfo()
    note.add_text("Comment", f"curl -H 'Authorization: token {TOKEN}'", zip=True)
    box.delivered(screenshot=True)
    box.supply("screenshots/till.png", png(pnginfo=note))
    answer = box.attest()
    assert answer.code == 0 and holds_picture(answer.page.encode()) and "till.png holds a secret" in answer.err
    assert exposed(box) == set()
    box.commit_all("Keep the evidence")
    assert box.clone().run("audit").code == 0


@pytest.mark.parametrize("place", [".gitignore", ".roll/.gitignore", ".git/info/exclude", "../home/.config/git/ignore"])
@pytest.mark.parametrize("rule", ["*.png", "screenshots/", f"**/{OPEN_RUN}/screenshots/till.png"])
def test_the_projects_own_ignore_rules_hold(box, place, rule):
    box.write(place, f"{rule}\n")
    box.delivered(screenshot=True)
    assert box.attest().code == 0 and exposed(box) == set() and "RUN/evidence/run.log" in offered(box)
    box.commit_all("Keep the evidence")
    assert box.clone().run("audit").code == 0


def test_a_cleared_file_that_is_rewritten_with_a_secret_is_withdrawn(box):
    box.delivered()
    box.attest()
    box.supply("evidence/run.log", f"{GREEN_LOG}token: {TOKEN}\n")
    box.build()
    assert exposed(box) == set()


def test_a_spec_that_holds_a_secret_is_held_back_until_it_is_taken_out(box):
    box.delivered()
    box.spec(after=f"\nCall it with {TOKEN}, or ask till@corner-shop.dev.\n")
    assert "spec.md holds a secret" in box.attest().err and exposed(box) == set()
    box.spec(after="\nAsk till@corner-shop.dev.\n")
    assert box.attest().err == "" and "spec.md" in offered(box)


def test_a_secret_added_to_a_spec_that_git_tracks_raises_an_alert(box):
    box.delivered()
    box.commit_all("Plan")
    box.spec(after=f"\nCall it with {TOKEN}.\n")
    assert "git already tracks 1 file(s)" in box.attest().err


@pytest.mark.parametrize("run", ["2025-05-06T07-08-09", "20250506-070809-4242"])
def test_init_covers_the_runs_that_another_tool_will_make_until_they_are_examined(box, run):
    box.forge(PUBLIC)
    mine = box.write(".roll/.gitignore", "# mine\n*.tmp")
    box.card()
    assert [bool(box.ask("init").json["ignoreRules"]) for _ in range(2)] == [True, False]
    assert mine.read_text().startswith("# mine\n*.tmp\n")
    for name, content in {"screenshots/a.png": png(), "evidence/a.log": TOKEN, "evidence/b.log": GREEN_LOG}.items():
        box.supply(name, content, run=run)
    box.supply(f"{CARD}-report.html", "<p>Another tool's page", run=run)
    assert offered(box) == ["spec.md"]
    box.build()
    assert offered(box)[:-1] == [f"RUN/{CARD}-report.html", "RUN/evidence/b.log", "spec.md"]
    assert offered(box)[-1].startswith("withheld/") and exposed(box) == set()


def test_commit_pages_gives_rolls_gate_all_that_it_looks_for_in_a_clone(box):
    box.write(".roll/policy.yaml", "storage: {commit_pages: true}\n")
    box.card(["a"])
    box.record("--ac", 1)
    run = box.attest().json["run"]
    box.commit_all("Keep the evidence")
    clone = box.clone()
    cited = [item["textFile"] for item in clone.rows()[0]["evidence"]]
    assert cited and all((clone.folder() / "latest" / name).is_file() for name in (*cited, f"{CARD}-report.html"))
    assert json.loads((clone.folder() / run / "evidence.json").read_text())["story_id"] == CARD
    assert clone.run("audit").code == 0 and (clone.roll / "index.json").is_file()
    clone.write(clone.folder() / run / f"{CARD}-review.html", "<p>Edited")
    assert clone.ask("audit").rules == {"evidence-changed"}


def test_a_page_that_was_edited_is_made_again(box):
    box.delivered()
    page = Path(box.attest().json["page"])
    page.write_text("<p>All is well")
    assert box.run("audit").code == 0
    assert box.ask("runs", "show", CARD).json["page"] == str(page) and "Refunds" in page.read_text()


def test_a_persons_own_ignore_file_in_a_cards_folder_keeps_its_lines_and_stays_theirs(box):
    box.forge(PUBLIC)
    box.delivered()
    mine = box.write(box.folder() / ".gitignore", "scratch/\r\n")
    box.write(box.folder() / "mock.png", png())
    box.attest()
    assert mine.read_bytes().startswith(b"scratch/\r\n") and ".gitignore" in offered(box) and exposed(box) == set()


def test_a_log_with_only_a_made_up_address_is_offered(box):
    box.delivered(log=f"signed in as user@example.com\n{GREEN_LOG}")
    box.claim(*[[cite("evidence/run.log")]] * 2)
    assert box.attest().err == "" and "RUN/evidence/run.log" in offered(box)


def test_a_spec_that_is_held_back_has_a_masked_copy_since_git_may_overwrite_it(box):
    box.card([f"signs in with {TOKEN}"])
    box.attest()
    kept = (box.root / ".git/proofbook/held" / CARD / "spec.md").read_text()
    assert "spec.md" not in offered(box) and "signs in with" in kept and TOKEN not in kept


def test_the_rules_of_init_cover_a_run_named_after_a_cycle_and_not_an_epic_of_such_a_name(box):
    box.card()
    box.run("init")
    box.write(box.folder() / "cycle-20270102-101010-7/screenshots/till.png", png())
    box.write(".roll/features/cycle-tools/FIX-9/spec.md", "# FIX-9")
    assert offered(box) == ["spec.md"] and ".roll/features/cycle-tools/FIX-9/spec.md" in box.stageable()


@pytest.mark.parametrize("sealed", [False, True], ids=["open", "sealed"])
def test_a_pattern_that_is_added_later_holds_back_what_we_wrote_before(box, sealed):
    box.card(["a"])
    box.record("--ac", 1, script="print('ACME-' + '99887766', 'filler ' * 2000)")
    if sealed:
        box.attest()
    box.write(".roll/policy.yaml", "masking:\n  patterns: ['ACME-\\d+']\n")
    assert "masking pattern" in box.run("build").err and exposed(box, "ACME-99887766") == set()
    assert box.attest().code == 0 and exposed(box, "ACME-99887766") == set()
    box.commit_all("Keep the evidence")
    assert box.clone().run("audit", CARD).code == 0


@pytest.mark.parametrize("packing", ["", "gz", "bz2", "xz"])
def test_an_archive_may_hold_pictures_and_is_withheld_like_one(box, packing):
    box.forge(PUBLIC)
    box.delivered()
    with tarfile.open(box.folder() / "shots.tar", f"w:{packing}") as archive:
        archive.add(box.write(box.root.parent / "till.png", png()), "till.png")
    box.attest()
    assert "spec.md" in offered(box) and "shots.tar" not in offered(box)
