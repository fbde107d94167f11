"""Knows a dry run by its command."""

import re
from collections.abc import Sequence

# These print and report each test as passed without running it.
_DRY_RUN = r"\b(?:mocha|rspec|(?:npm|pnpm|yarn)(?: run)? test)\b[^;&|\n]* --dry-run(?![\w=-])"


def is_dry_run(command: Sequence[str]) -> bool:
    return "--dry-run" in (line := " ".join(command)) and bool(re.search(_DRY_RUN, line))
