"""What templates receive. Text in these records is plain or markdown, never HTML."""

from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct

from proofbook.model.activity import Process
from proofbook.model.branch import EarlierCard, WeakenedTest
from proofbook.model.cards import Document, State
from proofbook.model.change import Commit, FileChange
from proofbook.model.evidence import Log, Picture
from proofbook.model.review import Amendment, Clearance, Decision, RunKind, RunRecord, SignOff
from proofbook.model.trace import Trajectory
from proofbook.model.verdict import Judgement, Verdict

Attention = Literal[
    "error",
    "regressed",
    "refused",
    "stale",
    "rejected",
    "needs-person",
    "unattested",
    "not-merged",
    "awaiting-sign-off",
]
# A verdict as a reader is told it. `elsewhere`: its run tested other code. `none`: no run. `empty`: no card.
Standing = Literal["needs-person", "refused", "rejected", "error", "elsewhere", "none", "pass", "not-required", "empty"]


def standing_of(verdict: Verdict, awaits_person: bool) -> Standing:
    return "needs-person" if awaits_person else verdict


def _ends_in_rejection(sign_offs: tuple[SignOff, ...]) -> bool:
    return bool(sign_offs) and sign_offs[-1].decision == "rejected"


class Shift(Struct, frozen=True):
    """How a criterion differs from the previous run."""

    criterion: str
    kind: Literal["new", "fixed", "regressed"]


class ReviewPage(Struct, frozen=True, kw_only=True):
    review: RunRecord
    clearance: Clearance
    state: State = "unknown"
    logs: dict[str, Log] = {}  # by exhibit path
    pictures: dict[str, Picture] = {}  # by exhibit path; one that is not here is withheld, absent or was cut for size
    counted: tuple[str, ...] = ()  # ids of the recordings that count; the others are earlier attempts
    previous_run: str = ""
    shifts: tuple[Shift, ...] = ()
    process: Process | None = None
    trajectories: tuple[Trajectory, ...] = ()  # empty when `review.traces` are withheld
    sign_offs: tuple[SignOff, ...] = ()  # that hold for this run, oldest first
    rejection: SignOff | None = None  # of an earlier state of the work, if nobody has decided since
    amendments: tuple[Amendment, ...] = ()
    earlier: EarlierCard | None = None  # how it fared in later runs of the tests on this branch
    spec_edits: tuple[FileChange, ...] = ()  # since the base
    weakened: tuple[WeakenedTest, ...] = ()  # by the branch; only on a page that is shared alone
    outgrown: bool = False  # sealed as a pass, but refused when judged again
    cuts: tuple[str, ...] = ()  # exhibits shortened, shrunk or left out to keep a shared file small

    @property
    def standing(self) -> Standing:
        judged = standing_of(self.review.judgement.verdict, self.review.judgement.awaits_person)
        return "rejected" if judged != "refused" and _ends_in_rejection(self.sign_offs) else judged


class SelectedCard(Struct, frozen=True, kw_only=True):
    """One of the cards that are shared together."""

    id: str
    title: str
    newest: ReviewPage | None = None  # the newest finished run, judged again
    error: str = ""  # why it cannot be read
    elsewhere: bool = False  # work on it lies between the range's end and the code that is checked out

    @property
    def standing(self) -> Standing:
        if self.newest is None:
            return "error" if self.error else "none"
        return "elsewhere" if self.elsewhere else self.newest.standing

    @property
    def is_settled(self) -> bool:
        return self.standing in ("pass", "not-required")


class SelectionPage(Struct, frozen=True, kw_only=True):
    """Several cards in one file."""

    kind: Literal["branch", "range", "epic", "cards"]
    name: str = ""  # of the branch, range or epic
    project: str = ""
    base: str = ""  # of a branch
    commit: str = ""  # that is checked out
    judgement: Judgement = Judgement("pass")  # a branch's own findings, and the words that answer them
    sign_offs: tuple[SignOff, ...] = ()  # on those, oldest first
    cards: tuple[SelectedCard, ...] = ()
    earlier: tuple[EarlierCard, ...] = ()
    edits: tuple[FileChange, ...] = ()  # to specs and policy
    weakened: tuple[WeakenedTest, ...] = ()
    loose: tuple[Commit, ...] = ()

    @property
    def standing(self) -> Standing:
        """Only cards that passed make a pass."""
        own = standing_of(self.judgement.verdict, self.judgement.awaits_person)
        found = {card.standing for card in self.cards} | ({own} if self.judgement.findings else set())
        if "rejected" in found or _ends_in_rejection(self.sign_offs):
            return "rejected"
        if found - {"needs-person", "pass", "not-required"}:
            return "refused"
        return min(found, key=get_args(Standing).index, default="empty")

    @property
    def verdict(self) -> Verdict:
        if self.standing in ("not-required", "empty"):
            return "not-required"
        return "pass" if self.standing == "pass" else "refused"


class RunLine(Struct, frozen=True):
    name: str
    time: datetime | None
    kind: RunKind
    verdict: Verdict | None = None  # when it was sealed
    proven: int = 0
    criteria: int = 0
    decision: Decision | None = None
    awaits_person: bool = False

    @property
    def standing(self) -> Standing:
        return standing_of(self.verdict, self.awaits_person) if self.verdict else "none"


class CardLine(Struct, frozen=True, kw_only=True):
    """A card in a list, a chart or the search index."""

    id: str
    title: str
    epic: str
    state: State
    href: str  # from the site's root
    verdict: Verdict | None = None  # None before the first run
    unsealed: bool = False
    criteria: tuple[str, ...] = ()
    proven: int = 0
    attention: Attention | None = None  # the most pressing reason why it needs a person
    problem: str = ""  # the error, or the first finding's rule
    decision: Decision | None = None
    rejection: SignOff | None = None  # of an earlier state of the work, if nobody has decided since
    delivered: str = ""  # the UTC date of its newest run
    awaits_person: bool = False
    earlier: EarlierCard | None = None  # how it fared in later runs of the tests on this branch

    @property
    def standing(self) -> Standing:
        if self.attention == "error":
            return "error"
        return standing_of(self.verdict, self.awaits_person) if self.verdict else "none"


class CardLink(Struct, frozen=True):
    id: str
    title: str = ""
    state: State = "unknown"
    href: str = ""  # empty for an id that the project lacks


class CardPage(Struct, frozen=True, kw_only=True):
    card: CardLine
    epic_href: str
    status_text: str = ""
    created: str = ""
    spec: str = ""  # markdown
    spec_pictures: dict[str, Picture] = {}  # by the source that the markdown gives; the others show as gaps
    ground: str = ""  # on which those are shown, as `Clearance.ground`
    depends_on: tuple[CardLink, ...] = ()
    needed_by: tuple[CardLink, ...] = ()
    runs: tuple[RunLine, ...] = ()  # newest first
    newest: ReviewPage | None = None  # the newest finished run, judged again


class EpicPage(Struct, frozen=True):
    name: str
    href: str
    cards: tuple[CardLine, ...]
    documents: tuple[Document, ...] = ()
    pictures: dict[str, Picture] = {}  # of the documents, as `CardPage.spec_pictures`
    ground: str = ""


class EpicLink(Struct, frozen=True):
    name: str
    href: str


class FrontPage(Struct, frozen=True):
    cards: tuple[CardLine, ...]  # in the backlog's order
    epics: tuple[EpicLink, ...]


class Site(Struct, frozen=True):
    """What every page of a site knows about the whole."""

    title: str
    has_cycles: bool = False  # `cycles/index.html` exists
    has_scorecard: bool = False  # `scorecard.html` exists
