"""How one run fetches: its engine, its pace, its timeouts, and what it may reach and send."""

import base64
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

from pydantic import BaseModel

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.notices import Notice
from gleanery.core.options import Engine
from gleanery.core.settings import Settings
from gleanery.core.urls import Origin, is_web, origin, resolve, split_login, web_url
from gleanery.core.version import VERSION

ROBOT_NAME = "Gleanery"
USER_AGENT = f"{ROBOT_NAME}/{VERSION} (dataset builder run by its user)"

HARMLESS_HEADERS = ("User-Agent", "Accept", "Accept-Language", "Cache-Control", "Pragma", "Dnt")
"""These say how a page is wanted. Any other header may say who is asking."""

_HOSTED_FIRECRAWL = "https://api.firecrawl.dev"
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_RESERVED_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")


@dataclass(frozen=True)
class Access:
    """What the local user granted and supplied for one site. It never leaves their workspace."""

    home: str
    """A URL of the origin to which the headers and cookies belong. Empty for work on many."""
    granted: bool = False
    """Whether that origin may be a private address."""
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    proxy: str | None = None
    others: list[str] = field(default_factory=list)
    """Further origins that are granted, as those of a recipe's other addresses."""
    login: str | None = None
    """The user name with which to sign in at the home. The password is never kept here."""
    login_url: str | None = None
    """The page of the login form, if the user has named it."""
    local_login: str | None = None
    """The last user name that the local user gave. Only it gets the environment's password."""

    @cached_property
    def origins(self) -> set[Origin]:
        """The home and its https and www twins, which the grant covers too."""
        return origin(self.home).twins() if self.home else set()

    @property
    def credential_headers(self) -> dict[str, str]:
        return {name: value for name, value in self.headers.items() if name not in HARMLESS_HEADERS}

    @property
    def has_credentials(self) -> bool:
        return bool(self.cookies or self.credential_headers or self.login)

    def is_home(self, url: str) -> bool:
        return bool(self.home) and origin(url) == origin(self.home)

    def headers_for(self, url: str) -> dict[str, str]:
        """The home gets all of the user's headers, and its twins only the harmless ones."""
        if self.is_home(url):
            return self.headers
        is_twin = origin(url) in self.origins
        return {n: value for n, value in self.headers.items() if is_twin and n in HARMLESS_HEADERS}

    def check_arrival(self, url: str) -> None:
        """Raise for a page on the home's https or www twin, where the user is not logged in."""
        if self.has_credentials and not self.is_home(url) and origin(url) in self.origins:
            sent = "password and cookies" if self.login else "cookies and headers"
            raise FetchError(
                url,
                f"your {sent} go only to {origin(self.home)}, and the site is at "
                f"{origin(url)}. Give that address instead",
            )


@dataclass(frozen=True)
class FetchOptions:
    access: Access
    delay: float = 1.0
    concurrency: int = 1
    attempts: int = 3
    backoff: float = 2.0
    timeout: float = 30.0
    obey_robots: bool = True
    allow_hosts: tuple[str, ...] = ()
    allow_origins: frozenset[Origin] = frozenset()
    """Further origins that the local user named."""
    browser_path: str | None = None


def parse_user_url(
    typed: str, headers: Mapping[str, str], cookies: Mapping[str, str], proxy: str | None
) -> tuple[str, Access]:
    """The URL that the local user typed, and the access that naming it grants."""
    url, login = split_login(web_url(typed))
    if login:
        token = base64.b64encode(":".join(login).encode()).decode()
        headers = {"Authorization": f"Basic {token}", **headers}
    return url, checked_access(url, headers, cookies, proxy)


def checked_access(
    url: str, headers: Mapping[str, str], cookies: Mapping[str, str], proxy: str | None
) -> Access:
    """Access to an origin that the local user named, with their headers and cookies checked."""
    _require_sendable("header", headers)
    _require_sendable("cookie", cookies)
    plain = {name.title(): value for name, value in headers.items()}
    if reserved := [name for name in plain if name.lower() in _RESERVED_HEADERS]:
        raise UsageError(f"The header {reserved[0]!r} is set by Gleanery and cannot be given.")
    jar = parse_cookies([plain.pop("Cookie")] if "Cookie" in plain else []) | dict(cookies)
    return Access(str(origin(url)), True, plain, jar, checked_proxy(proxy))


def checked_proxy(proxy: str | None) -> str | None:
    if not proxy:
        return None
    typed = proxy if "://" in proxy else f"http://{proxy}"
    url = resolve(typed, typed)
    if url is None or not url.startswith(("http://", "https://")):
        raise UsageError("The proxy must be an http or https URL, such as http://host:3128.")
    return url


def parse_headers(lines: Iterable[str]) -> dict[str, str]:
    return _split_pairs(lines, ":", "A header is written 'Name: value'.")


