"""What each part of the site is made from, as fingerprints that are far cheaper to take than the part is to make."""

import os
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import proofbook
from proofbook.git.history import refs_state
from proofbook.model.cards import Card
from proofbook.model.pages import Site
from proofbook.pipeline import cycles
from proofbook.pipeline.card.history import History
from proofbook.pipeline.context import Context
from proofbook.pipeline.safety.sensitive import may_be_sensitive
from proofbook.pipeline.site.cache import digest, state_of
from proofbook.pipeline.site.sitemap import SiteMap

STRAYS = ""  # among the facts, the key of the cycles of no known card


class Inputs:
    def __init__(self, context: Context, sitemap: SiteMap) -> None:
        self._context, self._layout, self._map = context, context.layout, sitemap

    def settings(self, site: Site) -> str:
        """What every page depends on. Run names are in local time, and the home folder is masked."""
        program = state_of([os.path.dirname(proofbook.__file__)])
        machine = (Path.home(), time.tzname, time.timezone)
        return digest(program, self._context.theme.fingerprint, self._context.policy, site, machine)

    def sources(self) -> str:
        """While this holds, the facts need not be read again."""
        activity = state_of(cycles.activity_files(self._layout))
        return digest(refs_state(self._context.repo), activity, sorted(self._context.catalog.ids))

    def facts(self, history: History) -> tuple[dict[str, str], bool]:
        """What git and the loop say of each card, and whether the loop says anything."""
        activity, unknown = history.activity.digests(), self._context.repo.unknown
        facts = {
            card.id.upper(): digest(
                history.commits(card), history.unmerged(card), activity.get(card.id.upper()), unknown
            )
            for card in self._context.catalog.cards
        }
        return facts | ({STRAYS: activity[STRAYS]} if STRAYS in activity else {}), bool(activity)

    def card(self, card: Card, facts: str) -> str:
        places = [*self._layout.run_parents(card.id, card.folder), *self._own_specs(card)]
        if self._has_old_tree:
            places.append(self._layout.verification(card.id))
        described = (card.title, card.epic, card.status_text, card.depends_on, card.estimate_minutes, card.rivals)
        return digest(state_of(places), described, facts, self._map.neighbours(card), self._shared_specs)

    def watched(self, names: Sequence[bytes]) -> str:
        paths = (self._layout.root / os.fsdecode(name) for name in names)
        return state_of(path for path in paths if path.is_file()) if names else ""

    def may_be_sensitive(self, card: Card, history: History) -> bool:
        """Whether its page could hold a picture or a transcript, or its folder one that git should not take."""
        return (
            may_be_sensitive(self._context, card)
            or show_pictures(self._own_specs(card))
            or history.activity.has_transcripts(card.id)
        )

    def _own_specs(self, card: Card) -> list[Path]:
        return list(takewhile(lambda path: path not in self._loose_files, card.spec_files))

    @cached_property
    def _loose_files(self) -> frozenset[Path]:
        return frozenset(self._context.catalog.loose_files)

    @cached_property
    def _shared_specs(self) -> str:
        """Specs outside card folders may tell of any card."""
        return state_of(self._context.catalog.loose_files)

    @cached_property
    def _has_old_tree(self) -> bool:
        return self._layout.verification("").is_dir()


def show_pictures(documents: Iterable[Path]) -> bool:
    return any(b"![" in path.read_bytes() for path in documents if path.is_file() and os.access(path, os.R_OK))
