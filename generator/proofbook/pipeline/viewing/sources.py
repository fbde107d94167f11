"""What the viewer serves: one trace, or the archive."""

import os
import re
from pathlib import Path

from proofbook.errors import ProofbookError
from proofbook.model.settings import Language
from proofbook.pipeline.context import Context
from proofbook.pipeline.site.sitemap import SiteMap
from proofbook.pipeline.tracing.export import trace_pages
from proofbook.pipeline.tracing.style import FRONT, Style
from proofbook.render.live import Ballot
from proofbook.traces.loose import confined

_CARD_PAGE = re.compile(r"cards/([^/]+)\.html")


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

    def __init__(self, context: Context, language: Language | None, *, loopback: bool) -> None:
        self._layout, self._language, self._loopback = context.layout, language, loopback
        # What others may be shown never shares a folder with what only this machine may.
        name = f"view-{context.language}-{'local' if loopback else 'shared'}"
        self._out = (context.layout.cache / name).resolve()
        self._build(context)

    def get(self, name: str) -> tuple[str | Path | None, Ballot | None]:
        path = confined(self._out, self._out / name)
        if path is None or path != self._out / name or any(part.startswith(".") for part in name.split("/")):
            return None, None
        if path.suffix != ".html":
            return (path if os.path.isfile(path) else None), None
        context = Context(self._layout, self._language)
        # Before the build: should a run be sealed in between, the form names the older one and is refused.
        ballot = _ballot(context, found[1]) if (found := _CARD_PAGE.fullmatch(name)) else None
        self._build(context)
        return (path.read_text(encoding="utf-8") if os.path.isfile(path) else None), ballot

    def decide(self, card: str, run: str, *, approved: bool, note: str) -> str:
        """Sign off, and give the name of the card's page."""
        from proofbook.pipeline.signoff import decide

        context = Context(self._layout, self._language)
        decided = decide(context, card, "approved" if approved else "rejected", "human", note, run=run)
        if decided.sign_off is None:
            problem = f"{card} is refused as it stands now, and cannot be approved"
            raise ProofbookError("CARD_REFUSED", problem, "Its page says what is wrong.")
        return SiteMap.card_href(decided.standing.card.id)

    def _build(self, context: Context) -> None:
        from proofbook.pipeline.build import build_for_viewing

        self.style = Style.of(context)
        build_for_viewing(context, self._out, loopback=self._loopback)


def _ballot(context: Context, card: str) -> Ballot | None:
    from proofbook.pipeline.card.standing import standing_of

    try:
        now, _ = standing_of(context, card)
    except (ProofbookError, OSError):
        return None  # the card's page says what is wrong
    if now.run is None or now.run.kind != "sealed" or now.judgement is None:
        return None
    return Ballot(now.card.id, now.run.name, may_approve=now.judgement.verdict != "refused")
