"""Golden records: publishing, tracing, splitting and exporting them."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from gleanery.server.api.asking import Body, Caller, Noted, Sort, Where, Window
from gleanery.server.api.downloads import A_FILE, download
from gleanery.server.api.review import of_type
from gleanery.server.api.shapes import Page
from gleanery.server.api.shapes.curation import GoldenRecord, Lineage, Published, TracedRecord

router = APIRouter(tags=["Golden records"])


class Choice(Body):
    """`choices` gives, for a field, the entity whose value it takes."""

    primary_id: str | None = None
    choices: dict[str, str] | None = None


class Cluster(Choice):
    """With no `link_ids`, all pairs that are marked as merged."""

    link_ids: list[str] | None = None


class Members(Noted):
    entity_ids: list[str] = []


async def _body_of_a_get(request: Request) -> Cluster | None:
    """OpenAPI cannot state one."""
    body = await request.body()
    try:
        return Cluster.model_validate_json(body) if body else None
    except ValidationError as error:
        mistakes = [one | {"loc": ("body", *one["loc"])} for one in error.errors()]
        raise RequestValidationError(mistakes) from error


@router.get("/golden/{entity_type}", response_model=Page[GoldenRecord])
def list_golden_records(
    workspace: Caller, entity_type: str, window: Window, where: Where = None, sort: Sort = None
) -> Any:
    return window.of(workspace.golden_records(entity_type, where=where, sort=sort, **vars(window)))


@router.get("/golden/{entity_type}/export", **A_FILE)
def export_golden_records(
    workspace: Caller,
    entity_type: str,
    format: Literal["csv", "json", "jsonl", "xlsx", "parquet", "ics"] = "csv",
    where: Where = None,
    sort: Sort = None,
) -> Any:
    write = partial(workspace.export_golden, entity_type, where=where, sort=sort)
    return download(entity_type, format, write)


@router.get("/golden/{entity_type}/{id}", response_model=TracedRecord)
def get_golden_record(workspace: Caller, entity_type: str, id: str) -> Any:
    """By its id, an id that it has absorbed, or the id of one of its sources."""
    return of_type(workspace, entity_type, workspace.golden_record(id))


@router.get("/golden/{entity_type}/{id}/lineage", response_model=Lineage)
def get_lineage(workspace: Caller, entity_type: str, id: str) -> Any:
    """Each value's entity, page and job."""
    return get_golden_record(workspace, entity_type, id)["lineage"]


@router.post("/golden/{entity_type}/{id}/split", response_model=Published)
def split(workspace: Caller, entity_type: str, id: str, body: Members | None = None) -> Any:
    """Move these sources to a record of their own, or with none named, part them all."""
    get_golden_record(workspace, entity_type, id)
    asked = body or Members()
    return workspace.split(id, asked.entity_ids, note=asked.note)


@router.post("/golden/{entity_type}/{id}/add", response_model=Published)
def add_to_golden_record(workspace: Caller, entity_type: str, id: str, body: Members) -> Any:
    """Merge entities or golden records into this one, whether or not they were proposed."""
    get_golden_record(workspace, entity_type, id)
    return workspace.add_to_golden(id, body.entity_ids, note=body.note)


@router.post("/golden/{entity_type}/{id}/choose", response_model=Published)
def choose_values(workspace: Caller, entity_type: str, id: str, body: Choice) -> Any:
    get_golden_record(workspace, entity_type, id)
    return workspace.choose(id, primary=body.primary_id, choices=body.choices)


@router.get("/cluster/preview", response_model=Page[TracedRecord])
def preview_by_query(
    workspace: Caller,
    window: Window,
    sent: Annotated[Cluster | None, Depends(_body_of_a_get)],
    link_ids: Annotated[list[str] | None, Query()] = None,
    primary_id: str | None = None,
) -> Any:
    """The records that a commit would make. Nothing changes. A body, as for POST, also serves."""
    return preview(workspace, window, sent or Cluster(link_ids=link_ids, primary_id=primary_id))


@router.post("/cluster/preview", response_model=Page[TracedRecord])
def preview(workspace: Caller, window: Window, body: Cluster) -> Any:
    return window.of(
        workspace.preview(body.link_ids, primary=body.primary_id, choices=body.choices)
    )


@router.post("/cluster/commit", response_model=Published)
def commit(workspace: Caller, body: Cluster) -> Any:
    """Publish these pairs, marking any that are pending."""
    return workspace.commit(body.link_ids, primary=body.primary_id, choices=body.choices)
