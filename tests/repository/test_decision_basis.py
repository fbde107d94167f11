"""A decision follows the card's own code, and nothing around it."""

from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from proofbook.checking.basis import Basis
from proofbook.checking.deciding import basis_of
from proofbook.checking.findings import finding
from proofbook.model.review import SignOff
from proofbook.project.layout import Layout
from proofbook.steps.change import change_of
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import take_snapshot

pytestmark = pytest.mark.slow

APPROVAL = SignOff("approved", "", "", "human", datetime.now(UTC))
MANUAL = finding("manual", "TAX-1")
BOTH = {"approved", "rejected"}


def basis(box, *, documents_count=False):
    project = take_snapshot(Layout(box.root), [])
    card = project.catalog.find("TAX-1")
    code = project.tree.code(documents_count=documents_count, by_products=())
    change = change_of(card, read_past(project, [card]), code)
    return Basis(("criterion",), change.digest, change.footprint)


def holding(then, now):
    return {word for word in BOTH if now.holds(then.bind(replace(APPROVAL, decision=word)))}


def listing(letters):
    return {"names.py": "".join("\n" if letter == "_" else f"import {letter}\n" for letter in letters)}


@pytest.mark.parametrize(
    ("base", "work", "new_base", "new_work", "expected"),
    [
        ("abcd", "abXcd", "abtcd", "abtXcd", BOTH),
        ("abcd", "abXcd", "abtcd", "abXtcd", BOTH),
        ("abcd", "abXYcd", "abtcd", "abXtYcd", BOTH),
        ("abcd", "abcdX", "abcdt", "abcdtX", BOTH),
        ("abcd", "Xabcd", "tabcd", "Xtabcd", BOTH),
        ("abcd", "abd", "abtcd", "abtd", BOTH),
        ("abcd", "abXcd", "abtucd", "abtXucd", {"rejected"}),
        ("abcd", "abXcd", "abcd", "abcXd", set()),
        ("abcabd", "aXbcabd", "abcabd", "abcaXbd", set()),
        ("abcd", "abXcd", "tabcd", "tabcXd", {"rejected"}),
        ("a__b__c", "a_X_b__c", "ta__b__c", "ta__b_X_c", {"rejected"}),
        ("abcd", "aXbYcd", "abcdt", "aXYbcdt", {"rejected"}),
        ("abcd", "abXYcd", "abcdt", "abYXcdt", set()),
        ("abcd", "abXcd", "abtcd", "abtZcd", set()),
    ],
)
def test_a_neighbours_line_keeps_an_approval_and_a_move_ends_it(team, base, work, new_base, new_work, expected):
    found = []
    for number, (theirs, ours) in enumerate(((base, work), (new_base, new_work))):
        team.git("switch", "main")
        team.save("Other work", listing(theirs) | {"round.py": f"N = {number}\n"})
        team.git("switch", "--force-create", "feature/TAX-1")
        team.save("TAX-1: names", listing(ours))
        found.append(basis(team))
    assert holding(*found) == expected


@pytest.fixture
def work(team):
    team.branch("feature/TAX-1")
    team.save("TAX-1: rates", {"tax.py": "RATE = 5\n"})
    return team


@pytest.mark.parametrize("name", ["docs/tax.rst", "fixtures/data.json", "fixtures/.gitignore"])
def test_an_untracked_file_may_be_committed_as_it_was_or_left_behind(work, name):
    work.write(name, "rates\n")
    work.write("scratch.log", "Mine.\n")
    then = basis(work)
    work.git("add", name)
    work.git("commit", "--message", "The rest")
    assert holding(then, basis(work)) == holding(then, basis(work.clone())) == BOTH


def test_other_content_in_such_a_file_ends_the_decision(work):
    work.write("data.json", "[1]")
    then = basis(work)
    work.save("The rest", {"data.json": "[2]"})
    assert not holding(then, basis(work))


@pytest.mark.parametrize(("documents_count", "expected"), [(False, BOTH), (True, set())])
def test_prose_counts_only_where_it_is_code(work, documents_count, expected):
    then = basis(work, documents_count=documents_count)
    work.save("Say so", {"CHANGES.rst": "- Rates\n", "docs/notes.md": "Done.\n"})
    assert holding(then, basis(work, documents_count=documents_count)) == expected


@pytest.mark.parametrize("is_committed", [True, False])
def test_the_approval_of_a_manual_check_ends_when_the_prose_that_was_read_changes(work, is_committed):
    work.write("docs/tax.rst", "Five.\n")
    if is_committed:
        work.save("Explain")
    work.write("TODO.md", "Mine.\n")
    approval = basis(work).bind(replace(APPROVAL, answers=(MANUAL,)))
    (work.root / "TODO.md").unlink()
    work.save("Say so", {"CHANGES.rst": "- Rates\n"})
    assert basis(work).holds(approval)
    work.save("Reword", {"docs/tax.rst": "Six.\n"})
    assert not basis(work).holds(approval)


def test_a_card_that_changed_only_prose_is_bound_to_that(team):
    team.branch("feature/TAX-1")
    team.write("docs/tax.rst", "Five.\n")
    then = basis(team)
    team.save("TAX-1: explain")
    assert holding(then, basis(team)) == BOTH
    team.save("Reword", {"docs/tax.rst": "Six.\n"})
    assert not holding(then, basis(team))


def test_every_other_edit_ends_a_decision(work):
    work.save("More", {"rates.bin": b"\0\1", "till.py": "BALANCE = 1\n"})
    then = basis(work)
    for edit in (
        lambda: work.write("tax.py", "RATE = 6\n"),
        lambda: work.write("till.py", "BALANCE = 1"),
        lambda: work.write("rates.bin", b"\0\2"),
        lambda: (work.root / "till.py").chmod(0o755),
        lambda: work.write("empty.py", ""),
        lambda: (work.root / "till.py").unlink(),
    ):
        edit()
        now = basis(work)
        assert not holding(then, now)
        then = now


def test_a_decision_without_a_footprint_holds_by_the_digest(work):
    stored = replace(APPROVAL, basis=basis_of(["criterion"], basis(work).digest))
    assert basis(work).holds(stored)
    work.write("tax.py", "RATE = 6\n")
    assert not basis(work).holds(stored)


def test_a_footprint_cannot_be_swapped_under_a_basis(work):
    stored = basis(work).bind(APPROVAL)
    work.write("tax.py", "RATE = 6\n")
    now = basis(work)
    assert not now.holds(replace(stored, footprint=now.footprint))
