"""What one statement means to a runner, whatever stands round it."""

import re

from proofbook.evidence.definitions.bindings import root_name, sides
from proofbook.evidence.definitions.languages import GO, JAVA, KOTLIN, PYTHON
from proofbook.evidence.definitions.syntax import Syntax, arguments, dotted

_FAILS = r"(?:^|\.)(?:[fF]ail(?:Now)?|flunk|panic|unreachable)$|^(?:t|b|tb)\.(?:Error|Fatal)f?$"
# How many arguments an assertion compares. Text after them is a message.
_OPERANDS = (
    (1, r"(?i)(?:^|\.)(?:assert|refute|expect|ok|(?:assert|refute)?_?(?:is)?(?:not?)?(?:true|false|nil|none|null))$"),
    (1, r"^(?:assert|require)\.(?:No)?Errorf?$"),
    (2, r"(?i)(?:equals?f?|_eq|_ne|same|assert(?:not)?in|assertis(?:not|instance)?)$"),
)
_MESSAGE_KEYS = ("msg", "reason", "message", "because")


def compared_children(syntax: Syntax) -> list[Syntax]:
    """Its children, less the message that an assertion or a skip gives."""
    if syntax.kind == "assert":
        return syntax.parts[:1]
    call = syntax.parent
    if syntax.kind != "arguments" or not call:
        return syntax.children
    callee, given = dotted(call), syntax.parts
    if is_skip(call):
        return [each for each in given if not (_is_text(each) or _is_message(each))]
    if not re.search(syntax.language.asserts, callee):
        return syntax.children
    given = [each for each in given if not (each.kind == "pair" and each.parts[0].text == "msg")]
    count = next((count for count, pattern in _OPERANDS if re.search(pattern, callee)), len(given))
    count += syntax.language is GO
    # JUnit 4 puts the message first, so there the last text may be what is expected.
    is_unclear = syntax.language in (JAVA, KOTLIN) and any(map(_is_text, given[:1]))
    return given[:count] if len(given) > count and _is_text(given[count]) and not is_unclear else given


def only_fails(syntax: Syntax) -> bool:
    """Whether a statement fails the test outright. Its guards are then the assertion, and its arguments a message."""
    if syntax.kind == "throw":
        return "Assertion" in dotted(syntax)
    return syntax.kind == "call" and syntax.is_statement and re.search(_FAILS, dotted(syntax)) is not None


def fails_outright(check: Syntax) -> bool:
    return only_fails(check) or check.kind == "throw" or (check.kind == "assert" and check.parts[0].source == "False")


def is_skip(syntax: Syntax) -> bool:
    name = dotted(syntax)
    is_for_tests = name == "cfg" and [each.text for each in arguments(syntax)] == ["test"]
    return not is_for_tests and re.search(syntax.language.skips, name) is not None


def skips_its_scope(syntax: Syntax) -> bool:
    if syntax.kind == "assign" and syntax.language is PYTHON:
        target, value = sides(syntax)
        if target.text == "__test__":
            return syntax.source.endswith("False")
        givers = (value.parts if value.kind in ("list", "tuple") else [value]) if value else []
        return any(is_skip(each) and (target.text == "pytestmark" or "mark" not in dotted(each)) for each in givers)
    return syntax.kind in ("call", "name", "throw", "mark") and syntax.is_statement and is_skip(syntax)


def runs_subtest(call: Syntax) -> bool:
    return call.language is GO and re.search(GO.test_call, dotted(call)) is not None


def _is_text(syntax: Syntax) -> bool:
    return root_name(syntax).kind == "string" or syntax.kind == "template"


def _is_message(syntax: Syntax) -> bool:
    return syntax.kind == "pair" and syntax.parts[0].text in _MESSAGE_KEYS
