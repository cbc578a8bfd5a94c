"""Corrects a plan by a second page, which shows what was peculiar to the first."""

from dataclasses import replace

from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import typed_plan
from gleanery.extract.listing.days import names_day
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.listing.sections import outer_first
from gleanery.extract.listing.typed import cell_name
from gleanery.html.document import Document


def reconciled(
    plan: ListPlan, other: ListPlan | None, pages: tuple[Document, Document], context: Context
) -> ListPlan:
    """`plan` is page one's and `other` page two's. The result reads both."""
    if other is not None:
        plan = _reading_both(plan, other, pages)
    known = {field.name for field in plan.fields}
    offered = {f.name: f for f in (*(other.fields if other else ()), *plan.constants)}
    extra = [f for f in offered.values() if f.name not in known and f.type != "currency"]
    wide = replace(plan, fields=_in_order((*plan.fields, *extra), pages))
    first, second = (extract(page, wide) for page in pages)
    constant = {field.name for field in plan.constants}
    added = [
        field
        for field in extra
        if _adds_something(field, first + second, known)
        and (field.name in constant or not any(field.name in row.cells for row in first))
    ]
    plan = replace(plan, fields=_in_order((*plan.fields, *added), pages), constants=())
    plan = typed_plan(plan, first, context, more=second) or plan
    if _comes_back_on_other_days(plan, first, second):
        plan = replace(plan, fields=tuple(replace(field, unique=False) for field in plan.fields))
    return plan


def _comes_back_on_other_days(plan: ListPlan, first: list[Row], second: list[Row]) -> bool:
    """Whether page two has a link of page one under the heading of another day."""
    for name in (field.name for field in plan.fields if field.is_heading):
        before, after = (
            {
                str(row.cells["link"]): row.cells[name]
                for row in rows
                if "link" in row.cells and names_day(str(row.cells.get(name, "")))
            }
            for rows in (first, second)
        )
        if any(before.get(link, day) != day for link, day in after.items()):
            return True
    return False


def _in_order(fields: tuple[Field, ...], pages: tuple[Document, Document]) -> tuple[Field, ...]:
    return tuple(outer_first(pages[0], outer_first(pages[1], fields)))


def _reading_both(plan: ListPlan, other: ListPlan, pages: tuple[Document, Document]) -> ListPlan:
    """The plan, with page two's selectors too where its own find nothing there."""
    theirs = {field.name: field for field in other.fields}
    common = [field for field in plan.fields if field.name in theirs]
    if len(common) < 0.7 * max(len(plan.fields), len(theirs)) or plan.item_span != other.item_span:
        return plan  # another list, such as the sidebar of an empty page
    expected = extract(pages[1], other)
    on_first = {str(row.cells.get("title")) for row in extract(pages[0], plan)}
    if len(extract(pages[1], plan)) < len(expected):
        wider = replace(plan, item_selector=f"{plan.item_selector}, {other.item_selector}")
        if {str(row.cells.get("title")) for row in extract(pages[0], wider)} == on_first:
            plan = wider
    got = extract(pages[1], plan)
    if got and len(got) != len(expected):
        return plan

    def widened(field: Field) -> Field:
        twin = theirs.get(field.name)
        alike = twin and (twin.attribute, twin.pattern) == (field.attribute, field.pattern)
        if twin and alike and not any(cell_name(field) in row.cells for row in got):
            return replace(field, selector=f"{field.selector}, {twin.selector}")
        return field

    return replace(plan, fields=tuple(map(widened, plan.fields)))


def _adds_something(field: Field, rows: list[Row], known: set[str]) -> bool:
    filled = [row.cells for row in rows if field.name in row.cells]
    repeats = sum(any(cells[field.name] == cells.get(name) for name in known) for cells in filled)
    varies = len({str(cells[field.name]) for cells in filled}) > 1 or len(filled) < len(rows) / 4
    return bool(filled) and varies and repeats < len(filled) / 2
