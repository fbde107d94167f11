"""Knows a command that ran no test, whatever its report says."""

import re

from proofbook.evidence import summaries
from proofbook.model.evidence import Recording


def why_nothing_passed(recording: Recording, output: str) -> str:
    """Empty if a test may have passed. In a script of several commands, a silent runner may have written the report."""
    if recording.is_dry_run:
        return "The command was a dry run."
    words = (re.sub(r"^\s*cd \S+ *(?:&&|;)", "", word).strip() for word in recording.command)
    if any(re.search(r";|&&|\|\||\n", word) for word in words):
        return ""
    runs = list(summaries.closed_runs(output))
    is_idle = runs and not any(run.proves or run.failed for run in runs)
    return f"The runner's summary shows no test passing: {runs[0].line}." if is_idle else ""
