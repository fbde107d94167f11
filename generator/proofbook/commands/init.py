"""`init`: starts a project, and keeps from git what has not been cleared."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from proofbook.errors import ProofbookError
from proofbook.git.hooks import GuardHook, install_guard
from proofbook.git.repo import Repo
from proofbook.project.layout import Layout
from proofbook.project.settings import read_policy
from proofbook.sources.starter import project_at, start_project
from proofbook.store.generated import GeneratedFiles, ignore_coming_runs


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
    with suppress(ProofbookError):  # the next command tells of a bad policy
        GeneratedFiles(layout, repo, commit_pages=read_policy(layout).commit_pages).ignore()
    hook = install_guard(repo, layout.root, layout.own_paths_in(repo.top)) if guard and repo.exists else None
    return Started(layout, made, rules, hook)
