"""A card's evidence, and the runs and ac-map that roll would have left for it."""

import io
import json
from collections.abc import Sequence
from datetime import datetime
from random import Random

from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from benchmarks.specs import Card, identifier, sentence

Files = dict[str, str | bytes]  # by path

_GREEN, _RED, _BOLD, _PLAIN = "\x1b[32m", "\x1b[31m", "\x1b[1m", "\x1b[0m"
_SCREEN = (1280, 800)


def name_tests(rng: Random, card: Card) -> list[str]:
    return [f"test_{identifier(rng)}_{number}" for number in range(card.criteria * rng.randint(3, 12))]


def run_files(rng: Random, card: Card, tests: Sequence[str], time: datetime, *, green: bool, final: bool) -> Files:
    """By their path in the run. Only a card's final run has screenshots."""
    failed = "" if green else tests[0]
    files: Files = {"evidence/pytest.log": _log(rng, card, tests, failed)}
    files["evidence/junit.xml"] = _junit(rng, card, tests, failed)
    shots = [f"screenshots/{phase}-desk.png" for phase in ("before", "after") if card.pictured and final]
    files |= {name: _screenshot(rng) for name in shots}
    files["evidence.json"] = _json(
        {
            "story_id": card.id,
            "collected_at": f"{time:%Y-%m-%dT%H:%M:%S}.000Z",
            "ci": {"available": False, "url": "", "conclusion": ""},
            "screenshots": shots,
            "texts": ["evidence/pytest.log"],
            "captures": [{"kind": "web", "out": name, "taken": True} for name in shots],
        }
    )
    page = f"<!doctype html><title>{card.id}</title><h1>{card.title}</h1><ul><li>{'<li>'.join(tests)}</ul>\n"
    return files | {f"{card.id}-review.html": page, f"{card.id}-report.html": page}


def ac_map(rng: Random, card: Card, tests: Sequence[str]) -> str:
    rows = []
    for index in range(card.criteria):
        cited = tests[index :: card.criteria][:3]
        items = [{"kind": "text", "label": "tests", "textFile": "evidence/junit.xml", "tests": cited}]
        if index == 0 or rng.random() < 0.4:
            items.append({"kind": "text", "label": "test log", "textFile": "evidence/pytest.log"})
        if card.pictured and index < 2:
            items.append({"kind": "screenshot", "href": f"screenshots/{('after', 'before')[index]}-desk.png"})
        note = sentence(rng, card.language, marked=False)
        rows.append({"ac": f"{card.id}:AC{index + 1}", "status": "pass", "note": note, "evidence": items})
    return _json(rows)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def _log(rng: Random, card: Card, tests: Sequence[str], failed: str) -> str:
    lines = [f"{_BOLD}{' test session starts ':=^80}{_PLAIN}", "rootdir: /home/builder/library"]
    lines.append(f"collected {len(tests)} items\n")
    chatter = rng.choice((0, 0, 1, 2, 8))
    for done, test in enumerate(tests, 1):
        result = f"{_RED}FAILED" if test == failed else f"{_GREEN}PASSED"
        lines.append(f"tests/test_{card.module}.py::{test} {result}{_PLAIN} [{100 * done // len(tests):3}%]")
        lines += [
            f"{_GREEN}INFO{_PLAIN}     request={rng.getrandbits(48):012x} {sentence(rng, card.language, marked=False)}"
            for _ in range(chatter)
        ]
    counts = f"1 failed, {len(tests) - 1} passed" if failed else f"{len(tests)} passed"
    summary = f" {counts} in {rng.uniform(0.2, 9):.2f}s "
    return "\n".join([*lines, f"{_RED if failed else _GREEN}{summary:=^80}{_PLAIN}\n"])


def _junit(rng: Random, card: Card, tests: Sequence[str], failed: str) -> str:
    cases = "".join(
        f'<testcase classname="tests.test_{card.module}" name="{test}" time="{rng.uniform(0, 0.3):.3f}">'
        + ('<failure message="assert 13 == 14">AssertionError</failure>' if test == failed else "")
        + "</testcase>\n"
        for test in tests
    )
    suite = f'<testsuite name="pytest" tests="{len(tests)}" failures="{int(bool(failed))}" errors="0" skipped="0">'
    return f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites>{suite}\n{cases}</testsuite></testsuites>\n'


def _screenshot(rng: Random) -> bytes:
    """No two are alike, so a cache by content saves nothing that it would not save on real ones."""
    image = Image.new("RGB", _SCREEN, "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, _SCREEN[0], 56), fill=tuple(rng.randbytes(3)))
    for top in range(90, _SCREEN[1] - 30, 28):
        for left in range(260, rng.randint(400, 1200), 80):
            draw.rectangle((left, top, left + rng.randint(20, 70), top + 11), fill=(rng.randint(30, 120),) * 3)
    # Noise does not compress, which brings the file to the size of a real screenshot.
    photo = (rng.randint(80, 200), 120)
    image.paste(Image.frombytes("RGB", photo, rng.randbytes(3 * photo[0] * photo[1])), (30, 90))
    metadata = PngInfo()
    if rng.random() < 0.3:
        metadata.add_text("Software", "Screen capture")
    image.save(stream := io.BytesIO(), "PNG", compress_level=1, pnginfo=metadata)
    return stream.getvalue()
