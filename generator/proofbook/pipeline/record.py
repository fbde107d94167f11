"""Runs a command, and keeps its output, reports and the state of the code as evidence."""

import glob
import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.evidence import summaries
from proofbook.evidence.capture import capture
from proofbook.evidence.examine import examine
from proofbook.evidence.recordings import write_recording
from proofbook.model.cards import Card
from proofbook.model.change import CodeState
from proofbook.model.evidence import Examined, Recording
from proofbook.model.tests import Case
from proofbook.pipeline import carry, protect
from proofbook.pipeline.code import code_for
from proofbook.pipeline.context import Context
from proofbook.pipeline.desk import Desk
from proofbook.pipeline.drafting import criteria_numbered, run_environment
from proofbook.pipeline.shelf import card_lock
from proofbook.privacy.masking import Masker, secret_values
from proofbook.review import attempts, naming, paths
from proofbook.review.citing import function_name, shortest_names
from proofbook.review.requirements import DECLARED_COMMANDS

MOST_FAILURES_NAMED = 50
_UNSAFE_IN_NAME = re.compile(r"[^\w.-]+")

Stamp = tuple[int, int, int, int]


class Request(Struct, frozen=True):
    command: Sequence[str]
    criteria: Sequence[int] = ()
    reports: Sequence[str] = ()  # files, folders or globs
    expected_exit: int = 0
    replace: bool = False
    quiet: bool = False


def record(context: Context, card_id: str, request: Request) -> tuple[Card, Recording]:
    card, policy = context.catalog.find(card_id), context.policy
    masker = Masker(policy.mask_patterns, policy.mask_exceptions, secret_values(os.environ))
    with card_lock(context, card):
        desk = Desk(context, card)
        proves = _proves(desk, request)
        before, run = desk.code.edits, desk.open()
    started, clock = datetime.now(UTC), time.monotonic()
    name = f"{started:%Y%m%d-%H%M%S}-{os.urandom(2).hex()}"
    stamps = {pattern: _stamps(pattern) for pattern in (*request.reports, glob.escape(str(run / "screenshots")))}
    # The card's lock is not held while the command runs, so its files wait outside the run until it ends.
    with tempfile.TemporaryDirectory(prefix="record-", dir=context.layout.cache) as folder:
        stage = _Stage(Path(folder), name, masker, context.layout.root, started)
        with stage.log.open("wb") as log:
            environment = {**os.environ, **run_environment(run)}
            code = capture(request.command, environment, log, masker.stream, quiet=request.quiet)
        seconds = round(time.monotonic() - clock, 3)
        *written, shots = (
            [p for p, now in _stamps(pattern).items() if now != old.get(p)] for pattern, old in stamps.items()
        )
        missing = [pattern for pattern, found in zip(stamps, written, strict=False) if not stage.take_reports(found)]
        with card_lock(context, card):
            after = Context(context.layout)
            desk_after = Desk(after, card)
            saved = tuple(path.relative_to(run).as_posix() for path in shots)
            recording = Recording(
                id=name,
                command=tuple(masker.mask(word.encode(errors="replace").decode()) for word in request.command),
                identity=_identity(context, request.command, masker),
                started=started,
                log=stage.log_name,
                seconds=seconds,
                exit_code=code,
                expected_exit=request.expected_exit,
                reports=tuple(stage.reports),
                missing_reports=tuple(map(masker.mask, missing)),
                attachments={**stage.attachments, **({"": saved} if saved else {})},
                hashes={path: carry.fingerprint(stage.folder / path)[0] for path in stage.stored},
                criteria=tuple(criterion.hash for criterion in desk.criteria),
                proves=proves,
                replace=request.replace,
                code=_code_state(desk, before, after, [path for found in written for path in found]),
            )
            recording = _with_tests(desk_after, recording, stage)
            _keep(desk_after, recording, stage, shots)
        context.warnings += after.warnings
    return card, recording


def _proves(desk: Desk, request: Request) -> tuple[str, ...]:
    """The criteria given with --ac, and those that the spec declares this very command for."""
    declared = [
        number
        for expected in (desk.spec.expectations if desk.spec else ())
        if expected.kind in DECLARED_COMMANDS and attempts.runs_command(request.command, expected.target)
        for number in expected.proves
        if 1 <= number <= len(desk.criteria)
    ]
    return tuple(criterion.hash for criterion in criteria_numbered(desk, [*request.criteria, *declared]))


def _identity(context: Context, command: Sequence[str], masker: Masker) -> str:
    """Of the masked words, so that it tells nothing of a secret and outlasts a new token."""
    words = (os.path.relpath(Path.cwd(), context.layout.root), *command)
    return hashlib.sha256(masker.mask(repr(words)).encode()).hexdigest()[:12]


