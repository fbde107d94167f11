"""The page of several cards, and the archive's lists of cards that wait or have regressed."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import page_samples as samples
from harness import png
from proofbook.evidence.pictures import publishable
from proofbook.model.evidence import Exhibit
from proofbook.model.pages import CardLine, EpicLink, FrontPage, Site
from proofbook.privacy.masking import Masker
from proofbook.render.selection import selection_page
from proofbook.render.site import front_files
from proofbook.render.theme import Theme


def written(folder, page, language="en"):
    (folder / "all.html").write_text(selection_page(Theme(language), Masker().clear(page)), encoding="utf-8")
    return folder / "all.html"


def pictured(card, colour):
    page = samples.passing(card)
    pictures = {
        f"screenshots/{side}-till.png": publishable(png(each)) for side, each in (("before", "teal"), ("after", colour))
    }
    exhibits = (*page.review.exhibits, *(Exhibit(path, "picture") for path in pictures))
    return samples.selected(replace(page, review=replace(page.review, exhibits=exhibits), pictures=pictures))


@pytest.mark.parametrize(("language", "dark"), [("en", False), ("zh", True)])
def test_a_branch_fits_a_phone_and_has_no_serious_accessibility_fault(tmp_path, visit, overflow, axe, language, dark):
    branch = replace(samples.busy_branch(), name="w" * 120, earlier=samples.busy_branch().earlier[795:])
    page = visit(written(tmp_path, branch, language), width=390, dark=dark)
    assert overflow(page) == 0 and axe(page) == []


def test_without_script_the_first_screen_has_the_question_and_a_link_opens_a_folded_card(tmp_path, visit):
    page = visit(written(tmp_path, samples.busy_branch()), script=False)
    expect(page.get_by_text("Refunds return the tax").first).to_be_in_viewport()
    expect(page.get_by_text("HOLDS-799")).to_be_hidden()
    folded = page.locator(".selected", has_text="PAY-7").get_by_text("not JSON")
    expect(folded).to_be_hidden()
    page.locator(".unsettled").get_by_role("link", name="PAY-7").click()
    expect(folded).to_be_in_viewport()


def test_each_card_compares_its_own_pictures(tmp_path, visit):
    page = visit(written(tmp_path, samples.branch(pictured("PAY-1", "navy"), pictured("PAY-2", "orange"))))
    first, second = page.locator(".pair").all()
    second.get_by_role("button", name="Slider").click()
    assert (first.get_attribute("data-view"), second.get_attribute("data-view")) == ("sides", "slider")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map((element) => element.id)")
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("script", [True, False])
def test_the_front_page_lists_who_waits_what_regressed_and_when_it_last_held(tmp_path, visit, overflow, script):
    line = CardLine(id="PAY-1", title="Refunds", epic="till", state="done", href="", verdict="refused")
    cards = (
        replace(line, awaits_person=True, attention="needs-person", problem="manual-check"),
        replace(line, id="PAY-2", attention="regressed", earlier=samples.earlier("regressed")[0]),
        replace(line, id="PAY-3", verdict="pass", earlier=samples.earlier("holds")[0]),
    )
    for name, text in front_files(
        Theme(), Site("Till"), Masker().clear(FrontPage(cards, (EpicLink("till", ""),)))
    ).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    page = visit(tmp_path / "index.html", width=390, script=script)
    rows = page.locator("#cards tbody tr")
    expect(rows).to_contain_text(["Needs a person", "Regressed · last held 2025-05-06", "Holds · last held 2025-05-06"])
    expect(page.locator(".totals div", has_text="Needs a person").locator("dd")).to_have_text("1")
    expect(page.locator("#need-regressed")).to_contain_text("PAY-2")
    assert overflow(page) == 0
    if script:
        page.locator("#query").fill("verdict:needs-person")
        expect(rows.locator("b")).to_have_text(["PAY-1"])
