"""What a decision is bound to, and whether the work is still that."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking.deciding import basis_of
from proofbook.model.change import EditMarks, Footprint
from proofbook.model.review import SignOff


class Basis(Struct, frozen=True):
    """The work as it is now."""

    asked: tuple[str, ...] = ()  # the hashes of a card's criteria, or a branch's findings
    digest: str = ""  # of the net change; empty where git cannot tell it
    footprint: Footprint | None = None

    def bind(self, decision: SignOff) -> SignOff:
        return replace(decision, basis=self._with(self.footprint), footprint=self.footprint)

    def holds(self, decision: SignOff) -> bool:
        then, now = decision.footprint, self.footprint
        if not decision.basis or decision.basis != self._with(then):
            return False
        if then is None or now is None:
            return then is None
        stray = set(then.untracked)
        if any(found.rule == "manual-check" for found in decision.answers):
            # The prose that was there may be what the person checked.
            kept = (now.prose.get(name, lines if lines in stray else "") == lines for name, lines in then.prose.items())
            if not all(kept):
                return False
        old, new = ([edit for edit in side.edits if edit.lines not in stray] for side in (then, now))
        is_rejection = decision.decision == "rejected"
        return len(old) == len(new) and all(_is_same(*pair, is_rejection) for pair in zip(old, new, strict=True))

    def _with(self, footprint: Footprint | None) -> str:
        """A signature covers the basis, and so the footprint too."""
        return basis_of(self.asked, msgspec.json.encode(footprint).decode() if footprint else self.digest)


def _is_same(then: EditMarks, now: EditMarks, is_rejection: bool) -> bool:
    if then.lines != now.lines:
        return False
    if then.before == now.before:
        return then.after == now.after
    # Other work has changed the file. Where that leaves a move in doubt, a rejection stands and an approval does not.
    return is_rejection or (_keep_a_neighbour(then.places, now.places) and _keep_a_neighbour(now.places, then.places))


def _keep_a_neighbour(places: Iterable[tuple[int, int]], others: Sequence[tuple[int, int]]) -> bool:
    """A move changes the lines on both sides, and someone else's new line only one."""
    aboves, belows = {above for above, _ in others}, {below for _, below in others}
    return all(above in aboves or below in belows for above, below in places)
