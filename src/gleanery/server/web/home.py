"""The first page: from a pasted address to a running recipe, and what needs attention."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from gleanery.core.errors import UsageError
from gleanery.server.web.answers import done, link, page
from gleanery.server.web.asking import Asked, Caller, Sent
from gleanery.server.web.recipes import schedule_in

router = APIRouter()


@router.get("/")
def home(request: Request, desk: Caller) -> Response:
    waiting = {name: desk.entities(status=name, limit=0).total for name in ("pending", "changed")}
    return page(
        request,
        "home.html",
        troubled=desk.troubled_datasets(),
        waiting=waiting,
        pairs=desk.pairs(unvoted=True, limit=0).total,
        unpublished=desk.unpublished_merges(),
        recipes=sorted(desk.recipes(), key=lambda recipe: recipe["updated_at"], reverse=True)[:5],
        example=request.app.state.example,
    )


@router.post("/new")
def analyse(request: Request, desk: Caller, sent: Sent) -> Response:
    """In the request itself, so that it waits for no worker."""
    url = sent.needed("url", "Paste the address of a page that lists things.")
    draft = desk.analyse(url, item_selector=sent.text("item_selector"))
    return done(request, link(f"/new/{draft.job_id}", first=sent.text("first")))


@router.get("/new/{job_id}")
def draft(request: Request, desk: Caller, job_id: str, asked: Asked) -> Response:
    """`first` is the analysis whose other lists this one was chosen from."""
    first = asked.text("first") or job_id
    found, original = (desk.job_with_result(id) for id in (job_id, first))
    if not (_is_draft(found) and _is_draft(original)):
        return RedirectResponse(f"/jobs/{job_id}", 303)
    return page(request, "draft.html", job=found, draft=found["result"], first=original)


@router.post("/new/{job_id}")
def save_and_run(request: Request, desk: Caller, job_id: str, sent: Sent) -> Response:
    if not (fields := sent.every("keep")):
        raise UsageError("Keep at least one column.")
    if not _is_draft(job := desk.job_with_result(job_id)):
        raise UsageError("That job has found no list to keep. Paste the page's address again.")
    detected = {field["name"]: field["type"] for field in job["result"]["fields"]}
    limit, unit = sent.whole("limit", 1), sent.text("unit")
    cron, timezone = schedule_in(sent)
    name = sent.needed("name", "Give the dataset a name.")
    if any(recipe["name"] == name for recipe in desk.recipes()):
        raise UsageError(f"You have a dataset named {name!r} already. Choose another name.")
    recipe = desk.adopt(
        job_id,
        name=name,
        fields=fields,
        renames={old: new for old, new in sent.under("name").items() if old in fields},
        types={old: type for old, type in sent.under("type").items() if type != detected.get(old)},
        pages=limit if unit == "pages" else None,
        items=limit if unit != "pages" else None,
        details=sent.has("details"),
    )
    try:
        if cron:
            desk.schedule(recipe["id"], cron, timezone=timezone)
    except UsageError:
        desk.delete_recipe(recipe["id"])  # so that the form can be mended and sent again
        raise
    return done(request, f"/jobs/{desk.run(recipe['id'], background=True).job_id}/dataset")


def _is_draft(job: dict[str, Any]) -> bool:
    return bool(job["kind"] == "analyse" and job["complete"])
