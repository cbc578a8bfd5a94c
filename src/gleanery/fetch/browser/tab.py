"""One browser tab, which can open a page, click, scroll and give a snapshot."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from gleanery.core import loop
from gleanery.core.errors import FetchError, LimitError
from gleanery.core.urls import origin
from gleanery.fetch.browser.agent import agent_script
from gleanery.fetch.browser.chromium import launch, start_playwright
from gleanery.fetch.browser.frame_views import FrameReader, FrameView, address_of
from gleanery.fetch.browser.proxy import BrowserProxy
from gleanery.fetch.browser.recorder import RequestRecorder
from gleanery.fetch.browser.sessions import TabSessions
from gleanery.fetch.browser.traffic import Traffic
from gleanery.fetch.errors import TransientError
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.options import USER_AGENT, Access
from gleanery.html.frames import (
    MAX_FRAME_DEPTH,
    MAX_FRAMES,
)

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Frame, Page

T = TypeVar("T")
_IDLE_PULSES = 2
"""How many polls of the page must find nothing under way."""
_MAX_CHANGING_SECONDS = 2.0
"""A page that still changes after this long, with nothing pending, is only animated."""
_DATA_DELAY_SECONDS = 1.0
_PULSE_WHILE_LEAVING = {"parsed": False, "timers": 0, "later": 0, "changes": None}


class Target(NamedTuple):
    """An element, as its tag and its place among its frame's elements of that tag."""

    tag: str
    place: int
    frame: int = 0
    """The frame's number in the last snapshot. The page itself is 0."""


class WaitLimits(NamedTuple):
    """The longest of a page's timers and requests that are waited for, in seconds."""

    timer: float
    request: float


BRIEF_WAIT = WaitLimits(timer=0.6, request=2.0)
THOROUGH_WAIT = WaitLimits(timer=5.0, request=float("inf"))


class Snapshot(NamedTuple):
    url: str
    html: str


