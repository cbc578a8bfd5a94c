"""Adds to a plan the named values that its sample did not have."""

from collections.abc import Collection
from dataclasses import replace

from gleanery.extract.details.candidates import first_format
from gleanery.extract.details.facts import Fact, kind_of
from gleanery.extract.details.learning import Sample, free_name
from gleanery.extract.details.plan import DetailField, DetailPlan, read_fields
from gleanery.extract.details.sameness import covers, is_distinctive

_MAX_SOURCES = 8


def grown(
    plan: DetailPlan, sample: Sample, listing: Collection[str], room: int
) -> tuple[DetailPlan, list[str]]:
    """The plan with at most `room` more fields, and the names of those that found no room."""
    page = sample.page
    used = {source for field in plan.fields for source in field.sources}
    known = used.union(plan.passed_over)
    tables = {fact.block for fact in page.facts.values() if fact.source in used} - {None}
    new = [
        fact
        for fact in page.facts.values()
        if fact.source not in known
        and kind_of(fact.source) != "heading"
        and (fact.trusted or fact.block in tables)
    ]
    if not new:
        return plan, []
    fields = {field.name: field for field in plan.fields}
    cells = read_fields(page, plan)
    language = page.document.culture.language
    left_out = []

    def is_repeat(fact: Fact) -> bool:
        # As in the sample, two labels are two facts.
        others = {
            n: v
            for n, v in cells.items()
            if n == fact.name or kind_of(fields[n].sources[0]) != kind_of(fact.source)
        }
        return any(
            (name == fact.name or is_distinctive(value)) and covers(value, fact.value, language)
            for name, value in (*sample.listed.items(), *others.items())
        )

    for fact in new:
        namesake = fields.get(fact.name) or fields.get(f"detail_{fact.name}")
        if namesake and namesake.name not in cells and len(namesake.sources) < _MAX_SOURCES:
            fields[namesake.name] = replace(namesake, sources=(*namesake.sources, fact.source))
            cells[namesake.name] = fact.value
        elif is_repeat(fact) or (namesake and kind_of(fact.source) == "meta"):
            continue
        elif len(fields) - len(plan.fields) >= room:
            left_out.append(fact.name)
        else:
            name = free_name(fact.name, listing, fields)
            multiple = isinstance(fact.value, list)
            fields[name] = DetailField(name, (fact.source,), first_format(fact), multiple)
            cells[name] = fact.value
    return replace(plan, fields=tuple(fields.values())), left_out
