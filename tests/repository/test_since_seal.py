"""A sealed card's verdict follows its code, its recordings and its merge."""

import pytest

pytestmark = pytest.mark.slow

LINES = [f"STEP_{n} = {n}\n" for n in range(30)]


def steps(**edits):
    return {"steps.py": "".join(edits.get(f"n{n}", line) for n, line in enumerate(LINES))}


def problem(box, card="TAX-1"):
    """The rules that refuse the card."""
    return box.ask("audit", card).rules


@pytest.fixture(params=["tracked", "ignored", "repository"])
def kept(request, team):
    """The team, with each way to keep `.roll/`."""
    team.save("Steps", steps())
    if request.param != "tracked":
        team.untrack()
    if request.param == "repository":
        team.git("init", team.roll)
    return team


def deliver(box):
    box.branch("feature/TAX-1")
    box.save("TAX-1: rates", {"tax.py": "RATE = 6\n", **steps(n2="TAXED = 1\n")})
    box.save("Tidy", {"tax.py": "RATE = 7\n"})
    box.prove("TAX-1")


def merge(box, how):
    """After the base has changed a file of the card's. Only the base is left."""
    box.git("switch", "main")
    box.save("Other work", steps(n25="OTHER = 1\n"))
    if how == "rebase":
        box.git("cherry-pick", "--allow-empty", "main..feature/TAX-1")
    else:
        box.git("merge", f"--{how}", "feature/TAX-1")
        box.save("TAX-1: rates (#3)")
    box.git("branch", "-D", "feature/TAX-1")
    box.git("reflog", "expire", "--expire=now", "--all")
    box.git("gc", "--prune=now")


def test_any_change_of_code_refuses_an_unmerged_card_as_attest_would(kept):
    deliver(kept)
    kept.save("Explain", {"README.md": "Tax.\n"})
    assert problem(kept) == set()
    kept.write("till.py", "BALANCE = 1\n")
    findings = kept.ask("audit", "TAX-1").json["findings"]
    assert [f["message"] for f in findings] == [f["message"] for f in kept.attest(card="TAX-1").json["findings"]] != []


@pytest.mark.parametrize("how", ["squash", "no-ff", "rebase"])
def test_a_merged_card_is_refused_only_for_a_later_commit_whose_subject_names_it(kept, how):
    deliver(kept)
    merge(kept, how)
    kept.mark_done("TAX-1")
    kept.save("Raise the rate\n\nSee TAX-1.", {"tax.py": "RATE = 8\n"})
    kept.save("TAX-1: explain", {"README.md": "Tax.\n"})
    assert problem(kept) == set()
    kept.env["GIT_COMMITTER_DATE"] = "2001-01-01T00:00:00Z"
    kept.save("TAX-1: round", {"round.py": "DIGITS = 2\n"})
    (found,) = kept.ask("audit", "TAX-1").json["findings"]
    assert found["rule"] == "code-changed" and "`round.py`" in found["message"]
    kept.prove("TAX-1")
    assert problem(kept) == set()


@pytest.mark.parametrize("how", ["squash", "no-ff", "rebase"])
def test_a_merge_does_not_clear_a_commit_that_came_after_the_seal(kept, how):
    deliver(kept)
    kept.save("TAX-1: address review", steps(n2="TAXED = 0\n"))
    merge(kept, how)
    assert problem(kept) == {"code-changed"}


def test_committing_the_tested_work_changes_nothing(kept):
    for name, text in {"tax.py": "RATE = 7\n", "rates.json": "[7]", **steps(n2="TAXED = 1\n")}.items():
        kept.write(name, text)
    kept.seal("TAX-1")
    kept.save("TAX-1: rates")
    kept.save("POST-1: fees", {"post.py": "FEE = 4\n"})
    assert problem(kept) == set()
    kept.save("TAX-1: swap two steps", steps(n2=LINES[3], n3="TAXED = 1\n"))
    assert problem(kept) == {"code-changed"}


@pytest.mark.parametrize("name", ["steps.py", "other.py"])
def test_a_later_commit_that_only_moves_lines_is_a_change(team, name):
    team.save("Steps", {**steps(), "other.py": "".join(LINES)})
    deliver(team)
    merge(team, "squash")
    first, second, rest = (team.root / name).read_text().split("\n", 2)
    team.save("TAX-1: swap", {name: f"{second}\n{first}\n{rest}"})
    assert problem(team) == {"code-changed"}