def _stamps(pattern: str) -> dict[Path, Stamp]:
    """The files that a path, folder or glob stands for, each with what changes when it is written."""
    matches = [Path(pattern)] if os.path.exists(pattern) else map(Path, glob.glob(pattern, recursive=True))
    found = (file for match in matches for file in (sorted(match.rglob("*")) if match.is_dir() else [match]))
    stats = {file.absolute(): file.stat() for file in found if file.is_file()}
    return {file: (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats.items()}


def _code_state(desk: Desk, before: dict[str, str], after: Context, reports: Sequence[Path]) -> CodeState | None:
    """The code as the command found it. Untracked files that the command wrote are not code, unless plainly source."""
    if not after.repo.exists:
        return None
    now = code_for(after, desk.spec, desk.code.by_products).edits
    written = {path for path in after.worktree.untracked if path in now and now[path] != before.get(path)}
    made = {path for path in written if not paths.is_source(path)}
    top = after.repo.top
    made |= {real.relative_to(top).as_posix() for path in reports if (real := path.resolve()).is_relative_to(top)}
    edits = {**{path: now[path] for path in written}, **before}
    code = code_for(desk.context, desk.spec, desk.code.by_products | made)
    return code.state({path: blob for path, blob in edits.items() if path not in made}, made)


class _Stage:
    """A recording's files, masked and laid out as they will be in the run."""

    def __init__(self, folder: Path, name: str, masker: Masker, root: Path, started: datetime) -> None:
        self.folder, self._name, self._masker, self._root, self._started = folder, name, masker, root, started
        # Not `.log`, which many projects tell git to ignore.
        self.log_name = f"evidence/{name}.txt"
        self.log = folder / self.log_name
        self.log.parent.mkdir()
        self.stored = [self.log_name]
        self.reports: dict[str, tuple[Case, ...]] = {}
        self.attachments: dict[str, tuple[str, ...]] = {}
        self._names: dict[Path, str] = {}

    def take_reports(self, written: Sequence[Path]) -> bool:
        """Whether any of them is a report."""
        reports = [file for path in written if (file := examine(path, path.name)).exhibit.tally]
        for report in reports:
            assert report.source
            name = self._store(report, "evidence")
            self.reports[name] = cases = examine(self.folder / name, name).cases
            for original, cited in zip(report.cases, shortest_names(cases), strict=True):
                found = filter(None, (self._attachment(report.source, given) for given in original.attachments))
                if stored := tuple(found):
                    self.attachments[cited] = (*self.attachments.get(cited, ()), *stored)
        return bool(reports)

    def _attachment(self, report: Path, given: str) -> str | None:
        """A report is not trusted to name files: they must lie in the project or beside it, and a text must be new."""
        homes = (report.parent.resolve(), Path.cwd(), self._root.resolve())
        options = (Path(os.path.realpath(home / given)) for home in homes if "\0" not in given)
        path = next((path for path in options if os.path.isfile(path)), None)
        if path is None or not any(map(path.is_relative_to, homes)):
            return None
        file = examine(path, path.name)
        if file.exhibit.kind in ("picture", "video"):
            return self._store(file, "screenshots")
        is_new = path.stat().st_mtime >= self._started.timestamp() - 1
        return self._store(file, "evidence") if is_new and not file.exhibit.fault else None

    def _store(self, file: Examined, folder: str) -> str:
        assert file.source
        if file.source not in self._names:
            plain = _UNSAFE_IN_NAME.sub("-", self._masker.mask(file.source.name))[-60:]
            name = f"{folder}/{self._name}/{plain}"
            name = f"{folder}/{self._name}/{len(self.stored)}-{plain}" if name in self.stored else name
            with files.replacing(self.folder / name) as copy:
                carry.store(file.source, copy, file.exhibit.kind, self._masker)
            self._names[file.source] = name
            self.stored.append(name)
        return self._names[file.source]


def _with_tests(desk: Desk, recording: Recording, stage: _Stage) -> Recording:
    cases = [case for report in stage.reports.values() for case in report]
    if not cases:
        return recording
    known = naming.known_bindings(desk.criteria, desk.written_rows, desk.shelf.recordings, rebind=True)
    with stage.log.open("rb") as log:
        log.seek(max(stage.log.stat().st_size - 8 * files.MB, 0))
        retried = summaries.retried_tests(log.read().decode(errors="replace"))
    # Failing and then passing on the same code is a retry too.
    code = recording.code and recording.code.digest
    failed_before = {
        n for r in desk.shelf.recordings if code and r.code and r.code.digest == code for n in r.failed_tests
    }
    passed = [case for case in cases if case.outcome == "passed"]
    return replace(
        recording,
        named=tuple(test for path, report in stage.reports.items() for test in desk.namer.named(report, path, known)),
        failed_tests=tuple(dict.fromkeys(case.name for case in cases if case.outcome == "failed"))[
            :MOST_FAILURES_NAMED
        ],
        flaky=tuple(c.name for c in passed if c.name in failed_before or any(_is_retry(c, name) for name in retried)),
    )


def _is_retry(case: Case, retried: str) -> bool:
    return any(f" {retried}".endswith((f" {name}", f":{name}")) for name in (case.name, function_name(case)))


def _keep(desk: Desk, recording: Recording, stage: _Stage, shots: Sequence[Path]) -> None:
    run = desk.open()
    hidden = [run / name for name in stage.stored if protect.is_sensitive(stage.folder / name)]
    if sensitive := [*hidden, *filter(protect.is_sensitive, shots)]:
        protect.shield(desk.context, desk.card.id, sensitive)
    for name in stage.stored:
        (run / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(stage.folder / name, run / name)
    write_recording(run, recording)
