"""The functions whose results a test checks, and whether test code has put a double in their place."""

import builtins
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import blake2b
from posixpath import basename, dirname

from proofbook.evidence.definitions.bindings import is_variable, module_in, root_name
from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.difference import support
from proofbook.evidence.definitions.index import Definition, DefinitionIndex
from proofbook.evidence.definitions.languages import GO, PYTHON, is_test_file
from proofbook.evidence.definitions.outline import Unit
from proofbook.evidence.definitions.rebinding import replacements
from proofbook.evidence.definitions.renames import module_of
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, dotted, name_of

_TOOLS = r"pytest|unittest|mock(?:er)?|(?:Magic|Async)?Mock|jest|vi|sinon|t|expect|assert\w*|require|reflect|errors"
_REPLACES = r"(?:^|\.)(?:patch|patch\.object|setattr|stub|replace|spyOn|method)$"
_GIVES_RESULT = r"mock(?:Return|Resolved|Rejected|Implementation)"

# Whom a patch is for: a test or group, the tests that name a fixture or helper, or with None all that can see it.
_User = Unit | str | None


@dataclass(frozen=True)
class _Subject:
    name: str
    double: Syntax | None  # what stands in its place


class Doubles:
    def __init__(self, index: DefinitionIndex) -> None:
        self._index, self._replacements = index, cache(_replacements)

    @property
    def set_by_conftest(self) -> set[str]:
        """The last names of all that the files of fixtures replace."""
        groups = (group for file in self._conftests for group in self._replacements(file).values())
        return {path.rpartition(".")[2] for group in groups for path, _ in group}.difference([""])

    def patched_for(self, test: Definition) -> set[str]:
        return {name for name, _ in self._patches(test)}

    def real(self, test: Definition) -> tuple[str, ...]:
        """A digest of the name of each subject that has no double."""
        found = self._subjects(test)
        names = {each.name for each in found} - {each.name for each in found if each.double}
        return tuple(sorted(map(_hashed, names)))

    def replacing(self, test: Definition, real: Collection[str]) -> Syntax | None:
        """What now stands in the place of one that was `real`."""
        found = self._subjects(test) if real else ()
        return next((each.double for each in found if each.double and _hashed(each.name) in real), None)

    def _subjects(self, test: Definition) -> list[_Subject]:
        """For each assertion, the first thing that it calls. Others give the input or the expected value."""
        file, found = test.file, []
        for check in file.of_test(test.unit):
            calls = (each for syntax in support([check], file) for each in syntax.walk() if each.kind == "call")
            for call in calls:
                root, path = root_name(call), _path_of(call, file)
                if double := self._stub(root, file):
                    found.append(_Subject(root.text, double))
                elif path and self._is_code(path[0], root, file):
                    double = self._patch(path, test)
                    found += [_Subject(name, double) for name in path]
                    break
        return found

    def _is_code(self, name: str, use: Syntax, file: Checks) -> bool:
        if re.fullmatch(_TOOLS, name):
            return False
        if use.language is GO:
            return not file.bindings.of(use)
        if use.language is PYTHON and file.bindings.modules.get(name, name) in sys.stdlib_module_names:
            return False
        return name in file.bindings.imported and not self._test_modules(name, file)

    def _test_modules(self, name: str, file: Checks) -> list[Checks]:
        """The files of test code that it is imported from."""
        module = file.bindings.modules.get(name)
        paths = (path for path in self._index.sources if module and module_of(path) == module and is_test_file(path))
        return [found for path in paths if (found := self._index.checks_of(path)) and name in _at_top(found)]

    def _stub(self, use: Syntax, file: Checks) -> Syntax | None:
        """Its definition in test code, if that uses nothing from outside."""
        places = [(file, file.bindings.of(use))]
        if not places[0][1]:
            places = [
                (each, each.bindings.in_scope(each.outline.root)[use.text])
                for each in self._test_modules(use.text, file)
            ]
        for home, bound in places:
            given = [each.statement for each in bound if each.kind == "value"]
            if given and not any(_is_from_outside(each, home) for part in support(given, home) for each in part.walk()):
                return given[-1]
        return None

    def _patch(self, path: list[str], test: Definition) -> Syntax | None:
        """Both the name and its owner must match: `requests.get` is not `api.get`."""
        file = test.file
        module = file.bindings.modules.get(path[0], "")
        owned = [module, *path]
        targets = {f"{module_of(test.path)}.{path[0]}", *(f"{a}.{b}" for a, b in zip(owned, path, strict=False))}
        if module:
            targets.add(f"{module}.*")
        patches = self._patches(test)
        return next((each for name, each in patches if ".".join(name.split(".")[-2:]) in targets), None)

    def _patches(self, test: Definition) -> Iterator[tuple[str, Syntax]]:
        conftests = (each for each in self._conftests if f"/{test.path}".startswith(_folder(each)))
        for by_user in filter(None, map(self._replacements, (test.file, *conftests))):
            names = (each.text.rpartition(".")[2] for each in test.unit.syntax.walk())
            users: list[_User] = [None, *test.unit.chain, *dict.fromkeys(filter(None, names))]
            yield from (each for user in users for each in by_user.get(user, ()))

    @cached_property
    def _conftests(self) -> list[Checks]:
        paths = (path for path in self._index.sources if basename(path) == "conftest.py")
        return list(filter(None, map(self._index.checks_of, paths)))


