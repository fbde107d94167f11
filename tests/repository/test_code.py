"""What makes evidence stale, and what does not."""

import shutil

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import CARD
from proofbook.checking import paths
from proofbook.checking.folding import ENTRY_BYTES, fold, holder
from proofbook.model.change import CodeState

EDIT = "echo X=1 >> src/cart.py"
COMMIT = "git add -A; git commit -qm Keep"
SUBMODULE = (
    "git init -q ../lib; echo A=1 > ../lib/a.py; git -C ../lib add -A; git -C ../lib commit -qm One; "
    f'git submodule -q add "$PWD/../lib" lib; {COMMIT}'
)
HIDING_FILTER = (
    f"git config filter.strip.clean 'sed /^DEBUG/d'; echo '*.py filter=strip' > .gitattributes; {COMMIT}; "
    "echo DEBUG=0 >> src/cart.py; git add -A"
)
SCRIPT = "echo '#!/bin/sh' > add"
CONFLICT = (
    f"git switch -qc other; echo A > till.py; {COMMIT}; git switch -q main; echo B > till.py; {COMMIT}; "
    "git merge other || true"
)
MANY = "mkdir -p {0}; for n in $(seq 300); do echo $n > {0}/file$n.{1}; done"
NAMES = [f"{folder}{name}" for folder in ("", "a/", "a/b/", "a/b/c/", "b/", "z/") for name in "defghijklmz"]
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.mark.parametrize(
    ("setup", "change", "named"),
    [
        ("true", "chmod -x check.sh", "check.sh"),
        ("true", f"chmod +x src/cart.py; {COMMIT}", "src/cart.py"),
        ("git config core.fileMode false", "chmod -x check.sh", "check.sh"),
        ("echo > new.sh", "chmod +x new.sh", "new.sh"),
        ("true", "echo no > prompts/system.md", "prompts/system.md"),
        ("true", "echo > docs/conf.py", "docs/conf.py"),
        (f"echo 1 > docs/api.json; {COMMIT}", "echo 2 > docs/api.json", "docs/api.json"),
        ("true", f"echo 1 > docs/api.yaml; {COMMIT}", "docs/api.yaml"),
        (SCRIPT, "echo true >> add", "add"),
        (f"echo 1 > docs/index.html; {COMMIT}", "echo 2 > docs/index.html", "docs/index.html"),
        (f"echo 1 > docs/page.liquid; {COMMIT}", "git rm -q docs/page.liquid", "docs/page.liquid"),
        ("true", f"echo 1 > docs/requirements.txt; {COMMIT}", "docs/requirements.txt"),
        (SCRIPT, "rm add", "add"),
        ("true", "echo true > add; chmod +x add", "add"),
        ("true", "echo > src/test-results/view.py", "src/test-results/view.py"),
        ("true", "echo '<testsuite></testsuite>' > tests/fixtures/report.xml", "tests/fixtures/report.xml"),
        ("true", "echo /src/ >> .gitignore", ".gitignore"),
        ("true", "mkdir src/cart; echo > src/cart/__init__.py", "src/cart/__init__.py"),
        ("true", "echo > src/test-results/Main.HS", "src/test-results/Main.HS"),
        ("git config status.showUntrackedFiles no", "echo > conftest.py", "conftest.py"),
        ("git config core.untrackedCache true; git status", "echo > src/new.zig", "src/new.zig"),
        ("git config core.ignoreCase true", "echo > src/Cart.py", "src/Cart.py"),
        ("echo > new.py", "rm new.py", "new.py"),
        ("echo 1 > rates.csv", f"echo 2 > rates.csv; {COMMIT}", "rates.csv"),
        ("true", "echo 2 > rates.csv; git add rates.csv", "rates.csv"),
        ("git update-index --assume-unchanged src/cart.py", EDIT, "src/cart.py"),
        ("git update-index --assume-unchanged src/cart.py", "rm src/cart.py", "src/cart.py"),
        (f"git update-index --assume-unchanged src/cart.py; {EDIT}", EDIT, "src/cart.py"),
        ("git update-index --skip-worktree src/cart.py", EDIT, "src/cart.py"),
        ("git update-index --skip-worktree src/cart.py", "rm src/cart.py", "src/cart.py"),
        (f"git config core.ignoreStat true; {EDIT}; {COMMIT}", EDIT, "src/cart.py"),
        ("git sparse-checkout set docs", "mkdir src; echo > src/cart.py", "src/cart.py"),
        ("true", "ln -sfn docs current", "current"),
        (f"ln -s ../docs/guide.md prompts/guide.md; {COMMIT}", "echo > docs/guide.md", "docs/guide.md"),
        (f"ln -s ../docs prompts/more; {COMMIT}", "echo > docs/guide.md", "docs/guide.md"),
        ("true", "rm till.py; mkdir till.py; echo > till.py/a.py", "till.py"),
        ("true", "echo > \"$(printf 'a\\377\\n.py')\"", "a\\xff\n.py"),
        (CONFLICT, "echo C > till.py", "till.py"),
        ("true", "rm current; printf src > current", "current"),
        ("true", "mv prompts ../prompts; ln -s ../prompts prompts", "prompts/system.md"),
        ("true", "rm check.sh; mkfifo check.sh", "check.sh"),
        (HIDING_FILTER, "sed -i s/DEBUG=0/DEBUG=1/ src/cart.py; git add -A", "src/cart.py"),
        (HIDING_FILTER, "sed -i /DEBUG/d src/cart.py; git add -A", "src/cart.py"),
        (f"{SUBMODULE}; git config submodule.lib.ignore dirty", "echo > lib/a.py", "lib"),
        (f"{SUBMODULE}; git config diff.ignoreSubmodules all", "echo > lib/new.py", "lib"),
        (f"{SUBMODULE}; git config submodule.lib.ignore all", "git -C lib commit -q --allow-empty -m Two", "lib"),
        (f"{SUBMODULE}; git -C lib update-index --assume-unchanged a.py", "echo > lib/a.py", "lib"),
        (f"{SUBMODULE}; echo > lib/a.py", "git -C lib checkout a.py", "lib"),
        ("git init -q vendored; echo > vendored/a.py", "echo B > vendored/a.py", "vendored"),
        (MANY.format("made", "py"), "echo > made/file7.py", "made/"),
        (MANY.format("src", "csv"), EDIT, "src/cart.py"),
        (MANY.format("data", "csv"), f"echo > data/file7.csv; {COMMIT}", "data/file7.csv"),
    ],
)
def test_a_change_of_code_is_seen_and_named(checkout, setup, change, named):
    checkout.sh(setup)
    checkout.record()
    assert checkout.changed() == []
    checkout.sh(change)
    assert named in checkout.changed()


