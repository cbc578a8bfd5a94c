"""Finds which of a taxonomy's categories a text belongs to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gleanery.matching.relevance.scorer import ByMeaning, ByWords, Embed

PATH_MARK = " > "
MOST_CATEGORIES = 3

_LEAST_SCORE = 0.2
_SHARE_OF_THE_BEST = 0.85


class Category(NamedTuple):
    name: str
    description: str

    @property
    def sentence(self) -> str:
        name = self.name.rpartition(PATH_MARK)[2].replace("_", " ")
        return f"{name}: {self.description}" if self.description else name


def narrowest(names: Sequence[str]) -> list[str]:
    """The first few, less any that only hold another of them."""
    outer = {name for name in names if any(n.startswith(name + PATH_MARK) for n in names)}
    return [name for name in dict.fromkeys(names) if name not in outer][:MOST_CATEGORIES]


class Sorter:
    def __init__(self, taxonomy: Sequence[Category], topic: str, embed: Embed | None) -> None:
        sentences = [category.sentence for category in taxonomy]
        self._names, self._embed = [category.name for category in taxonomy], embed
        self._scorers = [ByMeaning(s, embed) if embed else ByWords(s) for s in sentences]
        if embed and taxonomy:
            # All categories speak of the topic, so only what else they say can tell them apart.
            vectors, shared = embed(sentences), embed([topic])[0]
            rest = vectors - np.outer(vectors @ shared, shared)
            self._rests = rest / np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-3)

    def categories_of(self, text: str) -> list[str]:
        """The best first. None may fit."""
        scores = [scorer.scores([text])[0] for scorer in self._scorers]
        fitting = [n for n, score in enumerate(scores) if score >= _LEAST_SCORE]
        if not fitting:
            return []
        merits = self._rests @ self._embed([text])[0] if self._embed else np.array(scores)
        best, *others = sorted(fitting, key=lambda n: -merits[n])
        close = [n for n in others if merits[n] >= _SHARE_OF_THE_BEST * merits[best]]
        return narrowest([self._names[n] for n in (best, *close)])
