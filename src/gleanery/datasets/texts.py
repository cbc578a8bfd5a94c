"""The text that stands for a row when it is embedded."""

from collections.abc import Mapping, Sequence
from typing import Any

from gleanery.datasets.items import RAW_COLUMNS


def worded_columns(fields: Sequence[Mapping[str, Any]]) -> list[str]:
    """The title comes first, since only a text's start counts."""
    names = [f["name"] for f in fields if f["type"] == "string" and f["name"] not in RAW_COLUMNS]
    return sorted(names, key=lambda name: name != "title")


def row_text(row: Mapping[str, Any]) -> str:
    cells = (cell if isinstance(cell, list) else [cell] for cell in row.values())
    return ". ".join(str(value) for cell in cells for value in cell if value)
