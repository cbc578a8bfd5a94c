"""Finds the values in aligned items: each text, link and image that could be a field."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median

from gleanery.core.values.amount_shapes import is_bare_price, looks_like_price
from gleanery.core.values.columns import Evidence, Format
from gleanery.core.values.context import Context, Culture
from gleanery.core.values.numbers import scan_number
from gleanery.extract.listing.cells import matched, read_cell
from gleanery.extract.listing.plan import FOLLOWING_TEXT, LEADING_TEXT
from gleanery.extract.listing.slots import Members, Slot, is_flowing
from gleanery.html.document import Document
from gleanery.html.regions import words_of
from gleanery.html.text import STRUCK_TAGS, is_concealed, is_hidden, is_inline
from gleanery.html.tree import HEADINGS, Element, display_length

_CONTROLS = ("button", "input", "option")
_PROSE = re.compile(r"desc|snippet|summary|excerpt|abstract|teaser", re.I)
_RATING = re.compile(r"rating|stars?\b", re.I)
_PREFIX = re.compile(r"[^\W\d][^:：\d]{0,28}(?::(?= )|：)|(?:\w+ )?(?:by|By|von|par|por|door)(?= )")
_RANGE = re.compile(r"\d\W{0,3}[-–—]\W{0,3}\d")
_SEPARATOR = re.compile(r" ([·•|—–/-]) ")
_DATE_ATTRIBUTES = ("datetime", "content", "title", "data-date", "data-datetime")


@dataclass(eq=False)
class Column:
    """A candidate field: where it stands in each item, and what it says there."""

    slots: list[Slot]
    attribute: str | None
    values: dict[int, list[str]]
    context: Context
    pattern: str | None = None
    label: str = ""
    header: str = ""
    name: str = field(default="", init=False)

    @property
    def slot(self) -> Slot:
        return self.slots[0]

    @property
    def members(self) -> Members:
        pairs = (pair for slot in reversed(self.slots) for pair in slot.members.items())
        return {item: held for item, held in pairs if item in self.values}

    @property
    def is_url(self) -> bool:
        return self.attribute in ("href", "src")

    @cached_property
    def multiple(self) -> bool:
        return self.slot.multiple and any(len(held) > 1 for held in self.values.values())

    @cached_property
    def texts(self) -> list[str]:
        return [text for held in self.values.values() for text in held]

    @cached_property
    def variety(self) -> float:
        """0 if every item says the same, 1 if no two do."""
        distinct = len({tuple(held) for held in self.values.values()})
        return (distinct - 1) / (len(self.values) - 1) if len(self.values) > 1 else 1.0

    @cached_property
    def length(self) -> float:
        return median(map(display_length, self.texts))

    @cached_property
    def format(self) -> Format:
        if self.is_url:
            return Format("url")
        return Evidence.of(self.texts, self.context).decide(self.context)

    @cached_property
    def holds_prices(self) -> bool:
        """Also where they stay text, for a word or a sign that is not understood."""
        if self.format.type != "string":
            return self.format.money
        return sum(map(looks_like_price, self.texts)) > 0.75 * len(self.texts)

    @cached_property
    def words(self) -> list[tuple[str, ...]]:
        """What the markup calls the element, then each of its holders within the item."""
        names = ([mark.rpartition("__")[2] for mark in slot.marks] for slot in self.slot.lineage())
        return [words_of(" ".join(marks)) for marks in names]

    def within(self, *tags: str) -> bool:
        return not self.slot.tags.isdisjoint(tags)

    def cut(self, pattern: str, label: str = "") -> "Column":
        """The column of one part of these values."""
        parts = {
            n: [p for v in held if (p := matched(v, pattern))] for n, held in self.values.items()
        }
        values = {item: held for item, held in parts.items() if held}
        return replace(self, values=values, pattern=pattern, label=label or self.label)


class ColumnFinder:
    def __init__(self, document: Document, context: Context) -> None:
        self._document = document
        self._context = context

    def find(self, slots: list[Slot]) -> list[Column]:
        """The columns of the slots, in reading order."""
        found = [column for slot in slots for column in self._walk(slot, texts=True)]
        if len(slots) > 1:  # bare text between an item's sibling elements
            found += [self._read(slot, FOLLOWING_TEXT) for slot in slots if slot.share(_has_tail)]
        return [part for column in found if column.values for part in _parts(column) if part.values]

    def _read(self, slot: Slot, attribute: str | None) -> Column:
        values = {}
        for item, elements in slot.members.items():
            texts = (read_cell(self._document, element.node, attribute) for element in elements)
            if held := list(dict.fromkeys(filter(None, texts))):
                values[item] = held if slot.multiple else held[:1]
        label = next(filter(None, (holder.label for holder in slot.lineage()[:2])), "")
        return Column([slot], attribute, values, self._context, label=label)

    def _walk(self, slot: Slot, *, texts: bool) -> Iterator[Column]:
        if slot.tag in _CONTROLS:
            return
        if slot.depth and slot.share(lambda e: e.length and e.hidden and is_concealed(e.node)) == 1:
            yield from self._attributes(slot, has_text=True) if slot.tag == "a" else ()
            return
        texts |= slot.tag in STRUCK_TAGS
        has_text = any(element.length for element in slot.elements)
        whole = texts and has_text and self._is_one_text(slot)
        if whole:
            yield self._dated(slot) or self._read(slot, None)
        elif texts and has_text and slot.share(lambda element: element.own_text):
            yield self._read(slot, LEADING_TEXT)
        yield from self._attributes(slot, has_text)
        in_prose = slot.share(lambda element: element.own_text) >= 0.5
        for child in slot.children:
            flowing = in_prose and child.share(is_flowing) > 0.5 and not _opens(child)
            yield from self._walk(child, texts=texts and not whole and not flowing)
            if texts and not whole and not flowing and child.share(_has_tail):
                yield self._read(child, FOLLOWING_TEXT)

    def _attributes(self, slot: Slot, has_text: bool) -> Iterator[Column]:
        first = slot.elements[0]
        if slot.tag == "a":
            yield self._read(slot, "href")
        if slot.tag == "img" or "url(" in first.get("style") or first.get("data-bg"):
            yield self._read(slot, "src")
        if slot.tag == "img":
            yield self._read(slot, "alt")
        elif not has_text:
            if first.get("itemprop") or slot.tag == "time":
                yield self._read(slot, "datetime" if slot.tag == "time" else "content")
            elif _RATING.search(" ".join(slot.marks)):
                yield self._rating(slot)

    def _rating(self, slot: Slot) -> Column:
        """Stars that are drawn, with their number in an attribute or a class."""
        for attribute in ("data-rating", "data-score", "aria-label", "title"):
            if (column := self._read(slot, attribute)).values:
                return column
        return self._read(slot, "class").cut(r"(?i)[\s_-](one|two|three|four|five|\d\d?)$")

    def _dated(self, slot: Slot) -> Column | None:
        """The exact date in an attribute, where the text is a looser form of it."""
        for attribute in _DATE_ATTRIBUTES:
            if all(element.get(attribute) for element in slot.elements):
                exact = self._read(slot, attribute)
                if exact.format.type == "date" and not exact.format.relative:
                    shown = self._read(slot, None).format
                    vague = shown.type != "date" or shown.relative
                    if vague or attribute in ("datetime", "content"):
                        return exact
        return None

    def _is_one_text(self, slot: Slot) -> bool:
        """Whether the slot's text is one value, rather than several side by side."""
        count = len(slot.elements)
        worded = [
            child
            for child in slot.children
            if child.tag not in STRUCK_TAGS and any(_is_shown(e) for e in child.elements)
        ]
        own = slot.share(lambda element: element.own_text)
        is_name = slot.tag == "a" or slot.tag in HEADINGS
        is_prose = bool(_PROSE.search(" ".join(slot.marks)))
        breaks = sum(len(child.elements) for child in slot.children if child.tag == "br")
        if breaks >= 0.7 * count and not is_name and not is_prose:
            if slot.share(lambda element: element.last_leaf - element.first_leaf > 1) >= 0.7:
                return False
        if not worded or _is_one_price(slot, len(worded), self._context.culture):
            return True
        if _is_one_count(slot, self._context.culture):
            return True
        if slot.share(lambda element: _pieces(element) <= 1) == 1:
            # One piece in each: take it here if it wears different markup from item to item.
            in_one_child = len(worded) == 1 and not own
            varied = slot.depth > 0 and max(len(c.elements) for c in worded) < count
            return not in_one_child and (own > 0 or varied) and not _are_distinct(worded)
        in_link = is_inline(slot.tag) and slot.elements[0].link is not None
        if in_link and all(is_inline(child.tag) and _is_stress(child) for child in worded):
            return True
        if any(child.multiple for child in worded) and not own:
            return all(child.tag == "p" for child in worded)
        if all(child.tag == "p" and not child.marks and not child.label for child in worded):
            uneven = len(worded) > 1 and len(worded[-1].elements) < count and slot.depth > 0
            if uneven and slot.share(lambda element: element.length > 120) > 0.5:
                return True
        blocks = [c for c in worded if not is_inline(c.tag) and len(c.elements) > count / 4]
        if blocks:
            return False
        if slot.tag == "a" and own >= 0.3:
            return True
        if is_name and all(child.share(is_flowing) > 0.5 for child in worded):
            return True
        if own < 0.5:
            return False
        return not any(_stands_apart(child, count, is_name or is_prose) for child in worded)


