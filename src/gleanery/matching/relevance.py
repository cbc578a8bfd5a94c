"""Scores how much a text has to do with a topic, from 0 to 1, and finds its categories."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Protocol
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_TOPIC_LENGTH
from gleanery.core.text import WORD, clean, fold_key
from gleanery.core.word_lists import read_text

DEFAULT_TOPIC = (
    "AI safety and alignment: research, evaluations, organisations and policy aimed at keeping "
    "advanced AI systems controllable, honest and free of catastrophic risk."
)

_MOST_FACETS = 12
_MOST_ADDRESS_WORDS = 20
_ADDRESS = re.compile(r"(?:\w+://)?(?:([^/?#]*)\.)?[^/?#]*([^?#]*)")
_SAYS_NOTHING = frozenset(
    """www com org net co io github gitlab sourceforge html htm php aspx index status watch abs pdf
    projects wiki en""".split()
)

_STEM = 5
_HEAD_WEIGHT, _FACET_WEIGHT = 0.4, 0.2  # one word of the head, or two others, pass 0.3
_FILLERS = frozenset(
    """a an and or of for to in on at by with from about as the that this these those is are be
    its their other i we my our want how what which every any all such like""".split()
)
Matrix = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Matrix]
"""Gives a row of length one for each text."""
# All but the first are in standard deviations of the cosines between background subjects.
_FACET_SHARE = 0.3
_SOFTNESS = 0.55
_SAME_SUBJECT = 4.5
_SLOPE, _EVEN_ODDS = 1.3, 1.75

PATH_MARK = " > "
MOST_CATEGORIES = 3

_LEAST_SCORE = 0.2
_SHARE_OF_THE_BEST = 0.85


def _split_topic(sentence: str) -> tuple[str, list[str]]:
    """The head, which is all before a colon, and the facets: the things listed after it."""
    head, _, rest = sentence.partition(":")
    facets = filter(None, (part.strip(" .") for part in re.split(r"[,;]| and ", rest)))
    return head.strip() or sentence, list(facets)[:_MOST_FACETS]


def link_wording(url: str, text: str, context: str) -> str:
    said = context if text in context else f"{text}: {context}" if context else text
    return f"{said} {_address_words(url)}".strip()


def _address_words(url: str) -> str:
    found = _ADDRESS.match(url)
    assert found is not None  # every part is optional
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", f"{found[1] or ''} {unquote(found[2])}")
    words = [w for w in re.findall(r"[^\W\d_]{2,}", spaced) if w.lower() not in _SAYS_NOTHING]
    return " ".join(words[:_MOST_ADDRESS_WORDS])


class Scorer(Protocol):
    def scores(self, texts: Sequence[str]) -> list[float]: ...


def checked_topic(topic: object) -> str:
    if not isinstance(topic, str) or not any(map(str.isalnum, topic)):
        raise UsageError("The topic must be a sentence that says which links matter.")
    if len(sentence := clean(topic)) > MAX_TOPIC_LENGTH:
        raise UsageError(f"The topic is longer than the limit of {MAX_TOPIC_LENGTH:,} characters.")
    return sentence


class ByWords:
    def __init__(self, sentence: str) -> None:
        self._weights = dict.fromkeys(_stems(sentence), _FACET_WEIGHT)
        self._weights |= dict.fromkeys(_stems(_split_topic(sentence)[0]), _HEAD_WEIGHT)

    def scores(self, texts: Sequence[str]) -> list[float]:
        totals = (sum(self._weights.get(stem, 0) for stem in _stems(text)) for text in texts)
        return [round(1 - math.exp(-total), 4) for total in totals]


def _stems(text: str) -> set[str]:
    words = map(fold_key, WORD.findall(text))
    return {word.removesuffix("s")[:_STEM] for word in words if word not in _FILLERS}


@cache
def background() -> list[str]:
    return read_text(__package__, "word_lists/background_subjects.txt").splitlines()


class ByMeaning:
    """Scores whether a text is nearer to the topic than to the other things people link to.

    A cosine alone has no fixed meaning: it runs higher for some topics, texts and models than for
    others. Its margin over a fixed background of subjects does, in units of their spread.
    """

    def __init__(self, sentence: str, embed: Embed) -> None:
        self._embed = embed
        head, facets = _split_topic(sentence)
        subjects, parts = embed(background()), embed([sentence, head, *facets])
        views = [parts[0], parts[1], *([parts[2:].mean(axis=0)] if facets else [])]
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


class Category(NamedTuple):
    name: str
    description: str

    @property
    def sentence(self) -> str:
        name = self.name.rpartition(PATH_MARK)[2].replace("_", " ")
        return f"{name}: {self.description}" if self.description else name


def narrowest(names: Sequence[str]) -> list[str]:
    """The first few category names, without any that is the parent of another."""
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
