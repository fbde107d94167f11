"""Finds the project, and says where its parts lie in either of roll's layouts."""

import os
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from proofbook.errors import ProofbookError


class Layout(Struct, frozen=True, dict=True):
    root: Path
    workspace: bool = False

    @cached_property
    def roll(self) -> Path:
        """Holds `local.yaml`, the audit log, the cache and the site, in both layouts."""
        return self.root / ".roll"

    @cached_property
    def data(self) -> Path:
        """Holds `features/`, `index.json` and `policy.yaml`."""
        return self.root if self.workspace else self.roll

    @property
    def backlog(self) -> Path:
        return self.data / ("backlog/index.md" if self.workspace else "backlog.md")

    @cached_property
    def features(self) -> Path:
        return self.data / "features"

    @property
    def policy(self) -> Path:
        return self.data / "policy.yaml"

    @property
    def reviewers(self) -> Path:
        return self.roll / "reviewers"

    @property
    def index(self) -> Path:
        return self.data / "index.json"

    @property
    def scorecard(self) -> Path:
        return self.data / "scorecard.md"

    @property
    def runtime(self) -> Path:
        default = self.data / ("runtime" if self.workspace else "loop")
        return self.root / (os.environ.get("ROLL_PROJECT_RUNTIME_DIR") or default)

    @cached_property
    def cache(self) -> Path:
        return self.roll / ".cache"

    @property
    def site(self) -> Path:
        return self.roll / "site"

    @property
    def theme(self) -> Path:
        return self.data / "theme"

    @property
    def audit_log(self) -> Path:
        return self.roll / "evidence-audit.jsonl"

    @property
    def own_names(self) -> tuple[str, ...]:
        """What in the root is roll's and not the project's code."""
        in_workspace = ("features", "backlog", "runtime", "issues", "theme", "index.json", "policy.yaml")
        return (".roll", *(in_workspace if self.workspace else ()))

    def own_paths_in(self, top: Path) -> list[Path]:
        """Those of them that lie in a repository, with links resolved."""
        return [real for name in self.own_names if (real := (self.root / name).resolve()).is_relative_to(top)]

    @property
    def card_homes(self) -> tuple[Path, ...]:
        """The folders under which cards and runs lie."""
        return (self.features, self.verification(""), *([self.root / "issues"] if self.workspace else ()))

    def run_parents(self, card: str, folder: Path) -> tuple[Path, ...]:
        """The folders that hold a card's runs."""
        return (folder, self.root / "issues" / card / "evidence") if self.workspace else (folder,)

    def verification(self, card: str) -> Path:
        """roll's oldest place for a card's map and runs. Read, never written."""
        return self.roll / "verification" / card


def find_layout(start: Path) -> Layout:
    for folder in (start, *start.parents):
        if _is_workspace(folder):
            return Layout(folder, workspace=True)
        if (folder / ".roll").is_dir():
            return Layout(folder)
    raise ProofbookError(
        "PROJECT_NOT_FOUND",
        f"no .roll folder in {start} or above it",
        "Run `proofbook init` in the project's root, or name the project with -C.",
    )


def _is_workspace(folder: Path) -> bool:
    # Other tools name a file workspace.yaml too; a backlog in .roll shows that this one is not roll's.
    if (folder / ".roll/backlog.md").is_file() and not (folder / "backlog/index.md").is_file():
        return False
    return (folder / "workspace.yaml").is_file() or (
        (folder / "backlog/index.md").is_file() and (folder / "features").is_dir()
    )
