"""A day's work with real pytest, vitest and jest, in a project that starts with `proofbook init`."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from harness import CARD

NEXT = "US-PAY-002"
MODULES = Path(__file__).parents[2] / "node_modules"
GOOD_IGNORES = "r.xml\n__pycache__/\n.pytest_cache/\nnode_modules\ncoverage/\n"


class Pytest:
    source, tests, broken = "refund.py", "test_refund.py", "test_broken.py"
    command = (sys.executable, "-m", "pytest", "--junitxml", "r.xml")
    head, bad_import = "import pytest\nfrom refund import AMOUNT\n", "import absent\n"
    another_option, retrying = "-q", ("--reruns", "1")
    flaky = "TRIES = []\ndef test_ac1_in_the_end():\n    TRIES.append(1)\n    assert len(TRIES) > 1\n"

    def code(self, amount):
        return f"AMOUNT = {amount}\n"

    def test(self, name, skip=False):
        return "@pytest.mark.skip\n" * skip + f"def test_{name.replace(' ', '_')}():\n    assert AMOUNT == 10\n"

    def prepare(self, box):
        pass


class Vitest:
    source, tests, broken = "refund.mjs", "refund.test.mjs", "broken.test.mjs"
    command = ("node", MODULES / "vitest/vitest.mjs", "run", "--globals")
    command += ("--reporter=default", "--slowTestThreshold=0", "--reporter=junit", "--outputFile=r.xml")
    head, bad_import = "import { AMOUNT } from './refund.mjs'\n", "import './absent.mjs'\n"
    another_option, retrying = "--silent", ("--retry=1",)
    flaky = "let tries = 0\ndescribe('refund', () => { test('ac1 in the end', () => expect(++tries).toBe(2)) })\n"

    def code(self, amount):
        return f"export const AMOUNT = {amount}\n"

    def test(self, name, skip=False):
        return f"describe('refund', () => {{ test{'.skip' * skip}('{name}', () => expect(AMOUNT).toBe(10)) }})\n"

    def prepare(self, box):
        if not (shutil.which("node") and self.command[1].exists()):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("npm install --no-save vitest@3 jest jest-junit")
        box.write("package.json", "{}")
        box.env["TMPDIR"] = str(box.base)


class Jest(Vitest):
    source, tests, broken = "refund.js", "refund.test.js", "broken.test.js"
    command = ("node", MODULES / "jest/bin/jest.js", "--coverage")
    command += ("--reporters=default", f"--reporters={MODULES / 'jest-junit'}")
    head, bad_import = "const { AMOUNT } = require('./refund')\n", "require('./absent')\n"
    retrying = ()
    flaky = "jest.retryTimes(1, { logErrorsBeforeRetry: true })\n" + Vitest.flaky

    def code(self, amount):
        return f"exports.AMOUNT = {amount}\n"

    def prepare(self, box):
        super().prepare(box)
        box.env["JEST_JUNIT_OUTPUT_NAME"] = "r.xml"


@pytest.fixture(params=[Pytest, Vitest, Jest])
def runner(request, box):
    runner = request.param()
    runner.prepare(box)
    shutil.rmtree(box.roll)
    assert box.run("init").code == 0
    box.card()
    box.write(runner.source, runner.code(10))
    return runner


def record(box, runner, *more, card=CARD):
    return box.run("record", card, "--junit", "r.xml", "--", *runner.command, *more)


def write_tests(box, runner, *tests):
    box.write(runner.tests, runner.head + "".join(tests))


def cited_cases(attested):
    record = json.loads(Path(attested.json["page"]).with_name("review.json").read_text())
    rulings = record["judgement"]["criteria"]
    return [[case for proof in ruling.get("proofs", ()) for case in proof.get("cases", ())] for ruling in rulings]


@pytest.mark.parametrize("ignores", ["", GOOD_IGNORES], ids=["nothing ignored", "good ignores"])
def test_a_whole_day_never_dead_ends(box, runner, ignores):
    box.write(".gitignore", ignores)
    first = [runner.test("ac1 full amount"), runner.test("ac2 only once")]
    write_tests(box, runner, *first)
    box.write(runner.source, runner.code(0))
    assert record(box, runner).code == 1
    assert box.attest().statuses == ["fail", "fail"]

    box.write(runner.source, runner.code(10))
    assert record(box, runner).code == 0
    box.commit_all(f"{CARD}: refund")
    box.write("README.md", "# Till\n")
    assert box.attest().json["findings"] == []
    box.commit_all("Describe the till")

    box.card(["A receipt is printed", "A receipt is kept"], card=NEXT)
    write_tests(box, runner, *first, runner.test("ac1 printed"))
    record(box, runner, card=NEXT)
    assert box.attest(card=NEXT).statuses[1] in ("missing", "needs-confirmation")
    write_tests(box, runner, *first, runner.test("ac1 printed"), runner.test("ac2 kept"))
    record(box, runner, card=NEXT)
    box.commit_all(f"{NEXT}: receipts")
    attested = box.attest(card=NEXT)
    assert (attested.code, list(map(len, cited_cases(attested)))) == (0, [1, 1])

    assert box.ask("audit", CARD).code == 0
    assert box.attest().rules == {"code-changed"}
    record(box, runner, runner.another_option)
    attested = box.attest()
    assert (attested.json["findings"], list(map(len, cited_cases(attested)))) == ([], [1, 1])


def test_a_file_that_cannot_be_imported_refuses_the_card_until_it_loads(box, runner):
    write_tests(box, runner, runner.test("ac1 full amount"), runner.test("ac2 only once"))
    record(box, runner)
    box.write(runner.broken, runner.bad_import)
    assert record(box, runner).code != 0
    assert "evidence-failed" in box.attest().rules
    box.write(runner.broken, runner.head + runner.test("loads"))
    record(box, runner)
    assert box.attest().code == 0


def test_a_skipped_test_proves_nothing(box, runner):
    write_tests(box, runner, runner.test("ac1 full amount"), runner.test("ac2 only once", skip=True))
    assert record(box, runner).code == 0
    assert box.attest().statuses == ["pass-with-evidence", "claimed"]


@pytest.mark.parametrize("runner", [Vitest, Jest], indirect=True)
def test_a_todo_proves_nothing(box, runner):
    slow = "test('ac1 full amount', () => new Promise(done => setTimeout(done, 20)))\n"
    write_tests(box, runner, slow, "test.todo('ac2 only once')\n")
    assert record(box, runner).code == 0
    assert box.attest().statuses == ["pass-with-evidence", "claimed"]


def test_a_pass_on_a_retry_shows_as_flaky(box, runner):
    write_tests(box, runner, runner.flaky, runner.test("ac2 only once"))
    assert record(box, runner, *runner.retrying).code == 0
    attested = box.attest()
    assert attested.code == 0
    assert [any(case.get("flaky") for case in cases) for cases in cited_cases(attested)] == [True, False]
    assert re.search(r">[^<{}]*flaky[^<{}]*<", attested.page, re.IGNORECASE)


@pytest.mark.parametrize("runner", [Pytest], indirect=True)
def test_a_property_names_a_criterion(box, runner):
    named = f"def test_full_amount(record_property):\n    record_property('criterion', '{CARD}:AC1')\n"
    write_tests(box, runner, named, runner.test("us pay 001 ac2 only once"))
    box.commit_all("Work that names no card")
    record(box, runner)
    assert box.attest().code == 0


def test_a_test_that_a_filter_leaves_out_or_that_must_fail_is_no_proof(box, runner):
    option, must_fail = {
        Pytest: ("-k", "@pytest.mark.xfail\ndef test_ac2_declined(): assert AMOUNT\n"),
        Vitest: ("-t", "test.fails('ac2 declined', () => expect(AMOUNT).toBe(2))\n"),
        Jest: ("-t", "test.failing('ac2 declined', () => expect(AMOUNT).toBe(2))\n"),
    }[type(runner)]
    write_tests(box, runner, runner.test("ac1 cash"), runner.test("ac1 card"), must_fail)
    box.run("record", CARD, "--ac", 1, "--junit", "r.xml", "--", *runner.command, option, "cash")
    assert box.attest().statuses[0] == "claimed"
    record(box, runner)
    assert box.attest().statuses == ["pass-with-evidence", "claimed"]