class Browser:
    """Starts on first use. Its methods block, as the Fetcher's do."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._timeout = fetcher.options.timeout
        self._closers = AsyncExitStack()
        self._timers_left = False
        self.recorder = RequestRecorder()
        self.reads_frames = False
        """Whether a snapshot has the pages of frames in it. Set it before `open`."""
        self._starting: asyncio.Task[None] | None = None
        self._views: list[FrameView] = []
        """The page and the frames of the last snapshot."""
        self._acted_in: Frame | None = None
        self._may_decline = False

    @property
    def failure(self) -> FetchError | None:
        """A request for data that failed since the last action."""
        return self._traffic.data_failure

    @property
    def is_busy(self) -> bool:
        """Whether a request or a timer outlasted the last wait."""
        return bool(self._traffic.pending()) or self._timers_left

    def open(self, url: str) -> None:
        self._fetcher.wait(loop.submit(self._open(url)))

    def click(self, targets: Sequence[Target]) -> bool:
        """Click the first target that is shown and enabled. False if there is none."""
        return self._run(self._act("click", targets, paced=True))

    def scroll(self, rows: Sequence[Target], *, paced: bool = True) -> bool:
        """Scroll one step past these rows. False if the bottom had been reached already."""
        return self._run(self._act("scroll", rows, paced=paced))

    def rewind(self, rows: Sequence[Target]) -> bool:
        """Scroll back to the top of these rows' list. False if it was there already."""
        return self._run(self._act("rewind", rows, paced=False))

    def delay_data(self) -> None:
        """From now on, give a page that opens the time to set itself up before its data comes.

        On a busy machine an answer can overtake the page's own start, as over a network it never
        does. Some scripts are then left broken, and fail at the first click.
        """
        self._traffic.data_delay = _DATA_DELAY_SECONDS

    def perform(self, action: Callable[["Page"], Awaitable[T]], *, paced: bool = True) -> T:
        """Do something in the open page through Playwright, and wait for what that sets off."""
        return self._run(self._perform(lambda: action(self._page), self._page.main_frame, paced))

    def wait_until_idle(self, limits: WaitLimits) -> None:
        """Wait until the page has no request, timer or change under way."""
        self._run(self._wait_until_idle(limits))

    def snapshot(self) -> Snapshot:
        """The page as it is rendered. A consent banner is declined first, or else left out."""
        page = self._run(self._look())
        try:
            return Snapshot(page.url, page.markup())
        except LimitError as error:
            raise FetchError(page.url, str(error)) from error

    def effects(self) -> dict[str, Any]:
        """What the last action set off in the page: see `effects` in page_agent.js."""
        frame = self._acted_in or self._page.main_frame
        if frame.is_detached():
            return {"navigated": True}
        return dict(self._run(self._call("effects", None, frame)))

    def screenshot(self) -> bytes:
        return self._run(self._page.screenshot(timeout=self._timeout * 1000))

    def close(self) -> None:
        loop.result(loop.submit(self._close()))

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return self._fetcher.wait(loop.submit(self._translate_errors(work)))

    async def _translate_errors(self, work: Coroutine[Any, Any, T]) -> T:
        from playwright.async_api import Error

        try:
            return await work
        except Error as error:
            cause = f"the browser failed ({error.message.splitlines()[0]})"
            raise self._traffic.page_failure or TransientError(self._url, cause) from error
        except TimeoutError as error:
            late = TransientError(self._url, f"the page did not respond within {self._timeout:g} s")
            raise self._traffic.page_failure or late from error

    async def _start(self) -> None:
        options = self._fetcher.options
        playwright = await start_playwright()
        self._closers.push_async_callback(playwright.stop)
        proxy = BrowserProxy(self._fetcher.policy, self._fetcher.proxies)
        address = await proxy.start()
        self._closers.push_async_callback(proxy.close)
        is_logged_in = options.access.has_credentials
        browser, _ = await launch(playwright, options.browser_path, binds_cookies=is_logged_in)
        self._closers.push_async_callback(browser.close)
        engine = f"AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{browser.version} Safari/537.36"
        context = await browser.new_context(
            proxy={"server": address, "bypass": "<-loopback>"},
            user_agent=f"Mozilla/5.0 (compatible) {engine} {USER_AGENT}",
            viewport={"width": 1280, "height": 900},
            service_workers="block",
            accept_downloads=False,
        )
        await context.add_init_script(agent_script())
        self._page = await context.new_page()
        self._page.on("popup", lambda popup: popup.close())
        session = TabSessions(await context.new_cdp_session(self._page))
        self._closers.push_async_callback(session.close)
        await session.send("Network.setCookies", {"cookies": _bound_cookies(options.access)})
        self._traffic = Traffic(self._fetcher, proxy, session)
        self._closers.push_async_callback(self._traffic.close)
        self.recorder.listen(cast("CDPSession", session))
        await self._traffic.start()
        await session.start()

    async def _close(self) -> None:
        if self._starting is not None:  # a start that is cut short would leave processes behind
            await asyncio.wait([self._starting])
        await self._closers.aclose()

    async def _open(self, url: str) -> None:
        self._starting = self._starting or asyncio.create_task(self._start())
        await asyncio.shield(self._starting)
        self._url, self._views, self._acted_in, self._may_decline = url, [], None, True
        self._traffic.reads_frames = self.reads_frames

        async def attempt() -> None:
            await self._fetcher.wait_for_turn(url)
            if self._page.url != "about:blank":  # else a URL with a fragment would not reload
                await self._page.goto("about:blank")
            self._traffic.begin(url, is_paging=False)
            await self._page.goto(url, wait_until="commit", timeout=self._timeout * 1000)
            await self._wait_until_idle(BRIEF_WAIT)

        await self._fetcher.with_retries(lambda: self._translate_errors(attempt()))

    async def _act(self, action: str, targets: Sequence[Target], *, paced: bool) -> bool:
        """Acts in the frame of the first target."""
        number = targets[0].frame if targets else 0
        frame = self._views[number].frame if number else self._page.main_frame
        places = [[target.tag, target.place] for target in targets if target.frame == number]
        self._may_decline = False  # which may load the page anew, and so lose its place
        return bool(await self._perform(lambda: self._call(action, places, frame), frame, paced))

    async def _perform(self, action: Callable[[], Awaitable[T]], frame: "Frame", paced: bool) -> T:
        self._url, self._acted_in = address_of(frame), frame
        if paced:
            await self._fetcher.wait_for_turn(self._url)
        self._traffic.begin(self._url, is_paging=True)
        outcome = await action()
        await self._wait_until_idle(BRIEF_WAIT)
        return outcome

    async def _call(self, method: str, argument: object, frame: "Frame | None" = None) -> Any:
        script = f"argument => window.__gleanery.{method}(argument)"
        async with asyncio.timeout(self._timeout):
            return await (frame or self._page).evaluate(script, argument)

    async def _look(self) -> FrameView:
        """Look again after declining a banner, waking lazy frames, or widening a grid."""
        failures = self._traffic.frame_failures if self.reads_frames else None
        reader = FrameReader(self._call, failures)
        for _ in range(MAX_FRAME_DEPTH):
            self._views = await reader.read(self._page.main_frame)
            asking = [view for view in self._views if view.may_decline and self._may_decline]
            lazy = [view for view in self._views if view.has_lazy_frames and self.reads_frames]
            if not (asking or lazy or any(view.has_widened for view in self._views)):
                return self._views[0]
            self._may_decline &= not asking
            if waiting := asking or lazy:
                await self._call("decline" if asking else "loadFrames", None, waiting[0].frame)
            await self._wait_until_idle(THOROUGH_WAIT)
        self._views = await reader.read(self._page.main_frame)
        return self._views[0]

    async def _wait_until_idle(self, limits: WaitLimits) -> None:
        traffic, start = self._traffic, time.monotonic()
        idle_pulses, last_activity, busy_at = 0, None, start
        while idle_pulses < _IDLE_PULSES and not traffic.page_failure:
            pulse = await self._pulse(limits)
            now, activity = time.monotonic(), (pulse["changes"], traffic.count)
            has_timers = pulse["timers"] and now - start < 3 * limits.timer
            is_loading = not pulse["parsed"] or traffic.is_loading_page
            if has_timers or is_loading or traffic.pending(limits.request):
                busy_at, idle_pulses = now, 0
            elif activity == last_activity or now - busy_at > _MAX_CHANGING_SECONDS:
                idle_pulses += 1
            else:
                idle_pulses = 0
            last_activity, self._timers_left = activity, pulse["later"] > 0
            if now - start > self._timeout:
                if not pulse["parsed"]:
                    raise TimeoutError
                traffic.give_up(self._timeout)
                break
        if traffic.page_failure:
            raise traffic.page_failure

    async def _pulse(self, limits: WaitLimits) -> Any:
        """What the page and its frames have under way: see `pulse` in page_agent.js."""
        from playwright.async_api import Error

        try:
            pulse = await self._call("pulse", limits.timer * 1000)
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
            return _PULSE_WHILE_LEAVING
        frames = [frame for frame in self._page.frames[1:] if frame.url and self.reads_frames]
        inner = await asyncio.gather(*(self._pulse_of(f, limits) for f in frames[:MAX_FRAMES]))
        return {
            "parsed": pulse["parsed"],
            "changes": [one["changes"] for one in (pulse, *inner)],
            "timers": sum(one["timers"] for one in (pulse, *inner)),
            "later": sum(one["later"] for one in (pulse, *inner)),
        }

    async def _pulse_of(self, frame: "Frame", limits: WaitLimits) -> Any:
        """A frame that is leaving, or runs no scripts, has only its requests to show for it."""
        from playwright.async_api import Error

        try:
            async with asyncio.timeout(limits.timer + 1):
                return await self._call("pulse", limits.timer * 1000, frame)
        except (Error, TimeoutError):
            return _PULSE_WHILE_LEAVING


def _bound_cookies(access: Access) -> list[dict[str, object]]:
    """The user's cookies, as if their origin had set them. Playwright's own call names no port."""
    if not access.cookies:
        return []
    home = origin(access.home)
    is_secure = home.scheme == "https"
    source = {
        "url": f"{home}/",
        "secure": is_secure,
        "sourceScheme": "Secure" if is_secure else "NonSecure",
        "sourcePort": home.port,
    }
    return [{"name": name, "value": value, **source} for name, value in access.cookies.items()]
