"""Fetches a source or a candidate, and renders it if it is an empty shell for scripts."""

import threading
from contextlib import ExitStack
from dataclasses import replace

import sqlalchemy as sa

from gleanery.collect.request import TABLES, Request
from gleanery.core.errors import FetchError, MissingPartError
from gleanery.core.settings import Settings
from gleanery.core.urls import Origin, origin
from gleanery.fetch.browser import Browser
from gleanery.fetch.documents import page_of, rendered
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.http import Response
from gleanery.fetch.options import Access
from gleanery.jobs.leases import Lease
from gleanery.reading.decoding import decode
from gleanery.reading.document import Document
from gleanery.reading.hubs.feeds import is_feed
from gleanery.reading.hubs.plain_text import as_page
from gleanery.reading.refresh import refresh_target
from gleanery.reading.walls import absence_in
from gleanery.reading.works.pdf import is_pdf
from gleanery.store.pacing import SharedPacer

_MOST_REFRESHES = 3
_PLAIN_TYPES = ("text/plain", "text/markdown", "text/x-markdown")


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
        self._tab = threading.Lock()
        self._no_browser: MissingPartError | None = None

    def get(self, url: str) -> Document | Response:
        """A page or a text as a document, and a PDF or a feed as it came."""
        for _ in range(_MOST_REFRESHES):
            response = self._fetcher.get(url)
            if is_pdf(response.body) or is_feed(response.body):
                return response
            is_markup = response.body[:1024].lstrip().lower().startswith((b"<!doctype", b"<html"))
            if response.content_type in _PLAIN_TYPES and not is_markup:
                return as_page(decode(response.body, response.charset), response.url)
            document = page_of(response)
            if (target := refresh_target(document)) is None:
                if absence := absence_in(document):
                    raise FetchError(url, absence)
                return document
            url = target
        raise FetchError(url, f"it sends its reader on more than {_MOST_REFRESHES} times")

    def render(self, url: str) -> Document:
        with self._tab:
            try:
                if self._no_browser is None:
                    return rendered(self._browser, url)
            except MissingPartError as error:
                self._no_browser = error
        raise FetchError(url, f"scripts build this page. {self._no_browser}")

    def close(self) -> None:
        with ExitStack() as closers:  # in reverse
            closers.callback(self._fetcher.close)
            closers.callback(self._browser.close)


def _granted_origins(connection: sa.Connection) -> frozenset[Origin]:
    urls = (
        url
        for table in TABLES.values()
        for url in connection.scalars(sa.select(table.c.url).where(table.c.granted))
    )
    return frozenset(twin for site in set(map(origin, urls)) for twin in site.twins())
