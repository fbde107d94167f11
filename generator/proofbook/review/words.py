"""Cuts prose and identifiers into terms that can be compared."""

import re
import unicodedata

import Stemmer

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[ァ-ー]{2,}|(?=([一-鿿]{2}))")
_STOP = frozenset(
    re.findall(
        r"\w+", "a an and are as at be by for given if in is it of on or shall should test the then to when with"
    )
)


def terms(text: str) -> dict[str, str]:
    """Each term of the text, with its spelling there."""
    stemmer = Stemmer.Stemmer("english")
    found = (word[1] or word[0] for word in _WORD.finditer(unicodedata.normalize("NFKC", text)))
    return {stemmer.stemWord(word.lower()): word for word in found if word.lower() not in _STOP}
