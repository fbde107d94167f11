"""Decides where each picture and log of a run stands on its page, so that each is embedded once."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from proofbook.model.evidence import Exhibit, Log, Picture, Recording
from proofbook.model.pages import ReviewPage
from proofbook.model.verdict import Proof, Ruling
from proofbook.render.excerpts import Excerpts

_PAIRED = re.compile(r"(.*/)?(before|after)-(.+?)(?:\.\w+)?", re.IGNORECASE)
Gap = Literal["", "video", "fault", "withheld", "cut", "missing"]


class Shot(Struct, frozen=True):
    """A picture or a video at one place on the page."""

    exhibit: Exhibit
    picture: Picture | None
    gap: Gap  # why there is no picture
    anchor: str  # of the place that embeds it
    embeds: bool  # this is that place


class Figure(Struct, frozen=True):
    """One shot, or a before and an after."""

    shots: tuple[Shot, ...]
    anchor: str


class LogExcerpt(Struct, frozen=True):
    """What a criterion shows of a log."""

    text: str  # empty when another criterion shows the same
    anchor: str  # of these lines
    whole: str  # the anchor of the whole log; empty when these lines are all of it
    shown_under: int  # the number of the criterion that shows them
    summary: str


class Piece(Struct, frozen=True):
    """A proof, with all that is shown under it."""

    proof: Proof
    exhibit: Exhibit | None
    recording: Recording | None
    output: LogExcerpt | None
    figure: Figure | None


class Filed(Struct, frozen=True):
    """A log in the list at the page's end, or a recorded command, whose log may be lacking."""

    path: str
    anchor: str
    recording: Recording | None
    log: Log | None
    embeds: bool


