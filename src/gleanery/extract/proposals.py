"""Checks the selectors and fields that a language model proposes, by running them on the page."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from pydantic import BaseModel, StringConstraints

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.limits import MAX_TABLE_FIELDS
from gleanery.core.text import WORD
from gleanery.core.urls import is_web, origin
from gleanery.core.values.columns import Format
from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import ListingAnalysis, analyse_page, assign_types
from gleanery.extract.listing.extraction import Row, elements_of_rows, extract, heads_of_rows
from gleanery.extract.listing.naming import COMMON_FIELDS
from gleanery.extract.listing.plan import Field, ListPlan
from gleanery.extract.listing.typed_rows import cell_name, currency_name, is_typed_by_values
from gleanery.extract.pagination.controls import (
    PAGER_WORDS,
    Control,
    compile_words,
    find_controls,
    is_in_pager,
    score_wording,
)
from gleanery.extract.pagination.page_urls import PAGE_PARAMETER, find_page_step
from gleanery.html.boilerplate import ContentWeights
from gleanery.html.css import check_selector
from gleanery.html.document import Document
from gleanery.html.outline import snippet
from gleanery.html.text import UNREAD_TAGS, text_of
from gleanery.html.tree import HEADINGS, Element, split_words

_MAX_LENGTH = 200
_MAX_STEPS = 8
_MENU_WEIGHT = 0.25
_STOP_WORDS = frozenset("the all and for from every each this that list page item items".split())
_PAGING_WORD = compile_words("next", "older", "more", "load", "page")
_PATH_WORDS = frozenset("p pg page pages seite pagina index list html htm php offset start".split())
_ACTION = re.compile(
    r"(?<![a-z])(?:action|do|add|buy|cart|del|delete|remove|cancel|log_?out|unsubscribe|vote|hide)"
    r"(?![a-z])",
    re.IGNORECASE,
)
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


class ProposalRejected(GleaneryError):
    """A proposal failed a check. The message says why, as a clause."""


def require_safe_selector(selector: str) -> None:
    # Nested searches and long chains can take the matcher minutes on a large page.
    is_costly = selector.count(":has(") > 1 or selector.count("~") > 1 or selector.count("*") > 2
    steps = max(len(part.replace(">", " ").split()) for part in selector.split(","))
    if len(selector) > _MAX_LENGTH or steps > _MAX_STEPS or is_costly:
        raise ProposalRejected("it is too intricate")
    if not selector.isprintable():
        raise ProposalRejected("it is not a CSS selector")
    try:
        check_selector(selector)
    except UsageError as error:
        raise ProposalRejected("it is not a CSS selector") from error


def _select_shown(document: Document, selector: str) -> list[Element]:
    require_safe_selector(selector)
    found = [e for e in document.select_elements(selector) if not e.hidden]
    if not found:
        raise ProposalRejected("it matches nothing that the page shows")
    return found


def _is_within(element: Element, holders: set[Element]) -> bool:
    return not holders.isdisjoint(element.with_ancestors())


# The items


def check_item_selector(
    document: Document, selector: str, context: Context, subject: str
) -> ListingAnalysis:
    """The page as read by the selector. `subject` is the user's words for the items, if any."""
    heads = _select_shown(document, selector)
    if any(a.contains(b) for a, b in pairwise(sorted(heads, key=lambda head: head.index))):
        raise ProposalRejected("its matches lie within one another")
    listing = analyse_page(document, context, selector)
    if listing.plan is None or len(listing.rows) < 2:
        raise ProposalRejected("it matches fewer than two items")
    if not _count_subject_words(listing, subject):
        if _region_weight(listing) < _MENU_WEIGHT:
            raise ProposalRejected("it matches a menu")
        if _count_fields(listing) < 2 and not all(head.marks or head.tag == "li" for head in heads):
            raise ProposalRejected("it matches plain text, and not records")
    return listing


def is_same_list(a: ListingAnalysis, b: ListingAnalysis) -> bool:
    ours, theirs = _heads(a), _heads(b)
    pairs = zip(ours, theirs, strict=True)
    return len(ours) == len(theirs) and all(x.contains(y) or y.contains(x) for x, y in pairs)


def are_disjoint_lists(a: ListingAnalysis, b: ListingAnalysis) -> bool:
    ours, theirs = set(_heads(a)), set(_heads(b))
    has_ours_inside = any(_is_within(head, theirs) for head in ours)
    return not (has_ours_inside or any(_is_within(head, ours) for head in theirs))


