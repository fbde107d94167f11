"""Tools that do a part of proofbook's work, timed on the same input. Each gives None where it is not installed."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.stopwatch import Timing, call

_NODE_TOOLS = Path(__file__).parents[1] / "node_modules/.bin"
_VERSION_ARGUMENTS = {"allure": "--version", "hugo": "version"}
_HUGO_SITE = {
    # proofbook makes no feeds and highlights no code, so Hugo is spared both.
    "config.toml": 'disableKinds = ["taxonomy", "term", "RSS", "sitemap"]\n[markup.highlight]\ncodeFences = false\n',
    "layouts/_default/single.html": "<!doctype html><title>{{ .Title }}</title><main>{{ .Content }}</main>",
    "layouts/index.html": '<!doctype html>{{ range .Site.RegularPages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a>'
    "{{ end }}",
}


def versions(bench: Bench) -> list[str]:
    return [
        f"{name} {call([program, argument], bench.scratch).output.removeprefix(name).split()[0]}"
        for name, argument in _VERSION_ARGUMENTS.items()
        if (program := _find(name))
    ]


def allure(bench: Bench) -> Timing | None:
    program = _find("allure")
    # Allure 2, which is another program, goes by the same name.
    if not program or not call([program, "--version"], bench.scratch).output.startswith("3."):
        return None
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    (folder / "results").mkdir()
    junit = Path(shutil.copy(bench.card.folder / "latest/evidence/junit.xml", folder / "results"))
    timing = call([program, "awesome", "results", "--single-file", "--output", "report"], folder)
    timing.expect((folder / "report/index.html").is_file(), "write a report")
    reported = json.loads((folder / "report/summary.json").read_bytes())["stats"]["total"]
    return timing.expect(reported == junit.read_bytes().count(b"<testcase "), "report every test")


def hugo(bench: Bench) -> Timing | None:
    if not (program := _find("hugo")):
        return None
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    specs = {card.id.lower(): (card.folder / "spec.md").read_text(encoding="utf-8") for card in bench.cards}
    for name, text in {**_HUGO_SITE, **{f"content/{card}.md": spec for card, spec in specs.items()}}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    timing = call([program, "--cacheDir", folder / "cache"], folder)
    pages = [folder / "public" / card / "index.html" for card in specs]
    return timing.expect(all(page.is_file() and b"<li>" in page.read_bytes() for page in pages), "render every spec")


def _find(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), str(_NODE_TOOLS)]))
