"""What the other changed files say of a name: that it was renamed, or where a helper went."""

import re
from collections.abc import Mapping, Set
from posixpath import basename, dirname, splitext

from proofbook.evidence.definitions.bindings import Binding, module_in, root_name, sides
from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.go_modules import GoModules
from proofbook.evidence.definitions.index import DefinitionIndex
from proofbook.evidence.definitions.languages import is_test_file
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, dotted, words

_USES = ("pair", "call", "member", "mark", "import", "aliased_import", "import_specifier", "dotted_name")
_PACKAGES = ("index", "__init__")
_PASSES_ALL = r"(?:export|import)\s+\*|(?:\.\.\.|exports\s*=\s*)require\("


class Version:
    """The changed files as they were, or as they are."""

    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self.index, self.go = DefinitionIndex(sources), GoModules(sources)
        self._defined: dict[str, frozenset[str]] = {}
        self._defines: dict[str, bool] = {}

    def defines(self, name: str) -> bool:
        if name not in self._defines:
            self._defines[name] = any(name in self._defined_in(file) for file in self.spelling(name))
        return self._defines[name]

    def module_defines(self, module: str, name: str) -> bool | None:
        """None if no file here is that module. To pass on another module's name is not to define it."""
        files = self._files_of(module)
        return any(name in _defined_at_top(file) for file in files) if files else None

    def package_defines(self, folder: str, name: str) -> bool:
        return any(name in self._defined_in(f) for f in self.spelling(name) if dirname(f.outline.path) == folder)

    def origins(self, module: str, name: str) -> list[str]:
        """The module, and those from which it may pass the name on."""
        found = [module]
        for each in found:
            nodes = (node for file in self._files_of(each) for node in file.outline.root.node.children)
            for text in ((node.text or b"").decode(errors="replace") for node in nodes if "comment" not in node.type):
                if (name in words(text) or re.search(_PASSES_ALL, text)) and module_in(text) not in ("", *found):
                    found.append(module_in(text))
        return found

    def _files_of(self, module: str) -> list[Checks]:
        paths = (path for path in self.index.sources if module in (splitext(basename(path))[0], module_of(path)))
        return list(filter(None, map(self.index.checks_of, paths)))

    def helper(self, name: str) -> tuple[Checks, list[Binding]] | None:
        """The one file of test code that gives this name a value at its top level."""
        files = (file for file in self.spelling(name) if is_test_file(file.outline.path))
        found = [(file, bound) for file in files if (bound := file.bindings.in_scope(file.outline.root).get(name))]
        return found[0] if len(found) == 1 else None

    def doubles(self, modules: Set[str]) -> set[str]:
        """The names that test code in these modules defines."""
        paths = (path for path in self.index.sources if splitext(basename(path))[0] in modules and is_test_file(path))
        files = filter(None, map(self.index.checks_of, paths))
        return {name for file in files for name in file.bindings.in_scope(file.outline.root)}

    def spelling(self, name: str) -> list[Checks]:
        paths = (path for path, source in self.index.sources.items() if name.encode() in source)
        return [file for path in paths if (file := self.index.checks_of(path))]

    def _defined_in(self, file: Checks) -> frozenset[str]:
        path = file.outline.path
        if path not in self._defined:
            tests = {test.syntax for test in file.outline.tests}
            found = file.outline.root.walk(lambda each: each not in tests and each.kind != "import")
            self._defined[path] = frozenset(name for each in found for name in _declared_by(each))
        return self._defined[path]


def module_of(path: str) -> str:
    """The last part of the name by which a file is imported."""
    stem = splitext(basename(path))[0]
    return basename(dirname(path)) if stem in _PACKAGES else stem


def _defined_at_top(file: Checks) -> set[str]:
    found = file.outline.root.walk(lambda each: each.kind not in ("import", "class", *FUNCTIONS))
    return {name for each in found for name in _given_by(each)}


def _given_by(syntax: Syntax) -> list[str]:
    """The names to which a statement gives something other than what has that name elsewhere."""
    if syntax.kind == "export_specifier":
        return [part.text for part in syntax.parts[1:] if syntax.parts[0].text not in (part.text, "default")]
    if syntax.kind == "pair" and syntax.parts[1:]:
        is_exported = any(each.kind == "assign" and "exports" in sides(each)[0].source for each in syntax.ancestors())
        names, value = [syntax.parts[0].text] if is_exported else [], syntax.parts[-1]
    elif syntax.kind in ("assign", "declare") and syntax.parts and (given := sides(syntax)[1]):
        names, value = _declared_by(syntax), given
    else:
        return _declared_by(syntax)
    is_reference = value.kind in ("name", "member") or (dotted(value) == root_name(value).text == "require")
    source = dotted(value).rpartition(".")[2] if is_reference else ""
    return [name for name in names if source not in (name, "require", "default")]


def _declared_by(syntax: Syntax) -> list[str]:
    if syntax.kind in ("assign", "declare") and syntax.parts:
        return re.findall(r"\w+$", sides(syntax)[0].source)
    if syntax.kind == "parameters":
        return [part.text for part in syntax.parts]
    name = syntax.at("name") if syntax.kind not in _USES else None
    return [name.text] if name else []
