"""Commands that run no test."""

import shlex

import pytest

from proofbook.evidence import command_words
from proofbook.evidence.definitions.index import DefinitionIndex
from proofbook.evidence.definitions.running import is_called_by_its_file


@pytest.mark.parametrize(
    ("rest", "is_called"),
    [
        ("", False),
        ("sys.path.insert(0, dirname(__file__))", False),
        ("if __name__ == '__main__':\n    test_b()\n    print('ok')", False),
        ("test_a()", True),
        ("for test in (test_a, test_b):\n    test()", True),
        ("for test in list(globals().values()):\n    test()", True),
        ("if __name__ == '__main__':\n    harness.go()", True),
        ("unittest.main()", True),
    ],
)
def test_a_script_runs_a_test_only_if_it_names_it_or_looks_for_tests(rest, is_called):
    source = f"def test_a(): assert run()\ndef test_b(): assert f()\n{rest}"
    assert is_called_by_its_file(DefinitionIndex({"test_a.py": source.encode()}).in_file("test_a.py")[0]) == is_called


@pytest.mark.parametrize(
    ("question", "line", "answer"),
    [
        (command_words.python_files, "uv run python3 -B ./tests/test_a.py", ["tests/test_a.py"]),
        (command_words.python_files, "sh -c 'cd api && python -m tests.test_a && echo ok'", ["tests/test_a.py"]),
        (command_words.python_files, "python -m pytest -qq test_a.py", []),
        (command_words.python_files, "sh -c 'python test_a.py && ./check'", []),
        (command_words.only_asks_runner, "python -m pytest --version", True),
        (command_words.only_asks_runner, "npx vitest --help", True),
        (command_words.only_asks_runner, "mytool --version", False),
        (command_words.only_asks_runner, "node --version", False),
        (command_words.only_asks_runner, "sh -c 'pytest --help | grep mine'", False),
        (command_words.only_shows_files, "sh -c 'cat out.log | tail -3'", True),
        (command_words.only_shows_files, "sh -c 'pytest > out.log; cat out.log'", False),
        (command_words.only_shows_files, "bash -c 'cat <(pytest)'", False),
    ],
)
def test_a_commands_words_tell_whether_it_may_run_tests(question, line, answer):
    assert question(shlex.split(line)) == answer
