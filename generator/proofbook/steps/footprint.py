"""The part of a change that a decision is bound to."""

from collections.abc import Collection, Iterable

from proofbook.checking import paths
from proofbook.checking.code import Code
from proofbook.git import net
from proofbook.git.footprint import of_new_file
from proofbook.git.patches import Edit
from proofbook.git.worktree import as_stored
from proofbook.model.change import Footprint

_MOST_UNTRACKED = 1000


def footprint_of(edits: Iterable[Edit], pending: Collection[str], code: Code) -> Footprint:
    """`pending` are the work's uncommitted files. In work that changed no code, prose stands for it."""
    files = net.by_file(edits)
    every = [edit for own in files for edit in own]
    with_prose = code.tree.code(documents_count=True, by_products=code.by_products)
    if not any(_is_code(edit, code) for edit in every):
        code = with_prose
    unread = code.tree.worktree.untracked - {edit.change.path for edit in every}
    # `git add -A` takes litter too, such as a new `.gitignore`.
    extras = [*sorted(unread.intersection(pending)), *sorted(filter(paths.is_litter, unread))]
    # `code` has read its files already.
    versions = (code if all(map(code.counts, filter(with_prose.counts, extras))) else with_prose).edits
    extras = [path for path in extras if path in versions][:_MOST_UNTRACKED]
    new = {path: of_new_file(path, version) for path, version in as_stored({p: versions[p] for p in extras}).items()}
    lines = new | {own[-1].change.path: "".join(edit.marks.lines for edit in own) for own in files}
    return Footprint(
        tuple(edit.marks for edit in every if _is_code(edit, code)),
        tuple(new.values()),
        {of_new_file(path, ""): lines[path] for path in lines if with_prose.counts(path) and not code.counts(path)},
    )


def _is_code(edit: Edit, code: Code) -> bool:
    return any(code.counts(path) for path in (edit.change.path, edit.change.old_path) if path)
