"""Whether a proposed control may be tried as the way to the next page.

Trying it is an act on the site, and page text can sway a model. So the control itself must look
like paging before anything is fetched or clicked.
"""

import re
from urllib.parse import parse_qsl, urlsplit

from gleanery.core.urls import is_web, origin
from gleanery.extract.listing.reader import Reading
from gleanery.extract.pagination import pager_words as words
from gleanery.extract.pagination.controls import Control, controls_of, in_pager
from gleanery.extract.pagination.page_numbers import step_between
from gleanery.extract.proposals.trial import Rejected, elements_in, is_within, matches
from gleanery.html.document import Document
from gleanery.html.tree import split_words

_PAGING = (words.NEXT, words.OLDER, words.MORE, words.LOAD, words.PAGE)
_HARMLESS = frozenset("show see view display get fetch the of to go".split())
_PATH_WORDS = frozenset("p pg page pages seite pagina index list html htm php offset start".split())
_ACTION = re.compile(
    r"(?<![a-z])(?:action|do|add|buy|cart|del|delete|remove|cancel|log_?out|unsubscribe|vote|hide)"
    r"(?![a-z])",
    re.IGNORECASE,
)


def proposed_control(reading: Reading, selector: str) -> Control:
    document = reading.document
    named = set(matches(document, selector))
    holders = {element.link or element.parent for element in named}
    near = [c for c in controls_of(document) if is_within(c.element, named)] or [
        c for c in controls_of(document) if c.element in holders
    ]
    outer = {ancestor for control in near for ancestor in control.element.ancestors()}
    controls = [control for control in near if control.element not in outer]
    if not controls:
        raise Rejected("it is not a link or a button")
    control = controls[0]
    if len(controls) > 2 or any((c.url, c.text) != (control.url, control.text) for c in controls):
        raise Rejected("it matches several different controls")
    items = set(elements_in(document, reading.rows))
    if any(is_within(c.element, items) for c in controls):
        raise Rejected("it is part of an item")
    if control.url and not stays_on_site(document.url, control.url):
        raise Rejected("it leads to another site")
    is_pager = _leads_on(document.url, control) if control.url else _asks_more(document, control)
    if control.disabled or control.wording < 0 or not is_pager:
        raise Rejected("nothing about it says that it leads to more items")
    return control


def stays_on_site(here: str, there: str) -> bool:
    return is_web(there) and origin(there) in origin(here).twins()


def _leads_on(here: str, control: Control) -> bool:
    """Whether the link's address is that of this listing, further on."""
    old, new = urlsplit(here), urlsplit(control.url or "")
    added = set(parse_qsl(new.query)) - set(parse_qsl(old.query))
    new_words = set(split_words(new.path)) - set(split_words(old.path))
    if new_words - _PATH_WORDS or any(_ACTION.search(f"{name}={value}") for name, value in added):
        return False
    if step := step_between(here, control.url or ""):
        before, after = step
        return before is None or after.number > before
    has_cursor = any(words.PAGE_PARAMETER.search(name) for name, _ in added)
    return new.path == old.path and (has_cursor or control.wording > 0)


def _asks_more(document: Document, control: Control) -> bool:
    """Whether the button says nothing but "more", since a click can do anything."""
    element = control.element
    sends = element.tag in ("button", "input") and element.get("type") != "button"
    if sends and any(holder.tag == "form" for holder in element.ancestors()):
        return False
    rest = control.label
    for vocabulary in _PAGING:
        rest = vocabulary.sub(" ", rest)
    topic = re.findall(r"\w+", document.title.lower())
    if not _HARMLESS.union(topic).issuperset(re.findall(r"[^\W\d]+", rest)):
        return False
    return control.wording >= 1 or (in_pager(element) and not control.label)
