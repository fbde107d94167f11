"""What people and agents have decided, in the order and the words that a reader is given."""

from collections.abc import Sequence

from msgspec import Struct

from proofbook.model.review import SignOff
from proofbook.model.verdict import POSITIVE, Judgement, Ruling, Word


class ShownSignOff(Struct, frozen=True):
    sign_off: SignOff
    stands: bool  # no later decision or judgement has overtaken it


def shown_sign_offs(sign_offs: Sequence[SignOff], judgement: Judgement) -> list[ShownSignOff]:
    """Newest first, less the approvals that are shown as a person's word."""
    words = {word.time for word in judgement.words}
    return [
        ShownSignOff(each, each is sign_offs[-1] and (each.decision == "rejected" or judgement.verdict != "refused"))
        for each in reversed(sign_offs)
        if each.decision == "rejected" or each.time not in words
    ]


def actor_of(sign_off: SignOff) -> str:
    """The key of the words for who made it."""
    if sign_off.is_unverified:
        return "unverified"
    return "signed" if sign_off.signer else "human" if sign_off.by_person else sign_off.actor


def manual_checks(judgement: Judgement) -> dict[str | None, Word | None]:
    """By criterion, the word on which it passes; None while it waits for one."""
    answers = [(finding, word) for word in judgement.words for finding in word.findings]
    asked = [*answers, *((finding, None) for finding in judgement.findings)]
    return {finding.criterion: word for finding, word in asked if finding.rule == "manual-check"}


def shown_statuses(judgement: Judgement) -> dict[str, str]:
    """By criterion, its status: the ruling's own, `regressed`, or `waiting` and `on-word` for a manual check."""
    checks = manual_checks(judgement)
    regressed = {finding.criterion for finding in judgement.findings if finding.rule == "regressed"}

    def status(ruling: Ruling) -> str:
        if ruling.id in regressed:
            return "regressed"
        if ruling.id not in checks or ruling.status == "fail":
            return ruling.status
        if checks[ruling.id] is None:
            return "waiting"
        return "on-word" if ruling.status in POSITIVE else ruling.status

    return {ruling.id: status(ruling) for ruling in judgement.criteria}
