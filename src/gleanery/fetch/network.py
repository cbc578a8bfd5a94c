"""How a connection reaches its host: the address policy, the proxy and the TLS roots.

The address policy keeps a page from leading the fetcher into the user's own network.
"""

import asyncio
import ipaddress
import socket
import ssl
import sys
from functools import cache
from urllib.request import getproxies_environment

import truststore

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.urls import Origin
from gleanery.fetch.options import FetchOptions, checked_proxy

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddressError(Exception):
    """Not an `OSError`, so that the HTTP client neither wraps it nor tries another address."""

    def __init__(self, address: str) -> None:
        super().__init__(
            f"{address} is a private address. To allow it, name its host in GLEANERY_ALLOW_HOSTS"
        )


def is_public(address: str) -> bool:
    """An IPv6 address that wraps an IPv4 address is judged by that one."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    is_site_local = isinstance(ip, ipaddress.IPv6Address) and ip.is_site_local
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or is_site_local)


def require_public(address: str) -> None:
    if not is_public(address):
        raise PrivateAddressError(address)


class AddressPolicy:
    """Refuses private addresses, except at the origins and hosts that the user has allowed."""

    def __init__(self, options: FetchOptions) -> None:
        home = options.access.origins if options.access.granted else set()
        self._origins = home | options.allow_origins
        self._hosts = {host.strip("[]").lower() for host in options.allow_hosts}
        self._unknown_hosts: set[str] = set()

    def is_exempt(self, target: Origin) -> bool:
        return target in self._origins or target.host in self._hosts

    async def resolve(self, target: Origin) -> list[str]:
        """The origin's allowed addresses. Connect to these, since a second lookup could differ."""
        loop = asyncio.get_running_loop()
        found = await loop.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if not self.is_exempt(target):
            for address in addresses:
                require_public(address)
        return addresses

    async def check_before_proxy(self, target: Origin) -> None:
        """Best effort: the proxy does its own lookup, and may know names that we do not."""
        if self.is_exempt(target) or target.host in self._unknown_hosts:
            return
        try:
            await self.resolve(target)
        except socket.gaierror:  # where only the proxy has DNS, each lookup can take seconds
            self._unknown_hosts.add(target.host)


class Proxies:
    """Picks each request's proxy: the one that the user chose, or else the environment's."""

    def __init__(self, chosen: str | None) -> None:
        self._chosen = chosen
        self._by_scheme = getproxies_environment()
        self._no_proxy = self._by_scheme.get("no", "").lower().replace(",", " ").split()

    def proxy_for(self, target: Origin) -> str | None:
        """None if the target is to be reached directly."""
        if self._chosen:
            return self._chosen
        proxy = self._by_scheme.get(target.scheme, "").strip()
        is_exempt = any(_matches_no_proxy(entry, target) for entry in self._no_proxy)
        if not proxy or target.is_loopback or is_exempt:
            return None
        try:
            return checked_proxy(proxy)
        except UsageError as error:  # the value is not shown, since it may hold a password
            variable = f"{target.scheme.upper()}_PROXY"
            reason = f"{variable} must be an http or https URL, such as http://host:3128"
            raise FetchError(str(target), reason) from error


def _matches_no_proxy(entry: str, target: Origin) -> bool:
    """An entry of NO_PROXY is `*`, a domain, an address or a network, perhaps with a port."""
    host, _, port = entry.rpartition(":")
    if not (port.isdecimal() and (":" not in host or host.endswith("]"))):
        host, port = entry, ""
    if port and int(port) != target.port:
        return False
    if not _is_ip_address(target.host):
        domain = host.removeprefix("*").strip(".")
        return host == "*" or f".{target.host.rstrip('.')}".endswith(f".{domain}")
    try:
        network = ipaddress.ip_network(host.strip("[]"), strict=False)
    except ValueError:  # the entry is a name
        return host == "*"
    return ipaddress.ip_address(target.host) in network


def _is_ip_address(host: str) -> bool:
    """The host comes from a parsed URL, where no name can look like this."""
    return ":" in host or host.replace(".", "").isdecimal()


def system_roots() -> ssl.SSLContext:
    """A TLS context that checks certificates against the system's roots."""
    return _tls_context(ssl.get_default_verify_paths())


@cache
def _tls_context(paths: ssl.DefaultVerifyPaths) -> ssl.SSLContext:
    # On Linux truststore reads OpenSSL's file too, but again for each connection (30 ms).
    if sys.platform not in ("darwin", "win32") and paths.cafile:
        context = ssl.create_default_context()
    else:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["http/1.1"])
    return context
