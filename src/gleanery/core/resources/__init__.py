"""One address and one key for each resource, however a page has dressed up its link."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

import ada_url

from gleanery.core.resources.sites import arxiv_id, identity_on_site, is_tracking_on_site
from gleanery.core.resources.wrappers import unwrapped
from gleanery.core.urls import canonical, set_query, split_login, without_place, without_tracking

__all__ = ["Resource", "arxiv_id", "resource_of"]

_INDEX_PAGE = re.compile(r"/(?:index\.(?:html?|php))?$")
_ESCAPE = re.compile(r"%(?!2[5Ff]|3[FfDd]|2[36B])[0-9A-Fa-f]{2}")


class Resource(NamedTuple):
    url: str
    """The address to show and to fetch."""
    key: str
    """Equal for all addresses of the resource."""


def resource_of(url: str) -> Resource:
    """`url` is absolute, and http or https."""
    address = _bare(unwrapped(url))
    parts = ada_url.URL(canonical(address))
    host = parts.host.removeprefix("www.")
    path = _INDEX_PAGE.sub("", parts.pathname)
    identity = identity_on_site(parts) or host + _evenly_escaped(path + parts.search + parts.hash)
    return Resource(address, hashlib.sha256(identity.encode()).hexdigest()[:32])


def _bare(url: str) -> str:
    url = split_login(url)[0]
    if paper := arxiv_id(url):
        return f"https://arxiv.org/abs/{paper}"
    parts = ada_url.URL(without_tracking(url))
    pairs = [pair for pair in parts.search[1:].split("&") if pair]
    set_query(parts, [pair for pair in pairs if not is_tracking_on_site(parts, pair)])
    return without_place(parts.href)


def _evenly_escaped(text: str) -> str:
    """Only those escapes stay that would change the address's structure if undone."""
    return _ESCAPE.sub(lambda e: quote(unquote(e[0], "latin-1"), "!$'()*,:;@[]", "latin-1"), text)
