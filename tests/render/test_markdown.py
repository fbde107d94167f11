import base64
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from harness import holds_picture, png
from proofbook import markdown_blocks
from proofbook.model.evidence import Picture
from proofbook.render import markdown
from proofbook.render.theme import Theme

WORDS = Theme().strings
TAGS = {"p", "a", "em", "strong", "s", "code", "pre", "ul", "ol", "li", "blockquote", "hr", "br", "span", "div"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "h3", "h4", "h5", "h6"}
PIECES = [
    *"ab1 \n\t`*_[]()<>&!#|-+.:~\\\"'=\xa0　图",
    *("<!--", "-->", "<script>", "](", "![", "javascript:x", "https://example.invalid", "[ ] ", "```", "\n\n", "|-:|"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=24).map("".join)


def shown(text, **options):
    return str(markdown.blocks(WORDS, text, **options))


class Harmless(HTMLParser):
    def handle_starttag(self, tag, attrs):
        assert tag in TAGS
        for name, value in attrs:
            assert name in ("href", "rel", "class", "role", "aria-label", "tabindex", "start", "title", "id")
            assert name != "href" or value.startswith(("https://", "#"))


@settings(max_examples=400)
@given(texts)
def test_no_text_yields_a_foreign_tag_attribute_or_address(text):
    Harmless().feed(shown(text, anchor="spec"))


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*"ab1 `_.-)#>+|!]\xa0图", "`a`", "`a b`"]), max_size=10).map("".join))
def test_the_shortcuts_for_plain_lines_agree_with_the_parser(text):
    expected = MarkdownIt("js-default").render(text.rstrip()).strip()
    if expected.startswith("<p>"):
        assert shown(text).strip() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <b>bold</b>", "a &lt;b&gt;bold&lt;/b&gt;"),
        ("one <!-- two --> three", "one  three"),
        ("<!-- one\ntwo --> three", "<p>three</p>"),
        ("`<!-- kept -->`", "<code>&lt;!-- kept --&gt;</code>"),
        ("<!-- never closed", "&lt;!-- never closed"),
        ("[docs](https://example.invalid/a)", '<a href="https://example.invalid/a" rel="noreferrer">docs</a>'),
        ("see [the plan](../plan.md).", "see the plan."),
        ("see [x](//example.invalid) [y](javascript:alert(1)) [z](#nowhere).", "see x y z."),
        ("![logo](https://example.invalid/a.png)", '<span class="gap">Picture not shown: logo</span>'),
        ("- [x] done", '<span class="tick ticked" role="img" aria-label="ticked"></span>done'),
        ("| a |\n|--:|\n| 1 |", '<td class="right">1</td>'),
    ],
)
def test_markdown_is_shown_as(text, expected):
    assert expected in shown(text)


BLOCKS = [
    "- a",
    "1. b",
    "  - c",
    "    d",
    "\te",
    "> f",
    "# g",
    "---",
    "- ***",
    "> ==",
    "h",
    "",
    "",
    "|i|",
    "|-|",
    "[j]: k",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*BLOCKS, "~~~\nl\n~~~"]), max_size=8).map("\n".join))
def test_switching_off_idle_rules_changes_no_block(text):
    def shape(tokens):
        return [(token.type, token.map, token.content) for token in tokens]

    assert shape(markdown_blocks.parse(text).tokens) == shape(MarkdownIt("js-default").parse(text + "\n"))


LINES = ["- a", "1. b #1", "100. c", "  - c", "     - d", "> f", "# g", "  ## h", "> # i", "j", "", "", "", "    k"]
LINES += ["      `l`", "    m #2", "-     n", "-", "```", "  ```", "- ```", "<!--", "-->", "---", "| o |", "|-|", "\tp"]


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(LINES), max_size=12).map("\n".join))
def test_an_outline_has_every_heading_row_rule_comment_and_piece_of_code_of_the_whole_parse(text):
    def marked(parsed):
        kinds = ("heading_open", "fence", "code_block", "html_block", "tr_open", "hr")
        return [(token.type, token.map, token.tag) for token in parsed.tokens if token.type in kinds]

    assert marked(markdown_blocks.outline(text)) == marked(markdown_blocks.parse(text))


def test_a_fence_that_is_never_closed_hides_nothing_on_the_page_either():
    assert "<li>one</li>" in shown("```sh\nls\n\n- one")


def test_a_comment_over_several_paragraphs_is_hidden():
    assert shown("before\n<!--\n\n- hidden\n\n-->\nafter") == "<p>before</p>\n<p>after</p>\n"


def test_headings_fit_under_the_page_and_can_be_linked_to():
    html = shown("## Goal\n#### 验收 Notes\n[up](#验收-notes)", anchor="spec")
    assert '<h3 id="spec-goal">' in html and '<h4 id="spec-验收-notes">' in html and 'href="#spec-验收-notes"' in html


def test_the_sources_that_are_listed_are_the_keys_by_which_pictures_are_found():
    text = "![a](<shots/购物 车.png>) ![b][ref]\n\n`![no](code.png)`\n\n[ref]: b%20c.png"
    sources = markdown.picture_sources(text)
    assert sources == ["shots/购物 车.png", "b c.png"]
    pictures = dict.fromkeys(sources, Picture("image/png", 4, 3, href="pictures/1.png"))
    assert shown(text, pictures=pictures, root="../").count('<img src="../pictures/1.png"') == 2


@pytest.mark.parametrize("form", ["![a]({})", '<img src="{}">', "```\n{}\n```", "see {}"])
def test_a_picture_in_base64_does_not_reach_the_page_as_text(form):
    assert not holds_picture(shown(form.format(f"data:image/png;base64,{base64.b64encode(png()).decode()}")).encode())


def test_a_long_link_used_by_name_does_not_swell_the_page():
    text = "[a] " * 2000 + f"\n\n[a]: https://example.invalid/{'x' * 50_000}"
    assert len(shown(text)) < len(text)
