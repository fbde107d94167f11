"""What the tests of one file assert."""

import re
from functools import cached_property

from proofbook.evidence.definitions.bindings import Bindings, sides
from proofbook.evidence.definitions.flow import Flow
from proofbook.evidence.definitions.languages import GO, KOTLIN, PYTHON, RUBY, RUST
from proofbook.evidence.definitions.outline import Outline, Unit
from proofbook.evidence.definitions.rebinding import rebindings
from proofbook.evidence.definitions.skips import Skips
from proofbook.evidence.definitions.statements import is_skip, only_fails
from proofbook.evidence.definitions.structs import Structs
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, dotted, marks, words

_PLAINLY_ASSERTS = r"(?i)assert|raises|warns|(?:^|\.)expect(?![a-z])"
_EXPECTS_ERROR = r"should_panic|ExpectedException|\bexpected(?:Exceptions)?\s*="
_NOISE = r"^(?:print|puts|console\.|t\.(?:Log|Helper|Parallel)|fmt\.Print|System\.out)"
_MOCKS = r"(?:^|\.)(?:patch|patch\.object|setattr|spyOn|stub|method)(?:\.mock\w+|\.returns)*$"


class Checks:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.bindings, self.flow = outline, Bindings(outline), Flow(outline)
        self.skipping, self.structs = Skips(self.bindings), Structs(outline.root)
        self._assertions: dict[Syntax, list[Syntax]] = {}

    def of_test(self, test: Unit) -> list[Syntax]:
        """Its assertions. A test with none checks that its calls do not fail."""
        if not test.body:
            return arguments(test.syntax)[1:]
        expected = [mark for mark in marks(test.syntax) if re.search(_EXPECTS_ERROR, mark.source)]
        return [*expected, *_printed_by(test), *(self.assertions(test.body) or self.calls(test.body))]

    def of_helper(self, function: Syntax) -> list[Syntax]:
        """Its decorators, what it asserts and what it gives back; or, if it does neither, its calls."""
        own = list(function.walk(lambda each: each.kind not in FUNCTIONS))[1:]
        results = [each for each in own if (each.kind == "exit" and each.parts) or each.kind in ("yield", "throw")]
        body = function.child("block") or function
        last = [each for each in body.parts[-1:] if each.is_statement and not each.child("block")]
        gives = any(each.kind != "throw" and each.parts for each in results)
        found = self.assertions(function) or ([] if gives else [*self.calls(function), *last])
        if function.language in (RUBY, RUST, KOTLIN):
            results += [each for each in body.parts[-1:] if each.is_statement]  # the last value is given back
        decorators = marks(function) if function.language is PYTHON else []
        return list(dict.fromkeys([*decorators, *found, *results]))

    def assertions(self, function: Syntax) -> list[Syntax]:
        if function not in self._assertions:
            self._assertions[function] = []  # a helper may call itself
            found: list[Syntax] = []
            for syntax in function.walk(lambda each: each.kind != "mark" and not (found and found[-1] is each)):
                if syntax is not function and self._is_assertion(syntax, function):
                    found.append(syntax)
            self._assertions[function] = found
        return self._assertions[function]

    def in_assertion(self, syntax: Syntax) -> bool:
        function = next((each for each in syntax.ancestors() if each.kind in FUNCTIONS), None)
        return function is not None and any(self._is_assertion(each, function) for each in syntax.ancestors())

    def calls(self, function: Syntax) -> list[Syntax]:
        """The calls that stand as statements, else those whose results are kept."""
        found = function.walk(lambda each: each.kind not in ("call", "mark", *FUNCTIONS) or self.flow.is_unit(each))
        made = [
            each
            for each in found
            if each.kind == "call" and not (self.flow.is_unit(each) or re.search(_NOISE, dotted(each)))
        ]
        return [each for each in made if each.is_statement] or made

    def tables(self, test: Unit) -> list[Syntax]:
        """The marks and calls that give it its cases."""
        found = []
        for unit in test.chain:
            callee = unit.syntax.parts[:1] if unit.syntax.kind == "call" else []
            for giver in (*marks(unit.syntax), *(each for each in callee if each.kind == "call")):
                if re.search(self.outline.language.rows, dotted(giver)):
                    found.append(giver)
        return found

    def provider(self, mark: Syntax) -> list[Syntax]:
        """The members of its class that a mark names."""
        group = next((each for each in mark.ancestors() if each.kind == "class"), None)
        members = self.bindings.in_scope(group) if group and mark.kind == "mark" else {}
        names = (each.text for given in arguments(mark) for each in given.walk())
        return [each.value for name in names for each in members.get(name, ()) if each.value]

    @cached_property
    def keys(self) -> frozenset[str]:
        """Every word in the file. A key that is none of them is a new column of a table."""
        return frozenset(words(self.outline.root.source))

    def skips(self, test: Unit) -> list[Syntax]:
        """All that marks it to be skipped or to fail, or that leaves it before its first assertion."""
        checks = self.of_test(test)
        last = max((check.start for check in checks), default=test.syntax.end)
        found = [each for each in self.skipping.of_test(test) if each.start <= last or not test.syntax.holds(each)]
        first = next((check for check in checks if check.kind not in ("mark", "output")), None)
        if not first:
            return found if test.body else [*found, test.syntax]
        exits = self.flow.exits_before(first)
        # In `if ok { return }; fail()`, leaving is how the test passes.
        if only_fails(first) and not self.flow.guards(first, next(e for e in first.ancestors() if e.kind in FUNCTIONS)):
            exits = [each for each in exits if each.parent is first.parent]
        return list(dict.fromkeys([*found, *exits]))

    @cached_property
    def rebound(self) -> dict[str, Syntax]:
        return rebindings(self.bindings)

    def mocks(self, test: Unit) -> set[str]:
        """The names that it replaces with a double."""
        calls = (each for each in test.syntax.walk() if each.kind == "call" and re.search(_MOCKS, dotted(each)))
        given = (each for call in calls for each in arguments(call)[:2] if each.kind == "string")
        return {each.text.rpartition(".")[2] for each in given}

    def _is_assertion(self, syntax: Syntax, function: Syntax) -> bool:
        language = syntax.language
        if syntax.kind == "assert":
            return True
        if syntax.kind == "await":
            return any(self._is_assertion(part, function) for part in syntax.parts)
        if syntax.kind == "throw":
            is_own = next(each for each in syntax.ancestors() if each.kind in FUNCTIONS) is function
            return is_own and bool(syntax.parts) and not is_skip(syntax) and bool(self.flow.guards(syntax, function))
        if syntax.kind == "with":
            heads = (sides(part)[1] or part if part.kind == "assign" else part for part in syntax.parts[:-1])
            return any(re.search(language.asserts, dotted(head)) for head in heads)
        if syntax.kind == "call" and not self.flow.is_unit(syntax):
            callee = dotted(syntax)
            if re.search(language.asserts, callee) and not is_skip(syntax):
                return syntax.is_statement or re.search(_PLAINLY_ASSERTS, callee) is not None
            return syntax.is_statement and self._calls_asserting_helper(syntax)
        is_phrase = syntax.kind in ("member", "infix", "binary", "binary_expression") and syntax.is_statement
        return is_phrase and re.search(language.asserts, dotted(syntax)) is not None

    def _calls_asserting_helper(self, call: Syntax) -> bool:
        helper = self.bindings.sole_value(call.parts[0])
        if helper:
            return helper.kind in FUNCTIONS and bool(self.assertions(helper))
        # A Go function that is handed the test can fail it.
        given = arguments(call)
        return call.language is GO and len(given) > 1 and given[0].text == "t" and given[-1].kind != "lambda"


def _printed_by(example: Unit) -> list[Syntax]:
    """A Go example says in a comment what it must print."""
    if example.syntax.language is not GO or not example.name.startswith("Example"):
        return []
    said = re.findall(r"(?is)//\s*(?:unordered )?output:.*", example.syntax.source)
    return [
        Syntax("output", example.syntax.node, GO, example.syntax).adopt([], " ".join(text.split())) for text in said
    ]
