"""Gathers what is known of a card that is being worked on."""

from pathlib import Path

from proofbook.checking import assess
from proofbook.checking.assess import Collected
from proofbook.checking.collect import Evidence
from proofbook.steps.change import change_of, own_tests, with_all_uncommitted
from proofbook.steps.open_files import mask_supplied
from proofbook.steps.past import Past
from proofbook.steps.snapshot import Snapshot
from proofbook.store.card import CardStore


def collect_card(project: Snapshot, store: CardStore, past: Past, run_dir: Path | None = None) -> Collected:
    spec = project.catalog.spec(store.card)
    run = store.chosen_run(run_dir)
    mask_supplied(store, run, project.known)
    code = assess.code_of(project.tree, store, spec)
    change = change_of(store.card, past, code)
    evidence = Evidence(store, spec, run, code, project.repo, project.masker)
    tests = own_tests(store.card, past, with_all_uncommitted(change, code), project.branch.earlier)
    for other in store.elsewhere if run is None else ():
        branch = other.note.branch.removeprefix("refs/heads/") if other.note else ""
        project.notices.warn(
            f"The open run {other.name} was made on the branch {branch}, so it is not used here. "
            f"To take it over: `proofbook attest {store.card.id} --run-dir {other.path}`."
        )
    return assess.collect(evidence, code, change, tests, project.catalog.ids)
