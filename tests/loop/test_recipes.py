"""The shell blocks of the pages for agents and CI, run as they are written."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

from harness import PROOFBOOK

CARD = "US-CART-001"
DOCS = Path(__file__).parents[2] / "docs"
TESTS = "from cart import FREE\ndef test_ac1_free_shipping():\n    assert FREE\n"
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


def blocks(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    return [textwrap.dedent(block) for block in re.findall(r"(?ms)^ *```sh\n(.*?)^ *```", text)]


def shell(box, script, *args):
    env = {**box.env, "PATH": os.pathsep.join([str(Path(PROOFBOOK).parent), box.env["PATH"]])}
    return subprocess.run(["sh", "-c", script, "sh", *args], cwd=box.root, env=env, capture_output=True, text=True)


def deliver(box, free):
    box.card(["Shipping is free"], card=CARD)
    box.commit(f"{CARD}: shipping", {"cart.py": f"FREE = {free}\n", "test_cart.py": TESTS})


def test_the_agents_loop_ends_in_a_pass(box):
    box.card(["Shipping is free", "The shop starts", "An expired coupon is rejected"], card=CARD)
    box.write("smoke.sh", "#!/bin/sh\necho started\n").chmod(0o755)
    tests = TESTS + "def test_rejects_expired_coupons(): assert FREE\n"
    box.commit(f"{CARD}: shipping", {"cart.py": "FREE = True\n", "test_cart.py": tests})
    first, *rest = blocks("agents.md")
    refused = shell(box, first)
    assert (refused.returncode, '"awaitsPerson":false' in refused.stdout) == (1, True)
    done = shell(box, "set -e\n" + "".join(rest))
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"verdict":"pass"' in done.stdout


@pytest.mark.parametrize(("free", "code"), [(True, 0), (False, 1)])
def test_the_hook_exits_with_the_verdict_and_prints_the_findings(box, free, code):
    deliver(box, free)
    done = shell(box, blocks("recipes.md")[0], CARD)
    assert (done.returncode, "evidence-failed" in done.stdout) == (code, not free)


@pytest.mark.parametrize(("free", "code", "verdict"), [(True, 0, "Pass"), (False, 1, "Refused")])
def test_the_ci_job_leaves_a_summary_and_a_page_whatever_the_verdict(box, free, code, verdict):
    box.git("checkout", "--quiet", "-b", CARD)
    deliver(box, free)
    summary = box.write(box.base / "summary.md", "An earlier step\n")
    box.env["GITHUB_STEP_SUMMARY"] = str(summary)
    done = shell(box, blocks("recipes.md")[1])
    assert done.returncode == code, done.stdout + done.stderr
    earlier, heading, *_ = summary.read_text(encoding="utf-8").splitlines()
    assert (earlier, verdict in heading) == ("An earlier step", True)
    assert "Shipping is free" in (box.root / "review.html").read_text(encoding="utf-8")
