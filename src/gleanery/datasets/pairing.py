"""Finds each item of one dataset again in another, by the key that the two have in common.

The items are streamed, and only hashes of their values are kept, in a scratch database. So the
memory that this takes does not grow with the datasets.
"""

import heapq
import json
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, combinations, islice, pairwise
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.urls import is_web
from gleanery.core.urls.link_tokens import NamedLink, Places, find_tokens, without_tokens
from gleanery.core.values.dates.cells import is_age
from gleanery.datasets.catalog import column_for
from gleanery.datasets.items import StoredItem, stored_by_id, stored_items, without_raw
from gleanery.datasets.renames import find_renames, rename_fields, rename_keys
from gleanery.datasets.schemas import DatasetInfo, FieldInfo
from gleanery.extract.details.plan import ERROR as DETAIL_ERROR

Key = tuple[str, ...]
ITEM_LINK = " link"
"""Stands for the item's own address, which is stored even where no column shows it."""
ID_NAME = re.compile(r"(?:^|_)(?:id|sku|isbn|ean|upc|code|ref|reference|doi)$")

_OLD, _NEW = 0, 1
_MISSING = 0
"""The hash of a missing value."""
_MAX_KEY_COLUMNS = 8
_MAX_THREE_COLUMN_KEYS = 20
_UNIQUE_SHARE = 0.9
"""A key must be unique in this share of each dataset's items."""
_MATCH_SHARE, _LINK_MATCH_SHARE = 0.75, 0.25
"""A key must match this share of what the best of its tier does. A link needs less, since an item
with a new link is a new item even if its other values are old."""
_BATCH = 200
_ADDRESS_IN_TEXT = re.compile(r"https?://[^\s<>()\"]+")
_FIRST_ROWS = 2000
_ROWS_CHECKED_FOR_AGES = 20
_ENOUGH_IN_COMMON = 50
_SAMPLE_ROWS = 500
_CONSECUTIVE_SHARE = 0.9


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """A temporary SQLite database, for work on more rows than memory should hold.

    SQLite keeps it in memory while it is small, and removes its file even after a crash.
    """
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
            scratch.executescript("PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE")
            yield scratch
    except sqlite3.OperationalError as error:
        raise GleaneryError(
            f"Cannot use a temporary file: {error}. Make room, or name another folder in TMPDIR."
        ) from error


class Survey(NamedTuple):
    """What samples of two datasets show about the differences that mean nothing.

    Those are a row's position, a relative age ("2 days ago"), and per-fetch tokens in links.
    """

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
        values, hashes = item.values | {ITEM_LINK: item.link}, dict.fromkeys(names, _MISSING)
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