class Placer:
    """The first to ask for a picture or a short log embeds it; the later ones lead there."""

    def __init__(self, page: ReviewPage, scope: str = "") -> None:
        """Every anchor starts with `scope`."""
        self._page, self._scope = page, scope
        self._exhibits = {exhibit.path: exhibit for exhibit in page.review.exhibits}
        self._recordings = {recording.id: recording for recording in page.review.recordings}
        self._pairs = _pairs(exhibit.path for exhibit in page.review.exhibits if exhibit.kind == "picture")
        self._log_anchors = {log: f"{scope}log-{n}" for n, log in enumerate(dict.fromkeys(page.logs.values()), 1)}
        self._excerpts: dict[Log, Excerpts] = {}
        self._outputs: dict[tuple[Log, str], LogExcerpt] = {}
        self._embedded_logs: set[Log] = set()
        self._embedded_pictures: dict[Picture, str] = {}
        self._places = 0
        self.anchors = {path: self._log_anchors[log] for path, log in page.logs.items()}  # by exhibit path

    def pieces(self, ruling: Ruling) -> list[Piece]:
        pieces: list[Piece] = []
        cited = {proof.path for proof in ruling.proofs}
        shown: set[str] = set()
        for proof in ruling.proofs:
            exhibit = self._exhibits.get(proof.path)
            recording = self._recordings.get(exhibit.recording) if exhibit else None
            # A command goes with its log where the criterion cites that, else with the first of its other files.
            if recording and (recording.log in shown or (recording.log in cited and recording.log != proof.path)):
                recording = None
            log_path = recording.log if recording else proof.path
            output = figure = None
            if log_path not in shown:
                output = self._output(log_path, ruling.number, proof)
            if exhibit and exhibit.kind in ("picture", "video") and exhibit.path not in shown:
                figure = self._figure(exhibit)
                shown.update(shot.exhibit.path for shot in figure.shots)
            shown.add(log_path)
            if figure is None and pieces and self._completes(proof, pieces[-1]):
                first = pieces[-1].proof
                pieces[-1] = replace(pieces[-1], proof=replace(first, label=f"{first.label} / {proof.label}"))
            else:
                pieces.append(Piece(proof, exhibit, recording, output, figure))
        return pieces

    def other_figures(self) -> list[Figure]:
        """The pictures and videos that no criterion has shown."""
        visual = [exhibit for exhibit in self._exhibits.values() if exhibit.kind in ("picture", "video")]
        return [self._figure(exhibit) for exhibit in visual if exhibit.path not in self.anchors]

    def filed(self) -> list[Filed]:
        """Every recorded command, and every log that is not whole under a criterion."""
        recorded = {recording.log for recording in self._recordings.values()}
        entries: list[tuple[str, Recording | None]] = [(each.log, each) for each in self._recordings.values()]
        entries += [
            (path, None)
            for path, log in self._page.logs.items()
            if path not in recorded and log not in self._embedded_logs
        ]
        filed = []
        for path, recording in entries:
            log = self._page.logs.get(path)
            embeds = log is not None and log not in self._embedded_logs
            if log is not None:
                self._embedded_logs.add(log)
            filed.append(Filed(path, self.anchors.get(path, ""), recording, log, embeds))
        return filed

    def _completes(self, proof: Proof, piece: Piece) -> bool:
        """Whether the proof is the other half of the piece's pair, and has nothing else to say."""
        other = piece.proof
        same = (proof.result, proof.origin, proof.why) == (other.result, other.origin, other.why)
        return same and proof.path != other.path and proof.path in self._pairs.get(other.path, ())

    def _output(self, path: str, criterion: int, proof: Proof) -> LogExcerpt | None:
        log, exhibit = self._page.logs.get(path), self._exhibits.get(path)
        if log is None or (exhibit and exhibit.kind == "report"):
            return None
        if log not in self._excerpts:
            self._excerpts[log] = Excerpts(log)
        excerpts = self._excerpts[log]
        summary = exhibit.summary.line if exhibit and exhibit.summary else ""
        text = excerpts.pick(criterion, summary, failed=proof.result in ("failed", "reproduction"))
        if not text:
            return None
        if first := self._outputs.get((log, text)):
            return LogExcerpt("", first.anchor, first.whole, first.shown_under, summary)
        if excerpts.short:
            self._embedded_logs.add(log)
            output = LogExcerpt(text, self._log_anchors[log], "", criterion, summary)
        else:
            output = LogExcerpt(text, self._place("lines"), self._log_anchors[log], criterion, summary)
        # One line is no longer than the link that would lead to it.
        if excerpts.short or "\n" in text:
            self._outputs[log, text] = output
        return output

    def _figure(self, exhibit: Exhibit) -> Figure:
        anchor = self._place("figure")
        paths = self._pairs.get(exhibit.path, (exhibit.path,))
        for path in paths:
            self.anchors.setdefault(path, anchor)
        return Figure(tuple(self._shot(self._exhibits[path]) for path in paths), anchor)

    def _shot(self, exhibit: Exhibit) -> Shot:
        picture = self._page.pictures.get(exhibit.path) if exhibit.kind == "picture" else None
        if picture is None:
            return Shot(exhibit, None, self._gap(exhibit), "", False)
        # A picture that lies beside the page costs nothing to show again.
        embeds = bool(picture.href) or picture not in self._embedded_pictures
        if embeds:
            self._embedded_pictures[picture] = self._place("picture")
        return Shot(exhibit, picture, "", self._embedded_pictures[picture], embeds)

    def _gap(self, exhibit: Exhibit) -> Gap:
        if exhibit.fault:
            return "fault"
        if exhibit.kind == "video":
            return "video"
        if self._page.clearance.ground in ("exposed", "publishing", "declined"):
            return "withheld"
        return "cut" if exhibit.path in self._page.cuts else "missing"

    def _place(self, kind: str) -> str:
        self._places += 1
        return f"{self._scope}{kind}-{self._places}"


def _pairs(paths: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Each picture named `before-<stem>` or `after-<stem>` whose partner exists -> the two, in that order."""
    sides: dict[tuple[str, str], dict[str, str]] = {}
    for path in paths:
        if named := _PAIRED.fullmatch(path):
            sides.setdefault((named[1], named[3].lower()), {}).setdefault(named[2].lower(), path)
    pairs = [(side["before"], side["after"]) for side in sides.values() if len(side) == 2]
    return {path: pair for pair in pairs for path in pair}
