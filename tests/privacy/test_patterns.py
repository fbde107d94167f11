"""What is masked and what is left alone. Made-up secrets are joined at run time, so no file holds one."""

import base64
import json
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import pytest
import re2

from proofbook.privacy.masking import Masker
from proofbook.privacy.patterns import RULES

BODY = "q7Xr2LmV9cTb" + "4KwZ8nHd3FyP" + "6sGj1RaE5uWo"
HEX = "9f3a1c7e5b2d" + "4086a1f3c9e7" + "b5d20486"
UPPER = "Q7XR2LMV" + "4KWZ6NHD"
PASSWORD = "mauve" + "7Otter"
WORD = "marma" + "lade"

# label, prefix, secret
TOKENS = [
    *(("github-token", prefix, BODY) for prefix in ("ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_11AB_")),
    *(("gitlab-token", prefix, BODY) for prefix in ("glpat-", "glrt-", "gldt-")),
    ("atlassian-token", "ATATT3", BODY),
    ("ci-token", "CCIPAT_", BODY),
    ("github-token", "ghp_", f"{BODY[:8]}...{BODY[-13:]}"),
    ("aws-key", "AKIA", UPPER),
    ("aws-key", "ASIA", UPPER),
    *(("google-key", prefix, BODY) for prefix in ("AIza", "ya29.", "GOCSPX-")),
    ("azure-key", "abc8Q~", BODY),
    *(("cloud-token", prefix, BODY) for prefix in ("hvs.", "glsa_", "tskey-auth-", "LTAI")),
    ("cloud-token", "dop_v1_", HEX * 2),
    ("age-key", "AGE-SECRET-KEY-1", UPPER * 4),
    *(("api-key", prefix, BODY) for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "xai-", "hf_", "gsk_", "lin_api_")),
    ("api-key", "sk-", HEX),
    ("api-key", "sk-", "a" * 40),
    *(("slack-token", prefix, BODY) for prefix in ("xoxb-1234-5678-", "xoxp-", "xapp-1-")),
    ("chat-token", "123456789:AA", BODY),
    ("chat-token", f"M{BODY[:24]}.Gx1y2z.", BODY),
    ("mail-key", f"SG.{BODY[:22]}.", BODY),
    ("mail-key", "xkeysib-", HEX * 2),
    ("mail-key", "SK", HEX),
    ("mail-key", "", f"{HEX}-us12"),
    *(("payment-key", prefix, BODY) for prefix in ("sk_live_", "rk_test_", "whsec_", "sq0atp-", "shpat_")),
    ("payment-key", "access_token$production$ab12$", HEX),
    *(("package-token", prefix, BODY) for prefix in ("npm_", "pypi-AgE", "dckr_pat_", "rubygems_", "oy2")),
    ("jwt", f"eyJ{BODY[:17]}.eyJ{BODY}.", BODY),
    ("private-key", "", base64.b64encode(f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{BODY}".encode()).decode()),
    ("email", "", "kim.lee+ci@mail.till-shop.org"),
]

# `§` stands for the secret, and for the mark in what is expected.
ANY_VALUE = [
    "DB_PASSWORD=§",
    "export API_TOKEN='§' && make",
    "PGPASSWORD=§ psql",
    "SECRET_KEY_BASE=§",
    "DB_PASS_PROD=§",
    "password=§",
    "password: §",
    "  POSTGRES_PASSWORD: § # local",
    "password = §",
    "spring.datasource.password=§",
    "Server=db;Password=§;Pooling=true",
    '{"password": "§", "user": "kim"}',
    '{"clientSecret":"§"}',
    r"{\"api_key\": \"§\"}",
    "{&quot;password&quot;:&quot;§&quot;}",
    "%7B%22password%22%3A%22§%22%7D",
    "{'passphrase': '§'}",
    "config['password'] = '§'",
    "'secret' => '§',",
    'apiKey := "§"',
    'password: str = "§"',
    "connect(user='kim', password=b'§')",
    "https://example.org/in?user=kim&password=§&next=1",
    "next=%2Fin%3Fpassword%3D§%26a%3D1",
    "deploy --password § --force",
    "deploy --api-key=§",
    '["deploy", "--client-secret", "§"]',
    "<password>§</password>",
    '<property name="db.password" value="§"/>',
    '{"name": "DB_PASSWORD", "value": "§"}',
    "- name: DB_PASSWORD\n  value: §\n",
    "password: |\n  §\n",
    "**Password:** §",
    "X-Api-Key: §",
    "ENV DB_PASSWORD §",
    "${DB_PASSWORD:-§}",
    "setenv('API_KEY', '§')",
    "postgres://kim:§@db.example.org:5432/till",
    "redis://:§@cache",
    r"amqp:\/\/kim:§@queue",
    "u=redis%3A%2F%2Fkim%3A§%40cache",
    "kim:§@tcp(db:3306)/till",
    "curl -s -u kim:§ https://example.org",
    "mysql -u root -p§ till",
    "sshpass -p § ssh box",
    "docker login -u kim -p § images.example.org",
    "redis-cli -h cache -a § ping",
    "keytool -list -storepass § -v",
    "password: &pw §",
    "[password] => §",
    '{"SecretString": "§"}',
    '{"ParameterKey": "DBPassword", "ParameterValue": "§"}',
    'smtp.login("bob", "§")',
    "Command '['curl', '-sf', '-u', 'admin:§', 'localhost']' returned 7",
    "['mysql', '-h', 'db', '-p§']",
    '["docker", "login", "-p", "§"]',
    "['redis-cli', '-a', '§', 'ping']",
    '<input type="password" name="pw" value="§">',
    '<input value="§" type="password">',
    'password =\n-  null\n+  "§"',
    "sqlcmd -S db -U sa -P §",
    "gh secret set DEPLOY --body §",
    'echo "§" | docker login -u kim --password-stdin',
    "printf '%s' § | helm registry login --password-stdin charts.example.org",
    "ConvertTo-SecureString -String '§' -AsPlainText -Force",
    "db.example.org:5432:till:kim:§",
    "jdbc:oracle:thin:scott/§@db:1521:orcl",
    "get(url, auth=('admin', '§'))",
    "twine upload -u kim -p § dist/*",
    "http -a kim:§ localhost/rates",
    "CREATE USER kim IDENTIFIED BY '§';",
]
NO_WORD = [
    "jwt.sign(payload, '§')",
    "jwt.sign({ id: 1, role: 'admin' }, '§', { expiresIn: '1h' })",
    'jwt.encode(claims(user, 2), "§", algorithm="HS256")',
    'jwt.decode(text, key="§")',
    "crypto.createHmac('sha256', '§')",
    "hmac.new(b'§', body, sha256)",
    'claims.SignedString([]byte("§"))',
    "POST /login user[name]=kim&user[password]=§",
    "user%5Bname%5D=kim&user%5Bpassword%5D=§",
    "{'user[password]': '§'}",
    '<input name="user[password]" value="§">',
    'API_KEY = """§"""',
    "password = r'''§'''",
    'ACCESS_TOKEN = """\n    §\n""".strip()',
    "url = '/rates', auth = ('svc', '§')",
    "kwargs = {'auth': ('svc', '§')}",
    "creds = (b'svc', b'§')",
    'new NetworkCredential("svc", "§")',
    "token=§",
    "deploy --token=§",
    "deploy --token § now",
    "the token: § was used",
    "Password: § (temporary)",
    "login(password=§, retries=2)",
    "{password:§,user:kim}",
    "密码：§，请保存",
    "Authorization: Basic §",
    "curl -H 'authorization: bearer §' example.org",
    '{"Authorization": ["Token §"]}',
    "Authorization%3A%20Bearer%20§",
    "  --user kim:§ \\",
    "sqlplus -s scott/§@orcl",
    "machine example.org login kim password §",
]
RANDOM = [
    '{"auth": ["svc", "§"]}',
    "localhost\tFALSE\t/\tTRUE\t0\tcart\t§",
    "  api_key:\n  - §\n",
    "{'name': 'cart', 'value': '§', 'domain': 'localhost'}",
    "{'name': 'cart', 'secure': True, 'value': '§'}",
    '{"name": "connect.sid", "value": "§"}',
    "Authorization: §",
    "sent Bearer § upstream",
    "STRIPE_KEY=§",
    "SECRET_FOR_CI=§",
    "//packages.example.org/:_authToken=§",
    '"auth": "§"',
    "https://example.org/map?key=§&zoom=2",
    "https://example.org/file?X-Amz-Signature=§",
    "https://example.org/file?sv=1&sig=§",
    "https://§@example.org/till.git",
    "https://§:@example.org/till.git",
    "aws configure set aws_secret_access_key §",
    "using token § today",
    "https://hooks.slack.com/services/§",
    "https://example.webhook.office.com/webhookb2/§",
]
FORMS = [
    *((form, secret) for form in ANY_VALUE for secret in (BODY, PASSWORD, WORD)),
    *((form, secret) for form in NO_WORD for secret in (BODY, PASSWORD)),
    *((form, secret) for form in RANDOM for secret in (BODY, HEX)),
    ("https://discord.com/api/webhooks/§", f"123456/{BODY}"),
    ('Authorization: Digest username="kim", response="§"', HEX),
    ("https://example.org/weather?q=Oslo&appid=§", HEX[:32]),
    ("Cookie: §\r\nAccept: */*", f"theme=dark; sid={BODY}"),
    ('{"set-cookie": "§"}', f"sid={BODY}; Path=/; HttpOnly"),
    ("curl -b '§' example.org", f"sid={BODY}"),
    ("postgres://kim:§@db/till", "p@ss#w0rd"),
    ("postgres://kim:§@db/till", f"ab/{PASSWORD}"),
    ("DB_PASSWORD=§ next", "a&b;c(d'e$9"),
    ("DB_PASSWORD=§", "$2b$12$" + BODY),
    ("DB_PASSWORD=§", "pässwörd"),
    ("AWS_SECRET_ACCESS_KEY=§", f"/{BODY}+a/"),
    ('password = "§"', "correct horse battery staple"),
    ('{"password": "§"}', r"say \"hi\" <b> 7"),
    ('PASSWORD="§', PASSWORD),
    ("password=§", BODY * 400),
    ("password: §", "mauve.otter7"),
    ("PASS=§", PASSWORD),
    ("mysql://root:§@db", "pass"),
    ("password = '§'", "done"),
    ("/in?token=§&a=1", WORD),
    ("| password | § |", BODY),
]

ORDINARY = """
commit 3f786850e387550fdab836ed7e6dc881de23001b
sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
id=123e4567-e89b-12d3-a456-426614174000 "key": "123e4567-e89b-12d3-a456-426614174000"
cache_key=3f786850e387550fdab836ed7e6dc881de23001b
task-9f86d081884c7d659a2feaa0c55ad015 and risk-assessment-for-the-whole-quarter and sk-learn-compatible-estimators
The user resets their password by e-mail.
Password: must be 8 characters
Password: required
password: 8-20 characters
the token: expires after 15 minutes
token: 3600s
echo "$TOKEN" | docker login -u kim --password-stdin
ConvertTo-SecureString "$env:PW" -AsPlainText
gh secret set DEPLOY --body "$VALUE"
sqlplus scripts/load.sql
inet6 2001:db8:5432:ab:cd:ef01:2:3/64
密码：至少8个字符
{"password": "Password", "token": null, "secret": "must not be empty", "has_password": true}
{"password": "密码"}
token = get_token()
jwt.sign(payload, key, 'HS256') and jwt.encode(claims, self.key, "HS256") and hmac.new(key, b'body1')
https://example.org/news?appid=440 https://example.org/in?appid=123e4567-e89b-12d3-a456-426614174000
token = base64.b64encode(raw)
password = request.form["password"]
password = os.environ.get("DB_PASSWORD")
API_KEY = settings.API_KEY
self.password = value
password = new_password
const token = await fetchToken(user);
def login(user: str, password: str, token: Optional[str] = None):
password: SecretStr
Client(api_key=api_key, token=self.token, password=pw)
if password == other:
password = input("Password: ") or ask('password: ', hide=True)
print("token=" + token + "!")
Authorization: Bearer ${TOKEN}
Authorization: Bearer <token>
Authorization: required for every request
Bearer authentication is described below
TOKEN=${TOKEN} PASSWORD=$PASSWORD SECRET=$(cat file) API_KEY=<key> DB_PASSWORD=**** KEY_TOKEN=
token: ${{ secrets.GITHUB_TOKEN }}
id-token: write
password: "{{ vault_password }}"
API_KEY=your-api-key
postgres://kim:${PASSWORD}@db and postgres://kim:%s@db
PASSWORD_FILE=/run/secrets/db PWD=/srv/till TOKEN_URL=https://example.org/oauth2/token PASSWORD_MIN_LENGTH=12
max_tokens=4096 tokens_in: 900 token_count=12345678
tests/test_auth.py::test_token_refresh PASSED
tests/test_auth.py::test_password: FAILED
--- PASS: TestRefund2Times (0.00s)
pass: 12, fail: 0
auth::token::tests::refreshes_v2 ... ok
  --password TEXT  The password to use
Give --token to sign in, or --password-stdin < file
{"command": "deploy --password", "arguments": ["--password", "--verbose"]}
docker run -u 1000:1000 -p 8080:80 till
git@github.com:example/till.git ssh://deploy@example.org/till deploy@example.org:/srv/till
left-pad@1.2.3 @scope/kit@2.0.0-beta.rc logo@2x.png actions/checkout@v4 getty@tty1.service
"+\\n@pytest.fixture\\n+@app.route"
http://localhost:3000/@vite/client
https://example.org/home/page src/home/index.py GET /home/feed </root> /rooted /home/index.html
Keys start with -----BEGIN PRIVATE KEY----- and finish with -----END PRIVATE KEY----- in this format.
""".strip().splitlines()

masker = Masker()


def marked(form, text):
    return form.replace("§", f"«REDACTED:{masker.labels(text)[0][1]}»")


@pytest.mark.parametrize(("label", "prefix", "secret"), TOKENS, ids=range(len(TOKENS)))
@pytest.mark.parametrize(
    "form", ["§", "got §, then", '"§"', r"one\n§\ntwo", "<a>§</a>", "用§登录", "x\x1b[1m §\x1b[0m"]
)
def test_a_token_is_masked_wherever_it_stands(label, prefix, secret, form):
    assert masker.scan(form.replace("§", prefix + secret)) == (form.replace("§", f"«REDACTED:{label}»"), 1)


@pytest.mark.parametrize(("form", "secret"), FORMS, ids=range(len(FORMS)))
def test_a_value_is_masked_and_its_surroundings_stay(form, secret):
    text = form.replace("§", secret)
    assert masker.labels(text), text
    assert masker.scan(text) == (marked(form, text), 1)
    assert masker.scan(marked(form, text)) == (marked(form, text), 0)


def test_every_rule_has_an_example():
    examples = "\n".join([*(p + s for _, p, s in TOKENS), *(form.replace("§", s) for form, s in FORMS)]).encode()
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    assert [rule.cue for rule in RULES if not re2.search(rule.pattern.encode(), examples, options)] == []


@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_text_stays(line):
    assert masker.scan(line) == (line, 0)


@pytest.mark.parametrize(("form", "secret"), FORMS, ids=range(len(FORMS)))
def test_json_and_xml_keep_their_shape(form, secret):
    text = form.replace("§", secret)
    masked = json.loads(masker.mask(json.dumps({"out": text, "next": "kept"}, ensure_ascii=False)))
    assert masked["next"] == "kept"
    element = ElementTree.fromstring(masker.mask(f"<a b={quoteattr(text)} c='kept'>{escape(text)}<d/></a>"))
    assert (element.get("c"), len(element)) == ("kept", 1)
    if secret == BODY and "\n" not in form and "<" not in form:
        assert BODY not in masked["out"] + element.get("b") + element.text


@pytest.mark.parametrize("before", ["密", "\n", "\r_"])
def test_a_json_escape_before_an_address_stays_whole(before):
    assert json.loads(masker.mask(json.dumps(f"{before}kim@till-shop.org"))) == f"{before}«REDACTED:email»"


def test_a_masked_number_leaves_json_valid():
    assert json.loads(masker.mask('{"password": 20481024, "n": 1}')) == {"password": "«REDACTED:secret»", "n": 1}


@pytest.mark.parametrize("code", ["\x1b[1;31m", "\x1b[K", "\x1b(B", r"\u001b[31m", r"\x1b[0m", "#x1B[31m"])
@pytest.mark.parametrize("text", [f"ghp_{BODY}", f"sk-{BODY}", f"DB_PASSWORD={BODY}", f"redis://kim:{BODY}@db"])
def test_a_colour_code_anywhere_hides_no_secret_and_survives(code, text):
    for at in range(len(text) + 1):
        masked, count = masker.scan(f"see {text[:at]}{code}{text[at:]} \x1b[32mok")
        assert (masked.replace(code, "", 1), count) == (masker.mask(f"see {text} \x1b[32mok"), 1)


def test_a_colour_code_between_a_word_and_a_token_parts_them():
    assert masker.mask(f"got\x1b[31msk-{BODY}") == "got\x1b[31m«REDACTED:api-key»"


@pytest.mark.parametrize("text", [rf"ghp\_{BODY}", rf"DB\_PASSWORD\={BODY}", rf"sk\-ant\-api03\-{BODY}"])
def test_markdown_escapes_hide_no_secret(text):
    assert BODY not in masker.mask(text)


def test_utf16_hides_no_secret():
    assert BODY[:8] not in masker.mask(f"got ghp_{BODY}\n".encode("utf-16-le").decode()).replace("\0", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/home/kim/till/a.py"', 'File "~/till/a.py"'),
        ("in /Users/kim.lee.", "in ~."),
        (r"C:\Users\kim\_work", r"~\_work"),
        (r"C:\Users\Kim Lee\till", r"~\till"),
        (r'"C:\\Users\\kim\\till"', r'"~\\till"'),
        ("C:/Users/kim/till /mnt/c/Users/kim/till", "~/till ~/till"),
        ("PATH=/root/bin:/home/kim/bin", "PATH=~/bin:~/bin"),
        ("file:///home/kim/a.js", "file://~/a.js"),
        ("\x1b[36m/home/kim/a", "\x1b[36m~/a"),
        (r'"a\n/home/kim\n"', r'"a\n~\n"'),
        (r'"\/home\/kim\/a"', r'"~\/a"'),
        ("cc -I/home/kim/include\n-/home/kim\n+/home/lee", "cc -I~/include\n-~\n+~"),
        ("在/home/kim下，/home/小明/a", "在~下，~/a"),
        ("/srv/people/kim/till /srv/people/kimberly", "~/till /srv/people/kimberly"),
    ],
)
def test_a_home_folder_becomes_a_tilde_and_is_not_counted(monkeypatch, text, expected):
    monkeypatch.setenv("HOME", "/srv/people/kim")
    assert Masker().scan(text) == (expected, 0)
