"""Imports a file or a dataset as entities: all of it, or none of it if a row does not fit.

It is stored under a job: a small table in one transaction, a large one in short batches. Until its
last batch the job says that it is incomplete, so one that is killed says so too. The next import of
the same origin takes that job over, and finds the rows that were already stored.
"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Final, Literal, NamedTuple, cast

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.entities.found import FoundEntity
from gleanery.core.entities.types import EntityType, read_type
from gleanery.core.errors import ConflictError, UsageError
from gleanery.core.notices import Notice, describe_notices, join_lines, restate
from gleanery.core.paths import expand_path
from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted
from gleanery.core.urls.secrets import Redactions, find_secrets, redact
from gleanery.curate.clusters import lock_entities
from gleanery.curate.entity_queries import count_rows
from gleanery.curate.imports.cells import FormatHints, parse_hints
from gleanery.curate.imports.mapping import ColumnChoices, known_headers, map_columns
from gleanery.curate.imports.rows import ParsedRows, parse_rows
from gleanery.curate.observations import ChangeCounts, EntityWriter, Observation, origin_hash
from gleanery.curate.review.entities import apply_rule, read_rules
from gleanery.curate.schemas import ImportResult
from gleanery.curate.type_changes import store_type
from gleanery.curate.type_store import find_type, get_type
from gleanery.datasets.catalog import find_dataset
from gleanery.datasets.items import select_in_order, without_raw
from gleanery.files.readers.sheet import ReadOptions, Sheet
from gleanery.files.readers.tables import read_sheet
from gleanery.jobs.store import add_job
from gleanery.store import batches
from gleanery.store.schema import crawl_jobs, entities, jobs

_JOB_KIND = "import"
_PROBLEMS_SHOWN = 10
_PROBLEMS_RETURNED = 1_000
_SAMPLE_ROWS = 3
_COUNTS: Final = ("new", "changed", "unchanged", "vanished")
_UNFINISHED = "unfinished"
_UNFINISHED_WARNING = (
    "Only a part of the rows is stored: the import is still running, or was stopped. "
    "If it was stopped, import the same again."
)


class _Source(NamedTuple):
    kind: Literal["file", "dataset"]
    name: str
    seed_url: str
    sheet: Sheet
    origin_key: Callable[[sa.Connection], str]
    """Finds the hash of its origin, under which an earlier import stored its entities."""
    observe: Callable[[int, FoundEntity], Observation]
    """Adds to an entity where it was found, given the index of its row."""
    whole: bool = True
    roles: Mapping[int, str] = {}
    """By column index, the role of a title or a link that has another name."""


def import_file(
    context: WorkspaceContext,
    path: str | Path,
    type: str | Path,
    *,
    mapping: ColumnChoices | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    skip_unfit: bool = False,
    dry_run: bool = False,
) -> ImportResult:
    """Send the rows of a CSV, XLSX, JSON or iCalendar file to review, all or none.

    The arguments are the flags of `gleanery import`. `type` is a name, or a `Path` to a type file,
    which is added too.
    """
    entity_type = _load_type(context, type)
    hints = parse_hints(context.settings, date_order, decimal)
    is_place = entity_type.field_for("address") and not entity_type.field_for("startDate")
    headers = known_headers(entity_type)
    options = ReadOptions(sheet, separator, encoding, header_row, headers, bool(is_place))
    source = _load_file(expand_path(path), options)
    importer = _Importer(context, source, entity_type, adds_type=isinstance(type, Path))
    return importer.run(mapping or {}, hints, skip_unfit, dry_run)


def import_dataset(
    context: WorkspaceContext,
    dataset: str,
    type: str | Path,
    *,
    mapping: ColumnChoices | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    skip_unfit: bool = False,
    dry_run: bool = False,
) -> ImportResult:
    """Send a dataset's new and changed rows to review. A recipe stands for its active one."""
    entity_type = _load_type(context, type)
    hints = parse_hints(context.settings, date_order, decimal)
    source = _load_dataset(context, dataset)
    importer = _Importer(context, source, entity_type, adds_type=isinstance(type, Path))
    return importer.run(mapping or {}, hints, skip_unfit, dry_run)


def _load_type(context: WorkspaceContext, type: str | Path) -> EntityType:
    """Text never names a file, so that a server can pass on what it is sent."""
    return read_type(expand_path(type)) if isinstance(type, Path) else get_type(context, type)


