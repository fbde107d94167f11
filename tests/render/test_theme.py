import json
import re
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from typing import get_args, get_type_hints

import pytest

from proofbook.checking.findings import WORDING
from proofbook.checking.reasons import REASONS
from proofbook.errors import ProofbookError
from proofbook.model.branch import EarlierState
from proofbook.model.cards import State
from proofbook.model.change import Change
from proofbook.model.evidence import ExhibitKind, Fault
from proofbook.model.pages import Attention, Standing
from proofbook.model.verdict import Proof, Requirement, Status
from proofbook.privacy.masking import Masker
from proofbook.render import filters
from proofbook.render.folders import BUILT_IN
from proofbook.render.theme import Theme

PAGE = '{% extends "base.html" %}{% block content %}\nBODY{% endblock %}'
RENDER = """
from proofbook.privacy.masking import Masker
from proofbook.render.theme import Theme
print(Theme().render("base.html", Masker().clear(0)))
"""


def themed(folder, contents, language="en"):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return Theme(language, folder)


def render(theme, page="", template="own.html"):
    return theme.render(template, Masker().clear(page))


def python(code, temporary):
    environment = {"TMPDIR": str(temporary), "LANG": "C.UTF-8"}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True).stdout


def strings(language, area):
    return json.loads((BUILT_IN / f"strings/{language}/{area}.json").read_text(encoding="utf-8"))


def placeholders(wording):
    return set(re.findall(r"\{(\w+)\}", wording if isinstance(wording, str) else wording["other"]))


def test_only_what_the_masker_passed_is_rendered():
    with pytest.raises(TypeError, match=r"Masker\.clear"):
        Theme().render("base.html", "plain")


def test_a_project_overrides_single_templates_styles_and_strings(tmp_path):
    contents = {
        "templates/own.html": PAGE.replace("BODY", "{{ page }}"),
        "templates/base.html": '{% extends "default/base.html" %}{% block brand %}Till{% endblock %}',
        "styles/custom.css": "h1 { color: teal; }",
        "strings/zh/base.json": '\ufeff{"made-with": "收银台出品 {x.__class__}"}',
    }
    html = render(themed(tmp_path, contents, "zh"), "<b>\u202e")
    for expected in ("&lt;b&gt;‹U+202E›", "Till</span>", "teal", "收银台出品 {x.__class__}", "跳到正文"):
        assert expected in html


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("templates/own.html", "\n{% if %}", "own.html:2"),
        ("templates/own.html", PAGE.replace("BODY", "{{ page.nothing }}"), "own.html:2"),
        ("templates/own.html", PAGE.replace("BODY", "{{ page.__class__.__mro__ }}"), "own.html:2"),
        ("templates/own.html", PAGE.replace("BODY", "{{ page.read_text() }}"), "own.html:2"),
        ("templates/own.html", PAGE.replace("BODY", "{{ t._folders }}"), "own.html:2"),
        ("templates/own.html", PAGE.replace("BODY", "{{ t('base.nothing') }}"), "own.html:2"),
        ("templates/own.html", PAGE.replace("BODY", "{% include '../../secret.html' %}"), "own.html:2"),
        ("templates/own.html", '{% include "own.html" %}', "own.html:1"),
        ("strings/en/base.json", '{\n"copy": }', "base.json:2"),
        ("strings/en/base.json", '{"copy": 1}', "base.json"),
        ("strings/en/base.json", '{"copy": {"one": "a"}}', "base.json"),
    ],
)
def test_a_fault_in_a_project_theme_is_one_line_that_names_its_place(tmp_path, name, text, place):
    theme = themed(tmp_path, {"templates/own.html": PAGE, name: text})
    with pytest.raises(ProofbookError, match=place) as raised:
        render(theme, tmp_path / name)
    assert raised.value.code == "THEME_INVALID"


def test_a_theme_cannot_link_to_files_outside_its_folder(tmp_path):
    theme = themed(tmp_path / "theme", {"templates/own.html": PAGE, "styles/other.css": ""})
    (tmp_path / "diary").write_text("private")
    (tmp_path / "theme/styles/custom.css").symlink_to(tmp_path / "diary")
    with pytest.raises(ProofbookError, match="outside"):
        render(theme)


