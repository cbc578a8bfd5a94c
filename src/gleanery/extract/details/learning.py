"""Learns a plan from a sample of item pages, and extends it when a later page has new fields."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from gleanery.core.values.context import Context
from gleanery.extract.details.columns import (
    UNNAMED,
    DetailColumn,
    FieldCandidate,
    find_candidates,
    initial_format,
    merge_candidates,
    varies,
)
from gleanery.extract.details.content import digest
from gleanery.extract.details.facts import (
    Fact,
    agreement,
    can_identify,
    covers,
    fills_same_pages,
    is_distinctive,
    source_kind,
)
from gleanery.extract.details.page import DetailPage
from gleanery.extract.details.places import PLACE_KINDS
from gleanery.extract.details.plan import (
    ERROR,
    MARKDOWN,
    MAX_DETAIL_FIELDS,
    DetailField,
    DetailPlan,
    read_fields,
)
from gleanery.extract.listing.plan import Cells
from gleanery.extract.listing.typed_rows import currency_name

_RESERVED = (MARKDOWN, ERROR, "raw_markdown", "raw_html")
_MAX_BOILERPLATE = 500
_MAX_SOURCES = 8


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
    columns = merge_candidates(
        [c for c in trusted if not (is_several and _is_constant(c))], language
    )
    columns = [c for c in columns if not _repeats_listing(c, samples, language)]
    fullest = sorted(columns, key=lambda column: -sum(map(bool, column.values)))
    crowded_out = fullest[MAX_DETAIL_FIELDS:]
    fields: list[DetailField] = []
    for column in columns:
        if column not in crowded_out:
            name = unused_name(column.name, listing, [field.name for field in fields])
            fields.append(_to_field(column, name))
    # Those crowded out are left unlisted, so that reading meets them again and can say so.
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
    counts = Counter(
        t for page in distinct for t in dict.fromkeys(leaf.value for leaf in page.content.leaves)
    )
    shared = [text for text, count in counts.items() if count == len(distinct)]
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
    tables = {fact.block for fact in page.facts.values() if fact.source in used} - {None}
    facts = (fact for fact in page.facts.values() if fact.trusted or fact.block in tables)
    return [f for f in facts if f.source not in known and source_kind(f.source) != "heading"]
