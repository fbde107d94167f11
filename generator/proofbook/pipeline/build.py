"""Builds the site, making only the parts whose inputs have changed."""

import os
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

import proofbook
from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.git.history import refs_state
from proofbook.model.cards import Card
from proofbook.model.pages import Site
from proofbook.model.review import Clearance
from proofbook.pipeline import cycles, protect
from proofbook.pipeline.context import Context
from proofbook.pipeline.history import History
from proofbook.pipeline.parallel import Progress, spread
from proofbook.pipeline.sitecache import Cache, Part, digest, read_cache, state_of, write_cache
from proofbook.pipeline.sitefolder import MANIFEST, SiteFolder
from proofbook.pipeline.sitemap import SiteMap
from proofbook.project.index import write_index

if TYPE_CHECKING:
    from proofbook.pipeline.sitepages import Made, PageMaker


class BuildOptions(Struct, frozen=True):
    out: Path | None = None
    attest: bool = False
    gc: bool = False
    with_images: bool = False
    loopback: bool = False  # for this machine's own browser, which is shown pictures whoever can read the remote
    progress: Progress | None = None


class Built(Struct, frozen=True):
    site: Path
    written: int
    unchanged: int
    cards: int
    errors: dict[str, str]  # by card
    cleared: Clearance
    attested: dict[str, str] = {}  # card -> verdict, or `error`
    removed: int = 0  # runs


def build(context: Context, options: BuildOptions) -> Built:
    out = _checked(context, options)
    attested = {}
    if options.attest:
        from proofbook.pipeline.attest import attest_waiting

        attested = attest_waiting(context, options.progress)
    write_index(context.catalog)
    with files.locked(context.layout.cache, f"site-{digest(out)}"):
        builder = _Builder(context, options, out)
        built = builder.whole()
        protect.log_use(context, built.cleared, "build", builder.pictured())
    if options.gc:
        from proofbook.pipeline.gc import collect

        if removed := collect(context).removed:
            # Card pages list their runs.
            again = build(context, replace(options, attest=False, gc=False))
            written = min(built.written + again.written, again.written + again.unchanged)
            built = replace(
                again, written=written, unchanged=again.written + again.unchanged - written, removed=len(removed)
            )
    return replace(built, attested=attested)


def refresh(context: Context, card: Card, history: History) -> None:
    """As far as it can, update the index, and in the default site one card and the pages that list it."""
    out = context.layout.site.resolve()
    try:
        write_index(context.catalog)
        if (out / MANIFEST).exists() and card.id.upper() in context.catalog.ids:
            with files.locked(context.layout.cache, f"site-{digest(out)}"):
                _Builder(context, BuildOptions(), out).one(card, history)
    except (ProofbookError, OSError) as error:
        context.warnings.append(f"The index or the site could not be refreshed: {error}")


def _checked(context: Context, options: BuildOptions) -> Path:
    layout = context.layout
    out = (options.out or layout.site).resolve()
    sources = [folder.resolve() for folder in (layout.features, layout.runtime, layout.theme, layout.root / ".git")]
    if layout.data.resolve().is_relative_to(out) or any(map(out.is_relative_to, sources)):
        cure = "Give --out a folder of its own."
        raise ProofbookError("OUTPUT_OVERLAPS", "the site would lie among the project's own files", cure, path=out)
    return out