def _is_shown(element: Element) -> bool:
    """Whether the element has text that shows wherever its parent does."""
    return element.length > 0 and not is_hidden(element.attributes)


def _has_tail(element: Element) -> bool:
    return element.tail


def _pieces(element: Element) -> int:
    shown = (c for c in element.children if _is_shown(c) and c.tag not in STRUCK_TAGS)
    return element.own_text + sum(1 + (child.last_leaf - child.first_leaf > 2) for child in shown)


def _are_distinct(slots: list[Slot]) -> bool:
    """Whether alternatives are different things: each bears its own class, and none is a price."""
    prices = any("price" in " ".join(s.marks).lower() for slot in slots for s in slot.lineage()[:2])
    return len(slots) > 1 and all(slot.marks for slot in slots) and not prices


def _is_one_count(slot: Slot, culture: Culture) -> bool:
    """A number whose `M` or `B` has an element of its own. Among sizes, an `L` would not fit."""
    letters = (e.text for child in slot.children for e in child.elements if e.length == 1)
    if slot.depth == 0 or {"M", "B"}.isdisjoint(letters):
        return False
    numbers = [scan_number(element.text, culture) for element in slot.elements if element.length]
    return all(numbers) and any(number and number.scaled for number in numbers)


def _is_one_price(slot: Slot, parts: int, culture: Culture) -> bool:
    """A price whose markup is in pieces, or differs between regular items and reduced ones."""

    def is_price(element: Element) -> bool:
        return element.length < 200 and is_bare_price(element.text, culture)

    def is_range(element: Element) -> bool:
        return element.length < 40 and bool(_RANGE.search(element.text))

    def is_split(element: Element) -> bool:
        return is_price(element) and all(child.text != element.text for child in element.children)

    if slot.depth == 0 or slot.share(is_price) < 0.6:
        return False
    varies = parts > 1 and slot.share(lambda e: is_price(e) or is_range(e) or not e.length) == 1
    return varies or slot.share(is_split) >= 0.6


