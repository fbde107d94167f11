"""Counting the tests in a runner's summary."""

import re
from collections import Counter
from functools import lru_cache

from proofbook.model.tests import Tally

_WORDS = {
    "passed": ("passed", "passing", "pass", "succeeded", "flaky"),
    "failed": ("failed", "failing", "fail", "failure", "failures", "error", "errors", "cancelled", "interrupted"),
    "skipped": (
        "skipped",
        "skip",
        "ignored",
        "pending",
        "todo",
        "xfailed",
        "xpassed",
        "incomplete",
        "skips",
        "pendings",
        "omissions",
        "excluded",
        "invalid",
    ),
    "total": (
        "run",
        "test",
        "tests",
        "example",
        "examples",
        "runs",
        "spec",
        "specs",
        "doctest",
        "doctests",
        "property",
        "properties",
    ),
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words}
# Phrases that mean something else than their words do.
_PHRASES = (
    (r"Test (?:Files|Suites).*|\d+ tests? collected|\d+ subtests? (?:passed|skipped)", ""),  # not tests that ran
    (r"\(\d+ (?:slow|flaky|leaky)[^)]*\)", ""),  # already among the passes
    (r"(?m)^.*›.*| - \S+\.dll.*", ""),  # names
    (r"timed out|exec failed|subtests? failed|unexpected successes", "failed"),
    (r"did not run|expected fail(?:ures)?|tests? skipped", "skipped"),
    (r"\[  (PASSED|SKIPPED|FAILED) +\] (\d+) tests?", r"\2 \1"),  # GoogleTest
    (r"(?m)^\[  (?:SKIPPED|FAILED) .*", ""),
    (r"^\d+:\d\d \+(\d+)", r"\1 passed"),  # Dart
    (r" ~(\d+)(?=[ :])", r" \1 skipped"),
    (r" -(\d+):", r" \1 failed"),
    (r"\d+% tests passed(?:, (\d+) tests failed)? out of (\d+)", r"\2 tests, 0\1 failed"),  # CTest
)
_COUNT = r"(?i)(?<![\w.])(?:(\d{1,9}) ([a-z]+)|([a-z]+)(?:: *+|=)(\d{1,9}+)(?! [a-z])|(?<=[#ℹ] )([a-z]+) +(\d{1,9}))"


@lru_cache(maxsize=16)  # one summary is read by several rules
def counted(summary: str) -> Tally:
    """From `2 passed`, `Failures: 1`, `errors=1` or `# pass 2`. Where passes go unsaid, they are the rest."""
    for phrase, word in _PHRASES:
        summary = re.sub(phrase, word, summary)
    counts: Counter[str] = Counter()
    for groups in re.findall(_COUNT, summary):
        number, word = sorted(filter(None, groups))
        counts[_MEANINGS.get(word.lower(), "")] += int(number)
    rest = max(0, counts["total"] - counts["failed"] - counts["skipped"])
    return Tally(counts.get("passed", rest), counts["failed"], counts["skipped"])


def go_tests(output: str) -> Tally | None:
    """From the lines of `go test -v`. A test that only holds subtests counts if it fails by itself."""
    results = re.findall(r"\n *--- (PASS|FAIL|SKIP): (\S+)", output)
    if all(word == "FAIL" for word, _ in results) and "\n=== RUN" not in output:
        return None
    parents = {(kind, name.rpartition("/")[0]) for word, name in results for kind in ("PASS", word)}
    counts = Counter(word for word, name in results if (word, name) not in parents)
    return Tally(counts["PASS"], counts["FAIL"], counts["SKIP"])


def without(tally: Tally, unproven: int) -> Tally:
    """For runners whose count of passes takes in tests that did not pass."""
    unproven = min(unproven, tally.passed)
    return Tally(tally.passed - unproven, tally.failed, tally.skipped + unproven)


def tap_tests(output: str) -> Tally:
    results = re.findall(r"\n(not )?ok\b(.*)", output)
    skipped = [bool(re.search(r"(?i)# *(?:skip|todo)", rest)) for _, rest in results]
    failed = sum(bool(negated) and not skip for (negated, _), skip in zip(results, skipped, strict=True))
    return Tally(len(results) - failed - sum(skipped), failed, sum(skipped))


def failed_tap_line(output: str) -> str:
    found = re.search(r"\n(not ok\b(?!.*# *(?i:skip|todo)).*)", output)
    return found[1] if found else ""
