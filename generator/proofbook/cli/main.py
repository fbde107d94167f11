"""The entry point: sets the process up, before anything else is imported."""

import gc
import sys


def main() -> None:
    # Commands are short and make few cycles; the default threshold spends a tenth of their time collecting.
    gc.set_threshold(200_000, 50, 100)
    from proofbook.cli.group import run

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    code = run()
    gc.freeze()
    sys.exit(code)
