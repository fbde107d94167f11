"""A run as markdown that fits a pull request comment or a CI job summary, and the entries that it is made of."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from proofbook.model.branch import EarlierCard, WeakenedTest
from proofbook.model.change import FileChange
from proofbook.model.pages import ReviewPage
from proofbook.model.review import SignOff
from proofbook.model.verdict import POSITIVE, Judgement, Proof, Ruling, Word
from proofbook.render.comment import Chapter, Entry, Rank, code, comment, literal, ranked
from proofbook.render.decisions import actor_of, manual_checks, shown_sign_offs, shown_statuses
from proofbook.render.filters import day, shell
from proofbook.render.findings import TranslatedFinding, told, words_told
from proofbook.render.strings import Strings
from proofbook.render.theme import Theme, cleared

if TYPE_CHECKING:
    from proofbook.privacy.masking import Safe

_MOST_NAMED = 5  # tests of a proof, proofs of a criterion, and findings of a word
_MOST_EDITED_LINES = 12
_SIGNS = {
    **dict.fromkeys((*POSITIVE, "on-word", "holds"), "✅"),
    **dict.fromkeys(("refused", "rejected", "fail", "regressed"), "❌"),
    **dict.fromkeys(("not-required", "empty", "none", "not-run"), "➖"),
}
_BOLD = re.compile(r"(`[^`]+`)|\*\*(\w[^*]*)\*\*")  # its stars would show once escaped; code keeps its own


def markdown_summary(theme: Theme, page: "Safe[ReviewPage]") -> str:
    t, shown = theme.strings, cleared(page)
    review, findings = shown.review, told(t, shown.review.judgement)
    chapters = [
        Chapter(t(title), finding_entries(t, [each for each in findings if each.decider == decider], t("review.card")))
        for decider, title in (("person", "review.asked"), ("builder", "review.findings"))
    ]
    chapters += [
        Chapter(t("review.criteria"), criterion_entries(t, shown)),
        Chapter(t("review.sign-off"), decision_entries(t, review.judgement, shown.sign_offs, shown.rejection)),
        Chapter(t("review.spec-edits"), edit_entries(t, shown.spec_edits)),
        weakened_chapter(t, shown.weakened),
    ]
    return comment(
        t, [f"## {title_of(t, shown.standing, f'{review.card} {review.title}')}", *facts(t, shown)], chapters
    )


def sign(state: str) -> str:
    return _SIGNS.get(state, "⚠️")


def title_of(t: Strings, standing: str, name: str) -> str:
    return f"{sign(standing)} {t(f'review.verdict.{standing}')} · {literal(name)}"


def facts(t: Strings, page: ReviewPage) -> list[str]:
    """The paragraphs under a card's title."""
    review, judgement = page.review, page.review.judgement
    figures = [t("review.proven", n=judgement.proven, all=len(judgement.criteria))] * bool(judgement.criteria)
    figures += [
        t(f"review.tests.{outcome}", n=count)
        for outcome in ("passed", "failed", "skipped")
        if (count := getattr(judgement.tests, outcome))
    ]
    figures.append(f"{t('review.run')} {literal(review.run)}")
    notices = {"outgrown": page.outgrown, "unsealed": review.sealed is None}
    paragraphs = [" · ".join(figures), *(f"> {t(f'review.{name}.why')}" for name, holds in notices.items() if holds)]
    paragraphs += _set_aside(t, judgement.set_aside)
    if page.earlier:
        paragraphs.append(f"{t('review.earlier')} · {earlier_state(t, page.earlier)}")
    return paragraphs


def earlier_state(t: Strings, card: EarlierCard) -> str:
    held = card.held and f"{t('review.last-held')} {day(card.held.time)}"
    state = f"{sign(card.state)} **{t(f'review.earlier.{card.state}')}**"
    return _joined(state, card.approved and t("review.earlier.agreed"), _named(card.tests), held)


def finding_entries(t: Strings, findings: Sequence[TranslatedFinding], whole: str) -> list[Entry]:
    """`whole` names the place of a finding that is about no criterion."""

    def entry(finding: TranslatedFinding) -> str:
        place = f"AC{finding.ruling.number}" if finding.ruling else whole
        lines = [f"- **{place}** {literal(finding.message)} {code(finding.rule)}"]
        if finding.decider == "person":
            question = t(f"review.ask.{finding.rule}", t("review.ask"))
            lines.append(_joined(finding.ruling and _wording(finding.ruling), f"**{question}**"))
        return "\n  - ".join([*lines, f"{t('review.next')} {literal(finding.fix)}"])

    return ranked(Rank.TROUBLE, map(entry, findings))


