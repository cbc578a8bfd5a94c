"""The addresses of a recipe: its URLs and filled forms, once for each value of a `{NAME}`. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple
from urllib.parse import quote

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_ADDRESSES
from gleanery.core.urls import web_url

LISTING_URL = "listing_url"
"""The column that says which address a row came from."""

_NAME = re.compile(r"[^\W\d]\w{0,49}")
PLACEHOLDER = re.compile(rf"\{{({_NAME.pattern})\}}")


class ListingAddress(NamedTuple):
    url: str
    fill: dict[str, str]
    """What to enter in the page's form."""
    columns: dict[str, str]
    """The cells that each of its rows gets."""

    def __str__(self) -> str:
        entered = ", ".join(f"{name}={value}" for name, value in self.fill.items())
        return f"{self.url} ({entered})" if entered else self.url


def list_addresses(
    urls: Sequence[str], each: Mapping[str, Sequence[str]], fill: Mapping[str, str]
) -> list[ListingAddress]:
    """Every address in order, each once. Raises `UsageError` if `each` does not fit the rest."""
    return list(expand_addresses(urls, each, fill))


def expand_addresses(
    urls: Sequence[str], each: Mapping[str, Sequence[str]], fill: Mapping[str, str]
) -> Iterator[ListingAddress]:
    """As `list_addresses`, but only as far as they are asked for. There may be thousands."""
    _check_names(urls, each, fill)
    entered, column_names = _names_in(fill.values(), each), name_columns(each, fill)
    found: set[tuple[str, ...]] = set()
    for url in urls:
        names = _names_in([url, *fill.values()], each)
        if len(found) + prod(len(each[name]) for name in names) > MAX_ADDRESSES:
            raise UsageError(f"A recipe may have at most {MAX_ADDRESSES:,} addresses.")
        for chosen in product(*(each[name] for name in names)):
            values = dict(zip(names, chosen, strict=True))
            full = _substitute(url, {name: quote(text, safe="") for name, text in values.items()})
            full = web_url(full)
            form = {field: _substitute(text, values) for field, text in fill.items()}
            columns = dict(
                zip(column_names, [full, *map(values.__getitem__, entered)], strict=True)
            )
            if (key := (full, *form.values())) not in found:
                found.add(key)
                yield ListingAddress(full, form, columns)


def name_columns(each: Mapping[str, Sequence[str]], fill: Mapping[str, str]) -> list[str]:
    """A value that is entered in a form does not show in the URL, so it has a column of its own."""
    return [LISTING_URL, *(f"listing_{name}" for name in _names_in(fill.values(), each))]


def _names_in(texts: Iterable[str], each: Mapping[str, Sequence[str]]) -> list[str]:
    used = {name for text in texts for name in PLACEHOLDER.findall(text)}
    return [name for name in each if name in used]


def _substitute(text: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def _check_names(
    urls: Sequence[str], each: Mapping[str, Sequence[str]], fill: Mapping[str, str]
) -> None:
    texts = [*urls, *fill.values()]
    for name, values in each.items():
        if not _NAME.fullmatch(name):
            raise UsageError(f"{name!r} cannot name a list of values: use letters, digits and _.")
        if f"listing_{name}" == LISTING_URL and name in _names_in(fill.values(), each):
            raise UsageError(f"A filled value cannot be named {name}: {LISTING_URL} is taken.")
        if not values:
            raise UsageError(f"No values are given for {name}.")
        if name not in _names_in(texts, each):
            raise UsageError(
                f"Values are given for {name}, but no URL or filled value has {{{name}}}."
            )
    for name in (name for url in urls for name in PLACEHOLDER.findall(url)):
        if name not in each:
            raise UsageError(f"The URL has {{{name}}}, and no values are given for {name}.")
