"""Offers selectors and patterns that might read a remembered field, the likeliest to last first."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product, takewhile
from statistics import mode

from gleanery.core.values.context import Context
from gleanery.core.values.dates.cells import is_age
from gleanery.core.values.numbers import is_bare_price
from gleanery.extract.listing.analysis import learn_list
from gleanery.extract.listing.cells import escape_pattern, is_marked_former, read_cell
from gleanery.extract.listing.column_selection import merge_variants
from gleanery.extract.listing.columns import ColumnFinder, ListColumn
from gleanery.extract.listing.plan import FOLLOWING_TEXT, LEADING_TEXT, Field
from gleanery.extract.listing.selectors import FieldSelectorWriter, nth_selector, tag_selector
from gleanery.extract.listing.slots import Slot, align_items
from gleanery.extract.repair.memory import LONGEST_VALUE
from gleanery.extract.repair.sample import VALUE_ATTRIBUTES, FieldReading, ItemSample
from gleanery.extract.repair.targets import TargetField
from gleanery.html.css import quote, split_selectors
from gleanery.html.document import Document
from gleanery.html.text import text_of
from gleanery.html.tree import Element, Item

_MAX_SLOTS = 250
_MAX_SAMPLE = 60
_MAX_GUESSES = 12
_MAX_PER_FIELD = 40
_LONGEST_LABEL = 16
_LONGEST_PATH = 6
_LONGEST_CONTEXT = 24
_TEXTS = (None, LEADING_TEXT, FOLLOWING_TEXT)
_SEPARATORS = (" · ", " • ", " | ", " — ", " – ", " - ", " / ", ", ", "; ")
_NUMBER = r"\d(?:[\d.,]*\d)?"


def read_candidates(
    sample: ItemSample, targets: Sequence[TargetField], context: Context
) -> list[FieldReading]:
    """Each different column that the sample's items could yield."""
    attributes = {t.field.attribute for t in targets if not t.field.is_json_ld} | {None}
    fields: list[Field] = []
    for document, numbers in sample.pages:
        parts = (document.tree.elements_of(sample.rows[n].parts) for n in numbers[:_MAX_SAMPLE])
        if items := [tuple(item) for item in parts if item]:
            if plan := learn_list(document, context, sample.plan.item_selector):
                fields += [*plan.fields, *plan.constants]
            fields += _from_slots(document, items, sorted(attributes, key=str), context)
    fields += chain(*(_from_examples(sample, target) for target in targets))
    fields += chain(*(_without_former_prices(sample, t) for t in targets if t.is_current_price))
    whole = _read_distinct(sample, fields, targets)
    cut = [field for target in targets for field in _cut_out(whole, target)]
    found = [*whole, *_read_distinct(sample, cut, targets)]
    return [reading for reading in found if not _cuts_an_amount(reading, context)]


def _candidate(selector: str, attribute: str | None, pattern: str | None = None) -> Field:
    return Field(name="", selector=selector, attribute=attribute, pattern=pattern)


def _read_distinct(
    sample: ItemSample, fields: Sequence[Field], targets: Sequence[TargetField]
) -> list[FieldReading]:
    usable = (f for f in fields if f.type != "currency" and not f.is_json_ld)
    unnamed = dict.fromkeys(
        replace(_candidate(field.selector, field.attribute, field.pattern), multiple=multiple)
        for field in usable
        if not _depends_on_values(field.selector, targets)
        for multiple in sorted({target.field.multiple for target in targets})
    )
    found: dict[object, FieldReading] = {}
    for reading in sample.read(list(unnamed)):
        if reading.count:
            # Equal values may be two fields, as goals for and against can be.
            places = tuple(node and node.mem_id for node in reading.nodes)
            found.setdefault((str(reading.cells), reading.field.attribute, places), reading)
    return list(found.values())


def _depends_on_values(selector: str, targets: Sequence[TargetField]) -> bool:
    """Whether the selector looks for words that only some rows have, such as `hours ago`."""
    return any(
        is_age(f"2 {words}") or is_age(words) or any(t.profile.has(words) for t in targets)
        for words in re.findall(r":contains\('(.*?)'\)", selector)
    )


def _cuts_an_amount(reading: FieldReading, context: Context) -> bool:
    """Whether its pattern takes `$850` out of `$850 mil` or `$850+`."""
    if not reading.field.pattern:
        return False
    for node, cell in islice(zip(reading.nodes, reading.cells, strict=True), _MAX_SAMPLE):
        if node and isinstance(cell, str) and cell[-1].isdigit():
            rest = re.match(r"\+| ?[^\W\d]+", text_of(node).partition(cell)[2])
            if rest and is_bare_price(cell + rest[0], context.culture):
                return True
    return False


