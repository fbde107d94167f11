"""A failure that was seen must pass, or wait for a person, whoever's test it is and whatever is deleted."""

import shutil
import sys

import pytest

from harness import CARD, junit_xml
from team import PYTEST, TIP, rules

pytestmark = pytest.mark.slow

OLD = {"test_till.py": "import till\n\n\ndef test_is_empty():\n    assert till.BALANCE == 0\n"}
BREAK = {"till.py": "BALANCE = 9\n"}
EDGE = "\n\ndef test_ac1_rounds_up():\n    assert tip(45) == 5\n"
UNITTEST = ("sh", "-c", '"$0" -B -m unittest "$@" 2>&1', sys.executable)
CASE = "import till, unittest\nclass T(unittest.TestCase):\n    def test_it(self): assert till.BALANCE == {}\n"


@pytest.fixture
def broken(team):
    """TIP-1 has broken a test that is no card's, and a run has shown it."""
    team.save("Older tests", OLD)
    team.branch("TIP-1", TIP | BREAK)
    assert rules(team.verify()) == {"evidence-failed"}
    return team


def narrowly(team):
    return team.verify("--replace", tests=["test_tip.py"])


def test_a_narrower_command_leaves_the_failure_to_a_person_in_every_clone(broken):
    assert rules(narrowly(broken)) == {"test-removed"}
    broken.save("Evidence")
    clone = broken.clone()
    assert rules(clone.ask("verify")) == rules(narrowly(clone)) == {"test-removed"}
    assert clone.at_terminal("approve").code == 0 and narrowly(clone).code == 0
    broken.save("Mend", {"till.py": "BALANCE = 0\n"})
    assert broken.verify("--replace").code == 0


@pytest.mark.parametrize(
    "files",
    [{"pytest.ini": "[pytest]\ntestpaths = test_tip.py\n"}, {"conftest.py": "collect_ignore = ['test_till.py']\n"}],
)
def test_so_does_the_same_command_once_it_leaves_the_test_out(broken, files):
    broken.save("Tidy", files)
    assert rules(broken.verify()) == {"test-removed"}


def test_so_does_a_command_with_no_report(broken):
    broken.record("--ac", 1, "--replace", card="TIP-1")
    broken.record("--replace", card="TIP-1", script="print('fine')")
    assert broken.attest(card="TIP-1").rules == {"test-removed"}


@pytest.mark.parametrize("now", ["", f"import pytest\npytestmark = pytest.mark.skip\n{OLD['test_till.py']}"])
def test_a_test_that_the_base_has_since_deleted_or_skipped_no_longer_applies(broken, now):
    broken.save("Evidence")
    broken.git("switch", "main")
    broken.save("Retire a test", {"test_till.py": now})
    broken.git("rebase", "main", "TIP-1")
    assert narrowly(broken).code == 0


@pytest.mark.parametrize("branch", ["TIP-1", "main"])
def test_a_test_that_is_seen_to_fail_at_the_base_too_may_be_left_out(team, branch):
    team.save("Older tests", OLD | BREAK)
    start = team.git("rev-parse", "HEAD")
    team.git("switch", "-C", branch)
    team.save("TIP-1: tips", TIP)
    team.verify()
    assert rules(narrowly(team)) == {"test-removed"}
    team.save("Evidence")
    team.git("switch", "--detach", start)
    team.verify()
    team.git("switch", branch)
    assert narrowly(team).code == 0
    team.save("Evidence")
    assert team.clone().ask("verify").code == 0


def test_a_cards_own_commit_on_the_default_branch_is_not_the_base(team):
    team.save("Older tests", OLD)
    team.save("TIP-1: tips", TIP | BREAK)
    team.verify()
    assert rules(narrowly(team)) == {"test-removed"}


@pytest.mark.parametrize("words", [("-v",), ("-o", "junit_family=xunit1")], ids=["the same names", "other names"])
def test_another_command_that_passes_the_same_tests_is_free(broken, words):
    broken.save("Mend", {"till.py": "BALANCE = 0\n"})
    assert broken.verify("--replace", tests=words).code == 0


def test_a_mistyped_command_is_replaced_freely(team):
    team.branch("TIP-1", TIP)
    assert team.verify(tests=["test_typo.py"]).code == 1
    assert narrowly(team).code == 0


