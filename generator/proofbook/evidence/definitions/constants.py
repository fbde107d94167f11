"""Whether a test's body works on constants alone. Only what is listed here does; all else may reach the code."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from proofbook.evidence.definitions.bindings import Bindings, is_variable, root_name, sides
from proofbook.evidence.definitions.languages import KOTLIN, PYTHON, RUBY
from proofbook.evidence.definitions.statements import only_fails
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, dotted

if TYPE_CHECKING:
    from tree_sitter import Node

TRUE = ("True", "true")
_LITERALS = (
    r"string|bytes|number|symbol|true|false|none|nil|null|undefined|ellipsis|unit_expression"
    r"|(?:boolean|null|char|character|rune)_literal"
)
_LITERAL_NAMES = ("true", "false", "null", "Unit")  # Kotlin's grammar reads these as names
_HOLDERS = (
    r"list|tuple|pair|template|tokens|arguments|exit|await|else|else_clause|return_statement"
    r"|(?:prefix_)?(?:unary|binary|boolean|comparison|not)(?:_operator|_expression)?"
)
_CONDITIONS = r"(?:if|unless)(?:_statement|_expression|_modifier)?"
_IDLE = (
    r"print(?:ln)?|e?println|puts|pass|done|Ok|runTest|runBlocking|console\.(?:log|info|debug|warn|error)"
    r"|t\.(?:Logf?|Helper|Parallel|Run|test|pass|end|plan)|fmt\.Print\w*|System\.(?:out|err)\.print\w*"
    r"|Console\.Write\w*|Assert\.Pass|Task\.CompletedTask|Promise\.resolve"
)
# The assertions that libraries have are spelt with these words. One such as `assertParses` may call the code.
_STARTS = frozenset({"assert", "assertions", "expect", "refute", "require", "should", "must", "wont", "t"})
_EQUALS = frozenset({"eq", "eql", "equal", "equals", "ne", "same", "greater", "less", "contain", "contains", "in"})
_WORDS = frozenset(
    {"self", "that", "to", "be", "is", "are", "not", "no", "ok", "true", "false", "truthy", "falsy", "falsey", "nil"}
    | {"null", "none", "defined", "undefined", "deep", "strict", "than", "or", "debug", "classic", "error"}
)
_TAKES_MATCHER = r"(?:[tT]hat|\.(?:to|not_to|to_not|should))$"


class Constants:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings

    def fill(self, function: Syntax) -> bool:
        """Whether they are all that a function has in its body."""
        body = _statements(function)
        return self.are(body) and not any(map(_names_type, body))

    def are(self, parts: list[Syntax]) -> bool:
        try:
            return self._all(parts, set())
        except RecursionError:
            return False

    def _all(self, statements: list[Syntax], known: set[str]) -> bool:
        """`known` are the variables that hold constants."""
        for statement in statements:
            if not self._is(statement, known):
                return False
            if statement.kind == "exit":
                break
        return True

    def _is(self, syntax: Syntax, known: set[str]) -> bool:
        kind = syntax.kind
        if re.fullmatch(_LITERALS, kind):
            return not (syntax.language is KOTLIN and "$" in syntax.text)
        if kind == "name" and (syntax.text in known or syntax.text in _LITERAL_NAMES):
            return True
        if kind in ("name", "member", "call", "infix"):
            return self._is_idle_call(syntax, known)
        if kind in ("block", "then", "lambda"):
            return self._all(_statements(syntax), set(known))
        if kind in ("assign", "declare"):
            return self._binds_constant(syntax, known)
        if kind == "assert":
            return self._is(syntax.parts[0], known)
        if re.fullmatch(_CONDITIONS, kind):
            return self._is_settled(syntax, known)
        if (choices := alternatives(syntax))[1:] and choices[0].source in TRUE:
            return True  # the rest is never looked at
        values = [part for part in syntax.parts if kind != "pair" or part.kind != "name" or is_variable(part)]
        return bool(re.fullmatch(_HOLDERS, kind)) and not _may_be_overloaded(syntax) and self._all(values, known)

    def _binds_constant(self, statement: Syntax, known: set[str]) -> bool:
        target, value = sides(statement)
        is_plain = "=" in (child.text for child in statement.children if child.kind == "token")
        declares = statement.kind == "declare" or (is_plain and statement.language in (PYTHON, RUBY))
        is_local = target.text in (*known, "_") or (declares and re.fullmatch(r"\w+", target.text))
        if not (target.kind == "name" and is_local and len(statement.parts) <= 2):
            return False
        is_constant = value is None or self._is(value, known)
        known.add(target.text)
        return is_constant

    def _is_settled(self, choice: Syntax, known: set[str]) -> bool:
        """A test that passed did not take the branch that fails it, and with a constant condition it never will."""
        condition = choice.at("condition") or choice.parts[0]
        branches = [part for part in choice.parts if part is not condition]
        if condition.source.lower() == "false" and choice.kind.startswith("if"):
            branches = branches[1:]
        steps = [step for branch in branches for step in (_statements(branch) if branch.kind == "block" else [branch])]
        rest = (step for step in steps if not (step.kind == "throw" or only_fails(step)))
        return self._is(condition, known) and all(self._is(step, set(known)) for step in rest)

    def _is_idle_call(self, chain: Syntax, known: set[str], *, is_matcher: bool = False) -> bool:
        """Whether it only prints constants, or is a library's assertion about them."""
        name, root, given = dotted(chain), root_name(chain), list(given_along(chain))
        subject = next(link for link in _links(chain) if link.kind not in ("call", "member", "infix"))
        if subject.kind != "name" or subject.text in (*known, *_LITERAL_NAMES):
            name, given = "." + name.partition(".")[2], [subject, *given]
        elif self._is_projects_own(root):
            return False
        given = [each for each in given if each.text != "t" or each.kind != "name"]  # Go hands the test on
        if re.fullmatch(_IDLE, name):
            return (name not in self._bindings.imported) and self._all(given, known)
        words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[^\W_]", name)]
        if not (words and (_STARTS | _EQUALS | _WORDS).issuperset(words)):
            return False
        if is_matcher:
            return self._all(given, known)
        is_imported = re.search(r"""["'](?:node:)?assert\b""", self._bindings.imports.get(name, ""))
        starts = is_imported or next((word for word in words if word != "self"), "") in _STARTS
        if not starts or name in ("expect", "require", "should") or not given:
            return False
        if re.search(_TAKES_MATCHER, name) and len(given) > 1 and given[-1].kind in ("name", "member", "call"):
            return self._all(given[:-1], known) and self._is_idle_call(given[-1], known, is_matcher=True)
        # With one side missing, it compares with something that it holds itself.
        return (len(given) > 1 or _EQUALS.isdisjoint(words)) and self._all(given, known)

    def _is_projects_own(self, name: Syntax) -> bool:
        is_defined = any(each.value and each.value.kind in FUNCTIONS for each in self._bindings.of(name))
        statement = self._bindings.imports.get(name.text, "")
        return is_defined or re.search(r"""(?:from\s+|\()["']?\.""", statement) is not None


