"""The verbs of workers and schedules."""

import copy
import threading

from gleanery.core.arguments import checked_count
from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.urls import is_web
from gleanery.jobs import log
from gleanery.jobs.outcomes import outcome_of
from gleanery.jobs.presence import live_workers
from gleanery.jobs.records import Job
from gleanery.scrape import schedules, webhooks
from gleanery.scrape.recipe_book import find_recipe
from gleanery.scrape.request import checked_switch
from gleanery.workspace.base import Json
from gleanery.workspace.jobs import JobKind, Jobs

USUAL_CONCURRENCY, _MOST_CONCURRENCY = 8, 64


class Working(Jobs):
    def work(
        self,
        *,
        concurrency: int = USUAL_CONCURRENCY,
        until_idle: bool = False,
        stop: threading.Event | None = None,
    ) -> None:
        """Be a worker: run every user's queued and scheduled jobs, until Ctrl-C or `stop`."""
        from gleanery.jobs.worker import Worker  # DBOS is slow to import

        if (slots := checked_count("concurrency", concurrency) or 1) > _MOST_CONCURRENCY:
            raise UsageError(f"A worker runs at most {_MOST_CONCURRENCY} jobs at once.")
        stop = stop or threading.Event()
        worker = Worker(self._database, self._work_on, self._start_due, stop)
        worker.work(slots, until_idle=until_idle)

    def workers(self) -> list[str]:
        """The live workers, each as its process id and its machine."""
        with self._database.read() as connection:
            return sorted(live_workers(connection).values())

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
            due = schedules.due_recipes(connection)
        for recipe_id in due:
            with self._database.write() as connection:
                schedules.start_if_due(connection, recipe_id)

    def _work_on(self, job: Job, stop: threading.Event) -> str:
        owner = copy.copy(self)
        owner._user = job.user_id
        endings: list[str] = []
        owner._run_to_end(job, None, stop, lambda: endings.append(owner._concluded(job)))
        return endings[0] if endings else "handed back."

    def _concluded(self, job: Job) -> str:
        try:
            outcome = self._delivered(job)
            remarks = outcome.warnings[len(self._job(job.id).warnings) :]
            ending = f"{'complete' if outcome.complete else 'incomplete'} ({outcome.stop_reason})."
        except GleaneryError as error:
            remarks, ending = [str(error)], str(error)
        if remarks:
            with self._database.write() as connection:
                log.note(connection, job.id, *remarks)
        return ending

    def _job_kinds(self) -> dict[str, JobKind]:
        kind = JobKind(webhooks.WebhookJob, outcome_of, again=webhooks.called_again)
        return super()._job_kinds() | {webhooks.KIND: kind}
