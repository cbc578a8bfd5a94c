"""By which names the server may be reached, and from which pages."""

import ipaddress
import socket
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from gleanery.core.errors import UsageError


class Reach:
    def __init__(self, host: str, hostnames: Iterable[str]) -> None:
        """`host` is where it listens. `hostnames` are further names, as that of a proxy."""
        places = [name.rpartition("://")[2].partition("/")[0].lower() for name in hostnames]
        self._named = set(map(_hostname, places))
        self._origins = {*places, *self._named}
        if "" in self._named:
            raise UsageError("A hostname is written as gleanery.example.org.")
        self.is_local = is_loopback(host) and not self._named
        own = () if is_loopback(host) else (host.lower(), socket.gethostname().lower())
        self._names = {*own, *self._named}

    def knows(self, host_header: str) -> bool:
        """Another name may be one that a stranger has pointed at this machine."""
        name = _hostname(host_header)
        return is_loopback(name) or name in self._names or bool(_ip(name) and not self.is_local)

    def is_foreign(self, method: str, headers: Mapping[str, str]) -> bool:
        """Whether another site's page made the request. A person may follow a link from one."""
        if (origin := headers.get("origin")) is not None:
            place = origin.lower().partition("://")[2]
            is_named = place in self._origins  # a proxy may have changed the Host
            return not (is_named or place == headers.get("host", "").lower())
        is_visit = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_visit


def is_loopback(host: str) -> bool:
    address = _ip(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _ip(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _hostname(place: str) -> str:
    try:
        return (urlsplit(f"//{place}").hostname or "") if "@" not in place else ""
    except ValueError:
        return ""
