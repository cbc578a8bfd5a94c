"""A loopback proxy that holds Chromium to the address policy, on redirects and sockets too."""

import asyncio
import base64
from contextlib import suppress

from gleanery.core.errors import FetchError
from gleanery.core.urls import Origin, origin, split_login
from gleanery.fetch.network import AddressPolicy, PrivateAddressError, Proxies, system_roots

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_HOP_HEADERS = (b"connection:", b"proxy-connection:", b"keep-alive:")
_MAX_HEAD_BYTES = 1024 * 1024


class BrowserProxy:
    def __init__(self, policy: AddressPolicy, proxies: Proxies) -> None:
        self._policy = policy
        self._proxies = proxies
        self._tasks: set[asyncio.Task[None]] = set()
        self.refusals: dict[tuple[str, int], Exception] = {}
        """Why each host and port was last not reached. Chromium only sees a closed connection."""

    async def start(self) -> str:
        self._server = await asyncio.start_server(
            self._accept, "127.0.0.1", 0, limit=_MAX_HEAD_BYTES
        )
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve((reader, writer)))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, client: Streams) -> None:
        # A broken connection reaches Chromium as just that, and it reports the failure.
        with suppress(OSError, EOFError, asyncio.LimitOverrunError, ValueError):
            first, *headers = (await client[0].readuntil(b"\r\n\r\n"))[:-4].split(b"\r\n")
            method, address, version = first.split(b" ")
            is_tunnel = method == b"CONNECT"
            target = origin(("https://" if is_tunnel else "") + address.decode("latin-1"))
            try:
                upstream = self._proxies.proxy_for(target)
                server = await self._connect(self._origin_to_check(target, is_tunnel), upstream)
            except (OSError, PrivateAddressError, FetchError) as error:
                self.refusals[target.host, target.port] = error
                return
            self.refusals.pop((target.host, target.port), None)
            try:
                if is_tunnel and not upstream:
                    client[1].write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    headers = _with_connection_close(headers)
                    if not upstream:
                        address = b"/" + address.split(b"/", 3)[3]
                    elif login := split_login(upstream)[1]:
                        token = base64.b64encode(":".join(login).encode())
                        headers.append(b"Proxy-Authorization: Basic " + token)
                    first = b" ".join((method, address, version))
                    server[1].write(b"\r\n".join([first, *headers, b"", b""]))
                await _relay(client, server, is_tunnel)
            finally:
                server[1].close()

    async def _connect(self, target: Origin, upstream: str | None) -> Streams:
        if upstream:
            await self._policy.check_before_proxy(target)
            via = origin(upstream)
            secure = system_roots() if via.scheme == "https" else None
            return await asyncio.open_connection(
                via.host, via.port, ssl=secure, limit=_MAX_HEAD_BYTES
            )
        *others, last = await self._policy.resolve(target)
        for address in others:
            with suppress(OSError):  # the last address's failure is the one reported
                return await asyncio.open_connection(address, target.port, limit=_MAX_HEAD_BYTES)
        return await asyncio.open_connection(last, target.port, limit=_MAX_HEAD_BYTES)

    def _origin_to_check(self, target: Origin, is_tunnel: bool) -> Origin:
        """A tunnel names no scheme. It may carry a WebSocket to an allowed http origin."""
        plain = target._replace(scheme="http")
        return plain if is_tunnel and self._policy.is_exempt(plain) else target


def _with_connection_close(headers: list[bytes]) -> list[bytes]:
    """Allow one request on each connection, so that no later one skips the address check."""
    return [h for h in headers if not h.lower().startswith(_HOP_HEADERS)] + [b"Connection: close"]


async def _relay(client: Streams, server: Streams, is_tunnel: bool) -> None:
    async def pipe(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        while chunk := await source.read(65_536):
            sink.write(chunk)
            await sink.drain()

    async def relay_answer() -> None:
        if not is_tunnel:
            status, *headers = (await server[0].readuntil(b"\r\n\r\n"))[:-4].split(b"\r\n")
            client[1].write(b"\r\n".join([status, *_with_connection_close(headers), b"", b""]))
        await pipe(server[0], client[1])

    tasks = [asyncio.create_task(pipe(client[0], server[1])), asyncio.create_task(relay_answer())]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
