"""Finds each item of one dataset again in another, by the key that the two have in common."""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, pairwise
from typing import Any

from gleanery.core.urls import is_web, without_tracking
from gleanery.core.values.ages import is_age
from gleanery.datasets.items import RAW_COLUMNS, Stored

Key = tuple[str, ...]
ITEM_LINK = " link"
"""Stands for the item's own address, which is stored even where no column shows it."""

_ID = re.compile(r"(?:^|_)(?:id|sku|isbn|ean|upc|code|ref|reference|doi)$")
_MAX_KEY_COLUMNS = 8


@dataclass(frozen=True)
class Pairing:
    key: Key
    """Empty where nothing but the whole row tells one item from another."""
    pairs: list[tuple[Stored, Stored]]
    added: list[Stored]
    removed: list[Stored]
    compared: list[dict[str, Any]]
    """The fields that are data: not raw content, nor the row's position in the list."""
    dates: list[str]
    """The fields that state a date, and not an age."""

    @property
    def is_by_address(self) -> bool:
        """Whether the key is a link or an id, which an item has to itself."""
        return len(self.key) == 1 and (self.key[0] == ITEM_LINK or bool(_ID.search(self.key[0])))


def paired(
    old: Sequence[Stored], new: Sequence[Stored], fields: Sequence[dict[str, Any]], key: Key = ()
) -> Pairing:
    """`fields` are those that both datasets have. With no `key`, one is chosen."""
    compared = [
        field
        for field in fields
        if field["name"] not in RAW_COLUMNS and not _is_position(field["name"], (old, new))
    ]
    listed = [field for field in compared if not field.get("detail")]
    steady = [f for f in listed if not _holds_ages(f, (*old[:20], *new[:20]))]
    key = key or _best_key(old, new, steady)
    names = tuple(field["name"] for field in steady)
    # Equal rows pair off first, so that a repeated key cannot cross them.
    pairs, old_left, new_left = _pair_off(old, new, lambda item: _values(item, (*key, *names)))
    if key:
        more, old_left, new_left = _pair_off(old_left, new_left, lambda item: _key_of(item, key))
        pairs += more
    pairs.sort(key=lambda pair: pair[1].position)
    dates = [field["name"] for field in steady if field["type"] == "date"]
    return Pairing(key, pairs, new_left, old_left, compared, dates)


def comparable(value: object) -> Hashable:
    """The value, such that tracking parameters and the order of a list make no difference."""
    if isinstance(value, list):
        return json.dumps(sorted(map(str, map(comparable, value))))
    if isinstance(value, str) and is_web(value) and " " not in value:
        return without_tracking(value)
    return value


def _values(item: Stored, key: Key) -> tuple[Hashable, ...]:
    return tuple(comparable(item.link if n == ITEM_LINK else item.values.get(n)) for n in key)


def _key_of(item: Stored, key: Key) -> Hashable:
    values = _values(item, key)
    return values if any(value is not None for value in values) else item.id


def _pair_off(
    old: Sequence[Stored], new: Sequence[Stored], key_of: Callable[[Stored], Hashable]
) -> tuple[list[tuple[Stored, Stored]], list[Stored], list[Stored]]:
    waiting: defaultdict[Hashable, deque[Stored]] = defaultdict(deque)
    for item in old:
        waiting[key_of(item)].append(item)
    pairs, new_left = [], []
    for item in new:
        if queue := waiting.get(key_of(item)):
            pairs.append((queue.popleft(), item))
        else:
            new_left.append(item)
    taken = {before.id for before, _ in pairs}
    return pairs, [item for item in old if item.id not in taken], new_left


def _is_position(name: str, sides: Sequence[Sequence[Stored]]) -> bool:
    """Whether the column only counts the rows from the top, and so changes with their order."""
    for side in sides:
        numbers: list[Any] = [item.values.get(name) for item in side if item.page_number]
        if len(numbers) < 3 or not all(isinstance(number, int) for number in numbers):
            return False
        steps = [b - a for a, b in pairwise(numbers)]
        if numbers[0] > 1 or steps.count(1) < 0.9 * len(steps):
            return False
    return not _ID.search(name)


def _holds_ages(field: dict[str, Any], sample: Sequence[Stored]) -> bool:
    shown = (item.shown.get(field["name"]) for item in sample)
    return field["type"] == "date" and any(isinstance(text, str) and is_age(text) for text in shown)


def _best_key(old: Sequence[Stored], new: Sequence[Stored], fields: list[dict[str, Any]]) -> Key:
    """The first of the likely keys that tells the items apart and finds about as many as any."""
    found: dict[Key, int] = {}
    for keys in _likely_keys(fields):
        for key in keys:
            sides = [Counter(_values(item, key) for item in side) for side in (old, new)]
            blank = (None,) * len(key)
            lone = [{v for v, n in side.items() if n == 1 and v != blank} for side in sides]
            if all(len(one) >= 0.9 * side.total() for one, side in zip(lone, sides, strict=True)):
                found[key] = len(lone[0] & lone[1])
        if found:
            most = max(found.values())
            # An item whose link is new but whose price is old is a new item: links yield last.
            share = {key: 0.25 if key == (ITEM_LINK,) else 0.75 for key in found}
            return next(key for key, count in found.items() if count >= share[key] * most)
    return ()


def _likely_keys(fields: list[dict[str, Any]]) -> Iterator[list[Key]]:
    """Single names; then a name with a date or another name; then numbers, as a year is."""
    single = [field for field in fields if not field.get("multiple")]
    ids = [f["name"] for f in single if _ID.search(f["name"])]
    texts = [f["name"] for f in single if f["type"] == "string" and f["name"] not in ids]
    dates = [f["name"] for f in single if f["type"] == "date"]
    texts.sort(key=lambda name: name not in ("title", "name"))
    yield [(name,) for name in (ITEM_LINK, *ids, *texts[:1])]
    parts = [ITEM_LINK, *texts[:1], *dates, *texts[1:]][:_MAX_KEY_COLUMNS]
    yield list(combinations(parts, 2))
    yield list(islice(combinations(parts, 3), 20))
    yield [(field["name"],) for field in single[:1] if field["type"] == "number"]
