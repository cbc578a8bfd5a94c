"""Offers each column of a list that holds an example: the plan's own, and those that it lacks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain, islice

from gleanery.core.values.columns import ColumnEvidence
from gleanery.core.values.context import Context
from gleanery.extract.examples.matching import SHORTEST_EXCERPT, Example, Span, text_key
from gleanery.extract.examples.patterns import is_one_of_several, write_pattern
from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.column_selection import merge_variants
from gleanery.extract.listing.columns import ColumnFinder, ListColumn
from gleanery.extract.listing.extraction import (
    URL_PROPERTIES,
    Row,
    extract,
    find_listed_records,
)
from gleanery.extract.listing.groups import sample_evenly
from gleanery.extract.listing.plan import (
    FOLLOWING_TEXT,
    HEADING,
    JSON_LD_PREFIX,
    LEADING_TEXT,
    OWN_TEXT,
    Field,
    ListPlan,
    texts_of,
)
from gleanery.extract.listing.sections import learn_section_fields
from gleanery.extract.listing.selectors import FieldSelectorWriter
from gleanery.extract.listing.slots import Slot, align_items
from gleanery.html.document import Document
from gleanery.html.structured_data import JSON_LD_SELECTOR
from gleanery.html.text import text_of
from gleanery.html.tree import Element, Item

_TEXTS = (None, LEADING_TEXT, FOLLOWING_TEXT, OWN_TEXT)
_UNREAD_ATTRIBUTES = re.compile(r"class|style|width|height|srcset|tabindex|(?:col|row)span|on\w+")
_SAMPLE_SIZE = 60
_MAX_SLOTS = 1000
_MAX_COLUMNS = 40
_MAX_CUTS = 12
_LONGEST_ATTRIBUTE = 2000


class MatchQuality(IntEnum):
    """How a column has the example, best first."""

    WHOLE = 1
    EQUIVALENT = 2
    """As a number or a date in another form, or cut short."""
    PART = 3
    """As the part of a text that a pattern picks."""
    UNSEEN = 4
    """In an attribute or in JSON-LD."""
    EXCERPT = 5
    """Within a field of the plan from which no pattern cuts it, and which is taken whole."""
    UNSEEN_PART = 6


@dataclass(frozen=True, eq=False)
class Candidate:
    field: Field
    """One of the plan's, or a new one with an empty name."""
    match: MatchQuality
    cells: list[list[str]]
    """Its texts in each of `rows`."""
    rows: list[Row]
    column: str
    """Its name in `rows`."""
    holders: list[int]
    """The numbers of the rows that have the example in it."""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def find_holders(document: Document, example: Example) -> list[Element]:
    """The elements whose text or attributes may have the example."""
    return [
        element
        for element in document.tree.elements
        if any(_find_places(document, element, example))
    ]


def _find_places(document: Document, element: Element, example: Example) -> Iterator[str | None]:
    """Each `Field.attribute` by which the example may be read from the element."""
    is_small = element.own_text or element.length <= 2 * len(example.value) + 100
    texts = [element.text] if element.length and is_small else []
    if element.tail:
        texts.append(read_cell(document, element.node, FOLLOWING_TEXT))
    if any(map(example.may_be_in, texts)):
        yield "text"
    for name, raw in element.attributes.items():
        if not raw or len(raw) > _LONGEST_ATTRIBUTE:
            continue
        if name == "href" or (name in ("src", "style", "srcset") and "/" in raw):
            attribute = "href" if name == "href" else "src"
            url = read_cell(document, element.node, attribute)
            if url and (
                example.shows_address(url) or example.shows_address(raw) or example.value in raw
            ):
                yield attribute
        elif not _UNREAD_ATTRIBUTES.fullmatch(name) and example.may_be_in(raw):
            yield name


