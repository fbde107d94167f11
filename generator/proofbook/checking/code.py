"""The state of the code, and what has changed since evidence was made."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from proofbook.checking import first_format, paths
from proofbook.checking.folding import ENTRY_BYTES, fold, folders_of, holder
from proofbook.checking.output import OwnOutput, head_of
from proofbook.checking.proofs import UNKNOWN_FILES
from proofbook.evidence import reports
from proofbook.git.repo import Repo
from proofbook.git.worktree import WorkTree, as_stored, digest_of
from proofbook.model.change import CodeState
from proofbook.privacy.masking import Masker

FORMAT = 3
MOST_EDIT_BYTES = 2400  # a state is stored several times in each run
MOST_BY_PRODUCT_BYTES = 1200

_REPORT_SUFFIXES = (".xml", ".json", ".jsonl", ".trx")
# Snapshots and lock files: one run writes them, and later runs depend on them.
_READ_BACK = r"(?:^|/)__snapshots__/|[-.](?:snap|ambr|golden|lock|lock\.json|lock\.yaml)$|(?:^|/)go\.sum$"


def may_be_by_product(path: str) -> bool:
    """Whether nothing is likely to depend on a file that a recorded command wrote."""
    return not (paths.is_new_code(path) or re.search(_READ_BACK, path))


class Code:
    """The working tree, less what is not code for this card."""

    def __init__(self, tree: "CodeTree", documents_count: bool, by_products: frozenset[str], is_former: bool) -> None:
        """`is_former` is for states before format 3, which held neither data among prose nor scripts with no suffix."""
        self.tree, self._is_former = tree, is_former
        self._repo, self._wanted, self._tree = tree.repo, tree.is_project_path, tree.worktree
        self.documents_count = documents_count
        self._ignored = paths.matching(tree.code_ignore)
        self.by_products = by_products
        self._compared: list[tuple[CodeState, tuple[str, ...]]] = []

    def counts(self, path: str) -> bool:
        """Whether the file is code if git tracks it."""
        return not self._is_left_out(path) and self._is_more_than_prose(path)

    def watches(self, path: str) -> bool:
        """Whether evidence depends on the file if git tracks it: on code, and on data that lies among prose."""
        if self._is_left_out(path):
            return False
        return self._is_more_than_prose(path) or (not self._is_former and paths.is_data(path))

    def _is_left_out(self, path: str) -> bool:
        if paths.is_derived(path) or self._ignored(path) or not self._wanted(path):
            return True
        return path.endswith(_REPORT_SUFFIXES) and self.is_by_product(path) and self._is_report(path)

    def _is_more_than_prose(self, path: str) -> bool:
        if self.documents_count or not paths.is_prose(path, self._repo.prefix):
            return True
        return path in self._linked_from_code or bool(holder(path, self._linked_from_code))

    @cached_property
    def _linked_from_code(self) -> frozenset[str]:
        """The prose, and the folders of prose, that a program may read through a link."""
        if not self._repo.exists:
            return frozenset()
        is_prose = partial(paths.is_prose, project=self._repo.prefix)
        return frozenset(filter(is_prose, self._tree.link_targets(lambda p: not (is_prose(p) or self._ignored(p)))))

    def is_by_product(self, path: str) -> bool:
        """Whether one of the card's recorded commands wrote the file."""
        return path in self.by_products or bool(holder(path, self.by_products))

    @cached_property
    def edits(self) -> dict[str, str]:
        """The version of each file that differs from HEAD, whether it is code or would be once committed."""
        return self._tree.edits(self._is_read) if self._repo.exists else {}

    @property
    def new_code(self) -> list[str]:
        """The untracked files that are code."""
        return sorted(path for path in self._tree.untracked if self._is_new_code(path) and self._is_read(path))

    def _is_read(self, path: str) -> bool:
        if path in self._tree.untracked:
            return self.watches(path) and not paths.is_installed(path) and path not in self.tree.output
        if self._tree.is_untracked_in_submodule(path):
            return self.watches(path) and not paths.is_installed(path) and self._is_new_code(path)
        return self.watches(path)

    @cached_property
    def now(self) -> CodeState | None:
        """None where there is no repository to tell."""
        return self.state(self.edits) if self._repo.exists else None

    def state(self, edits: Mapping[str, str], by_products: Iterable[str] = (), new: Collection[str] = ()) -> CodeState:
        """`new` are untracked files among the edits that have appeared since the tree was looked at."""
        code, extras = self._parted(edits, new)
        files = self._files(self._repo.head, code)
        named, folded = fold(edits, MOST_EDIT_BYTES, self._may_name)
        code_in, extras_in = _by_folder(files, folded), _by_folder(extras, folded)
        return CodeState(
            self._repo.head,
            self._digest(files),
            {path: code[path] for path in sorted(named & code.keys())},
            tuple(sorted(by_products)),
            {path: extras[path] for path in sorted(named & extras.keys())},
            {folder: self._digests(code_in[folder], extras_in[folder]) for folder in sorted(folded)},
            self._digest(code_in[""]) if folded else "",
            FORMAT,
        )

    def changed_since(self, then: CodeState | None) -> tuple[str, ...]:
        """The files that differ, or a folder where the state does not name its files."""
        if not self._repo.exists:
            return UNKNOWN_FILES if then and then.digest else ()
        if then and then.digest and then.format < FORMAT and not self._is_former:
            # A state is compared by the rules under which it was taken.
            former = self.tree.code(documents_count=self.documents_count, by_products=self.by_products, is_former=True)
            return former.changed_since(then)
        if then is None or (then.commit == self._repo.head and not then.folders and self._has_same_edits(then)):
            return ()
        for state, changed in self._compared:
            if state == then:
                return changed
        found = self._compare_first_format(then) if then.digest and then.format == 1 else self._compare(then)
        changed = UNKNOWN_FILES if found is None else tuple(sorted(map(self.tree.masker.mask, found)))
        self._compared.append((then, changed))
        return changed

    def _has_same_edits(self, then: CodeState) -> bool:
        return self.edits == {**then.edits, **then.extras}

    def _compare(self, then: CodeState) -> list[str] | None:
        """None if the code differs, but this clone lacks the commit that would tell where."""
        code, extras = self._parted(self.edits)
        now = self._files(self._repo.head, {**code, **{path: extras[path] for path in extras.keys() & then.edits}})
        regenerated = []
        for path, version in then.extras.items():
            if path in now and self._is_same(path, version, now[path]):
                del now[path]  # committed as it was, so still what was tested
            elif path in extras and not (self._is_spare(path) or self._is_same(path, version, extras[path])):
                regenerated.append(path)
        now_in, extras_in = _by_folder(now, then.folders), _by_folder(extras, then.folders)
        digests = {folder: self._digests(now_in[folder], extras_in[folder]) for folder in then.folders}
        folders = [folder for folder in digests if all(map(operator.ne, digests[folder], then.folders[folder]))]
        if self._tree.committed(then.commit) is not None:
            return regenerated + self._compare_files(then, now_in, folders)
        edited = [path for path in then.edits if not self._is_same(path, then.edits[path], now.get(path, ""))]
        if known := [*regenerated, *folders, *filter(self.watches, edited)]:
            return known
        as_then = {path: then.edits.get(path, version) for path, version in now_in[""].items()}
        return [] if self._has_digest(as_then, then.rest or then.digest) else None

    def _is_spare(self, path: str) -> bool:
        return may_be_by_product(path) and not self._is_script(path)

    def _compare_files(self, then: CodeState, now_in: Mapping[str, dict[str, str]], folders: list[str]) -> list[str]:
        before_in = _by_folder(self._files(then.commit, then.edits), then.folders)
        # A folder that held only extras beside its committed files can still be compared file by file.
        plain = [folder for folder in folders if self._digests(before_in[folder], {})[0] == then.folders[folder][0]]
        changed = [folder for folder in folders if folder not in plain]
        for folder in ("", *plain):
            # A state with no digest is a bare commit, and knows only what git stores.
            before, now = before_in[folder], now_in[folder] if then.digest else as_stored(now_in[folder])
            for path in {path for path, _ in before.items() ^ now.items()}:
                is_same = self._is_same(path, before.get(path, ""), now.get(path, ""))
                if not is_same and self.watches(path) and path not in self.tree.output:
                    changed.append(path)
        return changed

    def _compare_first_format(self, then: CodeState) -> list[str] | None:
        def counted(path: str) -> bool:
            if self.is_by_product(path) or paths.is_litter(path) or self._ignored(path) or not self._wanted(path):
                return False
            return self.documents_count or not paths.is_document(path)

        found = first_format.changed_since(then, self._tree, self._repo.head, counted, self.tree.masker.mask)
        if found is None:
            return None
        # That release passed over every file that looks like a report, whoever wrote it.
        unseen = {path for path in found if path.endswith(_REPORT_SUFFIXES) and self._opens_a_report(path)}
        return [path for path in found if self.counts(path) and path not in unseen and path not in self.tree.output]

    def _is_same(self, path: str, then: str, now: str) -> bool:
        if then == now:
            return True
        stored, _, beyond = then.partition("~")
        if beyond and (nested := self._tree.repositories.get(path)):
            # The submodule's work may have been committed since.
            return "~" not in now and nested.content(lambda inner: self._is_read(f"{path}/{inner}")) == beyond
        # A clone without the filter has only what git stores.
        is_as_stored = stored == now and not (self._repo.top / path).is_dir()
        return is_as_stored and path not in self._tree.filtered

    def _has_digest(self, files: Mapping[str, str], digest: str) -> bool:
        if self._digest(files) == digest:
            return True
        return (
            self._digest({path: version for path, version in files.items() if path not in self.tree.output}) == digest
        )

    def _parted(self, edits: Mapping[str, str], new: Collection[str] = ()) -> tuple[dict[str, str], dict[str, str]]:
        """The edits that are code, and the extras."""
        untracked = (path for path in edits if path in self._tree.untracked or path in new)
        extras = {path: edits[path] for path in untracked if not self._is_new_code(path)}
        return {path: version for path, version in edits.items() if path not in extras}, extras

    def _is_new_code(self, path: str) -> bool:
        is_code = paths.is_new_code(path) or path in self._tree.repositories or self._is_script(path)
        return (is_code or (self.documents_count and paths.is_document(path))) and not self.is_by_product(path)

    def _is_script(self, path: str) -> bool:
        return not (self._is_former or paths.is_installed(path)) and self.tree.is_script(path)

    def _files(self, commit: str, edits: Mapping[str, str]) -> dict[str, str]:
        """With those that do not count, since it is quicker to take them out of a difference."""
        files = {**(self._tree.committed(commit) or {}), **edits}
        for path in edits:
            if not edits[path]:
                del files[path]
        return files

    def _digest(self, files: Mapping[str, str]) -> str:
        return digest_of((path, files[path]) for path in filter(self.watches, files))

    def _digests(self, code: Mapping[str, str], extras: Mapping[str, str]) -> tuple[str, str]:
        return self._digest(code)[:16], self._digest({**code, **extras})[:16]

    def _may_name(self, path: str) -> bool:
        """States are stored, and even a file's name can hold a secret."""
        return self.tree.masker.mask(path) == path

    def _is_report(self, path: str) -> bool:
        return self._opens_a_report(path) or not (self._repo.top / path).exists()

    def _opens_a_report(self, path: str) -> bool:
        return reports.is_report(head_of(self._repo.top / path))


