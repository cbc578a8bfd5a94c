"""Tells a recipe's webhook of a run that found changes or failed.

The call is a job of its own, made in the transaction that ends the run, so that no crash loses it.
"""

import json
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import FetchError, GleaneryError, UsageError
from gleanery.core.urls import origin
from gleanery.core.urls.secrets import without_secrets
from gleanery.datasets.catalog import find_dataset
from gleanery.datasets.changes import KINDS, DatasetChanges
from gleanery.datasets.pairing import scratch_database
from gleanery.fetch.fetcher import Fetcher
from gleanery.fetch.options import Access, build_execution, checked_proxy
from gleanery.jobs.kinds import Handler
from gleanery.jobs.store import Job, add_job, hand_to_workers
from gleanery.scrape.recipes.store import RecipeRow
from gleanery.store.pacing import SharedPacer
from gleanery.store.schema import recipes

KIND = "webhook"

_ROWS_SENT = 20


def announce_changes(connection: sa.Connection, run: Job, recipe: RecipeRow, after: str) -> None:
    """Compare the run's dataset, `after`, with the one that is still the recipe's active one."""
    before = recipe.active_dataset_id
    if not (before and recipe.webhook):
        return
    old, new = (find_dataset(connection, run.user_id, dataset) for dataset in (before, after))
    with scratch_database() as scratch:
        changes = DatasetChanges(scratch)
        changes.find(connection, old, new)
        rows = {kind: list(changes.entries(kind, _ROWS_SENT)) for kind in KINDS}
    counts = changes.counts
    if any(counts.values()):
        text = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        facts = {"event": "changes", "dataset_id": after, "counts": counts}
        _queue(connection, run, recipe, facts | rows, text)


def announce_failure(
    connection: sa.Connection,
    run: Job,
    recipe_id: str,
    dataset_id: str | None,
    reason: str,
    warnings: Sequence[str],
) -> None:
    if recipe := _find_recipe_with_webhook(connection, recipe_id):
        facts = {"event": "failed", "dataset_id": dataset_id, "stop_reason": reason}
        public = {"warnings": list(map(without_secrets, warnings))}
        _queue(connection, run, recipe, facts | public, f"the run failed ({reason})")


def _find_recipe_with_webhook(connection: sa.Connection, recipe_id: str) -> RecipeRow | None:
    query = sa.select(*recipes.c["id", "name", "webhook"]).where(recipes.c.id == recipe_id)
    return connection.execute(query.where(recipes.c.webhook.is_not(None))).first()


def _queue(
    connection: sa.Connection, run: Job, recipe: RecipeRow, facts: dict[str, Any], text: str
) -> None:
    names = {"recipe_id": recipe.id, "recipe_name": recipe.name, "job_id": run.id}
    body = facts | names | {"text": f"{recipe.name}: {text}."}
    arguments = recipe.webhook | {"recipe_id": recipe.id, "name": recipe.name, "body": body}
    job_id = add_job(connection, run.user_id, KIND, arguments, parent_id=run.id)
    hand_to_workers(connection, job_id, f"Queued by {run.id}.")


def resend(connection: sa.Connection, job: Job) -> str:
    """Queue the same message for the recipe's webhook as it is now. Returns the new job's id."""
    recipe = _find_recipe_with_webhook(connection, job.arguments["recipe_id"])
    if recipe is None:
        raise UsageError(f"{job.arguments['name']!r} no longer has a webhook.")
    return add_job(connection, job.user_id, KIND, job.arguments | recipe.webhook)


class WebhookJob(Handler):
    def advance(self) -> bool:
        lease, call = self._lease, self._lease.job.arguments
        access = Access(**call["access"] | {"proxy": checked_proxy(self._settings.proxy)})
        options = build_execution(self._settings, obey_robots=False).options(access, self._settings)
        headers = {"Content-Type": "application/json", "Idempotency-Key": call["body"]["job_id"]}
        with closing(Fetcher(options, SharedPacer(lease.database), lease.stop)) as fetcher:
            try:
                fetcher.post(call["url"], json.dumps(call["body"]).encode(), headers)
            except FetchError as error:  # the path of a webhook is often its secret
                failure = f"The webhook at {origin(call['url'])} failed: {error.reason}."
                raise GleaneryError(failure) from None
        with lease.commit() as connection:
            lease.finish(connection, "sent")
        return True
