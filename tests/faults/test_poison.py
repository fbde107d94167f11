import os
import shutil

import pytest

from harness import CARD, GREEN_LOG, OPEN_RUN, Sandbox, cite, contents
from scenes import OLD_RUNS, copy_project, tree

LATIN = os.fsdecode(b"caf\xe9")
RECORD = f"{OPEN_RUN}/review.json"
LOG = f"{OPEN_RUN}/evidence/run.log"


def noise(path):
    path.write_bytes(b"{\xff\x00 nonsense}\n")


def deep(path):
    path.write_text("[" * 100_000)


def fifo(path):
    os.mkfifo(path)


def loop(path):
    path.symlink_to(path.name)


def folder(path):
    path.mkdir()


def unreadable(path):
    path.touch(0)


def closed(path):
    path.mkdir(0)


SPOILED = [
    *(
        (name, how)
        for name in ("ac-map.json", RECORD, "sign-offs.jsonl", "spec.md", LOG)
        for how in (noise, fifo, loop, folder, unreadable)
    ),
    *((name, deep) for name in ("ac-map.json", RECORD, "sign-offs.jsonl")),
    (OPEN_RUN, closed),
    (".", closed),
]
HARMLESS = [
    ("latest", loop),
    (f"{LOG}.fifo", fifo),
    (f"{LOG}.loop", loop),
    (f"{LOG}.{LATIN}", noise),
    (f"2019-01-01T{LATIN}", folder),
]


def put(path, how):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
    how(path)


@pytest.fixture(scope="module")
def archive(tmp_path_factory, launch):
    """Sealed cards, each with an old run to spare: a good one, and one for each poison."""
    box = Sandbox(tmp_path_factory.mktemp("archive"))
    box.cards = [CARD, *(f"FIX-{number}" for number in range(1, len(SPOILED + HARMLESS) + 1))]
    for card in box.cards:
        box.card(card=card)
        box.supply("evidence/run.log", GREEN_LOG, card)
        box.supply("evidence/old.log", GREEN_LOG, card, OLD_RUNS[0])
        box.claim([cite("evidence/run.log")], [cite("evidence/run.log")], card=card)
    assert set(launch(box, "build", "--attest").json["attested"].values()) == {"pass"}
    copy_project(box.root, box.base / "saved")
    return box


@pytest.mark.parametrize("more", [0, 20], ids=["one process", "workers"])
def test_a_poisoned_card_never_passes_and_never_stops_the_others(archive, launch, more):
    box = archive
    copy_project(box.base / "saved", box.root)
    good = [CARD, *(f"FIX-{100 + number}" for number in range(more))]
    for card in good[1:]:
        box.card(card=card)
        box.supply("evidence/run.log", GREEN_LOG, card)
        box.supply("evidence/old.log", GREEN_LOG, card, OLD_RUNS[0])
        box.claim([cite("evidence/run.log")], [cite("evidence/run.log")], card=card)
    poisons = dict(zip(box.cards[1:], SPOILED + HARMLESS, strict=True))
    for card, (name, how) in poisons.items():
        put(box.folder(card) / name, how)
    spoiled = {card: poison for card, poison in poisons.items() if poison in SPOILED}
    good += [card for card in poisons if card not in spoiled]
    try:
        built = launch(box, "build", "--attest", unprivileged=True)
        assert (built.code, built.json.get("cards")) == (2, len(good) + len(spoiled)), built.err
        verdicts = {card["id"]: card["verdict"] for card in launch(box, "cards", unprivileged=True).json["cards"]}
        assert [poison for card, poison in spoiled.items() if verdicts[card] == "pass"] == []
        assert {verdicts[card] for card in good} == {"pass"}
        assert {issue["storyId"] for issue in launch(box, "audit", unprivileged=True).json["issues"]} == set(spoiled)
        assert launch(box, "runs", "list", unprivileged=True).code == 0
        assert launch(box, "attest", CARD, unprivileged=True).code == 0
        launch(box, "gc", "--keep-latest", "1", "--keep-days", "0", unprivileged=True)
        assert [card for card in good if (box.folder(card) / OLD_RUNS[0]).exists()] == []
    finally:
        for card, (name, how) in spoiled.items():
            if how is closed:
                (box.folder(card) / name).chmod(0o700)


