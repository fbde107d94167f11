"""Whether an attest has anything to add to the card's last seal."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from proofbook.checking import attempts
from proofbook.checking.findings import identity
from proofbook.model.evidence import Examined
from proofbook.model.review import RunRecord

_HUNK_HEAD = re.compile(r"^@@.*", re.MULTILINE)


def is_same(sealed: RunRecord, files: Mapping[str, Examined], now: RunRecord) -> bool:
    """`files` are the sealed run's as they are today. `now` is masked, as the sealed record is."""
    if any(file.exhibit.fault == "changed" for file in files.values()):
        return False
    held = {""} | {digest for exhibit in sealed.exhibits for digest in (exhibit.sha256, exhibit.source_sha256)}
    recorded = {recording.id for recording in sealed.recordings}
    return (
        _what_it_says(sealed) == _what_it_says(now)
        and held.issuperset(exhibit.sha256 for exhibit in now.exhibits)
        and recorded.issuperset(recording.id for recording in attempts.counted(now.recordings))
        # A clone that lacks history has nothing to add about the change.
        and (bool(now.change.unknown) or _edits(sealed) == _edits(now))
    )


def _edits(record: RunRecord) -> object:
    """Less what is not the card's work: the words after a hunk's line numbers, and stray files."""
    tracked = (file for file in record.change.files if file.status != "untracked")
    return [replace(file, patch=_HUNK_HEAD.sub("", file.patch), steps=(), version="", balance=0) for file in tracked]


def _what_it_says(record: RunRecord) -> object:
    judgement = record.judgement
    hashes = {exhibit.path: exhibit.source_sha256 or exhibit.sha256 for exhibit in record.exhibits}
    rulings = [
        (
            r.hash,
            r.text,
            r.group,
            r.status,
            r.note,
            r.reason,
            [(p.result, hashes.get(p.path), p.url, p.commit) for p in r.proofs],
        )
        for r in judgement.criteria
    ]
    cited = [[(citation.label, citation.tests) for citation in claim.evidence] for claim in record.rows or ()]
    findings = [(f.cause, f.criterion, f.decider == "person" and identity(f)) for f in judgement.findings]
    return record.title, record.summary, record.mode, record.gate, judgement.verdict, rulings, cited, findings
