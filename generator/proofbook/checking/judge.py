"""The one function that gives a verdict. It checks the map's claims against the files, and only ever lowers them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from msgspec.structs import replace

from proofbook.checking import manual
from proofbook.checking.binding import place
from proofbook.checking.counting import count_tests
from proofbook.checking.findings import as_signed, finding, listed
from proofbook.checking.proofs import JudgeInput, Objection, is_before_picture, is_picture, weigh
from proofbook.checking.requirements import requirements
from proofbook.checking.uncited import set_aside_commands, uncited_findings
from proofbook.checking.unshown import unshown_tests
from proofbook.model.cards import Criterion, Spec
from proofbook.model.evidence import Claim
from proofbook.model.verdict import POSITIVE, Finding, Judgement, Proof, Ruling, Status

STATUSES: tuple[Status, ...] = get_args(Status)

# The status that a rule leaves, the gravest first.
_LOWERS_TO: dict[str, Status] = {
    "evidence-failed": "fail",
    "regressed": "fail",
    "criterion-changed": "stale",
    "evidence-changed": "claimed",
    "evidence-unusable": "claimed",
    "no-evidence": "claimed",
    "empty-proof": "claimed",
    "code-changed": "stale",
    "not-proven": "claimed",
    "manual-check": "claimed",
}


def judge(given: JudgeInput) -> Judgement:
    judgement = _on_its_own(given)
    if not (given.from_branch or judgement.findings):
        return judgement
    rulings = (_lowered(r, [f for f in given.from_branch if f.criterion == r.id]) for r in judgement.criteria)
    findings = tuple(as_signed(f) if given.locked else f for f in (*judgement.findings, *given.from_branch))
    return replace(judgement, verdict="refused", criteria=tuple(rulings), findings=findings)


def _on_its_own(given: JudgeInput) -> Judgement:
    spec, claims = given.spec, given.claims or ()
    if spec is None:
        return Judgement("refused", findings=(finding("no-spec", given.card),))
    if not spec.criteria:
        if spec.unread_line:
            unread = finding("unread-requirement", given.card, file=spec.path.name, line=str(spec.unread_line))
            return Judgement("refused", findings=(unread,))
        if spec.doubtful_line:
            doubt = finding("doubtful-criterion", given.card, file=spec.path.name, line=str(spec.doubtful_line))
            return Judgement("refused", findings=(doubt,))
        if spec.promises_criteria or (given.claims is not None and not spec.criteria_waived):
            return Judgement("refused", findings=(finding("unreadable-criteria", given.card),))
        return Judgement("not-required")

    findings: list[Finding] = []
    claims_of: defaultdict[int, list[Claim]] = defaultdict(list)
    for claim, home in zip(claims, place(claims, spec.criteria), strict=True):
        if home:
            claims_of[home.number].append(claim)
        else:
            findings.append(finding("orphan-row", given.card, ac=claim.ac))
    rulings = []
    for criterion in spec.criteria:
        own = claims_of[criterion.number] or [Claim(criterion.id, "missing")]
        ruling, raised = max(
            (_rule(spec, criterion, claim, given) for claim in own), key=lambda r: STATUSES.index(r[0].status)
        )
        rulings.append(ruling)
        findings += raised + [finding("duplicate-row", given.card, criterion)] * (len(own) > 1)

    owed = list(requirements(given, spec, rulings))
    unmet = [raised for _, several in owed for raised in several]
    rulings = [_lowered(ruling, [f for f in unmet if f.criterion == ruling.id]) for ruling in rulings]
    findings += [*unmet, *uncited_findings(given, rulings)]
    findings += manual.checks_of_the_card(given.card, spec) if given.asks_person else ()
    aside = set_aside_commands(given, rulings)
    return Judgement(
        "refused" if findings else "pass",
        tuple(replace(ruling, set_aside=aside.get(ruling.hash, ())) for ruling in rulings),
        tuple(findings),
        tuple(requirement for requirement, _ in owed),
        count_tests(given, rulings),
        set_aside=aside.get("", ()),
    )


def _rule(spec: Spec, criterion: Criterion, claim: Claim, given: JudgeInput) -> tuple[Ruling, list[Finding]]:
    check = manual.manual_check(given.card, spec, criterion, claim) if given.asks_person else None
    if check and claim.status not in (*POSITIVE, "fail"):
        is_guess = claim.status == "needs-confirmation"
        claim = replace(claim, status="pass", criterion="", evidence=() if is_guess else claim.evidence)
    status: Status = claim.status if claim.status in STATUSES else "claimed"
    weighed = [weigh(citation, given) for citation in claim.evidence]
    proofs = [proof for proof, _ in weighed]
    objections = [objection for proof, objection in weighed if objection and not _excused(proof, proofs, claim, given)]
    if status in POSITIVE and claim.criterion not in ("", criterion.hash):
        objections.insert(0, ("criterion-changed", {}))
    if status in POSITIVE and not (objections or check):
        objections += unshown_tests(spec, criterion, proofs, given)
    proving = [c for c, proof in zip(claim.evidence, proofs, strict=True) if _proves(proof, status, given)]
    if proving and all(each.cannot_fail for each in proving) and not (objections or check or status == "fail"):
        objections.append(("empty-proof", {"checks": listed(list(dict.fromkeys(c.cannot_fail for c in proving)))}))
    elif status in POSITIVE:
        if not (objections or check or proving):
            attachments = listed([proof.path for proof in proofs if proof.path and proof.result == "unchecked"])
            objections.append(
                ("attachment", {"file": attachments}) if attachments else ("no-evidence", {"status": status})
            )
    elif status == "needs-confirmation":
        objections = [(status, {})]  # a guess proves nothing, not even a failure
    elif not (claim.drafted and objections):
        objections.append(("missing", {}) if status == "missing" else ("not-positive", {"status": claim.status}))
    findings = [finding(cause, given.card, criterion, **facts) for cause, facts in _distinct(objections)]
    if given.asks_person:
        accepted = manual.stale_accepted(given.card, criterion, claim, proofs, locked=given.locked)
        findings += filter(None, (check, accepted))
    ruling = Ruling(
        criterion.id,
        criterion.number,
        criterion.text,
        criterion.hash,
        status,
        group=criterion.group,
        note=claim.note,
        reason=claim.reason,
        proofs=tuple(proofs),
    )
    ruling = _lowered(ruling, findings)
    return replace(ruling, claimed="") if check else ruling, findings


def _lowered(ruling: Ruling, findings: Sequence[Finding]) -> Ruling:
    if not findings:
        return ruling
    rules = {raised.rule for raised in findings}
    status = next((status for rule, status in _LOWERS_TO.items() if rule in rules), ruling.status)
    if status == ruling.status or (ruling.status not in POSITIVE and status != "fail"):
        return ruling
    return replace(ruling, status=status, claimed=ruling.status)


def _excused(proof: Proof, proofs: Sequence[Proof], claim: Claim, given: JudgeInput) -> bool:
    """Old evidence stands if a person gave a reason, and an old supplied log yields to a fresh recording."""
    if proof.result != "stale":
        return False
    supplied_text = proof.origin == "supplied" and not is_picture(given.files[proof.path].exhibit)
    return bool(claim.reason) or (
        supplied_text and any(p.origin == "recorded" and p.result == "passed" for p in proofs)
    )


def _proves(proof: Proof, status: Status, given: JudgeInput) -> bool:
    if proof.result not in ("passed", "stale"):
        return False
    return status == "readonly" if proof.origin == "commit" else not is_before_picture(given.files[proof.path].exhibit)


def _distinct(objections: Sequence[Objection]) -> list[Objection]:
    """One objection a cause, since a command's log and its report fail or age together."""
    first = dict(reversed(objections))
    if "test-failed" in first:
        first = {cause: facts for cause, facts in first.items() if cause not in ("command-failed", "log-failed")}
    return [(cause, first.pop(cause)) for cause, _ in objections if cause in first]
