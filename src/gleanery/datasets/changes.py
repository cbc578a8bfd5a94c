"""What differs between two datasets: rows added, removed and changed."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO, cast

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError
from gleanery.core.notices import Notice, describe_notices
from gleanery.core.records import ResultPage
from gleanery.core.schemas import JsonObject
from gleanery.core.text import counted
from gleanery.core.values.dates.cells import has_only_aged, is_older_in_short
from gleanery.datasets.catalog import column_for, find_dataset, list_datasets
from gleanery.datasets.items import StoredItem, without_raw
from gleanery.datasets.pairing import ITEM_LINK, Key, Pairing, Survey, scratch_database, value_of
from gleanery.datasets.schemas import ChangeReport, DatasetInfo, FieldInfo
from gleanery.extract.details.plan import ERROR as DETAIL_ERROR

KINDS = ("added", "changed", "removed")
_AGE_NAME = re.compile(r"(?:^|_)(?:age|ago|posted|published|added|updated|date|time|when)(?:$|_)")


class DatasetChanges:
    """The differences between two datasets, kept on disk until they are read."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        self.counts = dict.fromkeys(KINDS, 0)
        self.summary: JsonObject = {}
        """All that `changes --json` prints but the three lists."""

    def entries(self, kind: str, limit: int | None = None, offset: int = 0) -> Iterator[JsonObject]:
        """The rows that were `added` or `removed`, or the entries of those `changed`."""
        return map(json.loads, self._read_json(kind, limit, offset))

    def window(self, limit: int, offset: int) -> ResultPage[tuple[str, JsonObject]]:
        """A page of all the entries, each with its kind."""
        found: list[tuple[str, JsonObject]] = []
        for kind, count in self.counts.items():
            found += [(kind, one) for one in self.entries(kind, limit - len(found), offset)]
            offset = max(0, offset - count)
        return ResultPage(found, sum(self.counts.values()))

    def as_json(self) -> ChangeReport:
        entries = {kind: list(self.entries(kind)) for kind in KINDS}
        return cast(ChangeReport, self.summary | entries)

    def write_json(self, file: TextIO) -> None:
        """As `as_json`, an entry at a time."""
        file.write(json.dumps(self.summary, ensure_ascii=False).removesuffix("}"))
        for kind in KINDS:
            file.write(f', "{kind}": [')
            for number, text in enumerate(self._read_json(kind, None, 0)):
                file.write(f", {text}" if number else text)
            file.write("]")
        file.write("}\n")

    def _read_json(self, kind: str, limit: int | None, offset: int) -> Iterator[str]:
        query = f"SELECT entry FROM {KINDS[KINDS.index(kind)]} WHERE rowid > ? LIMIT ?"
        found = self._scratch.execute(query, (offset, -1 if limit is None else limit))
        return (text for (text,) in found)

    def _store(self, kind: str, entries: Iterable[JsonObject]) -> None:
        texts = ((json.dumps(entry, ensure_ascii=False),) for entry in entries)
        self._scratch.execute(f"CREATE TABLE {kind} (entry TEXT)")
        stored = self._scratch.executemany(f"INSERT INTO {kind} VALUES (?)", texts)
        self.counts[kind] = stored.rowcount

    def find(
        self, connection: sa.Connection, before: DatasetInfo, after: DatasetInfo, key: Key = ()
    ) -> None:
        """Compare the two. What is found can be read after the transaction has ended."""
        fields, failed = without_raw(after["schema"]["fields"]), 0
        link = column_for("link", fields) or "link"

        def changed(pairing: Pairing) -> Iterator[JsonObject]:
            nonlocal failed
            for old, new in pairing.unequal_pairs():
                # A page that could not be fetched says nothing about its fields.
                has_failed = bool(old.values.get(DETAIL_ERROR) or new.values.get(DETAIL_ERROR))
                failed += has_failed
                if differences := list(_find_differences(old, new, pairing.survey, has_failed)):
                    named = {link if n == ITEM_LINK else n: value_of(new, n) for n in pairing.key}
                    yield {"key": named, "row": _values_of(new, fields), "fields": differences}

        with scratch_database() as scratch:
            pairing = Pairing(connection, scratch, before, after, key)
            earlier = without_raw(pairing.earlier_fields)
            self._store("added", (_values_of(item, fields) for item in pairing.added()))
            self._store("changed", changed(pairing))
            self._store("removed", (_values_of(item, earlier) for item in pairing.removed()))
            warnings = list(_list_warnings(before, after, pairing, self.counts, failed))
            self.summary = {
                "before": before["id"],
                "after": after["id"],
                "before_at": before["created_at"],
                "after_at": after["created_at"],
                "key": [link if name == ITEM_LINK else name for name in pairing.key],
                "unchanged": pairing.pair_count - self.counts["changed"],
                "warnings": warnings,
                "notices": describe_notices(warnings),
            }


