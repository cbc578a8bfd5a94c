"""Moved."""

from gleanery.matching.relevance.scorer import (
    _ADDRESS,  # noqa: F401 moved
    _MOST_ADDRESS_WORDS,  # noqa: F401 moved
    _MOST_FACETS,  # noqa: F401 moved
    _SAYS_NOTHING,  # noqa: F401 moved
    DEFAULT_TOPIC,  # noqa: F401 moved
    Topic,  # noqa: F401 moved
    _address_words,  # noqa: F401 moved
    link_wording,  # noqa: F401 moved
)
