"""Runs a command and keeps what it left. This knows of no card, so one execution can serve many."""

import glob
import hashlib
import hmac
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.checking import paths
from proofbook.evidence import dry_runs, node_files, pytest_command, summaries, verbose
from proofbook.evidence.amendments import amended
from proofbook.evidence.capture import capture
from proofbook.evidence.examine import examine
from proofbook.evidence.logged_tests import logged_tests
from proofbook.evidence.printed import PrintedReport
from proofbook.evidence.summaries import LOG_END_BYTES
from proofbook.model.evidence import FRESH_REPORT, PRINTED_REPORT, PYTEST_REPORT, Examined, Recording
from proofbook.model.settings import Policy
from proofbook.model.tests import Case
from proofbook.privacy.masking import Masker, secret_values
from proofbook.project.layout import Layout
from proofbook.steps.intake import Intake, Watch, log_name
from proofbook.store.recordings import new_id

MOST_FAILURES_NAMED = 20

_PACKAGE_FILES = (
    "package.json",
    "pyproject.toml",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
)
_ONE_RUNNER = r"(?:(?:npx|pnpm|yarn|bunx|exec|env|\w+=\S*) )*(?:\S*/)?(?:vitest|jest|mocha|node --test|go test)(?!\S)"
# With these, the same words run other tests each time.
_PICKS_BY_HISTORY = re.compile(
    r"--(?:lf|last-failed|sw|stepwise|testmon|picked|changed(?:Since)?|only-?(?:changed|failures)|next-failure)(?![\w-])",
    re.IGNORECASE,
)


class Invocation(Struct, frozen=True):
    command: Sequence[str]  # with none, the reports are taken as they are
    reports: Sequence[str] = ()  # files, folders or globs
    expected_exit: int = 0
    quiet: bool = False
    to_stderr: bool = False  # where the command's standard output is shown


class Execution(Struct, frozen=True):
    recording: Recording  # with no criteria yet
    intake: Intake
    log: Examined
    end: str  # of the log
    retried: Sequence[str]  # tests that the output shows to have been tried again
    printed: Sequence[Case]  # with no report: the lines of results that have a criterion's number


def environment_masker(policy: Policy, command: Sequence[str] = (), known: Sequence[str] = ()) -> Masker:
    """A command may print any secret of its environment or of its own words, and the `known` ones that it loads."""
    rules = policy.mask_patterns, policy.mask_exceptions
    return Masker(*rules, (*secret_values(os.environ), *known, *Masker(*rules).values_in(command)))


def announce(layout: Layout, invocation: Invocation, masker: Masker) -> Recording:
    """The recording of a command that has not ended, with an empty log."""
    words = [word.encode(errors="replace").decode() for word in invocation.command]
    # An option gives away that the next word is a secret.
    pairs = (
        (masker.mask(before), masker.mask(f"{before} {word}"), word)
        for before, word in zip(["", *words], words, strict=False)
    )
    command = tuple(
        both.removeprefix(f"{lead} ") if both.startswith(f"{lead} ") else masker.mask(word)
        for lead, both, word in pairs
    )
    folder = os.path.relpath(Path.cwd(), layout.root)
    supplied, asked = () if command else invocation.reports, _with_reports(invocation, PYTEST_REPORT)[1]
    whole = repr((folder, *invocation.command, *supplied))
    masked = masker.mask(repr((folder, *command, *supplied)))
    name = new_id(started := datetime.now(UTC))
    whole += name if asked and _PICKS_BY_HISTORY.search(whole) else ""
    has_secret = masker.scan(" ".join(words))[1] or masker.scan(whole)[1] or any(masker.scan(word)[1] for word in words)
    return Recording(
        id=name,
        command=command,
        identity=hashlib.sha256(masked.encode()).hexdigest()[:12],
        unmasked=hmac.new(local_key(layout) if has_secret else b"", whole.encode(), "sha256").hexdigest()[:12],
        folder="" if folder == "." else masker.mask(folder.encode(errors="replace").decode().replace(os.sep, "/")),
        scope=tuple(map(masker.mask, _scope(layout, words, invocation.reports))),
        asked=tuple(masker.mask(os.path.normpath(name).encode(errors="replace").decode()) for name in asked),
        supplied=not command,
        started=started,
        log=log_name(name),
        expected_exit=invocation.expected_exit,
        hashes={log_name(name): hashlib.sha256().hexdigest()},
    )


