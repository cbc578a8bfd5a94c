"""Imports a table as entities: all of it, or none of it if a row does not fit.

It is stored under a job: a small table in one transaction, a large one in short batches. Until its
last batch the job says that it is incomplete, so one that is killed says so too. The next import of
the same origin takes that job over, and finds the rows that were already stored.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final, cast

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.notices import Notice, describe_notices, join_lines, restate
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
from gleanery.curate.schemas import ImportResult
from gleanery.curate.type_changes import add_type
from gleanery.curate.type_store import find_type
from gleanery.store import batches
from gleanery.store.database import Database
from gleanery.store.schema import crawl_jobs, entities, jobs

JOB_KIND = "import"

_PROBLEMS_SHOWN = 10
_PROBLEMS_RETURNED = 1_000
_SAMPLE_ROWS = 3
_COUNTS: Final = ("new", "changed", "unchanged", "vanished")
_UNFINISHED = "unfinished"
_UNFINISHED_WARNING = (
    "Only a part of the rows is stored: the import is still running, or was stopped. "
    "If it was stopped, import the same again."
)


@dataclass(frozen=True)
class ImportRequest:
    entity_type: EntityType
    adds_type: bool
    choices: ColumnChoices
    hints: FormatHints
    skip_unfit: bool
    dry_run: bool


def import_table(
    database: Database, user_id: str, source: TableSource, request: ImportRequest
) -> ImportResult:
    sheet, entity_type = source.sheet, request.entity_type
    if not sheet.rows:
        raise UsageError(f"{source.name} has no rows to import.")
    try:
        mapping = map_columns(entity_type, sheet, request.choices, source.roles)
        parsed = parse_rows(entity_type, sheet, mapping, request.hints)
        if parsed.problems and not (request.dry_run or (request.skip_unfit and parsed.found)):
            raise UsageError(_describe_problems(parsed))
    except UsageError as error:  # how the file was read may well be the cause
        notes = [restate(f"Note: {warning}", warning) for warning in sheet.warnings]
        lines = [f"Nothing was imported from {source.name}.", error.notice, *notes]
        raise UsageError(join_lines(lines)) from error
    used = {index for own in mapping.values() for index in own}
    report: dict[str, Any] = {
        "job_id": None,
        "entity_type": entity_type.name,
        "complete": source.whole,
        "mapping": {name: [sheet.columns[p] for p in own] for name, own in mapping.items()},
        "unmapped": [name for index, name in enumerate(sheet.columns) if index not in used],
        "rows": len(sheet.rows),
        "skipped": len(sheet.rows) - len(parsed.found),
        "flagged": sum(bool(found.flags) for found in parsed.found.values()),
        **dict.fromkeys(_COUNTS),
        "sample": [found.values for found in list(parsed.found.values())[:_SAMPLE_ROWS]],
        "problem_count": len(parsed.problems),
        "problems": [problem._asdict() for problem in parsed.problems[:_PROBLEMS_RETURNED]],
        "warnings": sheet.warnings + parsed.warnings,
    }
    if request.dry_run:
        return cast(ImportResult, report | {"notices": describe_notices(report["warnings"])})
    observed = [source.observe(index, found) for index, found in parsed.found.items()]
    writer = _ImportWriter(database, user_id, source, entity_type, report["warnings"])
    counts = writer.write(observed, report["mapping"], adds_type=request.adds_type)
    report |= {name: counts[name] for name in _COUNTS}
    report |= {"job_id": writer.job_id, "warnings": writer.warnings}
    return cast(ImportResult, report | {"notices": describe_notices(writer.warnings)})


def _describe_problems(parsed: ParsedRows) -> str:
    lines = [str(problem) for problem in parsed.problems[:_PROBLEMS_SHOWN]]
    code = "unfit_values" if parsed.found else "no_row_fits"
    return join_lines([*lines, Notice(f"{counted(len(parsed.problems), 'problem')} in all.", code)])


class _ImportWriter:
    def __init__(
        self,
        database: Database,
        user_id: str,
        source: TableSource,
        entity_type: EntityType,
        warnings: Sequence[str],
    ) -> None:
        self._database, self._user_id = database, user_id
        self._source, self._type = source, entity_type
        self.warnings = list(warnings)
        self.job_id, self._epoch = new_id("job"), 0

    def write(
        self, observed: Sequence[Observation], mapping: dict[str, Any], *, adds_type: bool
    ) -> ChangeCounts:
        source = self._source
        with self._database.write() as connection:
            lock_entities(connection)
            if adds_type:
                self.warnings += add_type(connection, self._type)["warnings"]
            key = source.origin_key(connection)
            self._start_job(connection, key, mapping)
            stored = sa.select(sa.func.count()).where(entities.c.origin_hash == key)
            size = max(len(observed), connection.execute(stored).scalar_one())
            if size <= batches.ROWS_PER_WRITE and not self._epoch:
                self._finish_job(connection)
                return store_observations(
                    connection,
                    self.job_id,
                    key,
                    self._type,
                    observed,
                    whole=source.whole,
                    unchanged_too=source.kind == "file",
                )
        return self._write_batches(key, observed)

    def _write_batches(self, key: str, observed: Sequence[Observation]) -> ChangeCounts:
        counts, is_file = ChangeCounts(), self._source.kind == "file"
        with self._database.read(snapshot=True) as connection:
            matches = match_observations(connection, key, self._type, observed, self._source.whole)
            rules = list_rules(connection)
        for number, batch in enumerate(batches.split_batches(matches)):
            with batches.write_batch(self._database, number) as connection:
                self._lock_and_verify(connection)
                counts += store_matches(connection, self.job_id, key, self._type, batch, is_file)[0]
        for rule in rules:
            apply_rule(self._database, rule, self.job_id)
        with self._database.write() as connection:
            self._lock_and_verify(connection)
            self._finish_job(connection)
        return counts

    def _start_job(self, connection: sa.Connection, key: str, mapping: dict[str, Any]) -> None:
        """Take over an unfinished import of the same origin, or else create the job."""
        source, now = self._source, utc_now()
        subject = {"origin": key, "entity_type": self._type.name}
        arguments = subject | {
            "source": source.name,
            "sheet": source.sheet.name,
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
        own = {"id": self.job_id, "kind": source.kind, "seed_url": source.seed_url}
        connection.execute(crawl_jobs.insert().values(**shared, **own))

    def _lock_and_verify(self, connection: sa.Connection) -> None:
        """The rows were matched earlier: stop if another import or a new type has come between."""
        lock_entities(connection)
        name = self._source.name
        epoch = connection.scalar(sa.select(jobs.c.lease_epoch).where(jobs.c.id == self.job_id))
        if epoch != self._epoch:
            raise ConflictError(f"This import stopped: a later one of {name} has taken its place.")
        if find_type(connection, self._type.name).fingerprint != self._type.fingerprint:
            raise ConflictError(f"The type {self._type.name} changed. Import {name} again.")

    def _finish_job(self, connection: sa.Connection) -> None:
        self._update_job(
            connection,
            {"status": "completed"},
            complete=self._source.whole,
            stop_reason="finished" if self._source.whole else "incomplete_dataset",
            warnings=self.warnings,
            finished_at=utc_now(),
        )

    def _update_job(self, connection: sa.Connection, shared: dict[str, Any], **own: Any) -> None:
        connection.execute(jobs.update().where(jobs.c.id == self.job_id).values(**shared, **own))
        connection.execute(crawl_jobs.update().where(crawl_jobs.c.id == self.job_id).values(shared))
