"""A branch with one card in play, in a project whose other cards are sealed and share one large suite."""

import json
from functools import cache
from itertools import count
from pathlib import Path

from benchmarks.bench import PROOFBOOK, Bench
from benchmarks.stopwatch import Timing, call

_SEALED_SHARE, _TESTS_PER_CARD = 0.8, 10  # at 1,000 cards: 800 are sealed, and the suite has 10,000 tests
_CRITERIA = 4
_RUN = "2024-01-02T03-04-05"
_EDITS = count()


def verify(bench: Bench) -> Timing:
    """The command only copies a report, so all of the time is proofbook's."""
    root, report, sealed = _project(bench.scratch, len(bench.cards))
    (root / f"shop/part_{sealed}.py").write_text(f"def scaled(n):\n    return n * {sealed}  # {next(_EDITS)}\n")
    timing = call([PROOFBOOK, "verify", "--json", "--", "cp", report, "{junit}"], root)
    answer = json.loads(timing.output.splitlines()[-1])
    timing.expect([card["verdict"] for card in answer["cards"]] == ["pass"], "pass the one card in play")
    return timing.expect([card["state"] for card in answer["earlier"]] == ["holds"] * sealed, "check each earlier card")


@cache
def _project(scratch: Path, cards: int) -> tuple[Path, Path, int]:
    root, sealed = scratch / "branch", max(int(cards * _SEALED_SHARE), 1)
    root.mkdir()
    call(["git", "init", "--quiet", "--initial-branch=main"], root)
    rows = [f"| US-{n} | Part {n} | {'Done' if n < sealed else 'Todo'} |\n" for n in range(cards + 1)]
    _write(root / ".roll/backlog.md", "| ID | Title | Status |\n|---|---|---|\n" + "".join(rows))
    for n in range(cards + 1):
        criteria = "".join(f"- [ ] Part {n} scales {k} pieces\n" for k in range(_CRITERIA))
        _write(_folder(root, n) / "spec.md", f"# Part {n}\n\n## Acceptance Criteria\n\n{criteria}")
        if n != sealed:
            _write_code(root, n)
        if n < sealed:
            _write(_folder(root, n) / _RUN / "evidence/tests.xml", _report(range(n, n + 1)))
    _commit(root, "Build the shop")
    call([PROOFBOOK, "build", "--attest", "--out", scratch / "branch-site"], root)
    _commit(root, "Seal the cards")
    call(["git", "switch", "--quiet", "--create", f"US-{sealed}"], root)
    _write_code(root, sealed)
    # A test is added to an earlier card's file, so that its source has to be compared.
    with (root / "tests/test_part_0.py").open("a") as older:
        older.write("\n\ndef test_nothing_stays_nothing():\n    assert scaled(0) == 0\n")
    _commit(root, f"US-{sealed}: add the part")
    _write(report := scratch / "suite.xml", _report(range(cards + 1)))
    return root, report, sealed


def _folder(root: Path, n: int) -> Path:
    return root / f".roll/features/epic-{n % 20}/US-{n}"


def _names(n: int) -> list[str]:
    return [f"test_us_{n}_ac{k + 1}_scales" if k < _CRITERIA else f"test_scales_{k}" for k in range(_TESTS_PER_CARD)]


def _write_code(root: Path, n: int) -> None:
    _write(root / f"shop/part_{n}.py", f"def scaled(n):\n    return n * {n}\n")
    tests = "".join(f"\n\ndef {name}():\n    assert scaled({k}) == {k * n}\n" for k, name in enumerate(_names(n)))
    _write(root / f"tests/test_part_{n}.py", f"from shop.part_{n} import scaled\n{tests}")


def _report(parts: range) -> str:
    cases = (
        f'<testcase classname="tests.test_part_{n}" name="{name}" time="0.01"/>' for n in parts for name in _names(n)
    )
    return f'<testsuite name="pytest">{"".join(cases)}</testsuite>'


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _commit(root: Path, message: str) -> None:
    call(["git", "add", "--all"], root)
    author = ("-c", "user.name=Builder", "-c", "user.email=builder@example.invalid")
    call(["git", *author, "commit", "--quiet", "--message", message], root)
