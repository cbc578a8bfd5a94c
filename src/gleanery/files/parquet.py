"""Parquet."""

from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gleanery.files.narrowing import converted_rows, kinds_of
from gleanery.files.table import Table

_GROUP_ROWS = 10_000
_TYPES = {
    "text": pa.string(),
    "int": pa.int64(),
    "float": pa.float64(),
    "day": pa.date32(),
    "local": pa.timestamp("ms"),
    "zoned": pa.timestamp("ms", "UTC"),
}


def write_parquet(table: Table, path: Path) -> None:
    kinds = kinds_of(table)
    types = ((column, _TYPES[kinds[column.name]]) for column in table.columns)
    schema = pa.schema((c.name, pa.list_(type) if c.multiple else type) for c, type in types)
    rows = converted_rows(table, kinds)
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            writer.write_table(pa.Table.from_pylist(group, schema))
