"""The code that a seal is about."""

from proofbook.model.change import CodeState
from proofbook.model.evidence import Exhibit
from proofbook.model.review import RunRecord


def state_of(exhibit: Exhibit, record: RunRecord) -> CodeState | None:
    """The code that a file of the run was made from."""
    return next((r.code for r in record.recordings if r.id == exhibit.recording), exhibit.code)


def tested_states(record: RunRecord) -> list[CodeState]:
    """Those that matched the work tree when it was sealed."""
    fresh = (state_of(exhibit, record) for exhibit in record.exhibits if not exhibit.outdated_by)
    accepted = (claim.accepted_code for claim in record.rows or () if claim.reason)
    states: list[CodeState] = []
    for state in (*fresh, *accepted):
        if state and state not in states:
            states.append(state)
    return states
