"""The secrets of `.env` files are known by value, as those of the environment are."""

import sys

import pytest

from harness import CARD, GREEN_LOG, contents, junit_xml
from proofbook.git.repo import Repo
from proofbook.steps.env_files import env_file_secrets

KEY = "Hh7Gg6Ff5Dd4" + "Ss3Aa2Qq1Ww"


@pytest.mark.parametrize(
    ("name", "text", "known"),
    [
        (".env", f"\ufeffAPI_KEY={KEY}\r\nHOST=till.internal\r\n", True),
        (".env.local", f'export API_KEY = "{KEY}" # live\nAPI_KEY=\n', True),
        ("api/.env.test", f"API_KEY={KEY} # live", True),
        ("api/prod.env", f"DATABASE_URL='postgres://kim:{KEY}@db/till'", True),
        (".env", f"FIRST={KEY[:5]}\nREST={KEY[5:]}\nAPI_KEY=${{FIRST}}$REST", True),
        (".env.example", f"API_KEY={KEY}", False),
        (".env.local.template", f"API_KEY={KEY}", False),
        (".env/pyvenv.cfg", f"API_KEY={KEY}", False),
    ],
)
def test_env_files_are_read_as_people_write_them(tmp_path, monkeypatch, name, text, known):
    (tmp_path / "api").mkdir()
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(text.encode())
    monkeypatch.chdir(tmp_path / "api")
    assert env_file_secrets(Repo(tmp_path)) == ((KEY,) if known else ())


def test_the_file_that_a_loader_finds_above_the_project_is_read(tmp_path, monkeypatch):
    (tree := tmp_path / ".worktrees/till").mkdir(parents=True)
    (tmp_path / ".env").write_text(f"API_KEY={KEY}")
    monkeypatch.chdir(tree)
    assert env_file_secrets(Repo(tree)) == (KEY,)


def stored(box):
    return b"".join(contents(box.roll).values()).decode(errors="replace")


@pytest.mark.slow
def test_a_recorded_command_leaks_no_value_and_its_tests_keep_their_names(box):
    box.card()
    box.write(".env", f"API_KEY={KEY}\nDB_PASSWORD=declined\nAPP_SECRET=refund\nSMTP_PASSWORD=horse-staple\n")
    box.write("tests/test_refund.py", "def test_declined(): pass\n")
    report = box.write(box.base / "made.xml", junit_xml({"test_declined": "passed"}))
    script = f"import shutil; print(*(s.split('=')[1] for s in open('.env'))); shutil.copy({str(report)!r}, 'out.xml')"
    assert box.run("record", CARD, "--junit", "out.xml", "--", sys.executable, "-c", script).code == 0
    text = stored(box)
    assert [word in text for word in (KEY, "horse-staple", "test_declined", "tests.test_refund")] == [0, 0, 1, 1]


@pytest.mark.slow
def test_a_supplied_log_loses_the_value(box):
    box.delivered(log=f"sent {KEY}\n{GREEN_LOG}")
    box.write(".env", f"API_KEY={KEY}\n")
    assert box.attest().code == 0
    assert KEY not in stored(box)


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("backend/.env", True),
        ("apps/web/config/Prod.ENV", True),
        ("backend/.env.example", False),
        ("node_modules/left/.env", False),
        ("backend/.env/lib/sample/.env", False),
    ],
)
def test_the_ignored_files_of_other_packages_are_read_too(box, monkeypatch, name, known):
    box.write(".gitignore", ".env*\n*.ENV\nnode_modules\n")
    box.write(name, f"API_KEY={KEY}\n")
    monkeypatch.chdir(box.root)
    assert env_file_secrets(Repo(box.root)) == ((KEY,) if known else ())
