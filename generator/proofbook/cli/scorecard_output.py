"""The scorecard, as text and as JSON."""

from proofbook.cli.output import Piece, say
from proofbook.model.scorecard import Scorecard

SHOWN_RELEASES = 8  # the newest, in the terminal
_COLOURS = {"S": "green", "A": "", "B": "yellow", None: "dim"}


def scorecard_fields(scorecard: Scorecard, passed: bool) -> dict[str, object]:
    return {
        "passed": passed,
        "releases": scorecard.releases,
        "capabilities": scorecard.capabilities,
        "regressions": scorecard.falls,
        "gradedB": scorecard.weak,
        "ungraded": scorecard.ungraded,
    }


def say_scorecard(scorecard: Scorecard, *, release: bool) -> None:
    # Names come last, so that no column depends on how wide a terminal draws them.
    releases = scorecard.releases[-SHOWN_RELEASES:]
    say(("  ".join((*releases, "capability")), "dim"))
    for capability in scorecard.capabilities:
        grades = zip(releases, capability.grades[-SHOWN_RELEASES:], strict=True)
        cells: list[Piece] = [((grade or "-").ljust(_width(name) + 2), _COLOURS[grade]) for name, grade in grades]
        say(*cells, capability.name, (f"  target {capability.target}" if capability.target else "", "dim"))
    say()
    for fall in scorecard.falls:
        say(("✗ regression: ", "red"), f"{fall.capability} was S in {fall.was}, and is now {fall.grade}")
    sign, colour = ("✗", "red") if release else ("!", "yellow")
    for name in scorecard.weak:
        say((f"{sign} graded B: ", colour), name)
    for name in scorecard.ungraded:
        say((f"{sign} not graded in {scorecard.releases[-1]}: ", colour), name)
    if scorecard.releasable:
        say(("✓ ", "green"), "No fall from S, and no B.")
    elif release:
        say("Not ready for release.")
    elif not scorecard.falls:
        say("No fall from S. `proofbook scorecard --release` would refuse.")


def _width(text: str) -> int:
    from unicodedata import east_asian_width

    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
