"""Has Firecrawl fetch a page, under the Fetcher's policy."""

import asyncio
import json
from concurrent.futures import Future
from functools import partial
from typing import Any

import aiohttp

from gleanery.core import loop
from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_PAGE_BYTES, MAX_PAGE_MEGABYTES
from gleanery.core.urls import origin, without_fragment
from gleanery.fetch.errors import ActionsRefusedError, FirecrawlAccountError, HostPausedError
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.firecrawl.reply import Capture, parse_captures
from gleanery.fetch.firecrawl.request import (
    DEFAULT_WAIT_MS,
    FirecrawlEndpoint,
    PagingActions,
    build_actions_body,
    build_page_body,
    refuse_credentials,
)
from gleanery.fetch.http import new_session, read_response, tls_for, translate_errors
from gleanery.fetch.network import PrivateAddressError
from gleanery.fetch.response import Response

_PAGES_IN_A_REPLY = 4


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
        try:
            captures = await self._scrape(
                url, build_actions_body(self._options, moves, pace, max_pages)
            )
        except ActionsRefusedError as error:
            self._actions_refusal = error.reason
            raise
        await self._fetcher.wait_for_turn(
            url
        )  # so that the next request is paced from the last move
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
            return await asyncio.to_thread(parse_captures, url, response, self._endpoint.key)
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
