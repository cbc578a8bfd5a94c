"""Tells when two columns hold different things, though their headers or kinds agree."""

from gleanery.matching.linking.likeness import (
    ENOUGH_PAIRS,
    overlap,
)
from gleanery.matching.linking.links import Link
from gleanery.matching.linking.namesakes import are_namesakes
from gleanery.matching.linking.topics import NAME_PARTS, NAMES, PLACES

_GENERATION = 15  # years


def is_plainly_refuted(link: Link) -> bool:
    """In one layout a few pairs are not enough: they may be lookalikes that a code tells apart."""
    rows = min(len(side.rows) for side in link.sides)
    is_backed = link.agreement.sure >= max(ENOUGH_PAIRS, min(rows / 4, 100))
    return is_refuted(link) and (is_backed or not are_namesakes(*link.sides))


def is_refuted(link: Link) -> bool:
    """Whether the columns hold different things, whatever their headers say.

    Alike columns are kept even if they never agree: the rows may be branches, or next year's show.
    """
    a, b = link.sides
    if link.basis in ("values", "user"):
        return False
    is_long = min(len(a.rows), len(b.rows)) >= 4
    if a.form in ("date", "year") and a.span and b.span and is_long:
        if max(a.span[0] - b.span[1], b.span[0] - a.span[1]) > _GENERATION:
            return True
    sure = link.agreement.sure
    if not sure or link.agreement.sure_share >= 0.05:
        return False
    topics = a.topics | b.topics
    if link.basis == "kind":
        return True
    if topics & {"address", "latitude", "longitude", "price", "amount", *PLACES}:
        return a.form == "words" and sure > 1 and not overlap(a.vocabulary, b.vocabulary)
    if "article" in topics and a.shapes["9" * 13] and b.shapes["9" * 13]:
        return False  # a barcode is the same in every shop
    is_amount = a.form == "number" and not all(map(str.isdecimal, a.vocabulary))
    if a.form in ("code", "number", "url") and min(a.variety, b.variety) > 0.95 and not is_amount:
        return sure >= (ENOUGH_PAIRS if topics & {"article", "model"} else 1)
    if a.form == "words":
        return sure > 1 and overlap(a.vocabulary, b.vocabulary) < 0.05
    is_occasion = a.form in ("date", "clock") and bool(topics & {"start", "when"})
    return link.header < 1 and sure >= ENOUGH_PAIRS and not is_occasion


def names_differ(link: Link) -> bool:
    return (
        link.agreement.sure >= 3
        and link.agreement.sure_share < 0.05
        and link.basis == "headers"
        and all(
            s.form == "words" and s.can_name and s.topics & (NAMES | NAME_PARTS) for s in link.sides
        )
    )
