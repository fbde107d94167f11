"""Shows a reader what changed in a test."""

from collections.abc import Iterable, Sequence

from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.statements import only_fails
from proofbook.evidence.definitions.syntax import Syntax, digest

_SHORT = 160


def support(checks: Iterable[Syntax], file: Checks) -> list[Syntax]:
    """The checks, their guards, and all in the file that gives them a value."""
    found = dict.fromkeys(checks)
    for check in list(found):
        found |= dict.fromkeys(part for guard in file.flow.guards(check) for part in guard.parts)
        found |= dict.fromkeys(file.flow.exits_before(check))
        found |= dict.fromkeys(file.provider(check))
    queue = list(found)
    for syntax in queue:
        for binding in (binding for each in syntax.walk() for binding in file.bindings.of(each)):
            giver = binding.statement if binding.kind in ("value", "change") else binding.value
            if giver and giver not in found:
                found[giver] = None
                queue.append(giver)
    return queue


def was_and_now(lost: Syntax, old: Checks, others: Sequence[Syntax], new: Checks) -> tuple[str, str]:
    """A check and what stands in its place. If it reads as before, the part of its support that does not."""
    form = digest([lost])
    twin = next((each for each in others if digest([each]) == form), None)
    if not twin:
        return _shown(*_narrowed(lost, next(iter(others), None)))
    was, now = _differing(support([lost], old), support([twin], new))
    if was or now:
        return _shown(*_narrowed(was, now)) if was else _shown(lost, now)
    guards = new.flow.guards(twin)
    return _shown(lost, guards[0].holder if guards else twin)


def excerpt(syntax: Syntax | None) -> str:
    if syntax and only_fails(syntax):
        syntax = next((each for each in syntax.ancestors() if each.at("condition")), syntax)
    return shortened(syntax.source if syntax else "")


def shortened(source: str) -> str:
    """Cut between words, since half of a secret would not be masked."""
    text = " ".join(source.split())
    return text if len(text) <= _SHORT else text[: _SHORT - 1].rpartition(" ")[0] + " …"


def _shown(was: Syntax | None, now: Syntax | None) -> tuple[str, str]:
    """An assertion that stood twice and stands once has nothing in its place."""
    return excerpt(was), "" if was and now and was.source == now.source else excerpt(now)


def _differing(old: Sequence[Syntax], new: Sequence[Syntax]) -> tuple[Syntax | None, Syntax | None]:
    was, now = ({digest([each]): each for each in side} for side in (old, new))
    return next((was[key] for key in was if key not in now), None), next(
        (now[key] for key in now if key not in was), None
    )


def _narrowed(was: Syntax | None, now: Syntax | None) -> tuple[Syntax | None, Syntax | None]:
    """Of a long table or helper, the row or statement that differs."""
    while was and now and was.kind == now.kind:
        if max(len(was.source), len(now.source)) <= _SHORT and was.source != now.source:
            break
        inner = _differing(was.parts, now.parts)
        if not any(inner) or any(
            each and each.kind in ("name", "number", "arguments") and len(each.source) <= _SHORT for each in inner
        ):
            break
        was, now = inner
    return was, now
