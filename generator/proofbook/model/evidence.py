"""The builder's claims, and the evidence that they cite."""

import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from proofbook.model.change import CodeState
from proofbook.model.dry_runs import is_dry_run
from proofbook.model.reach import Reach
from proofbook.model.tests import Case, Summary, Tally

FRESH_REPORT = "{junit}"  # in a command, a report path of ours
PYTEST_REPORT = "{pytest}"  # the report that we ask of plain pytest
PRINTED_REPORT = "{stdout}"  # a command's standard output, where that is a report
WHOLE_CARD = ""  # in place of a criterion's hash

# `uncounted`: the output names no tests, and too few passed for all of a criterion's to be among them.
Absence = Literal["skipped", "left-out", "uncounted"]
ExhibitKind = Literal["report", "log", "picture", "video", "file"]
Fault = Literal[
    "", "absent", "empty", "corrupt", "bad-picture", "outside", "not-evidence", "file-list", "too-large", "changed"
]


class Citation(Struct, frozen=True, omit_defaults=True):
    """One entry of a claim's evidence list."""

    kind: str = ""
    label: str = ""
    path: str = ""  # a file, as cited
    url: str = ""
    tests: tuple[str, ...] = ()
    commit: str = ""
    reproduction: bool = False  # `"expect": "failure"`
    names: int = 0  # the criterion number in the names of `tests`, which stays when the criterion moves
    why: str = ""  # the drafter's reason
    score: float | None = None  # of a match by wording
    cannot_fail: str = ""  # only in a record: the tests or the command that it leads to, if they check nothing


class Claim(Struct, frozen=True, omit_defaults=True):
    """One entry of `ac-map.json`."""

    ac: str
    status: str
    evidence: tuple[Citation, ...] = ()
    note: str = ""
    criterion: str = ""  # the hash of the words that it is bound to
    drafted: bool = False  # a draft wrote it, and nobody has edited it since
    reason: str = ""  # why evidence older than the code was accepted
    accepted_code: CodeState | None = None  # the code that the reason was given for
    by: str = ""  # who ran `confirm` or `link`: git's user.name
    by_person: bool = False  # they were at a terminal
    index: int = -1  # its place in the file, which may hold more keys; -1 for a new row


class NamedTest(Struct, frozen=True):
    """A test whose name or property gives a criterion's number, and the criterion that it meant by it."""

    test: str  # as a claim would cite it
    number: int
    criterion: str  # hash
    report: str
    suite: str = ""


class UnshownTest(Struct, frozen=True, array_like=True):
    """A test in the card's source that names a criterion, and that a recording does not show passing."""

    name: str  # with its file
    criterion: str  # hash
    why: Absence
    ran: tuple[str, ...] = ()  # where only some of its cases were left out: a digest of each of the others
    cases: int = 0  # then how many it has


class Log(Struct, frozen=True, omit_defaults=True):
    """A text exhibit, with its colour codes. A long one has lost its middle."""

    head: str
    tail: str = ""
    cut_bytes: int = 0


class Exhibit(Struct, frozen=True, omit_defaults=True):
    """A file of a run, as examined."""

    path: str  # relative to the run
    kind: ExhibitKind
    sha256: str = ""
    size: int = 0
    fault: Fault = ""
    recording: str = ""  # the id of the recording that made it; empty for a supplied file
    tally: Tally | None = None  # of a report
    summary: Summary | None = None  # of a log
    width: int = 0
    height: int = 0
    code: CodeState | None = None  # the code that a supplied file is tied to
    outdated_by: tuple[str, ...] = ()  # the code files that had changed since it was made, when the run was sealed
    source_sha256: str = ""  # of the original, where this is a masked copy
    withheld: bool = False  # kept out of git, so a clone may lack it
    format: str = ""  # where we know it: "TRX", or "mocha JSON" for results that we do not read
    failure: str = ""  # of a recorded command's output: the line of any failed summary in it
    command: str = ""  # that made a supplied file, where roll's evidence.json gives it with its exit code
    exit_code: int | None = None
    gist: str = ""  # of a supplied log or report: a digest that saving it again does not change
    unanswered: tuple[str, ...] = ()  # of a failed or damaged supplied file: the criteria that it still counts against
    open_tests: tuple["FailedTest", ...] = ()  # of a supplied file: the card's that failed, and have not passed since
    names_another: bool = False  # of a picture: its name holds another card's id, and not this one's
    skipped: dict[int, str] = {}  # of a supplied log: as a recording's
    # What stands in for a file that stays out of git.
    cases: tuple[Case, ...] = ()  # of a report: those that matter to the card, less those that its proofs show
    excerpt: Log | None = None


