"""The address under which a crawl asks for a page, and the key under which it knows it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from gleanery.core.urls import canonical_url, is_route, split_login, without_tracking

_TOKEN = r"(?=[a-z_-]*\d)(?!\d{1,9}(?![\w-]))[\w-]{8,}"
_PLAINLY_SESSION = r"phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cfid|cftoken|sessid"
_MAYBE_SESSION = r"sid|sess|session|session[_-]?id"  # a conference has sessions too
_SESSION_PAIR = re.compile(
    rf"(?:{_PLAINLY_SESSION})=.*|(?:{_MAYBE_SESSION})={_TOKEN}", re.IGNORECASE
)
_SESSION_IN_PATH = re.compile(
    rf";(?:{_PLAINLY_SESSION}|{_MAYBE_SESSION})=[^/;]*|/\((?:[a-z]\(\w+\))+\)(?=/)", re.IGNORECASE
)
_WHOLE_TOKEN = re.compile(rf"(?<=[/=]){_TOKEN}(?=[/&;]|$)", re.IGNORECASE)
_ANY_SESSION = re.compile(rf"\b(?:{_PLAINLY_SESSION}|{_MAYBE_SESSION})=[\w.-]*", re.IGNORECASE)
_SCHEME = re.compile(r"https?://(?:www\.)?")
_FEWEST_CARRIERS = 3


@lru_cache(maxsize=4096)
def tidied(url: str) -> str:
    """The address less its login, tracking, session id and place within the page."""
    address, _, fragment = split_login(url)[0].partition("#")
    path, _, query = without_tracking(address).partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _SESSION_PAIR.fullmatch(pair))
    route = f"#{fragment}" if is_route(fragment) else ""
    site = path.removesuffix(path_and_query(path))
    return site + _SESSION_IN_PATH.sub("", path[len(site) :]) + "?" * bool(kept) + kept + route


@lru_cache(maxsize=4096)
def page_key(url: str) -> str:
    """Equal for the addresses of one page, with or without `www.` and https."""
    plain = _SCHEME.sub("", canonical_url(tidied(url)), count=1)
    return hashlib.sha256(plain.encode()).hexdigest()[:32]


def path_and_query(url: str) -> str:
    start = url.find("/", len("https://"))
    return url[start:] if start > 0 else "/"


def carried_token(urls: Sequence[str]) -> str | None:
    """A token that nearly all of a page's links carry, as they do a session id of any name."""
    carriers: dict[str, list[str]] = defaultdict(list)
    for url in urls:
        for token in _WHOLE_TOKEN.findall(path_and_query(url)):
            carriers[token].append(url)
    for token, found in carriers.items():
        is_random = not re.search(r"[_-]", token) and not re.fullmatch(r"[a-z]+\d{1,4}", token)
        paths = {url.partition("?")[0] for url in found}
        if is_random and len(paths) >= _FEWEST_CARRIERS and len(found) >= 0.8 * len(urls):
            return token
    return None


def without_token(url: str, token: str) -> str:
    """For a key, never to be fetched: the site may well need the token."""
    return re.sub(rf"/{token}(?=/|$)|(?<=[?&])[^=&]*={token}(?:&|$)", "", url)


def without_sessions(text: str, token: str | None) -> str:
    """Text less whatever may be a session id, to compare pages by."""
    text = text.replace(token, "") if token else text
    return _ANY_SESSION.sub("", text) if "=" in text else text
