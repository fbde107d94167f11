import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook.model.change import FileChange
from proofbook.model.evidence import Log
from proofbook.render.ansi import coloured, uncoloured
from proofbook.render.diff import file_diffs
from proofbook.render.excerpts import GAP, Excerpts
from proofbook.render.text import inert

NOISE = "collecting\n" * 40


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[31mred\x1b[0m <b>", "<i class=a1>red</i> &lt;b&gt;"),
        ("\x1b[32m.\x1b[0m\x1b[32m.\x1b[m", "<i class=a2>..</i>"),
        ("\x1b[1;91mnever closed", '<i class="a1 ab">never closed</i>'),
        ("\x1b[30;41m FAIL \x1b[49;39m", '<i class="a1 ab"> FAIL </i>'),
        ("\x1b[38;5;46ma\x1b[38;2;250;10;10mb\x1b[38:2::9:9:9mc", "<i class=a2>a</i><i class=a1>b</i>c"),
        ("\x1b[8mconcealed", "concealed"),
        ("\x1b[2K\x1b]8;;https://example.invalid\x1b\\link\x1b]8;;\x07\x1b(B", "link"),
    ],
)
def test_terminal_output_is_shown_as(text, expected):
    assert coloured(text) == expected


@given(st.lists(st.sampled_from([*"\x1b[]0138;:m<>&a\n", "\x1b[31m", "\x1b[0m", "\x1b[38;"])).map("".join))
def test_colouring_keeps_the_words_and_closes_its_tags(text):
    markup = str(coloured(text))
    assert markup.count("<i ") == markup.count("</i>")
    assert html.unescape(re.sub(r"<i [^>]*>|</i>", "", markup)) == uncoloured(text)


def test_control_and_bidi_characters_are_named_not_obeyed():
    assert inert("a\x1b\x08\u202eb\x9b\tc\r\nd\re") == "a␛␈‹U+202E›b‹U+009B›\tc\nd\ne"


def excerpt(text, criterion=1, summary="", failed=False):
    return uncoloured(Excerpts(Log(text)).pick(criterion, summary, failed)).split("\n")


@pytest.mark.parametrize(
    "line",
    [
        "\x1b[31mE   assert 1 == 2\x1b[0m",
        "FAILED tests/test_till.py::test_refund",
        "  ✕ refunds in full (3 ms)",
        "    Expected: 5",
        "not ok 3 - refund",
        "--- FAIL: TestRefund (0.00s)",
        "thread 'refund' panicked at src/lib.rs:4:5:",
        "error[E0308]: mismatched types",
        "TypeError: total is not a function",
    ],
)
def test_a_failed_log_shows_what_went_wrong_and_the_summary(line):
    lines = excerpt(f"{NOISE}{line}\n{NOISE}1 failed\ncleaning up\n", summary="1 failed", failed=True)
    assert lines == [uncoloured(line), GAP, "1 failed"]


def test_a_passing_log_shows_the_lines_that_name_the_criterion():
    log = f"{NOISE}test_ac1_full PASSED\ntest_ac12_twice PASSED\nmac1 ERROR handled\n{NOISE}2 passed\n"
    assert excerpt(log, summary="2 passed") == ["test_ac1_full PASSED", GAP, "2 passed"]


def test_a_log_without_a_summary_shows_its_end_in_lines_of_bounded_length():
    lines = excerpt(NOISE + "x" * 5000 + "\ndone\n")
    assert lines[-1] == "done" and lines[-2].endswith("…") and sum(map(len, lines)) < 400


def test_diff_lines_carry_their_old_and_new_numbers():
    patch = "@@ -9,2 +9,2 @@\n same\n-old\n+new\n\\ No newline at end of file\n@@ -0,0 +40 @@\n+later\n"
    [diff] = file_diffs([FileChange("till.py", "modified", patch=patch)], "file")
    numbered = [line[:3] for line in diff.lines if line[0] != "hunk"]
    assert numbered == [("", 9, 9), ("del", 10, ""), ("add", "", 10), ("add", "", 40)]


@pytest.mark.parametrize(
    ("path", "lines", "is_open"),
    [("till.py", 5, True), ("till.py", 500, False), ("package-lock.json", 5, False), ("web/dist/a.js", 5, False)],
)
def test_large_and_generated_files_are_folded(path, lines, is_open):
    [diff] = file_diffs([FileChange(path, "added", patch="@@ -0,0 +1 @@\n" + "+x\n" * lines)], "file")
    assert diff.open is is_open
