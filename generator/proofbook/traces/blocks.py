"""What every agent log shares: message blocks, tool calls and token counts."""

import binascii
import re
import shlex
from collections.abc import Callable, Iterable

from proofbook.model.trace import NOTHING, Call, Image, Passage, Tool, Usage
from proofbook.traces.loose import Record, parse, pretty, record, text

IMAGE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")
# Tool name in lower case -> the arguments that may hold its command.
SHELLS = {
    "bash": ("command",),
    "bash_command": ("command", "keystrokes"),
    "exec": ("command", "cmd"),
    "exec_command": ("cmd", "command"),
    "execute_bash": ("command",),
    "local_shell": ("command",),
    "powershell": ("command",),
    "run_shell_command": ("command",),
    "shell": ("command", "cmd"),
    "shell_command": ("command",),
    "terminal": ("command",),
}
_LONGEST_UNWRAPPED = 20_000  # characters; shlex takes quadratic time on one long word
_WRAPPERS = ("bash", "sh", "zsh", "dash")
_EXIT_LINE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})\r?$", re.MULTILINE)
_HEADER = 400  # characters of a shell's output in which Codex states the exit code


def passage(content: object, load: Callable[[str], bytes] | None = None) -> Passage:
    """A string or a list of blocks. `load` reads a picture that is given by its path."""
    if not isinstance(content, list):
        return Passage(words) if (words := pretty(content)) else NOTHING
    parts, images = [], []
    for block in content:
        fields = record(block)
        if fields.get("type") in ("image", "input_image", "image_url"):
            image = _image(fields, load)
            if isinstance(image, Image):
                images.append(image)
            else:
                parts.append(f"<image> {image}".strip())
        else:
            parts.append(fields["text"] if isinstance(fields.get("text"), str) else pretty(block))
    return Passage("\n".join(parts), tuple(images))


def joined(passages: Iterable[Passage]) -> Passage:
    kept = [each for each in passages if each]
    if len(kept) < 2:
        return kept[0] if kept else NOTHING
    images = tuple(image for each in kept for image in each.images)
    return Passage("\n\n".join(each.text for each in kept if each.text), images)


def call(name: str, arguments: object) -> Call:
    if isinstance(arguments, str) and isinstance(parsed := parse(arguments), dict):
        arguments = parsed
    fields = record(arguments)
    given = next((fields[key] for key in SHELLS.get(name.lower(), ()) if key in fields), None)
    listing = "\n".join(map(_argument, fields.items())) if isinstance(arguments, dict) else pretty(arguments)
    return Call(name, Passage(listing), command=_command(given))


def answered(asked: Call | None, result: Passage, failed: bool, name: str = "") -> Call:
    """The call with its result, or a result whose call the log lacks."""
    if asked is None:
        return Call(name, None, result, failed)
    return Call(asked.name, asked.arguments, result, failed, asked.command)


def paired(calls: Iterable[tuple[str, Call]], results: Iterable[tuple[str, Call]]) -> tuple[Call, ...]:
    """The calls of one step with the results of the same id, then the results that answer no call."""
    waiting: dict[str, list[Call]] = {}
    for key, result in results:
        waiting.setdefault(key, []).append(result)
    pairs = []
    for key, asked in calls:
        answer = waiting[key].pop(0) if waiting.get(key) else None
        pairs.append(answered(asked, answer.result or NOTHING, answer.failed) if answer else asked)
    return (*pairs, *(result for left in waiting.values() for result in left))


def exited_badly(output: str) -> bool:
    """Codex flags no errors; a shell's exit code is in the header of its output."""
    found = _EXIT_LINE.search(output[:_HEADER].partition("\nOutput:")[0])
    return bool(found and int(found[1]))


def tools(definitions: object) -> tuple[Tool, ...]:
    found = []
    for item in definitions if isinstance(definitions, list) else ():
        fields = record(record(item).get("function")) or record(item)
        name = text(item) or text(fields.get("name")) or text(fields.get("type"))
        found.append(Tool(name, Passage(pretty(fields)) if fields else NOTHING))
    return tuple(found)


def total(figures: Iterable[int | None]) -> int | None:
    known = [figure for figure in figures if figure is not None]
    return sum(known) if known else None


def usage(prompt: int | None, completion: int | None, cached: int | None, cost: float | None = None) -> Usage:
    # A cost of 0 is how several tools say "not reported".
    return Usage(prompt, completion, cached, total((prompt, completion)), cost or None)


def summed(parts: list[Usage]) -> Usage:
    return usage(
        total(part.prompt for part in parts),
        total(part.completion for part in parts),
        total(part.cached for part in parts),
        sum(part.cost_usd or 0 for part in parts),
    )


def _argument(item: tuple[str, object]) -> str:
    name, value = item
    if not isinstance(value, str):
        return f"{name}: {pretty(value)}"
    if "\n" in value:
        return f"{name}:\n{value}"
    # The quotes tell the masker that `password: "two words"` is a value and not prose.
    return f"{name}: {value}" if '"' in value else f'{name}: "{value}"'


def _command(given: object) -> str:
    """The command as typed, without the `bash -lc` that a harness puts round it."""
    if isinstance(given, list):
        words = [pretty(word) for word in given]
        return words[2] if _is_wrapped(words) else shlex.join(words)
    line = text(given).strip()
    if len(line) <= _LONGEST_UNWRAPPED and _is_wrapped(line.split(maxsplit=2)):
        try:
            words = shlex.split(line)
        except ValueError:
            return line
        return words[2] if len(words) == 3 else line
    return line


def _is_wrapped(words: list[str]) -> bool:
    return len(words) == 3 and words[0].rpartition("/")[2] in _WRAPPERS and words[1] in ("-c", "-lc")


def _image(block: Record, load: Callable[[str], bytes] | None) -> Image | str:
    """The picture, or where it was said to be. No address is ever fetched."""
    link = block.get("image_url")
    fields = {**block, **record(block.get("source")), **record(link)}
    kind = text(fields.get("mimeType") or fields.get("mime_type") or fields.get("media_type"))
    place = text(fields.get("path") or fields.get("url") or link)
    encoded = text(fields.get("data")) or (place if place.startswith("data:") else "")
    if encoded.startswith("data:"):
        kind, _, encoded = encoded.removeprefix("data:").partition(";base64,")
        place = ""
    if kind.lower() not in IMAGE_TYPES:
        return place
    try:
        data = binascii.a2b_base64(encoded, strict_mode=True) or (load(place) if load and place else b"")
    except (ValueError, OSError):
        return place
    return Image(kind.lower(), data) if data else place
