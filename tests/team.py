"""A team's repository: two cards planned on main, real tests, and people at terminals."""

import os
import pty
import subprocess
import sys

from harness import PROOFBOOK, Answer, Sandbox

PYTEST = (sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest")
REFUND_CRITERIA = ["A refund returns what was paid", "A voucher is not refunded"]
REFUND = {
    "refund.py": "def refund(paid, voucher=False):\n    return 0 if voucher else paid\n",
    "test_refund.py": (
        "from refund import refund\n\n\ndef test_ac1_returns_all():\n    assert refund(30) == 30\n\n\n"
        "def test_ac2_keeps_vouchers():\n    assert refund(30, voucher=True) == 0\n"
    ),
}
TIP = {
    "tip.py": "def tip(bill):\n    return bill // 10\n",
    "test_tip.py": "from tip import tip\n\n\ndef test_ac1_is_a_tenth():\n    assert tip(40) == 4\n",
}
BROKEN_REFUND = {"refund.py": "def refund(paid, voucher=False):\n    return 0\n"}


class Team(Sandbox):
    def __init__(self, base):
        super().__init__(base)
        self.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        self.card(REFUND_CRITERIA, "PAY-1", status="Todo")
        self.card(["The tip is a tenth"], "TIP-1", status="Todo")
        self.save("Plan")

    def save(self, message, contents=()):
        for name, content in dict(contents).items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)

    def branch(self, name, contents=(), message=None):
        self.git("checkout", "--quiet", "-b", name, "main")
        self.save(message or f"{name}: work", contents)

    def verify(self, *options, tests=()):
        return self.run("verify", "--json", *options, "--", *PYTEST, *tests)

    def merge(self, name):
        self.save(f"{name}: evidence")
        self.git("checkout", "--quiet", "main")
        self.git("merge", "--quiet", "--squash", name)
        self.save(f"{name}: squashed")

    def deliver(self, card, contents):
        self.branch(card, contents)
        assert self.verify().code == 0
        self.merge(card)

    def at_terminal(self, *args):
        near, far = pty.openpty()
        try:
            command = [PROOFBOOK, *map(str, args), "--json"]
            done = subprocess.run(command, cwd=self.root, env=self.env, stdin=far, capture_output=True, text=True)
        finally:
            os.close(near)
            os.close(far)
        return Answer(done.returncode, done.stdout, done.stderr)

    def listed(self, card):
        return next(each for each in self.ask("cards").json["cards"] if each["id"] == card)


def rules(answer):
    """Of a `verify`: the branch's and its cards'."""
    return {found["rule"] for part in (answer.json, *answer.json["cards"]) for found in part["findings"]}


def earlier(answer):
    return {each["card"]: each["state"] for each in answer.json["earlier"]}


def verdicts(answer):
    return {each["card"]: each["verdict"] for each in answer.json["cards"]}
