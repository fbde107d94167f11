"""A judgement, for the terminal and as JSON."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from proofbook.cli.output import Piece, masked, say

if TYPE_CHECKING:
    from proofbook.model.branch import EarlierCard
    from proofbook.model.review import Clearance, SignOff
    from proofbook.model.verdict import Finding, Judgement

_LONGEST_LINE = 100
_LOOKS = {
    **dict.fromkeys(("pass", "pass-with-evidence", "readonly", "approved"), ("✓", "green")),
    **dict.fromkeys(("fail", "refused", "rejected", "regressed", "error"), ("✗", "red")),
    **dict.fromkeys(("not-required", ""), ("-", "dim")),
}
_GROUNDS = {
    "private": "the repository is private",
    "waiver": "local.yaml waives the check",
    "flag": "--with-images was given",
    "exposed": "the repository is not known to be private",
    "publishing": "a site built with --out may be public",
    "declined": "they were not asked for",
}


def badge(word: str, width: int = 0) -> Piece:
    sign, colour = _LOOKS.get(word, ("!", "yellow"))
    return f"{sign} {word:{width}}" if width else f"{sign} {word}", colour


def verdict_word(verdict: str, awaits_person: bool) -> str:
    return "needs a person" if awaits_person else verdict


def one_line(text: str) -> str:
    line = " ".join(masked(text).split())
    return line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 1] + "…"


def ground_of(cleared: "Clearance") -> str:
    return _GROUNDS.get(cleared.ground, cleared.ground)


def pictures_text(cleared: "Clearance", included: int, withheld: int) -> str:
    count = f"{included} included" if included else f"{withheld} withheld"
    return f"{count}, since {ground_of(cleared)}"


def pictures_json(cleared: "Clearance", included: int, withheld: int) -> dict[str, object]:
    return {"visibility": cleared.visibility, "included": included, "withheld": withheld}


def judgement_json(judgement: "Judgement") -> dict[str, object]:
    return {
        "verdict": judgement.verdict,
        "awaitsPerson": judgement.awaits_person,
        "criteria": [{"id": ruling.id, "text": ruling.text, "status": ruling.status} for ruling in judgement.criteria],
        "findings": [finding_json(finding) for finding in judgement.findings],
        "words": [
            {
                "name": w.name,
                "time": w.time,
                "note": w.note,
                "signed": w.signed,
                "findings": [*map(finding_json, w.findings)],
            }
            for w in judgement.words
        ],
        "requirements": judgement.requirements,
        "tests": judgement.tests,
    }


def finding_json(finding: "Finding") -> dict[str, object]:
    told = {"rule": finding.rule, "criterion": finding.criterion, "message": finding.message, "fix": finding.fix}
    return {**told, "decider": finding.decider, "doc": f"docs/verdict.md#{finding.rule}"}


def show_judgement(card: str, title: str, judgement: "Judgement") -> None:
    say(badge(verdict_word(judgement.verdict, judgement.awaits_person)), "  ", (card, "bold"), f"  {one_line(title)}")
    width = max((len(ruling.status) for ruling in judgement.criteria), default=0)
    digits = len(str(len(judgement.criteria)))
    for ruling in judgement.criteria:
        flaky = any(case.flaky for proof in ruling.proofs for case in proof.cases)
        remark: Piece = ("  (flaky)", "yellow") if flaky else ""
        say(f"  AC{ruling.number:<{digits}}  ", badge(ruling.status, width), f"  {one_line(ruling.text)}", remark)
    if judgement.findings:
        say()
        show_findings(judgement.findings)
    show_words(judgement)
    for command in dict.fromkeys(
        (*judgement.set_aside, *(c for ruling in judgement.criteria for c in ruling.set_aside))
    ):
        say(("Set aside ", "yellow"), f"`{one_line(command)}` had failed")
    tests = judgement.tests
    if tests.passed or tests.failed or tests.skipped:
        say(("Tests     ", "dim"), f"{tests.passed} passed, {tests.failed} failed, {tests.skipped} skipped")


def show_findings(findings: Iterable["Finding"]) -> None:
    for finding in findings:
        place = f"{finding.criterion.rpartition(':')[2]} " if finding.criterion else ""
        say(f"  {place}", (finding.rule, "yellow" if finding.decider == "person" else "red"), f": {finding.message}")
        say(("    fix: ", "dim"), finding.fix)


def show_words(judgement: "Judgement") -> None:
    for word in judgement.words:
        rules = ", ".join(dict.fromkeys(finding.rule for finding in word.findings))
        by = f"{word.name or 'a person'}{', signed' if word.signed else ''}"
        say(("Word      ", "dim"), f"{by}, on {rules}", word.note and f": {word.note}")


def sign_off_json(sign_off: "SignOff | None") -> dict[str, object] | None:
    if sign_off is None:
        return None
    keys = ("decision", "run", "record", "actor", "time", "name", "note", "id", "follows", "signer")
    return {**{key: getattr(sign_off, key) for key in keys}, "byPerson": sign_off.by_person}


def show_sign_offs(sign_offs: Iterable["SignOff"], rejection: "SignOff | None" = None) -> None:
    """`rejection` is of an earlier state of the work."""
    for each in (*sign_offs, *filter(None, [rejection])):
        actor = f"{each.actor}, unverified" if each.is_unverified else "signed" if each.signer else each.actor
        by = f"{name} ({actor})" if (name := each.signer or each.name) else actor
        about = " ".join(filter(None, (each.subject, each.run and f"run {each.run}")))
        word = badge("rejected before it changed" if each is rejection else each.decision)
        say(word, f"  {about}, by {by}, {each.time:%Y-%m-%d %H:%M} UTC", each.note and f": {each.note}")


def show_earlier(cards: Iterable["EarlierCard"], *, err: bool = False) -> None:
    for card in cards:
        remark = ", as a person agreed" if card.approved else ""
        say(badge(card.state), "  ", (card.card, "bold"), f"  {one_line(', '.join(card.tests))}{remark}", err=err)
        if card.message:
            say((f"    {one_line(card.message)}", "dim"), err=err)
