"""Masks in a patch what only the whole file shows to be secret, such as a list's items whose name is above the hunk."""

import re
from collections.abc import Iterator, Sequence

from proofbook.checking.code import CodeTree
from proofbook.files import MB
from proofbook.git.base import BaseBranch
from proofbook.git.diff import WORK_TREE
from proofbook.git.patches import Edit
from proofbook.privacy.marks import mark
from proofbook.privacy.shapes import looks_secret

_TOKEN = r"[\w+/!@#$%^&*-]{8,200}"
_HUNK_START = r"(?m)^@@ -(\d+)"
_LARGEST_FILE = 4 * MB


def without_files_secrets(patch: str, edits: Sequence[Edit], tree: CodeTree, base: BaseBranch) -> str:
    """`edits` are those of one file. It is read only if the patch has a sign of a secret, which few have."""
    if not (tree.masker.may_hold_secret(patch) or any(map(looks_secret, set(re.findall(_TOKEN, patch))))):
        return patch
    starts_at_top = set(re.findall(_HUNK_START, patch)) <= {"0", "1"}
    texts = _sides(patch) if starts_at_top else (data.decode(errors="replace") for data in _versions(edits, tree, base))
    secrets = {line for text in texts for line in tree.masker.secrets_in(text) if line in patch}
    # What is masked in the patch alone keeps its own label.
    masked = tree.masker.mask(patch) if secrets else patch
    missed = sorted((secret for secret in secrets if secret in masked), key=lambda secret: (-len(secret), secret))
    return re.sub("|".join(map(re.escape, missed)), mark("secret"), masked) if missed else patch


def _sides(patch: str) -> Iterator[str]:
    lines = patch.split("\n")
    return ("\n".join(line[1:] for line in lines if line.startswith((" ", sign))) for sign in "-+")


def _versions(edits: Sequence[Edit], tree: CodeTree, base: BaseBranch) -> Iterator[bytes]:
    before = [(edit.base, edit.change.old_path or edit.change.path) for edit in edits]
    after = [(edit.tip, edit.change.path) for edit in edits]
    yield from (content[:_LARGEST_FILE] for content in base.read([*before, *after]) if content)
    for tip, name in after:
        if tip == WORK_TREE and (path := tree.repo.top / name).is_file():
            with path.open("rb") as stream:
                yield stream.read(_LARGEST_FILE)
