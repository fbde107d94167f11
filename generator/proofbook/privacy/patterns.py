"""The table of what is masked. Patterns are RE2 over bytes, so none can backtrack.

Where two rules find the same text, the earlier one names it.
"""

import re

from proofbook.privacy import neighbours
from proofbook.privacy.assignments import (
    LIST_START,
    NAME_END,
    PEEK,
    QUOTE,
    SURER_NAME_END,
    TRIPLE_QUOTE,
    read_assignment,
    read_element,
)
from proofbook.privacy.fragments import CUT
from proofbook.privacy.marks import Secret
from proofbook.privacy.rules import (
    ALWAYS,
    GIVEN,
    GIVEN_COOKIES,
    NO_HEX,
    NO_NAME,
    NO_PORT,
    NO_WORD,
    OPAQUE,
    RANDOM,
    Reader,
    Rule,
    read_email,
)
from proofbook.privacy.shapes import unusual_places

NAMED = "secret"
EMAIL = "email"  # the one label that is no credential

_ALNUM, _SAFE, _B64, _HEX = "[A-Za-z0-9]", r"[\w-]", "[A-Za-z0-9+/]", "[0-9a-f]"
_LATIN = r"[\xc3-\xc5][\x80-\xbf]"
_SPACE = r"(?:[ \t]|%20)"
_TAB = r"(?:\t|\\t|&#9;)"
_COLON = r"(?:[:=]|=>|=&gt;|%3[ADad])"
_VALUE_IS = rf"""{QUOTE}?,?[ \t]*(?:\r?\n[-+ \t]*)?{QUOTE}?(?i:(?:parameter)?value){QUOTE}?[ \t]*[:=][ \t]*"""
_ITEM_BELOW = r":\r?\n[-+]?[ \t]*- "  # as a YAML cassette lists a header's values
_HEADER_IS = rf"(?:{_ITEM_BELOW}|{QUOTE}?\]?{_SPACE}*{_COLON}|{QUOTE},|{_VALUE_IS}){_SPACE}*(?:{LIST_START})?b?{QUOTE}?"
_AUTH_SCHEME = "(?i:basic|bearer|token|bot|negotiate|ntlm|api-?key|key|ssws|sharedkey)"
_AT = "(?:@|%40)"
_SCHEME = r"(?:://|%3[Aa]%2[Ff]%2[Ff])"
_IN_URL = r"""[^\x00-\x20"<>\\/]"""
_USER = r"""[^\x00-\x20"'<>\\/:?#\[\xab]"""
_UNLIKE_A_PORT = r"""(?:[^\s\d"<>\\/]|\d+[A-Za-z])"""
_UNQUOTED = r"""[^\x00-\x20"'`<\\]"""
_ARGUMENT = rf"""{QUOTE}?([^\x00-\x20"'`<\\&-]{_UNQUOTED}*)"""
_OPTIONS = r"(?:[ \t]+[^\s|;&]+)*?[ \t]+"
_PIPED_IN = rf"{QUOTE}? ?\|[^\n|;]*--password-stdin"
_IN_LIST = rf"(?:[^\n\]]*?,)?? ?{QUOTE}"
_NEXT_WORD = rf"{QUOTE}, ?{QUOTE}"
_LOGIN = rf"(?i:auth|creds|credentials?){QUOTE}? ?[:=] ?"
_USER_AND_PASSWORD = rf"[^\"'\r\n]*?{QUOTE}, ?b?{QUOTE}([^\"'\r\n]+?){QUOTE}"
_SIGNS_WITH_SECOND = r"(?i:jwt\.(?:sign|verify|encode|decode)|createHmac)\("
_FIRST_ARGUMENT = r"(?:[^\n,(){}]|\([^\n()]*\)|\{[^\n{}]*\})+, ?"
_SIGNS_WITH_FIRST = r"hmac\.(?:new|digest)\(|SignedString\(\[\]byte\(|Fernet\("
_SIGNING_KEY = rf"(?:key=)?b?{QUOTE}([^\s\"'`]+?){QUOTE}"
_COOKIE_TEXT = rf"{QUOTE}?: ?{QUOTE}([\w.%+/=:|~-]{{12,}}){QUOTE}"
_AFTER_COOKIE = rf",\s*{QUOTE}?(?:domain|httpOnly|sameSite){QUOTE}?:"
_SESSION_NAME = rf"(?i:session|(?:\b|_)sid){QUOTE},\s*"
_COOKIE = r"""[\w.%$-]+=(?:\\*"\w[^\s"\\]*\\*"|(?:[^\x00-\x20;"'`<\\&\]]|&[\w-]+=)*)"""
_OF_A_COOKIE = r"; ?(?i:path=/|domain=|expires=|max-age=|samesite=|httponly)"
_ADDRESS = rf"(?:{_ALNUM}|{_LATIN})(?:[\w.+-]|{_LATIN}|%2B)*{_AT}(?:[A-Za-z0-9-]+\.)+[A-Za-z]{{2,}}"
_NAME = rf"(?:\\[nrt])?([\w.-]*{NAME_END})"
_IS = rf"(?:{QUOTE}\]?|\*\*)?{_SPACE}*(?:[:=]|%3[ADad]|\xef\xbc\x9a)"
_FORM_FIELD_IS = rf"(?:\]|%5[Dd])(?:=|%3[Dd]|{QUOTE} ?(?::|=>|=&gt;) ?|{_VALUE_IS})"  # as in `user[password]=`
_TYPED = r": ?(?:str|string|String|&str|bytes|SecretStr) ="
_LONGEST_COOKIES = 16_384
_PASSWORD_FIELD = rf"type={QUOTE}?password"
_IN_TAG = r"(?:[ \t][^<>\n]*?)?[ \t]"  # other attributes
_BLOCK = r": *[|>][+-]?\r?\n"
_ANCHORED = r":(?: +(?:&(?:amp;)?[\w-]+|!!str))+ +"  # YAML
_PRINTED_BY_PHP = r"(?::[\w:\\]+)?\] =(?:>|&gt;) "

