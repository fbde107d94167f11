"""The secrets of this environment and of the project's `.env` files, which need no name beside them to be found."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from proofbook.git.repo import Repo
from proofbook.model.settings import Policy
from proofbook.privacy import inspection
from proofbook.privacy.hashed import HashedSecrets
from proofbook.privacy.masking import Masker, secret_values
from proofbook.privacy.shapes import is_wordy
from proofbook.project.layout import Layout
from proofbook.steps.env_files import env_file_secrets
from proofbook.store.kept import kept_folder


class KnownSecrets:
    """Environments differ, so this is for text that no verdict rests on, or that is masked once for good."""

    def __init__(self, layout: Layout, repo: Repo, evidence_repo: Repo, policy: Policy, plain: Masker) -> None:
        self._layout, self._repo, self._evidence_repo = layout, repo, evidence_repo
        self._policy, self._plain = policy, plain

    @cached_property
    def hashed(self) -> HashedSecrets:
        return HashedSecrets(kept_folder(self._layout, self._evidence_repo))

    @cached_property
    def values(self) -> list[str]:
        # A word or a number may also be part of a test's name or of a result.
        known = (*secret_values(os.environ), *env_file_secrets(self._repo), *self.hashed.still_held())
        return [value for value in known if not (is_wordy(value) or value.isdigit())]

    @cached_property
    def masker(self) -> Masker:
        """Masks these values, and all that the project's own masker does."""
        return self.masker_with(()) if self.values else self._plain

    def is_secret_in(self, path: Path) -> bool:
        """Whether a file holds any secret. One that is known by value stays known for as long as the file holds it."""
        if is_secret := inspection.holds_secret(path, self.masker):
            self.hashed.note_held(path, self.masker.spellings)
        return is_secret

    def masker_with(self, more: Iterable[str]) -> Masker:
        return Masker(self._policy.mask_patterns, self._policy.mask_exceptions, (*self.values, *more))
