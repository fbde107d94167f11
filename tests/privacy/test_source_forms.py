"""Secrets as source code, configuration and other tools' dumps write them."""

import sys

import pytest

from harness import CARD, contents
from proofbook.privacy.masking import Masker

masker = Masker()
MARK = "«REDACTED:secret»"
KEY, WORD = "Zq1x8L" + "m2Kp9w", "marma" + "lade"

# `§` stands for the secret. These give the value to the name, so even a word is masked.
GIVEN = [
    'var jwtSecret = []byte("§")',
    'password := []byte("§")',
    'Password: aws.String("§"),',
    'SECRET_KEY = b"§"',
    'api_key: str = SecretStr("§")',
    "const secret = Buffer.from('§', 'utf8');",
    'const secret = new TextEncoder().encode("§");',
    'password: Some(String::from("§")),',
    'byte[] secret = "§".getBytes();',
    'var secret = Encoding.UTF8.GetBytes("§");',
    'public string ApiKey { get; set; } = "§";',
    'public string Password { get; private set; } = "§";',
    'const clientSecret =\n  "§";\n',
    '+const clientSecret: string =\r\n+  "§";\r\n',
    'API_KEY = \\\n    "§"\n',
    "    [password] => §\n",
    "    [password:User:private] => §\n",
    '  ["password"]=>\n  string(9) "§"\n',
    "password: &db_pw §\n",
    '<input type="password" name="pw" value="§">',
    "<input type=password required value='§'/>",
    '<input value="§" class="wide" type="password">',
    '"<input type=\\"password\\" class=\\"wide\\" value=\\"§\\">"',
    'password: &pw !!str "§"\n',
]
BESIDE = [
    "  password:\n    §\n",
    "      X-Api-Key:\n      - §\n",
    'variable "db_password" { default = "§" }',
    '<input name="api_key" type="hidden" class="wide" value="§">',
    'var apiKey []byte = []byte("§")',
    'secret := mustDecode([]byte("§"))',
    'let token = Secret::new(String::from("§"));',
    'secret = Buffer.from(\n  "§",\n);\n',
    '  clientSecret:\n    "§",\n',
]


@pytest.mark.parametrize(("form", "value"), [(f, KEY) for f in GIVEN + BESIDE] + [(f, WORD) for f in GIVEN])
def test_the_value_is_masked_and_nothing_else_also_in_a_stream(form, value):
    text, masked = form.replace("§", value), form.replace("§", MARK)
    assert (masker.mask(text), masker.mask(masked)) == (masked, masked)
    stream = masker.stream()
    assert b"".join([*(stream.feed(bytes([byte])) for byte in text.encode()), stream.finish()]).decode() == masked


def test_both_sides_of_a_replaced_string_are_masked():
    form = ' const clientSecret =\n-  "§";\n+  "§";\n'
    assert masker.mask(form.replace("§", KEY)) == form.replace("§", MARK)


@pytest.mark.parametrize("option", ["-storepass", "-keypass", "-deststorepass"])
def test_a_keystores_password_is_masked(option):
    assert masker.mask(f"keytool -list {option} {WORD} -v") == f"keytool -list {option} «REDACTED:password» -v"


@pytest.mark.parametrize(
    "text",
    [
        "secret := []byte(value)",
        'secret := []byte(os.Getenv("JWT_SECRET"))',
        'secret := viper.GetString("jwt.secret")',
        'password = str(input("Password: "))',
        'token = make_token(load("github"))',
        "public string ApiKey { get; set; } = string.Empty;",
        'if given == password:\n    "matches"\n',
        'secret:\n  "name1x9Zq": 3\n',
        "    [password] => \n    [secret] => Array\n",
        "password: &rules {length: 8}",
        "fn f(token: &mut Lexer, password: &str) {",
        "keytool -storepass:env STORE_PASS -keypass $KEY_PASS",
    ],
)
def test_code_that_holds_no_secret_stays(text):
    assert masker.mask(text) == text


@pytest.mark.slow
def test_a_password_that_pytest_escapes_in_an_id_is_masked_whole(box):
    box.card()
    box.write(".env", f"APP_PASSWORD=Yy8xä{KEY}\n")
    value = "open('.env', encoding='utf-8').read().strip().split('=')[1]"
    box.write("test_m.py", f"import pytest\n@pytest.mark.parametrize('v', [{value}])\ndef test_ac1(v): assert v\n")
    answer = box.run("record", CARD, "--", sys.executable, "-m", "pytest", "-v")
    assert "test_ac1[«REDACTED:env-value»]" in answer.out
    assert b"Yy8x" not in b"".join(contents(box.roll).values())
