"""The HTTP engine: one request, within the address policy and the size limit."""

import asyncio
import re
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.cookies import SimpleCookie
from typing import Any

import aiohttp
from yarl import URL

from gleanery.core.errors import FetchError
from gleanery.core.limits import MAX_HEADER_KILOBYTES, MAX_HEADERS
from gleanery.core.urls import origin, without_fragment
from gleanery.fetch.compression import ACCEPTED_ENCODINGS, decompress, is_compressed
from gleanery.fetch.cookies import make_morsel
from gleanery.fetch.errors import BROKE_OFF, MESSAGE_TYPES, NotAPageError, TransientError
from gleanery.fetch.network import (
    AddressPolicy,
    PrivateAddressError,
    Proxies,
    require_public,
    system_roots,
)
from gleanery.fetch.options import USER_AGENT, FetchOptions
from gleanery.fetch.response import Response, has_content

_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept-Encoding": ACCEPTED_ENCODINGS,
    "Accept": "text/html,application/xhtml+xml;q=0.9,*/*;q=0.5",
}
_MAX_INLINE_DECOMPRESSION = 32 * 1024  # bytes; more would hold up the fetch loop
_VAGUE_TYPES = (*MESSAGE_TYPES, "application/octet-stream")
_HTML_START = re.compile(rb"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)


class HttpEngine:
    """Must be made, used and closed on the fetch loop."""

    def __init__(self, options: FetchOptions, policy: AddressPolicy, proxies: Proxies) -> None:
        self._options = options
        self._policy = policy
        self._proxies = proxies
        self._sessions: dict[tuple[bool, bool], aiohttp.ClientSession] = {}
        # A jar ignores ports and schemes, so the user's login session needs a jar of its own.
        self._home_jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)

    @property
    def has_cookies(self) -> bool:
        return len(self._jar) + len(self._home_jar) > 0

    def jar_for(self, url: str) -> aiohttp.CookieJar:
        access = self._options.access
        return self._home_jar if access.has_credentials and access.is_home(url) else self._jar

    async def request(
        self,
        url: str,
        max_bytes: int,
        headers: Mapping[str, str],
        *,
        only_html: bool = False,
        body: bytes | None = None,
    ) -> Response:
        """A GET, or with a `body` a POST. Redirects are returned, not followed.

        The answer is cut off at `max_bytes`. With `only_html`, anything else raises
        `NotAPageError` before it is downloaded.
        """
        with translate_errors(url, self._options.timeout):
            access, target = self._options.access, origin(url)
            if proxy := self._proxies.proxy_for(target):
                await self._policy.check_before_proxy(target)
            address = URL(without_fragment(url), encoded=True)
            is_logged_in = self.jar_for(url) is self._home_jar
            is_guarded = not (proxy or self._policy.is_exempt(target))
            async with self._session(is_guarded, is_logged_in).request(
                "GET" if body is None else "POST",
                address,
                data=body,
                headers={**access.headers_for(url), **headers},
                cookies=self._user_cookies(address) if is_logged_in else None,
                proxy=proxy,
                ssl=tls_for(url, proxy),
                allow_redirects=False,
            ) as response:
                read = _read_html if only_html else read_response
                return await read(url, response, max_bytes)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    def _user_cookies(self, address: URL) -> SimpleCookie:
        """The user's cookies, less those that the site has since renewed."""
        renewed = self._home_jar.filter_cookies(address)
        cookies = SimpleCookie()
        for name, value in self._options.access.cookies.items():
            if name not in renewed:
                cookies[name] = make_morsel(name, value)
        return cookies

    def _session(self, is_guarded: bool, is_logged_in: bool) -> aiohttp.ClientSession:
        key = (is_guarded, is_logged_in)
        if key not in self._sessions:
            make_socket = _public_socket if is_guarded else None
            self._sessions[key] = new_session(
                connector=aiohttp.TCPConnector(socket_factory=make_socket),
                cookie_jar=self._home_jar if is_logged_in else self._jar,
                timeout=aiohttp.ClientTimeout(self._options.timeout, ceil_threshold=float("inf")),
            )
        return self._sessions[key]


