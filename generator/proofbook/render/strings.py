"""A theme's words in one language."""

import json
import re
from pathlib import Path

import msgspec

from proofbook.model.settings import Language
from proofbook.render.folders import Folders, read, theme_error

Wording = str | dict[str, str]  # a plural has the keys `one` and `other`
# Not str.format, which would let a project's strings reach into the attributes of the values.
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Strings:
    """`strings("review.title")` reads the key `title` of `strings/<language>/review.json`, else the English one."""

    def __init__(self, folders: Folders, language: Language) -> None:
        self.language = language
        self._folders = folders
        self._areas: dict[str, dict[str, Wording]] = {}

    def __call__(self, key: str, default: str | None = None, /, **values: object) -> str:
        area, _, name = key.partition(".")
        wording = self._area(area).get(name)
        if wording is None:
            if default is None:
                raise LookupError(f"no string is named {key}")
            return default
        if isinstance(wording, dict):
            wording = wording.get("one", wording["other"]) if values.get("n") == 1 else wording["other"]
        if not values:
            return wording
        return _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), wording)

    def _area(self, area: str) -> dict[str, Wording]:
        if area not in self._areas:
            languages = dict.fromkeys((self.language, "en"))
            paths = [path for language in languages for path in self._folders.find(f"strings/{language}/{area}.json")]
            self._areas[area] = {key: wording for path in reversed(paths) for key, wording in _load(path).items()}
        return self._areas[area]


def _load(path: Path) -> dict[str, Wording]:
    try:
        wordings = msgspec.convert(json.loads(read(path)), dict[str, Wording])
    except json.JSONDecodeError as error:
        raise theme_error(f"not JSON: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise theme_error(f"not an object of strings: {error}", path) from None
    for key, wording in wordings.items():
        if isinstance(wording, dict) and "other" not in wording:
            raise theme_error(f'the plural {key} has no "other" form', path)
    return wordings
