"""What a path in the repository is: source, prose, a visual surface, or a tool's litter."""

import os
import re
import stat
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

# Every path of the tree is tried against these, so each is matched from one place and never searched for.
_DOCUMENT_SUFFIXES = (".md", ".markdown", ".rst", ".adoc")
_DOCUMENT_NAME = re.compile(r"(?:readme|licen[cs]e|copying|notice|authors|changelog|changes|contributing)(?:\.txt)?")
_IN_DOCS = r"docs?/.*\.(?:txt|pdf|png|jpe?g|gif|webp|svg)"
_LITTER_FOLDER = re.compile(
    r"__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.[nt]ox|\.venv|node_modules|\.nyc_output"
    r"|htmlcov|lcov-report|test-results|playwright-report|surefire-reports|allure-results"
)
_LITTER_NAME = r"\.gitignore|\.DS_Store|\.coverage|(?:coverage|clover|junit)\.xml|coverage-final\.json|lcov\.info"
_SOURCE_SUFFIXES = """
    py pyi pyw pyx pxd ipynb  js jsx mjs cjs ts tsx mts cts coffee vue svelte astro elm purs res resi re
    c h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp cppm ixx ino cu cuh m mm s asm  rs go zig nim nims d v odin cr mojo
    java kt kts scala sc groovy gradle clj cljs cljc  cs csx fs fsi fsx vb vbs razor cshtml  swift dart hx gd vala
    rb rake erb php phtml pl pm t raku lua luau tcl r jl sas  ex exs heex erl hrl gleam hs lhs ml mli sml lean idr agda
    lisp cl el scm rkt fnl vim  f for f77 f90 f95 f03 f08 pas pp adb ads cob cbl abap apex cls
    sh bash zsh fish ksh bats ps1 psm1 bat cmd awk  sql psql plsql graphql gql proto thrift prisma  feature robot
    sol vy move cairo  sv svh vhd vhdl  glsl hlsl wgsl vert frag metal wat  tf hcl bicep nix rego cue jsonnet bzl cmake
    css scss sass less styl
"""
_SOURCE = frozenset(_SOURCE_SUFFIXES.split())
# What a package manager or a tool's own cache fills, and what draws a report. Only untracked files are judged so.
_INSTALLED_FOLDERS = frozenset(
    {"node_modules", ".venv", "site-packages", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
)
_DERIVED = r"(?:^|/)(?:\.DS_Store$|\.coverage$|__pycache__/.*\.pyc$|\.pytest_cache/|node_modules/\.(?:vite|cache)/)"
_REPORT_FOLDERS = frozenset({"htmlcov", "lcov-report", "playwright-report", "allure-report"})
_PROSE_NAME = re.compile(
    r"(?P<stem>readme|licen[cs]e|copying|notice|authors|contributors|maintainers|changelog|changes|history|news"
    r"|release[-_]notes|contributing|code[-_]of[-_]conduct|security|support|governance|roadmap|todo|agents|claude)"
    r"(?:[-_.](?:[a-z]{2}(?:[-_][a-z]{2,4})?(?=\.)|mit|apache|bsd))?(?:\.(?:md|markdown|rst|adoc|txt))?",
    re.IGNORECASE,
)
_FOR_PEOPLE_SUFFIXES = """
    md mdx markdown rst adoc asciidoc txt org tex bib rtf pdf epub doc docx odt ppt pptx odp
    png jpg jpeg gif webp avif svg ico mp4 mov webm  drawio drawio.xml excalidraw excalidraw.json puml plantuml mmd dot
"""
_TEXT_FOR_PROGRAMS = r"requirements|constraints|/(?:robots|cmakelists)\.txt$"
_FOR_PEOPLE = tuple(f".{suffix}" for suffix in _FOR_PEOPLE_SUFFIXES.split())
_VISUAL = (
    r"(?i)\.(?:css|scss|sass|less|styl|html?|html\.\w+|jinja2?|hbs|ejs|njk|pug|haml|twig|liquid|blade\.php|cshtml|razor"
    r"|vue|svelte|astro|jsx|tsx|storyboard|xaml)$"
)
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__|fixtures|testdata)/|(?:^|/)test_\w*\.py$|[._](?:test|spec)\.")


def is_prose(path: str, project: str = "") -> bool:
    """Whether its place shows that a file is for people only. `project` is the project's folder, ending in `/`."""
    path = path.removeprefix(project)
    if path.startswith(("docs/", "doc/")):
        return not is_source(path)
    folder, _, name = path.rpartition("/")
    found = _PROSE_NAME.fullmatch(name)
    if not (found and folder):
        return bool(found)
    # Further down, `prompts/security.md` or a fixture's README is what a program reads.
    return (found["stem"].isupper() or found["stem"].lower() == "readme") and not is_test(f"{folder}/")


def is_data(path: str) -> bool:
    """Whether a program may read a file that lies among prose: any but a document, a picture or a drawing."""
    name = path.rpartition("/")[2].lower()
    if name.endswith(".txt") and re.search(_TEXT_FOR_PROGRAMS, path.lower()):
        return True
    return "." in name[1:] and not (name.endswith(_FOR_PEOPLE) or _PROSE_NAME.fullmatch(name))


def is_script(top: Path, path: str) -> bool:
    """Whether a file with no suffix is a program in text. A compiled one is rebuilt at will, and is no source."""
    file = top / path
    if "." in file.name[1:] or not os.path.isfile(file):
        return False
    try:
        with file.open("rb") as stream:
            head = stream.read(1024)
        return b"\0" not in head and (head.startswith(b"#!") or bool(file.stat().st_mode & stat.S_IXUSR))
    except OSError:
        return False


def is_derived(path: str) -> bool:
    """Whether tools rewrite a file unasked and nothing depends on it, so that it is no code even if git tracks it."""
    return ("/." in path or path.startswith(".") or path.endswith(".pyc")) and re.search(_DERIVED, path) is not None


def is_installed(path: str) -> bool:
    return not _INSTALLED_FOLDERS.isdisjoint(path.split("/"))


def is_new_code(path: str) -> bool:
    """Whether an untracked file is code."""
    return is_source(path) and _REPORT_FOLDERS.isdisjoint(path.split("/"))


def is_document(path: str) -> bool:
    """Whether a file is of a kind that people read, wherever it lies."""
    path = path.lower()
    named = _DOCUMENT_NAME.fullmatch(path, path.rfind("/") + 1)
    return path.endswith(_DOCUMENT_SUFFIXES) or bool(named or re.fullmatch(_IN_DOCS, path))


def is_litter(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return _is_in_litter(folder) or name.endswith((".pyc", ".swp")) or bool(re.fullmatch(_LITTER_NAME, name))


@lru_cache(maxsize=4096)
def _is_in_litter(folder: str) -> bool:
    return any(map(_LITTER_FOLDER.fullmatch, folder.split("/")))


def is_source(path: str) -> bool:
    """Whether a file has a programming language's suffix."""
    _, dot, suffix = path.rpartition(".")
    return bool(dot) and suffix.lower() in _SOURCE


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_visual(path: str) -> bool:
    return bool(re.search(_VISUAL, path)) and not (is_test(path) or is_litter(path))


def matching(globs: Sequence[str]) -> Callable[[str], bool]:
    """A test for patterns written as in `.gitignore`."""
    if not globs:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(globs).match_file
