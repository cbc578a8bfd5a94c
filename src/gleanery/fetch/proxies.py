"""Which proxy carries a request: the one that the user chose, or else the environment's."""

import ipaddress
from urllib.request import getproxies_environment

from gleanery.core.errors import FetchError, UsageError
from gleanery.core.urls import Origin
from gleanery.fetch.options import checked_proxy


class Proxies:
    def __init__(self, chosen: str | None) -> None:
        self._chosen = chosen
        self._by_scheme = getproxies_environment()
        self._direct = self._by_scheme.get("no", "").lower().replace(",", " ").split()

    def proxy_for(self, target: Origin) -> str | None:
        """None if the target is to be reached directly."""
        if self._chosen:
            return self._chosen
        proxy = self._by_scheme.get(target.scheme, "").strip()
        if not proxy or target.is_loopback or any(_covers(entry, target) for entry in self._direct):
            return None
        try:
            return checked_proxy(proxy)
        except UsageError as error:  # the value is not shown, since it may hold a password
            variable = f"{target.scheme.upper()}_PROXY"
            reason = f"{variable} must be an http or https URL, such as http://host:3128"
            raise FetchError(str(target), reason) from error


def _covers(entry: str, target: Origin) -> bool:
    """An entry of NO_PROXY is `*`, a domain, an address or a network, perhaps with a port."""
    host, _, port = entry.rpartition(":")
    if not (port.isdecimal() and (":" not in host or host.endswith("]"))):
        host, port = entry, ""
    if port and int(port) != target.port:
        return False
    if not _is_address(target.host):
        domain = host.removeprefix("*").strip(".")
        return host == "*" or f".{target.host.rstrip('.')}".endswith(f".{domain}")
    try:
        network = ipaddress.ip_network(host.strip("[]"), strict=False)
    except ValueError:  # the entry is a name
        return host == "*"
    return ipaddress.ip_address(target.host) in network


def _is_address(host: str) -> bool:
    """A URL's parser has made sure that no name looks like this."""
    return ":" in host or host.replace(".", "").isdecimal()
