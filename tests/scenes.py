"""Projects in which a command is about to write, each with what must hold if it is cut short, and once it is rerun."""

import hashlib
import json
import os
import re
import shutil

from harness import CARD, GREEN_LOG, TOKEN, cite, contents, exposed, junit_xml, png

# All that these scenes may newly offer to git. A log in a first run holds a secret, and its later copies are masked.
CLEARED = re.compile(
    r"/(?:review\.json|ac-map\.json|\.gitattributes|(?:recordings|sign-offs)/[\w-]+\.json|evidence/(?:run\.log|[\da-f-]+\.txt))$"
)
OLD_RUNS = [f"2020-01-0{day}T10-00-00" for day in (1, 2)]


def copy_project(source, target):
    for path in target.glob("*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.sample"))


def sealed_runs(box):
    runs = (record.parent for record in box.roll.glob("features/*/*/2*/review.json"))
    return {run: {name: data for name, data in contents(run).items() if name != ".gitignore"} for run in runs}


def litter(folder):
    """Hidden files and folders, but for those that are meant to stay."""
    meant = {".gitignore", ".gitattributes", ".cache", ".proofbook-manifest.json"}
    return [path for path in folder.rglob(".*") if path.name not in meant]


def tree(folder):
    """Files with their content, and folders."""
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


class Scene:
    """The remote is public."""

    command = ("attest", CARD)
    code = 0

    def __init__(self, box, launch):
        self.box, self.launch = box, launch
        box.forge({"example/till": "public"})
        box.delivered(log=f"token: {TOKEN}\n{GREEN_LOG}", screenshot=True)
        self.prepare()
        self.sealed, self.exposed, self.stageable = sealed_runs(box), exposed(box), box.stageable().keys()
        self.had_latest = (box.folder() / "latest").is_symlink()
        self.saved = box.base / "saved"
        copy_project(box.root, self.saved)

    def prepare(self):
        pass

    def reset(self):
        copy_project(self.saved, self.box.root)

    def check_cut_short(self):
        assert exposed(self.box) <= self.exposed
        assert [name for name in self.box.stageable().keys() - self.stageable if not CLEARED.search(name)] == []
        now = sealed_runs(self.box)
        assert {run: now.get(run) for run in self.sealed} == self.sealed
        for held in now.values():
            record = json.loads(held["review.json"])
            hashes = {exhibit["path"]: exhibit["sha256"] for exhibit in record["exhibits"]}
            assert f"{record['card']}-review.html" in held
            assert {name: hashlib.sha256(held[name]).hexdigest() for name in hashes} == hashes
        if self.had_latest or os.path.lexists(self.box.folder() / "latest"):
            assert (self.box.folder() / "latest").resolve() in now
        assert len(self.box.rows()) == 2

    def check_rerun(self):
        answer = self.launch(self.box, *self.command)
        assert answer.code == self.code, answer.err
        if self.command[0] == "attest":
            assert len(sealed_runs(self.box)) == len(self.sealed) + 1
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


class Recorded(Scene):
    """The command prints a secret, writes one in its report, and saves a picture in the run."""

    def prepare(self):
        box = self.box
        assert self.launch(box, "attest", CARD).code == 0
        made = box.write(box.base / "made.xml", junit_xml({f"{CARD}:AC1 pays {TOKEN}": "passed"}))
        picture = box.write(box.base / "till.png", png())
        script = box.write(
            box.base / "check.sh", f'cat {made}; cp {made} ../r.xml; cp {picture} "$ROLL_SCREENSHOTS_DIR"'
        )
        self.command = ("record", CARD, "--junit", "../r.xml", "--", "sh", script)

    def check_finished(self, answer):
        assert self.launch(self.box, "attest", CARD).code == 0 and exposed(self.box) == set()


class Verified(Recorded):
    """The same command, recorded and attested in one call."""

    def prepare(self):
        super().prepare()
        self.command = ("verify", *self.command[1:])


class Decision(Scene):
    command = ("reject", CARD, "--note", TOKEN)

    def prepare(self):
        assert self.launch(self.box, "attest", CARD).code == 0

    def check_finished(self, answer):
        assert self.launch(self.box, "runs", "show", CARD).json["decision"] == "rejected"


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
