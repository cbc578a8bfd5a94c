"""Whether a proposed item selector names a list, and a better one than analysis found."""

import re
from itertools import islice, pairwise

from gleanery.core.values.context import Context
from gleanery.extract.listing.reader import Reading, read_page
from gleanery.extract.proposals.trial import Rejected, elements_in, is_within, matches
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS, Element, split_words

_MENU_WEIGHT = 0.25
_FILLER = frozenset("the all and for from every each this that list page item items".split())


def proposed_list(document: Document, selector: str, context: Context, subject: str) -> Reading:
    """The page read by the selector. `subject` is the user's words for the items, if any."""
    heads = matches(document, selector)
    if any(a.contains(b) for a, b in pairwise(sorted(heads, key=lambda head: head.index))):
        raise Rejected("its matches lie within one another")
    reading = read_page(document, context, selector)
    if reading.plan is None or len(reading.rows) < 2:
        raise Rejected("it matches fewer than two items")
    if not _naming(reading, subject):
        if _weight(reading) < _MENU_WEIGHT:
            raise Rejected("it matches a menu")
        if _width(reading) < 2 and not all(head.marks or head.tag == "li" for head in heads):
            raise Rejected("it matches plain text, and not records")
    return reading


def is_same_list(a: Reading, b: Reading) -> bool:
    ours, theirs = _heads(a), _heads(b)
    return len(ours) == len(theirs) and all(
        x.contains(y) or y.contains(x) for x, y in zip(ours, theirs, strict=True)
    )


def is_apart(a: Reading, b: Reading) -> bool:
    ours, theirs = set(_heads(a)), set(_heads(b))
    return not any(is_within(e, theirs) for e in ours) and not any(
        is_within(e, ours) for e in theirs
    )


def is_better(new: Reading, old: Reading, subject: str) -> bool:
    """Whether the page itself bears the proposal out. The model's word is not enough."""
    if not is_apart(new, old):
        has_more = len(new.rows) > len(old.rows) and set(_heads(new)) >= set(_heads(old))
        return has_more and _width(new) >= _width(old) and _is_even(new)
    if _naming(new, subject) != _naming(old, subject):
        return _naming(new, subject) > _naming(old, subject)
    is_weak = _weight(old) < 1 or _width(old) <= 2
    return is_weak and _weight(new) >= min(1, _weight(old)) and _width(new) > _width(old)


def _heads(reading: Reading) -> list[Element]:
    return reading.document.tree.elements_of([row.parts[0] for row in reading.rows if row.parts])


def _width(reading: Reading) -> int:
    fields = reading.plan.fields if reading.plan else ()
    return sum(field.usual and field.type != "currency" for field in fields)


def _is_even(reading: Reading) -> bool:
    """Whether every row has most of the usual fields, as an advert or a heading has not."""
    return all(len(row.cells) * 2 > _width(reading) for row in reading.rows)


def _weight(reading: Reading) -> float:
    regions = ContentWeights(reading.document.tree)
    return min(map(regions.weight, elements_in(reading.document, reading.rows)), default=1.0)


def _naming(reading: Reading, subject: str) -> int:
    """How many of the user's words are in the list's heading, or in the names of its markup."""
    said: list[str] = []
    heading = ""
    for head in _heads(reading)[:1]:
        for element in (head, *islice(head.ancestors(), 3)):
            said += split_words(element.names)
            siblings = element.parent.children if element.parent else []
            before = [e for e in siblings if e.index < element.index]
            titles = [e.text for e in before if e.tag in (*HEADINGS, "caption", "header")]
            heading = heading or (titles[-1] if titles else "")
    return len(_stems(subject) & _stems(" ".join([*said, heading])))


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{3,}", text.casefold())
    return {word.removesuffix("s")[:6] for word in words if word not in _FILLER}
