"""Relevance by embeddings: is a text nearer to the topic than to the other things people link to?

A cosine alone has no fixed meaning: it runs higher for some topics, texts and models than for
others. Its margin over a fixed background of subjects does, in units of that background's spread.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from gleanery.matching.relevance.wording import Topic

Matrix = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Matrix]
"""Gives a row of length one for each text."""

# All but the first are in spreads. docs/accuracy.md says what they were chosen on.
_FACET_SHARE = 0.3
_SOFTNESS = 0.55
_SAME_SUBJECT = 4.5
_SLOPE, _EVEN_ODDS = 1.3, 1.75


@cache
def background() -> list[str]:
    return files(__package__).joinpath("background.txt").read_text("utf-8").splitlines()


class ByMeaning:
    def __init__(self, sentence: str, embed: Embed) -> None:
        topic, self._embed = Topic.of(sentence), embed
        subjects, parts = embed(background()), embed([topic.whole, topic.head, *topic.facets])
        views = [parts[0], parts[1], *([parts[2:].mean(axis=0)] if topic.facets else [])]
        # A mean is shorter than its parts. Only what is not common to all texts is stretched.
        common = subjects.mean(axis=0)
        own = np.mean(views, axis=0) - common
        self._centre = common + own * np.linalg.norm(parts[0] - common) / np.linalg.norm(own)
        self._facets = parts[1:]
        between = (subjects @ subjects.T)[np.triu_indices(len(subjects), 1)]
        self._spread = max(float(between.std()), 1e-6)
        # A subject that is the topic itself is no rival to it.
        nearness = subjects @ self._centre
        limit = max(between.mean() + _SAME_SUBJECT * self._spread, np.median(nearness))
        self._rivals = subjects[nearness <= limit]

    def scores(self, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        vectors = self._embed(texts).astype(np.float64) / self._spread
        nearest_facet = (vectors @ self._facets.T).max(axis=1)
        own = (1 - _FACET_SHARE) * (vectors @ self._centre) + _FACET_SHARE * nearest_facet
        rivals = np.logaddexp.reduce(vectors @ self._rivals.T / _SOFTNESS, axis=1)
        margin = own - _SOFTNESS * (rivals - np.log(len(self._rivals)))
        odds = np.clip(_SLOPE * (margin - _EVEN_ODDS), -30, 30)
        return [round(float(score), 4) for score in 1 / (1 + np.exp(-odds))]
