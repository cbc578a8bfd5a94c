"""Says what a crawl saw, when it found no entities."""

import re
from collections import Counter

import sqlalchemy as sa

from gleanery.core.text import counted
from gleanery.core.values.dates.text import find_all_readings
from gleanery.crawl.request import CrawlCheckpoint
from gleanery.crawl.store import IS_FETCHED
from gleanery.curate.extraction.stored_pages import FEED_ENGINE, UNFILLED, decompress_html
from gleanery.store.schema import discovered_urls, pages

_SAMPLE, _TEXT_READ, _KINDS_NAMED = 50, 5_000, 4
_MARKED_KIND = re.compile(r'(?:"@type"\s*:\s*\[?\s*"|itemtype=["\']?https?://schema\.org/)(\w+)')
_LANGUAGE = re.compile(r"<html[^>]*\slang=[\"']?([a-z]{2})\b")
_LINK_TARGET = re.compile(r"\]\([^)\s]*+")
# Nearly every site marks these, and they say nothing of what it is about.
_BOILERPLATE_KINDS = frozenset(
    """WebSite WebPage BreadcrumbList ListItem ItemList SearchAction ReadAction EntryPoint
    ImageObject PropertyValueSpecification SiteNavigationElement WPHeader WPFooter""".split()
)
_urls = discovered_urls.c


def describe_empty_crawl(connection: sa.Connection, job_id: str, state: CrawlCheckpoint) -> str:
    stored = sa.select(*pages.c["url_hash", "engine", "headers"])
    stored = stored.join(discovered_urls, _urls.page_hash == pages.c.url_hash)
    stored = stored.where(_urls.job_id == job_id, IS_FETCHED).order_by(_urls.position)
    rows = connection.execute(stored).all()
    read = [row for row in rows if row.engine != FEED_ENGINE]
    feeds = len(rows) - len(read)
    where = [counted(len(read), "page")] * bool(read) + [counted(feeds, "feed")] * bool(feeds)
    said = [f"No entities were found in {' and '.join(where) or 'it'}."]
    if apps := sum(UNFILLED in row.headers for row in read):
        said.append(f"Apps that need the browser, and were read without it: {apps:,}.")
    if rendered := sum(row.engine == "browser" for row in read):
        said.append(f"Read in the browser: {rendered:,}.")
    said += [f"{what}: {counted(count, 'more page')}." for what, count in state.closed.items()]
    if read:
        said += _describe_content(connection, [row.url_hash for row in read])
    if (unread := len(state.feeds.forms) - feeds) > 0:
        said.append(f"Feeds that were linked, and not read: {unread:,}.")
    elif not feeds:
        said.append("No page links to a feed.")
    if state.ending == "max_pages":
        said.append("The limit of pages was reached before the end of the site.")
    return " ".join(said)


def _describe_content(connection: sa.Connection, keys: list[str]) -> list[str]:
    sample, dated, kinds = keys[:_SAMPLE], 0, Counter[str]()
    for row in connection.execute(
        sa.select(*pages.c["md", "html"]).where(pages.c.url_hash.in_(sample))
    ):
        html = decompress_html(row.html)
        language = found[1] if (found := _LANGUAGE.search(html[:2_000])) else "en"
        days, _ = find_all_readings(_LINK_TARGET.sub("]", row.md)[:_TEXT_READ], language)
        dated += bool(days)
        kinds.update(sorted(set(_MARKED_KIND.findall(html)) - _BOILERPLATE_KINDS))
    among = f" among the first {_SAMPLE}" if len(keys) > _SAMPLE else ""
    dates = f"Pages with dates{among}: {dated:,}." if dated else f"No page{among} has a date."
    if not kinds:
        return [dates, f"No page{among} has structured data."]
    named = (f"{kind} ({counted(n, 'page')})" for kind, n in kinds.most_common(_KINDS_NAMED))
    return [dates, f"Structured data{among}: {', '.join(named)}."]
