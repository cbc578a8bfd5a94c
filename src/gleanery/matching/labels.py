"""Chooses the column that names each row's thing."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

from gleanery.matching.columns import Cell, Column, merged
from gleanery.matching.headers import other_words
from gleanery.matching.kinds import are_firms, are_people
from gleanery.matching.person_columns import with_whole_names
from gleanery.matching.topics import sexes_in
from gleanery.matching.words import plain

_LEAST_SCORE = 0.25  # a sex, a status or one of a few towns names nothing
_PROPERTIES = frozenset(
    ("area", "variant", "volatile", "sex", "house", "sort", "upkeep", "middle", "suffix", "url")
)


def with_label(columns: list[Column]) -> list[Column]:
    columns = with_whole_names(columns)
    scores = [_score(column, place, columns) for place, column in enumerate(columns)]
    best = columns[scores.index(max(scores))] if max(scores, default=0) >= _LEAST_SCORE else None
    if modelled := _with_brand_and_model(columns, best):
        return modelled
    if best is None:
        return columns
    label = replace(best, role="label", kind="person" if _is_personal(best, columns) else "name")
    if label.kind == "person" and (firm := _firms_in_place_of(label, columns)):
        cells = [own or other for own, other in zip(label.cells, firm.cells, strict=True)]
        label = replace(label, cells=cells)
    return [label if column is best else column for column in columns]


def _firms_in_place_of(people: Column, columns: Sequence[Column]) -> Column | None:
    """In a list of both people and firms, each row fills in one name or the other."""
    for column in columns:
        if column.kind == "text" and "employer" in column.hints:
            named = [
                bool(own) for own, firm in zip(people.cells, column.cells, strict=True) if firm
            ]
            if sum(named) < len(named) / 2:
                return column
    return None


def _score(column: Column, place: int, columns: Sequence[Column]) -> float:
    """How like a name a column is: filled, varied, early, and so headed."""
    if column.kind not in ("text", "person", "long_text", "address") or sexes_in(column):
        return 0.0
    words = mean(" ".join(cell).count(" ") + 1 for cell in column.distinct[0] if cell)
    variety = (len(column.distinct[0]) + 10) / (column.filled * len(column.cells) + 11)
    length = min(words, 2) ** 0.4 * (0.6 if words > 24 else 1)
    score = column.filled * variety**0.5 * length * (1 + 0.25 / (1 + place))
    return float(score * _header_worth(column, columns))


def _header_worth(column: Column, columns: Sequence[Column]) -> float:
    hinted = column.hints
    is_named = "label" in hinted
    if column.kind == "address":
        return 0.5
    if column.kind == "person":
        if hinted & {"agent", "maker"}:
            return 1.6 if "person" in hinted else 1.2
        return 2.0 if other_words(column.name, "label", "person") else 6.0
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
        return 0.9 if is_named else 0.1 if is_of_people else 0.35
    if "prose" in hinted:
        return 1.0 if hinted & {"thing", "label"} else 0.8
    if "venue" in hinted and "thing" not in hinted:
        return 1.2 if is_named else 0.8
    if is_named:
        if other_words(column.name, "label", "thing", "person", "model"):
            return 1.7
        return 2.0 if hinted - {"label"} else 2.4
    return 1.7 if hinted & {"thing", "party"} else 1.5 if "person" in hinted else 1.0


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


def _with_brand_and_model(columns: list[Column], best: Column | None) -> list[Column] | None:
    """Where there is no title, "Ford" and "Focus" together are the name."""
    worded = [c for c in columns if c.kind in ("text", "code", "number") and c.filled >= 0.5]
    brand = next((c for c in worded if "brand" in c.hints and c.kind == "text"), None)
    models = [c for c in worded if "model" in c.hints and not c.hints & {"year", "id"}]
    model = next(iter(models or [c for c in worded if "model_number" in c.hints]), None)
    if model is None or model is brand:
        return None
    if best and best is not model and best is not brand:
        is_title = bool(best.hints & {"label", "thing"}) and not best.hints & {"agent", "parent"}
        if is_title or (best.kind == "person" and "agent" not in best.hints):
            return None
    if brand is None:
        parts, cells = [model], list(model.cells)
    else:
        parts, cells = [brand, model], list(map(_branded, brand.cells, model.cells))
    label = Column(" and ".join(part.name for part in parts), "name", "label", cells)
    # The year of a car or a bicycle is part of which model it is.
    columns = [
        replace(c, topic="variant") if c.kind == "year" and c is not model else c for c in columns
    ]
    return merged(columns, parts, label)


def _branded(brand: Cell, model: Cell) -> Cell:
    """A brand alone names nothing."""
    if not model or plain(model[0]).startswith(plain(" ".join(brand))):
        return model
    return (" ".join(brand + model),)
