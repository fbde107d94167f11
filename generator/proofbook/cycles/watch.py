"""One cycle in the terminal: followed live, or explained."""

import re
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from proofbook.cycles import naming
from proofbook.cycles.cycle import Background, CycleReading
from proofbook.cycles.follow import Follower
from proofbook.cycles.runtime import Runtime, runtime_of
from proofbook.cycles.score import candidates
from proofbook.cycles.signals import Repeats
from proofbook.cycles.trails import SILENCE, Sorter, Trail
from proofbook.errors import ProofbookError
from proofbook.model.activity import Cycle, LowDimension, Signal
from proofbook.project.layout import Layout

POLL_SECONDS = 0.1
LOOK_BACK = 20  # cycles searched for a dimension that stays low

_PULL_REQUEST = r"https?://\S+/(pull|merge_requests)/\d+"
_DIFF_TABS = {"pull": "files", "merge_requests": "diffs"}
_FOLDER_NAME = re.compile(r"\w[\w.-]{0,200}")


class Links(Struct, frozen=True, rename="camel", omit_defaults=True):
    pull_request: str = ""  # its address, else its number
    diff: str = ""  # an address, else a git command
    review_page: str = ""  # from the project's root


class Frame(Struct, frozen=True):
    cycle: Cycle
    signals: tuple[Signal, ...]  # those that no earlier frame gave
    links: Links | None  # on the last frame


class Explanation(Struct, frozen=True):
    cycle: Cycle
    quiet_seconds: int | None
    candidates: tuple[LowDimension, ...]

    @property
    def state(self) -> str:
        if self.cycle.line.ended:
            return "ended"
        return "active" if self.quiet_seconds is not None and self.quiet_seconds * 1000 < SILENCE else "silent"


def watch(layout: Layout, warnings: list[str], name: str | None, *, once: bool, or_last: bool) -> Iterator[Frame]:
    """A first frame with all that is recorded, then one for each change until the cycle ends."""
    runtime = runtime_of(layout)
    with closing(Follower(runtime, _find(runtime, name))) as follower:
        reading = follower.poll()
        cycle = reading.cycle(Background(), transcripts=True)
        if cycle.line.ended and name is None:
            if not or_last:
                cure = f"The last one has ended; `proofbook watch {cycle.line.id}` replays it."
                raise ProofbookError("NO_RUNNING_CYCLE", "no running cycle", cure)
            warnings.append("no running cycle; this is the last one.")
        if once or cycle.line.ended:
            yield Frame(cycle, cycle.signals, _links(layout, runtime, reading, cycle))
            return
        shown = Repeats()
        yield Frame(cycle, tuple(filter(shown.fresh, cycle.signals)), None)
        while True:
            # One more look follows the end: the loop writes its closing event and its ledger row apart.
            last = cycle.line.ended
            time.sleep(POLL_SECONDS)
            previous, reading = reading, follower.poll()
            if reading is previous and not last:
                continue
            cycle = reading.cycle(Background(), transcripts=True)
            fresh = tuple(filter(shown.fresh, cycle.signals))
            if last:
                yield Frame(cycle, fresh, _links(layout, runtime, reading, cycle))
                return
            if fresh:
                yield Frame(cycle, fresh, None)


def explain(layout: Layout, warnings: list[str], name: str | None, *, scored: bool) -> Explanation:
    """`scored` also reads the cards, git and the cycles before this one."""
    runtime, now = runtime_of(layout), round(time.time() * 1000)
    wanted = _find(runtime, name)
    cycles = [wanted]
    if scored:
        times = naming.times(runtime)
        order = sorted(times, key=lambda cycle: (times[cycle], cycle))
        cycles = order[: order.index(wanted) + 1][-LOOK_BACK:] if wanted in times else cycles
    found = Sorter(cycles=cycles).read(runtime).trails
    readings = [CycleReading(runtime, found.get(cycle) or Trail(cycle)) for cycle in cycles]
    known = _backgrounds(layout, warnings, readings) if scored else {}
    *earlier, cycle = (r.cycle(known.get(r.card.upper(), Background()), transcripts=True, now=now) for r in readings)
    quiet = None if cycle.line.last_activity is None else max(now - cycle.line.last_activity, 0) // 1000
    return Explanation(cycle, quiet, candidates(each.line for each in (*earlier, cycle)))


def _find(runtime: Runtime, name: str | None) -> str:
    naming.require_stream(runtime)
    cycle = naming.latest(runtime) if name is None else naming.named(runtime, name)
    if cycle is None:
        cure = "None has started yet; try again once the loop is running."
        raise ProofbookError("NO_RUNNING_CYCLE", "no running cycle", cure)
    return cycle


def _backgrounds(layout: Layout, warnings: list[str], readings: list[CycleReading]) -> dict[str, Background]:
    from proofbook.cycles.activity import Backgrounds
    from proofbook.git.history import commits_by_card
    from proofbook.git.repo import Repo
    from proofbook.sources.catalog import Catalog

    catalog, repo = Catalog(layout), Repo(layout.root)
    reported: dict[str, list[str]] = {}
    for reading in readings:
        if reading.card:
            reported.setdefault(reading.card.upper(), []).extend(reading.commit_hashes)
    backlog = catalog.cards if layout.backlog.is_file() else ()
    cards = {card.id.upper(): card for card in backlog}
    commits = commits_by_card(repo, reported, {*cards, *reported}, reported)
    backgrounds, found = Backgrounds(repo), {}
    for name in reported:
        card = cards.get(name)
        try:
            spec = catalog.spec(card) if card else None
        except ProofbookError as error:
            warnings.append(str(error))
            spec = None
        found[name] = backgrounds.of(card, spec, commits[name])
    return found


def _links(layout: Layout, runtime: Runtime, reading: CycleReading, cycle: Cycle) -> Links:
    url, commits = cycle.pull_request_url, reading.commit_hashes
    if found := re.match(_PULL_REQUEST, url):
        diff = f"{found[0]}/{_DIFF_TABS[found[1]]}"
    elif len(commits) > 1:
        diff = f"git diff {commits[0][:9]}~ {commits[-1][:9]}"
    else:
        diff = f"git show {commits[0][:9]}" if commits else ""
    number = "" if cycle.pull_request is None else f"#{cycle.pull_request}"
    page = _review_page(layout, cycle.line.card, cycle.line.id)
    return Links(url or number, diff, runtime.shown(page) if page else "")


def _review_page(layout: Layout, card: str, cycle: str) -> Path | None:
    """The page of the cycle's own run, else the card's latest. Only the card's folder is looked at."""
    if not _FOLDER_NAME.fullmatch(card):
        return None
    folders = [*layout.features.glob(f"*/{card}"), layout.features / card, layout.root / "issues" / card / "evidence"]
    pages = [page for folder in folders for page in sorted(folder.glob(f"*/{card}-review.html"))]
    return max(reversed(pages), key=lambda p: (p.parent.name == cycle, p.parent.name == "latest"), default=None)
