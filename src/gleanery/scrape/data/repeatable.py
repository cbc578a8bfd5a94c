"""Which of a page's requests may be stored and made again, and in what form."""

import re
from datetime import timedelta
from urllib.parse import quote, unquote, urlsplit

from gleanery.core.records import utc_now
from gleanery.core.urls.secrets import find_secrets
from gleanery.extract.data.keys import KEY_WORDS, fold_name, is_named, split_key
from gleanery.extract.data.paths import parse_moment, to_text
from gleanery.extract.data.requests import DataRequest
from gleanery.fetch.browser.recorder import Exchange

_PLAIN_HEADERS = ("Accept", "Content-Type", "X-Requested-With")
"""Any other header may carry a token."""
_GRAPHQL = re.compile(r"\s*(?:#.*\s*)*(?:\{|query\b|fragment\b)")
_GRAPHQL_WRITE = re.compile(r"\b(?:mutation|subscription)\b\s*\w*\s*[({]")
_DAY = re.compile(r"(?<!\d)(20\d\d)[-/]?([01]\d)(?:[-/]?[0-3]\d)?(?!\d)")
_BUILD = re.compile(r"/_next/data/|[.-](?=[a-f]*\d)[\da-f]{8,}\.json$")
_RANDOM_FRACTION = re.compile(r"0\.\d{8,}")
_RECENT = timedelta(days=400)


def make_repeatable(exchange: Exchange) -> DataRequest | None:
    """The request less its tokens. None if it may change something, or cannot do without one."""
    request = DataRequest(exchange.url, exchange.body)
    if request.body and request.body.startswith("--"):  # a multipart form, whose fields are unread
        return None
    for name, value in request.parameters.items():
        text, is_paging = to_text(value), name.startswith("path.") or is_named(name, "cursor")
        if text and not is_paging and (_is_token(name, text) or _defeats_caches(name, text)):
            request = request.with_parameter(name, None)
    return request if is_reading(request) and not find_secrets(_without_query(request)) else None


def will_go_stale(request: DataRequest, listing_url: str) -> bool:
    """Whether it names a build of the site, or a date that a script worked out from today's."""
    path, given = _without_query(request), unquote(listing_url)
    if _BUILD.search(path) or (_names_recent_day(path) and not _names_recent_day(given)):
        return True
    texts = map(to_text, request.parameters.values())
    return any(_names_recent_day(text) and text not in given for text in texts)


def _without_query(request: DataRequest) -> str:
    return request.url.partition("?")[0]


def choose_headers(exchange: Exchange) -> dict[str, str]:
    headers = {name.title(): value for name, value in exchange.headers.items()}
    return {name: headers[name] for name in _PLAIN_HEADERS if headers.get(name, "*/*") != "*/*"}


def _is_token(name: str, text: str) -> bool:
    key = name.rpartition(".")[2]
    if key == "sha256Hash" or _GRAPHQL.match(text):  # a query, or the name of a stored one
        return False
    is_named_so = not KEY_WORDS["tokens"].isdisjoint(split_key(key))
    return is_named_so or bool(find_secrets(f"?{key}={quote(text, safe='=&')}"))


def _defeats_caches(name: str, text: str) -> bool:
    is_now = text.isdecimal() and _is_within(int(text[:20]), timedelta(hours=1))
    is_filter = not KEY_WORDS["range"].isdisjoint(split_key(name))
    return (is_now and not is_filter) or bool(_RANDOM_FRACTION.fullmatch(text))


def _names_recent_day(text: str) -> bool:
    if text.isdecimal() and len(text) in (10, 13):
        return _is_within(int(text), _RECENT)
    if text == str(utc_now().year):
        return True
    return any(
        _is_within(f"{year}-{month}-15T00:00Z", _RECENT) for year, month in _DAY.findall(text)
    )


def _is_within(value: int | str, span: timedelta) -> bool:
    moment = parse_moment(value)
    return moment is not None and abs(moment - utc_now()) < span


def is_reading(request: DataRequest) -> bool:
    """A search or a GraphQL query is sent by POST too. Its names must not speak of a change."""
    values = {name: to_text(value) for name, value in request.parameters.items()}
    if any(map(_GRAPHQL_WRITE.search, values.values())):
        return False
    actions = [
        text
        for name, text in values.items()
        if fold_name(name.rpartition(".")[2]) in KEY_WORDS["action"]
    ]
    words = split_key(" ".join([urlsplit(request.url).path.rpartition("/")[2], *actions]))
    return KEY_WORDS["changes"].isdisjoint(words)
