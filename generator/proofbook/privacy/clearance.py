"""The one decision on pictures and transcripts. It is asked for only by a step that has one in hand."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from proofbook import files
from proofbook.git.ignores import is_tracked
from proofbook.git.repo import Repo
from proofbook.model.review import Clearance
from proofbook.model.settings import Local
from proofbook.privacy.masking import Masker
from proofbook.privacy.notices import Notices
from proofbook.project.layout import Layout
from proofbook.project.settings import read_local, remember_visibility
from proofbook.store import audit_log
from proofbook.store.generated import GeneratedFiles
from proofbook.store.unseen import UnseenFiles

if TYPE_CHECKING:
    from proofbook.privacy.forge import Exposure


class PictureGate:
    """`repo` is the repository that would receive the evidence. Its forge is asked at most once."""

    def __init__(self, layout: Layout, repo: Repo, masker: Masker, notices: Notices, generated: GeneratedFiles) -> None:
        self._generated = generated
        self._layout, self._repo, self._masker, self._notices = layout, repo, masker, notices
        self._answer: tuple[Exposure, Local] | None = None
        self._shared: Path | None = None

    def decide(self, *, flag: bool = False, publishing: bool = False) -> Clearance:
        """For git, and for a page unless it is made with `--with-images` (`flag`) or for `publishing`."""
        exposure, local = self.ask()
        if exposure.visibility == "private" and not publishing:
            return Clearance("private", "private")
        if flag or local.waiver:
            return Clearance(exposure.visibility, "flag" if flag else "waiver")
        return Clearance(exposure.visibility, "publishing" if exposure.visibility == "private" else "exposed")

    def ask(self) -> tuple["Exposure", Local]:
        """Who can read the repository, and this machine's settings. The answer is noted in `local.yaml`."""
        if self._answer is None:
            local = read_local(self._layout)
            self._answer = self._ask_among_workers(self._shared, local) if self._shared else self._ask(local), local
            self._tell_git(self.decide().allowed)
        return self._answer

    @contextmanager
    def shared_by_workers(self) -> Iterator[None]:
        """The first of the processes that are started in this block to need the answer asks for all of them."""
        import tempfile

        with tempfile.TemporaryDirectory(prefix="forge-") as folder:
            self._shared = Path(folder)
            try:
                yield
                if (self._shared / "answer").exists():
                    self.ask()
            finally:
                self._shared = None

    def log_use(self, cleared: Clearance, command: str, cards: Sequence[str]) -> None:
        """Note that pictures went past a repository that is not private."""
        if cleared.ground in ("waiver", "flag"):
            self._generated.ignore()
            tracked = is_tracked(self._repo, self._layout.audit_log)
            audit_log.log_use(self._layout, cleared, command, cards, tracked=tracked)

    def _tell_git(self, allowed: bool) -> None:
        """Whichever command learns that pictures may no longer go to git takes them all back."""
        from proofbook.privacy.withdrawing import withdraw_pictures

        unseen = UnseenFiles(self._layout)
        # Where nothing can be written, nothing can be committed.
        with suppress(OSError):
            if allowed:
                unseen.allow_pictures()
                return
            if not unseen.hides_pictures():
                with files.locked(self._layout.cache, "withdrawing"):
                    withdraw_pictures(self._layout)
            unseen.hide_pictures()

    def _ask_among_workers(self, folder: Path, local: Local) -> "Exposure":
        from proofbook.privacy.forge import Exposure

        with files.locked(folder, "answer"):
            with suppress(FileNotFoundError):
                return msgspec.json.decode((folder / "answer").read_bytes(), type=Exposure)
            files.write(folder / "answer", msgspec.json.encode(exposure := self._ask(local)))
        return exposure

    def _ask(self, local: Local) -> "Exposure":
        from proofbook.privacy.forge import ask_forge

        exposure = ask_forge(self._repo.push_urls(), local)
        try:
            if local.last_visibility == "private" and exposure.visibility != "private":
                self._notices.alert(
                    f"The repository was private and is now {exposure.visibility}: pictures are withheld."
                )
            self._remember(exposure, local)
        except OSError as error:
            self._notices.warn(f"The repository is {exposure.visibility}, which could not be noted: {error}")
        return exposure

    def _remember(self, exposure: "Exposure", local: Local) -> None:
        deciding = next((r.url for r in exposure.remotes if r.visibility == exposure.visibility), "")
        answer, path = (exposure.visibility, self._masker.mask(deciding)), self._layout.roll / "local.yaml"
        if answer == (local.last_visibility, local.last_remote) or not (deciding or local.last_visibility):
            return
        # In a file that git tracks, each machine's answer would be a change to merge.
        if not (os.path.exists(path) and is_tracked(self._repo, path)):
            self._generated.ignore()
            remember_visibility(self._layout, *answer)