def is_better_list(new: ListingAnalysis, old: ListingAnalysis, subject: str) -> bool:
    """Whether the page itself supports the proposal. The model's word is not enough."""
    new_fields, old_fields = _count_fields(new), _count_fields(old)
    if not are_disjoint_lists(new, old):
        has_more = len(new.rows) > len(old.rows) and set(_heads(new)) >= set(_heads(old))
        are_filled = all(len(row.cells) * 2 > new_fields for row in new.rows)  # unlike adverts
        return has_more and new_fields >= old_fields and are_filled
    if lead := _count_subject_words(new, subject) - _count_subject_words(old, subject):
        return lead > 0
    old_weight = _region_weight(old)
    is_weak = old_weight < 1 or old_fields <= 2
    return is_weak and _region_weight(new) >= min(1, old_weight) and new_fields > old_fields


def _heads(listing: ListingAnalysis) -> list[Element]:
    return heads_of_rows(listing.document, listing.rows)


def _count_fields(listing: ListingAnalysis) -> int:
    fields = listing.plan.fields if listing.plan else ()
    return sum(field.usual and field.type != "currency" for field in fields)


def _region_weight(listing: ListingAnalysis) -> float:
    regions = ContentWeights(listing.document.tree)
    return min(map(regions.weight, elements_of_rows(listing.document, listing.rows)), default=1.0)


def _count_subject_words(listing: ListingAnalysis, subject: str) -> int:
    """How many of the user's words are in the list's heading, or in the names of its markup."""
    names: list[str] = []
    heading = ""
    for head in _heads(listing)[:1]:
        for element in head.with_ancestors(3):
            names += split_words(element.names)
            before = [e for e in element.siblings if e.index < element.index]
            titles = [e.text for e in before if e.tag in (*HEADINGS, "caption", "header")]
            heading = heading or (titles[-1] if titles else "")
    return len(_stems(subject) & _stems(" ".join([*names, heading])))


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{3,}", text.casefold())
    return {word.removesuffix("s")[:6] for word in words if word not in _STOP_WORDS}


# The next page


def check_next_selector(listing: ListingAnalysis, selector: str) -> Control:
    """The control that the selector names, if it may be tried as the way to the next page.

    Trying it is an act on the site, and a page's text can sway a model. So the control itself must
    look like paging before anything is fetched or clicked.
    """
    document = listing.document
    controls = _select_controls(document, selector)
    if not controls:
        raise ProposalRejected("it is not a link or a button")
    control = controls[0]
    if len(controls) > 2 or len({(c.url, c.text) for c in controls}) > 1:
        raise ProposalRejected("it matches several different controls")
    items = set(elements_of_rows(document, listing.rows))
    if any(_is_within(c.element, items) for c in controls):
        raise ProposalRejected("it is part of an item")
    if control.url and not stays_on_site(document.url, control.url):
        raise ProposalRejected("it leads to another site")
    is_paging = _is_link_onward if control.url else _is_button_for_more
    if control.disabled or score_wording(control) < 0 or not is_paging(document, control):
        raise ProposalRejected("nothing about it says that it leads to more items")
    return control


def stays_on_site(here: str, there: str) -> bool:
    return is_web(there) and origin(there) in origin(here).twins()


def _select_controls(document: Document, selector: str) -> list[Control]:
    """The innermost controls within the matches, or else those just around them."""
    matches = set(_select_shown(document, selector))
    holders = {element.link or element.parent for element in matches}
    controls = find_controls(document)
    near = [control for control in controls if _is_within(control.element, matches)]
    near = near or [control for control in controls if control.element in holders]
    outer = {ancestor for control in near for ancestor in control.element.ancestors()}
    return [control for control in near if control.element not in outer]


def _is_link_onward(document: Document, control: Control) -> bool:
    """Whether the link's URL is that of this listing, further on."""
    old, new = urlsplit(document.url), urlsplit(control.url or "")
    added = set(parse_qsl(new.query)) - set(parse_qsl(old.query))
    new_words = set(split_words(new.path)) - set(split_words(old.path))
    if new_words - _PATH_WORDS or any(_ACTION.search(f"{name}={value}") for name, value in added):
        return False
    if step := find_page_step(document.url, control.url or ""):
        before, after = step
        return before is None or after.number > before
    has_cursor = any(PAGE_PARAMETER.search(name) for name, _ in added)
    return new.path == old.path and (has_cursor or score_wording(control) > 0)


def _is_button_for_more(document: Document, control: Control) -> bool:
    """Whether the button says nothing but "more", since a click can do anything."""
    element = control.element
    submits = element.tag in ("button", "input") and element.get("type") != "button"
    if submits and any(holder.tag == "form" for holder in element.ancestors()):
        return False
    other_words = re.findall(r"[^\W\d]+", _PAGING_WORD.sub(" ", control.label))
    topic = re.findall(r"\w+", document.title.lower())
    if not PAGER_WORDS["harmless"].union(topic).issuperset(other_words):
        return False
    return score_wording(control) >= 1 or (is_in_pager(element) and not control.label)


# The fields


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
            for other in self.plan.fields:
                if all(row.cells.get(other.name) == row.cells.get(field.name) for row in rows):
                    self._rename(other, name)
                    return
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
