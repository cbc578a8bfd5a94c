"""Creates, updates and finds datasets, and their columns by role. Their rows are in `items`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError
from gleanery.core.notices import Notice, describe_notices
from gleanery.core.records import iso, new_id, utc_now
from gleanery.core.version import VERSION
from gleanery.datasets.schemas import DatasetInfo
from gleanery.store.schema import datasets, recipes

Status = Literal["in_progress", "complete", "failed", "cancelled"]


def create_dataset(
    connection: sa.Connection,
    user_id: str,
    recipe_id: str | None,
    fields: list[dict[str, Any]],
    source_url: str,
    key: str | None = None,
    rename_history: Sequence[Mapping[str, str]] = (),
) -> str:
    """`rename_history` has each renaming of the recipe's fields so far, in turn."""
    dataset_id = new_id("dataset")
    metadata: dict[str, Any] = {"source_url": source_url, "scraper_version": VERSION}
    if key:
        metadata["key"] = key
    if rename_history:
        metadata["rename_history"] = list(rename_history)
    counts = "total_items pages_scraped last_page_scraped errors duration_ms size_bytes".split()
    connection.execute(
        datasets.insert().values(
            id=dataset_id,
            recipe_id=recipe_id,
            user_id=user_id,
            status="in_progress",
            fields=fields,
            warnings=[],
            metadata=metadata,
            created_at=utc_now(),
            **dict.fromkeys(counts, 0),
        )
    )
    return dataset_id


def update_dataset(connection: sa.Connection, dataset_id: str, **values: Any) -> None:
    connection.execute(datasets.update().where(datasets.c.id == dataset_id).values(**values))


def bump_revision(connection: sa.Connection, dataset_id: str, **values: Any) -> None:
    """Call this after writing items, so that copies of them in memory are known to be stale."""
    update_dataset(connection, dataset_id, revision=datasets.c.revision + 1, **values)


def end_dataset(
    connection: sa.Connection, dataset_id: str, status: Status, reason: str, warnings: list[str]
) -> None:
    ending = {"stop_reason": reason, "warnings": warnings, "completed_at": utc_now()}
    update_dataset(connection, dataset_id, status=status, **ending)


def find_dataset(connection: sa.Connection, user_id: str, reference: str) -> DatasetInfo:
    """The dataset with this id or name, or the active one of the recipe with this name or id.

    A recipe that never ran to the end has no active dataset, so its latest is returned.
    """
    is_active = sa.func.coalesce(datasets.c.id == recipes.c.active_dataset_id, False)
    names = (datasets.c.id, recipes.c.name, recipes.c.id, datasets.c.metadata["name"].as_string())
    order = (is_active.desc(), recipes.c.id.is_(None), datasets.c.created_at.desc())
    query = _select_visible(user_id).where(sa.or_(*(name == reference for name in names)))
    row = connection.execute(query.order_by(*order).limit(1)).first()
    if row is None:
        message = f"There is no dataset or recipe {reference!r}."
        raise NotFoundError(Notice(message, "no_such_dataset"))
    return _as_json(row)


def list_datasets(
    connection: sa.Connection, user_id: str, recipe_id: str | None = None, limit: int | None = None
) -> list[DatasetInfo]:
    """Newest first."""
    query = _select_visible(user_id).order_by(datasets.c.created_at.desc()).limit(limit)
    if recipe_id is not None:
        query = query.where(datasets.c.recipe_id == recipe_id)
    return [_as_json(row) for row in connection.execute(query)]


def current_datasets(connection: sa.Connection, user_id: str) -> list[str]:
    """The id of the active, or else latest, dataset of each recipe that is not archived."""
    columns = (datasets.c.id, datasets.c.recipe_id, recipes.c.active_dataset_id)
    query = _select_visible(user_id).with_only_columns(*columns)
    query = query.where(sa.func.coalesce(recipes.c.status, "") != "archived")
    rows = connection.execute(query.order_by(datasets.c.created_at))
    return list({row.recipe_id: row.active_dataset_id or row.id for row in rows}.values())


def find_start(connection: sa.Connection, dataset: DatasetInfo) -> str:
    """When its recipe was made, which is before any of its runs."""
    made = sa.select(recipes.c.created_at).where(recipes.c.id == dataset["recipe_id"])
    return iso(connection.scalar(made)) or dataset["created_at"]


def column_for(role: str, fields: Sequence[Mapping[str, Any]]) -> str | None:
    """The name of the `title` or `link` column, which keeps its role under any name."""
    declared = (field["name"] for field in fields if field.get("role") == role)
    named = (f["name"] for f in fields if f["name"] == role and "role" not in f)
    return next(declared, None) or next(named, None)


def _select_visible(user_id: str) -> sa.Select[Any]:
    joined = datasets.outerjoin(recipes, datasets.c.recipe_id == recipes.c.id)
    query: sa.Select[Any] = sa.select(datasets, recipes.c.name).select_from(joined)
    is_shared = datasets.c.recipe_id.is_(None)  # the reading list
    return query.where((datasets.c.user_id == user_id) | is_shared)


def _as_json(row: sa.Row[Any]) -> DatasetInfo:
    return {
        "id": row.id,
        "name": row.name or row.metadata.get("name"),
        "recipe_id": row.recipe_id,
        "recipe_name": row.name,
        "user_id": row.user_id,
        "status": row.status,
        "stop_reason": row.stop_reason,
        "warnings": row.warnings,
        "notices": describe_notices(row.warnings),
        "stats": {
            "total_items": row.total_items,
            "pages_scraped": row.pages_scraped,
            "duration_ms": row.duration_ms,
            "errors": row.errors,
            "last_page_scraped": row.last_page_scraped,
        },
        "schema": {"fields": row.fields},
        "storage": {
            "items_table": "items",
            "items_count": row.total_items,
            "size_bytes": row.size_bytes,
            "has_embeddings": row.embedded_revision == row.revision,
        },
        "revision": row.revision,
        "created_at": iso(row.created_at),
        "completed_at": iso(row.completed_at),
        "metadata": row.metadata,
    }
