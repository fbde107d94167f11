"""The judgement that an attest would give, with nothing sealed."""

from collections.abc import Sequence

from proofbook.checking.assess import Collected, judge_input
from proofbook.checking.judge import judge
from proofbook.checking.status import CardStatus, unsealed_record, with_decisions
from proofbook.model.evidence import Claim
from proofbook.model.verdict import Judgement
from proofbook.steps.snapshot import Snapshot


def preview(project: Snapshot, found: Collected, claims: Sequence[Claim]) -> Judgement:
    store, branch = found.evidence.store, project.branch
    given = branch.added_to(judge_input(found, claims, project.policy), store)
    record = branch.noted_in(unsealed_record(store.card, given, judge(given)))
    return with_decisions(CardStatus(store.card, record=record, sign_offs=store.decisions), branch).gate_judgement
