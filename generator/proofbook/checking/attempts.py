"""Which of a card's recordings count, and for which criteria."""

import shlex
from collections.abc import Collection, Iterable, Sequence
from posixpath import basename

from msgspec.structs import replace

from proofbook.checking.binding import reworded
from proofbook.model.evidence import Failures, Recording

_SHELLS = ("sh", "bash", "zsh", "dash")
_ITSELF = ""  # among the criteria that a recording is set aside for


def settled(recordings: Sequence[Recording]) -> list[Recording]:
    """Each recording, oldest first, with what the later ones have made of it. Settling them again changes nothing."""
    done: dict[str, Recording] = {}
    live: list[str] = []
    for new in recordings:
        if not new.superseded:
            short = {each.identity for n in live for each in done[n].open_failures if each.ran} if new.replace else ()
            done.update(
                {n: replace(done[n], open_failures=()) for n in new.knew if n in done and done[n].open_failures}
            )
            for name in live:
                if is_same_command(done[name], new) and may_follow(new, done[name]):
                    done[name], new = _taken_over(done[name], new)
            live = [name for name in live if not done[name].superseded]
            if new.replace:
                criteria = criteria_of(replace(new, borrowed=()))
                for old in [done[name] for name in live if may_follow(new, done[name])]:
                    done[old.id] = _set_aside(old, criteria, new, ran_fewer=old.identity in short)
            live.append(new.id)
        done[new.id] = new
    return list(done.values())


def counted(recordings: Iterable[Recording]) -> list[Recording]:
    """Of settled recordings, those that no later attempt has taken over."""
    return [recording for recording in recordings if not recording.superseded]


def criteria_of(recording: Recording) -> set[str]:
    return {*recording.answers_for, *(test.criterion for test in recording.named)}


def is_same_command(one: Recording, other: Recording) -> bool:
    # Version 1 did not tell unmasked words apart.
    return one.identity == other.identity and (one.unmasked == other.unmasked or not (one.unmasked and other.unmasked))


def is_replaced(recording: Recording) -> bool:
    """Whether `--replace` also set aside its failures that belong to no criterion."""
    return _ITSELF in recording.set_aside


def is_failure(recording: Recording) -> bool:
    """Tests fail on purpose in a command that is expected to."""
    return not recording.succeeded or (has_failed(recording) and not recording.expected_exit)


def has_failed(recording: Recording) -> bool:
    return not recording.succeeded or bool(recording.failed_tests or recording.unreported)


def must_be_known(recording: Recording) -> bool:
    """Whether it holds a failure, its own or an earlier one's, that a later recording must know of to follow it."""
    return has_failed(recording) or bool(recording.open_failures)


def open_failures(recordings: Iterable[Recording]) -> list[Failures]:
    """Of settled recordings."""
    return list(dict.fromkeys(failures for recording in counted(recordings) for failures in recording.open_failures))


def passing_commands(recordings: Iterable[Recording]) -> dict[str, str]:
    """Of settled recordings, by identity."""
    return {each.identity: each.command_line for each in counted(recordings) if not has_failed(each)}


def is_hidden_failure(recording: Recording) -> bool:
    """Whether `--replace` set it aside while it was failing, and nothing has made that good."""
    return bool(recording.failed_for) and not (recording.superseded or recording.mended)


def may_follow(later: Recording, earlier: Recording) -> bool:
    """A failure stands against a recording that did not know of it, as on another branch. Version 1 kept no list."""
    return earlier.id in later.knew or earlier.superseded or not (must_be_known(earlier) and later.sequence)


def may_share_tests(one: Recording | Failures, other: Recording | Failures) -> bool:
    """Two packages of one repository may each have a test of the same name."""
    pairs = ((f"{a}/", f"{b}/") for a in one.scope for b in other.scope)
    overlap = not (one.scope and other.scope) or any(a.startswith(b) or b.startswith(a) for a, b in pairs)
    return overlap and one.folder == other.folder


def has_open_fault(recording: Recording) -> bool:
    """Whether its reports hold something that refuses the card, whichever criteria it is for."""
    return bool(recording.broken_reports or (recording.failed_tests and not recording.mended))


