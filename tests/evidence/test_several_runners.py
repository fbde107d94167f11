"""In a supplied log, each runner's last run counts."""

import itertools
from pathlib import Path

import pytest

from harness import GREEN_LOG, RED_LOG
from proofbook.evidence import summaries
from proofbook.evidence.examine import examine

OUTPUT = Path(__file__).with_name("output")
RUNNERS = ("pytest", "vitest", "jest", "go", "cargo", "mocha", "node-tap", "bun", "playwright", "unittest", "rspec")


def log(name):
    return (OUTPUT / f"{name}.log").read_text(encoding="utf-8")


@pytest.fixture
def has_failed(tmp_path):
    def read(*texts):
        (path := tmp_path / "run.log").write_text("".join(texts), encoding="utf-8")
        return examine(path, path.name).exhibit.summary.failed

    return read


def test_only_the_same_runner_makes_a_failed_run_good(has_failed):
    for one, other in itertools.permutations(RUNNERS, 2):
        red, green = log(f"{one}-red"), log(f"{other}-green")
        assert has_failed(red, green), (one, other)
        assert not has_failed(log(f"{one}-green"), green), (one, other)
        assert not has_failed(red, green, log(f"{one}-green"), green), (one, other)


def test_any_other_output_between_the_runners_hides_nothing(has_failed):
    assert has_failed(log("jest-red"), "a line of some other output\n" * 50_000, GREEN_LOG)


def test_a_run_that_a_passing_test_prints_is_no_failure(has_failed):
    assert not has_failed("===== test session starts =====\n", log("jest-red"), GREEN_LOG)


def test_a_scripts_own_report_of_a_failure_ends_with_the_run(has_failed):
    assert not has_failed(RED_LOG, "make: *** [Makefile:2: test] Error 1\n", GREEN_LOG)


def test_only_the_last_call_of_roll_test_counts(has_failed):
    header = "===== roll test 2026-03-02T09:00:00.000Z exit={} =====\n"
    assert not has_failed(header.format(1), log("jest-red"), header.format(0), GREEN_LOG)


@pytest.mark.slow
def test_a_green_suite_does_not_hide_another_runners_red_one(box):
    box.delivered(log=log("jest-red") + GREEN_LOG)
    assert box.attest().statuses == ["fail", "fail"]


@pytest.mark.parametrize("colour", ["", "\x1b[32m"])
@pytest.mark.parametrize("place", [0, 150, 300])
def test_another_runners_failure_is_found_among_the_lines_of_passed_tests(colour, place):
    lines = [f"tests/test_cart.py::test_adds[{n}] {colour}PASSED [ 50%]" for n in range(300)]
    lines.insert(place, "Tests:       1 failed, 2 total")
    said = summaries.failed_runner("\n".join([*lines, "===== 300 passed in 1.00s =====", ""]))
    assert (said.runner, said.failed) == ("jest", True)
