"""markdown-it, set to pass no HTML, hide comments, link only to the web or the page, and load no picture."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape
from msgspec import Struct

from proofbook.model.evidence import Picture
from proofbook.plainlists import with_plain_lists
from proofbook.render.strings import Strings
from proofbook.render.urls import picture_url, safe_url

LONGEST_REFERENCE = 2000  # characters of a link that is defined once and used by name
_MARKUP = re.compile(r"[\n\\`*_<&~]|\][(\[]|\[(?![ xX]\])")
_SIMPLE_CODE = re.compile(r"(?<!`)`([^\s`](?:[^\n`]*[^\s`])?)`(?!`)")
_LINE_END = re.compile(r"[ \t]{0,80}(?:\n|$)")
_TASK = re.compile(r"\[([ xX])\]\s+")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")


class Setting(Struct, frozen=True):
    t: Strings
    pictures: Mapping[str, Picture]
    root: str = ""
    level: int = 3
    anchor: str = ""


def to_html(text: str, setting: Setting) -> str:
    return _render(_parser().parse(text), setting)


def to_inline_html(text: str, setting: Setting) -> str:
    return _render(_parser().parseInline(text), setting)


def image_sources(text: str) -> list[str]:
    children = (child for token in _parser().parse(text) for child in token.children or ())
    return list(dict.fromkeys(_source(child) for child in children if child.type == "image"))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        # `_disarm` judges links. A refused one would be printed whole, and with it a picture given as a data: URL.
        return True


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("js-default").disable(["linkify", "replacements", "smartquotes"])
    parser.block.ruler.before(
        "html_block", "comment", _block_comment, {"alt": ["paragraph", "reference", "blockquote"]}
    )
    parser.inline.ruler.before("html_inline", "comment", _inline_comment)
    parser.core.ruler.at("inline", _parse_inlines)
    return with_plain_lists(parser)


def _parse_inlines(state: StateCore) -> None:
    """As markdown-it's own rule, but most of a spec's lines hold no markup but code, and need no parse."""
    for reference in state.env.get("references", {}).values():
        # Each use repeats these, so long ones could swell a page without bound.
        reference.update(title="", href=reference["href"] if len(reference["href"]) <= LONGEST_REFERENCE else "")
    for token in state.tokens:
        if token.type == "inline":
            token.children = []
            pieces = _SIMPLE_CODE.split(token.content)
            if _MARKUP.search("\0".join(pieces[::2])):
                state.md.inline.parse(token.content, state.md, state.env, token.children)
                continue
            for place, piece in enumerate(pieces):
                kind, text = ("html_inline", f"<code>{escapeHtml(piece)}</code>") if place % 2 else ("text", piece)
                token.children.append(Token(kind, "", 0, content=text))


def _comment_end(state: StateBlock | StateInline, start: int) -> int:
    """Where the comment that opens at `start` ends; 0 if none opens there or it never closes."""
    if not state.src.startswith("<!--", start):
        return 0
    # Found once for each text, or a text of openings would be searched again from every one.
    known = state.env.setdefault("comment ends", {})
    if state.src not in known:
        known[state.src] = [found.end() for found in re.finditer("-->", state.src)]
    ends: list[int] = known[state.src]
    place = bisect_left(ends, start + len("<!-->"))
    return ends[place] if place < len(ends) else 0


def _block_comment(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    end = _comment_end(state, state.bMarks[line] + state.tShift[line])
    if not end or state.is_code_block(line):
        return False
    line = bisect_left(state.eMarks, end, line, last)
    if line == last or not _LINE_END.match(state.src, end):
        return False
    if not silent:
        state.line = line + 1
    return True


def _inline_comment(state: StateInline, silent: bool) -> bool:
    end = _comment_end(state, state.pos)
    if not 0 < end <= state.posMax:
        return False
    state.pos = end
    return True


def _render(tokens: list[Token], setting: Setting) -> str:
    slugs = _place_headings(tokens, setting)
    for index, token in enumerate(tokens):
        if token.children:
            if index >= 2 and tokens[index - 2].type == "list_item_open":
                _mark_task(tokens[index - 2], token.children, setting.t)
            _disarm(token.children, setting, slugs)
        elif token.type in ("th_open", "td_open") and token.attrs:
            token.attrs = {"class": str(token.attrs["style"]).removeprefix("text-align:")}
        elif token.type == "table_open":
            _replace(token, '<div class="scroll" tabindex="0"><table>')
        elif token.type == "table_close":
            _replace(token, "</table></div>")
        elif token.type == "fence":
            token.info = ""
    parser = _parser()
    html: Any = parser.renderer.render(tokens, parser.options, {})
    return str(html)


def _place_headings(tokens: Sequence[Token], setting: Setting) -> set[str]:
    """Fit the headings under the page's own, and name them as forges do. Returns the names."""
    places = [index for index, token in enumerate(tokens) if token.type == "heading_open"]
    depths = sorted({tokens[index].tag for index in places})
    slugs: set[str] = set()
    for index in places:
        opening, words, closing = tokens[index : index + 3]
        opening.tag = closing.tag = f"h{min(setting.level + depths.index(opening.tag), 6)}"
        slug = _NOT_IN_SLUG.sub("", words.content.lower()).replace(" ", "-")
        if setting.anchor and slug not in slugs:
            slugs.add(slug)
            opening.attrs["id"] = f"{setting.anchor}-{slug}"
    return slugs


def _mark_task(item: Token, children: list[Token], t: Strings) -> None:
    if children[0].type == "text" and (task := _TASK.match(children[0].content)):
        state = "unticked" if task[1] == " " else "ticked"
        item.attrs["class"] = "task"
        box = f'<span class="tick {state}" role="img" aria-label="{escape(t("base." + state))}"></span>'
        _replace(children[0], f"{box}{escape(children[0].content[task.end() :])}")


def _disarm(children: list[Token], setting: Setting, slugs: set[str]) -> None:
    live = True
    for child in children:
        if child.type == "image":
            _replace(child, _picture(child, setting))
        elif child.type == "link_open":
            href = str(child.attrs["href"])
            slug = unquote(href[1:]).lower()
            live = True
            if safe_url(href):
                child.attrs["rel"] = "noreferrer"
            elif href.startswith("#") and slug in slugs:
                child.attrs["href"] = f"#{setting.anchor}-{slug}"
            else:
                live = False
                _replace(child, "")
        elif child.type == "link_close" and not live:
            _replace(child, "")


def _picture(image: Token, setting: Setting) -> str:
    source = _source(image)
    name = image.content or source.rpartition("/")[2][:80]
    if picture := setting.pictures.get(source):
        tag = Markup('<img src="{}" alt="{}" width="{}" height="{}">')
        return tag.format(picture_url(picture, setting.root), name, picture.width, picture.height)
    return Markup('<span class="gap">{}</span>').format(setting.t("base.picture-not-shown", name=name))


def _source(image: Token) -> str:
    return unquote(str(image.attrs["src"]))


def _replace(token: Token, html: str) -> None:
    token.type, token.content, token.children = "html_inline", str(html), None
