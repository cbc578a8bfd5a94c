"""Reads records as typed columns, by an entity type or else by their values and headers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from gleanery.core.entities.types import EntityType
from gleanery.matching.blanks import without_blank_words, without_placeholders
from gleanery.matching.columns import Cell, Column, Role
from gleanery.matching.date_parts import with_separators, with_whole_dates
from gleanery.matching.headers import hints
from gleanery.matching.kinds import infer_kind
from gleanery.matching.labels import with_label
from gleanery.matching.occasions import with_occasion
from gleanery.matching.points import with_points
from gleanery.matching.row_ids import without_row_ids
from gleanery.matching.texts import texts_of
from gleanery.matching.topics import with_topic, with_topics

Records = Sequence[Mapping[str, Any]]

_WORDED = ("text", "long_text", "name", "person", "organisation", "address")
_MAX_COLUMNS = 30
_MAX_CELL = 2000
_TOPIC_WORTH = {"place": 1.0, "contact": 0.8, "variant": 0.8, "sex": 0.8, "area": 0.4, "other": 0.1}


def declared_columns(records: Records, entity_type: EntityType) -> list[Column]:
    columns = []
    for name, field in entity_type.fields.items():
        if field.kind == "event_status":
            continue  # it is the same event, though only one source knows that it is off
        dated = field.kind in ("date", "year")
        role: Role = "detail"
        if name == entity_type.label and field.kind in _WORDED:
            role = "label"
        elif name in entity_type.identifying:
            role = "occasion" if dated else "identity"
        elif dated and "life" in hints(name):
            role = "life"
        columns.append(Column(name, field.kind, role, _cells(records, name)))
    columns = with_points(without_blank_words(columns))
    return [with_topic(without_placeholders(column)) for column in columns]


def inferred_columns(records: Records, sources: int) -> list[Column]:
    fields = dict.fromkeys(key for record in records for key in record)
    columns = [Column(str(key), "text", "detail", _cells(records, key)) for key in fields]
    columns = with_points(without_blank_words(columns))
    columns = [without_placeholders(_typed(column)) for column in columns if column.values]
    columns = with_whole_dates([column for column in columns if column.values])
    columns = with_occasion(with_label(columns))
    columns = with_topics(without_row_ids(columns, sources))
    columns.sort(key=lambda column: (column.role == "detail", -_worth(column), column.name))
    kept = _without_copies(columns)[:_MAX_COLUMNS]
    return sorted(kept, key=lambda column: (column.role != "label", column.name))


def _cells(records: Records, name: str) -> list[Cell]:
    values = [record.get(name) for record in records]
    known = {text: _cell(text) for text in {value for value in values if isinstance(value, str)}}
    return [known[value] if isinstance(value, str) else _cell(value) for value in values]


def _cell(value: object) -> Cell:
    return tuple(part[:_MAX_CELL] for part in texts_of(value))


def _typed(column: Column) -> Column:
    if column.kind == "point":
        return column
    column = with_separators(column)
    kind = infer_kind(column)
    is_life = kind in ("date", "year") and "life" in column.hints and "agent" not in column.hints
    return replace(column, kind=kind, role="life" if is_life else "detail")


def _worth(column: Column) -> float:
    """How much a column may help to tell which rows are one thing."""
    if len(column.tally) <= 1:
        return 0.0
    worth = _TOPIC_WORTH.get(column.topic, 0) + column.variety**0.5
    is_figure = column.topic == "volatile" or (column.kind, column.topic) == ("number", "other")
    return float(column.filled**0.5 * worth * (0.3 if is_figure else 1))


def _without_copies(columns: Sequence[Column]) -> list[Column]:
    """A mailing address that is always the home address is no second piece of evidence."""
    kept: list[Column] = []
    for column in columns:
        if column.values and not any(column.cells == other.cells for other in kept):
            kept.append(column)
    return kept
