"""Parquet, with the narrowest type that holds every value of a column."""

from collections.abc import Callable
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gleanery.files.table import Column, Table, as_date

_GROUP_ROWS = 10_000
_DATE_TYPES = {"day": pa.date32(), "local": pa.timestamp("ms"), "zoned": pa.timestamp("ms", "UTC")}


def write_parquet(table: Table, path: Path) -> None:
    kinds: dict[str, set[str]] = {
        c.name: set() for c in table.columns if c.type in ("number", "date")
    }
    for row in table.rows() if kinds else ():
        for name, seen in kinds.items():
            values = row[name] if isinstance(row[name], list) else [row[name]]
            seen.update(_kind(value) for value in values if value is not None)
    types = [_type(column, kinds.get(column.name, set())) for column in table.columns]
    schema = pa.schema(
        (column.name, pa.list_(kind) if column.multiple else kind)
        for column, kind in zip(table.columns, types, strict=True)
    )
    fractional = [n for n, seen in kinds.items() if "float" in seen]
    dated = [
        c.name for c, kind in zip(table.columns, types, strict=True) if pa.types.is_temporal(kind)
    ]
    rows = table.rows()
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            for row in group:
                row.update({name: _each(as_date, row[name]) for name in dated})
                row.update({name: _each(float, row[name]) for name in fractional})
            writer.write_table(pa.Table.from_pylist(group, schema))


def _each(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list):
        return [_each(convert, one) for one in value]
    return None if value is None else convert(value)


def _kind(value: str | float) -> str:
    if not isinstance(value, str):
        return type(value).__name__
    day = as_date(value)
    if isinstance(day, datetime):
        return "zoned" if day.tzinfo else "local"
    return "day" if day else "month"


def _type(column: Column, kinds: set[str]) -> Any:
    if column.type == "number":
        return pa.int64() if kinds == {"int"} else pa.float64()
    if column.type == "date" and len(kinds) <= 1:  # mixed precision stays ISO 8601 text
        return _DATE_TYPES.get(next(iter(kinds), "day"), pa.string())
    return pa.string()
