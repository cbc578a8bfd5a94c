"""Selectors that might read a remembered column, the likeliest to last coming first."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from gleanery.core.values.ages import is_age
from gleanery.core.values.amount_shapes import is_bare_price
from gleanery.core.values.context import Context
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.cells import read_cell
from gleanery.extract.listing.columns import Column, ColumnFinder
from gleanery.extract.listing.field_selectors import FieldSelectors
from gleanery.extract.listing.plan import FOLLOWING_TEXT, JSON_LD_PREFIX, LEADING_TEXT, Field
from gleanery.extract.listing.selectors import tag_of
from gleanery.extract.listing.slots import Slot, align
from gleanery.extract.listing.tidying import merge_variants, with_fallback_price
from gleanery.extract.repair import patterns
from gleanery.extract.repair.memory import CLIP
from gleanery.extract.repair.prices import is_marked_former
from gleanery.extract.repair.recognition import TELLING_ATTRIBUTES
from gleanery.extract.repair.sheet import Reading, Sheet
from gleanery.extract.repair.trials import Sought
from gleanery.html.css import quote, split_selectors
from gleanery.html.document import Document
from gleanery.html.text import text_of
from gleanery.html.tree import Element, Item

_MAX_SLOTS = 250
_MAX_SAMPLE = 60
_MAX_GUESSES = 12
_LONGEST_LABEL = 16
_LONGEST_PATH = 6
_MAX_PER_COLUMN = 40
_TEXTS = (None, LEADING_TEXT, FOLLOWING_TEXT)


def readings(sheet: Sheet, sought: Sequence[Sought], context: Context) -> list[Reading]:
    """Each different column that the sheet's items could yield."""
    attributes = {one.field.attribute for one in sought} | {None}
    wanted = sorted((a for a in attributes if not _is_json(a)), key=str)
    fields = []
    for document, numbers in sheet.pages:
        tree = document.tree
        items = [tuple(tree.elements_of(sheet.rows[n].parts)) for n in numbers[:_MAX_SAMPLE]]
        if items := [item for item in items if item]:
            plan = learn_list(document, context, sheet.plan.item_selector)
            fields += [*plan.fields, *plan.constants] if plan else []
            fields += _of_slots(document, items, wanted, context)
    fields += [field for one in sought for field in _by_example(sheet, one)]
    fields += [field for one in sought if one.is_current_price for field in _current(sheet, one)]
    plain = _distinct(sheet, fields, sought)
    parts = [field for one in sought for field in _cut_from(plain, one)]
    found = [*plain, *_distinct(sheet, parts, sought)]
    return [reading for reading in found if not _cuts_an_amount(reading, context)]


def _cuts_an_amount(reading: Reading, context: Context) -> bool:
    """Whether its pattern takes `$850` out of `$850 mil` or `$850+`."""
    pairs = zip(reading.nodes, reading.cells, strict=True) if reading.field.pattern else ()
    for node, cell in islice(pairs, _MAX_SAMPLE):
        if node and isinstance(cell, str) and cell[-1].isdigit():
            rest = re.match(r"\+| ?[^\W\d]+", text_of(node).partition(cell)[2])
            if rest and is_bare_price(cell + rest[0], context.culture):
                return True
    return False


def _is_json(attribute: str | None) -> bool:
    return (attribute or "").startswith(JSON_LD_PREFIX)


def _bare(selector: str, attribute: str | None, pattern: str | None = None) -> Field:
    return Field(name="", selector=selector, attribute=attribute, pattern=pattern)


def _distinct(sheet: Sheet, fields: Sequence[Field], sought: Sequence[Sought]) -> list[Reading]:
    modes = sorted({one.field.multiple for one in sought})
    bare = dict.fromkeys(
        replace(_bare(field.selector, field.attribute, field.pattern), multiple=multiple)
        for field in fields
        if field.type != "currency" and not _is_json(field.attribute)
        if not _rests_on_data(field.selector, sought)
        for multiple in modes
    )
    found: dict[object, Reading] = {}
    for reading in sheet.read(list(bare)):
        if reading.count:
            # Equal values may be two columns, as goals for and against can be.
            places = tuple(node and node.mem_id for node in reading.nodes)
            found.setdefault((str(reading.cells), reading.field.attribute, places), reading)
    return list(found.values())


def _rests_on_data(selector: str, sought: Sequence[Sought]) -> bool:
    """Whether the selector looks for words that only some rows have, as `hours ago`."""
    words = re.findall(r":contains\('(.*?)'\)", selector)
    return any(is_age(f"2 {w}") or is_age(w) or any(s.shape.has(w) for s in sought) for w in words)


def _of_slots(
    document: Document, items: list[Item], attributes: Sequence[str | None], context: Context
) -> Iterator[Field]:
    roots = align(document.tree, dict(enumerate(items)))
    found = ColumnFinder(document, context).find(roots)[:_MAX_SLOTS]
    columns = dict.fromkeys([*with_fallback_price(merge_variants(found)), *found])
    for slot in islice(_all_slots(roots), _MAX_SLOTS):
        for attribute in attributes:
            cells = {
                item: [read_cell(document, held[0].node, attribute)]
                for item, held in slot.members.items()
            }
            if values := {item: texts for item, texts in cells.items() if texts[0]}:
                columns[Column([slot], attribute, values, context)] = None
    writer = FieldSelectors(document, items)
    for column in columns:
        if selector := writer.write(column):
            yield _bare(selector, column.attribute, column.pattern)


def _all_slots(slots: Sequence[Slot]) -> Iterator[Slot]:
    for slot in slots:
        yield slot
        yield from _all_slots(slot.children)


