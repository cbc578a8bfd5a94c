"""The workspace's operations on stored recipes: their settings, files, sources and runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.limits import check_count
from gleanery.core.notices import describe_notices
from gleanery.core.options import Names
from gleanery.core.paths import expand_path
from gleanery.core.records import utc_now
from gleanery.core.urls import is_web
from gleanery.datasets import catalog
from gleanery.datasets.changes import DatasetChanges, find_runs_to_compare, warn_of_later_runs
from gleanery.datasets.history import delete_datasets
from gleanery.datasets.pairing import scratch_database
from gleanery.datasets.schemas import ChangeReport, DatasetInfo
from gleanery.files.exporters.formats import write_atomically
from gleanery.jobs.store import UNFINISHED, JobInfo, JobTakenError, refuse_if_running
from gleanery.scrape.recipes import schedules, sources, store
from gleanery.scrape.recipes.file_format import parse_uploaded_recipe, read_recipe, write_recipe
from gleanery.scrape.recipes.file_import import import_file
from gleanery.scrape.recipes.store import Retention
from gleanery.scrape.request import checked_switch, names_in
from gleanery.scrape.schemas import RecipeInfo, RecipeStatus, SourceInfo, SourceWithSample
from gleanery.store.schema import datasets, jobs, recipes


def list_recipes(context: WorkspaceContext) -> list[RecipeInfo]:
    with context.database.read() as connection:
        rows = connection.execute(store.select_own(context.user).order_by(recipes.c.name)).all()
        return [store.describe_recipe(connection, row) for row in rows]


def get_recipe(context: WorkspaceContext, recipe: str) -> RecipeInfo:
    """A recipe by its name or its id."""
    with context.database.read() as connection:
        return store.describe_recipe(connection, store.get_row(connection, context.user, recipe))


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
        row, statuses = store.get_row(connection, context.user, recipe), get_args(RecipeStatus)
        if status not in (None, *statuses):
            raise UsageError(f"A recipe cannot be {status!r}. Use {', '.join(statuses)}.")
        retention = Retention(**row.retention or {})
        if isinstance(keep, str) and keep != "all":
            raise UsageError("keep must be a whole number, 1 or more, or 'all'.")
        if keep is not None:
            retention.keep = None if isinstance(keep, str) else check_count("keep", keep)
        if checked_switch("append", append) is not None:
            retention.append = bool(append)
        changes = {"status": status or row.status, "retention": retention.model_dump()}
        store.set_columns(connection, row.id, **changes, updated_at=utc_now())
        store.prune_datasets(connection, row.id)
    if keep is not None:
        context.database.reclaim_space()
    return get_recipe(context, recipe)


def delete_recipe(context: WorkspaceContext, recipe: str) -> int:
    """Delete a recipe and its datasets, and return how many datasets those were."""
    with context.database.write() as connection:
        row = store.get_row(connection, context.user, recipe)
        own_jobs = store.is_job_of(row.id)
        unfinished = jobs.select().where(own_jobs, jobs.c.status.in_(UNFINISHED))
        for job in connection.execute(unfinished.with_for_update()).all():
            try:
                refuse_if_running(connection, job)
            except JobTakenError as error:
                message = f"{row.name!r} cannot be deleted while it runs. {error}"
                raise JobTakenError(message) from error
        connection.execute(jobs.delete().where(own_jobs))  # they hold its cookies
        own_datasets = sa.select(datasets.c.id).where(datasets.c.recipe_id == row.id)
        ids = connection.scalars(own_datasets).all()
        delete_datasets(connection, row.id, ids)
        connection.execute(recipes.delete().where(recipes.c.id == row.id))
    context.database.reclaim_space()
    return len(ids)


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
        row = store.get_row(connection, context.user, recipe)
        if (cron, timezone, enabled) != (None, None, None):
            schedules.set_schedule(connection, row, cron, timezone, enabled)
        if webhook == "none":
            store.set_columns(connection, row.id, webhook=None)
        elif webhook is not None:
            url, access = context.parse_url(str(webhook))
            store.set_columns(connection, row.id, webhook={"url": url, "access": asdict(access)})
        is_switched_on = cron not in (None, "none") or enabled
        if is_switched_on and not (context.is_local or is_web(row.base_url)):
            raise UsageError("That recipe reads a file, which only the command line may do.")
    return get_recipe(context, recipe)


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
        job_id = connection.scalar(store.select_unfinished_runs(recipe_id))
    return context.launcher.describe(job_id) if job_id else None


def export_recipe(context: WorkspaceContext, recipe: str, output: str | Path | None = None) -> str:
    """The recipe as TOML, which is also written to `output`. It holds no headers or cookies."""
    with context.database.read() as connection:
        row = store.get_row(connection, context.user, recipe)
        text = write_recipe(row, sources.get_pinned_version(connection, row))
    if output is not None:
        write_atomically(
            context.database.output_path(output), lambda path: path.write_bytes(text.encode())
        )
    return text


def import_recipe(
    context: WorkspaceContext, path: str | Path, *, name: str | None = None
) -> RecipeInfo:
    """Make the recipe that a TOML file describes, or bring the one of its name up to date."""
    return import_file(context, read_recipe(expand_path(path)), name)


def import_recipe_text(context: WorkspaceContext, text: str) -> RecipeInfo:
    """As `import_recipe`, for the text of a file that a server was sent."""
    return import_file(context, parse_uploaded_recipe(text), None)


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
            row = store.get_row(connection, context.user, recipe)
            found = store.describe_recipe(connection, row)
            earlier, later = find_runs_to_compare(connection, context.user, found, before, after)
            changes.find(connection, earlier, later, tuple(names_in(key)))
        warnings = warn_of_later_runs(found, later) + changes.summary["warnings"]
        changes.summary |= {"warnings": warnings, "notices": describe_notices(warnings)}
        yield changes