@pytest.mark.parametrize("how", [fifo, loop, folder])
def test_cited_evidence_that_is_no_file_is_refused_at_once(box, launch, how):
    box.delivered()
    put(box.folder() / LOG, how)
    answer = launch(box, "attest", CARD)
    assert (answer.code, answer.rules) == (1, {"evidence-unusable"})


def test_files_whose_names_are_not_utf8_are_sealed_and_kept_out_of_a_public_repository(box, launch):
    box.forge({"example/till": "public"})
    box.delivered(screenshot=True)
    shutil.copy(box.folder() / OPEN_RUN / "screenshots/till.png", box.folder() / OPEN_RUN / f"screenshots/{LATIN}.png")
    box.supply(f"evidence/{LATIN}.log", GREEN_LOG)
    for command in (("attest", CARD), ("build",), ("audit",), ("attest", CARD)):
        answer = launch(box, *command)
        assert answer.code == 0, answer.out + answer.err
    assert ".png" not in box.git("ls-files", "--others", "--exclude-standard")


@pytest.mark.parametrize(
    "name",
    [
        f"features/{LATIN}/FIX-1/spec.md",
        f"features/payments/{LATIN}.md",
        f"features/payments/{CARD}/2019-01-01T00-00-00/recordings/{LATIN}.json",
    ],
    ids=["epic", "document", "recording"],
)
def test_a_name_that_is_not_utf8_never_stops_a_list_or_a_build(box, launch, name):
    box.delivered()
    box.delivered("FIX-2")
    box.write(box.roll / name, "# Tips\n")
    for command in (("build", "--attest"), ("build",), ("cards",), ("audit",), ("runs", "list"), ("gc",)):
        assert "error" not in launch(box, *command).json
    assert launch(box, "attest", "FIX-2").code == 0
    assert launch(box, "audit", "FIX-2").code == 0


def test_a_card_in_a_folder_whose_name_is_not_utf8_is_attested(box, launch):
    box.delivered()
    (box.roll / "features/payments").rename(box.roll / "features" / LATIN)
    assert launch(box, "attest", CARD).code == 0
    assert launch(box, "audit").code == 0
    assert [epic.name for epic in (box.roll / "features").iterdir() if epic.is_dir()] == [LATIN]


@pytest.mark.parametrize("kept", ["{", "}", "退"])
def test_a_sign_off_that_a_full_disk_cut_short_hides_no_other(box, launch, kept):
    box.delivered()
    launch(box, "attest", CARD)
    reject = ("reject", CARD, "--actor", "human", "--note", "{退款} is wrong")
    launch(box, *reject)
    # As version 1 kept them, and as a full disk left the next one.
    (file,) = (box.folder() / "sign-offs").glob("*.json")
    line = file.read_bytes()
    file.rename(box.folder() / "sign-offs.jsonl").write_bytes(line + line[: line.index(kept.encode()) + 1])
    assert launch(box, "approve", CARD, largest_file=100).error == "IO_ERROR"
    assert launch(box, "cards").json["cards"][0]["decision"] == "rejected"
    assert launch(box, "approve", CARD, "--actor", "human").code == 0
    assert launch(box, "cards").json["cards"][0]["decision"] == "approved"


@pytest.mark.parametrize("name", ["till-2", "till/apps/till"])
def test_two_projects_with_overlapping_names_never_touch_each_other(box, launch, name):
    other = Sandbox(box.base / "other")
    other.delivered(log="1 failed in 0.02s\n")
    box.delivered()
    box.write(".gitignore", "/apps/\n")
    (box.base / name).parent.mkdir(parents=True, exist_ok=True)
    other.root = other.root.rename(box.base / name)
    other.roll = other.root / ".roll"
    other.env["HOME"] = box.env["HOME"]
    for project, neighbour, code in ((box, other, 0), (other, box, 1)):
        before = tree(neighbour.roll)
        # The shell still has the variable that the neighbour's `open` exported, for a card of the same id.
        project.env["ROLL_RUN_DIR"] = str(neighbour.folder() / OPEN_RUN)
        assert launch(project, "attest", CARD, "--run-dir", project.env["ROLL_RUN_DIR"]).error == "RUN_DIR_INVALID"
        assert launch(project, "attest", CARD).code == code
        assert launch(project, "build", "--gc").code == 0
        assert launch(project, "audit").code == code
        assert tree(neighbour.roll) == before
    assert contents(box.roll / "site") != contents(other.roll / "site")
