"""Puts each page of a crawl before the page judge, with what the crawl has seen of its site."""

from collections import defaultdict
from dataclasses import replace

from gleanery.core.urls import origin
from gleanery.crawl.frontier import Entry
from gleanery.crawl.visits import Page
from gleanery.html.page_status import Expected, Judgement, PageShape, SiteHistory, judge


class Inspection:
    def __init__(self) -> None:
        self._sites: defaultdict[str, SiteHistory] = defaultdict(SiteHistory)
        self._home: PageShape | None = None

    def judge(self, page: Page, entry: Entry) -> Judgement:
        shape, site = page.shape, self._sites[origin(page.url).host]
        asked = entry.url if entry.depth and page.row else ""  # the first page may lead anywhere
        expected = Expected(asked, earlier=page.earlier, site=site, is_rendered=page.is_rendered)
        judgement = judge(shape, expected)
        if self._home and self._home.url in judgement.look_alikes:
            # It is the first page, at another of its addresses.
            judgement = judge(shape, replace(expected, site=SiteHistory()))
        if judgement.is_ok and _would_lose_content(page):
            judgement = Judgement("blank", "it needs its scripts, and the stored copy has more")
        if judgement.is_ok and not entry.depth:
            self._home = shape
        (site.add if judgement.is_ok else site.remember)(shape)
        return judgement

    def is_still_home(self, page: Page) -> bool:
        """Whether the first page, fetched once more, is not a notice in its place."""
        return judge(page.shape, Expected(earlier=self._home, is_rendered=page.is_rendered)).is_ok


def judge_message(url: str, message: str) -> Judgement:
    """Whether a short answer in plain text or JSON is a file, or an error in place of a page."""
    return judge(PageShape(url, text=message, length=len(message)))


def _would_lose_content(page: Page) -> bool:
    earlier = page.earlier
    return bool(page.is_unfilled and earlier and len(earlier.text) > 2 * len(page.shape.text))
