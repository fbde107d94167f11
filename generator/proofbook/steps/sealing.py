"""Makes the run that a judgement is sealed in, unless the last seal says the same."""

import hashlib
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking import attempts, extracts, novelty
from proofbook.checking.assess import Collected
from proofbook.checking.proofs import JudgeInput
from proofbook.checking.status import CardStatus, sealed_files
from proofbook.model.evidence import Examined, Exhibit, Recording
from proofbook.model.review import RunRecord
from proofbook.model.trace import Trajectory
from proofbook.privacy import inspection
from proofbook.steps.known_secrets import KnownSecrets
from proofbook.steps.snapshot import Snapshot
from proofbook.store import manifest, records, runs
from proofbook.store.recordings import RECORDING_ID
from proofbook.store.writer import ATTRIBUTES, CardWriter

# Git gets this many logs whole, if they are this small. Of the others it gets their start and end, in the record.
WHOLE_LOGS, WHOLE_LOG_BYTES = 2, 6_000
MOST_ATTEMPTS = 4  # that no longer count, of those made since the last seal


class ReadyRun(Struct, frozen=True):
    """A run that holds all its evidence."""

    path: Path
    status: CardStatus  # with the record as it is, or will be, stored
    is_new: bool
    aliases: dict[str, str] = {}


def without_known_secrets(record: RunRecord, known: KnownSecrets) -> RunRecord:
    """In its diff and its tests' messages. The code's paths and hashes are left, since later verdicts compare them."""
    if not known.values:
        return record
    files = tuple(replace(file, patch=known.masker.mask(file.patch)) for file in record.change.files)
    judgement = known.masker.clear(record.judgement).value
    return replace(record, change=replace(record.change, files=files), judgement=judgement)


def last_seal_if_same(
    project: Snapshot, found: Collected, judged: RunRecord, transcripts: Mapping[str, Trajectory]
) -> ReadyRun | None:
    store, policy = found.evidence.store, project.policy
    tips = runs.unfollowed(store.own_runs)
    if found.evidence.home or len(tips) != 1 or (sealed := store.record(run := tips[0])) is None:
        return None
    files = sealed_files(store, run, sealed, project.masker)
    traces = [
        Exhibit(name, "file", hashlib.sha256(msgspec.json.encode(t)).hexdigest()) for name, t in transcripts.items()
    ]
    now = project.masker.clear(replace(judged, exhibits=(*judged.exhibits, *traces))).value
    if sealed.card != judged.card or not novelty.is_same(sealed, files, now):
        return None
    real, offerer = run.path.resolve(), project.offerer
    promised = (real / e.path for e in sealed.exhibits if e.kind in ("picture", "video") and not e.withheld)
    if any(path.is_file() and not offerer.is_tracked(path) and offerer.hold(path) for path in promised):
        return None  # a clone would miss a picture that the record says it has
    if sealed.page:
        # That page cannot be made again, so it must be the one that is wanted now.
        language = sealed.language if sealed.version > 1 else policy.language
        is_there = all((run.path / name).is_file() for name in runs.page_names(sealed.card))
        if not is_there or (sealed.clearance.allowed, language) != (judged.clearance.allowed, judged.language):
            return None
    elif policy.commit_pages:
        return None
    if policy.mask_patterns and project.masker.clear(sealed).value != sealed:
        return None  # a pattern was added since
    record = replace(sealed, run=run.name, recordings=tuple(attempts.settled(sealed.recordings)))
    status = CardStatus(store.card, found.evidence.spec, store.runs, run, record, files, store.sealed(run)[1])
    return ReadyRun(run.path, replace(status, sign_offs=store.decisions), is_new=False)


def fill_run(
    project: Snapshot,
    writer: CardWriter,
    found: Collected,
    given: JudgeInput,
    judged: RunRecord,
    transcripts: Mapping[str, Trajectory],
) -> ReadyRun:
    store, evidence, masker = writer.store, found.evidence, project.masker
    for name, sealed_in in evidence.rewritten():
        # roll's loop writes into its run again after a refusal, so this is no fault of the new run.
        project.notices.warn(
            f"{name} was changed in the sealed run {sealed_in.name}, and is taken as newly supplied. "
            f"New evidence belongs in a new run: `proofbook open {store.card.id}`."
        )
    # Two seals of one folder would conflict in a merge.
    home = evidence.home
    path = writer.open_run(None if home and store.is_shared(home) and not store.is_named(home) else home)
    cited = {proof.path for ruling in judged.judgement.criteria for proof in ruling.proofs}
    recordings = _carried(found, given, cited)
    kept = {"", *(recording.id for recording in recordings)}
    files = {n: _put(project, writer, path, f) for n, f in given.files.items() if f.exhibit.recording in kept}
    for name, trajectory in transcripts.items():
        files[name] = Examined(
            Exhibit(name, "file", *writer.add_file(path, name, msgspec.json.encode(trajectory))), (), path / name
        )

    used = {c.path: given.file(c.path) for claim in given.claims or () for c in claim.evidence if c.path}
    earlier = [run for run in store.runs if run.path != path]
    tips = [run for run in runs.unfollowed(store.own_runs) if run.path != path]
    record = replace(
        judged,
        run=path.name,
        sealed=runs.next_time(store.runs),
        follows=tuple(run.name for run in tips if run.kind != "open"),
        took_over=tuple(run.name for run in tips if run.kind == "open"),
        absorbed=store.notes_to_absorb(),
        shadowed=evidence.locator.shadowed(used),
        exhibits=_as_git_gets_them(project, path, files, judged, cited),
        recordings=tuple(replace(recording, exhibits=(), saw=()) for recording in recordings),
    )
    safe = masker.clear(record)
    record = replace(safe.value, masked=safe.masked, judgement=extracts.shortened(safe.value.judgement))
    files = {e.path: replace(file, exhibit=e) for file, e in zip(files.values(), record.exhibits, strict=True)}
    run = runs.Run(path, "sealed", record.sealed)
    status = CardStatus(store.card, evidence.spec, [run, *earlier], run, record, files, sign_offs=store.decisions)
    aliases = {alias: name for alias, name in attempts.aliases(recordings).items() if name in cited}
    return ReadyRun(path, status, is_new=True, aliases=aliases)


