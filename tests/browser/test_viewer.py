import pytest
from playwright.sync_api import expect

from harness import CARD
from trace_samples import claude_session, roller_run, sample, save_lines, viewer


def test_refresh_shows_new_rollouts_and_keeps_the_readers_place(box, visit):
    run = roller_run(box.base / "nightly")
    with viewer(box, run) as (_, url):
        page = visit(url)
        page.locator("[data-model=small]").first.click()
        page.locator(".step summary").nth(1).click()
        sample(run, "late-task", index=9)
        page.get_by_role("link", name="Refresh").click()
        expect(page.get_by_text("late-task")).to_be_visible()
        expect(page.get_by_text("+ROUND_HALF_UP")).to_be_visible()


@pytest.mark.parametrize("button, code, script", [("Approve", 0, True), ("Reject", 1, False)])
def test_a_button_makes_the_same_sign_off_as_the_command(box, visit, button, code, script):
    box.delivered()
    box.attest()
    with viewer(box) as (_, url):
        page = visit(f"{url}cards/{CARD}.html", script=script)
        page.get_by_label("Note").press_sequentially("Seen <b>twice</b>\non the till")
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.get_by_text("Seen <b>twice</b>").first).to_be_visible()
    decided = box.ask("runs", "wait", CARD)
    assert decided.code == code and '"human"' in decided.out and "Seen <b>twice</b>\\non the till" in decided.out


def test_a_review_page_shows_the_trace_without_script(box, visit, overflow):
    box.delivered()
    answer = box.attest("--trace", save_lines(box.base / "session.jsonl", claude_session(output="2 passed <b>")))
    page = visit(box.root / answer.json["page"], script=False, width=390)
    page.locator(".trajectory > summary").click()
    page.locator(".step > summary").first.click()
    expect(page.get_by_text("2 passed <b>")).to_be_visible()
    assert overflow(page) == 0


def test_a_person_passes_a_card_that_waits_for_one(box, visit):
    box.card(["Finance agrees with the wording [manual]"])
    assert box.attest().json["awaitsPerson"]
    with viewer(box) as (_, url):
        page = visit(f"{url}cards/{CARD}.html")
        expect(page.locator(".verdict-word")).to_have_text("Needs a person")
        page.get_by_role("button", name="Approve", exact=True).click()
        expect(page.locator(".verdict-word")).to_have_text("Pass")
        expect(page.locator(".criterion")).to_contain_text("On the word of Tester")
    assert box.attest().code == 0
