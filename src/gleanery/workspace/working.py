"""The verbs of workers and schedules."""

import copy
import threading

from gleanery.core.errors import UsageError
from gleanery.core.urls import is_web
from gleanery.jobs.outcomes import make_outcome
from gleanery.jobs.store import list_workers
from gleanery.scrape.recipes import schedules, webhooks
from gleanery.scrape.recipes.store import find_recipe
from gleanery.scrape.request import checked_switch
from gleanery.workspace.base import Json
from gleanery.workspace.jobs import JobKind, Jobs

DEFAULT_CONCURRENCY = 8


class Working(Jobs):
    def work(
        self,
        *,
        concurrency: int = DEFAULT_CONCURRENCY,
        until_idle: bool = False,
        stop: threading.Event | None = None,
    ) -> None:
        """Be a worker: run every user's queued and scheduled jobs, until Ctrl-C or `stop`."""
        from gleanery.jobs.worker import run_worker  # DBOS is slow to import

        run_worker(
            self._database,
            self._settings,
            self._job_kinds_of,
            self._start_due,
            concurrency=concurrency,
            until_idle=until_idle,
            stop=stop,
        )

    def workers(self) -> list[str]:
        """The live workers, each as its process id and its machine."""
        return list_workers(self._database)

    def schedule(
        self,
        recipe: str,
        cron: str | None = None,
        *,
        timezone: str | None = None,
        enabled: bool | None = None,
        webhook: str | None = None,
    ) -> Json:
        """Have workers run a recipe at set times. "none" removes a `cron` or a `webhook`."""
        with self._database.write() as connection:
            if (cron, timezone, checked_switch("enabled", enabled)) != (None, None, None):
                schedules.set_schedule(connection, self._user, recipe, cron, timezone, enabled)
            if webhook is not None:
                named = None if webhook == "none" else self._named(str(webhook), {}, {}, None)
                webhooks.set_webhook(connection, self._user, recipe, named)
            found = find_recipe(connection, self._user, recipe)
            is_switched_on = cron not in (None, "none") or enabled
            if is_switched_on and not (self._is_local or is_web(found["base_url"])):
                raise UsageError("That recipe reads a file, which only the command line may do.")
            return found

    def _start_due(self) -> None:
        with self._database.read() as connection:
            due = schedules.find_due_recipes(connection)
        for recipe_id in due:
            with self._database.write() as connection:
                schedules.start_if_due(connection, recipe_id)

    def _job_kinds_of(self, user_id: str) -> dict[str, JobKind]:
        owner = copy.copy(self)
        owner._user = user_id
        return owner._job_kinds()

    def _job_kinds(self) -> dict[str, JobKind]:
        kind = JobKind(webhooks.WebhookJob, make_outcome, again=webhooks.resend)
        return super()._job_kinds() | {webhooks.KIND: kind}
