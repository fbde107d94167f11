"""Several cards, a range, an epic or a branch in one file."""

import base64
import io
import random
import re

import pytest
from PIL import Image

from harness import CARD, CRITERIA, PUBLIC, RED_LOG, TOKEN, holds_picture, junit_xml, png

pytestmark = pytest.mark.slow
OTHER = "US-PAY-002"


def deliver(box, card=CARD, **options):
    box.delivered(card, **options)
    box.attest(card=card)
    box.commit_all("Keep the evidence")


def share(box, *selection, name="all.html"):
    answer = box.ask("share", *selection, "-o", box.base / name)
    assert answer.code == 0, answer.out
    return answer.json, (box.base / name).read_text(encoding="utf-8")


def verdicts(answer):
    return answer["verdict"], {card["card"]: card["verdict"] for card in answer["cards"]}


def test_named_cards_come_once_each_in_the_order_given(box):
    deliver(box)
    deliver(box, OTHER, log=RED_LOG)
    answer, page = share(box, OTHER, CARD, CARD.lower())
    assert verdicts(answer) == ("refused", {OTHER: "refused", CARD: "pass"}) and len(answer["cards"]) == 2
    assert page.index(f'id="{OTHER}:AC1"') < page.index(f'id="{CARD}:AC1"')


def test_an_epic_passes_only_when_every_card_that_is_not_cut_does(box):
    deliver(box)
    box.card(card="FIX-1", status="Cut")
    assert verdicts(share(box, "--epic", "Payments")[0]) == ("pass", {CARD: "pass"})
    box.run("reject", CARD, "--note", "the rate is wrong")
    answer, page = share(box, "--epic", "payments")
    assert answer["verdict"] == "refused" and "the rate is wrong" in page.partition('id="cards"')[0]


def test_a_card_with_no_run_or_a_broken_file_is_shown_as_such(box):
    deliver(box)
    box.card(card="FIX-1")
    box.card(card="FIX-2")
    box.write(box.folder("FIX-2") / "ac-map.json", "{oops")
    answer, page = share(box, "--epic", "payments")
    assert verdicts(answer) == ("refused", {CARD: "pass", "FIX-1": None, "FIX-2": None})
    assert [card["standing"] for card in answer["cards"]] == ["pass", "none", "error"] and "ac-map.json" in page


def test_a_backlog_row_that_cannot_be_read_keeps_an_epic_from_passing(box):
    deliver(box)
    with (box.roll / "backlog.md").open("a", encoding="utf-8") as backlog:
        backlog.write("| | Gift cards | ✅ Done |\n")
    answer, _ = share(box, "--epic", "payments")
    assert (answer["verdict"], answer["findings"][0]["rule"]) == ("refused", "unreadable")


def test_a_range_holds_its_cards_its_loose_commits_and_its_edits_to_the_rules(box):
    deliver(box)
    box.git("tag", "v1")
    deliver(box, OTHER)
    loose = box.commit("Raise the float", {"till.py": "BALANCE = 5\n"})
    box.commit("Name the site", {".roll/policy.yaml": "site: {title: Corner till}\n"})
    answer, page = share(box, "v1..")
    assert verdicts(answer) == ("pass", {OTHER: "pass"})
    assert answer["loose"] == [{"hash": loose, "subject": "Raise the float"}]
    assert "title: Corner till" in page and "review.json" not in page.partition('id="edits"')[2]
    assert verdicts(share(box, "HEAD..HEAD")[0]) == ("not-required", {})


def test_a_release_does_not_pass_on_a_fix_that_came_after_it(box):
    box.commit_all("Plan")
    box.git("tag", "v1")
    deliver(box, log=RED_LOG)
    box.git("tag", "v2")
    box.commit(f"{CARD}: mend it", {"till.py": "BALANCE = 5\n"})
    (box.folder() / "ac-map.json").unlink()
    box.record("--ac", "1", "--ac", "2", "--replace")
    assert box.attest().code == 0
    answer, _ = share(box, "v1..v2")
    assert (answer["verdict"], answer["cards"][0]["standing"]) == ("refused", "elsewhere")
    assert share(box, "v1..main")[0]["verdict"] == "pass"


