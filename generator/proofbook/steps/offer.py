"""Sees to it that `git add -A` takes only what was cleared, from every card and from the folders between them."""

import os
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.git import ignores
from proofbook.git.repo import Repo
from proofbook.model.cards import Card
from proofbook.steps.parallel import batches
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import open_stores
from proofbook.steps.withholding import note_withheld
from proofbook.store import acmap, generated, ignoring, offers, shared_list
from proofbook.store.card import CardStore
from proofbook.store.unseen import is_picture_name
from proofbook.store.writer import card_lock


def offer_cards(project: Snapshot, cards: Sequence[Card]) -> None:
    """No card's lock may be held."""
    if project.offerer.keeps_nothing:
        return
    with ExitStack() as locks:
        # Always in one order, so that two commands cannot each wait for the other.
        for card in sorted(cards, key=lambda card: card.id.upper()):
            locks.enter_context(card_lock(project.layout, card, reading=True))
        offer_stores(project, [store for store in open_stores(project, cards) if isinstance(store, CardStore)])


def offer_stores(project: Snapshot, stores: Sequence[CardStore]) -> None:
    """Their locks must be held."""
    project.offerer.offer_cards(stores)
    for store in () if project.offerer.keeps_nothing else stores:
        # The card's status tells of what cannot be read.
        with suppress(ProofbookError, OSError):
            note_withheld(project, store)


def offer_the_rest(project: Snapshot, done: Collection[Card], *, everywhere: bool = False) -> None:
    """`git add -A` takes other cards' files too, so each card that has new ones is looked at.

    So is each that version 1 listed, which then no longer needs that list.
    """
    layout, offerer = project.layout, project.offerer
    if offerer.keeps_nothing:
        return
    seen = tuple(home for card in done for home in _homes(project, card))
    listed = (str(path.resolve()) for path in shared_list.files_on_disk(layout.data))
    hidden = offerer.untracked_pictures() if (are_due := offerer.unseen.are_pictures_due()) else ()
    pending = [path for path in (*offerer.git_files.pending, *listed, *hidden) if not path.startswith(seen)]
    if not (pending or everywhere or are_due):
        return
    owners = {home: card for card in project.catalog.cards for home in _homes(project, card)}
    cards, folders = {}, set()
    for path in map(Path, pending):
        if card := next(filter(None, (owners.get(f"{parent}{os.sep}") for parent in path.parents)), None):
            cards[card.id] = card
        elif path.is_file():
            folders.add(path.parent)
    for batch in batches(list(cards.values())):
        offer_cards(project, batch)
    for parent, inner, names in os.walk(layout.features.resolve()) if everywhere else ():
        inner[:] = [name for name in inner if f"{parent}{os.sep}{name}{os.sep}" not in owners]
        if ignoring.NAME in names and ignoring.read_note(parent):
            inner.clear()
        elif ignoring.NAME in names or any(map(is_picture_name, names)) or not project.evidence_repo.exists:
            folders.add(Path(parent))
    # A run keeps its list, also where its card is only on another branch.
    for folder in sorted(folder for folder in folders if not ignoring.read_note(folder)):
        _offer_between_cards(project, folder)
    if are_due:
        with suppress(OSError):
            offerer.unseen.mark_examined()


def _offer_between_cards(project: Snapshot, folder: Path) -> None:
    with files.locked(project.layout.cache, "between-cards", reading=True):
        project.offerer.hold_back("the archive", folder, offers.names_in(folder, deep=False), of_card=False)


def tell_of_held_documents(project: Snapshot) -> None:
    """A card may pass here by a spec or a map that no clone has, so this is told each time. No lock may be held.

    One that has lost its secret is offered again.
    """
    offerer = project.offerer
    names = offerer.names_once_held()
    for card in project.catalog.cards if names else ():
        paths = (path.resolve() for path in (*card.spec_files, card.folder / acmap.NAME))
        once_held = [path for path in paths if f"{path.parent.name}/{path.name}" in names and path.is_file()]
        for path in (path for path in once_held if not offerer.is_tracked(path)):
            if offerer.hold(path):
                offerer.tell(card.id, [path])
            elif str(path).startswith(tuple(_homes(project, card))):
                offer_cards(project, [card])
            else:
                _offer_between_cards(project, path.parent)


def keep_out_of_git(project: Snapshot, path: Path, *, is_folder: bool = False) -> bool:
    """For a page or site with pictures that is about to be written. False if git would take it, and may not.

    A repository that is private today may be public when the page is committed, so that is no reason to offer it.
    """
    repo = Repo(next(folder for folder in path.parents if folder.is_dir()))
    try:
        if not repo.exists:
            return True
        cleared = project.gate.decide() if repo.top == project.evidence_repo.top else None
        if cleared and cleared.allowed and project.gate.ask()[1].waiver:
            offer_again(path)
            return True
        if not ignores.is_tracked(repo, path) and generated.ignore_here(repo, path, is_folder=is_folder):
            project.notices.warn(f"{path.name} holds pictures, so git is not offered it.")
            return True
        return bool(cleared and cleared.allowed)
    except (ProofbookError, OSError):
        return False


def offer_again(path: Path) -> None:
    """For a page or site that may have had pictures, and now needs no hiding."""
    with suppress(ProofbookError, OSError):
        generated.stop_ignoring(Repo(path.parent), path)


def _homes(project: Snapshot, card: Card) -> list[str]:
    folders = (*project.layout.run_parents(card.id, card.folder), project.layout.verification(card.id))
    return [os.path.join(os.path.realpath(folder), "") for folder in folders]
