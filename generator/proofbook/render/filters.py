"""The filters that templates may use."""

import re
import shlex
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import partial

from markupsafe import Markup, escape

from proofbook.checking.reasons import read_reason
from proofbook.render import ansi, markdown
from proofbook.render.decisions import actor_of
from proofbook.render.strings import Strings
from proofbook.render.text import masks
from proofbook.render.urls import picture_url, safe_url

_ACTS_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!]')


def filters(t: Strings) -> dict[str, Callable[..., object]]:
    return {
        "time": partial(time, t),
        "day": day,
        "duration": partial(duration, t),
        "size": partial(size, t),
        "number": "{:,}".format,
        "safe_url": safe_url,
        "picture_url": picture_url,
        "markdown": partial(markdown.blocks, t),
        "inline_markdown": partial(markdown.inline, t),
        "ansi": ansi.coloured,
        "ticks": markdown.ticks,
        "reason": partial(reason, t),
        "actor": lambda sign_off: t(f"review.actor.{actor_of(sign_off)}"),
        "shell": shell,
        "masks": masks,
    }


def time(t: Strings, moment: datetime | float | None) -> Markup:
    """In UTC, so that a page reads the same wherever it was built. A time without a zone is called local."""
    try:
        if isinstance(moment, int | float):
            moment = datetime.fromtimestamp(moment, UTC)
        elif moment and moment.tzinfo:
            moment = moment.astimezone(UTC)
    except (OverflowError, OSError, ValueError):
        moment = None
    if moment is None:
        return escape(t("base.unknown"))
    zone = "UTC" if moment.tzinfo else escape(t("base.local-time"))
    stamp = moment.isoformat(timespec="seconds")
    return Markup(f'<time datetime="{stamp}">{stamp[:10]} {stamp[11:16]} {zone}</time>')


def day(moment: datetime) -> str:
    """Its date in UTC."""
    return moment.astimezone(UTC).date().isoformat()


def duration(t: Strings, seconds: float | None) -> str:
    if seconds is None or not 0 <= seconds < float("inf"):
        return t("base.unknown")
    if seconds < 0.9995:
        return t("base.milliseconds", n=round(seconds * 1000) or "<1")
    if seconds < 59.95:
        return t("base.seconds", n=f"{seconds:.1f}".removesuffix(".0"))
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return t("base.minutes", m=minutes, s=rest)
    return t("base.hours", h=minutes // 60, m=minutes % 60)


def size(t: Strings, count: int | None) -> str:
    if count is None:
        return t("base.unknown")
    for unit, scale in (("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10)):
        if count >= scale:
            return f"{count / scale:.1f}\xa0{unit}"
    return f"{count}\xa0B"


def reason(t: Strings, text: str) -> str:
    key, subject = read_reason(text) or ("", "")
    return t(f"findings.reason.{key}", text, x=subject)


def shell(words: Iterable[str]) -> str:
    """A command line. A word with an apostrophe reads better in double quotes, where those are safe."""
    return " ".join(
        f'"{word}"' if "'" in word and not _ACTS_IN_DOUBLE_QUOTES.search(word) else shlex.quote(word) for word in words
    )
