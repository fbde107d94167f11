"""What a card owes beyond its rows: screenshots, its mode's own kind of proof, and the checks that it declares."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from proofbook.checking import paths
from proofbook.checking.attempts import counted, runs_command
from proofbook.checking.findings import finding, listed
from proofbook.checking.proofs import JudgeInput, is_before_picture, is_picture
from proofbook.model.cards import Criterion, Expectation, Spec
from proofbook.model.evidence import Exhibit
from proofbook.model.verdict import Finding, Proof, Requirement, Ruling

DECLARED_COMMANDS = ("command", "external-smoke")
_SCREENSHOT_WORDS = re.compile(r"screen[ -]?shot|截图|截圖|截屏|スクリーンショット", re.IGNORECASE)
_SHELL_SYNTAX = re.compile(r"[|&;<>$`*?()~]|^\w+=")
_MARK = "[visual-evidence]"

Owed = tuple[Requirement, list[Finding]]


class _Present(Struct, frozen=True):
    """What some criteria have to show, by kind."""

    pictures: list[str]
    tests: list[str]
    recorded: list[str]


def requirements(given: JudgeInput, spec: Spec, rulings: Sequence[Ruling]) -> Iterator[Owed]:
    yield from _screenshots(given, spec, rulings)
    yield from _mode(given, spec, _present(given, rulings))
    for command in spec.deliverable_commands:
        yield _declared(given, "command", "deliverable_cmd", command, ())
    for expectation in spec.expectations:
        yield _expected(given, spec, expectation, rulings)


def _screenshots(given: JudgeInput, spec: Spec, rulings: Sequence[Ruling]) -> Iterator[Owed]:
    pictures = _pictures(given, rulings)
    exemption = spec.screenshot_exempt or ("policy.yaml" if given.epic in given.policy.exempt_epics else "")
    worded = [criterion.id for criterion in spec.criteria if _SCREENSHOT_WORDS.search(criterion.text)]
    # Source, whether it applies, what asks, and whether an exemption lifts it.
    grounds = [
        ("mode", spec.mode == "visual_ui", "visual_ui", False),
        ("deliverable_url", bool(spec.deliverable_urls), listed(spec.deliverable_urls), False),
        ("physical_terminal", spec.physical_terminal is not None, spec.physical_terminal or "", False),
        ("wording", bool(worded), listed(worded), True),
        ("surface", bool(surfaces := _surfaces(given)), listed(surfaces), True),
    ]
    reported = False
    for source, applies, subject, liftable in grounds:
        if not applies:
            continue
        if liftable and exemption and not pictures:
            yield Requirement("screenshot", source, "exempt", subject, exemption), []
            continue
        # One picture meets them all, so one finding is enough.
        findings = [] if pictures or reported else [finding(f"screenshot-{source}", given.card, subject=subject)]
        reported = True
        yield Requirement("screenshot", source, _state(pictures), subject, listed(pictures)), findings
    for criterion, ruling in zip(spec.criteria, rulings, strict=True):
        if _MARK in criterion.text.lower():
            own = _present(given, [ruling]).pictures
            findings = [] if own else [finding("screenshot-marked", given.card, criterion)]
            yield Requirement("screenshot", "marked", _state(own), criterion.id, listed(own)), findings


def _pictures(given: JudgeInput, rulings: Sequence[Ruling]) -> list[str]:
    """The pictures of the delivered work: those cited as proof, and fresh ones that lie in the run uncited."""
    cited = {proof.path for ruling in rulings for proof in ruling.proofs}
    loose = [
        path
        for path, file in given.files.items()
        if is_picture(file.exhibit)
        and not (
            path in cited or file.exhibit.outdated_by or file.exhibit.names_another or is_before_picture(file.exhibit)
        )
    ]
    return _present(given, rulings).pictures + loose


def _surfaces(given: JudgeInput) -> list[str]:
    globs = given.policy.visual_globs
    visual = paths.is_visual if globs is None else paths.matching(globs)
    # An untracked page is far more often a saved report than the card's work.
    return [
        file.path
        for file in given.change.files
        if visual(file.path) and not (file.status == "untracked" and file.path.endswith(".html"))
    ]


def _mode(given: JudgeInput, spec: Spec, present: _Present) -> Iterator[Owed]:
    if spec.mode == "docs_content":
        kind, found = "document", _documents(given) + present.recorded
    elif spec.mode and spec.mode != "visual_ui":
        kind, found = "tests", list(dict.fromkeys(present.tests + present.recorded))
    else:
        return
    findings = [] if found else [finding(f"mode-{kind}", given.card, subject=spec.mode)]
    yield Requirement(kind, "mode", _state(found), spec.mode, listed(found)), findings


def _declared(given: JudgeInput, kind: str, source: str, command: str, criteria: Sequence[Criterion]) -> Owed:
    """We never run what a spec names, so it stays unverified until someone records it."""
    for recording in counted(given.recordings):
        log = given.file(recording.log).exhibit
        if recording.succeeded and _is_sound(log) and runs_command(recording.command, command):
            return Requirement(kind, source, "met", command, shlex.join(recording.command)), []
    for exhibit in (file.exhibit for file in given.files.values()):
        if exhibit.exit_code == 0 and _is_sound(exhibit) and exhibit.command.split() == command.split():
            return Requirement(kind, source, "met", command, exhibit.path), []
    # Typed as it stands, a pipeline would be recorded only up to its first pipe.
    typed = shlex.join(("sh", "-c", command)) if _SHELL_SYNTAX.search(command) else command
    findings = [finding("unverified-criterion", given.card, criterion, command=typed) for criterion in criteria]
    findings = findings or [finding("unverified-command", given.card, command=typed)]
    return Requirement(kind, source, "unverified", command), findings


def _is_sound(output: Exhibit) -> bool:
    said_no = output.summary and (output.summary.failed or not output.summary.proves)
    return not (output.fault or output.outdated_by or output.failure or said_no)


def _expected(given: JudgeInput, spec: Spec, expectation: Expectation, rulings: Sequence[Ruling]) -> Owed:
    kind, target = expectation.kind, expectation.target
    criteria = [criterion for criterion in spec.criteria if criterion.number in expectation.proves]
    if kind in DECLARED_COMMANDS and target:
        return _declared(given, kind, "contract", target, criteria)
    present = _present(given, [ruling for ruling in rulings if not criteria or ruling.number in expectation.proves])
    if kind in DECLARED_COMMANDS:
        findings = (
            [] if present.recorded else [finding("missing", given.card, c) for c in criteria or spec.criteria[:1]]
        )
        state = _state(present.recorded, "unverified")
        return Requirement(kind, "contract", state, target, listed(present.recorded)), findings
    found = {
        "test": present.tests,
        "screenshot": present.pictures or _pictures(given, rulings),
        "document": _documents(given),
        "diff": [file.path for file in given.change.files],
    }.get(kind)
    state = "unverified" if found is None else _state(found)
    return Requirement(kind, "contract", state, target, listed(found or [])), []


def _present(given: JudgeInput, rulings: Sequence[Ruling]) -> _Present:
    # Stale evidence has its own finding, and is not reported as absent too.
    proofs: dict[str, Proof] = {
        proof.path: proof for r in rulings for proof in r.proofs if proof.path and proof.result in ("passed", "stale")
    }
    exhibits = [given.files[path].exhibit for path in proofs]
    return _Present(
        pictures=[e.path for e in exhibits if is_picture(e) and not is_before_picture(e)],
        tests=[e.path for e in exhibits if e.tally or e.summary],
        recorded=[e.path for e in exhibits if e.recording or e.exit_code is not None],
    )


def _documents(given: JudgeInput) -> list[str]:
    return [file.path for file in given.change.files if paths.is_document(file.path)]


def _state(
    found: Sequence[str], otherwise: Literal["unmet", "unverified"] = "unmet"
) -> Literal["met", "unmet", "unverified"]:
    return "met" if found else otherwise
