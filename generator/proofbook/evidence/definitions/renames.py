"""What the other changed files say of a name: that it was renamed, or where a helper went."""

import re
from collections.abc import Mapping, Set
from posixpath import basename, splitext

from proofbook.evidence.definitions.bindings import Binding, sides
from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.index import DefinitionIndex
from proofbook.evidence.definitions.languages import is_test_file
from proofbook.evidence.definitions.syntax import Syntax

_USES = ("pair", "call", "member", "mark", "import", "aliased_import", "import_specifier", "dotted_name")


class Version:
    """The changed files as they were, or as they are."""

    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self.index = DefinitionIndex(sources)
        self._defined: dict[str, frozenset[str]] = {}
        self._defines: dict[str, bool] = {}

    def defines(self, name: str) -> bool:
        if name not in self._defines:
            self._defines[name] = any(name in self._defined_in(file) for file in self._spelling(name))
        return self._defines[name]

    def module_defines(self, module: str, name: str) -> bool | None:
        """None if no file here is that module."""
        paths = [path for path in self.index.sources if splitext(basename(path))[0] == module]
        files = filter(None, map(self.index.checks_of, paths))
        return any(name in self._defined_in(file) for file in files) if paths else None

    def helper(self, name: str) -> tuple[Checks, list[Binding]] | None:
        """The one file of test code that gives this name a value at its top level."""
        files = (file for file in self._spelling(name) if is_test_file(file.outline.path))
        found = [(file, bound) for file in files if (bound := file.bindings.in_scope(file.outline.root).get(name))]
        return found[0] if len(found) == 1 else None

    def doubles(self, modules: Set[str]) -> set[str]:
        """The names that test code in these modules defines."""
        paths = (path for path in self.index.sources if splitext(basename(path))[0] in modules and is_test_file(path))
        files = filter(None, map(self.index.checks_of, paths))
        return {name for file in files for name in file.bindings.in_scope(file.outline.root)}

    def _spelling(self, name: str) -> list[Checks]:
        paths = (path for path, source in self.index.sources.items() if name.encode() in source)
        return [file for path in paths if (file := self.index.checks_of(path))]

    def _defined_in(self, file: Checks) -> frozenset[str]:
        path = file.outline.path
        if path not in self._defined:
            tests = {test.syntax for test in file.outline.tests}
            found = file.outline.root.walk(lambda each: each not in tests and each.kind != "import")
            self._defined[path] = frozenset(name for each in found for name in _declared_by(each))
        return self._defined[path]


def _declared_by(syntax: Syntax) -> list[str]:
    if syntax.kind in ("assign", "declare") and syntax.parts:
        return re.findall(r"\w+$", sides(syntax)[0].source)
    if syntax.kind == "parameters":
        return [part.text for part in syntax.parts]
    name = syntax.at("name") if syntax.kind not in _USES else None
    return [name.text] if name else []
