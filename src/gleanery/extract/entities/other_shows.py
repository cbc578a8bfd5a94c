"""The places where an event's own page mentions other shows, whose badges are not its own."""

from functools import cached_property

from gleanery.core.entities.status import read_notice
from gleanery.extract.entities.cues import ROOMS, TICKETS, VENUES, is_kind, plain
from gleanery.extract.entities.notices import PlacedNotice
from gleanery.extract.entities.page import Page
from gleanery.html.headings import outbound_url
from gleanery.html.related import find_related_sections, is_sibling_url
from gleanery.html.tree import Element

_LONGEST_TEASER = 200


class OtherShows:
    def __init__(self, page: Page) -> None:
        self._page = page

    def hold(self, placed: PlacedNotice) -> bool:
        """Whether the notice is under a heading like "You may also like", or by a show's link."""
        heading = self._page.heading
        around = [
            element
            for element in (placed.element, *placed.element.ancestors())
            if not (heading and element.contains(heading))
        ]
        if rail := next((element for element in around if element in self._rails), None):
            # A lone notice may merely come after the other shows.
            is_badge = len(around) > 1 and rail.length > placed.element.length
            return bool(self._links_in(rail)) or (is_badge and not placed.notice.is_about_this)
        if placed.notice.is_about_this:
            return False
        is_aside = any(element.tag == "aside" for element in around)
        teasers = [element for element in around if element.length <= _LONGEST_TEASER]
        links = self._links_in(teasers[-1]) if teasers else []
        return any(self._names_a_show(link, placed, is_aside=is_aside) for link in links)

    @cached_property
    def _rails(self) -> set[Element]:
        return set(find_related_sections(self._page.document, self._page.heading))

    def _links_in(self, element: Element) -> list[Element]:
        inner = (element, *self._page.tree.within(element))
        return [one for one in inner if one.link is one and one.length]

    def _names_a_show(self, link: Element, placed: PlacedNotice, *, is_aside: bool) -> bool:
        page, words = self._page, plain(link.text)
        url = outbound_url(page.document, link)
        if not url or not url.startswith("http") or read_notice(link.text) or is_kind(link.text):
            return False
        if ROOMS.fullmatch(words) or VENUES.search(words) or TICKETS.search(words):
            return False
        start = page.lines.span(link)[0] + 1
        lines_before = page.lines.number_at(placed.at + 1) - page.lines.number_at(start)
        if start > placed.at or lines_before > 1:
            return False
        return is_sibling_url(page.document, url) or (is_aside and not lines_before)
