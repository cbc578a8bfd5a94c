"""Finds each item of one dataset again in another, by the key that the two have in common.

The items are streamed, and only hashes of their values are kept, in a scratch database. So the
memory that this takes does not grow with the datasets.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import combinations, islice
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.schemas import JsonObject
from gleanery.datasets.catalog import column_for
from gleanery.datasets.items import StoredItem, stored_by_id, stored_items
from gleanery.datasets.schemas import DatasetInfo, FieldInfo
from gleanery.datasets.survey import ID_NAME, ITEM_LINK, MISSING, survey_datasets
from gleanery.extract.details.plan import ERROR as DETAIL_ERROR

Key = tuple[str, ...]

_OLD, _NEW = 0, 1
_MAX_KEY_COLUMNS = 8
_MAX_THREE_COLUMN_KEYS = 20
_UNIQUE_SHARE = 0.9
"""A key must be unique in this share of each dataset's items."""
_MATCH_SHARE, _LINK_MATCH_SHARE = 0.75, 0.25
"""A key must match this share of what the best of its tier does. A link needs less, since an item
with a new link is a new item even if its other values are old."""
_BATCH = 200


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
        self.renames = _find_renames(old_fields, new_fields)
        earlier = rename_keys({field["name"]: field for field in old_fields}, self.renames)
        self.earlier_fields: list[FieldInfo] = [f | {"name": name} for name, f in earlier.items()]
        shared = [field for field in new_fields if field["name"] in earlier]
        key = _find_stated_key(key, after, [field["name"] for field in shared])
        old, new = (
            (item for item in self._items(side) if item.page_number) for side in (_OLD, _NEW)
        )
        self.survey = survey_datasets(old, new, shared)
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


def _find_renames(earlier: Sequence[FieldInfo], later: Sequence[FieldInfo]) -> dict[str, str]:
    """By its earlier name, the later name of a title or a link that was renamed."""
    names = ((column_for(role, earlier), column_for(role, later)) for role in ("title", "link"))
    return {old: new for old, new in names if old and new and old != new}


def rename_keys(by_name: Mapping[str, Any], renames: Mapping[str, str]) -> JsonObject:
    """Rename a row's or a schema's keys. One whose name is taken is kept as `earlier_NAME`."""
    displaced = {new: f"earlier_{new}" for new in renames.values()}
    names = displaced | dict(renames)
    return {names.get(name, name): value for name, value in by_name.items()}


def _find_stated_key(key: Key, after: DatasetInfo, shared: list[str]) -> Key:
    if unknown := [name for name in key if name not in shared]:
        raise UsageError(
            f"The two runs share no field {unknown[0]!r}. They have: {', '.join(shared)}."
        )
    own = tuple(filter(None, after["metadata"].get("key", "").split(",")))
    return key or (own if set(own) <= set(shared) else ())


def _has_any(columns: list[str]) -> str:
    return f"({' OR '.join(f'{column} != {MISSING}' for column in columns)})"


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
