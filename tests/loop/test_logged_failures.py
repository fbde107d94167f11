"""A failed test that only a command's output names is followed, and a test that did not run is no proof."""

import os
import shutil
import sys

import pytest

from harness import CARD

pytestmark = pytest.mark.slow

GONE, UNUSABLE = {"test-removed"}, {"evidence-unusable"}
GO = ("go", "test", "./...")
UNITTEST = (sys.executable, "-B", "-m", "unittest")


@pytest.fixture(autouse=True)
def card(box):
    box.card(["It adds"])


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def record(box, *command):
    """Gives the exit code. `box.run` would take unittest's traceback for a crash."""
    with box.start("record", CARD, "--ac", 1, "--", *command) as process:
        process.communicate()
    return process.returncode


def go_test(name="TestAC1Add", body="if Add(1, 2) != 3 { t.Fatal() }"):
    return f'package m\nimport "testing"\nfunc {name}(t *testing.T) {{ {body} }}\n'


def go_code(sign):
    return f"package m\nfunc Add(a, b int) int {{ return a {sign} b }}\n"


@pytest.fixture
def go(box, tmp_path_factory):
    box.env |= {"GOCACHE": str(tmp_path_factory.getbasetemp() / "go"), "GOFLAGS": "-vet=off", "CGO_ENABLED": "0"}
    old = go_test("TestOld", "if Add(1, 0) != 1 { t.Fatal() }")
    box.commit("Start", {"go.mod": "module m\n", "m.go": go_code("-"), "old_test.go": old})
    box.git("switch", "--quiet", "-c", CARD)


@needs("go")
@pytest.mark.parametrize(
    ("test", "command", "rules"),
    [
        ("package m\n", GO, GONE),
        (go_test("TestSum", ""), GO, GONE),
        (go_test("TestSum", "t.Skip(); if Add(1, 2) != 3 { t.Fatal() }"), GO, GONE),
        (go_test("TestSum"), (*GO, "-skip", "Sum"), GONE),
        (go_test("TestSum"), GO, set()),
        (go_test("TestSum"), (*GO, "-v"), set()),
        (go_test("TestSum"), (*GO, "-json"), set()),
        (go_test("TestRenamed"), GO, set()),
        (go_test("TestSum", "if Add(2, 2) != 4 { t.Fatal() }"), GO, set()),
    ],
)
def test_a_failure_of_plain_go_test_is_followed(box, go, test, command, rules):
    box.write("m_test.go", go_test("TestSum"))
    record(box, *GO)
    box.write("m.go", go_code("+"))
    box.write("m_test.go", test)
    box.run("record", CARD, "--ac", 1, "--replace", "--", *command)
    assert box.attest().rules == rules


@needs("go")
@pytest.mark.parametrize(
    ("command", "rules"),
    [
        (("go", "test"), UNUSABLE),
        ((*GO, "-skip", "AC1"), UNUSABLE),
        ((*GO, "-list", "AC1"), UNUSABLE),
        (("sh", "-c", "go test -run Old ./... | tee"), UNUSABLE),
        (("env", "NO_DB=1", *GO, "-v"), UNUSABLE),
        (GO, set()),
        ((*GO, "-v"), set()),
        ((*GO, "-skip", "AC1/slow|Old"), set()),
        ((*GO, "-run", "Old/x|(AC1|AC2)"), set()),
        (("sh", "-c", "cd sub && go test -cover"), set()),
        (("sh", "-c", "go test -list . ./... && go test -run Old && go test ./sub"), set()),
    ],
)
def test_a_criterions_go_test_must_have_been_reached(box, go, command, rules):
    main = 'func TestMain(m *testing.M) { if os.Getenv("NO_DB") != "" { os.Exit(0) }; os.Exit(m.Run()) }\n'
    box.write("sub/m.go", go_code("+"))
    box.write("sub/m_test.go", go_test())
    box.write("sub/main_test.go", f'package m\nimport ("os"; "testing")\n{main}')
    assert record(box, *command) == 0
    assert box.attest().rules == rules


@needs("cargo")
@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("cargo test --no-run", UNUSABLE),
        ("cargo test -- --list", UNUSABLE),
        ("cargo test --no-run && cargo test", set()),
    ],
)
def test_building_a_rust_test_does_not_run_it(box, line, rules):
    box.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    box.write(".gitignore", "/target\nCargo.lock\n")
    box.write("Cargo.toml", '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n')
    box.write("src/lib.rs", "pub fn add(a: i32) -> i32 { a + 1 }\n#[test] fn ac1_add() { assert_eq!(add(1), 2); }\n")
    assert record(box, "sh", "-c", line) == 0
    assert box.attest().rules == rules


