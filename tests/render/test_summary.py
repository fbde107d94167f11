import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from proofbook.model.pages import ReviewPage
from proofbook.model.review import Clearance, RunRecord
from proofbook.model.verdict import Finding, Judgement, Ruling
from proofbook.privacy.masking import Masker
from proofbook.render.summary import markdown_summary
from proofbook.render.theme import Theme

THEME, MASKER = Theme(), Masker()
PIECES = [
    *"a \n`\\*_[]()<>!|~$&",
    "@octo",
    "#12",
    "<img src=x>",
    "![a](b)",
    "https://example.invalid",
    "www.a.b",
    ":x:",
]


def summary(text, count=1, verdict="refused", sealed=None):
    rulings = tuple(Ruling(f"FIX-1:AC{n}", n, text, "", "fail") for n in range(1, count + 1))
    findings = tuple(Finding("evidence-failed", ruling.id, text, text, "") for ruling in rulings)
    judgement = Judgement(verdict, rulings, findings)
    review = RunRecord(card="FIX-1", title=text, epic="till", run=text, sealed=sealed, judgement=judgement)
    page = ReviewPage(review=review, clearance=Clearance("unknown", "unasked"))
    return markdown_summary(THEME, MASKER.clear(page))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_nothing_that_a_user_wrote_comes_alive(text):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(summary(text))
    outside_code = re.sub(r"<code>.*?</code>", " ", html)
    tags = re.findall(r"<(\w+)", outside_code)
    assert tags == re.findall(r"<(\w+)", re.sub(r"</?code>", "", MarkdownIt().render(summary("plain"))))
    assert not re.search(r"@\w|#\d|://|www\.|:x:", outside_code)


def test_a_huge_review_still_fits_a_comment_and_says_what_is_left_out():
    text = summary("<图" * 5000, count=300)
    assert len(text.encode()) < 65_000 and "Refused" in text and len(re.findall(r"and \d+ more", text)) == 2


def test_a_card_that_needs_no_review_gets_no_tick():
    text = summary("Tidy up", count=0, verdict="not-required")
    assert "Not required" in text and "unsealed" in text and "✅" not in text
