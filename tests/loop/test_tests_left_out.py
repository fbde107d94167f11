"""A test in the card's source that names a criterion must be seen to run."""

import shutil
import sys

import pytest

from harness import CARD

pytestmark = pytest.mark.slow
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs node")
needs_go = pytest.mark.skipif(not shutil.which("go"), reason="needs go")

OTHER = "US-PAY-002"
PYTEST = (sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider")
QUIET = ("sh", "-c", f'{" ".join(PYTEST)} -q "$@"; exit $?', "sh")
NODE = ("node", "--test")
NODE_REPORT = (*NODE, "--test-reporter=junit")
CAUSES = {"test-left-out": "no recording shows that it ran", "test-switched-off": "is marked to be skipped"}
AC = ("--ac", 1)
ONE, TWO = "def test_ac1_full(): assert sys.path\n", "def test_ac1_full_again(): assert sys.path\n"
ELSEWHERE = "@pytest.mark.skipif(sys.platform != 'none', reason='elsewhere')\n"


def python(box, source, name="test_refund.py"):
    box.write(name, f"import sys, pytest\ndef test_other(): assert sys.path\n{source}")


def script(box, source):
    imports = "import { test, describe } from 'node:test'\nimport { cwd } from 'node:process'\n"
    box.write("refund.test.mjs", f"{imports}test('other', () => {{}})\n{source}\n")


def record(box, *command, options=(), card=CARD):
    recorded = box.run("record", card, *options, "--", *command)
    assert recorded.code == 0, recorded.out + recorded.err


def causes(box):
    """Each finding's cause, if it is one of these two, or else its message."""
    messages = (found["message"] for found in box.attest().json["findings"])
    return [next((cause for cause, words in CAUSES.items() if words in said), said) for said in messages]


@pytest.fixture(autouse=True)
def card(box):
    box.card(["A refund returns the full amount"])


@pytest.mark.parametrize(
    "source",
    [
        f"@pytest.mark.skip\n{ONE}",
        ELSEWHERE + ONE,
        "def test_ac1_full():\n    pytest.skip()\n",
        "@pytest.mark.xfail\ndef test_ac1_full():\n    assert False\n",
        "@pytest.mark.skip\nclass TestAC1:\n    def test_full(self): assert sys.path\n",
    ],
)
def test_a_quiet_suite_does_not_prove_a_criterion_whose_only_test_is_skipped(box, source):
    python(box, source)
    record(box, *QUIET, options=AC)
    box.commit_all(f"{CARD}: work")
    assert causes(box.clone()) == causes(box) == ["test-switched-off"]
    assert box.ask("audit", CARD).code == 1
    python(box, ONE)
    record(box, *QUIET, options=AC)
    assert causes(box) == []


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ((*PYTEST, "-k", "not again"), ()),
        ((*PYTEST, "test_refund.py::test_ac1_full"), AC),
        ((*QUIET, "-vv", "-k", "not again"), AC),
        ((*QUIET, "test_refund.py::test_ac1_full"), AC),
    ],
)
def test_a_test_that_was_left_out_must_be_run_by_some_command(box, command, options):
    python(box, ONE + TWO)
    record(box, *command, options=options)
    assert causes(box) == ["test-left-out"]
    record(box, *QUIET, "-k", "again", options=AC)
    assert causes(box) == []


@pytest.mark.parametrize("command", [PYTEST, QUIET])
def test_suites_may_be_recorded_one_after_another(box, command):
    for name in ("test_a.py", "test_b.py"):
        box.write(name, f"import sys\n{ONE}")
    record(box, *command, "test_a.py", options=AC)
    assert causes(box) == ["test-left-out"]
    record(box, *command, "test_b.py", options=AC)
    assert causes(box) == []


