"""The names that runners give to the tests of one file."""

import re
from collections import defaultdict
from collections.abc import Iterator

from proofbook.evidence.definitions.languages import CSHARP, GO, JAVA, KOTLIN, PYTHON, RUBY, RUST
from proofbook.evidence.definitions.outline import ANY, Outline, Unit
from proofbook.model.tests import GROUP, Case

# Runners join a test's name to those of its groups in many ways, so names are compared without these.
_JOINS = r" [>›] |::|[\s_.$+`]"
_PARAMETERS = r"(?s)(?<=[\w`])(?:<.*>)?(?: ?\(.*|\[.*)"


class Titles:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._exact: dict[str, list[Unit]] = defaultdict(list)
        self._own: dict[str, list[Unit]] = defaultdict(list)
        self._patterns: list[tuple[list[str], Unit]] = []
        for groups, test in self._with_inherited():
            self._own[_key(test.name)].append(test)
            for title in set(map(_key, self._titles(groups, test))):
                if ANY in title:
                    self._patterns.append((title.split(ANY), test))
                else:
                    self._exact[title].append(test)

    def matches(self, case: Case, suite: str, in_this_file: bool) -> list[tuple[int, Unit]]:
        """The tests that a case may be, each with how much of the name it spells out."""
        keys = list(dict.fromkeys(map(_key, self._spellings(case, suite, in_this_file))))
        for key in keys:
            if found := self._exact.get(key):
                return _closest([(len(key) + 1, test) for test in found], case)
            fitting = [(sum(map(len, pieces)), test) for pieces, test in self._patterns if _fits(pieces, key)]
            if fitting := [(size, test) for size, test in fitting if size or in_this_file]:
                return _closest(fitting, case)
        # Some reporters give only the test's own title.
        says_no_group = not suite or suite == case.name
        own = self._own.get(_key(case.name), []) if in_this_file and says_no_group else []
        return [(0, test) for test in own if test.syntax.kind == "call"]

    def _with_inherited(self) -> Iterator[tuple[tuple[Unit, ...], Unit]]:
        members = defaultdict(list)
        for test in self._outline.tests:
            members[test.outer].append(test)
            yield test.chain[:-1], test
        for group in self._outline.classes.values():
            seen = {test.name for test in members[group]}
            for base in self._outline.bases(group):
                yield from ((group.chain, test) for test in members[base] if test.name not in seen)
                seen |= {test.name for test in members[base]}

    def _titles(self, groups: tuple[Unit, ...], test: Unit) -> Iterator[str]:
        outline, names = self._outline, [group.name for group in groups]
        if outline.language is GO:
            is_in_suite = (groups or (test,))[0].syntax.at("receiver")
            yield "/".join([*([ANY] if is_in_suite else []), *names, test.name])
        elif outline.language is RUST:
            yield "".join([*_rust_module(outline.path), *names, test.name])
        elif outline.language in (JAVA, KOTLIN, CSHARP):
            shown = [group.display_name for group in groups]
            for owner in ([outline.package, *names], names, shown, shown[-1:]):
                yield from ("".join([*owner, name]) for name in (test.name, test.display_name))
        else:
            yield "".join([*names, test.name])

    def _spellings(self, case: Case, suite: str, in_this_file: bool) -> Iterator[str]:
        language, name = self._outline.language, case.name
        if language is GO:
            parts = re.sub(r"#\d\d+\b", "", name).split("/") if in_this_file else []
            yield from ("/".join(parts[:end]) for end in range(len(parts), 0, -1))
        elif language is RUST:
            _, _, binary = suite.partition("::")
            if (
                not binary
                or "/tests/" not in f"/{self._outline.path}"
                or binary in re.split("[/.]", self._outline.path)
            ):
                yield from (name, re.sub(r"::case_\d+\w*$", "", name))
            yield suite + name
        elif language is PYTHON:
            if in_this_file:
                yield from (suite + name, suite + re.sub(_PARAMETERS, "", name))
        elif language in (JAVA, KOTLIN, CSHARP):
            owner = re.sub(r"\(.*\)|<.*>", "", suite)
            yield from (owner + name, owner + name.removesuffix("()"), owner + re.sub(_PARAMETERS, "", name))
        else:
            groups = [text.removeprefix(GROUP) for text in case.properties if text.startswith(GROUP)]
            if suite == "test":
                yield "".join([*groups, name]).replace("&quot;", '"')  # Node 20 escapes quotes twice
                return
            if suite and suite not in name:
                yield suite + name
            if language is RUBY:
                yield suite + re.sub(r"^test_(?:\d{4}_)?", "", name)
            if in_this_file or not suite or suite in name:
                yield name


def _closest(found: list[tuple[int, Unit]], case: Case) -> list[tuple[int, Unit]]:
    """Titles may differ only in what a key leaves out."""
    if len(found) == 1:
        return found
    spelt = [(size + len(test.name), test) for size, test in found if _fits(["", *test.name.split(ANY)], case.name)]
    return spelt or found


def _key(title: str) -> str:
    return re.sub(_JOINS, "", title)


def _fits(pieces: list[str], key: str) -> bool:
    first, *middle, last = pieces
    if not (key.startswith(first) and key.endswith(last)):
        return False
    place = len(first)
    for piece in middle:
        if (place := key.find(piece, place)) < 0:
            return False
        place += len(piece)
    return place <= len(key) - len(last)


def _rust_module(path: str) -> list[str]:
    """A file directly in `tests/` or `src/bin/` is the root of a crate, as `lib.rs` is."""
    inner = re.fullmatch(r"(?:.*/)?src/(?:bin/[^/]+/?)?(.*)|(?:.*?/)?tests/[^/]+/?(.*)", path.removesuffix(".rs"))
    parts = (inner[1] or inner[2] or "").split("/") if inner else []
    return parts[:-1] if parts and parts[-1] in ("mod", "lib", "main") else parts
