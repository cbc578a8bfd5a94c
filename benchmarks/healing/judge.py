"""Finds what each column of a first dataset holds, and holds a later dataset to that."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import urljoin

from benchmarks.healing.markup import Node
from benchmarks.healing.values import Row, Value

Record = dict[str, Any]
FACETS = ("text", "meaning", "currency", "link", "image")
CLOCK_SLACK = timedelta(minutes=10)


@dataclass(frozen=True)
class Reading:
    """Something that a column may hold, and its right value in a row."""

    name: str
    field: str
    of: Callable[[Row], Any]


Columns = dict[str, list[Reading]]  # no reading means that the column could not be mapped


def map_columns(records: list[Record], truth: list[Row], layout: Node, origin: str) -> Columns:
    """For each column, the readings that give exactly its values in every row."""
    readings = list(_list_readings(layout, origin))
    return {
        column: [r for r in readings if not _find_mistakes(column, r, records, truth)]
        if any(record[column] not in (None, []) for record in records)
        else []
        for column in records[0]
    }


def find_faults(columns: Columns, records: list[Record], truth: list[Row]) -> list[str]:
    """What is wrong with a dataset; nothing, if it is right."""
    if len(records) != len(truth):
        return [f"{len(records)} rows instead of {len(truth)}"]
    if list(records[0]) != list(columns):
        return [f"the columns are {list(records[0])} instead of {list(columns)}"]
    found = []
    for column, readings in columns.items():
        if not readings:  # its right values are unknown, but they are not all blank
            if all(record[column] in (None, []) for record in records):
                found.append(f"{column} (unmapped) is blank")
        elif wrong := min((_find_mistakes(column, r, records, truth) for r in readings), key=len):
            found.append(f"{column}, {len(wrong)} of {len(truth)} rows: {wrong[0]}")
    return found


def _find_mistakes(
    column: str, reading: Reading, records: list[Record], truth: list[Row]
) -> list[str]:
    return [
        f"row {place} has {record[column]!r} for {reading.name} {reading.of(row)!r}"
        for place, (record, row) in enumerate(zip(records, truth, strict=True), 1)
        if not _is_same(record[column], reading.of(row))
    ]


def _is_same(got: Any, right: Any) -> bool:
    if right in (None, "", []):
        return got in (None, [])
    if isinstance(right, timedelta):
        return isinstance(got, str) and _is_that_old(got, right)
    if isinstance(right, date):
        return got == right.isoformat()
    return got == right


def _is_that_old(got: str, age: timedelta) -> bool:
    then = datetime.now(UTC) - age
    if re.fullmatch(r"\d{4}-\d\d-\d\d", got):  # only an age in days may lose its time
        days = {(then - slack).date().isoformat() for slack in (timedelta(), CLOCK_SLACK)}
        return age.days > 0 and got in days
    try:
        return abs(datetime.fromisoformat(got) - then) < CLOCK_SLACK
    except (ValueError, TypeError):
        return False


def _list_readings(layout: Node, origin: str) -> Iterator[Reading]:
    def facet(value: Value, name: str) -> Any:
        found = getattr(value, name)
        return urljoin(origin, found) if found and name in ("link", "image") else found

    def whole(field: str, name: str, row: Row) -> Any:
        return facet(row[field], name) if field in row else None

    def listed(field: str, name: str, row: Row) -> list[Any]:
        return [facet(part, name) for part in row[field].parts] if field in row else []

    def nth(field: str, name: str, place: int, row: Row) -> Any:
        return next(iter(listed(field, name, row)[place:]), None)

    def worded(node: Node, row: Row) -> str | None:
        value = row.get(node.fields[0])
        return value and "".join(c if isinstance(c, str) else value.text for c in node.children)

    for node in layout.walk():  # a value may be kept with the words around it, such as brackets
        words = [child for child in node.children if isinstance(child, str)]
        if words and len(node.fields) == 1 == len(node.children) - len(words):
            yield Reading(f"{node.fields[0]}.worded", node.fields[0], partial(worded, node))
    for field in dict.fromkeys(layout.fields):
        for name in FACETS:
            yield Reading(f"{field}.{name}", field, partial(whole, field, name))
        for name in ("text", "link"):
            yield Reading(f"{field}[].{name}", field, partial(listed, field, name))
            for place in range(5):
                yield Reading(f"{field}[{place}].{name}", field, partial(nth, field, name, place))
