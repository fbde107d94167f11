"""A small git project, and the installed command to run in it. Only the forge is fake."""

import base64
import copy
import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import quoteattr

from PIL import Image

from proofbook.evidence.examine import examine

PROOFBOOK = str(Path(sysconfig.get_path("scripts")) / "proofbook")
CARD = "US-PAY-001"
OPEN_RUN = "2025-05-06T07-08-09"
CRITERIA = ["A refund returns the full amount", "A second refund is declined"]
GREEN_LOG = "tests/test_refund.py ..\n===== 2 passed in 0.02s =====\n"
RED_LOG = "tests/test_refund.py .F\n===== 1 failed, 1 passed in 0.02s =====\n"
TOKEN = "ghp_" + "Zq4Lm8Xw" * 4 + "Tn2b"
PUBLIC, PRIVATE = {"example/till": "public"}, {"example/till": "private"}

_FORGE_CLIENT = """#!{python}
import json, pathlib, sys, urllib.parse
here = pathlib.Path(sys.argv[0])
with here.with_name("asked.jsonl").open("a") as asked:
    print(json.dumps([here.name, *sys.argv[1:]]), file=asked)
route = next(word for word in sys.argv[1:] if word.startswith(("repos/", "projects/")))
slug = urllib.parse.unquote(route.split("/", 1)[1])
visibility = json.loads(here.with_name("forge.json").read_text()).get(slug)
if visibility is None:
    sys.exit("HTTP 404")
print(json.dumps({{"visibility": visibility, "private": visibility != "public"}}))
"""


@dataclass
class Answer:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def statuses(self):
        return [criterion["status"] for criterion in self.json["criteria"]]

    @property
    def rules(self):
        return {finding["rule"] for finding in self.json["findings"]}

    @property
    def error(self):
        assert self.code == 2, self.out + self.err
        return self.json["error"]["code"]

    @property
    def page(self):
        return Path(self.json["page"]).read_text(encoding="utf-8")


