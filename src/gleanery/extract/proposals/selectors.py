"""Checks a proposed selector: of any kind, of a list's items, or of the next page's control."""

import re
from itertools import islice, pairwise
from urllib.parse import parse_qsl, urlsplit

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.urls import is_web, origin
from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import ListingAnalysis, analyse_page
from gleanery.extract.listing.extraction import elements_of_rows, heads_of_rows
from gleanery.extract.pagination.controls import (
    PAGER_WORDS,
    Control,
    compile_words,
    find_controls,
    is_in_pager,
)
from gleanery.extract.pagination.page_urls import PAGE_PARAMETER, find_page_step
from gleanery.extract.pagination.worded_pagers import score_wording
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.css import check_selector
from gleanery.html.document import Document
from gleanery.html.tree import HEADINGS, Element, split_words

_MAX_LENGTH = 200
_MAX_STEPS = 8
_MENU_WEIGHT = 0.25
_STOP_WORDS = frozenset("the all and for from every each this that list page item items".split())
_PAGING_WORD = compile_words("next", "older", "more", "load", "page")
_PATH_WORDS = frozenset("p pg page pages seite pagina index list html htm php offset start".split())
_ACTION = re.compile(
    r"(?<![a-z])(?:action|do|add|buy|cart|del|delete|remove|cancel|log_?out|unsubscribe|vote|hide)"
    r"(?![a-z])",
    re.IGNORECASE,
)


class ProposalRejected(GleaneryError):
    """A proposal failed a check. The message says why, as a clause."""


def require_safe_selector(selector: str) -> None:
    # Nested searches and long chains can take the matcher minutes on a large page.
    is_costly = selector.count(":has(") > 1 or selector.count("~") > 1 or selector.count("*") > 2
    steps = max(len(part.replace(">", " ").split()) for part in selector.split(","))
    if len(selector) > _MAX_LENGTH or steps > _MAX_STEPS or is_costly:
        raise ProposalRejected("it is too intricate")
    if not selector.isprintable():
        raise ProposalRejected("it is not a CSS selector")
    try:
        check_selector(selector)
    except UsageError as error:
        raise ProposalRejected("it is not a CSS selector") from error


def _select_shown(document: Document, selector: str) -> list[Element]:
    require_safe_selector(selector)
    found = [e for e in document.tree.elements_of(document.select(selector)) if not e.hidden]
    if not found:
        raise ProposalRejected("it matches nothing that the page shows")
    return found


def _is_within(element: Element, holders: set[Element]) -> bool:
    return element in holders or not holders.isdisjoint(element.ancestors())


# The items


def check_item_selector(
    document: Document, selector: str, context: Context, subject: str
) -> ListingAnalysis:
    """The page as read by the selector. `subject` is the user's words for the items, if any."""
    heads = _select_shown(document, selector)
    if any(a.contains(b) for a, b in pairwise(sorted(heads, key=lambda head: head.index))):
        raise ProposalRejected("its matches lie within one another")
    listing = analyse_page(document, context, selector)
    if listing.plan is None or len(listing.rows) < 2:
        raise ProposalRejected("it matches fewer than two items")
    if not _count_subject_words(listing, subject):
        if _region_weight(listing) < _MENU_WEIGHT:
            raise ProposalRejected("it matches a menu")
        if _count_fields(listing) < 2 and not all(head.marks or head.tag == "li" for head in heads):
            raise ProposalRejected("it matches plain text, and not records")
    return listing


def is_same_list(a: ListingAnalysis, b: ListingAnalysis) -> bool:
    ours, theirs = _heads(a), _heads(b)
    pairs = zip(ours, theirs, strict=True)
    return len(ours) == len(theirs) and all(x.contains(y) or y.contains(x) for x, y in pairs)


def are_disjoint_lists(a: ListingAnalysis, b: ListingAnalysis) -> bool:
    ours, theirs = set(_heads(a)), set(_heads(b))
    return not (
        any(_is_within(e, theirs) for e in ours) or any(_is_within(e, ours) for e in theirs)
    )


def is_better_list(new: ListingAnalysis, old: ListingAnalysis, subject: str) -> bool:
    """Whether the page itself supports the proposal. The model's word is not enough."""
    new_fields, old_fields = _count_fields(new), _count_fields(old)
    if not are_disjoint_lists(new, old):
        has_more = len(new.rows) > len(old.rows) and set(_heads(new)) >= set(_heads(old))
        are_filled = all(len(row.cells) * 2 > new_fields for row in new.rows)  # unlike adverts
        return has_more and new_fields >= old_fields and are_filled
    if lead := _count_subject_words(new, subject) - _count_subject_words(old, subject):
        return lead > 0
    old_weight = _region_weight(old)
    is_weak = old_weight < 1 or old_fields <= 2
    return is_weak and _region_weight(new) >= min(1, old_weight) and new_fields > old_fields


