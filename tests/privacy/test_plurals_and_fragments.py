"""Secrets under plural names, and secrets that a runner has shortened."""

import random
import string
import sys

import pytest

from harness import CARD, contents
from proofbook.privacy.masking import Masker, secret_values

ONE, TWO = "Zq8vx1Lm" + "7fAb93kd", "Hn4Tc6Wp" + "2sYe58uB"
LONG = "Kp3Wd9Rt5Yh2" + "Bn8Vc4Xz6Qa1Se7U" + "j0Mi3Ol5Gf7Hd"
URL = f"https://hooks.example.com/services/{LONG}"
PHRASE = "correct horse " + "battery staple"
MARK = "«REDACTED:env-value»"


@pytest.mark.parametrize(
    "form",
    [
        *("API_KEYS=§", "passwords = '§'", "SECRETS=§", "TOKENS=§,¶", "tokens: §, ¶", "apiKeys: '§ ¶'", "--tokens §"),
        *("TOKENS=kim:§,lee:¶", "API_KEY_LIST=§;¶", "secrets = ['§', '¶']", "access_tokens: [§, ¶]", "SIGNING_KEYS=§"),
        *('{"api_keys": [\n  "§",\n  "¶"\n], "n": 1}', "api_keys:\n  - §\n  - ¶\nport: 1", 'tokens = ("id", "¶")'),
    ],
)
def test_values_under_a_plural_name_are_masked_also_line_by_line(form):
    text, masker = form.replace("§", ONE).replace("¶", TWO) + "\n", Masker()
    masked, stream = masker.mask(text), masker.stream()
    assert ONE not in masked
    assert TWO not in masked
    assert masker.mask(masked) == masked
    assert b"".join([*map(stream.feed, text.encode().splitlines(keepends=True)), stream.finish()]).decode() == masked


@pytest.mark.parametrize(
    "text",
    [
        *("max_tokens=4096", "tokens: 1234", "input_tokens=123456789", "keys: id, name", "MAX_TOKENS=128000"),
        *("MAX_TOKENS=unlimited", "tokens: 1,234,567", "tokens: 12.5k/200k", "secrets: inherit", "passwords: 3"),
        *("tokens = tokenize(text)", "tokens = ['hello', 'identifier']", "secrets:\n  - db_password", "API_KEYS=$KEYS"),
        *("sort_keys=True", "SECRETS_DIR=/run/secrets", '{"input_tokens":12,"model":"gpt4o2024"}', "ghp_...", "sk-..."),
        *("ghp_xxxx...xxxx", "npm_install...done", "SKIPPED...", "key-value...pairs", "hf_hub_download... ok"),
    ],
)
def test_counts_names_and_placeholders_stay(text):
    assert Masker().mask(text) == text


def test_each_item_of_a_plural_variable_is_known():
    environ = {"API_KEYS": f"{ONE},{TWO}", "MAX_TOKENS": "12800000", "SORT_KEYS": "created,updated"}
    assert set(secret_values(environ)) == {ONE, TWO, f"{ONE},{TWO}"}


@pytest.mark.parametrize(
    ("value", "printed", "masked"),
    [
        (LONG, f"'{LONG[:12]}...{LONG[-13:]}'", f"'{MARK}'"),
        (LONG, f"'{LONG[:5]}[33 chars]{LONG[-3:]}'", f"'{MARK}'"),
        (LONG, f"assert '{LONG[:6]}…", f"assert '{MARK}…"),
        (LONG, f"a {LONG[:20]} b {LONG[-10:]} c", f"a {MARK} b {MARK} c"),
        (LONG, f"'Bearer K...{LONG[-6:]}'", f"'Bearer K...{MARK}'"),
        (PHRASE, f"'{PHRASE[:12]}...{PHRASE[-13:]}'", f"'{MARK}'"),
        (URL, f"POST {URL[:-20]}", f"POST {MARK}"),
    ],
)
def test_the_start_and_end_of_a_known_value_are_masked(value, printed, masked):
    assert Masker(values=[value]).mask(printed) == masked


def test_words_and_hosts_that_a_known_value_starts_or_ends_with_stay():
    text = "correct horse... and a battery staple; https://hooks.example.com/services/... production-database- 00000000"
    assert Masker(values=[URL, PHRASE, f"production-database-{ONE}", f"{ONE}0000000000"]).mask(text) == text


@pytest.mark.parametrize("letters", [string.ascii_letters + string.digits, string.ascii_lowercase, "0123456789abcdef"])
def test_no_generated_value_gets_past_in_pytests_short_form(letters):
    chance = random.Random(7)
    for value in ("".join(chance.choices(letters, k=40)) for _ in range(50)):
        assert Masker(values=[value]).mask(f"'{value[:12]}...{value[-13:]}'") == f"'{MARK}'"


@pytest.mark.parametrize(
    ("prefix", "kept", "label"),
    [
        ("ghp_", "abc...xyz", "github-token"),
        ("ghp_", f"{LONG[:24]}...{LONG[-13:]}", "github-token"),
        ("sk-", f"{LONG[:9]}…{LONG[-13:]}", "api-key"),
        ("github_pat_", f"...{LONG[-13:]}", "github-token"),
        ("AKIA", "Q7X2[9 chars]L9V", "aws-key"),
    ],
)
def test_a_shortened_token_is_known_by_its_prefix(prefix, kept, label):
    assert Masker().mask(f"'{prefix}{kept}' == 1") == f"'«REDACTED:{label}»' == 1"


@pytest.mark.slow
def test_record_keeps_no_piece_of_what_pytest_prints(box):
    box.card(["A refund returns the full amount"])
    test = (
        "import os\ndef test_it():\n    print(os.environ['API_KEYS'])\n    assert os.environ['MY_TOKEN'] == 'x' * 40\n"
    )
    box.write("test_it.py", test)
    box.env.update(MY_TOKEN=LONG, API_KEYS=ONE)
    box.run("record", CARD, "--junit", "r.xml", "--", sys.executable, "-m", "pytest", "--junitxml", "r.xml")
    stored = b"".join(contents(box.folder()).values()).decode()
    assert f"assert '{MARK}' ==" in stored
    assert [piece for piece in (ONE, LONG[:6], LONG[-6:]) if piece in stored] == []


@pytest.mark.parametrize(
    ("text", "piece"),
    [
        ("E         - $mQ9#vL@db2/app\n", "9#vL"),
        ("'postgresql:/...Q9#vL@db1/app'", "9#vL"),
        ("E         - K4$mQ9#vL@localhost/app\n", "Q9#vL"),
        ('message="Skipping 38 identical leading characters&#10;  + K4$mQ9#vL@db/app&#10;"', "Q9#vL"),
        ("E         + postgresql://db1/app?user=kim:xK4$mQ9#v\nE    ?", "K4$mQ"),
    ],
)
def test_a_password_that_pytests_diff_cuts_with_no_mark_is_masked(text, piece):
    assert piece not in Masker(values=["xK4$mQ9#vL"]).mask(text)
