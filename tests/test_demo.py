import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from harness import Sandbox, contents, holds_picture, read_report
from proofbook.demo import play as demo

PROJECT = Path(__file__).parents[1]
VERDICTS = {
    "US-CART-001": "pass",
    "US-CART-002": "pass",
    "FIX-CART-003": "pass",
    "US-PAY-001": "refused",
    "US-PAY-002": "refused",
    "US-PAY-003": "pass",
}


def verdicts(result):
    return {page["card"]: page["verdict"] for page in result["pages"]}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("demo"))
    (box.base / "home/.gitconfig").unlink()
    answer = box.ask("demo", box.base / "茶 shop")
    assert (answer.code, answer.err) == (0, "")
    box.root = box.base / "茶 shop"
    return box, answer.json


@pytest.fixture
def shop(made):
    return made[0]


@pytest.fixture
def pages(made):
    return {page["card"]: Path(page["page"]).read_text(encoding="utf-8") for page in made[1]["pages"]}


def test_the_demo_judges_each_card_with_no_git_identity_and_no_forge(made, shop):
    assert verdicts(made[1]) == VERDICTS
    assert all(Path(page).is_file() for page in (made[1]["site"], *made[1]["traces"]))
    assert len(made[1]["traces"]) == 2
    assert shop.asked == []
    assert shop.git("status", "--porcelain") == ""


def test_the_branch_dropped_a_criterion_and_broke_an_earlier_card_and_main_is_as_before(made, shop):
    page = Path(made[1]["branch"]["page"]).read_text(encoding="utf-8")
    lead = page.partition('id="cards"')[0]
    assert all(words in lead for words in ("seven days is emptied", "test_a_thirteenth_tin_is_refused", "US-CART-001"))
    assert shop.git("branch", "--show-current") == "main"
    assert "Regressed" not in Path(made[1]["site"]).with_name("cards").joinpath("US-CART-001.html").read_text()


def test_an_audit_finds_only_the_two_faults_that_the_story_holds(shop):
    found = {(finding["card"], finding["rule"]) for finding in shop.ask("audit").json["findings"]}
    assert found == {
        ("US-PAY-001", "evidence-failed"),
        ("US-PAY-002", "no-evidence"),
        ("US-PAY-002", "evidence-unusable"),
    }


def test_the_pages_show_pictures_by_the_waiver_chinese_and_the_agents_log(pages):
    assert holds_picture(pages["US-CART-002"].encode())
    assert "waiver" in pages["US-CART-002"]
    assert 'lang="zh' in pages["US-PAY-003"]
    assert "茉莉龙珠 1 罐" in pages["US-PAY-003"]
    assert "I will reproduce the failure first." in pages["FIX-CART-003"]


def test_one_card_was_refused_before_it_passed_and_one_is_approved(shop):
    assert [run["verdict"] for run in shop.ask("runs", "list", "FIX-CART-003").json["runs"]] == ["pass", "refused"]
    assert shop.run("runs", "wait", "US-CART-001").code == 0


def test_the_cycles_show_a_split_a_failed_review_a_low_dimension_and_a_fall(shop):
    running = shop.ask("cycle", "--activity").json
    assert running["classification"] == "active"
    assert running["splitSuggestion"] and running["greenUncommitted"] and running["queuedFollowups"]
    assert "unparseable" in [role.get("cause") for role in shop.ask("cycle", "102", "--roles").json["roles"]]
    assert [each["dimension"] for each in shop.ask("cycle", "108", "--score").json["candidates"]] == ["efficiency"]
    assert shop.run("scorecard").code == 1


def test_the_stored_results_are_those_of_the_shops_tests_today(shop, tmp_path):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"--junitxml={tmp_path / 'junit.xml'}"]
    subprocess.run(command, cwd=shop.root, capture_output=True, env={**shop.env, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    today = {(case.name, case.outcome) for case in read_report((tmp_path / "junit.xml").read_bytes())}
    reports = (PROJECT / "sample-run/supplied").glob("*/evidence/junit.xml")
    stored = {(case.name, case.outcome) for report in reports for case in read_report(report.read_bytes())}
    assert len(stored) == 11
    assert stored <= today


@pytest.mark.slow
def test_the_users_git_settings_and_roll_variables_do_not_reach_the_demo(box):
    box.write(box.base / "home/.gitconfig", "[commit]\ngpgsign = true\n")
    box.write(box.base / "home/.config/git/ignore", "*.py\n")
    box.env |= {"GIT_DIR": str(box.root / ".git"), "ROLL_PROJECT_RUNTIME_DIR": str(box.roll / "loop")}
    before = contents(box.root)
    assert verdicts(box.ask("demo", box.base / "shop").json) == VERDICTS
    assert contents(box.root) == before


def test_a_folder_that_is_not_empty_is_refused_and_left_alone(box):
    before = contents(box.root)
    assert box.ask("demo", box.root).error == "FOLDER_NOT_EMPTY"
    assert contents(box.root) == before


def test_without_git_the_demo_says_so_and_makes_nothing(box):
    box.env["PATH"] = str(box.bin)
    assert box.ask("demo", box.base / "shop").error == "GIT_NOT_FOUND"
    assert not (box.base / "shop").exists()


def test_an_interrupted_demo_leaves_its_folder_empty(tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(demo, "attest", interrupt)
    with pytest.raises(KeyboardInterrupt):
        demo.make_demo(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_the_demo_runs_from_an_installed_wheel(box):
    source, home = box.base / "source", box.base / "venv"
    leftovers = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in ("generator", "themes", "sample-run"):
        shutil.copytree(PROJECT / name, source / name, ignore=leftovers)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", box.base, source], check=True)
    shutil.rmtree(source)
    venv.create(home, symlinks=os.name != "nt")
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": home}))
    subprocess.run([*pip, "--python", home, "install", *box.base.glob("*.whl")], check=True)

    done = subprocess.run([scripts / "proofbook", "demo"], cwd=box.base, env=box.env, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert {line.split()[0]: line.split()[1] for line in done.stdout.splitlines() if "-review" in line} == VERDICTS
    assert (box.base / "proofbook-demo/.roll/site/index.html").is_file()
    assert not list((box.base / "proofbook-demo").rglob("*.pyc"))
