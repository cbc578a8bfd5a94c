"""Relevance with no embedder: how many of the topic's own words a text has."""

import math
from collections.abc import Sequence

from gleanery.core.text import WORD, fold_key
from gleanery.matching.relevance.wording import Topic

_STEM = 5
_HEAD_WEIGHT, _FACET_WEIGHT = 0.4, 0.2  # one word of the head, or two others, pass 0.3
_FILLERS = frozenset(
    """a an and or of for to in on at by with from about as the that this these those is are be
    its their other i we my our want how what which every any all such like""".split()
)


class ByWords:
    def __init__(self, sentence: str) -> None:
        topic = Topic.of(sentence)
        self._weights = dict.fromkeys(_stems(topic.whole), _FACET_WEIGHT)
        self._weights |= dict.fromkeys(_stems(topic.head), _HEAD_WEIGHT)

    def scores(self, texts: Sequence[str]) -> list[float]:
        totals = (sum(self._weights.get(stem, 0) for stem in _stems(text)) for text in texts)
        return [round(1 - math.exp(-total), 4) for total in totals]


def _stems(text: str) -> set[str]:
    words = map(fold_key, WORD.findall(text))
    return {word.removesuffix("s")[:_STEM] for word in words if word not in _FILLERS}
