"""What each part of the site is made from, as fingerprints that are far cheaper to take than the part is to make."""

import os
import time
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import proofbook
from proofbook.cycles.runtime import activity_files
from proofbook.git.history import held_by, refs_state
from proofbook.model.cards import Card
from proofbook.model.pages import Site
from proofbook.render.theme import Theme
from proofbook.site.sitemap import SiteMap
from proofbook.stamps import digest, state_of
from proofbook.steps.snapshot import Snapshot

if TYPE_CHECKING:
    from proofbook.steps.past import Past

STRAYS = ""  # among the facts, the key of the cycles of no known card


class Inputs:
    def __init__(self, project: Snapshot, sitemap: SiteMap) -> None:
        self._project, self._layout, self._map = project, project.layout, sitemap

    def settings(self, site: Site, theme: Theme) -> str:
        """What every page depends on. Run names are in local time, and the home folder is masked."""
        program = state_of([os.path.dirname(proofbook.__file__)])
        machine = (Path.home(), time.tzname, time.timezone)
        # The project's ignore rules decide what git is offered of each card.
        rules = [
            path.read_bytes()
            for folder in (self._layout.root, self._layout.roll)
            if (path := folder / ".gitignore").is_file()
        ]
        return digest(rules, program, theme.fingerprint, self._project.policy, site, machine)

    def sources(self) -> str:
        """While this holds, the facts need not be read again."""
        activity = state_of(activity_files(self._layout))
        return digest(refs_state(self._project.repo), activity, sorted(self._project.catalog.ids))

    @property
    def base(self) -> str:
        base = self._project.base
        return base.found.tip if base.found else base.branch

    def base_holds(self, earlier: str) -> bool:
        """Whether all that was merged at an earlier build still is."""
        return earlier == self.base or bool(held_by(self._project.repo, self.base, [earlier]))

    @cached_property
    def code(self) -> str:
        """What the verdict of an unmerged card follows."""
        edits = self._project.tree.code(documents_count=True, by_products=()).edits
        return digest(self._project.repo.head, self.base, self._project.base.branch, sorted(edits.items()))

    def facts(self, past: "Past") -> tuple[dict[str, str], bool]:
        """What git and the loop say of each card, and whether the loop says anything."""
        history, activity, unknown = past.history, past.activity.digests(), self._project.repo.unknown
        facts = {
            card.id.upper(): digest(
                history.commits(card),
                len(history.here(card)),
                history.unmerged(card),
                activity.get(card.id.upper()),
                unknown,
            )
            for card in self._project.catalog.cards
        }
        return facts | ({STRAYS: activity[STRAYS]} if STRAYS in activity else {}), bool(activity)

    def files_of(self, card: Card) -> str:
        places = [*self._layout.run_parents(card.id, card.folder), *self._own_specs(card)]
        if self._has_old_tree:
            places.append(self._layout.verification(card.id))
        return state_of(places)

    def card(self, card: Card, files: str, facts: str) -> str:
        described = (card.title, card.epic, card.status_text, card.depends_on, card.estimate_minutes, card.rivals)
        branch = self._project.branch
        on_branch = branch.stamp, branch.earlier.state_of(card.id), branch.reviewers.kept.missing_from(card.folder)
        return digest(files, described, facts, on_branch, self._map.neighbours(card), self._shared_specs)

    def watched(self, names: Sequence[bytes]) -> str:
        paths = (self._layout.root / os.fsdecode(name) for name in names)
        return state_of(path for path in paths if path.is_file()) if names else ""

    def _own_specs(self, card: Card) -> list[Path]:
        return list(takewhile(lambda path: path not in self._loose_files, card.spec_files))

    @cached_property
    def _loose_files(self) -> frozenset[Path]:
        return frozenset(self._project.catalog.loose_files)

    @cached_property
    def _shared_specs(self) -> str:
        """Specs outside card folders may tell of any card."""
        return state_of(self._project.catalog.loose_files)

    @cached_property
    def _has_old_tree(self) -> bool:
        return self._layout.verification("").is_dir()
