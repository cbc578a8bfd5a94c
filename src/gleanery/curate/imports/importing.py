"""Sends a table to review: all of it, or none of it if a row does not fit."""

from dataclasses import dataclass
from typing import Any

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import UsageError
from gleanery.core.text import counted
from gleanery.curate.imports.mapping import Wishes, mapped
from gleanery.curate.imports.notation import Habits
from gleanery.curate.imports.origins import Origin
from gleanery.curate.imports.rows import Harvest, harvested
from gleanery.curate.imports.storing import ImportWriter
from gleanery.store.database import Database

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
        places = mapped(entity_type, sheet, request.wishes, origin.roles)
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
    writer = ImportWriter(database, user_id, origin, entity_type, report["warnings"])
    tally = writer.write(sightings, report["mapping"], adds_type=request.adds_type)
    counts = {name: tally[name] for name in ("new", "changed", "unchanged", "vanished")}
    return report | counts | {"job_id": writer.job_id, "warnings": writer.warnings}


def _refusal(harvest: Harvest) -> str:
    lines = [str(problem) for problem in harvest.problems[:_PROBLEMS_SHOWN]]
    remedy = "Mend the cells, change the mapping with --map"
    remedy += ", or leave out what does not fit with --skip-unfit." if harvest.found else "."
    return "\n".join([*lines, f"{counted(len(harvest.problems), 'problem')} in all. {remedy}"])