class CandidateFinder:
    def __init__(self, document: Document, plan: ListPlan, context: Context) -> None:
        self._document = document
        self._plan = plan
        self._context = context

    def find(self, example: Example, holders: Sequence[Element]) -> list[Candidate]:
        """`holders` are those of `find_holders`."""
        own = [field for field in self._plan.fields if field.type != "currency"]
        offered = [*self._from_markup(example, holders), *self._from_json_ld()]
        known = {_locator(field) for field in own}
        new = list({_locator(f): f for f in offered if _locator(f) not in known}.values())
        uncut = self._read([*own, *new])
        cuts = dict.fromkeys(islice(self._cut(example, uncut), _MAX_CUTS))
        readings = self._read([*own, *new, *cuts]) if cuts else uncut
        graded = (self._grade(example, one, is_cut=one.field in cuts) for one in readings)
        return [
            one for one in graded if one and (one.field.name or _may_hold_elsewhere(one, example))
        ]

    @cached_property
    def _items(self) -> list[Item]:
        parts = (row.parts for row in extract(self._document, self._plan))
        return [item for one in parts if (item := tuple(self._document.tree.elements_of(one)))]

    def _from_markup(self, example: Example, holders: Sequence[Element]) -> Iterator[Field]:
        document, held = self._document, set(holders)
        if not self._items:
            return
        headings = learn_section_fields(document, self._items, self._context, ())
        yield from (replace(field, name="") for field in chain(*headings))
        inside = {e for element in holders for e in element.with_ancestors()}
        holding = [item for item in self._items if not inside.isdisjoint(item)]
        chosen = {*holding[:_SAMPLE_SIZE], *sample_evenly(self._items, _SAMPLE_SIZE)}
        items = [item for item in self._items if item in chosen]
        roots = align_items(dict(enumerate(items)))
        found = ColumnFinder(document, self._context).find(roots)
        columns = [
            column
            for column in dict.fromkeys([*merge_variants(found), *found])
            if any(
                example.shows_address(t) if column.is_url else example.may_be_in(t)
                for t in column.texts
            )
        ]
        for slot in islice(_all_slots(roots), _MAX_SLOTS):
            places = (_find_places(document, e, example) for e in slot.elements if e in held)
            for place in dict.fromkeys(chain(*places)):
                is_highlight = slot.is_emphasis or slot.multiple
                texts = (None,) if is_highlight else (None, LEADING_TEXT, FOLLOWING_TEXT)
                attributes = texts if place == "text" else (place,)
                read = (self._read_slot(slot, attribute) for attribute in attributes)
                columns += [c for c in read if c.is_url or any(map(example.may_be_in, c.texts))]
        columns = [column for column in columns if column.values]
        shortest = sorted(columns, key=lambda column: column.length)[:_MAX_COLUMNS]
        yield from FieldSelectorWriter(document, items).write_fields(
            [c for c in columns if c in shortest]
        )

    def _read_slot(self, slot: Slot, attribute: str | None) -> ListColumn:
        values = {}
        for item, elements in slot.members.items():
            texts = (read_cell(self._document, element.node, attribute) for element in elements)
            if held := list(dict.fromkeys(filter(None, texts))):
                values[item] = held if slot.multiple else held[:1]
        return ListColumn([slot], attribute, values, self._context)

    def _from_json_ld(self) -> Iterator[Field]:
        for name in dict.fromkeys(chain(*find_listed_records(self._document))):
            field = Field(name="", selector=JSON_LD_SELECTOR, attribute=JSON_LD_PREFIX + name)
            yield replace(field, type="url") if name in URL_PROPERTIES else field

    def _read(self, fields: Sequence[Field]) -> list[Candidate]:
        """Each field as a run would read it, not yet graded."""
        columns = [field.name or f" {number}" for number, field in enumerate(fields)]
        new = (replace(f, name=name) for f, name in zip(fields, columns, strict=True) if not f.name)
        rows = extract(self._document, self._plan.with_fields(*new))
        return [
            Candidate(
                field,
                MatchQuality.WHOLE,
                [texts_of(row.cells.get(name)) for row in rows],
                rows,
                name,
                [],
            )
            for field, name in zip(fields, columns, strict=True)
        ]

    def _cut(self, example: Example, readings: list[Candidate]) -> Iterator[Field]:
        """Fields with a pattern, for the texts that have the example amid more. Shortest first."""
        whole = [one for one in readings if not (one.field.pattern or one.field.is_json_ld)]
        for one in sorted(
            whole, key=lambda one: sum(map(len, chain(*one.cells))) / (one.filled or 1)
        ):
            texts, field = list(chain(*one.cells)), one.field
            places = (
                (text, span) for text in dict.fromkeys(texts) for span in example.find_in(text)
            )
            for text, span in islice(places, _MAX_CUTS):
                if example.equals(text) or is_one_of_several(text, span, texts):
                    continue
                if field.type == "url" and not _is_part_of_address(text, span):
                    continue
                if pattern := write_pattern(text, span, texts, self._context):
                    yield Field(
                        name="",
                        selector=field.selector,
                        attribute=field.attribute,
                        pattern=pattern,
                        multiple=field.multiple,
                    )

    def _grade(self, example: Example, reading: Candidate, *, is_cut: bool) -> Candidate | None:
        field, texts = reading.field, list(chain(*reading.cells))
        if not field.name and field.type != "url":
            evidence = ColumnEvidence.of(sample_evenly(texts, 200), self._context)
            field = field.with_format(evidence.decide(self._context))
        is_seen = field.attribute in (*_TEXTS, HEADING)
        grades: dict[int, MatchQuality] = {}
        for number, cell in enumerate(reading.cells):
            if match := _match_cell(example, field, cell, texts) or _match_shown(
                example, reading, number
            ):
                grades[number] = match
        if not grades:
            return None
        match = min(grades.values())
        holders = [number for number, own in grades.items() if own == match]
        if is_cut and match < MatchQuality.EXCERPT:
            match = MatchQuality.PART if is_seen else MatchQuality.UNSEEN_PART
        elif not (is_seen or field.name or field.type == "url"):
            match = max(match, MatchQuality.UNSEEN)
        usual = reading.filled * 2 > len(reading.cells)
        field = field if field.name else replace(field, usual=usual)
        return replace(reading, field=field, match=match, holders=holders)


