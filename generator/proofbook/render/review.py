"""The review page: one run's verdict and evidence, in one file."""

from typing import TYPE_CHECKING

from msgspec import Struct

from proofbook.model.pages import ReviewPage
from proofbook.model.review import Amendment
from proofbook.model.verdict import POSITIVE, Ruling, Word
from proofbook.render.decisions import ShownSignOff, manual_checks, shown_sign_offs, shown_statuses
from proofbook.render.diff import FileDiff, file_diffs
from proofbook.render.findings import TranslatedFinding, TranslatedWord, prompt, told, words_told
from proofbook.render.proofs import Figure, Filed, Piece, Placer
from proofbook.render.strings import Strings
from proofbook.render.theme import Theme, cleared

if TYPE_CHECKING:
    from proofbook.privacy.masking import Safe

MOST_OPEN_CRITERIA = 6  # when none fails; of a longer list, only those with pictures are open


class CriterionView(Struct, frozen=True):
    """A criterion with its evidence."""

    ruling: Ruling
    pieces: list[Piece]
    open: bool
    shift: str
    tests: int
    flaky: int
    pictures: int
    status: str  # as `shown_statuses` gives it
    word: Word | None  # on which it passes
    amendments: list[Amendment]


class ReviewView(Struct, frozen=True):
    """A `ReviewPage`, arranged for its templates."""

    page: ReviewPage
    scope: str  # starts the ids of its elements, where it shares a page with other cards
    level: int  # of its headings
    proven: int
    findings: list[TranslatedFinding]
    words: list[TranslatedWord]
    sign_offs: list[ShownSignOff]
    prompt: str
    criteria: list[CriterionView]
    other_figures: list[Figure]
    diffs: list[FileDiff]
    spec_diffs: list[FileDiff]
    filed: list[Filed]
    anchors: dict[str, str]  # exhibit path -> the place that shows it


def review_page(theme: Theme, page: "Safe[ReviewPage]") -> str:
    return theme.render("review/page.html", page, view=arrange(theme.strings, cleared(page)))


def arrange(t: Strings, page: ReviewPage, scope: str = "") -> ReviewView:
    review, placer = page.review, Placer(page, scope)
    findings, checks = told(t, review.judgement), manual_checks(review.judgement)
    rulings, statuses = review.judgement.criteria, shown_statuses(review.judgement)
    troubled = {ruling.id for ruling in rulings if ruling.status not in POSITIVE}
    troubled.update(finding.ruling.id for finding in findings if finding.ruling)
    shifts = {shift.criterion: shift.kind for shift in page.shifts}
    entries = []
    # The open criteria ask first, so that shared evidence is embedded where the reader is looking.
    for ruling in sorted(rulings, key=lambda ruling: ruling.id not in troubled):
        pieces = placer.pieces(ruling)
        tests = sum(len(proof.cases) + proof.more_cases for proof in ruling.proofs)
        flaky = sum(case.flaky for proof in ruling.proofs for case in proof.cases)
        shots = [shot for piece in pieces if piece.figure for shot in piece.figure.shots]
        pictures = sum(shot.exhibit.kind == "picture" for shot in shots)
        is_open = ruling.id in troubled if troubled else len(rulings) <= MOST_OPEN_CRITERIA or pictures > 0
        entries.append(
            CriterionView(
                ruling=ruling,
                pieces=pieces,
                open=is_open,
                shift=shifts.get(ruling.id, ""),
                tests=tests,
                flaky=flaky,
                pictures=pictures,
                status=statuses[ruling.id],
                word=checks.get(ruling.id),
                amendments=[each for each in page.amendments if each.criterion == ruling.id],
            )
        )
    return ReviewView(
        page=page,
        scope=scope,
        level=3 if scope else 2,
        proven=review.judgement.proven,
        findings=findings,
        words=words_told(t, review.judgement),
        sign_offs=shown_sign_offs(page.sign_offs, review.judgement),
        prompt=prompt(t, review.card, findings) if findings else "",
        criteria=sorted(entries, key=lambda entry: entry.ruling.number),
        other_figures=placer.other_figures(),
        diffs=file_diffs(review.change.files, f"{scope}file"),
        spec_diffs=file_diffs(page.spec_edits, f"{scope}spec-edit"),
        filed=placer.filed(),
        anchors=placer.anchors,
    )
