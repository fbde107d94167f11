"""Git gives us the same answers whatever its user has set, and in a partial clone."""

import os
from datetime import UTC, datetime

import pytest

from harness import CARD
from proofbook.checking.history import History
from proofbook.git import diff, history, repo
from proofbook.git.base import BaseBranch
from proofbook.git.staged import staged_files
from proofbook.model.cards import Card

pytestmark = pytest.mark.slow

SETTINGS = """
    color.ui=always color.diff=always color.status=always color.grep=always color.branch=always
    diff.noprefix=true diff.mnemonicPrefix=true diff.srcPrefix=x/ diff.context=0 diff.interHunkContext=50
    diff.algorithm=patience diff.renames=false diff.renameLimit=1 diff.relative=true diff.external=false
    diff.suppressBlankEmpty=true diff.indentHeuristic=false diff.submodule=log diff.ignoreSubmodules=all
    diff.orderFile=.git/order diff.colorMoved=zebra diff.autoRefreshIndex=false
    diff.odd.textconv=rev diff.odd.command=false diff.odd.xfuncname=STEP diff.hidden.binary=true
    log.showRoot=false log.follow=true log.decorate=full log.abbrevCommit=true log.date=relative log.mailmap=true
    log.showSignature=true log.diffMerges=first-parent format.pretty=oneline notes.displayRef=refs/notes/*
    grep.patternType=perl grep.extendedRegexp=true i18n.logOutputEncoding=UTF-16 i18n.commitEncoding=ISO-8859-1
    status.showUntrackedFiles=no status.branch=true status.short=true status.relativePaths=true status.renames=copies
    core.quotepath=true core.abbrev=5 core.bigFileThreshold=10 core.pager=false core.fileMode=false
    core.fsmonitor=false core.untrackedCache=true core.useReplaceRefs=true core.ignoreCase=true core.splitIndex=true
    pager.status=false pager.rev-list=rev column.ui=always branch.sort=-refname
"""
ATTRIBUTES = "src/cart.py diff=odd\ntill.py -diff\n*.md diff=hidden\n*.bin diff\n"


@pytest.fixture
def worked(checkout):
    box = checkout.box
    box.commit("FIX-9: earlier", {"tests/test_a.py": "def test_ac1(): refund()\n", "till.py": "A = 1\n\nB = 2\n"})
    box.git("mv", "prompts/system.md", "prompts/退款.md")
    box.commit(
        f"{CARD}: é 退款\n\nWhy.", {"till.py": "A = 1\n\nB = 3\n", "rates.bin": b"\0\1\n", "docs/guide.md": "No.\n"}
    )
    box.commit(f"{CARD}: more", {"tests/test_a.py": "def test_ac1(): refund()\n# note\n"})
    box.commit("Later", {"till.py": "A = 2\n", "docs/guide.md": "Later.\n", "tests/test_a.py": "def test_ac1(): 1\n"})
    return checkout


def change(checkout):
    found = checkout.repo()
    card = Card(CARD, "", "", "done", folder=found.folder)
    return History(checkout.tree(), BaseBranch(found), frozenset(), {CARD: ()}).change(card)


def answers(checkout):
    found = checkout.repo()
    return {
        "change": change(checkout),
        "uncommitted": checkout.uncommitted(),
        "added": diff.lines_added_by_commit(found, ["tests/test_a.py", "till.py", "src/cart.py"]),
        "state": checkout.code().now,
        "before": history.last_commit_before(found, datetime(2099, 1, 1, tzinfo=UTC)),
        "commit": history.find_commits(found, [found.head[:9]]),
        "mainline": history.Mainline(found, BaseBranch(found)).name,
        "staged": [(path, b"".join(blocks)) for path, blocks in staged_files(found, lambda path: True)],
        "origin": (found.origin_url, found.push_urls()),
    }


