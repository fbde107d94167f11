"""Which rows of a backlog `audit` takes for Done cards, and what it says of the rest."""

from pathlib import Path

import pytest

from proofbook.sources.roll.backlog import parse_backlog
from proofbook.sources.states import state_of

HEAD = "| ID | Title | Status |\n|-|-|-|\n"
CARDS = f"{HEAD}| PAY-1 | Refund | Todo |\n"


@pytest.mark.parametrize(
    ("state", "cells"),
    [
        ("done", ["Accepted", "Verified by Kim", ":white_check_mark:", "Todo → Done", "WIP -> Verified (#4)"]),
        ("done", ["In Progress (Jan 2) → Done (Jan 5)", "<s>Todo</s> Done", "<del>Todo</del> Done"]),
        ("done", ["Done → see FIX-9", "Done → waiting for feedback"]),
        ("in_progress", ["Accepted, in progress", "Done → In Progress"]),
        ("hold", ["Hold → done by May", "Hold (until FIX-3 → Done)"]),
        ("unknown", ["Not verified", "Accepted for sprint 4", "Verified?", "Todo → Done → Reopened"]),
    ],
)
def test_what_plainly_means_done_is_done(state, cells):
    assert {cell: state_of(cell) for cell in cells} == dict.fromkeys(cells, state)


@pytest.mark.parametrize(
    ("rest", "cards"),
    [
        (f"## Risks\n{HEAD}| R1 | Vendor late | Closed |", []),
        (f"## 3. Decision log\n{HEAD}| ADR-1 | Use SQL | Accepted |\n## Later\n| OPS-1 | Logs | Done |", ["OPS-1"]),
        (f"## Risks\n{HEAD}| PAY-2 | Score a risk | Done |", ["PAY-2"]),
        (f"## Risk engine\n{HEAD}| R1 | Score a risk | Done |", ["R1"]),
    ],
)
def test_a_table_of_risks_or_decisions_gives_no_cards(rest, cards):
    backlog = parse_backlog(CARDS + rest, Path("backlog.md"))
    assert (list(backlog.rows), backlog.problems) == (["PAY-1", *cards], ())


@pytest.mark.slow
def test_audit_names_a_status_that_it_does_not_know_and_checks_a_risk_that_has_a_spec(box):
    box.card(card="RISK-1")
    rows = f"{CARDS}| PAY-2 | Tax | Sorted |\n## Risks\n{HEAD}| RISK-2 | Late | Closed |\n"
    box.write(".roll/backlog.md", rows)
    answer = box.ask("audit")
    assert (answer.code, answer.json["checked"], [w["card"] for w in answer.json["warnings"]]) == (0, 0, ["PAY-2"])
    box.write(".roll/backlog.md", f"{rows}| RISK-1 | Score | Done |\n")
    assert [issue["storyId"] for issue in box.ask("audit").json["issues"]] == ["RISK-1"]
