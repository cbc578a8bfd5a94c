"""Writes short selectors for items, of the kind that will hold on the other pages too."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from gleanery.html.css import is_plain_name
from gleanery.html.document import Document
from gleanery.html.tree import Element, is_styling

_MAX_TRIES = 80


def anchors(element: Element) -> list[str]:
    """Selectors for an element that stands once on the page."""
    name = element.get("id")
    by_id = [f"#{name}"] if is_plain_name(name) and not re.search(r"\d{2}|\d$", name) else []
    tag = tag_of(element)
    by_tag = [tag] if tag in ("main", "table", "ul", "ol", "dl", "section", "nav", "body") else []
    return [*by_id, *(tag + mark for mark in element.marks[:2]), *by_tag]


def item_selector(document: Document, heads: list[Element]) -> str:
    """The simplest selector of these elements. Failing that, the one that comes closest."""
    wanted = {head.index for head in heads}
    best, best_miss = "", float("inf")
    pending = list(islice(_item_candidates(heads), _MAX_TRIES))
    refined = False
    while pending:
        selector = pending.pop(0)
        found = [
            e
            for e in document.tree.elements_of(document.select(selector))
            if e.last_leaf > e.first_leaf
        ]
        extras = [e for e in found if e.index not in wanted and not e.is_header_row]
        miss = len(extras) + 3 * len(wanted - {element.index for element in found})
        if miss == 0:
            return selector
        if miss < best_miss:
            best, best_miss, best_extras = selector, miss, extras
        if not pending and not refined:
            refined = True
            pending = [best + test for test in _exclusions(document, heads, best_extras)]
    return best


def tag_of(element: Element) -> str:
    """The element's tag as a selector, unless it has a namespace."""
    return element.tag if is_plain_name(element.tag) else "*"


def _shared_marks(elements: list[Element]) -> list[str]:
    return [m for m in elements[0].marks if all(m in e.marks for e in elements)]


def _item_candidates(heads: list[Element]) -> Iterator[str]:
    tag = tag_of(heads[0]) if len({head.tag for head in heads}) == 1 else ""
    marks = _shared_marks(heads)
    own = [tag + mark for mark in marks[:3]] + [tag + "".join(marks[:3])] * (len(marks) > 1)
    telling = [step for step in own if not is_styling(step.removeprefix(tag))]
    yield from telling
    chain, holders = "", heads
    for _ in range(8):
        if any(holder.parent is None for holder in holders):
            break
        holders = list({h.parent.index: h.parent for h in holders if h.parent}.values())
        first = holders[0]
        shared = [tag_of(first) + mark for mark in _shared_marks(holders)[:2]]
        for anchor in anchors(first) if len(holders) == 1 else shared:
            yield from (f"{anchor} {step}" for step in own[:2])
            yield from (f"{anchor} > {chain}{step}" for step in [*own[:1], tag or "*"])
        chain = f"{tag_of(first)} > {chain}"
    for holder in islice((e for e in heads[0].ancestors() if _holds_all(e, heads)), 4):
        yield from (f"{anchor} {step}" for anchor in anchors(holder)[:2] for step in own[:2])
    yield from own
    for placed in (False, True):
        steps = [
            tag_of(e)
            + (f":nth-of-type({e.nth_of_type})" if placed and _holds_all(e, heads) else "")
            for e in heads[0].ancestors()
        ]
        yield " > ".join([*reversed(steps[:-1][:12]), own[0] if own else tag or "*"])


def _holds_all(element: Element, heads: list[Element]) -> bool:
    return element.contains(heads[0]) and element.contains(heads[-1])


def _exclusions(document: Document, heads: list[Element], extras: list[Element]) -> Iterator[str]:
    """Tests that the items pass and some strangers among them do not, mildest first."""
    theirs = Counter(mark for extra in extras for mark in extra.marks)
    alien = [mark for mark in theirs if not any(mark in head.marks for head in heads)]
    yield from (f":not({mark})" for mark in alien[:4])
    if len(alien) > 1:
        yield f":not({', '.join(alien[:6])})"

    def contents(element: Element) -> dict[str, None]:
        inner = document.tree.within(element)[1:80]
        steps = (step for e in inner if e.length for step in (*e.marks[:1], tag_of(e)))
        return dict.fromkeys(steps)

    held = [contents(head) for head in heads]
    always = [step for step in held[0] if all(step in other for other in held)]
    always.sort(key=lambda step: not re.search(r"title|name|^h\d$|^a$", step))
    yield from (f":has({step})" for step in always[:12])
    if heads[0].tag == "tr":
        yield f":has(> :nth-child({min(len(head.children) for head in heads)}))"
    yield ":not(:first-child)"
