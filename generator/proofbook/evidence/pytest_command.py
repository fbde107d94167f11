"""Knows a command that runs pytest, and where its options send the report."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_PYTEST = r"py\.?test(?:-[\d.]+)?(?:\.exe)?"
# Programs that run the next one on this machine, their subcommands, and what they take before it.
_LAUNCHER = (
    r"(?:python|pypy|py)[\d.]*t?(?:\.exe)?|uvx?|poetry|pdm|hatch|pipenv|pipx|rye|pixi|conda|mamba|micromamba|pyenv|mise"
    r"|coverage|env|time|timeout|nice|xvfb-run|dotenv|run|exec|tool|[\d.]+[smh]?"
)
_TAKES_VALUE = (
    r"-[nepwuWX]|--(?:with(?:-editable|-requirements)?|from|spec|python|name|prefix|env(?:-file|ironment)?"
    r"|(?:no-|only-)?group|extra|package|project|directory|source|rcfile|data-file|include|omit)"
)
_RUNS_NO_TEST = {"-h", "--help", "-V", "--version", "--markers", "--fixtures", "--cache-show"}
# In the order in which pytest looks for them, each with its table.
_SETTINGS = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}


def with_report(command: Sequence[str], spare: str) -> tuple[Sequence[str], str]:
    """The command to run and the report that it will write, which is `spare` unless its own options name one.

    The report is "" if the command is not pytest, or can write none.
    """
    if not (start := _options_start(command)):
        return command, ""
    given = (word.partition("=")[2] for word in command[:start] if word.startswith("PYTEST_ADDOPTS="))
    typed = [*_words(next(given, os.environ.get("PYTEST_ADDOPTS", ""))), *command[start:]]
    overrides = [value for value in _values(typed, "-o", "--override-ini") if value.startswith("addopts=")]
    options = [*(_words(overrides[-1].partition("=")[2]) if overrides else _configured(typed)), *typed]
    if "no:junitxml" in _values(options, "-p") or not _RUNS_NO_TEST.isdisjoint(options):
        return command, ""
    if own := _values(options, "--junitxml", "--junit-xml"):
        return command, os.path.expanduser(os.path.expandvars(own[-1]))
    return [*command[:start], f"--junitxml={spare}", *command[start:]], spare


def is_pytest(command: Sequence[str]) -> bool:
    return bool(_options_start(command))


def _options_start(command: Sequence[str]) -> int:
    for n, (before, word) in enumerate(zip(["", *command], command, strict=False)):
        if word.startswith("-") or re.match(r"\w+=", word) or re.fullmatch(_TAKES_VALUE, before):
            continue
        if re.fullmatch(_PYTEST, name := os.path.basename(word)):
            return n + 1
        if not re.fullmatch(_LAUNCHER, name):
            break
    return 0


def _values(options: Sequence[str], *names: str) -> list[str]:
    joined = tuple(f"{name}=" if name.startswith("--") else name for name in names)
    found = []
    for before, word in zip(["", *options], options, strict=False):
        if before in names:
            found.append(word)
        elif word not in names:
            found += [word.removeprefix(start) for start in joined if word.startswith(start)]
    return found


def _configured(options: Sequence[str]) -> list[str]:
    """The `addopts` of the settings file that pytest will choose."""
    named = (word.partition("::")[0] for word in options)
    tests = [os.path.abspath(name) for name in named if os.path.exists(name)]
    start = Path(os.path.commonpath(tests)) if tests else Path.cwd()
    nearest = (home / name for home in (start, *start.parents, Path.cwd()) for name in _SETTINGS)
    for path in [*map(Path, _values(options, "-c", "--config-file"))][-1:] or filter(os.path.isfile, nearest):
        if (table := _settings(path)) is not None:
            added = table.get("addopts", "")
            return [*map(str, added)] if isinstance(added, list) else _words(str(added))
    return []


def _settings(path: Path) -> dict[str, object] | None:
    """None if the file is not pytest's. Of one that cannot be read, pytest will say why."""
    import configparser
    import tomllib

    name = _SETTINGS.get(path.name) or {".toml": "tool.pytest", ".cfg": "tool:pytest"}.get(path.suffix, "pytest")
    with suppress(OSError, ValueError, KeyError, TypeError, configparser.Error):
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".toml":
            table = tomllib.loads(text)
            for key in name.split("."):
                table = table[key]
            return dict(table.get("ini_options", table))
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return dict(parser[name])
    return {} if "pytest." in path.name else None


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()
