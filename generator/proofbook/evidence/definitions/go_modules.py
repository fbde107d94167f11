"""Which folder a Go import path means, going by `go.mod`."""

import re
from collections.abc import Mapping
from posixpath import basename, dirname, join

from proofbook.evidence.definitions.outline import Outline


class GoModules:
    def __init__(self, sources: Mapping[str, bytes]) -> None:
        files = ((path, source) for path, source in sources.items() if basename(path) == "go.mod")
        declared = ((path, re.search(rb'(?m)^\s*module[\s("]+([\w.~/-]+)', source)) for path, source in files)
        self.folders = {found[1].decode(): dirname(path) for path, found in declared if found}

    def folder_of(self, package: str) -> str | None:
        """None for a package of some other module."""
        module = max((each for each in self.folders if f"{package}/".startswith(f"{each}/")), key=len, default=None)
        return None if module is None else join(self.folders[module], package[len(module) + 1 :]).rstrip("/")

    def imported_by(self, file: Outline) -> dict[str, str]:
        """The folders of the repository's own packages, by the names that a file calls them."""
        found = {}
        imports = (each for statement in file.root.parts if statement.kind == "import" for each in statement.walk())
        for spec in (each for each in imports if each.kind == "import_spec"):
            *alias, path = (part.text for part in spec.parts)
            if (folder := self.folder_of(path)) is not None:
                is_own = folder == dirname(file.path)
                name = file.package.removesuffix("_test") if is_own else basename(re.sub(r"/v\d+$", "", path))
                found[next(iter(alias), name)] = folder
        return found
