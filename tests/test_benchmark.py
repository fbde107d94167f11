import re
import subprocess
import sys
from pathlib import Path

ROWS = 24  # Y, twenty-one of ours and two peers
FIGURES = re.compile(r"\| \d+\.\d+ s \| \d+\.\d+ \| [\d.]+–[\d.]+ s \| [1-9]\d* MB \| [1-9]\d* \|$")


def test_the_benchmark_gives_a_figure_for_every_command():
    command = [sys.executable, "-m", "benchmarks.run", "--cards", "6", "--repeats", "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, encoding="utf-8")

    assert done.returncode == 0, done.stderr
    assert "6 cards" in done.stdout
    rows = [line for line in done.stdout.splitlines() if line.startswith("| ")][1:]
    assert len(rows) == ROWS
    for row in rows:
        absent_peer = row.startswith(("| Hugo", "| Allure")) and "| not installed |" in row
        assert absent_peer or FIGURES.search(row), row