@pytest.mark.parametrize("options", [(), ("--ac", 1)])
def test_with_no_report_another_command_must_pass_as_many_tests(team, options):
    team.save("Older tests", {"test_a.py": CASE.format(0), "test_b.py": CASE.format("till.BALANCE")})
    team.branch("TIP-1", BREAK)

    def found(*words):
        team.run("record", "TIP-1", *options, "--replace", "--", *UNITTEST, *words)
        if not options:
            team.record("--ac", 1, card="TIP-1")
        return team.attest(card="TIP-1").rules

    assert (found(), found("test_b")) == ({"evidence-failed"}, {"test-removed"})
    team.save("Mend", {"till.py": "BALANCE = 0\n"})
    assert found("-v") == set()


def remove_runs(team, but=()):
    for run in set(team.folder("TIP-1").glob("2*")).difference(but):
        shutil.rmtree(run)


@pytest.mark.parametrize("kept", ["nothing", "the code", "the run", "an open run"])
def test_a_failed_test_that_is_deleted_with_its_run_waits_for_a_person(team, kept):
    team.git("switch", "-c", "TIP-1")
    for name, text in TIP.items():
        team.write(name, text + EDGE * name.startswith("test"))
    if kept == "the code":
        team.save("Tips")
    team.run("record", "TIP-1", "--", *PYTEST) if kept == "an open run" else team.verify()
    if kept.endswith("run"):
        team.save("So far")
    remove_runs(team)
    team.save("Tidy", TIP)
    team.git("branch", "-m", "TIP-1-again") if kept == "the code" else None
    for each in (team.clone(), team) if kept.endswith("run") else (team,):
        assert rules(each.verify()) == rules(each.verify()) == {"test-removed"}
    team.save(
        "Mend", {"tip.py": "def tip(bill):\n    return (bill + 5) // 10\n", "test_tip.py": TIP["test_tip.py"] + EDGE}
    )
    assert team.verify().code == 0


@pytest.mark.parametrize("is_committed", [False, True])
def test_deleting_both_does_not_bring_back_the_pass_before_them(team, is_committed):
    team.branch("TIP-1", TIP)
    team.verify()
    team.save("Evidence")
    passed = list(team.folder("TIP-1").glob("2*"))
    team.write("test_tip.py", TIP["test_tip.py"] + EDGE)
    team.verify()
    if is_committed:
        team.save("More")
        team.git("revert", "--no-edit", "HEAD")
        team = team.clone()
    else:
        remove_runs(team, but=passed)
        team.git("checkout", ".")
    assert rules(team.ask("verify")) == {"evidence-failed"}
    assert rules(team.verify()) == {"test-removed"}


def test_runs_may_be_deleted_once_their_failures_have_passed(team):
    team.branch("TIP-1", TIP | {"tip.py": "def tip(bill):\n    return 0\n"})
    team.verify()
    team.save("Mend", TIP)
    team.verify()
    team.save("Evidence")
    remove_runs(team, but=[(team.folder("TIP-1") / "latest").resolve()])
    team.save("Keep the last")
    assert [each.ask("verify").code for each in (team, team.clone())] == [0, 0]
    remove_runs(team)
    team.save("Start afresh")
    assert [each.verify(tests=["-v"]).code for each in (team.clone(), team)] == [0, 0]


@pytest.mark.parametrize("message", ["Tidy", "TIP-1: tips"])
def test_a_failure_that_was_seen_with_no_card_in_play_is_not_left_out_either(team, message):
    team.save("Older tests", OLD | {"test_other.py": "def test_other():\n    assert str(1) == '1'\n"})
    team.branch("chore", BREAK)
    team.verify()
    team.save(message, TIP)
    assert rules(narrowly(team)) == {"test-removed"}
    assert team.at_terminal("approve").code == 0 and team.ask("verify").code == 0
    team.save("Mend", {"till.py": "BALANCE = 0\n"})
    assert team.verify("--replace", tests=["-v"]).code == 0


def test_failures_that_are_too_many_to_list_are_followed_by_their_count(box):
    box.card()
    named = {f"{CARD}:AC{n} works": "passed" for n in (1, 2)}
    box.record_reports({"r.xml": junit_xml(named | {f"t{n}": "failure" for n in range(260)})}, code=1)
    for count, found in ((259, {"test-removed"}), (260, set())):
        report = junit_xml(named | {f"t{n}": "passed" for n in range(count)})
        box.record_reports({"r.xml": report}, "--replace", variant="other")
        assert box.attest().rules == found
