"""Who counts as a person: someone at a terminal or, where the base has a reviewers file, a key that it lists."""

from codecs import BOM_UTF8
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from proofbook.checking.deciding import signed_text
from proofbook.model.review import RunRecord, SignOff
from proofbook.project.layout import Layout
from proofbook.store import decisions
from proofbook.store.branches import Checkout
from proofbook.store.kept import KeptRejections


class Reviewers:
    def __init__(self, layout: Layout, checkout: Checkout) -> None:
        self._path, self._base, self._checkout = layout.reviewers, checkout.base, checkout

    @cached_property
    def kept(self) -> KeptRejections:
        return KeptRejections(self._checkout)

    @cached_property
    def listed(self) -> bytes | None:
        """Where git cannot show the base's file, the one on disk is all there is."""
        found = self._base.found
        if found and self._base.name_of(self._path) and self._base.tracks_project:
            return self._at(found.tip)
        return self._path.read_bytes().removeprefix(BOM_UTF8) if self._path.is_file() else None

    def checked(self, decision: SignOff, folder: Path, merged: RunRecord | None = None) -> SignOff:
        """With `by_person` and `signer` set.

        A decision that was merged with its run also counts by the reviewers of its day, who may have left since.
        """
        decision = _under(self.listed, decision)
        if decision.by_person or merged is None or not self.is_in_base(decision, folder):
            return decision
        return _under((self._at(merged.base) or b"") if merged.locked else None, decision)

    def deleted_rejections(self, folder: Path) -> list[SignOff]:
        """Those that this branch committed, or that were made on it here, stand though their files are gone."""
        committed = decisions.rejections_among(self._base.removed_from(folder, f"{decisions.FOLDER}/*"))
        return list({each.id: each for each in (*committed, *self.kept.missing_from(folder))}.values())

    def is_in_base(self, decision: SignOff, folder: Path) -> bool:
        found = self._base.found
        return bool(found and self._base.name_in(found.tip, decisions.path_of(folder, decision)))

    def _at(self, commit: str) -> bytes | None:
        (content,) = self._base.read([(commit, self._base.name_of(self._path))])
        return content and content.removeprefix(BOM_UTF8)


def _under(listed: bytes | None, decision: SignOff) -> SignOff:
    if listed is None or not decision.signature:
        return replace(decision, by_person=listed is None and decision.at_terminal, signer="")
    from proofbook.git.signing import signer_of

    signer = signer_of(signed_text(decision), decision.signature, listed)
    return replace(decision, by_person=bool(signer) and decision.actor == "human", signer=signer)
