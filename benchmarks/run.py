"""Times proofbook's commands and its peers, and prints a markdown table. Progress goes to stderr."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from benchmarks import branch, commands, peers, report
from benchmarks.bench import PROOFBOOK, Bench
from benchmarks.generate import generate
from benchmarks.stopwatch import BenchmarkError, Timing, call

_ROW_SECONDS = 60  # a row is not repeated once its command has taken this long in all


class Row(Struct, frozen=True):
    label: str
    measure: Callable[[Bench], Timing | None]
    repeatable: bool = True


# In the order of running: the rows that add runs come after those that read the project as it was made.
ROWS = {
    "version": Row("`--version`", commands.version),
    "index": Row("`index`", commands.index),
    "cards": Row("`cards`, cold", commands.cards),
    "audit": Row("`audit`, cold", commands.audit),
    "runs-list": Row("`runs list ID`", commands.runs_list),
    "gc": Row("`gc --dry-run`", commands.gc),
    "watch": Row("`watch --once`", commands.watch),
    "cycle": Row("`cycle CYCLE --score`", commands.cycle),
    "build-cold": Row("`build`, cold", commands.build_cold),
    "hugo": Row("Hugo: the specs alone, in a minimal layout", peers.hugo),
    "build-unchanged": Row("`build`, nothing changed", commands.build_unchanged),
    "build-changed": Row("`build`, one spec changed", commands.build_changed),
    "attest": Row("`attest ID`: a new run, with a site to refresh", commands.attest),
    "allure": Row("Allure 3: that card's JUnit file as a single-file report", peers.allure),
    "draft": Row("`draft ID`, with no ac-map", commands.draft),
    "share": Row("`share ID`", commands.share),
    "approve": Row("`approve ID`", commands.approve),
    "guard": Row("`guard`, one sealed run staged", commands.guard),
    "record": Row("`record ID -- true`", commands.record),
    "verify": Row("`verify`: one card in play, four fifths sealed, ten tests a card", branch.verify),
    "build-attest": Row("`build --attest`, cold, sealing every Done card", commands.build_attest, repeatable=False),
    "build-sealed": Row("`build`, cold, every Done card sealed", commands.build_sealed),
    "audit-sealed": Row("`audit`, cold, every Done card sealed", commands.audit_sealed),
}


def main() -> None:
    options = _options()
    try:
        with tempfile.TemporaryDirectory(prefix="proofbook-bench-") as scratch:
            print(_benchmark(options, Path(scratch).resolve()))
    except BenchmarkError as error:
        sys.exit(f"error: {error}")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="nox -s bench --", description=__doc__)
    parser.add_argument("--cards", type=_positive, default=1000, metavar="N", help="the project's size (default: 1000)")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="another seed is another project (default: 1)")
    parser.add_argument("--repeats", type=_positive, default=5, metavar="N", help="times to run each (default: 5)")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS, metavar="NAME", help=", ".join(ROWS))
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--keep", type=Path, metavar="DIR", help="keep generated projects in DIR, and time a copy")
    source.add_argument("--demo", action="store_true", help="time the project that `proofbook demo` makes")
    return parser.parse_args()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def _benchmark(options: argparse.Namespace, scratch: Path) -> str:
    print("making the project", file=sys.stderr)
    _make_project(options, root := scratch / "project")
    bench = Bench(root, scratch)
    description = report.describe(bench, "the demo" if options.demo else f"seed {options.seed}")
    timings, yardsticks = {}, []
    for name, row in ROWS.items():
        if name in options.only:
            print(f"timing {name}", file=sys.stderr)
            # Y is taken beside every row, so that it meets the same load on the machine.
            yardsticks += [commands.yardstick(bench) for _ in range(options.repeats)]
            timings[row.label] = _repeat(row, bench, options.repeats if row.repeatable else 1)
    return f"{description}\n\n{report.table(timings, yardsticks)}"


def _make_project(options: argparse.Namespace, root: Path) -> None:
    if options.demo:
        call([PROOFBOOK, "demo", root], root.parent)
    elif options.keep:
        kept = options.keep / f"cards-{options.cards}-seed-{options.seed}"
        if not kept.exists():
            # It gets its name last, so that one left half made is never reused.
            options.keep.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=options.keep) as unfinished:
                generate(made := Path(unfinished) / "project", options.cards, options.seed)
                made.rename(kept)
        shutil.copytree(kept, root, symlinks=True)
    else:
        generate(root, options.cards, options.seed)
    # Until its index knows the new files' times, git reads every one of them at each call.
    call(["git", "update-index", "-q", "--refresh"], root)


def _repeat(row: Row, bench: Bench, repeats: int) -> list[Timing]:
    timings: list[Timing] = []
    while len(timings) < repeats and sum(timing.seconds for timing in timings) < _ROW_SECONDS:
        if not (timing := row.measure(bench)):
            break
        timings.append(timing)
    return timings


if __name__ == "__main__":
    main()
