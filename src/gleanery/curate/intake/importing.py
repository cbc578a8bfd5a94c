"""Sends a table to review: all of it in one transaction, or none of it."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import UsageError
from gleanery.core.records import new_id, utc_now
from gleanery.core.text import counted
from gleanery.curate.intake.mapping import Wishes, mapped
from gleanery.curate.intake.notation import Habits
from gleanery.curate.intake.origins import Origin
from gleanery.curate.intake.rows import Harvest, harvested
from gleanery.curate.intake.type_changes import add_type
from gleanery.curate.settling import take_turn
from gleanery.curate.sightings import store_sightings
from gleanery.store.database import Database
from gleanery.store.schema import crawl_jobs, jobs

JOB_KIND = "import"
_PROBLEMS_SHOWN = 10
_PROBLEMS_RETURNED = 1_000
_SAMPLE = 3


@dataclass(frozen=True)
class Request:
    entity_type: EntityType
    adds_type: bool
    wishes: Wishes
    habits: Habits
    skip_unfit: bool
    dry_run: bool


def import_table(
    database: Database, user_id: str, origin: Origin, request: Request
) -> dict[str, Any]:
    sheet, entity_type = origin.sheet, request.entity_type
    if not sheet.rows:
        raise UsageError(f"{origin.name} has no rows to import.")
    try:
        places = mapped(entity_type, sheet, request.wishes)
        harvest = harvested(entity_type, sheet, places, request.habits)
        if harvest.problems and not (request.dry_run or (request.skip_unfit and harvest.found)):
            raise UsageError(_refusal(harvest))
    except UsageError as error:  # how the file was read may well be the cause
        notes = [f"Note: {warning}" for warning in sheet.warnings]
        lines = [f"Nothing was imported from {origin.name}.", str(error), *notes]
        raise UsageError("\n".join(lines)) from error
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
    with database.write() as connection:
        take_turn(connection)
        if request.adds_type:
            report["warnings"] += add_type(connection, entity_type)["warnings"]
        key = origin.key(connection)
        job_id = _record_job(connection, user_id, origin, key, report)
        tally = store_sightings(
            connection,
            job_id,
            key,
            entity_type,
            sightings,
            whole=origin.whole,
            unchanged_too=origin.kind == "file",
        )
    counts = {name: tally[name] for name in ("new", "changed", "unchanged", "vanished")}
    return report | counts | {"job_id": job_id}


def _refusal(harvest: Harvest) -> str:
    lines = [str(problem) for problem in harvest.problems[:_PROBLEMS_SHOWN]]
    remedy = "Mend the cells, change the mapping with --map"
    remedy += ", or leave out what does not fit with --skip-unfit." if harvest.found else "."
    return "\n".join([*lines, f"{counted(len(harvest.problems), 'problem')} in all. {remedy}"])


def _record_job(
    connection: sa.Connection, user_id: str, origin: Origin, key: str, report: dict[str, Any]
) -> str:
    job_id, now = new_id("job"), utc_now()
    shared = {"id": job_id, "user_id": user_id, "status": "completed", "created_at": now}
    arguments = {"source": origin.name, "origin": key, "sheet": origin.sheet.name}
    connection.execute(
        jobs.insert().values(
            **shared,
            kind=JOB_KIND,
            arguments=arguments | {name: report[name] for name in ("entity_type", "mapping")},
            complete=origin.whole,
            stop_reason="finished" if origin.whole else "incomplete_dataset",
            warnings=report["warnings"],
            cancel_requested=False,
            lease_epoch=0,
            finished_at=now,
        )
    )
    connection.execute(
        crawl_jobs.insert().values(**shared, kind=origin.kind, seed_url=origin.seed_url)
    )
    return job_id
