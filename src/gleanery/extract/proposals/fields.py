"""Accepts those proposed names and new fields that the page's values support."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.text import WORD
from gleanery.core.values.columns import Format
from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import assign_types
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.naming import COMMON_FIELDS
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.listing.typed_rows import cell_name, currency_name, is_typed_by_values
from gleanery.extract.proposals.selectors import ProposalRejected, require_safe_selector
from gleanery.html.document import Document
from gleanery.html.outline import snippet
from gleanery.html.text import UNREAD_TAGS, text_of

_MAX_NAME = 40
_ATTRIBUTE = re.compile(r"href|src|alt|title|aria-label|datetime|content|class|data-[\w-]{1,40}")
_TYPES_BY_NAME = {
    "price": ("number", "string"),
    "date": ("date", "string"),
    "image": ("url",),
    "link": ("url",),
    "url": ("url",),
}
_KEYS = ("title", "link")

# Unbounded, a small model may repeat itself within one string until its tokens run out.
ShortText = Annotated[str, StringConstraints(max_length=300)]


class ProposedField(BaseModel):
    name: ShortText
    column: ShortText | None
    selector: ShortText | None
    attribute: ShortText | None


def to_field_name(text: str) -> str:
    """The text in snake_case. Empty if it has no letter."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    name = "_".join(WORD.findall(spaced.lower()))[:_MAX_NAME].rstrip("_")
    if not any(map(str.isalpha, name)):
        return ""
    return name if name[0].isalpha() else f"field_{name}"


