"""A card may be in play by mistake, and the fix for its findings is then not to prove it."""

from collections.abc import Iterator, Sequence

from proofbook.checking.findings import listed
from proofbook.checking.status import CardStatus
from proofbook.checking.work import Work
from proofbook.errors import shown_path


def ways_out_of_play(work: Work, statuses: Sequence[CardStatus]) -> Iterator[str]:
    """For each card of which the branch has proven nothing, and which it does not plainly set out to build."""
    for status in statuses:
        card, key, rulings = status.card.id, status.card.id.upper(), status.gate_judgement.criteria
        if not rulings or any(ruling.status not in ("missing", "needs-confirmation") for ruling in rulings):
            continue
        if key in work.cards and work.had_passed(key):
            yield f"{card} had passed. If this branch takes it out of the product, mark it Cut in the backlog."
        elif key in work.cards and work.subjects and key not in (*work.subjects, *work.in_name):
            naming = listed([commit.hash[:9] for commit in work.commits if key in work.named(commit)])
            causes = [f"take its id out of the message of {naming}"] if naming else []
            causes += ["undo its Done mark"] if status.card.state == "done" else []
            store = work.store(key)
            runs = " ".join(shown_path(run.path) for run in status.runs if work.is_new(store, run))
            yield f"If this branch does not deliver {card}, {', '.join([*causes, 'remove its new runs'])}: {runs}"
