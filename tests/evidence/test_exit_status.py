"""Which commands end in the same way whatever the code does."""

import random
import shlex
import subprocess

import pytest

from proofbook.evidence.exit_status import is_settled, runs_nothing

SETTLED = [
    *("true", ":", "echo agreed", "printf ok", "exit 0", "", "# check", "false", "exit 3", "sleep 1", "/bin/true"),
    *("check || true", "check||:", "check || echo 'it failed'", "check || exit 0", "check; true", "check; exit 0"),
    *(
        "check\necho done",
        "check ||\n  true",
        "check \\\n || true",
        "check 2>&1 >/dev/null || true # fine",
        "true || a",
    ),
    *("cd web && check || true", "a && echo yes || echo no", "exit 0; check", "(check || true)", "(a; b) || true"),
    *("check | tee out.log", "check 2>&1 | tail -n 20", "check | cat", "echo $(check)", 'echo "$(check)"', "A=1 true"),
    *("set -e; check || true", "set -euo pipefail; a | b || true", "for f in *; do check $f; done || true"),
    *("docker exec db check || true", ". .venv/bin/activate && check || true", "serve & check || true"),
    *("sh -c 'check || true'", "echo ok > out.txt", "echo it\\'s exec", "check < input || true;"),
    *("if check; then echo OK; else echo FAILED; fi", "set -e\nif a | b\nthen\n echo OK\nelif c; then :; fi"),
    *("for f in *; do if check $f; then echo ok; fi; done", "for f in *; do check $f && echo ok || echo no; done"),
]
MAY_FAIL = [
    *(
        "check",
        "true && check",
        "echo start; check",
        "a || true; check",
        "check && true",
        "check && echo ok",
        "! check",
    ),
    *("check || exit 1; true", "check || exit; true", "check; exit $?", "a || { echo no; exit 1; }; true", "a || b"),
    *("set -e; check; echo ok", "set -o errexit\ncheck\nother || true", "set -o pipefail; check | tee log"),
    *("check '|| true'", 'check "a; true"', "check # || true", "echo a | check", "a | sort -c", "a | cat expected"),
    *("a && (b || true)", "a && { b; true; }", "if a; then exit 1; fi; true", "if a; then :; exit 0; fi; check"),
    *("a && if b; then c; fi | cat", "exec check; true", ". ./checks.sh; echo ok", "trap check EXIT; true", "./echo a"),
    *(': "${KEY:?}"', "set -u; echo $KEY", ": < report.pdf", "x=$(check)", "printf %d $(count)", "command -v tool"),
    *("python - <<EOF\ncheck()\ntrue\nEOF", "echo 'open", "a || kill $$; true", "test -f out || false"),
    *("if a; then echo ok; else false; fi", "if a; then check; fi", "check && if a; then :; fi", "if a; then :; fi; b"),
    *("for f in *; do check $f; done", "set -e; for f in *; do check $f; echo ok; done", "echo if; then; check"),
    *("for f in *; do a || bad=1; done; exit $bad", "if a; then (exit 1); fi", "if a; then if b; then c; fi; fi"),
]


@pytest.mark.parametrize("line", [*SETTLED, *MAY_FAIL])
def test_a_shell_line_is_settled_only_if_no_check_in_it_can_change_how_it_ends(line):
    assert is_settled(["sh", "-c", line]) == (line in SETTLED)


@pytest.mark.parametrize(
    ("command", "settled"),
    [
        *((each, True) for each in ("true", "echo a '&&' check", "env A=1 /usr/bin/true", "bash -lc 'a || true' x")),
        *((each, False) for each in ("check '||' true", "bin/true", "sh true", "sh run.sh -c true", "env", "")),
        *((each, False) for each in ("sh -ec 'a; true'", "bash -o pipefail -c 'a | cat'", "sh -c")),
    ],
)
def test_only_a_shell_gives_meaning_to_operators(command, settled):
    assert is_settled(shlex.split(command)) == settled


def test_a_line_that_only_prints_runs_no_tests():
    assert runs_nothing(["echo", "3 passed"])
    assert runs_nothing(["sh", "-c", "echo 3 passed; exit 0"])
    assert not any(runs_nothing(["sh", "-c", line]) for line in ("pytest || true", 'echo "$(pytest)"'))


def test_a_real_shell_ends_each_settled_line_alike_whatever_its_checks_give():
    chance = random.Random(7)
    steps = ["$A", "$B", "true", "false", "echo", "exit 0", "exit 2", "set -e", "($A)", "{ $B; true; }", "$A | cat"]
    steps += ["if $A; then echo; else echo; fi", "if $A; then $B; fi", "for n in 1; do $A; echo; done"]
    lines = [
        "".join(chance.choice(steps) + chance.choice(["; ", " && ", " || ", " | ", "\n"]) for _ in range(size))
        + chance.choice(steps)
        for size in chance.choices(range(1, 5), k=150)
    ]
    settled = [line for line in lines if is_settled(["sh", "-c", line])]
    assert len(settled) > 20
    for line in settled:
        runs = (f"(A={a} B={b}\n{line}\n) >/dev/null; echo $?" for a in ("true", "false") for b in ("true", "false"))
        done = subprocess.run(["sh", "-c", "\n".join(runs)], capture_output=True, text=True, check=True)
        assert len(set(done.stdout.split())) == 1, line
