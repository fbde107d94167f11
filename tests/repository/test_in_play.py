"""Which cards a branch is working on, and which a range delivered."""

import pytest

from harness import OPEN_RUN
from proofbook.errors import ProofbookError
from proofbook.git.diff import edits_between
from proofbook.project.layout import Layout
from proofbook.steps.in_play import work_between, work_in_play
from proofbook.steps.snapshot import take_snapshot

pytestmark = pytest.mark.slow


def snapshot(box):
    return take_snapshot(Layout(box.root), [])


def told(found):
    return [card.id for card in found.cards], [commit.subject for commit in found.loose]


def in_play(box):
    return told(work_in_play(snapshot(box)))


def test_a_branchs_name_puts_its_card_in_play_with_the_commits_that_name_none(team):
    team.branch("feature/TAX-1-rates")
    team.save("Round down", {"tax.py": "RATE = 7\n"})
    assert in_play(team) == (["TAX-1"], [])


def test_unnamed_commits_are_loose_only_beside_several_cards(team):
    team.branch("sprint")
    team.save("TAX-1: rates", {"tax.py": "RATE = 7\n"})
    team.save("Tidy", {"till.py": "BALANCE = 1\n"})
    team.save("Reword POST-1", {".roll/notes.md": "Soon.\n"})
    team.save("Mention POST-1", {"README.md": "Soon.\n"})
    assert in_play(team) == (["TAX-1"], ["Mention POST-1"])
    team.save("Postage\n\nCard: POST-1", {"post.py": "FEE = 4\n"})
    assert in_play(team) == (["TAX-1", "POST-1"], ["Tidy"])


@pytest.mark.parametrize("name", ["planning", "plan/GIFT-1"])
def test_a_branch_that_only_plans_has_no_card_in_play(team, name):
    team.branch(name)
    team.card(card="GIFT-1", status="Todo")
    team.save("Plan GIFT-1")
    assert in_play(team) == ([], [])
    project = snapshot(team)
    assert told(work_in_play(project, [project.catalog.find("gift-1")])) == (["GIFT-1"], [])


def test_marking_a_card_done_puts_it_in_play(team):
    team.branch("work")
    team.mark_done("POST-1")
    assert in_play(team) == (["POST-1"], [])


@pytest.mark.parametrize("tracked", [True, False])
def test_a_run_is_in_play_on_the_branch_that_opened_it(team, tracked):
    if not tracked:
        team.untrack()
    team.branch("work")
    team.write("tax.py", "RATE = 7\n")
    team.record("--ac", "1", card="TAX-1")
    assert in_play(team) == (["TAX-1"], [])
    team.attest(card="TAX-1")
    assert in_play(team) == (["TAX-1"], [])
    team.save("Rates")
    assert in_play(team)[0] == ["TAX-1"]
    team.branch("other")
    assert in_play(team) == ([], [])


@pytest.mark.parametrize("tracked", [True, False])
def test_a_card_that_passed_at_the_base_needs_a_subject(team, tracked):
    if not tracked:
        team.untrack()
    team.save("TAX-1: rates", {"tax.py": "RATE = 7\n"})
    team.prove("TAX-1")
    team.branch("work")
    team.mark_done("TAX-1")
    team.save("Tidy\n\nAs in TAX-1.", {"tax.py": "RATE = 8\n"})
    assert in_play(team) == ([], ["Tidy"])
    team.save("TAX-1: mend", {"tax.py": "RATE = 9\n"})
    assert in_play(team) == (["TAX-1"], [])


def test_on_the_default_branch_a_card_is_in_play_until_a_run_has_tested_its_commits(team):
    team.save("TAX-1: rates", {"tax.py": "RATE = 7\n"})
    team.save("POST-1: fees", {"post.py": "FEE = 4\n"})
    assert in_play(team) == (["TAX-1", "POST-1"], [])
    team.prove("TAX-1")
    assert in_play(team) == (["POST-1"], [])
    team.save("TAX-1: mend", {"tax.py": "RATE = 8\n"})
    assert in_play(team) == (["TAX-1", "POST-1"], [])


def test_cards_that_were_done_before_the_first_day_stay_out_of_play(team):
    for number in range(1, 6):
        team.card(card=f"OLD-{number}")
        team.save(f"OLD-{number}: done long ago", {f"old{number}.py": "A = 1\n"})
    assert in_play(team) == (["OLD-5"], [])
    team.supply("OLD-5-report.html", "<p>Passed", card="OLD-5", run=OPEN_RUN.replace("2025", "2099"))
    assert in_play(team) == ([], [])


@pytest.mark.parametrize("merge", ["--no-ff", "--ff-only", "--squash"])
def test_a_range_holds_its_cards_with_their_unnamed_commits_and_the_loose_ones(team, merge):
    team.git("tag", "v1")
    team.branch("feature/TAX-1")
    team.save("Rates", {"tax.py": "RATE = 7\n"})
    team.prove("TAX-1")
    team.git("switch", "main")
    team.git("merge", merge, "feature/TAX-1")
    team.save("Rates (#3)")
    team.save("Bump", {"till.py": "BALANCE = 2\n"})
    assert told(work_between(snapshot(team), "v1", "main")) == (["TAX-1"], ["Bump"])
    assert told(work_between(snapshot(team), "main~1", "main")) == ([], ["Bump"])
    with pytest.raises(ProofbookError, match="no commit named v0"):
        work_between(snapshot(team), "v0", "main")


def test_edits_to_our_own_files_are_read_up_to_a_commit_or_the_work_tree(team):
    team.spec(["Tax is added"], "TAX-1")
    team.save("Reword", {"till.py": "BALANCE = 1\n"})
    team.write(".roll/policy.yaml", "title: Till\n")
    repo = snapshot(team).repo
    (spec,) = edits_between(repo, "HEAD~1", "HEAD", [".roll"])
    assert "+- [ ] Tax is added" in spec.patch
    now = edits_between(repo, "HEAD~1", None, [".roll"])
    assert [(file.path, file.status) for file in now] == [(spec.path, "modified"), (".roll/policy.yaml", "added")]
    assert "+title: Till" in now[1].patch and team.git("status", "--porcelain") == "?? .roll/policy.yaml"
