"""Proposes evidence for criteria by the words that they share."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from proofbook.model.cards import Criterion
from proofbook.review.words import terms


class Candidate(Struct, frozen=True):
    kind: Literal["commit", "test", "file", "screenshot", "command", "activity"]
    text: str
    context: str = ""  # a test's suite or class, a commit's body; weaker than the text


class Match(Struct, frozen=True):
    candidate: int  # its index
    score: float  # 0 to 1
    words: tuple[str, ...]  # as the criterion spells them, best first


def match(criteria: Sequence[Criterion], candidates: Sequence[Candidate]) -> list[list[Match]]:
    """The proposals for each criterion, best first."""
    asked = [terms(criterion.text) for criterion in criteria]
    spread = Counter(term for words in asked for term in words)
    weight = {term: math.log(1 + len(asked) / count) for term, count in spread.items()}
    found: list[list[Match]] = [[] for _ in criteria]
    for index, candidate in enumerate(candidates):
        offered = terms(candidate.text)
        shared = [[term for term in offered if term in words] for words in asked]
        scores = [sum(weight[term] for term in common) for common in shared]
        for row, words, common, score in zip(found, asked, shared, scores, strict=True):
            if score > 0.7 * max(scores):
                row.append(Match(index, score / sum(map(weight.__getitem__, words)), tuple(words[t] for t in common)))
    return [sorted(row, key=lambda found: -found.score)[:10] for row in found]
