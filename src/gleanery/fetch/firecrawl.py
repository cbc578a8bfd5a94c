"""The Firecrawl engine: an outside service fetches and renders the page, under our policy.

First come the requests to its `POST /v2/scrape`, then the reading of its answers, then the client.
"""

import asyncio
import json
import re
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

import aiohttp
from pydantic import BaseModel, Field, ValidationError

from gleanery.core import loop
from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAGE_BYTES, MAX_PAGE_MEGABYTES
from gleanery.core.text import storable
from gleanery.core.urls import is_web, origin, resolve, without_fragment
from gleanery.core.word_lists import read_text
from gleanery.fetch.browser.agent import agent_script
from gleanery.fetch.errors import (
    ActionsRefusedError,
    FirecrawlAccountError,
    HostPausedError,
    TransientError,
    error_for_status,
)
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.http import new_session, read_response, tls_for, translate_errors
from gleanery.fetch.network import PrivateAddressError
from gleanery.fetch.options import USER_AGENT, FetchOptions, FirecrawlEndpoint, refuse_credentials
from gleanery.fetch.response import Response, parse_html
from gleanery.html.document import Document

MAX_ACTIONS = 50
MAX_WAIT_MS = 60_000
DEFAULT_WAIT_MS = 1000
LONG_WAIT_MS = 5000
_MAX_TIMEOUT_MS = 300_000
_SELECTOR_WAIT_MS = 1000  # what Firecrawl counts for a wait on a selector, however long it takes
# A step makes two tries, each paced and awaited, and must be over before the wait for it expires.
_MAX_SCRIPTED_PACE_MS = 3000
_MAX_TRY_MS = 10_000

_STEP = (
    'window.__gleaneryStep || (0, eval)(sessionStorage.gleaneryScript ?? ""); '
    "window.__gleaneryStep?.();"
)
_WAIT_FOR_STEP = {"type": "wait", "selector": "html:not([data-gleanery-busy])"}

_REPORT = re.compile(r'(<html\b(?:[^>"]|"[^"]*")*?) data-gleanery-report="([^"]*)"')
_ADVICE = {
    401: " Check the key in GLEANERY_FIRECRAWL_KEY or FIRECRAWL_API_KEY",
    402: " The account has too few credits",
}

_PAGES_IN_A_REPLY = 4


class CssQuery(NamedTuple):
    """Plain CSS. Before it runs, the elements that hold each text get that search's attribute."""

    css: str
    searches: tuple[tuple[str, str, str], ...] = ()
    """Each is an attribute, a selector of the elements to look among, and the text."""


@dataclass(frozen=True)
class PagingActions:
    """How to page a listing: click the control, else the next number, else scroll."""

    items: CssQuery
    control: CssQuery | None
    first_number: int | None
    """The number of page one, if page numbers are to be clicked."""


def build_page_body(options: FetchOptions, wait_ms: int = DEFAULT_WAIT_MS) -> dict[str, Any]:
    """The request for one page, less its URL. It has no actions, so any Firecrawl can serve it."""
    return {
        "formats": ["rawHtml"],
        "maxAge": 0,
        "storeInCache": False,
        "onlyMainContent": False,
        "skipTlsVerification": False,
        "proxy": "basic",  # else a site's refusal is retried through stealth proxies
        "parsers": [],  # else a link to a PDF costs a credit for each of its pages
        "headers": {"User-Agent": USER_AGENT} | options.access.headers,
        "waitFor": wait_ms,
        "timeout": min(round(options.timeout * 1000) + 2 * wait_ms, _MAX_TIMEOUT_MS),
    }


