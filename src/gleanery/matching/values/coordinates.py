"""Finds coordinates, in one column or two, and makes them one column of points."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from statistics import median

from gleanery.matching.columns.column import Cell, Column, merge_columns
from gleanery.matching.columns.headers import other_words

DEGREE = 111_000.0
"""Metres in a degree of latitude."""

_GRID = re.compile(r"-?\d{4,8}(?:\.\d+)?")
_DECIMAL = r"[-+]?\d{1,3}(?:\.\d+)?"
_PLAIN = re.compile(_DECIMAL)
_DEGREES = re.compile(
    r"([NSEW])? ?([-+]?\d{1,3}(?:\.\d+)?) ?[°º]? ?"
    r"(?:(?<=[°º ])(\d\d?(?:\.\d+)?) ?['′’] ?(?:(\d\d?(?:\.\d+)?) ?(?:[\"″”]|'')?)?)? ?([NSEWO])?"
)
_PAIR = re.compile(r"[(\[]? ?([^;]+?)(?: ?[;/] ?|, |(?<=[NS]),? ?)([^;]+?) ?[)\]]?")
_BARE_PAIR = re.compile(rf"(?:geo:)?[(\[]? ?({_DECIMAL})(?:, ?| )({_DECIMAL}) ?[)\]]?")
_LONGITUDE_FIRST = re.compile(
    rf"(?i)(?:\bpoint ?z? ?\(|coordinates[\"']?: ?\[|^point, ) ?({_DECIMAL}),? ?({_DECIMAL})"
)
_NAMED = [
    re.compile(rf"(?i)\b{key}\w*[\"']? ?[:=] ?[\"']?({_DECIMAL})") for key in ("lat", "l[on]")
]
_FINE = re.compile(r"\.\d{3}")


def join_coordinates(columns: Sequence[Column]) -> list[Column]:
    """Joins the columns of coordinates. A point's cell is its latitude and its longitude."""
    found = [_as_points(column) or column for column in _with_grid_as_degrees(columns)]
    while pair := _next_pair(found):
        rows = zip(pair[0].cells, pair[1].cells, strict=True)
        cells = [_point(north[0], east[0]) if north and east else () for north, east in rows]
        is_headed = "latitude" in pair[0].hints
        owner = other_words(pair[0].name, "latitude", "point") if is_headed else ()
        name = " ".join([*owner, "coordinates"])
        found = merge_columns(found, pair, Column(name, "point", "detail", cells, "place"))
    # Exports often hold the same points twice: as two numbers and as one text.
    points = sorted((c for c in found if c.kind == "point"), key=lambda column: -column.filled)
    repeats = [b for at, b in enumerate(points) if any(_are_alike(a, b) for a in points[:at])]
    return [column for column in found if not any(column is repeat for repeat in repeats)]


def _with_grid_as_degrees(columns: Sequence[Column]) -> list[Column]:
    """Turns eastings and northings into degrees near 1, 1. Only their distances matter."""
    found = list(columns)
    if not any("latitude" in column.hints for column in columns):
        for at, column in enumerate(columns):
            axis = "y" if "northing" in column.hints else "x" if "easting" in column.hints else None
            if axis and column.role == "detail":
                on_globe = column.share(_GRID.fullmatch) < 0.6
                found[at] = replace(column if on_globe else _as_degrees(column), name=axis)
    return found if {"x", "y"} <= {column.name for column in found} else list(columns)


def _as_degrees(column: Column) -> Column:
    origin = median(float(value) for value in column.sample if _GRID.fullmatch(value)) - DEGREE
    return column.rewritten(
        lambda value: f"{(float(value) - origin) / DEGREE:.5f}" if _GRID.fullmatch(value) else ""
    )


def _as_points(column: Column) -> Column | None:
    is_hinted = bool(column.hints & {"point", "latitude"})
    if column.role != "detail":
        return None
    texts = [", ".join(cell) for cell in column.distinct[0]]
    sample = sorted(filter(None, texts))
    sample = sample[:: max(1, len(sample) // 40)]
    sure = sum(
        bool(_point_in(text) and (is_hinted or "°" in text or len(_FINE.findall(text)) >= 2))
        for text in sample
    )
    if not sure or sure < 0.6 * len(sample):
        return None
    points = column.for_rows(list(map(_point_in, texts)))
    return replace(column, kind="point", topic="place", cells=points)


def _point_in(text: str) -> Cell:
    if found := _LONGITUDE_FIRST.search(text):
        return _point(found[2], found[1])
    north, east = (pattern.search(text) for pattern in _NAMED)
    if north and east:
        return _point(north[1], east[1])
    found = _BARE_PAIR.fullmatch(text) or (_PAIR.fullmatch(text) if len(text) < 60 else None)
    if not found or not re.search(r"[.°]|,\d+[;,] ", text):
        return ()
    return _point(found[1], found[2]) or _point(found[2], found[1])


def _point(latitude: str, longitude: str) -> Cell:
    north, east = _degrees(latitude), _degrees(longitude)
    if not north or not east or abs(float(north)) > 90 or abs(float(east)) > 360:
        return ()
    return (north, east) if float(north) or float(east) else ()


def _degrees(text: str) -> str:
    """As a decimal number with about as many places as the text is exact to. Empty if none."""
    if _PLAIN.fullmatch(text):
        return text
    found = _DEGREES.fullmatch(text.replace(",", ".").replace("−", "-"))
    if not found:
        return ""
    before, degrees, minutes, seconds, after = found.groups()
    value = abs(float(degrees)) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    places = 4 if seconds else 2 if minutes else len(degrees.partition(".")[2])
    is_negative = degrees.startswith("-") or (before or after) in ("S", "W")
    return f"{-value if is_negative else value:.{places}f}"


def _next_pair(columns: Sequence[Column]) -> tuple[Column, Column] | None:
    """A column of latitudes and its column of longitudes."""
    free = [c for c in columns if c.kind != "point" and c.role == "detail"]
    for north_hint, east_hint in product(("latitude", "y"), ("longitude", "x")):
        norths, easts = (
            [c for c in free if _holds_degrees(c, hint)] for hint in (north_hint, east_hint)
        )
        if norths and easts and norths[0] is not easts[0]:
            return norths[0], easts[0]
    for first, second in pairwise(free):
        if _looks_like_degrees(first) and _looks_like_degrees(second):
            is_swapped = first.share(lambda value: abs(float(_degrees(value) or 0)) > 90) > 0.1
            return (second, first) if is_swapped else (first, second)
    return None


def _holds_degrees(column: Column, hint: str) -> bool:
    if hint in column.hints:
        return column.share(_degrees) >= 0.6
    is_axis = hint in other_words(column.name)
    return is_axis and column.share(lambda value: _FINE.search(_degrees(value))) >= 0.6


def _looks_like_degrees(column: Column) -> bool:
    """For a column with no telling header: many decimal places, and mostly between 1 and 180."""
    if column.hints - {"point", "id", "latitude", "longitude"}:
        return False
    if column.share(lambda value: re.search(r"\.\d{4}", _degrees(value))) < 0.8:
        return False
    sizes = [abs(float(degrees)) for value in column.sample if (degrees := _degrees(value))]
    return max(sizes) <= 180 and median(sizes) > 1


def _are_alike(a: Column, b: Column) -> bool:
    pairs = [(x, y) for x, y in zip(a.cells, b.cells, strict=True) if x and y]
    alike = sum(abs(float(x[0]) - float(y[0])) < 1e-3 for x, y in pairs)
    return alike > 0.9 * len(pairs)
