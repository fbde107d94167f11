"""The test source that differs between a commit and today, or between two commits."""

import os
import re
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from proofbook.checking import paths
from proofbook.checking.code import CodeTree
from proofbook.evidence.definitions.languages import may_hold_tests
from proofbook.git.base import BaseBranch
from proofbook.store import records

if TYPE_CHECKING:
    from proofbook.evidence.definitions.edits import DefinitionEdits

_SET_UP_FILE = (
    r"(?i)(?:conftest|setup|helper|plugin|main_test|config|makefile|rc\b)[^/]*$"
    r"|(?:^|/)package\.json$|\.(?:ini|toml|cfg|sh)$"
)
_NARROWS = rb"(?i)skip|xfail|pattern|grep|filter|only|exclude|ignore|deselect|\s-(?:k|t|g|m|run|short)\b"


class ChangedTests:
    def __init__(self, base: BaseBranch, tree: CodeTree) -> None:
        self._base, self._tree, self._repo = base, tree, tree.repo
        self._edits: dict[tuple[str, str], DefinitionEdits | None] = {}

    @property
    def since_fork(self) -> "DefinitionEdits | None":
        return self.between(self._base.found.fork) if self._base.found else None

    def between(self, old: str, new: str = "") -> "DefinitionEdits | None":
        """With no `new`, up to the work tree. None if no file of tests that `old` has differs."""
        if (old, new) not in self._edits:
            self._edits[old, new] = self._compared(old, new)
        return self._edits[old, new]

    def commit_of(self, run: Path) -> str:
        """The one that brought a seal to the base, and so holds its tests under the names that it cites."""
        found, name = self._base.found, self._base.name_of(run / records.NAME)
        question = ("rev-list", "-1", "--first-parent", found.fork, "--", name) if found and name else ()
        return "".join(self._repo.lines(*self._repo.from_top(*question), check=False)) if question else ""

    @cached_property
    def set_up_skips_more(self) -> bool:
        """Whether a file that sets the run up, such as `conftest.py` or `package.json`, has a new line on skipping."""
        if not (found := self._base.found):
            return False
        names = [name for name in self._changed(found.fork, "") if re.search(_SET_UP_FILE, name)]
        before, now = self._at(found.fork, names), self._at("", names)
        added = (set(now[name].splitlines()).difference(before.get(name, b"").splitlines()) for name in now)
        return any(re.search(_NARROWS, line) for lines in added for line in lines)

    def _compared(self, old: str, new: str) -> "DefinitionEdits | None":
        names = list(filter(_is_source, self._changed(old, new)))
        if not self._at(old, [name for name in names if may_hold_tests(name) or _is_go_mod(name)]):
            return None
        edits = self._edits_of(old, new, names)
        unchanged = set(self._tests_spelling(old, edits.far_reaching)).difference(names)
        return self._edits_of(old, new, [*names, *sorted(unchanged)]) if unchanged else edits

    def _edits_of(self, old: str, new: str, names: list[str]) -> "DefinitionEdits":
        from proofbook.evidence.definitions.edits import DefinitionEdits

        folders = (folder for name in names if name.endswith("_test.go") for folder in PurePosixPath(name).parents)
        names = list(dict.fromkeys([*names, *(str(folder / "go.mod") for folder in folders)]))
        return DefinitionEdits(self._at(old, names), self._at(new, names))

    def _tests_spelling(self, commit: str, words: set[str]) -> list[str]:
        if not words:
            return []
        question = self._repo.about_code("grep", "-lzwIF", "--no-color", "--no-recurse-submodules", "-f", "-", commit)
        found = os.fsdecode(self._repo.run(*question, stdin="\n".join(words).encode(), check=False))
        names = (each.partition(":")[2] for each in found.split("\0"))
        return [name for name in names if may_hold_tests(name) and _matters(name)]

    def _changed(self, old: str, new: str) -> list[str]:
        repo, names = self._repo, set() if new else set(self._uncommitted)
        if old != (new or repo.head):
            listing = repo.about_code("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new or repo.head)
            names.update(filter(_matters, repo.paths(*listing)))
        return sorted(names)

    @cached_property
    def _uncommitted(self) -> list[str]:
        return list(self._tree.worktree.edits(_matters))

    def _at(self, commit: str, names: list[str]) -> dict[str, bytes]:
        if not commit:
            return {name: path.read_bytes() for name in names if os.path.isfile(path := self._repo.top / name)}
        contents = self._base.read([(commit, name) for name in names])
        return {name: content for name, content in zip(names, contents, strict=True) if content is not None}


def _is_source(name: str) -> bool:
    """Other source shows which of the names in a test were renamed."""
    return may_hold_tests(name) or paths.is_source(name) or _is_go_mod(name)


def _is_go_mod(name: str) -> bool:
    return name.rpartition("/")[2] == "go.mod"


def _matters(name: str) -> bool:
    return bool(_is_source(name) or re.search(_SET_UP_FILE, name)) and not paths.is_installed(name)
