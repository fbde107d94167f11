"""Looks up the source of single tests, reading as few files as will tell."""

from functools import cached_property

from proofbook.checking.citing import function_name
from proofbook.checking.owntests import OwnTests, is_go
from proofbook.evidence.definitions.emptiness import cannot_fail, hidden_by, is_never_awaited
from proofbook.evidence.definitions.index import DefinitionIndex, is_found_by_title
from proofbook.evidence.definitions.places import Places
from proofbook.model.tests import Case


class CitedTests:
    def __init__(self, tests: OwnTests) -> None:
        self._tests = tests
        self._indexes: dict[tuple[str, ...], DefinitionIndex] = {}

    def named_if_empty(self, case: Case) -> str:
        """With the reason, where the test's body does not show it. Nothing for a test that we cannot find."""
        name, changed = function_name(case), self._changed.candidates(case)
        if len(changed) == 1 and (hidden := hidden_by(changed[0])):
            return f"{name} (line {hidden.syntax.node.start_point[0] + 1}, hidden by a later test of that name)"
        # Most cited tests are the card's own and sound, which the files that it changed are enough to show.
        if not all(map(cannot_fail, changed)):
            return ""
        found = self._index_for(case).candidates(case)
        # A title that is all made up at run time fits any case, also one that another file defines.
        if not (found and all(each.name.strip("… ") and cannot_fail(each) for each in found)):
            return ""
        is_dropped = all(is_never_awaited(each.unit, each.file) for each in found)
        return f"{name} (async, in a class that is no IsolatedAsyncioTestCase)" if is_dropped else name

    def _index_for(self, case: Case) -> DefinitionIndex:
        place = self._places.stated(case)
        paths = place.paths if place else tuple(filter(is_found_by_title, self._paths))
        if is_go(case):
            # A report gives only the package, whose other files need no parsing.
            name = case.name.partition("/")[0].encode()
            paths = tuple(path for path, source in self._index(paths).sources.items() if name in source)
        return self._index(paths)

    def _index(self, paths: tuple[str, ...]) -> DefinitionIndex:
        if paths not in self._indexes:
            self._indexes[paths] = DefinitionIndex(self._tests.read(paths))
        return self._indexes[paths]

    @cached_property
    def _changed(self) -> DefinitionIndex:
        return self._index(self._tests.files(changed_only=True))

    @cached_property
    def _paths(self) -> tuple[str, ...]:
        return self._tests.files(changed_only=False)

    @cached_property
    def _places(self) -> Places:
        return Places(dict.fromkeys(self._paths, b""))
