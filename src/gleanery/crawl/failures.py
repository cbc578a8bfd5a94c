"""What a page's failure means for its crawl: a dead link, a lost page, or a site that refuses."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import pairwise
from urllib.parse import unquote

from gleanery.core.errors import FetchError
from gleanery.core.text import fold
from gleanery.crawl.addresses import path_and_query
from gleanery.fetch.errors import BadPageError, FirecrawlAccountError, TransientError

_GONE = (404, 410)
_CLOSED = (401, 403)
_WRONG_ADDRESS = (400, 405, 414, 422)


def is_gone(error: FetchError) -> bool:
    """Only the status says so for sure: a site's own "not found" page may be a passing fault."""
    return error.status in _GONE and not isinstance(error, BadPageError)


def is_dead_link(error: FetchError, url: str, *, had_copy: bool) -> bool:
    """Whether there is no page to be had there, so that the crawl is complete without it."""
    if had_copy:
        return is_gone(error)
    status = error.judgement.status if isinstance(error, BadPageError) else None
    if status == "login" or error.status in _CLOSED:
        return _is_account_page(url)
    is_bad_redirect = 300 <= (error.status or 0) < 400
    return status == "redirected" or is_bad_redirect or error.status in (*_GONE, *_WRONG_ADDRESS)


def is_refusal(error: FetchError) -> bool:
    """Whether the failure may be the whole site's, and not one page's."""
    if isinstance(error, BadPageError | FirecrawlAccountError):
        return True
    if isinstance(error.__cause__, TransientError):
        return True
    return error.status is not None and (error.status in (*_CLOSED, 429) or error.status >= 500)


def _is_account_page(url: str) -> bool:
    """Most sites link to a login, a basket or the like, which only members may open."""
    words = re.findall(r"[^\W\d_]+", fold(unquote(path_and_query(url))))
    return not _account_words().isdisjoint([*words, *map("".join, pairwise(words))])


@cache
def _account_words() -> frozenset[str]:
    text = files(__package__).joinpath("account_words.toml").read_text("utf-8")
    return frozenset(word for words in tomllib.loads(text).values() for word in words.split())
