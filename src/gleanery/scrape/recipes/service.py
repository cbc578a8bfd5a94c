"""The workspace's operations on stored recipes: their settings, files, sources and runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.notices import describe_notices
from gleanery.core.options import Names
from gleanery.core.paths import expand_path
from gleanery.core.urls import is_web
from gleanery.datasets import catalog
from gleanery.datasets.changes import DatasetChanges, find_runs_to_compare, warn_of_later_runs
from gleanery.datasets.pairing import scratch_database
from gleanery.datasets.schemas import ChangeReport, DatasetInfo
from gleanery.files.exporters.formats import write_atomically
from gleanery.jobs.store import JobInfo
from gleanery.scrape.recipe_files import exporter, importer
from gleanery.scrape.recipe_files.schema import ParsedFile, parse_uploaded_recipe, read_recipe
from gleanery.scrape.recipes import lifecycle, schedules, sources, store, webhooks
from gleanery.scrape.request import checked_switch, names_in
from gleanery.scrape.schemas import RecipeInfo, SourceInfo, SourceWithSample


def list_recipes(context: WorkspaceContext) -> list[RecipeInfo]:
    with context.database.read() as connection:
        return store.list_recipes(connection, context.user)


def get_recipe(context: WorkspaceContext, recipe: str) -> RecipeInfo:
    """A recipe by its name or its id."""
    with context.database.read() as connection:
        return store.find_recipe(connection, context.user, recipe)


def update_recipe(
    context: WorkspaceContext,
    recipe: str,
    *,
    status: str | None = None,
    append: bool | None = None,
    keep: int | str | None = None,
) -> RecipeInfo:
    """Set a recipe's status, whether its runs append, or how many datasets (or "all") stay."""
    with context.database.write() as connection:
        lifecycle.update_recipe(connection, context.user, recipe, status, append, keep)
    if keep is not None:
        context.database.reclaim_space()
    return get_recipe(context, recipe)


def delete_recipe(context: WorkspaceContext, recipe: str) -> int:
    """Delete a recipe and its datasets, and return how many datasets those were."""
    with context.database.write() as connection:
        count = lifecycle.delete_recipe(connection, context.user, recipe)
    context.database.reclaim_space()
    return count


def schedule(
    context: WorkspaceContext,
    recipe: str,
    cron: str | None = None,
    *,
    timezone: str | None = None,
    enabled: bool | None = None,
    webhook: str | None = None,
) -> RecipeInfo:
    """Have workers run a recipe at set times. "none" removes a `cron` or a `webhook`."""
    checked_switch("enabled", enabled)
    with context.database.write() as connection:
        if (cron, timezone, enabled) != (None, None, None):
            schedules.set_schedule(connection, context.user, recipe, cron, timezone, enabled)
        if webhook is not None:
            target = None if webhook == "none" else context.parse_url(str(webhook))
            webhooks.set_webhook(connection, context.user, recipe, target)
        found = store.find_recipe(connection, context.user, recipe)
        is_switched_on = cron not in (None, "none") or enabled
        if is_switched_on and not (context.is_local or is_web(found["base_url"])):
            raise UsageError("That recipe reads a file, which only the command line may do.")
        return found


def start_due_runs(context: WorkspaceContext) -> None:
    """Queue a run of every user's recipes whose time has come. A worker calls this regularly."""
    with context.database.read() as connection:
        due = schedules.find_due_recipes(connection)
    for recipe_id in due:
        with context.database.write() as connection:
            schedules.start_if_due(connection, recipe_id)


def find_unfinished_run(context: WorkspaceContext, recipe_id: str) -> JobInfo | None:
    """The recipe's newest job that has not ended."""
    with context.database.read() as connection:
        job_id = lifecycle.find_unfinished_run(connection, recipe_id)
    return context.launcher.describe(job_id) if job_id else None


def export_recipe(context: WorkspaceContext, recipe: str, output: str | Path | None = None) -> str:
    """The recipe as TOML, which is also written to `output`. It holds no headers or cookies."""
    with context.database.read() as connection:
        text = exporter.export_recipe(connection, context.user, recipe)
    if output is not None:
        write_atomically(
            context.database.output_path(output), lambda path: path.write_bytes(text.encode())
        )
    return text


def import_recipe(
    context: WorkspaceContext, path: str | Path, *, name: str | None = None
) -> RecipeInfo:
    """Make the recipe that a TOML file describes, or bring the one of its name up to date."""
    return _store_file(context, read_recipe(expand_path(path)), name)


def import_recipe_text(context: WorkspaceContext, text: str) -> RecipeInfo:
    """As `import_recipe`, for the text of a file that a server was sent."""
    return _store_file(context, parse_uploaded_recipe(text), None)


def list_sources(context: WorkspaceContext) -> list[SourceInfo]:
    with context.database.read() as connection:
        return sources.list_sources(connection, context.user)


def get_source(context: WorkspaceContext, source: str) -> SourceWithSample:
    """A Source by id, by URL or by the name of a recipe that uses it, with its sample."""
    with context.database.read() as connection:
        return sources.find_source(connection, context.user, source)


def list_datasets(context: WorkspaceContext, recipe: str | None = None) -> list[DatasetInfo]:
    """All datasets, or those of one recipe, newest first."""
    recipe_id = None if recipe is None else get_recipe(context, recipe)["id"]
    with context.database.read() as connection:
        return catalog.list_datasets(connection, context.user, recipe_id)


def get_changes(
    context: WorkspaceContext,
    recipe: str,
    *,
    before: str | None = None,
    after: str | None = None,
    key: Names = None,
) -> ChangeReport:
    """The rows `added`, `changed` and `removed` between two datasets, given by id.

    By default those are the recipe's active dataset and the complete one before it.
    """
    with stream_changes(context, recipe, before=before, after=after, key=key) as changes:
        return changes.as_json()


@contextmanager
def stream_changes(
    context: WorkspaceContext,
    recipe: str,
    *,
    before: str | None = None,
    after: str | None = None,
    key: Names = None,
) -> Iterator[DatasetChanges]:
    """As `changes`, for more of them than fit in memory. Read them within the `with` block."""
    with scratch_database() as scratch:
        changes = DatasetChanges(scratch)
        with context.database.read(snapshot=True) as connection:
            found = store.find_recipe(connection, context.user, recipe)
            earlier, later = find_runs_to_compare(connection, context.user, found, before, after)
            changes.find(connection, earlier, later, tuple(names_in(key)))
        changes.summary["warnings"][:0] = warn_of_later_runs(found, later)
        yield changes


def _store_file(context: WorkspaceContext, parsed: ParsedFile, name: str | None) -> RecipeInfo:
    with context.database.write() as connection:
        recipe_id, notices = importer.import_recipe(
            connection, context.user, parsed, context.settings, name
        )
    recipe = get_recipe(context, recipe_id)
    return {**recipe, "warnings": notices, "notices": describe_notices(notices)}