@pytest.mark.parametrize("subject", ["TAX-1, POST-1: charges", "POST-1: charges"])
def test_one_squash_of_two_cards_refuses_neither(team, subject):
    team.branch("sprint")
    team.save("TAX-1: rates", {"tax.py": "RATE = 7\n"})
    team.save("POST-1: fees", {"post.py": "FEE = 4\n"})
    team.prove("TAX-1")
    team.prove("POST-1")
    team.git("switch", "main")
    team.git("merge", "--squash", "sprint")
    team.save(subject)
    team.save("Other work", {"till.py": "BALANCE = 1\n"})
    clone = team.clone("--single-branch")
    assert problem(clone) == problem(clone, "POST-1") == set()


def test_where_git_lacks_the_seals_a_mention_on_the_base_merges_nothing(team):
    team.untrack()
    team.branch("feature/TAX-1")
    team.write("tax.py", "RATE = 7\n")
    team.seal("TAX-1")
    team.git("switch", "main")
    team.commit("Make way\n\nFor TAX-1.", {"README.md": "Soon.\n"})
    team.git("switch", "feature/TAX-1")
    team.write("tax.py", "RATE = 0\n")
    assert problem(team) == {"code-changed"}


def test_a_seal_is_unmerged_until_the_upstream_has_it(team):
    team.git("init", "--bare", origin := team.base / "origin.git")
    team.git("remote", "set-url", "origin", origin)
    team.git("push", "--set-upstream", "origin", "main")
    team.save("TAX-1: rates", {"tax.py": "RATE = 7\n"})
    team.prove("TAX-1")
    team.save("Other work", {"till.py": "BALANCE = 1\n"})
    assert problem(team) == {"code-changed"}
    team.git("push")
    assert problem(team) == set()


def test_without_a_base_the_card_in_the_branchs_name_is_unmerged(team):
    team.save("POST-1: fees", {"post.py": "FEE = 4\n"})
    team.prove("POST-1")
    deliver(team)
    assert problem(team.clone("--depth=1")) == set()
    team.save("Address review", {"tax.py": "RATE = 0\n"})
    clone = team.clone("--depth=1")
    assert (problem(clone), problem(clone, "POST-1")) == ({"code-changed"}, set())


def test_a_reason_lapses_with_the_next_change(team):
    deliver(team)
    team.write("till.py", "BALANCE = 1\n")
    team.run("confirm", "TAX-1", "1", "--reason", "only the balance")
    team.attest(card="TAX-1")
    assert "code-changed" not in problem(team)
    team.write("till.py", "BALANCE = 2\n")
    assert "code-changed" in problem(team)


def test_a_later_failure_refuses_the_card_until_that_command_passes(team):
    script, flag = "import os, sys; sys.exit(os.path.exists('../broken'))", team.base / "broken"
    team.record("--ac", "1", script=script, card="TAX-1")
    team.attest(card="TAX-1")
    team.save("Keep the evidence")
    team.record("--expect-exit", "3", script="raise SystemExit(3)", card="TAX-1")
    assert problem(team) == set()
    flag.touch()
    team.record("--ac", "1", script=script, card="TAX-1")
    assert problem(team) == {"evidence-failed"}
    flag.unlink()
    team.record("--ac", "1", script=script, card="TAX-1")
    assert problem(team) == set()


def test_work_that_was_proven_and_never_committed_is_not_merged(team):
    team.mark_done("TAX-1")
    team.write("till.py", "BALANCE = 1\n")
    team.seal("TAX-1")
    team.git("add", ".roll")
    team.git("commit", "--message", "TAX-1: evidence")
    assert problem(team) == set()
    team.git("checkout", "till.py")
    assert problem(team) == {"not-merged"}
    team.save("Balance", {"till.py": "BALANCE = 1\n"})
    team.save("Other work", {"till.py": "BALANCE = 2\n"})
    assert problem(team) == set()


def test_a_branch_that_uses_a_merged_cards_id_again_is_no_fault_of_it(kept):
    kept.mark_done("TAX-1")
    deliver(kept)
    merge(kept, "squash")
    kept.branch("other")
    kept.save("TAX-1: something else", {"else.py": "A = 1\n"})
    kept.git("switch", "main")
    assert problem(kept) == set()
    assert "else.py" not in [file["path"] for file in kept.seal("TAX-1")["change"]["files"]]


def test_the_site_notices_each_such_change_of_a_verdict(team):
    def is_stale():
        return "The code has changed" in (team.build() / "cards/TAX-1.html").read_text()

    deliver(team)
    assert not is_stale()
    team.write("till.py", "BALANCE = 1\n")
    assert is_stale()
    team.git("branch", "--force", "main", "HEAD")
    assert not is_stale()
    team.git("branch", "--force", "main", "HEAD~1")
    assert is_stale()
    team.git("branch", "--force", "main", "HEAD")
    assert not is_stale()
    team.save("TAX-1: balance")
    assert is_stale()
