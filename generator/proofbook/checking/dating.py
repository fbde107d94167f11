"""Which code a supplied file is tied to: the code as it was when its results first appeared."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from proofbook import files
from proofbook.checking.code import Code
from proofbook.checking.file_times import state_when_saved
from proofbook.evidence import summaries
from proofbook.evidence.text import encoding_of
from proofbook.git.history import last_commit_before
from proofbook.git.repo import Repo
from proofbook.model.change import CodeState
from proofbook.model.evidence import Exhibit
from proofbook.store.card import CardStore
from proofbook.store.locate import Place
from proofbook.store.runs import Run, is_named_by_us
from proofbook.store.sightings import Sighting, read_sightings

# When a run started, as reports give it. A date elsewhere may be a test's own data.
_MOMENT = rb"""(?i)\b(?:timestamp|start(?:-?time)?|time)["']?[=:] ?["']\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"""
LARGEST_COMPARED = 64 * files.MB  # of a larger file, only an exact copy is recognised

_NO_RESULT = re.compile(r"<!--.*?(?:-->|\Z)|\A\s*<\?xml[^>]*>", re.DOTALL)


class Dating:
    def __init__(self, store: CardStore, home: Run | None, code: Code, repo: Repo) -> None:
        self._store, self._home, self._code, self._repo = store, home, code, repo

    def code_of(self, place: Place, exhibit: Exhibit) -> CodeState | None:
        run = place.run
        if place.sealed and place.sealed.sha256 == exhibit.sha256 and not (run and run.kind == "unsealed"):
            return place.sealed.code
        # A check that is run again may well give the same bytes, unless they say when it ran.
        is_in_open_run = run is not None and run.kind == "open" and run == self._home
        if same := _same(exhibit, self._earlier):
            return self._first_seen(place, exhibit) if is_in_open_run and not _is_dated(place, exhibit) else same.code
        if shorter := _added_to(place, exhibit, self._earlier):
            return shorter.code
        if run and run.kind != "open" and not self._store.record(run) and self._repo.exists:
            commit = last_commit_before(self._repo, run.time) if run.time else ""
            return None if self._repo.unknown and not commit else CodeState(commit)
        return self._first_seen(place, exhibit)

    def _first_seen(self, place: Place, exhibit: Exhibit) -> CodeState | None:
        """As when a command saw these results in this file, under this name or another. Else as when it was saved."""
        now = sighting_of(place, exhibit) if self._sightings and place.path else None
        seen = [*self._sightings[now.run, now.exhibit.path], *self._sightings[now.run, now.saved]] if now else []
        if first := _same(exhibit, seen) or _added_to(place, exhibit, seen):
            return first.code
        # Another tool's loop fills its run as it likes, and hands it over as showing the code of that moment.
        is_ours = place.run is not None and is_named_by_us(place.run)
        return state_when_saved(self._code, place.path) if place.path and is_ours else self._code.now

    @cached_property
    def _sightings(self) -> defaultdict[tuple[str, str | int], list[Exhibit]]:
        """By run and name, and by run and time."""
        found: defaultdict[tuple[str, str | int], list[Exhibit]] = defaultdict(list)
        for each in read_sightings(self._store.layout, self._store.card.id):
            for key in (each.exhibit.path, each.saved):
                found[each.run, key].append(each.exhibit)
        return found

    @cached_property
    def _earlier(self) -> list[Exhibit]:
        """Each supplied file that was sealed, newest first."""
        sealed = filter(None, map(self._store.record, self._store.own_runs))
        found = {e.sha256: e for record in reversed(list(sealed)) for e in record.exhibits if e.code and e.size}
        return list(reversed(found.values()))


def gist_of(path: Path, exhibit: Exhibit) -> str:
    """A digest of a log or report that saving it again does not change: line ends, encoding, spaces and comments."""
    if exhibit.kind not in ("log", "report") or exhibit.size > LARGEST_COMPARED:
        return ""
    text = (data := path.read_bytes()).decode(encoding_of(data), errors="replace")
    text = _NO_RESULT.sub("", text) if exhibit.kind == "report" else text
    return hashlib.sha256(text.encode(errors="replace").translate(None, b" \t\r\n")).hexdigest()[:16]


def sighting_of(place: Place, exhibit: Exhibit) -> Sighting:
    assert place.path
    known = Exhibit(exhibit.path, exhibit.kind, exhibit.sha256, exhibit.size, code=exhibit.code, gist=exhibit.gist)
    return Sighting(place.run.name if place.run else "", place.path.stat().st_mtime_ns, known)


def _is_dated(place: Place, exhibit: Exhibit) -> bool:
    if not (place.path and exhibit.kind == "report"):
        return False
    with place.path.open("rb") as stream:
        return re.search(_MOMENT, stream.read(files.MB).replace(b"\0", b"")) is not None


def _same(exhibit: Exhibit, earlier: Sequence[Exhibit]) -> Exhibit | None:
    copies = (e for e in earlier if exhibit.sha256 in (e.sha256, e.source_sha256) or (exhibit.gist or None) == e.gist)
    return next(copies, None)


def _added_to(place: Place, exhibit: Exhibit, earlier: Sequence[Exhibit]) -> Exhibit | None:
    if not (earlier and place.path and exhibit.size <= LARGEST_COMPARED):
        return None
    data = place.path.read_bytes()
    return next((each for each in earlier if each.size and _is_only_added_to(each, exhibit, data)), None)


def _is_only_added_to(earlier: Exhibit, exhibit: Exhibit, data: bytes) -> bool:
    """Whether the file is an earlier one with more before or after it, and no new result in that."""
    size = earlier.size
    if earlier.kind != exhibit.kind or size >= len(data):
        return False
    view = memoryview(data)
    for old, added, is_after in ((view[:size], view[size:], True), (view[-size:], view[:-size], False)):
        if hashlib.sha256(old).hexdigest() == earlier.sha256:
            # Only the last summary of a log counts, and a runner may well append a whole new run.
            text = (data[:2] * (encoding_of(data) == "utf-16") + added).decode(encoding_of(data), errors="replace")
            return not (is_after and exhibit.kind == "log" and summaries.last_summary(text))
    return False
