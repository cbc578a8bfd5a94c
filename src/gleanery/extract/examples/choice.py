"""Picks each example's column among those that hold its value, or says that it cannot tell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from gleanery.core.errors import UsageError
from gleanery.core.text import counted, shorten
from gleanery.extract.examples.candidates import Candidate, MatchQuality
from gleanery.extract.examples.matching import (
    SHORTEST_EXCERPT,
    Example,
    is_cut_from,
    text_key,
    url_key,
)
from gleanery.extract.examples.patterns import Likeness
from gleanery.extract.listing.plan import Field, ListPlan, Roles, texts_of
from gleanery.extract.repair.memory import find_place, stem_words
from gleanery.html.document import Document

_SAME_COLUMN = 0.9
_COPY_OF_MAIN_COLUMN = 0.5
"""Shares of the rows in which two columns agree. Items often repeat their title or link."""
_SHOWN_VALUES = 3
_SHOWN_COLUMNS = 4


@dataclass(frozen=True)
class ColumnChoice:
    field: Field
    """One of the plan's, or a new one with an empty name."""
    note: str
    """What the column holds, for the user to check."""
    warnings: list[str]


def choose_columns(
    document: Document, plan: ListPlan, found: Mapping[Example, list[Candidate]]
) -> dict[str, ColumnChoice]:
    """By example, its column. Raises `UsageError` where two fit as well as each other."""
    roles = Roles.of(plan.fields)
    columns = {
        example: _merge_alike(document, example, own, roles) for example, own in found.items()
    }
    rivals = {example: _find_rivals(example, own) for example, own in columns.items()}
    named = {e: _find_named(document, e, own) or rivals[e] for e, own in columns.items()}
    chosen = {example: own[0] for example, own in named.items() if len(own) == 1}
    for example in (example for example in found if example not in chosen):
        left = _narrow_by_others(named[example], list(chosen.values()))
        if len(left) > 1:
            raise UsageError(
                f"The example of {example.name}, {shorten(example.value, 60)!r}, is in "
                f"{len(left)} columns: {_list_columns(left)}. Give a value that only one has."
            )
        chosen[example] = left[0]
    names: dict[Field, str] = {}
    for example, candidate in chosen.items():
        if (other := names.setdefault(candidate.field, example.name)) != example.name:
            raise UsageError(f"The examples of {other} and {example.name} are in the same column.")
    choices = {}
    for example in found:
        passed_over = [column for column in rivals[example] if column.field not in names]
        column = _fall_back_on_namesake(example, chosen[example], plan)
        if example.name in (roles.link, "link") and column.field.name != roles.link:
            column = _mark_if_unique(column)
        choices[example.name] = _describe(example, column, passed_over)
    return choices


def _merge_alike(
    document: Document, example: Example, found: list[Candidate], roles: Roles
) -> list[Candidate]:
    """One candidate for each set that reads the same thing, with the best match of the set."""
    likeness = Likeness(example.value, example.context)
    most, best = max(one.filled for one in found), min(one.match for one in found)

    def is_main(one: Candidate) -> bool:
        return bool(one.field.name) and one.field.name in roles and one.match == best

    def preference(one: Candidate) -> tuple[object, ...]:
        is_own = bool(one.field.name) and one.match <= MatchQuality.PART
        is_stray = one.filled == 1 < most and len(example.value) >= SHORTEST_EXCERPT
        texts = [cell[0] for cell in one.cells if cell]
        is_url = one.field.type == "url"
        fit = round(sum(1 if is_url else likeness.of(text) - 0.4 for text in texts))
        length = sum(map(len, texts))
        return (
            not is_main(one),
            not is_own,
            is_stray,
            one.match,
            -fit,
            not one.field.multiple,
            length,
        )

    def is_twin(kept: Candidate, one: Candidate) -> bool:
        needed = _COPY_OF_MAIN_COLUMN if is_main(kept) else _SAME_COLUMN
        return _agree(kept, one, example, needed) or _are_nested(document, kept, one)

    kept: list[Candidate] = []
    for one in sorted(found, key=preference):
        twin = next((other for other in kept if is_twin(other, one)), None)
        if twin is None:
            kept.append(one)
        elif one.match < twin.match:
            kept[kept.index(twin)] = replace(twin, match=one.match)
    return kept


def _agree(a: Candidate, b: Candidate, example: Example, share: float) -> bool:
    """Whether the two have the same values, in that share of the rows where both have one."""
    if set(a.holders).isdisjoint(b.holders):
        return False
    pairs = [(x, y) for x, y in zip(a.cells, b.cells, strict=True) if x and y]
    types, context = {a.field.type, b.field.type}, example.context
    if types in ({"number"}, {"date"}):  # a price and a regular price differ in only a few rows
        return all(
            a.field.convert(x[0], context) == b.field.convert(y[0], context) for x, y in pairs
        )
    key = url_key if "url" in types else text_key
    same = sum(
        not set(map(key, x)).isdisjoint(map(key, y))
        or is_cut_from(x[0], y[0])
        or is_cut_from(y[0], x[0])
        for x, y in pairs
    )
    return same >= share * len(pairs)