def find_runs_to_compare(
    connection: sa.Connection,
    user_id: str,
    recipe: Mapping[str, Any],
    before: str | None,
    after: str | None,
) -> tuple[DatasetInfo, DatasetInfo]:
    """The named datasets; by default the recipe's active one, and the complete one before it."""
    after = after or recipe["datasets"]["active_id"]
    later = find_dataset(connection, user_id, after) if after else None
    if later and before:
        return find_dataset(connection, user_id, before), later
    if later:
        for earlier in list_datasets(connection, user_id, recipe["id"]):
            if earlier["status"] == "complete" and earlier["id"] < later["id"]:
                return earlier, later
    code = "one_dataset_kept" if recipe["retention"]["keep"] == 1 else "too_few_runs"
    message = f"{recipe['name']!r} does not have two complete runs to compare."
    raise NotFoundError(Notice(message, code))


def warn_of_later_runs(recipe: Mapping[str, Any], after: DatasetInfo) -> list[str]:
    """A warning if there is a later run, which is not compared since it is not complete."""
    last = recipe["datasets"]["last_run"]
    if after["id"] != recipe["datasets"]["active_id"] or last["dataset_id"] == after["id"]:
        return []
    state = "has not ended" if last["status"] == "in_progress" else "is incomplete"
    return [f"The latest run {state}, so these are the changes up to {after['created_at']}."]


def _values_of(item: StoredItem, fields: list[FieldInfo]) -> JsonObject:
    return {field["name"]: item.values.get(field["name"]) for field in fields}


def _find_differences(
    old: StoredItem, new: StoredItem, survey: Survey, lacks_details: bool
) -> Iterator[JsonObject]:
    for field in survey.compared:
        name = field["name"]
        before, after = old.values.get(name), new.values.get(name)
        if before == after or (field.get("detail") and lacks_details):
            continue
        if survey.comparable(old, name) == survey.comparable(new, name):
            continue
        if not (_has_same_wording(field, old, new) or survey.differ_only_in_tokens(before, after)):
            yield {"field": name, "before": before, "after": after}


def _has_same_wording(field: FieldInfo, old: StoredItem, new: StoredItem) -> bool:
    """Whether the page says what it said before, except that a relative age has grown."""
    name = field["name"]
    before, after = old.shown.get(name), new.shown.get(name)
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    if _AGE_NAME.search(name) and is_older_in_short(before, after):
        return True
    return before == after or (field["type"] != "number" and has_only_aged(before, after))


def _list_warnings(
    before: DatasetInfo, after: DatasetInfo, pairing: Pairing, counts: dict[str, int], failed: int
) -> Iterator[str]:
    sides = (pairing.earlier_fields, after["schema"]["fields"])
    old, new = ({field["name"] for field in fields} for fields in sides)
    for names, which in ((old - new, "earlier"), (new - old, "later")):
        if names:
            yield f"Not compared, since only the {which} run has them: {', '.join(sorted(names))}."
    for dataset in (before, after):
        if dataset["status"] != "complete":
            yield f"{dataset['id']} is incomplete, so rows may only seem added or removed."
    if failed:
        yield f"The details of {counted(failed, 'row')} were not compared: a detail page failed."
    if not pairing.key and counts["added"] and counts["removed"]:
        yield Notice(
            "No field tells the rows apart, so a changed row shows as one removed and one added.",
            "no_key",
        )
    if counts["removed"] and after["stop_reason"] in ("page_limit", "item_limit", "date_range"):
        rows = counted(counts["removed"], "removed row")
        yield f"The run stopped at your limit, so the {rows} may only have moved beyond it."
