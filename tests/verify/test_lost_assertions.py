"""A test that failed is not mended by taking away what failed it."""

import pytest

from team import BROKEN_REFUND, REFUND, TIP, rules

pytestmark = pytest.mark.slow

FAILS = "assert refund(1.5) == 2"
SOURCE = REFUND["test_refund.py"] + f"\n\ndef test_ac1_rounds():\n    assert refund(1) == 1\n    {FAILS}\n"


@pytest.mark.parametrize("instead", ["", f"try:\n        {FAILS}\n    except Exception:\n        pass"])
def test_a_failed_assertion_may_be_corrected_but_not_deleted_or_swallowed(team, instead):
    team.branch("PAY-1", REFUND | {"test_refund.py": SOURCE})
    assert rules(team.verify()) == {"evidence-failed"}
    team.save("PAY-1: hide it", {"test_refund.py": SOURCE.replace(FAILS, instead)})
    hidden = team.verify()
    assert rules(hidden) == {"test-removed"}
    assert hidden.json["awaitsPerson"]
    team.save("PAY-1: correct it", {"test_refund.py": SOURCE.replace("== 2", "== 1.5")})
    assert team.verify().code == 0


IMPORT, CHECK = "from refund import refund\n", "assert refund(paid) == paid"
LOOP = REFUND["test_refund.py"] + f"\n\ndef test_ac1_large():\n    for paid in [50, 60]:\n        {CHECK}\n"
CAPPED = {"refund.py": "def refund(paid, voucher=False):\n    return 0 if voucher else min(paid, 50)\n"}
STUB = "lambda paid, voucher=False: 0 if voucher else paid"
PATCH = "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef fix(monkeypatch):\n    monkeypatch.setattr(%r, %s)\n"
DOUBLE = {"conftest.py": PATCH % ("test_refund.refund", STUB)}


@pytest.mark.parametrize(
    "hiding",
    [
        {"test_refund.py": LOOP.replace("50, 60", "50")},
        {"test_refund.py": LOOP.replace(CHECK, f"if paid < 60:\n            {CHECK}")},
        {"test_refund.py": LOOP.replace(IMPORT, f"refund = {STUB}\n")},
        DOUBLE,
    ],
    ids=["row", "condition", "stub", "patch"],
)
def test_a_failure_is_not_cleared_by_keeping_the_assertion_from_the_bug(team, hiding):
    team.branch("PAY-1", CAPPED | {"test_refund.py": LOOP})
    assert rules(team.verify()) == {"evidence-failed"}
    team.save("PAY-1: hide it", hiding)
    hidden = team.verify()
    assert (rules(hidden), hidden.json["awaitsPerson"]) == ({"test-removed"}, True)
    team.save("PAY-1: mend it", REFUND | {"test_refund.py": LOOP, "conftest.py": ""})
    assert team.verify().code == 0


def test_a_test_first_loop_with_a_corrected_import_and_an_added_fixture_needs_no_person(team):
    code = "def fee():\n    raise OSError\n\n\n" + REFUND["refund.py"].replace("else paid", "else paid - fee()")
    team.branch("PAY-1", {"test_refund.py": LOOP.replace("from refund", "from refunds")})
    for step in ({"refund.py": code}, {"test_refund.py": LOOP}, {"conftest.py": PATCH % ("refund.fee", "lambda: 0")}):
        assert team.verify().code == 1
        team.save("PAY-1: go on", step)
    assert team.verify().code == 0


def test_an_earlier_card_does_not_hold_by_a_double_for_its_code(team):
    team.deliver("PAY-1", REFUND | {"conftest.py": "import pytest\n"})
    team.branch("TIP-1", TIP | BROKEN_REFUND)
    assert "regressed" in rules(team.verify())
    team.save("TIP-1: hide it", DOUBLE)
    assert rules(team.verify()) == {"test-removed"}
    team.save("TIP-1: mend it", REFUND | {"conftest.py": "import pytest\n"})
    assert team.verify().code == 0


def test_a_failed_test_of_no_card_is_not_cleared_by_a_double_either(team):
    team.save("Older work", {name: text.replace("_ac1", "").replace("_ac2", "") for name, text in REFUND.items()})
    team.branch("TIP-1", TIP | BROKEN_REFUND)
    assert team.verify().code == 1
    team.save("TIP-1: hide it", DOUBLE)
    assert rules(team.verify()) == {"test-removed"}