def _is_stress(child: Slot) -> bool:
    """Whether an element within a link comes and goes or repeats, as highlighted words do."""
    holders = len(child.parent.elements) if child.parent else 0
    return child.multiple or len(child.members) < 0.8 * holders or child.share(is_flowing) > 0.5


def _opens(child: Slot) -> bool:
    """Whether emphasis regularly opens its line, as a name or a label does."""
    holder = child.parent
    if holder is None or holder.tag == "a" or holder.tag in HEADINGS:
        return False
    first = child.share(lambda e: e.parent and e.first_leaf == e.parent.first_leaf and e.length)
    return first * len(child.elements) >= 0.9 * len(holder.elements)


def _is_highlight(child: Slot) -> bool:
    """Whether an element marks the same few words wherever they fall, as search results do."""
    texts = {element.text.lower() for element in child.elements}
    holders = child.parent.elements if child.parent else []
    varied = len({holder.text for holder in holders}) > 0.7 * len(holders)
    places = {(e.first_leaf == e.parent.first_leaf, e.tail) for e in child.elements if e.parent}
    amid_words = len(places) > 1 or (child.multiple and child.share(_has_tail) > 0.7)
    return varied and amid_words and len(texts) <= max(2, len(child.elements) / 3)


def _stands_apart(child: Slot, holders: int, in_prose: bool) -> bool:
    """Whether an inline element amid text is a field, and not a link or a stress in a sentence."""
    if child.share(is_flowing) > 0.5:
        return _opens(child)
    if child.tag != "a" and _is_highlight(child):
        return False
    regular = len(child.members) >= 0.6 * holders
    if in_prose:
        return regular and (child.tag == "a" or bool(child.marks)) and not child.multiple
    return regular or bool(child.marks) or child.tag == "time"


def _parts(column: Column) -> list[Column]:
    """The column without a label that opens its values, or split at their separators."""
    if column.is_url or column.pattern or column.variety == 0:
        return [column]
    is_name = (column.attribute is None and column.within("a", *HEADINGS)) or column.length > 100
    marks = Counter(tuple(_SEPARATOR.findall(text)) for text in column.texts)
    separators, count = marks.most_common(1)[0]
    if separators and len(set(separators)) == 1 and count == len(column.texts) and not is_name:
        gap = re.escape(separators[0])
        cuts = (rf"^(?:.*? {gap} ){{{n}}}(.*?)(?: {gap} |$)" for n in range(len(separators) + 1))
        parts = [column.cut(pattern) for pattern in cuts]
        kinds = {part.format.type for part in parts if part.values}
        if separators[0] in "·•|" or len(kinds) > 1:
            return [_unlabelled(part) for part in parts if part.values]
    return [column if column.within(*HEADINGS[:3]) else _unlabelled(column)]


def _unlabelled(column: Column) -> Column:
    starts = Counter(found[0] for text in column.texts if (found := _PREFIX.match(text)))
    if not starts or starts.most_common(1)[0][1] < 0.9 * len(column.texts):
        return column
    label = starts.most_common(1)[0][0]
    if column.format.type != "string":  # typing passes over the label, and the text keeps it
        return replace(column, label=label)
    skip = "(?:" + re.escape(label).replace("\\ ", " ") + r"\s*)?"
    pattern = (
        column.pattern.replace("(.*?)(", f"{skip}(.*?)(") if column.pattern else f"^{skip}(.*)"
    )
    return replace(column.cut(f"^{skip}(.*)", label), pattern=pattern)
