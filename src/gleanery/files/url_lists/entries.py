"""One entry of a list, and whether it is a URL."""

import re
from typing import NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_URL_LENGTH
from gleanery.core.text import clean
from gleanery.core.urls import origin, split_login, web_url
from gleanery.core.urls.in_text import identifier_url

NOT_A_URL = "it is not a URL"

_BARE = re.compile(
    r"(?://)?(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\]|[\w-]+(?=:\d)"
    r"|(?:[^\W_][\w-]*\.)+(?P<ending>[^\W\d_]{2,}|xn--[\w-]+)\.?)(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_FILE_ENDINGS = frozenset(
    "txt csv tsv md html htm opml xml json jsonl xls xlsx ods pdf doc docx list urls".split()
)
_HOST = re.compile(r"[\w.:-]+")


class Entry(NamedTuple):
    text: str
    place: str = ""
    """Where it stands, as `line 4 of urls.txt`."""
    label: str | None = None


class NotAUrlError(UsageError):
    """The message is the reason."""


def url_of(text: str) -> str:
    """The URL, with a missing scheme supplied. A word, or a file's name, is not taken for one."""
    typed = identifier_url(clean(text)) or clean(text)
    scheme, found, rest = typed.partition("://")
    if found and scheme.lower() == "feed":
        typed = rest
    elif found and scheme.isalpha() and scheme.lower() not in ("http", "https"):
        raise NotAUrlError("it is not http or https")
    if not (re.match(r"(?i)https?://[^\s/]", typed) or is_bare_url(typed)):
        raise NotAUrlError(NOT_A_URL)
    try:
        url = web_url(typed.removeprefix("//"))
    except UsageError as error:
        raise NotAUrlError(NOT_A_URL) from error
    if not _HOST.fullmatch(origin(url).host):
        raise NotAUrlError(NOT_A_URL)
    if split_login(url)[1]:
        raise NotAUrlError("it holds a login, which would not be sent")
    if len(url) > MAX_URL_LENGTH:
        raise NotAUrlError(f"it is longer than the limit of {MAX_URL_LENGTH:,} characters")
    return url


def is_bare_url(text: str) -> bool:
    found = _BARE.fullmatch(text[: 2 * MAX_URL_LENGTH])
    if found is None:
        return False
    has_path = "/" in text.strip("/")
    return has_path or (found["ending"] or "").lower() not in _FILE_ENDINGS


def looks_like_url(text: str) -> bool:
    is_named = re.match(r"(?i)(?:https?|feed)://\S", text) or identifier_url(text)
    return bool(is_named) or is_bare_url(text)
