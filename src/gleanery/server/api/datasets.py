"""Datasets, their items, and search."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from gleanery.core.options import with_option_fields
from gleanery.core.verb_options import ImportOptions, SearchOptions
from gleanery.curate.schemas import ImportResult
from gleanery.datasets.schemas import ColumnInfo, DatasetInfo, ItemInfo, SearchResult
from gleanery.server.api.dependencies import Body, Options, RowQuery, Window, in_query
from gleanery.server.api.responses import (
    FILE_ROUTE,
    JobStarted,
    Paged,
    TableFormat,
    download,
    job_started,
)
from gleanery.server.guard import Caller

router = APIRouter(tags=["Datasets"])


@with_option_fields(ImportOptions, only=("mapping", "skip_unfit", "dry_run"))
class SendToReviewBody(Body):
    """`mapping` gives a column, or several, for a field."""

    entity_type: str


Words = Annotated[str, Query(description="What to search for.")]


@router.get("/search")
def search(
    workspace: Caller,
    q: Words,
    options: Annotated[Options, in_query(SearchOptions)],
    dataset_id: str | None = None,
) -> SearchResult:
    """Search a dataset, golden records or a crawl's pages. With none named, all but crawls."""
    return workspace.search(q, dataset_id, **options)


@router.get("/datasets")
def list_datasets(
    workspace: Caller, window: Window, recipe_id: str | None = None
) -> Paged[DatasetInfo]:
    """The newest first."""
    return window.reply(workspace.datasets(recipe_id))


@router.get("/datasets/{dataset_id}")
def get_dataset(workspace: Caller, dataset_id: str) -> DatasetInfo:
    """A recipe's name or id stands for its active dataset."""
    return workspace.dataset(dataset_id)


@router.get("/datasets/{dataset_id}/items")
def list_items(
    workspace: Caller, dataset_id: str, window: Window, query: RowQuery
) -> Paged[ItemInfo]:
    return window.reply(workspace.items(dataset_id, **query, **vars(window)))


@router.get("/datasets/{dataset_id}/items/{item_id}")
def get_item(workspace: Caller, dataset_id: str, item_id: str) -> ItemInfo:
    return workspace.item(dataset_id, item_id)


@router.get("/datasets/{dataset_id}/columns")
def list_columns(workspace: Caller, dataset_id: str, window: Window) -> Paged[ColumnInfo]:
    """The fields, each with the number of rows that have a value."""
    return window.reply(workspace.columns(dataset_id))


@router.get("/datasets/{dataset_id}/search")
def search_dataset(
    workspace: Caller,
    dataset_id: str,
    q: Words,
    options: Annotated[Options, in_query(SearchOptions, without=["golden", "crawl"])],
) -> SearchResult:
    return workspace.search(q, dataset_id, **options)


@router.get("/datasets/{dataset_id}/export", **FILE_ROUTE)
def export_dataset(
    workspace: Caller,
    dataset_id: str,
    query: RowQuery,
    format: TableFormat = "csv",
    displayed: bool = False,
) -> FileResponse:
    found = workspace.dataset(dataset_id)
    name = found["name"] or found["id"]
    if found["status"] != "complete":
        name += "-incomplete"
    write = partial(workspace.export, found["id"], displayed=displayed, **query)
    return download(name, format, write)


@router.post("/datasets/{dataset_id}/embed", status_code=202)
def embed_dataset(workspace: Caller, dataset_id: str) -> JobStarted:
    return job_started(workspace.embed(dataset_id, background=True))


@router.post("/datasets/{dataset_id}/review")
def send_to_review(workspace: Caller, dataset_id: str, body: SendToReviewBody) -> ImportResult:
    """Make entities of the new and changed rows. Every user of the workspace can see those."""
    return workspace.import_dataset(dataset_id, body.entity_type, **body.arguments("entity_type"))
