"""A first look at two datasets, which learns what differences between them mean nothing."""

import heapq
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Any

from gleanery.core.urls import is_web
from gleanery.core.urls.link_tokens import NamedLink, Places, find_tokens, without_tokens
from gleanery.core.values.ages import is_age
from gleanery.datasets.items import RAW_COLUMNS, StoredItem
from gleanery.datasets.roles import column_for

Json = dict[str, Any]

ITEM_LINK = " link"
"""Stands for the item's own address, which is stored even where no column shows it."""
ID_NAME = re.compile(r"(?:^|_)(?:id|sku|isbn|ean|upc|code|ref|reference|doi)$")

_ADDRESS_IN_TEXT = re.compile(r"https?://[^\s<>()\"]+")
_FIRST_ROWS = 2000
_AGES_SEEN = 20
_ENOUGH_IN_COMMON = 50
_SAMPLE = 500


@dataclass(frozen=True)
class Survey:
    compared: list[Json]
    """The fields that are data: not raw content, nor the row's position in the list."""
    steady: list[Json]
    """Those of them that the listing itself shows, and that time does not change."""
    tokens: dict[str, Places]
    """By field, the parts of its addresses that change with each fetch."""

    def comparable(self, item: StoredItem, name: str) -> Any:
        """The value, such that tokens in links and the order of a list make no difference."""
        return _comparable(value_of(item, name), self.tokens.get(name, ()))

    def hasher(self, names: Sequence[str]) -> Callable[[StoredItem], list[int]]:
        """Gives a hash of each of these comparable values. That of a missing one is 0."""
        columns = [(name, self.tokens.get(name, ())) for name in names]

        def hashes(item: StoredItem) -> list[int]:
            get = (item.values | {ITEM_LINK: item.link}).get
            # By `repr`, since -1 and -2 themselves hash alike.
            return [
                0 if (value := get(name)) is None else hash(repr(_comparable(value, tokens)))
                for name, tokens in columns
            ]

        return hashes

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


def survey_datasets(
    old: Iterator[StoredItem], new: Iterator[StoredItem], fields: Sequence[Json]
) -> Survey:
    """Of the items that the two runs saw themselves. `fields` are those that both have."""
    heads = [list(islice(side, _FIRST_ROWS)) for side in (old, new)]
    data = [field for field in fields if field["name"] not in RAW_COLUMNS]
    firsts = [item for head in heads for item in head[:_AGES_SEEN]]
    steady = [f for f in data if not (f.get("detail") or _holds_ages(f, firsts))]
    naming = _naming(steady)
    positions = {field["name"] for field in data if _is_position(field["name"], heads)}
    names = [{_name_of(item, naming) for item in head} for head in heads]
    rests = ((), ()) if len(names[0] & names[1]) >= _ENOUGH_IN_COMMON else (old, new)
    samples = [_sample(chain(head, rest), naming) for head, rest in zip(heads, rests, strict=True)]
    link = column_for("link", fields)
    tokens = {}
    for name in (ITEM_LINK, *(field["name"] for field in data if field["type"] == "url")):
        before, after = (_sightings(sample, name, naming) for sample in samples)
        tokens[name] = find_tokens(before, after, is_own_link=name in (ITEM_LINK, link))
    compared, steady = ([f for f in part if f["name"] not in positions] for part in (data, steady))
    return Survey(compared, steady, tokens)


def value_of(item: StoredItem, name: str) -> Any:
    return item.link if name == ITEM_LINK else item.values.get(name)


def _is_position(name: str, sides: Sequence[Sequence[StoredItem]]) -> bool:
    """Whether the column only counts the rows from the top, and so changes with their order."""
    for side in sides:
        numbers: list[Any] = [item.values.get(name) for item in side]
        if len(numbers) < 3 or not all(isinstance(number, int) for number in numbers):
            return False
        steps = [b - a for a, b in pairwise(numbers)]
        if numbers[0] > 1 or steps.count(1) < 0.9 * len(steps):
            return False
    return not ID_NAME.search(name)


def _naming(steady: list[Json]) -> list[str]:
    """The columns that say which item a row is, apart from its link."""
    title = column_for("title", steady)
    texts = [title] if title else [f["name"] for f in steady if f["type"] == "string"][:1]
    return texts + [field["name"] for field in steady if field["type"] == "date"]


def _name_of(item: StoredItem, naming: list[str]) -> str:
    return repr([item.values.get(name) for name in naming])


def _sample(side: Iterable[StoredItem], naming: list[str]) -> list[StoredItem]:
    """Chosen by a hash of the name, so that both sides give the same items in whatever order."""
    return heapq.nsmallest(
        _SAMPLE, side, key=lambda item: zlib.crc32(_name_of(item, naming).encode())
    )


def _sightings(sample: list[StoredItem], name: str, naming: list[str]) -> list[NamedLink]:
    found = []
    for item in sample:
        value = value_of(item, name)
        for number, url in enumerate(value[:3] if isinstance(value, list) else [value]):
            if isinstance(url, str):
                found.append(NamedLink((_name_of(item, naming), number), url))
    return found


def _holds_ages(field: Json, sample: Iterable[StoredItem]) -> bool:
    shown = (item.shown.get(field["name"]) for item in sample)
    return field["type"] == "date" and any(isinstance(text, str) and is_age(text) for text in shown)


def _comparable(value: Any, tokens: Places) -> Any:
    if isinstance(value, str):
        may_differ = (tokens or "?" in value) and is_web(value) and " " not in value
        return without_tokens(value, tokens) if may_differ else value
    if isinstance(value, list):
        return json.dumps(sorted(str(_comparable(one, tokens)) for one in value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
