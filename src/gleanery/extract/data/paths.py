"""Paths into data. A path is a JMESPath expression, with functions that word a value for display.

    results[].title                          the titles of all results
    concat('$', number(price, '1,234.00'))   $1,738.16
    date(published, 'MMM d, y', 'en')        Sep 3, 2025

The same function reads a record at analysis and in every run.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache
from html import escape
from math import isfinite
from typing import Any

import jmespath
from babel import Locale, UnknownLocaleError
from babel.dates import parse_pattern
from babel.numbers import get_currency_symbol
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions, signature

from gleanery.core.errors import UsageError
from gleanery.core.limits import MAX_PAGE_BYTES
from gleanery.core.text import clean, storable
from gleanery.core.urls import resolve
from gleanery.extract.data.parsing import DataError
from gleanery.extract.listing.extraction import Row
from gleanery.extract.listing.plan import Cells, Field
from gleanery.html.document import Document
from gleanery.html.text import text_of

MAX_PATH_LENGTH = 1_000

_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_PROJECTION = re.compile(r"([\w.]+\[\])\.([\w.]+)")
_DOT_NET_DATE = re.compile(r"/Date\((\d{9,13})(?:[+-]\d{4})?\)/")
_NUMBER_SAMPLE = re.compile(r"1(\D?)234(?:([.,])(0*)(#*))?")
_BUILT_IN = {"join", "length", "map", "not_null", "reverse", "sort_by", "to_number", "values"}
"""The other functions of JMESPath, and its multi-selects, could make a small answer huge."""
_MAX_FUNCTIONS = 30
_SECONDS_SINCE_EPOCH = range(10**8, 10**10)
_ANY: Any = {"types": []}
_TEXT: Any = {"types": ["string"]}


@dataclass(slots=True)
class DataRow(Row):
    """A row that was read from a record, and so has no elements."""

    record: Any = None

    @property
    def html(self) -> str:
        return f"<pre>{escape(json.dumps(self.record, ensure_ascii=False), quote=False)}</pre>"


def join_path(parent: str, key: str) -> str:
    name = key if _PLAIN_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)
    return name if parent in ("", "@") else f"{parent}.{name}"


def quote_text(text: str) -> str:
    """The text as a literal within a path."""
    if "'" in text or "\\" in text:
        return "`" + json.dumps(text, ensure_ascii=False).replace("`", "\\`") + "`"
    return f"'{text}'"


def check_path(path: str) -> str:
    """Raise `UsageError` unless the path can be evaluated."""
    _compile(path)
    return path


def evaluate(path: str, data: Any) -> Any:
    try:
        return _compile(path).search(data, _OPTIONS)
    except (JMESPathError, TypeError) as error:
        raise DataError(f"{path} does not fit its values") from error


def read_cells(record: Any, fields: Sequence[Field], base_url: str) -> Cells:
    cells: Cells = {}
    for field in fields:
        if field.type == "currency" or not field.path:
            continue
        # A page shows a text on one line, while data of its own keeps its layout.
        word = to_text if field.selector else _to_lines
        texts = [word(value) for value in _read_values(field.path, record)]
        if field.type == "url":
            texts = [text and (resolve(base_url, text) or text) for text in texts]
        if field.selector or not field.multiple:
            texts = list(filter(None, texts))
        if any(texts):
            cells[field.name] = texts if field.multiple else ", ".join(texts)
    return cells


def _read_values(path: str, record: Any) -> list[Any]:
    """`a[].b` keeps a place for each of `a` that lacks `b`, so that it lines up with `a[].c`."""
    if projection := _PROJECTION.fullmatch(path):
        return [evaluate(projection[2], held) for held in evaluate(projection[1], record) or ()]
    value = evaluate(path, record)
    return value if isinstance(value, list) else [value]


def _to_lines(value: Any) -> str:
    return (
        storable(value).replace("\r\n", "\n").strip() if isinstance(value, str) else to_text(value)
    )


def read_rows(records: Sequence[Any], fields: Sequence[Field], base_url: str) -> list[Row]:
    return [DataRow(read_cells(one, fields, base_url), [], record=one) for one in records]


def to_text(value: Any) -> str:
    """A value as a cell. Empty for null and for an object, whose keys are read one by one."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float):
        return format(Decimal(repr(value)), "f") if isfinite(value) else ""
    if value is None or isinstance(value, dict):
        return ""
    return json.dumps(value, ensure_ascii=False)


def html_to_text(html: str) -> str:
    if "<" not in html and "&" not in html:
        return clean(html)
    body = Document(f"<body>{html}", "about:blank", has_columns=False).parser.body
    return text_of(body) if body else ""


def parse_moment(value: Any) -> datetime | None:
    """An ISO 8601 text, or a count of seconds or milliseconds since 1970."""
    if isinstance(value, str) and (wrapped := _DOT_NET_DATE.fullmatch(value)):
        value = int(wrapped[1])
    if isinstance(value, int | float) and not isinstance(value, bool) and isfinite(value):
        seconds = value if value < _SECONDS_SINCE_EPOCH.stop else value / 1000
        return (
            datetime.fromtimestamp(seconds, UTC) if int(seconds) in _SECONDS_SINCE_EPOCH else None
        )
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) and "-" in value else None
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _compile(path: str) -> Any:
    if len(path) > MAX_PATH_LENGTH:
        raise UsageError(f"A path may have at most {MAX_PATH_LENGTH:,} characters.")
    try:
        compiled = jmespath.compile(path)
    except (JMESPathError, RecursionError) as error:
        raise UsageError(f"{path!r} is not a path such as data.items or author.name.") from error
    nodes = list(_walk(compiled.parsed))
    names = [node["value"] for node in nodes if node["type"] == "function_expression"]
    for name in names:
        if name not in _BUILT_IN and f"_func_{name}" not in vars(_DisplayFunctions):
            raise UsageError(f"A path has no function {name}().")
    if len(names) > _MAX_FUNCTIONS or any(n["type"].startswith("multi_select") for n in nodes):
        raise UsageError(f"{path!r} builds values of its own, and a path may only pick some.")
    return compiled


