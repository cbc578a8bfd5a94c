"""How one run fetches: its pace, its timeouts, and what it may reach and send."""

import base64
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.urls import Origin, origin, resolve, split_login, web_url
from gleanery.core.version import VERSION

ROBOT_NAME = "Gleanery"
USER_AGENT = f"{ROBOT_NAME}/{VERSION} (dataset builder run by its user)"

HARMLESS_HEADERS = ("User-Agent", "Accept-Language")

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

    @cached_property
    def origins(self) -> set[Origin]:
        """The home and its https and www twins, which the grant covers too."""
        return origin(self.home).twins() if self.home else set()

    @property
    def has_credentials(self) -> bool:
        return bool(self.cookies or self.headers.keys() - HARMLESS_HEADERS)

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
            raise FetchError(
                url,
                f"your cookies and headers go only to {origin(self.home)}, and the site is at "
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
