"""What a path in the repository is: code, a document, a visual surface, or a tool's litter."""

import re
from collections.abc import Callable, Sequence
from posixpath import splitext

_DOCUMENT = re.compile(
    r"\.(?:md|markdown|rst|adoc)$"
    r"|(?:^|/)(?:readme|licen[cs]e|copying|notice|authors|changelog|changes|contributing)(?:\.txt)?$"
    r"|^docs?/.*\.(?:txt|pdf|png|jpe?g|gif|webp|svg)$",
    re.IGNORECASE,
)
_LITTER_FOLDERS = frozenset(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv node_modules .nyc_output "
    "htmlcov lcov-report test-results playwright-report surefire-reports allure-results".split()
)
_LITTER_NAMES = frozenset(
    ".gitignore .DS_Store .coverage coverage.xml coverage-final.json lcov.info clover.xml junit.xml nohup.out".split()
)
_SOURCE_SUFFIXES = frozenset(
    ".py .js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .go .rs .java .kt .scala .swift .rb .php .c .h .cc .cpp "
    ".hpp .cs .ex .exs .dart .lua .sh .sql .css .scss".split()
)
_VISUAL = re.compile(
    r"\.(?:css|scss|sass|less|styl|html?|html\.\w+|jinja2?|hbs|ejs|njk|pug|haml|twig|liquid|blade\.php|cshtml|razor"
    r"|vue|svelte|astro|jsx|tsx|storyboard|xaml)$",
    re.IGNORECASE,
)
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__|fixtures|testdata)/|\.(?:test|spec)\.")


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path))


def is_litter(path: str) -> bool:
    *folders, name = path.split("/")
    return name in _LITTER_NAMES or name.endswith((".pyc", ".swp")) or not _LITTER_FOLDERS.isdisjoint(folders)


def is_source(path: str) -> bool:
    """Whether a file is surely code, and so no by-product of a test run."""
    return splitext(path)[1] in _SOURCE_SUFFIXES


def is_visual(path: str) -> bool:
    return bool(_VISUAL.search(path)) and not _TEST.search(path)


def matching(globs: Sequence[str]) -> Callable[[str], bool]:
    """A test for patterns written as in `.gitignore`."""
    if not globs:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(globs).match_file
