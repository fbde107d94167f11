"""The cards that passed before this work, each with the tests that it cites.

A seal is read from the base where that has one, so that a branch cannot get out of it by removing or replacing it.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.git.base import BaseBranch
from proofbook.model.branch import Citing
from proofbook.model.evidence import Recording
from proofbook.model.tests import Case
from proofbook.model.verdict import Judgement
from proofbook.sources.catalog import Catalog
from proofbook.store import records, runs

_NEWEST = 3  # runs are named in local time, so the last by name need not be the last


class EarlierSeal(Struct, frozen=True):
    card: str
    title: str
    run: Path
    is_in_base: bool
    tests: list[tuple[Citing, Recording | None]]  # with the recording that ran each
    is_whole: bool  # it cites tests, and names them all


class _Sealed(Struct, frozen=True):
    card: str
    title: str
    sealed: datetime
    judgement: Judgement
    recordings: tuple[Recording, ...] = ()

    @property
    def has_passed(self) -> bool:
        return self.judgement.verdict == "pass" or self.judgement.awaits_person


def read_seals(base: BaseBranch, catalog: Catalog, below: Container[str]) -> dict[str, EarlierSeal]:
    """By id in upper case. A card `below` this branch keeps its last pass, though the branch has since broken it."""
    newest: dict[str, tuple[_Sealed, Path, bool]] = {}

    def take(content: bytes | None, run: Path, is_in_base: bool) -> None:
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):  # the card's own status tells of it
            sealed = msgspec.json.decode(content or b"", type=_Sealed)
            other = newest.get(key := sealed.card.upper())
            if key in below and not (is_in_base or sealed.has_passed):
                return
            if other is None or other[0].sealed.timestamp() < sealed.sealed.timestamp():
                newest[key] = sealed, run, is_in_base

    if base.found:
        names = list(_newest_records(base, base.found.fork))
        for name, content in zip(names, base.read([(base.found.fork, name) for name in names]), strict=True):
            take(content, base.path_of(name).parent, True)
    for card in [card for card in catalog.cards if card.id.upper() not in newest]:
        for parent in catalog.layout.run_parents(card.id, card.folder):
            sealed = [
                run for name in sorted(runs.run_folders(parent)) if ((run := parent / name) / records.NAME).exists()
            ]
            for run in sealed if card.id.upper() in below else sealed[-_NEWEST:]:
                with suppress(OSError, ProofbookError):
                    take(files.read_bytes(run / records.NAME, records.MOST_BYTES), run, False)
    return {
        key: _seal(sealed, run, is_in_base) for key, (sealed, run, is_in_base) in newest.items() if sealed.has_passed
    }


def _newest_records(base: BaseBranch, commit: str) -> Iterator[str]:
    by_card = defaultdict(list)
    for name in base.listing(commit):
        if name.endswith(f"/{records.NAME}"):
            by_card[name.rsplit("/", 2)[0]].append(name)
    for names in by_card.values():
        yield from sorted(names)[-_NEWEST:]


def _seal(sealed: _Sealed, run: Path, is_in_base: bool) -> EarlierSeal:
    makers = {path: recording for recording in sealed.recordings for path in recording.reports}
    criteria: dict[tuple[Case, str], list[str]] = defaultdict(list)
    is_whole = True
    for ruling in sealed.judgement.criteria:
        for proof in (proof for proof in ruling.proofs if proof.result in ("passed", "stale")):
            is_whole &= not proof.more_cases
            for case in (case for case in proof.cases if case.outcome == "passed"):
                criteria[case, proof.path].append(ruling.hash)
    tests = [(Citing(case, tuple(hashes)), makers.get(path)) for (case, path), hashes in criteria.items()]
    return EarlierSeal(sealed.card, sealed.title, run, is_in_base, tests, is_whole and bool(tests))
