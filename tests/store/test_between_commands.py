"""What happens to the work tree between two commands neither leaks nor loses anything."""

import base64
import json
import shutil

import pytest
from PIL.PngImagePlugin import PngInfo

from harness import CARD, GREEN_LOG, OPEN_RUN, PRIVATE, PUBLIC, TOKEN, cite, exposed, png

pytestmark = pytest.mark.slow

OTHER = "FIX-2"


def is_offered(box, path):
    return path.relative_to(box.root).as_posix() in box.stageable()


def attested(box, card=CARD, picture=False):
    box.card(["a"], card=card)
    run = box.open(card)
    if picture:
        box.write(run / "screenshots/till.png", png())
    box.record("--ac", 1, card=card)
    assert box.attest(card=card).code == 0
    return run


def test_a_picture_saved_among_the_cards_waits_and_a_spec_or_a_note_does_not(box):
    box.forge(PUBLIC)
    attested(box)
    card, new = box.folder(), box.folder("FIX-9")
    for path in (card / "a.png", card / "captures/x/b.JPG", card / "art/c.Mov", new / "d.webp", card.parent / "e.gif"):
        box.write(path, png())
    written = [box.write(path, "Words") for path in (new / "spec.md", card / "notes/a.md", card / "2027-01-02 plan.md")]
    assert exposed(box) == set() and all(is_offered(box, path) for path in written)
    box.build()
    assert exposed(box) == set()


@pytest.mark.parametrize("is_public", [True, False])
def test_a_spec_with_a_picture_written_into_it_is_withheld_as_the_picture_would_be(box, is_public):
    if is_public:
        box.forge(PUBLIC)
    box.delivered()
    box.spec(after=f"\n## Notes\n\n![][a]\n\n[a]: <data:image/png;base64,{base64.b64encode(png()).decode()}>\n")
    spec = box.folder() / "spec.md"
    for _ in range(2):
        answer = box.attest()
        assert answer.code == 0 and ("has a picture written into it" in answer.err) == is_public
        assert is_offered(box, spec) != is_public
    box.spec()
    box.attest()
    assert is_offered(box, spec)


@pytest.mark.parametrize("command", [["attest", CARD], ["visibility"], ["build"]])
def test_a_private_repository_gets_such_a_picture_and_once_it_is_known_to_be_private_at_once(box, command):
    attested(box)
    first = box.write(box.folder() / "first.png", png())
    box.run(*command)
    assert is_offered(box, first) and is_offered(box, box.write(box.folder("FIX-9") / "later.png", png()))


@pytest.mark.parametrize("run", [OPEN_RUN, "20250506-070809-4242", "cycle-20270102-101010-7"])
def test_without_init_a_run_that_another_tool_makes_reaches_git_whole(box, run):
    attested(box)
    names = {"screenshots/a.png": png(), "evidence/a.log": GREEN_LOG, f"{CARD}-report.html": "<p>Theirs"}
    assert all(is_offered(box, box.supply(name, content, run=run)) for name, content in names.items())


def test_a_folder_of_evidence_beside_the_spec_is_offered_once_it_is_examined(box):
    box.write(".gitignore", "*.tmp\n")
    attested(box)
    names = {"evidence/env.txt": TOKEN, "evidence/a/ok.log": GREEN_LOG, "evidence/x.tmp": "x", "screenshots/t": TOKEN}
    paths = [box.write(box.folder() / name, content) for name, content in names.items()]
    assert not any(is_offered(box, path) for path in paths)
    box.build()
    assert [is_offered(box, path) for path in paths] == [False, True, False, False]
    box.write(box.folder() / "evidence/late.txt", TOKEN)
    assert exposed(box) == set()


def test_a_run_that_a_checkout_brings_hides_what_is_saved_into_it(box):
    attested(box, OTHER)
    box.commit_all("Keep the evidence")
    clone = box.clone()
    run = attested(clone)
    clone.commit_all("Keep the evidence")
    box.git("pull", "--quiet", "--ff-only", clone.root, "main")
    for name in ("evidence/env.txt", "env.txt"):
        box.write(box.folder() / run.name / name, TOKEN)
    assert exposed(box) == set()


@pytest.mark.parametrize("first", ["init", "build"])
def test_a_card_that_is_moved_without_git_keeps_its_runs(box, first):
    attested(box, OTHER)
    box.run(first)
    box.commit_all("Keep the evidence")
    clone = box.clone()
    clone.run(first)
    attested(box)
    box.commit_all("Keep the evidence")
    clone.git("pull", "--quiet", "--ff-only")
    shutil.move(clone.folder(), clone.write(".roll/features/till/plan.md", "# Till\n").parent)
    clone.commit_all("Move the card")
    assert clone.clone().run("audit", CARD).code == 0


