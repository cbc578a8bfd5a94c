"""The job that extracts from a crawl's pages once more, with no fetching."""

import sqlalchemy as sa
from pydantic import BaseModel

from gleanery.core.settings import Settings
from gleanery.curate.extraction.page_pass import PagePass
from gleanery.curate.extraction.plan import ExtractionState, Plan
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import OnProgress
from gleanery.store.schema import jobs

KIND = "extract"


class ExtractRequest(BaseModel):
    crawl_id: str
    plan: Plan
    notices: list[str]
    owner: str | None = None
    """The only user who may see the job, if its crawl is private."""


class ExtractJob:
    def __init__(self, lease: Lease, settings: Settings, report: OnProgress | None) -> None:
        self._lease, self._report = lease, report
        self._request = request = ExtractRequest(**lease.job.arguments)
        self._state = ExtractionState(**lease.job.checkpoint or {})
        self._pass = PagePass(lease, settings, request.crawl_id, request.plan, self._state)

    def advance(self) -> bool:
        is_done = self._pass.advance(self._report)
        with self._lease.commit() as connection:
            self._pass.save(connection)
            self._lease.save(connection, self._state.model_dump())
            if is_done:
                complete, reason, warnings = self._state.verdict(self._request.crawl_id)
                self._lease.finish(
                    connection,
                    "completed",
                    complete=complete,
                    stop_reason=reason,
                    warnings=self._request.notices + warnings,
                )
        return is_done

    def abandon(self, reason: str, message: str) -> None:
        with self._lease.commit() as connection:
            self._lease.give_up(connection, reason, message)

    def close(self) -> None:
        self._pass.close()


def latest_plan(connection: sa.Connection, crawl_id: str) -> Plan | None:
    """How the crawl was last extracted from again, if it was."""
    query = sa.select(jobs.c.arguments).where(jobs.c.kind == KIND)
    for arguments in connection.scalars(query.order_by(jobs.c.created_at.desc())).all():
        if arguments["crawl_id"] == crawl_id:
            return Plan(**arguments["plan"] | {"again": False})
    return None
