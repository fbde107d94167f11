"""A card's change is the net of what was tested, and its digest follows only that."""

import pytest

from harness import junit_xml
from proofbook.checking.assess import code_of
from proofbook.project.layout import Layout
from proofbook.steps.change import branch_change, change_of
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import take_snapshot
from proofbook.store.card import CardStore

pytestmark = pytest.mark.slow

LINES = "".join(f"STEP_{n} = {n}\n" for n in range(30))


def change(box, card_id="TAX-1"):
    project = take_snapshot(Layout(box.root), [])
    card = project.catalog.find(card_id)
    code = code_of(project.tree, CardStore(project.layout, card, project.checkout), None)
    return change_of(card, read_past(project, [card]), code)


def lines(box, card_id="TAX-1"):
    files = change(box, card_id).files
    return {file.path: [line for line in file.patch.splitlines() if line[0] in "+-"] for file in files}


def edit(box, old, new, name="steps.py"):
    box.write(name, (box.root / name).read_text().replace(old, new))


@pytest.fixture
def work(team):
    team.save("Steps", {"steps.py": LINES, "old.py": LINES.lower()})
    team.branch("feature/TAX-1")
    return team


def test_a_branch_shows_the_net_of_named_unnamed_and_uncommitted_work(work):
    work.save("TAX-1: rates", {"tax.py": "RATE = 5\n", "scratch.py": "A = 1\n"})
    work.git("rm", "scratch.py")
    work.save("Tidy", {"tax.py": "RATE = 6\n"})
    work.write("tax.py", "RATE = 7\n")
    work.write("new.py", "NEW = 1\n")
    work.write("notes.txt", "Private.\n")
    assert lines(work) == {"new.py": ["+NEW = 1"], "notes.txt": [], "tax.py": ["+RATE = 7"]}
    assert [commit.subject for commit in change(work).commits] == ["TAX-1: rates", "Tidy"]
    work.git("commit", "--all", "--message", "More")
    assert [file.path for file in change(work).files if file.uncommitted] == ["new.py", "notes.txt"]


def test_on_the_default_branch_steps_with_other_files_between_are_one_change(team):
    team.save("TAX-1: rates", {"tax.py": "RATE = 5\n", "scratch.py": "A = 1\n"})
    team.save("Other work", {"till.py": "BALANCE = 1\n"})
    team.git("rm", "scratch.py")
    team.save("TAX-1: mend", {"tax.py": "RATE = 6\n"})
    team.write("tax.py", "RATE = 7\n")
    assert lines(team) == {"tax.py": ["+RATE = 7"]}


def test_where_other_work_lies_between_each_step_has_its_commit(work):
    for number, card in ((2, "TAX-1"), (12, "POST-1"), (22, "TAX-1")):
        edit(work, f"STEP_{number} =", f"{card[:3]}_{number} =")
        work.save(f"{card}: step {number}")
    (file,) = change(work).files
    assert [(step.subject, step.hunks) for step in file.steps] == [("TAX-1: step 2", 1), ("TAX-1: step 22", 1)]
    assert "POS" not in file.patch and change(work, "POST-1").files[0].steps == ()


def test_a_merge_of_the_base_shows_none_of_its_work_but_what_the_merge_itself_added(work):
    edit(work, "STEP_2 =", "TAX_2 =")
    work.save("TAX-1: begin")
    before = change(work).digest
    work.git("switch", "main")
    edit(work, "STEP_25 =", "MAIN_25 =")
    work.save("POST-1: other work", {"post.py": "FEE = 4\n"})
    work.git("switch", "feature/TAX-1")
    work.git("merge", "main")
    assert change(work).digest == before
    work.write("till.py", "BALANCE = 9\n")
    work.git("commit", "--all", "--amend", "--no-edit")
    assert lines(work) == {"steps.py": ["-STEP_2 = 2", "+TAX_2 = 2"], "till.py": ["-BALANCE = 0", "+BALANCE = 9"]}


