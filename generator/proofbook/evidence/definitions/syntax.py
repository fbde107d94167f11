"""A file's syntax tree in kinds that all languages share, less comments, docstrings, declared types and layout."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from hashlib import blake2b
from importlib import import_module
from typing import TYPE_CHECKING

from proofbook.evidence.definitions.languages import Language

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

FUNCTIONS = ("function", "lambda")
_LAYOUT = frozenset(
    {*",;()[]{}.@#\n", "::", "=>", "->", "${", "do", "end", "function", "async", "await", "const", "let", "var", "val"}
    | {"public", "private", "protected", "static", "final", "export", "range"}
)
# Tokens that say no more than the kind of their parent does.
_IMPLIED = {"pair": ":=", "call": "!", "parameters": "|:", "block": "=", "function": ":", "lambda": ":", "with": ":"}
_TYPE_FIELDS = ("type", "returns", "return_type", "result")
_TYPED = ("declare", "parameters", "block", "loop", *FUNCTIONS)
_QUOTED = r"(?s)([A-Za-z@$]*)#*(\"\"\"|'''|[\"'`])(.*)\2#*"
_SELF = ("self", "this", "cls")


class Syntax:
    """A node. Its children are made when they are first asked for, so finding a test does not pay for its body."""

    __slots__ = ("_children", "_parts", "field", "kind", "language", "node", "parent", "text")

    def __init__(self, kind: str, node: "Node", language: Language, parent: "Syntax | None", field: str = "") -> None:
        self.kind, self.node, self.language, self.parent, self.field = kind, node, language, parent, field
        self.text = ""
        self._children: list[Syntax] | None = None
        self._parts: list[Syntax] = []

    @property
    def children(self) -> list["Syntax"]:
        if self._children is None:
            self.adopt(_arranged(self, list(_converted_children(self.node, self))))
        return self._children or []

    @property
    def parts(self) -> list["Syntax"]:
        """The children that are no keywords or operators."""
        return self._parts if self.children else []

    @property
    def start(self) -> int:
        return self.node.start_byte

    @property
    def end(self) -> int:
        return self.node.end_byte

    @property
    def source(self) -> str:
        return (self.node.text or b"").decode(errors="replace")

    @property
    def is_statement(self) -> bool:
        outer = self.parent
        if outer and outer.kind == "await":
            return outer.is_statement
        return outer is not None and outer.kind in ("block", "file", "lambda") and self.kind != "parameters"

    def adopt(self, children: list["Syntax"], text: str = "") -> "Syntax":
        self._children, self.text = children, text
        self._parts = [child for child in children if child.kind != "token"]
        for child in children:
            child.parent = self
        return self

    def child(self, *kinds: str) -> "Syntax | None":
        return next((child for child in self.children if child.kind in kinds), None)

    def at(self, *fields: str) -> "Syntax | None":
        return next((child for child in self.children if child.field in fields), None)

    def holds(self, other: "Syntax") -> bool:
        return self.start <= other.start and other.end <= self.end

    def ancestors(self) -> Iterator["Syntax"]:
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent

    def walk(self, enter: Callable[["Syntax"], bool] = lambda _: True) -> Iterator["Syntax"]:
        """Itself and all below it in the order of the source, but for what is inside a node that `enter` declines."""
        stack = [self]
        while stack:
            yield (syntax := stack.pop())
            if syntax is self or enter(syntax):
                stack += reversed(syntax.children)


def parse(source: bytes, language: Language) -> Syntax:
    # How a grammar recovers from an error can depend on the blank lines at the end.
    source = source.replace(b"\r\n", b"\n").rstrip() + b"\n"
    return Syntax("file", _parser(language.grammar).parse(source).root_node, language, None)


def digest(trees: Iterable[Syntax]) -> str:
    nodes = [(each.kind, each.text, len(each.children)) for tree in trees for each in tree.walk()]
    return blake2b(repr(nodes).encode(), digest_size=12).hexdigest()


def dotted(syntax: Syntax) -> str:
    """The names along a chain of calls: `expect.not.toBe` for `expect(a).not.toBe(b)`."""
    names = []
    while parts := syntax.parts:
        if syntax.kind in ("member", "infix") and len(parts) > 1:
            last = parts[1 if syntax.kind == "infix" else -1]
            names.append(last.text or next((part.text for part in last.parts), ""))
        syntax = parts[0]
    return ".".join([syntax.text if syntax.kind == "name" else "", *reversed(names)])


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def arguments(call: Syntax) -> list[Syntax]:
    given = call.child("arguments")
    return given.parts if given else []


def marks(syntax: Syntax) -> list[Syntax]:
    """Its decorators, annotations or attributes."""
    return [child for child in syntax.children if child.kind == "mark"]


def name_of(syntax: Syntax) -> str:
    name = syntax.at("name")
    return dotted(name).strip("`") if name else ""


@cache
def _parser(grammar: str) -> "Parser":
    import tree_sitter

    module, _, function = grammar.partition(".")
    return tree_sitter.Parser(tree_sitter.Language(getattr(import_module(module), function)()))


def _converted_children(node: "Node", parent: Syntax) -> Iterator[Syntax]:
    for n, child in enumerate(node.children):
        yield from _converted(child, node.field_name_for_child(n) or "", parent)


def _converted(node: "Node", field: str, parent: Syntax) -> list[Syntax]:
    while node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_children[0]
    language, name = parent.language, node.type
    if not node.is_named:
        if name in _LAYOUT or name in _IMPLIED.get(parent.kind, ""):
            return []
        return [Syntax("token", node, language, parent, field).adopt([], name)]
    kind = language.kind_of.get(name, name)
    if kind == "drop" or name.endswith("comment") or (field in _TYPE_FIELDS and parent.kind in _TYPED):
        return []
    if kind == "splice" or (kind == "block" == parent.kind and parent.node.named_child_count == 1):
        inner = list(_converted_children(node, parent))
        if name == "expression_statement" and [each.kind for each in inner] == ["string"]:
            return []
        if name in ("as_expression", "satisfies_expression", "non_null_expression"):
            del inner[1:]
        for each in inner:
            each.field = field or each.field
        return inner
    syntax = Syntax(kind, node, language, parent, field)
    if kind == "string":
        return [_string(syntax)]
    if kind == "tokens":
        return [_token_tree(syntax)]
    if kind == "member" and (owner := node.child(0)) and (owner.text or b"").decode(errors="replace") in _SELF:
        syntax.kind = "name"
        return [syntax.adopt([], "".join(syntax.source.split()))]
    if kind in ("name", "number", "symbol", "prose") or not node.child_count:
        syntax.adopt([], _leaf_text(kind, syntax.source))
        return [syntax] if syntax.text else []
    return [syntax]


def _leaf_text(kind: str, text: str) -> str:
    if kind == "number":
        text = text.lower().replace("_", "")
        return repr(float(text)).removesuffix(".0") if re.fullmatch(r"\d*\.\d*(?:e[-+]?\d+)?", text) else text
    return " ".join(text.split()) if kind == "prose" else text.strip(":") if kind == "symbol" else text


def _string(syntax: Syntax) -> Syntax:
    """A string whatever its quotes. One with values in it is a `template`: its text has a NUL for each child."""
    node = syntax.node
    pieces = node.named_children if node.type == "concatenated_string" else [node]
    text, values = "", []
    for piece in (piece for piece in pieces if not piece.is_extra):
        source = piece.text or b""
        holes = [each for each in piece.named_children if each.type.endswith(("interpolation", "substitution"))]
        for hole in reversed(holes):
            source = source[: hole.start_byte - piece.start_byte] + b"\0" + source[hole.end_byte - piece.start_byte :]
        values += [value for hole in holes for value in _converted_children(hole, syntax)]
        spelt = source.decode(errors="replace")
        quoted = re.fullmatch(_QUOTED, spelt)
        prefix, content = (quoted[1].lower(), quoted[3]) if quoted else ("", spelt)
        if "r" in prefix or piece.type.startswith(("raw", "verbatim")):
            content = content.replace("\\", "\\\\")
        text += re.sub(r"""(\\\\)|\\(["'`])""", r"\1\2", content) if "\\" in content else content
        if "b" in prefix:
            syntax.kind = "bytes"
    if values:
        syntax.kind = "template"
    return syntax.adopt(values, text)


def _token_tree(syntax: Syntax) -> Syntax:
    """Rust's grammar leaves a macro's arguments as tokens. Commas part them."""
    items: list[list[Syntax]] = [[]]
    for token in syntax.node.children[1:-1]:
        if token.type == ",":
            items.append([])
        elif token.type in (".", "::", ";"):
            items[-1].append(Syntax("token", token, syntax.language, syntax).adopt([], token.type))
        else:
            found = _converted(token, "", syntax)
            if found and items[-1] and items[-1][-1].text in (".", "::"):
                found[0].field = "property"
            items[-1] += found
    is_outermost = syntax.parent is not None and syntax.parent.kind in ("call", "mark")
    syntax.kind = "arguments" if is_outermost else "list" if syntax.source[0] == "[" else "tuple"
    joined = (Syntax("tokens", syntax.node, syntax.language, syntax).adopt(item) for item in items if item)
    return syntax.adopt([each.children[0] if len(each.children) == 1 else each for each in joined])


def _arranged(parent: Syntax, children: list[Syntax]) -> list[Syntax]:
    """Gives one form to what grammars, or formatters, write in several."""
    kind = parent.kind

    def wrapped(kind: str, inner: list[Syntax]) -> Syntax:
        return Syntax(kind, parent.node, parent.language, parent).adopt(inner)

    if kind == "call":
        callee = [child for child in children if child.field in ("object", "receiver", "name", "method")]
        if len(callee) == 2:
            children = [wrapped("member", callee), *(child for child in children if child not in callee)]
    elif kind == "member" and children:
        children[-1].field = "property"
    elif kind == "pair" and children and parent.node.type != "keyed_element":
        key = children[0]
        is_literal = key.kind != "name" or parent.language.grammar != "tree_sitter_python.language"
        if key.field == "key" and is_literal and key.kind in ("name", "symbol"):
            key.kind = "string"
    elif kind == "lambda":
        children = [wrapped("parameters", [child]) if child.field == "parameter" else child for child in children]
    elif kind in ("block", "file"):
        return _with_marks_inside(children)
    return children


def _with_marks_inside(statements: list[Syntax]) -> list[Syntax]:
    """Python and Rust write marks before the definition, where other languages have them in it."""
    arranged, waiting = [], []
    for statement in statements:
        outer = statement.node.parent if statement.kind == "mark" else None
        if outer and outer.type != "inner_attribute_item":
            waiting.append(statement)
        else:
            arranged.append(statement.adopt([*waiting, *statement.children], statement.text) if waiting else statement)
            waiting = []
    return arranged
