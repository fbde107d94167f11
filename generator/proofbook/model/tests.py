"""Test results, from reports and from runners' closing lines."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from typing import Literal

from msgspec import Struct

Outcome = Literal["passed", "failed", "skipped"]
Placeholder = Literal["", "file", "suite"]

GROUP = "group="  # starts the property that names a group round a test; the outermost comes first
UNCLEAR = "Cannot be told from "  # starts the message of a pass that is read as a skip, since it may be no test


class Case(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    outcome: Outcome
    suite: str = ""  # JUnit's classname, else the suite's name
    file: str = ""
    seconds: float | None = None
    flaky: bool = False  # passed on a retry
    message: str = ""  # why it failed or was skipped
    properties: tuple[str, ...] = ()  # `name=value`, and tags
    attachments: tuple[str, ...] = ()  # paths as the report gives them
    placeholder: Placeholder = ""  # no test, but a file that did not load, or a fault round the tests such as a hook's
    unmasked: str = ""  # while it is recorded, if its name is masked: which key was used, `:`, and a keyed digest

    # These go by the suite's name, which the cases of older records have too.
    @property
    def is_placeholder(self) -> bool:
        return bool(self.placeholder) or self.is_outside_pytest_modules

    @property
    def is_outside_pytest_modules(self) -> bool:
        """pytest gives no class to an interrupt, nor to a file that did not load."""
        return self.suite == "pytest"

    @property
    def is_from_node(self) -> bool:
        """Node calls every test's class `test`."""
        return self.suite == "test"

    def stands_for(self, case: "Case") -> bool:
        """Whether this failure is written in place of a file, package or group that did not load, with `case` in it."""
        if self.outcome != "failed":
            return False
        if self.is_outside_pytest_modules:
            return f"{case.suite}.".startswith(f"{self.name}.")
        if self.is_from_node and case.file and f"/{self.name}".endswith(f"/{case.file}".replace("//", "/")):
            return True
        is_group = GROUP + self.name in case.properties or case.name.startswith(f"{self.name} > ")
        return case.suite == self.suite and (is_group or self.is_placeholder or self.name == self.suite)


class Tally(Struct, frozen=True):
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    @classmethod
    def of(cls, cases: Iterable[Case]) -> "Tally":
        counts = Counter(map(attrgetter("outcome"), cases))
        return cls(counts["passed"], counts["failed"], counts["skipped"])


class Summary(Struct, frozen=True):
    """What a runner said of its last run in a log."""

    runner: str
    line: str  # without colour codes
    failed: bool
    proves: bool  # at least one test passed
    tally: Tally | None = None  # None where the runner gives no counts
