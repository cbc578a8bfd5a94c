"""Keeps the reading list as a dataset, under one id and the name `collected`."""

from datetime import datetime
from itertools import count, islice

import sqlalchemy as sa

from gleanery.collect.listing import FIELDS, entries
from gleanery.collect.state import read_state, take_turn
from gleanery.datasets import catalog
from gleanery.datasets.items import NewItem, clear_items, store_items
from gleanery.store.schema import collect_sources, datasets

NAME = "collected"

_PAGE = 1000


def publish(
    connection: sa.Connection,
    user_id: str,
    status: catalog.Status,
    reason: str,
    warnings: list[str],
) -> None:
    dataset_id = take_turn(connection).dataset_id
    if dataset_id is None:
        dataset_id = catalog.create_dataset(connection, user_id, None, FIELDS, "")
        take_turn(connection, dataset_id=dataset_id)
    _fill(connection, dataset_id)
    catalog.end_dataset(connection, dataset_id, status, reason, warnings)


def republish(connection: sa.Connection, user_id: str) -> None:
    """After a change by hand, which says nothing of how the last run ended."""
    if dataset_id := take_turn(connection).dataset_id:
        _fill(connection, dataset_id)
    else:
        publish(connection, user_id, "complete", "none_left", [])


def mark_unfinished(connection: sa.Connection) -> None:
    """So that the dataset does not pass for current if the run is killed."""
    if dataset_id := read_state(connection).dataset_id:
        unset = dict.fromkeys(("stop_reason", "completed_at"))
        catalog.update_dataset(connection, dataset_id, status="in_progress", warnings=[], **unset)


def is_complete(connection: sa.Connection) -> bool:
    own = datasets.c.id == read_state(connection).dataset_id
    status: str | None = connection.scalar(sa.select(datasets.c.status).where(own))
    return status == "complete"


def about(topic: str) -> str:
    return f"Topic: {topic}"


def _fill(connection: sa.Connection, dataset_id: str) -> None:
    topic = read_state(connection).topic
    clear_items(connection, dataset_id)
    rows, total = entries(connection, topic), 0
    for page in count(1):
        items = [
            NewItem(page, n, key, values, {}, datetime.fromisoformat(at), values["link"], source)
            for n, (key, at, values) in enumerate(islice(rows, _PAGE))
            for source in [values["found_on"] or values["link"]]
        ]
        store_items(connection, dataset_id, items)
        total += len(items)
        if len(items) < _PAGE:
            break
    statuses = sa.select(sa.func.count()).select_from(collect_sources)
    is_done, has_failed = collect_sources.c.status == "done", collect_sources.c.error.is_not(None)
    known = connection.execute(sa.select(datasets.c.metadata).where(datasets.c.id == dataset_id))
    catalog.update_dataset(
        connection,
        dataset_id,
        total_items=total,
        pages_scraped=connection.scalar(statuses.where(is_done)),
        errors=connection.scalar(statuses.where(has_failed)),
        metadata=known.scalar_one() | {"name": NAME, "about": about(topic)},
    )