def _heads(listing: ListingAnalysis) -> list[Element]:
    return heads_of_rows(listing.document, listing.rows)


def _count_fields(listing: ListingAnalysis) -> int:
    fields = listing.plan.fields if listing.plan else ()
    return sum(field.usual and field.type != "currency" for field in fields)


def _region_weight(listing: ListingAnalysis) -> float:
    regions = ContentWeights(listing.document.tree)
    return min(map(regions.weight, elements_of_rows(listing.document, listing.rows)), default=1.0)


def _count_subject_words(listing: ListingAnalysis, subject: str) -> int:
    """How many of the user's words are in the list's heading, or in the names of its markup."""
    names: list[str] = []
    heading = ""
    for head in _heads(listing)[:1]:
        for element in (head, *islice(head.ancestors(), 3)):
            names += split_words(element.names)
            siblings = element.parent.children if element.parent else []
            before = [e for e in siblings if e.index < element.index]
            titles = [e.text for e in before if e.tag in (*HEADINGS, "caption", "header")]
            heading = heading or (titles[-1] if titles else "")
    return len(_stems(subject) & _stems(" ".join([*names, heading])))


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{3,}", text.casefold())
    return {word.removesuffix("s")[:6] for word in words if word not in _STOP_WORDS}


# The next page


def check_next_selector(listing: ListingAnalysis, selector: str) -> Control:
    """The control that the selector names, if it may be tried as the way to the next page.

    Trying it is an act on the site, and a page's text can sway a model. So the control itself must
    look like paging before anything is fetched or clicked.
    """
    document = listing.document
    controls = _select_controls(document, selector)
    if not controls:
        raise ProposalRejected("it is not a link or a button")
    control = controls[0]
    if len(controls) > 2 or len({(c.url, c.text) for c in controls}) > 1:
        raise ProposalRejected("it matches several different controls")
    items = set(elements_of_rows(document, listing.rows))
    if any(_is_within(c.element, items) for c in controls):
        raise ProposalRejected("it is part of an item")
    if control.url and not stays_on_site(document.url, control.url):
        raise ProposalRejected("it leads to another site")
    is_paging = _is_link_onward if control.url else _is_button_for_more
    if control.disabled or score_wording(control) < 0 or not is_paging(document, control):
        raise ProposalRejected("nothing about it says that it leads to more items")
    return control


def stays_on_site(here: str, there: str) -> bool:
    return is_web(there) and origin(there) in origin(here).twins()


def _select_controls(document: Document, selector: str) -> list[Control]:
    """The innermost controls within the matches, or else those just around them."""
    matches = set(_select_shown(document, selector))
    holders = {element.link or element.parent for element in matches}
    controls = find_controls(document)
    near = [control for control in controls if _is_within(control.element, matches)]
    near = near or [control for control in controls if control.element in holders]
    outer = {ancestor for control in near for ancestor in control.element.ancestors()}
    return [control for control in near if control.element not in outer]


def _is_link_onward(document: Document, control: Control) -> bool:
    """Whether the link's URL is that of this listing, further on."""
    old, new = urlsplit(document.url), urlsplit(control.url or "")
    added = set(parse_qsl(new.query)) - set(parse_qsl(old.query))
    new_words = set(split_words(new.path)) - set(split_words(old.path))
    if new_words - _PATH_WORDS or any(_ACTION.search(f"{name}={value}") for name, value in added):
        return False
    if step := find_page_step(document.url, control.url or ""):
        before, after = step
        return before is None or after.number > before
    has_cursor = any(PAGE_PARAMETER.search(name) for name, _ in added)
    return new.path == old.path and (has_cursor or score_wording(control) > 0)


def _is_button_for_more(document: Document, control: Control) -> bool:
    """Whether the button says nothing but "more", since a click can do anything."""
    element = control.element
    submits = element.tag in ("button", "input") and element.get("type") != "button"
    if submits and any(holder.tag == "form" for holder in element.ancestors()):
        return False
    other_words = re.findall(r"[^\W\d]+", _PAGING_WORD.sub(" ", control.label))
    topic = re.findall(r"\w+", document.title.lower())
    if not PAGER_WORDS["harmless"].union(topic).issuperset(other_words):
        return False
    return score_wording(control) >= 1 or (is_in_pager(element) and not control.label)
