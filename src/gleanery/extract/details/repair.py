"""Finds a plan's fields again on pages whose template has changed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gleanery.core.values.context import Context
from gleanery.extract.details.columns import UNNAMED, FieldCandidate, detect_format, find_candidates
from gleanery.extract.details.facts import agreement, can_identify, source_kind
from gleanery.extract.details.learning import find_boilerplate
from gleanery.extract.details.page import DetailPage
from gleanery.extract.details.places import PLACE_KINDS
from gleanery.extract.details.plan import DetailField, DetailPlan, read_fields
from gleanery.extract.listing.plan import Cell, Cells

_MOSTLY = 0.7
_HARDLY = 0.3
_Columns = dict[str, list[Cell]]
"""By field, the value on each page."""


class DetailRepair(NamedTuple):
    plan: DetailPlan
    moved: list[str]
    """The fields that are now read from another source."""
    misread: list[str]
    """The fields whose place now holds something else, and that were not found again."""


def repair_plan(
    plan: DetailPlan, pages: Sequence[DetailPage], earlier: Sequence[Cells], context: Context
) -> DetailRepair:
    """`earlier` is, for each page, what the last good run read from it: nothing, if it is new."""
    rows = [read_fields(page, plan) for page in pages]
    now = {field.name: [row.get(field.name, "") for row in rows] for field in plan.fields}
    before = {field.name: [row.get(field.name, "") for row in earlier] for field in plan.fields}
    doubted = [f for f in plan.fields if _is_doubted(f, now[f.name], before[f.name], context)]
    if not doubted:
        return DetailRepair(plan, [], [])
    sound = {source for field in plan.fields if field not in doubted for source in field.sources}
    free = [c for c in find_candidates(pages, context) if c.source not in sound]
    found, misread = _find_again(doubted, free, now, before, context)
    fields = tuple(_with_new_source(field, found) for field in plan.fields)
    moved = [old.name for old, new in zip(plan.fields, fields, strict=True) if old != new]
    boilerplate = find_boilerplate(pages) if moved else plan.boilerplate
    return DetailRepair(replace(plan, fields=fields, boilerplate=boilerplate), moved, misread)


def _find_again(
    doubted: list[DetailField],
    free: list[FieldCandidate],
    now: _Columns,
    before: _Columns,
    context: Context,
) -> tuple[dict[str, FieldCandidate], list[str]]:
    """New sources by values and then by name, and the fields that stay misread."""
    language = context.culture.language
    found: dict[str, FieldCandidate] = {}
    for field in doubted:
        if match := _match_by_values(field, before[field.name], free, language):
            found[field.name] = match
            free.remove(match)
    misread = []
    for field in (field for field in doubted if field.name not in found):
        is_taken = any(match.source in field.sources for match in found.values())
        is_wrong = is_taken or _changed_type(field, now[field.name], context)
        is_placed = source_kind(field.sources[0]) in PLACE_KINDS
        if any(now[field.name]) and not (is_wrong and is_placed):
            continue  # its values have changed, as a price's do
        if match := _match_by_name(field, before[field.name], free, language):
            found[field.name] = match
            free.remove(match)
        elif any(now[field.name]):
            misread.append(field.name)
    return found, misread


def _is_doubted(field: DetailField, now: list[Cell], before: list[Cell], context: Context) -> bool:
    had = [bool(new) for old, new in zip(before, now, strict=True) if old]
    if not any(now) or sum(had) < _MOSTLY * len(had) or _changed_type(field, now, context):
        return True
    return sum(had) > 1 and agreement(now, before, context.culture.language) < _HARDLY


def _changed_type(field: DetailField, now: list[Cell], context: Context) -> bool:
    if field.format.type not in ("number", "date") or not any(now):
        return False
    format = detect_format(now, context, field.format)
    return (format.type, format.money) != (field.format.type, field.format.money)


def _match_by_values(
    field: DetailField, before: list[Cell], free: list[FieldCandidate], language: str
) -> FieldCandidate | None:
    """The source that says on the same pages what the field said."""
    had = [value for value in before if value]
    is_distinct = can_identify(had)

    def fit(candidate: FieldCandidate) -> float:
        both = sum(bool(old and new) for old, new in zip(before, candidate.values, strict=True))
        return agreement(candidate.values, before, language) * both / len(had)

    fitting = [
        c for c in free if had and (is_distinct or _has_same_name(field, c)) and fit(c) >= _MOSTLY
    ]
    return max(fitting, key=lambda c: (fit(c), _has_same_name(field, c), c.count), default=None)


def _match_by_name(
    field: DetailField, before: list[Cell], free: list[FieldCandidate], language: str
) -> FieldCandidate | None:
    """The one source of the field's name and kind, unless its values speak against it."""
    for candidate in free:
        if not (candidate.trusted and _has_same_name(field, candidate)) or field.name in UNNAMED:
            continue
        if candidate.source in field.sources or candidate.format.type != field.format.type:
            continue
        both = sum(bool(old and new) for old, new in zip(before, candidate.values, strict=True))
        # Numbers, dates and addresses move on between runs, but a text seldom does on every page.
        is_other = both > 1 and agreement(candidate.values, before, language) < _HARDLY
        if not (is_other and field.format.type == "string"):
            return candidate
    return None


def _has_same_name(field: DetailField, candidate: FieldCandidate) -> bool:
    return candidate.name == field.name.removeprefix("detail_")


def _with_new_source(field: DetailField, found: dict[str, FieldCandidate]) -> DetailField:
    if field.name not in found or found[field.name].source == field.sources[0]:
        return field
    source = found[field.name].source
    # A label may live on where the redesign has not reached; an old place may hold anything.
    kept = [s for s in field.sources if s != source and source_kind(s) not in PLACE_KINDS]
    return replace(field, sources=(source, *kept[:4]))
