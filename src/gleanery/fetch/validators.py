"""Validators: what lets a site answer "unchanged" in place of a page, by RFC 9110."""

from collections.abc import Mapping
from dataclasses import dataclass

from gleanery.core.urls import without_fragment
from gleanery.fetch.http import Response
from gleanery.fetch.retries import http_date

NOT_MODIFIED = 304
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Validators:
    url: str
    """The address that gave them, after any redirects. They mean nothing at another."""
    headers: Mapping[str, str]
    """By the lower-case names of the answer's headers."""

    def conditions_for(self, url: str) -> dict[str, str]:
        if without_fragment(url) != without_fragment(self.url):
            return {}
        return {ask: self.headers[n] for n, ask in _CONDITIONS.items() if n in self.headers}


def validators_in(response: Response) -> dict[str, str]:
    """The answer's headers that can be sent back to ask whether the page has changed."""
    found = {name: response.headers.get(name, "").strip() for name in _CONDITIONS}
    modified, sent = http_date(found["last-modified"]), http_date(response.headers.get("date", ""))
    # A page that changes again within the second of its sending would keep its date.
    if modified is None or (sent is not None and modified >= sent):
        del found["last-modified"]
    return {
        n: value for n, value in found.items() if value and value.isascii() and value.isprintable()
    }


def may_be_kept(response: Response) -> bool:
    return "no-store" not in _words(response, "cache-control") and "*" not in _words(
        response, "vary"
    )


def _words(response: Response, header: str) -> set[str]:
    lines = (value for name, value in response.headers.items() if name.lower() == header)
    return {word.strip().lower() for line in lines for word in line.split(",")}
