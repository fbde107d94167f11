"""A shortcut for markdown-it. Specs are mostly lists of one-line items, on which its general rule is slowest."""

import re
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

# An item whose text can only be a paragraph.
_ITEM = re.compile(r"(?:(\d{1,9})([.)])|([-*+])) (?=[^\W\d_]|\[[ xX]\] |`[^`\n]|\*\*[^\s*])")
# What is sure to end a list: the text's end, a heading, or a word at the margin after a blank line.
_END = re.compile(r"\n*\Z|\n+#{1,6} |\n\n+(?:[^\W\d_]|\*\*[^\s*]|[|>`])")


def with_plain_lists(parser: MarkdownIt, *, tokens: bool = True) -> MarkdownIt:
    """Without `tokens` such lists are only passed over, for a reader that looks for other blocks."""
    parser.block.ruler.before("list", "plain_list", partial(_plain_list, tokens))
    return parser


def _plain_list(wanted: bool, state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Gives the very tokens of the general rule, and leaves to it every list that is not this simple."""
    source, begins, ends = state.src, state.bMarks, state.eMarks
    first = None if state.level else _ITEM.match(source, begins[start])
    if first is None:
        return False
    marker, items = first[2] or first[3], [first]
    while (item := _ITEM.match(source, begins[start + len(items)])) and (item[2] or item[3]) == marker:
        items.append(item)
    if not _END.match(source, ends[start + len(items) - 1]):
        return False
    state.line = after = state.skipEmptyLines(start + len(items))
    if not wanted:
        return True
    kind, tag = ("ordered_list", "ol") if first[1] else ("bullet_list", "ul")
    numbering: dict[str, str | int | float] = {"start": int(first[1])} if first[1] and int(first[1]) != 1 else {}
    tokens = state.tokens
    tokens.append(Token(f"{kind}_open", tag, 1, numbering, [start, after], markup=marker, block=True))
    for line, item in enumerate(items, start):
        lines = [line, after if item is items[-1] else line + 1]
        tokens += (
            Token("list_item_open", "li", 1, {}, lines, 1, markup=marker, info=item[1] or "", block=True),
            Token("paragraph_open", "p", 1, {}, [line, line + 1], 2, block=True, hidden=True),
            Token("inline", "", 0, {}, [line, line + 1], 3, [], source[item.end() : ends[line]].strip(), block=True),
            Token("paragraph_close", "p", -1, level=2, block=True, hidden=True),
            Token("list_item_close", "li", -1, level=1, markup=marker, block=True),
        )
    tokens.append(Token(f"{kind}_close", tag, -1, markup=marker, block=True))
    return True
