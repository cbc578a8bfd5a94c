"""A set of documents with its two indexes, each of which is built on first need."""

import threading
from collections.abc import Callable, Iterable

from gleanery.search.meanings import MeaningIndex
from gleanery.search.words import WordIndex

Texts = Callable[[], Iterable[str]]


class Documents:
    def __init__(self, to_match: Texts, to_embed: Texts) -> None:
        self._to_match, self._to_embed = to_match, to_embed
        self._words: WordIndex | None = None
        self._meanings: dict[str, MeaningIndex] = {}
        self._lock = threading.Lock()

    def words(self) -> WordIndex:
        with self._lock:
            self._words = self._words or WordIndex(self._to_match())
            return self._words

    def meanings(self, model: str) -> MeaningIndex:
        with self._lock:
            if model not in self._meanings:
                self._meanings = {model: MeaningIndex(self._to_embed(), model)}
            return self._meanings[model]