def build_actions_body(
    options: FetchOptions, moves: PagingActions, pace: float, max_pages: int | None
) -> dict[str, Any]:
    """The request for page one and as many paging steps as fit, at least `pace` seconds apart.

    Firecrawl's own click fails the whole request once its element is gone, which is how listings
    end, and its scroll moves by a fixed distance. So each step runs our script.
    """
    pace_ms, timeout_ms = round(pace * 1000), round(options.timeout * 1000)
    pause = [{"type": "wait", "milliseconds": pace_ms}] if pace_ms > _MAX_SCRIPTED_PACE_MS else []
    move = {"type": "executeJavascript", "script": _STEP}
    step = [{"type": "scrape"}, *pause, move, _WAIT_FOR_STEP]
    steps = min(
        (MAX_ACTIONS - 2) // len(step),
        (MAX_WAIT_MS - DEFAULT_WAIT_MS - _SELECTOR_WAIT_MS) // (pace_ms + _SELECTOR_WAIT_MS),
    )
    arguments = asdict(moves) | {
        "most_moves": max_pages and max(1, max_pages - 1),
        "pace": min(pace_ms, _MAX_SCRIPTED_PACE_MS),
        "patience": min(timeout_ms // 10, _MAX_TRY_MS),
        "longest_try": min(timeout_ms, _MAX_TRY_MS),
        "longest_tour": _MAX_TIMEOUT_MS * 2 // 3,
    }
    steps_js = _shorten_script(read_text(__package__, "firecrawl_steps.js")).rstrip(";")
    agent_js = _shorten_script(agent_script())
    script = (
        f"(function install(options) {{ ({steps_js})"
        f"(options, install, () => {{ {agent_js} }}); }})({json.dumps(arguments)});"
    )
    # The last step needs no scrape, since the answer's rawHtml is the page as it then stands.
    opening = [{"type": "executeJavascript", "script": f"{script} {_STEP}"}, _WAIT_FOR_STEP]
    actions = opening + step * steps
    return build_page_body(options) | {"timeout": _MAX_TIMEOUT_MS, "actions": actions}


@cache
def _shorten_script(script: str) -> str:
    """Without its comments and indentation."""
    lines = map(str.strip, script.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("//"))


class ScriptRequest(BaseModel):
    """A request that the page made. Its status is None if unanswered, and 0 if it broke."""

    url: str
    status: int | None
    action: Literal["open", "click", "scroll"]


class StepReport(BaseModel):
    """What one step of firecrawl_steps.js came to."""

    outcome: Literal["open", "click", "scroll", "wait", "end", "halt", "error"]
    clicked: bool = False
    """At the end, whether there still was a control, which brought nothing."""
    error: str = ""
    requests: list[ScriptRequest] = []


@dataclass(frozen=True)
class Capture:
    """A page at one moment. It has no report if it is plain, or was caught while loading."""

    url: str
    html: str
    report: StepReport | None = None

    def parse(self) -> Document:
        return parse_html(self.html, self.url)


class _ScrapeResult(BaseModel):
    url: str | None = None
    html: str


class _ActionResults(BaseModel):
    scrapes: list[_ScrapeResult] = []


class _ReplyMetadata(BaseModel):
    status: int = Field(alias="statusCode")
    url: object = None  # a page's meta tags share this namespace, and may put anything here
    content_type: object = Field(None, alias="contentType")


class _ReplyData(BaseModel):
    html: str | None = Field(None, alias="rawHtml")
    metadata: _ReplyMetadata
    actions: _ActionResults | None = None


def _parse_captures(url: str, response: Response, key: str | None) -> list[Capture]:
    """The snapshots of the page at `url`, and last the page as it was left."""
    try:
        reply = json.loads(response.body)
    except (ValueError, RecursionError) as error:
        raise _service_error(url, response, {"error": "The answer is not JSON"}, key) from error
    if not isinstance(reply, dict) or response.status != 200 or reply.get("success") is not True:
        raise _service_error(url, response, reply if isinstance(reply, dict) else {}, key)
    try:
        data = _ReplyData.model_validate(reply.get("data"))
    except ValidationError as error:
        place = ".".join(map(str, ("data", *error.errors()[0]["loc"])))
        raise FetchError(url, f"Firecrawl's answer has no valid {place}") from None
    if failure := error_for_status(url, data.metadata.status, {}):
        raise failure
    kind = data.metadata.content_type
    if isinstance(kind, str) and kind and "html" not in kind.lower():
        raise FetchError(url, f"it is not a web page but {_printable(kind.partition(';')[0])}")
    if data.html is None:
        raise FetchError(url, "Firecrawl's answer has no valid data.rawHtml")
    scrapes = data.actions.scrapes if data.actions else []
    pages = [*((scrape.url, scrape.html) for scrape in scrapes), (data.metadata.url, data.html)]
    return [_split_report(_final_url(url, stated), html) for stated, html in pages]


def _service_error(
    url: str, response: Response, reply: dict[str, object], key: str | None
) -> FetchError:
    """Firecrawl's own failure. It carries no status, which would be taken for the page's."""
    message = str(reply.get("error") or "The answer is not one of Firecrawl's")
    message = _printable(message.replace(key, "[key]") if key else message).rstrip(".")
    failure = error_for_status(url, response.status, response.headers)
    reason = f"Firecrawl answered {failure.reason if failure else f'HTTP {response.status}'}"
    reason += f" ({message})"
    if response.status in _ADVICE:
        return FirecrawlAccountError(url, f"{reason}.{_ADVICE[response.status]}")
    if response.status == 400 and (
        reply.get("code") == "SCRAPE_ACTIONS_NOT_SUPPORTED"
        or re.search(r"actions.* not supported", message, re.IGNORECASE)
    ):
        return ActionsRefusedError(url, reason)
    if not isinstance(failure, TransientError):
        return FetchError(url, reason)
    transient = TransientError(url, reason)
    transient.retry_after = failure.retry_after
    return transient


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in storable(text[:300]))


def _final_url(asked: str, stated: object) -> str:
    url = resolve(asked, storable(stated)) if isinstance(stated, str) and stated else None
    return url if url and is_web(url) else asked


