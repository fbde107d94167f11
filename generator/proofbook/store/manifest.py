"""roll's `evidence.json`, which lies beside a run's record."""

import os
from datetime import UTC
from pathlib import Path
from posixpath import basename
from typing import Any

import msgspec

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.review import RunRecord

NAME = "evidence.json"
MOST_BYTES = 64 * files.MB

# roll notes the exit code of a spec's first command only, and saves that command's output under these names.
_FIRST_CAPTURE = ("terminal-headless.txt", "terminal.png")


def captured_command(run: Path, name: str) -> tuple[str, int] | None:
    """The command that roll ran to make this file of the run, and its exit code."""
    match _noted(run / NAME).get("capture_command") if basename(name) in _FIRST_CAPTURE else None:
        case {"command": str(command), "exitCode": int(code)}:
            return command, code
    return None


def has_manifest(run: Path) -> bool:
    return (run / NAME).is_file()


def manifest_for(run: Path, record: RunRecord, test_pass: Path) -> dict[str, Any]:
    """roll's view of the run. What its runner already noted there, such as captures, is kept."""
    assert record.sealed
    paths = sorted(exhibit.path for exhibit in record.exhibits if exhibit.sha256 and exhibit.path.count("/") == 1)
    age = int(record.sealed.timestamp() - os.path.getmtime(test_pass)) if test_pass.is_file() else -1
    ours = {
        "story_id": record.card,
        "collected_at": record.sealed.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "tcr_commits": [
            {"hash": commit.hash, "subject": commit.subject}
            for commit in reversed(record.change.commits)
            if f"\n{commit.subject}\n{commit.body}".count("\ntcr:")
        ],
        "screenshots": [path for path in paths if path.startswith("screenshots/") and path.endswith(".png")],
        "texts": [path for path in paths if path.startswith("evidence/") and path.endswith((".txt", ".log"))],
    }
    layout: dict[str, Any] = {
        **dict.fromkeys(("story_id", "collected_at", "tcr_commits")),
        "ci": {"available": False, "url": "", "conclusion": ""},
        "deploy": None,
        "test_pass": {"present": test_pass.is_file(), "age_seconds": age},
        **dict.fromkeys(("screenshots", "texts")),
        "captures": [],
        "capture_command": None,
        "capture_receipts": [],
    }
    return layout | _noted(run / NAME) | ours


def write_manifest(run: Path, manifest: dict[str, Any]) -> None:
    files.write(run / NAME, msgspec.json.format(msgspec.json.encode(manifest), indent=2) + b"\n")


def _noted(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return msgspec.json.decode(files.read_text(path, MOST_BYTES), type=dict[str, Any])
    except (msgspec.MsgspecError, RecursionError) as error:
        raise ProofbookError(
            "MANIFEST_INVALID", f"not a JSON object: {error}", "Mend or remove it.", path=path
        ) from None
