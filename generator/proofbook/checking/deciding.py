"""Which decisions hold for the work as it is now, and what a person's approval makes of a judgement."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from proofbook.checking.findings import identity
from proofbook.model.cards import MANUAL_KINDS
from proofbook.model.review import SignOff
from proofbook.model.verdict import Judgement, Word


def basis_of(criteria: Iterable[str], change: str) -> str:
    """From the criteria's hashes and the change's digest. Where git cannot tell the change, there is none."""
    return _hashed([sorted(criteria), change])[:32] if change else ""


def signed_text(decision: SignOff) -> bytes:
    """All of a decision that counts. Stored signatures rest on this form, so it can never change."""
    about = [decision.subject, decision.run, decision.record, decision.basis, sorted(map(identity, decision.answers))]
    said = [decision.decision, decision.actor, decision.name, decision.note, decision.time.isoformat()]
    return _hashed([about, said, decision.id, decision.follows]).encode()


def in_order(decisions: Sequence[SignOff]) -> list[SignOff]:
    """The one that stands comes last. Of two that did not know of each other, that is the rejection."""
    overruled = {
        earlier.id
        for later in decisions
        for earlier in decisions
        if earlier.id in later.follows and _may_overrule(later, earlier)
    }

    def rank(decision: SignOff) -> tuple[bool, bool, float]:
        stands = decision.id not in overruled
        return stands, stands and decision.decision == "rejected", decision.time.timestamp()

    return sorted(decisions, key=rank)


def _may_overrule(later: SignOff, earlier: SignOff) -> bool:
    """Anyone may reject. Only a decision that is worth as much takes a rejection's place."""
    return earlier.decision == "approved" or _weight(later) >= _weight(earlier)


def standing_rejection(given: Sequence[SignOff], card: str) -> SignOff | None:
    """Of any run of the card, if nobody has decided since."""
    ordered = in_order([each for each in given if each.subject.upper() in ("", card.upper())])
    return ordered[-1] if ordered and ordered[-1].decision == "rejected" else None


def approvals_in_force(ordered: Sequence[SignOff]) -> list[SignOff]:
    """Those of people that no rejection knew of, unless one stands."""
    rejections = [decision for decision in ordered if decision.decision == "rejected"]
    if rejections and rejections[-1] is ordered[-1]:
        return []
    void = {name for rejection in rejections for name in rejection.follows}
    return [d for d in ordered if d.decision == "approved" and d.by_person and d.id not in void]


def with_words(judgement: Judgement, approvals: Sequence[SignOff]) -> Judgement:
    """Less the findings that these approvals answer. The last one that answers a finding is named for it."""
    left, words = list(judgement.findings), []
    for approval in reversed(approvals):
        answers = set(map(identity, approval.answers))
        if answered := tuple(found for found in left if found.decider == "person" and identity(found) in answers):
            name = approval.signer or approval.name
            words.append(Word(name, approval.time, approval.note, bool(approval.signer), answered))
            left = [found for found in left if found not in answered]
    if not words:
        return judgement
    checked = {found.criterion for word in words for found in word.findings if found.rule == "manual-check"}
    checked -= {found.criterion for found in left if found.criterion}
    is_checked = bool(checked) and not any(found.rule == "manual-check" for found in left)
    return replace(
        judgement,
        verdict="refused" if left else "pass",
        findings=tuple(left),
        words=tuple(reversed(words)),
        criteria=tuple(replace(r, status="pass", claimed="") if r.id in checked else r for r in judgement.criteria),
        requirements=tuple(
            replace(owed, state="met") if is_checked and owed.kind in MANUAL_KINDS else owed
            for owed in judgement.requirements
        ),
    )


def _weight(decision: SignOff) -> int:
    return 2 if decision.by_person else int(decision.at_terminal)


def _hashed(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
