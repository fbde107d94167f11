"""Collects a card's evidence for one run: examines each file once, names it within the run, and dates it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from posixpath import basename, splitext

from msgspec.structs import replace

from proofbook.checking import attempts
from proofbook.checking.code import Code
from proofbook.checking.dating import Dating, gist_of, sighting_of
from proofbook.checking.extracts import remembered
from proofbook.checking.naming import only_skipped
from proofbook.checking.proofs import JudgeInput, is_picture
from proofbook.checking.reruns import Reruns
from proofbook.evidence.examine import examine
from proofbook.evidence.logged_tests import log_text
from proofbook.evidence.tallies import without
from proofbook.evidence.verbose import numbered_results
from proofbook.files import fingerprint
from proofbook.git.history import find_commits
from proofbook.git.repo import Repo
from proofbook.model.cards import Spec
from proofbook.model.change import Change
from proofbook.model.evidence import Citation, Claim, Examined, Exhibit, FailedTest, Recording
from proofbook.model.settings import Policy
from proofbook.privacy.masking import Masker
from proofbook.stamps import digest
from proofbook.store.card import CardStore
from proofbook.store.ignoring import EVIDENCE_FOLDERS
from proofbook.store.locate import Locator, Place
from proofbook.store.manifest import captured_command, has_manifest
from proofbook.store.recordings import RECORDING_ID, is_alias
from proofbook.store.runs import Run, newest_finished
from proofbook.store.sightings import Sighting


class Evidence:
    """`home` is the run that is looked in first. Without `code`, evidence is not held against the working tree."""

    def __init__(
        self, store: CardStore, spec: Spec | None, home: Run | None, code: Code | None, repo: Repo, masker: Masker
    ) -> None:
        self.store, self.spec, self.home, self._code, self._repo, self.masker = store, spec, home, code, repo, masker
        self.locator = Locator(store)
        self._dating = Dating(store, home, code, repo) if code else None
        self._attempts = attempts.settled(store.recordings)
        self._makers = {path: recording for recording in self._attempts for path in recording.hashes}
        self._by_citation: dict[str, Examined] = {}
        self._by_place: dict[object, Examined] = {}
        self._names: dict[str, Place] = {}
        self._places: dict[str, Place] = {}

    def fetch(self, cited: str) -> Examined:
        if cited not in self._by_citation:
            self._by_citation[cited] = self._at(self.locator.locate(cited, self.home))
        return self._by_citation[cited]

    @cached_property
    def reruns(self) -> Reruns:
        reports = (path for recording in attempts.counted(self._attempts) for path in recording.reports)
        return Reruns(self._attempts, {path: self.fetch(path) for path in reports})

    @cached_property
    def recordings(self) -> list[Recording]:
        """Oldest first, each with what the later ones have made of it."""
        return [self.reruns.applied(recording) for recording in self._attempts]

    @cached_property
    def recorded(self) -> list[Examined]:
        """The files of the recordings that count."""
        counted = attempts.counted(self._attempts)
        return [self.fetch(path) for r in counted for path in (*r.hashes, *r.attachments.get("", ()))]

    @cached_property
    def at_home(self) -> list[Examined]:
        """Every file of the run itself."""
        return self._supplied(self.home) if self.home else []

    @cached_property
    def inherited(self) -> list[Examined]:
        """The files supplied in the run before, unless this run has its own of that name."""
        earlier = newest_finished(self.store.runs)
        if earlier is None or self._code is None:
            return []
        own = {file.exhibit.path for file in self.at_home}
        files = [file for file in self._supplied(earlier) if file.exhibit.path not in own]
        record = self.store.record(earlier)
        standing = (e.path for e in (record.exhibits if record else ()) if e.unanswered or e.open_tests)
        for name in filter(own.__contains__, standing):
            # A failure is not answered by giving another file its name. It is cited by the name that it gets here.
            files.append(file := self._at(self.locator.locate(name, earlier)))
            self._by_citation[file.exhibit.path] = file
        return [file for file in files if not file.exhibit.recording]

    def sightings(self) -> list[Sighting]:
        """The supplied files of the run, and those that the map cites, unless a seal ties them to their code."""
        cited = (c.path for claim in (self.store.map.claims if self.store.map else ()) for c in claim.evidence)
        names = (*(self.locator.supplied_in(self.home) if self.home else ()), *filter(None, cited))
        found = (self.fetch(name).exhibit for name in names if not (RECORDING_ID.search(name) or is_alias(name)))
        places = [(self._places[exhibit.path], exhibit) for exhibit in found if exhibit.code]
        return [sighting_of(p, e) for p, e in places if p.path and not (p.sealed and p.sealed.sha256 == e.sha256)]

    def stamp(self, exhibit: Exhibit) -> str:
        return stamp_of(self._places[exhibit.path])

    def sealed_against(self, exhibit: Exhibit) -> set[str] | None:
        """The criteria that a supplied file counted against when it was sealed. None if it never was."""
        place = self._places[exhibit.path]
        record = self.store.record(place.run) if place.run else None
        if not (record and place.sealed and place.sealed.sha256 == exhibit.sha256):
            return None
        # Older records say so only in their proofs.
        proofs = ((ruling.hash, proof) for ruling in record.judgement.criteria for proof in ruling.proofs)
        return {*place.sealed.unanswered, *(name for name, p in proofs if (p.path, p.result) == (place.name, "failed"))}

    def sealed_open_tests(self, exhibit: Exhibit) -> tuple[FailedTest, ...]:
        sealed = self._places[exhibit.path].sealed
        return sealed.open_tests if sealed and sealed.sha256 == exhibit.sha256 else ()

    def is_rolls(self, exhibit: Exhibit) -> bool:
        run = self._places[exhibit.path].run
        return run is not None and run.kind != "sealed" and (run.kind != "open" or has_manifest(run.path))

    def given_for(self, citations: Sequence[Citation]) -> JudgeInput:
        return self.judge_input([Claim("", "", tuple(citations))], Change(), Policy())

    def rewritten(self) -> list[tuple[str, Run]]:
        """Of the files fetched so far, those that were changed inside a sealed run."""
        return [
            (place.name, place.run)
            for name, place in self._places.items()
            if place.run and place.run.kind == "sealed" and place.sealed and place.path
            if place.sealed.sha256 not in ("", self._by_place[place.path].exhibit.sha256) and not place.sealed.recording
        ]

    def judge_input(self, claims: Sequence[Claim] | None, change: Change, policy: Policy) -> JudgeInput:
        """The claims with all that they cite, the run's own files, the recordings, and the pictures still fresh."""
        citations = [citation for claim in claims or () for citation in claim.evidence]
        # The judge gets the claims as the record will hold them, so that judging again gives the same.
        paths = dict.fromkeys(citation.path for citation in citations if citation.path)
        cited = {self.masker.mask(path): self.fetch(path) for path in paths}
        pictures = [f for f in self.inherited if is_picture(f.exhibit) and not f.exhibit.outdated_by]
        files = [*cited.values(), *self.at_home, *self.recorded, *pictures]
        return JudgeInput(
            card=self.store.card.id,
            epic=self.store.card.epic,
            spec=self.spec,
            claims=self.masker.clear(claims).value,
            files={file.exhibit.path: file for file in sorted(files, key=lambda file: file.exhibit.path)},
            cited={path: file.exhibit.path for path, file in cited.items() if path != file.exhibit.path},
            recordings=self.recordings,
            commits=frozenset(find_commits(self._repo, {c.commit for c in citations if c.commit})),
            change=change,
            policy=policy,
        )

    def _at(self, place: Place) -> Examined:
        key = place.path or (place.name, place.fault)
        if key not in self._by_place:
            self._by_place[key] = file = self._examine(place)
            self._places[file.exhibit.path] = place
        return self._by_place[key]

    def _supplied(self, run: Run) -> list[Examined]:
        return [self.fetch(name) for name in self.locator.supplied_in(run)]

    def _examine(self, place: Place) -> Examined:
        if place.fault:
            return Examined(Exhibit(place.name, "file", fault=place.fault))
        recording = self._makers.get(place.name)
        name = self._name_for(place)
        if place.path:
            file = examine(place.path, name, command_output=bool(recording and recording.log == place.name))
            file = as_recorded(file, recording, self.masker)
        else:
            assert place.sealed
            record = self.store.record(place.run) if place.run else None
            file = remembered(place.sealed, record.judgement if record else None)
        exhibit = replace(file.exhibit, path=name, outdated_by=(), unanswered=(), open_tests=())
        if recording and place.path and exhibit.sha256 != recording.hashes[place.name]:
            exhibit = replace(exhibit, fault="changed")
        elif exhibit.kind == "log" and not recording and self._is_own_copy(exhibit):
            exhibit = replace(exhibit, fault="not-evidence")
        elif not recording:
            exhibit = self._with_skips(self._with_origin(exhibit, place), place)
        if self._code and self._dating:
            if place.path and not recording:
                exhibit = replace(exhibit, gist=gist_of(place.path, exhibit))
            made = recording.code if recording else self._dating.code_of(place, exhibit)
            exhibit = replace(exhibit, code=None if recording else made, outdated_by=self._code.changed_since(made))
        return replace(file, exhibit=exhibit)

    def _with_skips(self, log: Exhibit, place: Place) -> Exhibit:
        said = log.summary
        if not (said and self.spec and place.path) or (said.tally and not said.tally.skipped):
            return log
        lines = self.masker.clear(numbered_results(log_text(place.path))).value
        return replace(log, skipped=only_skipped(lines, self.store.card.id, frozenset(), self.spec.criteria))

    def _with_origin(self, exhibit: Exhibit, place: Place) -> Exhibit:
        """With what is known of where a supplied file came from."""
        if place.sealed and place.sealed.sha256 == exhibit.sha256:
            was = place.sealed
            return replace(exhibit, command=was.command, exit_code=was.exit_code, source_sha256=was.source_sha256)
        captured = captured_command(place.run.path, place.name) if place.run and not place.sealed else None
        return replace(exhibit, command=self.masker.mask(captured[0]), exit_code=captured[1]) if captured else exhibit

    def _name_for(self, place: Place) -> str:
        """A file keeps its name, unless that is another file's or would have to be masked."""
        home = self.home
        at_home = bool(home and place.run and place.run.path == home.path)
        name = place.name if at_home or place.name.startswith(EVIDENCE_FOLDERS) else f"evidence/{basename(place.name)}"
        printable = name.encode(errors="replace").decode()
        occupied = not at_home and home is not None and home.kind == "open" and (home.path / name).exists()
        plain = self.masker.mask(printable) == name
        if occupied or self._names.setdefault(name, place) != place or not plain:
            mark = hashlib.sha256(repr((place.run and place.run.name, place.name)).encode()).hexdigest()[:8]
            folder = "screenshots" if name.startswith("screenshots/") else "evidence"
            return f"{folder}/{mark}/{basename(name)}" if plain else f"{folder}/{mark}{splitext(printable)[1][:6]}"
        return name

    def _is_own_copy(self, exhibit: Exhibit) -> bool:
        """A copy of the spec or the map is no more evidence than they are."""
        own = (self.spec and self.spec.path, self.store.map and self.store.map.path)
        alike = (path for path in own if path and path.stat().st_size == exhibit.size)
        return any(fingerprint(path)[0] == exhibit.sha256 for path in alike)


