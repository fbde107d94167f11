"""Work that names no card: what comes with a seal, and what is not committed yet."""

import pytest

from team import BROKEN_REFUND, REFUND, TIP, rules, verdicts

pytestmark = pytest.mark.slow

STEPS = "".join(f"STEP_{n} = {n}\n" for n in range(30))


def seal_on_branch(team):
    team.save("Steps", {"steps.py": STEPS})
    team.branch("PAY-1", {**REFUND, "steps.py": f"FIRST = 1\n{STEPS}"}, "Add refunds")
    team.write("steps.py", f"FIRST = 1\nSECOND = 2\n{STEPS}")
    assert team.verify().code == 0
    backlog = team.roll / "backlog.md"
    backlog.write_text(backlog.read_text().replace("Todo", "Done", 1))
    team.save("Finish")


def merge(team, how, message="Add refunds (#5)"):
    team.git("switch", "main")
    team.save("Other work", {"steps.py": f"{STEPS}LAST = 1\n"})
    if how == "rebase":
        team.git("cherry-pick", "main..PAY-1")
    else:
        team.git("merge", f"--{how}", "--no-commit", "PAY-1")
        team.save(message)
    team.git("branch", "-D", "PAY-1")


@pytest.mark.parametrize("how", ["squash", "no-ff", "rebase"])
def test_an_honest_merge_that_names_no_card_passes_everywhere(team, how):
    seal_on_branch(team)
    merge(team, how)
    team.save("Later work", {"refund.py": REFUND["refund.py"] + "LIMIT = 9\n", "steps.py": "NONE = 0\n"})
    assert (team.ask("audit").code, team.listed("PAY-1")["verdict"]) == (0, "pass")


@pytest.mark.parametrize(
    ("how", "message", "nit"),
    [
        ("squash", "Add refunds (#5)", BROKEN_REFUND),
        ("squash", "Add refunds (#5)\n\n* PAY-1: work", BROKEN_REFUND),
        ("squash", "Add refunds (#5)", {"till.py": "BALANCE = 9\n"}),
        ("no-ff", "Merge pull request #5 from ann/refunds", BROKEN_REFUND),
    ],
)
def test_untested_lines_that_come_with_the_seal_refuse_the_card_until_it_is_verified(team, how, message, nit):
    seal_on_branch(team)
    team.save("Review nit", nit)
    merge(team, how, message)
    assert (team.ask("audit").rules, team.listed("PAY-1")["verdict"]) == ({"code-changed"}, "refused")
    assert "code-changed" in rules(team.ask("verify"))
    team.save("Mend", REFUND)
    assert verdicts(team.verify()) == {"PAY-1": "pass"}
    team.save("Evidence")
    assert team.ask("audit").code == 0


@pytest.mark.parametrize("is_begun", [False, True])
def test_the_next_cards_uncommitted_files_leave_an_approval_standing(team, is_begun):
    team.git("init", "--bare", origin := team.base / "origin.git")
    team.git("remote", "add", "up", origin)
    team.git("push", "--set-upstream", "up", "main")
    if is_begun:
        team.save("TIP-1: begin", {"rate.py": "RATE = 10\n"})
    team.save("PAY-1: refunds", REFUND)
    team.verify()
    assert team.at_terminal("approve", "PAY-1").code == 0
    team.save("Evidence")
    for name, text in {**TIP, "till.py": "BALANCE = 9\n"}.items():
        team.write(name, text)
    assert verdicts(team.verify("TIP-1")) == {"PAY-1": "pass", "TIP-1": "pass"}
    assert team.listed("PAY-1")["decision"] == "approved"
    team.verify()
    assert team.listed("PAY-1")["decision"] == "approved"
    team.write("refund.py", REFUND["refund.py"] + "LIMIT = 9\n")
    team.verify("PAY-1")
    assert team.listed("PAY-1")["decision"] != "approved"
