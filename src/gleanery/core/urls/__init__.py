"""Parses, resolves and compares URLs by the WHATWG rules.

There is one key for each sense in which two URLs can be the same. A key is never fetched.

- `canonical_url`: the same address, apart from spelling and tracking parameters.
- `page_key`: the same page, also with another scheme, `www.` or a final slash.
- `resources.find_resource`: the same paper, video or post, also behind a redirect link.
- `link_tokens.without_tokens`: the same item of a listing whose links change on each visit.
"""

import ipaddress
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import ada_url

from gleanery.core.errors import UsageError

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_TRACKING = re.compile(
    r"utm_\w+|fbclid|gclid|dclid|gbraid|wbraid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs\w+|mkt_tok",
    re.IGNORECASE,
)
_FILE_PATH = re.compile(r"/(?!/)|[.~\\]")
_ORIGIN = re.compile(r"https?://[\w.:-]+/")
_SCHEME_AND_WWW = re.compile(r"^https?://(?:www\.)?")
_FINAL_SLASH = re.compile(r"^([^?#]*[^/?#])/+(?=[?#]|$)")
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
    if not (_HAS_SCHEME.match(typed) or _FILE_PATH.match(typed)):
        typed = ("http://" if _LOCAL_HOST.match(typed) else "https://") + typed
    url = resolve(typed, typed)
    if url is None or not is_web(url):
        raise UsageError(f"{text!r} is not an http or https URL.")
    return url


def origin(url: str) -> Origin:
    prefix = _ORIGIN.match(url)  # without its path, so that the cache hits more often
    return _parse_origin(prefix[0] if prefix else url)


@lru_cache(maxsize=1024)
def _parse_origin(url: str) -> Origin:
    parts = ada_url.URL(url)
    scheme = parts.protocol.rstrip(":")
    port = int(parts.port or (443 if scheme == "https" else 80))
    return Origin(scheme, parts.hostname.strip("[]"), port)


def same_site(a: str, b: str) -> bool:
    """Whether one URL's host is the other's, or a subdomain of it, `www.` aside."""
    short, long = sorted((origin(url).host.removeprefix("www.") for url in (a, b)), key=len)
    return long == short or long.endswith("." + short)


def split_host(host: str) -> tuple[str, str]:
    """The subdomain and the registrable domain: `("shop", "example.co.uk")`.

    An IP address, or a name of one word, is all domain.
    """
    is_address = host.rpartition(".")[2].isdigit()
    domain = (None if is_address else _public_suffixes().privatesuffix(host)) or host
    return host.rstrip(".").removesuffix(domain.rstrip(".")).rstrip("."), domain


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # slow to load; its list is part of the package

    return PublicSuffixList(only_icann=True)


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def is_route(fragment: str) -> bool:
    """Whether what follows a `#` names a view of a single-page app, and not an anchor."""
    return fragment.startswith(("/", "!")) and bool(fragment.strip("/!"))


def without_anchor(url: str) -> str:
    """The URL without its fragment, unless that is a route."""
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
    """The URL without its tracking parameters. Unlike `canonical_url`, this takes any text."""
    address, hash, fragment = url.partition("#")
    path, _, query = address.partition("?")
    return path + join_query(_untracked_pairs(query)) + hash + fragment


def join_query(pairs: list[str]) -> str:
    """The query for these `name=value` pairs, with its `?`. Empty if there are none."""
    return "?" + "&".join(pairs) if pairs else ""


def canonical_url(url: str) -> str:
    """The URL normalised, with its query sorted, and with no login, tracking or anchor."""
    if "?" not in url and "@" not in url:
        return without_anchor(ada_url.normalize_url(url))
    parts = ada_url.URL(split_login(url)[0])
    pairs = _untracked_pairs(parts.search[1:])
    parts.search = join_query(sorted(pairs, key=lambda pair: pair.partition("=")[0]))
    return without_anchor(parts.href)


def page_key(url: str, *, keep_slash: bool = False) -> str:
    """The canonical URL without its scheme, `www.` and the slash at the end of its path.

    A crawl passes `keep_slash`, since the slash changes where a page's relative links lead.
    """
    key = _SCHEME_AND_WWW.sub("", canonical_url(url) if is_web(url) else url)
    return key if keep_slash else _FINAL_SLASH.sub(r"\1", key)


def _untracked_pairs(query: str) -> list[str]:
    pairs = filter(None, query.split("&"))
    return [pair for pair in pairs if not _TRACKING.fullmatch(pair.partition("=")[0])]
