import json
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook.model.pages import CardLine, EpicLink, FrontPage, Site
from proofbook.privacy.masking import Masker
from proofbook.render.charts import MOST_COLUMNS, timeline
from proofbook.render.site import front_files
from proofbook.render.theme import Theme


def line(number=1, day=date(2025, 5, 6), epic="till"):
    return CardLine(
        id=f"US-PAY-{number}",
        title="A refund returns the full amount to the card that paid </script>",
        epic=epic,
        state="done",
        href=f"cards/US-PAY-{number}.html",
        verdict="refused",
        attention="refused",
        delivered=day.isoformat(),
    )


@pytest.mark.parametrize("epics", [10, 1000])
def test_the_front_page_of_a_thousand_cards_is_small_and_leads_to_every_epic(epics):
    cards = tuple(line(number, epic=f"epic-{number % epics}") for number in range(1000))
    links = tuple(EpicLink(f"epic-{number}", f"epics/{number}.html") for number in range(epics))
    files = front_files(Theme(), Site("Till"), Masker().clear(FrontPage(cards, links)))
    assert len(files["index.html"].encode()) < 300_000
    assert all(f'href="{link.href}"' in files["index.html"] for link in links)
    assert [card["title"] for card in json.loads(files["data.json"])["cards"]] == [card.title for card in cards]
    assert "</script>" not in files["search.js"]


@pytest.mark.parametrize(("days", "unit"), [(0, "day"), (100, "week"), (700, "month"), (4000, "year")])
def test_the_timeline_takes_the_finest_unit_that_fits(days, unit):
    chart = timeline([line(), line(day=date(2025, 5, 6) + timedelta(days))])
    assert chart.unit == unit
    assert sum(segment.count for column in chart.columns for segment in column.segments) == 2


def test_a_week_starts_on_monday():
    chart = timeline([line(day=date(2025, 5, 5)), line(day=date(2025, 5, 11)), line(day=date(2025, 9, 1))])
    assert (chart.columns[0].label, chart.peak) == ("2025-05-05", 2)


@given(st.lists(st.dates(), min_size=1))
def test_the_timeline_stays_within_its_frame_whatever_the_dates(days):
    chart = timeline([line(day=day) for day in days])
    assert len(chart.columns) <= MOST_COLUMNS
    assert all(0 <= column.start <= 100 - chart.width for column in chart.columns)