def criterion_entries(t: Strings, page: ReviewPage) -> list[Entry]:
    judgement = page.review.judgement
    checks, statuses = manual_checks(judgement), shown_statuses(judgement)
    recordings = {recording.id: recording for recording in page.review.recordings}
    makers = {exhibit.path: recordings.get(exhibit.recording) for exhibit in page.review.exhibits}

    def how(proof: Proof) -> str:
        if maker := makers.get(proof.path):
            is_output = proof.path == maker.log
            source = t(
                "review.proof.command" if is_output else "review.proof.recorded", command=code(shell(maker.command))
            )
            source = source if is_output or proof.cases else _joined(code(proof.path), source)
        elif proof.path:
            source = t("review.proof.supplied", file=code(proof.path))
        else:
            source = f"{t(f'review.origin.{proof.origin}')} {code(proof.commit[:9] or proof.url or proof.label)}"
        tests = _named([case.name for case in proof.cases], proof.more_cases)
        result = proof.result != "passed" and f"**{t(f'review.result.{proof.result}')}**"
        return _joined(tests and t("review.proof.tests", tests=tests), source, result)

    def entry(ruling: Ruling) -> str:
        status = statuses[ruling.id]
        flaky = any(case.flaky for proof in ruling.proofs for case in proof.cases) and t("review.flaky")
        head = _joined(f"AC{ruling.number}", t(f"review.status.{status}"), flaky)
        lines = [f"- {sign(status)} **{head}** · {_wording(ruling)}"]
        if word := checks.get(ruling.id):
            lines.append(_whose(t, word))
        if status == "regressed":
            lines.append(t("review.status.regressed.why"))
        lines += _first(t, [how(proof) for proof in ruling.proofs])
        lines += _set_aside(t, ruling.set_aside)
        if ruling.reason:
            lines.append(f"{t('review.reason')} {literal(ruling.reason)}")
        lines += [
            _joined(f"**{t('review.amended', by=literal(each.by))}**", code(each.tests), _who(t, each.word))
            for each in page.amendments
            if each.criterion == ruling.id
        ]
        return "\n  - ".join(lines)

    return ranked(Rank.CRITERION, map(entry, judgement.criteria))


def decision_entries(
    t: Strings, judgement: Judgement, sign_offs: Sequence[SignOff], rejection: SignOff | None = None
) -> list[Entry]:
    def entries() -> Iterator[str]:
        if rejection:
            yield f"- **{t('review.rejected-before')}** · {_who(t, rejection)}"
        for each in words_told(t, judgement):
            about = [
                f"{f'AC{found.ruling.number} ' if found.ruling else ''}{literal(found.subject)}"
                for found in each.findings
            ]
            head = _joined(f"- **{_whose(t, each.word)}**", literal(each.word.note))
            yield "\n  - ".join([head, *_first(t, about)])
        for shown in shown_sign_offs(sign_offs, judgement):
            decision = _joined(
                t(f"review.decision.{shown.sign_off.decision}"), not shown.stands and t("review.overtaken")
            )
            yield f"- **{decision}** · {_who(t, shown.sign_off)}"

    return ranked(Rank.NOTABLE, entries())


def edit_entries(t: Strings, edits: Sequence[FileChange]) -> list[Entry]:
    def entry(file: FileChange) -> str:
        head = _joined(f"- {code(file.path)}", file.status != "modified" and t(f"review.file.{file.status}"))
        # A whole new spec is no edit worth quoting.
        is_quoted = file.status not in ("added", "untracked") or not file.path.endswith(".md")
        lines = [line for line in file.patch.splitlines() if is_quoted and line[:1] in "+-" and line[1:].strip()]
        return "\n  - ".join([head, *_first(t, [code(f"{line[0]} {line[1:]}") for line in lines], _MOST_EDITED_LINES)])

    return ranked(Rank.NOTABLE, map(entry, edits))


def weakened_chapter(t: Strings, tests: Sequence[WeakenedTest]) -> Chapter:
    def entry(test: WeakenedTest) -> str:
        head = _joined(f"- ⚠️ **{t(f'review.weakened.{test.kind}')}**", code(test.name), code(test.path))
        lines = (code(f"{mark} {text}") for mark, text in (("-", test.was), ("+", test.now)) if text)
        return "\n  - ".join([head, *lines])

    return Chapter(t("review.weakened"), ranked(Rank.NOTABLE, map(entry, tests)))


def _wording(ruling: Ruling) -> str:
    return literal(_BOLD.sub(lambda found: found[1] or found[2], ruling.text))


def _set_aside(t: Strings, commands: Sequence[str]) -> list[str]:
    return [f"⚠️ **{t('review.set-aside')}** {_named(commands)} {t('review.set-aside.why')}"] if commands else []


def _whose(t: Strings, word: Word) -> str:
    name = literal(word.name) or t("review.actor.human")
    return _joined(t("review.word", name=name), word.signed and t("review.word.signed"))


def _who(t: Strings, sign_off: SignOff) -> str:
    actor = t(f"review.actor.{actor_of(sign_off)}")
    return _joined(literal(sign_off.signer or sign_off.name), actor, literal(sign_off.note))


def _named(names: Sequence[str], more: int = 0) -> str:
    more += max(len(names) - _MOST_NAMED, 0)
    return ", ".join(map(code, names[:_MOST_NAMED])) + f" (+{more})" * bool(more)


def _first(t: Strings, lines: list[str], most: int = _MOST_NAMED) -> list[str]:
    return [*lines[:most], t("review.more", n=len(lines) - most)] if len(lines) > most else lines


def _joined(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)
