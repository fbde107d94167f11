"""Proposes claims. Explicit links give a pass or a failure; wording only ever asks for confirmation."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from proofbook.checking.binding import bound, place
from proofbook.checking.links import Link
from proofbook.model.cards import Criterion
from proofbook.model.evidence import Citation, Claim

_UNPROVEN = ("missing", "needs-confirmation")


def draft(
    claims: Sequence[Claim],
    criteria: Sequence[Criterion],
    links: Sequence[Link],
    pictures: Mapping[int, Sequence[Citation]],
    standing: Collection[str] = (),
) -> list[Claim]:
    """The whole map, in the spec's order. Claims that a person wrote or edited keep all but their number and stamp.

    `standing` are the hashes of the criteria whose drafted rows stay as they are.
    """
    claims_of, links_of = defaultdict(list), defaultdict(list)
    for claim, home in zip(claims, place(claims, criteria), strict=True):
        claims_of[home.number if home else 0].append(claim)
    for link in links:
        links_of[link.criterion].append(link)
    drafted = []
    for criterion in criteria:
        own = [bound(claim, criterion) for claim in claims_of[criterion.number]]
        linked = links_of[criterion.hash]
        current = [link for link in linked if link.bound == criterion.hash]
        if written := [claim for claim in own if not claim.drafted]:
            renewed = any(link.recorded for link in current)
            drafted += [replace(claim, criterion=criterion.hash) if renewed else claim for claim in written]
        elif own and criterion.hash in standing:
            drafted += own
        elif not current and (old := [r for r in own if r.criterion != criterion.hash and r.status not in _UNPROVEN]):
            drafted.append(old[0])
        elif linked:
            # Once there is evidence for the new words, that for the old ones matters only if it fails.
            kept = [link for link in linked if not current or link in current or link.fails]
            citations = [
                *(citation for link in kept for citation in link.citations),
                *pictures.get(criterion.number, ()),
            ]
            status = "fail" if any(link.fails for link in kept) else "pass-with-evidence"
            drafted.append(_claim(criterion, status, citations, criterion.hash if current else linked[0].bound))
        else:
            drafted.append(_proposed(criterion, pictures.get(criterion.number, ())))
    return drafted + [claim for claim in claims_of[0] if not claim.drafted]


def unlinked(claims: Sequence[Claim]) -> bool:
    """Whether a draft has claims that only a match by wording could fill."""
    return any(map(_is_unlinked, claims))


def with_proposals(
    claims: Sequence[Claim], criteria: Sequence[Criterion], proposals: Sequence[Sequence[Citation]]
) -> list[Claim]:
    """A draft, with each criterion's matches by wording added where nothing links to it."""
    matched = {criterion.id: (criterion, found) for criterion, found in zip(criteria, proposals, strict=True)}
    return [
        _proposed(matched[claim.ac][0], [*claim.evidence, *matched[claim.ac][1]]) if _is_unlinked(claim) else claim
        for claim in claims
    ]


def _is_unlinked(claim: Claim) -> bool:
    return claim.drafted and claim.status in _UNPROVEN


def _proposed(criterion: Criterion, citations: Sequence[Citation]) -> Claim:
    return _claim(criterion, "needs-confirmation" if citations else "missing", citations, criterion.hash)


def _claim(criterion: Criterion, status: str, citations: Sequence[Citation], stamp: str) -> Claim:
    once = {(c.path, c.tests, c.commit, "" if c.path else c.label): c for c in reversed(citations)}
    return Claim(criterion.id, status, tuple(reversed(once.values())), criterion=stamp, drafted=True)
