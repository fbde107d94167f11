"""The state of the code, and what has changed since evidence was made."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from proofbook.evidence import reports
from proofbook.model.cards import Spec
from proofbook.model.change import CodeState
from proofbook.pipeline.context import Context
from proofbook.review import paths
from proofbook.review.proofs import UNKNOWN_FILES

# Snapshots and lock files: one run writes them, and later runs depend on them.
_READ_BACK = re.compile(r"(?:^|/)__snapshots__/|[-.](?:snap|ambr|golden|lock|lock\.json|lock\.yaml)$|(?:^|/)go\.sum$")


def may_be_by_product(path: str) -> bool:
    """Whether a file that a recorded command wrote can be left out of the code."""
    return not (paths.is_source(path) or _READ_BACK.search(path))


class Code:
    """The working tree, less what is not code for this card."""

    def __init__(self, context: Context, documents_count: bool, by_products: frozenset[str]) -> None:
        self._repo, self._wanted, self._tree = context.repo, context.is_project_path, context.worktree
        self._masker, self._documents_count = context.masker, documents_count
        self._ignored = paths.matching(context.policy.code_ignore)
        self.by_products = by_products
        self._compared: list[tuple[CodeState, tuple[str, ...]]] = []

    def counts(self, path: str) -> bool:
        if path in self.by_products or paths.is_litter(path) or self._ignored(path) or not self._wanted(path):
            return False
        return self._documents_count or not paths.is_document(path)

    @cached_property
    def edits(self) -> dict[str, str]:
        return self._masked(self._tree.edits(self.counts)) if self._repo.exists else {}

    @cached_property
    def now(self) -> CodeState | None:
        """None where there is no repository to tell."""
        return self.state(self.edits) if self._repo.exists else None

    def state(self, edits: Mapping[str, str], by_products: Iterable[str] = ()) -> CodeState:
        digest = self._digest(self._files(self._repo.head, edits))
        return CodeState(self._repo.head, digest, dict(edits), tuple(sorted(map(self._masker.mask, by_products))))

    def changed_since(self, then: CodeState | None) -> tuple[str, ...]:
        if not self._repo.exists:
            return UNKNOWN_FILES if then and then.digest else ()
        if then is None or (then.commit, then.edits) == (self._repo.head, self.edits):
            return ()
        for state, changed in self._compared:
            if state == then:
                return changed
        self._compared.append((then, changed := self._compare(then)))
        return changed

    def _compare(self, then: CodeState) -> tuple[str, ...]:
        now, untracked = self._files(self._repo.head, self.edits), set(map(self._masker.mask, self._tree.untracked))
        committed = self._tree.committed(then.commit)
        if committed is None:
            tracked = {path: blob for path, blob in now.items() if path not in untracked}
            return () if then.digest in (self._digest(now), self._digest(tracked)) else UNKNOWN_FILES
        before = self._files(then.commit, then.edits)
        changed = []
        for path in sorted({path for path, _ in before.items() ^ now.items()}):
            new_and_untracked = path in untracked and path not in before
            scratch_removed = path not in now and path not in committed and not paths.is_source(path)
            if self.counts(path) and not (new_and_untracked or scratch_removed or self._is_report(path)):
                changed.append(path)
        return tuple(changed)

    def _files(self, commit: str, edits: Mapping[str, str]) -> dict[str, str]:
        committed = self._masked(self._tree.committed(commit) or {})
        return {path: blob for path, blob in {**committed, **edits}.items() if blob} if edits else committed

    def _masked(self, files: dict[str, str]) -> dict[str, str]:
        """States are stored, and even a file's name can hold a secret."""
        names = "\n".join(files)
        return files if self._masker.mask(names) == names else {self._masker.mask(p): b for p, b in files.items()}

    def _digest(self, files: Mapping[str, str]) -> str:
        listing = "\0".join(f"{path}\0{files[path]}" for path in sorted(filter(self.counts, files)))
        return hashlib.sha256(listing.encode()).hexdigest()[:32]

    def _is_report(self, path: str) -> bool:
        if not path.endswith((".xml", ".json")) or not (file := self._repo.top / path).is_file():
            return False
        with file.open("rb") as stream:
            return reports.is_report(stream.read(reports.HEAD_BYTES))


_shared = lru_cache(maxsize=4)(Code)  # many cards attested at once look at one tree


def code_for(context: Context, spec: Spec | None, by_products: Iterable[str]) -> Code:
    return _shared(context, bool(spec and spec.mode == "docs_content"), frozenset(by_products))
