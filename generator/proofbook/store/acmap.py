"""`ac-map.json`: the builder's claims. Whatever we do not understand in it is kept as it is."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.change import CodeState
from proofbook.model.evidence import Citation, Claim

NAME = "ac-map.json"
MOST_BYTES = 32 * files.MB

_FILE_KINDS = ("text", "screenshot", "cast", "video")
_CURE = "Mend it by hand, or move it away and run `proofbook draft`. It was left untouched."


class AcMap(Struct, frozen=True):
    path: Path
    entries: tuple[dict[str, Any], ...]  # as in the file
    claims: tuple[Claim, ...]


class _WrittenCitation(Struct, rename={"text_file": "textFile"}):
    kind: str | None = None
    label: str | float | None = None
    text_file: str | None = None
    href: str | None = None
    tests: list[str] | str | None = None
    commit: str | None = None
    expect: str | None = None
    names: Any = None
    why: Any = None
    score: Any = None


class _WrittenClaim(Struct, rename={"accepted_code": "acceptedCode", "by_person": "byPerson"}):
    ac: str | int
    status: str | None = None
    evidence: list[_WrittenCitation | str] | _WrittenCitation | str | None = None
    note: Any = None
    criterion: str | None = None
    drafted: Any = None
    reason: Any = None
    accepted_code: CodeState | None = None
    by: Any = None
    by_person: Any = None


def read_map(path: Path) -> AcMap:
    text = files.read_text(path, MOST_BYTES)
    try:
        entries = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else []
        # msgspec refuses text that could not be written again, such as half a surrogate pair.
        parsed = msgspec.json.decode(msgspec.json.encode(entries), type=list[_WrittenClaim])
    except json.JSONDecodeError as error:
        if "\n<<<<<<< " in f"\n{text}":
            cure = "Keep the rows that somebody wrote or linked. For drafted rows either side will do."
            raise ProofbookError("MAP_INVALID", "a merge left its conflict markers", cure, path=path) from None
        problem = f"not JSON, which allows no comment, trailing comma or code fence ({error.msg})"
        raise ProofbookError("MAP_INVALID", problem, _CURE, path=path, line=error.lineno) from None
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise ProofbookError("MAP_INVALID", f"not a list of rows: {error}", _CURE, path=path) from None
    claims = (_claim(claim, entry, index) for index, (claim, entry) in enumerate(zip(parsed, entries, strict=True)))
    return AcMap(path, tuple(entries), tuple(claims))


def entries_for(claims: Sequence[Claim], before: AcMap | None) -> list[dict[str, Any]]:
    """The file's content for these rows."""
    entries = []
    for claim in claims:
        if before is None or claim.index < 0:
            entry = _new_entry(claim)
            was = replace(claim, reason="", accepted_code=None, by="", by_person=False)
        else:
            entry, was = dict(before.entries[claim.index]), before.claims[claim.index]
        for key in ("ac", "status", "criterion", "reason"):
            if getattr(claim, key) != getattr(was, key):
                entry[key] = getattr(claim, key)
        if claim.accepted_code != was.accepted_code:
            entry["acceptedCode"] = msgspec.to_builtins(claim.accepted_code)
        if (claim.by, claim.by_person) != (was.by, was.by_person):
            entry |= {"by": claim.by, "byPerson": claim.by_person}
        if claim.evidence != was.evidence:
            written = entry.get("evidence") or []
            known = dict(zip(was.evidence, written if isinstance(written, list) else [written], strict=True))
            made = zip(claim.evidence, _new_entry(claim)["evidence"], strict=True)
            entry["evidence"] = [known.get(citation, new) for citation, new in made]
        if claim.drafted:
            entry["drafted"] = _digest(entry)
        elif was.drafted:
            del entry["drafted"]
        entries.append(entry)
    return entries


def write_map(path: Path, entries: Sequence[dict[str, Any]]) -> None:
    files.write(path, json.dumps(entries, ensure_ascii=False, indent=2) + "\n")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entry = dict(pairs)
    if len(entry) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key `{max(entry, key=keys.count)}` stands twice in one object")
    return entry


def _claim(claim: _WrittenClaim, entry: dict[str, Any], index: int) -> Claim:
    citations = claim.evidence if isinstance(claim.evidence, list) else [claim.evidence] if claim.evidence else []
    return Claim(
        ac=str(claim.ac),
        status="-".join((claim.status or "claimed").lower().replace("_", " ").split()),
        evidence=tuple(
            _citation(_WrittenCitation(href=citation, kind="text") if isinstance(citation, str) else citation)
            for citation in citations
        ),
        note=str(claim.note or ""),
        criterion=claim.criterion or "",
        drafted=claim.drafted == _digest(entry) if claim.drafted else False,
        reason=str(claim.reason or ""),
        accepted_code=claim.accepted_code,
        by=claim.by if isinstance(claim.by, str) else "",
        by_person=claim.by_person is True,
        index=index,
    )


def _citation(citation: _WrittenCitation) -> Citation:
    kind, href = (citation.kind or "").strip().lower(), (citation.href or "").strip()
    is_file = kind in ("", *_FILE_KINDS) and "://" not in href and not href.lower().startswith(("data:", "javascript:"))
    return Citation(
        kind=kind,
        label=str(citation.label or ""),
        path=((citation.text_file or "").strip() or (href if is_file else "")).replace("\\", "/"),
        url="" if is_file else href,
        tests=(citation.tests,) if isinstance(citation.tests, str) else tuple(citation.tests or ()),
        commit=(citation.commit or "").strip(),
        reproduction=(citation.expect or "").strip().lower() in ("failure", "fail"),
        names=citation.names if type(citation.names) is int else 0,
        why=str(citation.why or ""),
        score=citation.score if type(citation.score) is float else None,
    )


def _new_entry(claim: Claim) -> dict[str, Any]:
    evidence = []
    for citation in claim.evidence:
        keys = {
            "kind": citation.kind,
            "label": citation.label,
            "textFile" if citation.kind == "text" else "href": citation.path,
            "tests": list(citation.tests),
            "names": citation.names,
            "commit": citation.commit,
            "score": citation.score,
            "why": citation.why,
        }
        evidence.append({key: value for key, value in keys.items() if value})
    return {"ac": claim.ac, "status": claim.status, "evidence": evidence, "criterion": claim.criterion}


def _digest(entry: dict[str, Any]) -> str:
    """Of what a draft wrote, so that any edit makes the row a person's."""
    content = {key: value for key, value in entry.items() if key not in ("ac", "drafted")}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