def stamp_of(place: Place) -> str:
    """Tells a supplied file from one that is saved under its name later, even with the same bytes."""
    saved = (stat.st_size, stat.st_mtime_ns) if place.path and (stat := place.path.stat()) else ()
    is_as_sealed = place.sealed and saved[:1] in ((), (place.sealed.size,))
    known = (place.run and place.run.name, place.name, () if is_as_sealed else saved)
    return hashlib.sha256(repr(known).encode()).hexdigest()[:8]


def failed_rows(claims: Sequence[Claim]) -> dict[str, Claim]:
    """The rows that a draft marked as failed, each under a stamp by which a recording can say that it is newer."""
    failed = (claim for claim in claims if claim.drafted and claim.status == "fail")
    return {digest([claim.criterion, *(each.path for each in claim.evidence)])[:8]: claim for claim in failed}


def as_recorded(file: Examined, recording: Recording | None, masker: Masker) -> Examined:
    """With its tests named as a masked claim would cite them, and marked with what the recording knows."""
    names = "\n".join([*{case.suite for case in file.cases}, *[case.name for case in file.cases]])
    cases = file.cases if masker.mask(names) == names else masker.clear(file.cases).value
    if not recording:
        return replace(file, cases=cases)
    said = file.exhibit.summary
    if recording.idle_files and said and said.tally:
        tally = without(said.tally, recording.idle_files)
        said = replace(said, tally=tally, proves=said.proves and bool(tally.passed or recording.ran))
        file = replace(file, exhibit=replace(file.exhibit, summary=said))
    if flaky := set(recording.flaky):
        cases = tuple(replace(case, flaky=True) if case.name in flaky else case for case in cases)
    return replace(file, exhibit=replace(file.exhibit, recording=recording.id), cases=cases)
