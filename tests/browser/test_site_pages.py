"""The site that `build` wrote, opened from disk."""

import shutil
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from harness import CARD, RED_LOG, Sandbox, png

WAITING = 30  # more cards than the front page lists at first
SPEC_NOTES = (
    f"\n## Notes\n\n![The till](till.png) ![far](https://example.invalid/a.png)\n\n|{' wide |' * 20}\n|{'-|' * 20}\n"
)
# Each link that shows, and whether its place on this page exists.
LINKS = """[...document.links].filter((link) => !link.matches(".needs-script")).map((link) => [
    link.href, !link.getAttribute("href").startsWith("#") || !!document.getElementById(decodeURI(link.hash.slice(1))),
])"""


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("site"))
    box.delivered(screenshot=True)
    box.spec(after=SPEC_NOTES)
    box.write(box.folder() / "till.png", png("navy"))
    box.attest()
    box.delivered("FIX-2", log=RED_LOG)
    box.attest(card="FIX-2")
    box.card(["退款后余额立即更新"], card="FIX-3", status="📋 Todo")
    box.card(card="FIX-4")
    box.card(card="FIX-5")
    box.write(box.folder("FIX-5") / "ac-map.json", "{oops")
    box.write(".roll/features/payments/plan.md", "# The plan\n\nRefunds come first.\n")
    with (box.roll / "backlog.md").open("a", encoding="utf-8") as backlog:
        backlog.writelines(f"| IDEA-{n} | Idea <i>{n}</i> {'w' * 90} | 📋 Todo |\n" for n in range(WAITING))
    return box


def built(box, *options):
    """The front page, after the site has been moved."""
    assert box.run("build", *options).code == 2  # for the card that cannot be read
    return shutil.move(box.roll / "site", box.base / f"moved {len(options)}") / "index.html"


@pytest.fixture(scope="module")
def front(box):
    return built(box)


def listed(page):
    return page.locator("#cards tbody a b")


def card_page(visit, front, card, **options):
    page = visit(front, **options)
    page.locator("#cards").get_by_role("link", name=card).click()
    expect(page.locator(".eyebrow")).to_contain_text(card)
    return page


def test_the_front_page_opens_with_what_needs_attention(front, visit):
    page = visit(front)
    expect(page.locator("h1")).to_have_text("4 cards need attention")
    for reason, card in {
        "error": "FIX-5",
        "refused": "FIX-2",
        "unattested": "FIX-4",
        "awaiting-sign-off": CARD,
    }.items():
        expect(page.locator(f"#need-{reason}").get_by_role("link", name=card)).to_be_in_viewport()
    expect(page.get_by_role("img", name="Deliveries from")).to_be_visible()


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("fix-2", ["FIX-2"]),
        ("ＦＩＸ－２", ["FIX-2"]),
        ("余额", ["FIX-3"]),
        ('"second refund" verdict:pass', [CARD]),
        ("refunds state:todo", ["FIX-3"]),
        ("<i>17<", ["IDEA-17"]),
        ("(nothing[", []),
    ],
)
def test_search_by_keyboard_finds(front, visit, query, found):
    page = visit(front)
    page.keyboard.press("/")
    page.keyboard.insert_text(query)
    expect(listed(page)).to_have_text(found)


def test_filters_work_by_keyboard_and_are_kept_in_the_url(front, visit):
    page = visit(front)
    for key in ("/", "Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(listed(page)).to_have_text(["FIX-2"])
    assert page.url.endswith("#verdict=refused")

    page = visit(front, "#epic=payments&state=todo")
    expect(listed(page)).to_have_text(["FIX-3"])
    expect(listed(page)).to_be_in_viewport()
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="Show more").click()
    expect(listed(page)).to_have_count(5 + WAITING)


def test_a_mangled_url_filters_nothing(front, visit):
    expect(visit(front, "#state=%zz&verdict=none]").get_by_role("status")).to_contain_text("35 of 35")


def test_without_script_every_card_is_reached_through_its_epic_and_no_link_is_dead(front, visit):
    page = visit(front, script=False)
    expect(page.get_by_role("searchbox")).to_be_hidden()
    seen, waiting, headings = set(), [front.as_uri()], []
    while waiting:
        url = waiting.pop()
        if url in seen or not url.endswith(".html"):
            continue
        seen.add(url)
        page.goto(url)
        headings.append(page.locator("h1").inner_text())
        for href, leads in page.evaluate(LINKS):
            assert href.startswith(front.parent.as_uri()) and leads, (url, href)
            assert (front.parent / unquote(urlsplit(href).path)).is_file()
            waiting.append(href.partition("#")[0])
    assert sum(heading.startswith(("Idea", "Refunds")) for heading in headings) == 5 + WAITING


