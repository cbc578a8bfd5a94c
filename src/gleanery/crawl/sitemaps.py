"""Reads a site's sitemaps, one file at a time, and only as many as the crawl has use for."""

from gleanery.core.errors import FetchError
from gleanery.core.notices import Notice
from gleanery.core.urls import origin
from gleanery.crawl.request import SitemapState
from gleanery.crawl.scope import Scope
from gleanery.crawl.sitemap_formats import (
    NotASitemapError,
    Sitemap,
    absolute_urls,
    read_sitemap,
)
from gleanery.fetch.errors import HostPausedError, RedirectDeclinedError, RobotsForbiddenError
from gleanery.fetch.fetcher import Fetcher, RequestFilter

MAX_SITEMAP_URLS = 50_000
_FEWEST_FILES, _MOST_FILES, _PAGES_FOR_A_FILE = 10, 1_000, 10
_NO_SITEMAP = (NotASitemapError, RobotsForbiddenError, RedirectDeclinedError)


class Sitemaps:
    def __init__(self, fetcher: Fetcher, scope: Scope, state: SitemapState, max_pages: int) -> None:
        self._fetcher, self._scope, self._state = fetcher, scope, state
        self._most = min(_FEWEST_FILES + max_pages // _PAGES_FOR_A_FILE, _MOST_FILES)
        self._bounds = RequestFilter(follows=self._is_ours)

    @property
    def has_more(self) -> bool:
        return self._state.waiting != []

    def read_next(self, home: str) -> tuple[str, list[str]]:
        """The next sitemap's address, and the pages that it lists."""
        state, usual = self._state, f"{origin(home)}/sitemap.xml"
        if state.waiting is None:
            named = self._named_in_robots(home)
            state.waiting, state.is_usual_named = named or [usual], usual in named
        url = state.waiting[0]
        try:
            listed, is_index, _ = self._fetch(url)
        except HostPausedError:
            raise
        except FetchError as error:
            is_index, listed = True, [usual]
            self._note_failure(error, is_guess=url == usual and not state.is_usual_named)
        state.read.append(url)
        waiting = [*state.waiting[1:], *(filter(self._is_ours, listed) if is_index else ())]
        waiting = [one for one in dict.fromkeys(waiting) if one not in state.read]
        state.waiting = waiting[: self._most - len(state.read)]
        cut = Notice(f"Only {self._most} of the site's sitemaps are read.", "sitemap_limit")
        if state.waiting != waiting and cut not in state.problems:
            state.problems.append(cut)
        return url, [] if is_index else listed

    def _fetch(self, url: str) -> Sitemap:
        """One that breaks off is tried again, and then gives what it has."""
        for _ in range(self._fetcher.options.attempts):
            response = self._fetcher.wait(self._fetcher.submit(url, None, self._bounds))
            sitemap = read_sitemap(response.url, response.body)
            if not sitemap.is_cut_off:
                return sitemap
        self._state.problems.append(f"The sitemap {url} breaks off before its end.")
        self._state.has_lost_pages = True
        return sitemap

    def _note_failure(self, error: FetchError, *, is_guess: bool) -> None:
        is_passing = error.status == 429 or (error.status or 0) >= 500
        if is_passing or not is_guess:
            self._state.problems.append(f"A sitemap was not read. {error}.")
        is_absent = error.status in (404, 410) or isinstance(error, _NO_SITEMAP)
        self._state.has_lost_pages |= not (is_guess or is_absent) or error.status == 429

    def _named_in_robots(self, home: str) -> list[str]:
        try:
            named = self._fetcher.sitemaps(home)
        except HostPausedError:
            raise
        except FetchError as error:
            self._state.problems.append(f"No sitemap could be looked up. {error}.")
            return []
        return list(filter(self._is_ours, absolute_urls(home, named)))

    def _is_ours(self, url: str) -> bool:
        return self._scope.has_host(url, or_below=True)
