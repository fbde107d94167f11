"""Offers files to git once they are examined. A run's files are kept out until then; others are held back by name."""

import filecmp
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

from msgspec.structs import replace

from proofbook import files
from proofbook.errors import ProofbookError, shown_path
from proofbook.git import ignores
from proofbook.git.repo import Repo
from proofbook.model.evidence import Recording
from proofbook.model.settings import Policy
from proofbook.privacy import inspection
from proofbook.privacy.clearance import PictureGate
from proofbook.privacy.marks import mark
from proofbook.privacy.masking import Masker
from proofbook.privacy.notices import Notices
from proofbook.project.layout import Layout
from proofbook.stamps import digest
from proofbook.store import ignoring, offers, runs, shared_list
from proofbook.store.card import CardStore
from proofbook.store.generated import Exclusions
from proofbook.store.ignoring import RunNote
from proofbook.store.kept import is_worth_keeping, keeping, kept_file, kept_folder
from proofbook.store.recordings import RECORDING_ID, note_name
from proofbook.store.runs import Run
from proofbook.store.unseen import UnseenFiles, is_picture_name
from proofbook.store.writer import ATTRIBUTES, make_read_only

Hold = Literal["", "picture", "secret"]  # why a file stays out of git

_UNWRITABLE = re.compile(mark("[^»]*") + r"|[\r\n]")


class Searcher(Protocol):
    """What other people's files are searched with. Its masker takes time to make."""

    @property
    def masker(self) -> Masker: ...

    def is_secret_in(self, path: Path) -> bool: ...


