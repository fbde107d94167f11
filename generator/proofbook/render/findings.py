"""Findings in the page's language, and as a prompt for an agent."""

from collections.abc import Iterable

from msgspec import Struct

from proofbook.model.verdict import Finding, Judgement, Ruling, Word
from proofbook.render.strings import Strings


class TranslatedFinding(Struct, frozen=True):
    """A finding, translated."""

    rule: str
    ruling: Ruling | None
    message: str
    fix: str
    decider: str

    @property
    def subject(self) -> str:
        """What a person who answered it vouched for."""
        return self.ruling.text if self.ruling and self.rule == "manual-check" else self.message


class TranslatedWord(Struct, frozen=True):
    """A person's word, with what it answers."""

    word: Word
    findings: list[TranslatedFinding]


def told(t: Strings, judgement: Judgement) -> list[TranslatedFinding]:
    """Those that a person decides come first."""
    return _translated(t, judgement, sorted(judgement.findings, key=lambda finding: finding.decider != "person"))


def words_told(t: Strings, judgement: Judgement) -> list[TranslatedWord]:
    return [TranslatedWord(word, _translated(t, judgement, word.findings)) for word in judgement.words]


def _translated(t: Strings, judgement: Judgement, findings: Iterable[Finding]) -> list[TranslatedFinding]:
    rulings = {ruling.id: ruling for ruling in judgement.criteria}
    return [
        TranslatedFinding(
            finding.rule,
            rulings.get(finding.criterion or ""),
            t(f"findings.{finding.cause}.message", finding.message, **finding.facts),
            t(f"findings.{finding.cause}.fix", finding.fix, **finding.facts),
            finding.decider,
        )
        for finding in findings
    ]


def prompt(t: Strings, card: str, findings: list[TranslatedFinding]) -> str:
    lines = [t("review.prompt.opening", card=card), ""]
    for number, finding in enumerate(findings, 1):
        lines.append(f"{number}. [{finding.rule}] {finding.message}")
        if finding.ruling:
            lines.append(f"   {finding.ruling.id}: {' '.join(finding.ruling.text.split())}")
        lines.append(f"   {t('review.next')} {finding.fix}")
    return "\n".join([*lines, "", t("review.prompt.closing", card=card)])
