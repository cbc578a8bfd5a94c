"""What a secret link serves: the present rows of its subject, by its filter and in its format."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import ConflictError, NotFoundError, UsageError
from gleanery.core.urls.secrets import Redactions, find_secrets, redact
from gleanery.curate.golden.records import open_records
from gleanery.curate.type_store import get_type
from gleanery.datasets.service import get_dataset, open_table, require_unchanged
from gleanery.files.exporters.entries import read_entries
from gleanery.files.exporters.formats import FORMATS, resolve_format, write_stream
from gleanery.files.exporters.table import Entry, ExportTable
from gleanery.scrape.addresses import LISTING_URL
from gleanery.store.schema import datasets, recipes

_ORIGIN_COLUMNS = (LISTING_URL, "found_on")
_find_secrets = lru_cache(256)(find_secrets)


class Selection(NamedTuple):
    """The subject is an id, so that a link never passes to another thing of the same name."""

    kind: str
    subject: str
    format: str
    where: list[str]
    sort: str | None


def find_subject(
    context: WorkspaceContext, dataset: str | None, golden: str | None
) -> tuple[str, str]:
    """The kind and the id of what the user has named."""
    if golden is not None and dataset is None:
        return "golden", get_type(context, golden).name
    if dataset is None or golden is not None:
        raise UsageError("Name one thing to publish: a dataset, or a type of golden records.")
    found = get_dataset(context, dataset)
    if found["recipe_id"] and dataset != found["id"]:
        return "recipe", found["recipe_id"]
    return "dataset", found["id"]


def name_subject(connection: sa.Connection, selection: Selection) -> str | None:
    """None if it has been deleted."""
    if selection.kind == "golden":
        return selection.subject
    query = sa.select(recipes.c.name).where(recipes.c.id == selection.subject)
    if selection.kind == "dataset":
        name = sa.func.coalesce(recipes.c.name, datasets.c.metadata["name"].as_string())
        query = sa.select(name).select_from(datasets.outerjoin(recipes))
        query = query.where(datasets.c.id == selection.subject)
    found: str | None = connection.scalar(query)
    return found


def check_selection(context: WorkspaceContext, wanted: Selection) -> Selection:
    """Serve it once to no one, so that its maker sees a mistake, and not its subscribers."""
    offered = [name for name, format in FORMATS.items() if format.can_subscribe]
    selection = wanted._replace(format=resolve_format(None, wanted.format or "csv", offered))
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
        write_selection(context, selection, nowhere)
    return selection


def write_selection(context: WorkspaceContext, selection: Selection, file: TextIO) -> None:
    """If this raises, what it wrote must not be served: a subscriber would take it for all."""
    kind, subject, format, where, sort = selection
    if kind == "golden":
        write_stream(open_records(context, subject, where, sort), file, format)
        return
    found = get_dataset(context, subject)
    if subject not in (found["id"], found["recipe_id"]):
        raise NotFoundError(f"There is no {kind} {subject}.")
    # The reading list has no recipe. It is whole also while a run is adding to it.
    if found["recipe_id"] and found["status"] != "complete":
        raise ConflictError(f"The dataset {found['name']!r} is incomplete. Run it again.")
    table = open_table(context, found["id"], where=where, sort=sort)
    write_stream(_hide_keys(table, found["metadata"]["source_url"]), file, format)
    require_unchanged(context, found)


def _hide_keys(table: ExportTable, source_url: str) -> ExportTable:
    """Rows may repeat a key from the address that they came from. Subscribers must not get it."""

    def hide(row: dict[str, Any]) -> dict[str, Any]:
        secrets: Redactions = {}
        for url in (source_url, *map(row.get, _ORIGIN_COLUMNS)):
            secrets |= _find_secrets(url) if isinstance(url, str) else {}
        return {name: _hide_in(value, secrets) for name, value in row.items()} if secrets else row

    def entries() -> Iterator[Entry]:
        return (entry._replace(row=hide(entry.row)) for entry in read_entries(table))

    return replace(table, rows=lambda: map(hide, table.rows()), entries=entries)


def _hide_in(value: Any, secrets: Redactions) -> Any:
    if isinstance(value, list):
        return [_hide_in(one, secrets) for one in value]
    return redact(value, secrets) if isinstance(value, str) else value
