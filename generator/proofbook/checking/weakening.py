"""The criteria that a card has lost: since its branch left the base, or since they failed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from proofbook import files
from proofbook.checking import attempts
from proofbook.checking.binding import reworded
from proofbook.checking.deciding import standing_rejection
from proofbook.checking.findings import finding
from proofbook.errors import ProofbookError
from proofbook.git.base import BaseBranch
from proofbook.model.cards import Card, Criterion, Spec
from proofbook.model.review import RunRecord
from proofbook.model.verdict import POSITIVE, Finding, Ruling
from proofbook.sources.catalog import Catalog
from proofbook.sources.wording import words_hash
from proofbook.store.card import CardStore

_AFTER_FAILING = "failed-criterion-gone"
_MANUAL = "[manual]"
_PICTURE_LINE = r"(?m)^ *!\[[^\]\n]*\]\([^)\n]*\)$"
_TYPED = str.maketrans(
    dict.fromkeys("‘’‚", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("‐‑–—", "-") | {"…": "..."}
)


class LostCriteria:
    def __init__(self, base: BaseBranch, catalog: Catalog, head: str) -> None:
        self._base, self._catalog, self._head = base, catalog, head

    def findings(self, store: CardStore, spec: Spec | None) -> list[Finding]:
        card, base, last = store.card, self._base.found, store.last_record
        if spec and (spec.doubtful_line or spec.unread_line):
            # That refuses the card, and hides which criteria it has. Those that were lost after failing are handed on.
            return [found for found in (last.judgement.findings if last else ()) if found.cause == _AFTER_FAILING]
        now = {criterion.hash: criterion for criterion in (spec.criteria if spec else ())}
        failed = {name: text for name, text in _failed(store).items() if name not in now}
        failed |= self._dropped_unproven(card, last, now) if last and base and not base.is_own else {}
        found = {}
        if base and self._base.tracks_project and not (spec and self._base.is_surely_same(base.fork, spec.path)):
            before = self._criteria_at(base.fork, card)
            lost = [criterion for criterion in before if criterion.hash not in now]
            retyped = {_as_typed(criterion) for criterion in now.values()} if lost else set()
            if lost := [criterion for criterion in lost if _as_typed(criterion) not in retyped]:
                still = self._hashes_at(base.tip, card)
                follows = reworded([criterion.hash for criterion in before], list(now))
                found = {c.hash: _lost(card, c, now.get(follows.get(c.hash, ""))) for c in lost if c.hash in still}
        # Where the base is HEAD, committing the edit must not settle it.
        if failed and base and base.name != "HEAD":
            then = self._hashes_at(last.base, card) if last else set()
            settled = found.keys() | (then - self._hashes_at(base.tip, card))
            failed = {name: text for name, text in failed.items() if name not in settled}
        found |= {name: finding(_AFTER_FAILING, card.id, text=text, hash=name) for name, text in failed.items()}
        return list(found.values())

    def _dropped_unproven(self, card: Card, last: RunRecord, now: Mapping[str, Criterion]) -> dict[str, str]:
        """Those that were committed, lacked proof, and are gone. A draft may change, and so may words."""
        rulings = last.judgement.criteria
        gone = [ruling for ruling in rulings if ruling.hash not in now and ruling.status not in POSITIVE]
        follows = reworded([ruling.hash for ruling in rulings], list(now))

        def is_dropped(ruling: Ruling) -> bool:
            if ruling.hash in follows:
                return _MANUAL in ruling.text.lower() and _MANUAL not in now[follows[ruling.hash]].text.lower()
            return len(now) < len(rulings)

        if not (last.on_branch and (dropped := list(filter(is_dropped, gone)))):
            return {}
        commits = {self._head, *(recording.code.commit for recording in last.recordings if recording.code)}
        committed = {name for commit in commits for name in self._hashes_at(commit, card)}
        return {ruling.hash: ruling.text for ruling in dropped if ruling.hash in committed}

    def _hashes_at(self, commit: str, card: Card) -> set[str]:
        return {criterion.hash for criterion in self._criteria_at(commit, card)}

    def _criteria_at(self, commit: str, card: Card) -> Sequence[Criterion]:
        """From the first file that has any. The branch may have moved the spec, or put another before it."""
        base = self._base
        for paths in self._places(commit, card) if commit else ():
            for path, content in zip(paths, base.read([(commit, base.name_of(p)) for p in paths]), strict=True):
                with suppress(ProofbookError):  # the branch may be mending it
                    spec = content and self._catalog.source_of(card).spec_in(card, path, files.as_text(content, path))
                    if spec and spec.criteria:
                        return spec.criteria
        return ()

    def _places(self, commit: str, card: Card) -> Iterator[Sequence[Path]]:
        yield [path.resolve() for path in card.spec_files[:1]]
        names = self._catalog.source_of(card).files_telling_of(card, list(self._base.listing(commit)))
        yield [self._base.path_of(name) for name in names]


def _as_typed(criterion: Criterion) -> str:
    """Curled quotes, longer dashes and a picture on a line of its own ask no less."""
    return words_hash(re.sub(_PICTURE_LINE, "", criterion.text).translate(_TYPED))


def _lost(card: Card, criterion: Criterion, successor: Criterion | None) -> Finding:
    if successor is None:
        return finding("criterion-removed", card.id, text=criterion.text)
    return finding("criterion-reworded", card.id, text=criterion.text, now=successor.text)


def _failed(store: CardStore) -> dict[str, str]:
    """By hash, the words of each criterion that failed when it was last tried, or is in a run that stands rejected."""
    seals = store.last_records
    rulings = [ruling for seal in seals for ruling in seal.judgement.criteria]
    findings = (found for seal in seals for found in seal.judgement.findings)
    failed = {found.facts["hash"]: found.facts["text"] for found in findings if found.cause == _AFTER_FAILING}
    failed |= {ruling.hash: ruling.text for ruling in rulings if ruling.status == "fail"}
    if rejection := standing_rejection(store.decisions, store.card.id):
        rejected = (store.record(run) for run in store.own_runs if run.name == rejection.run)
        failed |= {ruling.hash: ruling.text for record in rejected if record for ruling in record.judgement.criteria}
    words, sealed = {ruling.hash: ruling.text for ruling in rulings}, {r.id for s in seals for r in s.recordings}
    for recording in (r for r in store.recordings if r.id not in sealed and r.exit_code is not None):
        failures = () if recording.expected_exit else recording.failed_tests  # else it is a reproduction
        failing = {test.criterion for test in recording.named if test.test.endswith(failures)}
        failing.update(() if recording.succeeded else recording.proves)
        for number, name in enumerate(recording.criteria, 1):
            if name in failing:
                failed[name] = words.get(name, f"AC{number}")
            elif name in attempts.criteria_of(recording):
                failed.pop(name, None)
    return failed