def alternatives(syntax: Syntax) -> list[Syntax]:
    """`a`, `b` and `c` of `a or b or c`."""
    found, stack = [], [syntax]
    while stack:
        each = stack.pop()
        if any(child.kind == "token" and child.text in ("or", "||") for child in each.children):
            stack += reversed(each.parts)
        else:
            found.append(each)
    return found


def _statements(holder: Syntax) -> list[Syntax]:
    if holder.kind == "function":
        block = holder.child("block")
        return block.parts if block else []
    return [part for part in holder.parts if part.kind != "parameters"]


def _links(chain: Syntax) -> Iterator[Syntax]:
    """`a(1).b`, then `a(1)`, then `a`."""
    yield chain
    while chain.parts:
        yield (chain := chain.parts[0])


def given_along(chain: Syntax) -> Iterator[Syntax]:
    """All the arguments along a chain of calls, in order."""
    for link in reversed(list(_links(chain))):
        if link.kind == "infix":
            yield from link.parts[2:]
        elif link.kind == "call":
            for part in link.parts[1:]:
                yield from part.parts if part.kind == "arguments" else [part]


def _may_be_overloaded(syntax: Syntax) -> bool:
    """A project can give strings an operator that they lack, as in `"a" / "b"`."""
    operators = {child.text for child in syntax.children if child.kind == "token"}
    return not operators.isdisjoint("-*/%") and any(part.kind != "number" and not part.parts for part in syntax.parts)


def _names_type(statement: Syntax) -> bool:
    """The tree leaves types out. A test may be there for the compiler to check one, or for a conversion to run."""
    node, seen = statement.node, {each.start for each in statement.walk() if each.kind in ("name", "string")}
    while node.parent and node.parent.type.endswith(("declaration", "declaration_statement")):
        node = node.parent
    names = (each for each in _nodes(node) if each.type.endswith("identifier") and not each.child_count)
    return any(each.start_byte not in seen and not _is_harmless(each) for each in names)


def _is_harmless(name: "Node") -> bool:
    is_member = name.parent is not None and (name.parent.text or b"").startswith((b"self.", b"this."))
    return is_member or name.text in (b"String", b"var", b"T", b"testing", b"int", b"bool", b"str", b"string")


def _nodes(node: "Node") -> Iterator["Node"]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += node.named_children
