"""A crawl's URLs: cleaning them of session ids, and hashing them into the keys of pages."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from gleanery.core.urls import is_route, page_key, split_login, without_tracking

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
_MIN_PATHS_WITH_TOKEN = 3
_MIN_SHARE_WITH_TOKEN = 0.8


@lru_cache(maxsize=4096)
def clean_url(url: str) -> str:
    """The URL without its login, tracking parameters, session id and anchor."""
    address, _, fragment = split_login(url)[0].partition("#")
    base, _, query = without_tracking(address).partition("?")
    site = base.removesuffix(path_and_query(base))
    cleaned = site + _SESSION_IN_PATH.sub("", base.removeprefix(site))
    if kept := "&".join(pair for pair in query.split("&") if not _SESSION_PAIR.fullmatch(pair)):
        cleaned += f"?{kept}"
    return f"{cleaned}#{fragment}" if is_route(fragment) else cleaned


@lru_cache(maxsize=4096)
def hash_url(url: str) -> str:
    """The page's key: equal for the URLs of one page, with or without `www.` and https."""
    return hashlib.sha256(page_key(clean_url(url), keep_slash=True).encode()).hexdigest()[:32]


def path_and_query(url: str) -> str:
    start = url.find("/", len("https://"))
    return url[start:] if start > 0 else "/"


def find_shared_token(urls: Sequence[str]) -> str | None:
    """A token that nearly all of a page's links carry, and so is a session id of any name."""
    carriers: dict[str, list[str]] = defaultdict(list)
    for url in urls:
        for token in _WHOLE_TOKEN.findall(path_and_query(url)):
            carriers[token].append(url)
    for token, found in carriers.items():
        is_random = not re.search(r"[_-]", token) and not re.fullmatch(r"[a-z]+\d{1,4}", token)
        paths = {url.partition("?")[0] for url in found}
        is_everywhere = len(found) >= _MIN_SHARE_WITH_TOKEN * len(urls)
        if is_random and is_everywhere and len(paths) >= _MIN_PATHS_WITH_TOKEN:
            return token
    return None


def without_token(url: str, token: str) -> str:
    """For making a key only. The site may need the token, so the result is never fetched."""
    return re.sub(rf"/{token}(?=/|$)|(?<=[?&])[^=&]*={token}(?:&|$)", "", url)


def without_sessions(text: str, token: str | None) -> str:
    """Text less whatever may be a session id, to compare pages by."""
    text = text.replace(token, "") if token else text
    return _ANY_SESSION.sub("", text) if "=" in text else text
