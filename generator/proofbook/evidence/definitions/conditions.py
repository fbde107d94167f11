"""The conditions on which an assertion is passed over, with nothing checked in its place."""

import re
from collections.abc import Collection

from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.flow import Guard
from proofbook.evidence.definitions.statements import fails_outright
from proofbook.evidence.definitions.syntax import Syntax, digest

_CHOOSES = r"(?:if|unless|switch|expression_switch|match|when|case|conditional|ternary|binary|boolean)(?:_\w+)? "


def conditions_of(step: Syntax, file: Checks, checks: Collection[Syntax]) -> int:
    """`step` is an assertion or a call that leads to one, and `checks` are all such of its test."""
    guards = file.flow.guards(step)
    choices = [guard for guard in guards if re.match(_CHOOSES, guard.label)]
    if fails_outright(step):
        del choices[:1]  # that one is the assertion
    exits = (each for each in file.flow.exits_before(step) if each.kind == "exit")
    return (
        sum(not (_has_other_branch(guard, step, checks) or _was_asserted(guard, checks)) for guard in choices)
        + sum(not _follows_check(each, file, checks) for each in exits)
        + sum(not _follows_check(each, file, checks) for each in file.flow.exits_after(step))
        + sum(_leaves_rows_out(table) for guard in guards if guard.label == "rows" for table in guard.parts)
    )


def _has_other_branch(guard: Guard, step: Syntax, checks: Collection[Syntax]) -> bool:
    """Whether something else is checked when it is not."""
    holder = guard.holder
    arms = holder.parts if guard.label.startswith(("if", "unless")) else []
    arms = arms or [arm for part in holder.parts for arm in (part.parts if part.holds(step) else [part])]
    return any(arm.holds(check) for arm in arms if not arm.holds(step) for check in checks)


def _was_asserted(guard: Guard, checks: Collection[Syntax]) -> bool:
    """`expect(r.ok).toBe(true); if (r.ok) …` only narrows a type."""
    earlier = (each for check in checks if check.end <= guard.holder.start for each in check.walk())
    return any(digest([each]) == digest(guard.parts) for each in earlier)


def _follows_check(leaving: Syntax, file: Checks, checks: Collection[Syntax]) -> bool:
    """A branch may make its own assertion and then leave, as for a row that expects an error."""
    branch = next((guard.holder for guard in file.flow.guards(leaving) if re.match(_CHOOSES, guard.label)), None)
    return branch is not None and any(branch.holds(check) and check.end <= leaving.start for check in checks)


def _leaves_rows_out(table: Syntax) -> bool:
    return any(re.match("slice(?:_expression)?$|if_clause", each.kind) for each in table.walk(_is_expression)) or (
        table.kind == "call" and table.parts[0].source.endswith((".filter", ".slice", ".reject", ".select"))
    )


def _is_expression(syntax: Syntax) -> bool:
    """A slice within a row, or within an argument, leaves no row out."""
    return syntax.kind not in ("list", "tuple", "composite_literal", "arguments")
