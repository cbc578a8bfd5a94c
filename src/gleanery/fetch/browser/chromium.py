"""Finds and starts Chromium."""

import os
import re
import shutil
import sys
from functools import partial
from typing import TYPE_CHECKING

from gleanery.core.errors import MissingPartError
from gleanery.core.notices import Notice
from gleanery.core.paths import expand_path
from gleanery.fetch.options import USER_AGENT

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_COMMANDS = "chromium chromium-browser google-chrome google-chrome-stable chrome msedge".split()
_INSTALL_PATHS = (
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
    "--no-proxy-server",  # or its own requests would leave through the environment's proxy
)
_ORIGIN_BOUND_COOKIES = "--enable-features=EnablePortBoundCookies,EnableSchemeBoundCookies"
_SANDBOX_FAILURE = re.compile(
    r"sandboxing failed|no usable sandbox|suid sandbox|new namespace|zygote_host|sandbox/linux/",
    re.IGNORECASE,
)
_DISPLAY_FAILURE = re.compile(r"missing X server|XServer running|open display", re.IGNORECASE)
_NO_DISPLAY = Notice("There is no display here on which a window could open.", "no_display")
_INSTALL_HINT = (
    "Install Chromium or Chrome, or run `{python} -m playwright install chromium`, "
    "or set GLEANERY_BROWSER to a browser's path."
)


def find_browser(chosen: str | None, playwrights_own: str | None) -> str | None:
    places = [chosen] if chosen else filter(None, (playwrights_own, *_COMMANDS, *_INSTALL_PATHS))
    return next(filter(None, (shutil.which(expand_path(place)) for place in places)), None)


async def start_playwright() -> "Playwright":
    try:
        from playwright.async_api import async_playwright
    except ImportError as error:
        raise MissingPartError.for_extra("browser", "Running a page's scripts") from error
    return await async_playwright().start()


def user_agent(version: str) -> str:
    """It names the browser, for sites that ask for one, and Gleanery."""
    engine = f"AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version} Safari/537.36"
    return f"Mozilla/5.0 (compatible) {engine} {USER_AGENT}"


def require_display() -> None:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform not in ("darwin", "win32") and not has_display:
        raise MissingPartError(_NO_DISPLAY)


async def launch(
    playwright: "Playwright",
    chosen: str | None,
    *,
    binds_cookies: bool = False,
    is_visible: bool = False,
) -> tuple["Browser", str | None]:
    """Start Chromium in its sandbox. If it can have none here, the reason is returned too.

    With `binds_cookies`, a cookie goes only to the scheme and port that it came from.
    """
    from playwright.async_api import Error

    how = _INSTALL_HINT.format(python=sys.executable)
    path = find_browser(chosen, playwright.chromium.executable_path)
    if path is None:
        where = f" at {chosen}" if chosen else ""
        raise MissingPartError(f"No browser was found{where}. {how}")
    flags = [*_FLAGS, _ORIGIN_BOUND_COOKIES] if binds_cookies else list(_FLAGS)
    # The run handles signals itself, and closes the browser once its rows are stored.
    start = partial(
        playwright.chromium.launch,
        executable_path=path,
        args=flags,
        handle_sigint=False,
        headless=not is_visible,
    )
    try:
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            why = "Chromium has none for root. Run Gleanery as another user"
        else:
            try:
                return await start(chromium_sandbox=True), None
            except Error as error:
                if not _SANDBOX_FAILURE.search(error.message):
                    raise
            why = "this system or container does not allow the user namespaces that it needs"
        return await start(chromium_sandbox=False), why
    except Error as error:
        if is_visible and _DISPLAY_FAILURE.search(error.message):
            raise MissingPartError(_NO_DISPLAY) from error
        cause = error.message.splitlines()[0]
        raise MissingPartError(f"The browser {path} did not start ({cause}). {how}") from error


async def check_browser(chosen: str | None) -> str:
    """Start the browser and close it again. Returns a sentence on how that went."""
    playwright = await start_playwright()
    try:
        browser, why_no_sandbox = await launch(playwright, chosen)
        await browser.close()
        path = find_browser(chosen, playwright.chromium.executable_path)
    finally:
        await playwright.stop()
    how = f", but without its sandbox: {why_no_sandbox}" if why_no_sandbox else " in its sandbox"
    return f"{path} {browser.version} starts{how}."
