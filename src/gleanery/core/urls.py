"""URLs by the WHATWG rules: resolving, comparing and canonical keys."""

import ipaddress
import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

import ada_url

from gleanery.core.errors import UsageError

_TRACKING = re.compile(
    r"utm_\w+|fbclid|gclid|dclid|gbraid|wbraid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs\w+|mkt_tok",
    re.IGNORECASE,
)
_PATH = re.compile(r"/(?!/)|[.~\\]")
_SITE = re.compile(r"https?://[\w.:-]+/")
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_LOCAL_HOST = re.compile(r"(?:localhost|[\d.]+|\[[\da-f:]+\])(?:[:/?#]|$)", re.IGNORECASE)


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + ("" if self.on_default_port else f":{self.port}")

    @property
    def on_default_port(self) -> bool:
        return self.port == (443 if self.scheme == "https" else 80)

    @property
    def is_loopback(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return f".{self.host.rstrip('.')}".endswith(".localhost")
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback

    def twins(self) -> set["Origin"]:
        """This origin, with and without `www.`, and upgraded to https."""
        bare = self.host.removeprefix("www.")
        secure_port = 443 if self.on_default_port else self.port
        return {
            Origin(scheme, host, port)
            for host in (bare, f"www.{bare}")
            for scheme, port in ((self.scheme, self.port), ("https", secure_port))
        }


def resolve(base: str, reference: str) -> str | None:
    """The absolute form of a reference, or None if it is not a URL."""
    try:
        return ada_url.join_url(base, reference)
    except ValueError:
        return None


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def web_url(text: str) -> str:
    """The URL that a person typed, with a missing scheme supplied."""
    typed = text.strip()
    if not (_HAS_SCHEME.match(typed) or _PATH.match(typed)):
        typed = ("http://" if _LOCAL_HOST.match(typed) else "https://") + typed
    url = resolve(typed, typed)
    if url is None or not is_web(url):
        raise UsageError(f"{text!r} is not an http or https URL.")
    return url


def origin(url: str) -> Origin:
    site = _SITE.match(url)  # without its path, for the sake of the cache
    return _origin(site[0] if site else url)


@lru_cache(maxsize=1024)
def _origin(url: str) -> Origin:
    parts = ada_url.URL(url)
    scheme = parts.protocol.rstrip(":")
    port = int(parts.port or (443 if scheme == "https" else 80))
    return Origin(scheme, parts.hostname.strip("[]"), port)


def same_site(a: str, b: str) -> bool:
    """Whether one URL's host is the other's, or a subdomain of it, `www.` aside."""
    short, long = sorted((origin(url).host.removeprefix("www.") for url in (a, b)), key=len)
    return long == short or long.endswith("." + short)


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def is_route(fragment: str) -> bool:
    """Whether what follows a `#` names a view of a one-page app, and not a place in the page."""
    return fragment.startswith(("/", "!")) and bool(fragment.strip("/!"))


def without_place(url: str) -> str:
    address, _, fragment = url.partition("#")
    return url if is_route(fragment) else address


def split_login(url: str) -> tuple[str, tuple[str, str] | None]:
    """The URL without its user and password, and those two if it had them."""
    parts = ada_url.URL(url) if "@" in url else None
    if not (parts and (parts.username or parts.password)):
        return url, None
    login = (unquote(parts.username), unquote(parts.password))
    parts.username = parts.password = ""
    return parts.href, login


def without_tracking(url: str) -> str:
    """The address less its tracking parameters. Unlike `canonical`, this takes any text."""
    address, hash, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = [p for p in query.split("&") if p and not _TRACKING.fullmatch(p.partition("=")[0])]
    return path + "?" * bool(kept) + "&".join(kept) + hash + fragment


def set_query(parts: ada_url.URL, pairs: list[str]) -> None:
    parts.search = "?" * bool(pairs) + "&".join(pairs)  # or a `?` that starts a name would be lost


def canonical(url: str) -> str:
    """A key that is equal for URLs of one page. It is never the address fetched."""
    if "?" not in url and "@" not in url:
        return without_place(ada_url.normalize_url(url))
    parts = ada_url.URL(split_login(url)[0])
    pairs = [p for p in parts.search[1:].split("&") if p]
    kept = [p for p in pairs if not _TRACKING.fullmatch(p.partition("=")[0])]
    set_query(parts, sorted(kept, key=lambda pair: pair.partition("=")[0]))
    return without_place(parts.href)
