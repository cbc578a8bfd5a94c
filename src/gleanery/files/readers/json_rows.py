"""Reads JSON and JSON Lines as a table. A nested object gives columns such as `venue.name`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gleanery.core.notices import Notice
from gleanery.files.readers.layout import find_table
from gleanery.files.readers.sheet import (
    Cell,
    ReadOptions,
    Sheet,
    UnreadableError,
    check_size,
    is_blank,
    list_names,
    make_distinct,
)

_NON_SPACE = re.compile(r"\S")
_SURROGATE = re.compile(r"\\ud[89a-f]", re.I)
_LONGEST_INTEGER = 100


def read_json(text: str, options: ReadOptions, *, by_line: bool) -> Sheet:
    try:
        values = list(decode_json_values(text))
        if _SURROGATE.search(text):
            json.dumps(values, ensure_ascii=False).encode()  # raises for an unpaired surrogate
        if len(values) != 1 or (by_line and isinstance(values[0], dict)):
            return _build_sheet(values, options)
        return _choose_list(values[0], options)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UnreadableError(f"it is not valid JSON at {where}: {error.msg}.") from error
    except RecursionError as error:
        raise UnreadableError("it is nested too deeply.") from error
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])
        raise UnreadableError(f"it holds {half}, which is half of a character.") from error


def decode_json_values(text: str) -> Iterator[Any]:
    """The one value of a JSON text, or each of several in a row."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_build_object,
        parse_constant=lambda _: None,
        parse_int=_parse_int,
        strict=False,
    )
    at = 0
    while start := _NON_SPACE.search(text, at):
        value, at = decoder.raw_decode(text, start.start())
        yield value


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key keeps both of its values."""
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    check_size(1, len(pairs))
    keys, values = zip(*pairs, strict=True)
    return dict(zip(make_distinct(keys), values, strict=True))


def _parse_int(digits: str) -> int | str:
    return int(digits) if len(digits) < _LONGEST_INTEGER else digits


def _choose_list(value: Any, options: ReadOptions) -> Sheet:
    if isinstance(value, list):
        return _build_sheet(value, options)
    if not isinstance(value, dict):
        raise UnreadableError("it holds a single value, not a list of rows.")
    arrays = dict(_find_lists(value, ""))
    if options.sheet is None and not arrays:
        return _build_sheet([value], options)
    name = next(iter(arrays)) if options.sheet is None and len(arrays) == 1 else options.sheet
    if name not in arrays:
        problem = f"it has no list {name!r}" if name else "it holds several lists"
        lists = list_names(list(arrays))
        raise UnreadableError(Notice(f"{problem}.", "several_lists", lists=lists))
    sheet = _build_sheet(arrays[name], options)
    sheet.name, sheet.sheet_names = name, list(arrays)
    return sheet


def _find_lists(holder: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for key, value in holder.items():
        if isinstance(value, dict):
            yield from _find_lists(value, f"{prefix}{key}.")
        elif isinstance(value, list) and any(isinstance(one, dict) for one in value):
            yield prefix + key, value


def _build_sheet(values: list[Any], options: ReadOptions) -> Sheet:
    if values and all(isinstance(value, list) for value in values):
        check_size(len(values), max(map(len, values)))
        grid = [[[cell] if isinstance(cell, dict) else cell for cell in row] for row in values]
        return find_table(grid, options)
    kept: dict[int, dict[str, Cell]] = {}
    for number, value in enumerate(values, 1):
        if value is not None and not isinstance(value, dict):
            raise UnreadableError(f'row {number:,} is not an object such as {{"name": "..."}}.')
        flat = _build_object(list(_flatten(value or {}, "")))
        if not all(map(is_blank, flat.values())):
            kept[number] = flat
    if not kept:
        raise UnreadableError("it is empty.")
    headers = _find_headers(list(kept.values()))
    rows = [[flat.get(key) for key in headers] for flat in kept.values()]
    return Sheet(headers, rows, list(kept), objects=[values[number - 1] for number in kept])


def _find_headers(rows: list[dict[str, Cell]]) -> list[str]:
    headers = list(dict.fromkeys(key for row in rows for key in row))
    check_size(len(rows), len(headers))
    # A null in place of an object is not a column of its own.
    parents = {key[: dot.start()] for key in headers for dot in re.finditer(r"\.", key)}
    empty = {key for key in parents if all(is_blank(row.get(key)) for row in rows)}
    return [key for key in headers if key not in empty]


def _flatten(value: dict[str, Any], prefix: str) -> Iterator[tuple[str, Cell]]:
    for key, inner in value.items():
        if isinstance(inner, dict):
            yield from _flatten(inner, f"{prefix}{key}.")
        elif isinstance(inner, list) and inner and all(isinstance(one, dict) for one in inner):
            gathered: dict[str, list[Any]] = {}
            for one in inner:
                for name, cell in _flatten(one, f"{prefix}{key}."):
                    gathered.setdefault(name, []).extend(cell if isinstance(cell, list) else [cell])
            yield from gathered.items()
        else:
            yield prefix + key, inner
