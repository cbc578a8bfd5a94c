"""The verbs that all kinds of job share."""

from typing import Any

from gleanery.core.records import ResultPage
from gleanery.jobs.kinds import JobKind
from gleanery.jobs.launcher import Launcher
from gleanery.jobs.outcomes import OnProgress
from gleanery.jobs.store import Job
from gleanery.workspace.base import Base, Json


class Jobs(Base):
    def resume(
        self,
        job_id: str | None = None,
        *,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> list[Any]:
        """Go on with one interrupted job, or with all that no live process is running.

        Each gives what the verb that started it would have: a `Run`, a `Crawl` and so on.
        """
        return self._launcher.resume(job_id, background, on_progress)

    def jobs(
        self, *, status: str | None = None, limit: int | None = None, offset: int = 0
    ) -> ResultPage[Json]:
        """Jobs with their progress, the newest first."""
        return self._launcher.list_jobs(status, limit, offset).each(dict)

    def job(self, job_id: str) -> Json:
        return dict(self._launcher.describe(job_id))

    def job_log(self, job_id: str) -> list[Json]:
        return [dict(line) for line in self._launcher.read_log(job_id)]

    def wait(self, job_id: str, *, timeout: float | None = None) -> Any:
        """The job's outcome once it has ended, or as it stands after `timeout` seconds.

        It waits for the job's output file too, and raises if that could not be written.
        """
        return self._launcher.wait(job_id, timeout)

    def cancel(self, job_id: str) -> Json:
        """End a job, keeping what it has stored. One that is running ends within seconds."""
        return dict(self._launcher.cancel(job_id))

    def retry(
        self, job_id: str, *, background: bool | None = None, on_progress: OnProgress | None = None
    ) -> Any:
        """Try a job that has ended again. By default it runs where it ran before."""
        return self._launcher.retry(job_id, background, on_progress)

    @property
    def _launcher(self) -> Launcher:
        kinds = self._job_kinds()
        return Launcher(self._database, self._settings, self._user, kinds, self._is_local)

    def _job_kinds(self) -> dict[str, JobKind]:
        """A class of verbs adds its own to those of `super()`."""
        return {}

    def _job(self, job_id: str) -> Job:
        return self._launcher.get(job_id)

    def _start(self, job_id: str, background: bool, on_progress: OnProgress | None) -> Any:
        return self._launcher.start(job_id, background, on_progress)