@pytest.mark.parametrize(
    ("setup", "change"),
    [
        ("true", f"echo more | tee -a README.md CHANGELOG.md docs/guide.md docs/a.svg src/README.md; {COMMIT}"),
        ("true", "echo | tee notes.txt review.html r.xml; mkdir ignored; echo > ignored/a.py"),
        (
            "true",
            "mkdir -p node_modules/a coverage/lcov-report; echo | tee node_modules/a/a.js coverage/lcov-report/a.js",
        ),
        ("true", f"mkdir __pycache__; echo | tee __pycache__/a.pyc .coverage .DS_Store; {COMMIT}"),
        ("true", f'echo \'<meta name="generator" content="proofbook">\' > review.html; {COMMIT}'),
        ("true", 'mkdir out; echo > out/a.js; echo \'{"files": {"a.js": ""}}\' > out/.proofbook-manifest.json'),
        ("true", "git worktree add -q inside"),
        ("true", "echo > docs/draft.json; echo words > notes; printf 'ELF\\0' > app; chmod +x app; mkfifo pipe"),
        (f"{SCRIPT}; echo 1 > docs/api.json", COMMIT),
        (f"ln -sf docs/guide.md README.md; {COMMIT}", "echo > docs/guide.md"),
        (f"{CONFLICT}; echo C > till.py", COMMIT),
        ("true", "touch src/cart.py; git update-index --assume-unchanged src/cart.py check.sh current"),
        ("true", "git sparse-checkout set docs"),
        ("true", "git sparse-checkout set --sparse-index docs"),
        (f"{EDIT}; echo > new.sh; chmod +x new.sh; ln -s a b.py; rm check.sh; echo 1 > rates.csv", COMMIT),
        ("git config core.autocrlf true; printf 'A\\r\\n' > new.py", COMMIT),
        (f"printf 'A\\r\\n' > old.py; {COMMIT}; git config core.autocrlf true; printf 'B\\r\\n' > old.py", COMMIT),
        ("git config core.safecrlf true; git config core.autocrlf true; echo A > new.py", "true"),
        ("git config core.fileMode false; chmod -x check.sh", "git commit -q --allow-empty -m Nothing"),
        (f"{HIDING_FILTER}; {EDIT}", COMMIT),
        (f"{SUBMODULE}; echo > lib/a.py", f"git -C lib commit -qam Two; {COMMIT}"),
        (SUBMODULE, "echo | tee lib/out.log lib/README.md"),
        (SUBMODULE, "git submodule -q deinit lib"),
        (MANY.format("made", "py") + "; " + MANY.format("made", "csv"), COMMIT),
        (MANY.format("data", "csv"), "echo > data/file7.csv; rm data/file8.csv"),
        (MANY.format(".", "py"), COMMIT),
    ],
)
def test_honest_work_stays_fresh(checkout, setup, change):
    checkout.sh(setup)
    checkout.record()
    checkout.sh(change)
    assert checkout.changed() == []


