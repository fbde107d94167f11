"""Where a branch has made the project's rules easier to meet than the base has them."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.git.base import BaseBranch
from proofbook.model.settings import Gate, Policy
from proofbook.project.layout import Layout
from proofbook.project.settings import LARGEST_SETTINGS, policy_from


class RuleChanges:
    def __init__(self, layout: Layout, base: BaseBranch, policy: Policy) -> None:
        self._layout, self._base, self._policy = layout, base, policy

    @property
    def gate(self) -> Gate:
        """Hard if either side's is."""
        is_soft = self._policy.gate == "soft" and all(policy.gate == "soft" for policy, _ in self._at_base[-1:])
        return "soft" if is_soft else "hard"

    @cached_property
    def loosened(self) -> list[str]:
        """Each as the key and its new or lost value. One that the base has made too is not this branch's."""
        path = self._layout.reviewers
        reviewers = _keys(files.read_bytes(path, LARGEST_SETTINGS)) if path.is_file() else None
        if (self._policy, reviewers) in self._at_base or not self._at_base:
            return []
        at_fork, at_tip = ([*_policy(old, self._policy), *_trust(keys, reviewers)] for old, keys in self._at_base)
        return [change for change in at_fork if change in at_tip]

    @cached_property
    def _at_base(self) -> list[tuple[Policy, list[str] | None]]:
        """The policy and the reviewers at the fork, then at the tip."""
        base, found, policy = self._base, self._base.found, self._layout.policy
        if not (found and base.name_of(policy) and base.tracks_project):
            return []
        names = base.name_of(policy), base.name_of(self._layout.reviewers)
        texts = base.read([(commit, name) for commit in (found.fork, found.tip) for name in names])
        return [(_parsed(policy, text), None if keys is None else _keys(keys)) for text, keys in (texts[:2], texts[2:])]


def _parsed(path: Path, content: bytes | None) -> Policy:
    """A branch may be mending a policy that cannot be read. It is then compared with the defaults."""
    try:
        return Policy() if content is None else policy_from(path, files.as_text(content, path))
    except ProofbookError:
        return Policy()


def _policy(old: Policy, new: Policy) -> Iterator[str]:
    if (old.gate, new.gate) == ("hard", "soft"):
        yield "attest_gate: soft"
    for key, before, now in (
        ("code_ignore", old.code_ignore, new.code_ignore),
        ("screenshot_exempt_epics", old.exempt_epics, new.exempt_epics),
        ("masking.exceptions", old.mask_exceptions, new.mask_exceptions),
    ):
        yield from _more(key, before, now)
    for key, before, now in (
        ("masking.patterns", old.mask_patterns, new.mask_patterns),
        ("criteria.headings", old.criteria_headings, new.criteria_headings),
    ):
        yield from (f"{key} - {value}" for value in before if value not in now)
    if new.visual_globs is not None and old.visual_globs is None:
        yield f"visual_surfaces: [{', '.join(new.visual_globs)}]"
    elif old.visual_globs is not None:
        yield from _more("visual_surfaces", new.visual_globs or (), old.visual_globs, "-+")


def _more(key: str, before: tuple[str, ...], now: tuple[str, ...], signs: str = "+-") -> Iterator[str]:
    """In a list of patterns, one that begins with `!` takes from what the others match."""
    yield from (f"{key} {signs[0]} {value}" for value in now if value not in before and not value.startswith("!"))
    for value in (value for value in before if value.startswith("!")):
        # A later pattern undoes it.
        if value not in now or not set(before[: before.index(value)]).isdisjoint(now[now.index(value) :]):
            yield f"{key} {signs[1]} {value}"


def _trust(old: list[str] | None, new: list[str] | None) -> list[str]:
    if new is None:
        return [] if old is None else ["reviewers - *"]
    trusted = set(map(_without_comment, old or ()))
    return [f"reviewers + {line}" for line in new if _without_comment(line) not in trusted]


def _without_comment(line: str) -> str:
    """What follows a key grants nothing."""
    return re.sub(r"( (?:ssh|ecdsa|sk)-\S+ AAAA\S+) .*", r"\1", line)


def _keys(content: bytes) -> list[str]:
    lines = (" ".join(line.split()) for line in content.decode("utf-8-sig", errors="replace").splitlines())
    return [line for line in lines if line and not line.startswith("#")]