def _hashed(name: str) -> str:
    return blake2b(name.encode(), digest_size=4).hexdigest()


def _at_top(file: Checks) -> set[str]:
    return set(file.bindings.in_scope(file.outline.root))


def _folder(file: Checks) -> str:
    return f"/{dirname(file.outline.path)}/".replace("//", "/")


def _path_of(call: Syntax, file: Checks) -> list[str]:
    """`Cart.total`, also for `cart.total()` after `cart = Cart()`."""
    first, *rest = dotted(call).split(".")
    made = [each.value for each in file.bindings.of(root_name(call)) if each.kind == "value" and each.value]
    if rest and len(made) == 1 and made[0].kind == "call":
        return [*dotted(made[0]).split("."), *rest]
    return [first, *rest] if first else []


def _is_from_outside(use: Syntax, file: Checks) -> bool:
    if use.kind == "import":
        return True
    if not is_variable(use) or use.field in ("name", "left") or file.bindings.of(use):
        return False
    return not (re.fullmatch(_TOOLS, use.text) or (use.language is PYTHON and hasattr(builtins, use.text)))


def _replacements(file: Checks) -> dict[_User, list[tuple[str, Syntax]]]:
    """`module.*` stands for all of a module."""
    found = [(path, each) for path, each in replacements(file.bindings) if _keeps_nothing(path, each)]
    for each in file.outline.root.parts:
        is_mock = each.kind == "call" and dotted(each) in ("jest.mock", "vi.mock") and arguments(each)
        if is_mock and not re.search(r"Actual|Original|spy", each.source):
            found.append((f"{module_in(arguments(each)[0].source)}.*", each))
    by_user: dict[_User, list[tuple[str, Syntax]]] = {}
    for path, statement in found:
        by_user.setdefault(_user_of(statement, file), []).append((path, statement))
    return by_user


def _keeps_nothing(path: str, statement: Syntax) -> bool:
    """A spy, or a wrapper, still runs the code."""
    name, callee = path.rpartition(".")[2], dotted(statement)
    given = arguments(statement)[1:] if statement.kind == "call" else statement.parts[1:]
    names = {each.text for part in given for each in part.walk() if each.kind == "name"}
    if name in names or any(re.search("(?i)wraps|real|orig", each) for each in names):
        return False
    if callee.endswith(("spyOn", "method")) and statement.kind == "call":
        return len(given) > 1 or bool(statement.parent and re.search(_GIVES_RESULT, dotted(statement.parent)))
    return statement.kind == "assign" or re.search(_REPLACES, callee) is not None


def _user_of(statement: Syntax, file: Checks) -> _User:
    for outer in statement.ancestors():
        if unit := file.outline.unit_at.get(outer):
            return unit
        if outer.kind in FUNCTIONS and not (file.bindings.sets_up(outer) or name_of(outer).startswith("pytest_")):
            return name_of(outer)
    return None
