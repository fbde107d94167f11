"""A secret that the environment holds is found with no name beside it, wherever people's text is kept."""

import base64
import shutil

import pytest

from harness import CARD, GREEN_LOG, PUBLIC, cite, exposed, junit_xml
from proofbook.privacy.masking import Masker, secret_values

KEY, OTHER = "Dp82mZx01LkVb73Nw1Aq", "Tt04wHf23TsD95Ve3Iy"


@pytest.fixture
def knowing(box):
    box.commit("Ignore settings", {".gitignore": ".env\n"})
    box.write(".env", f"SECRET_KEY={KEY}\n")
    box.delivered()
    return box


@pytest.mark.slow
def test_a_scratch_file_does_not_carry_it_into_the_record_or_the_page(knowing):
    knowing.git("switch", "--quiet", "-c", CARD)
    scratch = knowing.write("try.py", f"print(sign('{KEY}'))\n")
    page = knowing.attest().page
    scratch.unlink()
    assert "print(sign(" in page
    assert KEY not in page
    assert not exposed(knowing, KEY)


@pytest.mark.slow
def test_a_note_and_files_beside_the_spec_do_not_carry_it_into_git(knowing):
    knowing.write(knowing.folder() / "evidence/smoke.log", f"signing with {KEY}\n{GREEN_LOG}")
    report = junit_xml({"test_a": "pass"}).replace("</testsuite>", f"<system-out>{KEY}</system-out></testsuite>")
    knowing.write(knowing.folder() / "evidence/smoke.xml", report)
    knowing.claim([cite("evidence/smoke.log")], [cite("evidence/smoke.xml")])
    assert knowing.attest().code == 0
    assert knowing.run("approve", CARD, "--note", f"tried {KEY}").code == 0
    assert not exposed(knowing, KEY)


@pytest.mark.slow
def test_a_file_stays_held_back_when_the_environment_no_longer_has_its_secret(knowing):
    knowing.spec(after=f"\n## Notes\n\nCall the sandbox as {KEY}\n")
    notes = knowing.write(knowing.folder() / "notes.md", f"Use {KEY}.\n")
    knowing.attest()
    knowing.write(".env", f"SECRET_KEY={OTHER}\n")
    shutil.rmtree(knowing.roll / ".cache")
    knowing.attest()
    knowing.build()
    assert not exposed(knowing, KEY)
    knowing.run("share", CARD, "-o", page := knowing.base / "a.html")
    assert KEY not in page.read_text()
    assert not any(KEY.encode() in path.read_bytes() for path in knowing.root.glob(".git/proofbook/*/*.json"))
    knowing.git("add", "--force", notes)
    assert knowing.run("guard").code == 1
    knowing.git("reset", "--quiet")
    notes.write_text("Use the sandbox's key.\n")
    knowing.attest()
    assert any(str(path).endswith("notes.md") for path in knowing.stageable())


@pytest.mark.slow
def test_the_guard_refuses_it(knowing):
    knowing.git("add", knowing.write(knowing.folder() / "notes.md", f"Use {KEY}.\n"))
    assert knowing.run("guard").code == 1


@pytest.mark.slow
def test_a_held_spec_outlives_its_work_tree(box):
    box.commit_all("Start the backlog")
    main, other = box.root, box.base / "other"
    box.git("worktree", "add", "--quiet", "-b", "other", other)
    box.root, box.roll = other, other / ".roll"
    box.card(criteria=[f'It signs with secret_key="{KEY}"'])
    assert ".git/proofbook/held" in box.run("attest", CARD).err
    box.commit_all("Plan")
    box.root = main
    box.git("worktree", "remove", other)
    assert "It signs with" in (main / ".git/proofbook/held" / CARD / "spec.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("form", ["html", "md"])
def test_sharing_in_one_work_tree_does_not_uncover_anothers_page(box, form):
    box.forge(PUBLIC)
    box.delivered(screenshot=True)
    box.attest()
    box.commit_all("Deliver")
    box.git("worktree", "add", "--quiet", "-b", "other", box.base / "other")
    assert box.run("share", CARD, "--with-images", "-o", "review").code == 0
    assert box.run("share", CARD, "--format", form, "-o", "review", cwd=box.base / "other").code == 0
    assert "review" not in box.stageable()


@pytest.mark.parametrize(
    "text",
    [
        f"{{'secret_keys': [b'{OTHER}', b'{KEY}']}}",
        f"SECRET_KEY_FALLBACKS={OTHER},{KEY}",
        f'SECRET_KEY_FALLBACKS = ["{OTHER}", "{KEY}"]',
        f'password = (\n    "{KEY}"\n)\nold_password = "{OTHER}"',
    ],
)
def test_each_key_of_a_list_or_a_wrapped_line_is_masked(text):
    masked = Masker().mask(text)
    assert KEY not in masked
    assert OTHER not in masked


@pytest.mark.parametrize("printed", [r'"p\u00e4ssW0rd-9Xk2mQ"', r"b'p\xc3\xa4ssW0rd-9Xk2mQ'"])
def test_a_value_is_found_with_its_accents_escaped(printed):
    assert "ssW0rd" not in Masker(values=secret_values({"DB_PASSWORD": "pässW0rd-9Xk2mQ"})).mask(printed)


@pytest.mark.parametrize(
    "environment",
    [
        {"AUTH_HEADER": f"Bearer {KEY}"},
        {"DB_SETTINGS": f'{{"user": "app", "password": "{KEY}"}}'},
        {"DB": f"Server=db;Password={KEY};Port=1"},
    ],
)
def test_a_secret_within_a_value_is_known_by_itself(environment):
    assert KEY not in Masker(values=secret_values(environment)).mask(f"assert '{KEY}' == ''")


@pytest.mark.parametrize("user", ["al", "bob", "kate"])
def test_a_password_is_found_in_basic_authentication(user):
    sent = base64.b64encode(f"{user}:{KEY}".encode()).decode()
    assert sent[12:20] not in Masker(values=[KEY]).mask(f"assert '{sent}' == ''")
