import shutil
import sys

from harness import contents


def test_init_starts_a_card_that_its_own_advice_proves(box):
    shutil.rmtree(box.roll)
    assert "proofbook record US-START-001 --ac 1" in box.run("init").out
    (card,) = box.ask("cards").json["cards"]
    assert (card["id"], card["state"], len(card["criteria"])) == ("US-START-001", "todo", 1)
    assert box.run("record", card["id"], "--ac", "1", "--", sys.executable, "-c", "print('fine')").code == 0
    assert box.attest(card=card["id"]).json["verdict"] == "pass"


def test_init_inside_a_project_adds_only_its_ignore_rules_and_its_hook(box):
    folder = box.write("src/a.py", "").parent
    before = contents(box.root)
    assert box.run("init", "--json", cwd=folder).json["created"] == []
    (box.roll / ".gitignore").unlink()
    (box.root / ".git/hooks/pre-commit").unlink()
    after = contents(box.root)
    assert after.pop(".git/info/exclude") == before.pop(".git/info/exclude") + (
        b"# proofbook: these stay on this machine\n"
        b"/.roll/index.json\n"
        b"/.roll/loop/ALERT-*.md\n"
        b"/.roll/local.yaml\n"
        b"/.roll/evidence-audit.jsonl\n"
        b"/.roll/**/.*.proofbook-tmp\n"
    )
    assert after == before


def test_init_adds_no_example_among_real_cards(box):
    box.card()
    (box.roll / "backlog.md").unlink()
    assert box.ask("init").json["created"] == [str(box.roll / "backlog.md")]
    assert "START" not in (box.roll / "backlog.md").read_text(encoding="utf-8")


def test_init_in_a_workspace_uses_its_layout(box):
    shutil.rmtree(box.roll)
    box.write("workspace.yaml", "schema: roll.workspace/v1\n")
    box.run("init")
    assert (box.root / "backlog/index.md").is_file() and not box.roll.exists()


def test_a_repository_inside_a_project_gets_its_own(box):
    box.git("init", "--quiet", "inner")
    box.run("init", cwd=box.root / "inner")
    assert (box.root / "inner/.roll/backlog.md").is_file()
