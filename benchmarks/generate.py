"""Makes a project in roll's layout. The same size and seed give the same files and commits."""

import json
import subprocess
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import IO

from benchmarks import cycles, evidence, specs
from benchmarks.evidence import Files
from benchmarks.specs import Card
from benchmarks.stopwatch import ENVIRONMENT, BenchmarkError, call

_START = datetime(2023, 1, 2, 9, tzinfo=UTC)
# How many cycles a card took -> the share of cards in percent. The last has more runs than `gc` keeps.
_ATTEMPTS = {1: 75, 2: 18, 3: 6, 13: 1}
_COMMIT_GAP = timedelta(minutes=4)


def generate(root: Path, count: int, seed: int) -> None:
    loop = root / ".roll/loop"
    loop.mkdir(parents=True)
    call(["git", "init", "--quiet", "--initial-branch=main"], root)
    importing = ["git", "-c", "core.compression=1", "fast-import", "--quiet"]
    with (
        subprocess.Popen(importing, cwd=root, env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as git,
        (loop / "events.ndjson").open("w", encoding="utf-8") as events,
        (loop / "runs.jsonl").open("w", encoding="utf-8") as ledger,
    ):
        assert git.stdin and git.stdout
        _Project(Random(seed), _History(git.stdin, git.stdout), events, ledger).write(count)
    if git.returncode:
        raise BenchmarkError(f"git fast-import exited with {git.returncode}")
    call(["git", "reset", "--quiet", "--hard"], root)


class _History:
    """Commits on `main`, through the pipes of `git fast-import`."""

    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self._commands, self._answers = commands, answers

    def commit(self, time: datetime, message: str, files: Files, links: dict[str, str] | None = None) -> str:
        committer = f"committer Builder <builder@example.invalid> {time.timestamp():.0f} +0000"
        self._send("commit refs/heads/main\nmark :1\n" + committer, message)
        for path, content in files.items():
            self._send(f"M 100644 inline {path}", content)
        for path, target in (links or {}).items():
            self._send(f"M 120000 inline {path}", target)
        self._commands.write(b"\nget-mark :1\n")
        self._commands.flush()
        return self._answers.readline().decode().strip()

    def _send(self, command: str, content: str | bytes) -> None:
        data = content.encode() if isinstance(content, str) else content
        self._commands.write(b"%s\ndata %d\n%s\n" % (command.encode(), len(data), data))


class _Project:
    def __init__(self, rng: Random, history: _History, events: IO[str], ledger: IO[str]) -> None:
        self._rng, self._history, self._events, self._ledger = rng, history, events, ledger
        self._cycles = 0

    def write(self, count: int) -> None:
        cards = [specs.make_card(self._rng, number) for number in range(1, count + 1)]
        plan: Files = {
            ".gitignore": "/.roll/loop/\n",
            ".roll/local.yaml": "evidence_public_waiver: true\n",
            ".roll/backlog.md": _backlog(cards),
            **{f"{card.folder}/spec.md": specs.spec(self._rng, card) for card in cards},
        }
        self._history.commit(_START, "Plan the library system", plan)
        for card in cards:
            if card.fate in ("passing", "failing", "started"):
                self._work_on(card)

    def _work_on(self, card: Card) -> None:
        tests = evidence.name_tests(self._rng, card)
        attempts = self._rng.choices(list(_ATTEMPTS), list(_ATTEMPTS.values()))[0]
        for attempt in range(1, attempts + 1):
            self._cycle(card, tests, final=attempt == attempts)

    def _cycle(self, card: Card, tests: list[str], final: bool) -> None:
        self._cycles += 1
        rng, number, green = self._rng, self._cycles, final and card.fate == "passing"
        start = _START + 2 * cycles.LENGTH * number
        commits = {}
        for step in range(1, rng.randint(1, 4) + 1):
            message = f"tcr: {card.id} {specs.sentence(rng, card.language, marked=False)}"
            commits[self._history.commit(start + _COMMIT_GAP * step, message, self._code(card, tests))] = message
        _append(self._events, cycles.events(rng, card, number, start, commits, green))
        _append(self._ledger, [cycles.ledger_row(rng, card, number, start, len(commits), green)])

        run, end = cycles.cycle_id(start, number), start + cycles.LENGTH
        left = evidence.run_files(rng, card, tests, end, green=green, final=final)
        files: Files = {f"{card.folder}/{run}/{name}": content for name, content in left.items()}
        if final:
            files[f"{card.folder}/ac-map.json"] = evidence.ac_map(rng, card, tests)
        self._history.commit(end, f"Keep the evidence of {card.id}", files, {f"{card.folder}/latest": run})

    def _code(self, card: Card, tests: list[str]) -> Files:
        checks = "\n\n".join(f"def {test}(desk):\n    assert desk.is_balanced()\n" for test in tests)
        return {
            f"src/{card.epic}/{card.module}.py": specs.source(self._rng, self._rng.randint(3, 15)),
            f"tests/{card.epic}/test_{card.module}.py": checks,
        }


def _append(log: IO[str], lines: Iterable[cycles.Line]) -> None:
    log.writelines(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines)


def _backlog(cards: Iterable[Card]) -> str:
    lines, epic = ["# Backlog"], ""
    for card in cards:
        if card.epic != epic:
            epic = card.epic
            lines += ["", f"## {epic}", "", "| ID | Description | Status |", "|---|---|---|"]
        lines.append(f"| [{card.id}]({card.folder}/spec.md) | {card.title} | {specs.FATES[card.fate][0]} |")
    return "\n".join(lines) + "\n"
