"""Tells ordinary words from names, by pyspellchecker's word frequencies."""

import gzip
from functools import cache, lru_cache
from importlib.util import find_spec
from math import log10
from pathlib import Path

_LANGUAGES = ("en", "fr", "es", "it", "nl", "pt")
_RARE, _COMMON = 200, 4_000
"""Surnames are mostly counted less often than the first, and hardly ever more than the second."""
_LISTED = 0.65
"""For a word of the German dictionary, which gives nouns and common surnames the same count."""


@lru_cache(maxsize=16384)
def ordinariness(word: str, language: str) -> float:
    """From 0 for a word that is rare or unknown to 1 for a common one, there or in English."""
    count = max(count_word(word, one) for one in {"en", language} if one in _LANGUAGES)
    share = min(1.0, log10(max(count, _RARE) / _RARE) / log10(_COMMON / _RARE))
    if language == "de" and share < _LISTED and count_word(word, "de"):
        return _LISTED
    return share


def count_word(word: str, language: str) -> int:
    """How often the dictionary's makers met the word, which is in lower case.

    The file has a sorted `"word": count` on each line. Searching it in place takes a tenth of the
    time that `SpellChecker` needs to load it.
    """
    entries, wanted = _load(language), word.encode(errors="replace")
    low, high = entries.index(b'"'), entries.rindex(b"\n")
    while low < high:
        start = entries.rindex(b"\n", 0, (low + high) // 2) + 1
        end = entries.index(b"\n", start)
        _, entry, count = entries[start:end].split(b'"')
        if entry == wanted:
            return int(count.strip(b":, "))
        low, high = (end + 1, high) if entry < wanted else (low, start - 1)
    return 0


@cache
def _load(language: str) -> bytes:
    package = find_spec("spellchecker")
    assert package and package.origin, "pyspellchecker is a dependency"
    path = Path(package.origin).with_name("resources") / f"{language}.json.gz"
    return gzip.decompress(path.read_bytes())