@pytest.mark.parametrize(("card", "dark"), [(CARD, False), ("FIX-2", True), ("FIX-4", False), ("FIX-5", True)])
def test_a_card_page_fits_a_phone_and_has_no_serious_accessibility_fault(front, visit, overflow, axe, card, dark):
    page = card_page(visit, front, card, width=390, dark=dark)
    assert overflow(page) == 0
    assert axe(page) == []


@pytest.mark.parametrize("dark", [False, True])
def test_the_front_and_epic_pages_fit_a_phone_and_have_no_serious_accessibility_fault(
    front, visit, overflow, axe, dark
):
    page = visit(front, "#q=refund", width=390, dark=dark)
    assert (overflow(page), axe(page)) == (0, [])
    page.get_by_role("link", name="payments").click()
    expect(page.get_by_text("Refunds come first.")).to_be_visible()
    assert (overflow(page), axe(page)) == (0, [])


def test_a_card_page_holds_its_review_its_spec_and_the_sign_off_commands(front, visit):
    page = card_page(visit, front, CARD)
    expect(page.locator("#verdict")).to_have_attribute("data-verdict", "pass")
    page.get_by_text("The spec as it is now").click()
    for picture in ("The till", "screenshots/till.png"):
        expect(page.get_by_alt_text(picture)).to_have_js_property("naturalWidth", 320)
    page.locator(".command", has_text="approve").get_by_role("button").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == f"proofbook approve {CARD}"


@pytest.mark.parametrize(
    ("card", "words"),
    [("FIX-2", "cannot be approved"), ("FIX-3", "No run yet"), ("FIX-4", "Done without evidence"), ("FIX-5", "ac-map")],
)
def test_a_card_without_a_pass_says_why_and_offers_no_approval(front, visit, card, words):
    main = card_page(visit, front, card, script=False).locator("main")
    expect(main).to_contain_text(words)
    expect(main).not_to_contain_text("proofbook approve")
    expect(main.locator(".verdict.good")).to_have_count(0)


def test_the_site_is_built_in_chinese(box, front, visit, overflow):
    page = visit(built(box, "--lang", "zh"), "#q=余额", width=390)
    expect(page.locator("#cards tbody")).to_contain_text("尚未运行")
    assert overflow(page) == 0


def test_a_seal_that_the_spec_has_outgrown_is_nowhere_green(tmp_path, visit):
    box = Sandbox(tmp_path)
    box.delivered()
    box.attest()
    box.run("approve", CARD, "--actor", "human")
    box.spec(["A refund returns half", "Nothing is declined"])
    page = card_page(visit, box.build() / "index.html", CARD)
    expect(page.locator("#verdict.bad")).to_contain_text("The seal no longer holds")
    expect(page.locator(".notice.none", has_text="Approved")).to_contain_text("no longer stands")
    expect(page.locator("table .good")).to_have_count(0)


def test_a_card_that_needs_no_review_is_not_green(tmp_path, visit):
    box = Sandbox(tmp_path)
    box.card()
    box.write(box.folder() / "spec.md", "# Tidy the till\n")
    assert box.attest().json["verdict"] == "not-required"
    page = card_page(visit, box.build() / "index.html", CARD)
    expect(page.locator("#verdict")).to_contain_text("Not required")
    expect(page.locator(".good")).to_have_count(0)


def test_a_theme_saved_on_windows_passes_the_security_policy(tmp_path, visit):
    box = Sandbox(tmp_path)
    box.card()
    box.write(".roll/theme/styles/custom.css", "\ufeff/* a */ h1 { color: teal } /* b */\r\n")
    footer = '\ufeff{% extends "default/site/front.html" %}\r\n{% block footer %}For the owner{% endblock %}'
    box.write(".roll/theme/templates/site/front.html", footer)
    page = visit(box.build() / "index.html")
    expect(page.locator("h1")).to_have_css("color", "rgb(0, 128, 128)")
    expect(page.locator("footer")).to_contain_text("For the owner")