class Pairing:
    """The pairs of two datasets' items. Earlier items come with the later dataset's field names."""

    def __init__(
        self,
        connection: sa.Connection,
        scratch: sqlite3.Connection,
        before: DatasetInfo,
        after: DatasetInfo,
        key: Key = (),
    ) -> None:
        """With no `key`, the recipe's own is used, or else one is chosen."""
        self._connection, self._scratch = connection, scratch
        self._dataset_ids = (before["id"], after["id"])
        old_fields, new_fields = before["schema"]["fields"], after["schema"]["fields"]
        self.renames = find_renames(before, after)
        self.earlier_fields = rename_fields(old_fields, self.renames)
        earlier = {field["name"] for field in self.earlier_fields}
        shared = [field for field in new_fields if field["name"] in earlier]
        key = _find_stated_key(key, after, [field["name"] for field in shared])
        old, new = (
            (item for item in self._items(side) if item.page_number) for side in (_OLD, _NEW)
        )
        self.survey = _survey_datasets(old, new, shared)
        tiers = [[key]] if key else list(_likely_keys(self.survey.steady))
        names = dict.fromkeys(name for tier in tiers for one in tier for name in one)
        self._columns = {name: f"key{number}" for number, name in enumerate(names)}
        self._store_hashes()
        self.key: Key = key or self._choose_key(tiers)
        """Empty where nothing but the whole row tells one item from another."""
        columns = [self._columns[name] for name in self.key]
        # Equal rows are paired first, so that rows with the same key are not swapped.
        self._pair_equal([*columns, "steady"], "TRUE")
        if columns:
            self._pair_equal(columns, _has_any(columns))

    @property
    def pair_count(self) -> int:
        return int(self._scratch.execute("SELECT count(*) FROM pairs").fetchone()[0])

    def unequal_pairs(self) -> Iterator[tuple[StoredItem, StoredItem]]:
        """The pairs that differ in a value, or whose detail page failed, in the later order."""
        found = self._scratch.execute(
            "SELECT old.id, new.id FROM pairs"
            " JOIN items AS old ON old.number = pairs.old"
            " JOIN items AS new ON new.number = pairs.new"
            " WHERE old.whole != new.whole OR old.failed OR new.failed ORDER BY pairs.new"
        )
        while batch := found.fetchmany(_BATCH):
            old, new = zip(*batch, strict=True)
            yield from zip(self._load(_OLD, old), self._load(_NEW, new), strict=True)

    def added(self) -> Iterator[StoredItem]:
        return self._unpaired(_NEW)

    def removed(self) -> Iterator[StoredItem]:
        return self._unpaired(_OLD)

    def unpair(self, old_ids: Iterator[str]) -> None:
        """Count these earlier items as removed after all."""
        self._scratch.execute("CREATE TABLE unpaired (id TEXT PRIMARY KEY)")
        self._scratch.executemany("INSERT INTO unpaired VALUES (?)", ((id,) for id in old_ids))
        self._scratch.execute(
            "DELETE FROM pairs WHERE old IN (SELECT number FROM items WHERE id IN unpaired)"
        )

    def _items(self, side: int, *, displayed: bool = True) -> Iterator[StoredItem]:
        items = stored_items(self._connection, self._dataset_ids[side], displayed=displayed)
        return map(self._rename, items) if side == _OLD and self.renames else items

    def _load(self, side: int, ids: Sequence[str]) -> Iterator[StoredItem]:
        items = stored_by_id(self._connection, ids)
        return map(self._rename, items) if side == _OLD and self.renames else items

    def _rename(self, item: StoredItem) -> StoredItem:
        values = rename_keys(item.values, self.renames)
        return item._replace(values=values, displayed=rename_keys(item.displayed, self.renames))

    def _store_hashes(self) -> None:
        columns = ["side", "id", "failed", "whole", "steady", *self._columns.values()]
        self._scratch.executescript(
            f"CREATE TABLE items (number INTEGER PRIMARY KEY, {', '.join(columns)});"
            "CREATE TABLE pairs (new INTEGER PRIMARY KEY, old INTEGER UNIQUE)"
        )
        compared = [field["name"] for field in self.survey.compared]
        steady = [field["name"] for field in self.survey.steady]
        names = {*compared, *self._columns}

        def row(side: int, item: StoredItem) -> tuple[object, ...]:
            hash_of = self.survey.hash_values(item, names).get
            whole, same = hash(tuple(map(hash_of, compared))), hash(tuple(map(hash_of, steady)))
            has_failed = bool(item.values.get(DETAIL_ERROR))
            return side, item.id, has_failed, whole, same, *map(hash_of, self._columns)

        insert = f"INSERT INTO items VALUES (NULL{', ?' * len(columns)})"
        for side in (_OLD, _NEW):
            items = self._items(side, displayed=False)
            self._scratch.executemany(insert, (row(side, item) for item in items))

    def _choose_key(self, tiers: list[list[Key]]) -> Key:
        """The first likely key that tells the items apart and finds about as many as any."""
        for keys in tiers:
            counts = {key: self._count_matches(key) for key in keys}
            if found := {key: count for key, count in counts.items() if count is not None}:
                most = max(found.values())
                for key, count in found.items():
                    if count >= most * (_LINK_MATCH_SHARE if key == (ITEM_LINK,) else _MATCH_SHARE):
                        return key
        return ()

    def _count_matches(self, key: Key) -> int | None:
        """How many items the key finds on both sides. None if it does not tell them apart."""
        columns = [self._columns[name] for name in key]
        olds, news, lone_olds, lone_news, both = self._scratch.execute(
            "SELECT total(old), total(new), total(old = 1 AND named), total(new = 1 AND named),"
            " total(old = 1 AND new = 1 AND named) FROM ("
            f" SELECT sum(side = {_OLD}) AS old, sum(side = {_NEW}) AS new,"
            f" {_has_any(columns)} AS named FROM items GROUP BY {', '.join(columns)})"
        ).fetchone()
        is_unique = lone_olds >= _UNIQUE_SHARE * olds and lone_news >= _UNIQUE_SHARE * news
        return int(both) if is_unique else None

    def _pair_equal(self, columns: list[str], condition: str) -> None:
        """Among unpaired items that are equal in these columns, pair old with new in order."""
        listed = ", ".join(columns)
        old, new = (
            self._scratch.execute(
                f"SELECT {listed}, number FROM items WHERE {_is_unpaired(side)} AND {condition}"
                f" ORDER BY {listed}, number"
            )
            for side in (_OLD, _NEW)
        )
        self._scratch.execute("CREATE TABLE found (new, old)")
        self._scratch.executemany("INSERT INTO found VALUES (?, ?)", _merge_join(old, new))
        old.close()
        new.close()
        self._scratch.executescript(
            "INSERT INTO pairs SELECT * FROM found ORDER BY new; DROP TABLE found"
        )

    def _unpaired(self, side: int) -> Iterator[StoredItem]:
        found = self._scratch.execute(
            f"SELECT id FROM items WHERE {_is_unpaired(side)} ORDER BY number"
        )
        while batch := found.fetchmany(_BATCH):
            yield from self._load(side, [id for (id,) in batch])


