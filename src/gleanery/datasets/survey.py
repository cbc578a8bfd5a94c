"""A first pass over two datasets, which learns what differences between them mean nothing."""

import heapq
import json
import re
import zlib
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from gleanery.core.link_tokens import Places, Sighting, find_tokens, without_tokens
from gleanery.core.urls import is_web
from gleanery.core.values.ages import is_age
from gleanery.datasets.items import RAW_COLUMNS, Stored
from gleanery.datasets.roles import column_for

Json = dict[str, Any]

ITEM_LINK = " link"
"""Stands for the item's own address, which is stored even where no column shows it."""
ID = re.compile(r"(?:^|_)(?:id|sku|isbn|ean|upc|code|ref|reference|doi)$")

_ADDRESS_IN_TEXT = re.compile(r"https?://[^\s<>()\"]+")
_FIRST_ROWS = 20
_SAMPLE = 500


@dataclass(frozen=True)
class Survey:
    compared: list[Json]
    """The fields that are data: not raw content, nor the row's position in the list."""
    steady: list[Json]
    """Those of them that the listing itself shows, and that time does not change."""
    tokens: dict[str, Places]
    """By field, the parts of its addresses that change with each fetch."""

    def comparable(self, item: Stored, name: str) -> Hashable:
        """The value, such that tokens in links and the order of a list make no difference."""
        return _comparable(value_of(item, name), self.tokens.get(name, ()))

    def differ_only_in_tokens(self, before: object, after: object) -> bool:
        """For two texts with addresses in them, as a detail page's Markdown has."""
        if not (isinstance(before, str) and isinstance(after, str) and "://" in before):
            return False
        named = [place for places in self.tokens.values() for place in places if place[0] in "?;"]
        old, new = (
            _ADDRESS_IN_TEXT.sub(lambda url: without_tokens(url[0], named), text)
            for text in (before, after)
        )
        return old == new


def survey(old: Iterator[Stored], new: Iterator[Stored], fields: Sequence[Json]) -> Survey:
    """`fields` are those that both datasets have."""
    heads = [list(islice(side, _FIRST_ROWS)) for side in (old, new)]
    data = [field for field in fields if field["name"] not in RAW_COLUMNS]
    steady = [f for f in data if not (f.get("detail") or _holds_ages(f, chain(*heads)))]
    naming = _naming(steady)
    numbers = [f["name"] for f in data if f["type"] == "number" and not ID.search(f["name"])]
    counters = [[_Counter(name) for name in numbers] for _ in heads]
    samples = [
        _sample(_counted(chain(head, side), own), naming)
        for head, side, own in zip(heads, (old, new), counters, strict=True)
    ]
    positions = {a.name for a, b in zip(*counters, strict=True) if a.counts_rows and b.counts_rows}
    link = column_for("link", fields)
    tokens = {}
    for name in (ITEM_LINK, *(field["name"] for field in data if field["type"] == "url")):
        before, after = (_sightings(sample, name, naming) for sample in samples)
        tokens[name] = find_tokens(before, after, is_own_link=name in (ITEM_LINK, link))
    compared, steady = ([f for f in part if f["name"] not in positions] for part in (data, steady))
    return Survey(compared, steady, tokens)


def value_of(item: Stored, name: str) -> Any:
    return item.link if name == ITEM_LINK else item.values.get(name)


class _Counter:
    """Tells whether a column only counts the rows from the top, and so changes with their order."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._last: int | None = None
        self._steps = self._steps_of_one = 0
        self._is_ruled_out = False

    def add(self, value: object) -> None:
        if not isinstance(value, int) or (self._last is None and value > 1):
            self._is_ruled_out = True
            return
        if self._last is not None:
            self._steps += 1
            self._steps_of_one += value == self._last + 1
        self._last = value

    @property
    def counts_rows(self) -> bool:
        is_regular = self._steps >= 2 and self._steps_of_one >= 0.9 * self._steps
        return is_regular and not self._is_ruled_out


def _counted(side: Iterable[Stored], counters: list[_Counter]) -> Iterator[Stored]:
    for item in side:
        for counter in counters if item.page_number else ():
            counter.add(item.values.get(counter.name))
        yield item


def _naming(steady: list[Json]) -> list[str]:
    """The columns that say which item a row is, apart from its link."""
    title = column_for("title", steady)
    texts = [title] if title else [f["name"] for f in steady if f["type"] == "string"][:1]
    return texts + [field["name"] for field in steady if field["type"] == "date"]


def _name_of(item: Stored, naming: list[str]) -> str:
    return repr([item.values.get(name) for name in naming])


def _sample(side: Iterable[Stored], naming: list[str]) -> list[Stored]:
    """Chosen by a hash of the name, so that both sides give the same items in whatever order."""
    return heapq.nsmallest(
        _SAMPLE, side, key=lambda item: zlib.crc32(_name_of(item, naming).encode())
    )


def _sightings(sample: list[Stored], name: str, naming: list[str]) -> list[Sighting]:
    found = []
    for item in sample:
        value = value_of(item, name)
        for number, url in enumerate(value[:3] if isinstance(value, list) else [value]):
            if isinstance(url, str):
                found.append(Sighting((_name_of(item, naming), number), url))
    return found


def _holds_ages(field: Json, sample: Iterable[Stored]) -> bool:
    shown = (item.shown.get(field["name"]) for item in sample)
    return field["type"] == "date" and any(isinstance(text, str) and is_age(text) for text in shown)


def _comparable(value: Any, tokens: Places) -> Any:
    if isinstance(value, str):
        return without_tokens(value, tokens) if is_web(value) and " " not in value else value
    if isinstance(value, list):
        return json.dumps(sorted(str(_comparable(one, tokens)) for one in value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
