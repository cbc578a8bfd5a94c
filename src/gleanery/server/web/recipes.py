"""A recipe's runs, its changes, and its settings."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response

from gleanery.core.errors import NotFoundError
from gleanery.core.records import take_page
from gleanery.core.text import counted
from gleanery.server.web.answers import done, page
from gleanery.server.web.asking import Asked, Caller, Sent, Values
from gleanery.workspace.web_queries import WebWorkspace

router = APIRouter()

_RUNS_IN_CHART = 30


def schedule_in(sent: Values) -> tuple[str | None, str]:
    cron = sent.text("schedule")
    if cron == "custom":
        cron = sent.needed("cron", "Write the times as a cron expression, such as 0 9 * * 1-5.")
    return cron, sent.text("timezone") or "UTC"


def about(desk: WebWorkspace, dataset_id: str) -> dict[str, Any]:
    """What every tab of a dataset shows."""
    named = desk.dataset(dataset_id)
    recipe_id = named["recipe_id"]
    # The job before all that is shown: once it has ended, the page is not fetched again.
    job = desk.run_under_way(recipe_id) if recipe_id else None
    runs = desk.datasets(recipe_id) if recipe_id else []
    return {
        "dataset": desk.dataset(named["id"]),
        "recipe": desk.recipe(recipe_id) if recipe_id else None,
        "runs": runs,
        "charted": runs[:_RUNS_IN_CHART][::-1],
        "job": job,
    }


def _of_recipe(desk: WebWorkspace, dataset_id: str) -> dict[str, Any]:
    facts = about(desk, dataset_id)
    if facts["recipe"] is None:
        raise NotFoundError("The reading list has no runs or settings here. It is under Collect.")
    return facts


@router.get("/datasets/{dataset_id}/runs")
def runs(request: Request, desk: Caller, dataset_id: str, asked: Asked) -> Response:
    facts = _of_recipe(desk, dataset_id)
    return page(request, "runs.html", **facts, listed=take_page(facts["runs"], **asked.window))


@router.get("/datasets/{dataset_id}/changes")
def changes(request: Request, desk: Caller, dataset_id: str, asked: Asked) -> Response:
    facts = _of_recipe(desk, dataset_id)
    after = facts["dataset"]["id"]
    earlier = [run for run in facts["runs"] if run["id"] < after]
    usual = next((run["id"] for run in earlier if run["status"] == "complete"), None)
    found, listed = None, None
    if before := asked.text("before") or usual or next((run["id"] for run in earlier), None):
        with desk.stream_changes(facts["recipe"]["id"], before=before, after=after) as changes:
            found = changes.summary | changes.counts
            listed = changes.window(**asked.window).each(lambda entry: _line(*entry))
    return page(request, "changes.html", **facts, earlier=earlier, changes=found, listed=listed)


def _line(kind: str, entry: dict[str, Any]) -> tuple[str, Any, Any]:
    return (kind, entry["row"], entry["fields"]) if kind == "changed" else (kind, entry, [])


@router.get("/datasets/{dataset_id}/settings")
def settings(request: Request, desk: Caller, dataset_id: str) -> Response:
    return page(request, "settings.html", **_of_recipe(desk, dataset_id))


@router.post("/recipes/{recipe_id}/settings")
def save_settings(request: Request, desk: Caller, recipe_id: str, sent: Sent) -> Response:
    """Saves only what was changed in the form, which may be older than the recipe's settings."""
    cron, timezone = schedule_in(sent)
    keep = sent.whole("keep", 1) or "all"
    stored = desk.recipe(recipe_id)["schedule"]
    is_changed = (cron or "") != (sent.text("was.cron") or "") or not sent.has("was.cron")
    is_changed |= bool(cron) and sent.is_changed("timezone")
    # The form shows a schedule that is switched off as none.
    if is_changed and (cron or (stored and stored["enabled"])):
        desk.schedule(recipe_id, cron or "none", timezone=timezone if cron else None)
    desk.update_recipe(
        recipe_id,
        status=sent.text("status") if sent.is_changed("status") else None,
        append=sent.has("append") if sent.is_changed("append") else None,
        keep=keep if sent.is_changed("keep") else None,
    )
    return done(request, f"/datasets/{recipe_id}/settings", "Saved.")


@router.post("/recipes/{recipe_id}/run")
def run(request: Request, desk: Caller, recipe_id: str, sent: Sent) -> Response:
    started = desk.run(recipe_id, relearn=sent.has("relearn"), background=True)
    return done(request, f"/jobs/{started.job_id}/dataset")


@router.post("/recipes/{recipe_id}/delete")
def delete(request: Request, desk: Caller, recipe_id: str) -> Response:
    name = desk.recipe(recipe_id)["name"]
    count = desk.delete_recipe(recipe_id)
    return done(request, "/datasets", f"Deleted {name!r} and its {counted(count, 'run')}.")