@pytest.mark.parametrize("options", [(), ("-v",)])
@pytest.mark.parametrize(
    ("name", "body", "rules"),
    [("add", "pass", GONE), ("other", "self.assertTrue(abs(1))", GONE), ("add", "self.assertEqual(abs(3), 3)", set())],
)
def test_a_failure_of_unittest_is_followed(box, options, name, body, rules):
    source = "import unittest\nclass T(unittest.TestCase):\n    def test_{}(self):\n        {}\n"
    box.write("test_m.py", source.format("add", "self.assertEqual(abs(1), 3)"))
    record(box, *UNITTEST, *options)
    box.write("test_m.py", source.format(name, body))
    record(box, *UNITTEST, *options)
    assert box.attest().rules == rules


@needs("node")
@pytest.mark.parametrize("reporter", ["tap", "spec"])
@pytest.mark.parametrize(("body", "rules"), [("", GONE), ("assert.equal(Number('3'), 3)", set())])
def test_a_failure_of_node_is_followed(box, reporter, body, rules):
    head = "const { describe, it } = require('node:test'), assert = require('assert')\n"
    for each in ("assert.equal(Number('1'), 3)", body):
        box.write("m.test.js", f"{head}describe('sum', () => {{ it('adds', () => {{ {each} }}) }})\n")
        record(box, "node", "--test", f"--test-reporter={reporter}")
    assert box.attest().rules == rules


@needs("node")
@pytest.mark.parametrize("reporter", ["tap", "spec", "junit"])
@pytest.mark.parametrize(
    ("source", "rules"),
    [
        ("// TODO\n", UNUSABLE),
        ("const test = require('node:test')\nif (process.env.NO_SUCH) test('adds', () => f())\n", UNUSABLE),
        ("require('assert').equal(Number('3'), 3)\n", set()),
        ("require('node:test')('adds', () => { require('assert').equal(Number('3'), 3) })\n", set()),
    ],
)
def test_a_file_without_tests_is_no_test_of_node(box, reporter, source, rules):
    box.write("m.test.js", source)
    box.write("test/helper.js", "const fs = require('fs')\nexports.read = (name) => fs.readFileSync(name)\n")
    record(box, "node", "--test", f"--test-reporter={reporter}")
    answer = box.attest()
    assert (answer.rules, answer.json["tests"]["passed"]) == (rules, 0 if rules else 1)


def test_doctest_fails_though_it_exits_with_0(box):
    for result, rules in ((1, {"evidence-failed"}), (2, set())):
        box.write("m.py", f'"""\n>>> 1 + 1\n{result}\n"""\nimport doctest\ndoctest.testmod()\n')
        record(box, sys.executable, "m.py")
        assert box.attest().rules == rules


@pytest.mark.parametrize(("skipped", "rules"), [("i == 2", set()), ("i", UNUSABLE)])
def test_a_test_with_a_skipped_subtest_passes_when_it_is_run_alone(box, skipped, rules):
    body = f"for i in (1, 2):\n   with self.subTest(i):\n    if {skipped}: self.skipTest('no')\n    assert abs(i) == i"
    tests = f" def test_ac1(self):\n  {body}\n def test_other(self):\n  with self.subTest(): assert abs(1)\n"
    box.write("test_m.py", f"import unittest\nclass T(unittest.TestCase):\n{tests}")
    for options, expected in (((), UNUSABLE), (("-v", "-k", "ac1"), rules)):
        box.run("record", CARD, "--", sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", *options)
        assert box.attest().rules == expected


@needs("node")
@pytest.mark.parametrize(
    ("rest", "rules"), [("", {"empty-proof"}), (", { timeout: 50 }", {"empty-proof"}), (", check", set())]
)
def test_a_test_of_node_with_no_body_proves_nothing(box, rest, rules):
    head = "const { it } = require('node:test'), check = () => require('assert').equal(Number('3'), 3)\n"
    box.write("m.test.js", f"{head}it('AC1 adds'{rest})\n")
    box.run("record", CARD, "--", "node", "--test", "--test-reporter=junit")
    assert box.attest().rules == rules
