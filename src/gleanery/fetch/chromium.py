"""Finds and starts Chromium."""

import shutil
import sys
from typing import TYPE_CHECKING

from gleanery.core.errors import MissingPartError
from gleanery.core.paths import expanded

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "msedge",
)
_INSTALLED = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Pages go through our proxy, which looks names up itself. Nothing else may leave.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_HOW_TO_GET = (
    "Install Chromium or Chrome, or run `{python} -m playwright install chromium`, "
    "or set GLEANERY_BROWSER to a browser's path."
)


def find_browser(chosen: str | None, playwrights_own: str | None) -> str | None:
    places = [chosen] if chosen else filter(None, (playwrights_own, *_NAMES, *_INSTALLED))
    return next(filter(None, (shutil.which(expanded(place)) for place in places)), None)


async def start_playwright() -> "Playwright":
    try:
        from playwright.async_api import async_playwright
    except ImportError as error:
        raise MissingPartError.for_extra("browser", "Running a page's scripts") from error
    return await async_playwright().start()


async def launch(playwright: "Playwright", chosen: str | None) -> "Browser":
    from playwright.async_api import Error

    how = _HOW_TO_GET.format(python=sys.executable)
    path = find_browser(chosen, playwright.chromium.executable_path)
    if path is None:
        where = f" at {chosen}" if chosen else ""
        raise MissingPartError(f"No browser was found{where}. {how}")
    try:
        # The run handles signals itself, and closes the browser once its rows are stored.
        return await playwright.chromium.launch(
            executable_path=path, args=_FLAGS, handle_sigint=False
        )
    except Error as error:
        cause = error.message.splitlines()[0]
        raise MissingPartError(f"The browser {path} did not start ({cause}). {how}") from error


async def try_out(chosen: str | None) -> str:
    """Start the browser and close it again. Returns its path and version."""
    playwright = await start_playwright()
    try:
        browser = await launch(playwright, chosen)
        await browser.close()
        return f"{find_browser(chosen, playwright.chromium.executable_path)} {browser.version}"
    finally:
        await playwright.stop()
