"""The narrowest type that holds every value of a column, for Parquet and for data frames."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any, Literal

from gleanery.files.table import Column, Table, as_date

Kind = Literal["text", "int", "float", "day", "local", "zoned"]

_CONVERTERS: dict[Kind, Callable[[Any], Any]] = {
    "float": float,
    "day": as_date,
    "local": as_date,
    "zoned": as_date,
}


def kinds_of(table: Table) -> dict[str, Kind]:
    seen: dict[str, set[Kind]] = {
        c.name: set() for c in table.columns if c.type in ("number", "date")
    }
    for row in table.rows() if seen else ():
        for name, kinds in seen.items():
            values = row[name] if isinstance(row[name], list) else [row[name]]
            kinds.update(_kind(value) for value in values if value is not None)
    return {c.name: _narrowest(c, seen.get(c.name, set())) for c in table.columns}


def converted_rows(table: Table, kinds: Mapping[str, Kind]) -> Iterator[dict[str, Any]]:
    converters = {name: _CONVERTERS[kind] for name, kind in kinds.items() if kind in _CONVERTERS}
    for row in table.rows():
        yield row | {name: _each(convert, row[name]) for name, convert in converters.items()}


def _each(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list):
        return [_each(convert, one) for one in value]
    return None if value is None else convert(value)


def _kind(value: str | float) -> Kind:
    if not isinstance(value, str):
        return "int" if isinstance(value, int) and abs(value) < 2**63 else "float"
    day = as_date(value)
    if isinstance(day, datetime):
        return "zoned" if day.tzinfo else "local"
    return "day" if day else "text"


def _narrowest(column: Column, kinds: set[Kind]) -> Kind:
    if column.type == "number":
        return "int" if kinds == {"int"} else "float"
    if column.type == "date" and len(kinds) <= 1:  # mixed precision stays ISO 8601 text
        return next(iter(kinds), "day")
    return "text"
