"""JSON and JSON Lines. A nested object gives columns such as `venue.name`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gleanery.core.notices import Notice
from gleanery.files.reading.layout import laid_out
from gleanery.files.reading.sheet import (
    Cell,
    ReadOptions,
    Sheet,
    UnreadableError,
    check_size,
    distinct,
    is_blank,
    listed,
)

_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\ud[89a-f]", re.I)


def read_json(text: str, options: ReadOptions, *, by_line: bool) -> Sheet:
    try:
        values = list(_values(text))
        if _SURROGATE.search(text):
            json.dumps(values, ensure_ascii=False).encode()
        if len(values) != 1 or (by_line and isinstance(values[0], dict)):
            return _sheet(values, options)
        return _chosen(values[0], options)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UnreadableError(f"it is not valid JSON at {where}: {error.msg}.") from error
    except RecursionError as error:
        raise UnreadableError("it is nested too deeply.") from error
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])
        raise UnreadableError(f"it holds {half}, which is half of a character.") from error


def _values(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(
        object_pairs_hook=_object, parse_constant=lambda _: None, parse_int=_whole, strict=False
    )
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = decoder.raw_decode(text, space.end())
        yield value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key keeps both of its values."""
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    check_size(1, len(pairs))
    keys, values = zip(*pairs, strict=True)
    return dict(zip(distinct(keys), values, strict=True))


def _whole(digits: str) -> int | str:
    return int(digits) if len(digits) < 100 else digits


def _chosen(value: Any, options: ReadOptions) -> Sheet:
    if isinstance(value, list):
        return _sheet(value, options)
    if not isinstance(value, dict):
        raise UnreadableError("it holds a single value, not a list of rows.")
    arrays = dict(_arrays(value, ""))
    if options.sheet is None and not arrays:
        return _sheet([value], options)
    name = next(iter(arrays)) if options.sheet is None and len(arrays) == 1 else options.sheet
    if name not in arrays:
        problem = f"it has no list {name!r}" if name else "it holds several lists"
        raise UnreadableError(Notice(f"{problem}.", "several_lists", lists=listed(list(arrays))))
    sheet = _sheet(arrays[name], options)
    sheet.name, sheet.sheet_names = name, list(arrays)
    return sheet


def _arrays(holder: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for key, value in holder.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{key}.")
        elif isinstance(value, list) and any(isinstance(one, dict) for one in value):
            yield prefix + key, value


def _sheet(values: list[Any], options: ReadOptions) -> Sheet:
    if values and all(isinstance(value, list) for value in values):
        check_size(len(values), max(map(len, values)))
        grid = [[[cell] if isinstance(cell, dict) else cell for cell in row] for row in values]
        return laid_out(grid, options)
    kept: dict[int, dict[str, Cell]] = {}
    for number, value in enumerate(values, 1):
        if value is not None and not isinstance(value, dict):
            raise UnreadableError(f'row {number:,} is not an object such as {{"name": "..."}}.')
        flat = _object(list(_flattened(value or {}, "")))
        if not all(map(is_blank, flat.values())):
            kept[number] = flat
    if not kept:
        raise UnreadableError("it is empty.")
    headers = list(dict.fromkeys(key for flat in kept.values() for key in flat))
    check_size(len(kept), len(headers))
    # A null in place of an object is not a column of its own.
    holders = {key[: dot.start()] for key in headers for dot in re.finditer(r"\.", key)}
    empty = {key for key in holders if all(is_blank(flat.get(key)) for flat in kept.values())}
    headers = [key for key in headers if key not in empty]
    rows = [[flat.get(key) for key in headers] for flat in kept.values()]
    return Sheet(headers, rows, list(kept), objects=[values[number - 1] for number in kept])


def _flattened(value: dict[str, Any], prefix: str) -> Iterator[tuple[str, Cell]]:
    for key, inner in value.items():
        if isinstance(inner, dict):
            yield from _flattened(inner, f"{prefix}{key}.")
        elif isinstance(inner, list) and inner and all(isinstance(one, dict) for one in inner):
            gathered: dict[str, list[Any]] = {}
            for one in inner:
                for name, cell in _flattened(one, f"{prefix}{key}."):
                    gathered.setdefault(name, []).extend(cell if isinstance(cell, list) else [cell])
            yield from gathered.items()
        else:
            yield prefix + key, inner
