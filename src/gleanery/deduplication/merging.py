"""Makes one row of a cluster's rows, and keeps every value that finds no place in it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gleanery.files.reading.sheet import as_text, is_blank, stored_value
from gleanery.matching.texts import parts_of


class Conflicts:
    """The values that a merged row does not show, by column."""

    def __init__(self, earlier: Iterable[str]) -> None:
        """`earlier` are the cells of conflicts that the rows bring from an earlier merge."""
        self._values: dict[str, dict[str, Any]] = {}
        for text in earlier:
            for column, values in _parse(text).items():
                self.add(column, values if isinstance(values, list) else [values])

    def add(self, column: str, values: Iterable[Any]) -> None:
        for value in values:
            stored = stored_value(value)
            self._values.setdefault(column, {}).setdefault(_text_of(stored), stored)

    def remove(self, column: str, value: Any) -> None:
        if column in self._values:
            self._values[column].pop(_text_of(value), None)

    def as_cell(self) -> str | None:
        found = {column: [*values.values()] for column, values in self._values.items() if values}
        return json.dumps(found, ensure_ascii=False, default=as_text) if found else None


def merge_records(
    records: Sequence[Mapping[str, Any]], conflicts: Conflicts, prefix: str = ""
) -> dict[str, Any]:
    """Each field from the first record that has it. Nested objects are merged key by key."""
    keys = dict.fromkeys(key for record in records for key in record)
    return {
        key: _merge_values(
            [record[key] for record in records if key in record], conflicts, prefix + key
        )
        for key in keys
    }


def _merge_values(values: list[Any], conflicts: Conflicts, column: str) -> Any:
    filled = [value for value in values if not is_blank(value) and value != {}]
    if not filled:
        return values[0]
    kept = filled[0]
    if any(value != kept for value in filled):
        kept = next(filter(parts_of, filled), kept)  # "n/a" gives way to a real value
    if isinstance(kept, dict):
        conflicts.add(column, (value for value in filled if not isinstance(value, dict)))
        objects = [value for value in filled if isinstance(value, dict)]
        return merge_records(objects, conflicts, f"{column}.")
    if len(filled) > 1:
        conflicts.add(column, filled)
    conflicts.remove(column, kept)
    return kept


def _text_of(value: Any) -> str:
    return as_text(stored_value(value)).strip()


def _parse(text: str) -> dict[str, Any]:
    """A cell that someone has edited out of shape is kept whole, under the column's own name."""
    try:
        found = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError):
        found = None
    return found if isinstance(found, dict) else {"cluster_conflicts": [text]}
