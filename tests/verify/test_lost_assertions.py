"""A test that failed is not mended by taking away what failed it."""

import pytest

from team import REFUND, rules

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
