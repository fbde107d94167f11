"""The shortcut for lists must be invisible."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from proofbook.plainlists import with_plain_lists

PLAIN = [
    "- one",
    "- [x] two ",
    "- `a` b",
    "- **合计** c",
    "* star",
    "1. first",
    "7. next",
    "2) other",
    "",
    "",
    "# Title",
]
TRICKY = [
    "  wrapped",
    "  - nested",
    "lazy",
    "- ",
    "- - x",
    "- [a]: b",
    "- ```",
    "```",
    "---",
    "> q",
    "a|b",
    "-|-",
    "\t",
    " ",
]
STOCK = MarkdownIt("js-default")
QUICK = with_plain_lists(MarkdownIt("js-default"))


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PLAIN * 3 + TRICKY), max_size=8), st.sampled_from(["", "\n"]))
def test_the_tokens_are_those_of_the_general_rule(lines, ending):
    text = "\n".join(lines) + ending
    assert QUICK.parse(text) == STOCK.parse(text)


def test_a_simple_list_does_not_need_the_general_rule():
    assert (
        with_plain_lists(MarkdownIt().disable("list")).render("- a\n- b\n") == "<ul>\n<li>a</li>\n<li>b</li>\n</ul>\n"
    )
