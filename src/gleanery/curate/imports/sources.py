"""Loads the table to import, from a file or a dataset, with the provenance of its rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa

from gleanery.core.entities.found import FoundEntity
from gleanery.core.entities.types import EntityType
from gleanery.core.records import iso
from gleanery.core.urls.secrets import Redactions, find_secrets, redact
from gleanery.curate.imports.mapping import known_headers
from gleanery.curate.observations import Observation, origin_hash
from gleanery.datasets.catalog import find_dataset
from gleanery.datasets.items import RAW_COLUMNS
from gleanery.files.readers.sheet import ReadOptions, Sheet
from gleanery.files.readers.tables import read_sheet
from gleanery.store.schema import crawl_jobs, items, jobs


@dataclass(frozen=True)
class TableSource:
    kind: Literal["file", "dataset"]
    name: str
    seed_url: str
    sheet: Sheet
    origin_key: Callable[[sa.Connection], str]
    """Finds the hash of its origin, under which an earlier import stored its entities."""
    observe: Callable[[int, FoundEntity], Observation]
    """Adds to an entity where it was found, given the index of its row."""
    whole: bool = True
    roles: Mapping[int, str] = field(default_factory=dict)
    """By column index, the role of a title or a link that has another name."""


def load_file(given: Path, entity_type: EntityType, **options: Any) -> TableSource:
    sheet = read_sheet(given, ReadOptions(**options, expected=known_headers(entity_type)))
    path = given.resolve()
    url = path.as_uri()
    within = {} if sheet.name is None else {"sheet": sheet.name}
    return TableSource(
        "file",
        given.name,
        url,
        sheet,
        lambda connection: _sheet_key(connection, path, sheet),
        lambda index, found: Observation(found, url, within | {"row": sheet.numbers[index]}),
    )


def _sheet_key(connection: sa.Connection, path: Path, sheet: Sheet) -> str:
    """Each sheet is its own origin. A sheet with a new name inherits that of a missing one."""
    query = (
        sa.select(jobs.c.arguments)
        .join(crawl_jobs, crawl_jobs.c.id == jobs.c.id)
        .order_by(jobs.c.id)
    )
    earlier = connection.scalars(
        query.where(crawl_jobs.c.kind == "file", crawl_jobs.c.seed_url == path.as_uri())
    )
    names: dict[str, str | None] = {job["origin"]: job["sheet"] for job in earlier}
    same = [key for key, name in names.items() if name == sheet.name]
    gone = [key for key, name in names.items() if name not in sheet.sheet_names]
    fresh = origin_hash("file", f"{path}#{len(names)}" if names else str(path))
    return [*same, *gone, fresh][0]


def load_dataset(connection: sa.Connection, user_id: str, reference: str) -> TableSource:
    dataset = find_dataset(connection, user_id, reference)
    query = sa.select(
        *items.c["id", "item_key", "extracted_data", "source_url", "page_url", "scraped_at"]
    ).where(items.c.dataset_id == dataset["id"])
    rows = connection.execute(query.order_by(items.c.page_number, items.c.item_index)).all()
    headers = [f["name"] for f in dataset["schema"]["fields"] if f["name"] not in RAW_COLUMNS]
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
    fields = dataset["schema"]["fields"]
    roles = {headers.index(f["name"]): role for f in fields if (role := f.get("role"))}
    return TableSource(
        "dataset", name, seed_url, sheet, lambda _: origin_key, observe, whole, roles
    )


def _redact_value(value: Any, secrets: Redactions) -> Any:
    if isinstance(value, list):
        return [_redact_value(part, secrets) for part in value]
    return redact(value, secrets) if secrets and isinstance(value, str) else value
