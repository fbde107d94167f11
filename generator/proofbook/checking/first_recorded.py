"""Which card first recorded a test as its own. Git cannot tell that of uncommitted work, or in a shallow clone."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path

from proofbook.checking.citing import full_name
from proofbook.evidence.examine import examine
from proofbook.model.evidence import NamedTest
from proofbook.model.tests import Case
from proofbook.project.layout import Layout
from proofbook.sources.catalog import Catalog
from proofbook.store.card import every_recording


class FirstRecorded:
    """Every card's runs are read when it is first asked."""

    def __init__(self, layout: Layout, catalog: Catalog) -> None:
        self._layout, self._catalog = layout, catalog
        self._held: dict[Path, frozenset[str]] = {}

    def cards_of(self, case: Case) -> list[str]:
        """Several, if one run recorded it for them all."""
        found = sorted([*self._tests.get(case.name, ()), *self._tests.get(full_name(case), ())], key=lambda e: e[0])
        first = next((time for time, _, test, run in found if self._is_meant(case, test, run)), None)
        cards = (card for time, card, test, run in found if time == first and self._is_meant(case, test, run))
        return list(dict.fromkeys(cards))

    def of_others(self, card: str) -> list[Case]:
        """The tests that another card recorded first."""
        first = {(test.test, test.suite): owner for found in self._tests.values() for _, owner, test, _ in found[::-1]}
        others = (key for key, owner in first.items() if owner != card)
        return [Case(name.removeprefix(f"{suite}::"), "passed", suite) for name, suite in others]

    @cached_property
    def _tests(self) -> dict[str, Sequence[tuple[datetime, str, NamedTest, Path]]]:
        """A test's name as it was cited -> each card that recorded it, oldest first."""
        found = [(r, card.id, run) for card in self._catalog.cards for run, r in every_recording(self._layout, card)]
        tests = defaultdict(list)
        for recording, card, run in sorted(found, key=lambda entry: entry[0].started):
            for test in recording.named:
                tests[test.test].append((recording.started, card, test, run))
        return dict(tests)

    def _is_meant(self, case: Case, test: NamedTest, run: Path) -> bool:
        """Many files have a `test_ac1`. Version 1 noted no suite, so there only the report tells which was meant."""
        if test.suite or not case.suite:
            return test.suite == case.suite
        if (report := run / test.report) not in self._held:
            cases = examine(report, report.name).cases if report.is_file() else ()
            self._held[report] = frozenset(map(full_name, cases))
        return full_name(case) in self._held[report]
