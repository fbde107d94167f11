"""Rules that hide what is saved among the cards between two commands. They stay on this machine.

No rule here matches a spec, a note, or a run that another tool makes: git would pass those over without a word.
"""

from collections.abc import Callable

from proofbook import files
from proofbook.project.layout import Layout
from proofbook.store import ignoring, runs

_SUFFIXES = ("png", "jpg", "jpeg", "gif", "webp", "avif", "heic", "bmp", "mp4", "mov", "webm", "mkv")
# An epic's folder, a card's, and any in a card's that is no run: those begin with a digit or with `cycle-`.
_PLACES = ("*/", "*/*/", "*/*/[!0-9c]*/**/", "*/*/c[!y]*/**/")
_PICTURES = [f"/{place}*.{''.join(f'[{c}{c.upper()}]' for c in suffix)}" for place in _PLACES for suffix in _SUFFIXES]
_DUE = "# the pictures that were hidden until now"


def is_picture_name(name: str) -> bool:
    return name.lower().rpartition(".")[2] in _SUFFIXES


def records_of_our_runs(home: str) -> list[str]:
    """Rules that let through what we masked, so that a card's folder that is moved does not lose its runs."""
    return [f"!{home}/*/*/{runs.OUR_NAME}/{name}" for name in ("review.json", ".gitattributes", "recordings/")]


_RUNS = [f"/*/*/{runs.OUR_NAME}/*", *records_of_our_runs("")]


class UnseenFiles:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def hide(self) -> None:
        """Pictures too, until git is known to be allowed them."""
        self._change(lambda rules: rules or [*_RUNS, *_PICTURES])

    def hides_pictures(self) -> bool:
        return _PICTURES[0] in self._rules()

    def hide_pictures(self) -> None:
        self._change(lambda _: [*_RUNS, *_PICTURES])

    def allow_pictures(self) -> None:
        self._change(lambda rules: [*_RUNS, *([_DUE] if _PICTURES[0] in rules or _DUE in rules else ())])

    def are_pictures_due(self) -> bool:
        """Whether pictures that were hidden are allowed now, and have yet to be examined."""
        return _DUE in self._rules()

    def mark_examined(self) -> None:
        self._change(lambda rules: [rule for rule in rules if rule != _DUE])

    def _rules(self) -> list[str]:
        return ignoring.standing_rules(self._layout.features)

    def _change(self, change: Callable[[list[str]], list[str]]) -> None:
        folder = self._layout.features
        rules = self._rules()
        if folder.is_dir() and rules != ([] if ignoring.has_their_rules(folder) else change(rules)):
            with files.locked(self._layout.cache, "unseen"):
                ignoring.set_standing_rules(folder, change(self._rules()))
