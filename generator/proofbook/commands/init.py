"""`init`: starts a project, and keeps from git what has not been cleared."""

from pathlib import Path

from msgspec import Struct

from proofbook.git.hooks import GuardHook, install_guard
from proofbook.git.repo import Repo
from proofbook.project.layout import Layout
from proofbook.sources.starter import project_at, start_project
from proofbook.store.generated import ignore_coming_runs


class Started(Struct, frozen=True):
    layout: Layout
    made: list[Path]
    rules: Path | None  # the file of ignore rules, if it changed
    hook: GuardHook | None  # None without git


def init(folder: Path, *, guard: bool = True) -> Started:
    made = start_project(folder)
    layout = project_at(folder)
    rules = ignore_coming_runs(layout)
    repo = Repo(layout.data.resolve())
    hook = install_guard(repo, layout.root, layout.own_paths_in(repo.top)) if guard and repo.exists else None
    return Started(layout, made, rules, hook)
