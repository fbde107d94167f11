"""`node --test` counts a file that defines no test as one test, which passes if the file loads."""

import re
from collections.abc import Sequence
from pathlib import Path

from proofbook.evidence.definitions.languages import is_test_file, language_of

_SCRIPT = r".*\.[cm]?[jt]s"
_CHECKS_NOTHING = r"require|import|console\.\w+"


def is_idle_file(name: str, homes: Sequence[Path]) -> bool:
    """Whether a passed test is only such a file. A script that asserts as it loads is a test."""
    if not (re.fullmatch(_SCRIPT, name) and (re.match(r"[/~]|\w:\\", name) or is_test_file(name))):
        return False
    # The path may be masked, or that of a container.
    parts = re.split(r"[/\\]", name)
    options = (home.joinpath(*parts[start:]) for start in range(len(parts)) for home in homes)
    try:
        path = next((path for path in options if path.is_file()), None)
        source = path.read_bytes() if path else None
    except (OSError, ValueError):
        return False
    if source is None or not (language := language_of(name)):
        return False
    from proofbook.evidence.definitions.syntax import FUNCTIONS, dotted, parse

    root = parse(source, language)
    if "node:test" in (texts := {each.text for each in root.walk()}):
        return texts.isdisjoint((name, "__filename", "filename"))  # a test may have its file for a title
    return not any(
        (each.kind == "call" and not re.fullmatch(_CHECKS_NOTHING, dotted(each)))
        or each.node.type in ("throw_statement", "new_expression")
        or (each.kind == "name" and each.text == "process")
        for each in root.walk(lambda each: each.kind not in FUNCTIONS)
    )
