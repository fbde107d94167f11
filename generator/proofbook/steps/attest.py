"""One card, from its spec to its review page."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking.assess import draft_map, judge_input
from proofbook.checking.judge import judge
from proofbook.checking.status import CardStatus, unsealed_record, with_decisions
from proofbook.model.cards import Card
from proofbook.model.pages import ReviewPage
from proofbook.render.review import review_page
from proofbook.steps import pages, sealing
from proofbook.steps.collect import collect_card
from proofbook.steps.past import Past
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.transcripts import read_transcripts
from proofbook.store.card import CardStore
from proofbook.store.runs import page_names
from proofbook.store.writer import writing


class Attested(Struct, frozen=True):
    status: CardStatus
    page: ReviewPage
    file: Path  # of the page
    unchanged: bool  # there was nothing new, so the last seal stands


def attest_card(
    project: Snapshot, card: Card, past: Past, run_dir: Path | None = None, traces: Sequence[Path] = ()
) -> Attested:
    masker, branch = project.masker, project.branch
    with writing(project.layout, card, project.checkout, run_dir) as writer:
        # Collect: the spec, the card's runs and recordings, its commits, and the state of the code.
        found = collect_card(project, writer.store, past, run_dir)
        transcripts = read_transcripts(found.evidence, traces, project.known.masker)

        # Draft. A map is committed, so it may quote an agent's commands only where transcripts may be published.
        typed = [c for t in transcripts.values() if project.gate.decide().allowed for c in t.commands()]
        claims = draft_map(found, [*past.activity.signals(card.id), *typed], masker)

        # Judge.
        given = branch.added_to(judge_input(found, claims, project.policy), writer.store)
        judged = replace(branch.noted_in(unsealed_record(card, given, judge(given))), traces=tuple(transcripts))
        writer.save_map(claims)

        # Clear for publishing: decide on pictures, mask the record, and settle what git will get.
        cleared = pages.clearance_for(judged, past.activity, project.gate.decide)
        judged = sealing.without_known_secrets(judged, project.known)
        judged = replace(judged, clearance=cleared, language=project.theme.language)
        run = sealing.last_seal_if_same(project, found, judged, transcripts)
        run = run or sealing.fill_run(project, writer, found, given, judged, transcripts)

        # Render, with the decisions that hold for this work.
        status = with_decisions(run.status, branch)
        page = pages.page_record(project, status, cleared, past.activity)
        html = review_page(project.theme, masker.clear(pages.kept_with_run(page))).encode(errors="replace")

        # Write. The record comes last, and seals the run.
        project.gate.log_use(cleared, "attest", [card.id])
        is_sealed_with_run = not run.is_new and bool(page.review.page)
        writer.write_pages(run.path, None if is_sealed_with_run else html)
        if run.is_new:
            status = replace(status, record_hash=sealing.seal(project, writer, run, hashlib.sha256(html).hexdigest()))
        if not writer.point_latest(run.path):
            project.notices.warn(f"`latest` could not be made a link; the newest run is {run.path.name}.")
        store = CardStore(project.layout, card, project.checkout)
        project.offerer.offer_cards([store])

    _alert_if_refused(project, page)
    _tell_of_earlier_decision(project, status)
    status = replace(status, runs=store.runs, run=next(each for each in store.runs if each.path == run.path))
    return Attested(status, page, run.path / page_names(card.id)[0], not run.is_new)


def _tell_of_earlier_decision(project: Snapshot, status: CardStatus) -> None:
    before = status.record.follows if status.record else ()
    approved = [each.run for each in status.sign_offs if each.run in before and each.decision == "approved"]
    if approved and not (status.decisions or status.rejection):
        project.notices.warn(f"The work or its criteria have changed since {approved[-1]} was approved.")


def _alert_if_refused(project: Snapshot, page: ReviewPage) -> None:
    record, gate = page.review, page.review.gate
    if record.judgement.verdict == "refused":
        rules = ", ".join(dict.fromkeys(finding.rule for finding in record.judgement.findings))
        project.notices.alert(f"attest gate ({gate}): {record.card} is refused ({rules}).", warn=gate == "soft")
