"""Files in which tools save requests hold the headers and cookies of a session."""

import json

import pytest
import yaml

from harness import CARD
from proofbook.privacy.masking import Masker

KEY = "Zq1x9Kd7Lm2a" + "a8Rt5vB3nW6y"
HEADERS = {"Accept": "text/plain", "Cookie": f"cart={KEY}", "Authorization": f"Basic {KEY}", "X-Api-Key": KEY}
REQUEST = {
    "headers": [{"name": name, "value": value} for name, value in HEADERS.items()],
    "cookies": [{"name": name, "value": KEY} for name in ("cart", "_shop")],
    "queryString": [{"name": "order", "value": "8f3a1c7e5b2d4086"}],
}
CASSETTE = yaml.safe_dump({"request": {"headers": {name: [value] for name, value in HEADERS.items()}}})
FILES = {
    "indented.har": json.dumps({"request": REQUEST}, indent=2),
    "compact.har": json.dumps({"request": REQUEST}),
    "cassette.yaml": CASSETTE,
    "cassette.diff": "".join(f"+{line}\n" for line in CASSETTE.splitlines()),
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_secrets_go(name):
    masked = Masker().mask(FILES[name])
    assert KEY not in masked and "text/plain" in masked
    assert ("8f3a1c7e5b2d4086" in masked) == name.endswith(".har")


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_neither_git_nor_a_page_gets_them_from_a_saved_file_or_a_command(box, name):
    box.card(["a"])
    box.write(box.open() / "evidence" / name, FILES[name])
    path = box.write(box.root.parent / name, FILES[name])
    slowly = f"import time\nfor line in open({str(path)!r}): print(line, end='', flush=True); time.sleep(0.01)"
    box.record("--ac", 1, script=slowly)
    assert box.attest().code == 0
    assert [each for each in box.stageable() if KEY.encode() in (box.root / each).read_bytes()] == []
    assert KEY not in box.run("share", CARD, "-o", "-").out
