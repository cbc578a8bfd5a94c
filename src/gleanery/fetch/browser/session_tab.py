"""A browser tab that shares the run's session with the HTTP engine."""

from collections.abc import Sequence

from gleanery.core.errors import FetchError
from gleanery.core.urls import origin
from gleanery.fetch.browser.tab import Browser, Target
from gleanery.fetch.cookies import Cookie, for_browser, from_browser
from gleanery.fetch.errors import DENIED_STATUSES, TransientError
from gleanery.fetch.fetcher import Fetcher


class SessionTab(Browser):
    """Under a login, it takes the home's newest cookies from the HTTP engine as it opens a page."""

    def __init__(self, fetcher: Fetcher) -> None:
        super().__init__(fetcher)
        self._access = fetcher.options.access
        self._is_started = False
        self._shared: set[Cookie] = set()
        """The cookies that have gone either way. Only a change is passed on."""

    @property
    def failure(self) -> FetchError | None:
        failure = super().failure
        return failure and self._allow_restart(failure)

    def open(self, url: str) -> None:
        if self._is_started and self._access.login:
            self._run(self._take_cookies())
        super().open(url)

    def click(self, targets: Sequence[Target]) -> bool:
        try:
            return super().click(targets)
        except FetchError as error:
            if (passing := self._allow_restart(error)) is error:
                raise
            raise passing from error

    def share_cookies(self, url: str) -> None:
        """Give the HTTP engine the cookies that this tab has got from the URL's origin."""
        self._run(self._give_cookies(url))

    async def _start(self) -> None:
        await super()._start()
        self._cookie_session = await self._page.context.new_cdp_session(self._page)
        self._is_started = True
        if self._access.login:
            await self._take_cookies()

    async def _take_cookies(self) -> None:
        cookies, home = self._fetcher.get_cookies(self._access.home), origin(self._access.home)
        for cookie in cookies - self._shared:
            await self._cookie_session.send("Network.setCookie", for_browser(cookie, home))
        self._shared = cookies

    async def _give_cookies(self, url: str) -> None:
        held = map(from_browser, await self._page.context.cookies())
        cookies = {cookie for cookie in held if cookie.is_for(origin(url))}
        self._fetcher.add_cookies(url, cookies - self._shared)
        self._shared = cookies

    def _allow_restart(self, failure: FetchError) -> FetchError:
        """A refusal may mean that the login has expired. A walk that starts again renews it."""
        if self._access.login and failure.status in DENIED_STATUSES:
            return TransientError(failure.url, failure.reason, status=failure.status)
        return failure
