"""What is stored about a run: its record, and the sign-offs on it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from proofbook.model.branch import CardOutcome
from proofbook.model.change import Change, Footprint
from proofbook.model.evidence import Claim, Exhibit, Recording
from proofbook.model.settings import Gate, Language
from proofbook.model.verdict import Finding, Judgement

Visibility = Literal["private", "public", "unknown"]
Decision = Literal["approved", "rejected"]
Actor = Literal["human", "agent"]
# `unsealed`: it holds another tool's page. `open`: it holds none. `leftover`: the local files of a run that belongs
# to another branch or a stash.
RunKind = Literal["sealed", "unsealed", "open", "leftover"]


class Clearance(Struct, frozen=True):
    """Whether pictures and transcripts may be shown, and on what ground."""

    visibility: Visibility
    # `private`, `waiver`, `flag` and `loopback` let them through. `exposed` (not private) and `publishing`
    # (`build --out`) hold them back, as does `declined` (`--no-images`). `unasked`: nothing to protect.
    ground: Literal["private", "waiver", "flag", "loopback", "exposed", "publishing", "declined", "unasked"]

    @property
    def allowed(self) -> bool:
        return self.ground in ("private", "waiver", "flag", "loopback")


UNASKED = Clearance("unknown", "unasked")


class RunRecord(Struct, frozen=True, kw_only=True):
    """`review.json`. A run that another tool made gets one too, in memory only, with no `sealed` time."""

    version: int = 2
    card: str
    title: str
    epic: str
    run: str
    sealed: datetime | None
    follows: tuple[str, ...] = ()  # the card's finished runs that it knew of, less those that they knew of
    took_over: tuple[str, ...] = ()  # likewise its open runs, which another branch may yet seal
    absorbed: tuple[str, ...] = ()  # the ids of the recordings' notes that it read, whether it carries them or not
    judgement: Judgement
    gate: Gate = "hard"
    regressions: tuple[CardOutcome, ...] = ()  # the first few earlier cards that were failing, for other clones
    base: str = ""  # the commit that the base stood at
    on_branch: bool = False  # it was sealed on another branch than the default one
    on_others_branch: bool = False  # that branch was named for another card
    locked: bool = False  # the base listed reviewers
    mode: str = ""
    summary: str = ""
    rows: tuple[Claim, ...] | None = None  # the claims as judged; None when the card had no map
    cited: dict[str, str] = {}  # a path as a row cites it -> the exhibit that it led to
    shadowed: dict[str, str] = {}  # a cited path -> the hash of a file there in the card's folder, which was not used
    exhibits: tuple[Exhibit, ...] = ()
    recordings: tuple[Recording, ...] = ()  # oldest first, with the attempts that were new in this run
    change: Change = Change()
    traces: tuple[str, ...] = ()  # exhibits that are transcripts
    clearance: Clearance = UNASKED
    masked: int = 0  # secrets masked in this record
    language: Language = "en"  # of its page
    page: str = ""  # SHA-256 of the review page, where that is sealed with it; else the page can be made again
    inputs: str = ""  # only in version 1: a digest of what the verdict rested on


class SignOff(Struct, frozen=True):
    decision: Decision
    run: str
    record: str  # SHA-256 of the run's review.json
    actor: Actor
    time: datetime
    name: str = ""  # git's user.name, if set
    note: str = ""
    id: str = ""
    follows: tuple[str, ...] = ()  # the decisions that it knew of
    subject: str = ""  # the card; for a branch's own findings, the branch
    basis: str = ""  # a digest of the criteria and the net change, for as long as which it holds
    footprint: Footprint | None = None  # of that change; without one, the basis is of `Change.digest`
    answers: tuple[Finding, ...] = ()  # those that only a person may decide
    at_terminal: bool = False  # or in the viewer, by someone who said that they are human
    signature: str = ""  # by `ssh-keygen -Y`
    # These are found anew each time that it is read.
    by_person: bool = False
    signer: str = ""  # whom the base's reviewers file names for the signature

    @property
    def is_unverified(self) -> bool:
        """It says that a human made it, which nothing shows. Version 1 did not tell."""
        return self.actor == "human" and bool(self.subject) and not self.by_person


class Amendment(Struct, frozen=True):
    """A person agreed that later work changes or removes the tests of a card's criterion."""

    criterion: str  # its id
    by: str  # the later card, or the branch
    tests: str
    word: SignOff
