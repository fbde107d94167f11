"""The manual keeps up with the product."""

import re
from pathlib import Path

import pytest

from proofbook.checking.findings import WORDING
from proofbook.cli.group import COMMANDS
from proofbook.render.theme import Theme

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
RULES = {rule for rule, _, _ in WORDING.values()}


def anchors(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.is_file() and (not anchor or anchor in anchors(target)), (name, anchor)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_command_and_every_rule_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for group in COMMANDS.values() for name in group if f"`{name}" not in manual] == []
    assert anchors(ROOT / "docs/verdict.md") >= RULES


def test_every_rule_that_a_page_can_show_is_explained_on_it():
    strings = Theme("en").strings
    assert {rule for rule in RULES if not strings(f"review.rule.{rule}", "")} == {
        "unattested",
        "not-merged",
        "rejected",
        "unreadable",
    }


def test_ci_runs_the_readmes_test_command():
    command = (ROOT / ".ci/run").read_text().splitlines()[-1]
    assert command.endswith("nox") and f"\n{command}\n" in (ROOT / "README.md").read_text(encoding="utf-8")
