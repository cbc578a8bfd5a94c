"""Records as typed columns, in an order of their own, with much repeated records held once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from math import log
from statistics import mean, median
from typing import Any

import numpy as np

from gleanery.core.entities.types import EntityType
from gleanery.matching import keys
from gleanery.matching.bags import Ints, numbered
from gleanery.matching.blanks import without_blank_words, without_placeholders
from gleanery.matching.columns import Cell, Column, Role, sample_of
from gleanery.matching.headers import hints
from gleanery.matching.kinds import are_people, infer_kind, numbers_rows
from gleanery.matching.points import with_points
from gleanery.matching.texts import texts_of
from gleanery.matching.topics import with_topic
from gleanery.matching.words import words_of

__all__ = ["WORDED", "Cell", "Column", "Table"]

WORDED = ("text", "name", "person", "organisation", "address")
_MAX_COLUMNS = 30
_MAX_CELL = 2000
_MAX_COPIES = 4
_IMAGINED = 1000  # a few records are judged as if they stood among this many others


class Table:
    def __init__(
        self,
        records: Sequence[Mapping[str, Any]],
        entity_type: EntityType | None,
        sources: Sequence[Hashable] | None,
        check: Callable[[], None],
    ) -> None:
        check()
        origins = [""] * len(records) if sources is None else [repr(source) for source in sources]
        columns = (
            _declared(records, entity_type) if entity_type else _inferred(records, len({*origins}))
        )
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
        self.source_names, self.sources = numbered([origins[first] for first in firsts])
        self.contents = numbered([tuple(c.cells[first] for c in columns) for first in firsts])[1]
        """A number that is equal for rows with the same values."""
        self.names = self._names()
        """A number that is equal for rows of one name. Rarity counts names, and so not repeats."""
        self.name_count = int(self.names.max(initial=0)) + 1
        self.surprise = log(self.name_count + _IMAGINED)
        """The evidence, in nats, that it takes to single out one thing."""

    def _names(self) -> Ints:
        if self.label is None:
            return self.contents
        cells, which = self.label.distinct
        names = [" ".join(sorted(words_of(" ".join(cell)))) for cell in cells]
        return numbered([names[cell] or row for row, cell in enumerate(which.tolist())])[1]

    def has(self, role: Role) -> bool:
        return any(column.role == role for column in self.columns)


def _rows(columns: Sequence[Column], origins: Sequence[str]) -> list[list[int]]:
    """Sorted by content, so that the order of the records decides nothing."""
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


def _cells(records: Sequence[Mapping[str, Any]], name: str) -> list[Cell]:
    return [tuple(part[:_MAX_CELL] for part in texts_of(record.get(name))) for record in records]


def _declared(records: Sequence[Mapping[str, Any]], entity_type: EntityType) -> list[Column]:
    columns = []
    for name, field in entity_type.fields.items():
        if field.kind == "event_status":
            continue  # it is the same event, though only one source knows that it is off
        dated = field.kind in ("date", "year")
        role: Role = "detail"
        if name == entity_type.label and field.kind in (*WORDED, "long_text"):
            role = "label"
        elif name in entity_type.identifying:
            role = "occasion" if dated else "identity"
        elif dated and "life" in hints(name):
            role = "life"
        columns.append(Column(name, field.kind, role, _cells(records, name)))
    columns = with_points(without_blank_words(columns))
    return [with_topic(without_placeholders(column)) for column in columns]


def _inferred(records: Sequence[Mapping[str, Any]], sources: int) -> list[Column]:
    columns = []
    fields = dict.fromkeys(key for record in records for key in record)
    raw = [Column(str(key), "text", "detail", _cells(records, key)) for key in fields]
    for column in with_points(without_blank_words(raw)):
        name, values = column.name, column.values
        if not values or numbers_rows(name, values, sources):
            continue
        kind = "point" if column.kind == "point" else infer_kind(column)
        if kind in ("date", "year", "clock", "number", "code") and "upkeep" in hints(name):
            continue
        life = kind in ("date", "year") and "life" in hints(name)
        column = without_placeholders(replace(column, kind=kind, role="life" if life else "detail"))
        if column.values:
            columns.append(column)
    columns = [with_topic(column) for column in _with_occasion(_with_label(columns))]
    columns.sort(key=lambda c: (c.role == "detail", -len(c.distinct[0]), c.name))
    return sorted(columns[:_MAX_COLUMNS], key=lambda column: (column.role != "label", column.name))


def _with_label(columns: list[Column]) -> list[Column]:
    worded = [column for column in columns if column.kind == "text"]
    given, middle, family = (
        next((column for column in worded if hint in hints(column.name)), None)
        for hint in ("given", "middle", "family")
    )
    if given and family and given is not family:
        parts = [column for column in (given, middle, family) if column]
        cells = [sum(row, ()) for row in zip(*(part.cells for part in parts), strict=True)]
        rest = [column for column in columns if all(column is not part for part in parts)]
        givens = [" ".join(cell) for cell in given.cells]
        return [Column("name", "person", "label", cells, given=givens), *rest]
    worded = worded or [column for column in columns if column.kind in ("long_text", "address")]
    if not worded:
        return columns
    best = max(enumerate(worded), key=lambda placed: _naming(*placed))[1]
    personal = any(column.role == "life" for column in columns) or (
        hints(best.name) - {"label", "agent"} == {"person"}
    )
    employers = (c for c in columns if c is not best and "employer" in hints(c.name))
    personal = personal or (any(employers) and best.name.lower() in ("name", "full name"))
    personal = personal or are_people(best.values)
    label = replace(best, role="label", kind="person" if personal else "name")
    return [label if column is best else column for column in columns]


def _naming(place: int, column: Column) -> float:
    """How like a name a column is: filled, varied, early, and so headed."""
    rows, hinted = len(column.cells), hints(column.name)
    filled = sum(map(bool, column.cells)) / rows
    variety = (len(set(column.cells) - {()}) + 10) / (rows + 10)
    length = mean(value.count(" ") + 1 for value in sample_of(column.values))
    header = 2.0 if hinted & {"label", "thing"} else 1.3 if "person" in hinted else 1.0
    return float(filled * variety**0.5 * header * min(length, 2) ** 0.4 * (1 + 0.25 / (1 + place)))


def _with_occasion(columns: list[Column]) -> list[Column]:
    """In a table of events, the first date, time and venue say which one is meant."""
    dates = [c for c in columns if c.kind == "date" and c.role == "detail"]
    dates = [c for c in dates if _is_start(c, columns)]
    if not dates:
        return columns
    clocks = [c for c in columns if c.kind == "clock" and "loose" not in hints(c.name)]
    chosen = [max(dates, key=lambda column: bool(column.hints & {"start", "when"})), *clocks[:1]]
    venues = [c for c in columns if c.role == "detail" and "venue" in hints(c.name)]
    roles: dict[str, Role] = {c.name: "identity" for c in venues[:1] if c.kind == "text"}
    roles |= {column.name: "occasion" for column in chosen}
    return [replace(column, role=roles.get(column.name, column.role)) for column in columns]


def _is_start(column: Column, columns: Sequence[Column]) -> bool:
    hinted = hints(column.name)
    if hinted & {"loose", "family"} or any(c.kind == "person" for c in columns):
        return False
    moments = [m for value in sample_of(column.values) if (m := keys.moment_of(value))]
    if any(moment.minute != keys.UNKNOWN for moment in moments) and bool(
        hinted & {"start", "when"}
    ):
        return True
    if any(other.kind in ("email", "phone") for other in columns):
        return False
    if median(moment.day for moment in moments) == keys.UNKNOWN:
        return False
    year = median(moment.year for moment in moments)
    return bool(hinted & {"start", "when"}) or year >= 2015 or year == keys.UNKNOWN
