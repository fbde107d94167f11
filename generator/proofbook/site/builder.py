"""Brings one site folder up to date, making only the parts whose inputs have changed."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.cards import Card, CardEntry
from proofbook.model.pages import CardLine, ReviewPage, Site
from proofbook.model.review import UNASKED, Clearance
from proofbook.site.cache import SiteCache, SitePart, read_cache, write_cache
from proofbook.site.folder import SiteFile, SiteFolder
from proofbook.site.inputs import STRAYS, Inputs
from proofbook.site.sitemap import SiteMap
from proofbook.stamps import digest, state_of
from proofbook.steps.parallel import Progress, map_ahead, spread
from proofbook.steps.snapshot import Snapshot, theme_of

if TYPE_CHECKING:
    from proofbook.checking.status import CardStatus
    from proofbook.site.pages import Made, PageMaker
    from proofbook.steps.past import Past


def site_lock(project: Snapshot, out: Path) -> AbstractContextManager[None]:
    return files.locked(project.layout.cache, f"site-{digest(out)}")


class SiteBuilder:
    """Used once, while the folder's lock is held. `decide` is called only by a part that has a picture to show."""

    def __init__(
        self, project: Snapshot, out: Path, decide: Callable[[], Clearance], progress: Progress | None = None
    ) -> None:
        self._project, self._theme, self._decide, self._progress = project, project.theme, decide, progress
        is_default = out == project.layout.site.resolve()
        self._cache_file = project.layout.cache / f"site-{digest(out)}.json"
        self._cache = read_cache(self._cache_file)
        remembered = [part.outputs for part in self._cache.parts.values()]
        self._folder = SiteFolder(out, remembered, shared=not is_default)
        self._cards = project.catalog.listing
        self._map = SiteMap(self._cards)
        self._inputs = Inputs(project, self._map)
        self._site = self._cache.site
        self._old: dict[str, SitePart] = {}
        self.parts: dict[str, SitePart] = {}
        self.written: set[str] = set()
        self.errors: dict[str, str] = {}  # of what is no card

    @property
    def outputs(self) -> dict[str, SiteFile]:
        return {name: output for part in self.parts.values() for name, output in part.outputs.items()}

    @property
    def cleared(self) -> Clearance:
        return next((part.cleared for part in self.parts.values() if part.cleared), UNASKED)

    def whole(self) -> None:
        project, cache, inputs = self._project, self._cache, self._inputs
        cards = project.catalog.cards
        built = [card for card in cards if _key(card) in cache.parts]
        states = map_ahead(inputs.files_of, built)
        self._folder.prepare()
        everything = self._read_past(cards, whole=True) if (sources := inputs.sources()) != cache.sources else None
        facts, has_cycles = inputs.facts(everything) if everything else (cache.facts, cache.site.has_cycles)
        title = project.masker.mask(project.policy.title or project.layout.root.name)
        self._site = Site(title, has_cycles, self._has_scorecard())
        settings = inputs.settings(self._site, self._theme)
        self._old = cache.parts if settings == cache.settings and inputs.base_holds(cache.base) else {}

        def fingerprint(card: Card, state: str = "") -> str:
            return inputs.card(card, state or inputs.files_of(card), facts.get(card.id.upper(), ""))

        for card, state in zip(built, states, strict=True):
            self._keep(_key(card), fingerprint(card, state))
        if stale := [card for card in cards if _key(card) not in self.parts]:
            self._make_cards(stale, fingerprint, everything or self._read_past(stale))
        if STRAYS in facts:
            self._part(
                "strays", facts[STRAYS], lambda: self._maker.stray_cycles(everything or self._read_past((), whole=True))
            )
        for epic in self._map.epics:
            self._make_epic(epic)
        self._make_front()
        self._make_loop_pages()
        if any(self._old.get(key) is not part for key, part in self.parts.items()):
            from proofbook.steps.offer import offer_the_rest

            offer_the_rest(project, stale, everywhere=True)
        self._finish(SiteCache(settings, self._theme.language, self._site, sources, facts, base=inputs.base))

    def again(self) -> None:
        """All of it, in the language that the site has."""
        self._keep_language()
        self.whole()

    def _keep_language(self) -> None:
        if self._cache.language != self._theme.language:
            self._theme = theme_of(self._project.layout, self._cache.language)

    def one(self, status: "CardStatus", past: "Past", page: ReviewPage | None) -> None:
        """One card and the pages that list it, in the language that the site has."""
        cache, card = self._cache, status.card
        self._keep_language()
        known = all(_key(other) in cache.parts or other.id == card.id for other in self._cards)
        if not known or self._inputs.settings(self._site, self._theme) != cache.settings:
            # Without the other cards' lines the front page cannot be made, and it must not keep an old verdict.
            self.whole()
            return
        made = self._maker.card(status, past, page)
        if made.cleared and any(part.cleared not in (None, made.cleared) for part in cache.parts.values()):
            self.whole()  # the other cards' pictures must follow the new answer too
            return
        self._folder.prepare()
        self._old, self.parts = cache.parts, dict(cache.parts)
        self._part(_key(card), "", lambda: made)
        self._make_epic(card.epic)
        self._make_front()
        self._finish(cache)

    def lines(self, cards: Sequence[CardEntry]) -> list[CardLine]:
        return [line for card in cards if (line := self.parts[_key(card)].line)]

    def log_use(self, command: str) -> None:
        shown = sorted(part.line.id for part in self.parts.values() if part.cleared and part.line)
        self._project.gate.log_use(self.cleared, command, shown)

    def _finish(self, cache: SiteCache) -> None:
        self._folder.settle(self.outputs)
        files.sweep(self._cache_file)
        if (cache := replace(cache, parts=self.parts)) != self._cache:
            write_cache(self._cache_file, cache)

    def _has_scorecard(self) -> bool:
        if not (path := self._project.layout.scorecard).is_file():
            return False
        from proofbook.cycles.scorecard import read_scorecard

        try:
            read_scorecard(path)
        except ProofbookError as error:
            self.errors[path.name] = str(error)
        return path.name not in self.errors

    def _read_past(self, cards: Sequence[Card], *, whole: bool = False) -> "Past":
        from proofbook.steps.past import read_past

        return read_past(self._project, cards, whole=whole)

    @cached_property
    def _maker(self) -> "PageMaker":
        from proofbook.site.pages import PageMaker

        return PageMaker(self._project, self._theme, self._site, self._map, self._decide)

    def _keep(self, key: str, fingerprint: str) -> bool:
        """Take a part over from the last build, if nothing about it has changed."""
        part = self._old.get(key)
        if part is None or not fingerprint or part.fingerprint != fingerprint:
            return False
        if part.watched_state != self._inputs.watched(part.watched) or not self._folder.holds(part.outputs):
            return False
        if part.code and part.code != self._inputs.code:
            return False
        if part.cleared and part.cleared != self._decide():
            return False
        if part.offered is not None and part.offered != self._project.gate.decide().allowed:
            return False
        self.parts[key] = part
        return True

    def _make_cards(self, cards: Sequence[Card], fingerprint: Callable[[Card], str], past: "Past") -> None:
        from proofbook.steps.offer import offer_cards
        from proofbook.steps.survey import open_stores, statuses

        project, maker = self._project, self._maker

        def work(batch: Sequence[Card]) -> list[tuple[SitePart, list[str]]]:
            offer_cards(project, batch)
            # After the ignore files are written, and before anything else is read.
            prints = [fingerprint(card) for card in batch]
            done = []
            for status, known in zip(
                statuses(project, open_stores(project, batch), past.history, patches=True), prints, strict=True
            ):
                part, written = self._stored(known, maker.card(status, past))
                if project.offerer.pictured and status.card.folder.resolve() in project.offerer.pictured:
                    part = replace(part, offered=project.gate.decide().allowed)
                if status.record_hash and (status.outgrown or not status.merged):
                    part = replace(part, code=self._inputs.code)
                done.append((part, written))
            return done

        project.offerer.look_ahead()
        self._theme.load()  # while git answers, and once for the workers and for the pages that list the cards
        past.history.load()
        project.branch.load()
        project.offerer.load()
        with project.gate.shared_by_workers():
            made = spread(work, cards, project.notices.warnings, self._progress)
        for card, (part, written) in zip(cards, made, strict=True):
            self.parts[_key(card)] = part
            self.written.update(written)

    def _stored(self, fingerprint: str, made: "Made") -> tuple[SitePart, list[str]]:
        outputs, written = self._folder.put(made.files)
        watched = self._from_root(made.watched)
        state = self._inputs.watched(watched)
        return SitePart(fingerprint, outputs, watched, state, made.cleared, made.line, made.cycles), written

    def _from_root(self, paths: Iterable[str | Path]) -> tuple[bytes, ...]:
        return tuple(os.fsencode(os.path.relpath(path, self._project.layout.root)) for path in paths)

    def _part(self, key: str, fingerprint: str, make: Callable[[], "Made"]) -> None:
        if not self._keep(key, fingerprint):
            self.parts[key], written = self._stored(fingerprint, make())
            self.written.update(written)

    def _make_epic(self, epic: str) -> None:
        lines, documents = self.lines(self._map.epics[epic]), state_of(self._project.catalog.document_files(epic))
        self._part(f"epic:{epic}", digest(lines, documents), lambda: self._maker.epic(epic, lines))

    def _make_front(self) -> None:
        lines = self.lines(self._cards)
        self._part("front", digest(lines), lambda: self._maker.front(lines))

    def _make_loop_pages(self) -> None:
        if self._site.has_cycles:
            keys = [*map(_key, self._cards), "strays"]
            ledger = [line for key in keys if key in self.parts for line in self.parts[key].cycles]
            hrefs = {card.id: self._map.card_href(card.id) for card in self._cards}
            self._part("ledger", digest(ledger, hrefs), lambda: self._maker.ledger(ledger, hrefs))
        if self._site.has_scorecard:
            state = state_of([self._project.layout.scorecard])
            self._part("scorecard", state, lambda: self._maker.scorecard())


def _key(card: CardEntry) -> str:
    return f"card:{card.id}"
