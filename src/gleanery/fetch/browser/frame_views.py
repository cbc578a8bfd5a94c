"""Takes the snapshots of a page and of the frames in it, and joins them into one."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborNode

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAGE_BYTES, PAGE_TOO_LARGE
from gleanery.core.urls import is_web, without_fragment
from gleanery.html.frames import (
    FRAME_NUMBER,
    MAX_FRAME_DEPTH,
    MAX_FRAMES,
    FrameContent,
    inline_frames,
)

if TYPE_CHECKING:
    from playwright.async_api import Frame

CallAgent = Callable[[str, object, "Frame"], Awaitable[Any]]


@dataclass
class FrameView:
    """What the agent in a page or a frame saw: see `snapshot` in page_agent.js."""

    frame: "Frame"
    number: int
    url: str
    html: str
    may_decline: bool
    has_lazy_frames: bool
    has_widened: bool
    """Whether a grid has just been given room for more columns than `html` has."""
    inner: dict[str, "FrameView | FetchError"] = field(default_factory=dict)
    """Its own frames, by their number in its markup."""

    def markup(self) -> str:
        """With that of its frames in it. This parses, so it must not run on the fetch loop."""

        def load(element: LexborNode) -> FrameContent | str | None:
            inner = self.inner.get(element.attributes.get(FRAME_NUMBER) or "")
            if isinstance(inner, FrameView):
                return FrameContent(inner.url, inner.markup(), str(inner.number))
            return str(inner) if inner else None

        return inline_frames(self.html, load) if self.inner else self.html


class FrameReader:
    def __init__(self, call: CallAgent, failures: Mapping[str, FetchError] | None) -> None:
        """`failures` are the frames that did not load, by address. With None, none is read."""
        self._call = call
        self._failures = failures
        self._views: list[FrameView] = []

    async def read(self, page: "Frame") -> list[FrameView]:
        """The page and then its frames, each at the place of its `number`."""
        self._views = []
        await self._read(page, 0)
        return self._views

    async def _read(self, frame: "Frame", depth: int) -> FrameView:
        seen, url = await self._call("snapshot", MAX_PAGE_BYTES, frame), address_of(frame)
        if seen["html"] is None:
            raise FetchError(url, PAGE_TOO_LARGE)
        signs = seen["mayDecline"], seen["hasLazyFrames"], seen["hasWidened"]
        view = FrameView(frame, len(self._views), url, seen["html"], *signs)
        self._views.append(view)
        for number in range(seen["frames"]):
            if self._failures is None or depth == MAX_FRAME_DEPTH or len(self._views) > MAX_FRAMES:
                break
            view.inner[str(number)] = await self._read_child(view, number, depth + 1)
        return view

    async def _read_child(
        self, parent: FrameView, number: int, depth: int
    ) -> FrameView | FetchError:
        """A frame's failure is not the page's, whose list may be elsewhere."""
        from playwright.async_api import Error

        script = "number => window.__gleanery.frameElement(number)"
        try:
            element = (await parent.frame.evaluate_handle(script, number)).as_element()
            frame = await element.content_frame() if element else None
            if element is None or frame is None:
                return FetchError(parent.url, "one of its frames has gone")
            has_page = is_web(frame.url)
            url = frame.url if has_page else await element.evaluate("frame => frame.src")
            if failure := (self._failures or {}).get(without_fragment(url)):
                return failure
            if not (has_page or frame.url.startswith(("about:", "blob:", "data:"))):
                return FetchError(url, "the browser did not show it")
            return await self._read(frame, depth)
        except (Error, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "it did not respond"
            return FetchError(parent.url, f"the browser failed in one of its frames ({cause})")


def address_of(frame: "Frame") -> str:
    """A frame with no address of its own, as with `srcdoc`, has its parent's."""
    while not is_web(frame.url) and frame.parent_frame:
        frame = frame.parent_frame
    return frame.url
