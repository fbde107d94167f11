"""Decides whether pictures and transcripts may be shown, and logs each exception."""

from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec

from proofbook import files
from proofbook.model.review import Clearance
from proofbook.pipeline.context import Context

UNASKED = Clearance("unknown", "unasked")


def clearance(context: Context, *, flag: bool = False, publishing: bool = False) -> Clearance:
    """Asks the forge, so call it only when there is something to protect."""
    visibility = context.exposure.visibility
    if visibility == "private" and not publishing:
        return Clearance(visibility, "private")
    if flag or context.local.waiver:
        return Clearance(visibility, "flag" if flag else "waiver")
    return Clearance(visibility, "publishing" if visibility == "private" else "exposed")


def log_use(context: Context, cleared: Clearance, command: str, cards: Sequence[str]) -> None:
    """Note in the audit log that pictures went past a repository that is not private."""
    if cleared.ground in ("waiver", "flag"):
        entry = {"time": datetime.now(UTC), "command": command, "by": cleared.ground, "visibility": cleared.visibility}
        files.append_line(context.layout.audit_log, msgspec.json.encode({**entry, "cards": cards}).decode())
