"""The workspace's operations on datasets: reading, filtering and exporting their rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

from gleanery.context import WorkspaceContext
from gleanery.core.errors import ConflictError, NotFoundError
from gleanery.core.options import Names
from gleanery.core.records import ResultPage, check_window, iso
from gleanery.core.schemas import JsonObject
from gleanery.datasets.catalog import find_dataset, find_start
from gleanery.datasets.items import items_by_id, select_in_order, stream_items, stream_rows
from gleanery.datasets.output import write_export
from gleanery.datasets.schemas import ColumnInfo, DatasetInfo, ItemInfo
from gleanery.files.exporters.columnar import as_pandas, as_polars
from gleanery.files.exporters.entries import entry_ids
from gleanery.files.exporters.table import Entry, ExportColumn, ExportTable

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
    table: str | None = None,
    displayed: bool = False,
    where: Names = None,
    sort: str | None = None,
) -> list[str]:
    """Write a dataset to a path, a text stream, or a `table` of a database. Returns warnings.

    An incomplete dataset replaces no file or table: it goes beside it, as NAME.incomplete.EXT or
    NAME_incomplete.
    """
    found = get_dataset(context, dataset)
    rows = open_table(context, found["id"], displayed, where, sort)
    complete, check = found["status"] == "complete", partial(require_unchanged, context, found)
    return write_export(
        context, rows, output, format, table, complete=complete, before_commit=check
    )


def require_unchanged(context: WorkspaceContext, dataset: DatasetInfo) -> None:
    """Call this after reading its rows. They come in batches, so a change could have cut them."""
    if get_dataset(context, dataset["id"])["revision"] != dataset["revision"]:
        raise ConflictError(f"{dataset['name']!r} changed while it was being read. Try again.")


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
    reading = (context.database, found["id"], ids, names, displayed)
    subject = found["recipe_id"] or found["id"]

    def entries() -> Iterator[Entry]:
        """An item's key is the same in each run, as its id is not."""
        with context.database.read() as connection:
            start = find_start(connection, found)
        id_of = entry_ids(subject)
        for values, row in stream_items(*reading, "item_key", "scraped_at"):
            yield Entry(id_of(row.item_key), start, iso(row.scraped_at), values)

    return ExportTable(
        columns,
        partial(stream_rows, *reading),
        about=found["metadata"].get("about", ""),
        name=found["name"] or "",
        id=subject,
        entries=entries,
    )


def _view(context: WorkspaceContext, dataset: str) -> "DatasetView":
    from gleanery.datasets.views import dataset_view  # numpy is slow to import

    return dataset_view(context, dataset)
