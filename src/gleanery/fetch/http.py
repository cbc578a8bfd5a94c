"""The HTTP engine: one request, within the address policy and the size limit."""

import re
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http.cookies import Morsel, SimpleCookie
from typing import Any

import aiohttp
from yarl import URL

from gleanery.core.errors import FetchError
from gleanery.core.urls import origin, without_fragment
from gleanery.fetch.addresses import AddressPolicy, PrivateAddressError, require_public
from gleanery.fetch.options import USER_AGENT, FetchOptions

_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml;q=0.9,*/*;q=0.5",
}
_VAGUE_TYPES = ("text/plain", "application/octet-stream")
_HTML_START = re.compile(rb"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)


class NotAPageError(FetchError):
    def __init__(self, url: str, content_type: str) -> None:
        super().__init__(url, f"it is not a web page but {content_type}")


class TransientError(FetchError):
    """A failure that another attempt may not meet."""

    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    truncated: bool = False
    content_type: str = "text/html"
    charset: str | None = None


class HttpEngine:
    """Must be made, used and closed on the fetch loop."""

    def __init__(self, options: FetchOptions, policy: AddressPolicy) -> None:
        self._options = options
        self._policy = policy
        self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    @property
    def has_cookies(self) -> bool:
        return len(self._jar) > 0

    async def get(
        self, url: str, max_bytes: int, conditions: Mapping[str, str], *, only_html: bool = False
    ) -> Response:
        """Redirects are returned, not followed. The body is cut off at `max_bytes`.

        With `only_html`, anything else raises `NotAPageError` before it is downloaded.
        """
        with explaining(url, self._options.timeout):
            return await self._send(url, max_bytes, conditions, only_html)

    async def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> Response:
        with explaining(url, self._options.timeout):
            return await self._send(url, 0, headers, only_html=False, body=body)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _send(
        self,
        url: str,
        max_bytes: int,
        headers: Mapping[str, str],
        only_html: bool,
        body: bytes | None = None,
    ) -> Response:
        access, target = self._options.access, origin(url)
        if access.proxy:
            await self._policy.check_before_proxy(target)
        address = URL(without_fragment(url), encoded=True)
        has_cookies = access.cookies and target in access.origins
        guarded = not (access.proxy or self._policy.is_exempt(target))
        async with self._session(guarded).request(
            "GET" if body is None else "POST",
            address,
            data=body,
            headers={**access.headers_for(url), **headers},
            cookies=self._given_cookies(address) if has_cookies else None,
            proxy=access.proxy,
            allow_redirects=False,
        ) as response:
            start = await _start_of_html(url, response) if only_html else b""
            return await read_response(url, response, max_bytes, start)

    def _given_cookies(self, address: URL) -> SimpleCookie:
        """The user's cookies, less those that the site has since renewed."""
        renewed = self._jar.filter_cookies(address)
        cookies = SimpleCookie()
        for name, value in self._options.access.cookies.items():
            if name not in renewed:
                morsel: Morsel[str] = Morsel()
                morsel.__setstate__({"key": name, "value": value, "coded_value": value})  # type: ignore[attr-defined]
                cookies[name] = morsel
        return cookies

    def _session(self, guarded: bool) -> aiohttp.ClientSession:
        if guarded not in self._sessions:
            self._sessions[guarded] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(socket_factory=_public_socket if guarded else None),
                cookie_jar=self._jar,
                headers=_HEADERS,
                timeout=aiohttp.ClientTimeout(self._options.timeout, ceil_threshold=float("inf")),
                max_field_size=65_536,  # security policies outgrow the default
                max_line_size=65_536,
            )
        return self._sessions[guarded]


@contextmanager
def explaining(url: str, timeout: float) -> Iterator[None]:
    """Turns the HTTP client's failures into ours."""
    try:
        yield
    except PrivateAddressError as error:
        raise FetchError(url, str(error)) from error
    except TimeoutError as error:
        raise TransientError(url, f"no answer within {timeout:g} s") from error
    except aiohttp.ClientHttpProxyError as error:
        raise FetchError(url, f"the proxy answered HTTP {error.status}") from error
    except (aiohttp.ClientSSLError, ssl.SSLError, aiohttp.InvalidURL, UnicodeError) as error:
        raise FetchError(url, _describe(error)) from error
    except (aiohttp.ClientError, OSError) as error:
        raise TransientError(url, _describe(error)) from error


async def _start_of_html(url: str, response: aiohttp.ClientResponse) -> bytes:
    """What had to be read to tell that the answer is HTML."""
    kind = response.content_type
    if response.status >= 300 or "html" in kind:
        return b""
    start = await response.content.read(1024) if kind in _VAGUE_TYPES else b""
    is_undeclared_text = "Content-Type" not in response.headers and start.lstrip()[:1] == b"<"
    if not (is_undeclared_text or _HTML_START.search(start)):
        raise NotAPageError(url, kind)
    return start


async def read_response(
    url: str, response: aiohttp.ClientResponse, max_bytes: int, start: bytes = b""
) -> Response:
    body = bytearray(start)
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > max_bytes:
            break
    declared = "Content-Type" in response.headers
    return Response(
        url,
        response.status,
        response.headers,
        bytes(body[:max_bytes]),
        len(body) > max_bytes,
        response.content_type if declared else "text/html",
        response.charset,
    )


def _public_socket(address_info: tuple[Any, ...]) -> socket.socket:
    """Judges the very address that is about to be connected to, whatever name led there."""
    family, kind, protocol, _, address = address_info
    require_public(address[0])
    return socket.socket(family, kind, protocol)


def _describe(error: BaseException) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return f"its TLS certificate is not trusted ({error.certificate_error})"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return f"the host {error.host} was not found"
    if isinstance(error, aiohttp.ClientConnectorError):
        whom = "the proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else "it"
        return f"could not connect to {whom} at {error.host}:{error.port} ({error.os_error})"
    if isinstance(error, aiohttp.ClientPayloadError):
        return "the answer broke off or could not be decompressed"
    if isinstance(error, aiohttp.ClientResponseError):  # its own text would show the request
        return f"the answer is not valid HTTP ({' '.join(error.message.split())[:80]})"
    return str(error) or type(error).__name__
