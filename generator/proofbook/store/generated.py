"""Ignore rules for the whole project: what can be made again, and the runs that other tools will make."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from proofbook import files
from proofbook.git.ignores import exclude_file, ignored_by, is_tracked, other_work_trees
from proofbook.git.repo import Repo
from proofbook.project.layout import Layout
from proofbook.store import ignoring
from proofbook.store.unseen import records_of_our_runs

_TEMPORARY = f"**/.*{files.TEMPORARY_SUFFIX}"
_DIGITS = "[0-9]" * 4
_RUN_FOLDERS = (f"{_DIGITS}-[0-9][0-9]-[0-9][0-9]T[0-9]*", f"{_DIGITS}{_DIGITS}-{_DIGITS}*")


class GeneratedFiles:
    """The files beside the cards that are local, or can be made again."""

    def __init__(self, layout: Layout, repo: Repo, *, commit_pages: bool) -> None:
        self._layout, self._repo, self._commit_pages = layout, repo, commit_pages
        self._is_done = False

    def ignore(self) -> None:
        """In this clone's own list: one that we put in the work tree would be missing on older branches."""
        if self._is_done or not self._repo.exists:
            return
        self._is_done, layout = True, self._layout
        for_roll = self._rules((layout.data, layout.index.name), (layout.runtime, "ALERT-*.md"))
        local = self._rules(*((layout.roll, name) for name in ("local.yaml", layout.audit_log.name, _TEMPORARY)))
        # A sandbox may keep us out of git's own folder. These files are then offered, and hold nothing private.
        with suppress(OSError):
            if self._commit_pages:
                _exclude(self._repo, local, dropped=for_roll)
            else:
                _exclude(self._repo, [*for_roll, *local])

    def may_write(self, path: Path) -> bool:
        """False for one that was committed all the same. Every branch would change it, and they would conflict."""
        return self._commit_pages or not (path.exists() and is_tracked(self._repo, path))

    def _rules(self, *names: tuple[Path, str]) -> list[str]:
        top = self._repo.top
        inside = (
            (real.relative_to(top), name) for folder, name in names if (real := folder.resolve()).is_relative_to(top)
        )
        return ["/".join(["", *map(ignoring.escaped, folder.parts), name]) for folder, name in inside]


class Exclusions:
    """Held-back files, named in this clone's own list too. A checkout may replace a folder's `.gitignore`."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    @cached_property
    def _present(self) -> set[str]:
        return set(_lines(exclude_file(self._repo)))

    def update(self, folder: Path, held: Collection[str], cleared: Iterable[str]) -> set[str] | None:
        """Takes patterns of that folder, and gives those that were there before. None if the list cannot be used."""
        if not self._repo.exists or not folder.is_relative_to(self._repo.top) or "\n" in str(folder):
            return None
        lead = _our_rule(folder.relative_to(self._repo.top).as_posix())
        try:
            before = {pattern for pattern in held if lead + pattern in self._present}
            rules, dropped = [lead + p for p in held], self._present.intersection(lead + p for p in cleared)
            if dropped or len(before) < len(held):
                _exclude(self._repo, rules, list(dropped))
                self._present.update(rules)
                self._present.difference_update(dropped)
        except OSError:
            return None
        return before


def ignore_here(repo: Repo, path: Path, *, is_folder: bool) -> bool:
    """Have this clone pass over a page or site. False if a rule of the project's says otherwise.

    A rule that lies with the files goes along when their folder is moved.
    """
    name = path.relative_to(repo.top).as_posix()
    if "\n" in name or ignored_by(repo, [path], str):
        return "\n" not in name
    if is_folder:
        ignoring.offer_only(path, (), ignoring.RunNote())
        return True
    _exclude(repo, [_our_rule(name)])
    if path.parent != repo.top and not ignoring.has_their_rules(path.parent):
        ignoring.hold_back(path.parent, {*ignoring.held_back(path.parent), _pattern(path)}, of_card=False)
    return bool(ignored_by(repo, [path], str))


def stop_ignoring(repo: Repo, path: Path) -> None:
    """Undo `ignore_here`."""
    if path.is_dir():
        ignoring.remove_ours(path)
        return
    if _pattern(path) in (held := ignoring.held_back(path.parent)):
        if rest := set(held) - {_pattern(path)}:
            ignoring.hold_back(path.parent, rest, of_card=False)
        else:
            ignoring.remove_ours(path.parent)
    if repo.exists:
        name = path.relative_to(repo.top).as_posix()
        # The list serves every work tree, and another's page of this name may have pictures.
        if not any((top / name).exists() for top in other_work_trees(repo)):
            _exclude(repo, (), [_our_rule(name)])


def _pattern(path: Path) -> str:
    return f"/{ignoring.escaped(path.name)}"


def _our_rule(name: str) -> str:
    """The needless backslash tells our rules from a person's, which are never taken out."""
    return "/\\" + ignoring.escaped(name).removeprefix("\\")


def _exclude(repo: Repo, rules: Sequence[str], dropped: Sequence[str] = ()) -> None:
    path = exclude_file(repo)
    present = _lines(path)
    if not set(dropped).isdisjoint(present):
        files.write(path, os.fsencode("\n".join(line for line in present if line not in dropped)))
    if missing := [rule for rule in rules if rule not in present]:
        files.append_line(path, "\n".join(["# proofbook: these stay on this machine", *missing]))


def _lines(path: Path) -> list[str]:
    return os.fsdecode(path.read_bytes()).split("\n") if path.is_file() else []


def ignore_coming_runs(layout: Layout) -> Path | None:
    """Rules to commit, which keep each run from git until it is cleared. Gives the file, if it changed."""
    homes = ("features", "issues") if layout.workspace else ("features",)
    rules = [f"/{home}/**/{name}" for home in homes for name in (*(f"{run}/*" for run in _RUN_FOLDERS), "latest")]
    # At a run's depth only, since an epic may have such a name.
    rules += [f"/{home}/*/*/cycle-*/*" for home in homes]
    rules += records_of_our_runs("/features")
    path = layout.data / ignoring.NAME
    return path if ignoring.add_rules(path, rules) else None
