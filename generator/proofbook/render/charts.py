"""The figures behind the site's charts. Lengths are percentages, so that the SVG fits any screen."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date

from msgspec import Struct

from proofbook.model.pages import CardLine

STANDINGS = ("pass", "needs-person", "refused", "error", "not-required", "none")
MOST_COLUMNS = 40
FEWEST_COLUMNS = 12
# Each unit of time: the number of the period that holds a day, and a period's label.
_UNITS: dict[str, tuple[Callable[[date], int], Callable[[int], str]]] = {
    "day": (date.toordinal, lambda n: date.fromordinal(n).isoformat()),
    "week": (lambda day: (day.toordinal() + 6) // 7, lambda n: date.fromordinal(n * 7 - 6).isoformat()),
    "month": (lambda day: day.year * 12 + day.month - 1, lambda n: f"{n // 12}-{n % 12 + 1:02}"),
    "year": (lambda day: day.year, str),
}


class Segment(Struct, frozen=True):
    standing: str
    count: int
    start: float
    length: float


class Column(Struct, frozen=True):
    label: str
    start: float
    segments: list[Segment]


class DeliveryChart(Struct, frozen=True):
    unit: str
    columns: list[Column]  # without the empty periods
    width: float
    peak: int
    first: str
    last: str


def stack(counts: Counter[str], whole: int) -> list[Segment]:
    segments, start = [], 0
    for name in STANDINGS:
        if count := counts[name]:
            segments.append(Segment(name, count, round(100 * start / whole, 2), round(100 * count / whole, 2)))
            start += count
    return segments


def timeline(cards: Iterable[CardLine]) -> DeliveryChart | None:
    """Cards by the date of their newest run, in the finest unit that fits."""
    dated = []
    for card in cards:
        with suppress(ValueError):
            dated.append((date.fromisoformat(card.delivered), card.standing))
    if not dated:
        return None
    earliest, latest = min(dated)[0], max(dated)[0]
    unit = next((name for name, (of, _) in _UNITS.items() if of(latest) - of(earliest) < MOST_COLUMNS), "year")
    period_of, label = _UNITS[unit]
    last = period_of(latest)
    first = max(min(period_of(earliest), last - FEWEST_COLUMNS + 1), last - MOST_COLUMNS + 1, 1)
    periods: dict[int, Counter[str]] = {}
    for day, name in dated:
        if period_of(day) >= first:
            periods.setdefault(period_of(day), Counter())[name] += 1
    peak = max(counts.total() for counts in periods.values())
    step = 100 / (last - first + 1)
    columns = [
        Column(label(period), round((period - first + 0.15) * step, 2), stack(counts, peak))
        for period, counts in sorted(periods.items())
    ]
    return DeliveryChart(unit, columns, round(0.7 * step, 2), peak, label(first), label(last))