# A line whose value is on the next one.
OPEN_ENDED = (
    rf"(?:name{QUOTE}?: *{QUOTE}?[\w.-]*(?:{NAME_END}|(?i:cookie|authorization|session|sid)){QUOTE}?,?"
    rf"|^[-+]?[ \t]+[\w-]*(?:{NAME_END}|(?i:cookie|authorization)):"  # indented, unlike a prompt
    rf"""|{NAME_END}(?:: *[|>][+-]?|["'\])]+(?:,|\.\w+\(|=>)|["'\])]* ?(?:\|\||\?\?)"""
    rf"|(?::? \S+)? :?=(?: \\| (?:new )?\S*\(| (?:{TRIPLE_QUOTE})\\?)?))\s*$"
)


def _token(label: str, prefix: str, body: str, read: Reader = ALWAYS) -> Rule:
    return Rule(label, prefix, f"(?:{prefix}){body}", read, prefix=prefix)


def _word(label: str, prefix: str, body: str) -> Rule:
    """A token whose prefix also occurs inside words. It counts only at the start of one, or after a colour code."""
    start = r"(?:\b|_|\\[nrt]|%[0-9A-Fa-f]{2}|\[[0-9;]*[mK])"
    return Rule(label, rf"(?:{prefix})[\w-]{{2}}", f"{start}((?:{prefix}){body})", OPAQUE, raw=True, prefix=prefix)


def _led(label: str, lead: str, rest: str, read: Reader = GIVEN) -> Rule:
    return Rule(label, lead, f"(?:{lead}){rest}", read)


def _named(cue: str, pattern: str, read: Reader = read_assignment) -> Rule:
    return Rule(NAMED, cue, pattern, read)


def _beside(separator: str, read: Reader, then: str = "") -> Rule:
    return _named(SURER_NAME_END + separator + then, rf"(?:\\[nrt])?([\w.-]*{SURER_NAME_END}){separator}", read)


def _read_listed_cookie(text: str, found: re.Match[bytes], label: str) -> Secret | None:
    """A value in the list `"cookies": [`, as in a HAR file."""
    _, opening, inside = text[max(0, found.start() - _LONGEST_COOKIES) : found.start()].rpartition('ookies":')
    return OPAQUE(text, found, label) if opening and "]" not in inside else None


