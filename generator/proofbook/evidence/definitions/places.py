"""Which files a report's case may be in, going by its file, module or package, or else by its words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, dirname, splitext

from proofbook.evidence.definitions.go_modules import GoModules
from proofbook.evidence.definitions.languages import may_hold_tests
from proofbook.model.tests import Case

_WORD = r"[^\W_]+"
_FILE = r"[^\s]*\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|feature)"
_GO_TEST = r"(?:Test|Fuzz|Example)\w*(?:/.*)?"
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org")


@dataclass(frozen=True)
class StatedPlace:
    paths: tuple[str, ...]
    suite: str  # what is left of the case's suite, less the file or module


class Places:
    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self._sources = {path: source for path, source in sources.items() if may_hold_tests(path)}
        self._go = GoModules(sources)
        self._by_stem = defaultdict(list)
        for path in self._sources:
            self._by_stem[splitext(basename(path))[0]].append(path)
        self._stated: dict[tuple[str, str, bool], StatedPlace | None] = {}

    def stated(self, case: Case) -> StatedPlace | None:
        """The files that fit where the case says it is, which may be none. None if it does not say."""
        key = (case.file, case.suite, re.fullmatch(_GO_TEST, case.name) is not None)
        if key not in self._stated:
            self._stated[key] = self._place(*key)
        return self._stated[key]

    def spelling(self, text: str) -> Iterator[list[str]]:
        """The files that have all the words of a text; then, since a runner fills some in, those with the rarest."""
        if known := sorted(filter(None, map(self._by_word.get, re.findall(_WORD, text))), key=len):
            yield sorted(set.intersection(*known))
            yield sorted(set().union(*known[:3]))

    @cached_property
    def _by_word(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for path, source in self._sources.items():
            for word in set(re.findall(_WORD, f"{path} {source.decode(errors='replace')}")):
                index[word].add(path)
        return index

    def _place(self, file: str, suite: str, is_go_test: bool) -> StatedPlace | None:
        head, _, rest = suite.partition(" > ")
        if re.fullmatch(_FILE, head) and not file and (re.search(r"[/\\]", head) or may_hold_tests(head)):
            file, suite = head, rest
        elif file and head and file.replace("\\", "/").endswith(head.replace("\\", "/")):
            suite = rest
        module = self._module(suite)
        if file and splitext(file)[1] not in (".dll", ""):
            # pytest gives the file that defines an inherited test, and the module that inherits it.
            return StatedPlace(self._files(file), module.suite if module else suite)
        if module:
            return module
        if is_go_test and not re.search(r"\s", suite) and (paths := self._go_package(suite)):
            return StatedPlace(paths, "")
        return None

    def _files(self, file: str) -> tuple[str, ...]:
        """A runner may start in a subfolder, or give a path from the root of its machine."""
        file = re.sub(r"^(?:\.\.?/)+", "", file.replace("\\", "/"))
        named = self._by_stem.get(splitext(basename(file))[0], ())
        if re.match(r"/|\w+:/", file):
            return tuple(sorted((path for path in named if file.endswith(f"/{path}")), key=len)[-1:])
        return (file,) if file in self._sources else tuple(path for path in named if path.endswith(f"/{file}"))

    def _module(self, suite: str) -> StatedPlace | None:
        """Python's and RSpec's dotted path, which classes may follow."""
        parts = suite.split(".")
        for end in range(len(parts), 0, -1):
            for suffix in (".py", ".rb") if parts[end - 1] in self._by_stem else ():
                rest = ".".join(parts[end:])
                if not rest.startswith("test_") and (paths := self._files("/".join(parts[:end]) + suffix)):
                    return StatedPlace(paths, rest)
        return None

    def _go_package(self, package: str) -> tuple[str, ...]:
        """If no `go.mod` here names its module, where that ends in the import path is a guess."""
        if (known := self._go.folder_of(package)) in self._go_folders:
            return tuple(self._go_folders[known])
        parts = package.split("/")
        inner = parts[3 if parts[0] in _FORGES else 2 if "." in parts[0] else 1 :]
        inner = inner[1:] if inner and re.fullmatch(r"v\d+", inner[0]) else inner
        folders = self._go_folders
        whole = [folder for folder in folders if folder and f"/{package}".endswith(f"/{folder}")]
        if whole:
            return tuple(folders[max(whole, key=len)])
        if not inner and "" in folders:
            return tuple(folders[""])
        below = (folder for folder in folders if not inner or f"/{folder}".endswith("/" + "/".join(inner)))
        paths = [path for folder in below for path in folders[folder]]
        return tuple(path for path in paths if inner or self._is_go_root(path, package))

    def _is_go_root(self, path: str, package: str) -> bool:
        declared = re.search(rb"(?m)^package (\w+?)(?:_test)?\b", self._sources[path])
        return declared is not None and declared[1].decode() in ("main", *re.findall(_WORD, package))

    @cached_property
    def _go_folders(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path in self._sources:
            if path.endswith(".go"):
                folders[dirname(path)].append(path)
        return dict(folders)
