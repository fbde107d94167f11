"""What a command's words say of the tests that it runs. A program that is not known here may run any."""

import re
from collections.abc import Sequence

from proofbook.evidence.definitions.languages import is_test_file
from proofbook.evidence.exit_status import programs

_LAUNCHER = r"(?:(?:uv|poetry|pdm|pipenv|hatch) run |(?:bundle|pnpm) exec |(?:npx|bunx|uvx|pnpm|yarn) )?(?:\S*/)?"
_PYTHON = r"python[\d.]*(?: -[BuOIEsb]+)*"
_RUNNER = (
    rf"{_LAUNCHER}(?:(?:{_PYTHON} -m )?(?:pytest|unittest)|jest|vitest|mocha|rspec|phpunit|node(?: -\S+)* --test"
    r"|(?:go|cargo|dotnet|deno|bun|playwright) test|cargo nextest)(?: |$)"
)
_LISTS = r" (?:--?(?:list(?:-?[tT]ests)?|no-run)|(?<=vitest )list|(?<=nextest )list|(?<=go test )-c)(?:[ =]|$)"
_PYTHON_FILE = rf"{_LAUNCHER}{_PYTHON} (?:(?:\./)?(\S+)\.py|-m ([\w.]+))(?: |$)"


def is_about_tests(command: Sequence[str]) -> bool:
    """Whether it starts a test runner, or names a file of tests."""
    return any(
        re.match(_RUNNER, " ".join(words)) or any(map(is_test_file, (*words, _python_file(words))))
        for words in programs(command)
    )


def python_files(command: Sequence[str]) -> list[str]:
    """The files that it hands straight to Python, if that is all that it does."""
    files = [*map(_python_file, programs(command))]
    return files if all(files) and not any(re.match(_RUNNER, " ".join(each)) for each in programs(command)) else []


def only_asks_runner(command: Sequence[str]) -> bool:
    """For its version or its help."""
    found = programs(command)
    return bool(found) and all(
        re.match(_RUNNER, " ".join(words)) and not {"--version", "--help", "-h"}.isdisjoint(words) for words in found
    )


def only_lists_tests(command: Sequence[str]) -> bool:
    """Or builds them."""
    found = [" ".join(words) for words in programs(command) if words[0] not in ("tee", "cat", "head", "tail", "grep")]
    return bool(found) and all(re.match(_RUNNER, line) and re.search(_LISTS, line) for line in found)


def only_shows_files(command: Sequence[str]) -> bool:
    return all(
        words[0] in ("cat", "head", "tail") and not re.search(r"[(`]", " ".join(words)) for words in programs(command)
    )


def _python_file(words: Sequence[str]) -> str:
    found = re.match(_PYTHON_FILE, " ".join(words))
    return f"{found[1] or found[2].replace('.', '/')}.py" if found else ""