def _find_stated_key(key: Key, after: DatasetInfo, shared: list[str]) -> Key:
    if unknown := [name for name in key if name not in shared]:
        raise UsageError(
            f"The two runs share no field {unknown[0]!r}. They have: {', '.join(shared)}."
        )
    own = tuple(filter(None, after["metadata"].get("key", "").split(",")))
    return key or (own if set(own) <= set(shared) else ())


def _has_any(columns: list[str]) -> str:
    return f"({' OR '.join(f'{column} != {_MISSING}' for column in columns)})"


def _is_unpaired(side: int) -> str:
    return f"side = {side} AND number NOT IN (SELECT {('old', 'new')[side]} FROM pairs)"


def _merge_join(
    old: Iterator[tuple[int, ...]], new: Iterator[tuple[int, ...]]
) -> Iterator[tuple[int, int]]:
    """The (new, old) numbers of equal rows. Both are sorted, and a row ends in its number."""
    a, b = next(old, None), next(new, None)
    while a and b:
        if a[:-1] == b[:-1]:
            yield b[-1], a[-1]
            a, b = next(old, None), next(new, None)
        elif a < b:
            a = next(old, None)
        else:
            b = next(new, None)


def _likely_keys(fields: list[FieldInfo]) -> Iterator[list[Key]]:
    """Candidate keys in tiers: one column, two, three, and last a number such as a year."""
    single = [field for field in fields if not field.get("multiple")]
    ids = [f["name"] for f in single if ID_NAME.search(f["name"])]
    texts = [f["name"] for f in single if f["type"] == "string" and f["name"] not in ids]
    dates = [f["name"] for f in single if f["type"] == "date"]
    title = column_for("title", single)
    if title in ids:  # a title is no id, whatever it is called
        ids.remove(title)
        texts.append(title)
    texts.sort(key=lambda name: (name != title, name != "name"))
    yield [(name,) for name in (ITEM_LINK, *ids, *texts[:1])]
    parts = [ITEM_LINK, *texts[:1], *dates, *texts[1:]][:_MAX_KEY_COLUMNS]
    yield list(combinations(parts, 2))
    yield list(islice(combinations(parts, 3), _MAX_THREE_COLUMN_KEYS))
    yield [(field["name"],) for field in single[:1] if field["type"] == "number"]


def _survey_datasets(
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
