"""What in a card only a person can settle: a manual check, and old evidence that the builder has accepted."""

import re
from collections.abc import Iterator, Sequence

from proofbook.checking.findings import finding
from proofbook.model.cards import MANUAL_KINDS, Criterion, Spec
from proofbook.model.evidence import Claim
from proofbook.model.verdict import Finding, Proof

_MARK = r"(?i)[\[(（【][*_`]*manual[*_`]*\\?(?:\](?!\()|[)）】])"


def manual_check(card: str, spec: Spec, criterion: Criterion, claim: Claim) -> Finding | None:
    if how := "; ".join(citation.label or "-" for citation in claim.evidence if citation.kind == "manual"):
        return finding("manual-linked", card, criterion, how=how, hash=criterion.hash)
    in_contract = any(each.kind in MANUAL_KINDS and criterion.number in each.proves for each in spec.expectations)
    return (
        finding("manual", card, criterion, hash=criterion.hash) if in_contract or _is_marked(criterion.text) else None
    )


def _is_marked(text: str) -> bool:
    return "manual" in text.lower() and re.search(_MARK, text) is not None


def checks_of_the_card(card: str, spec: Spec) -> Iterator[Finding]:
    """Those of the contract that name none of its criteria."""
    numbers = {criterion.number for criterion in spec.criteria}
    for each in spec.expectations:
        if each.kind in MANUAL_KINDS and numbers.isdisjoint(each.proves):
            yield finding("manual-card", card, subject=each.target or each.kind)


def stale_accepted(
    card: str, criterion: Criterion, claim: Claim, proofs: Sequence[Proof], *, locked: bool
) -> Finding | None:
    """Where reviewers are listed (`locked`), only their signature shows that a person gave the reason."""
    if not claim.reason or (claim.by_person and not locked) or all(proof.result != "stale" for proof in proofs):
        return None
    return finding("stale-accepted", card, criterion, reason=claim.reason, hash=criterion.hash)
