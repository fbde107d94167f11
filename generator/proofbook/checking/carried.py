"""What the last run settled about a card's claims, which the map alone may no longer say."""

from collections.abc import Sequence

from msgspec.structs import replace

from proofbook.checking.deciding import standing_rejection
from proofbook.model.evidence import Claim
from proofbook.store.card import CardStore


def with_earlier_rows(claims: Sequence[Claim], store: CardStore) -> list[Claim]:
    if (last := store.last_record) is None:
        return list(claims)
    # A reason that let the last run pass needs no one again, though older maps do not say who gave it.
    passed = last.rows if last.rows and last.judgement.verdict == "pass" else ()
    reasons = [(row.reason, row.accepted_code) for row in passed if row.reason]
    # The builder may take back a manual check that it asked for, but not a person's, nor one that may have failed.
    rows = (row for record in store.last_records for row in record.rows or ())
    manual = [row for row in rows if any(citation.kind == "manual" for citation in row.evidence)]
    is_rejected = bool(manual) and standing_rejection(store.decisions, store.card.id) is not None
    kept = {row.criterion: row for row in manual if row.by_person or is_rejected}

    def carried(claim: Claim) -> Claim:
        if (claim.reason, claim.accepted_code) in reasons:
            claim = replace(claim, by_person=True)
        if (row := kept.get(claim.criterion)) is None or any(each.kind == "manual" for each in claim.evidence):
            return claim
        claim = replace(claim, evidence=(*claim.evidence, *(each for each in row.evidence if each.kind == "manual")))
        return claim if claim.reason else replace(claim, by=row.by, by_person=row.by_person)

    return list(map(carried, claims))
