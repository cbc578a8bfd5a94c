"""Tells ordinary words from names, by pyspellchecker's word frequencies."""

from bisect import bisect_right
from functools import cache
from importlib.util import find_spec
from math import log10
from pathlib import Path

from isal import isal_zlib

_LANGUAGES = ("en", "fr", "es", "it", "nl", "pt")
_BLOCK = 2_048
_RARE, _COMMON = 200, 4_000
"""Surnames are mostly counted less often than the first, and hardly ever more than the second."""
_LISTED = 0.65
"""For a word of the German dictionary, which gives nouns and common surnames the same count."""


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
    entries, starts, first_words = _load(language)
    wanted = word.encode(errors="replace")
    block = max(0, bisect_right(first_words, wanted) - 1)
    at = entries.find(b'\n"%b": ' % wanted, starts[block], starts[block] + 2 * _BLOCK)
    return (
        int(entries[at + len(wanted) + 5 : entries.index(b"\n", at + 1)].rstrip(b","))
        if at >= 0
        else 0
    )


@cache
def _load(language: str) -> tuple[bytes, list[int], list[bytes]]:
    """The file, where each of its blocks starts, and the first word of each."""
    package = find_spec("spellchecker")
    assert package and package.origin, "pyspellchecker is a dependency"
    path = Path(package.origin).with_name("resources") / f"{language}.json.gz"
    entries = isal_zlib.decompress(path.read_bytes(), wbits=31)  # gzip, faster than zlib reads it
    starts = [entries.index(b'\n"', at) for at in range(0, len(entries) - _BLOCK // 2, _BLOCK)]
    return entries, starts, [entries[at + 2 : entries.index(b'"', at + 2)] for at in starts]