def test_no_setting_or_variable_changes_an_answer(worked, monkeypatch):
    box = worked.box
    worked.sh("sed -i 's/= 9$/= 0/; s/= 25$/= 0/' src/cart.py; chmod -x check.sh; echo | tee HEAD é.py .roll/a b.py")
    box.git("add", "b.py")
    expected = answers(worked)
    assert all(expected.values()) and len(expected["change"].files) == 5

    box.git("notes", "add", "--message", CARD, "HEAD")
    box.git("replace", "HEAD~2", "HEAD~4")
    box.write(".git/info/grafts", box.git("rev-parse", "HEAD") + "\n")
    box.write(".git/info/attributes", ATTRIBUTES)
    box.write(".git/order", "till.py\n")
    box.git("init", "--quiet", other := box.base / "other")
    for setting in SETTINGS.split():
        box.git("config", *setting.split("="))
    variables = {
        "GIT_DIR": other / ".git",
        "GIT_COMMON_DIR": other / ".git",
        "GIT_WORK_TREE": other,
        "GIT_INDEX_FILE": other / ".git/index",
        "GIT_OBJECT_DIRECTORY": other / ".git/objects",
        "GIT_CONFIG": other / ".git/config",
        "GIT_CONFIG_PARAMETERS": "'color.ui=always' 'core.quotepath=true'",
        "GIT_DIFF_OPTS": "--unified=9",
        "GIT_EXTERNAL_DIFF": "false",
        "GIT_GLOB_PATHSPECS": "1",
        "GIT_ICASE_PATHSPECS": "1",
        "GIT_NAMESPACE": "other",
        "GIT_PAGER": "rev",
        "GIT_TRACE": "/dev/stdout",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    assert answers(worked) == expected
    assert os.environ["GIT_DIFF_OPTS"] == "--unified=9"


def test_a_repository_kept_apart_from_its_work_tree_is_found_by_the_variables(worked, monkeypatch):
    expected = change(worked)
    monkeypatch.setenv("GIT_DIR", str((worked.box.root / ".git").rename(worked.box.base / "apart")))
    monkeypatch.setenv("GIT_WORK_TREE", str(worked.box.root))
    assert change(worked) == expected


def test_a_repository_with_sha256_hashes_works(checkout):
    checkout.sh("rm -rf .git; git init -q --object-format=sha256; git add -A")
    checkout.record()
    checkout.sh(f"git commit -qm {CARD}")
    assert checkout.changed() == [] and "till.py" in [file.path for file in change(checkout).files]
    checkout.sh("chmod -x check.sh")
    assert checkout.changed() == ["check.sh"]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_what_the_diff_needs(worked, kind):
    expected = change(worked), diff.lines_added_by_commit(worked.repo(), ["tests/test_a.py"])
    worked.move_to_clone(f"--filter={kind}")
    assert (change(worked), diff.lines_added_by_commit(worked.repo(), ["tests/test_a.py"])) == expected


@pytest.mark.parametrize(("kind", "listed"), [("blob:none", 6), ("tree:0", 0)])
@pytest.mark.parametrize("remote", ["gone", "silent"])
def test_without_its_remote_a_partial_clone_says_that_the_diff_is_unknown(worked, kind, listed, remote, monkeypatch):
    earlier = worked.box.git("rev-parse", "HEAD~3")
    worked.move_to_clone(f"--filter={kind}")
    worked.box.git("config", "remote.origin.uploadpack", "false" if remote == "gone" else "sleep 600; :")
    monkeypatch.setattr(repo, "FETCH_SECONDS", 0.3)
    found = change(worked)
    assert (found.unknown, len(found.commits), len(found.files)) == ("partial", 2, listed)
    assert all(file.cut for file in found.files)
    # Another card may have written the test, so it must not pass for this card's.
    assert "test_ac1" in diff.lines_added_by_commit(worked.repo(), ["tests/test_a.py"])[earlier]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_card_is_attested_in_a_partial_clone_without_its_remote(worked, kind):
    worked.box.card()
    worked.box.commit_all("Plan")
    worked.move_to_clone(f"--filter={kind}")
    worked.box.git("config", "remote.origin.uploadpack", "false")
    worked.box.record("--ac", 1, "--ac", 2)
    assert worked.box.attest().code == 0
