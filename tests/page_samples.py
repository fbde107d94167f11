"""The records of pages, made by hand, for states that take many commands to reach."""

from datetime import UTC, datetime

from msgspec.structs import replace

from proofbook.model.branch import EarlierCard, Held
from proofbook.model.change import Change, Commit, FileChange
from proofbook.model.evidence import Exhibit, Log, Recording
from proofbook.model.pages import ReviewPage, SelectedCard, SelectionPage
from proofbook.model.review import UNASKED, RunRecord, SignOff
from proofbook.model.tests import Case, Tally
from proofbook.model.verdict import Finding, Judgement, Proof, Ruling, Word

NOON = datetime(2025, 5, 6, 12, tzinfo=UTC)
HELD = Held(NOON, "5f3a9c1" * 5)
EDIT = FileChange(".roll/policy.yaml", "modified", added=1, removed=1, patch="@@ -1 +1 @@\n-gate: hard\n+gate: soft\n")
LOOSE = Commit("9b1c2d3" * 5, 1746532800, "Bump the total")
_RECORDING = Recording("r1", ("pytest", "-q"), "", NOON, "evidence/r1.txt", exit_code=0)
_EXHIBITS = (
    Exhibit("evidence/r1.txt", "log", "a" * 64, 20, recording="r1"),
    Exhibit("evidence/r1.xml", "report", "b" * 64, 300, recording="r1", tally=Tally(1)),
    Exhibit("evidence/smoke.log", "log", "c" * 64, 20),
)
_PROOFS = (
    Proof("Tests", "passed", "recorded", "evidence/r1.xml", cases=(Case("test_returns_it_all", "passed"),)),
    Proof("pytest -q", "passed", "recorded", "evidence/r1.txt"),
    Proof("Smoke test", "passed", "supplied", "evidence/smoke.log"),
)
_CRITERIA = ("A refund returns the full amount", "A second refund is declined", "The drawer stays shut")


def found(rule, message, criterion=None):
    return Finding(rule, criterion, message, "Stop and ask a person.", "")


def sign_off(decision, note, **more):
    return SignOff(decision, "", "", "human", NOON, "Tester", note, subject="PAY-1", **{"by_person": True, **more})


def passing(card="PAY-1", **more):
    """Its criteria are proven by a test, a command and a supplied file."""
    rulings = tuple(
        Ruling(f"{card}:AC{n}", n, text, str(n), "pass", proofs=(proof,))
        for n, (text, proof) in enumerate(zip(_CRITERIA, _PROOFS, strict=True), 1)
    )
    added = FileChange("refunds.py", "added", added=1, removed=0, patch="@@ -0,0 +1 @@\n+LIMIT = 1\n")
    record = RunRecord(
        card=card,
        title="Refunds",
        epic="payments",
        run="2025-05-06T12-00-00",
        sealed=NOON,
        judgement=Judgement("pass", rulings, tests=Tally(3)),
        exhibits=_EXHIBITS,
        recordings=(_RECORDING,),
        change=Change((replace(LOOSE, subject=f"{card}: add refunds"),), (added,)),
    )
    logs = {"evidence/r1.txt": Log("1 passed in 0.1s"), "evidence/smoke.log": Log("2 passed in 0.3s")}
    return ReviewPage(review=record, clearance=UNASKED, logs=logs, counted=("r1",), **more)


def judged(page, **changes):
    return replace(page, review=replace(page.review, judgement=replace(page.review.judgement, **changes)))


def waiting(card="PAY-1", **more):
    """It has a manual criterion, and has lost another."""
    page = passing(card, **more)
    manual = Ruling(f"{card}:AC4", 4, "Finance agrees with the wording [manual]", "4", "needs-confirmation")
    findings = (
        found("criteria-weakened", "This criterion was removed: Refunds return the tax"),
        found("manual-check", "A person must check this criterion.", manual.id),
    )
    return judged(page, verdict="refused", criteria=(*page.review.judgement.criteria, manual), findings=findings)


def agreed(card="PAY-1"):
    page = waiting(card, sign_offs=(sign_off("approved", "Read it with finance"),))
    before = page.review.judgement
    criteria = tuple(replace(ruling, status="pass") for ruling in before.criteria)
    word = Word("Tester", NOON, "Read it with finance", False, before.findings)
    return judged(page, verdict="pass", criteria=criteria, findings=(), words=(word,))


def failing(card="PAY-1", **more):
    page = passing(card, **more)
    first, *rest = page.review.judgement.criteria
    findings = (Finding("evidence-failed", first.id, "`test_returns_it_all` failed.", "Fix the code.", ""),)
    return judged(page, verdict="refused", criteria=(replace(first, status="fail"), *rest), findings=findings)


def selected(page, **more):
    return SelectedCard(id=page.review.card, title=page.review.title, newest=page, **more)


def earlier(state, count=1):
    tests = () if state == "holds" else ("test_adds_tax",)
    message = "assert 5 == 107" if state == "regressed" else ""
    return tuple(EarlierCard(f"{state.upper()}-{n}", "Tax", state, tests, message, HELD) for n in range(count))


def branch(*cards, **more):
    return SelectionPage(kind="branch", name="refunds", project="till", base="main", cards=cards, **more)


def busy_branch():
    """One of everything."""
    return branch(
        selected(passing("PAY-1")),
        selected(failing("PAY-2")),
        selected(agreed("PAY-3")),
        selected(waiting("PAY-4", rejection=sign_off("rejected", "The rate is wrong"))),
        selected(passing("PAY-5", sign_offs=(sign_off("rejected", "Too slow"),))),
        SelectedCard(id="PAY-6", title="Gift cards"),
        SelectedCard(id="PAY-7", title="Vouchers", error="ac-map.json:3: not JSON"),
        commit=HELD.commit,
        earlier=earlier("holds", 800) + earlier("regressed") + earlier("test-removed") + earlier("not-run", 3),
        edits=(EDIT,),
        loose=(LOOSE,),
    )
