"""Sources and recipes."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse

from gleanery.core.options import with_option_fields
from gleanery.core.records import take_page
from gleanery.core.schemas import Schema
from gleanery.core.verb_options import ChangeOptions
from gleanery.datasets.schemas import ChangeReport
from gleanery.scrape.options import RunOptions, ScrapeOptions
from gleanery.scrape.schemas import RecipeInfo, RecipeStatus, SourceWithSample
from gleanery.server.api.dependencies import Body, Count, Options, Window, in_query
from gleanery.server.api.responses import (
    FILE_ROUTE,
    JobStarted,
    Paged,
    download,
    job_started,
    long_json,
)
from gleanery.server.guard import Caller
from gleanery.store.site_logins import LoginInfo

router = APIRouter(tags=["Recipes"])


@with_option_fields(ScrapeOptions)
class ScrapeBody(Body):
    """The flags of `gleanery scrape`."""

    url: str | list[str]


@with_option_fields(RunOptions)
class RunBody(Body):
    """The flags of `gleanery run`."""


@with_option_fields(
    ScrapeOptions, only=("item_selector", "next_selector", "engine", "headers", "cookies", "delay")
)
class AnalyseBody(Body):
    url: str


@with_option_fields(ScrapeOptions, only=("name", "fields", "types", "pages", "items", "details"))
class SaveAnalysisBody(Body):
    """Fields go by the names that the analysis gave them."""

    job_id: str
    renames: dict[str, str] | None = None


class RecipeTextBody(Body):
    toml: str


class ScheduleBody(Body):
    cron: str | None = None
    timezone: str | None = None
    enabled: bool | None = None


class UpdateRecipeBody(Body):
    """A `schedule` or `webhook` of null removes it."""

    status: RecipeStatus | None = None
    append: bool | None = None
    keep: Count | Literal["all"] | None = None
    schedule: ScheduleBody | None = None
    webhook: str | None = None


class DeletedRecipe(Schema):
    datasets: int


class ForgottenLogin(Schema):
    forgotten: int


@router.get("/logins")
def list_logins(workspace: Caller, window: Window) -> Paged[LoginInfo]:
    """The sites whose cookies are kept for your scrapes, from a sign-in in a window."""
    return window.reply(workspace.logins())


@router.delete("/logins")
def forget_login(workspace: Caller, url: str) -> ForgottenLogin:
    return {"forgotten": workspace.forget_login(url)}


@router.get("/sources")
def list_sources(workspace: Caller, window: Window) -> Paged[SourceWithSample]:
    """The Sources that you have fetched."""
    page = take_page(workspace.sources(), window.limit, window.offset)
    return window.reply(page.each(lambda source: workspace.source(source["id"])))


@router.post("/sources", status_code=202)
def analyse_listing(workspace: Caller, body: AnalyseBody) -> JobStarted:
    """Find a listing's fields and paging. The job's `result` shows them, with the first rows."""
    return job_started(workspace.analyse(**body.arguments(), background=True))


@router.get("/sources/{source_id}")
def get_source(workspace: Caller, source_id: str) -> SourceWithSample:
    return workspace.source(source_id)


@router.get("/recipes")
def list_recipes(workspace: Caller, window: Window) -> Paged[RecipeInfo]:
    return window.reply(workspace.recipes())


@router.post("/recipes", status_code=202)
def scrape(workspace: Caller, body: ScrapeBody) -> JobStarted:
    """Learn a listing and run it. The job's `result` has the `recipe_id` and the `dataset_id`."""
    return job_started(workspace.scrape(**body.arguments(), background=True))


@router.post("/recipes/from-analysis", status_code=201)
def save_analysis(workspace: Caller, body: SaveAnalysisBody) -> RecipeInfo:
    """Make a recipe of a job from POST /api/sources, without running it."""
    return workspace.adopt(body.job_id, **body.arguments("job_id"))


@router.post("/recipes/import")
def import_recipe(workspace: Caller, body: RecipeTextBody) -> RecipeInfo:
    """Make or update the recipe that the text of a recipe file describes."""
    return workspace.import_recipe_text(body.toml)


@router.get("/recipes/{recipe_id}")
def get_recipe(workspace: Caller, recipe_id: str) -> RecipeInfo:
    return workspace.recipe(recipe_id)


@router.patch("/recipes/{recipe_id}")
def update_recipe(workspace: Caller, recipe_id: str, body: UpdateRecipeBody) -> RecipeInfo:
    sent = body.model_fields_set
    schedule = body.schedule.arguments() if body.schedule else {}
    if "schedule" in sent and body.schedule is None:
        schedule["cron"] = "none"
    if "webhook" in sent:
        schedule["webhook"] = body.webhook or "none"
    workspace.schedule(recipe_id, **schedule)
    return workspace.update_recipe(recipe_id, **body.arguments("schedule", "webhook"))


@router.delete("/recipes/{recipe_id}")
def delete_recipe(workspace: Caller, recipe_id: str) -> DeletedRecipe:
    """Delete a recipe with its datasets and jobs."""
    return {"datasets": workspace.delete_recipe(recipe_id)}


@router.post("/recipes/{recipe_id}/run", status_code=202)
def run_recipe(workspace: Caller, recipe_id: str, body: RunBody | None = None) -> JobStarted:
    return job_started(workspace.run(recipe_id, **(body or RunBody()).arguments(), background=True))


@router.get("/recipes/{recipe_id}/changes", response_model=ChangeReport)
def get_changes(
    workspace: Caller, recipe_id: str, options: Annotated[Options, in_query(ChangeOptions)]
) -> FileResponse:
    """What differs between two datasets: by default the active one and the one before it."""

    def write(path: Path) -> None:
        with (
            workspace.stream_changes(recipe_id, **options) as changes,
            path.open("w", encoding="utf-8") as file,
        ):
            changes.write_json(file)

    return long_json(write)


@router.get("/recipes/{recipe_id}/export", **FILE_ROUTE)
def export_recipe(workspace: Caller, recipe_id: str) -> FileResponse:
    def write(path: Path) -> list[str]:
        workspace.export_recipe(recipe_id, path)
        return []

    return download(workspace.recipe(recipe_id)["name"], "toml", write)
