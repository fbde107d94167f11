"""Where a cited path leads among a card's folders."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from os.path import join
from pathlib import Path

from msgspec import Struct

from proofbook import files
from proofbook.git.ignores import was_left_out
from proofbook.model.evidence import Examined, Exhibit, Fault
from proofbook.store import acmap, decisions, ignoring, manifest, recordings, records, runs, shared_list, withheld
from proofbook.store.card import CardStore
from proofbook.store.ignoring import EVIDENCE_FOLDERS
from proofbook.store.kept import is_worth_keeping, kept_file
from proofbook.store.runs import Run

_OURS = ("spec.md", acmap.NAME, records.NAME, manifest.NAME, decisions.LIST, ignoring.NAME, ".gitattributes")
_OUR_FOLDERS = tuple(
    f"{name}/"
    for name in ("failed-diagnostics", recordings.FOLDER, recordings.SHARDS, decisions.FOLDER, withheld.FOLDER)
)
_FROM_A_RUN = tuple(f"../{name}/" for name in EVIDENCE_FOLDERS)


class Place(Struct, frozen=True):
    """Where a cited path leads."""

    path: Path | None  # with symlinks resolved; None for a fault, or a local file that this clone lacks
    name: str  # within its run, or else the card's folder
    run: Run | None = None
    sealed: Exhibit | None = None  # what that run's record, or the recording that made it, says of it
    fault: Fault = ""


class Locator:
    def __init__(self, store: CardStore) -> None:
        self._store, self._card = store, store.card
        self._exhibits: dict[Path, dict[str, Exhibit]] = {}
        paths = files.RealPaths()
        self._real, self._real_folder = paths.of, paths.of_folder

    def locate(self, cited: str, first: Run | None) -> Place:
        """Look in the given run, then the card's folder, then the newest earlier run that has the file."""
        if "\0" in cited:
            return Place(None, cited, fault="absent")
        for where in self._places_for(cited, first):
            if place := self._look(where, cited):
                return place
        # Its run may have gone with a stash.
        if kept := next((e for note in self._store.set_aside for e in note.exhibits if e.path == cited), None):
            return Place(None, cited, sealed=kept)
        for folder in (self._card.folder / "run", self._store.layout.root):
            if os.path.lexists(path := os.path.normpath(folder / cited)):
                return self._place(path, cited)
        return Place(None, cited, fault="absent")

    def shadowed(self, used: Mapping[str, Examined]) -> dict[str, str]:
        """The files of the card's folder that share a name with a run's file that was used, with their hashes."""
        places = {cited: self._look(self._card.folder, cited) for cited in used if "\0" not in cited}
        unused = {cited: p.path for cited, p in places.items() if p and p.path and p.path != used[cited].source}
        return {cited: files.fingerprint(path)[0] for cited, path in unused.items()}

    def supplied_in(self, run: Run) -> list[str]:
        """The names of the files in a run's evidence folders, with those that only its record tells of."""
        found = {name for name, exhibit in self._sealed_in(run).items() if exhibit.withheld}
        top = os.path.join(run.path, "")
        for folder in EVIDENCE_FOLDERS:
            for parent, _, names in os.walk(top + folder):
                inside = parent.removeprefix(top).replace(os.sep, "/")
                found.update(f"{inside}/{name}" for name in names if not name.startswith("."))
        # The files of an attempt that is no longer carried must not pass for ones that somebody supplied.
        known = {recording.id for recording in self._store.recordings}
        kept = (name for name in found if known.issuperset(recordings.RECORDING_ID.findall(name)))
        return sorted(name for name in kept if name.startswith(EVIDENCE_FOLDERS) and not recordings.is_alias(name))

    def may_be_absent(self, run: Run, exhibit: Exhibit) -> bool:
        if exhibit.withheld or shared_list.is_listed(self._store.layout.data, run.path, exhibit.path):
            return True
        # It may have been withheld after the seal. A record of version 1 cannot stand in for its files.
        is_whole = run.head is not None and run.head.version > 1
        return is_whole and was_left_out(run.path / exhibit.path, beside=run.path / records.NAME)

    def copies_of(self, sealed: Exhibit) -> Iterator[tuple[Run, Path]]:
        """A run that was sealed in a clone or another work tree lacks the withheld files. Others here may have them."""
        for run in self._store.own_runs if is_worth_keeping(sealed) else ():
            own = run.path.resolve() / sealed.path
            for path in filter(None, (own, kept_file(self._store.checkout.repo, own))):
                if path.is_file() and path.resolve() == path and files.fingerprint(path)[0] == sealed.sha256:
                    yield run, path

    def _places_for(self, cited: str, first: Run | None) -> Iterator[Run | Path]:
        if first:
            yield first
        if not self._is_shadowed(cited):
            yield self._card.folder
        yield from (run for run in self._searched_runs if first is None or run.path != first.path)
        if self._reads_old:
            yield self._store.old_tree

    def _is_shadowed(self, cited: str) -> bool:
        """Until it changes, such a file must not take the sealed one's place in the next run."""
        last = self._store.last_record
        was = last.shadowed.get(cited) if last else None
        place = self._look(self._card.folder, cited) if was else None
        return bool(place and place.path and files.fingerprint(place.path)[0] == was)

    @cached_property
    def _reads_old(self) -> bool:
        store = self._store
        return os.path.isdir(store.old_tree) and not (store.own_runs and (self._card.folder / acmap.NAME).exists())

    @cached_property
    def _searched_runs(self) -> list[Run]:
        return [*self._store.own_runs, *(self._store.old_runs if self._reads_old else ())]

    def _look(self, where: Run | Path, cited: str) -> Place | None:
        folder = where.path if isinstance(where, Run) else where
        record = self._store.record(where) if isinstance(where, Run) else None
        names = [cited]
        if cited.startswith(_FROM_A_RUN):
            names.append(cited.removeprefix("../"))
        if record and cited in record.cited:
            names.append(record.cited[cited])
        for name in names:
            # `../evidence/x` from the card's folder would be the epic's, which is not what is meant.
            if (isinstance(where, Run) or not name.startswith("../")) and os.path.lexists(path := join(folder, name)):
                return self._place(path, cited)
        if isinstance(where, Run):
            for exhibit in filter(None, map(self._sealed_in(where).get, names)):
                if self.may_be_absent(where, exhibit):
                    return Place(None, exhibit.path, where, exhibit)
        elif where == self._card.folder:
            for file in (file for file in self._store.withheld if file.beside and file.exhibit.path in names):
                if run := next((run for run in self._searched_runs if run.name == file.run), None):
                    return Place(None, file.exhibit.path, run, file.exhibit)
        return None

    def _place(self, lexical: str, cited: str) -> Place:
        real = self._real(lexical)
        homes = map(self._real_folder, map(str, (*self._store.parents, self._store.old_tree)))
        home = next((home for home in homes if real.startswith(home + os.sep)), None)
        if home is None:
            return Place(None, cited, fault="outside")
        name = real[len(home) + 1 :].replace(os.sep, "/")
        top, _, inside = name.partition("/")
        run = next((run for run in self._searched_runs if run.name == top), None) if inside else None
        left_behind = run is None and any(other.name == top for other in self._store.folders)
        if left_behind or not os.path.isfile(real):
            return Place(None, cited, fault="absent")
        name = inside if run else name
        pages = ("/" not in name and name.endswith(".html")) or name.endswith(runs.page_names(self._card.id))
        ours = name in _OURS or name.startswith(_OUR_FOLDERS) or recordings.is_alias(name)
        if pages or ours or name.endswith(files.TEMPORARY_SUFFIX) or real in self._spec_files:
            return Place(None, cited, fault="not-evidence")
        return Place(Path(real), name, run, self._sealed_in(run).get(name) if run else None)

    def _sealed_in(self, run: Run) -> dict[str, Exhibit]:
        if run.path not in self._exhibits:
            record = self._store.record(run)
            notes = recordings.read_recordings(run.path) if run.kind == "open" else self._store.waiting_in(run)
            exhibits = (*(e for note in notes for e in note.exhibits), *(record.exhibits if record else ()))
            noted = (f.exhibit for f in self._store.withheld if f.run == run.name and not f.beside)
            absent = (exhibit for exhibit in noted if not os.path.lexists(run.path / exhibit.path))
            self._exhibits[run.path] = {exhibit.path: exhibit for exhibit in (*absent, *exhibits)}
        return self._exhibits[run.path]

    @cached_property
    def _spec_files(self) -> set[str]:
        """Where the card's own spec really lies, since `spec.md` may be a link."""
        return {self._real(path) for path in self._card.spec_files[:1]}
