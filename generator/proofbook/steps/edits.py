"""What a branch or a range did to the specs and the policy that it is judged by."""

from collections.abc import Sequence

from msgspec.structs import replace

from proofbook.evidence.pictures import without_pictures
from proofbook.git.diff import edits_between
from proofbook.model.cards import Spec
from proofbook.model.change import FileChange
from proofbook.steps.snapshot import Snapshot


def spec_edits(project: Snapshot, spec: Spec | None) -> tuple[FileChange, ...]:
    """Since the base. A spec that the base lacks is new, not edited."""
    base = project.base
    if spec is None or base.found is None or base.is_surely_same(base.found.fork, spec.path):
        return ()
    name = base.name_of(spec.path)
    (before,) = base.read([(base.found.fork, name)])
    return () if before in (None, spec.path.read_bytes()) else _edits(project, base.found.fork, None, [name])


def spec_and_policy_edits(project: Snapshot, old: str, new: str | None) -> tuple[FileChange, ...]:
    """From one commit to another, or (None) to the work tree. The policy comes first, and new specs last."""
    base, layout = project.base, project.layout
    before = base.listing(old)
    if not before:
        return ()
    rules = [base.name_of(path) for path in (layout.policy, layout.reviewers)]
    specs = {base.name_of(path): path for card in project.catalog.cards for path in card.spec_files[:1]}
    gone = [name for name in before if name.endswith("/spec.md") and name not in specs]
    if new is None:
        changed = [*gone, *(name for name, path in specs.items() if not base.is_surely_same(old, path))]
    else:
        changed = [name for name in (*gone, *specs) if before.get(name) != base.listing(new).get(name)]
    edits = _edits(project, old, new, [name for name in (*rules, *changed) if name])
    return tuple(sorted(edits, key=lambda file: (file.path not in rules, file.status in ("added", "untracked"))))


def _edits(project: Snapshot, old: str, new: str | None, names: Sequence[str]) -> tuple[FileChange, ...]:
    # A picture in a diff would pass the check on who may see pictures.
    edits = edits_between(project.repo, old, new, names)
    return tuple(replace(file, patch=without_pictures(file.patch)) for file in edits)