def test_a_persons_own_ignore_file_over_all_cards_is_left_as_it_is(box):
    box.forge(PUBLIC)
    mine = box.write(".roll/features/.gitignore", "*.tmp\n")
    attested(box, picture=True)
    box.build()
    assert mine.read_text() == "*.tmp\n" and exposed(box) == set()


def test_a_supplied_file_that_git_is_offered_cannot_be_written_once_its_run_is_sealed(box):
    box.card(["a"])
    log = box.write(box.open() / "evidence/run.log", GREEN_LOG)
    box.claim([cite("evidence/run.log")])
    box.run("draft", CARD)
    assert log.stat().st_mode & 0o200
    assert box.attest().code == 0 and is_offered(box, log) and not log.stat().st_mode & 0o222


@pytest.mark.parametrize("command", [["visibility"], ["build"], ["attest", CARD]])
def test_a_stash_brings_no_picture_back_to_git_once_the_repository_is_public(box, command):
    box.card(["a"])
    box.commit_all("Plan")
    box.write(box.open() / "screenshots/till.png", png())
    box.write(box.folder() / "mock.png", png())
    box.write(box.folder() / "screenshots/old.png", png())
    box.claim([cite("screenshots/till.png")])
    assert box.attest().code == 0 and len(exposed(box)) == 3
    box.git("stash", "--quiet", "--include-untracked")
    box.forge(PUBLIC)
    box.run(*command)
    box.git("clean", "--quiet", "-fd")
    box.git("stash", "pop", "--quiet")
    assert exposed(box) == set()
    box.commit_all("Keep the evidence")
    assert box.clone().run("audit", CARD).code == 0


def test_any_command_that_learns_that_the_repository_is_public_takes_back_every_cards_pictures(box):
    attested(box, picture=True)
    attested(box, OTHER, picture=True)
    box.forge(PUBLIC)
    box.run("share", CARD, "-o", box.base / "page.html")
    assert exposed(box) == set()


def test_every_cards_pictures_are_offered_again_when_the_forge_answers_again(box):
    attested(box, OTHER, picture=True)
    box.forge({})
    attested(box, picture=True)
    assert exposed(box) == set()
    box.forge(PRIVATE)
    box.attest()
    assert len(exposed(box)) == 2


def test_a_recording_that_comes_back_from_a_stash_is_offered_again(box):
    box.card(["a"])
    box.commit_all("Plan")
    box.record("--ac", 1, script="raise SystemExit(1)")
    before = set(box.stageable())
    box.git("stash", "--quiet", "--include-untracked")
    box.build()
    box.git("stash", "pop", "--quiet")
    assert set(box.stageable()) == before


@pytest.mark.parametrize("forge", [PRIVATE, PUBLIC], ids=["private", "public"])
@pytest.mark.parametrize("command", [["share", CARD, "-o", "out/page.html"], ["build", "--out", "out/site"]])
def test_a_page_with_pictures_is_not_offered_even_when_its_folder_is_moved(box, forge, command):
    box.forge(forge)
    attested(box, picture=True)
    box.commit("A folder", {"out/README": "Pages"})
    assert "git is not offered it" in box.run(*command, "--with-images").err
    box.git("mv", "out", "moved")
    note = box.write("moved/note.md", "Words")
    assert not [name for name in exposed(box) if not name.startswith(".roll/")] and is_offered(box, note)


@pytest.mark.parametrize("out", ["page", "docs/page"])
@pytest.mark.parametrize("command", [["share", CARD, "-o"], ["build", "--out"]])
def test_a_page_that_is_written_again_without_pictures_is_offered(box, command, out):
    box.forge(PUBLIC)
    attested(box, picture=True)
    for options, is_wanted in ((["--with-images"], False), ([], True)):
        box.run(*command, out, *options)
        assert any(name.startswith(out) for name in box.stageable()) == is_wanted and exposed(box) == set()
    assert not list(box.root.glob("[dp]*/**/.gitignore"))


def test_a_page_that_a_private_repository_tracks_is_written_with_its_pictures(box):
    attested(box, picture=True)
    box.commit("A page", {"page.html": ""})
    assert box.run("share", CARD, "-o", "page.html").code == 0 and "page.html" in exposed(box)


