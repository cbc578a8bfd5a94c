"""Chooses the column that names each row's thing, joining a name that is split over several."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean
from typing import NamedTuple

from gleanery.matching.columns.column import Cell, Column, merge_columns
from gleanery.matching.columns.headers import other_words
from gleanery.matching.columns.kinds import are_firms, are_people
from gleanery.matching.columns.topics import sexes_in
from gleanery.matching.values.person_names import GIVEN_NAMES
from gleanery.matching.words import VALUE_WORDS, plain, words_of

_PARTS = ("given", "middle", "family", "suffix")
_NAME_PART = re.compile(r"[^\W\d_]+(?:[-'’. ]{1,2}[^\W\d_]+){0,2}\.?")
_INITIAL = re.compile(r"[^\W\d_]\.?")

_LEAST_SCORE = 0.25  # a sex, a status or one of a few towns names nothing
_PROPERTIES = frozenset(
    ("area", "variant", "volatile", "sex", "house", "sort", "upkeep", "middle", "suffix", "url")
)


class _Parts(NamedTuple):
    given: Column
    others: list[Column]
    """In the order in which a name is written."""
    whole: Column | None = None
    """A column that holds the full name as well."""


def join_name_parts(columns: list[Column]) -> list[Column]:
    """Each person's parts become one column of kind "person", which remembers the given names."""
    found = list(_headed_parts(columns)) or list(_unheaded_parts(columns))
    for parts in found:
        used = [parts.given, *parts.others]
        cells: list[Cell] = [sum(row, ()) for row in zip(*(c.cells for c in used), strict=True)]
        if parts.whole:
            cells = [own or whole for own, whole in zip(cells, parts.whole.cells, strict=True)]
            used.append(parts.whole)
        owner = _owner(parts.given) if "given" in parts.given.hints else ()
        given = [" ".join(cell) for cell in parts.given.cells]
        whole = Column(" ".join([*owner, "name"]), "person", "detail", cells, given=given)
        columns = merge_columns(columns, used, whole)
    return columns


def _owner(column: Column) -> tuple[str, ...]:
    """Whose name it is: "billing" in "Billing first name"."""
    words = other_words(column.name, *_PARTS, "label", "name_filler")
    return tuple(word for word in words if len(word) > 1)


def _headed_parts(columns: Sequence[Column]) -> Iterator[_Parts]:
    groups: dict[tuple[str, ...], dict[str, list[Column]]] = defaultdict(lambda: defaultdict(list))
    for column in columns:
        parts = [hint for hint in _PARTS if hint in column.hints] or column.hints & {"label"}
        if column.kind == "text" and len(parts) == 1 and "title" not in column.hints:
            groups[_owner(column)][next(iter(parts))].append(column)
    _join_halves(groups)
    for group in groups.values():
        given, family, whole = group["given"], group["family"], next(iter(group["label"]), None)
        if whole and bool(given) != bool(family) and not _holds(whole, (given or family)[0]):
            # "Nom" beside "Prénom" is the family name, and "Nombre" beside "Apellidos" the given.
            given, family, whole = given or [whole], family or [whole], None
        if given and family:
            whole = whole if whole and _holds(whole, family[0]) else None
            others = [*given[1:], *group["middle"], *family, *group["suffix"]]
            yield _Parts(given[0], others, whole)


def _join_halves(groups: dict[tuple[str, ...], dict[str, list[Column]]]) -> None:
    """Puts a bare "Surname" with a "Patient first name" that has no family name of its own."""
    halves = [owner for owner, own in groups.items() if bool(own["given"]) != bool(own["family"])]
    if len(halves) == 2 and () in halves and not any(groups[owner]["label"] for owner in halves):
        for part, listed in groups.pop(()).items():
            groups[max(halves)][part] += listed


