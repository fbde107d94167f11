"""Projects in which a command is about to write, each with what must hold if it is cut short, and once it is rerun."""

import hashlib
import json
import os
import shutil

from harness import CARD, GREEN_LOG, cite, contents, holds_picture, png

SECRET = "ghp_" + "Zq4Lm8Xw" * 4 + "Tn2b"
OLD_RUNS = [f"2020-01-0{day}T10-00-00" for day in (1, 2)]


def copy_project(source, target):
    for path in target.glob("*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.sample"))


def sealed_runs(box):
    return {record.parent: contents(record.parent) for record in box.roll.glob("features/*/*/2*/review.json")}


def litter(folder):
    """Hidden files and folders, but for those that are meant to stay."""
    meant = {".gitignore", ".gitattributes", ".cache", ".proofbook-manifest.json"}
    return [path for path in folder.rglob(".*") if path.name not in meant]


def tree(folder):
    """Files with their content, and folders."""
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def exposed(box):
    return {name for name, data in box.stageable().items() if holds_picture(data) or SECRET.encode() in data}


class Scene:
    """The remote is public."""

    command = ("attest", CARD)
    code = 0

    def __init__(self, box, launch):
        self.box, self.launch = box, launch
        box.forge({"example/till": "public"})
        box.delivered(log=f"token: {SECRET}\n{GREEN_LOG}", screenshot=True)
        self.prepare()
        self.sealed, self.exposed = sealed_runs(box), exposed(box)
        self.had_latest = (box.folder() / "latest").is_symlink()
        self.saved = box.base / "saved"
        copy_project(box.root, self.saved)

    def prepare(self):
        pass

    def reset(self):
        copy_project(self.saved, self.box.root)

    def check_cut_short(self):
        assert exposed(self.box) <= self.exposed
        now = sealed_runs(self.box)
        assert {run: now.get(run) for run in self.sealed} == self.sealed
        for held in now.values():
            record = json.loads(held["review.json"])
            hashes = {exhibit["path"]: exhibit["sha256"] for exhibit in record["exhibits"]}
            hashes[f"{record['card']}-review.html"] = record["page"]
            assert {name: hashlib.sha256(held[name]).hexdigest() for name in hashes} == hashes
        if self.had_latest or os.path.lexists(self.box.folder() / "latest"):
            assert (self.box.folder() / "latest").resolve() in now
        assert len(self.box.rows()) == 2

    def check_rerun(self):
        before = len(sealed_runs(self.box))
        answer = self.launch(self.box, *self.command)
        assert answer.code == self.code, answer.err
        if self.command[0] == "attest":
            assert len(sealed_runs(self.box)) == before + 1
            assert os.readlink(self.box.folder() / "latest") == answer.json["run"]
        self.check_cut_short()
        assert litter(self.box.roll) == []
        self.check_finished(answer)


class FirstSeal(Scene):
    def check_finished(self, answer):
        assert answer.json["verdict"] == "pass"
        assert exposed(self.box) == set()


class CarryingSeal(Scene):
    """The code has changed since the evidence that is carried into the new run."""

    code = 1

    def prepare(self):
        assert self.launch(self.box, *self.command).code == 0
        self.box.commit("Raise the limit", {f"refunds/{CARD}.py": "LIMIT = 2\n"})

    def check_finished(self, answer):
        assert answer.statuses == ["stale", "stale"]


class Draft(Scene):
    command = ("draft", CARD)

    def prepare(self):
        rows = self.box.rows()
        rows[0]["note"] = "Checked at the till"
        self.box.write(self.box.folder() / "ac-map.json", json.dumps(rows))

    def check_finished(self, answer):
        assert self.box.rows() == answer.json["rows"]
        assert self.box.rows()[0]["note"] == "Checked at the till"


class Rebuild(Scene):
    """Since the site was published with pictures, one card has come and one has gone."""

    command = ("build", "--out", "../public")

    def prepare(self):
        box, self.site = self.box, self.box.base / "public"
        assert self.launch(box, "attest", CARD).code == 0
        backlog = (box.roll / "backlog.md").read_bytes()
        box.card(card="FIX-1")
        assert self.launch(box, *self.command, "--with-images").code == 0
        box.write(self.site / "CNAME", "till.example\n")
        box.write(".roll/backlog.md", backlog)
        shutil.rmtree(box.folder("FIX-1"))
        box.card(card="FIX-2")
        copy_project(self.site, box.base / "published")
        index = (box.roll / "index.json").read_bytes()
        assert self.launch(box, "build", "--out", "../clean").code == 0
        box.write(".roll/index.json", index)
        self.clean = tree(box.base / "clean") | {"CNAME": b"till.example\n"}

    def reset(self):
        super().reset()
        copy_project(self.box.base / "published", self.site)

    def check_finished(self, answer):
        assert tree(self.site) == self.clean


class FirstBuild(Scene):
    command = ("build", "--with-images")

    def prepare(self):
        assert self.launch(self.box, "attest", CARD).code == 0
        assert self.launch(self.box, *self.command).code == 0
        self.clean = tree(self.box.roll / "site")
        for folder in ("site", ".cache"):
            shutil.rmtree(self.box.roll / folder)

    def check_finished(self, answer):
        assert tree(self.box.roll / "site") == self.clean


class Collection(Scene):
    """The old runs hold withheld pictures."""

    command = ("gc", "--keep-latest", "1", "--keep-days", "0")

    def prepare(self):
        for run in OLD_RUNS:
            self.box.supply("screenshots/old.png", png("navy"), run=run)
            self.box.supply(f"{CARD}-report.html", "<p>An older tool's page", run=run)
        self.box.claim([cite("evidence/run.log")], [cite("evidence/run.log")])
        assert self.launch(self.box, "attest", CARD).code == 0
        self.old = {run: contents(self.box.folder() / run) for run in OLD_RUNS}

    def check_cut_short(self):
        super().check_cut_short()
        for run, held in self.old.items():
            assert not (self.box.folder() / run).exists() or contents(self.box.folder() / run) == held

    def check_finished(self, answer):
        assert answer.json["kept"] == 1
        assert not any(run in (self.box.roll / ".gitignore").read_text() for run in OLD_RUNS)
