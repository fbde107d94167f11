"""Finds the command, and turns whatever goes wrong into one line and an exit code."""

import os
import sys
from importlib import import_module
from pathlib import Path

import click

from proofbook import __version__
from proofbook.errors import ProofbookError

# Use -> command -> the module that holds it, which is imported only when needed.
COMMANDS = {
    "Start": {"demo": "start", "init": "start"},
    "Attest": {"verify": "verify", **dict.fromkeys(("open", "record", "draft", "confirm", "link", "attest"), "attest")},
    "Archive": {
        "index": "archive",
        "cards": "archive",
        "build": "archive",
        "audit": "archive",
        "gc": "archive",
        "scorecard": "cycles",
    },
    "Share": {
        "share": "share",
        "visibility": "share",
        "guard": "share",
        "approve": "signoff",
        "reject": "signoff",
        "runs": "signoff",
    },
    "Observe": {"watch": "cycles", "cycle": "cycles", "trace": "traces", "view": "traces"},
}
_MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"proofbook.cli.{_MODULES[cmd_name]}"), f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for use, names in COMMANDS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(use):
                formatter.write_dl([(f"{n:10}", c.get_short_help_str(70)) for n, c in commands.items()])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`proofbook COMMAND --help` gives a command's options and an example.",
)
@click.option(
    "-C",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Work as if started in DIR.",
)
@click.version_option(__version__, prog_name="proofbook", message="%(prog)s %(version)s")
def proofbook(folder: Path | None) -> None:
    """Turn what a coding agent left behind into a verdict you can trust and one page you can send.

    Exit codes: 0 fine, 1 the check said no, 2 bad input or environment, 130 interrupted.
    """
    if folder:
        os.chdir(folder)


def run() -> int:
    try:
        return proofbook.main(prog_name="proofbook", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        return 130
    except click.ClickException as error:
        command = error.ctx.command_path if isinstance(error, click.UsageError) and error.ctx else "proofbook"
        failure = ProofbookError("USAGE", error.format_message(), f"See `{command} --help`.")
    except ProofbookError as error:
        failure = error
    except OSError as error:
        path = Path(os.fsdecode(error.filename)) if isinstance(error.filename, str | bytes | Path) else None
        cure = "Check the path, its permissions and the free space, then try again."
        failure = ProofbookError("IO_ERROR", error.strerror or str(error), cure, path=path)
    except Exception as error:
        if os.environ.get("PROOFBOOK_DEBUG"):
            raise
        # Python's own exit code for this is 1, which a gate would take for a refusal.
        cure = "This is a fault in proofbook; PROOFBOOK_DEBUG=1 shows where."
        failure = ProofbookError("INTERNAL_ERROR", f"{type(error).__name__}: {error}", cure)
    from proofbook.cli.output import report_error

    arguments = sys.argv[: sys.argv.index("--")] if "--" in sys.argv else sys.argv
    report_error(failure, as_json="--json" in arguments)
    return 2
