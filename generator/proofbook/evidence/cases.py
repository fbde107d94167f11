"""What the readers of all report formats share."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import inf

from msgspec.structs import replace

from proofbook.escapes import without_any_escapes
from proofbook.model.tests import GROUP, Case

EXPECTED_FAILURE = "It is expected to fail."
CRITERION_NUMBER = r"(?:(?<![A-Za-z0-9])[Aa][Cc]|(?<=[a-z0-9])A[Cc])[-_ #]?(\d{1,3})(?![0-9a-z])"

_QUALIFIED = r"(?s)((?:[\w`+]+(?:<[^<>]*>)?(?:\([^()]*\))?\.)+)(\w+(?: ?[(<].*)?)"


def with_run_failure(cases: list[Case], name: str, message: str = "", file: str = "") -> list[Case]:
    """For a run or suite that the report calls failed: one more case, unless one of these has failed."""
    if any(case.outcome == "failed" for case in cases):
        return cases
    return [*cases, run_failure(name, message, file)]


def without_passes(cases: Iterable[Case], why: str) -> list[Case]:
    return [replace(c, outcome="skipped", flaky=False, message=why) if c.outcome == "passed" else c for c in cases]


def run_failure(name: str, message: str = "", file: str = "") -> Case:
    message = message or "The report gives a failure that none of its tests carries."
    return Case(name or "test suite", "failed", name, file, message=message, placeholder="suite")


def in_groups(case: Case, groups: tuple[str, ...]) -> Case:
    more = group_properties(groups, f"{case.suite}.{case.name}", case.file) if groups else ()
    return replace(case, properties=(*more, *case.properties)) if more else case


@lru_cache(maxsize=64)
def group_properties(groups: tuple[str, ...], spelt: str, file: str) -> tuple[str, ...]:
    """The names of the groups round a test that its file, and the dotted names that are `spelt`, do not give."""
    return tuple(GROUP + group for group in groups if group and group != file and f".{group}." not in f".{spelt}.")


def suite_and_name(title: str, owner: str = "") -> tuple[str, str]:
    """A .NET test's class and its own name, from `Shop.CartTests.Adds(1.5)` and the class, where that is given."""
    if owner:
        return owner, title.removeprefix(f"{owner}.")
    found = re.fullmatch(_QUALIFIED, title)
    return (found[1][:-1], found[2]) if found else ("", title)


def message_of(*parts: str | None) -> str:
    return without_any_escapes("\n".join(part.strip() for part in parts if part and part.strip()))


@lru_cache(maxsize=4096)  # most tests take one of a few times
def number(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if 0 <= value < inf else None
