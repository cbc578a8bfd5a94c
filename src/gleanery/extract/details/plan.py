"""Where an item's page states each field: a plan that is learned, extended and repaired."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gleanery.core.values.columns import Format
from gleanery.core.values.context import Context
from gleanery.extract.details.columns import (
    UNNAMED,
    DetailColumn,
    FieldCandidate,
    detect_format,
    find_candidates,
    initial_format,
    merge_candidates,
    varies,
)
from gleanery.extract.details.facts import (
    Fact,
    agreement,
    as_text,
    can_identify,
    covers,
    fills_same_pages,
    is_distinctive,
    source_kind,
)
from gleanery.extract.details.page import DetailPage, digest
from gleanery.extract.details.places import PLACE_KINDS
from gleanery.extract.listing.plan import Cell, Cells, Field, texts_of
from gleanery.extract.listing.typed_rows import currency_name

MARKDOWN = "detail_markdown"
ERROR = "detail_error"
MAX_DETAIL_FIELDS = 80
_RESERVED = (MARKDOWN, ERROR, "raw_markdown", "raw_html")
_MAX_BOILERPLATE = 500
_MAX_SOURCES = 8
# Shares of the pages, in comparing a field with what the last good run read.
_MOSTLY = 0.7
_HARDLY = 0.3
_Columns = dict[str, list[Cell]]
"""By field, the value on each page."""


@dataclass(frozen=True, slots=True)
class DetailField:
    name: str
    sources: tuple[str, ...]
    """Where pages state it, as `KIND:KEY`. The first that has a value is read."""
    format: Format
    multiple: bool = False
    share: float = 0
    """The share of pages that had it."""

    def as_field(self) -> Field:
        """The form in which a listing's columns are typed."""
        field = Field(name=self.name, selector=self.sources[0], multiple=self.multiple)
        return field.with_format(self.format)


@dataclass(frozen=True, slots=True)
class DetailPlan:
    fields: tuple[DetailField, ...] = ()
    passed_over: tuple[str, ...] = ()
    """Sources that were seen and make no column: constants, and repeats of other columns."""
    boilerplate: tuple[str, ...] = ()
    """Digests of the texts that every page had."""


def read_fields(page: DetailPage, plan: DetailPlan) -> Cells:
    cells: Cells = {}
    for field in plan.fields:
        if value := next(filter(None, map(page.value, field.sources)), None):
            cells[field.name] = texts_of(value) if field.multiple else as_text(value)
    return cells


def read_markdown(page: DetailPage, plan: DetailPlan) -> str:
    return page.content.markdown(frozenset(plan.boilerplate))


# Learning a plan from a sample, and extending it when a later page has new fields


class Sample(NamedTuple):
    page: DetailPage
    listed: Cells
    """What the listing displays of the same item."""


def learn_plan(samples: Sequence[Sample], listing: Collection[str], context: Context) -> DetailPlan:
    """`listing` names the columns that the items have already."""
    pages = [sample.page for sample in samples]
    language = context.culture.language
    found = find_candidates(pages, context)
    is_several = len({page.fingerprint for page in pages}) > 1
    trusted = [candidate for candidate in found if candidate.trusted]
    varied = [candidate for candidate in trusted if not (is_several and _is_constant(candidate))]
    columns = merge_candidates(varied, language)
    columns = [c for c in columns if not _repeats_listing(c, samples, language)]
    fullest = sorted(columns, key=lambda column: -sum(map(bool, column.values)))
    crowded_out = fullest[MAX_DETAIL_FIELDS:]
    fields: list[DetailField] = []
    for column in columns:
        if column not in crowded_out:
            name = unused_name(column.name, listing, [field.name for field in fields])
            fields.append(_to_field(column, name))
    # Columns that found no room are not passed over, so that `extend_plan` can report them.
    used = {s for column in columns for s in column.sources}
    stated = {source for page in pages for source in page.facts}
    passed_over = tuple(c.source for c in trusted if c.source in stated - used)
    return DetailPlan(tuple(fields), passed_over, find_boilerplate(pages))


def _to_field(column: DetailColumn, name: str) -> DetailField:
    values = column.values
    multiple = any(isinstance(value, list) for value in values)
    share = round(sum(map(bool, values)) / len(values), 3)
    return DetailField(name, column.sources, column.members[0].format, multiple, share)


