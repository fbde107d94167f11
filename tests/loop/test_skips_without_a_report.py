"""With no report, a test that did not run proves nothing, and a failed one cannot be dropped quietly."""

import sys

import pytest

from harness import CARD
from proofbook.evidence.verbose import numbered_results

BOTH = ("--ac", 1, "--ac", 2)
SKIP = "@unittest.skip('later')"


@pytest.mark.parametrize(
    "text",
    [
        "test_ac2_pad (t.T.test_ac2_pad) ... skipped 'not OK yet'",
        "test_ac2_pad (t.T.test_ac2_pad)\r\nPadding: ok when stripped. ... expected failure",
        "t.py::test_ac2_pad[OK] \x1b[33mSKIPPED\x1b[0m (later)   [100%]",
        "[gw0] [ 50%] XFAIL t.py::test_ac2_pad",
        "--- PASS: TestAC2 (0.00s)\n    --- SKIP: TestAC2/pad (0.00s)",
        "test ac2_pad ... ignored, later",
        "ok 1 - AC2 pads # SKIP",
        "✔ AC2 pads (0.2ms) # TODO",
        "﹣ AC2 pads (0.1ms) # later",
        "  ○ skipped AC2 pads",
        "(skip) AC2 pads",
        "[  SKIPPED ] Till.Ac2Pads (0 ms)",
        "1/1 Test #3: ac2_pad ....***Skipped   0.00 sec",
        "    - AC2 pads\n  1 pending",
        "AC2 skipped",
    ],
)
def test_a_line_that_says_skipped_is_a_skip(text):
    assert [case.outcome for case in numbered_results(text)] == ["skipped"]


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("✓ AC2 status: pending", ["passed"]),
        ("ok 1 - AC2 (skipped rows)", ["passed"]),
        ("test_ac2_skipped (t.T.test_ac2_skipped)\nSkipped rows count ... ok", ["passed"]),
        ("todo/skip.py::test_ac2[SKIP] PASSED [ 50%]", ["passed"]),
        ("AC2 blank rows are skipped", []),
        ("AC2: skipped=0", []),
        ("- AC2 pads", []),
    ],
)
def test_a_word_of_a_name_is_no_skip(text, outcomes):
    assert [case.outcome for case in numbered_results(text)] == outcomes


def unittest(box, mark, body, *words, options=()):
    source = f"import unittest\nclass T(unittest.TestCase):\n def test_ac1(self): pass\n {mark}\n"
    box.write("test_u.py", f'{source} def test_ac2(self):\n  "Declines."\n  {body}\n')
    # `box.run` would take unittest's traceback for a crash.
    box.start("record", CARD, *BOTH, *options, "--", sys.executable, "-B", "-m", "unittest", *words).communicate()


@pytest.mark.slow
@pytest.mark.parametrize("mark", [SKIP, "@unittest.expectedFailure"])
def test_a_command_does_not_prove_a_criterion_whose_test_it_shows_as_skipped(box, mark):
    box.card()
    unittest(box, mark, "self.fail()", "-v")
    box.commit_all(f"{CARD}: work")
    assert box.clone().attest().statuses == box.attest().statuses == ["pass-with-evidence", "claimed"]
    assert box.ask("audit", CARD).code == 1
    unittest(box, "", "pass", "-v")
    assert box.attest().code == 0


@pytest.mark.slow
@pytest.mark.parametrize("text", ["test_ac2_a SKIPPED\ntest_ac2_b PASSED", "US-PAY-002:AC2 pads SKIPPED"])
def test_a_skip_beside_a_pass_or_of_another_card_does_no_harm(box, text):
    box.card()
    box.record(*BOTH, script=f"print({text!r})")
    assert box.attest().code == 0


@pytest.mark.slow
def test_replace_lifts_a_persons_finding_only_with_as_many_tests_and_names_the_command(box):
    box.card()
    unittest(box, "", "self.fail()")
    unittest(box, SKIP, "self.fail()")
    for number in range(2):
        unittest(box, SKIP, f"self.fail({number})", "test_u", options=["--replace"])
        named, fewer = box.attest().json["findings"]
        assert named["rule"] == fewer["rule"] == "test-removed"
        assert "test_ac2" in named["message"] and "-m unittest`" in fewer["message"]
    unittest(box, "", "self.assertTrue(unittest.main)", "test_u", options=["--replace"])
    assert box.attest().code == 0
    assert "-m unittest`" in box.run("share", CARD, "--format", "md", "-o", "-").out


@pytest.mark.slow
def test_replacing_the_command_of_another_criterion_forgets_no_failure(box):
    box.card()
    unittest(box, "", "self.fail()")
    box.record("--ac", 1, "--replace")
    unittest(box, SKIP, "self.fail()")
    assert "test-removed" in box.attest().rules
