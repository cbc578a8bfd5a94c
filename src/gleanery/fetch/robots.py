"""robots.txt, by RFC 9309."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable

from protego import Protego

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_CRAWL_DELAY_SECONDS
from gleanery.core.notices import Notice
from gleanery.core.urls import Origin, origin
from gleanery.fetch.errors import HostPausedError, RobotsForbiddenError
from gleanery.fetch.options import ROBOT_NAME
from gleanery.fetch.response import Response

MAX_ROBOTS_BYTES = 1024 * 1024
_LIFETIME_SECONDS = 24 * 3600
_AGENT_LINE = re.compile(r"\s*user[- ]?agent\b[\s:]*([^#]*)", re.IGNORECASE)
_OUR_NAME = re.compile(rf"(?<![\w-]){ROBOT_NAME}(?![a-z_]|-[a-z])", re.IGNORECASE)


class Robots:
    """Each origin's rules, fetched once."""

    def __init__(self, fetch: Callable[[str], Awaitable[Response]]) -> None:
        self._fetch = fetch
        self._rules: dict[Origin, Protego] = {}
        self._expiry: dict[Origin, float] = {}
        self._locks: dict[Origin, asyncio.Lock] = {}

    async def check(self, url: str, delay: float) -> float:
        """Raise unless the URL may be fetched. Returns `delay`, or a longer Crawl-delay."""
        rules = await self._rules_for(url)
        if not rules.can_fetch(url, ROBOT_NAME):
            raise RobotsForbiddenError(url, Notice("robots.txt forbids it", "robots_forbids"))
        asked = rules.crawl_delay(ROBOT_NAME) or 0.0
        if asked > max(delay, MAX_CRAWL_DELAY_SECONDS):
            reason = f"robots.txt asks for a Crawl-delay of {asked:,.0f} s, and the limit is"
            raise FetchError(url, Notice(f"{reason} {MAX_CRAWL_DELAY_SECONDS} s", "robots_forbids"))
        return max(delay, asked)

    async def sitemaps(self, url: str) -> list[str]:
        return list((await self._rules_for(url)).sitemaps)

    async def _rules_for(self, url: str) -> Protego:
        site = origin(url)
        async with self._locks.setdefault(site, asyncio.Lock()):
            if site not in self._rules or self._expiry[site] < time.monotonic():
                self._rules[site] = await asyncio.to_thread(_parse, await self._download(site, url))
                self._expiry[site] = time.monotonic() + _LIFETIME_SECONDS
        return self._rules[site]

    async def _download(self, site: Origin, wanted: str) -> str:
        try:
            response = await self._fetch(f"{site}/robots.txt")
        except HostPausedError as error:
            raise HostPausedError(wanted, error.seconds) from error
        except FetchError as error:
            if error.status is None:  # the site is unreachable, so report that instead
                raise FetchError(wanted, f"{error.reason} (while fetching robots.txt)") from error
            if error.status < 500 and error.status != 429:
                return ""
            reason = f"robots.txt answered {error.reason}, which forbids all fetching"
            raise FetchError(wanted, Notice(reason, "robots_forbids")) from error
        return response.body.decode("utf-8-sig", "replace")


def _parse(text: str) -> Protego:
    return Protego.parse("\n".join(map(_normalise_agent, text.splitlines())))


def _normalise_agent(line: str) -> str:
    """Protego would take a group for `Glean` as ours, and one for `Gleanery/1.0` as another's."""
    agent = _AGENT_LINE.match(line)
    if agent and agent[1].strip("* \t"):
        return f"User-agent: {ROBOT_NAME if _OUR_NAME.search(agent[1]) else 'another'}"
    return line
