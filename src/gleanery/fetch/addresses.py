"""The address policy: a page cannot lead the fetcher into the user's own network."""

import asyncio
import ipaddress
import socket

from gleanery.core.urls import Origin
from gleanery.fetch.options import FetchOptions

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddressError(Exception):
    """Not an `OSError`, so that the HTTP client neither wraps it nor tries another address."""

    def __init__(self, address: str) -> None:
        super().__init__(
            f"{address} is a private address. To allow it, name its host in GLEANERY_ALLOW_HOSTS"
        )


def is_public(address: str) -> bool:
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
    def __init__(self, options: FetchOptions) -> None:
        home = options.access.origins if options.access.granted else set()
        self._origins = home | options.allow_origins
        self._hosts = {host.strip("[]").lower() for host in options.allow_hosts}
        self._unknown_hosts: set[str] = set()

    def is_exempt(self, target: Origin) -> bool:
        return target in self._origins or target.host in self._hosts

    async def addresses(self, target: Origin) -> list[str]:
        """The addresses at which the origin may be reached. Connect to these, not to its name."""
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
            await self.addresses(target)
        except socket.gaierror:  # where only the proxy has DNS, each lookup can take seconds
            self._unknown_hosts.add(target.host)