@pytest.mark.parametrize("commit_is_known", [True, False])
def test_a_state_of_format_2_is_compared_without_data_in_docs_and_scripts(checkout, commit_is_known):
    checkout.sh(f"echo 1 > docs/api.json; {COMMIT}; echo 2 > docs/api.json; {SCRIPT}")
    taken = checkout.tree().code(documents_count=False, by_products=(), is_former=True).now
    assert (taken.edits, list(taken.extras)) == ({}, ["add"])
    state = msgspec.structs.replace(taken, format=2, commit=taken.commit if commit_is_known else "1" * 40)
    checkout.sh("echo 3 > docs/api.json; echo true >> add")
    assert checkout.changed(state) == []
    checkout.sh(EDIT)
    assert checkout.changed(state)


def test_a_script_that_a_command_writes_may_go_but_not_be_edited(checkout):
    checkout.record(SCRIPT)
    assert checkout.changed() == []
    checkout.sh("echo true >> add")
    assert checkout.changed() == ["add"]
    checkout.sh("rm add")
    assert checkout.changed() == []


@pytest.mark.parametrize(
    "options",
    [
        "-c core.autocrlf=true",
        "-c core.symlinks=false",
        "--depth=1",
        "--sparse",
        "--filter=blob:none",
        "--filter=tree:0",
    ],
)
@pytest.mark.parametrize("work", [HIDING_FILTER, MANY.format("made", "py")], ids=["filtered", "many"])
def test_a_clone_has_the_same_code_until_it_is_edited(checkout, options, work):
    checkout.sh(f"{work}; {EDIT}; echo 1 > rates.csv; echo > new.sh; chmod +x new.sh")
    checkout.record("echo '<testsuite/>' > r.xml", ["r.xml"])
    checkout.sh(COMMIT)
    checkout.move_to_clone(*options.split())
    assert checkout.changed() == []
    checkout.sh("echo B=1 >> till.py")
    assert checkout.changed() != []


def test_a_file_system_without_modes_has_the_modes_that_git_stores(checkout):
    checkout.record()
    checkout.move_to_clone("-c", "core.fileMode=false")
    checkout.sh("chmod -R 777 .")  # as such a file system shows every file
    assert checkout.changed() == []
    checkout.sh("git update-index --chmod=-x check.sh")
    assert checkout.changed() == ["check.sh"]


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_a_file_in_git_lfs_is_known_by_its_content(checkout):
    checkout.sh("git lfs install; git lfs track '*.bin'; echo 1 > model.bin")
    checkout.record()
    checkout.sh(COMMIT)
    assert checkout.changed() == []
    checkout.sh("echo 2 > model.bin")
    assert checkout.changed() == ["model.bin"]


def test_source_that_a_later_command_generates_outdates_nothing_until_it_is_edited(checkout):
    first = checkout.record()
    checkout.record("echo A > src/generated.py; " + MANY.format("dist", "js"))
    assert checkout.changed(first) == checkout.changed() == []
    checkout.sh("echo B > src/generated.py")
    assert checkout.changed() == ["src/generated.py"]
    checkout.sh("git clean -qfd")
    assert checkout.changed(first) == checkout.changed() == []


def test_new_source_that_the_command_reformats_stays_code(checkout):
    checkout.sh("echo A > new.py")
    checkout.record("echo B > new.py")
    assert (checkout.changed(), checkout.surprising) == (["new.py"], ["new.py"])
    checkout.record("echo C > new.py")
    assert checkout.changed() == []
    checkout.sh("echo D > new.py")
    assert checkout.changed() == ["new.py"]


