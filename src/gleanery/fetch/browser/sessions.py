"""The DevTools sessions of a tab and of its frames, as one."""

import asyncio
import itertools
import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

Event = dict[str, Any]
Route = tuple[str, ...]
"""The ids of the sessions that lead from the tab's to a frame's."""

_ATTACH_TO_FRAMES = {
    "autoAttach": True,
    "waitForDebuggerOnStart": True,
    "filter": [{"type": "iframe"}],
}
_TARGET_EVENTS = ("attachedToTarget", "detachedFromTarget", "receivedMessageFromTarget")
_LAST_EVENTS = ("Network.loadingFinished", "Network.loadingFailed", "Fetch.requestPaused")


class TabSessions:
    """A frame from another site runs in its own process, which the tab's session does not hear.

    Playwright can attach to it only once it runs, and has sent its first requests. So each is
    attached here while it still waits, and is spoken to through the session of its parent.
    """

    def __init__(self, session: "CDPSession") -> None:
        self._session = session
        self._handlers: defaultdict[str, list[Callable[[Event], Any]]] = defaultdict(list)
        self._setup: list[tuple[str, Event]] = []
        self._routes: dict[str, Route] = {}
        """By request, the frame that it came from."""
        self._answers: dict[int, tuple[Route, asyncio.Future[Event]]] = {}
        self._numbers = itertools.count(1)
        self._tasks: set[asyncio.Task[Any]] = set()

    async def start(self) -> None:
        """Call it last, since a frame is set up with what has been enabled so far."""
        for name in _TARGET_EVENTS:
            self._session.on(f"Target.{name}", partial(self._on_event, (), f"Target.{name}"))
        await self.enable("Target.setAutoAttach", _ATTACH_TO_FRAMES)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def on(self, name: str, handler: Callable[[Event], Any]) -> None:
        if not self._handlers[name]:
            self._session.on(name, partial(self._on_event, (), name))
        self._handlers[name].append(handler)

    async def enable(self, method: str, params: Event) -> None:
        """Send a command to the tab now, and to each frame when it starts."""
        self._setup.append((method, params))
        await self._session.send(method, params)

    async def send(self, method: str, params: Event | None = None) -> Event:
        """A command about a request goes to the frame that made the request."""
        route = self._routes.get((params or {}).get("requestId", ""), ())
        return await self._send(route, method, params or {})

    async def _send(self, route: Route, method: str, params: Event) -> Event:
        if not route:
            return await self._session.send(method, params)
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        self._answers[number] = route, answer
        message = json.dumps({"id": number, "method": method, "params": params})
        try:
            wrapped = {"sessionId": route[-1], "message": message}
            await self._send(route[:-1], "Target.sendMessageToTarget", wrapped)
            reply: Event = await answer
        finally:
            del self._answers[number]
        if "error" in reply:
            from playwright.async_api import Error

            raise Error(reply["error"]["message"])
        return dict(reply["result"])

    def _on_event(self, route: Route, name: str, event: Event) -> None:
        if name == "Target.attachedToTarget":
            self._spawn(self._set_up((*route, event["sessionId"])))
        elif name == "Target.detachedFromTarget":
            self._fail_commands((*route, event["sessionId"]))
        elif name == "Target.receivedMessageFromTarget":
            message = json.loads(event["message"])
            if "method" in message:
                self._on_event((*route, event["sessionId"]), message["method"], message["params"])
            elif message["id"] in self._answers:
                self._answer(message["id"], message)
        elif name in self._handlers:
            if route and name in _LAST_EVENTS:
                self._routes[event["requestId"]] = route
            for handler in self._handlers[name]:
                if asyncio.iscoroutine(work := handler(event)):
                    self._spawn(work)

    async def _set_up(self, route: Route) -> None:
        from playwright.async_api import Error

        with suppress(Error):  # the frame has gone
            for method, params in [*self._setup, ("Runtime.runIfWaitingForDebugger", {})]:
                await self._send(route, method, params)

    def _fail_commands(self, gone: Route) -> None:
        for number, (route, _) in self._answers.items():
            if route[: len(gone)] == gone:
                self._answer(number, {"error": {"message": "The frame has gone"}})

    def _answer(self, number: int, reply: Event) -> None:
        if not (answer := self._answers[number][1]).done():
            answer.set_result(reply)

    def _spawn(self, work: Any) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
