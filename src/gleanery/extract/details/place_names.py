"""Names for the places of a template, from their markup and the kind of their values."""

import re
from itertools import islice, takewhile

from gleanery.core.values.columns import Format
from gleanery.extract.listing.naming import COMMON_FIELDS, FORMER_PRICE_WORDS, LAYOUT_WORDS
from gleanery.html.text import STRUCK_TAGS
from gleanery.html.tree import Element, is_styling, split_words

# On an item's page, these name the page or a part of its layout.
_VAGUE = LAYOUT_WORDS | frozenset(
    """page main detail single job event article object header head hero top wp elementor
    widget module component group heading title name label lead site mod el""".split()
)


def place_name(element: Element, kind: str, format: Format, length: float) -> tuple[str, bool]:
    """The name, and whether it is that of a common field. `length` is that of its values."""
    if kind == "image":
        return "image", True
    holders = [element, *islice(element.ancestors(), 2)]
    # A wrapper's name is the value's only if the wrapper holds little else.
    reach = 2 if kind in ("list", "prose") else 1
    holders = holders[:reach] + [
        e for e in holders[reach:] if e.length < 2 * holders[reach - 1].length
    ]
    inner = takewhile(lambda holder: holder.tag not in ("body", "main"), holders)
    marks = [words for holder in inner for words in _marks(holder)]
    if format.money:
        is_struck = any(e.tag in STRUCK_TAGS for e in (element, *islice(element.ancestors(), 2)))
        if is_struck or any(map(FORMER_PRICE_WORDS.intersection, marks)):
            return "old_price", True
        if marks and "price" in marks[0] and marks[0][-1] in ("amount", "current", "now", "final"):
            return "price", True
    for words in marks:
        telling = [word for word in words if word not in _VAGUE and len(word) > 1]
        if len(telling) == 1 and telling[0] in COMMON_FIELDS:
            return COMMON_FIELDS[telling[0]], True
        if telling:
            return "_".join(telling[-2:]), telling[-1] in COMMON_FIELDS
    if format.money or format.type == "date":
        return "price" if format.money else "date", True
    if kind == "prose" or (length >= 100 and kind == "text"):
        return "description", kind == "prose"
    if element.tag == "address":
        return "address", True
    fallback = {"h2": "subtitle", "figcaption": "caption"}.get(element.tag)
    return fallback or (
        "list" if kind == "list" else "text" if format.type == "string" else "number"
    ), False


def _marks(element: Element) -> list[tuple[str, ...]]:
    marks = sorted(element.marks[:6], key=lambda mark: mark[0] != "[")
    names = [mark.rpartition("__")[2] for mark in marks if not is_styling(mark)] + [
        element.get("id")
    ]
    return [split_words(name[:80]) for name in names if name and not re.search(r"\d", name)]
