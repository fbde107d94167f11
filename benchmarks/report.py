"""The figures as a markdown table, under a description of the machine and the project."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from benchmarks import peers
from benchmarks.bench import Bench
from benchmarks.stopwatch import Timing, call

_MB = 1_000_000


def describe(bench: Bench, origin: str) -> str:
    sizes = [path.lstat().st_size for path in bench.data.rglob("*") if not path.is_dir()]
    commits = int(call(["git", "rev-list", "--count", "HEAD"], bench.root).output)
    events = (bench.data / "loop/events.ndjson").read_bytes().count(b"\n")
    tools = [
        f"proofbook {bench.proofbook('--version').output.split()[-1]}",
        f"Python {platform.python_version()}",
        f"git {call(['git', '--version'], bench.root).output.split()[2]}",
        *peers.versions(bench),
    ]
    return (
        f"- Machine: {_machine()}\n"
        f"- Tools: {', '.join(tools)}\n"
        f"- Project: {origin}; {len(bench.cards):,} cards, {len(bench.done):,} Done, "
        f"{sum(card.passing for card in bench.done):,} passing; {len(sizes):,} files and {sum(sizes) / _MB:,.1f} MB "
        f"in `.roll/`; {commits:,} commits; {events:,} events\n"
        f"- Commands on one card take {bench.card.id}"
    )


def table(rows: Mapping[str, Sequence[Timing]], yardsticks: Sequence[Timing]) -> str:
    """`rows` is by label; one with no timing is a peer that is not installed."""
    unit = median(timing.seconds for timing in yardsticks)
    lines = ["| Command | Median | In Y | Range | Peak memory | Times run |", "|---|--:|--:|--:|--:|--:|"]
    for label, timings in {"Y: importing click, jinja2, markdown_it, git and PIL.Image": yardsticks, **rows}.items():
        if not timings:
            lines.append(f"| {label} | not installed | | | | |")
            continue
        seconds, peak = [timing.seconds for timing in timings], max(timing.peak_bytes for timing in timings)
        lines.append(
            f"| {label} | {median(seconds):.3f} s | {median(seconds) / unit:.2f} "
            f"| {min(seconds):.3f}–{max(seconds):.3f} s | {peak / _MB:.0f} MB | {len(timings)} |"
        )
    return "\n".join(lines)


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    processor = model[1] if model else platform.processor() or "unknown processor"
    return f"{processor}, {cores} cores, {memory:.0f} GiB, {platform.system()} {platform.machine()}"
