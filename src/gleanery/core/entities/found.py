"""An entity as it was read from a page or a row, before it is stored."""

from dataclasses import dataclass
from typing import Any

MAX_SOURCE_TEXT = 1_500
METHODS = tuple("json-ld microdata microformats opengraph feed list page model import".split())
DOUBTFUL = "The page gives only weak evidence for it, so it may be misread."
"""The flag of an entity that was read with a confidence below `MIN_UNFLAGGED`."""
MIN_UNFLAGGED = 0.7

Values = dict[str, Any]
"""Cleaned values by field. A field without a value is left out."""


@dataclass(frozen=True)
class FoundEntity:
    values: Values
    method: str
    """One of `METHODS`."""
    confidence: float
    """How likely it is to be right."""
    source_text: str
    flags: tuple[str, ...] = ()
    """Doubts for the curator, each a sentence."""
    moved_from: tuple[str, ...] = ()
    """The former dates of an event that was rescheduled, as the source words them."""


def apply_edits(extracted: Values, edits: Values) -> Values:
    """What was extracted, with a curator's edits over it. An edit of None clears its field."""
    return {name: value for name, value in (extracted | edits).items() if value is not None}


def as_list(value: Any) -> list[Any]:
    """The values of a field or a cell, which holds several, one or none."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]
