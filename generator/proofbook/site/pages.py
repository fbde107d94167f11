"""Makes the files of one card, one epic, or the front of the site."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking.listing import card_line, run_lines
from proofbook.checking.status import CardStatus
from proofbook.cycles.site_pages import cycle_files, ledger_files
from proofbook.errors import ProofbookError
from proofbook.evidence.examine import MOST_PICTURE_BYTES
from proofbook.evidence.pictures import publishable
from proofbook.model.activity import CycleLine
from proofbook.model.cards import Card, Document, Spec
from proofbook.model.evidence import Picture
from proofbook.model.pages import CardLine, CardPage, EpicLink, EpicPage, FrontPage, ReviewPage, Site
from proofbook.model.review import UNASKED, Clearance
from proofbook.render import site as render
from proofbook.render.markdown import picture_sources
from proofbook.render.theme import Theme
from proofbook.site.folder import PICTURES, digest_of
from proofbook.site.sitemap import SiteMap
from proofbook.steps import pages
from proofbook.steps.past import Past
from proofbook.steps.snapshot import Snapshot


class Made(Struct):
    files: dict[str, bytes] = {}
    watched: list[Path] = []
    cleared: Clearance | None = None  # if it has pictures or transcripts
    line: CardLine | None = None
    cycles: tuple[CycleLine, ...] = ()

    def add(self, texts: Mapping[str, str]) -> None:
        self.files.update({name: text.encode(errors="replace") for name, text in texts.items()})

    def add_pictures(self, pictures: Mapping[str, Picture]) -> dict[str, Picture]:
        """As files named by their content, which every page that shows one shares."""
        placed = {}
        for key, picture in pictures.items():
            href = f"{PICTURES}/{digest_of(picture.data)}.{picture.media_type.rpartition('/')[2]}"
            self.files[href] = picture.data
            placed[key] = replace(picture, data=b"", href=href)
        return placed


class PageMaker:
    def __init__(
        self, project: Snapshot, theme: Theme, site: Site, sitemap: SiteMap, decide: Callable[[], Clearance]
    ) -> None:
        self._project, self._theme, self._site, self._map, self._decide = project, theme, site, sitemap, decide
        self._masker = project.masker

    def card(self, status: CardStatus, past: Past, newest: ReviewPage | None = None) -> Made:
        """`newest` is the record of the review page for that status, where it is at hand."""
        try:
            return self._card(status, past, newest)
        except (ProofbookError, OSError) as error:
            return self._card(CardStatus(status.card, error=str(error)), past, None)

    def _card(self, status: CardStatus, past: Past, newest: ReviewPage | None) -> Made:
        card, spec, made = status.card, status.spec, Made()
        spec_pictures = self._pictures_of(spec.body, spec.path, made) if spec else {}
        if status.record and newest is None:
            cleared = pages.clearance_for(status.record, past.activity, self._decide)
            newest = pages.page_record(self._project, status, cleared, past.activity)
        if newest:
            made.cleared = made.cleared or (newest.clearance if newest.clearance != UNASKED else None)
            newest = replace(newest, pictures=made.add_pictures(newest.pictures), cuts=())
        depends_on, needed_by = self._map.neighbours(card)
        href = self._map.card_href(card.id)
        page = self._masker.clear(
            CardPage(
                card=card_line(status, past.history, href),
                epic_href=self._map.epic_href(card.epic),
                status_text=card.status_text,
                created=spec.created if spec else "",
                spec=spec.body if spec else "",
                spec_pictures=spec_pictures,
                ground=made.cleared.ground if made.cleared and spec_pictures else "",
                depends_on=depends_on,
                needed_by=needed_by,
                runs=run_lines(status),
                newest=newest,
            )
        )
        made.line = page.value.card
        made.add({href: render.card_page(self._theme, self._site, page, "../")})
        return self._with_cycles(made, past, card, spec)

    def stray_cycles(self, past: Past) -> Made:
        """Those of no known card."""
        return self._with_cycles(Made(), past, None, None)

    def _with_cycles(self, made: Made, past: Past, card: Card | None, spec: Spec | None) -> Made:
        shown = past.activity.has_transcripts(card.id if card else None) and self._may_show(made)
        cycles = past.activity.owned_cycles(card, spec, past.history.commits(card) if card else (), transcripts=shown)
        title = (spec and spec.title) or (card and card.title) or ""
        texts, made.cycles = cycle_files(cycles, card.id if card else "", title, self._site, self._theme, self._masker)
        made.add(texts)
        return made

    def _may_show(self, made: Made) -> bool:
        """For a part that has a picture or a transcript in hand."""
        made.cleared = self._decide()
        return made.cleared.allowed

    def epic(self, name: str, lines: Sequence[CardLine]) -> Made:
        catalog, made = self._project.catalog, Made()
        pictures: dict[str, Picture] = {}
        try:
            documents = catalog.documents(name)
        except (ProofbookError, OSError) as error:
            self._project.notices.warn(f"The documents of the epic {name} are left out: {error}")
            documents = (Document("", "", str(error)),)
        for document, path in zip(documents, catalog.document_files(name), strict=False):
            pictures |= self._pictures_of(document.body, path, made)
        href = self._map.epic_href(name)
        ground = made.cleared.ground if made.cleared and pictures else ""
        page = self._masker.clear(EpicPage(name, href, tuple(lines), documents, pictures, ground))
        made.add({href: render.epic_page(self._theme, self._site, page, "../")})
        return made

    def front(self, lines: Sequence[CardLine]) -> Made:
        epics = tuple(EpicLink(name, self._map.epic_href(name)) for name in self._map.epics)
        page = self._masker.clear(FrontPage(tuple(lines), epics))
        made = Made()
        made.add(render.front_files(self._theme, self._site, page))
        return made

    def ledger(self, lines: Sequence[CycleLine], hrefs: Mapping[str, str]) -> Made:
        made = Made()
        made.add(ledger_files(lines, hrefs, self._site, self._theme, self._masker))
        return made

    def scorecard(self) -> Made:
        from proofbook.cycles.scorecard import read_scorecard

        made = Made()
        page = self._masker.clear(read_scorecard(self._project.layout.scorecard))
        made.add({"scorecard.html": self._theme.render("cycles/scorecard.html", page, site=self._site)})
        return made

    def _pictures_of(self, markdown: str, path: Path, made: Made) -> dict[str, Picture]:
        """Those that a document shows, if they lie in the project."""
        layout, found = self._project.layout, {}
        for source in picture_sources(markdown):
            if "://" in source or source.startswith("data:") or "\0" in source or len(source) > 1000:
                continue
            file = Path(os.path.realpath(path.parent / source))
            if not any(file.is_relative_to(home.resolve()) for home in (layout.root, layout.data)):
                continue
            made.watched.append(file)
            readable = self._may_show(made) and os.path.isfile(file) and file.stat().st_size <= MOST_PICTURE_BYTES
            if readable and (picture := publishable(file.read_bytes())):
                found[source] = picture
        return made.add_pictures(found)
