"""An entity as it was read from a page or a row, before it is stored."""

from dataclasses import dataclass
from typing import Any

MAX_SOURCE_TEXT = 1_500

Values = dict[str, Any]
"""Cleaned values by field. A field without a value is left out."""


@dataclass(frozen=True)
class Found:
    values: Values
    method: str
    """`json-ld`, `microdata`, `microformats`, `opengraph`, `list`, `page`, `model` or `import`."""
    confidence: float
    source_text: str
    flags: tuple[str, ...] = ()
    """Doubts for the curator, each a sentence."""