def test_the_fingerprint_follows_the_language_and_the_files(tmp_path):
    prints = [Theme("en").fingerprint, Theme("zh").fingerprint]
    prints += [themed(tmp_path, {"styles/custom.css": text}).fingerprint for text in "ab"]
    assert len(set(prints)) == 4 and Theme("en").fingerprint == prints[0]


def test_the_fingerprint_needs_no_jinja(tmp_path):
    code = "import sys, proofbook.render.theme as t; t.Theme().fingerprint; print('jinja2' in sys.modules)"
    assert python(code, tmp_path).strip() == b"False"


def test_a_damaged_or_blocked_template_cache_changes_no_page(tmp_path):
    page = python(RENDER, tmp_path)
    cached = list(tmp_path.glob("*/proofbook-*.cache"))
    assert cached
    for path in cached:
        path.write_bytes(path.read_bytes()[:20])
    assert python(RENDER, tmp_path) == page
    cached[0].parent.rename(tmp_path / "moved")
    cached[0].parent.write_text("a file in the folder's place")
    assert python(RENDER, tmp_path) == page


@pytest.mark.parametrize("area", ["base", "review", "selection", "site"])
def test_chinese_has_every_english_string_with_its_placeholders(area):
    english, chinese = (
        {key: placeholders(wording) for key, wording in strings(language, area).items()} for language in ("en", "zh")
    )
    assert chinese == english


def test_every_finding_has_a_translation_with_its_facts():
    expected = {
        f"{cause}.{part}": placeholders(wording)
        for cause, (_, message, fix) in WORDING.items()
        for part, wording in (("message", message), ("fix", fix))
    }
    expected |= {f"reason.{key}": placeholders(wording) for key, wording in REASONS.items()}
    assert {key: placeholders(wording) for key, wording in strings("zh", "findings").items()} == expected


@pytest.mark.parametrize(
    ("prefix", "values"),
    [
        ("review.verdict", Standing),
        ("review.earlier", EarlierState),
        ("review.status", Status),
        ("review.state", State),
        ("review.fault", Fault),
        ("review.exhibit", ExhibitKind),
        ("review.result", get_type_hints(Proof)["result"]),
        ("review.origin", get_type_hints(Proof)["origin"]),
        ("review.requirement", get_type_hints(Requirement)["state"]),
        ("review.history", get_type_hints(Change)["unknown"]),
        ("site.attention", Attention),
    ],
)
def test_every_value_of_a_record_has_its_word(prefix, values):
    assert all(Theme().strings(f"{prefix}.{value}") for value in get_args(values) if value)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("time", datetime(2025, 5, 6, 1, 2, tzinfo=timezone(timedelta(hours=8))), "2025-05-05 17:02 UTC"),
        ("time", datetime(2025, 5, 6, 1, 2), "2025-05-06 01:02 local time"),
        ("time", 0, "1970-01-01 00:00 UTC"),
        ("time", 10**30, "unknown"),
        ("duration", 0.0001, "<1 ms"),
        ("duration", 1.26, "1.3 s"),
        ("duration", 59.99, "1 min 0 s"),
        ("duration", 7260, "2 h 1 min"),
        ("duration", float("nan"), "unknown"),
        ("size", 1536, "1.5 KB"),
        ("size", None, "unknown"),
        ("safe_url", " HTTPS://example.invalid/a ", "HTTPS://example.invalid/a"),
        ("safe_url", "java\nscript:alert(1)//https://a", ""),
        ("shell", ["sh", "-c", "echo 'a'", "it's $HOME"], """sh -c "echo 'a'" 'it'"'"'s $HOME'"""),
        ("safe_url", "//example.invalid", ""),
    ],
)
def test_a_filter_gives(name, value, expected):
    shown = filters.filters(Theme().strings)[name](value)
    assert re.sub(r"</?time[^>]*>", "", shown).replace("\xa0", " ") == expected
