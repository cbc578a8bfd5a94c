"""Golden records: their table, each one's origins, merging and splitting."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.text import counted
from gleanery.server.guard import Caller
from gleanery.server.web.inputs import Form, FormValues, Query
from gleanery.server.web.responses import (
    link,
    load_table,
    redirect_for_new_filter,
    render,
    report_decision,
)

router = APIRouter()

_HISTORY_LENGTH = 50


@router.get("/golden")
def list_records(request: Request, workspace: Caller, query: Query) -> Response:
    if redirect := redirect_for_new_filter(request, query):
        return redirect
    counts = {
        one["name"]: workspace.golden_records(one["name"], limit=0).total
        for one in workspace.types()
    }
    marked = {name: workspace.unpublished_merges(name) for name in counts}
    default_type = max(counts, key=lambda name: (marked[name] > 0, counts[name] > 0))
    type = workspace.entity_type(query.text("type") or default_type)

    def search(words: str, **options: Any) -> dict[str, Any]:
        found = workspace.search(words, golden=type.name, **options)
        return {**found, "items": [workspace.golden_record(hit["id"]) for hit in found["items"]]}

    table = load_table(query, partial(workspace.golden_records, type.name), search)
    unpublished = marked[type.name]
    return render(
        request, "golden.html", type=type, counts=counts, table=table, unpublished=unpublished
    )


@router.get("/golden/merge")
def preview(request: Request, workspace: Caller, query: Query) -> Response:
    chosen = query.texts("record")
    current_ids = {workspace.golden_record(id)["entity_id"] for id in chosen}
    if len(chosen) > 1 and len(current_ids) == 1:  # already merged, as after pressing Back
        return RedirectResponse(f"/golden/{current_ids.pop()}", 303)
    choices = _read_choices(query)
    record = workspace.preview_joined(chosen, choices)
    type = workspace.entity_type(record["entity_type"])
    back = query.local_path("back") if query.text("back") else link("/golden", type=type.name)
    return render(request, "merge.html", record=record, type=type, choices=choices, back=back)


@router.post("/golden/merge")
def merge(request: Request, workspace: Caller, form: Form) -> Response:
    outcome = workspace.join(form.texts("record"), _read_choices(form))
    path = form.local_path("back") if form.text("back") else f"/golden/{outcome['golden_ids'][0]}"
    return report_decision(request, path, outcome)


def _read_choices(values: FormValues) -> dict[str, str]:
    """For each field that the user chose a value of, the entity to take it from."""
    return {name: entity for name, entity in values.with_prefix("choice").items() if entity}


@router.post("/golden/publish")
def publish(request: Request, workspace: Caller, form: Form) -> Response:
    type_name = form.text("type")
    return report_decision(request, link("/golden", type=type_name), workspace.publish(type_name))


@router.get("/golden/{record_id}")
def show_record(request: Request, workspace: Caller, record_id: str) -> Response:
    found = workspace.golden_record(record_id)
    type = workspace.entity_type(found["entity_type"])
    history = workspace.audit(found["entity_id"], limit=_HISTORY_LENGTH)
    return render(request, "record.html", record=found, type=type, history=history)


@router.post("/golden/{record_id}/choose")
def choose(request: Request, workspace: Caller, record_id: str, form: Form) -> Response:
    outcome = workspace.choose(record_id, choices=_read_choices(form))
    return report_decision(request, f"/golden/{record_id}", outcome, "Chose that value.")


@router.post("/golden/{record_id}/split")
def split(request: Request, workspace: Caller, record_id: str, form: Form) -> Response:
    leaving = [] if form.has("all") else form.texts("entity")
    if not (leaving or form.has("all")):
        raise UsageError("Tick the sources that do not belong in this record.")
    shown = set(form.texts("shown"))
    if not leaving and shown and shown != set(workspace.golden_record(record_id)["source_ids"]):
        raise ConflictError("This record's sources have changed. Load the page again to see them.")
    outcome = workspace.split(record_id, leaving)
    summary = f"Split into {counted(outcome['count'], 'record')}."
    return report_decision(request, f"/golden/{record_id}", outcome, summary)