def seal(project: Snapshot, writer: CardWriter, run: ReadyRun, page_hash: str) -> str:
    """Gives the record's hash."""
    assert run.status.record
    record = replace(run.status.record, page=page_hash if project.policy.commit_pages else "")
    for_roll = project.masker.clear(manifest.manifest_for(run.path, record, project.layout.roll / "last-test-pass"))
    return writer.seal(run.path, record, for_roll.value, run.aliases)


def _carried(found: Collected, given: JudgeInput, cited: Collection[str]) -> list[Recording]:
    """A seal hands on only the recordings that still matter, so that its size does not grow with the card's past."""
    last, recordings = found.evidence.store.last_record, given.recordings
    aliases = attempts.aliases(recordings)
    in_map = (aliases.get(c.path, c.path) for claim in found.written if not claim.drafted for c in claim.evidence)
    needed = {name for path in (*cited, *in_map) for name in RECORDING_ID.findall(path)}
    sealed_up_to = max((recording.sequence for recording in last.recordings), default=-1) if last else -1
    needed.update([r.id for r in recordings if r.superseded and r.sequence > sealed_up_to][-MOST_ATTEMPTS:])
    return attempts.carried(recordings, needed, {r.id for r in recordings if given.file(r.log).exhibit.outdated_by})


def _put(project: Snapshot, writer: CardWriter, run: Path, file: Examined) -> Examined:
    """The file as it lies in the run. One that comes from elsewhere is copied in, and masked if it holds a secret."""
    exhibit, source = file.exhibit, file.source
    if source and source != run.resolve() / exhibit.path:
        is_secret = not exhibit.recording and inspection.holds_secret(source, project.known.masker)
        copy = partial(inspection.write_copy, source, exhibit.kind, project.known.masker if is_secret else None)
        digest, size = writer.copy_in(run, exhibit.path, copy)
        origin = exhibit.sha256 if digest != exhibit.sha256 else exhibit.source_sha256
        exhibit = replace(exhibit, sha256=digest, size=size, source_sha256=origin)
    return Examined(exhibit, file.cases, source and run / exhibit.path)


def _as_git_gets_them(
    project: Snapshot, run: Path, files: Mapping[str, Examined], judged: RunRecord, cited: Collection[str]
) -> tuple[Exhibit, ...]:
    """Each exhibit that stays out of git is marked so, and gets the extract that stands in for it."""
    offerer, real = project.offerer, run.resolve()
    present = [file.exhibit for file in files.values() if file.source]
    wanted = [
        e.path
        for e in present
        if project.policy.commit_pages or e.kind in ("picture", "video") or e.path in judged.traces
    ]
    small = [e for e in present if e.kind == "log" and 0 < e.size <= WHOLE_LOG_BYTES and e.path not in wanted]
    wanted += [e.path for e in sorted(small, key=lambda e: (e.path not in cited, bool(e.recording)))[:WHOLE_LOGS]]
    # A rule such as `*.log` keeps a file from clones as surely as we do. One that ignores the whole run says nothing.
    ignored = offerer.ignored([real / name for name in (records.NAME, ATTRIBUTES, *wanted)])
    is_all_ignored = real / records.NAME in ignored
    offered = {name for name in wanted if is_all_ignored or not (real / name in ignored or offerer.hold(real / name))}
    offerer.tell(judged.card, [real / name for name in wanted if name not in offered and real / name not in ignored])

    counted = {recording.log for recording in attempts.counted(judged.recordings)}
    shown = [
        e.path for e in present if e.kind == "log" and e.path not in offered and (e.path in cited or e.path in counted)
    ]

    def as_stored(name: str, file: Examined) -> Exhibit:
        if not file.exhibit.sha256:
            return file.exhibit
        log_bytes = extracts.excerpt_bytes(len(shown)) if name in shown else 0
        cases = set(extracts.shown_cases(judged.judgement, name))
        return replace(
            extracts.with_extract(file, judged.recordings, cases, log_bytes, project.known.masker),
            withheld=name not in offered,
        )

    return tuple(as_stored(name, file) for name, file in files.items())