def _holds(whole: Column, part: Column) -> bool:
    rows = [(a[0], b[0]) for a, b in zip(whole.cells, part.cells, strict=True) if a and b]
    rows = sorted(rows)[:: max(1, len(rows) // 200)]
    return sum(plain(b) in plain(a) for a, b in rows) >= 0.5 * len(rows)


def _unheaded_parts(columns: Sequence[Column]) -> Iterator[_Parts]:
    """A column of given names, and the columns of single words beside it."""
    shares = [column.share(_is_given_name) if _may_be_part(column) else 0 for column in columns]
    if max(shares, default=0) < 0.25:
        return
    at = next(place for place, share in enumerate(shares) if share >= 0.6 * max(shares))
    after = list(columns[at + 1 : at + 4])
    middle = []
    if after and _is_middle(after[0], shares[at + 1] / shares[at]):
        middle.append(after.pop(0))
    before = [column for column in columns[max(at - 1, 0) : at] if _may_be_family(column)]
    family = before or [column for column in after[:1] if _may_be_family(column)]
    if not family and middle and _may_be_family(middle[0]):
        family, middle = middle, []
    if family:
        suffixes = [column for column in after if column.share(_is_suffix) >= 0.9]
        yield _Parts(columns[at], [*middle, *family, *suffixes])


def _may_be_part(column: Column) -> bool:
    if column.kind != "text" or column.hints - {"label", "person", "given", "family", "other"}:
        return False
    is_single = column.share(lambda value: " " not in value) >= 0.6
    return is_single and column.share(_NAME_PART.fullmatch) >= 0.85


def _may_be_family(column: Column) -> bool:
    titles = VALUE_WORDS["title"] | VALUE_WORDS["male_title"] | VALUE_WORDS["female_title"]
    is_word = column.share(lambda value: len(value) > 2 and plain(value).strip(".") not in titles)
    is_varied = len(column.tally) >= min(len(column.values) / 3, 20)
    return _may_be_part(column) and is_word >= 0.8 and is_varied and column.filled >= 0.7


def _is_middle(column: Column, given_share: float) -> bool:
    is_sex = {plain(value) for value in column.tally} <= VALUE_WORDS["male"] | VALUE_WORDS["female"]
    is_initial = column.share(_INITIAL.fullmatch) >= 0.5 and not is_sex
    return column.kind == "text" and (is_initial or given_share >= 0.6)


def _is_given_name(value: str) -> bool:
    return not GIVEN_NAMES.isdisjoint(words_of(value)[:1])


def _is_suffix(value: str) -> bool:
    return value.lower().strip(".") in VALUE_WORDS["suffix"]


def choose_label(columns: list[Column]) -> list[Column]:
    columns = join_name_parts(columns)
    scores = [_score(column, place, columns) for place, column in enumerate(columns)]
    best = columns[scores.index(max(scores))] if max(scores, default=0) >= _LEAST_SCORE else None
    if modelled := _join_brand_and_model(columns, best):
        return modelled
    if best is None:
        return columns
    label = replace(best, role="label", kind="person" if _is_personal(best, columns) else "name")
    if label.kind == "person" and (firm := _find_firm_column(label, columns)):
        cells = [own or other for own, other in zip(label.cells, firm.cells, strict=True)]
        label = replace(label, cells=cells)
    return [label if column is best else column for column in columns]


def _find_firm_column(people: Column, columns: Sequence[Column]) -> Column | None:
    """In a list of both people and firms, each row fills in one name or the other."""
    for column in columns:
        if column.kind == "text" and "employer" in column.hints:
            rows = zip(people.cells, column.cells, strict=True)
            named = [bool(own) for own, firm in rows if firm]
            if sum(named) < len(named) / 2:
                return column
    return None


def _score(column: Column, place: int, columns: Sequence[Column]) -> float:
    """How like a name a column is, by its header and by how full, varied and early it is."""
    if column.kind not in ("text", "person", "long_text", "address") or sexes_in(column):
        return 0.0
    words = mean(text.count(" ") + 1 for text in column.texts if text)
    variety = (len(column.distinct[0]) + 10) / (column.filled * len(column.cells) + 11)
    length = min(words, 2) ** 0.4 * (0.6 if words > 24 else 1)
    score = column.filled * variety**0.5 * length * (1 + 0.25 / (1 + place))
    return float(score * _weigh_header(column, columns))


def _weigh_header(column: Column, columns: Sequence[Column]) -> float:
    hinted = column.hints
    is_named = "label" in hinted
    if column.kind == "address":
        return 0.5
    if column.kind == "person":
        return _weigh_person_header(column)
    if hinted >= {"agent", "person"}:
        return 1.6  # a contact is the thing if it stands before its firm, or is more varied
    if "job" in hinted:
        return 1.0 if any(c.kind == "person" or "life" in c.hints for c in columns) else 2.0
    if hinted & {"agent", "maker"}:
        return 0.8
    if hinted & {"parent", "brand"}:
        return 0.9
    if hinted & _PROPERTIES:
        is_of_people = any(other.role == "life" for other in columns)
        if is_named:
            return 0.9
        return 0.1 if is_of_people else 0.35
    if "prose" in hinted:
        return 1.0 if hinted & {"thing", "label"} else 0.8
    if "venue" in hinted and "thing" not in hinted:
        return 1.2 if is_named else 0.8
    return _weigh_plain_header(column)


def _weigh_person_header(column: Column) -> float:
    if column.hints & {"agent", "maker"}:
        return 1.6 if "person" in column.hints else 1.2
    return 2.0 if other_words(column.name, "label", "person") else 6.0


def _weigh_plain_header(column: Column) -> float:
    """A bare "name" counts most, then "product name", then "product"."""
    if "label" in column.hints:
        if other_words(column.name, "label", "thing", "person", "model"):
            return 1.7
        return 2.0 if column.hints - {"label"} else 2.4
    if column.hints & {"thing", "party"}:
        return 1.7
    return 1.5 if "person" in column.hints else 1.0


def _is_personal(label: Column, columns: Sequence[Column]) -> bool:
    if label.kind == "person" or any(column.role == "life" for column in columns):
        return label.kind in ("person", "text")
    hinted = label.hints - {"label", "agent", "maker"}
    if hinted & {"thing", "title", "job", "area", "prose", "address"}:
        return False
    if hinted == {"person"}:
        return not are_firms(label.values)
    others = {hint for column in columns if column is not label for hint in column.hints}
    is_bare = "label" in label.hints and not other_words(label.name, "label")
    has_sex = "sex" in others and not others & {"price", "brand", "variant"}
    if is_bare and ("employer" in others or has_sex):
        # Few given names are known, but in a list of jobs or products none at all is.
        return are_people(label.values, 0.03 if len(label.values) >= 30 and not has_sex else 0)
    return are_people(label.values, 0.5 if others & {"event", "work", "brand"} else 0.15)


def _join_brand_and_model(columns: list[Column], best: Column | None) -> list[Column] | None:
    """Where there is no title, "Ford" and "Focus" together are the name."""
    brand, model = _find_brand_and_model(columns)
    if model is None or model is brand:
        return None
    if best and best is not model and best is not brand and _is_own_name(best):
        return None
    if brand is None:
        parts, cells = [model], list(model.cells)
    else:
        parts, cells = [brand, model], list(map(_prefix_brand, brand.cells, model.cells))
    label = Column(" and ".join(part.name for part in parts), "name", "label", cells)
    # The year of a car or a bicycle is part of which model it is.
    columns = [
        replace(c, topic="variant") if c.kind == "year" and c is not model else c for c in columns
    ]
    return merge_columns(columns, parts, label)


def _find_brand_and_model(columns: list[Column]) -> tuple[Column | None, Column | None]:
    worded = [c for c in columns if c.kind in ("text", "code", "number") and c.filled >= 0.5]
    brand = next((c for c in worded if "brand" in c.hints and c.kind == "text"), None)
    models = [c for c in worded if "model" in c.hints and not c.hints & {"year", "id"}]
    return brand, next(iter(models or [c for c in worded if "model_number" in c.hints]), None)


def _is_own_name(column: Column) -> bool:
    """Whether it names the row's thing itself, and not its seller or owner."""
    is_title = bool(column.hints & {"label", "thing"}) and not column.hints & {"agent", "parent"}
    return is_title or (column.kind == "person" and "agent" not in column.hints)


def _prefix_brand(brand: Cell, model: Cell) -> Cell:
    """The model after its brand, unless it starts with that. A brand alone gives no name."""
    if not model or plain(model[0]).startswith(plain(" ".join(brand))):
        return model
    return (" ".join(brand + model),)
