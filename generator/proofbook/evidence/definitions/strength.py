"""How much can fail a test, in a form that can be stored and compared once its old source is gone."""

import re
from collections.abc import Collection, Iterator, Sequence
from math import prod

from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.conditions import conditions_of
from proofbook.evidence.definitions.constants import TRUE, Constants, alternatives, given_along
from proofbook.evidence.definitions.difference import support
from proofbook.evidence.definitions.emptiness import is_never_awaited
from proofbook.evidence.definitions.flow import Guard
from proofbook.evidence.definitions.outline import Unit
from proofbook.evidence.definitions.rows import Rows, literal
from proofbook.evidence.definitions.statements import fails_outright
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, digest, dotted
from proofbook.model.reach import Reach

_RUNS = "runs"  # stands for the errors of its calls, which fail a test that asserts nothing
_SWALLOWS = r"with$|rescue_modifier|callback (?:runCatching|catch_unwind)$"
_EXPECTS_ERROR = r"(?i)^(?!.*not).*(?:raise|throw|rejects|panics|assertFails)"

_Way = tuple[Syntax, ...]  # the calls of helpers that lead to an assertion, then the assertion


class Strength:
    """Of the tests of one file."""

    def __init__(self, file: Checks) -> None:
        self._file, self._rows = file, Rows(file)
        self._found: dict[Unit, list[tuple[str, _Way]]] = {}

    def assertions(self, test: Unit) -> tuple[str, ...]:
        """A digest of each that can fail it, be it in a helper of the same file."""
        if is_never_awaited(test, self._file):
            return ()
        found = tuple(form for form, _ in self._of_test(test))
        calls = self._file.calls(test.body) if test.body else []
        return (*found, _RUNS) if found or not all(map(self._is_swallowed, calls)) else ()

    def comparisons(self, test: Unit, forms: Collection[str]) -> int:
        """Its assertions, each once for a row of its table, and those of other tests that have one of these forms.

        So the number does not fall when assertions are folded into a table, or moved to another test.
        """
        own = sum(len([*self._rows.round(way[-1])]) or 1 for _, way in self._of_test(test))
        others = (form for other in self._file.outline.tests if other is not test for form, _ in self._of_test(other))
        return own + (_RUNS in self.assertions(test)) + sum(form in forms for form in others)

    def has_lost(self, test: Unit, assertions: Collection[str], comparisons: int) -> bool:
        """Given what it had. An assertion may be corrected, or give way to another."""
        if not self._expected_to_fail(test, assertions).isdisjoint(assertions):
            return True
        return len(self.assertions(test)) < len(assertions) and self.comparisons(test, assertions) < comparisons

    def reach(self, test: Unit, subjects: tuple[str, ...] = ()) -> Reach:
        rows = sum(filter(None, self._tables(test).values()))
        shared = rows and rows + self._rows_of_others(test, self.assertions(test))
        return Reach(self._conditions(test), rows, shared, subjects)

    def reaches_less(self, test: Unit, assertions: Sequence[str], was: Reach) -> bool:
        """Whether its assertions run for fewer rows than they did, or on more conditions."""
        return self._has_fewer_rows(test, assertions, was) or self._has_new_condition(test, assertions, was)

    def _has_fewer_rows(self, test: Unit, known: Collection[str], was: Reach) -> bool:
        """A row may become an assertion of its own, or go with its assertion to another test."""
        sizes = self._tables(test).values()
        if not was.rows or None in sizes:
            return False
        loose = (way[-1] for form, way in self._of_test(test) if not self._loops(way, test))
        rows = sum(filter(None, sizes)) + sum(
            self._cases_in(each) for each in loose if not sizes or _form(each) not in known
        )
        return rows < was.rows and rows + self._rows_of_others(test, known) < was.shared_rows

    def _cases_in(self, check: Syntax) -> int:
        """`assert all(f(n) for n in [1, 2])` holds its own table."""
        parts = (each for syntax in support([check], self._file) for each in syntax.walk())
        return max([1, *(len(each.parts) for each in parts if each.kind in ("list", "tuple"))])

    def _rows_of_others(self, test: Unit, forms: Collection[str]) -> int:
        others = (each for each in self._file.outline.tests if each is not test and each not in test.chain)
        return sum(size or 0 for each in others for size in self._tables(each, forms).values())

    def _tables(self, test: Unit, forms: Collection[str] | None = None) -> dict[tuple[Syntax, ...], int | None]:
        """How often each nest of loops runs its assertions, or those of these forms. None if that is computed."""
        found = {}
        for form, way in self._of_test(test):
            if (forms is None or form in forms) and (loops := self._loops(way, test)):
                sizes = [self._rows.size(loop.parts[0]) if loop.parts else None for loop in loops]
                known = [size for size in sizes if size is not None]
                found[tuple(loop.holder for loop in loops)] = prod(known) if known else None
        return found

    def _loops(self, way: _Way, test: Unit) -> list[Guard]:
        """A loop round the whole test makes cases that a report names one by one."""
        guards = (guard for step in way for guard in self._file.flow.guards(step))
        return [guard for guard in guards if guard.label == "rows" and not guard.holder.holds(test.syntax)]

    def _has_new_condition(self, test: Unit, known: Sequence[str], was: Reach) -> bool:
        """A new assertion may have one. An old one may not gain one, nor give way to a new one that has more."""
        before = list(zip(known, was.conditions, strict=False))
        now = list(zip(self.assertions(test), self._conditions(test), strict=False))

        def has_sunk(old: list[int], new: list[int]) -> bool:
            return any(
                sum(n <= depth for n in new) < sum(n <= depth for n in old)
                and sum(n > depth for n in new) > sum(n > depth for n in old)
                for depth in set(old)
            )

        return has_sunk([n for _, n in before], [n for _, n in now]) or any(
            has_sunk([n for each, n in before if each == form], [n for each, n in now if each == form])
            for form in set(known)
        )

    def _conditions(self, test: Unit) -> tuple[int, ...]:
        ways = [way for _, way in self._of_test(test)]
        steps = {step for way in ways for step in way}
        return tuple(sum(conditions_of(step, self._file, steps) for step in way) for way in ways)

    def _expected_to_fail(self, test: Unit, known: Collection[str]) -> set[str]:
        """The forms of what stands only inside a new `raises` or `toThrow`, which passes when that fails."""
        new = (way[-1] for form, way in self._of_test(test) if form not in known)
        heads = ((each, each.parts[:-1] if each.kind == "with" else [each]) for each in new)
        wrappers = (each for each, parts in heads if any(re.search(_EXPECTS_ERROR, dotted(part)) for part in parts))
        inside = (each for wrapper in wrappers for each in wrapper.walk() if each.is_statement)
        return set(map(_form, inside)).difference(self.assertions(test))

    def _of_test(self, test: Unit) -> list[tuple[str, _Way]]:
        if test not in self._found:
            marks = [(each,) for each in self._file.of_test(test) if each.kind in ("mark", "output")]
            found = [*marks, *(self._in_function(test.body, set()) if test.body else ())]
            self._found[test] = [(_form(way[-1]), way) for way in found]
        return self._found[test]

    def _in_function(self, function: Syntax, seen: set[Syntax]) -> Iterator[_Way]:
        """A helper's assertions are given for its first call. A later call counts as one."""
        seen.add(function)
        file = self._file
        for each in file.assertions(function):
            helper = file.bindings.sole_value(each.parts[0]) if each.kind == "call" else None
            if self._is_swallowed(each):
                continue
            if helper and helper.kind in FUNCTIONS and helper not in seen and file.assertions(helper):
                yield from ((each, *way) for way in self._in_function(helper, seen))
            elif fails_outright(each) or not (Constants(file.bindings).are([each]) or _is_always_true(each)):
                yield (each,)

    def _is_swallowed(self, check: Syntax) -> bool:
        return any(self._swallows(guard, check) for guard in self._file.flow.guards(check)) or any(
            not self._file.assertions(handler) and not any(each.kind == "throw" for each in handler.walk())
            for handler in _handlers(check)
        )

    def _swallows(self, guard: Guard, check: Syntax) -> bool:
        if guard.label == "try":
            # `try { call(); fail() } catch …` is how some say that an error is expected.
            in_else = any(each.kind.startswith("else") and each.holds(check) for each in guard.holder.parts)
            return not (in_else or fails_outright(check))
        if guard.label == "rows":
            # A list that has a name may be filled by a call.
            return any(each.kind in ("list", "tuple") and not each.parts for each in map(literal, guard.parts))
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


def _handlers(check: Syntax) -> Iterator[Syntax]:
    """The functions that are handed its failure: a promise's `catch`, and in Go one that recovers."""
    for outer in (check.parts[0] if check.kind == "await" else check, *check.ancestors()):
        if outer.kind == "call" and dotted(outer).endswith(".catch"):
            yield from (each for each in arguments(outer) if each.kind in FUNCTIONS and not each.holds(check))
        elif outer.kind == "block":
            deferred = (each for each in outer.parts if each.kind == "defer_statement" and each.end <= check.start)
            functions = (each for statement in deferred for each in statement.walk() if each.kind in FUNCTIONS)
            yield from (each for each in functions if "recover()" in each.source)
