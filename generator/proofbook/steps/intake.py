"""The files of a command that was run: which ones it wrote, and their masked copies on the way into a run."""

import glob
import hmac
import os
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from proofbook import files
from proofbook.checking.citing import shortest_names
from proofbook.checking.findings import listed
from proofbook.checking.latest import is_masked
from proofbook.errors import shown_path
from proofbook.evidence import combined
from proofbook.evidence.cases import without_passes
from proofbook.evidence.examine import examine
from proofbook.model.evidence import Examined, Exhibit
from proofbook.model.tests import Case
from proofbook.privacy.inspection import write_copy
from proofbook.privacy.masking import Masker
from proofbook.store.recordings import SHARDS

MOST_REPORTS = 4  # more are put together as one, so that a record's size does not grow with the suite

Amend = Callable[[tuple[Case, ...]], tuple[Case, ...]]  # puts right what a runner is known to report wrongly

_UNSAFE_IN_NAME = re.compile(r"[^\w.-]+")
# Runners also leave captured output among their reports, which is rightly empty when the tests print nothing.
_OUTPUT_SUFFIXES = (".txt", ".log", ".out", ".err", ".dump", ".dumpstream", ".lock")


class Watch:
    """The files that a path, folder or glob stands for, from now on."""

    def __init__(self, pattern: str, label: str = "", *, is_supplied: bool = False) -> None:
        """`label` names a pattern that the user did not type. Supplied files count though they are there already."""
        self.pattern, self.label = pattern, label
        self._before = {} if is_supplied else self._stamps()

    def look(self) -> tuple[list[Path], list[Path]]:
        """The files that were written since, and those that were not."""
        is_new = {path: stamp != self._before.get(path) for path, stamp in self._stamps().items()}
        return [path for path in is_new if is_new[path]], [path for path in is_new if not is_new[path]]

    def _stamps(self) -> dict[Path, tuple[int, ...]]:
        pattern = self.pattern
        matches = [Path(pattern)] if os.path.exists(pattern) else map(Path, sorted(glob.glob(pattern, recursive=True)))
        found = (file for match in matches for file in (sorted(match.rglob("*")) if match.is_dir() else [match]))
        stats = {file.absolute(): file.stat() for file in found if file.is_file()}
        return {file: (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats.items()}


class Intake:
    """A command's files, masked and laid out in `folder` as they will be in a run."""

    def __init__(
        self, folder: Path, name: str, masker: Masker, root: Path, started: datetime, key: Callable[[], bytes]
    ) -> None:
        """`key` gives the one that never leaves this machine."""
        self._key = key
        self.folder, self._name, self._masker, self._root, self._started = folder, name, masker, root, started
        self.log_name = log_name(name)
        self.log = folder / self.log_name
        self.log.parent.mkdir()
        self.stored = [self.log_name]
        self.reports: dict[str, tuple[Case, ...]] = {}
        self.attachments: dict[str, tuple[str, ...]] = {}
        self.written: list[Path] = []  # all that `--junit` matched and the command, if there is one, wrote
        self.missing: list[str] = []
        self.broken: list[str] = []
        self.warnings: list[str] = []
        self._names: dict[Path, str] = {}
        self._lost: list[str] = []
        self._other_kinds: dict[str, list[str]] = {}  # by format

    def take_reports(self, watches: Sequence[Watch], no_passes: str, amend: Amend) -> None:
        """`no_passes` is the reason, if there is one, why no pass in these reports counts."""
        found: dict[Path, Examined] = {}
        for watch in watches:
            written, older = watch.look()
            self.written += written
            read = [file for path in written if (file := self._read(path, watch))]
            found.update({file.source: file for file in read if file.source and file.exhibit.tally})
            if not read:
                self.missing.append(self._masker.mask(watch.label or watch.pattern))
            elif older := [path for path in older if path.suffix in {source.suffix for source in found}]:
                names = listed([shown_path(path) for path in older])
                self.warnings.append(f"The command did not write {names}, so that is passed over.")
        self._keep(list(found.values()), no_passes, amend)

    def take_printed(self, path: Path, no_passes: str, amend: Amend) -> None:
        """Nobody said that the output is a report, so one that is not whole is only a log, as any other output."""
        if (file := examine(path, path.name)).exhibit.tally:
            self._keep([file], no_passes, amend)
        else:
            self.warnings.append(
                f"The output starts as a {file.exhibit.format} report but is not one whole report, so no test is read "
                "from it. Have the runner write its report to {junit}."
            )

    def _keep(self, reports: Sequence[Examined], no_passes: str, amend: Amend) -> None:
        is_void = bool(no_passes) and any(case.outcome == "passed" for report in reports for case in report.cases)
        is_amended = any(amend(report.cases) != report.cases for report in reports)
        is_combined = is_void or is_amended or len(reports) > MOST_REPORTS
        copies = [self._store(report, SHARDS if is_combined else "evidence") for report in reports]
        masked = [examine(self.folder / name, name).cases for name in copies]
        masked = list(map(amend, masked)) if is_amended else masked
        if is_void:
            self.warnings.append(f"{no_passes} So the passes in its report are read as skipped.")
            masked = [tuple(without_passes(cases, no_passes)) for cases in masked]
        if is_combined:
            self._combine(masked)
        else:
            self.reports = dict(zip(copies, masked, strict=True))
        self._tell_apart([case for report in reports for case in report.cases])
        cited = iter([name for cases in self.reports.values() for name in shortest_names(cases)])
        for report in reports:
            for case in report.cases:
                self._attach(report, case, next(cited, case.name))
        if self._lost:
            self.warnings.append(f"These attachments are absent, or lie outside the project: {listed(self._lost)}.")

    def _tell_apart(self, originals: Sequence[Case]) -> None:
        """Masking may give several cases one name, and one's pass must not clear another's failure."""
        kept = [case for cases in self.reports.values() for case in cases]
        if len(kept) != len(originals) or not any(map(is_masked, kept)):
            return
        key, names = self._key(), (case.name for case in originals)

        def digest(text: str) -> str:
            return hmac.new(key, text.encode(errors="replace"), "sha256").hexdigest()[:8]

        for path, cases in self.reports.items():
            pairs = zip(cases, names, strict=False)
            self.reports[path] = tuple(
                replace(case, unmasked=f"{digest('')}:{digest(name)}") if is_masked(case) else case
                for case, name in pairs
            )

    def _read(self, path: Path, watch: Watch) -> Examined | None:
        """A report, whole or broken. A whole file of another kind is passed over."""
        try:
            file = examine(path, path.name)
        except OSError:
            file = Examined(Exhibit(path.name, "file", fault="corrupt"))
        exhibit = file.exhibit
        if exhibit.tally:
            return file
        is_output = exhibit.fault == "empty" and path.suffix in _OUTPUT_SUFFIXES and os.path.isdir(watch.pattern)
        if exhibit.fault and exhibit.kind not in ("picture", "video") and not is_output:
            self.broken.append(self._masker.mask(watch.label or shown_path(path).encode(errors="replace").decode()))
            return file
        if exhibit.kind not in ("picture", "video"):
            self._other_kinds.setdefault(exhibit.format, []).append(shown_path(path))
        return None

    def passed_over(self) -> list[str]:
        return [
            f"{listed(names)}: {form or 'this'} is not a test report that we read, so it is passed over."
            for form, names in self._other_kinds.items()
        ]

    def _combine(self, shards: Sequence[Sequence[Case]]) -> None:
        name = f"evidence/{self._name}/recorded-tests.json"
        files.write(self.folder / name, combined.as_one_report([case for cases in shards for case in cases]))
        self.stored.append(name)
        self.reports = {name: examine(self.folder / name, name).cases}
        if len(self.reports[name]) != sum(map(len, shards)):
            self.broken.append(name)  # together they are larger than a report may be

    def _attach(self, report: Examined, case: Case, cited: str) -> None:
        assert report.source
        if stored := tuple(filter(None, (self._attachment(report.source, given) for given in case.attachments))):
            self.attachments[cited] = (*self.attachments.get(cited, ()), *stored)

    def _attachment(self, report: Path, given: str) -> str | None:
        """A report is not trusted to name files: they must lie in the project or beside it, and a text must be new."""
        homes = (report.parent.resolve(), Path.cwd(), self._root.resolve())
        spellings = (given, given.replace("\\", "/")) if "\0" not in given else ()
        options = (Path(os.path.realpath(home / name)) for name in spellings for home in homes)
        path = next((path for path in options if os.path.isfile(path)), None)
        if path is None or not any(map(path.is_relative_to, homes)):
            self._lost.append(self._masker.mask(given)[:200])
            return None
        file = examine(path, path.name)
        if file.exhibit.kind in ("picture", "video"):
            return self._store(file, "screenshots")
        is_new = path.stat().st_mtime >= self._started.timestamp() - 1
        return self._store(file, "evidence") if is_new and not file.exhibit.fault else None

    def _store(self, file: Examined, folder: str) -> str:
        assert file.source
        if file.source not in self._names:
            plain = plain_name(self._masker.mask(file.source.name))[-60:]
            if file.exhibit.kind == "report":
                plain = f"recorded-{plain}"  # a rule that has git ignore the original must not catch this
            name = f"{folder}/{self._name}/{plain}"
            name = f"{folder}/{self._name}/{len(self._names) + 1}-{plain}" if (self.folder / name).exists() else name
            with files.replacing(self.folder / name) as copy:
                write_copy(file.source, file.exhibit.kind, self._masker, copy)
            self._names[file.source] = name
            if folder != SHARDS:
                self.stored.append(name)
        return self._names[file.source]


def plain_name(masked: str) -> str:
    return _UNSAFE_IN_NAME.sub("-", masked)


def log_name(recording: str) -> str:
    # Not `.log`, which many projects tell git to ignore.
    return f"evidence/{recording}.txt"
