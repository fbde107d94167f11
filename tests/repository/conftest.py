import json
import os
import subprocess
from pathlib import Path

import msgspec
import pytest

from harness import Sandbox
from proofbook.checking import code
from proofbook.git.diff import WORK_TREE, Differ, Stretch
from proofbook.git.repo import Repo
from proofbook.model.change import CodeState
from proofbook.privacy.masking import Masker

FILES = {
    "check.sh": "#!/bin/sh\ntrue\n",
    "README.md": "# Till\n",
    "docs/guide.md": "Pay.\n",
    "docs/conf.py": "TITLE = 1\n",
    "prompts/system.md": "Add the tax.\n",
    "src/cart.py": "".join(f"STEP_{n} = {n}\n" for n in range(30)),
    "src/test-results/view.py": "ROWS = 1\n",
    "tests/fixtures/report.xml": "<testsuite/>\n",
    ".gitignore": "/ignored/\n",
}


class Checkout:
    """Takes and compares states of the sandbox's repository in this process, each time with a new look at it."""

    def __init__(self, box):
        self.box, self.by_products, self.last = box, set(), None

    def sh(self, script):
        env = {**self.box.env, "GIT_TERMINAL_PROMPT": "0"}
        subprocess.run(["sh", "-ec", script], cwd=self.box.root, env=env, check=True, capture_output=True)

    def repo(self):
        return Repo(self.box.root, [".roll"])

    def tree(self):
        return code.CodeTree(self.repo(), bool, Masker(), ())

    def code(self):
        return self.tree().code(documents_count=False, by_products=self.by_products)

    def uncommitted(self):
        repo = self.repo()
        return [edit.change for edit in Differ(repo).edits([Stretch(repo.head, WORK_TREE, bool)], patches=True)[0]]

    def record(self, script="true", reports=()):
        before = self.code()
        assert before.edits is not None
        self.sh(script)
        files = [self.box.root / name for name in reports]
        state, self.surprising = code.tested_state(before, self.tree(), files, self.last)
        self.by_products.update(state.by_products)
        self.last = msgspec.json.decode(msgspec.json.encode(state), type=CodeState)
        return self.last

    def changed(self, state=None):
        return list(self.code().changed_since(state or self.last))

    def move_to_clone(self, *options):
        clone = self.box.root.with_name(f"{self.box.root.name}-clone")
        self.box.git("config", "uploadpack.allowFilter", "true")
        self.box.git("clone", "--quiet", *options, self.box.root.as_uri(), clone)
        self.box.root, self.box.roll = clone, clone / ".roll"


def adopt_environment(box, monkeypatch):
    for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def checkout(box, monkeypatch):
    adopt_environment(box, monkeypatch)
    for name, text in FILES.items():
        box.write(name, text)
    (box.root / "check.sh").chmod(0o755)
    (box.root / "current").symlink_to("src")
    box.commit_all("Furnish")
    return Checkout(box)


class Planned(Sandbox):
    """TAX-1 and POST-1 are planned on main, with one criterion each."""

    def __init__(self, base):
        super().__init__(base)
        for card in ("TAX-1", "POST-1"):
            self.card(["It is charged"], card, status="Todo")
        self.save("Plan")

    def branch(self, name, start="main"):
        self.git("switch", "--create", name, start)

    def save(self, message, contents=None):
        for name, text in (contents or {}).items():
            self.write(name, text)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "--message", message)

    def untrack(self):
        self.git("rm", "-r", "--cached", ".roll")
        self.save("Keep the cards out of git", {".gitignore": ".roll/\n"})

    def mark_done(self, card):
        backlog = self.roll / "backlog.md"
        backlog.write_text(backlog.read_text().replace(f"{card} | Refunds | Todo", f"{card} | Refunds | Done"))

    def seal(self, card):
        self.record("--ac", "1", card=card)
        answer = self.attest(card=card)
        assert answer.code == 0, answer.out
        return json.loads(Path(answer.json["page"]).with_name("review.json").read_text())

    def prove(self, card):
        self.seal(card)
        self.save("Keep the evidence")


@pytest.fixture
def team(tmp_path, monkeypatch):
    box = Planned(tmp_path)
    adopt_environment(box, monkeypatch)
    return box
