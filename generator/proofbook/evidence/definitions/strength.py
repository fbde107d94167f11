"""How much can fail a test, in a form that can be stored and compared once its old source is gone."""

import re
from collections.abc import Collection, Iterator

from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.constants import TRUE, Constants, alternatives, given_along
from proofbook.evidence.definitions.flow import Guard
from proofbook.evidence.definitions.outline import Unit
from proofbook.evidence.definitions.rows import Rows
from proofbook.evidence.definitions.statements import only_fails
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, digest, dotted

_RUNS = "runs"  # stands for the errors of its calls, which fail a test that asserts nothing
_SWALLOWS = r"with$|rescue_modifier|callback (?:runCatching|catch_unwind)$"
_EXPECTS_ERROR = r"(?i)^(?!.*not).*(?:raise|throw|rejects|panics|assertFails)"


class Strength:
    """Of the tests of one file."""

    def __init__(self, file: Checks) -> None:
        self._file, self._rows = file, Rows(file)
        self._found: dict[Unit, list[tuple[str, Syntax]]] = {}

    def assertions(self, test: Unit) -> tuple[str, ...]:
        """A digest of each that can fail it, be it in a helper of the same file."""
        found = tuple(form for form, _ in self._of_test(test))
        calls = self._file.calls(test.body) if test.body else []
        return (*found, _RUNS) if found or not all(map(self._is_swallowed, calls)) else ()

    def comparisons(self, test: Unit, forms: Collection[str]) -> int:
        """Its assertions, each once for a row of its table, and those of other tests that have one of these forms.

        So the number does not fall when assertions are folded into a table, or moved to another test.
        """
        own = sum(len([*self._rows.round(each)]) or 1 for _, each in self._of_test(test))
        others = (form for other in self._file.outline.tests if other is not test for form, _ in self._of_test(other))
        return own + (_RUNS in self.assertions(test)) + sum(form in forms for form in others)

    def has_lost(self, test: Unit, assertions: Collection[str], comparisons: int) -> bool:
        """Given what it had. An assertion may be corrected, or give way to another."""
        if not self._expected_to_fail(test, assertions).isdisjoint(assertions):
            return True
        return len(self.assertions(test)) < len(assertions) and self.comparisons(test, assertions) < comparisons

    def _expected_to_fail(self, test: Unit, known: Collection[str]) -> set[str]:
        """The forms of what stands only inside a new `raises` or `toThrow`, which passes when that fails."""
        new = (each for form, each in self._of_test(test) if form not in known)
        heads = ((each, each.parts[:-1] if each.kind == "with" else [each]) for each in new)
        wrappers = (each for each, parts in heads if any(re.search(_EXPECTS_ERROR, dotted(part)) for part in parts))
        inside = (each for wrapper in wrappers for each in wrapper.walk() if each.is_statement)
        return set(map(_form, inside)).difference(self.assertions(test))

    def _of_test(self, test: Unit) -> list[tuple[str, Syntax]]:
        if test not in self._found:
            marks = [each for each in self._file.of_test(test) if each.kind in ("mark", "output")]
            found = [*marks, *(self._in_function(test.body, set()) if test.body else ())]
            self._found[test] = [(_form(each), each) for each in found]
        return self._found[test]

    def _in_function(self, function: Syntax, seen: set[Syntax]) -> Iterator[Syntax]:
        """A helper's assertions are given for its first call. A later call counts as one."""
        seen.add(function)
        file = self._file
        for each in file.assertions(function):
            helper = file.bindings.sole_value(each.parts[0]) if each.kind == "call" else None
            if self._is_swallowed(each):
                continue
            if helper and helper.kind in FUNCTIONS and helper not in seen and file.assertions(helper):
                yield from self._in_function(helper, seen)
            elif _fails_outright(each) or not (Constants(file.bindings).are([each]) or _is_always_true(each)):
                yield each

    def _is_swallowed(self, check: Syntax) -> bool:
        return any(self._swallows(guard, check) for guard in self._file.flow.guards(check)) or any(
            not self._file.assertions(handler) and not any(each.kind == "throw" for each in handler.walk())
            for handler in _handlers(check)
        )

    def _swallows(self, guard: Guard, check: Syntax) -> bool:
        if guard.label == "try":
            # `try { call(); fail() } catch …` is how some say that an error is expected.
            in_else = any(each.kind.startswith("else") and each.holds(check) for each in guard.holder.parts)
            return not (in_else or _fails_outright(check))
        if re.fullmatch(r"if\w* False", guard.label):
            return [part.source.strip("()").lower() for part in guard.parts] in (["false"], ["0"])
        return re.match(_SWALLOWS, guard.label) is not None


def _form(check: Syntax) -> str:
    return digest([check])[:8]


def _is_always_true(check: Syntax) -> bool:
    """As `assert f() or True` is."""
    given = check.parts[:1] if check.kind == "assert" else [*given_along(check)][:1]
    choices = [choice.source for each in given for choice in alternatives(each)]
    return len(choices) > 1 and any(choice in TRUE for choice in choices)


def _fails_outright(check: Syntax) -> bool:
    return only_fails(check) or check.kind == "throw" or (check.kind == "assert" and check.parts[0].source == "False")


def _handlers(check: Syntax) -> Iterator[Syntax]:
    """The functions that are handed its failure: a promise's `catch`, and in Go one that recovers."""
    for outer in (check.parts[0] if check.kind == "await" else check, *check.ancestors()):
        if outer.kind == "call" and dotted(outer).endswith(".catch"):
            yield from (each for each in arguments(outer) if each.kind in FUNCTIONS and not each.holds(check))
        elif outer.kind == "block":
            deferred = (each for each in outer.parts if each.kind == "defer_statement" and each.end <= check.start)
            functions = (each for statement in deferred for each in statement.walk() if each.kind in FUNCTIONS)
            yield from (each for each in functions if "recover()" in each.source)