def test_a_committed_report_that_each_command_rewrites_outdates_none_of_them(checkout):
    first = checkout.record("echo '<testsuite name=\"1\"/>' > r.xml", ["r.xml"])
    checkout.sh(COMMIT)
    checkout.record("echo '<testsuite name=\"2\"/>' > r.xml", ["r.xml"])
    assert checkout.changed(first) == checkout.changed() == []


def test_a_state_stays_small_however_many_files_differ(checkout):
    for folder in range(30):
        for number in range(20):
            checkout.box.write(f"src/part{folder}/module{number}.py", f"A = {number}\n")
    state = checkout.record(MANY.format("out/shots", "png") + "; " + MANY.format("tests", "log"))
    assert len(msgspec.json.format(msgspec.json.encode(state))) < 4500
    assert "out/" in state.by_products and checkout.changed() == []


def test_a_secret_in_a_files_name_is_not_stored_and_hides_no_change(checkout):
    checkout.sh(f"echo | tee src/{TOKEN}.py src/{TOKEN[:-1]}6.py")
    state = checkout.record(f"echo > src/{TOKEN}.log")
    assert TOKEN[:20] not in repr(state) and checkout.changed() == []
    checkout.sh(f"echo A > src/{TOKEN}.py")
    assert checkout.changed() == ["src/"]


def test_a_bare_commit_is_compared_by_what_git_stores(checkout):
    checkout.sh(HIDING_FILTER)
    state = CodeState(checkout.repo().head)
    assert checkout.changed(state) == []
    checkout.sh("chmod -x check.sh")
    assert checkout.changed(state) == ["check.sh"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_the_diff_shows_an_edit_that_git_was_told_to_overlook(checkout, flag):
    checkout.sh(f"git update-index {flag} src/cart.py till.py; {EDIT}; touch -d 2001-01-01 check.sh")
    index_before = (checkout.repo().git_dir / "index").read_bytes()
    assert [(file.path, file.added) for file in checkout.uncommitted()] == [("src/cart.py", 1)]
    assert (checkout.repo().git_dir / "index").read_bytes() == index_before


def test_git_is_not_asked_about_our_folders_in_a_subfolder_either(checkout):
    checkout.sh(
        f"mkdir -p 'a[p]p/docs'; git mv .roll 'a[p]p'; {COMMIT}; echo | tee -a 'a[p]p/.roll/backlog.md' till.py"
    )
    checkout.box.root /= "a[p]p"
    checkout.sh("echo | tee .roll/new.py docs/guide.md")
    assert list(checkout.code().edits) == ["till.py"]
    assert [file.path for file in checkout.uncommitted()] == ["till.py"]
    assert not any(".roll" in path for path in checkout.tree().worktree.committed(checkout.repo().head))


@pytest.mark.parametrize(
    "path",
    ["README", "README.zh-CN.md", "LICENSE-MIT", "Changelog.rst", "doc/a/b.png", "lib/CHANGELOG.md", "AGENTS.md"],
)
def test_prose_is_known_by_its_place(path):
    assert paths.is_prose(path) and paths.is_prose(f"app/{path}", "app/")


@pytest.mark.parametrize(
    "path",
    ["system.md", "prompts/security.md", "tests/data/README.md", "license.py", "news.js", "src/docs/a.md", "docs/a.py"],
)
def test_what_only_looks_like_prose_is_code(path):
    assert not paths.is_prose(path)


@given(st.sets(st.sampled_from(NAMES), max_size=80), st.integers(100, 3000))
def test_folding_covers_each_path_once_within_its_room(names, room):
    named, folders = fold(names, room, lambda name: "z" not in name)
    assert all((name in named) != bool(holder(name, folders)) for name in names)
    assert sum(len(name) + ENTRY_BYTES for name in named | folders) <= room
    assert named <= names and not any("z" in name for name in named)


@pytest.mark.parametrize("committed", [False, True])
def test_a_shared_page_and_a_built_site_in_the_tree_are_no_code(box, committed):
    box.card()
    box.record("--ac", 1, "--ac", 2)
    box.attest()
    assert box.run("share", CARD, "-o", "review.html").code == 0
    assert list(box.build("--out", "public").rglob("*.js"))
    if committed:
        box.commit_all("Publish")
    box.record("--ac", 1, script="print('again')")
    assert box.attest().code == 0
    box.write("public/mine.js", "")
    box.record("--ac", 1, script="print('again')")
    assert box.attest().statuses[1] == "stale"