# Selectors


def _from_slots(
    document: Document, items: list[Item], attributes: Sequence[str | None], context: Context
) -> list[Field]:
    """Every column that analysis considers, and each attribute of every slot."""
    roots = align_items(dict(enumerate(items)))
    found = ColumnFinder(document, context).find(roots)[:_MAX_SLOTS]
    columns = list(dict.fromkeys([*merge_variants(found), *found]))
    for slot, attribute in product(islice(_all_slots(roots), _MAX_SLOTS), attributes):
        cells = {n: read_cell(document, e[0].node, attribute) for n, e in slot.members.items()}
        if values := {number: [text] for number, text in cells.items() if text}:
            columns.append(ListColumn([slot], attribute, values, context))
    return FieldSelectorWriter(document, items).write_fields(columns)


def _all_slots(slots: Sequence[Slot]) -> Iterator[Slot]:
    for slot in slots:
        yield slot
        yield from _all_slots(slot.children)


def _count_finds(sample: ItemSample, target: TargetField) -> Counter[tuple[str, str | None]]:
    """How often each selector and attribute finds one of the field's values."""
    votes: Counter[tuple[str, str | None]] = Counter()
    # Where an item's old values cannot be relied on, its texts that look alike stand in for them.
    must_guess = target.may_change or len(sample.known) < 3
    for document, numbers in sample.pages:
        for position, number in enumerate(numbers[:_MAX_SAMPLE]):
            values = target.real_values(sample.known.get(number, {}).get(target.name))
            if must_guess and position < _MAX_GUESSES:
                shown = sample.contents[number].visible
                values = values + [t for t in shown if t and target.profile.fit(t) >= 0.85]
            if values:
                item = tuple(document.tree.elements_of(sample.rows[number].parts))
                for element, attribute in _find_values(document, item, target.field, values):
                    votes.update((selector, attribute) for selector in _selectors_of(element, item))
    return votes


def _from_examples(sample: ItemSample, target: TargetField) -> Iterator[Field]:
    """The selectors that most often find an element with one of the field's values."""
    # Where nothing marks an element, a pattern passes over those that hold something else.
    filters = _filter_patterns(target)
    for (selector, attribute), count in _count_finds(sample, target).most_common(_MAX_PER_FIELD):
        if count > 1 or ":contains" not in selector:  # else it took a value for a label
            yield _candidate(selector, attribute)
            if attribute is None:
                yield from (_candidate(selector, None, pattern) for pattern in filters)
    if form := _number_pattern(target):
        yield _candidate("*:not(:has(*))", None, f"^{form}$")


def _find_values(
    document: Document, item: Item, field: Field, values: list[str]
) -> Iterator[tuple[Element, str | None]]:
    """Each element and attribute that holds one of the values, perhaps with a short label."""
    attributes = [] if field.is_json_ld else [field.attribute]
    if field.type != "url":
        attributes = [*_TEXTS, *VALUE_ATTRIBUTES, *attributes]
    inside = (e for part in item for e in document.tree.within(part)[:_MAX_SLOTS])
    for element, attribute in product(inside, dict.fromkeys(attributes or ["href", "src"])):
        text = read_cell(document, element.node, attribute)[:LONGEST_VALUE]
        labelled = (v in text and len(v) > max(2, len(text) - _LONGEST_LABEL) for v in values)
        if text in values or (attribute is None and any(labelled)):
            yield element, attribute


def _selectors_of(element: Element, item: Item) -> Iterator[str]:
    tag, parent = tag_selector(element), element.parent
    if element is item[0] or parent is None:
        yield ":scope"
        return
    yield from element.marks[:3]
    yield from (f"{holder} > {own}" for holder in parent.marks[:2] for own in element.marks[:1])
    before = next((sibling for sibling in parent.children if sibling.nth == element.nth - 1), None)
    if before and 0 < before.length <= 30:
        yield f"{tag_selector(before)}:contains({quote(before.text)}) + {tag}"
    positional = [nth_selector(element), _nth_last_selector(element), tag]
    holders = [":scope"] if parent is item[0] else [*parent.marks[:1], tag_selector(parent)]
    yield from map(" > ".join, product(holders, positional))
    marked = [e.marks[0] for e in takewhile(lambda e: e not in item, parent.ancestors()) if e.marks]
    yield from map(" ".join, product(marked[:2], [*element.marks[:1], *positional]))
    yield from positional
    path = [*takewhile(lambda e: e not in item, element.with_ancestors())]
    if 1 < len(path) <= _LONGEST_PATH and item[0].contains(element):
        for step in (tag_selector, _nth_last_selector):  # neither shifts if one above is missing
            yield " > ".join([":scope", *map(step, reversed(path))])


