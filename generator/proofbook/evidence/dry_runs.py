"""Knows a command that ran no test, whatever its report says."""

import re
from collections.abc import Sequence

from proofbook.evidence import summaries
from proofbook.model.dry_runs import is_dry_run


def why_nothing_passed(command: Sequence[str], output: str) -> str:
    """Empty if a test may have passed. In a script of several commands, a silent runner may have written the report."""
    if is_dry_run(command):
        return "The command was a dry run."
    if any(re.search(r";|&&|\|\||\n", re.sub(r"^\s*cd \S+ *(?:&&|;)", "", word).strip()) for word in command):
        return ""
    runs = list(summaries.closed_runs(output))
    is_idle = runs and not any(run.proves or run.failed for run in runs)
    return f"The runner's summary shows no test passing: {runs[0].line}." if is_idle else ""
