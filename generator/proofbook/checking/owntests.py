"""Which tests of a report are this card's own."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from posixpath import splitext

from msgspec import Struct

from proofbook.checking import paths
from proofbook.checking.citing import function_name
from proofbook.checking.first_recorded import FirstRecorded
from proofbook.checking.naming import numbers_in
from proofbook.evidence.definitions.languages import may_hold_tests
from proofbook.files import MB
from proofbook.git.diff import lines_added_by_commit
from proofbook.git.history import find_commits
from proofbook.git.repo import Repo
from proofbook.model.change import Change, Commit
from proofbook.model.tests import GROUP, Case

_QUOTED = re.compile(r"""(["'`])(.{1,300}?)\1""")
_WORD = re.compile(r"\w+")
_NESTING = re.compile(r" > | › |::|/")


class _Written(Struct, frozen=True):
    """What some of the work on a file spells."""

    titles: frozenset[str]
    numbers: frozenset[int]  # of criteria, which the rest of the work does not spell


class OwnTests:
    def __init__(
        self,
        key: str,
        repo: Repo,
        change: Change,
        recorded: FirstRecorded,
        writers: Callable[[Commit], Sequence[str]],
        proved_another: Callable[[Case], bool],
        *,
        edited: Collection[str],
        takes_uncommitted: bool,
    ) -> None:
        """`edited` are the files with uncommitted work, whichever card's it is."""
        self._repo, self._change, self._recorded, self._proved_another = repo, change, recorded, proved_another
        self._key, self._writers, self._edited, self._takes_uncommitted = key, writers, edited, takes_uncommitted
        self._changed = {file.path: file for file in change.files if file.status != "deleted"}
        self._by_suite: dict[tuple[str, str], str | None] = {}
        self._written: dict[str, tuple[_Written, _Written]] = {}

    def file_of(self, case: Case) -> str | None:
        """The file that holds the test, if this card changed it."""
        if _names_no_file(case):
            spelling = (path for title in _endings(case) for path in self._files_by_title.get(title, ()))
            return next((path for path in spelling if _has_numbers(case, self._titles[path])), None)
        if (key := (case.suite, case.file)) not in self._by_suite:
            self._by_suite[key] = next((path for path in self._changed if _is_in(case, path)), None)
        return self._by_suite[key]

    def has_changed(self, case: Case) -> bool:
        """Whether the card changed the file that holds the test, or held it."""
        if case.is_outside_pytest_modules:
            case = Case("", case.outcome, case.name)
        if self.file_of(case):
            return True
        if _names_no_file(case):
            return not self._removed_titles.isdisjoint(_endings(case))
        return any(_is_in(case, path) for path in self._removed)

    def sources(self, *, changed_only: bool) -> dict[str, bytes]:
        """The files of tests, as they are now."""
        return self.read(self.files(changed_only=changed_only))

    def files(self, *, changed_only: bool) -> tuple[str, ...]:
        repo = self._repo
        tracked = repo.paths(*repo.about_code("ls-files", "-z")) if repo.exists and not changed_only else ()
        names = (name for name in (*self._changed, *tracked) if _is_among_tests(name) and not paths.is_installed(name))
        return tuple(dict.fromkeys(names))

    def may_define(self, name: str) -> bool:
        """False for a function whose words no one file has. To look for it would parse them all."""
        # A runner may put `test` and a number before a title, and join its words.
        words = [word for word in name.split("_") if word.strip("0123456789") not in ("", "test")]
        if not (words and name.isascii() and name.isidentifier() and self._repo.exists):
            return True
        if any(all(word.encode() in source for word in words) for source in self._changed_sources):
            return True
        search = ("grep", "-l", "-F", "--all-match", "--no-recurse-submodules", *(f"-e{word}" for word in words))
        return bool(self._repo.run(*self._repo.about_code(*search), check=False))

    @cached_property
    def _changed_sources(self) -> list[bytes]:
        return list(self.read(self.files(changed_only=True)).values())

    def read(self, names: tuple[str, ...]) -> dict[str, bytes]:
        files = {name: self._repo.top / name for name in names}
        return {name: file.read_bytes() for name, file in files.items() if file.is_file() and file.stat().st_size < MB}

    def owns(self, card: str, case: Case, recorded: bool) -> bool:
        """Whether `ac2` in the test's name means this card's.

        A test is the card's that first recorded it. Until then, that of a card that changed its file, unless another
        card's work wrote it. That also decides between cards that recorded it in one run, once it is committed.
        """
        path = self.file_of(case)
        # Looking through every card's runs would slow each attest, so a supplied report goes by git where git knows.
        git_may_err = recorded or (path and (path in self._edited or self._shares_commits))
        if git_may_err and (first := self._recorded.cards_of(case)):
            is_tied = card in first and len(first) > 1
            if not is_tied or self._change.unknown or (path and self._is_uncommitted(case, path)):
                return first[0] == card
        if path is None or self._is_by_another_card(case, path) or self._proved_another(case):
            return False
        return (self._takes_uncommitted and self._changed[path].uncommitted) or not self._is_uncommitted(case, path)

    def recorded_by_others(self, card: str) -> list[Case]:
        return self._recorded.of_others(card)

    @cached_property
    def _shares_commits(self) -> bool:
        return any(key != self._key for commit in self._change.commits for key in self._writers(commit))

    @cached_property
    def _removed(self) -> list[str]:
        files = self._change.files
        return [*(file.path for file in files if file.status == "deleted"), *filter(None, (f.old_path for f in files))]

    @cached_property
    def _removed_titles(self) -> frozenset[str]:
        patches = (file.patch for file in self._change.files if _is_among_tests(file.path))
        return _titles_in("\n".join(line for patch in patches for line in patch.splitlines() if line.startswith("-")))

    @cached_property
    def _titles(self) -> dict[str, frozenset[str]]:
        return {
            path: _titles_in(source.decode(errors="replace"))
            for path, source in self.sources(changed_only=True).items()
            if paths.is_source(path)
        }

    @cached_property
    def _files_by_title(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path, titles in self._titles.items():
            for title in titles:
                index[title].append(path)
        return index

    def _is_by_another_card(self, case: Case, path: str) -> bool:
        theirs, _ = self._written_in(path)
        # A title that is put together as the test runs is known only by its number.
        is_spelt = not self._titles.get(path, frozenset()).isdisjoint(endings := _endings(case))
        return not (theirs.titles.isdisjoint(endings) and (is_spelt or theirs.numbers.isdisjoint(numbers_of(case))))

    def _is_uncommitted(self, case: Case, path: str) -> bool:
        _, new = self._written_in(path)
        return not (new.titles.isdisjoint(_endings(case)) and new.numbers.isdisjoint(numbers_of(case)))

    def _written_in(self, path: str) -> tuple[_Written, _Written]:
        """By other cards' commits, and by no commit yet."""
        if path not in self._written:
            repo, file = self._repo, self._changed[path]
            # The test may have come from a file that the card renamed or removed.
            removed = (each.path for each in self._change.files if each.status == "deleted")
            places = filter(None, (path, file.old_path, *filter(paths.is_source, removed)))
            added = lines_added_by_commit(repo, places) if repo.head else {}
            own = {commit.hash: commit for commit in self._change.commits if commit.hash in added}
            commits = own | find_commits(repo, added.keys() - own.keys())
            others = {name for name, c in commits.items() if next(iter(self._writers(c)), self._key) != self._key}
            theirs = _titles_in("\n".join(added[name] for name in others))
            rest = _titles_in("\n".join(added[name] for name in added.keys() - others))
            now = self._titles.get(path, frozenset()) | _titles_in(path) if path in self._edited else frozenset()
            new = now - theirs - rest
            self._written[path] = _apart(theirs, rest | new), _apart(new, theirs | rest)
        return self._written[path]


def _apart(titles: frozenset[str], rest: frozenset[str]) -> _Written:
    return _Written(titles, _numbers_among(titles) - _numbers_among(rest))


def numbers_of(case: Case) -> list[int]:
    groups = (text for text in case.properties if text.startswith(GROUP))
    return numbers_in(" ".join((*groups, case.suite, function_name(case))))


def _names_no_file(case: Case) -> bool:
    """Jest and Node name no file, Go only the package and Rust the crate: a changed file must spell the name."""
    return not case.file and (case.suite in ("", case.name) or case.is_from_node or "::" in case.name or is_go(case))


def is_go(case: Case) -> bool:
    return case.name.startswith("Test") and not splitext(case.suite)[1]


def _is_among_tests(path: str) -> bool:
    return paths.is_test(path) or may_hold_tests(path)


def _is_in(case: Case, path: str) -> bool:
    """Going by the file, or the dotted module and class, that the report gives. A runner may start in a subfolder."""
    place = "/" + (case.file or case.suite).replace("\\", "/").removeprefix("./")
    if place.endswith(f"/{path}") or ("." in place and f"/{path}".endswith(place)):
        return True
    dotted, parts = f"/{case.suite.replace('.', '/')}/", splitext(path)[0].split("/")
    tails = ("/".join(parts[start:]) for start in range(len(parts)))
    rests = (dotted.removeprefix(f"/{tail}/") for tail in tails if dotted.startswith(f"/{tail}/"))
    # Only classes may follow the module: `shop.tests` is not in `shop.py`.
    return paths.is_source(path) and any(not rest[:1].islower() for rest in rests)


def _titles_in(source: str) -> frozenset[str]:
    """What in a source file could be a test's name: identifiers and quoted strings."""
    return frozenset((*_WORD.findall(source), *(text for _, text in _QUOTED.findall(source))))


def _endings(case: Case) -> list[str]:
    """What the test's own title may be, longest first. Jest joins the titles of its groups to it with spaces."""
    name = function_name(case).strip()
    own = name.partition("/")[0] if is_go(case) else _NESTING.split(name)[-1]
    words = own.split(" ")
    return [name, own, *(" ".join(words[n:]) for n in range(1, len(words) - 1))]


def _has_numbers(case: Case, titles: frozenset[str]) -> bool:
    """A common title, such as `returns 200`, may stand under `AC1` in one file and under `AC2` in another."""
    groups = (text for text in case.properties if text.startswith(GROUP) and case.is_from_node)
    return _numbers_among(titles).issuperset(numbers_in(" ".join((*groups, function_name(case)))))


@lru_cache(maxsize=256)
def _numbers_among(titles: frozenset[str]) -> frozenset[int]:
    return frozenset(numbers_in("\n".join(titles)))