def _load_file(given: Path, options: ReadOptions) -> _Source:
    sheet, path = read_sheet(given, options), given.resolve()
    url = path.as_uri()
    within = {} if sheet.name is None else {"sheet": sheet.name}

    def observe(index: int, found: FoundEntity) -> Observation:
        key = sheet.keys[index] if sheet.keys else None
        return Observation(found, url, within | {"row": sheet.numbers[index]}, key)

    if sheet.unreadable:
        sheet.warnings.append("Not all of its events can be read, so none counts as vanished.")
    origin_key = partial(_sheet_key, path, sheet)
    return _Source("file", given.name, url, sheet, origin_key, observe, not sheet.unreadable)


def _sheet_key(path: Path, sheet: Sheet, connection: sa.Connection) -> str:
    """Each sheet is its own origin. A sheet with a new name inherits that of a missing one."""
    query = sa.select(jobs.c.arguments).join(crawl_jobs, crawl_jobs.c.id == jobs.c.id)
    query = query.where(crawl_jobs.c.kind == "file", crawl_jobs.c.seed_url == path.as_uri())
    earlier = connection.scalars(query.order_by(jobs.c.id))
    names: dict[str, str | None] = {job["origin"]: job["sheet"] for job in earlier}
    same = [key for key, name in names.items() if name == sheet.name]
    gone = [key for key, name in names.items() if name not in sheet.sheet_names]
    fresh = origin_hash("file", f"{path}#{len(names)}" if names else str(path))
    return [*same, *gone, fresh][0]


def _load_dataset(context: WorkspaceContext, reference: str) -> _Source:
    columns = ("id", "item_key", "extracted_data", "source_url", "page_url", "scraped_at")
    with context.database.read() as connection:
        dataset = find_dataset(connection, context.user, reference)
        rows = connection.execute(select_in_order(dataset["id"], *columns)).all()
    fields = without_raw(dataset["schema"]["fields"])
    headers = [field["name"] for field in fields]
    # Every user sees what is in review, so secrets in the recipe's URL are redacted.
    secrets = find_secrets(dataset["metadata"]["source_url"])
    cells = [
        [_redact_value(row.extracted_data.get(name), secrets) for name in headers] for row in rows
    ]
    sheet = Sheet(headers, cells, range(1, len(rows) + 1))
    whole = dataset["status"] == "complete"
    if not whole:
        why = dataset["warnings"][0] if dataset["warnings"] else "Its run has not ended."
        why = redact(why, secrets)
        sheet.warnings.append(f"This dataset is incomplete, so no row counts as vanished. {why}")
    seed_url = redact(dataset["metadata"]["source_url"], secrets)

    def observe(index: int, found: FoundEntity) -> Observation:
        row = rows[index]
        place = {
            "recipe_id": dataset["recipe_id"],
            "recipe_name": dataset["recipe_name"],
            "dataset_id": dataset["id"],
            "item_id": row.id,
            "link": _redact_value(row.source_url, secrets),
            "scraped_at": iso(row.scraped_at),
        }
        page_url = redact(row.page_url or row.source_url or seed_url, secrets)
        return Observation(found, page_url, place, row.item_key)

    origin_key = origin_hash("recipe", dataset["recipe_id"] or dataset["id"])
    name = dataset["name"] or dataset["id"]
    roles = {index: role for index, field in enumerate(fields) if (role := field.get("role"))}
    return _Source("dataset", name, seed_url, sheet, lambda _: origin_key, observe, whole, roles)


def _redact_value(value: Any, secrets: Redactions) -> Any:
    if isinstance(value, list):
        return [_redact_value(part, secrets) for part in value]
    return redact(value, secrets) if secrets and isinstance(value, str) else value


def _refuse_problems(parsed: ParsedRows, skip_unfit: bool) -> None:
    if parsed.problems and not (skip_unfit and parsed.found):
        lines = [str(problem) for problem in parsed.problems[:_PROBLEMS_SHOWN]]
        code = "unfit_values" if parsed.found else "no_row_fits"
        total = Notice(f"{counted(len(parsed.problems), 'problem')} in all.", code)
        raise UsageError(join_lines([*lines, total]))


