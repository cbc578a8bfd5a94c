"""The loader: turns a URL into a page and its status, through any engine.

A page that loads is ok. For any other status a `FetchError` is raised, and `errors.page_status`
names it. `Loader.load` does the whole job. Its steps are public too, for callers that keep many
pages under way or that judge pages by rules of their own.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from gleanery.core import loop
from gleanery.core.errors import FetchError, MissingPartError
from gleanery.core.notices import restate
from gleanery.core.options import Engine
from gleanery.core.urls import origin
from gleanery.fetch.browser.tab import THOROUGH_WAIT, Browser
from gleanery.fetch.errors import BadPageError, after_attempts, is_not_found
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl import Firecrawl
from gleanery.fetch.response import Response, parse_html, parse_page
from gleanery.html.document import Document, refresh_target
from gleanery.html.page_status import (
    Expected,
    Judgement,
    PageShape,
    SiteHistory,
    judge,
    measure_page,
)
from gleanery.html.page_status.shape import find_sign_of_scripts

T = TypeVar("T")

_MAX_REFRESHES = 3


class LoadedPage(NamedTuple, Generic[T]):
    content: Document | T
    """The page, or the file that the caller's `read_other` made of the answer."""
    shape: PageShape


class Loader:
    """Loads pages for one run. Any number of threads may use it, but not the fetch loop."""

    def __init__(
        self,
        fetcher: Fetcher,
        firecrawl: Firecrawl | None = None,
        get: Callable[[str], Response] | None = None,
        render: Callable[[str], Document] | None = None,
    ) -> None:
        """`get` replaces the plain HTTP request, and `render` the use of the loader's own tab."""
        self.fetcher, self.firecrawl = fetcher, firecrawl
        self._get = get or fetcher.get
        self._browser = Browser(fetcher)
        self._render = render or partial(render_page, self._browser)
        self._browser_missing: str | None = None
        self._histories: defaultdict[str, SiteHistory] = defaultdict(SiteHistory)
        self._browser_lock, self._history_lock = threading.Lock(), threading.Lock()

    def load(
        self,
        expected: Expected,
        engine: Engine = "http",
        *,
        read_other: Callable[[Response], Document | T | None] = lambda response: None,
        lacks_content: Callable[[Document], bool] = lambda document: False,
        find_items: Callable[[Document], Collection[str]] = lambda document: (),
    ) -> LoadedPage[T]:
        """Fetch `expected.url` and judge the page, trying again while the site sends a bad one.

        `read_other` may read an answer that is not HTML, such as a PDF. A page that shows signs of
        being built by scripts is rendered in the browser if it `lacks_content`. `find_items` gives
        the titles of a listing's items, which the judge must not take for a notice.
        """

        def attempt() -> LoadedPage[T]:
            is_rendered = engine != "http"
            if is_rendered:
                document = self.fetch(expected.url, engine)
            else:
                url, content = self._download(expected.url, read_other)
                if not isinstance(content, Document):
                    return LoadedPage(content, PageShape(url, has_end_tag=False, has_data=True))
                document = content
                if find_sign_of_scripts(document) and lacks_content(document):
                    document, is_rendered = self._render_shell(document, expected), True
            known = replace(expected, items=find_items(document), is_rendered=is_rendered)
            return LoadedPage(document, self.check(document, known))

        return retry_bad_pages(self.fetcher, attempt)

    def fetch(
        self, url: str, engine: Engine = "http", read: Callable[[Response], Document] = parse_page
    ) -> Document:
        """The page as that engine gets it, not yet judged. `read` parses an answer by HTTP."""
        if engine == "browser":
            return self.render(url)
        if engine == "firecrawl":
            assert self.firecrawl is not None
            return self.fetcher.wait(self.firecrawl.fetch(url)).parse()
        return self._download(url, read)[1]

    def render(self, url: str) -> Document:
        """The page once its scripts have run. Threads take turns at one browser tab."""
        with self._browser_lock:
            if self._browser_missing:
                raise MissingPartError(self._browser_missing)
            try:
                return self._render(url)
            except MissingPartError as error:
                self._browser_missing = error.notice
                raise

    def check(self, document: Document, expected: Expected) -> PageShape:
        """As `require_ok`, against the pages of the same host that were checked before."""
        with self._history_lock:
            return require_ok(document, replace(expected, site=self.history(document.url)))

    def history(self, url: str) -> SiteHistory:
        return self._histories[origin(url).host]

    def close(self) -> None:
        """Close the browser, the Fetcher and the Firecrawl client."""
        with ExitStack() as closers:  # in reverse: the Fetcher's requests end before their client
            if self.firecrawl:
                closers.callback(self.firecrawl.close)
            closers.callback(self.fetcher.close)
            closers.callback(self._browser.close)

    def _download(
        self, url: str, read_other: Callable[[Response], Document | T | None]
    ) -> tuple[str, Document | T]:
        """The final URL and its content by HTTP, following pages that only refresh to another."""
        for _ in range(_MAX_REFRESHES + 1):
            response = self._get(url)
            content = read_other(response)
            if content is None:
                content = parse_page(response)
            target = refresh_target(content) if isinstance(content, Document) else None
            if target is None:
                return response.url, content
            url = target
        raise FetchError(url, f"it sends its reader on more than {_MAX_REFRESHES} times")

    def _render_shell(self, shell: Document, expected: Expected) -> Document:
        # The shell is judged first, so that a challenge for robots is never run. It is judged
        # without any history, since all the shells of a site look alike.
        require_ok(shell, replace(expected, earlier=None, site=SiteHistory()))
        try:
            return self.render(shell.url)
        except MissingPartError as error:
            reason = restate(f"scripts build this page. {error}", error)
            raise FetchError(shell.url, reason) from error


def render_page(browser: Browser, url: str) -> Document:
    """Open the page in that tab, and parse it once its scripts have run."""
    browser.open(url)
    browser.wait_until_idle(THOROUGH_WAIT)
    address, html = browser.snapshot()
    return parse_html(html, address)


def require_ok(document: Document, expected: Expected) -> PageShape:
    """Judge the page, and return its shape. Raises `BadPageError` for a bad page."""
    shape = measure_page(document)
    judgement = judge(shape, expected)
    add_to_history(expected.site, shape, judgement)
    if not judgement.is_ok:
        raise BadPageError(expected.url or document.url, judgement)
    return shape


def add_to_history(site: SiteHistory, shape: PageShape, judgement: Judgement) -> None:
    """A good page shows what is normal for the site. A bad one only helps to spot its like."""
    if judgement.is_ok:
        site.add(shape)
    else:
        site.remember(shape)


def retry_bad_pages(fetcher: Fetcher, load: Callable[[], T], attempts: int | None = None) -> T:
    """Call `load` again while it raises `BadPageError`, with the Fetcher's attempts and backoff.

    A page that the site says it does not have is not asked for again.
    """
    failures = 0
    while True:
        try:
            return load()
        except BadPageError as error:
            failures += 1
            if is_not_found(error):
                raise
            if failures >= (attempts or fetcher.options.attempts):
                reason = after_attempts(error.reason, failures)
                raise BadPageError(error.url, replace(error.judgement, reason=reason)) from error
            fetcher.wait(loop.submit(fetcher.back_off(error, failures)))
