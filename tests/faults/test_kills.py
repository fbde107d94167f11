import itertools
import os
import subprocess
import sys

import pytest

from harness import CARD, png
from launcher import KILLED
from scenes import (
    CarryingSeal,
    Collection,
    Decision,
    Draft,
    FirstBuild,
    FirstSeal,
    Rebuild,
    Recorded,
    Verified,
    litter,
    tree,
)

needs_workers = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core gets no workers")


@pytest.mark.parametrize(
    "kind", [FirstSeal, CarryingSeal, Recorded, Verified, Draft, Decision, FirstBuild, Rebuild, Collection]
)
def test_a_kill_at_any_write_harms_nothing_and_the_next_call_finishes(box, launch, kind):
    scene = kind(box, launch)
    for write in itertools.count(1):
        scene.reset()
        answer = launch(box, *scene.command, kill_at=write)
        if answer.code != KILLED:
            break
        print(answer.err)
        scene.check_cut_short()
        scene.check_rerun()
    assert write > 3
    assert answer.code == scene.code


@needs_workers
@pytest.mark.parametrize("victim", ["command", "itself"])
def test_no_worker_outlives_a_build_whichever_is_killed(box, launch, victim):
    for number in range(1, 61):
        box.card(card=f"FIX-{number}")
    # The launcher answers only once every worker has gone.
    answer = launch(box, "build", worker_kills=victim)
    assert answer.code == KILLED if victim == "command" else answer.error == "WORKER_DIED"
    assert len(tree(box.roll / "site")) < 60
    assert launch(box, "build").json["cards"] == 60
    assert litter(box.roll) == []


def test_a_lock_holds_while_its_process_lives_and_no_longer(box):
    box.delivered()
    script = (
        "import pathlib, sys; from proofbook import files\n"
        "with files.locked(pathlib.Path(sys.argv[1]), sys.argv[2]): print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, box.roll / ".cache", f"card-{CARD}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with box.start("attest", CARD) as waiting:
            try:
                with pytest.raises(subprocess.TimeoutExpired):
                    waiting.wait(2)
                assert not (box.folder() / "latest").exists()
            finally:
                holder.kill()
            waiting.communicate(timeout=60)
    assert waiting.returncode == 0


def test_carried_evidence_stays_stale_in_a_copy_of_the_project_and_a_new_file_in_its_place_is_kept(box, launch):
    scene = CarryingSeal(box, launch)
    for write in itertools.count(3, 3):
        scene.reset()
        assert launch(box, *scene.command, kill_at=write).code == KILLED
        if len(pictures := sorted(box.folder().glob("2*/screenshots/till.png"))) == 2:
            break
    # As in a clone, or a restored backup.
    for second, path in enumerate(box.folder().rglob("*")):
        os.utime(path, (second, second))
    pictures[-1].write_bytes(png("gold"))
    scene.check_rerun()
    assert pictures[-1].read_bytes() == png("gold")
