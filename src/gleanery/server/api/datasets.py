"""Datasets, their items, and search."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query

from gleanery.core.limits import MAX_COUNT, MAX_ITEMS_IN_A_REPLY
from gleanery.server.api.asking import Body, Caller, Sort, Where, Window, started
from gleanery.server.api.downloads import A_FILE, TableFormat, download
from gleanery.server.api.shapes import Page, Started
from gleanery.server.api.shapes.curation import Import
from gleanery.server.api.shapes.scraping import Dataset, FilledField, Hits, Item

router = APIRouter(tags=["Datasets"])


class ForReview(Body):
    """`mapping` gives a column, or several, for a field."""

    entity_type: str
    mapping: dict[str, str | list[str]] | None = None
    skip_unfit: bool = False
    dry_run: bool = False


async def _search(
    q: Annotated[str, Query(description="What to search for.")],
    where: Where = None,
    mode: Literal["hybrid", "meaning", "keywords"] = "hybrid",
    limit: Annotated[int, Query(ge=0, le=MAX_ITEMS_IN_A_REPLY)] = 10,
    offset: Annotated[int, Query(ge=0, le=MAX_COUNT)] = 0,
) -> dict[str, Any]:
    return {"query": q, "where": where, "mode": mode, "limit": limit, "offset": offset}


Search = Annotated[dict[str, Any], Depends(_search)]


@router.get("/search", response_model=Hits)
def search(
    workspace: Caller,
    asked: Search,
    dataset_id: str | None = None,
    golden: Annotated[str | None, Query(description="An entity type, or `all`.")] = None,
) -> Any:
    """Search a dataset, golden records, or with neither named, everything."""
    return workspace.search(dataset=dataset_id, golden=golden, **asked)


@router.get("/datasets", response_model=Page[Dataset])
def list_datasets(workspace: Caller, window: Window, recipe_id: str | None = None) -> Any:
    """The newest first."""
    return window.of(workspace.datasets(recipe_id))


@router.get("/datasets/{dataset_id}", response_model=Dataset)
def get_dataset(workspace: Caller, dataset_id: str) -> Any:
    """A recipe's name or id stands for its active dataset."""
    return workspace.dataset(dataset_id)


@router.get("/datasets/{dataset_id}/items", response_model=Page[Item])
def list_items(
    workspace: Caller, dataset_id: str, window: Window, where: Where = None, sort: Sort = None
) -> Any:
    return window.of(workspace.items(dataset_id, where=where, sort=sort, **vars(window)))


@router.get("/datasets/{dataset_id}/items/{item_id}", response_model=Item)
def get_item(workspace: Caller, dataset_id: str, item_id: str) -> Any:
    return workspace.item(dataset_id, item_id)


@router.get("/datasets/{dataset_id}/columns", response_model=Page[FilledField])
def list_columns(workspace: Caller, dataset_id: str, window: Window) -> Any:
    """The fields, each with the number of rows that have a value."""
    return window.of(workspace.columns(dataset_id))


@router.get("/datasets/{dataset_id}/search", response_model=Hits)
def search_dataset(workspace: Caller, dataset_id: str, asked: Search) -> Any:
    return workspace.search(dataset=dataset_id, **asked)


@router.get("/datasets/{dataset_id}/export", **A_FILE)
def export_dataset(
    workspace: Caller,
    dataset_id: str,
    format: TableFormat = "csv",
    displayed: bool = False,
    where: Where = None,
    sort: Sort = None,
) -> Any:
    found = workspace.dataset(dataset_id)
    name = found["name"] + "-incomplete" * (found["status"] != "complete")
    write = partial(workspace.export, found["id"], displayed=displayed, where=where, sort=sort)
    return download(name, format, write)


@router.post("/datasets/{dataset_id}/embed", status_code=202, response_model=Started)
def embed_dataset(workspace: Caller, dataset_id: str) -> Any:
    return started(workspace.embed(dataset_id, background=True))


@router.post("/datasets/{dataset_id}/review", response_model=Import)
def send_to_review(workspace: Caller, dataset_id: str, body: ForReview) -> Any:
    """Make entities of the new and changed rows. Every user of the workspace can see those."""
    return workspace.import_dataset(dataset_id, body.entity_type, **body.given("entity_type"))
