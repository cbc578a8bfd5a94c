"""Sends a table to review: all of it, or none of it if a row does not fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.notices import Notice, join_lines, restate
from gleanery.core.records import new_id, utc_now
from gleanery.core.text import counted
from gleanery.curate.clusters import lock_entities
from gleanery.curate.imports.formats import FormatHints
from gleanery.curate.imports.mapping import ColumnChoices, map_columns
from gleanery.curate.imports.rows import ParsedRows, parse_rows
from gleanery.curate.imports.sources import TableSource
from gleanery.curate.observations import (
    ChangeCounts,
    Observation,
    match_observations,
    store_matches,
    store_observations,
)
from gleanery.curate.review.rules import apply_rule, list_rules
from gleanery.curate.type_changes import add_type
from gleanery.curate.type_store import find_type
from gleanery.store import batches
from gleanery.store.database import Database
from gleanery.store.schema import crawl_jobs, entities, jobs

_PROBLEMS_SHOWN = 10
_PROBLEMS_RETURNED = 1_000
_SAMPLE = 3


@dataclass(frozen=True)
class ImportRequest:
    entity_type: EntityType
    adds_type: bool
    wishes: ColumnChoices
    habits: FormatHints
    skip_unfit: bool
    dry_run: bool


def import_table(
    database: Database, user_id: str, origin: TableSource, request: ImportRequest
) -> dict[str, Any]:
    sheet, entity_type = origin.sheet, request.entity_type
    if not sheet.rows:
        raise UsageError(f"{origin.name} has no rows to import.")
    try:
        places = map_columns(entity_type, sheet, request.wishes, origin.roles)
        harvest = parse_rows(entity_type, sheet, places, request.habits)
        if harvest.problems and not (request.dry_run or (request.skip_unfit and harvest.found)):
            raise UsageError(_describe_problems(harvest))
    except UsageError as error:  # how the file was read may well be the cause
        notes = [restate(f"Note: {warning}", warning) for warning in sheet.warnings]
        lines = [f"Nothing was imported from {origin.name}.", error.notice, *notes]
        raise UsageError(join_lines(lines)) from error
    used = {place for own in places.values() for place in own}
    report: dict[str, Any] = {
        "job_id": None,
        "entity_type": entity_type.name,
        "complete": origin.whole,
        "mapping": {name: [sheet.columns[p] for p in own] for name, own in places.items()},
        "unmapped": [name for place, name in enumerate(sheet.columns) if place not in used],
        "rows": len(sheet.rows),
        "skipped": len(sheet.rows) - len(harvest.found),
        "flagged": sum(bool(found.flags) for found in harvest.found.values()),
        **dict.fromkeys(("new", "changed", "unchanged", "vanished")),
        "sample": [found.values for found in list(harvest.found.values())[:_SAMPLE]],
        "problem_count": len(harvest.problems),
        "problems": [problem._asdict() for problem in harvest.problems[:_PROBLEMS_RETURNED]],
        "warnings": sheet.warnings + harvest.warnings,
    }
    if request.dry_run:
        return report
    sightings = [origin.sighting(index, found) for index, found in harvest.found.items()]
    writer = ImportWriter(database, user_id, origin, entity_type, report["warnings"])
    tally = writer.write(sightings, report["mapping"], adds_type=request.adds_type)
    counts = {name: tally[name] for name in ("new", "changed", "unchanged", "vanished")}
    return report | counts | {"job_id": writer.job_id, "warnings": writer.warnings}


def _describe_problems(harvest: ParsedRows) -> str:
    lines = [str(problem) for problem in harvest.problems[:_PROBLEMS_SHOWN]]
    code = "unfit_values" if harvest.found else "no_row_fits"
    return join_lines(
        [*lines, Notice(f"{counted(len(harvest.problems), 'problem')} in all.", code)]
    )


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
        origin: TableSource,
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
        self, sightings: Sequence[Observation], mapping: dict[str, Any], *, adds_type: bool
    ) -> ChangeCounts:
        origin = self._origin
        with self._database.write() as connection:
            lock_entities(connection)
            if adds_type:
                self.warnings += add_type(connection, self._type)["warnings"]
            key = origin.key(connection)
            self._start_job(connection, key, mapping)
            stored = sa.select(sa.func.count()).where(entities.c.origin_hash == key)
            size = max(len(sightings), connection.execute(stored).scalar_one())
            if size <= batches.ROWS_PER_WRITE and not self._epoch:
                self._finish_job(connection)
                return store_observations(
                    connection,
                    self.job_id,
                    key,
                    self._type,
                    sightings,
                    whole=origin.whole,
                    unchanged_too=origin.kind == "file",
                )
        return self._write_batches(key, sightings)

    def _write_batches(self, key: str, sightings: Sequence[Observation]) -> ChangeCounts:
        tally, is_file = ChangeCounts(), self._origin.kind == "file"
        with self._database.read(at_one_moment=True) as connection:
            matches = match_observations(connection, key, self._type, sightings, self._origin.whole)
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
        lock_entities(connection)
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
