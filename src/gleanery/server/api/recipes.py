"""Sources and recipes."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from gleanery.fetch.execution import Engine
from gleanery.server.api.asking import Body, Caller, Count, Credentials, Window, started
from gleanery.server.api.downloads import A_FILE, download, long_json
from gleanery.server.api.shapes import Page, Shape, Started
from gleanery.server.api.shapes.scraping import Changes, Recipe, Source

FieldType = Literal["string", "number", "date"]

router = APIRouter(tags=["Recipes"])


class Analysis(Body):
    url: str
    item_selector: str | None = None
    next_selector: str | None = None
    engine: Engine | None = None
    headers: dict[str, str] | None = None
    cookies: dict[str, str] | None = None
    delay: int | None = None


class Limited(Body):
    name: str | None = None
    fields: list[str] | None = None
    types: dict[str, FieldType] | None = None
    pages: Count | None = None
    items: Count | None = None
    details: bool = False


class Scrape(Limited, Credentials):
    """The flags of `gleanery scrape`."""

    url: str
    description: str | None = None
    since: str | None = None
    until: str | None = None
    date_field: str | None = None
    required: list[str] | None = None
    defaults: dict[str, str | float] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    key: list[str] | None = None
    keep_duplicates: bool = False
    ignore_total: bool = False
    raw: bool = False
    item_selector: str | None = None
    next_selector: str | None = None
    engine: Engine | None = None
    relearn: bool = False
    redefine: bool = False
    prompt: str | None = None
    ignore_robots: bool = False


class Adoption(Limited):
    """Fields go by the names that the analysis gave them."""

    job_id: str
    renames: dict[str, str] | None = None


class Rerun(Credentials):
    append: bool | None = None
    relearn: bool = False


class RecipeText(Body):
    toml: str


class Times(Body):
    cron: str | None = None
    timezone: str | None = None
    enabled: bool | None = None


class RecipeChange(Body):
    """A `schedule` or `webhook` of null removes it."""

    status: Literal["active", "paused", "archived"] | None = None
    append: bool | None = None
    keep: Count | Literal["all"] | None = None
    schedule: Times | None = None
    webhook: str | None = None


class Deleted(Shape):
    datasets: int


@router.get("/sources", response_model=Page[Source])
def list_sources(workspace: Caller, window: Window) -> Any:
    """The Sources that you have fetched."""
    page = window.of(workspace.sources())
    return page | {"items": page["items"].each(lambda source: workspace.source(source["id"]))}


@router.post("/sources", status_code=202, response_model=Started)
def analyse_listing(workspace: Caller, body: Analysis) -> Any:
    """Find a listing's fields and paging. The job's `result` shows them, with the first rows."""
    return started(workspace.analyse(**body.given(), background=True))


@router.get("/sources/{source_id}", response_model=Source)
def get_source(workspace: Caller, source_id: str) -> Any:
    return workspace.source(source_id)


@router.get("/recipes", response_model=Page[Recipe])
def list_recipes(workspace: Caller, window: Window) -> Any:
    return window.of(workspace.recipes())


@router.post("/recipes", status_code=202, response_model=Started)
def scrape(workspace: Caller, body: Scrape) -> Any:
    """Learn a listing and run it. The job's `result` has the `recipe_id` and the `dataset_id`."""
    return started(workspace.scrape(**body.given(), background=True))


@router.post("/recipes/from-analysis", status_code=201, response_model=Recipe)
def save_analysis(workspace: Caller, body: Adoption) -> Any:
    """Make a recipe of a job from POST /api/sources, without running it."""
    return workspace.adopt(body.job_id, **body.given("job_id"))


@router.post("/recipes/import", response_model=Recipe)
def import_recipe(workspace: Caller, body: RecipeText) -> Any:
    """Make or update the recipe that the text of a recipe file describes."""
    return workspace.import_recipe_text(body.toml)


@router.get("/recipes/{recipe_id}", response_model=Recipe)
def get_recipe(workspace: Caller, recipe_id: str) -> Any:
    return workspace.recipe(recipe_id)


@router.patch("/recipes/{recipe_id}", response_model=Recipe)
def update_recipe(workspace: Caller, recipe_id: str, body: RecipeChange) -> Any:
    times = body.schedule.given() if body.schedule else {}
    if "schedule" in body.model_fields_set and body.schedule is None:
        times["cron"] = "none"
    webhook = (body.webhook or "none") if "webhook" in body.model_fields_set else None
    workspace.schedule(recipe_id, **times, webhook=webhook)
    return workspace.update_recipe(recipe_id, **body.given("schedule", "webhook"))


@router.delete("/recipes/{recipe_id}", response_model=Deleted)
def delete_recipe(workspace: Caller, recipe_id: str) -> Any:
    """Delete a recipe with its datasets and jobs."""
    return {"datasets": workspace.delete_recipe(recipe_id)}


@router.post("/recipes/{recipe_id}/run", status_code=202, response_model=Started)
def run_recipe(workspace: Caller, recipe_id: str, body: Rerun | None = None) -> Any:
    return started(workspace.run(recipe_id, **(body or Rerun()).given(), background=True))


@router.get("/recipes/{recipe_id}/changes", response_model=Changes)
def get_changes(
    workspace: Caller,
    recipe_id: str,
    before: str | None = None,
    after: str | None = None,
    key: Annotated[list[str] | None, Query()] = None,
) -> Any:
    """What differs between two datasets: by default the active one and the one before it."""

    def write(path: Path) -> None:
        with (
            workspace.stream_changes(recipe_id, before=before, after=after, key=key) as changes,
            path.open("w", encoding="utf-8") as file,
        ):
            changes.write_json(file)

    return long_json(write)


@router.get("/recipes/{recipe_id}/export", **A_FILE)
def export_recipe(workspace: Caller, recipe_id: str) -> Any:
    def write(path: Path) -> list[str]:
        workspace.export_recipe(recipe_id, path)
        return []

    return download(workspace.recipe(recipe_id)["name"], "toml", write)
