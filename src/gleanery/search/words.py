"""Finds documents by their words. `WH-1000XM4`, `wh1000xm4` and `WH 1000 XM4` find each other."""

import math
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import islice, takewhile

import numpy as np
from numpy.typing import NDArray

from gleanery.core.text import fold

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = r"(?:[^\W\d_]|[\u0900-\u0963\u0981-\u0dff])"  # with the vowel signs of Indic scripts
_PART = re.compile(rf"([{_UNSPACED}]+)|\d+|(?:(?![{_UNSPACED}]){_LETTER})+")
_APOSTROPHES = re.compile(r"['’]s\b|(?<=\w\w)['’](?=\w)")
_SLIGHT = frozenset("a an and at by for from in is of on or the to with".split())
_SHORTEST_PREFIX, _MOST_COMPLETIONS, _WORTH_OF_A_PREFIX = 3, 50, 0.8
_WORTH_OF_CODES = 0.3


class WordIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        self._holders: dict[str, array[int]] = {}
        known: dict[str, list[str]] = {}
        lengths = []
        for place, text in enumerate(texts):
            terms: set[str] = set()
            for chunk in text.split():
                terms.update(known.get(chunk) or known.setdefault(chunk, _terms(chunk)))
            for term in terms:
                (self._holders.get(term) or self._holders.setdefault(term, array("i"))).append(
                    place
                )
            lengths.append(len(terms))
        counts = np.array(lengths, np.float32)
        self._brevity = 1 - 0.1 * counts / (counts + max(counts.sum() / max(len(counts), 1), 1))

    def scores(self, query: str) -> NDArray[np.float32]:
        """How much of the query each document has, from 0 to 1. A rare word counts for more."""
        chunks = [chunk for chunk in query.split() if chunk.lower() not in _SLIGHT] or query.split()
        found, whole = np.zeros(len(self._brevity), np.float32), 0.0
        for term in {term for chunk in chunks for term in _terms(chunk)}:
            holders, worth = self._having(term)
            weight = math.log(1 + (len(found) + 1) / (len(holders) + 1))
            found[holders] += weight * worth
            whole += weight
        scores: NDArray[np.float32] = found * self._brevity / np.float32(whole or 1)
        return scores

    def exactness(self, query: str) -> NDArray[np.float32]:
        """1 for a document with the query's codes, and less if it lacks one that others have."""
        codes = {terms[-1] for terms in map(_terms, query.split()) if terms} & self._holders.keys()
        codes = {code for code in codes if len(code) > 3 and re.search(r"\d", code)}
        factors = np.full(len(self._brevity), 1 - _WORTH_OF_CODES * bool(codes), np.float32)
        for code in codes:
            factors[self._having(code)[0]] += _WORTH_OF_CODES / len(codes)
        return factors

    def _having(self, term: str) -> tuple[NDArray[np.int32], float]:
        """A word that no document has may be the start of others."""
        if term in self._holders:
            return np.frombuffer(self._holders[term], np.int32), 1.0
        places = array("i")
        if len(term) >= _SHORTEST_PREFIX:
            start = bisect_left(self._vocabulary, term)
            following = self._vocabulary[start : start + _MOST_COMPLETIONS]
            for longer in takewhile(lambda word: word.startswith(term), following):
                places += self._holders[longer]
        return np.unique(np.frombuffer(places, np.int32)), _WORTH_OF_A_PREFIX

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted(self._holders)


def _terms(chunk: str) -> list[str]:
    """The runs of letters and of digits, and all of them joined if the chunk is a code."""
    parts, terms = list(_PART.finditer(_APOSTROPHES.sub("", fold(chunk)))), []
    for part in parts:
        word = part[0]
        if part[1]:  # a script with no spaces goes by its letters and their pairs
            terms += [*word, *map("".join, zip(word, islice(word, 1, None), strict=False))]
        else:
            terms.append(_stem(word))
    if len(parts) > 1 and any(part[0].isdigit() for part in parts):
        terms.append("".join(part[0] for part in parts))
    return terms


def _stem(word: str) -> str:
    """One form for a singular and its plural, though it may be neither."""
    return re.sub(r"(?<=\w\w[^aeiou])(?:ies?|y)$|(?<=\w\w[^siu])s$|(?<=ch|sh|ss|\wx)es$", "", word)
