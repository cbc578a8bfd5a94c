"""Samples two datasets before they are compared, to learn which differences mean nothing.

Those are a row's position, a relative age ("2 days ago"), and per-fetch tokens in links.
"""

import heapq
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from gleanery.core.urls import is_web
from gleanery.core.urls.link_tokens import NamedLink, Places, find_tokens, without_tokens
from gleanery.core.values.dates.cells import is_age
from gleanery.datasets.catalog import column_for
from gleanery.datasets.items import StoredItem, without_raw
from gleanery.datasets.schemas import FieldInfo

ITEM_LINK = " link"
"""Stands for the item's own address, which is stored even where no column shows it."""
ID_NAME = re.compile(r"(?:^|_)(?:id|sku|isbn|ean|upc|code|ref|reference|doi)$")
MISSING = 0
"""The hash of a missing value."""

_ADDRESS_IN_TEXT = re.compile(r"https?://[^\s<>()\"]+")
_FIRST_ROWS = 2000
_ROWS_CHECKED_FOR_AGES = 20
_ENOUGH_IN_COMMON = 50
_SAMPLE_ROWS = 500
_CONSECUTIVE_SHARE = 0.9


class Survey(NamedTuple):
    compared: list[FieldInfo]
    """The fields that are data: not raw content, nor the row's position in the list."""
    steady: list[FieldInfo]
    """Those of them that the listing itself shows, and that time does not change."""
    tokens: dict[str, Places]
    """By field, the parts of its addresses that change with each fetch."""

    def comparable(self, item: StoredItem, name: str) -> Any:
        """The value, such that tokens in links and the order of a list make no difference."""
        return _comparable(value_of(item, name), self.tokens.get(name, ()))

    def hash_values(self, item: StoredItem, names: Iterable[str]) -> dict[str, int]:
        """The hashes of these comparable values. By `repr`, since -1 and -2 hash alike."""
        values, hashes = item.values | {ITEM_LINK: item.link}, dict.fromkeys(names, MISSING)
        for name in hashes:
            if (value := values.get(name)) is not None:
                hashes[name] = hash(repr(_comparable(value, self.tokens.get(name, ()))))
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
    old: Iterator[StoredItem], new: Iterator[StoredItem], fields: Sequence[FieldInfo]
) -> Survey:
    """Pass only the items that each run saw itself, and the fields that both have."""
    heads = [list(islice(side, _FIRST_ROWS)) for side in (old, new)]
    data = without_raw(fields)
    firsts = [item for head in heads for item in head[:_ROWS_CHECKED_FOR_AGES]]
    steady = [f for f in data if not (f.get("detail") or _holds_ages(f, firsts))]
    tokens = _find_link_tokens(heads, (old, new), fields, _find_name_fields(steady))
    compared = [field for field in data if not _is_position(field["name"], heads)]
    return Survey(compared, [field for field in steady if field in compared], tokens)


def value_of(item: StoredItem, name: str) -> Any:
    return item.link if name == ITEM_LINK else item.values.get(name)


def _find_link_tokens(
    heads: list[list[StoredItem]],
    rests: Sequence[Iterable[StoredItem]],
    fields: Sequence[FieldInfo],
    name_fields: list[str],
) -> dict[str, Places]:
    """The rest of each dataset is read only if their first rows have too few items in common."""
    old_names, new_names = ({_name_of(item, name_fields) for item in head} for head in heads)
    if len(old_names & new_names) >= _ENOUGH_IN_COMMON:
        rests = ((), ())
    samples = [_sample(chain(*parts), name_fields) for parts in zip(heads, rests, strict=True)]
    own_links = (ITEM_LINK, column_for("link", fields))
    tokens = {}
    for name in (ITEM_LINK, *(field["name"] for field in fields if field["type"] == "url")):
        before, after = (_named_links(sample, name, name_fields) for sample in samples)
        tokens[name] = find_tokens(before, after, is_own_link=name in own_links)
    return tokens


def _is_position(name: str, sides: Sequence[Sequence[StoredItem]]) -> bool:
    """Whether the column only counts the rows from the top, and so changes with their order."""
    for side in sides:
        numbers: list[Any] = [item.values.get(name) for item in side]
        if len(numbers) < 3 or not all(isinstance(number, int) for number in numbers):
            return False
        steps = [b - a for a, b in pairwise(numbers)]
        if numbers[0] > 1 or steps.count(1) < _CONSECUTIVE_SHARE * len(steps):
            return False
    return not ID_NAME.search(name)


def _find_name_fields(steady: list[FieldInfo]) -> list[str]:
    """The columns that say which item a row is, apart from its link."""
    title = column_for("title", steady)
    texts = [title] if title else [f["name"] for f in steady if f["type"] == "string"][:1]
    return texts + [field["name"] for field in steady if field["type"] == "date"]


def _name_of(item: StoredItem, name_fields: list[str]) -> str:
    return repr([item.values.get(name) for name in name_fields])


def _sample(side: Iterable[StoredItem], name_fields: list[str]) -> list[StoredItem]:
    """Chosen by a hash of the name, so that both sides give the same items in whatever order."""
    return heapq.nsmallest(
        _SAMPLE_ROWS, side, key=lambda item: zlib.crc32(_name_of(item, name_fields).encode())
    )


def _named_links(sample: list[StoredItem], name: str, name_fields: list[str]) -> list[NamedLink]:
    found = []
    for item in sample:
        value = value_of(item, name)
        for number, url in enumerate(value[:3] if isinstance(value, list) else [value]):
            if isinstance(url, str):
                found.append(NamedLink((_name_of(item, name_fields), number), url))
    return found


def _holds_ages(field: FieldInfo, sample: Iterable[StoredItem]) -> bool:
    shown = (item.shown.get(field["name"]) for item in sample)
    return field["type"] == "date" and any(isinstance(text, str) and is_age(text) for text in shown)


def _comparable(value: Any, tokens: Places) -> Any:
    if isinstance(value, str):
        may_differ = (tokens or "?" in value) and is_web(value) and " " not in value
        return without_tokens(value, tokens) if may_differ else value
    if isinstance(value, list):
        return json.dumps(sorted(str(_comparable(one, tokens)) for one in value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
