"""Golden records: publishing, tracing, splitting and exporting them."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from pydantic import Field, ValidationError

from gleanery.curate.schemas import GoldenRecordInfo, Lineage, PublishResult, RecordWithLineage
from gleanery.server.api.dependencies import Body, NoteBody, RowQuery, Window, require_type
from gleanery.server.api.responses import FILE_ROUTE, Paged, TableFormat, download
from gleanery.server.guard import Caller

router = APIRouter(tags=["Golden records"])


class ChoiceBody(Body):
    """`choices` gives, for a field, the entity whose value it takes."""

    primary: str | None = Field(None, alias="primary_id")
    choices: dict[str, str] | None = None


class ClusterBody(ChoiceBody):
    """With no `link_ids`, all pairs that are marked as merged."""

    links: list[str] | None = Field(None, alias="link_ids")


class SourcesBody(NoteBody):
    entity_ids: list[str] = []


async def _read_body_of_get(request: Request) -> ClusterBody | None:
    """FastAPI cannot declare the body of a GET, so it is parsed here."""
    text = await request.body()
    try:
        return ClusterBody.model_validate_json(text) if text else None
    except ValidationError as error:
        mistakes = [one | {"loc": ("body", *one["loc"])} for one in error.errors()]
        raise RequestValidationError(mistakes) from error


@router.get("/golden/{entity_type}")
def list_golden_records(
    workspace: Caller, entity_type: str, window: Window, query: RowQuery
) -> Paged[GoldenRecordInfo]:
    return window.reply(workspace.golden_records(entity_type, **query, **vars(window)))


@router.get("/golden/{entity_type}/export", **FILE_ROUTE)
def export_golden_records(
    workspace: Caller,
    entity_type: str,
    query: RowQuery,
    format: TableFormat = "csv",
) -> FileResponse:
    write = partial(workspace.export_golden, entity_type, **query)
    return download(entity_type, format, write)


@router.get("/golden/{entity_type}/{id}")
def get_golden_record(workspace: Caller, entity_type: str, id: str) -> RecordWithLineage:
    """By its id, an id that it has absorbed, or the id of one of its sources."""
    record = workspace.golden_record(id)
    require_type(workspace, entity_type, record["entity_type"])
    return record


Record = Annotated[RecordWithLineage, Depends(get_golden_record)]


@router.get("/golden/{entity_type}/{id}/lineage")
def get_lineage(record: Record) -> Lineage:
    """Each value's entity, page and job."""
    return record["lineage"]


@router.post("/golden/{entity_type}/{id}/split")
def split(workspace: Caller, record: Record, body: SourcesBody | None = None) -> PublishResult:
    """Move these sources to a record of their own, or with none named, part them all."""
    body = body or SourcesBody()
    return workspace.split(record["entity_id"], body.entity_ids, note=body.note)


@router.post("/golden/{entity_type}/{id}/add")
def add_to_golden_record(workspace: Caller, record: Record, body: SourcesBody) -> PublishResult:
    """Merge entities or golden records into this one, whether or not they were proposed."""
    return workspace.add_to_golden(record["entity_id"], body.entity_ids, note=body.note)


@router.post("/golden/{entity_type}/{id}/choose")
def choose_values(workspace: Caller, record: Record, body: ChoiceBody) -> PublishResult:
    return workspace.choose(record["entity_id"], **body.arguments())


@router.get("/cluster/preview")
def preview_by_query(
    workspace: Caller,
    window: Window,
    sent: Annotated[ClusterBody | None, Depends(_read_body_of_get)],
    link_ids: Annotated[list[str] | None, Query()] = None,
    primary_id: str | None = None,
) -> Paged[RecordWithLineage]:
    """The records that a commit would make. Nothing changes. A body, as for POST, also serves."""
    return preview(workspace, window, sent or ClusterBody(link_ids=link_ids, primary_id=primary_id))


@router.post("/cluster/preview")
def preview(workspace: Caller, window: Window, body: ClusterBody) -> Paged[RecordWithLineage]:
    return window.reply(workspace.preview(**body.arguments()))


@router.post("/cluster/commit")
def commit(workspace: Caller, body: ClusterBody) -> PublishResult:
    """Publish these pairs, marking any that are pending."""
    return workspace.commit(**body.arguments())