def test_with_no_selection_it_is_this_branch_and_what_it_did_to_earlier_cards(box):
    tests = {f"{CARD}:AC{n} pays": "passed" for n in (1, 2)}
    box.card()
    box.card(card=OTHER, status="📋 Todo")
    box.record_reports({"r.xml": junit_xml(tests)})
    box.attest()
    box.commit_all(f"{CARD}: add refunds")
    box.git("checkout", "--quiet", "-b", f"{OTHER}-vouchers")
    box.commit("Add vouchers", {"vouchers.py": "LIMIT = 1\n"})
    picture = base64.b64encode(png(size=(900, 900))).decode()
    box.spec(CRITERIA[:1], OTHER, after=f"\n{TOKEN} ![](data:image/png;base64,{picture})\n")
    report = junit_xml(tests | {f"{CARD}:AC2 pays": "failure", f"{OTHER}:AC1 redeems": "passed"})
    box.run("verify", "--junit", box.write(box.base / "later.xml", report))
    answer, page = share(box)
    assert verdicts(answer) == ("refused", {OTHER: "refused"})
    assert answer["earlier"] == [{"card": CARD, "state": "regressed"}]
    assert "Supplied file" in share(box, name="all.md")[1] and "exit 0" not in page
    for text in (page, share(box, name="all.md")[1], share(box, OTHER)[1], box.attest(card=OTHER).page):
        assert CRITERIA[1] in text and "spec.md" in text and TOKEN not in text and picture[:200] not in text


def test_a_failed_command_that_was_set_aside_is_named_beside_its_criterion(box):
    box.card()
    box.record("--ac", "1", script="raise SystemExit('too slow')")
    box.record("--ac", "1", "--ac", "2", "--replace")
    page = box.attest().page
    for text in (page.partition('id="criteria"')[2], share(box, CARD, name="one.md")[1]):
        assert text.index(CRITERIA[0]) < text.index("Set aside") < text.index("too slow") < text.index(CRITERIA[1])


def test_a_rejection_shows_on_the_page_of_a_run_that_repeats_the_work(box):
    box.delivered()
    box.attest()
    box.run("reject", CARD, "--note", "the rate is wrong")
    box.record("--ac", "1")
    assert "the rate is wrong" in box.attest().page


@pytest.mark.parametrize(
    ("selection", "code"),
    [
        (["--epic", "gifts"], "EPIC_NOT_FOUND"),
        (["v9..main"], "BASE_NOT_FOUND"),
        (["--base", "nowhere"], "BASE_NOT_FOUND"),
        ([CARD, "FIX-9"], "CARD_NOT_FOUND"),
        ([CARD, "--epic", "payments"], "USAGE"),
        ([CARD, "main..main"], "USAGE"),
    ],
)
def test_a_selection_that_names_nothing_is_an_error_and_writes_no_file(box, selection, code):
    box.card()
    assert box.ask("share", *selection, "-o", box.base / "a.html").error == code
    assert not (box.base / "a.html").exists()


def test_pictures_and_overwriting_follow_the_rules_of_one_card(box):
    deliver(box)
    deliver(box, OTHER, screenshot=True)
    assert holds_picture(share(box, CARD, OTHER)[1].encode())
    box.forge(PUBLIC)
    answer, page = share(box, CARD, OTHER)
    assert answer["pictures"] == {"visibility": "public", "included": 0, "withheld": 1}
    assert not holds_picture(page.encode())
    assert holds_picture(share(box, CARD, OTHER, "--with-images")[1].encode())
    assert OTHER in (box.roll / "evidence-audit.jsonl").read_text()
    notes = box.write(box.base / "notes.md", "mine")
    assert box.ask("share", CARD, OTHER, "-o", notes).error == "OUTPUT_OCCUPIED" and notes.read_text() == "mine"


def test_pictures_that_do_not_fit_even_when_shrunk_are_left_out_of_each_card_in_turn(box):
    for card in (CARD, OTHER):
        box.delivered(card)
        for n in range(18):
            noise = Image.frombytes("RGB", (660, 660), random.Random(f"{card}{n}").randbytes(660 * 660 * 3))
            noise.save(stream := io.BytesIO(), "PNG", compress_level=0)
            box.supply(f"screenshots/{n}.png", stream.getvalue(), card)
        box.attest(card=card)
    answer, page = share(box, CARD, OTHER)
    shown = [len(re.findall(f'<img id="c{n}-', page)) for n in (1, 2)]
    assert 9_000_000 < answer["bytes"] < 10_000_000 and abs(shown[0] - shown[1]) <= 1 and sum(shown) < 36
    assert page.count("Picture left out to keep this file small") == 36 - sum(shown)


def test_where_another_cards_work_lies_between_each_step_is_labelled_with_its_commit(box):
    box.card()
    box.card(card=OTHER)
    box.commit_all("Plan")
    box.git("checkout", "--quiet", "-b", "sprint")
    box.commit(f"{CARD}: begin", {"till.py": "BALANCE = 1\n"})
    box.commit(f"{OTHER}: cut in", {"till.py": "BALANCE = 2\n"})
    box.commit(f"{CARD}: finish", {"till.py": "BALANCE = 3\n"})
    box.record("--ac", "1", "--ac", "2")
    rows = re.findall(r"<tr class=(commit|add)><td>\d*<td>\d*<td>\S+ ([^<\n]*)", box.attest().page)
    assert [text for _, text in rows] == [f"{CARD}: begin", "BALANCE = 1", f"{CARD}: finish", "BALANCE = 3"]
