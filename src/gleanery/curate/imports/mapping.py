"""Decides which columns of an imported table fill which fields."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from gleanery.core.entities.types import EntityField, EntityType
from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice, join_lines
from gleanery.core.text import fold_key
from gleanery.core.word_lists import load_toml, words_in
from gleanery.curate.imports.cells import is_missing, parse_clock
from gleanery.files.readers.sheet import Sheet, list_names

ColumnChoices = Mapping[str, str | Sequence[str] | None]
"""For a field: a column, several to be joined, or None to leave it out."""
ColumnMap = dict[str, list[int]]
"""For each field, the indexes of its columns."""

_TIME_WORDS = words_in(load_toml(__package__, "words.toml")["time_header"])
_CELLS_SAMPLED = 200

# The headers that stand for a field, from the surest to the loosest.
_HEADER_TIERS: tuple[Callable[[str, EntityField], Iterable[str]], ...] = (
    lambda name, field: [name],
    lambda name, field: field.aliases,
    lambda name, field: [*field.schema_org, *(f"{word} name" for word in (name, *field.aliases))],
)


def known_headers(entity_type: EntityType) -> frozenset[str]:
    return frozenset().union(*(_field_words(name, f) for name, f in entity_type.fields.items()))


def single_dates(entity_type: EntityType) -> dict[str, EntityField]:
    return {n: f for n, f in entity_type.fields.items() if f.kind == "date" and not f.multiple}


def map_columns(
    entity_type: EntityType, sheet: Sheet, choices: ColumnChoices, roles: Mapping[int, str]
) -> ColumnMap:
    """Each field's columns, in the type's order: those that the user chose, or else by header.

    `roles` has, by index, the role of each dataset column that was renamed. It counts as a header.
    """
    mapping = _map_chosen(entity_type, sheet, choices)
    used = {index for own in mapping.values() for index in own}
    free = {n: fold_key(header) for n, header in enumerate(sheet.headers) if n not in used}
    clocks = {n: header for n, header in free.items() if _holds_clocks(sheet, n)}
    problems: list[str] = []

    def unmapped() -> list[tuple[str, EntityField]]:
        return [(name, field) for name, field in entity_type.fields.items() if name not in mapping]

    def assign(candidates: ColumnMap) -> None:
        problems.extend(_find_ambiguities(sheet, candidates))
        for name, found in candidates.items():
            for index in found:
                mapping.setdefault(name, []).append(index)
                free.pop(index, None)

    for headers_of in _HEADER_TIERS:
        candidates = {}
        for name, field in unmapped():
            found = _find_columns(free, headers_of(name, field))
            candidates[name] = [n for n in found if field.kind != "date" or n not in clocks]
        assign(candidates)
    by_role = {index: roles[index] for index in free if index in roles}
    assign({name: _find_columns(by_role, _field_words(name, field)) for name, field in unmapped()})
    free_clocks = {index: header for index, header in clocks.items() if index in free}
    assign(_find_clock_columns(entity_type, sheet, mapping, free_clocks))
    problems.extend(_find_missing(entity_type, sheet, mapping))
    if problems:
        raise UsageError(join_lines(problems))
    return {name: mapping[name] for name in entity_type.fields if mapping.get(name)}


def _find_ambiguities(sheet: Sheet, candidates: ColumnMap) -> Iterator[Notice]:
    """The fields that several columns could fill, and the columns that could fill several."""
    for name, found in candidates.items():
        columns = [sheet.columns[index] for index in found]
        rivals = [other for other in candidates if found and candidates[other] == found]
        if len(found) > 1:
            message = f"The columns {list_names(columns)} could each be {name}."
        elif len(rivals) > 1 and name == rivals[0]:
            message = f"The column {list_names(columns)} could be {' or '.join(rivals)}."
        else:
            continue
        yield Notice(message, "column_unclear", field=name, column=columns[0])


def _find_missing(entity_type: EntityType, sheet: Sheet, mapping: ColumnMap) -> Iterator[Notice]:
    for name in entity_type.needed:
        if not mapping.get(name):
            message = (
                f"No column is {name}, which every {entity_type.noun} needs. "
                f"The columns are: {list_names(sheet.columns)}."
            )
            yield Notice(message, "column_missing", field=name)


def _map_chosen(entity_type: EntityType, sheet: Sheet, choices: ColumnChoices) -> ColumnMap:
    names = {fold_key(name): name for name in entity_type.fields}
    mapping: ColumnMap = {}
    for given, columns in choices.items():
        name = given if given in entity_type.fields else names.get(fold_key(given), given)
        field = entity_type.field(name)
        wanted = [columns] if isinstance(columns, str) else columns or []
        own = mapping.setdefault(name, [])
        own += [sheet.column(column) for column in wanted if column.strip()]
        if len(own) > 1 and field.kind in ("url", "email", "number", "year") and not field.multiple:
            raise UsageError(f"{name} takes one value, so it cannot come from several columns.")
    return mapping


def _field_words(name: str, field: EntityField) -> set[str]:
    return set(map(fold_key, (name, *field.aliases)))


def _find_columns(headers: Mapping[int, str], words: Iterable[str]) -> list[int]:
    wanted = set(map(fold_key, words))
    return [index for index, header in headers.items() if header in wanted]


def _holds_clocks(sheet: Sheet, index: int) -> bool:
    cells = list(islice((r[index] for r in sheet.rows if not is_missing(r[index])), _CELLS_SAMPLED))
    return sum(parse_clock(cell) is not None for cell in cells) * 2 > len(cells)


def _find_clock_columns(
    entity_type: EntityType, sheet: Sheet, mapping: ColumnMap, clocks: Mapping[int, str]
) -> ColumnMap:
    """`Start time` goes with the start, and a plain `Time` with the type's first date."""
    dates = single_dates(entity_type)
    dated = [name for name in dates if mapping.get(name)]
    found = {}
    for name, field in dates.items():
        own = mapping.get(name)
        if dated and (own is None or (len(own) == 1 and not _holds_clocks(sheet, own[0]))):
            words = _field_words(name, field)
            words |= {word + time for word in words for time in _TIME_WORDS}
            found[name] = _find_columns(clocks, words | _TIME_WORDS if name == dated[0] else words)
    return found
