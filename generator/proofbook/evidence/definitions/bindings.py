"""Where the names of a test file get their values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from proofbook.evidence.definitions.languages import GO, PYTHON, RUBY, is_test_file
from proofbook.evidence.definitions.outline import Outline
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, dotted, marks, name_of, words

_SCOPES = (*FUNCTIONS, "class", "file")
_SET_UP = r"(?i)^(?:async)?(?:test\.)?(?:set_?up|before|init|testinit|onetimesetup)"
_MODULE = r"""^from\s+[\w.]*?(\w+)\s+import|([\w-]+)(?:\.\w+)?['"]"""
_HANDLES = ("t", "b", "tb", "_")  # what a runner hands to a test; calls on it give no value


@dataclass(frozen=True, eq=False)
class Binding:
    # `value`: set whole; `row`: each of a loop's values; `parameter`; `change`: a part is set, or a method called
    kind: str
    statement: Syntax
    value: Syntax | None
    since: int  # the byte from which it holds
    slot: str = ""  # which of several targets or parameters it is
    columns: tuple[str, ...] = ()  # for a parameter that a table fills, all that it fills


class Bindings:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._scopes: dict[Syntax, dict[str, list[Binding]]] = {}
        self._found: dict[Syntax, list[Binding]] = {}

    @cached_property
    def _imports(self) -> list[str]:
        found = self.outline.root.walk(_may_import)
        return [each.source for each in found if each.kind == "import" or _is_required(each)]

    @cached_property
    def imported(self) -> frozenset[str]:
        return frozenset(words(" ".join(self._imports)))

    @cached_property
    def modules(self) -> dict[str, str]:
        """For each name that is imported from a module, the last part of that module's name."""
        return {name: module_in(statement) for name, statement in self.imports.items()}

    @cached_property
    def imports(self) -> dict[str, str]:
        """For each name that is imported from a module, the statement."""
        return {name: statement for statement in self._imports if module_in(statement) for name in words(statement)}

    @cached_property
    def aliases(self) -> frozenset[tuple[str, str]]:
        """Each imported name that the file calls by another, and that other."""
        imports = (each.source for each in self.outline.root.walk(_may_import) if each.kind == "import")
        return frozenset(re.findall(r"(\w+)\s+as\s+(\w+)", " ".join(imports)))

    def of(self, use: Syntax) -> list[Binding]:
        """All in this file that may have made the value which a name has where it is used, in order."""
        if use not in self._found:
            self._found[use] = self._reaching(use) if is_variable(use) else []
        return self._found[use]

    def sole_value(self, use: Syntax) -> Syntax | None:
        """What could be written in place of a name."""
        found = self.of(use)
        if len(found) == 1 and found[0].kind == "value" and not found[0].slot and _always_precedes(found[0], use):
            return found[0].value
        return None

    def in_scope(self, scope: Syntax) -> dict[str, list[Binding]]:
        if scope not in self._scopes:
            names: dict[str, list[Binding]] = defaultdict(list)
            self._scopes[scope] = names
            is_group = self._is_group(scope)
            for syntax in scope.walk(lambda each: each.kind not in _SCOPES):
                for name, binding in _bindings_in(syntax, scope):
                    names[_plain(name) if is_group else name].append(binding)
                if is_group and syntax is not scope and self.sets_up(syntax):
                    for name, binding in self._left_by(syntax):
                        names[name].append(binding)
        return self._scopes[scope]

    def sets_up(self, function: Syntax) -> bool:
        """Whether a function runs before each test of its group."""
        if function.kind == "lambda":
            call = next((each for each in function.ancestors() if each.kind != "arguments"), function)
            return call.kind == "call" and re.search(_SET_UP, dotted(call)) is not None
        if function.kind != "function":
            return False
        marked = marks(function)
        is_automatic = "constructor" in function.node.type or any("autouse" in mark.source for mark in marked)
        return is_automatic or any(re.search(_SET_UP, name) for name in (name_of(function), *map(dotted, marked)))

    def _left_by(self, set_up: Syntax) -> Iterator[tuple[str, Binding]]:
        for name, found in self.in_scope(set_up).items():
            is_own = any(each.statement.kind != "assign" and each.kind != "change" for each in found)
            if not is_own and (set_up.language not in (PYTHON, RUBY) or name[0] == "@" or name != _plain(name)):
                yield from ((_plain(name), binding) for binding in found)

    def _is_group(self, scope: Syntax) -> bool:
        unit = self.outline.unit_at.get(scope)
        return scope.kind in ("class", "file") or (unit is not None and not unit.is_test)

    def _reaching(self, use: Syntax) -> list[Binding]:
        found: list[Binding] = []
        name, takes_fixture = use.text, False
        for scope in self._scopes_round(use):
            if self._is_group(scope):
                is_hidden = scope.kind == "class" and use.language is PYTHON and name == _plain(name)
                if is_hidden and not takes_fixture and use.parent and _in_function_body(use):
                    continue
                if scope.kind == "file" and name != _plain(name):
                    break
                shared = [each for each in self.in_scope(scope).get(_plain(name), ()) if not _is_later(each, use)]
                found = [*shared, *found]
                if is_given(shared):
                    break
                continue
            for binding in reversed(self.in_scope(scope).get(name, ())):
                certain = _always_precedes(binding, use)
                if binding.since > use.start or (binding.statement.kind in ("declare", "loop") and not certain):
                    continue
                if binding.kind == "parameter" and not binding.slot:
                    takes_fixture = True
                    break
                found.insert(0, binding)
                if certain and binding.kind != "change":
                    return found
        return found if takes_fixture or is_given(found) else []

    def _scopes_round(self, use: Syntax) -> Iterator[Syntax]:
        for scope in use.ancestors():
            # What stands beside Rust's test modules is the code under test, not a helper.
            if scope.kind in _SCOPES and (scope.kind != "file" or is_test_file(self.outline.path)):
                yield scope
                if scope.kind == "class" and (group := self.outline.unit_at.get(scope)):
                    yield from (base.syntax for base in self.outline.bases(group))


def module_in(statement: str) -> str:
    found = re.search(_MODULE, statement)
    return found[1] or found[2] if found else ""


def is_variable(syntax: Syntax) -> bool:
    """Whether a name stands for a value, and is no member's or argument's name."""
    if syntax.kind != "name" or syntax.field == "property" or not syntax.parent:
        return False
    is_key = syntax.parent.kind == "pair" and syntax.parent.children[0] is syntax
    return not is_key or (syntax.language is PYTHON and syntax.field == "key")


def is_given(bindings: list[Binding]) -> bool:
    return any(each.kind != "change" for each in bindings)


def sides(statement: Syntax) -> tuple[Syntax, Syntax | None]:
    """The target and the value of an assignment or a loop."""
    parts = [part for part in statement.parts if part.kind not in ("mark", "block") and part.field != "body"]
    if alias := statement.at("alias"):
        return alias, parts[0]
    target = statement.at("left", "name", "pattern") or next(iter(parts), statement)
    value = statement.at("right", "value") or (parts[-1] if parts and parts[-1] is not target else None)
    return _unwrapped(target), value and _unwrapped(value)


def columns_of(mark: Syntax) -> tuple[str, ...]:
    """The parameters that pytest's `parametrize` fills."""
    given = arguments(mark.parts[0]) if dotted(mark).endswith("parametrize") else []
    names = (each.text for first in given[:1] for each in first.walk() if each.kind == "string")
    return tuple(re.findall(r"\w+", " ".join(names)))


def root_name(syntax: Syntax) -> Syntax:
    while syntax.parts:
        syntax = syntax.parts[0]
    return syntax


def _unwrapped(syntax: Syntax) -> Syntax:
    """Go has a list on each side of an assignment."""
    return syntax.parts[0] if syntax.language is GO and syntax.kind == "tuple" and len(syntax.parts) == 1 else syntax


def _plain(name: str) -> str:
    """`total`, for `self.total`."""
    return name.rpartition(".")[2]


def _may_import(syntax: Syntax) -> bool:
    return syntax.kind != "import" and re.search(rb"import|require\(|us(?:e|ing) ", syntax.node.text or b"") is not None


def _is_required(syntax: Syntax) -> bool:
    value = sides(syntax)[1] if syntax.kind == "declare" else None
    return value is not None and root_name(value).text in ("require", "import")


def _in_function_body(use: Syntax) -> bool:
    return next(each.kind for each in use.ancestors() if each.kind in ("mark", *_SCOPES)) in FUNCTIONS


def _is_later(binding: Binding, use: Syntax) -> bool:
    """`rate = rate + 1` does not read itself."""
    return binding.statement.kind in ("assign", "declare") and binding.statement.holds(use)


def _always_precedes(binding: Binding, use: Syntax) -> bool:
    if binding.kind in ("row", "parameter"):
        statement = binding.statement
        is_clause = statement.node.type == "for_in_clause" and statement.parent
        return ((is_clause and statement.parent) or statement).holds(use)
    for outer in binding.statement.ancestors():
        if outer.holds(use) or outer.kind in _SCOPES:
            return True
        if outer.kind not in ("block", "with"):
            return False
    return True


def _bindings_in(syntax: Syntax, scope: Syntax) -> Iterator[tuple[str, Binding]]:
    if syntax is scope:
        yield from _parameters(scope)
    elif syntax.kind in ("function", "class") and not syntax.at("receiver"):
        yield name_of(syntax), Binding("value", syntax, syntax, scope.start)
    elif syntax.kind in ("assign", "declare", "loop") and syntax.parts and not _is_required(syntax):
        yield from _assigned(syntax)
    elif syntax.kind == "call" and syntax.is_statement:
        callee, given = dotted(syntax), arguments(syntax)
        if syntax.language is RUBY and callee in ("let", "let!", "subject"):
            yield given[0].text if given else callee, Binding("value", syntax, syntax.child("lambda"), scope.start)
        elif syntax.parts[0].kind == "member" and not re.search(syntax.language.asserts, callee):
            owner = root_name(syntax)
            if owner.text not in _HANDLES:
                yield owner.text, Binding("change", syntax, syntax, syntax.end)
    elif syntax.node.type == "delete_statement":
        yield root_name(syntax).text, Binding("change", syntax, syntax, syntax.end)


def _assigned(statement: Syntax) -> Iterator[tuple[str, Binding]]:
    target, value = sides(statement)
    is_update = any(re.fullmatch(r"[^:]+=", child.text) for child in statement.children if child.kind == "token")
    is_pattern = target.kind in ("name", "tuple") or "pattern" in target.kind or target.kind.startswith("left")
    if statement.kind == "assign" and (is_update or not is_pattern):
        yield root_name(target).text, Binding("change", statement, statement, statement.end)
    elif is_pattern:
        kind, since = "value", statement.end
        if statement.kind == "loop":
            is_clause = statement.node.type == "for_in_clause" and statement.parent
            kind, since = "row", statement.parent.start if is_clause and statement.parent else (value or target).end
        for name, slot in _targets(target):
            yield name, Binding(kind, statement, value, since, slot)


def _targets(pattern: Syntax, slot: str = "") -> Iterator[tuple[str, str]]:
    """Each name in a pattern, and its position or key."""
    if pattern.kind == "name":
        yield pattern.text, slot
    elif pattern.kind == "object_pattern":
        for part in pattern.parts:
            yield from _targets(part.parts[-1] if part.kind == "pair" else part, f"{slot}.{root_name(part).text}")
    elif pattern.kind in ("tuple", "array_pattern") or "pattern" in pattern.kind or pattern.kind.startswith("left"):
        for n, part in enumerate(pattern.parts):
            yield from _targets(part, f"{slot}.{n}")
    elif pattern.parts and pattern.kind != "member":
        yield from _targets(pattern.parts[0], slot)


def _parameters(function: Syntax) -> Iterator[tuple[str, Binding]]:
    """pytest fills a parameter by its name: from a column of cases, or else from a fixture, which has no slot here."""
    tables: list[tuple[str, ...]] = []
    by_name = function.language is PYTHON and function.kind == "function"
    if by_name:
        marked = [mark for holder in (function, *function.ancestors()) for mark in marks(holder)]
        by_name = name_of(function).startswith("test") or any(dotted(mark).endswith("fixture") for mark in marked)
        tables = [columns_of(mark) for mark in marked]
    lists = [child for child in function.children if child.kind == "parameters"] if function.kind in FUNCTIONS else []
    for n, parameter in enumerate(part for each in lists for part in each.parts if part.kind != "mark"):
        for name, slot in _targets(parameter, str(n)):
            default = parameter.at("value", "right")
            columns = next((table for table in tables if name in table), ())
            place = name if columns else "" if by_name else slot
            yield name, Binding("parameter", function, default, 0, place, columns)
