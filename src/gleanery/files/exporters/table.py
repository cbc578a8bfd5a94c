"""The table that every exporter is given: named, typed columns and a stream of rows."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from gleanery.core.entities.found import as_list

StorageType = Literal["text", "int", "float", "day", "local", "zoned"]


@dataclass(frozen=True)
class ExportColumn:
    name: str
    type: str = "string"
    multiple: bool = False
    role: str | None = None
    """`title` or `link`, for such a column under another name."""


@dataclass
class ExportTable:
    columns: Sequence[ExportColumn]
    rows: Callable[[], Iterator[dict[str, Any]]]
    """Gives the rows from the start, as often as it is called."""
    warnings: list[str] = field(default_factory=list)
    """What a writer could not keep."""
    about: str = ""
    """A sentence about the rows, for a format that people read."""


def list_as_text(values: list[Any]) -> str:
    """Several values in one cell, as JSON, so that they can be told apart again."""
    return json.dumps(values, ensure_ascii=False)


def parse_iso_date(text: str) -> date | datetime | None:
    """The date or time that an ISO 8601 value names. None for a month alone."""
    if len(text) < len("2000-01-01"):
        return None
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


_CONVERTERS: dict[StorageType, Callable[[Any], Any]] = {
    "float": float,
    "day": parse_iso_date,
    "local": parse_iso_date,
    "zoned": parse_iso_date,
}


def infer_storage_types(table: ExportTable) -> dict[str, StorageType]:
    """By column, the narrowest type that holds every value: for Parquet and data frames."""
    seen: dict[str, set[StorageType]] = {
        c.name: set() for c in table.columns if c.type in ("number", "date")
    }
    for row in table.rows() if seen else ():
        for name, kinds in seen.items():
            kinds.update(_storage_type_of(one) for one in as_list(row[name]) if one is not None)
    return {c.name: _narrowest(c, seen.get(c.name, set())) for c in table.columns}


def convert_rows(table: ExportTable, kinds: Mapping[str, StorageType]) -> Iterator[dict[str, Any]]:
    converters = {name: _CONVERTERS[kind] for name, kind in kinds.items() if kind in _CONVERTERS}
    for row in table.rows():
        yield row | {
            name: _convert_each(convert, row[name]) for name, convert in converters.items()
        }


def _convert_each(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list):
        return [_convert_each(convert, one) for one in value]
    return None if value is None else convert(value)


def _storage_type_of(value: str | float) -> StorageType:
    if not isinstance(value, str):
        return "int" if isinstance(value, int) and abs(value) < 2**63 else "float"
    day = parse_iso_date(value)
    if isinstance(day, datetime):
        return "zoned" if day.tzinfo else "local"
    return "day" if day else "text"


def _narrowest(column: ExportColumn, kinds: set[StorageType]) -> StorageType:
    if column.type == "number":
        return "int" if kinds == {"int"} else "float"
    if column.type == "date" and len(kinds) <= 1:  # mixed precision stays ISO 8601 text
        return next(iter(kinds), "day")
    return "text"