def unused_name(name: str, listing: Collection[str], taken: Collection[str]) -> str:
    """The name, or one like it, that neither a column nor a price's currency has."""

    def clashes(name: str, names: Collection[str]) -> bool:
        return name in names or currency_name(name) in names

    if clashes(name, listing) or name in _RESERVED:
        name = f"detail_{name}"
    free, number = name, 1
    while free in taken or free in _RESERVED or clashes(free, listing):
        number += 1
        free = f"{name}_{number}"
    return free


def find_boilerplate(pages: Sequence[DetailPage]) -> tuple[str, ...]:
    """The digests of the texts that all the pages have."""
    distinct = {page.fingerprint: page for page in pages}.values()
    if len(distinct) < 2:
        return ()
    first, *others = (dict.fromkeys(x.value for x in page.content.leaves) for page in distinct)
    shared = [text for text in first if all(text in other for other in others)]
    return tuple(map(digest, shared[:_MAX_BOILERPLATE]))


def _is_constant(candidate: FieldCandidate) -> bool:
    # What only some pages say, such as "Sold out", tells those from the rest.
    is_everywhere = candidate.count > 1 and candidate.count > 0.7 * len(candidate.values)
    is_unnamed = candidate.name in UNNAMED or candidate.kind in ("meta", "heading")
    is_notice = candidate.kind in PLACE_KINDS and any(len(v) > 30 for v in candidate.values)
    is_repeated = is_everywhere or ((is_unnamed or is_notice) and candidate.count > 1)
    return is_repeated and not varies(candidate.values) and not candidate.keep_if_constant


def _repeats_listing(column: DetailColumn, samples: Sequence[Sample], language: str) -> bool:
    values = column.values
    is_distinct = can_identify(values)
    for name in {name for sample in samples for name in sample.listed}:
        listed = [sample.listed.get(name, "") for sample in samples]
        if (name == column.name or is_distinct) and agreement(listed, values, language) == 1:
            if fills_same_pages(listed, values):
                return True
    return False


def extend_plan(
    plan: DetailPlan, sample: Sample, listing: Collection[str], room: int
) -> tuple[DetailPlan, list[str]]:
    """The plan with at most `room` more fields, and the names of those that found no room."""
    new = _new_facts(plan, sample.page)
    if not new:
        return plan, []
    fields = {field.name: field for field in plan.fields}
    cells = read_fields(sample.page, plan)
    language = sample.page.document.culture.language
    left_out = []

    def is_repeat(fact: Fact) -> bool:
        # As in the sample, two labels are two facts.
        kinds = {name: source_kind(fields[name].sources[0]) for name in cells}
        own_kind = source_kind(fact.source)
        others = [(n, v) for n, v in cells.items() if n == fact.name or kinds[n] != own_kind]
        return any(
            (name == fact.name or is_distinctive(value)) and covers(value, fact.value, language)
            for name, value in (*sample.listed.items(), *others)
        )

    for fact in new:
        namesake = fields.get(fact.name) or fields.get(f"detail_{fact.name}")
        if namesake and namesake.name not in cells and len(namesake.sources) < _MAX_SOURCES:
            fields[namesake.name] = replace(namesake, sources=(*namesake.sources, fact.source))
            cells[namesake.name] = fact.value
        elif is_repeat(fact) or (namesake and source_kind(fact.source) == "meta"):
            continue
        elif len(fields) - len(plan.fields) >= room:
            left_out.append(fact.name)
        else:
            name = unused_name(fact.name, listing, fields)
            multiple = isinstance(fact.value, list)
            fields[name] = DetailField(name, (fact.source,), initial_format(fact), multiple)
            cells[name] = fact.value
    return replace(plan, fields=tuple(fields.values())), left_out


def _new_facts(plan: DetailPlan, page: DetailPage) -> list[Fact]:
    """The facts that the plan has not seen, and for which one page is evidence enough."""
    used = {source for field in plan.fields for source in field.sources}
    known = used.union(plan.passed_over)
    in_tables = page.sources_in_tables_with(used)
    facts = (fact for fact in page.facts.values() if fact.trusted or fact.source in in_tables)
    return [f for f in facts if f.source not in known and source_kind(f.source) != "heading"]


# Finding its fields again on pages whose template has changed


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

    eligible = (c for c in free if had and (is_distinct or _has_same_name(field, c)))
    fitting = [candidate for candidate in eligible if fit(candidate) >= _MOSTLY]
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
