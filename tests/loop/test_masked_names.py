"""Cases whose names are masked to the same text are still different tests."""

import sys

import pytest

from harness import CARD, exposed

pytestmark = pytest.mark.slow

PYTEST = (sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider")
EMAILS = ["kim@acme.com", "lee@acme.com"]
HOMES = ["/home/kim/a.txt", "/home/lee/a.txt"]


@pytest.fixture(autouse=True)
def card(box):
    box.card(["A refund returns the full amount"])


def record(box, values, *words, refused="lee"):
    test = f"@pytest.mark.parametrize('p', {values})\ndef test_ac1(p): assert not p.count(REFUSED)"
    box.write("till.py", f"REFUSED = {refused!r}\n")
    box.write("test_refund.py", f"import pytest\nfrom till import REFUSED\n{test}\n")
    box.run("record", CARD, "--", *PYTEST, *words)


@pytest.mark.parametrize("values", [EMAILS, HOMES])
def test_the_failed_case_cannot_be_dropped(box, values):
    record(box, values)
    record(box, values[:1])
    assert box.attest().rules == {"test-removed"}
    record(box, values, refused="none")
    assert box.attest().code == 0


@pytest.mark.parametrize("first", [(), ("-k", "lee")])
def test_another_case_does_not_pass_for_it(box, first):
    record(box, HOMES, *first)
    record(box, HOMES, "-k", "kim")
    answer = box.attest()
    assert answer.code and "flaky" not in box.run("attest", CARD).out
    record(box, HOMES, "-v", refused="none")
    assert box.attest().code == 0


def test_its_parameter_may_be_corrected(box):
    record(box, EMAILS)
    record(box, [EMAILS[0], "max@acme.com"])
    assert box.attest().code == 0


def test_a_clone_goes_by_the_count(box):
    record(box, EMAILS)
    box.attest()
    assert set(exposed(box, EMAILS[1])) <= {"test_refund.py"}
    box.commit_all(f"{CARD}: work")
    clone = box.clone()
    record(clone, EMAILS[:1])
    assert clone.attest().rules == {"test-removed"}
    record(clone, EMAILS, "-v", refused="none")
    assert clone.attest().code == 0
