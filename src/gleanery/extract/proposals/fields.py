"""Takes those proposed names and new fields that the page's values bear out."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.text import WORD
from gleanery.core.values.columns import Evidence, Format
from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import typed_plan
from gleanery.extract.listing.extraction import Row, extract
from gleanery.extract.listing.naming import VOCABULARY
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.listing.typed import cell_name, currency_name, tally
from gleanery.extract.proposals.trial import Rejected, require_sound
from gleanery.html.document import Document
from gleanery.html.outline import snippet
from gleanery.html.text import UNREAD_TAGS, text_of

_MAX_NAME = 40
_ATTRIBUTE = re.compile(r"href|src|alt|title|aria-label|datetime|content|class|data-[\w-]{1,40}")
_KINDS = {
    "price": ("number", "string"),
    "date": ("date", "string"),
    "image": ("url",),
    "link": ("url",),
    "url": ("url",),
}
_KEYS = ("title", "link")


# Unbounded, a small model may repeat itself within one string until its tokens run out.
Brief = Annotated[str, StringConstraints(max_length=300)]


class ProposedField(BaseModel):
    name: Brief
    column: Brief | None
    selector: Brief | None
    attribute: Brief | None


def safe_name(text: str) -> str:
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
        self._spoken_for = {field.name for field in plan.fields if field.name in wanted}
        self._fixed = {*_KEYS, *(cell_name(f) for f in plan.fields if f.name in {*pinned, *wanted})}
        headers = {safe_name(text_of(node)) for node in document.select("th")}
        self._well_named = {*VOCABULARY, *headers, "image", "images", "old_price"}

    def column_for(self, wanted: str) -> str | None:
        return wanted if self._field(wanted) else self._aliases.get(wanted)

    def consider(self, proposals: Sequence[ProposedField]) -> None:
        named = [(p.name if p.name in self._wanted else safe_name(p.name), p) for p in proposals]
        for name, proposal in sorted(named, key=lambda pair: pair[0] not in self._wanted):
            if not name or self.column_for(name):
                continue
            try:
                self._consider(name, proposal)
            except Rejected as reason:
                what = snippet(proposal.selector or proposal.column or "", 80)
                self.warnings.append(
                    f"The model's choice of {what!r} for {name} was dropped: {reason}."
                )

    def _consider(self, name: str, proposal: ProposedField) -> None:
        column = self.renamed.get(proposal.column or "", proposal.column)
        field = self._field(column)
        if field is None and (selector := (proposal.selector or "").strip()):
            fields, rows = self._tried(name, selector, proposal.attribute)
            field = self._echo(fields[0].name, rows)
            if field is None:
                self._add(name, fields)
                return
        if field is not None:
            self._rename(field, name)

    def _field(self, name: str | None) -> Field | None:
        return next((field for field in self.plan.fields if field.name == name), None)

    def _rename(self, field: Field, name: str) -> None:
        is_wanted = name in self._wanted
        is_fixed = field.name in self._fixed or field.type == "currency" or _is_reserved(name)
        if field.name in self._spoken_for:
            if is_wanted:
                raise Rejected(f"that is the column {field.name}")
            return
        if not is_wanted and (is_fixed or field.name in self._well_named):
            return
        _require_kind(name, field, extract(self._document, self.plan))
        if is_fixed:
            self._aliases[name] = field.name
            self._spoken_for.add(field.name)
            return
        new = _as_named(field, name, self._context)
        fields = []
        for other in self.plan.fields:
            if other.type != "currency" or cell_name(other) != field.name:
                fields.append(new if other is field else other)
            elif new.money and not self._field(currency_name(name)):
                fields.append(replace(other, name=currency_name(name)))
        self.plan = replace(self.plan, fields=tuple(fields))
        self.renamed[field.name] = name
        self._spoken_for.add(name)

    def _tried(
        self, name: str, selector: str, attribute: str | None
    ) -> tuple[tuple[Field, ...], list[Row]]:
        """The new field, typed and with any currency after it, and the rows that then result."""
        require_sound(selector)
        attribute = None if attribute in ("", "text") else attribute
        if attribute is not None and not _ATTRIBUTE.fullmatch(attribute):
            raise Rejected("its attribute is not one that holds a value")
        before = extract(self._document, self.plan)
        nodes = self._document.select(selector, [row.parts[0] for row in before if row.parts])
        if any(node.tag in UNREAD_TAGS for node in nodes):
            raise Rejected("it reads what the page does not show")
        own = {"link": "url"}.get(name, f"{name}_text") if _is_reserved(name) else name
        if self._field(own):
            raise Rejected(f"there is a column {own} already")
        is_url = attribute in ("href", "src")
        field = Field(
            name=own,
            selector=selector,
            attribute=attribute,
            type="url" if is_url else "string",
            multiple=True,
        )
        rows = extract(self._document, replace(self.plan, fields=(*self.plan.fields, field)))
        cells = [row.cells[own] for row in rows if own in row.cells]
        if not cells:
            raise Rejected("it finds no value in any item")
        if len(rows) != len(before):
            raise Rejected("it changes which elements are items")
        if name not in self._wanted and (
            len(cells) * 2 < len(rows) or len(set(map(str, cells))) < 2
        ):
            raise Rejected("its values are few, or all the same")
        field = replace(field, multiple=sum(len(cell) > 1 for cell in cells) * 4 > len(cells))
        rows = extract(self._document, replace(self.plan, fields=(*self.plan.fields, field)))
        if all(_is_whole_item(row, own) for row in rows if own in row.cells):
            raise Rejected("it reads other fields run together")
        typed = typed_plan(replace(self.plan, fields=(field,)), rows, self._context)
        assert typed is not None  # the field has values
        _require_kind(name, typed.fields[0], rows)
        return typed.fields, rows

    def _echo(self, name: str, rows: list[Row]) -> Field | None:
        """The known field that has the same values."""
        for field in self.plan.fields:
            if all(row.cells.get(name) == row.cells.get(field.name) for row in rows):
                return field
        return None

    def _add(self, name: str, fields: tuple[Field, ...]) -> None:
        if len(self.plan.fields) >= MAX_TABLE_FIELDS:
            raise Rejected(f"a listing has at most {MAX_TABLE_FIELDS} fields")
        new = [field for field in fields if not self._field(field.name)]
        self.plan = replace(self.plan, fields=(*self.plan.fields, *new))
        self._aliases[name] = new[0].name
        self._spoken_for.add(new[0].name)
        self.added.append(new[0].name)


def _is_reserved(name: str) -> bool:
    """Rows are keyed by `title` and `link`, and a currency finds its price by its name."""
    return name in (*_KEYS, "currency") or name.endswith("_currency")


def _require_kind(name: str, field: Field, rows: list[Row]) -> None:
    """A common name promises a kind of value."""
    kind = name.rpartition("_")[2]
    has_digits = any(re.search(r"\d", str(row.cells.get(field.name, ""))) for row in rows)
    fits = field.type in _KINDS.get(kind, (field.type,))
    if not fits or (kind in ("price", "date") and (field.name in _KEYS or not has_digits)):
        raise Rejected(f"its values are not {kind}s")


def _is_whole_item(row: Row, name: str) -> bool:
    text = str(row.cells[name])
    others = {cell for key, cell in row.cells.items() if key != name and isinstance(cell, str)}
    return sum(cell in text and cell != text and len(cell) > 2 for cell in others) > 1


def _as_named(field: Field, name: str, context: Context) -> Field:
    """Under a name such as `postcode`, digits are text."""
    field = replace(field, name=name)
    evidence: dict[str, Evidence] = {}
    tally(evidence, [field], [{name: "1"}], context)
    return field if evidence or field.type == "url" else field.with_format(Format())
