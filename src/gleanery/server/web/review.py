"""Review: a job's pages, and the entities on each."""

import zlib
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response

from gleanery.core.entities.status import STATUSES as EVENT_STATUSES
from gleanery.core.errors import UsageError
from gleanery.core.records import take_page, utc_now
from gleanery.server.web.answers import decided, done, page
from gleanery.server.web.asking import Asked, Caller, Sent

router = APIRouter()

_PAGES, _ENTITIES, _JOBS = 20, 25, 50
_STATUSES = ("pending_review", "approved", "rejected", "changed")


@router.get("/review")
def review(request: Request, desk: Caller, asked: Asked) -> Response:
    shown_at = utc_now().isoformat()
    jobs = [one for one in desk.crawls(limit=_JOBS) if one["shared"]]
    chosen = asked.text("job") or (jobs[0]["id"] if jobs else "all")
    job, status = None if chosen == "all" else chosen, asked.text("status")
    if job and all(one["id"] != job for one in jobs):
        jobs += desk.crawls(job)
    if status not in (None, *_STATUSES):
        raise UsageError(f"There is no review status {status!r}.")
    pages = {one["name"]: desk.review_pages(one["name"], job=job) for one in desk.types()}
    counts = {name: _counts(listed) for name, listed in pages.items()}
    usual = max(counts, key=lambda name: (counts[name]["waiting"] > 0, counts[name]["all"] > 0))
    entity_type = desk.entity_type(asked.text("type") or usual)
    only, offset = asked.text("page"), asked.window["offset"]
    fitting = [
        one
        for one in pages[entity_type.name]
        if (not status or one[status]) and only in (None, one["page_url"])
    ]
    listed = take_page(fitting, _PAGES, 0 if only else offset)
    window = asked.window if only else {"limit": _ENTITIES}
    for one in listed:
        narrowed = {"job": job, "page": one["page_url"], "status": status, **window}
        one["entities"] = desk.entities(entity_type.name, **narrowed)
        one["key"] = f"{zlib.crc32(one['page_url'].encode()):x}"
    editing = desk.entity(named) if (named := asked.text("edit")) else None
    return page(
        request,
        "review.html",
        jobs=jobs,
        job=chosen,
        counts=counts,
        type=entity_type,
        listed=listed,
        pending=sum(one["pending_review"] for one in fitting),
        shown_at=shown_at,
        pages_at_once=_PAGES,
        event_statuses=list(EVENT_STATUSES),
        editing=editing,
        editing_type=editing and desk.entity_type(editing["entity_type"]),
    )


def _counts(pages: list[dict[str, Any]]) -> dict[str, int]:
    total = {status: sum(one[status] for one in pages) for status in _STATUSES}
    waiting = total["pending_review"] + total["changed"]
    return total | {"waiting": waiting, "all": sum(total.values()) - total["changed"]}


@router.post("/review")
def decide(request: Request, desk: Caller, sent: Sent) -> Response:
    """Acts on the ticked entities, or with `everything` on the pending ones of the view."""
    verb, job = sent.text("verb"), None if sent.text("job") == "all" else sent.text("job")
    if sent.has("everything"):
        view = (sent.text("type"), job, sent.text("page"))
        outcome = desk.approve_pending(*view, sent.moment("shown_at"))
    elif ticked := sent.every("entity"):
        decision = "reject" if verb == "reject" else "approve"
        outcome = desk.review_shown(decision, ticked, sent.under("status"))
    elif sent.has("page"):
        raise UsageError("No entity shown on those pages is waiting. Tick the entities themselves.")
    else:
        raise UsageError("Tick some pages or entities first.")
    onward = None
    if verb == "compare" and outcome["entity_types"]:
        desk.find_duplicates(outcome["entity_types"], background=True)
        onward = ("See the pairs", "/similarity")
    return decided(request, sent.place("back"), outcome, onward=onward)


@router.post("/review/{entity_id}")
def edit(request: Request, desk: Caller, entity_id: str, sent: Sent) -> Response:
    """Saves only what was changed in the dialog, so that another curator's edits stand."""
    entity, seen = desk.entity(entity_id), sent.json_object("edits")
    if sent.has("reset"):
        shown = [name for name in entity["edits"] if seen is None or name in seen]
        return decided(request, sent.place("back"), desk.edit_shown(entity_id, {}, shown, seen))
    fields = desk.entity_type(entity["entity_type"]).fields
    values = {
        name: typed.splitlines() if name in fields and fields[name].multiple else typed
        for name, typed in sent.under("field").items()
        if sent.is_changed(f"field.{name}")
    }
    return decided(request, sent.place("back"), desk.edit_shown(entity_id, values, (), seen))


@router.post("/undo")
def undo(request: Request, desk: Caller, sent: Sent) -> Response:
    outcome = desk.undo(sent.whole("decision", 1))
    return done(request, sent.place("back"), f"Undone: {outcome['summary'].partition(': ')[2]}")
