"""The wording of every finding: its rule, what is wrong, and what to do next.

`{card}` is the card's id and `{n}` the criterion's number. Themes translate by the key.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from proofbook.model.cards import Criterion
from proofbook.model.verdict import PERSONS_RULES, Finding

_RECORD = "`proofbook record {card} --ac {n} -- COMMAND`"
_SUPPLY = (
    "Record the check with "
    + _RECORD
    + " and cite that instead, or supply the right file after `proofbook open {card}`."
)
_RESUPPLY = (
    "Fix what failed, then run `proofbook open {card}` and save the new results in that run as `{file}`. "
    "Or record them with " + _RECORD + ", and take that file out of any row that you wrote."
)
_RUN_AGAIN = (
    "run the tests with `proofbook record {card} -- COMMAND`, or save their new results after `proofbook open {card}`."
)
_SHOOT = "Run `proofbook open {card}`, save a screenshot in its `screenshots` folder"
_ASK = "stop and ask a person, who can agree with `{approve}`."
_IF_WRONG = " If it was the wrong command, record the right one with `--replace`; the page will name this one."
_EXEMPT = ", or give a reason as `screenshot_exempt` in the spec."

# cause -> rule, message, fix
WORDING: dict[str, tuple[str, str, str]] = {
    "no-spec": (
        "no-criteria",
        "The card has no spec, so there is nothing to check it against.",
        "Write `spec.md` in the card's folder, with a list under `## Acceptance Criteria`.",
    ),
    "unreadable-criteria": (
        "no-criteria",
        "No criterion could be read from the spec.",
        "List the criteria under `## Acceptance Criteria`, one `- [ ]` item each, or add their heading to "
        "`criteria.headings` in policy.yaml.",
    ),
    "unread-requirement": (
        "no-criteria",
        "The requirement at line {line} of `{file}` has no criteria that could be read, though others have.",
        "List its criteria under the same heading as the others, one item each.",
    ),
    "doubtful-criterion": (
        "no-criteria",
        "Line {line} of `{file}` seems to be a criterion, but is not an item of a list of criteria.",
        "Make it the last item under `## Acceptance Criteria`, or move it under `## Notes`.",
    ),
    "missing": (
        "not-proven",
        "Nothing proves this criterion.",
        "Record a check with " + _RECORD + ", or a test whose name holds `{card}:AC{n}`.",
    ),
    "needs-confirmation": (
        "not-proven",
        "Evidence was proposed from matching words, and nobody has confirmed it.",
        "Read the proposal. If it proves the criterion, run `proofbook confirm {card} {n}`; else " + _RECORD + ".",
    ),
    "not-positive": (
        "not-proven",
        "The map gives this criterion as `{status}`.",
        "Finish the work and prove it with "
        + _RECORD
        + ", then remove the row from `ac-map.json` or set it to `pass`.",
    ),
    "unverified-criterion": (
        "not-proven",
        "The spec declares the check `{command}` for this criterion, and no passing run of it is recorded.",
        "Run it yourself: `proofbook record {card} --ac {n} -- {command}`.",
    ),
    "no-evidence": (
        "no-evidence",
        "The row claims `{status}` but cites nothing that could be checked: no file, test or recorded command.",
        "Record a check with " + _RECORD + ".",
    ),
    "attachment": (
        "no-evidence",
        "`{file}` is neither a test report that we read nor the log of a runner that we know, so it proves nothing.",
        "Record the check with " + _RECORD + ", which keeps its exit code.",
    ),
    "empty-proof": (
        "empty-proof",
        "`{checks}` cannot fail, whatever the code does, so it proves nothing.",
        "Give the test an assertion about the code and record it again, or record a command that can fail with "
        + _RECORD
        + ". If only a person can check this, run `proofbook link {card} {n} --manual HOW`.",
    ),
    "absent": ("evidence-unusable", "`{file}` does not exist.", _SUPPLY),
    "empty": ("evidence-unusable", "`{file}` is empty.", _SUPPLY),
    "corrupt": (
        "evidence-unusable",
        "`{file}` is cut short or damaged, and cannot be read.",
        _SUPPLY,
    ),
    "bad-picture": (
        "evidence-unusable",
        "`{file}` is damaged, has over 64 million pixels, or is of a kind that pages cannot show (SVG, HEIC).",
        "Save it again as PNG, JPEG or WebP in the open run (`proofbook open {card}`), and cite that.",
    ),
    "too-large": ("evidence-unusable", "`{file}` is larger than a test report or picture may be.", _SUPPLY),
    "outside": ("evidence-unusable", "`{file}` lies outside the card's folders, and was not read.", _SUPPLY),
    "not-evidence": ("evidence-unusable", "`{file}` is the spec, the map or a review page, not evidence.", _SUPPLY),
    "file-list": ("evidence-unusable", "`{file}` only lists files or commits.", _SUPPLY),
    "not-a-picture": ("evidence-unusable", "`{file}` is cited as a picture but is none.", _SHOOT + ", and cite it."),
    "nothing-passed": (
        "evidence-unusable",
        "`{file}` shows no test passing.",
        "Make the tests run, unskipped, and record them again.",
    ),
    "test-absent": (
        "evidence-unusable",
        "`{file}` has no test named `{tests}`.",
        "Cite the test by its name in a test report, or record a run that includes it.",
    ),
    "test-skipped": (
        "evidence-unusable",
        "`{tests}` was skipped.",
        "Make the test run and record it again. If it cannot run here, give it a condition that skips it, such as "
        "`skipif`, and prove the criterion with another test.",
    ),
    "test-left-out": (
        "evidence-unusable",
        "`{tests}` names this criterion, and no recording shows that it ran, with all its cases.",
        "Record a command that runs it, with `--ac {n}` or a test report. If it cannot run here, give it a condition "
        "that skips it. If it is another card's, put that card's id in its name.",
    ),
    "test-switched-off": (
        "evidence-unusable",
        "`{tests}` names this criterion, and is marked to be skipped or to fail. No other test of it is seen to pass.",
        "Take the mark off and record the command again. If the test does run here, record it with a test report, or "
        "with the runner's `-v`.",
    ),
    "test-unclear": (
        "evidence-unusable",
        "`{tests}` may not have run. {why}",
        "Do as that says, then record the same command again.",
    ),
    "report-not-written": (
        "evidence-unusable",
        "`{command}` did not write the report `{file}`.",
        "Give `--junit` the path that the command writes, and record it again.",
    ),
    "report-broken": (
        "evidence-unusable",
        "`{command}` left `{file}` empty, cut short or unreadable, so some tests have no result.",
        "Find out why the runner did not finish it, then record the same command again.",
    ),
    "capture-failed": (
        "evidence-failed",
        "roll ran `{command}`, and it exited with {code}.",
        "Fix what failed, then record it with " + _RECORD + " and cite that instead.",
    ),
    "test-failed": (
        "evidence-failed",
        "`{tests}` failed.",
        "Fix the code or the test, then record a run of that test again. "
        "If it has a new name, record the same command again.",
    ),
    "supplied-test-failed": ("evidence-failed", "`{tests}` failed in `{file}`.", _RESUPPLY),
    "supplied-log-failed": ("evidence-failed", "`{file}` shows a failure: `{line}`.", _RESUPPLY),
    "other-file-failed": (
        "evidence-failed",
        "`{file}` shows a failure, and no newer run shows the tests passing.",
        "Fix what failed, then " + _RUN_AGAIN,
    ),
    "other-file-damaged": (
        "evidence-unusable",
        "`{file}` is empty, cut short or unreadable, so some tests may have no result.",
        "Find out why, then " + _RUN_AGAIN,
    ),
    "log-failed": (
        "evidence-failed",
        "`{file}` shows a failure: `{line}`.",
        "Fix what failed, then record the same command again." + _IF_WRONG,
    ),
    "command-failed": (
        "evidence-failed",
        "`{command}` exited with {code}, not {expected}.",
        "Fix what failed, then record the same command again." + _IF_WRONG,
    ),
    "command-interrupted": (
        "evidence-failed",
        "`{command}` was interrupted.",
        "Record the same command again and let it finish." + _IF_WRONG,
    ),
    "other-tests-failed": (
        "evidence-failed",
        "`{tests}` failed in `{command}`. A failed test refuses the card, even if no criterion cites it.",
        "Fix those tests, then record the same command again.",
    ),
    "other-command-failed": (
        "evidence-failed",
        "`{command}` ran tests on this code, and failed, was interrupted or wrote no report.",
        "Fix what failed, then record the same command again. If it was the wrong command, record the right one "
        "with `--replace` and no `--ac`; the page will name this one.",
    ),
    "unreported-failure": (
        "evidence-failed",
        "`{command}` printed `{line}`, and its reports hold no such failure.",
        "Fix what failed, then record the same command again. If a test only prints that line, "
        "record each runner by itself, with `--replace`.",
    ),
    "failed-test-removed": (
        "test-removed",
        "`{tests}` failed, and has since been deleted, skipped or left out of the run, or has lost an assertion.",
        "Restore the test, make it pass and record a run of it. If it should go, " + _ASK,
    ),
    "other-test-left-out": (
        "test-removed",
        "`{tests}` failed, and later runs leave it out. It is not known to fail without this work.",
        "Make it pass and record a run of it. If it was failing before, check out the commit that this work started "
        "from, run it there with `proofbook verify -- COMMAND`, then come back and verify again. Otherwise " + _ASK,
    ),
    "fewer-tests": (
        "test-removed",
        "`{command}` ran {ran} tests when it failed, and fewer have passed since.",
        "Restore the tests, make them pass and record the same command again. If they should go, " + _ASK,
    ),
    "criterion-changed": (
        "criterion-changed",
        "The criterion's words have changed since its evidence was bound to it.",
        "If the evidence still proves it, run `proofbook confirm {card} {n}`; else " + _RECORD + ".",
    ),
    "recording-stale": (
        "code-changed",
        "The code has changed since `{command}` was recorded: `{files}`.",
        "Record it again (another command needs `--replace`), "
        "or accept it with `proofbook confirm {card} {n} --reason TEXT`.",
    ),
    "code-changed": (
        "code-changed",
        "The code has changed since `{file}` was made: `{files}`.",
        "Run the check again and save its new results after `proofbook open {card}`, "
        "or accept it with `proofbook confirm {card} {n} --reason TEXT`.",
    ),
    "code-unknown": (
        "code-changed",
        "git cannot show here that the code is as it was when `{file}` was made.",
        "Record or supply that evidence again, or accept it with `proofbook confirm {card} {n} --reason TEXT`.",
    ),
    "screenshot-mode": (
        "screenshot-required",
        "The evidence mode is `visual_ui`, and there is no picture.",
        _SHOOT + ".",
    ),
    "screenshot-deliverable_url": (
        "screenshot-required",
        "The spec declares the page `{subject}`, and there is no picture.",
        _SHOOT + ".",
    ),
    "screenshot-physical_terminal": (
        "screenshot-required",
        "The spec declares a physical terminal, and there is no picture.",
        _SHOOT + ".",
    ),
    "screenshot-marked": (
        "screenshot-required",
        "The criterion is marked `[visual-evidence]`, and its row cites no picture.",
        _SHOOT + " under a name that holds `ac{n}`, or cite one in its row.",
    ),
    "screenshot-wording": (
        "screenshot-required",
        "`{subject}` speaks of a screenshot, and there is no picture.",
        _SHOOT + _EXEMPT,
    ),
    "screenshot-surface": (
        "screenshot-required",
        "The card changes what people see (`{subject}`), and there is no picture.",
        _SHOOT + _EXEMPT,
    ),
    "mode-tests": (
        "mode-unmet",
        "The evidence mode `{subject}` needs passing tests or a recorded command.",
        "Record a check with `proofbook record {card} --ac N -- COMMAND`.",
    ),
    "mode-document": (
        "mode-unmet",
        "The evidence mode `docs_content` needs a changed document or a recorded check.",
        "Commit the document with `{card}` in the message, or run `proofbook record {card} --ac N -- COMMAND`.",
    ),
    "unverified-command": (
        "mode-unmet",
        "The spec declares the check `{command}`, and no passing run of it on this code is recorded.",
        "Run it yourself: `proofbook record {card} -- {command}`.",
    ),
    "orphan-row": (
        "orphan-row",
        "The row `{ac}` belongs to no criterion of the spec.",
        "Remove the row from `ac-map.json`, or correct its `ac` and remove its `criterion`.",
    ),
    "duplicate-row": ("orphan-row", "Two rows name this criterion.", "Merge them into one row of `ac-map.json`."),
    "changed": (
        "evidence-changed",
        "`{file}` is no longer as it was sealed or recorded.",
        "Restore the file from git, or make the evidence again and run `proofbook attest {card}`.",
    ),
    "manual": ("manual-check", "A person must check this criterion.", _ASK.capitalize()),
    "manual-linked": ("manual-check", "The builder asks a person to check this criterion: {how}", _ASK.capitalize()),
    "manual-card": ("manual-check", "The spec asks for a person's word on: {subject}", _ASK.capitalize()),
    "stale-accepted": (
        "stale-accepted",
        "The evidence is older than the code, and the builder accepted it: {reason}",
        "Make the evidence again, or " + _ASK,
    ),
    "criterion-removed": ("criteria-weakened", "This criterion was removed: {text}", "Restore it, or " + _ASK),
    "criterion-reworded": (
        "criteria-weakened",
        "A criterion was reworded from “{text}” to “{now}”.",
        "Restore its words, or " + _ASK,
    ),
    "failed-criterion-gone": (
        "criteria-weakened",
        "This criterion failed, lacked proof or was rejected, and was then removed or reworded: {text}",
        "Restore it and make it pass, or " + _ASK,
    ),
    "card-deleted": (
        "criteria-weakened",
        "This branch worked on {deleted} and then deleted it, with this criterion: {text}",
        "Restore the card, or " + _ASK,
    ),
    "rejected-card-deleted": (
        "criteria-weakened",
        "This branch deleted {deleted}, or gave it another id, after it was rejected: {text}",
        "Restore the card, or " + _ASK,
    ),
    "policy-loosened": ("policy-loosened", "This branch loosens the rules: `{change}`.", "Undo that, or " + _ASK),
    "earlier-deleted": ("test-removed", "`{tests}`, which proved {earlier}, was deleted.", "Restore it, or " + _ASK),
    "earlier-skipped": (
        "test-removed",
        "`{tests}`, which proved {earlier}, is now marked to be skipped.",
        "Let it run again, or " + _ASK,
    ),
    "earlier-edited": (
        "test-removed",
        "`{tests}`, which proved {earlier}, no longer checks the same: `{was}` became `{now}`.",
        "Restore it, or " + _ASK,
    ),
    "earlier-dropped": (
        "test-removed",
        "`{tests}`, which proved {earlier}, is no longer run by the command that ran it then.",
        "Let it run again, or " + _ASK,
    ),
    "regressed": (
        "regressed",
        "`{tests}`, which proved {earlier}, fails on this branch.",
        "Fix the code, then run that test again with `proofbook verify -- COMMAND`.",
    ),
    "suite-failed": (
        "evidence-failed",
        "`{command}` failed, was interrupted or left no whole report.",
        "Fix what failed, then run `proofbook verify` again.",
    ),
    "reports-outdated": (
        "code-changed",
        "The code has changed since the reports were written: `{files}`.",
        "Run the tests again, best with `proofbook verify -- COMMAND`.",
    ),
    "unattested": ("unattested", "The card has no finished run.", "Run `proofbook attest {card}`."),
    "unsealed": (
        "unattested",
        "The newest run of {card} is another tool's, and is not tied to this code.",
        "Run `proofbook attest {card}`.",
    ),
    "not-merged": (
        "not-merged",
        "The card is Done, but `{branch}` lacks its commits `{commits}`.",
        "Merge them, or take the card out of Done.",
    ),
    "rejected": (
        "rejected",
        "The card is Done, but this work was rejected.",
        "Read the note with `proofbook runs show {card}`. Mend the work and verify it, or ask for a new decision.",
    ),
    "work-lost": (
        "not-merged",
        "The card is Done, but what was tested of `{files}` is in no commit here, and no longer in the work tree.",
        "Bring it back and commit it, or record the card again and run `proofbook attest {card}`.",
    ),
    "failed-since": (
        "evidence-failed",
        "`{command}` was recorded after the card was attested, and failed.",
        "Mend what failed and record it again, then run `proofbook attest {card}`.",
    ),
    "backlog": ("unreadable", "{error}", "Mend that line, then run the command again."),
    "unreadable": ("unreadable", "{error}", "Mend the file, then run `proofbook audit {card}` again."),
}

_MOST_NAMED = 5


def finding(cause: str, card: str, criterion: Criterion | None = None, **facts: str) -> Finding:
    rule, message, fix = WORDING[cause]
    # A shell would take `#12` for a comment, and commands accept `12`.
    facts = {"card": card.removeprefix("#"), **({"n": str(criterion.number)} if criterion else {}), **facts}
    if rule in PERSONS_RULES:
        facts["approve"] = f"proofbook approve {facts['card']}".strip()
    return Finding(
        rule, criterion.id if criterion else None, message.format(**facts), fix.format(**facts), cause, facts
    )


def as_signed(found: Finding) -> Finding:
    """For a project that lists its reviewers, where only a signed approval answers it."""
    if not (command := found.facts.get("approve")) or command.endswith(" --sign"):
        return found
    signed = f"{command} --sign"
    return replace(found, fix=found.fix.replace(command, signed), facts={**found.facts, "approve": signed})


def identity(found: Finding) -> tuple[str, ...]:
    """What an approval answers, whatever the number of its criterion is now."""
    facts = (f"{key}={value}" for key, value in sorted(found.facts.items()) if key not in ("card", "n", "approve"))
    return found.cause, *facts


def listed(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" (+{more})" if more > 0 else "")
