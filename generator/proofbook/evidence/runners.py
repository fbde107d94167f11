"""The lines by which test runners open, close and abandon a run.

Every pattern matches from the start of a line, indentation aside, and holds no capturing group.
"""

from msgspec import Struct


class Runner(Struct, frozen=True):
    name: str
    closes: tuple[str, ...] = ()  # the summary, up to the end of its last line
    opens: tuple[str, ...] = ()  # only before a run's first summary
    runs: tuple[str, ...] = ()  # tests are under way, so a summary must follow
    breaks: tuple[str, ...] = ()  # the run failed, whatever a summary above says
    spoils: tuple[str, ...] = ()  # the run failed, whatever the summary below says
    in_parts: bool = False  # a run has one summary for each package, binary or module
    part: str = ""  # finds the part's name in a summary; a name seen twice means two runs
    long: bool = False  # the lines that decide may lie far above the last one


_PYTEST_COUNT = r"\d++ (?:subtests? )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|reruns?)"
_PYTEST_COUNTS = rf"{_PYTEST_COUNT}(?>(?:, {_PYTEST_COUNT})*)"
_PYTEST_NOTHING = r"no tests (?:ran|collected)|[\d/]++ tests? collected"
_PYTEST_RESULT = rf"(?:{_PYTEST_COUNTS}|(?:{_PYTEST_NOTHING})(?: \(\d++ deselected\))?(?:, \d++ errors?)?)"
_PYTEST_TIME = r" in [\d.]++ ?s(?:econds)?(?: \([\d:]++\))?"
_PLAYWRIGHT_COUNT = (
    r"\d++ (?:passed(?= \()|failed|flaky|skipped|interrupted|did not run|errors? w\w++ not a part of any test.*)"
    r"(?: \([\d.]++\w++\))?"
)
_VITEST_COUNTS = r"(?>(?:\d++ [a-z ]++(?:\| )?)+)(?:\(\d++\))?"
_JEST_COUNTS = r"(?>(?:\d++ [a-z]++, )*)(?:\d++ of )?\d++ total"
_SCRIPT_TEST = r"\S*?(?:[._-](?:test|spec)|__tests__/\S+?)\.[cm]?[jt]sx?\b"
_GRADLE_TEST = r"(?::[\w.-]++)*?:(?:test(?:\w*UnitTest)?|(?:integration|jvm)Test)"
_GO_TIME = r"(?:[\d.]++s|\(cached\))"

