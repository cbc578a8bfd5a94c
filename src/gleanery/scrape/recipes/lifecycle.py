"""What a user does to a stored recipe: run it again, pause it, limit its datasets, delete it."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, get_args

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.limits import check_count
from gleanery.core.notices import Notice
from gleanery.core.records import utc_now
from gleanery.core.settings import Settings
from gleanery.datasets import history
from gleanery.datasets.history import delete_datasets
from gleanery.fetch.execution import Execution
from gleanery.fetch.execution import build_execution as execution_of
from gleanery.fetch.options import Access, checked_access
from gleanery.jobs.store import UNFINISHED, JobTakenError, refuse_if_running
from gleanery.scrape.extraction import ExtractionConfig
from gleanery.scrape.recipes import sources, store
from gleanery.scrape.recipes.store import Retention
from gleanery.scrape.request import KIND, ScrapeRequest, checked_switch
from gleanery.scrape.schemas import RecipeStatus
from gleanery.store.schema import datasets, jobs, recipes

KEEP_ALL = "all"


class NotActiveError(GleaneryError):
    """The recipe is paused or archived."""


def make_rerun_request(connection: sa.Connection, user_id: str, reference: str) -> ScrapeRequest:
    row = store.get_row(connection, user_id, reference)
    if row.status != "active":
        raise NotActiveError(Notice(f"The recipe {row.name!r} is {row.status}.", "recipe_inactive"))
    return ScrapeRequest(
        recipe_id=row.id,
        url=row.base_url,
        base_url=row.saved_from,
        name=row.name,
        overrides=sources.get_pinned_version(connection, row).overrides,
        extraction=ExtractionConfig(**row.extraction),
        execution=Execution(**row.execution),
        access=Access(**row.access),
    )


def to_relearn_request(request: ScrapeRequest) -> ScrapeRequest:
    """The scrape that analyses a recipe's page afresh, under all the recipe's options."""
    overrides = request.overrides.without_model()
    afresh = {"recipe_id": None, "relearn": True, "redefine": True, "overrides": overrides}
    return request.model_copy(update=afresh)


def override_pace(execution: Execution, settings: Settings, **given: int | None) -> Execution:
    """The recipe's delay, concurrency, retries and timeout, changed where a value is given."""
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
    """Add these to the recipe's headers, cookies and proxy, for this run and later ones."""
    before = request.access
    if request.is_file or not (headers or cookies or proxy):
        return before
    new = checked_access(request.url, headers, cookies, proxy)
    access = store.merge_access(before, replace(new, granted=False))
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
    row = store.get_row(connection, user_id, reference)
    if status not in (None, *get_args(RecipeStatus)):
        raise UsageError(f"A recipe cannot be {status!r}. Use {', '.join(get_args(RecipeStatus))}.")
    retention = _change_retention(Retention(**row.retention or {}), append, keep)
    _update(connection, row.id, status=status or row.status, retention=retention.model_dump())
    if retention.keep:
        history.prune(connection, row.id, retention.keep)


def _change_retention(before: Retention, append: bool | None, keep: int | str | None) -> Retention:
    if isinstance(keep, str) and keep != KEEP_ALL:
        raise UsageError(f"keep must be a whole number, 1 or more, or {KEEP_ALL!r}.")
    count = None if isinstance(keep, str) else check_count("keep", keep) or before.keep
    append = checked_switch("append", append)
    return Retention(append=before.append if append is None else append, keep=count)


def delete_recipe(connection: sa.Connection, user_id: str, reference: str) -> int:
    """Delete the recipe with its jobs and datasets, and return how many datasets those were."""
    row = store.get_row(connection, user_id, reference)
    own = is_job_of(row.id)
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


def find_unfinished_run(connection: sa.Connection, recipe_id: str) -> str | None:
    """The id of the recipe's newest job that has not ended."""
    query = sa.select(jobs.c.id).where(jobs.c.status.in_(UNFINISHED), jobs.c.kind == KIND)
    return connection.scalars(query.where(is_job_of(recipe_id)).order_by(jobs.c.id.desc())).first()


def is_job_of(recipe_id: str) -> sa.ColumnElement[bool]:
    """A rerun names its recipe in its arguments, and a first scrape in its checkpoint."""
    holders = (jobs.c.arguments, jobs.c.checkpoint)
    return sa.or_(*(held["recipe_id"].as_string() == recipe_id for held in holders))


def _update(connection: sa.Connection, recipe_id: str, **values: Any) -> None:
    store.set_columns(connection, recipe_id, **values, updated_at=utc_now())
