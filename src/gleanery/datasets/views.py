"""A table's rows in memory, by column: to filter, sort and search alike on every database.

Importing this loads numpy, which is slow.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import repeat
from operator import contains
from typing import Any, Generic, TypeVar

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from gleanery.context import WorkspaceContext
from gleanery.core.entities.found import as_list
from gleanery.core.errors import UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage
from gleanery.core.schemas import JsonObject
from gleanery.core.text import fold, suggest
from gleanery.core.values.numbers import scan_number
from gleanery.datasets.catalog import column_for, find_dataset, update_dataset
from gleanery.datasets.filters import (
    COMPARISONS,
    CONTAINS,
    IS_EMPTY,
    IS_FILLED,
    Condition,
    parse_conditions,
)
from gleanery.datasets.items import items_by_id, select_in_order, without_raw
from gleanery.datasets.schemas import DatasetInfo, FieldInfo, ItemInfo, SearchableRow
from gleanery.store.database import Database

Record = TypeVar("Record")
Mask = NDArray[np.bool_]
_UNSEARCHED = ("entity_id", "updated_at", "source_count", "relevance", "mentions", "error")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-[0-3]\d(?:T\d\d(?::\d\d){0,2})?)?)?")


class Frame:
    def __init__(
        self, fields: Sequence[Mapping[str, Any]], rows: Iterable[tuple[str, Mapping[str, Any]]]
    ) -> None:
        """Each field has a `name` and a `type`, and each row an id and its values."""
        self.fields = fields
        self.ids: list[str] = []
        self.cells: dict[str, list[Any]] = {field["name"]: [] for field in fields}
        for id, values in rows:
            self.ids.append(id)
            for name, cells in self.cells.items():
                cells.append(values.get(name))
        self._columns = {f["name"]: _FrameColumn(f["type"], self.cells[f["name"]]) for f in fields}

    def __len__(self) -> int:
        return len(self.ids)

    def matching(self, conditions: Sequence[Condition]) -> Mask:
        mask = np.ones(len(self), np.bool_)
        for condition in conditions:
            mask &= self._column(condition.field).matching(condition)
        return mask

    def ordered(self, among: Mask, sort: str | None) -> NDArray[np.intp]:
        """`sort` is a field, with `-` before it for the highest first. Empty cells come last."""
        if not sort:
            return np.flatnonzero(among)
        is_descending = sort.startswith("-") and sort not in self._columns
        order = self._column(sort[1:] if is_descending else sort).order(is_descending)
        return order[among[order]]

    def filled(self, name: str) -> int:
        return int(self._column(name).is_filled.sum())

    def _column(self, name: str) -> "_FrameColumn":
        if name not in self._columns:
            raise UsageError(f"There is no field {name!r}. {suggest(name, self._columns)}")
        return self._columns[name]


class TableView(ABC, Generic[Record]):
    """A dataset, or the golden records of a type. A row is known by its position in `frame`."""

    frame: Frame
    embed_arguments: JsonObject
    """The arguments of a job that embeds its rows. They include its `name`."""
    warnings: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.frame)

    def select(self, where: Names, sort: str | None) -> NDArray[np.intp]:
        """The positions of the rows that meet the conditions, in order."""
        return self.frame.ordered(self.frame.matching(parse_conditions(as_names(where))), sort)

    def page(
        self, where: Names, sort: str | None, limit: int | None, offset: int
    ) -> ResultPage[Record]:
        positions = self.select(where, sort)
        return ResultPage(self.records(positions[offset:][:limit].tolist()), len(positions))

    def ids(self, positions: Sequence[int]) -> list[str]:
        return [self.frame.ids[position] for position in positions]

    @abstractmethod
    def records(self, positions: Sequence[int]) -> list[Record]:
        """Those rows as they are stored. One that has been deleted since is left out."""

    @abstractmethod
    def search_rows(self, positions: Sequence[int]) -> list[SearchableRow]:
        """Those rows in the form in which a search gives them."""

    def mark_embedded(self) -> None:
        """Record that every row has a vector, if the table keeps such a mark."""


class DatasetView(TableView[ItemInfo]):
    def __init__(self, database: Database, dataset: DatasetInfo) -> None:
        self._database, self._dataset = database, dataset
        self._is_marked = dataset["storage"]["has_embeddings"]
        self.embed_arguments = {"dataset_id": dataset["id"], "name": dataset["name"]}
        if dataset["status"] != "complete":
            self.warnings = [f"The dataset {dataset['name']!r} is incomplete. Run it again."]
        with database.read() as connection:
            self.frame = load_frame(connection, dataset["id"], dataset["schema"]["fields"])

    def records(self, positions: Sequence[int]) -> list[ItemInfo]:
        with self._database.read() as connection:
            return items_by_id(connection, self._dataset, self.ids(positions))

    def search_rows(self, positions: Sequence[int]) -> list[SearchableRow]:
        return [
            SearchableRow(
                id=item["id"],
                extracted_data=item["extracted_data"],
                source_url=item["source_url"],
                dataset_id=self._dataset["id"],
                entity_type=None,
            )
            for item in self.records(positions)
        ]

    def mark_embedded(self) -> None:
        if not self._is_marked:
            dataset_id, revision = self._dataset["id"], self._dataset["revision"]
            with self._database.write() as connection:
                update_dataset(connection, dataset_id, embedded_revision=revision)
            self._is_marked = True


def dataset_view(context: WorkspaceContext, dataset: str) -> DatasetView:
    """From the cache, unless the dataset has changed."""
    with context.database.read() as connection:
        found = find_dataset(connection, context.user, dataset)
    revision = (found["revision"], found["status"], found["schema"])
    load = partial(DatasetView, context.database, found)
    return context.row_cache.get(found["id"], revision, load)


def load_frame(connection: sa.Connection, dataset_id: str, fields: Sequence[FieldInfo]) -> Frame:
    query = select_in_order(dataset_id, "id", "extracted_data").execution_options(yield_per=5_000)
    rows = ((row.id, row.extracted_data) for row in connection.execute(query))
    return Frame(without_raw(fields), rows)


def texts_to_embed(frame: Frame) -> Iterator[str]:
    """A text for each row. The title comes first, since an embedder reads only the start.

    Numbers are left out, so that a changed price needs no new vector.
    """
    return _join_cells(frame, ("string",))


def texts_to_match(frame: Frame) -> Iterator[str]:
    """A text for each row, for keyword search.

    Whole numbers are kept, since they may be codes. Dates and fractions would match by chance.
    """
    return _join_cells(frame, ("string", "number"))


def _join_cells(frame: Frame, types: tuple[str, ...]) -> Iterator[str]:
    names = [f["name"] for f in frame.fields if f["type"] in types and f["name"] not in _UNSEARCHED]
    title = column_for("title", frame.fields)
    columns = [frame.cells[name] for name in sorted(names, key=lambda name: name != title)]
    for index in range(len(frame)):
        values = (value for column in columns for value in as_list(column[index]))
        texts = (str(value) for value in values if value and not isinstance(value, float))
        yield ". ".join(dict.fromkeys(texts))


class _FrameColumn:
    """A cell with several values meets a condition if any of them does."""

    def __init__(self, type: str, cells: list[Any]) -> None:
        self._type, self._cells = type, cells
        # Paging through a table repeats its filter and its order.
        self.matching = lru_cache(8)(self._matching)
        self.order = lru_cache(2)(self._order)

    def _order(self, is_descending: bool) -> NDArray[np.intp]:
        return np.argsort(-self._ranks if is_descending else self._ranks, kind="stable")

    def _matching(self, condition: Condition) -> Mask:
        if condition.sign in (IS_EMPTY, IS_FILLED):
            return self.is_filled if condition.sign == IS_FILLED else ~self.is_filled
        if condition.sign == "!=":
            return self.is_filled & ~self.matching(condition._replace(sign="="))
        rows, codes, distinct = self._encoded
        if self._type == "number" and condition.sign != CONTAINS:
            holds = COMPARISONS[condition.sign](self._numbers, _parse_number(condition))
        else:
            holds = np.fromiter(self._test_values(condition, distinct), np.bool_, len(distinct))
        return self._mask_of(rows[holds[codes]])

    @cached_property
    def is_filled(self) -> Mask:
        return self._mask_of(self._encoded[0])

    @cached_property
    def _ranks(self) -> NDArray[np.float64]:
        """Each row's sort key, from its least value. NaN for an empty cell."""
        rows, codes, distinct = self._encoded
        if self._type == "number":
            by_code = self._numbers
        else:
            by_code = np.empty(len(distinct))
            by_code[sorted(range(len(distinct)), key=distinct.__getitem__)] = range(len(distinct))
        ranks = np.full(len(self._cells), np.nan)
        np.fmin.at(ranks, rows, by_code[codes])
        return ranks

    @cached_property
    def _encoded(self) -> tuple[NDArray[np.intp], NDArray[np.intp], list[Any]]:
        """A dictionary encoding: each value's row, its code, and the distinct values by code."""
        known: dict[Any, int] = {}
        rows, codes = [], []
        for row, cell in enumerate(self._cells):
            for value in cell if isinstance(cell, list) else (cell,):
                if value is not None and value != "":
                    key = value if self._type == "number" else fold(str(value))
                    rows.append(row)
                    codes.append(known.setdefault(key, len(known)))
        return np.array(rows, np.intp), np.array(codes, np.intp), list(known)

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        values = self._encoded[2]
        return np.array([v if isinstance(v, int | float) else np.nan for v in values], np.float64)

    def _test_values(self, condition: Condition, values: list[Any]) -> Iterator[bool]:
        wanted = repeat(fold(condition.value))
        if condition.sign == CONTAINS:
            return map(contains, map(str, values) if self._type == "number" else values, wanted)
        compare = COMPARISONS[condition.sign]
        if self._type != "date":
            return map(compare, values, wanted)
        bound = condition.value.upper().replace(" ", "T").removesuffix("Z")
        if not _DATE.fullmatch(bound):
            raise UsageError(
                f"{condition.field} holds dates, and {condition.value!r} is none. "
                "Write one as 2025-01-31."
            )
        bound = bound.lower()  # a day holds all its hours, and a year its days
        return (compare(value[: len(bound)], bound[: len(value)]) for value in values)

    def _mask_of(self, rows: NDArray[np.intp]) -> Mask:
        mask = np.zeros(len(self._cells), np.bool_)
        mask[rows] = True
        return mask


def _parse_number(condition: Condition) -> float:
    """The condition's number, also as a page writes it (`€1,200`). In doubt, `.` is decimal."""
    text = condition.value
    number: float | None = None
    if _PLAIN_NUMBER.fullmatch(text):
        number = float(text)
    elif scanned := scan_number(text):
        number = scanned.value(".")
    if number is None or not math.isfinite(number):
        raise UsageError(
            f"{condition.field} holds numbers, and {text!r} is none. Write one as 1200.50."
        )
    return number
