"""The criteria and rejections that went with a card which the branch worked on, and then deleted or gave another id."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from proofbook import files
from proofbook.checking.deciding import standing_rejection
from proofbook.checking.work import Work
from proofbook.errors import ProofbookError
from proofbook.git.base import BaseBranch
from proofbook.model.cards import Card
from proofbook.model.review import SignOff
from proofbook.model.verdict import Judgement
from proofbook.sources.catalog import Catalog
from proofbook.store import decisions, records

_OWN_SPEC = r"(?i)/([^/]+?)(?:/spec|/requirements)?\.md$"


class _Sealed(Struct, frozen=True):
    card: str
    judgement: Judgement


def criteria_of_deleted_cards(base: BaseBranch, catalog: Catalog, work: Work) -> list[tuple[str, str]]:
    """Each one's card and words. One that a card of this branch has taken over is not lost."""
    if not base.found or (base.found.is_own and not work.commits):
        return []
    sealed = list(_deleted_seals(base, catalog, base.found.fork))
    lost = {r.hash: (each.card, r.text) for each in sealed for r in each.judgement.criteria if r.status == "fail"}
    specs = _deleted_specs(base, catalog, base.found.fork)
    for key in work.speaks_of(specs) | (specs.keys() & {each.card.upper() for each in sealed}) if specs else ():
        if specs[key] in base.listing(base.found.tip):
            lost |= _criteria_in(base, catalog, key, base.found.fork, specs[key])
    for key in {*work.in_name, *work.workers} if lost else ():
        with suppress(ProofbookError):  # the card's own status tells of it
            spec = catalog.spec(work.card(key))
            for criterion in spec.criteria if spec else ():
                lost.pop(criterion.hash, None)
    return sorted(lost.values())


def rejections_of_deleted_cards(base: BaseBranch, catalog: Catalog) -> list[tuple[str, str]]:
    """Each one's card and note. A decision names its card, so a new id would leave it behind."""
    places = [(commit, name) for name, commit in base.removed.items() if f"/{decisions.FOLDER}/" in name]
    given = defaultdict(list)
    for content in base.read(places):
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            decision = msgspec.json.decode(content or b"", type=SignOff)
            if decision.subject and decision.subject.upper() not in catalog.ids:
                given[decision.subject].append(decision)
    standing = (standing_rejection(each, card) for card, each in sorted(given.items()))
    return [(rejection.subject, rejection.note) for rejection in standing if rejection]


def _deleted_seals(base: BaseBranch, catalog: Catalog, fork: str) -> Iterator[_Sealed]:
    """The last that the branch made of each card."""
    newest = {
        name.rsplit("/", 3)[-3].upper(): (commit, name)
        for name, commit in sorted(base.removed.items())
        if name.endswith(f"/{records.NAME}") and name.count("/") > 1 and name not in base.listing(fork)
    }
    for content in base.read([place for key, place in newest.items() if key not in catalog.ids]):
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            if (sealed := msgspec.json.decode(content or b"", type=_Sealed)).card.upper() not in catalog.ids:
                yield sealed


def _deleted_specs(base: BaseBranch, catalog: Catalog, fork: str) -> dict[str, str]:
    named = ((re.search(_OWN_SPEC, name), name) for name in base.listing(fork) if name[-3:].lower() == ".md")
    unknown = ((found[1].upper(), name) for found, name in named if found and found[1].upper() not in catalog.ids)
    return {key: name for key, name in unknown if not base.path_of(name).exists()}


def _criteria_in(base: BaseBranch, catalog: Catalog, key: str, commit: str, name: str) -> dict[str, tuple[str, str]]:
    path, (content,) = base.path_of(name), base.read([(commit, name)])
    card = Card(key, "", "", "unknown", folder=path.parent)
    with suppress(ProofbookError):
        spec = catalog.source_of(card).spec_in(card, path, files.as_text(content or b"", path))
        return {criterion.hash: (key, criterion.text) for criterion in (spec.criteria if spec else ())}
    return {}
