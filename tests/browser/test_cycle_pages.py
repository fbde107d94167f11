import pytest

from cycle_samples import CYCLE, EVENTS, append, ended, eventful, started
from harness import CARD, Sandbox, contents

HOSTILE = "<script>document.title='taken'</script>" + "unbroken" * 30
SCORECARD = f"| Capability | 1.0 | 1.1 | Target |\n|-|-|-|-|\n| {HOSTILE} | S | A | S |\n| Receipts | | B | S |\n"
PAGES = ["cycles/index.html", f"cycles/{CYCLE}.html", "scorecard.html", f"cards/{CARD}.html"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("cycles"))
    box.delivered()
    eventful(box, HOSTILE)
    for number in range(1, 4):
        name, at = f"20250507-000000-{number}", 86_400 + number * 900
        append(box, EVENTS, started(at, name, card="GONE-1"), ended(at + 60, name, "handoff_without_tcr"))
    box.write(".roll/scorecard.md", SCORECARD)
    assert box.attest().code == 0
    return box


@pytest.fixture(scope="module")
def sites(project):
    return {language: project.build("--out", project.base / language, "--lang", language) for language in ("en", "zh")}


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize(("language", "dark"), [("en", False), ("zh", True)])
def test_a_page_fits_a_phone_and_is_accessible(sites, visit, overflow, axe, name, language, dark):
    page = visit(sites[language] / name, width=390, dark=dark)
    assert overflow(page) == 0 and "taken" not in page.title()
    assert axe(page) == []


def test_a_reader_without_scripts_gets_from_the_ledger_to_a_cycle_its_card_and_back(sites, visit):
    page = visit(sites["en"] / "cycles/index.html", script=False)
    assert "Quality was low in the last 3 cycles" in page.inner_text("main")
    assert page.locator(".cy-trend circle").count() == 7
    page.get_by_role("link", name=CYCLE).click()
    failed = page.locator(".cy-roles li", has_text="Failed").inner_text()
    assert "unparseable" in failed and "peer/pi.txt" in failed
    page.get_by_role("link", name=f"Verdict and evidence of {CARD}").click()
    assert page.get_by_text("The review found a regression").bounding_box()["y"] < page.viewport_size["height"]
    page.get_by_role("link", name="This cycle's rhythm and score").first.click()
    assert page.url.endswith(f"cycles/{CYCLE}.html")


def test_the_scorecard_page_leads_with_what_blocks_a_release(sites, visit):
    notices = visit(sites["en"] / "scorecard.html").locator(".notice").all_inner_texts()
    assert HOSTILE in notices[0] and "was S in 1.0" in notices[0] and "Receipts" in notices[1]


def test_a_published_site_holds_no_output_of_agents_or_tools(sites):
    assert not [name for name, content in contents(sites["en"]).items() if b"OUTPUT" in content]
