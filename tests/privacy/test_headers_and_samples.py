"""Headers as programs print them, and made-up secrets as people write them in specs."""

import pytest

from harness import CARD, PUBLIC, TOKEN, holds_picture, png
from proofbook.privacy.masking import Masker

KEY = "Tr4eWq7yUi1oPz3xLm58"


@pytest.mark.parametrize(
    "text",
    [
        f"'set-cookie': [ 'session={KEY}; Path=/; HttpOnly' ]",
        f"'set-cookie': [\n    'theme=dark',\n    'connect.sid=s%3A{KEY}; Path=/; HttpOnly'\n  ]",
        f'http.Header{{"X-Api-Key":[]string{{"{KEY}"}}}}',
        f'http.Header{{"Cookie":[]string{{"sid={KEY}"}}}}',
        f'http.Header{{"Authorization":[]string{{"Basic {KEY}"}}}}',
        rf'"Output":"http.Header{{\"X-Auth-Token\":[]string{{\"{KEY}\"}}}}"',
        f'map[string]interface {{}}{{"password":[]interface {{}}{{"{KEY}"}}}}',
    ],
)
def test_a_header_whose_value_is_a_list_is_masked(text):
    assert KEY not in Masker().mask(text)


SAMPLES = [
    'Signer(secret_key="secret-key")',
    "api_key=my_test_token",
    "http://foo:bar@localhost:3000",
    "https://user:pass@shop.org",
    "postgres://kim:horse@localhost/shop",
    "--token abc123",
    "--password hunter2",
    'token: "positional"',
]


@pytest.mark.parametrize("text", SAMPLES)
def test_a_made_up_value_is_no_credential(text):
    assert not Masker().holds_secret(text)


@pytest.mark.parametrize(
    "text", ['secret_key="blue-horse"', f"http://foo:{KEY}@localhost", "https://kim:horse@localhost.shop.org"]
)
def test_any_other_value_is_one(text):
    assert Masker().holds_secret(text)


@pytest.mark.slow
def test_the_guard_lets_a_spec_with_made_up_values_through(box):
    box.card(criteria=[*SAMPLES, "Password: mandatory"])
    box.git("add", "-A")
    assert box.run("guard").code == 0


@pytest.mark.slow
def test_withheld_files_outlive_their_work_tree(box):
    box.forge(PUBLIC)
    box.commit_all("Start the backlog")
    main, other = box.root, box.base / "other"
    box.git("worktree", "add", "--quiet", "-b", CARD, other)
    box.root, box.roll = other, other / ".roll"
    box.delivered(screenshot=True)
    box.supply("evidence/bench.txt", bench := "1 ms\n" * 5000)
    assert box.attest().code == 0
    box.commit_all("Deliver")
    box.root, box.roll = main, main / ".roll"
    box.git("merge", "--quiet", CARD)
    box.git("worktree", "remove", other)
    assert [path.read_text() for path in main.glob(".git/proofbook/withheld/**/bench.txt")] == [bench]
    assert box.run("share", CARD, "--with-images", "-o", box.base / "page.html").code == 0
    assert holds_picture((box.base / "page.html").read_bytes())


@pytest.mark.slow
def test_each_work_trees_withheld_files_are_kept_though_they_share_their_names(box):
    box.forge(PUBLIC)
    box.card()
    box.commit_all("Start the backlog")
    main, colours = box.root, ("red", "green", "blue")
    for colour in colours:
        if colour != "red":
            box.git("worktree", "add", "--quiet", "-b", colour, other := box.base / colour)
            box.root, box.roll = other, other / ".roll"
        box.write(box.folder() / "mock.png", png(colour))
        box.write(box.folder() / "notes.md", f"{colour} {TOKEN}")
        assert "notes.md holds a secret" in box.attest().err
    assert {path.read_bytes() for path in main.glob(".git/proofbook/withheld/**/mock*.png")} == set(map(png, colours))
    assert {path.read_text().split()[0] for path in main.glob(".git/proofbook/held/*/notes*.md")} == set(colours)
