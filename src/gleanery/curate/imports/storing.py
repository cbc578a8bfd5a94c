"""Stores an import under a job: a small table in one transaction, a large one in short batches.

Until its last batch the job says that it is incomplete, so one that is killed says so too. The
next import of the same origin takes that job over, and finds the rows that were already stored.
"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import ConflictError
from gleanery.core.records import new_id, utc_now
from gleanery.curate.imports.origins import Origin
from gleanery.curate.imports.type_changes import add_type
from gleanery.curate.review.rules import apply_rule, list_rules
from gleanery.curate.settling import take_turn
from gleanery.curate.sightings import (
    Sighting,
    Tally,
    match_sightings,
    store_matches,
    store_sightings,
)
from gleanery.curate.type_store import find_type
from gleanery.store import batches
from gleanery.store.database import Database
from gleanery.store.schema import crawl_jobs, entities, jobs

JOB_KIND = "import"

_UNFINISHED = "unfinished"
_UNFINISHED_WARNING = (
    "Only a part of the rows is stored: the import is still running, or was stopped. "
    "If it was stopped, import the same again."
)


class ImportWriter:
    def __init__(
        self,
        database: Database,
        user_id: str,
        origin: Origin,
        entity_type: EntityType,
        warnings: Sequence[str],
    ) -> None:
        self._database, self._user_id, self._origin, self._type = (
            database,
            user_id,
            origin,
            entity_type,
        )
        self.warnings = list(warnings)
        self.job_id, self._epoch = new_id("job"), 0

    def write(
        self, sightings: Sequence[Sighting], mapping: dict[str, Any], *, adds_type: bool
    ) -> Tally:
        origin = self._origin
        with self._database.write() as connection:
            take_turn(connection)
            if adds_type:
                self.warnings += add_type(connection, self._type)["warnings"]
            key = origin.key(connection)
            self._start_job(connection, key, mapping)
            stored = sa.select(sa.func.count()).where(entities.c.origin_hash == key)
            size = max(len(sightings), connection.execute(stored).scalar_one())
            if size <= batches.ROWS_PER_WRITE and not self._epoch:
                self._finish_job(connection)
                return store_sightings(
                    connection,
                    self.job_id,
                    key,
                    self._type,
                    sightings,
                    whole=origin.whole,
                    unchanged_too=origin.kind == "file",
                )
        return self._write_batches(key, sightings)

    def _write_batches(self, key: str, sightings: Sequence[Sighting]) -> Tally:
        tally, is_file = Tally(), self._origin.kind == "file"
        with self._database.read(at_one_moment=True) as connection:
            matches = match_sightings(connection, key, self._type, sightings, self._origin.whole)
            rules = list_rules(connection)
        for number, batch in enumerate(batches.split_batches(matches)):
            with batches.write_batch(self._database, number) as connection:
                self._check_turn(connection)
                tally += store_matches(connection, self.job_id, key, self._type, batch, is_file)[0]
        for rule in rules:
            apply_rule(self._database, rule, self.job_id)
        with self._database.write() as connection:
            self._check_turn(connection)
            self._finish_job(connection)
        return tally

    def _start_job(self, connection: sa.Connection, key: str, mapping: dict[str, Any]) -> None:
        origin, now = self._origin, utc_now()
        subject = {"origin": key, "entity_type": self._type.name}
        arguments = subject | {
            "source": origin.name,
            "sheet": origin.sheet.name,
            "mapping": mapping,
        }
        shared = {"user_id": self._user_id, "status": "failed", "created_at": now}
        unfinished = jobs.select().where(jobs.c.kind == JOB_KIND, jobs.c.stop_reason == _UNFINISHED)
        for job in connection.execute(unfinished).all():
            if subject.items() <= job.arguments.items():
                self.job_id, self._epoch = job.id, job.lease_epoch + 1
                self._update_job(connection, shared, arguments=arguments, lease_epoch=self._epoch)
                return
        connection.execute(
            jobs.insert().values(
                **shared,
                id=self.job_id,
                kind=JOB_KIND,
                arguments=arguments,
                complete=False,
                stop_reason=_UNFINISHED,
                warnings=[_UNFINISHED_WARNING],
                cancel_requested=False,
                lease_epoch=self._epoch,
                finished_at=now,
            )
        )
        own = {"id": self.job_id, "kind": origin.kind, "seed_url": origin.seed_url}
        connection.execute(crawl_jobs.insert().values(**shared, **own))

    def _check_turn(self, connection: sa.Connection) -> None:
        """The matches were made earlier, and hold only while no one else changes their ground."""
        take_turn(connection)
        name = self._origin.name
        epoch = connection.scalar(sa.select(jobs.c.lease_epoch).where(jobs.c.id == self.job_id))
        if epoch != self._epoch:
            raise ConflictError(f"This import stopped: a later one of {name} has taken its place.")
        if find_type(connection, self._type.name).fingerprint != self._type.fingerprint:
            raise ConflictError(f"The type {self._type.name} changed. Import {name} again.")

    def _finish_job(self, connection: sa.Connection) -> None:
        self._update_job(
            connection,
            {"status": "completed"},
            complete=self._origin.whole,
            stop_reason="finished" if self._origin.whole else "incomplete_dataset",
            warnings=self.warnings,
            finished_at=utc_now(),
        )

    def _update_job(self, connection: sa.Connection, shared: dict[str, Any], **own: Any) -> None:
        connection.execute(jobs.update().where(jobs.c.id == self.job_id).values(**shared, **own))
        connection.execute(crawl_jobs.update().where(crawl_jobs.c.id == self.job_id).values(shared))