class Sandbox:
    """A repository with one commit, an empty backlog and a remote that the fake forge calls private."""

    def __init__(self, base):
        self.base, self.root, self.bin = base, base / "till", base / "bin"
        self.roll = self.root / ".roll"
        self.env = {
            "PATH": os.pathsep.join([str(self.bin), os.environ["PATH"]]),
            "HOME": str(base / "home"),
            "LANG": "C.UTF-8",
            "PROOFBOOK_DEBUG": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file",
        }
        self.write(base / "home/.gitconfig", "[user]\nname = Tester\nemail = tester@example.invalid\n")
        for client in ("gh", "glab"):
            self.write(self.bin / client, _FORGE_CLIENT.format(python=sys.executable)).chmod(0o755)
        self.forge(PRIVATE)
        self.write(".roll/backlog.md", "| ID | Title | Status |\n|---|---|---|\n")
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("remote", "add", "origin", "https://github.com/example/till.git")
        self.commit("Open the till", {"till.py": "BALANCE = 0\n"})

    def forge(self, visibilities):
        self.write(self.bin / "forge.json", json.dumps(visibilities))

    @property
    def asked(self):
        """The command lines that the forge clients were given."""
        log = self.bin / "asked.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file():
            path.chmod(path.stat().st_mode | 0o200)  # a sealed run's supplied files are read-only
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.root, env=self.env, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self, message, contents):
        self.git("add", "--", *(self.write(name, content) for name, content in contents.items()))
        self.git("commit", "--quiet", "--message", message)
        return self.git("rev-parse", "HEAD")

    def commit_all(self, message):
        self.git("add", "-A")
        self.git("commit", "--quiet", "--message", message)

    def folder(self, card=CARD):
        return self.roll / "features/payments" / card

    def spec(self, criteria=CRITERIA, card=CARD, front="", after=""):
        checklist = "".join(f"- [ ] {criterion}\n" for criterion in criteria)
        text = f"---\ntitle: Refunds\n{front}---\n# {card} Refunds\n\n## Acceptance Criteria\n\n{checklist}{after}"
        return self.write(self.folder(card) / "spec.md", text)

    def card(self, criteria=CRITERIA, card=CARD, front="", status="✅ Done"):
        self.spec(criteria, card, front)
        with (self.roll / "backlog.md").open("a", encoding="utf-8") as backlog:
            backlog.write(f"| {card} | Refunds | {status} |\n")

    def supply(self, name, content, card=CARD, run=OPEN_RUN):
        return self.write(self.folder(card) / run / name, content)

    def claim(self, *evidence, card=CARD, status="pass"):
        """One row for each list of items."""
        rows = [{"ac": f"{card}:AC{n}", "status": status, "evidence": items} for n, items in enumerate(evidence, 1)]
        return self.write(self.folder(card) / "ac-map.json", json.dumps(rows, ensure_ascii=False))

    def rows(self, card=CARD):
        return json.loads((self.folder(card) / "ac-map.json").read_text(encoding="utf-8"))

    def delivered(self, card=CARD, log=GREEN_LOG, screenshot=False):
        """A Done card with a commit, and an open run that backs both of its criteria."""
        self.card(card=card)
        self.commit(f"{card}: add refunds", {f"refunds/{card}.py": "LIMIT = 1\n"})
        self.supply("evidence/run.log", log, card)
        shots = [cite("screenshots/till.png")] if screenshot else []
        if screenshot:
            self.supply("screenshots/till.png", png(), card)
        self.claim([cite("evidence/run.log"), *shots], [cite("evidence/run.log")], card=card)

    def start(self, *args, **options):
        options = {"cwd": self.root, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([PROOFBOOK, *map(str, args)], env=self.env, encoding="utf-8", **options)

    def run(self, *args, **options):
        with self.start(*args, **options) as process:
            try:
                out, err = process.communicate(timeout=120)
            finally:
                process.kill()
        assert "Traceback (most recent call last)" not in err, err
        return Answer(process.returncode, out, err)

    def ask(self, *args):
        return self.run(*args, "--json")

    def attest(self, *args, card=CARD):
        return self.ask("attest", card, *args)

    def record(self, *options, script="print('checked')", card=CARD):
        return self.run("record", card, *options, "--", sys.executable, "-c", script)

    def record_reports(self, reports, *options, variant="", code=0, card=CARD):
        """Record a command that writes these files where `--junit` points. Each `variant` is another command."""
        made, out = self.base / "made", self.base / "out"
        for folder in (made, out):
            shutil.rmtree(folder, ignore_errors=True)
        for name, content in reports.items():
            self.write(made / name, content)
        self.env["CODE"] = str(code)
        script = f'cp -r "$0" "$1"; exit $CODE # {variant}'
        return self.run("record", card, *options, "--junit", out, "--", "sh", "-c", script, made, out)

    def open(self, card=CARD):
        return Path(self.ask("open", card).json["runDir"])

    def clone(self, *options):
        other = copy.copy(self)
        other.root = self.base / f"clone-{len(list(self.base.glob('clone-*')))}"
        other.roll = other.root / ".roll"
        self.git("clone", "--quiet", *options, self.root.as_uri(), other.root)
        return other

    def build(self, *args):
        built = self.ask("build", *args)
        assert built.code == 0, built.err
        return Path(built.json["site"])

    def stageable(self):
        """What `git add -A` would take, by name."""
        names = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        return {name: (self.root / name).read_bytes() for name in names if (self.root / name).is_file()}


def cite(path, **more):
    if path.startswith("screenshots/"):
        return {"kind": "screenshot", "href": path, **more}
    return {"kind": "text", "textFile": path, **more}


def junit_xml(outcomes, classname="tests.test_refund"):
    """A report from test name -> `passed`, `failure`, `error` or `skipped`."""
    cases = [
        f"<testcase classname={quoteattr(classname)} name={quoteattr(name)}>"
        + ("" if outcome == "passed" else f"<{outcome}/>")
        + "</testcase>"
        for name, outcome in outcomes.items()
    ]
    return f"<testsuite>{''.join(cases)}</testsuite>"


def read_report(data):
    """The cases of a report as the product reads them. None if it cannot, which is not the same as empty."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "report")).write_bytes(data)
        file = examine(path, path.name)
    return file.cases if file.exhibit.tally else None


def png(colour="teal", size=(320, 200), kind="PNG", **options):
    image = Image.new("RGB", size, "white")
    image.paste(colour, (10, 10, size[0] // 2, size[1] // 2))
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def holds_picture(content):
    """Whether the bytes are, or embed, a PNG, JPEG or WebP."""
    embedded = map(base64.b64decode, re.findall(rb"data:image/\w+;base64,([\w+/=]+)", content))
    return any(data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"RIFF")) for data in (content, *embedded))


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def exposed(box, secret=TOKEN):
    """The files that `git add -A` would take, and that hold a picture or the secret."""
    return {name for name, data in box.stageable().items() if holds_picture(data) or secret.encode() in data}
