"""`sign-offs.jsonl` in a card's folder: decisions, only ever appended, outside the runs that they are about."""

from pathlib import Path

import msgspec

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.review import SignOff

NAME = "sign-offs.jsonl"
MOST_BYTES = 16 * files.MB


def read_sign_offs(folder: Path) -> list[SignOff]:
    if not (path := folder / NAME).is_file():
        return []
    decisions = []
    for number, line in enumerate(files.read_text(path, MOST_BYTES).split("\n"), 1):
        # A line that a failed write cut short was never reported as made. Any other could hide a rejection.
        if not line.strip() or (line.startswith("{") and not line.rstrip().endswith("}")):
            continue
        try:
            decisions.append(msgspec.json.decode(line, type=SignOff))
        except msgspec.MsgspecError as error:
            cure = "Mend or remove that line."
            raise ProofbookError("SIGN_OFF_INVALID", f"not a sign-off: {error}", cure, path=path, line=number) from None
    return decisions


def append_sign_off(folder: Path, sign_off: SignOff) -> None:
    files.append_line(folder / NAME, msgspec.json.encode(sign_off).decode())
