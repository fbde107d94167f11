"""The results of single tests, from the lines that a runner prints for them. Only for a command with no report."""

import re

from proofbook.evidence.cases import CRITERION_NUMBER
from proofbook.evidence.terminal import plain_lines
from proofbook.model.tests import Case

_SKIP = r"skip(?:ped|ping)?|xfail(?:ed)?|expected fail(?:ure)?|ignored|pending|todo|disabled|omitted|not run"
_PASS = r"ok|x?pass(?:ed)?"
_WORD = rf"(?<!\w)(?:(?P<skip>{_SKIP})|{_PASS})(?![\w/]|\.\w|[:=] *\d+\b)"
# A result is told from a word of the test's name by its capitals, or by what stands before it.
_SETS_APART = rf"(?:^|[.:(\[*=|-]|{CRITERION_NUMBER}\w*) *$"
_PASS_SIGNS, _SKIP_SIGNS = "✓✔√", "○↓﹣✎↩✘"  # Playwright crosses a test that it expected to fail
_DOCSTRING = r"(?m)^(\w+ \([\w.]+\))\n(?!\w+ \([\w.]+\))(?=.* \.\.\. )"  # unittest puts the result after it
_GO_PARENT = r"(?m)^ *--- PASS: (\S+) .*\n(?= +--- \w+: \1/)"  # passes though all its subtests were skipped


def numbered_results(text: str) -> list[Case]:
    """A case for each line that has a criterion's number, and says passed or skipped. Its name is the line."""
    if not re.search("(?i)ac[-_ #]?[0-9]", text):
        return []
    log = re.sub(_GO_PARENT, "", re.sub(_DOCSTRING, r"\1 ", plain_lines(text)))
    # mocha and Playwright mark a skip with a dash, which elsewhere is a bullet.
    signs = _SKIP_SIGNS + "-" * bool(re.search(r"(?m)^ +\d+ (?:pending|skipped)$", log))
    lines = dict.fromkeys(" ".join(line.split()) for line in log.split("\n") if re.search(CRITERION_NUMBER, line))
    said = ((line, _says_skipped(line, signs)) for line in lines)
    return [Case(line, "skipped" if skipped else "passed") for line, skipped in said if skipped is not None]


def _says_skipped(line: str, signs: str) -> bool | None:
    """None if the line gives no result."""
    if re.search(r"(?i) # (?:skip|todo)", line) or (line[0] in signs and line[1:2] == " "):
        return True
    if line[0] in _PASS_SIGNS:
        return False
    result = re.sub(r"(?<=\w)\[[^\[\]]*\]", "", line.partition(" ... ")[2] or line)  # less a test's parameters
    for word in re.finditer(_WORD, result, re.IGNORECASE):
        if word[0].isupper() or re.search(_SETS_APART, result[: word.start()]):
            return bool(word["skip"])
    return None
