"""Which tests of a report are this card's own."""

import re
from functools import cached_property
from posixpath import splitext

from proofbook.files import MB
from proofbook.git.diff import lines_added_by_commit
from proofbook.git.history import find_commits
from proofbook.model.change import Change
from proofbook.model.ids import ids_in
from proofbook.model.tests import Case
from proofbook.pipeline.context import Context
from proofbook.review import paths
from proofbook.review.citing import function_name

_QUOTED = re.compile(r"""(["'`])(.{1,300}?)\1""")
_WORD = re.compile(r"\w+")
_NESTING = re.compile(r" > | › |::|/")


class OwnTests:
    def __init__(self, context: Context, change: Change) -> None:
        self._context, self._change = context, change
        self._changed = [file.path for file in change.files if file.status != "deleted"]
        self._by_suite: dict[tuple[str, str], str | None] = {}
        self._by_others: dict[str, frozenset[str]] = {}

    def file_of(self, case: Case) -> str | None:
        """The file that holds the test, if this card changed it."""
        # Jest names no file, Go only the package and Rust the crate: there a changed file must spell the test's name.
        if not case.file and (case.suite in ("", case.name) or "::" in case.name or _is_go(case)):
            return next((path for path, titles in self._titles.items() if _is_among(case, titles)), None)
        if (key := (case.suite, case.file)) not in self._by_suite:
            self._by_suite[key] = next((path for path in self._changed if _is_in(case, path)), None)
        return self._by_suite[key]

    def owns(self, case: Case) -> bool:
        """Whether `ac2` in the test's name means this card's: the card changed its file, and no other card wrote it."""
        path = self.file_of(case)
        return path is not None and not _is_among(case, self._titles_by_other_cards(path))

    @cached_property
    def _titles(self) -> dict[str, frozenset[str]]:
        sources = {path: self._context.repo.top / path for path in self._changed if paths.is_source(path)}
        return {
            path: _titles_in(file.read_text(encoding="utf-8", errors="replace"))
            for path, file in sources.items()
            if (paths.is_test(path) or path.endswith(".rs")) and file.is_file() and file.stat().st_size < MB
        }

    def _titles_by_other_cards(self, path: str) -> frozenset[str]:
        if path not in self._by_others:
            repo, known = self._context.repo, self._context.catalog.ids
            added = lines_added_by_commit(repo, [path]) if repo.head else {}
            commits = find_commits(repo, added.keys() - {commit.hash for commit in self._change.commits})
            theirs = (added[name] for name, c in commits.items() if ids_in(f"{c.subject}\n{c.body}", known))
            self._by_others[path] = _titles_in("\n".join(theirs))
        return self._by_others[path]


def _is_go(case: Case) -> bool:
    return case.name.startswith("Test") and not splitext(case.suite)[1]


def _is_in(case: Case, path: str) -> bool:
    """Going by the file, or the dotted module and class, that the report gives. A runner may start in a subfolder."""
    place = "/" + (case.file or case.suite).replace("\\", "/").removeprefix("./")
    if place.endswith(f"/{path}") or ("." in place and f"/{path}".endswith(place)):
        return True
    dotted, parts = f"/{case.suite.replace('.', '/')}/", splitext(path)[0].split("/")
    tails = ("/".join(parts[start:]) for start in range(len(parts)))
    return paths.is_source(path) and any(dotted.startswith(f"/{tail}/") for tail in tails)


def _titles_in(source: str) -> frozenset[str]:
    """What in a source file could be a test's name: identifiers and quoted strings."""
    return frozenset((*_WORD.findall(source), *(text for _, text in _QUOTED.findall(source))))


def _is_among(case: Case, titles: frozenset[str]) -> bool:
    """Jest joins the titles of a test's groups to its own with spaces, so any ending of several words may be it."""
    name = function_name(case).strip()
    own = name.partition("/")[0] if _is_go(case) else _NESTING.split(name)[-1]
    words = own.split(" ")
    return name in titles or own in titles or any(" ".join(words[n:]) in titles for n in range(len(words) - 1))
