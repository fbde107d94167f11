"""The decisions that hold for some work, read and checked, and its judgement with them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking import deciding
from proofbook.checking.basis import Basis
from proofbook.checking.reviewers import Reviewers
from proofbook.model.review import Decision, RunRecord, SignOff
from proofbook.model.verdict import Judgement

# These are about something that happened once, so an approval that was merged settles them for good.
_LASTING_RULES = ("criteria-weakened", "test-removed")


class SignedOff(Struct, frozen=True):
    judgement: Judgement
    decisions: tuple[SignOff, ...] = ()  # the one that stands is the last
    rejection: SignOff | None = None  # of other work, if nobody has decided since


def signed_off(
    judgement: Judgement,
    given: Sequence[SignOff],
    folder: Path,
    reviewers: Reviewers,
    basis: Basis,
    record: RunRecord | None = None,
    record_hash: str = "",
    last_old_run: str = "",
) -> SignedOff:
    """`given` are all the decisions on the card or branch, which lie in `folder`.

    A rejection of the last run of version 1 does not say which work it was about, so only a decision lifts it.
    """

    def holds(decision: SignOff) -> bool:
        if last_old_run and (decision.decision, decision.run, decision.basis) == ("rejected", last_old_run, ""):
            return decision is last
        return bool(record_hash and decision.record == record_hash) or basis.holds(decision)

    checked = deciding.in_order([reviewers.checked(decision, folder, record) for decision in given])
    last = checked[-1] if checked else None
    current = deciding.in_order([decision for decision in checked if holds(decision)])
    lasting = [
        replace(decision, answers=answers)
        for decision in checked
        if (answers := tuple(found for found in decision.answers if found.rule in _LASTING_RULES))
        if decision.by_person and not holds(decision) and reviewers.is_in_base(decision, folder)
    ]
    return SignedOff(
        deciding.with_words(judgement, [*lasting, *deciding.approvals_in_force(current)]),
        tuple(current),
        last if last and last.decision == "rejected" and not holds(last) else None,
    )


def standing(decisions: Sequence[SignOff], judgement: Judgement | None) -> Decision | None:
    """An approval lapses with the pass that it was given on."""
    last = decisions[-1].decision if decisions else None
    return None if last == "approved" and judgement and judgement.verdict == "refused" else last
