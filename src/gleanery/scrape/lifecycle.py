"""What a user does to a stored recipe: run it again, pause it, limit its datasets, delete it."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, Literal, get_args

import sqlalchemy as sa

from gleanery.core.arguments import checked_count
from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.datasets import history
from gleanery.datasets.deleting import delete_datasets
from gleanery.fetch.execution import Execution
from gleanery.fetch.execution import execution as execution_of
from gleanery.fetch.options import Access, checked_access
from gleanery.jobs.leases import refuse_if_running
from gleanery.jobs.records import UNFINISHED, JobTakenError
from gleanery.scrape import sources
from gleanery.scrape.recipe import KIND, Extraction, Retention, ScrapeRequest
from gleanery.scrape.recipe_book import merged_access, recipe_row
from gleanery.scrape.request import checked_switch
from gleanery.store.schema import datasets, jobs, recipes

Status = Literal["active", "paused", "archived"]
KEEP_ALL = "all"


class NotActiveError(GleaneryError):
    """The recipe is paused or archived."""


def rerun_request(connection: sa.Connection, user_id: str, reference: str) -> ScrapeRequest:
    row = recipe_row(connection, user_id, reference)
    if row.status != "active":
        raise NotActiveError(
            f"The recipe {row.name!r} is {row.status}. `gleanery recipes resume` lets it run again."
        )
    return ScrapeRequest(
        recipe_id=row.id,
        url=row.base_url,
        base_url=row.saved_from,
        name=row.name,
        overrides=sources.get_overrides(connection, row.source_id, row.source_version),
        extraction=Extraction(**row.extraction),
        execution=Execution(**row.execution),
        access=Access(**row.access),
    )


def as_scrape(request: ScrapeRequest) -> ScrapeRequest:
    """The scrape that analyses a recipe's page afresh, under all the recipe's options."""
    overrides = request.overrides.model_copy(update={"model": None, "prompt": None})
    afresh = {"recipe_id": None, "relearn": True, "redefine": True, "overrides": overrides}
    return request.model_copy(update=afresh)


def repaced(execution: Execution, settings: Settings, **given: int | None) -> Execution:
    """The recipe's pace and patience, with those arguments that are not None."""
    stored = settings.overridden(
        delay=execution.rate_limit.delay_ms,
        concurrency=execution.rate_limit.max_concurrent,
        attempts=execution.retry.max_attempts,
        backoff=execution.retry.backoff_ms,
        timeout=execution.timeout_ms,
    )
    return execution_of(stored.overridden(**given), obey_robots=execution.obey_robots)


def renew_access(
    connection: sa.Connection,
    request: ScrapeRequest,
    headers: Mapping[str, str],
    cookies: Mapping[str, str],
    proxy: str | None,
) -> Access:
    """The recipe's access with these in place of their namesakes. The recipe keeps them."""
    before = request.access
    if request.is_file or not (headers or cookies or proxy):
        return before
    new = checked_access(request.url, headers, cookies, proxy)
    access = merged_access(before, replace(new, granted=False))
    _update(connection, str(request.recipe_id), access=asdict(access))
    return access


def update_recipe(
    connection: sa.Connection,
    user_id: str,
    reference: str,
    status: str | None,
    append: bool | None,
    keep: int | str | None,
) -> None:
    """Set what is not None. A lower `keep` takes effect at once."""
    row = recipe_row(connection, user_id, reference)
    if status not in (None, *get_args(Status)):
        raise UsageError(f"A recipe cannot be {status!r}. Use {', '.join(get_args(Status))}.")
    retention = retained(Retention(**row.retention or {}), append, keep)
    _update(connection, row.id, status=status or row.status, retention=retention.model_dump())
    if retention.keep:
        history.prune(connection, row.id, retention.keep)


def retained(before: Retention, append: bool | None, keep: int | str | None) -> Retention:
    if isinstance(keep, str) and keep != KEEP_ALL:
        raise UsageError(f"keep must be a whole number, 1 or more, or {KEEP_ALL!r}.")
    count = None if isinstance(keep, str) else checked_count("keep", keep) or before.keep
    return Retention(
        append=before.append if checked_switch("append", append) is None else bool(append),
        keep=count,
    )


def delete_recipe(connection: sa.Connection, user_id: str, reference: str) -> int:
    """Delete the recipe with its jobs and datasets, and return how many datasets those were."""
    row = recipe_row(connection, user_id, reference)
    own = of_recipe(row.id)
    unfinished = jobs.select().where(own, jobs.c.status.in_(UNFINISHED))
    for job in connection.execute(unfinished.with_for_update()).all():
        try:
            refuse_if_running(connection, job)
        except JobTakenError as error:
            raise JobTakenError(f"{row.name!r} cannot be deleted while it runs. {error}") from error
    connection.execute(jobs.delete().where(own))  # they hold its cookies
    ids = connection.scalars(sa.select(datasets.c.id).where(datasets.c.recipe_id == row.id)).all()
    delete_datasets(connection, row.id, ids)
    connection.execute(recipes.delete().where(recipes.c.id == row.id))
    return len(ids)


def unfinished_run(connection: sa.Connection, recipe_id: str) -> str | None:
    """The id of the recipe's newest job that has not ended."""
    query = sa.select(jobs.c.id).where(jobs.c.status.in_(UNFINISHED), jobs.c.kind == KIND)
    found: str | None = connection.scalar(
        query.where(of_recipe(recipe_id)).order_by(jobs.c.id.desc())
    )
    return found


def of_recipe(recipe_id: str) -> sa.ColumnElement[bool]:
    """Whether a job is the recipe's."""
    holders = (jobs.c.arguments, jobs.c.checkpoint)
    return sa.or_(*(held["recipe_id"].as_string() == recipe_id for held in holders))


def _update(connection: sa.Connection, recipe_id: str, **values: Any) -> None:
    update = recipes.update().where(recipes.c.id == recipe_id)
    connection.execute(update.values(**values, updated_at=utc_now()))