class CodeTree:
    """One look at the working tree, which all the cards of a command share."""

    def __init__(
        self, repo: Repo, is_project_path: Callable[[str], bool], masker: Masker, code_ignore: Sequence[str]
    ) -> None:
        self.repo, self.is_project_path, self.masker, self.code_ignore = repo, is_project_path, masker, code_ignore
        self.worktree = WorkTree(repo, is_project_path)
        self.output = OwnOutput(repo.top)
        self.is_script = cache(lambda path: paths.is_script(repo.top, path))
        self._views: dict[tuple[bool, frozenset[str], bool], Code] = {}

    def code(self, *, documents_count: bool, by_products: Iterable[str], is_former: bool = False) -> Code:
        key = documents_count, frozenset(by_products), is_former
        if key not in self._views:
            self._views[key] = Code(self, *key)
        return self._views[key]


def tested_state(
    before: Code, after: CodeTree, reports: Sequence[Path], last: CodeState | None
) -> tuple[CodeState, list[str]]:
    """The code as a command found it, less what it wrote for its own sake; and the files that changed under it.

    `before.edits` was read before the command ran. `last` is the state of that command's previous recording.
    """
    if not after.repo.exists:
        return CodeState(""), []  # no code at all, so that it is stale as soon as git can tell
    found, left = before.edits, after.code(documents_count=before.documents_count, by_products=before.by_products).edits
    changed = {path for path in left if left[path] != found.get(path)}
    untracked, top = after.worktree.untracked, after.repo.top
    created = untracked - before.tree.worktree.untracked
    reported = {real.relative_to(top).as_posix() for path in reports if (real := path.resolve()).is_relative_to(top)}
    spare = {path for path in changed & untracked if may_be_by_product(path) and not after.is_script(path)}
    written = spare | (changed & created)
    written |= {*filter(may_be_by_product, reported), *filter(before.is_by_product, changed)}
    # A file that each run rewrites would outdate each run. Once may be a person's edit; twice is not.
    rewritten = {path for path in changed - written if path in untracked or may_be_by_product(path)}
    outdated = frozenset(before.changed_since(last) if rewritten else ())
    habitual = {path for path in rewritten if path in outdated or holder(path, outdated)}
    # Generated source that git has come to track is like any other: it counts as the command found it.
    taken = {path for path in written if path in untracked or may_be_by_product(path)} | habitual
    made = _by_products(written | (habitual & untracked), found.keys(), before)
    code = before.tree.code(documents_count=before.documents_count, by_products=before.by_products | made)
    removed = {path for path in found.keys() - left.keys() if before.is_by_product(path) and path not in untracked}
    edits = {**found, **{path: left[path] for path in taken & left.keys()}}
    kept = {path: version for path, version in edits.items() if code.watches(path) and path not in removed}
    return code.state(kept, made, created), sorted(map(before.tree.masker.mask, rewritten - habitual))


