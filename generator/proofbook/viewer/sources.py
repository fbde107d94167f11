"""What the viewer serves: one trace, or the archive."""

import os
from functools import partial
from pathlib import Path

from proofbook.commands.decide import DecisionRequest, decide
from proofbook.errors import ProofbookError
from proofbook.model.review import Clearance
from proofbook.project.layout import Layout
from proofbook.render.live import Ballot
from proofbook.site.builder import SiteBuilder, site_lock
from proofbook.site.sitemap import SiteMap
from proofbook.steps.snapshot import Snapshot, take_snapshot
from proofbook.steps.survey import look_up
from proofbook.traces.export import trace_pages
from proofbook.traces.loose import confined
from proofbook.traces.style import FRONT, Style


class Trace:
    def __init__(self, path: Path, style: Style) -> None:
        self.style = style
        kind, self._pages = trace_pages(path, style)
        # A broken source is refused before the server starts. Telling a Roller run has read its index already.
        if kind != "roller":
            self._pages.get(FRONT)

    def get(self, name: str) -> tuple[str | Path | None, Ballot | None]:
        return self._pages.get(name), None


class Archive:
    """The site, built in the cache and brought up to date before each page, so that no verdict is stale."""

    def __init__(self, layout: Layout, style: Style, *, loopback: bool) -> None:
        self.style, self._layout, self._loopback = style, layout, loopback
        # What others may be shown never shares a folder with what only this machine may.
        name = f"view-{style.theme.language}-{'local' if loopback else 'shared'}"
        self._out = (layout.cache / name).resolve()
        self._build(self._snapshot())

    def get(self, name: str) -> tuple[str | Path | None, Ballot | None]:
        path = confined(self._out, self._out / name)
        if path is None or path != self._out / name or any(part.startswith(".") for part in name.split("/")):
            return None, None
        if path.suffix != ".html":
            return (path if os.path.isfile(path) else None), None
        project = self._snapshot()
        # Before the build: should a run be sealed in between, the form names the older one and is refused.
        ballot = _ballot(project, name) if name.startswith("cards/") else None
        self._build(project)
        return (path.read_text(encoding="utf-8") if os.path.isfile(path) else None), ballot

    def decide(self, card: str, run: str, *, approved: bool, note: str) -> str:
        """Sign off, and give the name of the card's page."""
        request = DecisionRequest("approved" if approved else "rejected", "human", at_terminal=True, note=note)
        decided = decide(self._snapshot(), card, request, run)
        if decided.obstacle in ("needs-signature", "rejected-by-person"):
            cure = f"Run `proofbook approve {card} --sign`."
            raise ProofbookError("CARD_REFUSED", f"{card} needs the signature of a listed reviewer", cure)
        if decided.sign_off is None:
            problem = f"{card} is refused as it stands now, and cannot be approved"
            raise ProofbookError("CARD_REFUSED", problem, "Its page says what is wrong.")
        return SiteMap.card_href(decided.subject)

    def _snapshot(self) -> Snapshot:
        return take_snapshot(self._layout, [], self.style.theme.language)

    def _build(self, project: Snapshot) -> None:
        """This machine's own browser is shown pictures whoever can read the remote."""
        self.style = Style(project.masker, project.theme)
        on_loopback, published = (
            partial(Clearance, "unknown", "loopback"),
            partial(project.gate.decide, publishing=True),
        )
        with site_lock(project, self._out):
            (site := SiteBuilder(project, self._out, on_loopback if self._loopback else published)).whole()
        if site.written:
            site.log_use("view")


def _ballot(project: Snapshot, page: str) -> Ballot | None:
    card = next((card for card in project.catalog.cards if SiteMap.card_href(card.id) == page), None)
    try:
        now = look_up(project, card.id)[0] if card else None
    except (ProofbookError, OSError):
        return None  # the card's page says what is wrong
    if now is None or now.run is None or now.run.kind != "sealed" or now.judgement is None:
        return None
    may_approve = now.judgement.verdict != "refused" or now.judgement.awaits_person
    return Ballot(now.card.id, now.run.name, may_approve)
