"""One thing that a page states, and where it states it."""

from typing import NamedTuple

from gleanery.core.text import label_key
from gleanery.extract.listing.plan import Cell

MAX_VALUES = 50
_MAX_NAME_WORDS = 5


class Fact(NamedTuple):
    source: str
    """`KIND:KEY`, such as `json-ld:offers.price` or `label:weight`. It holds across pages."""
    name: str
    value: Cell
    is_url: bool = False
    trusted: bool = True
    """Whether one page is enough to take it for a field. Others must recur."""
    lasting: bool = False
    """Whether it is about the item even if every page says the same."""
    block: int | None = None
    """Equal for the labelled values of one table or list."""


def kind_of(source: str) -> str:
    return source.partition(":")[0]


def as_text(value: Cell) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def cell_of(texts: list[str]) -> Cell:
    """The distinct texts: one alone as itself, and none as the empty string."""
    distinct = list(dict.fromkeys(filter(None, texts)))[:MAX_VALUES]
    return distinct if len(distinct) > 1 else "".join(distinct)


def name_for(label: str) -> str:
    return "_".join(label_key(label).split()[:_MAX_NAME_WORDS])