def _are_nested(document: Document, a: Candidate, b: Candidate) -> bool:
    """Whether both read the example from the same spot, as a heading and its link do."""
    for number in set(a.holders) & set(b.holders):
        nodes = [one.rows[number].nodes.get(one.column) for one in (a, b)]
        elements = document.tree.elements_of([node for node in nodes if node])
        if len(elements) == 2 and elements[0].common_ancestor(elements[1]) in elements:
            are_two_parts = elements[0] is elements[1] and a.field.pattern and b.field.pattern
            return not are_two_parts
    return False


def _find_rivals(example: Example, columns: list[Candidate]) -> list[Candidate]:
    """The columns that the value alone cannot tell apart."""
    best = min(column.match for column in columns)
    # A number may as well have been picked out of a text as have filled a cell.
    limit = max(best, MatchQuality.PART) if example.is_bare_number else best
    rivals = [column for column in columns if column.match <= limit]
    regular = [c for c in rivals if c.field.name or c.filled * 2 >= len(c.cells)]
    namesake = (
        c for c in columns if c.field.name == example.name and c.match <= MatchQuality.EQUIVALENT
    )
    return list(dict.fromkeys([*(regular or rivals), *namesake]))


def _find_named(document: Document, example: Example, columns: list[Candidate]) -> list[Candidate]:
    """The best of the columns that the page calls what the user does.

    The user may be correcting the field of that name. Then only words that a visitor sees count,
    since a class may be what misled analysis.
    """
    wanted = set(stem_words(example.name))
    near = [column for column in columns if column.match <= MatchQuality.UNSEEN]
    may_correct = any(column.field.name == example.name for column in near)
    named = []
    for column in near if wanted and len(near) > 1 else ():
        field = column.field
        nodes = [row.nodes[column.column] for row in column.rows if column.column in row.nodes]
        place = find_place(document, nodes, column.rows, field.attribute)
        beside = stem_words(re.sub(r"\\\w|s\?", " ", field.pattern or ""))
        words = {*place.caption, *(beside if field.pattern else place.unit)}
        if not may_correct:
            words.update(place.marks, stem_words(f"{field.name} {field.attribute or ''}"))
        if wanted <= words:
            named.append(column)
    return named and _find_rivals(example, named)


def _narrow_by_others(rivals: list[Candidate], chosen: Sequence[Candidate]) -> list[Candidate]:
    """Another example's column is taken, and examples mostly come from one row."""
    free = [one for one in rivals if all(one.field != other.field for other in chosen)] or rivals
    rows = [set(other.holders) for other in chosen]
    shared = set.intersection(*rows) if rows else set()
    beside = [one for one in free if shared.intersection(one.holders)]
    return beside if beside and len(shared) == 1 else free


def _fall_back_on_namesake(example: Example, chosen: Candidate, plan: ListPlan) -> Candidate:
    """The column, with the corrected field's values in the rows where it has none.

    That is right where the two are one field in different markup: no row has both, or this is a
    reduced price and that the regular one.
    """
    new, context = chosen.field, example.context
    old = next((field for field in plan.fields if field.name == example.name), None)
    if old is None or old == new or new.is_json_ld or new.is_heading or old.type == "currency":
        return chosen
    if (old.attribute, old.pattern, old.multiple) != (new.attribute, new.pattern, new.multiple):
        return chosen
    pairs = list(
        zip(chosen.cells, (texts_of(r.cells.get(old.name)) for r in chosen.rows), strict=True)
    )
    both = [(new.convert(a[0], context), old.convert(b[0], context)) for a, b in pairs if a and b]
    is_reduced = all(
        new.money
        and old.money
        and isinstance(a, int | float)
        and isinstance(b, int | float)
        and a <= b
        for a, b in both
    )
    if old.type != new.type or not is_reduced or all(own or not other for own, other in pairs):
        return chosen
    field = replace(new.with_alternative(old), name="", role=None, usual=old.usual or new.usual)
    return replace(chosen, field=field, cells=[own or other for own, other in pairs])


def _mark_if_unique(column: Candidate) -> Candidate:
    """For a column that becomes the link, and so may key the rows."""
    links = list(chain(*column.cells))
    is_unique = column.field.type == "url" and len(set(links)) == len(links)
    return replace(column, field=replace(column.field, unique=is_unique))


def _describe(example: Example, chosen: Candidate, passed_over: list[Candidate]) -> ColumnChoice:
    field, name = chosen.field, example.name
    rows = f"{chosen.filled:,} of {counted(len(chosen.cells), 'row')}"
    warnings = []
    if passed_over:
        warnings.append(f"The example of {name} is also in {_list_columns(passed_over)}.")
    if chosen.filled == 1 < len(chosen.cells):
        warnings.append(f"Only the example's row has a value for {name} on the first page.")
    if chosen.match is MatchQuality.EXCERPT:
        warnings.append(f"The example of {name} is part of a longer text, which is taken whole.")
    return ColumnChoice(
        field, f"On the first page, {name} is in {rows}: {_list_values(chosen)}.", warnings
    )


def _list_columns(columns: list[Candidate]) -> str:
    return "; ".join(
        f"{one.field.name or shorten(one.field.selector, 40)} ({_list_values(one)})"
        for one in columns[:_SHOWN_COLUMNS]
    )


def _list_values(column: Candidate) -> str:
    texts = list(dict.fromkeys(chain(*column.cells)))[:_SHOWN_VALUES]
    return ", ".join(repr(shorten(text, 40)) for text in texts)
