"""What holds for every command."""

import subprocess
import sys

import pytest

from harness import CARD
from proofbook.cli.group import COMMANDS

NAMES = [name for group in COMMANDS.values() for name in group]
HEAVY = {"git", "jinja2", "markdown_it", "PIL", "rich", "sqlite3", "waitress"}


def test_help_groups_the_commands_by_use(box):
    words = box.run("--help").out.split()
    assert [word for word in words if word in {f"{use}:" for use in COMMANDS}] == [f"{use}:" for use in COMMANDS]
    assert set(NAMES) <= set(words)


@pytest.mark.parametrize("name", NAMES)
def test_each_command_gives_an_example_and_takes_json(box, name):
    text = box.run(name, "--help").out
    assert f"proofbook {name}" in text.partition("Example:")[2]
    assert ("--json" in text) == (name not in ("record", "runs"))


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["attest", "US-NONE-1"], "CARD_NOT_FOUND"),
        (["attest", "../../etc"], "CARD_NOT_FOUND"),
        (["attest"], "USAGE"),
        (["gc", "--keep-days", "-1"], "USAGE"),
        (["confirm", CARD, "3"], "CRITERION_NOT_FOUND"),
        (["runs", "show", CARD, "yesterday"], "RUN_NOT_FOUND"),
        (["-C", "..", "cards"], "PROJECT_NOT_FOUND"),
    ],
)
def test_an_error_is_one_line_with_a_code(box, args, code):
    box.card()
    answer = box.ask(*args)
    assert (answer.error, answer.json["outputVersion"]) == (code, 1)
    assert answer.err == f"error {code}: {answer.json['error']['message']}\n"


def test_the_project_is_found_from_a_folder_inside_it(box):
    box.delivered()
    assert box.run("attest", CARD, cwd=box.folder()).code == 0


def test_control_codes_never_reach_the_terminal(box):
    box.card(["Rings \x07 and \x1b]0;retitles\x1b\\ and \x9b2J \u202e"])
    for args in (["attest", CARD], ["attest", CARD, "--json"], ["draft", CARD], ["attest", "\x1b[2J"]):
        answer = box.run(*args)
        assert not set(answer.out + answer.err) & set("\x07\x1b\x9b\u202e")


def test_a_closed_pipe_is_no_crash(box):
    box.card()
    with box.start("cards") as process:
        process.stdout.close()
        assert process.stderr.read() == ""


def test_the_shell_can_complete_commands(box):
    box.env |= {"_PROOFBOOK_COMPLETE": "bash_complete", "COMP_WORDS": "proofbook att", "COMP_CWORD": "1"}
    assert box.run().out == "plain,attest\n"


@pytest.mark.parametrize(("args", "more"), [(["--version"], {"msgspec", "yaml"}), (["index"], set()), (["gc"], set())])
def test_a_command_imports_only_what_it_uses(box, args, more):
    box.card()
    box.run("index")  # the first one has git ignore the index
    command = [sys.executable, "-X", "importtime", "-m", "proofbook", *args]
    done = subprocess.run(command, cwd=box.root, env=box.env, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & (HEAVY | more)


def test_a_fault_of_our_own_is_not_mistaken_for_a_refusal(box):
    box.card()
    box.write(box.base / "broken/markdown_it.py", "raise RuntimeError('half installed')")
    box.env |= {"PYTHONPATH": str(box.base / "broken"), "PROOFBOOK_DEBUG": ""}
    assert box.attest().error == "INTERNAL_ERROR"