def theirs(box, picture, place=OPEN_RUN):
    """A finished run of another tool's, in a public repository."""
    box.forge(PUBLIC)
    box.card(["a", "b"])
    box.commit(f"{CARD}: add refunds", {"refunds.py": "LIMIT = 1\n"})
    box.supply(f"{CARD}-report.html", "<p>Another tool's page")
    box.supply("evidence/run.log", f"token: {TOKEN}\n{GREEN_LOG}")
    box.claim([cite("screenshots/till.png")], [cite("evidence/run.log")])
    return box.supply("screenshots/till.png", picture, run=place)


def verdict(box):
    answer = box.ask("runs", "show", CARD)
    return answer.json["verdict"], answer.statuses, answer.rules


@pytest.mark.parametrize("command", [["build"], ["open", CARD]])
@pytest.mark.parametrize("place", [OPEN_RUN, ""], ids=["in the run", "beside the spec"])
def test_a_clone_judges_another_tools_run_alike_without_its_withheld_files(box, place, command):
    theirs(box, png(), place)
    box.run(*command)
    assert exposed(box) == set()
    box.commit_all("Keep the evidence")
    assert verdict(box.clone()) == verdict(box) and verdict(box)[0] == "pass"
    box.build()
    assert box.git("status", "--porcelain") == ""


def test_a_withheld_picture_that_is_damaged_is_refused_in_a_clone_too(box):
    picture = theirs(box, png())
    box.build()
    picture.write_bytes(png()[:200])
    box.build()
    box.commit_all("Keep the evidence")
    assert verdict(box.clone()) == verdict(box) and verdict(box)[0] == "refused"


def test_a_withheld_picture_of_another_tools_run_proves_no_later_code_in_a_clone(box):
    theirs(box, png())
    box.build()
    box.commit_all("Keep the evidence")
    box.commit(f"{CARD}: more", {"refunds.py": "LIMIT = 2\n"})
    there, here = box.clone().attest(), box.attest()
    assert (there.code, there.statuses, there.rules) == (1, here.statuses, here.rules)


def test_a_note_of_withheld_files_that_is_damaged_is_named(box):
    theirs(box, png())
    box.build()
    (note,) = box.folder().glob("withheld/*")
    note.write_text(json.dumps({"run": 1}))
    assert note.name in box.run("runs", "show", CARD).err


def test_a_persons_own_ignore_file_in_a_folder_of_evidence_hides_nothing_more(box):
    attested(box)
    mine = box.write(box.folder() / "evidence/.gitignore", "*.tmp\n")
    log, secret = (box.write(mine.with_name(name), text) for name, text in (("a.log", GREEN_LOG), ("b.log", TOKEN)))
    box.build()
    assert mine.read_text() == "*.tmp\n" and is_offered(box, log) and not is_offered(box, secret)


@pytest.mark.parametrize("forge", [PRIVATE, PUBLIC], ids=["private", "public"])
def test_a_build_leaves_alone_the_runs_of_a_card_that_only_another_branch_has(box, forge):
    box.forge(forge)
    box.card(["a"])
    box.commit_all("Plan")
    box.git("checkout", "--quiet", "-b", "work")
    run = attested(box, OTHER, picture=True)
    box.commit_all("Keep the evidence")
    box.git("checkout", "--quiet", "main")
    box.build()
    box.write(run / "late.txt", TOKEN)
    assert box.git("status", "--porcelain") == ""


def test_a_secret_in_a_folders_name_keeps_its_files_from_git(box):
    box.card(["a"])
    for folder in (box.open() / "screenshots", box.folder() / "notes", box.folder() / "evidence", box.folder().parent):
        box.write(folder / TOKEN / "a.png", png())
    for step in (lambda: box.record("--ac", 1), box.attest, box.build):
        step()
        assert not [name for name in box.stageable() if TOKEN in name] and TOKEN not in str(box.stageable().values())


@pytest.mark.parametrize("name", ["tagged.png", f"{TOKEN}.png", f"{TOKEN}/a.png"])
def test_the_guard_refuses_a_secret_in_a_path_or_in_a_pictures_metadata(box, name):
    note = PngInfo()
    note.add_text("Comment", TOKEN if name == "tagged.png" else "A till", zip=True)
    box.git("add", box.write(box.folder() / "plain.png", png()))
    assert box.run("guard").code == 0
    box.git("add", box.write(box.folder() / name, png(pnginfo=note)))
    answer = box.run("guard")
    assert answer.code == 1 and "secret" in answer.out + answer.err and TOKEN not in answer.out + answer.err


def test_local_settings_that_are_written_straight_after_init_stay_local(box):
    assert box.run("init").code == 0
    assert not is_offered(box, box.write(".roll/local.yaml", "evidence_public_waiver: true\n"))
