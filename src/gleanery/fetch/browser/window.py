"""A visible browser window, in which the user signs in to a site by hand."""

import asyncio
import threading
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, Any

from gleanery.core import loop
from gleanery.core.errors import FetchError
from gleanery.core.urls import Origin, is_web, origin
from gleanery.fetch.browser.chromium import launch, require_display, start_playwright, user_agent
from gleanery.fetch.browser.proxy import BrowserProxy
from gleanery.fetch.cookies import from_browser
from gleanery.fetch.network import AddressPolicy, Proxies
from gleanery.fetch.options import FetchOptions

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

SiteCookies = dict[Origin, list[dict[str, Any]]]

_POLL_SECONDS = 0.25


def sign_in_by_hand(url: str, options: FetchOptions, stop: threading.Event) -> SiteCookies:
    """Show the page until its window is closed or `stop` is set.

    Returns the cookies of the URL's origin, and of any of its https and www twins that was shown.
    """
    require_display()
    return loop.result(loop.submit(_show(url, options, stop)))


async def _show(url: str, options: FetchOptions, stop: threading.Event) -> SiteCookies:
    from playwright.async_api import Error

    async with AsyncExitStack() as closers:
        playwright = await start_playwright()
        closers.push_async_callback(playwright.stop)
        proxy = BrowserProxy(AddressPolicy(options), Proxies(options.access.proxy))
        address = await proxy.start()
        closers.push_async_callback(proxy.close)
        browser, _ = await launch(playwright, options.browser_path, is_visible=True)
        closers.push_async_callback(browser.close)
        context = await browser.new_context(
            proxy={"server": address, "bypass": "<-loopback>"},
            user_agent=user_agent(browser.version),  # a site may tie its session to it
            no_viewport=True,
            accept_downloads=False,
        )
        shown: set[str] = set()
        page = await context.new_page()
        page.on("framenavigated", lambda frame: shown.add(frame.url))
        try:
            await page.goto(url, wait_until="commit", timeout=options.timeout * 1000)
        except Error as error:
            site = origin(url)
            cause = proxy.refusals.get((site.host, site.port)) or error.message.splitlines()[0]
            raise FetchError(url, f"it did not open ({cause})") from error
        cookies = await _watch_cookies(context, stop)
    sites = {origin(one) for one in shown if is_web(one)} & options.access.origins
    return {site: _cookies_of(site, cookies) for site in sites or {origin(url)}}


async def _watch_cookies(
    context: "BrowserContext", stop: threading.Event
) -> Sequence[Mapping[str, Any]]:
    """The last cookies that were seen. They go with the browser, which the user may quit."""
    from playwright.async_api import Error

    cookies: Sequence[Mapping[str, Any]] = []
    is_open = True
    with suppress(Error):  # the browser has been quit
        while is_open:
            await asyncio.sleep(_POLL_SECONDS)
            is_open = bool(context.pages) and not stop.is_set()
            cookies = await context.cookies()
    return cookies


def _cookies_of(site: Origin, cookies: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Of two with one name, the one for the most of the site comes last, and so is the one used."""
    is_secure = site.scheme == "https" or site.is_loopback
    own = [c for c in cookies if from_browser(c).is_for(site) and (is_secure or not c["secure"])]
    return [
        {
            "name": c["name"],
            "value": c["value"],
            "expires": c["expires"] if c["expires"] > 0 else None,
        }
        for c in sorted(own, key=lambda cookie: -len(cookie["path"]))
        if c["name"]
    ]
