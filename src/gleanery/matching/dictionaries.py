"""Tells real words from slips, by the dictionaries that come with pyspellchecker."""

import gzip
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib import resources

import numpy as np

from gleanery.matching.arrays import Flags, Ints

LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
_COMPOUNDING = ("de", "nl")
_SHORTEST_HEAD, _SHORTEST_TAIL, _LONGEST_COMPOUND = 4, 3, 30


@cache
def _load(language: str) -> Ints:
    """The sorted hashes of a language's words, without their accents.

    `SpellChecker` would take seconds and hundreds of megabytes to hold all seven.
    """
    file = resources.files("spellchecker") / "resources" / f"{language}.json.gz"
    text = gzip.decompress(file.read_bytes()).decode().replace("ß", "ss").replace("œ", "oe")
    words = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").split(b'"')[1::2]
    return np.sort(np.fromiter(map(hash, words), np.int64, len(words)))


def are_words(words: Sequence[str], language: str) -> Flags:
    """Whether the language has each of these words, which are in lower case without accents."""
    if not len(words):
        return np.zeros(0, bool)
    known = _load(language)
    hashes = np.fromiter((hash(word.encode()) for word in words), np.int64, len(words))
    return np.asarray(known.take(known.searchsorted(hashes), mode="clip") == hashes)


def find_languages(words: Sequence[str], *, compounds: bool) -> Ints:
    """For each word, a bit for each of the `LANGUAGES` that has it.

    With `compounds`, two German or Dutch words written as one are a word too.
    """
    found = np.zeros(len(words), np.int64)
    cuts = [
        (place, word[:at], word[at:])
        for place, word in enumerate(words if compounds else ())
        if len(word) <= _LONGEST_COMPOUND
        for at in range(_SHORTEST_HEAD, len(word) - _SHORTEST_TAIL + 1)
    ]
    for bit, language in enumerate(LANGUAGES):
        is_word = are_words(words, language)
        if cuts and language in _COMPOUNDING:
            places, heads, tails = zip(*cuts, strict=True)
            is_word[np.array(places)[are_words(heads, language) & are_words(tails, language)]] = 1
        found |= is_word.astype(np.int64) << bit
    return found
