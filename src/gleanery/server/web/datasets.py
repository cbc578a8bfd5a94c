"""The list of datasets, and the tabs of one: its rows, changes, runs and settings."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.records import take_page
from gleanery.core.text import counted, fold_key
from gleanery.server.guard import Caller
from gleanery.server.web.inputs import Form, Query
from gleanery.server.web.responses import go_to, link, load_table, redirect_for_new_filter, render

router = APIRouter()

_RUNS_IN_CHART = 30


@router.get("/datasets")
def list_datasets(request: Request, workspace: Caller) -> Response:
    collected = [dataset for dataset in workspace.datasets() if dataset["recipe_id"] is None]
    return render(request, "datasets.html", recipes=workspace.recipes(), collected=collected)


def _load_frame(workspace: Caller, reference: str) -> dict[str, Any]:
    """The values of `dataset_frame.html`, which surrounds every tab."""
    found = workspace.dataset(reference)
    recipe_id = found["recipe_id"]
    # The job is read before all that is shown: once it has ended, the page stops refreshing.
    job = workspace.run_under_way(recipe_id) if recipe_id else None
    runs = workspace.datasets(recipe_id) if recipe_id else []
    return {
        "dataset": workspace.dataset(found["id"]),
        "recipe": workspace.recipe(recipe_id) if recipe_id else None,
        "runs": runs,
        "job": job,
    }


def _load_recipe_frame(workspace: Caller, reference: str) -> dict[str, Any]:
    """The same, for a tab that only a recipe's dataset has."""
    frame = _load_frame(workspace, reference)
    if frame["recipe"] is None:
        raise NotFoundError("The reading list has no runs or settings here. It is under Collect.")
    return frame


@router.get("/datasets/{dataset_id}")
def show_rows(request: Request, workspace: Caller, dataset_id: str, query: Query) -> Response:
    if redirect := redirect_for_new_filter(request, query):
        return redirect
    frame = _load_frame(workspace, dataset_id)
    id = frame["dataset"]["id"]
    table = load_table(query, partial(workspace.items, id), partial(workspace.search, dataset=id))
    return render(request, "dataset.html", **frame, table=table, columns=workspace.columns(id))


@router.get("/datasets/{dataset_id}/runs")
def show_runs(request: Request, workspace: Caller, dataset_id: str, query: Query) -> Response:
    frame = _load_recipe_frame(workspace, dataset_id)
    listed, charted = take_page(frame["runs"], **query.paging), frame["runs"][:_RUNS_IN_CHART]
    return render(request, "runs.html", **frame, listed=listed, charted=charted[::-1])


@router.get("/datasets/{dataset_id}/changes")
def show_changes(request: Request, workspace: Caller, dataset_id: str, query: Query) -> Response:
    """By default, since the last complete run before this one, or else the last of any kind."""
    frame = _load_recipe_frame(workspace, dataset_id)
    after = frame["dataset"]["id"]
    earlier = [run for run in frame["runs"] if run["id"] < after]
    preferred = [run for run in earlier if run["status"] == "complete"] or earlier
    before = query.text("before") or (preferred[0]["id"] if preferred else None)
    summary, listed = None, None
    if before:
        with workspace.stream_changes(frame["recipe"]["id"], before=before, after=after) as changes:
            summary = changes.summary | changes.counts
            listed = changes.window(**query.paging).each(lambda entry: _change_row(*entry))
    return render(request, "changes.html", **frame, earlier=earlier, changes=summary, listed=listed)


def _change_row(kind: str, entry: dict[str, Any]) -> tuple[str, Any, Any]:
    """The kind of change, the row, and its changed fields."""
    return (kind, entry["row"], entry["fields"]) if kind == "changed" else (kind, entry, [])


@router.get("/datasets/{dataset_id}/review")
def show_mapping(request: Request, workspace: Caller, dataset_id: str, query: Query) -> Response:
    """The form that sends the rows to review, with a guess at the column of each field."""
    frame, types = _load_frame(workspace, dataset_id), workspace.types()
    chosen = workspace.entity_type(query.text("type") or types[0]["name"])
    columns = {fold_key(one["name"]): one["name"] for one in frame["dataset"]["schema"]["fields"]}
    guesses = {}
    for name, field in chosen.fields.items():
        own_names = (name, chosen.noun) if name == chosen.label else (name,)
        keys = map(fold_key, (*own_names, *field.aliases))
        guesses[name] = next((columns[key] for key in keys if key in columns), None)
    return render(request, "to_review.html", **frame, types=types, chosen=chosen, guesses=guesses)


@router.post("/datasets/{dataset_id}/review")
def send_to_review(request: Request, workspace: Caller, dataset_id: str, form: Form) -> Response:
    chosen = workspace.entity_type(form.required("type", "Choose what the rows are."))
    mapping = {name: column or None for name, column in form.with_prefix("map").items()}
    if missing := [name for name in chosen.needed if not mapping.get(name)]:
        raise UsageError(f"Choose the column that holds each {chosen.noun}'s {missing[0]}.")
    report = workspace.import_dataset(
        dataset_id, chosen.name, mapping=mapping, skip_unfit=form.has("skip_unfit")
    )
    counts = "{new:,} new, {changed:,} changed, {unchanged:,} as before, {skipped:,} left out."
    path = link("/review", job=report["job_id"], type=chosen.name)
    return go_to(request, path, f"Sent to review: {counts.format(**report)}", *report["warnings"])


@router.get("/datasets/{dataset_id}/settings")
def show_settings(request: Request, workspace: Caller, dataset_id: str) -> Response:
    return render(request, "settings.html", **_load_recipe_frame(workspace, dataset_id))


@router.post("/recipes/{recipe_id}/settings")
def save_settings(request: Request, workspace: Caller, recipe_id: str, form: Form) -> Response:
    """Save only what was changed in the form, which may be older than the recipe's settings."""
    cron, timezone = form.schedule
    keep = form.integer("keep", 1) or "all"
    stored = workspace.recipe(recipe_id)["schedule"]
    is_cron_changed = cron != form.text("was.cron") or not form.has("was.cron")
    is_changed = is_cron_changed or (cron and form.is_changed("timezone"))
    # The form shows a schedule that is switched off as none, which must not delete it.
    if is_changed and (cron or (stored and stored["enabled"])):
        workspace.schedule(recipe_id, cron or "none", timezone=timezone if cron else None)
    workspace.update_recipe(
        recipe_id,
        status=form.text("status") if form.is_changed("status") else None,
        append=form.has("append") if form.is_changed("append") else None,
        keep=keep if form.is_changed("keep") else None,
    )
    return go_to(request, f"/datasets/{recipe_id}/settings", "Saved.")


@router.post("/recipes/{recipe_id}/run")
def run_recipe(request: Request, workspace: Caller, recipe_id: str, form: Form) -> Response:
    run = workspace.run(recipe_id, relearn=form.has("relearn"), background=True)
    return go_to(request, f"/jobs/{run.job_id}/dataset")


@router.post("/recipes/{recipe_id}/delete")
def delete_recipe(request: Request, workspace: Caller, recipe_id: str) -> Response:
    name = workspace.recipe(recipe_id)["name"]
    count = workspace.delete_recipe(recipe_id)
    return go_to(request, "/datasets", f"Deleted {name!r} and its {counted(count, 'run')}.")