def test_the_digest_outlives_a_commit_a_squash_a_rebase_and_a_clone(work):
    work.save("TAX-1: begin", {"tax.py": "RATE = 5\n", "rates.bin": b"\0\1"})
    edit(work, "STEP_20 =", "TAX_20 =")
    (work.root / "old.py").rename(work.root / "moved.py")
    work.write("tax.py", "RATE = 7")
    work.write("rates.bin", b"\0\2")
    work.write("run.sh", "true\n").chmod(0o755)
    digest = change(work).digest
    work.save("Finish")
    assert change(work).digest == digest
    work.git("reset", "--soft", "main")
    work.save("TAX-1: all of it")
    work.git("update-ref", "refs/remotes/origin/feature/TAX-1", "HEAD")
    work.git("switch", "main")
    edit(work, "STEP_17 = 17\n", "MAIN = 1\nMORE = 2\n")
    work.save("Other work")
    work.git("rebase", "main", "feature/TAX-1")
    assert (change(work).digest, len(change(work).commits)) == (digest, 1)
    assert change(work.clone()).digest == branch_change(take_snapshot(Layout(work.root), [])).digest == digest


def test_every_edit_gives_another_digest(work):
    long = "".join(f"LONG_{n} = {n}\n" for n in range(9000))
    work.save("TAX-1: begin", {"long.py": long, "rates.bin": b"\0\1"})
    edit(work, "STEP_9 = 9\n", "STEP_9 = 9\ncheck()\n")
    edits = [
        lambda: edit(work, "check()\nSTEP_10 = 10\n", "STEP_10 = 10\ncheck()\n"),
        lambda: edit(work, "check()", " check()"),
        lambda: edit(work, "8999\n", "8999", "long.py"),
        lambda: work.write("rates.bin", b"\0\2"),
        lambda: (work.root / "till.py").chmod(0o755),
        lambda: work.write("empty.py", ""),
        lambda: (work.root / "empty.py").rename(work.root / "void.py"),
        lambda: (work.root / "old.py").unlink(),
    ]
    digests = {change(work).digest}
    for made in edits:
        made()
        digests.add(change(work).digest)
    assert len(digests) == len(edits) + 1


def test_a_stacked_branch_leaves_the_card_below_it_its_own_work(work):
    work.save("TAX-1: rates", {"tax.py": "RATE = 6\n"})
    work.save("Tidy", {"tax.py": "RATE = 7\n"})
    digest = work.seal("TAX-1")["change"]["digest"]
    work.save("Keep the evidence")
    work.branch("feature/POST-1", "HEAD")
    work.save("Tidy", {"tax.py": "RATE = 7\nPOSTED = 1\n"})
    work.write("post.py", "FEE = 4\n")
    work.git("rebase", "--force-rebase", "--reset-author-date", "main")
    assert lines(work, "POST-1") == {"post.py": ["+FEE = 4"], "tax.py": ["+POSTED = 1"]}
    assert change(work).digest == digest


def test_a_merged_card_keeps_the_commits_that_it_took_in(work):
    work.save("Rates", {"tax.py": "RATE = 7\n"})
    digest = work.seal("TAX-1")["change"]["digest"]
    work.save("Keep the evidence")
    work.git("switch", "main")
    work.git("merge", "--no-ff", "--message", "Merge", "feature/TAX-1")
    assert change(work).digest == digest


def test_untracked_files_that_another_card_has_sealed_are_not_this_cards(team):
    team.write("tax.py", "RATE = 7\n")
    team.seal("TAX-1")
    team.write("post.py", "FEE = 4\n")
    assert [file["path"] for file in team.seal("POST-1")["change"]["files"]] == ["post.py"]
    assert list(lines(team)) == ["tax.py"]


@pytest.mark.parametrize(
    ("branch", "name", "code"),
    [("fees", "test_ac1_fee", 0), ("TAX-1", "test_ac1_fee", 1), ("TAX-1", "test_post_1_ac1_fee", 0)],
)
def test_an_uncommitted_test_is_linked_unless_its_bare_name_is_on_another_cards_branch(work, branch, name, code):
    work.git("branch", "--move", branch)
    work.save("POST-1: fees", {"post.py": "FEE = 4\n"})
    work.save("TAX-1: rates", {"tax.py": "RATE = 7\n"})
    work.write("tests/test_refund.py", f"def {name}(): refund()\n")
    work.record_reports({"r.xml": junit_xml({name: "passed"})}, card="POST-1")
    assert work.attest(card="POST-1").code == code and list(lines(work, "POST-1")) == ["post.py"]


def test_a_linked_work_tree_has_its_own_branchs_change(work):
    work.save("TAX-1: rates", {"tax.py": "RATE = 7\n"})
    work.git("worktree", "add", "-b", "feature/POST-1", other := work.base / "other", "main")
    work.root = other
    work.write("post.py", "FEE = 4\n")
    assert lines(work, "POST-1") == {"post.py": ["+FEE = 4"]}
