"""What the judge says. The terminal, the JSON and every page show these records."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from proofbook.model.tests import Case, Tally

Verdict = Literal["pass", "refused", "not-required"]
Status = Literal[
    "pass",
    "pass-with-evidence",
    "readonly",
    "partial",
    "needs-confirmation",
    "claimed",
    "stale",
    "blocked",
    "missing",
    "fail",
]
POSITIVE: frozenset[str] = frozenset({"pass", "pass-with-evidence", "readonly"})
# Only a person can lift these. All other rules are the builder's to meet.
PERSONS_RULES = frozenset({"manual-check", "criteria-weakened", "test-removed", "policy-loosened", "stale-accepted"})


class Finding(Struct, frozen=True):
    rule: str  # such as `evidence-failed`
    criterion: str | None  # its id; None for a finding about the whole card
    message: str  # English; commands and file names stand in backticks
    fix: str
    cause: str  # the key of its wording, for translation
    facts: dict[str, str] = {}  # the values in that wording

    @property
    def decider(self) -> Literal["builder", "person"]:
        return "person" if self.rule in PERSONS_RULES else "builder"


class Word(Struct, frozen=True):
    """A person's approval, with the findings that it answers."""

    name: str  # the signer, else git's user.name
    time: datetime
    note: str
    signed: bool
    findings: tuple[Finding, ...]


class Proof(Struct, frozen=True, omit_defaults=True):
    """One piece of evidence under a criterion, as judged."""

    label: str
    result: Literal["passed", "failed", "unusable", "stale", "reproduction", "unchecked"]
    origin: Literal["recorded", "supplied", "commit", "link"]
    path: str = ""  # of an exhibit
    url: str = ""  # as the builder gave it: any scheme
    commit: str = ""
    cases: tuple[Case, ...] = ()  # the cited tests, or a whole report's most telling ones; failures first
    more_cases: int = 0
    why: str = ""  # the drafter's reason


class Ruling(Struct, frozen=True, omit_defaults=True):
    """One criterion, as judged."""

    id: str
    number: int
    text: str  # markdown
    hash: str
    status: Status
    claimed: str = ""  # the row's own status, where the judge lowered it
    group: str = ""
    note: str = ""
    reason: str = ""  # why evidence older than the code was accepted
    proofs: tuple[Proof, ...] = ()
    set_aside: tuple[str, ...] = ()  # commands that were failing for it when `--replace` put another in their place


class Requirement(Struct, frozen=True, omit_defaults=True):
    """One line of the table of what the card owes beside what is present."""

    kind: str  # `screenshot`, `tests`, `document`, `command`, or a kind that the Evaluation contract names
    # `mode`, `deliverable_url`, `physical_terminal`, `marked`, `wording`, `surface`, `deliverable_cmd`, `contract`
    source: str
    state: Literal["met", "unmet", "unverified", "exempt"]
    subject: str = ""  # the mode, URL, command, criterion or files that ask for it
    present: str = ""  # what meets it, or the exemption's reason


class Judgement(Struct, frozen=True):
    verdict: Verdict
    criteria: tuple[Ruling, ...] = ()
    findings: tuple[Finding, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    tests: Tally = Tally()
    set_aside: tuple[str, ...] = ()  # like a ruling's, of the commands that were for no criterion
    words: tuple[Word, ...] = ()  # what they answer is no longer among the findings

    @property
    def awaits_person(self) -> bool:
        return bool(self.findings) and all(finding.decider == "person" for finding in self.findings)

    @property
    def proven(self) -> int:
        return sum(ruling.status in POSITIVE for ruling in self.criteria)