def _by_products(written: set[str], found: Iterable[str], before: Code) -> set[str]:
    """As many as may be stored, reports first. When they are many, a folder that holds nothing else stands for them."""
    names = written
    if sum(len(path) + ENTRY_BYTES for path in written) > MOST_BY_PRODUCT_BYTES:
        others = {*(before.tree.worktree.committed(before.tree.repo.head) or ()), *found} - written
        shared = {folder for path in others for folder in folders_of(path)}
        names = {[path, *(f for f in list(folders_of(path))[:-1] if f not in shared)][-1] for path in written}
    kept, room = set(), MOST_BY_PRODUCT_BYTES
    for name in sorted(names, key=lambda n: (not n.endswith(("/", *_REPORT_SUFFIXES)), may_be_by_product(n), n)):
        if (room := room - len(name.encode()) - 10) < 0:
            break
        if before.tree.masker.mask(name) == name:
            kept.add(name)
    return kept


def _by_folder(files: dict[str, str], folders: Collection[str]) -> dict[str, dict[str, str]]:
    """The files in each of the folders, and under the empty name the rest."""
    groups: dict[str, dict[str, str]] = defaultdict(dict, {} if folders else {"": files})
    for path in files if folders else ():
        groups[holder(path, folders)][path] = files[path]
    return groups
