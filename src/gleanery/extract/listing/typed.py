"""From displayed cells to typed rows."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from gleanery.core.values.columns import FOR_MACHINES, Evidence, Format, Value
from gleanery.core.values.context import Context
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Cells, Field

TypedRow = dict[str, Value | list[Value]]

_ALWAYS_TEXT = re.compile(
    r"^title$|(?:^|_)(?:zip|postcode|postal|phone|tel|fax|sku|isbn|ean|upc|code|version)(?:$|_)"
)


def tally(
    evidence: dict[str, Evidence], fields: Sequence[Field], rows: Iterable[Cells], context: Context
) -> None:
    """Add the rows to the evidence of each column whose type is open."""
    names = [field.name for field in fields if _is_open(field)]
    in_markup = {field.name for field in fields if _is_for_machines(field)}
    for cells in rows:
        for name in names:
            if cell := cells.get(name):
                if (column := evidence.get(name)) is None:
                    column = evidence[name] = Evidence({FOR_MACHINES: int(name in in_markup)})
                for text in [cell] if isinstance(cell, str) else cell:
                    column.observe(text, context)


def settle_fields(
    fields: Sequence[Field],
    evidence: dict[str, Evidence],
    context: Context,
    declared: Collection[str] = (),
) -> list[Field]:
    """The fields with the formats that the evidence shows, and a currency after each price.

    A field named in `declared` keeps its type.
    """
    names = {field.name for field in fields}
    settled = []
    for field in fields:
        if field.name in declared:
            seen = evidence.get(field.name, Evidence())
            field = field.with_format(seen.as_type(field.type, context, field.format))
        elif field.name in evidence:
            field = field.with_format(evidence[field.name].decide(context, field.format))
        settled.append(field)
        currency = currency_name(field.name)
        if field.money and currency not in names:
            settled.append(replace(field.with_format(Format("currency")), name=currency))
    # A price in cents is in the currency of its column.
    signs = {field.name: field.unit for field in settled if field.money}
    return [
        field.with_format(Format("currency", unit=signs.get(cell_name(field))))
        if field.type == "currency"
        else field
        for field in settled
    ]


def typed_row(cells: Cells, fields: Sequence[Field], context: Context) -> TypedRow:
    """The row with every field present: a missing value is None."""
    row: TypedRow = {}
    for field in fields:
        cell = cells.get(cell_name(field))
        if cell is None:
            row[field.name] = None
        elif isinstance(cell, str):
            row[field.name] = field.convert(cell, context)
        else:
            row[field.name] = [field.convert(text, context) for text in cell]
    return row


def currency_name(price: str) -> str:
    return "currency" if price == "price" else f"{price}_currency"


def cell_name(field: Field) -> str:
    """The cell that a field's value comes from: a currency is read from its price."""
    if field.type != "currency":
        return field.name
    return "price" if field.name == "currency" else field.name.removesuffix("_currency")


def _is_for_machines(field: Field) -> bool:
    """A detail page's field has its source, such as `meta:price`, for a selector."""
    source = field.attribute or field.selector
    return source == "content" or source.startswith((JSON_LD_PREFIX, "meta:"))


def _is_open(field: Field) -> bool:
    return field.type not in ("url", "currency") and not _ALWAYS_TEXT.search(
        field.role or field.name
    )