@pytest.mark.parametrize("command", [PYTEST, QUIET, (*QUIET, "-vv")])
def test_skips_beside_a_pass_helpers_comments_and_tables_do_no_harm(box, command):
    python(
        box,
        f"{ELSEWHERE}{TWO}# def test_ac1_old(): assert sys.path\n"
        "@pytest.mark.parametrize('n', [1, 2])\ndef test_ac1_rows(n): assert sys.path\n"
        "@pytest.fixture\ndef test_ac1_data(): assert sys.path\n"
        "class Shared:\n    def test_ac1_shared(self): assert sys.path\n"
        "if sys.platform == 'none':\n    def test_ac1_there(): assert sys.path\n",
    )
    box.write("tests/helpers.py", "def test_ac1_helper(): assert sys.path\n")
    record(box, *command, options=AC)
    assert causes(box) == []


@pytest.mark.parametrize("command", [PYTEST, QUIET])
def test_a_condition_that_does_not_hold_skips_nothing(box, command):
    python(box, f"@pytest.mark.skipif(False, reason='')\n@pytest.mark.xfail(False, reason='')\n{ONE}")
    record(box, *command, options=AC)
    assert causes(box) == []


def test_a_pass_that_only_the_report_names_stands_beside_a_skip(box):
    python(box, f"{ELSEWHERE}{ONE}def test_it(record_property):\n    record_property('criterion', '{CARD}:AC1')\n")
    record(box, *PYTEST, options=AC)
    assert causes(box) == []


def test_a_test_that_is_expected_to_fail_proves_nothing_by_passing(box):
    python(box, f"@pytest.mark.xfail(reason='later')\n{ONE}")
    record(box, *PYTEST)
    assert causes(box) == ["test-switched-off"]


@pytest.mark.parametrize("known_by", ["commit", "recording", "id"])
def test_another_cards_test_in_the_same_file_is_not_asked_for(box, known_by):
    box.card(["Another"], card=OTHER)
    theirs = (
        "def test_us_pay_002_ac1(): assert sys.path\n"
        if known_by == "id"
        else "def test_ac1_theirs(): assert sys.path\n"
    )
    python(box, theirs)
    if known_by == "commit":
        box.commit_all(f"{OTHER}: work")
    if known_by == "recording":
        record(box, *PYTEST, card=OTHER)
    python(box, theirs + ONE)
    record(box, *PYTEST, "-k", "full")
    assert causes(box) == []


def test_a_check_that_runs_no_tests_is_not_held_to_them(box):
    python(box, f"@pytest.mark.skip\n{ONE}")
    box.record(*AC)
    assert causes(box) == []


@needs_node
@pytest.mark.parametrize("command", [NODE, NODE_REPORT, (*NODE, "--test-reporter=spec")])
@pytest.mark.parametrize(
    ("source", "words", "is_proven"),
    [
        ("test('leaves', () => process.exit(0))\ntest('AC1 full', () => cwd())", (), False),
        ("test.only('AC1 full', () => cwd())\ntest('AC1 full again', () => cwd())", ("--test-only",), False),
        ("test('AC1 full', () => cwd())\ntest('AC1 again', () => cwd())", ("--test-name-pattern=full",), False),
        ("describe('AC1', () => { test.skip('full', () => cwd()) })", (), False),
        (
            "describe('AC1', () => { test('full', () => cwd()); test('there', {skip: true}, () => cwd()) })",
            (),
            True,
        ),
        (
            "for (const n of [1, 2]) test(`AC1 row ${n}`, () => cwd())\nconst f = () => test('AC1 x', () => cwd())",
            (),
            True,
        ),
        ("test('AC1: it\\'s \"full\" <é>', () => cwd())", (), True),
        ("test('AC1 full', async (t) => { await t.test('cash', () => cwd()) })", (), True),
    ],
)
def test_node_proves_only_what_it_ran(box, command, source, words, is_proven):
    script(box, source)
    record(box, *command, *words, options=AC)
    assert box.attest().statuses == ["pass-with-evidence" if is_proven else "claimed"]