@contextmanager
def execute(
    layout: Layout, invocation: Invocation, announced: Recording, variables: Mapping[str, str], masker: Masker
) -> Iterator[Execution]:
    """No card's lock is held while a command runs, so its files wait in a folder that lasts as long as the block."""
    name, clock = new_id(announced.started), time.monotonic()
    while name == announced.id:
        name = new_id(announced.started)
    with tempfile.TemporaryDirectory(prefix="record-") as folder, tempfile.TemporaryDirectory(prefix="junit-") as ours:
        fresh = os.path.join(ours, "junit.xml")
        words, asked = _with_reports(invocation, fresh)
        command = [word.replace(FRESH_REPORT, fresh) for word in words]
        watches = [
            Watch(glob.escape(fresh), FRESH_REPORT)
            if report in (fresh, FRESH_REPORT)
            else Watch(report, is_supplied=not command)
            for report in asked
        ]
        intake = Intake(Path(folder), name, masker, layout.root, announced.started, lambda: local_key(layout))
        printed = PrintedReport()
        with intake.log.open("wb") as log:
            screens = (
                (None, None) if invocation.quiet else (sys.stderr if invocation.to_stderr else sys.stdout, sys.stderr)
            )
            environment = {**os.environ, **variables}
            code = capture(command, environment, log, masker.stream, screens, printed.feed) if command else 0
        seconds = round(time.monotonic() - clock, 3)
        output = examine(intake.log, intake.log_name, command_output=True)
        said, end = output.exhibit.summary, _end_of(intake.log)
        is_doubted = said and not said.proves and intake.log.stat().st_size <= LOG_END_BYTES
        no_passes = dry_runs.why_nothing_passed(announced, end if is_doubted else "")
        homes = Path.cwd(), layout.root
        amend = partial(amended, homes=homes, output=end)
        intake.take_reports(watches, no_passes, amend)
        if not asked and (data := printed.take()):
            (path := Path(ours, "stdout")).write_bytes(data)
            intake.take_printed(path, no_passes, amend)
        failed = (case.name for cases in intake.reports.values() for case in cases if case.outcome == "failed")
        failure = output.exhibit.failure if code == invocation.expected_exit else ""
        is_node = said and not intake.reports and any(run.runner == "node" for run in summaries.closed_runs(end))
        passed = (case.name for case in (logged_tests(intake.log) if is_node else ()) if case.outcome == "passed")
        idle_files = sum(node_files.is_idle_file(name, homes) for name in passed)
        recording = replace(
            announced,
            id=name,
            log=intake.log_name,
            seconds=seconds,
            exit_code=code,
            asked=announced.asked or ((PRINTED_REPORT,) if intake.reports else ()),
            reports=tuple(intake.reports),
            ran=max(summaries.tests_run(end) - idle_files, 0) if said and not intake.reports else 0,
            idle_files=idle_files,
            failed_tests=tuple(dict.fromkeys(failed))[:MOST_FAILURES_NAMED],
            unreported=_unreported(command, intake, failure, end),
            missing_reports=tuple(intake.missing),
            broken_reports=tuple(dict.fromkeys(intake.broken))[:MOST_FAILURES_NAMED],
            attachments=intake.attachments,
            hashes={path: files.fingerprint(intake.folder / path)[0] for path in intake.stored},
        )
        if intake.reports:
            yield Execution(recording, intake, output, end, summaries.retried_tests(end), ())
        else:
            yield Execution(recording, intake, output, end, (), verbose.numbered_results(end))


def _with_reports(invocation: Invocation, spare: str) -> tuple[Sequence[str], Sequence[str]]:
    """The words to run, and the reports to read. Plain pytest is told to write one to `spare`."""
    if any(FRESH_REPORT in word for word in invocation.command):
        return invocation.command, tuple(dict.fromkeys((*invocation.reports, FRESH_REPORT)))
    if invocation.reports:
        return invocation.command, invocation.reports
    command, report = pytest_command.with_report(invocation.command, spare)
    return command, [report] if report else []


def _scope(layout: Layout, words: Sequence[str], reports: Sequence[str]) -> list[str]:
    """Also from `--prefix=web` and `tests/test_pay.py::test_refund`, and from the words of a shell's script."""
    root = layout.root.resolve()
    parts = {part for word in words[1:] for part in (word, *re.split(r"[\s=;&|\"']+|::", word))}
    found = (Path(part.removesuffix("...")).resolve() for part in parts if os.path.exists(part.removesuffix("...")))
    # A workspace is often chosen by its name, and then only its report shows which one ran.
    homes = (Path(report).resolve().parents for report in reports)
    packages = filter(None, (next(filter(_is_package, parents), None) for parents in homes))
    names = {
        path: path.relative_to(root).as_posix()
        for path in (*found, *packages)
        if path.is_relative_to(root) and path != root
    }
    return sorted(name for path, name in names.items() if path.is_dir() or paths.is_test(name))


def _is_package(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in _PACKAGE_FILES)


def _unreported(command: Sequence[str], intake: Intake, failure: str, end: str) -> str:
    """A failed summary that no report explains. One runner's exit code speaks for all that its tests print."""
    if not (failure and intake.reports):
        return failure
    cases = (case for cases in intake.reports.values() for case in cases)
    is_one_runner = pytest_command.is_pytest(command) or re.match(_ONE_RUNNER, " ".join(command))
    if is_one_runner or any(case.outcome == "failed" or case.flaky for case in cases):
        return ""
    return failure if intake.log.stat().st_size > LOG_END_BYTES else summaries.outer_failure(end)


def _end_of(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(log.stat().st_size - LOG_END_BYTES, 0))
        return stream.read().decode(errors="replace")


def local_key(layout: Layout) -> bytes:
    """A plain hash of a command would let a weak password in it be guessed, so this key never leaves the machine."""
    with files.locked(layout.cache, "command-key", path := layout.cache / "command-key"):
        if not path.is_file():
            files.write(path, os.urandom(32))
        return path.read_bytes()
