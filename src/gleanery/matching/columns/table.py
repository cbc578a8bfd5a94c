"""Reads records as a table of typed columns, by an entity type or by values and headers."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from math import log
from typing import Any

import numpy as np

from gleanery.core.entities.types import EntityType
from gleanery.matching.arrays import Flags, Ints, factorize
from gleanery.matching.columns.column import Cell, Column, Role
from gleanery.matching.columns.headers import hints
from gleanery.matching.columns.kinds import infer_kind
from gleanery.matching.columns.label import choose_label
from gleanery.matching.columns.topics import (
    assign_topic,
    assign_topics,
    drop_row_ids,
    mark_event_dates,
    mark_unexplained_variants,
)
from gleanery.matching.values.cells import drop_blank_words, drop_placeholders, texts_of
from gleanery.matching.values.coordinates import join_coordinates
from gleanery.matching.values.dates import join_date_parts, separate_date_digits
from gleanery.matching.words import words_of

Records = Sequence[Mapping[str, Any]]

_WORDED = ("text", "long_text", "name", "person", "organisation", "address")
_MAX_COLUMNS = 30
_MAX_CELL = 2000
_TOPIC_WORTH = {"place": 1.0, "contact": 0.8, "variant": 0.8, "sex": 0.8, "area": 0.4, "other": 0.1}

_MAX_COPIES = 4
_PRIOR_NAMES = 1000  # a few records are judged as if they stood among this many others


def _read_declared_columns(records: Records, entity_type: EntityType) -> list[Column]:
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
    columns = join_coordinates(drop_blank_words(columns))
    return [assign_topic(drop_placeholders(column)) for column in columns]


def _infer_columns(records: Records, sources: int) -> list[Column]:
    fields = dict.fromkeys(key for record in records for key in record)
    columns = [Column(str(key), "text", "detail", _cells(records, key)) for key in fields]
    columns = join_coordinates(drop_blank_words(columns))
    columns = [drop_placeholders(_infer_type(column)) for column in columns if column.values]
    columns = join_date_parts([column for column in columns if column.values])
    columns = mark_event_dates(choose_label(columns))
    columns = assign_topics(drop_row_ids(mark_unexplained_variants(columns), sources))
    columns.sort(key=lambda column: (column.role == "detail", -_worth(column), column.name))
    kept = _without_copies(columns)[:_MAX_COLUMNS]
    return sorted(kept, key=lambda column: (column.role != "label", column.name))


def _cells(records: Records, name: str) -> list[Cell]:
    values = [record.get(name) for record in records]
    known = {text: _cell(text) for text in {value for value in values if isinstance(value, str)}}
    return [known[value] if isinstance(value, str) else _cell(value) for value in values]


def _cell(value: object) -> Cell:
    return tuple(part[:_MAX_CELL] for part in texts_of(value))


def _infer_type(column: Column) -> Column:
    if column.kind == "point":
        return column
    column = separate_date_digits(column)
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
    """Drops a column that repeats another, such as a mailing address that is always the home."""
    kept: list[Column] = []
    for column in columns:
        if column.values and not any(column.cells == other.cells for other in kept):
            kept.append(column)
    return kept


class Table:
    """A row is one record, or all the copies of a record that is repeated many times.

    `check` is called often by all that work on the table, and may raise to stop them. `prepare` may
    change or leave out columns, once their kinds are known.
    """

    def __init__(
        self,
        records: Records,
        entity_type: EntityType | None = None,
        sources: Sequence[Hashable] | None = None,
        check: Callable[[], None] = lambda: None,
        prepare: Callable[[list[Column]], list[Column]] = list,
    ) -> None:
        self.check = check
        check()
        origins = [""] * len(records) if sources is None else [repr(source) for source in sources]
        if entity_type:
            columns = prepare(_read_declared_columns(records, entity_type))
        else:
            columns = prepare(_infer_columns(records, len({*origins})))
        check()
        self.members = _rows(columns, origins)
        """The records that each row stands for."""
        self.size = len(self.members)
        self.row_of = np.zeros(len(records), np.int64)
        for row, members in enumerate(self.members):
            self.row_of[members] = row
        firsts = [members[0] for members in self.members]
        self.columns = [column.at(firsts) for column in columns]
        self.label = next((c for c in self.columns if c.role == "label"), None)
        self.source_names, self.sources = factorize([origins[first] for first in firsts])
        self.contents = factorize([tuple(c.cells[first] for c in columns) for first in firsts])[1]
        """A number that is equal for rows with the same values."""
        self.names = self._names()
        """A number that is equal for rows of one name. Rarity is counted in names, not in rows."""
        self.name_count = int(self.names.max(initial=0)) + 1
        self.surprise = log(self.name_count + _PRIOR_NAMES)
        """The evidence, in nats, that it takes to single out one thing."""

    def _names(self) -> Ints:
        if self.label is None:
            return self.contents
        names = [" ".join(sorted(words_of(text))) for text in self.label.texts]
        return factorize(name or row for row, name in enumerate(self.label.for_rows(names)))[1]

    def are_copies(self, a: Ints, b: Ints) -> Flags:
        """Whether each two rows have the same values. Rows that lack a name are never copies."""
        same_values = self.contents[a] == self.contents[b]
        return np.asarray(same_values & (self.names[a] == self.names[b]))

    @property
    def is_of_people(self) -> bool:
        return self.label is not None and self.label.kind == "person"

    @property
    def is_of_works(self) -> bool:
        """Whether the names are titles, as of films or papers."""
        if self.label is None or self.is_of_people or self.is_of_jobs:
            return False
        hinted = {hint for column in self.columns for hint in column.hints}
        return "work" in hinted or ("title" in self.label.hints and not hinted & {"price", "brand"})

    @property
    def is_of_jobs(self) -> bool:
        if self.label is None or self.is_of_people:
            return False
        has_employer = any("employer" in column.hints for column in self.columns)
        return "job" in self.label.hints or ("title" in self.label.hints and has_employer)


def _rows(columns: Sequence[Column], origins: Sequence[str]) -> list[list[int]]:
    """The records of each row. Rows are sorted by content, so the records' order cannot matter."""
    copies: dict[tuple[Cell, ...], list[int]] = defaultdict(list)
    for record in sorted(range(len(origins)), key=origins.__getitem__):
        copies[tuple(column.cells[record] for column in columns)].append(record)
    label = [place for place, column in enumerate(columns) if column.role == "label"]
    rows = []
    for content in sorted(copies):
        named = content[label[0]] if label else any(content)
        members = copies[content]
        rows += [members] if named and len(members) > _MAX_COPIES else [[m] for m in members]
    return rows
