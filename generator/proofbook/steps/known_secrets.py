"""The secrets of this environment and of the project's `.env` files, which need no name beside them to be found."""

import os
from collections.abc import Iterable
from functools import cached_property

from proofbook.git.repo import Repo
from proofbook.model.settings import Policy
from proofbook.privacy.masking import Masker, secret_values
from proofbook.privacy.shapes import is_wordy
from proofbook.steps.env_files import env_file_secrets


class KnownSecrets:
    """Environments differ, so this is for text that no verdict rests on, or that is masked once for good."""

    def __init__(self, repo: Repo, policy: Policy, plain: Masker) -> None:
        self._repo, self._policy, self._plain = repo, policy, plain

    @cached_property
    def values(self) -> list[str]:
        # A word or a number may also be part of a test's name or of a result.
        known = (*secret_values(os.environ), *env_file_secrets(self._repo))
        return [value for value in known if not (is_wordy(value) or value.isdigit())]

    @cached_property
    def masker(self) -> Masker:
        """Masks these values, and all that the project's own masker does."""
        return self.masker_with(()) if self.values else self._plain

    def masker_with(self, more: Iterable[str]) -> Masker:
        return Masker(self._policy.mask_patterns, self._policy.mask_exceptions, (*self.values, *more))