class FailedTest(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A test that has not passed since it failed."""

    name: str
    suite: str = ""
    file: str = ""
    is_own: bool = False  # the card's, so that it may not go without a person's word
    family: int = 1  # how many cases its function had, as with parameters
    namesakes: int = 1  # how many of those had its very name
    place: str = ""  # a digest of its definition's file and name
    shape: str = ""  # of its definition, which a new name or place does not change
    alike: int = 1  # how many cases had that shape
    early_exits: int = 0  # of its definition
    is_marked: bool = False  # its definition had a mark to skip it, which did not apply
    is_owed: bool = False  # though not the card's, it may not go either, since it is not known to fail at the base
    assertions: tuple[str, ...] = ()  # a digest of each that could fail it
    comparisons: int = 0  # how many those made, over the rows of a table and in the file's other tests
    unmasked: str = ""  # as its case's
    reach: Reach | None = None
    is_logged: bool = False  # only a command's output named it, and `file` is where its source was found

    @property
    def case(self) -> Case:
        return Case(self.name, "failed", self.suite, self.file, unmasked=self.unmasked)


class Failures(Struct, frozen=True, omit_defaults=True):
    """The tests that last failed in one recording, and what tells where it ran."""

    id: str
    identity: str
    tests: tuple[FailedTest, ...]
    folder: str = ""
    scope: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    code_digest: str = ""
    ran: int = 0  # in place of `tests`, for a command with no report: how many ran when it failed
    command: str = ""  # that command


class Recording(Struct, frozen=True, omit_defaults=True):
    """One command that `record` ran, with what it proves for one card."""

    id: str
    command: tuple[str, ...]  # masked
    identity: str  # of the masked words and the folder
    started: Annotated[datetime, Meta(tz=True)]
    log: str  # relative to the run, like `reports` and `attachments`
    sequence: int = 0  # above that of every recording that the card had then, so that no clock decides the order
    knew: tuple[str, ...] = ()  # the ids of the failed recordings that counted then
    saw: tuple[str, ...] = ()  # the stamps of the supplied files and failed rows that were there when it ended
    unmasked: str = ""  # tells commands apart that masking makes alike
    folder: str = ""  # that it ran in, from the project's root
    scope: tuple[str, ...] = ()  # the project's folders and test files that its words name
    asked: tuple[str, ...] = ()  # what `--junit` was given, or the report that the command implies
    supplied: bool = False  # no command ran: the reports were taken as they were
    seconds: float = 0.0
    exit_code: int | None = None  # None when interrupted
    expected_exit: int = 0
    reports: tuple[str, ...] = ()
    failed_tests: tuple[str, ...] = ()  # the first few, by name
    ran: int = 0  # with no report: how many tests passed or failed, by the summaries in its output
    idle_files: int = 0  # with no report: files that ran no test, which Node counted as passes and `ran` leaves out
    unreported: str = ""  # the line of a failed summary in its output, which no report of it explains
    missing_reports: tuple[str, ...] = ()  # asked for, but not written by the command
    broken_reports: tuple[str, ...] = ()  # written, but empty, cut or unreadable
    attachments: dict[str, tuple[str, ...]] = {}  # test name -> files; "" for screenshots that the command saved
    hashes: dict[str, str] = {}  # file -> SHA-256 when it was stored
    exhibits: tuple[Exhibit, ...] = ()  # until it is sealed: its files, for a clone that lacks them
    code: CodeState | None = None

    criteria: tuple[str, ...] = ()  # the hashes of the card's criteria at the time, in order
    proves: tuple[str, ...] = ()  # the hashes of those given with --ac
    slot: str = ""  # the same for each attempt at this command for those criteria
    named: tuple[NamedTest, ...] = ()
    flaky: tuple[str, ...] = ()  # tests that the runner's output shows to have passed on a retry
    skipped: dict[int, str] = {}  # with no report: by criterion number, a line of a skip where none shows a pass
    empty_tests: str = ""  # of a command that was given criteria: its tests, if none of them can fail
    unshown: tuple[UnshownTest, ...] = ()
    replace: bool = False
    open_failures: tuple[Failures, ...] = ()  # its own, and those of the recordings that it knew, which then drop them
    lists_failures: bool = False  # each of its own failures went into `open_failures`

    # What other recordings have made of it.
    inherited: tuple[str, ...] = ()  # criteria that earlier attempts were given
    borrowed: tuple[str, ...] = ()  # criteria whose tests an earlier attempt ran, and this one did not reach
    yielded: tuple[str, ...] = ()  # criteria of `proves` that a later recording answers for
    set_aside: tuple[str, ...] = ()  # criteria for which `--replace` put another command in its place
    failed_for: tuple[str, ...] = ()  # those that it had been failing for; "" if it had none
    superseded: bool = False  # a later attempt has taken all of it over
    mended: bool = False  # each test that failed in it has been run again

    @property
    def succeeded(self) -> bool:
        return self.exit_code == self.expected_exit

    @property
    def is_dry_run(self) -> bool:
        return is_dry_run(self.command)

    @property
    def command_line(self) -> str:
        return shlex.join(self.command or (f"--junit={name}" for name in self.asked))

    @property
    def code_digest(self) -> str:
        return self.code.digest if self.code else ""

    @property
    def answers_for(self) -> tuple[str, ...]:
        """The criteria that stand or fall with the whole command."""
        given = (name for name in self.proves if name not in self.yielded)
        return tuple(dict.fromkeys((*self.inherited, *given, *self.borrowed)))


class Examined(Struct, frozen=True):
    """An exhibit, with what was read from it. Without a `source`, the cases are only those that its record kept."""

    exhibit: Exhibit
    cases: tuple[Case, ...] = ()
    source: Path | None = None  # where it lies; None when there is nothing to read
    empty_suites: frozenset[str] = frozenset()  # packages that were built and have no tests


class Picture(Struct, frozen=True):
    """A picture that may be shown: free of metadata, and embedded unless the site holds it at `href`."""

    media_type: str
    width: int
    height: int
    data: bytes = b""
    href: str = ""  # from the site's root
    shrunk: bool = False
