"""A trace on a review page, or as pages of its own."""

from msgspec.structs import replace

from proofbook.model.trace import Passage, Tool, Trajectory
from proofbook.pipeline.excerpts import Cutter, passages
from proofbook.privacy.masking import Masker

REVIEW_FIRST_STEPS, REVIEW_LAST_STEPS = 50, 150
REVIEW_TEXT = 400_000  # characters, shared among the fields
REVIEW_FIELD = (120, 4_000)  # the least and the most that one field gets
REVIEW_PICTURES, REVIEW_PICTURE_SIDE = 8, 1200


def for_review(trajectory: Trajectory, masker: Masker) -> Trajectory:
    """Masked, and then cut to a size that suits a review page."""
    steps, omitted = trajectory.steps, max(0, len(trajectory.steps) - REVIEW_FIRST_STEPS - REVIEW_LAST_STEPS)
    if omitted:
        steps = steps[:REVIEW_FIRST_STEPS] + steps[-REVIEW_LAST_STEPS:]
    tools = tuple(Tool(tool.name) for tool in trajectory.tools)
    safe = masker.clear(replace(trajectory, steps=steps, tools=tools, omitted_steps=omitted)).value
    least, most = REVIEW_FIELD
    share = REVIEW_TEXT // max(1, sum(1 for step in steps for _ in passages(step)))
    cutter = Cutter(min(most, max(least, share)), pictures=REVIEW_PICTURES, max_side=REVIEW_PICTURE_SIDE)
    return replace(
        safe,
        steps=tuple(map(cutter.step, safe.steps)),
        system_prompt=cutter.passage(safe.system_prompt),
        error=cutter.passage(Passage(safe.error)).text,
    )
