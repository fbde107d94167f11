"""One command's view of the project. Each part is read, and its module imported, on first use."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from proofbook.model.settings import Language, Local, Policy
from proofbook.project.layout import Layout, find_layout

if TYPE_CHECKING:
    from proofbook.git.repo import Repo
    from proofbook.privacy.masking import Masker
    from proofbook.project.catalog import Catalog
    from proofbook.render.theme import Theme


class Context:
    def __init__(self, layout: Layout, language: Language | None = None) -> None:
        self.layout = layout
        self.warnings: list[str] = []
        self._language = language

    @classmethod
    def find(cls, start: Path, language: Language | None = None) -> "Context":
        return cls(find_layout(start), language)

    @property
    def language(self) -> Language:
        return self._language or self.policy.language

    @cached_property
    def policy(self) -> Policy:
        from proofbook.project.settings import read_policy

        return read_policy(self.layout)

    @cached_property
    def local(self) -> Local:
        from proofbook.project.settings import read_local

        return read_local(self.layout)

    @cached_property
    def catalog(self) -> "Catalog":
        from proofbook.project.catalog import Catalog

        return Catalog(self.layout)

    @cached_property
    def masker(self) -> "Masker":
        from proofbook.privacy.masking import Masker

        return Masker(self.policy.mask_patterns, self.policy.mask_exceptions)

    @cached_property
    def repo(self) -> "Repo":
        """The repository of the code."""
        from proofbook.git.repo import Repo

        return Repo(self.layout.root)

    @cached_property
    def evidence_repo(self) -> "Repo":
        """The repository that would receive the evidence: `.roll` if it is one, else the project's."""
        from proofbook.git.repo import Repo

        data = self.layout.data
        elsewhere = (data / ".git").exists() or data.is_symlink()
        return Repo(data.resolve()) if elsewhere and data != self.layout.root else self.repo

    @cached_property
    def theme(self) -> "Theme":
        from proofbook.render.theme import Theme

        return Theme(self.language, self.layout.theme if self.layout.theme.is_dir() else None)

    def alert(self, text: str) -> None:
        """Raise an alert in roll's alert file, and warn the user of it."""
        from proofbook.project.alerts import raise_alert

        raise_alert(self.layout, self.repo.origin_url, self.masker.mask(text))
        self.warnings.append(text)
