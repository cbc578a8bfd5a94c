"""The crawl job: fetches, then extracts, committing each step with a checkpoint."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, StopRequested, WorkspaceError
from gleanery.core.settings import Settings
from gleanery.core.text import counted
from gleanery.crawl.records import copy_status
from gleanery.crawl.request import Checkpoint, CrawlRequest
from gleanery.crawl.verdict import verdict_of
from gleanery.crawl.walk import Walk
from gleanery.curate.extraction.job import PageExtractor
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress, SimpleProgress


class CrawlJob:
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress | None) -> None:
        self._lease, self._settings, self._report = lease, settings, report
        self._request = CrawlRequest(**lease.job.arguments)
        self._state = Checkpoint(**lease.job.checkpoint or {})
        self._walk: Walk | None = None
        self._pass: PageExtractor | None = None
        self._phase = ExitStack()
        with lease.commit() as connection:
            copy_status(connection, lease.job.id)

    def advance(self) -> bool:
        if self._state.ending is None:
            self._fetch()
            return False
        if self._request.extraction and not self._extract():
            return False
        with self._commit() as connection:
            verdict = verdict_of(connection, self._lease.job.id, self._request, self._state)
            self._lease.finish(connection, "completed", **verdict._asdict())
            copy_status(connection, self._lease.job.id)
        return True

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message)
            copy_status(connection, self._lease.job.id)

    def close(self) -> None:
        self._lease.stop.set()  # which ends the waits of the phase's threads
        self._phase.close()
        with self._lease.database.write() as connection:  # the job may have been parked
            copy_status(connection, self._lease.job.id)

    def _fetch(self) -> None:
        if self._walk is None:
            self._walk = Walk(self._lease, self._request, self._state, self._settings)
            self._phase.enter_context(closing(self._walk))
        ending: BaseException | None = None
        try:
            self._state.ending = self._walk.advance(self._tell)
        except WorkspaceError:
            raise
        except (StopRequested, GleaneryError) as error:
            ending = error
        with self._commit() as connection:
            self._walk.save(connection)
        if ending:
            raise ending
        if self._state.ending:
            self._phase.close()
            self._walk = None

    def _extract(self) -> bool:
        if self._pass is None:
            plan, state = self._request.extraction, self._state.extraction
            assert plan is not None
            self._pass = PageExtractor(self._lease, self._settings, self._lease.job.id, plan, state)
            self._phase.enter_context(closing(self._pass))
        is_done = self._pass.advance(self._report)
        with self._commit() as connection:
            self._pass.save(connection)
        return is_done

    def _tell(self) -> None:
        if self._report:
            state = self._state
            self._report(
                SimpleProgress(
                    counted(state.pages, "page"), state.fetches / self._request.max_pages
                )
            )

    @contextmanager
    def _commit(self) -> Iterator[sa.Connection]:
        with self._lease.commit() as connection:
            yield connection
            self._lease.save(connection, self._state.model_dump(mode="json"))
