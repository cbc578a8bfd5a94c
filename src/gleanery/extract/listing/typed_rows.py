"""Decides each field's format from its displayed cells, and converts rows to typed values."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from gleanery.core.values.columns import AS_DATA, FOR_MACHINES, ColumnEvidence, Format, Value
from gleanery.core.values.context import Context
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Cells, Field, texts_of

TypedRow = dict[str, Value | list[Value]]

_ALWAYS_TEXT = re.compile(
    r"^title$|(?:^|_)(?:zip|postcode|postal|phone|tel|fax|sku|isbn|ean|upc|code|version)(?:$|_)"
)


def gather_evidence(
    evidence: dict[str, ColumnEvidence],
    fields: Sequence[Field],
    rows: Iterable[Cells],
    context: Context,
) -> None:
    """Add the rows to the evidence of each field whose type depends on its values."""
    names = [field.name for field in fields if is_typed_by_values(field)]
    machine_readable = {field.name for field in fields if _is_machine_readable(field)}
    of_data = {field.name for field in fields if field.is_data}
    for cells in rows:
        for name in names:
            if cell := cells.get(name):
                if name not in evidence:
                    marks = {FOR_MACHINES: name in machine_readable, AS_DATA: name in of_data}
                    evidence[name] = ColumnEvidence({mark: 1 for mark in marks if marks[mark]})
                for text in filter(None, texts_of(cell)):
                    evidence[name].observe(text, context)


def decide_formats(
    fields: Sequence[Field],
    evidence: dict[str, ColumnEvidence],
    context: Context,
    declared: Collection[str] = (),
) -> list[Field]:
    """The fields with the formats that the evidence shows, and a currency after each price.

    A field named in `declared` keeps its type.
    """
    names = {field.name for field in fields}
    decided = []
    for field in fields:
        if field.name in declared:
            seen = evidence.get(field.name, ColumnEvidence())
            field = field.with_format(seen.as_type(field.type, context, field.format))
        elif field.name in evidence:
            field = field.with_format(evidence[field.name].decide(context, field.format))
        decided.append(field)
        currency = currency_name(field.name)
        if field.money and currency not in names:
            decided.append(replace(field.with_format(Format("currency")), name=currency))
    # A price in cents is in the currency of its column.
    signs = {field.name: field.unit for field in decided if field.money}
    return [
        field.with_format(Format("currency", unit=signs.get(cell_name(field))))
        if field.type == "currency"
        else field
        for field in decided
    ]


def convert_row(cells: Cells, fields: Sequence[Field], context: Context) -> TypedRow:
    """The typed row, with every field present: a missing value is None."""
    row: TypedRow = {}
    for field in fields:
        cell = cells.get(cell_name(field))
        if cell is None:
            row[field.name] = None
        elif isinstance(cell, str):
            row[field.name] = field.convert(cell, context)
        else:
            row[field.name] = [field.convert(text, context) if text else None for text in cell]
    return row


def currency_name(price: str) -> str:
    return "currency" if price == "price" else f"{price}_currency"


def cell_name(field: Field) -> str:
    """The cell that a field's value comes from: a currency is read from its price."""
    if field.type != "currency":
        return field.name
    return "price" if field.name == "currency" else field.name.removesuffix("_currency")


def is_typed_by_values(field: Field) -> bool:
    """False for URLs and currencies, and for names such as `postcode`, whose digits are text."""
    is_text = _ALWAYS_TEXT.search(field.role or field.name)
    return field.type not in ("url", "currency") and not is_text


def _is_machine_readable(field: Field) -> bool:
    source = field.attribute or field.selector  # a detail page's selector may be `meta:price`
    return source == "content" or source.startswith((JSON_LD_PREFIX, "meta:"))
