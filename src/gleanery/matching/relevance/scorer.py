"""What the two ways of scoring share."""

from collections.abc import Sequence
from typing import Protocol

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_TOPIC_LENGTH
from gleanery.core.text import clean


class Scorer(Protocol):
    def scores(self, texts: Sequence[str]) -> list[float]: ...


def checked_topic(topic: object) -> str:
    if not isinstance(topic, str) or not any(map(str.isalnum, topic)):
        raise UsageError("The topic must be a sentence that says which links matter.")
    if len(sentence := clean(topic)) > MAX_TOPIC_LENGTH:
        raise UsageError(f"The topic is longer than the limit of {MAX_TOPIC_LENGTH:,} characters.")
    return sentence