def _by_example(sheet: Sheet, sought: Sought) -> Iterator[Field]:
    """Selectors of the elements that show the column's old values, or failing those, like ones."""
    own = sought.field.attribute
    attributes = [own] if sought.field.type == "url" else [*_TEXTS, *TELLING_ATTRIBUTES, own]
    attributes = [one for one in dict.fromkeys(attributes) if not _is_json(one)] or ["href", "src"]
    votes: Counter[tuple[str, str | None]] = Counter()
    for document, numbers in sheet.pages:
        for number in numbers[:_MAX_SAMPLE]:
            values = sought.meant(sheet.known.get(number, {}).get(sought.name))
            if (sought.may_change or len(sheet.known) < 3) and number - numbers[0] < _MAX_GUESSES:
                shown = sheet.contents[number].standing
                values += [text for text in shown if text and sought.shape.fit(text) >= 0.85]
            item = tuple(document.tree.elements_of(sheet.rows[number].parts))
            inside = (e for part in item for e in document.tree.within(part)[:_MAX_SLOTS])
            for element in inside if values else ():
                for attribute in attributes:
                    text = read_cell(document, element.node, attribute)[:CLIP]
                    if text in values or (attribute is None and _adds_a_label(text, values)):
                        votes.update((s, attribute) for s in _selectors(element, item))
    form = _form(sought)
    # Where nothing marks an element, a pattern passes over those that hold something else.
    sieves = [f"^{form}$"] if form else []
    if sought.values and sought.field.type != "url":
        sieves += patterns.by_character(sought.values)
    for (selector, attribute), count in votes.most_common(_MAX_PER_COLUMN):
        if ":contains" in selector and count < 2:  # it took a value for a label
            continue
        yield _bare(selector, attribute)
        yield from (_bare(selector, attribute, sieve) for sieve in sieves if attribute is None)
    if form:
        yield _bare("*:not(:has(*))", None, f"^{form}$")


def _current(sheet: Sheet, sought: Sought) -> Iterator[Field]:
    """The stored selector, less the former prices that it has come to match."""
    field = sought.field
    (reading,) = sheet.read([field])
    marks: set[str] = set()
    for document, numbers in sheet.pages:
        nodes = [node for n in numbers if (node := reading.nodes[n]) and is_marked_former(node)]
        for element in document.tree.elements_of(nodes):
            marks.update((element.tag, *element.marks))
    for mark in sorted(marks)[:_MAX_GUESSES]:
        narrowed = ", ".join(f"{one}:not({mark})" for one in split_selectors(field.selector))
        yield _bare(narrowed, field.attribute, field.pattern)
    if form := _form(sought):
        yield _bare(field.selector, field.attribute, rf"{form}\D*$")  # as in "Was $9 Now $7"


def _adds_a_label(text: str, values: Sequence[str]) -> bool:
    return any(2 < len(value) > len(text) - _LONGEST_LABEL and value in text for value in values)


def _form(sought: Sought) -> str | None:
    return None if sought.field.relative else patterns.by_form(sought.values)


def _selectors(element: Element, item: Item) -> Iterator[str]:
    tag, parent = tag_of(element), element.parent
    if element is item[0] or parent is None:
        yield ":scope"
        return
    yield from element.marks[:3]
    yield from (f"{holder} > {own}" for holder in parent.marks[:2] for own in element.marks[:1])
    placed = [f"{tag}:nth-of-type({element.nth_of_type})", _from_end(element), tag]
    before = [sibling for sibling in parent.children if sibling.nth == element.nth - 1]
    if before and 0 < before[0].length <= 30:
        yield f"{tag_of(before[0])}:contains({quote(before[0].text)}) + {tag}"
    holders = [":scope"] if parent is item[0] else [*parent.marks[:1], tag_of(parent)]
    for holder in holders:
        yield from (f"{holder} > {step}" for step in placed)
    marked = takewhile(lambda holder: holder not in item, parent.ancestors())
    for holder in islice((holder.marks[0] for holder in marked if holder.marks), 2):
        yield from (f"{holder} {step}" for step in (*element.marks[:1], *placed))
    yield from placed
    lineage = [*takewhile(lambda holder: holder not in item, (element, *element.ancestors()))]
    if 1 < len(lineage) <= _LONGEST_PATH and item[0].contains(element):
        for step in (tag_of, _from_end):  # neither shifts when an element above is missing
            yield " > ".join([":scope", *map(step, reversed(lineage))])


def _from_end(element: Element) -> str:
    siblings = element.parent.children if element.parent else []
    later = sum(other.tag == element.tag and other.index > element.index for other in siblings)
    return f"{tag_of(element)}:nth-last-of-type({later + 1})"


def _cut_from(plain: Sequence[Reading], sought: Sought) -> Iterator[Field]:
    """Parts of the readings whose texts hold the column's values amid other words."""
    form = _form(sought)
    for reading in plain:
        field = reading.field
        if field.pattern or field.multiple or field.attribute not in _TEXTS:
            continue
        examples = [
            (text, values[0])
            for number, cells in reading.sheet.known.items()
            if (values := sought.meant(cells.get(sought.name)))
            and isinstance(text := reading.cells[number], str)
            and values[0] in text != values[0]
        ]
        cuts = [sought.field.pattern]
        if len(examples) > 1:
            cuts += patterns.by_context(examples)
        if max(map(len, reading.texts)) < CLIP / 2:
            cuts.append(form)
        yield from (replace(field, pattern=cut) for cut in cuts if cut)
