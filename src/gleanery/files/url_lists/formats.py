"""Reads a list of URLs of any format. What it holds counts before its file's ending."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_LIST_MEGABYTES
from gleanery.core.text import fold_key
from gleanery.files.reading.appearance import URL_HEADERS
from gleanery.files.reading.delimited import DECLARED_SEPARATOR
from gleanery.files.reading.formats import WORKBOOK_STARTS
from gleanery.files.reading.quoting import NO_SEPARATOR, Rows
from gleanery.files.reading.sheet import ReadOptions, UnreadableError
from gleanery.files.reading.whole import bytes_of, text_in, without_fence
from gleanery.files.reading.workbooks import read_workbook
from gleanery.files.url_lists.bibtex import BIBTEX_ENTRY, entries_of_bibtex
from gleanery.files.url_lists.entries import Entry, looks_like_url
from gleanery.files.url_lists.markup import entries_of_markup
from gleanery.files.url_lists.tables import entries_of_rows
from gleanery.files.url_lists.text import entries_of_text

_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|opml|head|body|meta|dl|ul|urlset|a\s)", re.I)
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*["{])')
_SEPARATORS = "\t;,"


class UrlList(NamedTuple):
    entries: list[Entry]
    warnings: list[str]


def read_url_file(path: Path, *, wants_feeds: bool) -> UrlList:
    return read_url_list(bytes_of(path, MAX_LIST_MEGABYTES), path.name, wants_feeds=wants_feeds)


def read_url_list(raw: bytes, name: str, *, wants_feeds: bool) -> UrlList:
    """With `wants_feeds`, an OPML entry stands for its feed, and else for its site."""
    try:
        if len(raw) > MAX_LIST_MEGABYTES << 20:
            raise UnreadableError(f"it is larger than the limit of {MAX_LIST_MEGABYTES} MB.")
        if raw.startswith(WORKBOOK_STARTS):
            sheet = read_workbook(raw, ReadOptions(header_row=0))
            rows = list(zip(sheet.numbers, sheet.rows, strict=True))
            return UrlList(list(entries_of_rows(rows, name)), sheet.warnings)
        text, of_encoding = text_in(raw)
        warnings: list[str] = []
        entries = list(_entries(without_fence(text), name, wants_feeds, warnings))
    except UnreadableError as error:
        raise UsageError(f"Cannot read {name}: {error}") from error
    is_affected = any(not (entry.text + (entry.label or "")).isascii() for entry in entries)
    return UrlList(entries, of_encoding * is_affected + warnings)


def _entries(text: str, name: str, wants_feeds: bool, warnings: list[str]) -> Iterator[Entry]:
    ending = Path(name).suffix.lower()
    if _MARKUP.match(re.sub(r"(?s)^\s*<!--.*?-->", "", text[:5000])) and ending != ".md":
        if re.search(r"<(?:rss|feed)\b", text[:2000]):
            raise UnreadableError("it is a feed. Add the feed's own URL as a source.")
        return entries_of_markup(text, name, wants_feeds=wants_feeds)
    if ending != ".md" and BIBTEX_ENTRY.search(text[:20_000]):
        return entries_of_bibtex(text, name)
    if _JSON.match(text):
        return (Entry(url, name) for url in _urls_of_json(_parsed_json(text)))
    if (declared := DECLARED_SEPARATOR.match(text)) and declared[1] != '"':
        return _entries_of_table(text[declared.end() :], declared[1], name, warnings)
    if separator := _separator(text, is_table=ending in (".csv", ".tsv")):
        return _entries_of_table(text, separator, name, warnings)
    return entries_of_text(text, name, is_markdown=ending in (".md", ".markdown"))


def _separator(text: str, *, is_table: bool) -> str | None:
    """None for a plain list, in which a comma may be part of a URL."""
    lines = [line for line in text[:100_000].splitlines() if line.strip() and line[0] != "#"][:200]
    for line in lines[:5]:
        for mark in _SEPARATORS:
            if URL_HEADERS.intersection(map(fold_key, line.split(mark))):
                return mark if mark in line else NO_SEPARATOR
    counts = {mark: sum(mark in line for line in lines) for mark in _SEPARATORS}
    mark = max(counts, key=counts.__getitem__)
    is_even = len({line.count(mark) for line in lines}) == 1 and len(lines) > 1
    has_one_url = not any(re.search(rf"://.*{mark}\s*https?://", line) for line in lines)
    is_split = counts[mark] > len(lines) * 0.6 and "](" not in text
    return mark if is_split and (is_table or (is_even and has_one_url)) else None


def _entries_of_table(text: str, separator: str, name: str, warnings: list[str]) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LIST_MEGABYTES << 20))
    rows = Rows(text, separator)
    numbered = list(enumerate(rows, 1))
    warnings += rows.warnings
    return entries_of_rows(numbered, name)


def _parsed_json(text: str) -> list[Any]:
    """One value, or one on each line."""
    values, at, decoder = [], 0, json.JSONDecoder()
    try:
        while start := re.compile(r"\S").search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not valid JSON ({error}).") from error
    return values


def _urls_of_json(values: list[Any]) -> Iterator[str]:
    pending: list[tuple[str, Any]] = [("url", values)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, list):
            pending += [(key, inner) for inner in reversed(value)]
        elif isinstance(value, dict):
            is_named = URL_HEADERS.intersection(map(fold_key, value))
            inner = [(fold_key(k), v) for k, v in value.items()]
            pending += [(k, v) for k, v in inner if k in URL_HEADERS or not is_named][::-1]
        elif isinstance(value, str) and (key in URL_HEADERS or "://" in value[:10]):
            if key in URL_HEADERS or looks_like_url(value):
                yield value
