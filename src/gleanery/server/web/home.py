"""The first page: from a pasted address to a running recipe, and what needs attention."""

from collections.abc import Iterator, Mapping
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from gleanery.core.errors import UsageError
from gleanery.server.guard import Caller
from gleanery.server.web.inputs import Form, Query
from gleanery.server.web.responses import go_to, link, render

router = APIRouter()

_RECENT_RECIPES = 5


@router.get("/")
def show_home(request: Request, workspace: Caller) -> Response:
    waiting = {
        name: workspace.entities(status=name, limit=0).total for name in ("pending", "changed")
    }
    recipes = sorted(workspace.recipes(), key=lambda recipe: recipe["updated_at"], reverse=True)
    return render(
        request,
        "home.html",
        troubled=list(_find_troubled_datasets(workspace)),
        waiting=waiting,
        pairs=workspace.pairs(unvoted=True, limit=0).total,
        unpublished=workspace.unpublished_merges(),
        recipes=recipes[:_RECENT_RECIPES],
        example=request.app.state.example,
    )


def _find_troubled_datasets(workspace: Caller) -> Iterator[dict[str, Any]]:
    """The latest runs of active recipes that are incomplete, or that needed a repair."""
    for recipe in workspace.recipes():
        last_run = recipe["datasets"]["last_run"]
        if last_run and recipe["status"] == "active":
            dataset = workspace.dataset(last_run["dataset_id"])
            was_repaired = any(one["code"] == "recipe_repaired" for one in dataset["notices"])
            if was_repaired or dataset["status"] == "failed":
                yield {**dataset, "was_repaired": was_repaired}


@router.post("/new")
def analyse(request: Request, workspace: Caller, form: Form) -> Response:
    """Analyse the page within the request, so that the user need not wait for a worker."""
    url = form.required("url", "Paste the address of a page that lists things.")
    draft = workspace.analyse(url, item_selector=form.text("item_selector"))
    return go_to(request, link(f"/new/{draft.job_id}", first=form.text("first")))


@router.get("/new/{job_id}")
def show_draft(request: Request, workspace: Caller, job_id: str, query: Query) -> Response:
    """After the user picks another of a page's lists, `first` is the job that offered them."""
    first = query.text("first") or job_id
    found, original = (workspace.job_with_result(id) for id in (job_id, first))
    if not (_is_draft(found) and _is_draft(original)):
        return RedirectResponse(f"/jobs/{job_id}", 303)
    return render(request, "draft.html", job=found, draft=found["result"], first=original)


@router.post("/new/{job_id}")
def save_and_run(request: Request, workspace: Caller, job_id: str, form: Form) -> Response:
    if not (fields := form.texts("keep")):
        raise UsageError("Keep at least one column.")
    if not _is_draft(job := workspace.job_with_result(job_id)):
        raise UsageError("That job has found no list to keep. Paste the page's address again.")
    detected = {field["name"]: field["type"] for field in job["result"]["fields"]}
    limit, unit = form.integer("limit", 1), form.text("unit")
    cron, timezone = form.schedule
    name = form.required("name", "Give the dataset a name.")
    if any(recipe["name"] == name for recipe in workspace.recipes()):
        raise UsageError(f"You have a dataset named {name!r} already. Choose another name.")
    recipe = workspace.adopt(
        job_id,
        name=name,
        fields=fields,
        renames={old: new for old, new in form.with_prefix("name").items() if old in fields},
        types={
            old: type for old, type in form.with_prefix("type").items() if type != detected.get(old)
        },
        pages=limit if unit == "pages" else None,
        items=limit if unit != "pages" else None,
        details=form.has("details"),
    )
    try:
        if cron:
            workspace.schedule(recipe["id"], cron, timezone=timezone)
    except UsageError:
        workspace.delete_recipe(recipe["id"])  # so that the form can be corrected and sent again
        raise
    run = workspace.run(recipe["id"], background=True)
    return go_to(request, f"/jobs/{run.job_id}/dataset")


def _is_draft(job: Mapping[str, Any]) -> bool:
    return bool(job["kind"] == "analyse" and job["complete"])