def parse_cookies(lines: Iterable[str]) -> dict[str, str]:
    parts = (part for line in lines for part in line.split(";") if part.strip())
    return _split_pairs(parts, "=", "A cookie is written 'name=value'.")


def _split_pairs(lines: Iterable[str], separator: str, usage: str) -> dict[str, str]:
    parts = [line.partition(separator) for line in lines]
    if not all(found for _, found, _ in parts):
        raise UsageError(usage)
    return {name.strip(): value.strip() for name, _, value in parts}


def _require_sendable(kind: str, pairs: Mapping[str, str]) -> None:
    if not isinstance(pairs, Mapping) or not all(
        isinstance(text, str) for pair in pairs.items() for text in pair
    ):
        raise UsageError(f"{kind}s must be a dict of names and values, all text.")
    for name, value in pairs.items():
        if not _TOKEN.fullmatch(name):
            raise UsageError(f"{name!r} is not a {kind} name.")
        if not value.isprintable() or (kind == "cookie" and ";" in value):
            raise UsageError(f"The {kind} {name!r} holds a character that cannot be sent.")


class RateLimit(BaseModel, extra="forbid"):
    delay_ms: int
    max_concurrent: int


class Retry(BaseModel, extra="forbid"):
    max_attempts: int
    backoff_ms: int


class Execution(BaseModel, extra="forbid"):
    """The `execution` of a stored job or recipe. Times are in milliseconds."""

    engine: Engine | None = None
    rate_limit: RateLimit
    retry: Retry
    timeout_ms: int
    obey_robots: bool = True

    def options(self, access: Access, settings: Settings) -> FetchOptions:
        granted = access.others if access.granted else []
        return FetchOptions(
            access=access,
            delay=self.rate_limit.delay_ms / 1000,
            concurrency=self.rate_limit.max_concurrent,
            attempts=self.retry.max_attempts,
            backoff=self.retry.backoff_ms / 1000,
            timeout=self.timeout_ms / 1000,
            obey_robots=self.obey_robots,
            allow_hosts=settings.allow_hosts,
            allow_origins=frozenset(t for url in granted for t in origin(url).twins()),
            browser_path=settings.browser,
        )


def build_execution(settings: Settings, *, obey_robots: bool) -> Execution:
    return Execution(
        rate_limit=RateLimit(delay_ms=settings.delay, max_concurrent=settings.concurrency),
        retry=Retry(max_attempts=settings.attempts, backoff_ms=settings.backoff),
        timeout_ms=settings.timeout,
        obey_robots=obey_robots,
    )


def check_engine(engine: Any, settings: Settings, access: Access | None = None) -> None:
    """Raise `UsageError` unless the engine exists, has its settings, and takes `access`."""
    if engine not in (None, *get_args(Engine)):
        raise UsageError(f"There is no engine {engine!r}. Use {', '.join(get_args(Engine))}.")
    if engine == "firecrawl":
        find_endpoint(settings)
        if access is not None:
            refuse_credentials(access)


@dataclass(frozen=True)
class FirecrawlEndpoint:
    url: str
    key: str | None = field(repr=False)


def find_endpoint(settings: Settings) -> FirecrawlEndpoint:
    """The endpoint in the settings. No error shows a value, since either may hold a key."""
    key = (settings.firecrawl_key or os.environ.get("FIRECRAWL_API_KEY", "")).strip()
    if not key and not settings.firecrawl_url:
        raise UsageError(
            "The firecrawl engine needs a key: set GLEANERY_FIRECRAWL_KEY or FIRECRAWL_API_KEY. "
            "For a Firecrawl that you host, set GLEANERY_FIRECRAWL_URL."
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError("The Firecrawl key holds a space or a character that cannot be sent.")
    typed = settings.firecrawl_url or _HOSTED_FIRECRAWL
    base = resolve(typed, typed)
    if base is None or not is_web(base) or split_login(base)[1] or re.search(r"[?#]", base):
        raise UsageError(
            "firecrawl_url must be an http or https URL with no login and no query, "
            "such as http://localhost:3002."
        )
    root = re.sub(r"(?:/v2(?:/scrape)?)?/*$", "", base)
    return FirecrawlEndpoint(f"{root}/v2/scrape", key or None)


def refuse_credentials(access: Access) -> None:
    """Credentials go only to their own origin, and Firecrawl is another."""
    private = [f"the header {name}" for name in access.credential_headers]
    if access.cookies:
        private.append("cookies")
    if access.login:
        private.append("your password")
    if private:
        message = (
            f"The firecrawl engine would hand {' and '.join(private)} to a third party, so it "
            f"takes no login, no cookies and no header but {', '.join(HARMLESS_HEADERS)}."
        )
        raise UsageError(Notice(message, "credentials_need_browser"))
