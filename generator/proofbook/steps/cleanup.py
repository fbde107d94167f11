"""Finds the cards that have more runs than they need to keep, and removes those that pruning puts aside."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct

from proofbook.errors import ProofbookError
from proofbook.project.layout import Layout
from proofbook.sources.catalog import Catalog
from proofbook.store.removal import remove_put_aside
from proofbook.store.runs import run_folders

KEEP_LATEST = 10
KEEP_DAYS = 30


class RemovedRun(Struct, frozen=True):
    removed: list[tuple[str, str]]  # card, run
    kept: int


def remove_stale_runs(
    layout: Layout,
    catalog: Catalog,
    warnings: list[str],
    keep_latest: int = KEEP_LATEST,
    keep_days: int | None = None,
    *,
    dry_run: bool = False,
) -> RemovedRun:
    days = _retention() if keep_days is None else keep_days
    limit = datetime.now(UTC) - timedelta(days=min(days, 100_000))
    crowded, total = [], 0
    homes: list[Path] = []
    for card in catalog.cards:
        parents = layout.run_parents(card.id, card.folder)
        try:
            count = sum(len(run_folders(parent)) for parent in parents)
        except OSError as error:
            warnings.append(f"{card.id} keeps all its runs, since it cannot be read: {error}")
            continue
        total += count
        homes += parents
        if count > max(keep_latest, 1) and not card.rivals and not any(map(_is_linked, parents)):
            crowded.append(card)
    removed = []
    if crowded:
        from proofbook.steps.prune import prune
        from proofbook.steps.snapshot import take_snapshot

        removed = prune(take_snapshot(layout, warnings), crowded, max(keep_latest, 1), limit, dry_run=dry_run)
    if not dry_run:
        remove_put_aside(layout.cache, homes)
    return RemovedRun(removed, total - len(removed))


def _retention() -> int:
    setting = os.environ.get("ROLL_LOOP_GC_RETENTION_DAYS", "").strip()
    if setting and not (setting.isdecimal() and len(setting) < 10):
        problem = f"ROLL_LOOP_GC_RETENTION_DAYS is `{setting}`"
        raise ProofbookError("SETTING_INVALID", problem, "Set it to a whole number of days, or unset it.")
    return int(setting) if setting else KEEP_DAYS


def _is_linked(folder: Path) -> bool:
    return folder.is_symlink() or folder.parent.is_symlink()