class _Builder:
    def __init__(self, context: Context, options: BuildOptions, out: Path) -> None:
        self._context, self._options = context, options
        self._is_default = out == context.layout.site.resolve()
        if self._is_default:
            files.self_ignoring(out)
        self._folder = SiteFolder(out, shared=not self._is_default)
        self._cache_file = context.layout.cache / f"site-{digest(out)}.json"
        self._cache = read_cache(self._cache_file)
        self._cards = context.catalog.cards
        self._map = SiteMap(self._cards)
        self._site, self._facts = self._cache.site, self._cache.facts
        self._cleared, self._withholding = protect.UNASKED, False
        self._old: dict[str, Part] = {}
        self._parts: dict[str, Part] = {}
        self._written: set[str] = set()

    def whole(self) -> Built:
        context, layout = self._context, self._context.layout
        everything = History(context, self._cards, whole=True)
        sources = digest(refs_state(context.repo), state_of(cycles.activity_files(layout)), sorted(context.catalog.ids))
        has_cycles = self._site.has_cycles
        if sources != self._cache.sources:
            self._facts, has_cycles = self._read_facts(everything)
        title = context.masker.mask(context.policy.title or layout.root.name)
        self._site = Site(title, has_cycles, cycles.scorecard_file(layout).is_file())
        settings = self._settings()
        self._old = self._cache.parts if settings == self._cache.settings else {}

        prints = {f"card:{card.id}": self._fingerprint(card) for card in self._cards}
        changed = [card for card in self._cards if not self._stands(f"card:{card.id}", prints[f"card:{card.id}"])]
        history = everything if sources != self._cache.sources else History(context, changed)
        if self._has_anything_to_protect(changed, history):
            self._decide()
        stale = [card for card in self._cards if not self._keep(f"card:{card.id}", prints[f"card:{card.id}"])]
        self._make_cards(
            stale, prints, history if history is everything or stale == changed else History(context, stale)
        )
        self._part(
            "strays", self._facts.get("", ""), lambda: self._maker.stray_cycles(everything), needed="" in self._facts
        )
        self._make_lists()

        outputs = {name: output for part in self._parts.values() for name, output in part.outputs.items()}
        self._folder.settle(outputs)
        cache = Cache(settings, context.language, self._site, sources, self._facts, self._parts)
        if cache != self._cache:
            write_cache(self._cache_file, cache)
        self._shield()
        lines = [part.line for part in self._parts.values() if part.line]
        errors = {line.id: line.problem for line in lines if line.attention == "error"}
        return Built(
            self._folder.path, len(self._written), len(outputs) - len(self._written), len(lines), errors, self._cleared
        )

    def one(self, card: Card, history: History) -> None:
        self._context = self._context.in_language(self._cache.language)
        listed = all(f"card:{other.id}" in self._cache.parts or other.id == card.id for other in self._cards)
        if not listed or self._settings() != self._cache.settings:
            # Without the other cards' lines the front page cannot be made, and it must not keep an old verdict.
            self.whole()
            return
        self._old, self._parts = self._cache.parts, dict(self._cache.parts)
        if self._is_sensitive(card, history) or self._has_pictures(self._context.catalog.document_files(card.epic)):
            self._decide()
        self._make_cards([card], {f"card:{card.id}": ""}, history)
        self._make_epic(card.epic)
        self._make_front()
        self._folder.settle({name: output for part in self._parts.values() for name, output in part.outputs.items()})
        write_cache(self._cache_file, replace(self._cache, parts=self._parts))

    def pictured(self) -> list[str]:
        return [part.line.id for part in self._parts.values() if part.line and part.pictured]

    def _settings(self) -> str:
        context = self._context
        program = state_of([os.path.dirname(proofbook.__file__)])
        machine = (str(Path.home()), time.tzname, time.timezone)
        return digest(program, context.theme.fingerprint, context.policy, self._site, machine)

    def _read_facts(self, history: History) -> tuple[dict[str, str], bool]:
        activity, unknown = history.activity.digests(), self._context.repo.unknown
        facts = {
            card.id.upper(): digest(
                history.commits(card), history.unmerged(card), activity.get(card.id.upper()), unknown
            )
            for card in self._cards
        }
        return facts | ({"": activity[""]} if "" in activity else {}), bool(activity)

    def _fingerprint(self, card: Card) -> str:
        layout = self._context.layout
        folders = [
            *layout.run_parents(card.id, card.folder),
            *([layout.verification(card.id)] if self._has_old_tree else ()),
        ]
        described = (card.title, card.epic, card.status_text, card.depends_on, card.estimate_minutes, card.rivals)
        around = (self._facts.get(card.id.upper()), self._map.neighbours(card), self._shared_specs)
        return digest(state_of([*folders, *self._own_specs(card)]), described, around)

    def _own_specs(self, card: Card) -> list[Path]:
        return list(takewhile(lambda path: path not in self._loose_files, card.spec_files))

    @cached_property
    def _loose_files(self) -> frozenset[Path]:
        return frozenset(self._context.catalog.loose_files)

    @cached_property
    def _has_old_tree(self) -> bool:
        return self._context.layout.verification("").is_dir()

    @cached_property
    def _shared_specs(self) -> str:
        """Specs outside card folders may tell of any card."""
        return state_of(self._context.catalog.loose_files)

    def _stands(self, key: str, fingerprint: str) -> bool:
        part = self._old.get(key)
        return part is not None and part.fingerprint == fingerprint

    def _keep(self, key: str, fingerprint: str) -> bool:
        """Take a part over from the last build, if nothing about it has changed."""
        if not self._stands(key, fingerprint):
            return False
        part = self._old[key]
        if part.sensitive and part.cleared != self._decision:
            return False
        if (part.watched and part.watched_state != self._watched_state(part.watched)) or not self._folder.holds(
            part.outputs
        ):
            return False
        self._parts[key] = part
        return True

    def _watched_state(self, names: Sequence[str]) -> str:
        return state_of(path for name in names if (path := self._context.layout.root / name).is_file())

    def _has_anything_to_protect(self, changed: Sequence[Card], history: History) -> bool:
        return (
            any(part.sensitive for part in self._old.values())
            or any(self._is_sensitive(card, history) for card in changed)
            or self._has_pictures(self._context.catalog.loose_files)
            or (history.is_whole and history.activity.has_transcripts(None))
        )

    def _is_sensitive(self, card: Card, history: History) -> bool:
        return (
            protect.may_be_sensitive(self._context, card)
            or self._has_pictures(self._own_specs(card))
            or history.activity.has_transcripts(card.id)
        )

    @staticmethod
    def _has_pictures(documents: Sequence[Path]) -> bool:
        return any(b"![" in path.read_bytes() for path in documents if path.is_file() and os.access(path, os.R_OK))

    def _decide(self) -> None:
        context, options = self._context, self._options
        if options.loopback:
            self._cleared = Clearance("unknown", "loopback")
        else:
            self._cleared = protect.clearance(context, flag=options.with_images, publishing=options.out is not None)
            self._withholding = not protect.clearance(context).allowed

    @property
    def _decision(self) -> str:
        return f"{self._cleared.visibility} {self._cleared.ground} {self._withholding}"

    @cached_property
    def _maker(self) -> "PageMaker":
        from proofbook.pipeline.sitepages import PageMaker

        return PageMaker(self._context, self._site, self._map, self._cleared)

    def _make_cards(self, cards: Sequence[Card], prints: dict[str, str], history: History) -> None:
        if not cards:
            return
        from proofbook.pipeline.standing import standings

        context, maker = self._context, self._maker

        def work(batch: Sequence[Card]) -> list[tuple[Part, list[str]]]:
            done = []
            for standing in standings(context, batch, history, patches=True):
                card = standing.card
                part, written = self._stored(prints[f"card:{card.id}"], maker.card(standing, history))
                if self._cleared != protect.UNASKED and (part.sensitive or protect.may_be_sensitive(context, card)):
                    hidden = (
                        filter(protect.is_sensitive, protect.card_files(context, card)) if self._withholding else ()
                    )
                    names = tuple(os.path.relpath(path, context.layout.root) for path in hidden)
                    part = replace(part, sensitive=True, cleared=self._decision, protected=names)
                done.append((part, written))
            return done

        history.loaded()
        for card, (part, written) in zip(cards, spread(work, cards, self._options.progress), strict=True):
            self._parts[f"card:{card.id}"] = part
            self._written.update(written)

    def _stored(self, fingerprint: str, made: "Made") -> tuple[Part, list[str]]:
        outputs, written = self._folder.put(made.files)
        watched = tuple(os.path.relpath(path, self._context.layout.root) for path in made.watched)
        part = Part(
            fingerprint,
            outputs,
            watched=watched,
            watched_state=self._watched_state(watched) if watched else "",
            sensitive=made.sensitive,
            pictured=made.sensitive,
            cleared=self._decision if made.sensitive else "",
            line=made.line,
            cycles=made.cycles,
        )
        return part, written

    def _part(self, key: str, fingerprint: str, make: Callable[[], "Made"], *, needed: bool = True) -> None:
        if needed and not self._keep(key, fingerprint):
            self._parts[key], written = self._stored(fingerprint, make())
            self._written.update(written)

    def _make_lists(self) -> None:
        for epic in self._map.epics:
            self._make_epic(epic)
        self._make_front()
        keys = [*(f"card:{card.id}" for card in self._cards), *(["strays"] if "strays" in self._parts else ())]
        ledger = [line for key in keys for line in self._parts[key].cycles]
        hrefs = {card.id: self._map.card_href(card.id) for card in self._cards}
        self._part(
            "ledger", digest(ledger, hrefs), lambda: self._maker.ledger(ledger, hrefs), needed=self._site.has_cycles
        )
        scorecard = state_of([cycles.scorecard_file(self._context.layout)])
        self._part("scorecard", scorecard, lambda: self._maker.scorecard(), needed=self._site.has_scorecard)

    def _make_epic(self, epic: str) -> None:
        lines = [line for card in self._map.epics[epic] if (line := self._parts[f"card:{card.id}"].line)]
        documents = state_of(self._context.catalog.document_files(epic))
        self._part(f"epic:{epic}", digest(lines, documents), lambda: self._maker.epic(epic, lines))

    def _make_front(self) -> None:
        lines = [line for card in self._cards if (line := self._parts[f"card:{card.id}"].line)]
        self._part("front", digest(lines), lambda: self._maker.front(lines))

    def _shield(self) -> None:
        root = self._context.layout.root
        if self._withholding:
            protect.shield(
                self._context, "the archive", [root / n for part in self._parts.values() for n in part.protected]
            )
        elif self._cleared.ground not in ("unasked", "loopback"):
            protect.release(self._context)