class _Importer:
    def __init__(
        self, context: WorkspaceContext, source: _Source, type: EntityType, *, adds_type: bool
    ) -> None:
        self._database, self._user_id = context.database, context.user
        self._source, self._type, self._adds_type = source, type, adds_type
        self._warnings = list(source.sheet.warnings)

    def run(
        self, choices: ColumnChoices, hints: FormatHints, skip_unfit: bool, dry_run: bool
    ) -> ImportResult:
        source, sheet = self._source, self._source.sheet
        if not sheet.rows and not sheet.unreadable:
            raise UsageError(" ".join([f"{source.name} has no rows to import.", *sheet.warnings]))
        try:
            mapping = map_columns(self._type, sheet, choices, source.roles)
            parsed = parse_rows(self._type, sheet, mapping, hints)
            if not dry_run:
                _refuse_problems(parsed, skip_unfit)
        except UsageError as error:  # how the file was read may well be the cause
            notes = [restate(f"Note: {warning}", warning) for warning in sheet.warnings]
            lines = [f"Nothing was imported from {source.name}.", error.notice, *notes]
            raise UsageError(join_lines(lines)) from error
        self._warnings += parsed.warnings
        used = {index for own in mapping.values() for index in own}
        names = {name: [sheet.columns[index] for index in own] for name, own in mapping.items()}
        report: dict[str, Any] = dict.fromkeys(("job_id", *_COUNTS))
        if not dry_run:
            counts = self._write(parsed, names)
            report = {"job_id": self._job_id} | {name: counts[name] for name in _COUNTS}
        report |= {
            "entity_type": self._type.name,
            "complete": source.whole,
            "mapping": names,
            "unmapped": [name for index, name in enumerate(sheet.columns) if index not in used],
            "rows": len(sheet.rows),
            "skipped": len(sheet.rows) - len(parsed.found),
            "flagged": sum(bool(found.flags) for found in parsed.found.values()),
            "sample": [found.values for found in list(parsed.found.values())[:_SAMPLE_ROWS]],
            "problem_count": len(parsed.problems),
            "problems": [problem._asdict() for problem in parsed.problems[:_PROBLEMS_RETURNED]],
            "warnings": self._warnings,
            "notices": describe_notices(self._warnings),
        }
        return cast(ImportResult, report)

    def _write(self, parsed: ParsedRows, mapping: dict[str, Any]) -> ChangeCounts:
        source = self._source
        observed = [source.observe(index, found) for index, found in parsed.found.items()]
        with self._database.write() as connection:
            lock_entities(connection)
            if self._adds_type:
                self._warnings += store_type(connection, self._type)["warnings"]
            key = source.origin_key(connection)
            self._start_job(connection, key, mapping)
            writer = EntityWriter(self._job_id, key, self._type, source.kind == "file")
            stored = count_rows(connection, entities.select().where(entities.c.origin_hash == key))
            if max(len(observed), stored) <= batches.ROWS_PER_WRITE and not self._epoch:
                self._finish_job(connection)
                writer.store(connection, observed, source.whole)
                return writer.counts
        with self._database.read(snapshot=True) as connection:
            matches = writer.match(connection, observed, source.whole)
            rules = read_rules(connection)
        for number, batch in enumerate(batches.split_batches(matches)):
            with batches.write_batch(self._database, number) as connection:
                self._lock_and_verify(connection)
                writer.write(connection, batch)
        for rule in rules:
            apply_rule(self._database, rule, self._job_id)
        with self._database.write() as connection:
            self._lock_and_verify(connection)
            self._finish_job(connection)
        return writer.counts

    def _start_job(self, connection: sa.Connection, key: str, mapping: dict[str, Any]) -> None:
        """Take over an unfinished import of the same origin, or else create the job."""
        source, now = self._source, utc_now()
        subject = {"origin": key, "entity_type": self._type.name}
        details = {"source": source.name, "sheet": source.sheet.name, "mapping": mapping}
        shared = {"user_id": self._user_id, "status": "failed", "created_at": now}
        query = jobs.select().where(jobs.c.kind == _JOB_KIND, jobs.c.stop_reason == _UNFINISHED)
        for job in connection.execute(query).all():
            if subject.items() <= job.arguments.items():
                self._job_id, self._epoch = job.id, job.lease_epoch + 1
                break
        else:
            self._job_id, self._epoch = add_job(connection, self._user_id, _JOB_KIND, {}), 0
            own = {"id": self._job_id, "kind": source.kind, "seed_url": source.seed_url}
            connection.execute(crawl_jobs.insert().values(**shared, **own))
        self._update_job(
            connection,
            shared,
            arguments=subject | details,
            lease_epoch=self._epoch,
            complete=False,
            stop_reason=_UNFINISHED,
            warnings=[_UNFINISHED_WARNING],
            finished_at=now,
        )

    def _lock_and_verify(self, connection: sa.Connection) -> None:
        """The rows were matched earlier: stop if another import or a new type has come between."""
        lock_entities(connection)
        name = self._source.name
        epoch = connection.scalar(sa.select(jobs.c.lease_epoch).where(jobs.c.id == self._job_id))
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
            warnings=self._warnings,
            finished_at=utc_now(),
        )

    def _update_job(self, connection: sa.Connection, shared: dict[str, Any], **own: Any) -> None:
        for table, values in ((jobs, shared | own), (crawl_jobs, shared)):
            connection.execute(table.update().where(table.c.id == self._job_id).values(values))
