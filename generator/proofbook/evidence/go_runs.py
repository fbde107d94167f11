"""Which tests a run of `go test` reached. Without `-v`, only its options and its lines for packages tell."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from posixpath import dirname

from proofbook.evidence.definitions.go_modules import GoModules
from proofbook.evidence.definitions.index import Definition
from proofbook.evidence.exit_status import programs
from proofbook.evidence.logged_tests import GO_PACKAGE, GO_UNNAMED, log_text
from proofbook.evidence.terminal import plain_lines

_OUTSIDE_BRACKETS = r"(?<!\\)(?![^(\[]*[)\]])"


class GoRun:
    """`read` gives those of some files of the repository that exist."""

    def __init__(self, command: Sequence[str], log: Path, read: Callable[[tuple[str, ...]], Mapping[str, bytes]]):
        every = programs(command)
        own = [words for words in every if re.match(r"(?:\S*/)?go test\b", " ".join(words))]
        self._log, self._read, self._calls = log, read, own or every
        # Another program may have dropped lines.
        self._is_verbose = own == every and all(_option(words, "v") in ("", "true") for words in own)

    def leaves_out(self, test: Definition, name: str = "") -> bool:
        """`name` is that of one of its cases, as go prints it."""
        names = (name or _name_of(test)).split("/")
        if self._calls and not any(_chooses(words, names) for words in self._calls):
            return True
        if self._is_verbose and self._packages and "…" not in names[0] and names[0] not in self._started:
            return True
        return bool(self._packages) and not any(line for line in self._lines_for(test) if "[no test" not in line)

    def passed(self, test: Definition, name: str) -> bool:
        is_green = any(line.startswith("ok") and "[no test" not in line for line in self._lines_for(test))
        return is_green and not self.leaves_out(test, name)

    def _lines_for(self, test: Definition) -> list[str]:
        """Those that are, or may be, of its package."""
        modules = GoModules(self._read(tuple(str(home / "go.mod") for home in PurePosixPath(test.path).parents)))
        return [
            line
            for package, line in self._packages
            if not modules.folders or package == GO_UNNAMED or modules.folder_of(package) == dirname(test.path)
        ]

    @cached_property
    def _text(self) -> str:
        return plain_lines(log_text(self._log))

    @cached_property
    def _packages(self) -> list[tuple[str, str]]:
        return [(line["package"], line[0].strip()) for line in re.finditer(GO_PACKAGE, self._text)]

    @cached_property
    def _started(self) -> set[str]:
        return set(re.findall(r"=== RUN +([^\s/]+)", self._text))


def _name_of(test: Definition) -> str:
    """A suite's methods are subtests of a function that may have any name."""
    names = ("…", *test.unit.names) if test.unit.chain[0].syntax.at("receiver") else (*test.groups, test.name)
    return "/".join(names).replace(" ", "_")


def _chooses(words: Sequence[str], names: Sequence[str]) -> bool:
    """`-run` and `-skip` hold alternatives, each with a pattern for each level of subtests."""

    def choices(option: str) -> list[list[str]]:
        given = (_option(words, option) or "").replace(" ", "_")
        return [re.split(f"{_OUTSIDE_BRACKETS}/", each) for each in re.split(rf"{_OUTSIDE_BRACKETS}\|", given) if given]

    def fits(levels: Sequence[str], *, if_unknown: bool) -> bool:
        pairs = zip(levels, names, strict=False)
        return all(if_unknown if "…" in name else re.search(level, name) for level, name in pairs)

    with suppress(re.error):
        is_run = any(fits(levels, if_unknown=True) for levels in choices("run") or [[]])
        return is_run and not any(len(each) <= len(names) and fits(each, if_unknown=False) for each in choices("skip"))
    return True


def _option(words: Sequence[str], name: str) -> str | None:
    """Its last value. `-v` takes none from the next word."""
    value = r"(?:=([^\0]*)|(?![^\0]))" if name == "v" else r"[=\0]([^\0]*)"
    found = re.findall(rf"\0--?(?:test\.)?{name}{value}", "\0".join(words))
    return found[-1] if found else None
