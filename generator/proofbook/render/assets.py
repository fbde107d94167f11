"""A page's style sheets and scripts, inlined, and the content security policy that admits only them."""

import base64
import hashlib
import re

from markupsafe import Markup
from msgspec import Struct

from proofbook.render.folders import BUILT_IN, Folders, read
from proofbook.render.text import inert

_FOLDERS = {"css": "styles", "js": "scripts"}
_COMMENT_LINES = re.compile(r"^ *(?:/\*[^\n]*\*/|//[^\n]*)\n|^ +|^\n", re.MULTILINE)


def policy_source(code: str) -> str:
    """The hash by which a content security policy admits an inlined style sheet or script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


class Bundle(Struct, frozen=True):
    text: Markup
    source: Markup  # of `policy_source`


class Bundler:
    """Joins and hashes each list of files once, however many pages use it."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._bundles: dict[tuple[str, ...], Bundle] = {}

    def bundle(self, names: tuple[str, ...]) -> Bundle:
        if names not in self._bundles:
            text = inert("\n".join(map(self._read, names)))
            self._bundles[names] = Bundle(Markup(text), Markup(policy_source(text)))
        return self._bundles[names]

    def _read(self, name: str) -> str:
        kind = name.rpartition(".")[2]
        found = self._folders.find(f"{_FOLDERS[kind]}/{name}") if ".." not in name else []
        if not found:
            raise LookupError(f"no style sheet or script is named {name}")
        # Only the built-in files are known to keep each comment to a line of its own.
        text = _COMMENT_LINES.sub("", read(found[0])) if found[0].is_relative_to(BUILT_IN) else read(found[0])
        # The braces keep one script's names from the next.
        return f"{{\n{text}\n}}" if kind == "js" else text


class Assets:
    """What one page's templates have asked for, in the order of asking."""

    def __init__(self, bundler: Bundler) -> None:
        self._bundler = bundler
        self._names: dict[str, None] = {}

    def use(self, *names: str) -> None:
        for name in names:
            if name.rpartition(".")[2] not in _FOLDERS:
                raise ValueError(f"{name} is neither a .css nor a .js file")
            self._names[name] = None

    def asked(self, suffix: str) -> list[str]:
        return [name for name in self._names if name.endswith(suffix)]

    def bundle(self, names: list[str]) -> Bundle:
        return self._bundler.bundle(tuple(names))