class Offerer:
    """`repo` is the repository that would receive the evidence, as it is when first asked."""

    def __init__(
        self,
        layout: Layout,
        repo: Repo,
        policy: Policy,
        masker: Masker,
        searcher: Searcher,
        gate: PictureGate,
        notices: Notices,
    ) -> None:
        self._layout, self._repo, self._policy = layout, repo, policy
        self._masker, self._searcher, self._gate, self._notices = masker, searcher, gate, notices
        self._exclusions = Exclusions(repo)
        self._holds: dict[Path, Hold] = {}
        self._ignored: dict[Path, bool] = {}
        self._secret_folders: dict[Path, bool] = {}
        self.unseen = UnseenFiles(layout)
        self.pictured: set[Path] = set()  # the folders that hold a file for which the gate was asked

    def look_ahead(self) -> None:
        if self._homes and "git_files" not in vars(self):
            self._repo.ahead(*ignores.listing_command(self._repo, self._homes))

    def load(self) -> None:
        """Ask git now, so that workers started later do not each ask for themselves."""
        _ = self.keeps_nothing

    @cached_property
    def git_files(self) -> ignores.GitFiles:
        return ignores.files_in(self._repo, self._homes)

    @cached_property
    def keeps_nothing(self) -> bool:
        """Whether the project's own rules keep every card out of git."""
        known, probes = self.git_files, self._probes
        return bool(probes) and not (known.tracked or known.pending) and len(self.ignored(probes)) == len(probes)

    @cached_property
    def _probes(self) -> list[Path]:
        return [home / "any" for home in self._homes]

    def ignored(self, paths: Collection[Path]) -> set[Path]:
        """Those that the project's own rules keep out of git. Their symlinks are resolved already."""
        if unknown := [path for path in paths if path not in self._ignored and not self.is_tracked(path)]:
            unknown += self._probes  # `keeps_nothing` will ask, and so needs no call of its own
            found = self._ignored_by_project(unknown)
            self._ignored.update({path: path in found for path in unknown})
        return {path for path in paths if self._ignored.get(path)}

    def _ignored_by_project(self, paths: Collection[Path]) -> set[Path]:
        return ignores.ignored_by(self._repo, paths, lambda t: shared_list.without_list(ignoring.without_ours(t)))

    def offer_pending(self, run: Path, pending: Recording) -> None:
        """Its note is masked and its log stays empty. The card's lock must be held."""
        paths = {run.resolve() / name: name for name in (note_name(pending), pending.log, ATTRIBUTES)}
        names = (paths[path] for path in paths.keys() - self._ignored_by_project(paths))
        ignoring.offer_only(run, [*ignoring.offered(run), *names], ignoring.read_note(run) or RunNote())

    def is_tracked(self, path: Path) -> bool:
        return str(path) in self.git_files.tracked

    def untracked_pictures(self) -> list[str]:
        """By their names, with transcripts."""
        paths = (os.path.join(at, name) for home in self._homes for at, _, names in os.walk(home) for name in names)
        untracked = (path for path in paths if path not in self.git_files.tracked)
        return [path for path in untracked if is_picture_name(path) or inspection.is_transcript(path)]

    def hold(self, path: Path) -> Hold:
        """Examine a file. One that cannot be read might hold anything."""
        if path not in self._holds:
            try:
                if inspection.holds_picture(path) and not self._allows_pictures(path):
                    self._holds[path] = "picture"
                else:
                    is_secret = self._names_secret(path.parent) or self._searcher.is_secret_in(path)
                    self._holds[path] = "secret" if is_secret else ""
            except OSError:
                return "secret"
        return self._holds[path]

    def _names_secret(self, folder: Path) -> bool:
        """In its own name, or in that of a folder above it among the cards."""
        if folder not in self._secret_folders:
            self._secret_folders[folder] = any(home in folder.parents for home in self._real_homes) and (
                inspection.is_secret_name(folder.name, self._masker) or self._names_secret(folder.parent)
            )
        return self._secret_folders[folder]

    def offer_cards(self, stores: Sequence[CardStore]) -> None:
        """Bring these cards' ignore files up to date. Their locks must be held."""
        with suppress(OSError):
            self.unseen.hide()
        found = [
            (s, run, self._present(s, run))
            for s in stores
            for run in (*s.own_runs, *s.old_runs)
            if runs.is_surely_run(run)
        ]
        self.ignored([path for _, _, paths in found for path in paths.values()])
        for store, run, paths in found:
            with self._warning_of(store):
                self._offer_run(store.card.id, run, paths)
                self._keep_withheld(_not_for_git(store, run))
        for store in stores:
            with self._warning_of(store):
                for run in store.folders:
                    if run.kind == "leftover" and run.note is None:
                        ignoring.offer_only(run.path, (), RunNote(finished=True))
                    elif run not in store.own_runs and any(map(is_picture_name, ignoring.offered(run.path))):
                        self._allows_pictures(run.path.resolve())  # a stash may bring them back
                for folder, names in offers.other_files(store):
                    self.hold_back(store.card.id, folder, names, of_card=True)

    @contextmanager
    def _warning_of(self, store: CardStore) -> Iterator[None]:
        """One card that cannot be written must not leave the others uncovered."""
        try:
            yield
        except OSError as error:
            self._notices.warn(f"What git is offered of {store.card.id} could not be brought up to date: {error}")

    def hold_back(self, subject: str, folder: Path, names: Iterable[str], *, of_card: bool) -> None:
        """For a folder that is no run. Files that git has as they are can only be told of."""
        real, before, names = folder.resolve(), ignoring.held_back(folder), list(names)
        holds = {name: hold for name in names if (hold := self._hold_outside_runs(real / name))}
        patterns = {name: self._pattern(name) for name in holds}
        has_latest = os.path.islink(folder / "latest")
        cleared = (f"/{ignoring.escaped(name)}" for name in names if name not in holds)
        excluded = self._exclusions.update(real, patterns.values(), cleared)
        # In a person's own file our list would conflict between branches.
        listed = () if excluded is not None and ignoring.is_plainly_theirs(folder) else patterns.values()
        if listed or before or has_latest:
            for_roll = [ignoring.OFFER_LATEST] if has_latest and self._policy.commit_pages else []
            ignoring.hold_back(folder, {*listed, *for_roll}, of_card=of_card or has_latest)
        for inner in ignoring.EVIDENCE_FOLDERS if of_card else ():
            self._offer_folder(real / inner, [real / n for n in names if n.startswith(f"{inner}/") and n not in holds])
        told = {*before, *(() if listed else excluded or ())}  # all work trees share what is excluded
        news = {name for name in holds if patterns[name] not in told or self.is_tracked(real / name)}
        self._tell(subject, {real / name: holds[name] for name in news})
        for name in holds:
            if inspection.is_document(real / name) and not self.is_tracked(real / name):
                self._keep_copy(real / name)
        self._keep_withheld((real / name for name in holds if holds[name] == "picture"), in_run=False)

    def _hold_outside_runs(self, path: Path) -> Hold:
        """What is named as a picture is hidden as one, whatever it holds."""
        is_hidden = is_picture_name(path.name) and not self.is_tracked(path) and not self._allows_pictures(path)
        return "picture" if is_hidden else self._hold_if_new(path)

    def _offer_folder(self, folder: Path, cleared: Sequence[Path]) -> None:
        """A folder of evidence beside the spec gets a list, as a run does."""
        if folder.is_dir() and not folder.is_symlink() and not ignoring.has_their_rules(folder):
            names = (path.relative_to(folder).as_posix() for path in set(cleared) - self.ignored(cleared))
            ignoring.offer_only(folder, names, RunNote())

    def left_out(self, paths: Collection[Path]) -> list[Path]:
        """Of files that were offered or held back by now, those that a clone will lack."""
        untracked = [path for path in paths if not self.is_tracked(path)]
        ignored = self.ignored(untracked)
        return [path for path in untracked if path in ignored or self._holds.get(path)]

    def _keep_copy(self, document: Path) -> None:
        """Git destroys an ignored file without asking: in a pull, a `clean -x`, or with its work tree."""
        files.self_ignoring(self._layout.cache)
        with keeping(self._copy_of(document)) as copy:
            inspection.write_copy(document, "log", self._searcher.masker, copy)

    def _keep_withheld(self, paths: Iterable[Path], *, in_run: bool = True) -> None:
        """`git worktree remove` deletes ignored files without asking. Outside a run, a pull may bring the same name."""
        is_linked = self._repo.exists and ignores.common_dir(self._repo) != self._repo.git_dir
        for path in paths if is_linked or not in_run else ():
            with suppress(OSError):  # a sandbox may keep us out of git's own folder
                copy = None if self.is_tracked(path) else kept_file(self._repo, path)
                if copy and not (copy.is_file() and filecmp.cmp(path, copy)):
                    with keeping(copy) as target:
                        inspection.write_copy(path, "file", None, target)

    def _copy_of(self, document: Path) -> Path:
        return self._copies / self._masker.mask(f"{document.parent.name}/{document.name}")

    @cached_property
    def _copies(self) -> Path:
        return kept_folder(self._layout, self._repo) / "held"

    def names_once_held(self) -> set[str]:
        """Of the documents that were ever held back here, each with its folder's name."""
        return {path.relative_to(self._copies).as_posix() for path in self._copies.glob("*/*")}

    def _present(self, store: CardStore, run: Run) -> dict[str, Path]:
        try:
            names = offers.run_files(store, run, for_roll=self._policy.commit_pages)
        except (ProofbookError, OSError):
            names = []  # the card's status tells of the fault
        real = run.path.resolve()
        paths = ((name, real / name) for name in sorted(set(names)) if ".." not in name.split("/") and name[0] != "/")
        return {name: path for name, path in paths if os.path.isfile(path) and not os.path.islink(path)}

    def _offer_run(self, card: str, run: Run, paths: dict[str, Path]) -> None:
        note, before = ignoring.read_note(run.path) or RunNote(), set(ignoring.offered(run.path))
        states = [(os.fsencode(name), (s := path.stat()).st_size, s.st_mtime_ns) for name, path in paths.items()]
        stamp = digest(states, self._policy.mask_patterns, self._policy.mask_exceptions)
        cleared = before if stamp == note.examined else set()
        offered, late, holds = [], [], {}
        for name, path in paths.items():
            if self._ignored.get(path):
                continue
            if offers.is_ours(name):
                if self._policy.mask_patterns and name not in cleared and self._has_late_secret(path):
                    late.append(path)
                else:
                    offered.append(name)
            elif hold := self._hold_if_new(path, cleared=name in cleared):
                holds[name] = hold
            elif name in cleared or path in self._holds:
                offered.append(name)
        if "picture" in holds.values():
            # A page that was committed with them shows the same pictures.
            pages = (name for name in paths if name.endswith(".html") and self.is_tracked(paths[name]))
            holds.update({name: "picture" for name in pages if self.hold(paths[name]) == "picture"})
        note = replace(note if run.kind == "open" else RunNote(finished=True), examined=stamp)
        news = {name for name in holds if not cleared or name in before or self.is_tracked(paths[name])}
        # A note that is in a stash now is offered again as soon as it is back.
        stashed = [name for name in before - paths.keys() if offers.is_ours(name) and not (run.path / name).exists()]
        ignoring.offer_only(run.path, [*offered, *stashed], note)
        # Another tool's loop writes into its run again.
        for name in offered if run.kind == "sealed" and runs.is_named_by_us(run) else ():
            if not (offers.is_ours(name) or RECORDING_ID.search(name)) and name.startswith(ignoring.EVIDENCE_FOLDERS):
                make_read_only(paths[name])
        self._tell(card, {paths[name]: holds[name] for name in news})
        self._keep_withheld(paths[name] for name in holds if holds[name] == "picture")
        for path in late if not cleared else ():
            self._notices.warn(
                f"{os.path.relpath(path, self._layout.root.resolve())} was written before a masking pattern that "
                f"matches it, so git is not offered it. Run `proofbook attest {card}`, unless you have since."
            )

    def _has_late_secret(self, path: Path) -> bool:
        """Our own files were masked when they were written, but the project may have added a pattern since."""
        return not self.is_tracked(path) and inspection.holds_secret(path, self._masker)

    def _hold_if_new(self, path: Path, *, cleared: bool = False) -> Hold:
        """A file that was `cleared` before, or that git has as it is, is not searched again. The gate may have shut."""
        is_known = cleared or (self.is_tracked(path) and str(path) not in self.git_files.pending)
        if path in self._holds or not is_known:
            return self.hold(path)
        try:
            is_picture = inspection.holds_picture(path, embedded=not self.is_tracked(path))
        except OSError:
            return "secret"
        return "picture" if is_picture and not self._allows_pictures(path) else ""

    def _allows_pictures(self, path: Path) -> bool:
        self.pictured.update(path.parents)
        return self._gate.decide().allowed

    def _pattern(self, name: str) -> str:
        scanned = ((part, *self._masker.scan(part.encode(errors="replace").decode())) for part in name.split("/"))
        masked = "/".join(masked if secrets else part for part, masked, secrets in scanned)
        return "/" + _UNWRITABLE.sub("*", ignoring.escaped(masked))

    def tell(self, subject: str, held: Iterable[Path]) -> None:
        """Warn of files that were examined and are not offered."""
        self._tell(subject, {path: self.hold(path) for path in held})

    def _tell(self, subject: str, holds: dict[Path, Hold]) -> None:
        names = {path: os.path.relpath(path, self._layout.root.resolve()) for path in sorted(holds)}
        untracked = [path for path in names if not self.is_tracked(path)]
        if any(holds[path] == "picture" for path in untracked):
            news = (
                f"The repository's visibility is {self._gate.decide().visibility}, so pictures and transcripts stay on "
                "disk, out of pages and out of git. See `proofbook visibility`."
            )
            # roll's own alert begins with these words.
            self._notices.alert(f"Roll-Evidence publish blocked for {subject}: {news}", warn=False)
            self._notices.warn(news)
        for path in untracked:
            if holds[path] == "picture" and inspection.is_document(path):
                self._notices.warn(
                    f"{names[path]} has a picture written into it, so git is not offered it, and a clone will judge "
                    "its card without it. Save the picture as a file of its own, and link to that."
                )
            elif holds[path] == "secret":
                lack = ", and a clone will judge its card without it" if inspection.is_document(path) else ""
                copy = f" A masked copy is kept as {shown_path(self._copy_of(path))}." if lack else ""
                self._notices.warn(
                    f"{names[path]} holds a secret, so git is not offered it{lack}. Take the secret out, or if it is "
                    f"none, add it to `masking.exceptions` in policy.yaml.{copy}"
                )
        if tracked := [name for path, name in names.items() if self.is_tracked(path)]:
            listed = ", ".join(tracked[:3]) + (", …" if tracked[3:] else "")
            self._notices.alert(
                f"git already tracks {len(tracked)} file(s) with pictures, transcripts or secrets ({listed}). Take a "
                "secret out of its file, and remove a picture with `git rm --cached`; then attest its card again. "
                "What was pushed stays in the history."
            )

    @cached_property
    def _homes(self) -> list[Path]:
        """The folders of cards and runs that lie in the repository."""
        return [home for home in self._real_homes if self._repo.exists and home.is_relative_to(self._repo.top)]

    @cached_property
    def _real_homes(self) -> list[Path]:
        return [home.resolve() for home in self._layout.card_homes]


def _not_for_git(store: CardStore, run: Run) -> Iterator[Path]:
    record, real = store.record(run), run.path.resolve()
    for exhibit in record.exhibits if record else ():
        if exhibit.withheld and is_worth_keeping(exhibit) and (path := real / exhibit.path).resolve() == path:
            yield path
