"""Deciding on pairs that may be duplicates, one at a time."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response

from gleanery.core.errors import UsageError
from gleanery.core.records import utc_now
from gleanery.server.guard import Caller
from gleanery.server.web.inputs import Form, Query
from gleanery.server.web.responses import go_to, render, report_decision

router = APIRouter()

_PAIRS_LOADED_AHEAD = 30
_DEFAULT_MIN_PERCENT = 85
_CRAWLS_IN_MENU = 50


@router.get("/similarity")
def show_pairs(request: Request, workspace: Caller, query: Query) -> Response:
    shown_at = utc_now().isoformat()
    running = [job for job in workspace.latest_jobs("similarity") if not job["complete"]]
    least, most = sorted((query.percent("least", _DEFAULT_MIN_PERCENT), query.percent("most", 100)))
    scores = (least / 100, most / 100 if most < 100 else None)
    type, job, decision = query.text("type"), query.text("job"), query.text("decision")
    types = {one["name"]: workspace.entity_type(one["name"]) for one in workspace.types()}
    if decision:
        listed = workspace.pairs(type, job=job, decision=decision, **query.paging)
    else:
        listed = workspace.pairs_from(query.text("pair"), type, job, scores, _PAIRS_LOADED_AHEAD)
    counts = {name: workspace.pairs_from(None, name, job, scores, 0).total for name in types}
    waiting = counts[workspace.entity_type(type).name] if type else sum(counts.values())
    return render(
        request,
        "similarity.html",
        listed=listed,
        types=types,
        counts=counts,
        waiting=waiting,
        others=workspace.pairs_from(None, type, job, (0, None), 0).total - waiting,
        least=least,
        most=most,
        crawls=workspace.crawls(limit=_CRAWLS_IN_MENU),
        running=running,
        approved=workspace.entities(status="approved", limit=0).total,
        shown_at=shown_at,
        quorum=workspace.votes_needed(),
    )


@router.post("/similarity")
def find_duplicates(request: Request, workspace: Caller, form: Form) -> Response:
    workspace.find_duplicates(background=True)
    return go_to(request, form.local_path("back"))


@router.post("/similarity/all")
def merge_all(request: Request, workspace: Caller, form: Form) -> Response:
    score = form.percent("least", _DEFAULT_MIN_PERCENT) / 100
    outcome = workspace.merge_pending(
        score, form.text("type"), form.text("job"), form.time("shown_at")
    )
    return report_decision(request, form.local_path("back"), outcome)


@router.post("/similarity/{link_id}")
def decide(request: Request, workspace: Caller, link_id: str, form: Form) -> Response:
    """Decide on one pair. Unlike on the command line, a merge is published at once."""
    outcome: Mapping[str, Any]
    match form.text("verb"):
        case "merge":
            outcome = workspace.merge(link_id, commit=True)
        case "dismiss":
            outcome = workspace.dismiss(link_id)
        case "reopen":
            outcome = workspace.reopen_pairs(link_id)
        case _:
            raise UsageError("Merge, dismiss or reopen the pair.")
    return report_decision(request, form.local_path("back"), outcome)
