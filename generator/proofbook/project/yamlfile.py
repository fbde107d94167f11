"""A settings file as a tree of YAML nodes, which keep their lines and build no object."""

from pathlib import Path

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from proofbook.errors import ProofbookError

DEEPEST_NESTING = 50
MOST_VALUES = 100_000  # with aliases written out

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


class YamlFile:
    """Keys are dotted paths. An absent or empty value reads as the default; one of the wrong type is an error."""

    def __init__(self, path: Path, text: str, code: str) -> None:
        self._path, self._code = path, code
        try:
            self._check_size(text)
            self._root: Node | None = yaml.compose(text, _Loader)
        except yaml.reader.ReaderError as error:
            index = text.count("\n", 0, max(text.find(chr(error.character)), 0))
            raise self._error("holds a control code", "Remove it.", index) from None
        except yaml.MarkedYAMLError as error:
            cure = "Use plain spaces, not tabs, and quote text that starts with a sign or holds `: `."
            mark, problem = error.problem_mark, error.problem
            raise self._error(f"not valid YAML ({problem})", cure, mark.line if mark else 0) from None
        self._check_keys(self._root, set())

    def node(self, key: str) -> Node | None:
        node, above = self._root, "the file"
        for name in key.split("."):
            if node is None or node.tag == _NULL:
                return None
            if not isinstance(node, MappingNode):
                raise self.invalid(node, f"{above} must hold `key: value` lines", f"Write `{name}: …`, with a space.")
            node, above = _child(node, name), f"`{name}`"
        return node

    def text(self, key: str) -> str:
        node = self.node(key)
        return "" if node is None or node.tag == _NULL else self._scalar(node, key)

    def texts(self, key: str) -> tuple[str, ...] | None:
        """A list, or one value that stands for a list of one."""
        node = self.node(key)
        if node is None or node.tag == _NULL:
            return None
        items = node.value if isinstance(node, SequenceNode) else [node]
        return tuple(filter(None, (self._scalar(item, key) for item in items if item.tag != _NULL)))

    def invalid(self, node: Node, problem: str, cure: str) -> ProofbookError:
        return self._error(problem, cure, node.start_mark.line)

    def _scalar(self, node: Node, key: str) -> str:
        if not isinstance(node, ScalarNode):
            raise self.invalid(
                node, f"`{key}` has a list or mapping where text belongs", "Write text, in quotes if need be."
            )
        return str(node.value)

    def _error(self, problem: str, cure: str, index: int) -> ProofbookError:
        return ProofbookError(self._code, problem, cure, path=self._path, line=index + 1)

    def _check_size(self, text: str) -> None:
        """On the stream of events, before anything recurses."""
        count = 0
        sizes: dict[str | None, int] = {}
        opened: list[tuple[str | None, int]] = []
        for event in yaml.parse(text, _Loader):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, count))
                sizes[event.anchor] = MOST_VALUES  # an alias within its own anchor has no end
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = opened.pop()
                sizes[anchor] = count - start
            count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if count > MOST_VALUES or len(opened) > DEEPEST_NESTING:
                problem = f"more than {MOST_VALUES:,} values with its aliases written out, or {DEEPEST_NESTING} levels"
                raise self._error(problem, "Simplify it.", event.start_mark.line if event.start_mark else 0)

    def _check_keys(self, node: Node | None, checked: set[int]) -> None:
        if not isinstance(node, MappingNode) or id(node) in checked:
            return
        checked.add(id(node))
        names = set()
        for key, value in node.value:
            if isinstance(key, ScalarNode) and key.tag != _MERGE:
                if key.value in names:
                    raise self.invalid(key, f"`{key.value}` is given twice", "Keep one.")
                names.add(key.value)
            self._check_keys(value, checked)


def _child(mapping: MappingNode, name: str) -> Node | None:
    """A key's value, else the first that `<<` merges in."""
    pending: list[Node] = [mapping]
    while pending:
        node = pending.pop()
        if isinstance(node, SequenceNode):
            pending += reversed(node.value)
        elif isinstance(node, MappingNode):
            found: Node | None = next((value for key, value in node.value if key.value == name), None)
            if found:
                return found
            pending += (value for key, value in reversed(node.value) if key.tag == _MERGE)
    return None


def with_value(text: str, key: str, value: str) -> str:
    """Valid YAML with one top-level key set, and every other character kept."""
    bom, text = text[: text.startswith("\ufeff")], text.removeprefix("\ufeff")
    written = yaml.safe_dump([value], width=1 << 20, allow_unicode=True)[2:].rstrip("\n")
    quoted = yaml.safe_dump(value, default_style='"', width=1 << 20).rstrip("\n")
    root = yaml.compose(text, _Loader)
    mapping = root if isinstance(root, MappingNode) else None
    if "\n" in written or (mapping and mapping.flow_style):
        written = quoted
    for name, old in mapping.value if mapping else ():
        if name.value == key:
            start, end = old.start_mark.index, len(text[: old.end_mark.index].rstrip())
            return f"{bom}{text[:start]}{' ' * (start >= end)}{written}{text[max(start, end) :]}"
    if mapping and mapping.flow_style:
        at = text.index("{", mapping.start_mark.index) + 1
        return f"{bom}{text[:at]}{key}: {written}, {text[at:]}"
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
    at, indent = (mapping.end_mark.index, mapping.start_mark.column) if mapping else (len(text), 0)
    lead = newline if at and text[at - 1] not in "\r\n" else ""
    return f"{bom}{text[:at]}{lead}{' ' * indent}{key}: {written}{newline}{text[at:]}"
