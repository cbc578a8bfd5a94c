"""Loads a page until it is the one that was asked for, or no attempt is left."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from gleanery.core import loop
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.http import TransientError
from gleanery.html.document import Document
from gleanery.html.page_status import Expected, Judgement, PageShape, judge, shape_of

T = TypeVar("T")


class BadPageError(TransientError):
    """The site answered as if all were well, with something other than the page."""

    def __init__(self, url: str, judgement: Judgement) -> None:
        is_gone = judgement.status == "not_found"
        super().__init__(url, judgement.reason, status=404 if is_gone else None)
        self.judgement = judgement


def require_ok(document: Document, expected: Expected) -> PageShape:
    """The page's shape, which joins its site's history. Raises `BadPageError` for a bad page."""
    shape = shape_of(document)
    judgement = judge(shape, expected)
    if not judgement.is_ok:
        expected.site.remember(shape)
        raise BadPageError(expected.url or document.url, judgement)
    expected.site.add(shape)
    return shape


def retry_bad_pages(fetcher: Fetcher, load: Callable[[], T], attempts: int | None = None) -> T:
    """Call `load` again while it raises `BadPageError`, with the Fetcher's attempts and backoff.

    A page that the site calls missing is not asked for again. This blocks, so it is not for the
    fetch loop.
    """
    failures = 0
    while True:
        try:
            return load()
        except BadPageError as error:
            failures += 1
            if error.judgement.status == "not_found":
                raise
            if failures >= (attempts or fetcher.options.attempts):
                raise _final(error, failures) from error
            fetcher.wait(loop.submit(fetcher.back_off(error, failures)))


def _final(error: BadPageError, attempts: int) -> BadPageError:
    reason = error.reason + (f", after {attempts} attempts" if attempts > 1 else "")
    return BadPageError(error.url, replace(error.judgement, reason=reason))
