"""The public function that scores links by their relevance to a topic."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from gleanery.ai.embedding import Embedder, EmbedderError, Matrix, open_embedder
from gleanery.core.errors import UsageError
from gleanery.core.settings import load_settings
from gleanery.core.text import clean
from gleanery.matching.relevance import ByMeaning, ByWords, background, checked_topic, link_wording

_background_vectors: dict[str, Matrix] = {}


def score_links(links: Iterable[Mapping[str, Any]], topic: str) -> list[float]:
    """How much each link has to do with the topic, from 0 to 1. From 0.3 it is worth a look.

    A link is a dict of `url`, `text` and `context`, of which any may be missing. Its score does
    not depend on the other links.
    """
    sentence = checked_topic(topic)
    if isinstance(links, str | bytes | Mapping) or not isinstance(links, Iterable):
        raise UsageError("links must be a list of dicts, each with url, text and context.")
    texts = [_link_text(link, number) for number, link in enumerate(links)]
    try:
        if texts and (embedder := open_embedder(load_settings())):
            with closing(embedder):
                return ByMeaning(sentence, partial(_embed_with_cache, embedder)).scores(texts)
    except EmbedderError as error:
        warnings.warn(f"{error} The links are scored by their words alone.", stacklevel=2)
    return ByWords(sentence).scores(texts)


def _link_text(link: object, number: int) -> str:
    if not isinstance(link, Mapping):
        raise UsageError(f"Link {number} is not a dict of url, text and context.")
    parts = {name: link.get(name) for name in ("url", "text", "context")}
    for name, value in parts.items():
        if not isinstance(value, str | None):
            raise UsageError(f"The {name} of link {number} is {value!r}, which is not text.")
    if all(value is None for value in parts.values()):
        raise UsageError(f"Link {number} has no url, text or context.")
    return link_wording(**{name: clean(value or "") for name, value in parts.items()})


def _embed_with_cache(embedder: Embedder, texts: Sequence[str]) -> Matrix:
    """The background texts are the same in every call, and for a short list most of the work."""
    if texts is not background():
        return embedder.embed(texts)
    if embedder.name not in _background_vectors:
        _background_vectors[embedder.name] = embedder.embed(texts)
    return _background_vectors[embedder.name]
