"""What a release has stored opens whole in every later one. The folders under `stored/` are never edited."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from harness import CARD, contents, holds_picture
from proofbook.store.records import read_record

VERSIONS = sorted((Path(__file__).parent / "stored").iterdir())
pytestmark = pytest.mark.parametrize("stored", VERSIONS, ids=lambda folder: folder.name)


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_no_part_of_a_record_is_lost_in_reading(stored):
    (record,) = stored.glob("*/*/review.json")
    review, _ = read_record(record.parent)
    assert is_within(json.loads(record.read_bytes()), json.loads(msgspec.json.encode(review)))


def test_a_stored_card_still_passes_with_its_approval_and_its_map(box, stored):
    box.card()
    shutil.copytree(stored / CARD, box.folder(), dirs_exist_ok=True)
    log = shutil.copy(stored / "evidence-audit.jsonl", box.roll)
    box.commit(f"{CARD}: add refunds", {"tests/test_refund.py": "def test_ac1_full(): ...\n"})
    box.write("till.py", "BALANCE = 0  # cents\n")
    box.commit_all("Keep the run")
    shown = box.ask("runs", "show", CARD).json
    assert (shown["verdict"], shown["decision"], box.run("audit").code) == ("pass", "approved", 0)
    assert box.run("share", CARD, "-o", box.base / "a.html", "--with-images").code == 0
    page = (box.base / "a.html").read_bytes()
    assert holds_picture(page) and all(words in page for words in (b"Seen on staging", b"Only a comment", b"declined"))
    assert Path(log).read_text().startswith((stored / "evidence-audit.jsonl").read_text())
    assert box.attest().code == 0
    assert contents(stored / CARD).items() <= contents(box.folder()).items()
