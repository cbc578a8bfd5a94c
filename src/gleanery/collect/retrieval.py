"""Fetches a source or a candidate, renders it if it is a shell for scripts, and has it judged."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.request import TABLES, Request
from gleanery.core.errors import FetchError, MissingPartError
from gleanery.core.settings import Settings
from gleanery.core.urls import Origin, origin
from gleanery.extract.articles.pdf import is_pdf
from gleanery.extract.links.feeds import Feed, is_feed, read_feed
from gleanery.extract.links.plain_text import as_page
from gleanery.fetch.browser.tab import Browser
from gleanery.fetch.errors import BadPageError
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.loader import render_page, require_ok, retry_bad_pages
from gleanery.fetch.options import Access
from gleanery.fetch.response import Response, parse_page
from gleanery.html.document import Document, decode
from gleanery.html.metadata import refresh_target
from gleanery.html.page_status import Expected, Judgement, PageShape, SiteHistory
from gleanery.html.page_status.completeness import find_sign_of_scripts
from gleanery.jobs.leases import Lease
from gleanery.store.pacing import SharedPacer

_MOST_REFRESHES = 3
_PLAIN_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
_KEPT_TEXT = 1_200


class Retrieved(NamedTuple):
    content: Document | Feed | bytes
    """The bytes are those of a PDF."""
    shape: PageShape
    size: int

    @property
    def url(self) -> str:
        """Where its redirects ended."""
        return self.shape.url


class Glance(NamedTuple):
    """What the caller finds in a page before it is judged."""

    lacks_content: Callable[[Document], bool]
    """If so, and scripts may fill the page, it is rendered."""
    find_items: Callable[[Document], Sequence[str]] = lambda document: ()


class Retriever:
    """Any number of threads may use it. They share one browser tab, in turn."""

    def __init__(
        self, lease: Lease, request: Request, settings: Settings, *, is_trusted: bool
    ) -> None:
        """Only one that `is_trusted` may reach the private origins that the local user named."""
        with lease.database.read() as connection:
            granted = _granted_origins(connection) if is_trusted else frozenset()
        options = request.execution.options(Access("", proxy=request.proxy), settings)
        pacer = SharedPacer(lease.database)
        self._fetcher = Fetcher(replace(options, allow_origins=granted), pacer, lease.stop)
        self._browser = Browser(self._fetcher)
        self._tab, self._judging = threading.Lock(), threading.Lock()
        self._histories: defaultdict[str, SiteHistory] = defaultdict(SiteHistory)
        self._no_browser: MissingPartError | None = None

    def get(self, expected: Expected, glance: Glance) -> Retrieved:
        """Raises `BadPageError` if the site keeps sending something else."""
        return retry_bad_pages(self._fetcher, lambda: self._load(expected, glance))

    def close(self) -> None:
        with ExitStack() as closers:  # in reverse
            closers.callback(self._fetcher.close)
            closers.callback(self._browser.close)

    def _load(self, expected: Expected, glance: Glance) -> Retrieved:
        url = expected.url
        for _ in range(_MOST_REFRESHES):
            response = self._fetcher.get(url)
            if is_pdf(response.body) or is_feed(response.body):
                return _whole_file(response)
            document = _document_of(response)
            if (target := refresh_target(document)) is None:
                if find_sign_of_scripts(document) and glance.lacks_content(document):
                    # Judged by itself, since a site's shells all look alike. No challenge is run.
                    require_ok(document, replace(expected, earlier=None, site=SiteHistory()))
                    document = self._render(document.url)
                    expected = replace(expected, is_rendered=True)
                expected = replace(expected, items=glance.find_items(document))
                return Retrieved(document, self._judge(document, expected), len(response.body))
            url = target
        raise FetchError(url, f"it sends its reader on more than {_MOST_REFRESHES} times")

    def _judge(self, document: Document, expected: Expected) -> PageShape:
        with self._judging:
            site = self._histories[origin(document.url).host]
            return require_ok(document, replace(expected, site=site))

    def _render(self, url: str) -> Document:
        with self._tab:
            try:
                if self._no_browser is None:
                    return render_page(self._browser, url)
            except MissingPartError as error:
                self._no_browser = error
        raise FetchError(url, f"scripts build this page. {self._no_browser}")


def shape_to_keep(shape: PageShape) -> dict[str, Any]:
    """What the next copy of a page is compared with."""
    names = ("title", "headings", "has_end_tag", "has_data")
    return {name: getattr(shape, name) for name in names} | {"text": shape.text[:_KEPT_TEXT]}


def earlier_shape(row: sa.Row[Any]) -> PageShape | None:
    if row.status != "done":
        return None
    if kept := row.page_shape:
        return PageShape(row.url, **kept | {"headings": tuple(kept["headings"])})
    # It was read before shapes were kept.
    return PageShape(
        row.url, row.data["title"], text=row.data.get("summary", ""), has_end_tag=False
    )


def _document_of(response: Response) -> Document:
    is_markup = response.body[:1024].lstrip().lower().startswith((b"<!doctype", b"<html"))
    if not response.body.strip() or (response.content_type in _PLAIN_TYPES and not is_markup):
        return as_page(decode(response.body, response.charset), response.url)
    return parse_page(response)


def _whole_file(response: Response) -> Retrieved:
    body, url = response.body, response.url
    shape = PageShape(url, has_end_tag=False, has_data=True)
    if is_pdf(body):
        if b"%%EOF" not in body[len(body) // 2 :]:  # one made for the web has another at its start
            raise BadPageError(url, Judgement("cut_off", "the PDF is cut off before its end"))
        return Retrieved(body, shape, len(body))
    feed = read_feed(body, url, response.charset)
    if feed.damage:
        raise BadPageError(url, Judgement("cut_off", f"it is a feed, but {feed.damage}"))
    return Retrieved(feed, shape, len(body))


def _granted_origins(connection: sa.Connection) -> frozenset[Origin]:
    urls = (
        url
        for table in TABLES.values()
        for url in connection.scalars(sa.select(table.c.url).where(table.c.granted))
    )
    return frozenset(twin for site in set(map(origin, urls)) for twin in site.twins())
