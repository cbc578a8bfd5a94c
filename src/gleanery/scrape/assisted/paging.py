"""Tries a proposed next link on page two, before recon is told to rely on it."""

from gleanery.core.urls import without_fragment
from gleanery.extract.listing.extraction import extract
from gleanery.extract.pagination.controls import Control, selector_of
from gleanery.extract.pagination.page_numbers import number_in, step_between
from gleanery.extract.proposals.next_control import stays_on_site
from gleanery.extract.proposals.trial import Rejected
from gleanery.html.document import Document
from gleanery.scrape.identity import Identity
from gleanery.scrape.link_walk import link_at
from gleanery.scrape.pages import Pages
from gleanery.scrape.recon import Findings


def lasting_selector(pages: Pages, found: Findings, control: Control, proposed: str) -> str:
    """A selector that should name this control, and no other, on later pages too."""
    first = found.first.document
    own = selector_of(first, control)
    if control.url is None:
        if own is None:
            raise Rejected("it cannot be told from other controls on later pages")
        return own
    url = without_fragment(control.url)
    second = pages.page(url, found.engine, keep=True)
    if not stays_on_site(first.url, second.url):
        raise Rejected("it leads to another site")
    identity = Identity(found.plan.fields)
    known = set(identity.keys(extract(first, found.plan)))
    if known.issuperset(identity.keys(extract(second, found.plan))):
        raise Rejected("it leads to no new items")
    for selector in filter(None, (own, proposed)):
        if link_at(first, selector) == control.url and _goes_on(first, second, selector):
            return selector
    raise Rejected("it does not lead on from page two")


def _goes_on(first: Document, second: Document, selector: str) -> bool:
    """Whether the selector finds page three, where page two has a link to it."""
    third = link_at(second, selector)
    if step := step_between(first.url, second.url):
        template, number = step[1].template, step[1].number
        links = (second.link(node.attributes["href"]) for node in second.select("a[href]"))
        if any((number_in(link or "", template) or 0) > number for link in links):
            return (number_in(third or "", template) or 0) > number
    return third is None or stays_on_site(first.url, third)
