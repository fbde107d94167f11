"""What a person's word, and several cards in one file, look like."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

import page_samples as samples
from page_samples import agreed, branch, earlier, failing, passing, selected, sign_off, waiting
from proofbook.model.pages import ReviewPage, SelectedCard
from proofbook.model.review import Amendment
from proofbook.model.verdict import Judgement
from proofbook.privacy.masking import Masker
from proofbook.render.review import review_page
from proofbook.render.selection import selection_page
from proofbook.render.selection_summary import selection_summary
from proofbook.render.summary import markdown_summary
from proofbook.render.theme import Theme

THEME, MASKER = Theme(), Masker()
NO_RUN, BROKEN = SelectedCard(id="PAY-6", title="Gifts"), SelectedCard(id="PAY-7", title="Vouchers", error="not JSON")
PASSED, REJECTED = selected(passing()), selected(passing("PAY-2", sign_offs=(sign_off("rejected", "Too slow"),)))
LOOSENED = Judgement("refused", findings=(samples.found("policy-loosened", "The gate is soft now."),))


def as_html(page):
    return (review_page if isinstance(page, ReviewPage) else selection_page)(THEME, MASKER.clear(page))


def as_markdown(page):
    return (markdown_summary if isinstance(page, ReviewPage) else selection_summary)(THEME, MASKER.clear(page))


def as_text(page):
    return html.unescape(re.sub(r"(?s)<(head|script)\b.*?</\1>|<[^>]+>", "", as_html(page)))


def headline(page):
    """The tone and the word of the first verdict."""
    return re.search(r'(?s)class="verdict (\w+)".*?class="verdict-word">([^<]+)', as_html(page)).groups()


either_form = pytest.mark.parametrize("shown", [as_text, as_markdown])


def test_a_card_that_only_a_person_can_pass_is_amber_and_one_that_also_fails_is_red():
    assert headline(waiting()) == ("warn", "Needs a person")
    assert as_markdown(waiting()).startswith("## ⚠️ Needs a person")
    findings = (*failing().review.judgement.findings, *waiting().review.judgement.findings)
    both = samples.judged(waiting(), findings=findings)
    assert headline(both) == ("bad", "Refused")
    for text in (as_text(both), as_markdown(both)):
        assert text.index("Refunds return the tax") < text.index("failed.")


@either_form
def test_a_manual_criterion_waits_and_then_says_on_whose_word_it_passed(shown):
    assert "Waits for a person" in shown(waiting()) and "On the word of" not in shown(waiting())
    text = shown(agreed())
    assert "Waits for a person" not in text and text.count("Read it with finance") == 1
    assert all(words in text for words in ("on a person's word", "On the word of Tester", "Refunds return the tax"))


@either_form
def test_a_scripts_claim_to_be_human_is_called_unverified(shown):
    assert "unverified" in shown(passing(sign_offs=(sign_off("approved", "", by_person=False),)))
    assert "unverified" not in shown(passing(sign_offs=(sign_off("approved", ""),)))


def test_a_rejection_takes_the_green_from_a_pass_and_an_older_one_stays_beside_it():
    assert headline(REJECTED.newest) == ("bad", "Rejected")
    page = passing(rejection=sign_off("rejected", "The rate is wrong"))
    assert headline(page) == ("good", "Pass")
    assert "The rate is wrong" in as_text(page).partition("A refund returns")[0]
    assert "The rate is wrong" in as_markdown(page)


@either_form
def test_a_card_tells_what_later_work_did_to_it(shown):
    amendment = Amendment("PAY-1:AC2", "PAY-9", "test_declines", sign_off("approved", "Moved to the gateway"))
    text = shown(passing(amendments=(amendment,), earlier=earlier("not-run")[0], spec_edits=(samples.EDIT,)))
    assert text.index("A second refund") < text.index("Changed by PAY-9") < text.index("The drawer stays")
    assert all(words in text for words in ("Moved to the gateway", "Not run", "last held 2025-05-06", "gate: soft"))


@either_form
def test_a_criterion_whose_test_failed_later_says_that_its_passing_evidence_is_older(shown):
    later = samples.found("regressed", "It fails on this branch.", "PAY-1:AC1")
    text = shown(samples.judged(failing(), findings=(later,)))
    assert text.index("Regressed") < text.index("has failed since") < text.index("test_returns_it_all")


def test_the_markdown_says_how_each_criterion_was_proven():
    _, tests, command, file, word = re.split(r"\*\*AC\d", as_markdown(agreed()).partition("### Sign-off")[0])
    assert "`test_returns_it_all`" in tests and "Command `pytest -q`" in command
    assert "Supplied file `evidence/smoke.log`" in file and "On the word of Tester" in word


@pytest.mark.parametrize(
    ("page", "verdict", "expected"),
    [
        (branch(PASSED, selected(agreed("PAY-2"))), "pass", ("good", "Pass")),
        (branch(), "not-required", ("none", "No card")),
        (branch(PASSED, NO_RUN), "refused", ("bad", "Refused")),
        (branch(PASSED, BROKEN), "refused", ("bad", "Refused")),
        (branch(PASSED, REJECTED), "refused", ("bad", "Rejected")),
        (branch(replace(PASSED, elsewhere=True)), "refused", ("bad", "Refused")),
        (branch(PASSED, selected(waiting("PAY-2"))), "refused", ("warn", "Needs a person")),
        (branch(selected(failing()), selected(waiting("PAY-2"))), "refused", ("bad", "Refused")),
        (branch(judgement=LOOSENED), "refused", ("warn", "Needs a person")),
        (branch(PASSED, sign_offs=(sign_off("rejected", ""),)), "refused", ("bad", "Rejected")),
    ],
)
def test_the_whole_is_a_pass_only_if_every_part_is(page, verdict, expected):
    assert (page.verdict, headline(page)) == (verdict, expected)
    assert expected[1] in as_markdown(page).partition("\n")[0]


@either_form
def test_what_waits_or_fails_comes_before_any_card_that_passed(shown):
    text = shown(samples.busy_branch())
    troubles = ("Refunds return the tax", "failed.", "Too slow", "not JSON", "no finished run")
    places = [text.index(words) for words in (*troubles, "PAY-1", "REGRESSED-0", "gate: soft", "Bump the total")]
    assert places == sorted(places)


def test_ids_are_unique_across_cards_and_every_link_has_its_target():
    page = as_html(samples.busy_branch())
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids)) and set(re.findall(r'href="#([^"]+)"', page)) <= set(ids)


def test_earlier_cards_that_hold_are_one_line_and_those_not_run_are_not_green():
    page = branch(earlier=earlier("holds", 800) + earlier("not-run", 2))
    assert "Holds (800)" in as_markdown(page) and "HOLDS-1" not in as_markdown(page)
    assert re.findall(r'<details class="fold"( open)?>\s*<summary><span><span class="mark (\w+)"', as_html(page)) == [
        ("", "none"),
        ("", "good"),
    ]


@pytest.mark.parametrize("count", [150, 3000])
def test_a_comment_keeps_the_failure_and_drops_the_proof_of_what_passed_first(count):
    cards = [selected(passing(f"PAY-{n}")) for n in range(count)]
    page = branch(*cards, selected(failing("FIX-1")), earlier=earlier("regressed"), loose=(samples.LOOSE,) * 2000)
    text = as_markdown(page)
    assert 50_000 < len(text.encode()) < 65_000 and "left out to fit" in text.splitlines()[-1]
    assert all(words in text for words in ("`test_returns_it_all` failed.", "REGRESSED-0", f"Pass ({count})"))
    assert "Bump the total" in text and (count > 150 or "PAY-149 Refunds" in text)


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"a \n`\\*_[]<|", "@octo", "#12", "<img src=x>", "www.a.b"]), max_size=9).map("".join))
def test_nothing_that_a_user_wrote_comes_alive_in_a_branchs_comment(words):
    def tags(text):
        card = replace(earlier("regressed")[0], title=text, tests=(text,))
        page = branch(
            replace(BROKEN, title=text, error=f"a{text}"),
            sign_offs=(replace(sign_off("rejected", text), name=text),),
            earlier=(card,),
            edits=(replace(samples.EDIT, path=f"a{text}"),),
            loose=(replace(samples.LOOSE, subject=text),),
        )
        made = MarkdownIt().enable("table").render(as_markdown(replace(page, name=text)))
        outside_code = re.sub(r"<code>.*?</code>", " ", made)
        assert not re.search(r"@\w|#\d|www\.", outside_code)
        return re.findall(r"<(\w+)", outside_code)

    assert tags(words) == tags("plain")