class FieldEditor:
    """A plan, as proposals change it. No field is ever removed, nor read in another way."""

    def __init__(
        self,
        document: Document,
        plan: ListPlan,
        context: Context,
        wanted: Sequence[str],
        pinned: Collection[str],
    ) -> None:
        """`wanted` are the names that the user asks for; `pinned`, those that flags refer to."""
        self.plan = plan
        self.renamed: dict[str, str] = {}
        self.added: list[str] = []
        self.warnings: list[str] = []
        self._document = document
        self._context = context
        self._wanted = wanted
        self._aliases: dict[str, str] = {}
        """By a proposed name, the field that holds its values under another."""
        self._assigned = {field.name for field in plan.fields if field.name in wanted}
        self._fixed = {*_KEYS, *(cell_name(f) for f in plan.fields if f.name in {*pinned, *wanted})}
        headers = {to_field_name(text_of(node)) for node in document.select("th")}
        self._well_named = {*COMMON_FIELDS.values(), *headers, "image", "images", "old_price"}

    def column_for(self, wanted: str) -> str | None:
        return wanted if self._find(wanted) else self._aliases.get(wanted)

    def consider(self, proposals: Sequence[ProposedField]) -> None:
        """Apply each proposal that passes its checks, wanted ones first, and warn of the rest."""
        names = (p.name if p.name in self._wanted else to_field_name(p.name) for p in proposals)
        named = zip(names, proposals, strict=True)
        for name, proposal in sorted(named, key=lambda pair: pair[0] not in self._wanted):
            if not name or self.column_for(name):
                continue
            try:
                self._apply(name, proposal)
            except ProposalRejected as reason:
                what = snippet(proposal.selector or proposal.column or "", 80)
                self.warnings.append(
                    f"The model's choice of {what!r} for {name} was dropped: {reason}."
                )

    def _apply(self, name: str, proposal: ProposedField) -> None:
        known = self._find(self.renamed.get(proposal.column or "", proposal.column))
        if known is not None:
            self._rename(known, name)
        elif selector := (proposal.selector or "").strip():
            field = self._build_field(name, selector, proposal.attribute)
            fields, rows = self._check_values(name, field)
            if twin := next((f for f in self.plan.fields if _are_equal(f, field, rows)), None):
                self._rename(twin, name)
            else:
                self._add(name, fields)

    def _find(self, name: str | None) -> Field | None:
        return next((field for field in self.plan.fields if field.name == name), None)

    def _rename(self, field: Field, name: str) -> None:
        is_wanted = name in self._wanted
        is_fixed = field.name in self._fixed or field.type == "currency" or _is_reserved(name)
        if field.name in self._assigned:
            if is_wanted:
                raise ProposalRejected(f"that is the column {field.name}")
            return
        if not is_wanted and (is_fixed or field.name in self._well_named):
            return
        _require_type(name, field, extract(self._document, self.plan))
        if is_fixed:
            self._aliases[name] = field.name
            self._assigned.add(field.name)
        else:
            self._replace(field, replace(field, name=name))

    def _replace(self, old: Field, new: Field) -> None:
        if new.type != "url" and not is_typed_by_values(new):
            new = new.with_format(Format())
        fields = []
        for other in self.plan.fields:
            if other.type != "currency" or cell_name(other) != old.name:
                fields.append(new if other is old else other)
            elif new.money and not self._find(currency_name(new.name)):
                fields.append(replace(other, name=currency_name(new.name)))
        self.plan = replace(self.plan, fields=tuple(fields))
        self.renamed[old.name] = new.name
        self._assigned.add(new.name)

    def _build_field(self, name: str, selector: str, attribute: str | None) -> Field:
        require_safe_selector(selector)
        attribute = None if attribute in ("", "text") else attribute
        if attribute is not None and not _ATTRIBUTE.fullmatch(attribute):
            raise ProposalRejected("its attribute is not one that holds a value")
        heads = [row.parts[0] for row in extract(self._document, self.plan) if row.parts]
        if any(node.tag in UNREAD_TAGS for node in self._document.select(selector, heads)):
            raise ProposalRejected("it reads what the page does not show")
        if _is_reserved(name):
            name = "url" if name == "link" else f"{name}_text"
        if self._find(name):
            raise ProposalRejected(f"there is a column {name} already")
        field = Field(name=name, selector=selector, attribute=attribute, multiple=True)
        return replace(field, type="url" if attribute in ("href", "src") else "string")

    def _check_values(self, name: str, field: Field) -> tuple[tuple[Field, ...], list[Row]]:
        """The new field, typed and with any currency after it, and the rows that then result."""
        rows = extract(self._document, self.plan.with_fields(field))
        cells = [row.cells[field.name] for row in rows if field.name in row.cells]
        if not cells:
            raise ProposalRejected("it finds no value in any item")
        if len(rows) != len(extract(self._document, self.plan)):
            raise ProposalRejected("it changes which elements are items")
        is_poor = len(cells) * 2 < len(rows) or len(set(map(str, cells))) < 2
        if is_poor and name not in self._wanted:
            raise ProposalRejected("its values are few, or all the same")
        field = replace(field, multiple=sum(len(cell) > 1 for cell in cells) * 4 > len(cells))
        rows = extract(self._document, self.plan.with_fields(field))
        if all(_holds_other_cells(row, field.name) for row in rows if field.name in row.cells):
            raise ProposalRejected("it reads other fields run together")
        typed = assign_types(replace(self.plan, fields=(field,)), rows, self._context)
        assert typed is not None  # the field has values
        _require_type(name, typed.fields[0], rows)
        return typed.fields, rows

    def _add(self, name: str, fields: tuple[Field, ...]) -> None:
        if len(self.plan.fields) >= MAX_TABLE_FIELDS:
            raise ProposalRejected(f"a listing has at most {MAX_TABLE_FIELDS} fields")
        new = [field for field in fields if not self._find(field.name)]
        self.plan = self.plan.with_fields(*new)
        self._aliases[name] = new[0].name
        self._assigned.add(new[0].name)
        self.added.append(new[0].name)


def _is_reserved(name: str) -> bool:
    """Rows are keyed by `title` and `link`, and a currency finds its price by its name."""
    return name in (*_KEYS, "currency") or name.endswith("_currency")


def _are_equal(a: Field, b: Field, rows: list[Row]) -> bool:
    return all(row.cells.get(a.name) == row.cells.get(b.name) for row in rows)


def _require_type(name: str, field: Field, rows: list[Row]) -> None:
    """A common name promises a type of value."""
    kind = name.rpartition("_")[2]
    has_digits = any(re.search(r"\d", str(row.cells.get(field.name, ""))) for row in rows)
    fits = field.type in _TYPES_BY_NAME.get(kind, (field.type,))
    if not fits or (kind in ("price", "date") and (field.name in _KEYS or not has_digits)):
        raise ProposalRejected(f"its values are not {kind}s")


def _holds_other_cells(row: Row, name: str) -> bool:
    text = str(row.cells[name])
    others = {cell for key, cell in row.cells.items() if key != name and isinstance(cell, str)}
    return sum(cell in text and cell != text and len(cell) > 2 for cell in others) > 1
