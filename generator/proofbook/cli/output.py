"""All that a command prints passes through here: masked, and with no control code left raw."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofbook.errors import ProofbookError

if TYPE_CHECKING:
    from rich.progress import Progress

    from proofbook.model.settings import Language
    from proofbook.privacy.masking import Masker
    from proofbook.project.layout import Layout
    from proofbook.steps.snapshot import Snapshot

Piece = str | tuple[str, str]  # text, or text and its colour, `bold` or `dim`

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_layout: "Layout | None" = None
warnings: list[str] = []  # printed when the command ends

card_argument = click.argument("card", metavar="ID")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
base_option = click.option(
    "--base", default="", metavar="REF", help="The branch to compare with. Default: the default one."
)
lang_option = click.option(
    "--lang",
    "language",
    type=click.Choice(["en", "zh"]),
    help="The pages' language. Default: `site.lang` in policy.yaml, else en.",
)


def is_at_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def example(*lines: str) -> str:
    """A command's epilog."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def layout() -> "Layout":
    """Where the project around the working folder lies. From here on, its own masking patterns apply to the output."""
    from proofbook.project.layout import find_layout

    global _layout
    _layout = find_layout(Path.cwd())
    click.get_current_context().call_on_close(flush_warnings)
    return _layout


def project(language: "Language | None" = None, base: str = "") -> "Snapshot":
    from proofbook.steps.snapshot import take_snapshot

    return take_snapshot(layout(), warnings, language, base)


def say(*pieces: Piece, err: bool = False) -> None:
    """Print one line."""
    masker, line = _masker(), ""
    for piece in pieces:
        text, style = (piece, "") if isinstance(piece, str) else piece
        text = _CONTROL.sub(_visible, masker.mask(text))
        colour = style if style not in ("", "bold", "dim") else None
        line += (
            click.style(text, fg=colour, bold=style == "bold" or None, dim=style == "dim" or None) if style else text
        )
    click.echo(line, err=err)


def masked(text: str) -> str:
    """For text that is about to be cut short, which could leave a secret unrecognisable."""
    return _masker().mask(text)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """On a terminal, a bar that appears with the first report of progress."""
    if not sys.stderr.isatty():
        yield None
        return
    with ExitStack() as stack:

        @cache
        def bar() -> "Progress":
            from rich.console import Console
            from rich.progress import Progress

            # No refreshing thread: workers may be forked while the bar shows.
            shown = stack.enter_context(Progress(console=Console(stderr=True), transient=True, auto_refresh=False))
            shown.add_task(label)
            return shown

        yield lambda done, total: bar().update(bar().task_ids[0], completed=done, total=total, refresh=True)


def warn(text: str) -> None:
    say(("warning: ", "yellow"), text, err=True)


def flush_warnings() -> None:
    for text in dict.fromkeys(warnings):
        warn(text)
    warnings.clear()


def answer(fields: Mapping[str, object]) -> None:
    """Print one JSON object on one line. `Path` values are ours and stay whole, so that programs can open them."""
    import json

    import msgspec

    safe = _masker().clear({"outputVersion": 1, **fields}).value
    # The standard library can escape a file name that is not UTF-8.
    line = msgspec.json.encode(safe, enc_hook=lambda path: msgspec.Raw(json.dumps(str(path)))).decode()
    click.echo(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", line))


def report_error(error: ProofbookError, *, as_json: bool) -> None:
    if as_json:
        answer({"error": {"code": error.code, "message": str(error)}})
    say((f"error {error.code}: ", "red"), str(error), err=True)


def _visible(found: re.Match[str]) -> str:
    return " " if found[0] in "\r\n" else found[0].encode("unicode_escape").decode()


def _masker() -> "Masker":
    try:
        return _project_masker(_layout) if _layout else _plain_masker()
    except (ProofbookError, OSError):
        # The error that is being reported may be about the policy itself.
        return _plain_masker()


@cache
def _project_masker(layout: "Layout") -> "Masker":
    from proofbook.privacy.masking import Masker
    from proofbook.project.settings import read_policy

    policy = read_policy(layout)
    return Masker(policy.mask_patterns, policy.mask_exceptions)


@cache
def _plain_masker() -> "Masker":
    from proofbook.privacy.masking import Masker

    return Masker()