def new_session(**settings: Any) -> aiohttp.ClientSession:
    """A session whose answers are to be read with `read_response`."""
    return aiohttp.ClientSession(
        headers=_HEADERS,
        auto_decompress=False,
        max_headers=MAX_HEADERS,
        max_field_size=MAX_HEADER_KILOBYTES * 1024,
        max_line_size=MAX_HEADER_KILOBYTES * 1024,
        **settings,
    )


def tls_for(url: str, proxy: str | None) -> ssl.SSLContext | bool:
    """The roots take time to load, so a request that needs none gets aiohttp's default."""
    is_secure = any(address.startswith("https:") for address in (url, proxy or ""))
    return system_roots() if is_secure else True


@contextmanager
def translate_errors(url: str, timeout: float) -> Iterator[None]:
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
        raise FetchError(url, _describe_error(error)) from error
    except (aiohttp.ClientError, OSError) as error:
        raise TransientError(url, _describe_error(error)) from error


async def _read_html(url: str, response: aiohttp.ClientResponse, max_bytes: int) -> Response:
    """Raises `NotAPageError` for anything else, as early as that can be told."""
    kind = response.content_type
    if response.status >= 300 or "html" in kind:
        return await read_response(url, response, max_bytes)
    if kind not in _VAGUE_TYPES:
        raise NotAPageError(url, kind)
    if is_compressed(_content_encoding(response)):
        answer = await read_response(url, response, max_bytes)
        _require_html(url, response, answer.body[:1024])
        return answer
    start = await response.content.read(1024)
    _require_html(url, response, start)
    return await read_response(url, response, max_bytes, start)


def _require_html(url: str, response: aiohttp.ClientResponse, start: bytes) -> None:
    is_undeclared_text = "Content-Type" not in response.headers and start.lstrip()[:1] == b"<"
    if "json" in response.content_type or not (is_undeclared_text or _HTML_START.search(start)):
        raise NotAPageError(url, response.content_type, start)


async def read_response(
    url: str, response: aiohttp.ClientResponse, max_bytes: int, start: bytes = b""
) -> Response:
    """Read and decompress the body, up to `max_bytes`. `start` is what was read already."""
    sent = bytearray(start)
    async for chunk in response.content.iter_any():
        sent += chunk
        if len(sent) > max_bytes:
            break
    encoding = _content_encoding(response)
    if is_compressed(encoding) and len(sent) > _MAX_INLINE_DECOMPRESSION:
        body, is_whole = await asyncio.to_thread(decompress, bytes(sent), encoding, max_bytes)
    else:
        body, is_whole = decompress(bytes(sent), encoding, max_bytes)
    truncated = max(len(sent), len(body)) > max_bytes
    # A broken body does not matter for a redirect, a failure or a POST, where it is not read.
    if not (is_whole or truncated) and max_bytes and has_content(response.status):
        raise TransientError(url, BROKE_OFF)
    declared = "Content-Type" in response.headers
    return Response(
        url,
        response.status,
        response.headers,
        body[:max_bytes],
        truncated,
        response.content_type if declared else "text/html",
        response.charset,
    )


def _content_encoding(response: aiohttp.ClientResponse) -> str:
    return ",".join(response.headers.getall("Content-Encoding", ()))


def _public_socket(address_info: tuple[Any, ...]) -> socket.socket:
    """Checks the very address that is being connected to, whatever name led there."""
    family, kind, protocol, _, address = address_info
    require_public(address[0])
    return socket.socket(family, kind, protocol)


def _describe_error(error: BaseException) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return f"its TLS certificate is not trusted ({error.certificate_error})"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return f"the host {error.host} was not found"
    if isinstance(error, aiohttp.ClientConnectorError):
        whom = "the proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else "it"
        return f"could not connect to {whom} at {error.host}:{error.port} ({error.os_error})"
    if isinstance(error, aiohttp.ClientPayloadError):
        return BROKE_OFF
    if isinstance(error, aiohttp.ClientResponseError):  # its own text would show the request
        return f"the answer is not valid HTTP ({' '.join(error.message.split())[:80]})"
    return str(error) or type(error).__name__
