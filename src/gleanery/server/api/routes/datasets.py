"""Datasets, their items, and search."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse

from gleanery.curate.schemas import ImportResult
from gleanery.datasets.schemas import ColumnInfo, DatasetInfo, ItemInfo, SearchResult
from gleanery.server.api.dependencies import Caller, Limit, Offset, Sort, Where, Window
from gleanery.server.api.responses import FILE_ROUTE, TableFormat, download
from gleanery.server.api.schemas import Body, JobStarted, Paged, job_started

router = APIRouter(tags=["Datasets"])


class SendToReviewBody(Body):
    """`mapping` gives a column, or several, for a field."""

    entity_type: str
    mapping: dict[str, str | list[str]] | None = None
    skip_unfit: bool = False
    dry_run: bool = False


async def _search_arguments(
    q: Annotated[str, Query(description="What to search for.")],
    where: Where = None,
    mode: Literal["hybrid", "meaning", "keywords"] = "hybrid",
    limit: Limit = 10,
    offset: Offset = 0,
) -> dict[str, Any]:
    return {"query": q, "where": where, "mode": mode, "limit": limit, "offset": offset}


SearchArguments = Annotated[dict[str, Any], Depends(_search_arguments)]


@router.get("/search")
def search(
    workspace: Caller,
    arguments: SearchArguments,
    dataset_id: str | None = None,
    golden: Annotated[str | None, Query(description="An entity type, or `all`.")] = None,
) -> SearchResult:
    """Search a dataset, golden records, or with neither named, everything."""
    return workspace.search(dataset=dataset_id, golden=golden, **arguments)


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
    workspace: Caller, dataset_id: str, window: Window, where: Where = None, sort: Sort = None
) -> Paged[ItemInfo]:
    return window.reply(workspace.items(dataset_id, where=where, sort=sort, **vars(window)))


@router.get("/datasets/{dataset_id}/items/{item_id}")
def get_item(workspace: Caller, dataset_id: str, item_id: str) -> ItemInfo:
    return workspace.item(dataset_id, item_id)


@router.get("/datasets/{dataset_id}/columns")
def list_columns(workspace: Caller, dataset_id: str, window: Window) -> Paged[ColumnInfo]:
    """The fields, each with the number of rows that have a value."""
    return window.reply(workspace.columns(dataset_id))


@router.get("/datasets/{dataset_id}/search")
def search_dataset(workspace: Caller, dataset_id: str, arguments: SearchArguments) -> SearchResult:
    return workspace.search(dataset=dataset_id, **arguments)


@router.get("/datasets/{dataset_id}/export", **FILE_ROUTE)
def export_dataset(
    workspace: Caller,
    dataset_id: str,
    format: TableFormat = "csv",
    displayed: bool = False,
    where: Where = None,
    sort: Sort = None,
) -> FileResponse:
    found = workspace.dataset(dataset_id)
    name = found["name"] or found["id"]
    if found["status"] != "complete":
        name += "-incomplete"
    write = partial(workspace.export, found["id"], displayed=displayed, where=where, sort=sort)
    return download(name, format, write)


@router.post("/datasets/{dataset_id}/embed", status_code=202)
def embed_dataset(workspace: Caller, dataset_id: str) -> JobStarted:
    return job_started(workspace.embed(dataset_id, background=True))


@router.post("/datasets/{dataset_id}/review")
def send_to_review(workspace: Caller, dataset_id: str, body: SendToReviewBody) -> ImportResult:
    """Make entities of the new and changed rows. Every user of the workspace can see those."""
    return workspace.import_dataset(dataset_id, body.entity_type, **body.arguments("entity_type"))
