"""`init` puts the guard in front of every commit, so that what ignore rules cannot see is still stopped."""

import subprocess

import pytest

from harness import PUBLIC, TOKEN, png

pytestmark = pytest.mark.slow


def commit_all(box, folder=None):
    """The refusal's text, or None if the commit was made."""
    command = "git add -A && git commit --quiet --message Work"
    done = subprocess.run(command, shell=True, cwd=folder or box.root, env=box.env, capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else None


@pytest.fixture
def started(box):
    box.card()
    assert box.ask("init").json["guard"]["state"] == "installed"
    assert commit_all(box) is None
    return box


def test_a_secret_typed_into_a_tracked_spec_is_not_committed_until_it_is_taken_out(started):
    started.spec(after=f"\nTry it with {TOKEN}.\n")
    refusal = commit_all(started)
    assert "spec.md" in refusal
    assert TOKEN not in refusal
    started.spec(after="\nTry it with a token.\n")
    assert commit_all(started) is None


def test_a_picture_cleared_while_private_is_not_committed_once_the_repository_is_public(started):
    started.delivered(card="US-PAY-002", screenshot=True)
    assert started.attest(card="US-PAY-002").code == 0
    started.forge(PUBLIC)
    assert "till.png" in commit_all(started)
    started.git("reset", "--quiet")
    assert commit_all(started) is None
    assert "till.png" not in started.git("ls-files")


def test_a_new_work_tree_is_guarded_before_its_first_command(started):
    started.forge(PUBLIC)
    other = started.base / "other"
    started.git("worktree", "add", "--quiet", "-b", "other", other)
    started.write(other / started.folder().relative_to(started.root) / "mock-up.png", png())
    assert "mock-up.png" in commit_all(started, other)


def test_a_merge_may_bring_what_is_committed_already(started):
    started.git("switch", "--quiet", "-c", "theirs")
    started.git("add", "--force", started.write(started.folder() / "mock-up.png", png()))
    started.git("commit", "--quiet", "--message", "Add a mock-up")
    started.git("switch", "--quiet", "main")
    started.forge(PUBLIC)
    started.git("merge", "--quiet", "--no-ff", "--no-commit", "theirs")
    assert commit_all(started) is None


def test_a_commit_of_code_alone_does_not_start_proofbook(started):
    started.write(".roll/policy.yaml", "loop_safety: [\n")
    started.commit("Add a fee", {"fee.py": "FEE = 1\n"})
    assert "policy.yaml" in commit_all(started)


def test_two_projects_in_one_repository_share_the_hook(started):
    started.write("an app/.roll/backlog.md", "| ID | Title | Status |\n|---|---|---|\n")
    assert [started.ask("-C", "an app", "init").json["guard"]["state"] for _ in range(2)] == ["installed", "present"]
    for project in (".", "an app"):
        note = started.write(f"{project}/.roll/features/note.md", TOKEN)
        assert "note.md" in commit_all(started)
        note.unlink()


def test_somebody_elses_hook_is_left_alone_and_a_line_for_it_is_printed(box):
    hook = box.write(".git/hooks/pre-commit", "#!/bin/sh\necho linting\n")
    told = box.ask("init").json["guard"]
    assert (told["state"], hook.read_text()) == ("not-ours", "#!/bin/sh\necho linting\n")
    box.write(hook, f"{hook.read_text()}{told['line']}\n").chmod(0o755)
    assert box.ask("init").json["guard"]["state"] == "present"


def test_no_hook_is_written_into_a_shared_folder_or_when_declined(box):
    assert box.ask("init", "--no-guard").json["guard"] is None
    box.git("config", "core.hooksPath", box.base / "hooks")
    assert box.ask("init").json["guard"]["state"] == "not-ours"
    assert not list(box.base.rglob("pre-commit"))


def test_a_picture_that_is_committed_already_may_be_moved(started):
    started.git("add", "--force", started.write(started.folder() / "mock-up.png", png()))
    started.git("commit", "--quiet", "--message", "Add a mock-up")
    started.forge(PUBLIC)
    started.git("mv", started.folder().parent, started.roll / "features/money")
    assert commit_all(started) is None


def test_a_shared_page_with_pictures_is_not_committed_under_another_name(started):
    started.forge(PUBLIC)
    started.delivered(card="US-PAY-002", screenshot=True)
    started.attest(card="US-PAY-002")
    for name, options in (("plain.html", []), ("page.html", ["--with-images"])):
        started.run("share", "US-PAY-002", *options, "-o", name)
    assert commit_all(started) is None
    (started.root / "page.html").rename(started.root / "sent.html")
    assert "sent.html" in commit_all(started)


def test_a_clone_still_passes_once_a_tracked_picture_is_taken_out_and_the_card_attested(started):
    started.delivered(card="US-PAY-002", screenshot=True)
    started.attest(card="US-PAY-002")
    assert commit_all(started) is None
    started.forge(PUBLIC)
    started.git("rm", "--quiet", "--cached", "*till.png")
    assert started.attest(card="US-PAY-002").code == 0
    assert commit_all(started) is None
    assert started.clone().run("audit", "US-PAY-002").code == 0
