"""What a branch does to tests that prove no card is shown, and refuses nothing."""

import pytest

from harness import TOKEN
from team import REFUND, TIP

pytestmark = pytest.mark.slow

OLD = """import pytest
def test_gone(): assert len("a") == 1
def test_muted(): assert max(1, 2) == 2
def test_thinned():
    assert min(1, 2) == 1
    assert str("<b>") == "<b>"
def test_before(): assert abs(-3) == 3
"""
PADDING = "later " * 21  # so that the excerpt is cut inside the token
NEW = f"""import pytest
@pytest.mark.skip("{PADDING}{TOKEN}")
def test_muted(): assert max(1, 2) == 2
def test_thinned():
    assert min(1, 2) == 1
def test_renamed(): assert abs(-3) == 3
"""
CHANGES = {"test_gone": "deleted", "test_muted": "skipped", "test_thinned": "edited"}


def test_they_are_named_in_the_terminal_on_the_pages_and_in_the_summaries(team):
    team.save("Old tests", {"test_old.py": OLD})
    team.branch("TIP-1", TIP | {"test_old.py": NEW})
    verified = team.verify()
    assert verified.code == 0
    assert {each["test"]: each["change"] for each in verified.json["weakened"]} == CHANGES
    shown = [team.run("verify").out]
    for options in ([], ["--format", "md", "--lang", "zh"], ["TIP-1"], ["TIP-1", "--format", "md"]):
        text = team.run("share", *options, "-o", "-").out
        assert TOKEN[:12] not in text
        shown.append(text[max(text.rfind("Existing tests that"), text.rfind("改动的已有测试")) :])
    for text in shown:
        assert all(name in text for name in CHANGES)
        assert "test_before" not in text
    assert "str(&#34;&lt;b&gt;&#34;)" in shown[1]


def test_a_test_that_proved_an_earlier_card_is_left_to_its_finding(later):
    source = REFUND["test_refund.py"].partition("def test_ac2")[0]
    later.branch("TIP-1", TIP | {"test_refund.py": source})
    verified = later.verify()
    assert (verified.code, verified.json["weakened"]) == (1, [])
