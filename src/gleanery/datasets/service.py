"""The workspace's operations on datasets: reading, filtering and exporting their rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

from gleanery.context import WorkspaceContext
from gleanery.core.errors import NotFoundError
from gleanery.core.options import Names
from gleanery.core.records import ResultPage, check_window
from gleanery.core.schemas import JsonObject
from gleanery.datasets.catalog import find_dataset
from gleanery.datasets.items import items_by_id, select_in_order, stream_rows
from gleanery.datasets.schemas import ColumnInfo, DatasetInfo, ItemInfo
from gleanery.files.exporters.columnar import as_pandas, as_polars
from gleanery.files.exporters.formats import choose_destination
from gleanery.files.exporters.table import ExportColumn, ExportTable

if TYPE_CHECKING:
    from gleanery.datasets.views import DatasetView


def get_dataset(context: WorkspaceContext, dataset: str) -> DatasetInfo:
    """A dataset by id. A recipe's name or id stands for its active dataset."""
    with context.database.read() as connection:
        return find_dataset(connection, context.user, dataset)


def list_items(
    context: WorkspaceContext,
    dataset: str,
    *,
    where: Names = None,
    sort: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[ItemInfo]:
    """A dataset's items, as those that meet `price < 100`. `-price` sorts the highest first."""
    check_window(limit, offset)
    if where or sort:
        return _view(context, dataset).page(where, sort, limit, offset)
    with context.database.read() as connection:
        found = find_dataset(connection, context.user, dataset)
        query, key = select_in_order(found["id"], "id"), (found["id"], "order")
        ids = context.row_cache.get(key, found["revision"], lambda: connection.scalars(query).all())
        end = None if limit is None else offset + limit
        return ResultPage(items_by_id(connection, found, ids[offset:end]), len(ids))


def get_item(context: WorkspaceContext, dataset: str, item: str) -> ItemInfo:
    with context.database.read() as connection:
        found = items_by_id(connection, find_dataset(connection, context.user, dataset), [item])
    if not found:
        raise NotFoundError(f"The dataset {dataset!r} has no item {item!r}.")
    return found[0]


def list_columns(context: WorkspaceContext, dataset: str) -> list[ColumnInfo]:
    """A dataset's fields, each with the number of rows in which it is `filled`."""
    frame = _view(context, dataset).frame
    columns = [{**field, "filled": frame.filled(field["name"])} for field in frame.fields]
    return cast(list[ColumnInfo], columns)


def iterate_rows(
    context: WorkspaceContext,
    dataset: str,
    *,
    displayed: bool = False,
    where: Names = None,
    sort: str | None = None,
) -> Iterator[JsonObject]:
    """A dataset's rows as flat dicts, typed or as the page displayed them."""
    return open_table(context, dataset, displayed, where, sort).rows()


def export_dataset(
    context: WorkspaceContext,
    dataset: str,
    output: str | Path | TextIO,
    *,
    format: str | None = None,
    displayed: bool = False,
    where: Names = None,
    sort: str | None = None,
) -> list[str]:
    """Write a dataset to a path or a text stream. Returns warnings about what would not fit.

    An incomplete dataset replaces no file: it goes beside it, as NAME.incomplete.EXT.
    """
    found = get_dataset(context, dataset)
    table = open_table(context, found["id"], displayed, where, sort)
    warnings: list[str] = []
    if isinstance(output, str | Path):
        path = context.database.output_path(output)
        output, warnings = choose_destination(path, complete=found["status"] == "complete")
    return warnings + context.write_table(table, output, format)


def to_pandas(
    context: WorkspaceContext, dataset: str, *, where: Names = None, sort: str | None = None
) -> Any:
    """A dataset as a `pandas.DataFrame`, with real numbers and dates."""
    return as_pandas(open_table(context, dataset, where=where, sort=sort))


def to_polars(
    context: WorkspaceContext, dataset: str, *, where: Names = None, sort: str | None = None
) -> Any:
    """A dataset as a `polars.DataFrame`, with real numbers and dates."""
    return as_polars(open_table(context, dataset, where=where, sort=sort))


def open_table(
    context: WorkspaceContext,
    dataset: str,
    displayed: bool = False,
    where: Names = None,
    sort: str | None = None,
) -> ExportTable:
    """A dataset as a table for the writers, whose rows are streamed from the database."""
    found = get_dataset(context, dataset)
    columns, ids = [], None
    for field in found["schema"]["fields"]:
        kind = "string" if displayed else field["type"]
        columns.append(ExportColumn(field["name"], kind, "multiple" in field, field.get("role")))
    if where or sort:
        view = _view(context, found["id"])
        ids = view.ids(view.select(where, sort).tolist())
    names = [column.name for column in columns]
    rows = partial(stream_rows, context.database, found["id"], ids, names, displayed)
    return ExportTable(columns, rows, about=found["metadata"].get("about", ""))


def _view(context: WorkspaceContext, dataset: str) -> "DatasetView":
    from gleanery.datasets.views import dataset_view  # numpy is slow to import

    return dataset_view(context, dataset)
