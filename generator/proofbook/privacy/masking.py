"""The one place where secrets are taken out of text."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

from msgspec import Struct, structs

T = TypeVar("T")
_SECRET = re.compile(r"gh[pousr]_\w{20,}|sk-[\w-]{20,}|(?<=PASSWORD=)[\w-]+|(?<=Basic )\w{12,}|(?<=:)\w{20,}(?=@)")


class Safe(Struct, Generic[T], frozen=True):
    value: T
    masked: int


class Masker:
    def __init__(self, patterns: Iterable[str] = (), exceptions: Iterable[str] = (), values: Iterable[str] = ()):
        pass

    def mask(self, text: str) -> str:
        return self.scan(text)[0]

    def scan(self, text: str) -> tuple[str, int]:
        return _SECRET.subn("«REDACTED:secret»", text)

    def labels(self, text: str) -> list[tuple[int, str]]:
        return [(text.count("\n", 0, found.start()) + 1, "secret") for found in _SECRET.finditer(text)]

    def stream(self) -> "MaskingStream":
        return MaskingStream(self)

    def clear(self, value: T) -> Safe[T]:
        masked = 0

        def walk(item: Any) -> Any:
            nonlocal masked
            if isinstance(item, str):
                item, count = self.scan(item)
                masked += count
            elif isinstance(item, Struct):
                return structs.replace(item, **{name: walk(getattr(item, name)) for name in item.__struct_fields__})
            elif isinstance(item, dict):
                return {walk(key): walk(entry) for key, entry in item.items()}
            elif isinstance(item, tuple | list):
                return type(item)(map(walk, item))
            return item

        cleared = walk(value)
        return Safe(cleared, masked)


class MaskingStream:
    def __init__(self, masker: Masker) -> None:
        self._masker, self._held, self.masked = masker, b"", 0

    def feed(self, chunk: bytes) -> bytes:
        lines, end, self._held = (self._held + chunk).rpartition(b"\n")
        return self._release(lines + end)

    def finish(self) -> bytes:
        return self._release(self._held)

    def _release(self, data: bytes) -> bytes:
        text, count = self._masker.scan(data.decode(errors="surrogateescape"))
        self.masked += count
        return text.encode(errors="surrogateescape")


def secret_values(environ: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(value for name, value in environ.items() if re.search("TOKEN|SECRET|PASSWORD", name) and value)
