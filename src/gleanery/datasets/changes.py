"""What differs between two datasets: rows added, removed and changed."""

import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.text import counted
from gleanery.core.values.ages import has_only_aged, is_older_in_short
from gleanery.datasets.catalog import find_dataset, list_datasets
from gleanery.datasets.items import RAW_COLUMNS, Stored, stored_items
from gleanery.datasets.pairing import ITEM_LINK, Key, Pairing, comparable, paired
from gleanery.reading.details.plan import ERROR as DETAIL_ERROR

Json = dict[str, Any]

_AGE_NAME = re.compile(r"(?:^|_)(?:age|ago|posted|published|added|updated|date|time|when)(?:$|_)")


def compared_runs(
    connection: sa.Connection, user_id: str, recipe: Json, before: str | None, after: str | None
) -> tuple[Json, Json]:
    """The named datasets; by default the recipe's active one, and the complete one before it."""
    after = after or recipe["datasets"]["active_id"]
    later = find_dataset(connection, user_id, after) if after else None
    if later and before:
        return find_dataset(connection, user_id, before), later
    for earlier in list_datasets(connection, user_id, recipe["id"]) if later else ():
        if later and earlier["status"] == "complete" and earlier["id"] < later["id"]:
            return earlier, later
    remedy = (
        "It keeps only one dataset: raise that with `gleanery recipes set --keep`."
        if recipe["retention"]["keep"] == 1
        else "`gleanery run` makes another."
    )
    raise NotFoundError(f"{recipe['name']!r} does not have two complete runs to compare. {remedy}")


def later_failures(recipe: Json, after: Json) -> list[str]:
    """A warning if the changes are old news, because the runs since have not completed."""
    last = recipe["datasets"]["last_run"]
    if after["id"] != recipe["datasets"]["active_id"] or last["dataset_id"] == after["id"]:
        return []
    state = "has not ended" if last["status"] == "in_progress" else "is incomplete"
    return [f"The latest run {state}, so these are the changes up to {after['created_at']}."]


def pairing_of(connection: sa.Connection, before: Json, after: Json, key: Key = ()) -> Pairing:
    """With no `key`, the recipe's own is used, or else one is chosen."""
    earlier = {field["name"] for field in before["schema"]["fields"]}
    fields = [field for field in after["schema"]["fields"] if field["name"] in earlier]
    names = [field["name"] for field in fields]
    if unknown := [name for name in key if name not in names]:
        raise UsageError(
            f"The two runs share no field {unknown[0]!r}. They have: {', '.join(names)}."
        )
    own = tuple(filter(None, after["metadata"].get("key", "").split(",")))
    old, new = (stored_items(connection, dataset["id"]) for dataset in (before, after))
    return paired(old, new, fields, key or (own if set(own) <= set(names) else ()))


def changes_between(connection: sa.Connection, before: Json, after: Json, key: Key = ()) -> Json:
    pairing = pairing_of(connection, before, after, key)
    changed = [
        {"key": _named(new, pairing.key), "row": _row(new, after), "fields": differences}
        for old, new in pairing.pairs
        if (differences := list(_differences(old, new, pairing.compared)))
    ]
    return {
        "before": before["id"],
        "after": after["id"],
        "before_at": before["created_at"],
        "after_at": after["created_at"],
        "key": [_shown(name) for name in pairing.key],
        "added": [_row(item, after) for item in pairing.added],
        "changed": changed,
        "removed": [_row(item, before) for item in pairing.removed],
        "unchanged": len(pairing.pairs) - len(changed),
        "warnings": list(_caveats(before, after, pairing)),
    }


def _shown(name: str) -> str:
    return "link" if name == ITEM_LINK else name


def _named(item: Stored, key: Key) -> Json:
    return {_shown(n): item.link if n == ITEM_LINK else item.values.get(n) for n in key}


def _row(item: Stored, dataset: Json) -> Json:
    names = (field["name"] for field in dataset["schema"]["fields"])
    return {name: item.values.get(name) for name in names if name not in RAW_COLUMNS}


def _differences(old: Stored, new: Stored, fields: list[Json]) -> Iterator[Json]:
    # A page that could not be fetched says nothing about its fields.
    has_details = not (old.values.get(DETAIL_ERROR) or new.values.get(DETAIL_ERROR))
    for field in fields:
        name = field["name"]
        before, after = old.values.get(name), new.values.get(name)
        if before == after or (field.get("detail") and not has_details):
            continue
        if comparable(before) != comparable(after) and not _is_as_worded(name, old, new):
            yield {"field": name, "before": before, "after": after}


def _is_as_worded(name: str, old: Stored, new: Stored) -> bool:
    """Whether the page says what it said, but for the passing of time."""
    before, after = old.shown.get(name), new.shown.get(name)
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    if _AGE_NAME.search(name) and is_older_in_short(before, after):
        return True
    return before == after or has_only_aged(before, after)


def _caveats(before: Json, after: Json, pairing: Pairing) -> Iterator[str]:
    old, new = ({field["name"] for field in d["schema"]["fields"]} for d in (before, after))
    for names, which in ((old - new, "earlier"), (new - old, "later")):
        if names:
            yield f"Not compared, since only the {which} run has them: {', '.join(sorted(names))}."
    for dataset in (before, after):
        if dataset["status"] != "complete":
            yield f"{dataset['id']} is incomplete, so rows may only seem added or removed."
    if failed := sum(any(i.values.get(DETAIL_ERROR) for i in pair) for pair in pairing.pairs):
        yield f"The details of {counted(failed, 'row')} were not compared: a detail page failed."
    if not pairing.key and pairing.added and pairing.removed:
        yield (
            "No field tells the rows apart, so a changed row shows as one removed and one added. "
            "Name a key with --key."
        )
    if pairing.removed and after["stop_reason"] in ("page_limit", "item_limit", "date_range"):
        rows = counted(len(pairing.removed), "removed row")
        yield f"The run stopped at your limit, so the {rows} may only have moved beyond it."
