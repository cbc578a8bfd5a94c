"""Golden records: their table, each one's origins, merging and splitting."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.text import counted
from gleanery.server.web.answers import decided, link, page
from gleanery.server.web.asking import Asked, Caller, Sent, Values
from gleanery.server.web.tables import table_of, with_new_filter

router = APIRouter()


@router.get("/golden")
def index(request: Request, desk: Caller, asked: Asked) -> Response:
    if filtered := with_new_filter(request, asked):
        return filtered
    counts = {one["name"]: desk.golden_records(one["name"], limit=0).total for one in desk.types()}
    marked = {name: desk.unpublished_merges(name) for name in counts}
    usual = max(counts, key=lambda name: (marked[name] > 0, counts[name] > 0))
    type = desk.entity_type(asked.text("type") or usual)

    def search(query: str, **how: Any) -> dict[str, Any]:
        found = desk.search(query, golden=type.name, **how)
        return found | {"items": [desk.golden_record(hit["id"]) for hit in found["items"]]}

    table = table_of(asked, partial(desk.golden_records, type.name), search)
    unpublished = marked[type.name]
    return page(
        request, "golden.html", type=type, counts=counts, table=table, unpublished=unpublished
    )


@router.get("/golden/merge")
def preview(request: Request, desk: Caller, asked: Asked) -> Response:
    chosen = asked.every("record")
    present = {desk.golden_record(id)["entity_id"] for id in chosen}
    if len(present) == 1 < len(chosen):  # as after going back from the merge
        return RedirectResponse(f"/golden/{present.pop()}", 303)
    record = desk.preview_joined(chosen, _choices(asked))
    type = desk.entity_type(record["entity_type"])
    back = asked.place("back") if asked.text("back") else link("/golden", type=type.name)
    return page(request, "merge.html", record=record, type=type, choices=_choices(asked), back=back)


@router.post("/golden/merge")
def merge(request: Request, desk: Caller, sent: Sent) -> Response:
    outcome = desk.join(sent.every("record"), _choices(sent))
    place = sent.place("back") if sent.text("back") else f"/golden/{outcome['golden_ids'][0]}"
    return decided(request, place, outcome)


def _choices(values: Values) -> dict[str, str]:
    return {name: entity for name, entity in values.under("choice").items() if entity}


@router.post("/golden/publish")
def publish(request: Request, desk: Caller, sent: Sent) -> Response:
    type_name = sent.text("type")
    return decided(request, link("/golden", type=type_name), desk.publish(type_name))


@router.get("/golden/{record_id}")
def record(request: Request, desk: Caller, record_id: str) -> Response:
    found = desk.golden_record(record_id)
    type, history = desk.entity_type(found["entity_type"]), desk.audit(found["entity_id"], limit=50)
    return page(request, "record.html", record=found, type=type, history=history)


@router.post("/golden/{record_id}/choose")
def choose(request: Request, desk: Caller, record_id: str, sent: Sent) -> Response:
    outcome = desk.choose(record_id, choices=_choices(sent))
    return decided(request, f"/golden/{record_id}", outcome | {"summary": "Chose that value."})


@router.post("/golden/{record_id}/split")
def split(request: Request, desk: Caller, record_id: str, sent: Sent) -> Response:
    leaving = [] if sent.has("all") else sent.every("entity")
    if not (leaving or sent.has("all")):
        raise UsageError("Tick the sources that are not this one.")
    shown = set(sent.every("shown"))
    if not leaving and shown and shown != set(desk.golden_record(record_id)["source_ids"]):
        raise ConflictError("This record's sources have changed. Load the page again to see them.")
    outcome = desk.split(record_id, leaving)
    told = f"Split into {counted(outcome['count'], 'record')}."
    return decided(request, f"/golden/{record_id}", outcome | {"summary": told})
