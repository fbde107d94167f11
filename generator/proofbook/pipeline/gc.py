"""Finds the cards that have more runs than they need to keep."""

import os
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct

from proofbook.errors import ProofbookError
from proofbook.evidence.runs import DOOMED, run_folders
from proofbook.pipeline.context import Context

KEEP_LATEST = 10
KEEP_DAYS = 30


class Collected(Struct, frozen=True):
    removed: list[tuple[str, str]]  # card, run
    kept: int


def collect(
    context: Context, keep_latest: int = KEEP_LATEST, keep_days: int | None = None, *, dry_run: bool = False
) -> Collected:
    days = _retention() if keep_days is None else keep_days
    limit = datetime.now(UTC) - timedelta(days=min(days, 100_000))
    layout, crowded, total = context.layout, [], 0
    for card in context.catalog.cards:
        parents = layout.run_parents(card.id, card.folder)
        count = sum(len(run_folders(parent)) for parent in parents)
        total += count
        if not dry_run:
            _finish_removals(parents)
        if count > max(keep_latest, 1) and not card.rivals and not any(map(_is_linked, parents)):
            crowded.append(card)
    removed = []
    if crowded:
        from proofbook.pipeline.prune import prune

        removed = prune(context, crowded, max(keep_latest, 1), limit, dry_run=dry_run)
    return Collected(removed, total - len(removed))


def _retention() -> int:
    setting = os.environ.get("ROLL_LOOP_GC_RETENTION_DAYS", "").strip()
    if setting and not (setting.isdecimal() and len(setting) < 10):
        problem = f"ROLL_LOOP_GC_RETENTION_DAYS is `{setting}`"
        raise ProofbookError("SETTING_INVALID", problem, "Set it to a whole number of days, or unset it.")
    return int(setting) if setting else KEEP_DAYS


def _is_linked(folder: Path) -> bool:
    return folder.is_symlink() or folder.parent.is_symlink()


def _finish_removals(parents: Sequence[Path]) -> None:
    for parent in parents:
        for name in os.listdir(parent) if os.path.isdir(parent) else ():
            if name.startswith(DOOMED) and not (parent / name).is_symlink():
                shutil.rmtree(parent / name, ignore_errors=True)