@needs_go
def test_go_does_not_hide_a_skip_without_its_verbose_flag(box):
    box.write("go.mod", "module till\n")
    for body, expected in (
        ("t.Skip()", ["test-switched-off"]),
        ('t.Run("in cash", func(t *testing.T) { println(testing.Short()) })', []),
    ):
        box.write("till_test.go", f'package till\nimport "testing"\nfunc TestAC1Full(t *testing.T) {{ {body} }}\n')
        record(box, "go", "test", "./...", options=AC)
        assert causes(box) == expected
    for flag in ("-v", "-json"):
        record(box, "go", "test", flag, "./...", options=(*AC, "--replace"))
        assert causes(box) == []


def test_a_test_that_failed_before_it_was_left_out_waits_for_a_person(box):
    python(box, f"{ONE}def test_ac1_full_again(): assert False\n")
    box.run("record", CARD, "--", *PYTEST)
    record(box, *PYTEST, "-k", "not again", options=["--replace"])
    assert box.attest().rules == {"test-removed"}


def test_a_file_that_python_only_reads_runs_none_of_its_tests(box):
    python(box, ONE)
    record(box, sys.executable, "-B", "test_refund.py", options=AC)
    assert causes(box) == ["test-left-out"]
    python(box, f"{ONE}test_ac1_full()\n")
    record(box, sys.executable, "-B", "test_refund.py", options=AC)
    assert causes(box) == []


@needs_node
@pytest.mark.parametrize(("call", "found"), [("test.skip", ["test-switched-off"]), ("test", [])])
def test_a_runner_that_prints_only_dots_does_not_prove_a_skipped_test(box, call, found):
    script(box, f"{call}('AC1 full', () => cwd())")
    record(box, *NODE, "--test-reporter=dot", options=AC)
    assert causes(box) == found


TABLE = """
ROWS = [1, pytest.param(2, marks=pytest.mark.slow), 2]
@pytest.mark.parametrize("n", ROWS)
@pytest.mark.parametrize(("a", "b"), [(1, 2), (3, 4)], ids=["x", "y"])
def test_ac1_full(n, a, b): assert sys.path
"""


@pytest.mark.parametrize(
    ("first", "rest"), [(("-m", "not slow"), ("-m", "slow")), (("test_refund.py::test_ac1_full[x-1]",), ())]
)
def test_every_case_of_a_written_table_must_run_in_some_recording(box, first, rest):
    python(box, TABLE)
    record(box, *PYTEST, *first)
    record(box, *PYTEST, "-q", *first)
    assert causes(box) == ["test-left-out"]
    record(box, *PYTEST, *rest)
    assert causes(box) == []


@pytest.mark.parametrize(
    "table",
    [
        "[n for n in range(1) if n < 5]",
        "[*range(1), *()]",
        "[1, 2, 3][:1]",
        "{1, 1}",
        "ROWS",
        "[1] if sys else [1, 2]",
    ],
)
def test_a_table_that_is_worked_out_is_judged_by_its_results(box, table):
    mark = f"ROWS = [1, 2]\nROWS.pop()\n@pytest.mark.parametrize('n', {table})\n"
    python(box, f"{mark}def test_ac1_full(n): assert sys.path\n")
    record(box, *PYTEST)
    assert causes(box) == []


def test_data_in_a_property_names_no_criterion(box):
    python(box, "def test_it(record_property):\n    record_property('shot', 'x9/AC1+' * 8000)\n    assert sys.path\n")
    record(box, *PYTEST)
    assert box.attest().statuses != ["pass"]


@pytest.mark.parametrize("value", [f"'{CARD}:AC1'", "value='AC1'"])
def test_a_test_that_names_its_criterion_by_a_property_must_run_too(box, value):
    source = f"def test_slowly(record_property):\n    record_property('criterion', {value})\n    assert sys.path\n"
    python(box, ONE + source)
    record(box, *PYTEST, "-k", "not slowly")
    assert causes(box) == ["test-left-out"]
    record(box, *PYTEST, "-k", "slowly")
    assert causes(box) == []
    python(box, ONE + ELSEWHERE + source)
    record(box, *PYTEST, options=("--replace",))
    assert "test-left-out" not in causes(box)
