"""Review: a job's pages, and the entities on each."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import APIRouter, Request, Response

from gleanery.core.entities.status import STATUSES as EVENT_STATUSES
from gleanery.core.errors import UsageError
from gleanery.core.records import take_page, utc_now
from gleanery.crawl.schemas import CrawlInfo
from gleanery.server.guard import Caller
from gleanery.server.web.inputs import Form, Query
from gleanery.server.web.responses import go_to, render, report_decision

router = APIRouter()

Pages = Sequence[Mapping[str, Any]]

_PAGES_SHOWN = 20
_ENTITIES_SHOWN_PER_PAGE = 25
_JOBS_IN_MENU = 50
_STATUSES = ("pending_review", "approved", "rejected", "changed")


@router.get("/review")
def show_review(request: Request, workspace: Caller, query: Query) -> Response:
    shown_at = utc_now().isoformat()
    jobs, job = _choose_job(workspace, query.text("job"))
    if (status := query.text("status")) not in (None, *_STATUSES):
        raise UsageError(f"There is no review status {status!r}.")
    pages = {one["name"]: workspace.review_pages(one["name"], job=job) for one in workspace.types()}
    counts = {name: _count_by_status(pages[name]) for name in pages}
    # By default, the first type that has entities waiting, or else that has any.
    default = max(counts, key=lambda name: (counts[name]["waiting"] > 0, counts[name]["all"] > 0))
    entity_type = workspace.entity_type(query.text("type") or default)
    matching = _filter_pages(pages[entity_type.name], status, query.text("page"))
    editing = workspace.entity(entity_id) if (entity_id := query.text("edit")) else None
    return render(
        request,
        "review.html",
        jobs=jobs,
        job=job or "all",
        counts=counts,
        type=entity_type,
        listed=_load_entities(workspace, matching, entity_type.name, job, query),
        pending=sum(page["pending_review"] for page in matching),
        shown_at=shown_at,
        pages_at_once=_PAGES_SHOWN,
        event_statuses=list(EVENT_STATUSES),
        editing=editing,
        editing_type=editing and workspace.entity_type(editing["entity_type"]),
    )


def _choose_job(workspace: Caller, wanted: str | None) -> tuple[list[CrawlInfo], str | None]:
    """The jobs for the menu, and the one to show: by default the newest, and None for all."""
    jobs = [crawl for crawl in workspace.crawls(limit=_JOBS_IN_MENU) if crawl["shared"]]
    if wanted is None:
        return jobs, jobs[0]["id"] if jobs else None
    if wanted == "all":
        return jobs, None
    if all(job["id"] != wanted for job in jobs):
        jobs += workspace.crawls(wanted)
    return jobs, wanted


def _count_by_status(pages: Pages) -> dict[str, int]:
    """`changed` entities are also among the approved, so `all` leaves them out."""
    counts = {status: sum(page[status] for page in pages) for status in _STATUSES}
    waiting = counts["pending_review"] + counts["changed"]
    return counts | {"waiting": waiting, "all": sum(counts.values()) - counts["changed"]}


def _filter_pages(pages: Pages, status: str | None, url: str | None) -> Pages:
    return [one for one in pages if (not status or one[status]) and url in (None, one["page_url"])]


def _load_entities(
    workspace: Caller, pages: Pages, type_name: str, job: str | None, query: Query
) -> Pages:
    """The pages to show, with their entities. If one page is asked for, its entities are paged."""
    offset = query.paging["offset"]
    paging: dict[str, Any] = {"limit": _ENTITIES_SHOWN_PER_PAGE}
    if query.text("page"):
        offset, paging = 0, query.paging

    def with_entities(page: Mapping[str, Any]) -> dict[str, Any]:
        url = page["page_url"]
        filters: dict[str, Any] = {"job": job, "page": url, "status": query.text("status")}
        key = f"{zlib.crc32(url.encode()):x}"  # names the page in the address while it is expanded
        return {**page, "key": key, "entities": workspace.entities(type_name, **filters, **paging)}

    return take_page(pages, _PAGES_SHOWN, offset).each(with_entities)


@router.post("/review")
def decide(request: Request, workspace: Caller, form: Form) -> Response:
    """Decide on the ticked entities, or with `everything` approve the view's pending ones."""
    verb = form.text("verb")
    job = None if form.text("job") == "all" else form.text("job")
    outcome: Mapping[str, Any]
    if form.has("everything"):
        view = (form.text("type"), job, form.text("page"))
        outcome = workspace.approve_pending(*view, form.time("shown_at"))
    elif ticked := form.texts("entity"):
        decision = "reject" if verb == "reject" else "approve"
        outcome = workspace.review_shown(decision, ticked, form.with_prefix("status"))
    elif form.has("page"):
        raise UsageError("No entity shown on those pages is waiting. Tick the entities themselves.")
    else:
        raise UsageError("Tick some pages or entities first.")
    next_link = None
    if verb == "compare" and outcome["entity_types"]:
        workspace.find_duplicates(outcome["entity_types"], background=True)
        next_link = ("See the pairs", "/similarity")
    back, action_id = form.local_path("back"), outcome["action_id"]
    return go_to(request, back, outcome["summary"], undo=action_id, next_link=next_link)


@router.post("/review/{entity_id}")
def edit(request: Request, workspace: Caller, entity_id: str, form: Form) -> Response:
    """Save only what was changed in the dialog, so that another curator's edits stand."""
    entity, seen = workspace.entity(entity_id), form.json_object("edits")
    if form.has("reset"):
        shown = [name for name in entity["edits"] if seen is None or name in seen]
        outcome = workspace.edit_shown(entity_id, {}, shown, seen)
        return report_decision(request, form.local_path("back"), outcome)
    fields = workspace.entity_type(entity["entity_type"]).fields
    values = {
        name: typed.splitlines() if name in fields and fields[name].multiple else typed
        for name, typed in form.with_prefix("field").items()
        if form.is_changed(f"field.{name}")
    }
    outcome = workspace.edit_shown(entity_id, values, (), seen)
    return report_decision(request, form.local_path("back"), outcome)


@router.post("/undo")
def undo(request: Request, workspace: Caller, form: Form) -> Response:
    outcome = workspace.undo(form.integer("decision", 1))
    undone = outcome["summary"].partition(": ")[2]  # without "Undid action 12"
    return go_to(request, form.local_path("back"), f"Undone: {undone}")
