"""What a path in the repository is: code, a document, a visual surface, or a tool's litter."""

import re
from collections.abc import Callable, Sequence

_DOCUMENT = re.compile(
    r"\.(?:md|markdown|rst|adoc)$"
    r"|(?:^|/)(?:readme|licen[cs]e|copying|notice|authors|changelog|changes|contributing)(?:\.txt)?$"
    r"|^docs?/.*\.(?:txt|pdf|png|jpe?g|gif|webp|svg)$",
    re.IGNORECASE,
)
_LITTER = re.compile(
    r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.[nt]ox|\.venv|node_modules|\.nyc_output"
    r"|htmlcov|lcov-report|test-results|playwright-report|surefire-reports|allure-results)/"
    r"|(?:^|/)(?:\.gitignore|\.DS_Store|\.coverage|(?:coverage|clover|junit)\.xml|coverage-final\.json|lcov\.info)$"
    r"|\.(?:pyc|swp)$"
)
_SOURCE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|swift|rb|php|[ch](?:pp)?|cc|cs|exs?|dart|lua|sh|sql|s?css)$"
)
_VISUAL = re.compile(
    r"\.(?:css|scss|sass|less|styl|html?|html\.\w+|jinja2?|hbs|ejs|njk|pug|haml|twig|liquid|blade\.php|cshtml|razor"
    r"|vue|svelte|astro|jsx|tsx|storyboard|xaml)$",
    re.IGNORECASE,
)
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__|fixtures|testdata)/|[._](?:test|spec)\.")


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path))


def is_litter(path: str) -> bool:
    return bool(_LITTER.search(path))


def is_source(path: str) -> bool:
    """Whether a file is surely code, and so no by-product of a test run."""
    return bool(_SOURCE.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_visual(path: str) -> bool:
    return bool(_VISUAL.search(path)) and not (is_test(path) or is_litter(path))


def matching(globs: Sequence[str]) -> Callable[[str], bool]:
    """A test for patterns written as in `.gitignore`."""
    if not globs:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(globs).match_file
