"""Decides which columns fill which fields. Pure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

from gleanery.core.entities.types import EntityType, Field
from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice, join_lines
from gleanery.core.text import fold_key
from gleanery.curate.imports.cells import is_missing, parse_clock
from gleanery.files.reading.sheet import Sheet, listed

ColumnChoices = Mapping[str, str | Sequence[str] | None]
"""For a field: a column, several to be joined, or None to leave it out."""
ColumnMap = dict[str, list[int]]

_TIME_WORDS = frozenset("time times uhrzeit zeit heure horaire hora ora orario tijd tid".split())
_SAMPLE = 200


def known_headers(entity_type: EntityType) -> frozenset[str]:
    return frozenset().union(*(_field_words(name, f) for name, f in entity_type.fields.items()))


def map_columns(
    entity_type: EntityType, sheet: Sheet, wishes: ColumnChoices, roles: Mapping[int, str]
) -> ColumnMap:
    """The places of each field's columns, in the type's order.

    `roles` has, by place, the role of each column that was renamed, for which it then stands.
    """
    places = _map_chosen(entity_type, sheet, wishes)
    used = {place for own in places.values() for place in own}
    free = {n: fold_key(header) for n, header in enumerate(sheet.headers) if n not in used}
    clocks = {n: header for n, header in free.items() if _holds_clocks(sheet, n)}
    problems: list[str] = []

    def claim(candidates: Mapping[str, list[int]]) -> None:
        for name, found in candidates.items():
            columns = [sheet.columns[place] for place in found]
            rivals = [other for other in candidates if found and candidates[other] == found]
            if len(found) > 1:
                message = f"The columns {listed(columns)} could each be {name}."
                problems.append(Notice(message, "column_unclear", field=name, column=columns[0]))
            elif rivals[1:] and name == rivals[0]:
                message = f"The column {listed(columns)} could be {' or '.join(rivals)}."
                problems.append(Notice(message, "column_unclear", field=name, column=columns[0]))
            for place in found:
                places.setdefault(name, []).append(place)
                free.pop(place, None)

    for words_of in _TIERS:
        claim(
            {
                name: _find_columns(
                    free, words_of(name, field), clocks if field.kind == "date" else ()
                )
                for name, field in entity_type.fields.items()
                if name not in places
            }
        )
    claim(
        {
            name: _find_columns(
                {n: roles[n] for n in free if n in roles}, _field_words(name, field)
            )
            for name, field in entity_type.fields.items()
            if name not in places
        }
    )
    claim(
        _find_clock_columns(entity_type, sheet, places, {n: clocks[n] for n in clocks if n in free})
    )
    problems += [
        Notice(
            f"No column is {name}, which every {entity_type.noun} needs. "
            f"The columns are: {listed(sheet.columns)}.",
            "column_missing",
            field=name,
        )
        for name in entity_type.needed
        if not places.get(name)
    ]
    if problems:
        raise UsageError(join_lines(problems))
    return {name: places[name] for name in entity_type.fields if places.get(name)}


def _map_chosen(entity_type: EntityType, sheet: Sheet, wishes: ColumnChoices) -> ColumnMap:
    names = {fold_key(name): name for name in entity_type.fields}
    places: ColumnMap = {}
    for given, columns in wishes.items():
        name = given if given in entity_type.fields else names.get(fold_key(given), given)
        field = entity_type.field(name)
        wanted = [columns] if isinstance(columns, str) else columns or []
        own = places.setdefault(name, [])
        own += [sheet.column(column) for column in wanted if column.strip()]
        if len(own) > 1 and field.kind in ("url", "email", "number", "year") and not field.multiple:
            raise UsageError(f"{name} takes one value, so it cannot come from several columns.")
    return places


def _field_words(name: str, field: Field) -> set[str]:
    return set(map(fold_key, (name, *field.aliases)))


def _find_columns(
    headers: Mapping[int, str], words: Iterable[str], but: Iterable[int] = ()
) -> list[int]:
    wanted, barred = set(map(fold_key, words)), set(but)
    return [place for place, header in headers.items() if header in wanted and place not in barred]


def _holds_clocks(sheet: Sheet, place: int) -> bool:
    cells = list(islice((r[place] for r in sheet.rows if not is_missing(r[place])), _SAMPLE))
    return sum(parse_clock(cell) is not None for cell in cells) * 2 > len(cells)


def _find_clock_columns(
    entity_type: EntityType, sheet: Sheet, places: ColumnMap, clocks: Mapping[int, str]
) -> ColumnMap:
    """`Start time` goes with the start, and a plain `Time` with the type's first date."""
    dates = {n: f for n, f in entity_type.fields.items() if f.kind == "date" and not f.multiple}
    dated = [name for name in dates if places.get(name)]
    found = {}
    for name, field in dates.items():
        own = places.get(name)
        if dated and (own is None or (len(own) == 1 and not _holds_clocks(sheet, own[0]))):
            words = _field_words(name, field)
            words |= {word + time for word in words for time in _TIME_WORDS}
            found[name] = _find_columns(clocks, words | _TIME_WORDS if name == dated[0] else words)
    return found


_TIERS: tuple[Callable[[str, Field], Iterable[str]], ...] = (
    lambda name, field: [name],
    lambda name, field: field.aliases,
    lambda name, field: [*field.schema_org, *(f"{word} name" for word in (name, *field.aliases))],
)