def _split_report(url: str, html: str) -> Capture:
    """Take the paging script's report, if any, out of the page's `<html>` tag."""
    start = html.find("<html")
    found = _REPORT.match(html, start) if start >= 0 else None
    if found is None:
        return Capture(url, html)
    try:
        report = StepReport.model_validate_json(unquote(found[2]))
    except ValidationError as error:
        raise FetchError(url, "the page garbled the paging script's report") from error
    return Capture(url, html[: found.end(1)] + html[found.end() :], report)


class Firecrawl:
    """Each request that Firecrawl serves costs a credit, however many actions it holds."""

    def __init__(self, fetcher: Fetcher, endpoint: FirecrawlEndpoint) -> None:
        refuse_credentials(fetcher.options.access)
        self._fetcher = fetcher
        self._options = fetcher.options
        self._endpoint = endpoint
        self._session: aiohttp.ClientSession | None = None
        self._account_refusal: str | None = None
        self._actions_refusal: str | None = None

    def fetch(self, url: str, wait_ms: int = DEFAULT_WAIT_MS) -> Future[Capture]:
        """Start fetching a page, as it stands `wait_ms` after loading."""
        return self._fetcher.start(partial(self._fetch, url, wait_ms))

    def run_actions(
        self, url: str, moves: PagingActions, max_pages: int | None
    ) -> Future[list[Capture]]:
        """Start fetching a page, with a snapshot of it before and after each move."""
        return self._fetcher.start(partial(self._run_actions, url, moves, max_pages))

    def close(self) -> None:
        if self._session is not None:
            loop.result(loop.submit(self._session.close()))

    async def _fetch(self, url: str, wait_ms: int) -> Capture:
        await self._admit(url)
        return (await self._scrape(url, build_page_body(self._options, wait_ms)))[-1]

    async def _run_actions(
        self, url: str, moves: PagingActions, max_pages: int | None
    ) -> list[Capture]:
        if self._actions_refusal:
            raise ActionsRefusedError(url, self._actions_refusal)
        pace = await self._admit(url)
        body = build_actions_body(self._options, moves, pace, max_pages)
        try:
            captures = await self._scrape(url, body)
        except ActionsRefusedError as error:
            self._actions_refusal = error.reason
            raise
        await self._fetcher.wait_for_turn(url)  # so the next request is paced from the last move
        return captures

    async def _admit(self, url: str) -> float:
        """Raise unless the page may be fetched. Returns the seconds between requests to it."""
        try:
            await self._fetcher.policy.check_before_proxy(origin(url))
        except PrivateAddressError as error:
            raise FetchError(url, str(error)) from error
        return await self._fetcher.permit(url)

    async def _scrape(self, url: str, body: dict[str, Any]) -> list[Capture]:
        captures = await self._fetcher.with_retries(partial(self._attempt, url, body))
        # Firecrawl follows redirects unseen, so where they led can only be judged now.
        for reached in {without_fragment(c.url) for c in captures} - {without_fragment(url)}:
            await self._admit(reached)
        return captures

    async def _attempt(self, url: str, body: dict[str, Any]) -> list[Capture]:
        if self._account_refusal:
            raise FirecrawlAccountError(url, self._account_refusal)
        await self._fetcher.wait_for_turn(url)
        try:
            response = await self._post({"url": url} | body)
        except HostPausedError as error:
            raise FirecrawlAccountError(url, f"Firecrawl takes no more: {error.reason}") from error
        except FetchError as error:
            raise type(error)(url, f"Firecrawl gave no answer: {error.reason}") from error
        if response.truncated:
            limit = _PAGES_IN_A_REPLY * MAX_PAGE_MEGABYTES
            raise FetchError(url, f"Firecrawl's answer is larger than the limit of {limit} MB")
        try:
            return await asyncio.to_thread(_parse_captures, url, response, self._endpoint.key)
        except FirecrawlAccountError as error:
            self._account_refusal = error.reason
            raise

    async def _post(self, body: dict[str, Any]) -> Response:
        """The endpoint is the user's own choice, so no address is refused to it."""
        url, key = self._endpoint.url, self._endpoint.key
        await self._fetcher.pacing.wait_out_pause(url)
        self._session = self._session or new_session()
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        proxy = self._fetcher.proxies.proxy_for(origin(url))
        seconds = body["timeout"] / 1000 + self._options.timeout  # let it time out first
        with translate_errors(url, seconds):
            async with self._session.post(
                url,
                data=json.dumps(body),
                headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}),
                proxy=proxy,
                ssl=tls_for(url, proxy),
                timeout=aiohttp.ClientTimeout(seconds),
                allow_redirects=False,
            ) as response:
                answer = await read_response(url, response, _PAGES_IN_A_REPLY * MAX_PAGE_BYTES)
        failure = await self._fetcher.check_status(url, answer.status, answer.headers)
        if isinstance(failure, HostPausedError):
            raise failure
        return answer
