"""Whole pages, less what differs from run to run. `UPDATE_GOLDEN=1` rewrites them; read the diff before committing."""

import os
import re
import time
from pathlib import Path

import pytest

from harness import CARD, RED_LOG, Sandbox, cite, junit_xml, png

PAGES = Path(__file__).parent / "pages"
REFUSED = "FIX-2"
SCRUBS = (
    (r"(?s)(<(style|script)>).*?(</\2>)", r"\1\3"),
    (r"sha256-[\w+/=]{44}", "HASH"),
    (r"base64,[\w+/=]+", "base64,DATA"),
    (r"\d{8}-\d{6}-[0-9a-f]{4}", "RECORDING"),
    (r"\blog-\d+", "log-N"),
    (r"20\d\d-\d\d-\d\d(?:[T ]\d\d[:-]\d\d(?:[:-]\d\d)?(?:\.\d+)?(?:Z|\+00:00)?(?:-[0-9a-f]+)?)?", "TIME"),
    (r"\b[0-9a-f]{7,64}\b", "HEX"),
    (r"\b\d+(?:\.\d+)?\s(?:ms|s|B|[kK]B)\b", "AMOUNT"),
)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("golden"))
    box.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2025-05-06T07:08:09Z")
    box.card(["A refund returns the full amount", "The receipt shows it [visual-evidence]"])
    box.card(["A refund of nothing is declined", "The drawer stays shut"], card=REFUSED)
    box.commit(f"{CARD}: add refunds", {"refunds.py": "LIMIT = 1\n"})
    report = box.write(box.base / "made.xml", junit_xml({f"{CARD}:AC1 returns it all": "passed"}))
    box.supply("screenshots/ac2-receipt.png", png())
    box.run("record", CARD, "--junit", "../r.xml", "--", "cp", f"../{report.name}", "../r.xml")
    time.sleep(1)  # recordings' files are listed by their names, which begin with the second
    box.run("record", CARD, "--ac", "2", "--", "grep", "LIMIT", "refunds.py")
    box.supply("evidence/run.log", RED_LOG, card=REFUSED)
    box.claim([cite("evidence/run.log")], card=REFUSED)
    made = {"passed.html": box.attest().page, "refused-zh.html": box.attest("--lang", "zh", card=REFUSED).page}
    box.run("approve", CARD, "--actor", "human", "--note", "Seen at the till")
    made["summary.md"] = box.run("share", REFUSED, "--format", "md", "-o", "-").out
    site = box.build()
    for name in ("index.html", f"cards/{CARD}.html", "epics/payments.html"):
        made[name.replace("/", "-")] = (site / name).read_text(encoding="utf-8")
    box.commit_all("Keep the evidence")
    box.git("checkout", "--quiet", "-b", f"{REFUSED}-drawer")
    box.spec(["A refund of nothing is declined"], REFUSED)
    box.commit("Decline empty refunds", {"refunds.py": "LIMIT = 2\n"})
    (box.folder(REFUSED) / "ac-map.json").unlink()
    later = junit_xml({f"{CARD}:AC1 returns it all": "passed", f"{REFUSED}:AC1 declines": "passed"})
    box.write("../later.xml", later)
    box.run("verify", "--junit", "../later.xml")
    for form in ("html", "md"):
        made[f"branch.{form}"] = box.run("share", "--format", form, "-o", "-").out
    return made


@pytest.mark.parametrize(
    "name",
    [
        "passed.html",
        "refused-zh.html",
        "summary.md",
        "index.html",
        f"cards-{CARD}.html",
        "epics-payments.html",
        "branch.html",
        "branch.md",
    ],
)
def test_a_page_is_as_it_was(pages, name):
    page = pages[name]
    for pattern, stand_in in SCRUBS:
        page = re.sub(pattern, stand_in, page)
    if os.environ.get("UPDATE_GOLDEN"):
        (PAGES / name).write_text(page, encoding="utf-8")
    assert page == (PAGES / name).read_text(encoding="utf-8")
