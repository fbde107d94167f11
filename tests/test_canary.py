"""A secret and a piece of markup go into every input. Neither may come out of any file or answer."""

import json
import sys
from xml.sax.saxutils import escape, quoteattr

from harness import CARD, GREEN_LOG, OPEN_RUN, cite, contents, png

VALUE = "Hq4Vn8Tc2Yw6Kb9Rd3Mx7Ls5Pf1Gz0Ja4Ue8"
SECRET = "ghp" + "_" + VALUE
MARKUP = "<img src=x onerror=alert(1)>"
BAIT = f"{SECRET} {MARKUP}"
CYCLE = "20250506-070809-77"


def plant(box):
    lines = lambda *entries: "".join(json.dumps(entry) + "\n" for entry in entries)  # noqa: E731
    box.env |= {"DEPLOY_TOKEN": VALUE[::-1]}
    box.git("config", "user.name", f"Tester {SECRET}")
    box.git("remote", "set-url", "origin", f"https://me:{SECRET}@github.com/example/till.git")
    box.write(".roll/policy.yaml", f"site:\n  title: {BAIT}\n")
    box.write(".roll/backlog.md", f"| ID | Title | Status |\n|-|-|-|\n| {CARD} | {BAIT} | ✅ Done {BAIT} |\n")
    box.write(".roll/scorecard.md", f"| Capability | v1 | v2 |\n|-|-|-|\n| {BAIT} | S | A |\n")
    box.write(box.folder().parent / "payments.md", f"# {BAIT}\n\n{BAIT}\n")
    front = f"created: {BAIT}\nscreenshot_exempt: {BAIT}\ndeliverable_cmd: run {BAIT}\ndeliverable_url: https://a.invalid/?t={SECRET}\n"
    after = f"\n> {BAIT}\n\n[x](https://a.invalid/{SECRET}) ![{BAIT}](a.png)\n\n```\n{BAIT}\n```\n"
    box.spec([f"Refunds {BAIT}", f"Declines `{BAIT}`", "Logs the refund"], front=front, after=after)
    box.commit(f"{CARD}: logs the refund {BAIT}\n\n{BAIT}", {f"src/{MARKUP}{SECRET}.py": f"A = '{BAIT}'\n"})
    box.write("till.py", f"B = '{BAIT}'\n")
    box.write(f"untracked {BAIT}", "")
    case = f"<testcase classname={quoteattr(BAIT)} name={quoteattr('logs the refund ' + BAIT)}>"
    report = f"<testsuite>{case}<failure>{escape(BAIT)}</failure></testcase></testsuite>"
    box.supply("evidence/r.xml", report)
    box.supply("evidence/run.log", f"\x1b[31m{BAIT}\x1b[0m\n{GREEN_LOG}")
    box.supply(f"screenshots/{BAIT}.png", png())
    box.write(box.folder() / "evidence/card.log", BAIT)
    link = {"kind": "ci", "label": BAIT, "href": f"https://a.invalid/{BAIT}"}
    cited = [cite("evidence/run.log", label=BAIT), cite("../evidence/card.log"), cite(f"screenshots/{BAIT}.png"), link]
    rows = [
        {"ac": f"{CARD}:AC1", "status": "pass", "note": BAIT, "evidence": cited},
        {"ac": f"{CARD}:AC2", "status": BAIT, "evidence": [cite(BAIT), cite("evidence/r.xml", tests=[BAIT])]},
        {"ac": BAIT, "status": "pass"},
    ]
    box.write(box.folder() / "ac-map.json", json.dumps(rows))
    box.write(box.folder() / f"notes/2025-05-06-pair-{CARD}-1.md", f"---\nscore: 3\nscored-by: {BAIT}\n---\n{BAIT}\n")
    events = [
        {"type": "cycle:start", "storyId": CARD, "agent": BAIT, "model": BAIT},
        {"type": "cycle:stdout", "data": f"heartbeat: {BAIT}"},
        {"type": "action:started", "actionId": BAIT, "summary": f"logs the refund {BAIT}"},
        {"type": "cycle:tcr", "commitHash": BAIT, "message": BAIT},
        {"type": "cycle:end", "outcome": BAIT},
    ]
    box.write(
        ".roll/loop/events.ndjson",
        lines(*({**e, "cycleId": CYCLE, "ts": 1746515289 + n} for n, e in enumerate(events))),
    )
    box.write(".roll/loop/runs.jsonl", lines({"cycle_id": CYCLE, "story_id": CARD, "status": BAIT, "pr_url": BAIT}))
    signal = {"ts": 1746515290000, "cycleId": CYCLE, "seg": "build", "kind": "say", "tier": "A", "summary": BAIT}
    box.write(f".roll/loop/cycle-{CYCLE}.signals.jsonl", lines(signal))
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": f"logs refund {BAIT}"}}
    said = {"type": "user", "uuid": "a", "sessionId": "s", "message": {"role": "user", "content": BAIT}}
    done = {"type": "assistant", "uuid": "b", "sessionId": "s", "message": {"id": "m", "content": [call]}}
    box.write(box.base / "agent.jsonl", lines(said, done))
    script = f"import os; print({BAIT!r}, os.environ['DEPLOY_TOKEN']); open('../r.xml', 'w').write({report!r})"
    box.write(box.base / "r.xml", "")
    return script


def test_nothing_that_is_written_or_printed_holds_the_secret_or_live_markup(box):
    script = plant(box)
    planted = contents(box.base)
    answers = [box.run("record", CARD, "--ac", "1", "--junit", "../r.xml", "--", sys.executable, "-c", script)]
    commands = [
        ["draft", CARD],
        ["confirm", CARD, "1", "--reason", BAIT],
        ["attest", CARD, "--trace", "../agent.jsonl"],
        ["reject", CARD, "--note", BAIT],
        ["build"],
        ["build", "--out", "../public", "--lang", "zh"],
        ["share", CARD, "-o", "../shared.html"],
        ["share", CARD, "-o", "../shared.md"],
        ["trace", "../agent.jsonl", "-o", "../trace"],
        ["runs", "show", CARD],
        ["cycle", CYCLE, "--activity", "--roles", "--score"],
        ["watch", CYCLE, "--once"],
        *([name] for name in ("cards", "audit", "visibility", "scorecard")),
    ]
    answers += [box.run(*command, *form) for command in commands for form in ([], ["--json"])]
    assert [answer.err for answer in answers if answer.code == 2] == []

    # The map is a person's file that we stamp, and the command wrote its own report.
    theirs = {(box.folder() / "ac-map.json").relative_to(box.base).as_posix(), "r.xml"}
    written = {name: data for name, data in contents(box.base).items() if planted.get(name) != data}
    assert {"shared.html", "shared.md", "public/index.html", f"till/.roll/site/cards/{CARD}.html"} <= set(written)
    texts = {name: f"{name} {data.decode(errors='replace')}" for name, data in written.items() if name not in theirs}
    texts |= {f"answer {n}": answer.out + answer.err for n, answer in enumerate(answers)}
    assert [name for name, text in texts.items() if VALUE in text or VALUE[::-1] in text] == []
    assert [name for name, text in texts.items() if name.endswith(".html") and MARKUP in text] == []
    assert "onerror" in texts["shared.html"] and "«REDACTED:" in texts["shared.html"]

    evidence = {name: data for name, data in box.stageable().items() if f"/{CARD}/" in name and "spec.md" not in name}
    assert [name for name, data in evidence.items() if VALUE in name or VALUE.encode() in data] == []
    assert SECRET in (box.folder() / OPEN_RUN / "evidence/run.log").read_text()