def _nth_last_selector(element: Element) -> str:
    later = sum(e.tag == element.tag and e.index > element.index for e in element.siblings)
    return f"{tag_selector(element)}:nth-last-of-type({later + 1})"


def _without_former_prices(sample: ItemSample, target: TargetField) -> Iterator[Field]:
    """The stored selector, less the former prices that it has come to match."""
    field = target.field
    (reading,) = sample.read([field])
    former = (e for e in reading.elements if e and is_marked_former(e.node))
    for mark in sorted({mark for e in former for mark in (e.tag, *e.marks)})[:_MAX_GUESSES]:
        narrowed = ", ".join(f"{one}:not({mark})" for one in split_selectors(field.selector))
        yield _candidate(narrowed, field.attribute, field.pattern)
    if form := _number_pattern(target):
        yield _candidate(field.selector, field.attribute, rf"{form}\D*$")  # as in "Was $9 Now $7"


# Patterns


def _cut_out(readings: Sequence[FieldReading], target: TargetField) -> Iterator[Field]:
    """The readings with patterns, where their texts may hold the field's values amid others."""
    form = _number_pattern(target)
    for reading in readings:
        field = reading.field
        if field.pattern or field.multiple or field.attribute not in _TEXTS:
            continue
        examples = []
        for number, cells in reading.sample.known.items():
            values, text = target.real_values(cells.get(target.name)), reading.cells[number]
            if values and isinstance(text, str) and values[0] in text and values[0] != text:
                examples.append(text.partition(values[0]))
        patterns = [target.field.pattern]
        if len(examples) > 1:
            patterns += _context_patterns(examples)
        if max(map(len, reading.texts)) < LONGEST_VALUE / 2:
            patterns.append(form)
        yield from (replace(field, pattern=pattern) for pattern in patterns if pattern)


def _context_patterns(examples: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    """Patterns from examples of the text before a value, the value, and the text after it."""
    heads, _, tails = zip(*examples, strict=True)
    left, right = _common_start([head[::-1] for head in heads])[::-1], _common_start(tails)
    opening = ("^" if set(heads) == {left} else "") + escape_pattern(left)
    closing = escape_pattern(right) + ("$" if set(tails) == {right} else "")
    if opening.strip() and closing.strip():
        yield f"{opening}(.+?){closing}"
    for separator in _SEPARATORS:
        if any(separator in "".join(example) for example in examples):
            gap, label = escape_pattern(separator), escape_pattern(left.rpartition(separator)[2])
            position = mode(head.count(separator) for head in heads)
            yield f"^(?:.*?{gap}){{{position}}}{label}(.*?)(?:{gap}|$)"
            if not any(tails):
                yield f"^.*{gap}{label}(.*)$"
            if label.strip():
                yield f"{label}(.*?)(?:{gap}|$)"


def _common_start(texts: Sequence[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in columns)[:_LONGEST_CONTEXT]


def _number_pattern(target: TargetField) -> str | None:
    """A pattern for values that are one number with the same words or sign, as `12 points`."""
    forms = {re.sub(r"(?<=[a-z]{3})s\b", "", re.sub(_NUMBER, "\0", v)) for v in target.values}
    form = forms.pop() if len(forms) == 1 else ""
    if target.field.relative or form.count("\0") != 1 or form == "\0":
        return None
    words = re.sub(r"(?<=[a-z]{3})\b", "s?", escape_pattern(form))
    return "(" + words.replace("\0", _NUMBER) + ")"


def _filter_patterns(target: TargetField) -> list[str]:
    """Patterns that pass any of the field's values whole, and so tell it from its neighbours."""
    form, values = _number_pattern(target), target.values
    patterns = [f"^{form}$"] if form else []
    if not values or target.field.type == "url":
        return patterns
    if not any(re.search(r"[^\W\d]", value) for value in values):
        patterns.append(r"^([\W\d]+)$")
    signs = set.intersection(*(set(re.findall(r"[^\w\s.,'-]", value)) for value in values))
    patterns += [f"^(.*{escape_pattern(sign)}.*)$" for sign in sorted(signs)[:2]]
    if all(re.search(r"\d", value) for value in values):
        patterns.append(r"^(.*\d.*)$")
    elif not any(re.search(r"[\d@]", value) for value in values):
        patterns.append(r"^([^\d@]+)$")
    return patterns
