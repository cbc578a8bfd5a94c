"""The two in-memory indexes of a table's rows: by keywords, and by vectors.

Each is built from one text for each row, and scores all rows at once, in the same order.
"""

import math
import re
import threading
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, partial
from itertools import islice, pairwise, takewhile

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from gleanery.ai.embedding import Matrix, check_same_width
from gleanery.core.text import fold
from gleanery.core.word_lists import load_toml, words_in
from gleanery.datasets.views import Frame, texts_to_embed, texts_to_match
from gleanery.store.vectors import read_vectors, text_hash

Scores = NDArray[np.float32]

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = r"(?:[^\W\d_]|[\u0900-\u0963\u0981-\u0dff])"  # with the vowel signs of Indic scripts
_TOKEN = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|\d+|(?:(?![{_UNSPACED}]){_LETTER})+")
_APOSTROPHES = re.compile(r"['’]s\b|(?<=\w\w)['’](?=\w)")
_PLURAL_ENDING = re.compile(r"(?<=\w\w[^aeiou])(?:ies?|y)$|(?<=\w\w[^siu])s$|(?<=ch|sh|ss|\wx)es$")
_STOP_WORDS = words_in(load_toml(__package__, "stop_words.toml"))

_MIN_PREFIX_LENGTH = 3
_MAX_COMPLETIONS = 50
_PREFIX_MATCH_WEIGHT = 0.8
_MAX_LENGTH_PENALTY = 0.1
_MIN_CODE_LENGTH = 4
_MISSING_CODE_PENALTY = 0.3
_LOAD_BATCH = 5_000


class KeywordIndex:
    """An inverted index. `WH-1000XM4`, `wh1000xm4` and `WH 1000 XM4` find each other."""

    def __init__(self, texts: Iterable[str]) -> None:
        postings: dict[str, array[int]] = defaultdict(partial(array, "i"))
        tokenize = cache(_tokenize)  # the rows of a table repeat their words
        term_counts = []
        for row, text in enumerate(texts):
            terms = {term for word in text.split() for term in tokenize(word)}
            for term in terms:
                postings[term].append(row)
            term_counts.append(len(terms))
        self._postings = dict(postings)
        lengths = np.array(term_counts, np.float32)
        mean_length = max(lengths.sum() / max(len(lengths), 1), 1)
        self._length_factors = 1 - _MAX_LENGTH_PENALTY * lengths / (lengths + mean_length)

    def score(self, query: str) -> Scores:
        """How much of the query each row has, from 0 to 1. A rare word counts for more."""
        words = [word for word in query.split() if word.lower() not in _STOP_WORDS]
        terms = {term for word in words or query.split() for term in _tokenize(word)}
        matched = np.zeros(len(self._length_factors), np.float32)
        total = 0.0
        for term in terms:
            rows, match_weight = self._find_rows(term)
            idf = math.log(1 + (len(matched) + 1) / (len(rows) + 1))
            matched[rows] += idf * match_weight
            total += idf
        scores: Scores = matched * self._length_factors / np.float32(total or 1)
        return scores

    def code_factors(self, query: str) -> Scores:
        """1 for a row with the query's codes, such as model numbers, and less for one without.

        A code that no row has is ignored.
        """
        last_terms = {terms[-1] for terms in map(_tokenize, query.split()) if terms}
        codes = [term for term in last_terms if _is_code(term) and term in self._postings]
        without_any = 1 - _MISSING_CODE_PENALTY if codes else 1
        factors = np.full(len(self._length_factors), without_any, np.float32)
        for code in codes:
            rows, _ = self._find_rows(code)
            factors[rows] += _MISSING_CODE_PENALTY / len(codes)
        return factors

    def _find_rows(self, term: str) -> tuple[NDArray[np.int32], float]:
        """The rows that have the term, or else a term that starts with it; and a match's weight."""
        if term in self._postings:
            return np.frombuffer(self._postings[term], np.int32), 1.0
        rows = array("i")
        if len(term) >= _MIN_PREFIX_LENGTH:
            start = bisect_left(self._vocabulary, term)
            following = self._vocabulary[start : start + _MAX_COMPLETIONS]
            for longer in takewhile(lambda word: word.startswith(term), following):
                rows += self._postings[longer]
        return np.unique(np.frombuffer(rows, np.int32)), _PREFIX_MATCH_WEIGHT

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted(self._postings)


def _tokenize(word: str) -> list[str]:
    """The word's runs of letters and of digits; and last, if it is a code, all of them joined."""
    tokens = list(_TOKEN.finditer(_APOSTROPHES.sub("", fold(word))))
    terms = []
    for token in tokens:
        if letters := token["unspaced"]:  # such a script is indexed by its letters and their pairs
            terms += [*letters, *map("".join, pairwise(letters))]
        else:  # a singular and its plural get one form, though that may be neither
            terms.append(_PLURAL_ENDING.sub("", token[0]))
    if len(tokens) > 1 and any(token[0].isdigit() for token in tokens):
        terms.append("".join(token[0] for token in tokens))
    return terms


def _is_code(term: str) -> bool:
    return len(term) >= _MIN_CODE_LENGTH and re.search(r"\d", term) is not None


class VectorIndex:
    """The rows' vectors as one matrix. It is scanned whole, so that no filter costs recall."""

    def __init__(self, texts: Iterable[str], model: str) -> None:
        self.model = model
        self._missing: dict[str, list[int]] = defaultdict(list)
        """The rows of each text whose vector is not in the matrix yet."""
        self._size = 0
        for text in texts:
            if text:
                self._missing[text].append(self._size)
            self._size += 1
        self._matrix: Matrix | None = None
        self._lock = threading.Lock()

    @property
    def missing_texts(self) -> list[str]:
        with self._lock:
            return list(self._missing)

    def load(self, connection: sa.Connection) -> None:
        """Read those of the missing vectors that are stored."""
        with self._lock:
            texts = iter(list(self._missing))
            while batch := {text_hash(text): text for text in islice(texts, _LOAD_BATCH)}:
                if stored := read_vectors(connection, self.model, batch):
                    self._add({batch[key]: vector for key, vector in stored.items()})

    def score(self, query: Matrix) -> Scores:
        """Each row's cosine similarity, or 0 if that is negative or the row has no vector."""
        if self._matrix is None:
            return np.zeros(self._size, np.float32)
        check_same_width([self._matrix[0], query], self.model)
        cosines: Scores = self._matrix @ query
        return cosines.clip(0, 1, out=cosines)

    def _add(self, vectors: dict[str, Matrix]) -> None:
        if self._matrix is None:
            width = len(next(iter(vectors.values())))
            self._matrix = np.zeros((self._size, width), np.float32)
        check_same_width([self._matrix[0], *vectors.values()], self.model)
        for text, vector in vectors.items():
            self._matrix[self._missing.pop(text)] = vector


class TableIndexes:
    """A table's two indexes, each of which is built on first use."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._keywords: KeywordIndex | None = None
        self._vectors: VectorIndex | None = None
        self._lock = threading.Lock()

    def keywords(self) -> KeywordIndex:
        with self._lock:
            if self._keywords is None:
                self._keywords = KeywordIndex(texts_to_match(self._frame))
            return self._keywords

    def vectors(self, model: str) -> VectorIndex:
        with self._lock:
            if self._vectors is None or self._vectors.model != model:
                self._vectors = VectorIndex(texts_to_embed(self._frame), model)
            return self._vectors
