"""Notes what git does not get of another tool's run, so that a clone judges that run alike."""

from pathlib import Path

from msgspec.structs import replace

from proofbook import files
from proofbook.checking import extracts
from proofbook.evidence.examine import examine
from proofbook.model.evidence import Exhibit
from proofbook.steps.snapshot import Snapshot
from proofbook.store import offers, runs
from proofbook.store.card import CardStore
from proofbook.store.ignoring import EVIDENCE_FOLDERS
from proofbook.store.manifest import captured_command
from proofbook.store.withheld import WithheldFile
from proofbook.store.writer import CardWriter


def note_withheld(project: Snapshot, store: CardStore) -> None:
    """The card's files must have been offered, and its lock be held."""
    newest, offerer = runs.newest_finished(store.runs), project.offerer
    if newest is None or newest.kind != "unsealed":
        return
    places = [(run.name, False, run.path.resolve()) for run in store.runs if run.kind == "unsealed"]
    known = {("" if file.beside else file.run, file.exhibit.path): file.exhibit.sha256 for file in store.withheld}
    noted = []
    for run, beside, folder in (*places, (newest.name, True, store.card.folder.resolve())):
        inner = (folder / name for name in EVIDENCE_FOLDERS if (folder / name).is_dir())
        for path in offerer.left_out([home / name for home in inner for name in offers.names_in(home)]):
            name = path.relative_to(folder).as_posix()
            was = known.get(("" if beside else run, name))
            is_plain = name.isprintable() and not path.name.startswith(".") and project.masker.mask(name) == name
            if is_plain and (was is None or was != files.fingerprint(path)[0]):
                noted.append(WithheldFile(run, _stand_in(project, folder, name), beside))
    if noted:
        CardWriter(store).note_withheld(project.masker.clear(noted).value)


def _stand_in(project: Snapshot, folder: Path, name: str) -> Exhibit:
    exhibit = extracts.with_extract(examine(folder / name, name), (), (), extracts.NOTE_EXCERPT_BYTES, project.masker)
    captured = captured_command(folder, name)
    return replace(exhibit, command=captured[0], exit_code=captured[1]) if captured else exhibit
