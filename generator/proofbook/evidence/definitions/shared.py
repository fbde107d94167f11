"""Helpers, fixtures and constants that tests take from another file of test code."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from posixpath import basename, dirname

from proofbook.evidence.definitions.bindings import is_given, is_variable, root_name, sides
from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.compare import Comparison
from proofbook.evidence.definitions.difference import support, was_and_now
from proofbook.evidence.definitions.index import Definition
from proofbook.evidence.definitions.languages import CSHARP, GO, JAVA, KOTLIN, is_test_file
from proofbook.evidence.definitions.renames import Version, module_of
from proofbook.evidence.definitions.surroundings import Surroundings
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, digest, name_of, words

_Key = tuple[str, str]  # its class, if it has one, and its name
_OVERLOADS = (JAVA, KOTLIN, CSHARP)


@dataclass(frozen=True)
class EditedHelper:
    path: str
    owner: str
    asserts: bool
    has_only_grown: bool  # it is a table that has gained rows
    was: str
    now: str
    state: str


class SharedHelpers:
    """Each is compared as one in the test's own file is."""

    def __init__(self, before: Version, after: Version) -> None:
        self._before, self._after = before, after
        self._comparison = cache(lambda old, new: Comparison(old, new, before, after))
        self._defined: dict[Checks | None, dict[_Key, list[Syntax]]] = {None: {}}
        self.edited: dict[str, list[EditedHelper]] = defaultdict(list)
        for path, source in before.index.sources.items():
            if is_test_file(path) and source != after.index.sources.get(path) and (old := before.index.checks_of(path)):
                for name, helper in self._edited_in(old, after.index.checks_of(path)):
                    self.edited[name].append(helper)

    def used_by(self, test: Definition) -> EditedHelper | None:
        """One that asserts counts wherever the test names it. Any other must give a value to an assertion."""
        file, unit = test.file, test.unit
        if not (self.edited and file.keys & self.edited.keys()):
            return None
        checks = file.of_test(unit)
        loops = (guard for check in checks for guard in file.flow.guards(check) if guard.label == "rows")
        tables = [*file.tables(unit), *(part for loop in loops for part in loop.parts)]
        checked = {each for syntax in support([*checks, *tables], file) for each in syntax.walk()}
        renamed = {alias: name for name, alias in file.bindings.aliases}
        for use in (each for syntax in support([unit.syntax, *tables], file) for each in syntax.walk()):
            name = renamed.get(use.text, use.text).rpartition(".")[2] if use.kind == "name" else ""
            for helper in self.edited.get(name, ()):
                has_more_rows = helper.has_only_grown and any(table.holds(use) for table in tables)
                if (helper.asserts or use in checked) and not has_more_rows and _means(use, file, helper):
                    return helper
        return None

    def _edited_in(self, old: Checks, new: Checks | None) -> Iterator[tuple[str, EditedHelper]]:
        changed = None
        if new and not self._comparison(old, new).doubled:
            changed = Surroundings(old, None).changed_names(Surroundings(new, None))
        for key, values in self._definitions(old).items():
            is_suspect = changed is None or not changed.isdisjoint(key)
            for value in values if is_suspect else ():
                if helper := self._edit_of(key, value, old, new):
                    yield key[1], helper

    def _edit_of(self, key: _Key, value: Syntax, old: Checks, new: Checks | None) -> EditedHelper | None:
        """It may have been moved, to one file or several, or renamed."""
        was, now = self._definitions(old), self._definitions(new)
        if new and key in now:
            heirs = [(new, now[key])]
        else:
            moved = (file for file in self._after.spelling(key[1]) if is_test_file(file.outline.path))
            heirs = [(file, found) for file in moved if (found := self._gained(file, key))]
            heirs = heirs or [(new or old, [each for other in now if other not in was for each in now[other]])]
        for file, forms in heirs:
            comparison = self._comparison(old, file)
            try:
                is_kept = any(comparison.same(value, form) for form in forms)
                has_grown = not is_kept and any(comparison.has_rows(value, form) for form in forms)
            except RecursionError:
                self._comparison.cache_clear()  # it holds answers that were never finished
                is_kept, has_grown = any(digest([value]) == digest([form]) for form in forms), False
            if not is_kept:
                asserts = value.kind in FUNCTIONS and bool(old.assertions(value))
                shown, state = was_and_now(value, old, forms, file), digest(support(forms, file))
                return EditedHelper(old.outline.path, key[0], asserts, has_grown, *shown, state)
        return None

    def _gained(self, file: Checks, key: _Key) -> list[Syntax]:
        if key in self._definitions(self._before.index.checks_of(file.outline.path)):
            return []
        return [each for (_, name), found in self._definitions(file).items() if name == key[1] for each in found]

    def _definitions(self, file: Checks | None) -> dict[_Key, list[Syntax]]:
        if file and file not in self._defined:
            found: dict[_Key, list[Syntax]] = {}
            for key, value in _defined_in(file):
                found[key] = [*found.get(key, ()), value] if value.language in _OVERLOADS else [value]
            self._defined[file] = found
        return self._defined[file]


def _defined_in(file: Checks) -> Iterator[tuple[_Key, Syntax]]:
    """Outside its functions and tests, be it as `check = …`, `exports.check = …` or `{ check: () => … }`."""
    for syntax in file.outline.root.walk(lambda each: each.kind not in (*FUNCTIONS, "import", "call", "mark")):
        if syntax.kind == "function" and syntax not in file.outline.unit_at:
            name, value = name_of(syntax), syntax
        elif syntax.kind == "pair" and syntax.parts[-1].kind == "lambda":
            name, value = syntax.parts[0].text, syntax.parts[-1]
        elif syntax.kind in ("assign", "declare") and syntax.parts and (given := sides(syntax)[1]):
            name, value = "".join(re.findall(r"\w+$", sides(syntax)[0].source)), given
        else:
            continue
        receiver = syntax.at("receiver")
        classes = (name_of(each) for each in syntax.ancestors() if each.kind == "class")
        owner = re.findall(r"\w+", receiver.source)[-1] if receiver else next(classes, "")
        if name not in ("", "exports"):
            yield (owner, name), value


def _means(use: Syntax, file: Checks, helper: EditedHelper) -> bool:
    """Whether the file can see the helper, and gives the name no meaning of its own."""
    path, folder = file.outline.path, dirname(helper.path)
    if path == helper.path or is_given(file.bindings.of(use)):
        return False
    if helper.owner:
        return helper.owner in file.keys
    if not (is_variable(use) or root_name(use.parent or use).text in file.bindings.imported):
        return False
    if file.outline.language is GO:
        return dirname(path) == folder
    if basename(helper.path) == "conftest.py":
        return not folder or path.startswith(f"{folder}/")
    return words(module_of(helper.path)) <= file.keys
