"""What a set of decisions makes of a judgement, whatever their order and their clocks."""

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from proofbook.checking import deciding
from proofbook.checking.findings import finding
from proofbook.model.review import SignOff
from proofbook.model.verdict import Judgement

ASKED = finding("manual-card", "FIX-1", subject="a look")
BUILDERS = finding("no-spec", "FIX-1")
NOON = datetime(2025, 5, 6, 12, tzinfo=UTC)


@st.composite
def histories(draw):
    """Each decision knows of some earlier ones, and its clock may be wrong."""
    made = []
    for n in range(draw(st.integers(1, 6))):
        is_person, time = draw(st.booleans()), NOON + timedelta(minutes=draw(st.integers(-30, 30)), seconds=n)
        decision = SignOff(draw(st.sampled_from(["approved", "rejected"])), "run", "record", "human", time, id=str(n))
        known = tuple(each.id for each in made if draw(st.booleans()))
        made.append(
            replace(decision, follows=known, answers=(ASKED, BUILDERS), by_person=is_person, at_terminal=is_person)
        )
    return draw(st.permutations(made))


def judged(decisions, *findings):
    approvals = deciding.approvals_in_force(deciding.in_order(decisions))
    return deciding.with_words(Judgement("refused", findings=findings), approvals)


@given(histories())
def test_the_order_in_which_decisions_are_read_changes_nothing(decisions):
    assert deciding.in_order(decisions) == deciding.in_order(decisions[::-1])


@given(histories())
def test_a_persons_rejection_stands_until_a_person_knows_of_it(decisions):
    answered = {name for each in decisions if each.by_person for name in each.follows}
    if any(each.decision == "rejected" and each.by_person and each.id not in answered for each in decisions):
        assert deciding.in_order(decisions)[-1].decision == "rejected" and judged(decisions, ASKED).verdict == "refused"


@given(histories())
def test_no_script_answers_a_finding_and_no_one_answers_the_builders(decisions):
    assert judged([each for each in decisions if not each.by_person], ASKED).verdict == "refused"
    assert BUILDERS in judged(decisions, ASKED, BUILDERS).findings


@given(histories())
def test_a_person_who_knows_of_all_the_rest_has_the_last_word(decisions):
    known = tuple(each.id for each in decisions)
    last = replace(
        decisions[0], id="last", decision="approved", follows=known, by_person=True, time=NOON - timedelta(1)
    )
    assert judged([last, *decisions], ASKED).verdict == "pass"


def test_a_scripts_rejection_does_not_open_the_way_round_a_persons():
    rejection = SignOff("rejected", "run", "record", "human", NOON, id="a", by_person=True, at_terminal=True)
    again = replace(rejection, id="b", follows=("a",), by_person=False, at_terminal=False)
    approval = replace(again, id="c", decision="approved", follows=("a", "b"))
    assert deciding.in_order([rejection, again, approval])[-1].decision == "rejected"
