"""Finds the list and the fields of data that hold the values which a user has copied."""

from collections.abc import Mapping, Sequence
from typing import Any

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.extract.data.columns import find_fields
from gleanery.extract.data.paths import read_cells
from gleanery.extract.data.records import FoundList, find_record_lists
from gleanery.extract.listing.plan import Field, texts_of


def find_list_with(examples: Mapping[str, str], data: Any, url: str) -> FoundList | None:
    """The likeliest of the lists that have all the values."""
    for found in sorted(find_record_lists(data), key=lambda found: -found.score):
        fields = find_fields(found.records)
        if all(_find_holders(value, fields, found.records, url) for value in examples.values()):
            return found
    return None


def choose_fields(
    examples: Mapping[str, str], fields: Sequence[Field], records: Sequence[Any], url: str
) -> dict[str, Field]:
    """By the example's name, its field. Raises `UsageError` unless each points at one."""
    chosen: dict[str, Field] = {}
    for name, value in examples.items():
        holders = _find_holders(
            value, [f for f in fields if f not in chosen.values()], records, url
        )
        holders = [field for field in holders if field.name == name] or holders
        if not holders:
            raise UsageError(Notice(f"No record of {url} has {value!r}.", "example_not_found"))
        if len(holders) > 1:
            names = ", ".join(field.name for field in holders)
            raise UsageError(f"{value!r} is in several fields ({names}). Rename one of them.")
        chosen[name] = holders[0]
    return chosen


def _find_holders(
    value: str, fields: Sequence[Field], records: Sequence[Any], url: str
) -> list[Field]:
    wanted, names = value.casefold(), set()
    for record in records:
        for name, cell in read_cells(record, fields, url).items():
            if any(text.casefold() == wanted for text in texts_of(cell)):
                names.add(name)
    return [field for field in fields if field.name in names]
