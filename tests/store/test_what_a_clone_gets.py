"""A clone gets each failure and no secret, and whoever keeps a file from it is told."""

import sys

import pytest

from harness import CARD, exposed, junit_xml, png

KEY = "7hw2RkV9cPq4Zt6Ls8Ne"
CHECK = ("sh", "-c", 'test "$CODE" != killed || kill -9 $PPID; exit $CODE')


@pytest.fixture(autouse=True)
def planned(box):
    box.card(["a"])
    box.commit_all(f"{CARD}: plan")


def check(box, code):
    box.env["CODE"] = str(code)
    return box.run("record", CARD, "--ac", 1, "--", *CHECK)


def deliver(box):
    check(box, 0)
    assert box.attest().code == 0
    box.commit_all("Keep the evidence")


def verdict(box):
    return box.ask("cards").json["cards"][0]["verdict"]


def test_a_recording_that_was_killed_refuses_the_card_in_a_clone_too(box):
    deliver(box)
    assert check(box, "killed").code == -9
    box.commit_all("More work")
    clone = box.clone()
    assert (verdict(box), verdict(clone), clone.attest().code) == ("refused", "refused", 1)
    check(clone, 0)
    assert clone.attest().code == 0


def test_the_projects_own_rules_hold_for_a_recording_that_was_killed(box):
    box.commit("Ignore text", {".gitignore": "*.txt\n"})
    check(box, "killed")
    assert [name.rpartition(".")[2] for name in box.stageable() if "/recordings/" in name or ".txt" in name] == ["json"]


@pytest.mark.parametrize("away", [("stash", "--include-untracked"), ("clean", "-fd")])
@pytest.mark.parametrize("attested", [False, True])
def test_a_failure_of_committed_code_stands_when_git_takes_its_note_away(box, away, attested):
    deliver(box)
    check(box, 1)
    if attested:
        box.attest()
    box.git(*away)
    assert (verdict(box), box.attest().statuses) == ("refused", ["fail"])
    box.commit_all("Keep the failure")
    assert verdict(box.clone()) == "refused"
    check(box, 0)
    assert box.attest().code == 0


def test_a_failure_goes_into_the_stash_with_the_code_that_failed(box):
    deliver(box)
    box.write("till.py", "BALANCE = -1\n")
    check(box, 1)
    box.git("stash", "--include-untracked")
    assert (verdict(box), box.attest().code) == ("pass", 0)


def test_a_failure_that_was_mended_does_not_come_back_with_a_stash(box):
    deliver(box)
    check(box, 1)
    check(box, 0)
    box.git("stash", "--include-untracked")
    assert verdict(box) == "pass"


def assert_not_published(box, *secrets):
    assert box.attest().code == 0
    page = box.base / "page.html"
    assert box.run("share", CARD, "-o", page).code == 0
    published = [*box.stageable(), *(data.decode("latin-1") for data in box.stageable().values()), page.read_text()]
    assert not [text for text in published for secret in secrets if secret in text]


@pytest.mark.parametrize("key", [KEY, f"{KEY[:10]}/{KEY[10:]}"])
@pytest.mark.parametrize(
    "name", ["evidence/answer-$API_KEY.txt", "evidence/$API_KEY/a.txt", "screenshots/$API_KEY.png"]
)
def test_a_secret_of_the_environment_is_masked_in_the_name_of_a_saved_file(box, key, name):
    content = png() if name.endswith(".png") else b"answered\n"
    script = f'to="$ROLL_RUN_DIR/{name}"; mkdir -p "${{to%/*}}"; cp "$0" "$to"'
    box.env["API_KEY"] = key
    box.run("record", CARD, "--ac", 1, "--", "sh", "-c", script, box.write(box.base / "made", content))
    del box.env["API_KEY"]
    assert_not_published(box, KEY[:10], KEY[10:])
    (kept,) = (path for path in box.folder().rglob(f"*{name[-4:]}") if path.read_bytes() == content)
    assert KEY[:10] not in str(kept)


def test_names_that_differ_only_in_their_secrets_stay_apart_and_a_repeat_replaces_its_file(box):
    for key, text in ((KEY, "old"), (KEY[::-1], "other"), (KEY, "new")):
        box.env |= {"API_KEY": key, "TEXT": text}
        box.run("record", CARD, "--", "sh", "-c", 'printf $TEXT > "$ROLL_EVIDENCE_DIR/answer-$API_KEY.log"')
    assert sorted(path.read_text() for path in box.folder().rglob("answer-*.log")) == ["new", "other"]


def test_a_secret_of_the_environment_is_masked_in_the_names_of_reports_and_attachments(box):
    box.commit("Ignore output", {".gitignore": "out/\n"})
    notes = "".join(f"[[ATTACHMENT|{name}-KEY.png]]\n" for name in ("shot", "absent"))
    report = junit_xml({"test_a": "passed"}).replace("</testcase>", f"<system-out>{notes}</system-out></testcase>")
    script = (
        "import os, pathlib; key = os.environ['API_KEY']; out = pathlib.Path('out'); out.mkdir();"
        f"(out / f'report-{{key}}.xml').write_text({report!r}.replace('KEY', key));"
        f"(out / f'shot-{{key}}.png').write_bytes({png()!r}); (out / f'{{key}}.json').write_text('[]')"
    )
    box.env["API_KEY"] = KEY
    recorded = box.run("record", CARD, "--ac", 1, "--junit", "out", "--", sys.executable, "-c", script)
    del box.env["API_KEY"]
    assert "absent-" in recorded.err
    assert KEY not in recorded.out + recorded.err
    assert_not_published(box, KEY)
    assert any("shot-" in name for name in exposed(box))


@pytest.mark.parametrize("spec", ["FIX-2/spec.md", "FIX-2.md"])
def test_each_verify_and_attest_tells_of_a_spec_that_is_held_from_git(box, spec):
    text = "# FIX-2\n\n## Acceptance Criteria\n- Accepts `--password hunter22`\n"
    path = box.write(box.folder().parent / spec, text)
    box.write(".roll/backlog.md", (box.roll / "backlog.md").read_text() + "| FIX-2 | Log in | Todo |\n")
    box.record("--ac", 1, card="FIX-2")
    commands = [("attest", "FIX-2"), ("attest", CARD), ("verify",), ("verify", "FIX-2", "--", "true")]
    for command in commands:
        assert box.run(*command).err.count(f"{spec} holds a secret, so git is not offered it, and a clone") == 1
    box.write(path, text.replace(" hunter22", ""))
    assert "holds a secret" not in box.run("verify").err
    assert path.relative_to(box.root).as_posix() in box.stageable()
