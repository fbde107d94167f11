"""Takes back the pictures that git was offered, from every list on this machine, whichever branch it is of."""

import os
from pathlib import Path

from msgspec.structs import replace

from proofbook.privacy.inspection import holds_picture
from proofbook.project.layout import Layout
from proofbook.store import ignoring, offers


def withdraw_pictures(layout: Layout) -> None:
    for home in layout.card_homes:
        for parent, inner, names in os.walk(home):
            if ignoring.NAME in names and (note := ignoring.read_note(parent)):
                inner.clear()
                before = ignoring.offered(folder := Path(parent))
                kept = [name for name in before if offers.is_ours(name) or not _may_be_picture(folder / name)]
                if kept != before:
                    ignoring.offer_only(folder, kept, replace(note, examined=""))


def _may_be_picture(path: Path) -> bool:
    """A file that is gone may come back from a stash."""
    return not path.is_file() or holds_picture(path)
