"""What `record` shows while a command runs, and what is left running when it is killed."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time

import pytest

from harness import CARD
from proofbook.evidence.watcher import ProcessEntry, family, listed_by_ps

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and a pty")

BODY = "q7Xr2LmV9cTb" + "4KwZ8nHd3FyP"
PATIENCE_SECONDS = 30


@pytest.fixture(autouse=True)
def card(box):
    box.card(["A refund returns the full amount"])


def read_until(stream, end):
    seen = b""
    while not seen.endswith(end):
        assert select.select([stream], [], [], PATIENCE_SECONDS)[0], seen
        more = os.read(stream.fileno(), 4096)
        assert more, seen
        seen += more
    return seen.decode()


def converse(box, first, awaited, second, stream="stdout"):
    """The screen and the log of a command that writes, waits for an answer, and writes again."""
    first, second = box.write(box.base / "first", first), box.write(box.base / "second", second)
    script = f"exec >&{1 if stream == 'stdout' else 2}; cat {first}; read answer; cat {second}"
    with box.start("record", CARD, "--", "sh", "-c", script, stdin=subprocess.PIPE) as process:
        try:
            early = read_until(getattr(process, stream), awaited.encode())
        finally:
            out, err = process.communicate("y\n", timeout=PATIENCE_SECONDS)
    (log,) = box.folder().glob("*/evidence/*.txt")
    return early + (out if stream == "stdout" else err), log.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_prompt_is_shown_before_it_is_answered_and_only_once(box, stream):
    screen, log = converse(box, "one\nOk to proceed? ", "proceed? ", "done\n", stream)
    assert log == "one\nOk to proceed? done\n"
    assert screen.startswith(log)


@pytest.mark.slow
def test_a_secret_with_a_pause_in_it_is_masked_on_the_screen_and_in_the_log(box):
    screen, log = converse(box, f"got ghp_{BODY[:9]}", "got ", f"{BODY[9:]} today\n")
    assert screen == log == "got «REDACTED:github-token» today\n"


@pytest.mark.slow
def test_a_secret_known_only_by_its_end_is_masked_in_the_log_and_its_end_on_the_screen(box):
    screen, log = converse(box, "got gh", "got gh", f"p_{BODY}\n")
    assert (screen, log) == ("got gh«REDACTED:github-token»\n", "got «REDACTED:github-token»\n")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")


def survivors(pids):
    """Those that do not end by themselves, which are then ended."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (pids := list(filter(is_running, pids))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    return pids


FAMILY = """
import os, signal, subprocess, sys
signal.signal(signal.SIGHUP, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
quiet = {'stdout': subprocess.DEVNULL, 'stderr': subprocess.DEVNULL}
pids = [subprocess.Popen(['sleep', '100'], start_new_session=apart, **quiet).pid for apart in (False, True)]
if sys.platform == 'linux':
    pids.append(int(subprocess.check_output(['sh', '-c', 'sleep 100 >&2 & echo $!'])))
print(os.getpid(), *pids, flush=True)
while True:
    print('still here', flush=True)
"""


@pytest.mark.slow
@pytest.mark.parametrize("at_terminal", [False, True])
def test_killing_record_ends_the_command_and_all_that_it_started_but_no_neighbour(box, at_terminal):
    keyboard, terminal = os.openpty()
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, keyboard)
        stack.callback(os.close, terminal)
        options = {"stdin": terminal if at_terminal else subprocess.DEVNULL, "process_group": 0}
        process = stack.enter_context(box.start("record", CARD, "--", sys.executable, "-c", FAMILY, **options))
        pids = list(map(int, process.stdout.readline().split()))
        neighbour = stack.enter_context(subprocess.Popen(["sleep", "100"], process_group=process.pid))
        stack.callback(neighbour.kill)
        assert len(pids) >= 3 and all(map(is_running, pids))
        process.kill()
        assert survivors(pids) == []
        assert neighbour.poll() is None


@pytest.mark.slow
def test_a_command_that_kills_record_at_once_is_ended_too(box):
    script = f"echo $$ > {box.base}/pid; kill -9 $PPID; sleep 100"
    assert box.run("record", CARD, "--", "sh", "-c", script).code == -signal.SIGKILL
    assert survivors([int((box.base / "pid").read_text())]) == []


@pytest.mark.slow
def test_a_server_that_a_finished_command_leaves_keeps_running(box):
    pid = int(box.run("record", CARD, "--", "sh", "-c", "sleep 100 >/dev/null 2>&1 & echo $!").out)
    assert is_running(pid)
    os.kill(pid, signal.SIGKILL)


def test_ps_gives_each_process_with_its_parent_and_group():
    assert ProcessEntry(os.getpid(), os.getppid(), os.getpgrp()) in listed_by_ps()


def test_a_command_that_never_started_has_no_family_even_where_a_group_is_numbered_zero():
    assert family(0, [ProcessEntry(1, 0, 0), ProcessEntry(7, 1, 0)], set()) == set()


@pytest.mark.slow
@pytest.mark.parametrize("printed", ["$SMOKE_TOKEN", "$(printf $SMOKE_TOKEN | base64)"])
@pytest.mark.parametrize("then", [("attest", CARD), ("record", CARD, "--", "true")])
def test_what_a_killed_command_saved_is_masked_by_the_next_though_it_lacks_the_secret(box, printed, then):
    secret = "Zq8Xv2Lm9Pq4" + "Rt7Yw1Kd0"
    script = f'cd "$ROLL_EVIDENCE_DIR"; echo "as {printed} ok" | tee a.log > $SMOKE_TOKEN.txt; kill -9 $PPID'
    killed = box.run("record", CARD, "--", "env", f"SMOKE_TOKEN={secret}", "sh", "-c", script)
    assert killed.code == -signal.SIGKILL
    box.run(*then)
    (log,) = box.folder().glob("2*/evidence/a.log")
    assert log.read_text() == "as «REDACTED:env-value» ok\n"
    assert not [path for path in box.roll.rglob("*") if secret in path.name]
    assert not [path for path in box.roll.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]
