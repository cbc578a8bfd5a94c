"""What is peculiar to exhibitions: they are often billed by their artist, and often undated."""

from bisect import bisect_left
from collections import defaultdict

from gleanery.extract.entities.cues import EXHIBITIONS, is_stock, plain
from gleanery.extract.entities.draft import Draft
from gleanery.extract.entities.names import is_personal
from gleanery.extract.entities.page import Page
from gleanery.extract.entities.performers import billed_in
from gleanery.extract.entities.titles import Title
from gleanery.html.headings import outbound_url

_MOST_ABOUT_ONE = 600


def add_show_title(page: Page, event: Draft, titles: list[Title]) -> None:
    """A show headed by its artist's name has its own title next, before the dates."""
    if not (event.is_run and event.span and is_personal(event.name, page.common_words)):
        return
    end = event.span[1]
    for title in titles[bisect_left(titles, end, key=lambda title: title.start) :][:1]:
        is_next = title.start - end < 4 and page.mentions_in(title.end, title.end + 60)
        is_place = page.is_named(title.start, "location") or page.is_named(title.start, "venue")
        if is_next and not is_place and len(title.text) < 90:
            event.props["name"] = f"{event.name}: {title.text}"


def lists_shows(page: Page) -> bool:
    """Whether the page's heading says that, as "Current exhibitions" does, and no more."""
    heading = page.heading.text if page.heading else ""
    return is_stock(heading) and bool(EXHIBITIONS.search(plain(heading)))


def undated_shows(page: Page, titles: list[Title]) -> list[Draft]:
    assert page.heading is not None
    alike: defaultdict[object, list[Title]] = defaultdict(list)
    for title in titles:
        if title.score >= 2 and title.element.index > page.heading.end:
            alike[page.lines.line_at(title.start + 1).block.tag].append(title)
    best = max(alike.values(), key=len, default=[])
    shows = []
    for title, end in zip(best, [*(t.start for t in best[1:]), len(page.text)], strict=False):
        span, link = (title.start, min(end, title.end + _MOST_ABOUT_ONE)), title.element.link
        billed = billed_in(page, title.text, span, title.start, is_run=True)
        if link or any(map(is_personal, billed)):
            url = link and outbound_url(page.document, link)
            props = {"name": title.text, "url": url, "performer": billed}
            flags = ["The page gives no date."]
            shows.append(Draft(("Event",), props, "list", 0.4, page.lines.between(*span), flags))
    return shows if len(shows) > 1 else []