def _read_shortened(text: str, found: re.Match[bytes], label: str) -> Secret | None:
    """A token whose middle or end a runner left out. The groups are its prefix and what is kept on each side."""
    prefix, head, tail = (text[found.start(group) : found.end(group)] for group in (1, 2, 3))
    rule = next(rule for rule in _WHOLE if rule.prefix and re.fullmatch(rule.prefix, prefix))
    starts_words = rule.raw or rule.label == "package-token"
    is_cut_token = head.strip("xX") and tail and not starts_words
    if is_cut_token or len(unusual_places(f"{head[:PEEK]} {tail[:PEEK]}")) >= (6 if starts_words else 4):
        return Secret(found.start(1), found.end(3 if tail else 2), rule.label)
    return None


_WHOLE = (
    # Forges and CI
    _token("github-token", "gh[pousr]_", rf"{_ALNUM}{{20,}}(?:_{_ALNUM}{{8,}})*"),
    _token("github-token", "github_pat_", r"\w{20,}"),
    _token(
        "gitlab-token", "gl(?:pat|dt|rt|ptt|cbt|ft|oas|soat|imt|agent)-|GR1348941", rf"{_SAFE}{{20,}}(?:\.\w\w\.\w+)?"
    ),
    _token("atlassian-token", "ATATT3|ATCTT3|ATBB", r"[\w=-]{24,}", RANDOM),
    _token("ci-token", "CCIPAT_|bkua_|sq[apu]_", r"\w{36,}", RANDOM),
    # Clouds
    _token("aws-key", "AKIA", "[A-Z0-9]{16,}"),
    _token("aws-key", "ASIA|ABIA", r"[A-Z0-9]{16}\b"),
    _token("google-key", "AIza", f"{_SAFE}{{30,}}"),
    _token("google-key", r"ya29\.|GOCSPX-|1//0", rf"{_SAFE}[\w.-]{{19,}}{_SAFE}", RANDOM),
    Rule("azure-key", r"\dQ~", r"[\w~.]{3}\dQ~[\w~.-]{31,}", ALWAYS),
    _token(
        "cloud-token",
        r"do[opr]_v1_|hv[sbr]\.|dp\.(?:pt|st|sa)\.|sbp_|sb_secret_|nfp_|pscale_",
        r"[\w.-]{23,}\w",
        RANDOM,
    ),
    _token("cloud-token", "glsa_|glc_|sntry[su]_|tskey-|fo1_|HRKU-|PMAK-|NRAK-", r"[\w+/=-]{24,}", RANDOM),
    _word("cloud-token", "dapi|LTAI|AKID", f"{_ALNUM}{{16,}}"),
    _token("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    # Model vendors
    _token("api-key", "sk-(?:ant|proj|svcacct|admin|or)-", f"{_SAFE}{{20,}}"),
    _word("api-key", "sk-|xai-|pplx-|nvapi-|tvly-", f"{_SAFE}{{16,}}"),
    _word("api-key", "hf_|gsk_|r8_|lsv2_|pcsk_", r"\w{28,}"),
    # Chat and mail
    _token("slack-token", r"xox[abcdeoprs]-|xoxe\.xox[bp]-|xapp-\d-", r"[\w%-]{10,}", NO_WORD),
    _led("webhook", r"hooks\.slack\.com/(?:services|workflows|triggers)/", r"([\w/]{20,})"),
    _led("webhook", r"discord(?:app)?\.com/api/webhooks/", rf"(\d+/{_SAFE}{{20,}})"),
    _led("webhook", r"webhook\.office\.com/webhookb2/|/open-apis/bot/v2/hook/", r"([\w@/-]{20,})"),
    Rule("chat-token", r"\d:AA", rf"\d{{8,12}}:AA{_SAFE}{{30,}}", ALWAYS),
    Rule("chat-token", rf"\.[GXY]{_SAFE}{{5}}\.", rf"[MNO]{_SAFE}{{23,27}}\.[GXY]{_SAFE}{{5}}\.{_SAFE}{{27,}}", RANDOM),
    _token("mail-key", r"SG\.", rf"{_SAFE}{{16,}}\.{_SAFE}{{16,}}"),
    _token("mail-key", "xkeysib-", f"{_SAFE}{{32,}}"),
    _word("mail-key", "key-|SK", rf"{_HEX}{{32}}\b"),
    Rule("mail-key", rf"{_HEX}-us\d", rf"{_HEX}{{32}}-us\d\d?\b", ALWAYS),
    # Payment and shops
    _token("payment-key", "[sr]k_(?:live|test|prod)_|whsec_", rf"{_B64}{{16,}}=*", NO_WORD),
    _token("payment-key", "sq0(?:atp|csp)-|shp(?:at|ca|pa|ss)_", f"{_SAFE}{{22,}}"),
    _token("payment-key", r"access_token\$production\$", r"\w+\$\w{16,}"),
    # Packages
    _token("package-token", "npm_|rubygems_", f"{_ALNUM}{{30,}}"),
    _token("package-token", "pypi-|dckr_[op]at_", f"{_SAFE}{{24,}}", OPAQUE),
    _word("package-token", "oy2|AKCp|cio", f"{_ALNUM}{{32,}}"),
    # Other services
    _token("api-key", "lin_api_|ntn_|figd_", f"{_SAFE}{{32,}}", RANDOM),
    # Standard forms
    _token("jwt", "eyJ", rf"{_SAFE}{{8,}}=*\.(?:{_SAFE}{{2,}}=*|\.{_SAFE}+)(?:\.{_SAFE}+)*"),
    _token("private-key", "LS0tLS1CRUdJTi", rf"{_B64}{{0,16}}(?:UFJJVkFURSBL|BSSVZBVEUg|QUklWQVRFI){_B64}*=*"),
    _led(
        "authorization",
        "(?i:authorization)",
        rf"{_HEADER_IS}{_AUTH_SCHEME}{_SPACE}+([\w.~+/=:|-]*[\w=+/])",
        NO_WORD,
    ),
    _led("authorization", "(?i:authorization)", rf"{_HEADER_IS}([\w.~+/=:|-]{{11,}}[\w=])(?:$|[^\w.~+/=:|(-])", RANDOM),
    _led("authorization", f"(?i:bearer){_SPACE}", r"+([\w.~+/=|-]{11,}[\w=])", OPAQUE),
    _led("authorization", rf"response={QUOTE}", f"({_HEX}{{32,}})"),
    _led("cookie", "(?i:cookie)", rf"{_HEADER_IS}({_COOKIE}(?:; ?(?:{_COOKIE}|HttpOnly|Secure))*)", GIVEN_COOKIES),
    # Its attributes give one away where the header's name is on an earlier line.
    Rule("cookie", _OF_A_COOKIE, rf"\w=([\w.%+/=:|~-]{{12,}}){_OF_A_COOKIE}", OPAQUE),
    # As browsers' drivers list them
    _led(
        "cookie", rf"{_TAB}(?:TRUE|FALSE){_TAB}\d+{_TAB}", rf"[\w.$-]+{_TAB}([\w.%+/=:|~-]{{12,}})", OPAQUE
    ),  # curl's file
    Rule("cookie", rf'"value{_COOKIE_TEXT}', rf'"value{_COOKIE_TEXT}', _read_listed_cookie),
    Rule("cookie", _AFTER_COOKIE, f"value{_COOKIE_TEXT}{_AFTER_COOKIE}", OPAQUE),
    _led("cookie", rf"(?:\bsecure{QUOTE}?: ?(?i:true|false),\s*|{_SESSION_NAME}){QUOTE}?value", _COOKIE_TEXT, OPAQUE),
    Rule(
        "url-password",
        rf"{_SCHEME}{_USER}*(?::|%3[Aa])[^\s\"<>]*{_AT}",
        rf"""{_SCHEME}{_USER}*?(?::|%3[Aa])({_IN_URL}+|{_UNLIKE_A_PORT}[^\s"'<>\\@]*)@[\w\[$%{{]""",
        NO_PORT,
    ),
    Rule("url-password", "%3[Aa]%2[Ff]%2[Ff]", r"%3[Aa]%2[Ff]%2[Ff][\w.-]*%3[Aa]([\w.~%-]+?)%40", GIVEN),
    Rule("url-password", rf"://{_SAFE}+(?::[\w-]*)?@", rf"://({_SAFE}{{16,}})(?::[\w-]*)?@", RANDOM),
    Rule("url-password", r"@(?:tcp|unix)\(", rf"\w:({_IN_URL}+)@(?:tcp|unix)\(", GIVEN),
    # Commands that take a password under a short option
    _led(
        "password",
        "curl[ \t]",
        rf"""(?:[^\n|;]*?[ \t])?(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)[ =]?{QUOTE}?[^\s:"']*:({_UNQUOTED}+)""",
    ),
    _led("password", "curl[ \t]", rf"(?:[^\n|;]*?[ \t])?(?:-b|--cookie)[ =]{QUOTE}?({_COOKIE}(?:; ?{_COOKIE})*)"),
    _led("password", rf"[ \t]--?u(?:ser)?[ =]{QUOTE}?[\w.@-]*:", f"({_UNQUOTED}+)", NO_NAME),
    _led("password", "(?:mysql|mariadb)(?:dump|admin)? ", rf"(?:[^\n|;]*? )?-p{_ARGUMENT}"),
    _led("password", "sshpass|(?:docker|podman|az|helm registry) login|mongosh|twine", rf"{_OPTIONS}-p ?{_ARGUMENT}"),
    _led("password", "sqlcmd|bcp ", rf"{_OPTIONS}-P ?{_ARGUMENT}"),
    _led("password", "gh secret set", rf"{_OPTIONS}(?:-b|--body)[ =]{_ARGUMENT}"),
    _led("password", "(?i:ConvertTo-SecureString) ", rf"(?:-\w+ )*{QUOTE}([^\"'\r\n]+?){QUOTE}"),
    _led("password", "sqlplus |expdp |impdp ", rf"""(?:-\w+ )*{QUOTE}?[\w$#]+/([^\s"'<\\@]+)""", NO_NAME),
    Rule("password", "--password-stdin", rf"(?:echo(?: -n)?|printf(?: \S*%s\S*)?) {_ARGUMENT}{_PIPED_IN}", GIVEN),
    # The same as a list of words, which is how Python prints a command that failed
    _led("password", rf"curl{QUOTE},", rf"""{_IN_LIST}(?:-u|--user){_NEXT_WORD}[^\s:"']*:({_UNQUOTED}+)"""),
    _led("password", rf"(?:mysql|mariadb)(?:dump|admin)?{QUOTE},", rf"{_IN_LIST}-p({_UNQUOTED}+)"),
    _led("password", rf"(?:sshpass|login|mongosh){QUOTE},", rf"{_IN_LIST}-p{_NEXT_WORD}({_UNQUOTED}+)"),
    _led("password", rf"redis-cli{QUOTE},", rf"{_IN_LIST}-a{_NEXT_WORD}({_UNQUOTED}+)"),
    _led("password", r"-(?:src|dest)?(?:store|key)pass[ \t]", rf"[ \t]*{_ARGUMENT}"),
    _led("password", r":[56]43\d:[A-Za-z*][\w.-]*:[A-Za-z*][\w.-]*:", f"({_UNQUOTED}+)", NO_HEX),  # .pgpass
    _led("password", "jdbc:oracle:", r"\w+:[\w$#]+/([^\s@]+)@"),
    _led("password", rf"(?:auth=|BasicAuth|\.login)\({QUOTE}", rf"{_USER_AND_PASSWORD}\)"),
    _led(
        "password", rf"(?:{_LOGIN}|(?:Network|Password)Credentials?)\( ?b?{QUOTE}", rf"{_USER_AND_PASSWORD}\)", NO_NAME
    ),
    _led("password", rf"{_LOGIN}\[ ?{QUOTE}", rf"{_USER_AND_PASSWORD} ?\]", RANDOM),
    _led("password", "https? ", rf"(?:-\S+ )*(?:-a|--auth)[ =]{QUOTE}?[\w.@-]*:({_UNQUOTED}+)"),  # HTTPie
    _led("password", "redis-cli", rf"{_OPTIONS}-a {_ARGUMENT}"),
    _led("password", r"login[ \t]+\S+[ \t]+password[ \t]", rf"[ \t]*{_ARGUMENT}", NO_WORD),
    _led("password", "(?i:identified by|with password|encrypted password) '|PASSWORD '", r"([^'\r\n]+)'"),
    # Calls that take a key by its position
    _led(NAMED, _SIGNS_WITH_SECOND, _FIRST_ARGUMENT + _SIGNING_KEY, NO_NAME),
    _led(NAMED, _SIGNS_WITH_FIRST, _SIGNING_KEY, NO_NAME),
    _led(NAMED, "[?&;](?i:appid)=", rf"({_HEX}{{32}})\b", RANDOM),  # shorter ones and GUIDs are public ids
    # Secret by name
    _named(rf"{NAME_END}{_IS}", rf"{_NAME}(?:{_TYPED}|{_IS}(?:[=>]|&gt;)?=?(?:\*\* )?){_SPACE}*"),
    _named(rf"{NAME_END}{_FORM_FIELD_IS}", rf"(?:\[|%5[Bb]){_NAME}{_FORM_FIELD_IS}"),
    _named(rf"{NAME_END}{_BLOCK}", rf"{_NAME}{_BLOCK}[-+]?[ \t]+"),
    _named(rf"{NAME_END}{_ANCHORED}", rf"{_NAME}{_ANCHORED}"),
    _named(rf"{NAME_END}{_PRINTED_BY_PHP}", rf"\[{_NAME}{_PRINTED_BY_PHP}"),
    _named(rf"{NAME_END}{_VALUE_IS}", rf"{_NAME}{_VALUE_IS}"),
    _named(rf"--[\w-]*{NAME_END}(?:[ \t]|{QUOTE},)", rf"(--[\w-]*{NAME_END})(?:[ \t]+|{QUOTE}, ?)"),
    _named(_PASSWORD_FIELD, rf"type={QUOTE}?(password){QUOTE}?{_IN_TAG}value="),
    Rule(NAMED, _PASSWORD_FIELD, rf"""value={QUOTE}([^"'<>\\\n]+){QUOTE}{_IN_TAG}{_PASSWORD_FIELD}""", GIVEN),
    _named(r"[?&;](?:key|sig|code)=", r"[?&;](key|sig|code)="),
    _named(rf"{NAME_END}>[^\s<]", rf"<([\w:.-]*{NAME_END})>([^\r\n<]+)</", read_element),
    _beside(neighbours.TO_QUOTED, neighbours.read_quoted, neighbours.NO_KEY),
    _beside(neighbours.TO_REPLACED, neighbours.read_quoted),
    _beside(neighbours.TO_LINE_BELOW, neighbours.read_bare),
    _led(NAMED, rf"SecretString{QUOTE}: ?{QUOTE}", r"""([^\s"'\\{&<]+)"""),
    _beside(neighbours.TO_BARE, neighbours.read_bare),
    _beside(neighbours.TO_SHELL_DEFAULT, neighbours.read_declared),
    _named(r"(?:ENV|ARG|setenv|setx|set -[gxU]+)[ \t]", neighbours.DECLARATION, neighbours.read_declared),
    Rule(
        EMAIL,
        rf"[\w\x80-\xbf]{_AT}[\w.-]*\.[A-Za-z]",
        rf"(?:(?:\\u[0-9a-fA-F]{{4}}|\\[nrt]|%[0-9A-F]{{2}})[_.+-]*)?({_ADDRESS})",
        read_email,
    ),
)
_PREFIXES = "|".join(rule.prefix for rule in _WHOLE if rule.prefix)
_KEPT = r"((?:[\w+/=-]+(?:\.[\w+/=-]+)*)?)"
RULES = (*_WHOLE, Rule(NAMED, rf"[\w-]{CUT}", rf"(?:\b|\\[nrt])({_PREFIXES}){_KEPT}{CUT}{_KEPT}", _read_shortened))