def _match_cell(
    example: Example, field: Field, cell: list[str], texts: list[str]
) -> MatchQuality | None:
    if field.type == "url":
        if any(map(example.is_address, cell)):
            return MatchQuality.WHOLE
        return MatchQuality.EQUIVALENT if any(map(example.shows_address, cell)) else None
    if any(map(example.equals, cell)):
        return MatchQuality.WHOLE
    if len(cell) > 1 and any(example.equals(gap.join(cell)) for gap in ("", ",")):
        return MatchQuality.EQUIVALENT
    if any(example.is_value(text, field.format) or example.is_cut_form(text) for text in cell):
        return MatchQuality.EQUIVALENT
    if field.attribute in _TEXTS:
        is_long = len(example.value) >= SHORTEST_EXCERPT
        for text in cell:
            for span in example.find_in(text):
                if is_long and field.name:
                    return MatchQuality.EXCERPT
                if is_one_of_several(text, span, texts):
                    return MatchQuality.PART
    return None


def _match_shown(example: Example, reading: Candidate, number: int) -> MatchQuality | None:
    """The plan reads a date from an attribute, and the user copies the text that shows it."""
    field, node = reading.field, reading.rows[number].nodes.get(reading.column)
    is_exact_date = field.name and field.type == "date" and field.attribute not in _TEXTS
    return MatchQuality.WHOLE if is_exact_date and node and example.equals(text_of(node)) else None


def _is_part_of_address(url: str, span: Span) -> bool:
    """An id, a folder or a parameter. A word in a slug is none."""
    start, end = span
    is_whole = url[start - 1] in "/=" and url[end : end + 1] in "/?&#"
    return is_whole or any(map(str.isdigit, url[start:end]))


def _locator(field: Field) -> object:
    return field.selector, field.attribute, field.pattern, field.multiple


def _may_hold_elsewhere(column: Candidate, example: Example) -> bool:
    """False for a selector that takes the value for a label, or is one row's position."""
    selector = column.field.selector
    labels = re.findall(r":contains\('(.*?)'\)", selector)
    is_chance = column.filled == 1 < len(column.cells) and re.search(
        r":(?:nth|last)-[^,]*$", selector
    )
    return not (is_chance or any(text_key(example.value) in text_key(label) for label in labels))


def _all_slots(slots: Sequence[Slot]) -> Iterator[Slot]:
    for slot in slots:
        yield slot
        yield from _all_slots(slot.children)
