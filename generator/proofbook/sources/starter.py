"""Starts a project: a backlog and one card that teaches the format."""

import os
from pathlib import Path

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.project.layout import Layout, find_layout

EXAMPLE_CARD = "US-START-001"

_BACKLOG = """\
# Backlog

One row is one card. Its status is 📋 Todo, 🔨 In Progress, ✅ Done, 🚫 Hold or 🗑️ Cut.

| ID | Title | Status |
|---|---|---|
"""
_SPEC = f"""\
---
title: Prove a first card
# The kind of proof that this card owes: visual_ui, cli_output, refactor_contract, data_state or docs_content.
evidence_mode: cli_output
---

# {EXAMPLE_CARD} Prove a first card

> An example to try, then to rewrite or delete.

## Acceptance Criteria

- [ ] The project's tests pass

## How it works

Each item under "Acceptance Criteria" is one criterion, numbered from 1. Ticking it proves nothing; evidence does.
Record a command that shows it, with your own test command in place of `pytest`, then ask for the verdict:

```sh
proofbook record {EXAMPLE_CARD} --ac 1 -- pytest
proofbook attest {EXAMPLE_CARD}
```

For a card of your own, add a row to the backlog and write `features/<epic>/<ID>/spec.md`.
Put the card's id in your branch's name, and each criterion's number in a test's name, as in `test_ac1_rounds_up`.
Then `proofbook verify -- pytest` does both steps.
"""


def project_at(folder: Path) -> Layout:
    """The project that a folder belongs to, else the one that it would start."""
    try:
        layout = find_layout(folder)
    except ProofbookError:
        return Layout(folder)
    if layout.root == folder:
        return layout
    # A repository of its own is no part of a project above it, and roll's settings in `~/.roll` are no project.
    between = [place for place in (folder, *folder.parents) if layout.root in place.parents]
    apart = not layout.workspace and any((place / ".git").exists() for place in between)
    return Layout(folder) if apart or not (layout.backlog.exists() or layout.features.exists()) else layout


def start_project(folder: Path) -> list[Path]:
    """The files made. A project with a backlog gets none, and one with cards gets no example."""
    layout = project_at(folder)
    if os.path.lexists(layout.backlog):
        return []
    spec = layout.features / "getting-started" / EXAMPLE_CARD / "spec.md"
    made = {}
    if not any(path != spec for path in layout.features.rglob("*.md")):
        link = Path(os.path.relpath(spec, layout.backlog.parent)).as_posix()
        made = {spec: _SPEC, layout.backlog: f"{_BACKLOG}| [{EXAMPLE_CARD}]({link}) | Prove a first card | 📋 Todo |\n"}
    # The backlog comes last, so that an interrupted start is finished by the next.
    made = {path: text for path, text in (made or {layout.backlog: _BACKLOG}).items() if not os.path.lexists(path)}
    for path, text in made.items():
        files.write(path, text)
    return list(made)