def _taken_over(old: Recording, new: Recording) -> tuple[Recording, Recording]:
    """Given `--ac`, the same words may have run another script, so the attempt answers for those criteria only."""
    taken = _as_worded_in(old, new.proves, new)
    given = {*old.proves, *old.inherited}.difference(old.yielded)
    if new.proves and not (given and given <= taken):
        rest = without(old, taken)
        is_spent = not criteria_of(rest) and (bool(criteria_of(old)) or not has_open_fault(old))
        return replace(old, superseded=True) if is_spent else rest, new
    inherited = {*new.inherited, *(given - taken)}
    unreached = criteria_of(old) - inherited - taken if not (new.succeeded or new.named) else set()
    new = replace(new, inherited=tuple(sorted(inherited)), borrowed=tuple(sorted({*new.borrowed, *unreached})))
    return replace(old, superseded=True), new


def _set_aside(old: Recording, criteria: Collection[str], new: Recording, *, ran_fewer: bool) -> Recording:
    """`ran_fewer` is whether the old command failed once, and has not passed as many tests since."""
    taken = _as_worded_in(old, criteria, new)
    shared = taken & criteria_of(old)
    # A check of some criteria does not take the place of a suite that had nothing to do with them.
    is_unrelated = not shared and (new.proves or (criteria and old.failed_tests))
    own = set() if is_unrelated else {_ITSELF}
    is_failing = ran_fewer or has_failed(old) or old.broken_reports or old.missing_reports
    failed_for = (shared or (set() if old.failed_for or criteria_of(old) else own)) if is_failing else set()
    return replace(
        without(old, taken),
        set_aside=tuple(sorted({*old.set_aside, *taken, *own})),
        failed_for=tuple(sorted({*old.failed_for, *failed_for})),
    )


def _as_worded_in(old: Recording, criteria: Collection[str], new: Recording) -> set[str]:
    return {*criteria, *(before for before, now in reworded(old.criteria, new.criteria).items() if now in criteria)}


def without(recording: Recording, criteria: Collection[str]) -> Recording:
    """The recording, no longer linked to these criteria."""

    def rest(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in criteria)

    return replace(
        recording,
        yielded=tuple(name for name in recording.proves if name in criteria or name in recording.yielded),
        inherited=rest(recording.inherited),
        borrowed=rest(recording.borrowed),
        named=tuple(test for test in recording.named if test.criterion not in criteria),
    )


def last_attempt(recordings: Sequence[Recording], attempt: Recording, criterion: str) -> Recording:
    """The recording that speaks for a criterion in place of this one, which may be itself."""
    last = attempt
    for later in recordings[recordings.index(attempt) + 1 :]:
        is_for_it = not later.proves or criterion in later.proves or _covers(later, last)
        if is_for_it and is_same_command(last, later) and may_follow(later, last):
            last = later
    return last


def _covers(later: Recording, earlier: Recording) -> bool:
    return earlier.superseded and set(earlier.proves) <= _as_worded_in(earlier, later.proves, later)


def aliases(recordings: Sequence[Recording]) -> dict[str, str]:
    """A name that stays the same from attempt to attempt -> the last one's file.

    A drafted map cites these, so that recording again, on any branch, does not change it.
    """
    return {path.replace(r.id, f"last/{r.slot}", 1): path for r in recordings if r.slot for path in r.hashes}


def carried(recordings: Sequence[Recording], needed: Collection[str], stale: Collection[str]) -> list[Recording]:
    """Those that a seal hands on: all that can still bear on a verdict, and the ones whose ids are `needed`."""
    kept = set(needed)
    for recording in counted(recordings):
        is_idle = recording.id in stale and (is_replaced(recording) or not has_open_fault(recording))
        if criteria_of(recording) or not is_idle or recording.open_failures or is_hidden_failure(recording):
            kept.add(recording.id)
        if recording.borrowed:
            # Only the attempt that reached those tests knows which criteria they meant.
            kept.update([r.id for r in recordings if r.named and is_same_command(r, recording)][-1:])
    return [recording for recording in recordings if recording.id in kept]


def runs_command(command: Sequence[str], declared: str) -> bool:
    """Whether a recorded command is the one that a spec declares: as typed, through a shell, or with more options."""
    if command and basename(command[0]) in _SHELLS:
        if len(command) > 2 and command[1].startswith("-") and command[1].endswith("c"):
            return command[2].split() == declared.split()
        if runs_command(command[1:], declared):
            return True
    try:
        words = shlex.split(declared)
    except ValueError:
        words = declared.split()
    same_program = bool(words and command) and basename(words[0]) == basename(command[0])
    return same_program and list(command[1 : len(words)]) == words[1:]
