"""Reads the URLs and lists that a user gives, and adds or removes those sources or candidates."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.collect.links import forget_source
from gleanery.collect.request import TABLES, Phase
from gleanery.collect.state import acquire_write_lock, database_time, format_time
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.limits import MAX_LIST_MEGABYTES
from gleanery.core.notices import Notice
from gleanery.core.paths import expand_path, is_a_file
from gleanery.core.text import clean, shorten
from gleanery.core.urls.in_text import identifier_url
from gleanery.core.urls.resources import Resource, find_resource
from gleanery.files.readers.url_lists import (
    NotAUrlError,
    UrlEntry,
    UrlList,
    is_bare_url,
    parse_url,
    read_url_file,
    read_url_list,
)
from gleanery.store.batches import changed_values, insert_rows, rows_where_in, update_rows
from gleanery.store.schema import collect_links

_LOGIN = re.compile(r"(?<=//)[^/\s]*@")
_LIKE_A_PATH = re.compile(r"[.~/\\]|[A-Za-z]:[\\/]|[^:@]*\.[A-Za-z]{2,5}$")
_MAX_FILE_NAME = 250


class ParsedInput(NamedTuple):
    """The URLs that the user gave, read and checked."""

    resources: list[tuple[Resource, str | None]]
    """Each with the label that its list gave it."""
    invalid: list[dict[str, str]]
    warnings: list[str]


def parse_input(given: Iterable[Any], phase: Phase, *, is_local: bool) -> ParsedInput:
    """Each thing given is a URL, an open file, or for the local user a file's path."""
    parsed = ParsedInput([], [], [])
    for one in given:
        entries, warnings = _read_entries(one, is_local, wants_feeds=phase == "collect")
        parsed.warnings.extend(warnings)
        for entry in entries:
            try:
                parsed.resources.append((find_resource(parse_url(entry.text)), entry.label))
            except NotAUrlError as error:
                shown = shorten(_LOGIN.sub("…@", clean(entry.text)), 200)
                parsed.invalid.append({"text": shown, "place": entry.place, "reason": str(error)})
    return parsed


def insert_urls(
    connection: sa.Connection,
    parsed: ParsedInput,
    phase: Phase,
    label: str | None,
    *,
    granted: bool,
) -> tuple[list[str], list[str]]:
    """Returns the URLs that were added, and those that were there already."""
    acquire_write_lock(connection)
    table = TABLES[phase]
    keys = (resource.key for resource, _ in parsed.resources)
    query = sa.select(table.c.url, table.c.resource_key, table.c.granted, table.c.source)
    stored = list(rows_where_in(connection, query, table.c.resource_key, keys))
    renewed = {
        row.url: changed_values(
            row, {"granted": row.granted or granted, "source": row.source or label}
        )
        for row in stored
    }
    update_rows(connection, table, renewed)
    known = {row.resource_key: row.url for row in stored}
    moment, rows, repeated = _next_added_at(connection, table), [], []
    for (url, key), own_label in parsed.resources:
        if key in known:
            repeated.append(known[key])
            continue
        known[key], moment = url, moment + timedelta(microseconds=1)
        row = {"url": url, "resource_key": key, "source": label or own_label, "granted": granted}
        rows.append(row | {"status": "new", "added_at": format_time(moment)})
    insert_rows(connection, table, rows)
    return [str(row["url"]) for row in rows], repeated


def delete_urls(connection: sa.Connection, parsed: ParsedInput, phase: Phase) -> list[str]:
    """A source's links go too, unless another has them. A candidate is not promoted again."""
    if parsed.invalid:
        entry = parsed.invalid[0]
        raise UsageError(f"{entry['text']!r} cannot be removed: {entry['reason']}.")
    acquire_write_lock(connection)
    table, removed = TABLES[phase], []
    for key, typed in {key: url for (url, key), _ in parsed.resources}.items():
        url = connection.scalar(sa.select(table.c.url).where(table.c.resource_key == key))
        if url is None:
            what, other = ("source", "classify") if phase == "collect" else ("candidate", "collect")
            raise NotFoundError(Notice(f"There is no {what} {typed}.", "wrong_phase", other=other))
        if phase == "collect":
            forget_source(connection, url)
        else:
            link = collect_links.update().where(collect_links.c.resource_key == key)
            connection.execute(link.values(promoted_to_classify=True))
        connection.execute(table.delete().where(table.c.url == url))
        removed.append(url)
    return removed


def _read_entries(given: Any, is_local: bool, *, wants_feeds: bool) -> UrlList:
    if hasattr(given, "read"):
        content = given.read((MAX_LIST_MEGABYTES << 20) + 1)
        raw = content.encode(errors="replace") if isinstance(content, str) else content
        name = str(getattr(given, "name", "the list")).replace("<stdin>", "standard input")
        return read_url_list(raw, Path(name).name, wants_feeds=wants_feeds)
    if not isinstance(given, str | Path):
        raise UsageError(f"{given!r} is not a URL, a path or an open file.")
    if isinstance(given, Path) or (is_local and _names_a_file(given)):
        return read_url_file(expand_path(given), wants_feeds=wants_feeds)
    return UrlList([UrlEntry(given)], [])


def _names_a_file(text: str) -> bool:
    """Whether the text is meant as a path, so that a missing file is not taken for a site."""
    if identifier_url(text):
        return False
    is_too_long = len(text.encode(errors="replace")) > _MAX_FILE_NAME > text.find("/")
    if "://" in text or "\0" in text or is_too_long:
        return False
    if is_a_file(text):
        return True
    return not is_bare_url(text.strip()) and bool(_LIKE_A_PATH.match(text) or Path(text).is_dir())


def _next_added_at(connection: sa.Connection, table: sa.Table) -> datetime:
    """`added_at` keeps the order of adding, whatever the clock does."""
    last = connection.scalar(sa.select(sa.func.max(table.c.added_at)))
    return (
        max(database_time(connection), datetime.fromisoformat(last))
        if last
        else database_time(connection)
    )