def _walk(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _walk(child)


def _to_decimal(value: Any) -> Decimal | None:
    text = to_text(value)
    return Decimal(text) if re.fullmatch(r"-?\d{1,30}(?:\.\d{1,30})?", text) else None


@lru_cache(maxsize=64)
def _find_locale(name: str) -> Locale:
    try:
        return Locale.parse(name)
    except (ValueError, UnknownLocaleError) as error:
        raise DataError(f"there is no locale {name!r}") from error


class _DisplayFunctions(Functions):
    """JMESPath finds these by their names. Each gives null for null."""

    @signature({"types": [], "variadic": True})
    def _func_concat(self, *parts: Any) -> str | None:
        texts = [part if isinstance(part, str) else to_text(part) for part in parts]
        if sum(map(len, texts)) > MAX_PAGE_BYTES:
            raise DataError("a path makes a text that is larger than a page may be")
        return "".join(texts) if all(texts) else None

    @signature(_ANY)
    def _func_text(self, html: Any) -> Any:
        if isinstance(html, list):
            return [html_to_text(to_text(part)) for part in html]
        return html_to_text(html) if isinstance(html, str) else html

    @signature(_ANY)
    def _func_json(self, value: Any) -> str | None:
        return json.dumps(value, ensure_ascii=False) if value else None

    @signature(_ANY)
    def _func_is_set(self, value: Any) -> bool:
        return bool(value) and _to_decimal(value) != 0

    @signature(_ANY)
    def _func_upper(self, value: Any) -> str:
        return to_text(value).upper()

    @signature(_ANY)
    def _func_lower(self, value: Any) -> str:
        return to_text(value).lower()

    @signature(_ANY)
    def _func_capitalize(self, value: Any) -> str:
        return to_text(value).replace("_", " ").capitalize()

    @signature(_ANY)
    def _func_title(self, value: Any) -> str:
        return to_text(value).replace("_", " ").title()

    @signature(_ANY)
    def _func_symbol(self, currency: Any) -> str:
        return get_currency_symbol(to_text(currency).upper(), "en")

    @signature(_ANY)
    def _func_cents(self, value: Any) -> str | None:
        number = _to_decimal(value)
        return None if number is None else format(number / 100, "f")

    @signature(_ANY, _TEXT)
    def _func_number(self, value: Any, sample: str) -> str | None:
        """`sample` is 1234 as it would be written. `0` is a fixed decimal, `#` an optional one."""
        if not (form := _NUMBER_SAMPLE.fullmatch(sample)):
            raise DataError(f"{sample!r} is no form of a number, such as '1,234.00'")
        if (number := _to_decimal(value)) is None:
            return None
        group, mark, fixed, optional = form.groups("")
        with localcontext(rounding=ROUND_HALF_UP):
            whole, _, decimals = f"{number:,.{len(fixed + optional)}f}".partition(".")
        decimals = decimals.rstrip("0").ljust(len(fixed), "0")
        return whole.replace(",", group) + (mark + decimals if decimals else "")

    @signature(_ANY, {"types": ["string"], "variadic": True})
    def _func_date(self, value: Any, pattern: str, locale: str = "en", zone: str = "") -> Any:
        """`pattern` is CLDR's. `zone` is `utc`, `local`, or empty for the time as it is written."""
        if (moment := parse_moment(value)) is None:
            return to_text(value)
        try:
            if zone == "local" and len(str(value)) == len("2000-01-01") and "-" in str(value):
                moment = moment.replace(tzinfo=UTC)  # as JavaScript reads a bare date
            if zone:
                moment = moment.astimezone(UTC if zone == "utc" else None)
            return parse_pattern(pattern).apply(moment, _find_locale(locale))
        except (ValueError, KeyError, OverflowError) as error:
            raise DataError(f"{value} cannot be written as {pattern!r}") from error

    @signature(_ANY)
    def _func_timestamp(self, value: Any) -> Any:
        moment = parse_moment(value)
        return moment.isoformat(timespec="seconds") if moment else value or None

    @signature(_ANY)
    def _func_entries(self, holder: Any) -> list[Any] | None:
        """An object's values as records, each with its `key`."""
        if not isinstance(holder, dict):
            return None
        values = ((key, v if isinstance(v, dict) else {"value": v}) for key, v in holder.items())
        return [{"key": key} | value for key, value in values]

    @signature(_ANY, _ANY)
    def _func_table(self, rows: Any, headers: Any) -> list[Any] | None:
        """Rows that are lists, as records."""
        if not (isinstance(rows, list) and isinstance(headers, list)):
            return None
        return [dict(zip(map(to_text, headers), row, strict=False)) for row in rows]

    @signature(_ANY)
    def _func_transpose(self, columns: Any) -> list[Any] | None:
        """An object of equally long lists, as records."""
        if not isinstance(columns, dict):
            return None
        lists = {name: values for name, values in columns.items() if isinstance(values, list)}
        if len(set(map(len, lists.values()))) > 1:
            raise DataError("its columns differ in length")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]


_OPTIONS = jmespath.Options(custom_functions=_DisplayFunctions())