RUNNERS = (
    Runner(
        "playwright",
        closes=(rf"(?<= ){_PLAYWRIGHT_COUNT}(?>(?:\n {{3,}}+.*›.*|\n ++{_PLAYWRIGHT_COUNT})*)",),
        runs=(r"Running \d++ tests? using \d++ worker",),
        long=True,
    ),
    Runner(
        "pytest",
        closes=(
            rf"=++ {_PYTEST_RESULT}(?:{_PYTEST_TIME})? =++",
            rf"{_PYTEST_RESULT}{_PYTEST_TIME}",
            # Anyone may write counts without rails or a duration, so they can only speak against a run.
            r"(?=\d)(?=.*?[1-9]\d*+ failed|.*? passed.*? error|(?!.*? passed).*?(?:skipped|deselected))"
            + _PYTEST_COUNTS,
            r"no tests ran",
        ),
        runs=(r"=++ test session starts =", r"[.sxXFER]++ ++\[[ \d]{3}%\]", r"(?:FAILED|ERROR) \S+?\.py::"),
        breaks=(r"ImportError while loading conftest", r"INTERNALERROR>"),
        spoils=(r"!{3,}+ .*(?:Interrupt|Exit:|stopping after).* !{3,}", r"FAIL Required test coverage"),
    ),
    Runner(
        "vitest",
        closes=(
            rf"Test Files ++(?:{_VITEST_COUNTS}|no tests)(?>(?:\n *+(?:Tests|Type Errors|Errors) ++.*)+)",
            rf"Tests  ++{_VITEST_COUNTS}(?:\n *+Errors ++.*)?",
            r"No test files found, exiting with code \d",
        ),
        runs=(r"RUN ++v\d++\.", r"DEV ++v\d++\.", r"RERUN  "),
        breaks=(
            r"⎯++ (?:Startup|Unhandled) Error",
            r"ERROR: Coverage for .* does not meet",
            r"Errors  ++\d++ errors?(?=\n)",
        ),
        spoils=(r"Test Files ++[1-9]\d*+ failed",),
    ),
    Runner(
        "jest",
        closes=(
            rf"Test Suites: ++{_JEST_COUNTS}\s++Tests: ++{_JEST_COUNTS}",
            rf"Tests: ++{_JEST_COUNTS}",
            r"No tests found(?:, exiting with code \d| related to .*)",
        ),
        runs=(rf"PASS ++(?:\S++ ++)??{_SCRIPT_TEST}", rf"FAIL ++(?:\S++ ++)??{_SCRIPT_TEST}"),
        spoils=(r"Jest: .*coverage threshold .* not met", r"Test Suites: ++[1-9]\d*+ failed"),
    ),
    Runner(
        "go",
        closes=(
            rf"ok[ \t]++\S++[ \t]++{_GO_TIME}(?:[ \t]++(?:coverage:|\[no tests).*)?",
            rf"FAIL[ \t]++\S++[ \t]++(?:{_GO_TIME}|\[\w++ failed\])",
            r"\?[ \t]++\S++[ \t]++\[no test files\]",
        ),
        runs=(r"=== RUN ", r"--- FAIL: "),
        # A package's own FAIL is followed by its summary; the one that ends a run is not.
        breaks=(r"FAIL(?=\n)(?!\n(?:exit status|coverage:|FAIL[ \t]))",),
        in_parts=True,
        part=r"\s(\S+)",
        long=True,
    ),
    Runner(
        "cargo",
        closes=(r"test result: (?:ok|FAILED)\. \d++ passed.*",),
        opens=(r"Finished (?:`?test`?|`?release`?|`?bench`?) ",),
        runs=(r"running \d++ tests?(?=\n)",),
        breaks=(
            r"error: (?:doc)?test (?:run )?failed(?!.*\s++(?:Running|Doc-tests) )",
            r"error: (?:could not compile|\d++ targets? failed)",
            r"error\[E\d++\]: ",
        ),
        in_parts=True,
        long=True,
    ),
    Runner(
        "nextest",
        closes=(r"Summary \[ *+[\d.]++s\] ++[\d/]++ tests? run: .*",),
        runs=(r"Starting \d++ tests? across ",),
    ),
    Runner(
        "unittest",
        closes=(r"Ran \d++ tests? in [\d.]++s\s++(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?",),
    ),
    Runner("doctest", breaks=(r"\*\*\*Test Failed\*\*\* \d++ failure",)),  # it is silent when it passes
    Runner(
        "mocha",
        closes=(r"\d++ passing \(\d++\w++\)(?>(?:\s++\d++ (?:pending|failing))*)",),
        breaks=(r"[1-9]\d*+ failing(?=\n)",),
    ),
    Runner(
        "node",
        closes=(r"[#ℹ] tests ++\d++(?>(?:\n[#ℹ] (?:suites|pass|fail|cancelled|skip(?:ped)?|todo) ++\d++)+)",),
        breaks=(r"[#ℹ] (?:fail|cancelled) ++[1-9]\d*+(?=\n)",),
    ),
    Runner(
        "tap",
        closes=(r"(?<=\n)1\.\.\d++(?: #.*)?",),
        runs=(r"TAP version \d",),
        breaks=(r"Bail out!",),
        long=True,
    ),
    Runner(
        "maven",
        closes=(r"(?:\[\w++\] )?Tests run: \d++, Failures: \d++, Errors: \d++, Skipped: \d++(?:, Flakes: \d++)?",),
        opens=(r"\[INFO\] Scanning for projects",),
        runs=(r"\[INFO\] ++T E S T S",),
        breaks=(r"\[(?:INFO|ERROR)\] (?:BUILD FAILURE|Failed to execute goal)",),
        in_parts=True,
        long=True,
    ),
    Runner("rspec", closes=(r"\d++ examples?, \d++ failures?(?>(?:, \d++ (?:pending|errors? occurred .*))*)",)),
    Runner(
        "phpunit",
        closes=(r"OK \(\d++ tests?, \d++ assertions?\)", r"Tests: \d++, Assertions: \d++.*", r"No tests executed!"),
        runs=(r"PHPUnit \d++\.\d\S*+ by ",),
    ),
    Runner(
        "dotnet",
        closes=(
            r"(?:Passed|Failed|Skipped)! ++- Failed: ++\d.*",
            r"Test summary: total: \d.*",
            r"Test Run Successful\.\nTotal tests: \d++(?>(?:\n *+(?:Passed|Skipped): \d++)+)",
            r"Test run summary: .*(?>(?:\n *+(?:error|total|failed|succeeded|skipped): \d++)+)",
        ),
        opens=(r"Determining projects to restore",),
        breaks=(r"Build FAILED\.", r"Test Run (?:Aborted|Failed)\."),
        in_parts=True,
        part=r" - (\S+\.dll.*)|$",
        long=True,
    ),
    Runner(
        "gradle",
        closes=(r"BUILD SUCCESSFUL in \d.*",),
        runs=(rf"(?:> Task )?{_GRADLE_TEST}(?: UP-TO-DATE| FROM-CACHE)?(?=\n)",),
        breaks=(r"BUILD FAILED in \d",),
        spoils=(r"\d++ tests? completed, [1-9]\d*+ failed",),
        long=True,
    ),
    Runner(
        "minitest",
        closes=(r"\d++ (?:runs|tests), \d++ assertions, \d++ failures, \d++ errors, \d++ skips",),
        runs=(r"Run options: .*--seed \d",),
    ),
    Runner("testunit", closes=(r"\d++ tests, \d++ assertions, \d++ failures, \d++ errors, \d++ pendings, .*",)),
    Runner(
        "exunit",
        closes=(r"Finished in [\d.]++ seconds.*\n(?>(?:\d++ (?:doctests?|propert\w++|tests?), )+)\d++ failures?.*",),
    ),
    Runner(
        "jasmine",
        closes=(r"\d++ specs?, \d++ failures?(?:, \d++ pending specs?)?",),
    ),
    Runner(
        "bun",
        closes=(r"\d++ pass(?:\n *+(?:\d++ |snapshots: ).*){1,8}?\nRan \d++ tests? across .*",),
        runs=(r"bun test v\d",),
        breaks=(r"[1-9]\d*+ fail(?=\n)",),
    ),
    Runner(
        "deno",
        closes=(r"(?:ok|FAILED) \| \d++ passed.*",),
        runs=(r"running \d++ tests? from ",),
    ),
    Runner(
        "ctest",
        closes=(r"\d++% tests passed(?:, \d++ tests failed)? out of \d++", r"No tests were found!!!"),
        runs=(r"Test project (?:/|[A-Z]:)",),
        breaks=(r"Errors while running CTest",),
        long=True,
    ),
    Runner(
        "gtest",
        closes=(r"\[  PASSED  \] \d++ tests?\.(?>(?:\n\[  (?:SKIPPED |FAILED  )\] .*)*)",),
        runs=(r"\[={10}\] Running \d++ tests? from ",),
        breaks=(r"[1-9]\d*+ FAILED TESTS?(?=\n)",),
        long=True,
    ),
    Runner(
        "dart",
        closes=(
            r"\d++:\d\d \+\d++(?>(?: [~-]\d++)*): (?:All (?:other )?tests (?:passed!|skipped\.)|Some tests failed\.)",
        ),
        runs=(r"\d++:\d\d \+0: loading ",),
    ),
    Runner(
        "swift",
        closes=(
            r"Test Suite '(?:All|Selected) tests' (?:passed|failed) at .*\n\s*+Executed \d++ tests?, with .*",
            r"[^ -~]{1,2} ++Test run with \d++ tests? (?:in \d++ suites? )?(?:passed|failed) after .*",
        ),
        opens=(r"Building for debugging",),
        runs=(r"Test Suite '(?:All|Selected) tests' started ", r"[^ -~]{1,2} ++Test run started\."),
        breaks=(r"\*\* TEST FAILED \*\*",),
        in_parts=True,
        long=True,
    ),
    Runner(
        "script",
        breaks=(
            r"npm (?:ERR!|error) (?:Test failed|Lifecycle script `test)",
            r"ELIFECYCLE\W++Test failed",
            r"ERROR ++run failed: command",
            r"make(?:\[\d++\])?: \*\*\* \[.*(?:test|check)\S*\] Error",
        ),
    ),
)
