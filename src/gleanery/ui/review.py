"""Review: a job's pages, and the entities on each."""

import zlib
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response

from gleanery.core.errors import UsageError
from gleanery.core.slices import slice_of
from gleanery.ui.answers import decided, done, page
from gleanery.ui.asking import Asked, Caller, Sent

router = APIRouter()

_PAGES, _ENTITIES, _JOBS = 20, 25, 50
_STATUSES = ("pending_review", "approved", "rejected", "changed")


@router.get("/review")
def review(request: Request, desk: Caller, asked: Asked) -> Response:
    jobs = list(desk.crawls(limit=_JOBS))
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
    listed = slice_of(fitting, _PAGES, 0 if only else offset)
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
        pages_at_once=_PAGES,
        editing=editing,
        editing_type=editing and desk.entity_type(editing["entity_type"]),
    )


def _counts(pages: list[dict[str, Any]]) -> dict[str, int]:
    total = {status: sum(one[status] for one in pages) for status in _STATUSES}
    waiting = total["pending_review"] + total["changed"]
    return total | {"waiting": waiting, "all": sum(total.values()) - total["changed"]}


@router.post("/review")
def decide(request: Request, desk: Caller, sent: Sent) -> Response:
    """A page stands for its pending entities of the type shown, and `everything` for the job's."""
    verb, job = sent.text("verb"), None if sent.text("job") == "all" else sent.text("job")
    narrowed: dict[str, Any] = {}
    if sent.has("everything"):
        narrowed = {"job": job, "status": "pending_review"}
    elif pages := sent.every("page"):
        narrowed = {"job": job, "page": pages, "type": sent.text("type")}
    elif not sent.every("entity"):
        raise UsageError("Tick some pages or entities first.")
    outcome = (desk.reject if verb == "reject" else desk.approve)(sent.every("entity"), **narrowed)
    onward = None
    if verb == "compare" and outcome["entity_types"]:
        desk.find_duplicates(outcome["entity_types"], background=True)
        onward = ("See the pairs", "/similarity")
    return decided(request, sent.place("back"), outcome, onward=onward)


@router.post("/review/{entity_id}")
def edit(request: Request, desk: Caller, entity_id: str, sent: Sent) -> Response:
    entity = desk.entity(entity_id)
    if sent.has("reset"):
        return decided(
            request, sent.place("back"), desk.edit(entity_id, reset=list(entity["edits"]))
        )
    fields = desk.entity_type(entity["entity_type"]).fields
    values = {
        name: typed.splitlines() if name in fields and fields[name].multiple else typed
        for name, typed in sent.under("field").items()
    }
    return decided(request, sent.place("back"), desk.edit(entity_id, values))


@router.post("/undo")
def undo(request: Request, desk: Caller, sent: Sent) -> Response:
    outcome = desk.undo(sent.whole("decision", 1))
    return done(request, sent.place("back"), f"Undone: {outcome['summary'].partition(': ')[2]}")
