"""What the source says of whether a runner runs a test."""

import re
from typing import Literal

from proofbook.evidence.definitions.index import Definition
from proofbook.evidence.definitions.languages import GO, JAVA, PYTHON
from proofbook.evidence.definitions.outline import Unit, base_names
from proofbook.evidence.definitions.syntax import Syntax, arguments, dotted, marks

# `unfocused`: another test of its file has `.only`.
Running = Literal["runs", "may-skip", "must-fail", "unfocused", "unknown"]

_SAMPLES = r"(?:^|/)(?:testdata|_*fixtures?_*)/"
_EXPECTS_FAILURE = r"(?:^|\.)(?:fails|failing|expectedFailure)\b"
_MAY_EXPECT_FAILURE = r"(?:^|\.)xfail$|^test\.fail$"  # these take a condition
_SKIP_IF = r"(?i)(?:skip_?(?:if|unless)|runIf|importorskip|abled(?:If|On)\w*)\((?!\s*(?:true|false|\d)\b)"
_FINDS_TESTS = r"\w*main|run\w*|globals|locals|vars|dir|getmembers"
_WRAPPER = r"^\w+[a-z][A-Z]"  # such as `describeIf`, which a project writes itself


def running_of(test: Definition) -> Running:
    """`unknown` for a helper, a sample, and a test that only a condition, a loop or a call brings about."""
    file, unit = test.file, test.unit
    if not _is_collected(test) or file.flow.guards(unit.syntax):
        return "unknown"
    focus = file.skipping.focused_elsewhere(unit)
    skips = [each for each in file.skipping.of_test(unit) if each not in focus]
    if any(_expects_failure(each) and not file.flow.guards(each) for each in skips):
        return "must-fail"
    is_wrapped = any(each.syntax.kind == "call" and re.search(_WRAPPER, dotted(each.syntax)) for each in unit.chain)
    if skips or is_wrapped or not unit.body or _uses_skipping_helper(test):
        return "may-skip"
    return "unfocused" if focus else "runs"


def skips_on_a_condition(test: Definition) -> bool:
    """As one that is for another platform does."""
    file = test.file
    skips = file.skipping.of_test(test.unit)
    return bool(skips) and all(file.flow.guards(each) or re.search(_SKIP_IF, each.source) for each in skips)


def is_called_by_its_file(test: Definition) -> bool:
    """Whether a Python file that is run as a script may call it: by name, or through something that finds tests."""
    outline = test.file.outline
    names, tests = {test.name, *test.groups}, {unit.name for unit in outline.units}
    for each in outline.root.walk(lambda each: each.kind != "import"):
        if each.kind == "name" and each.text in names and each.field != "name":
            return True
        if each.kind == "call" and not any(unit.syntax.holds(each) for unit in outline.tests):
            callee = dotted(each).rpartition(".")[2]
            is_in_main = any("__main__" in p.source for guard in test.file.flow.guards(each) for p in guard.parts)
            if re.fullmatch(_FINDS_TESTS, callee) or (is_in_main and callee not in (*tests, "print")):
                return True
    return False


def _uses_skipping_helper(test: Definition) -> bool:
    """A fixture or a function of its own file."""
    helpers = test.file.skipping.helpers
    return bool(helpers) and not helpers.isdisjoint(re.findall(r"\w+", test.unit.syntax.source))


def _is_collected(test: Definition) -> bool:
    outline, unit = test.file.outline, test.unit
    if not (outline.is_whole and re.search(outline.language.collected, test.path)) or re.search(_SAMPLES, test.path):
        return False
    if outline.language is PYTHON:
        return all(map(_is_test_class, unit.chain[:-1]))
    if outline.language is GO:
        return unit.names[0].startswith("Test")
    return outline.language is not JAVA or bool(marks(unit.syntax))


def _is_test_class(group: Unit) -> bool:
    return group.name.startswith("Test") or any("Test" in name for name in base_names(group))


def _expects_failure(skip: Syntax) -> bool:
    call = skip.parts[0] if skip.kind == "mark" and skip.parts else skip
    has_condition = any(each.kind != "pair" or each.parts[0].text == "condition" for each in arguments(call))
    name = dotted(call)
    return bool(re.search(_EXPECTS_FAILURE, name) or (re.search(_MAY_EXPECT_FAILURE, name) and not has_condition))
