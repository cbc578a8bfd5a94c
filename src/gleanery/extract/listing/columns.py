"""Finds the values in aligned items: each text, link and image that could be a field."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

from gleanery.core.values.columns import ColumnEvidence, Format
from gleanery.core.values.context import Context, Culture
from gleanery.core.values.currencies import ANY_SIGN
from gleanery.core.values.numbers import is_bare_price, looks_like_price, scan_number
from gleanery.core.word_lists import load_toml, phrase_pattern, words_in
from gleanery.extract.listing.cells import (
    apply_pattern,
    escape_pattern,
    find_scripted_link,
    is_badge_text,
    is_glued_badge,
    read_cell,
)
from gleanery.extract.listing.class_names import strip_block_name
from gleanery.extract.listing.plan import FOLLOWING_TEXT, LEADING_TEXT, OWN_TEXT
from gleanery.extract.listing.price_wording import QUALIFIER
from gleanery.extract.listing.slots import Members, Slot
from gleanery.html.document import Document
from gleanery.html.text import STRUCK_TAGS, is_concealed, is_hidden, is_inline
from gleanery.html.tree import HEADINGS, Element, display_length, split_words

_WORDS = load_toml(__package__, "words.toml")
_BY = phrase_pattern(words_in(_WORDS["by"]))
_BADGE_WORDS = words_in(_WORDS["badge"])
_SIDE_AMOUNT_WORDS = words_in(_WORDS["former_price"]) | words_in(_WORDS["side_amount"])
FORMER_PRICE_PAIRS = {tuple(pair.split()) for pair in _WORDS["former_price_pairs"]["en"]}
_CONTROLS = ("button", "input", "option")
_PROSE_NAME = re.compile(r"desc|snippet|summary|excerpt|abstract|teaser", re.I)
_RATING_NAME = re.compile(r"rating|stars?\b", re.I)
_RATING_TEXT = re.compile(
    r"\D{0,20}\d(?:[.,]\d\d?)?(?: ?(?:/|out of|of|von|sur|su|de|van|av|af) ?5\b|.?(?:stars?|stern|"
    r"étoile|estrella|stell[ae]|sterren|stj[äe]rn))",
    re.I,
)
_RATING_ATTRIBUTES = ("data-rating", "data-score", "data-stars", "data-average-rating")
_AUTHOR_ATTRIBUTES = ("data-author", "data-author-name", "data-username", "data-user-name")
_AVATAR_NAME = re.compile(r"avatar|author|byline|user-?(?:pic|photo|image)", re.I)
_RATING_IN_STYLE = r"--[\w-]*(?:rating|stars|score): ?([\d.]+)"
_RATING_IN_CLASS = r"(?i)[\s_-](one|two|three|four|five|\d\d?)$"
_LABEL = re.compile(rf"[^\W\d][^:：\d]{{0,28}}(?::(?= )|：)|(?:\w+ )?(?:By|{_BY})(?= )")
_UTILITY = re.compile(r"\.(?:place-(?:items|self|content)|user-select)-")
"""Classes for CSS properties whose names hold the word for a field."""
_RANGE = re.compile(r"\D*\d(?:[\d., ]*\d)?\W{0,3}[-–—]\W{0,3}\d[\d., ]*[^\d%]*")
_SEPARATOR = re.compile(r" ([·•|—–/-]) ")
_DATE_ATTRIBUTES = ("datetime", "content", "title", "data-date", "data-datetime")


@dataclass(eq=False)
class ListColumn:
    """A candidate field: where it stands in each item, and its values by the item's number."""

    slots: list[Slot]
    attribute: str | None
    values: dict[int, list[str]]
    context: Context
    pattern: str | None = None
    label: str = ""
    header: str = ""
    name: str = ""
    former: str = ""
    """`old_price` or `regular_price`, if it proved to be that though its markup does not say so."""
    stated: str = ""
    """`author` or `rating`, for an attribute that states it where no text may."""

    def __post_init__(self) -> None:
        self.slot = self.slots[0]
        self.is_url = self.attribute in ("href", "src")
        self.texts = [text for held in self.values.values() for text in held]
        self.multiple = self.slot.multiple and len(self.texts) > len(self.values)

    @property
    def members(self) -> Members:
        pairs = (pair for slot in reversed(self.slots) for pair in slot.members.items())
        return {item: held for item, held in pairs if item in self.values}

    @cached_property
    def variety(self) -> float:
        """0 if every item has the same value, 1 if no two do."""
        distinct = len({tuple(held) for held in self.values.values()})
        return (distinct - 1) / (len(self.values) - 1) if len(self.values) > 1 else 1.0

    @cached_property
    def length(self) -> float:
        return median(map(display_length, self.texts))

    @cached_property
    def format(self) -> Format:
        if self.is_url:
            return Format("url")
        return ColumnEvidence.of(self.texts, self.context).decide(self.context)

    @cached_property
    def holds_prices(self) -> bool:
        """True also of prices that stay text because a word or a sign is not understood."""
        if self.format.type != "string":
            return self.format.money
        return sum(map(looks_like_price, self.texts)) > 0.75 * len(self.texts)

    @cached_property
    def class_words(self) -> list[tuple[str, ...]]:
        """The words in the classes of its element, then of each that holds it within the item."""
        own = ([m for m in slot.marks if not _UTILITY.match(m)] for slot in self.slot.lineage)
        names = ([strip_block_name(mark.lstrip(".")) for mark in marks] for marks in own)
        return [split_words(" ".join(marks)) for marks in names]

    def near_class_words(self, levels: int = 3) -> list[tuple[str, ...]]:
        """The first of `class_words`, short of the item's own, which describe no field."""
        return self.class_words[: max(1, min(levels, self.slot.depth))]

    def is_within(self, *tags: str) -> bool:
        return any(slot.tag in tags for slot in self.slot.lineage)

    def cut(self, pattern: str, label: str = "") -> "ListColumn":
        """The column of the part of each value that the pattern picks."""
        values = {}
        for item, held in self.values.items():
            if parts := [part for text in held if (part := apply_pattern(text, pattern))]:
                values[item] = parts
        return replace(self, values=values, pattern=pattern, label=label or self.label)

    def merge(self, other: "ListColumn") -> "ListColumn":
        """This column, with the other's values in the items where it has none."""
        return replace(self, slots=self.slots + other.slots, values=other.values | self.values)


@dataclass
class ColumnFinder:
    document: Document
    context: Context

    def find(self, slots: list[Slot]) -> list[ListColumn]:
        """The columns of the slots, in reading order."""
        found = [column for slot in slots for column in self._walk(slot, read_text=True)]
        if len(slots) > 1:  # bare text between an item's sibling elements
            found += [self._read(slot, FOLLOWING_TEXT) for slot in slots if slot.tail_share]
        return [part for column in found if column.values for part in _split(column) if part.values]

    def read_whole(self, column: ListColumn) -> ListColumn:
        """The column as one text, if it is a line-up's names or a piece of its heading."""
        if column.attribute is None and (heading := _find_heading_in_pieces(column.slot)):
            return replace(self._read(heading, None), header=column.header)
        holder = next((slot for slot in column.slot.lineage if not slot.multiple), None)
        if not column.multiple or column.attribute or holder is None or not holder.depth:
            return column
        whole = self._read(holder, None)
        is_all = sum(map(len, column.texts)) >= 0.7 * sum(map(len, whole.texts))
        return replace(whole, header=column.header) if is_all and whole.values else column

    def _walk(self, slot: Slot, *, read_text: bool) -> Iterator[ListColumn]:
        """`read_text` is False where the slot's text is already part of another column."""
        if slot.tag in _CONTROLS:
            return
        if slot.depth and slot.share(lambda e: e.length and e.hidden and is_concealed(e.node)) == 1:
            if slot.tag == "a":
                yield from self._read_attributes(slot, has_text=True)
            return
        read_text |= slot.tag in STRUCK_TAGS  # the text around it leaves out what is struck out
        has_text = any(element.length for element in slot.elements)
        has_asides = read_text and has_text and _is_text_with_asides(slot)
        if has_asides:
            is_leading = not any(
                _is_stressed_badge(c) if c.is_emphasis else c.tail_share for c in slot.children
            )
            yield self._read(slot, LEADING_TEXT if is_leading else OWN_TEXT)
        elif read_text and has_text:
            if _is_one_value(slot, self.context.culture):
                read_text = False
                yield self._read_exact_date(slot) or self._read(slot, None)
            elif slot.own_text_share:
                yield self._read(slot, LEADING_TEXT)
        yield from self._read_attributes(slot, has_text)
        for child in slot.children:
            is_in_text = slot.own_text_share >= 0.5 and child.is_emphasis and not _opens_line(child)
            read_child = read_text and (
                not is_in_text or (has_asides and _is_stressed_badge(child))
            )
            yield from self._walk(child, read_text=read_child)
            if read_child and child.tail_share and not has_asides:
                yield self._read(child, FOLLOWING_TEXT)

    def _read(self, slot: Slot, attribute: str | None) -> ListColumn:
        values = {}
        for item, elements in slot.members.items():
            texts = (read_cell(self.document, element.node, attribute) for element in elements)
            if held := list(dict.fromkeys(filter(None, texts))):
                values[item] = held if slot.multiple else held[:1]
        label = next(filter(None, (holder.label for holder in slot.lineage[:2])), "")
        return ListColumn([slot], attribute, values, self.context, label=label)

    def _read_attributes(self, slot: Slot, has_text: bool) -> Iterator[ListColumn]:
        first = slot.elements[0]
        if slot.tag == "a" or (not slot.depth and _is_clickable(slot)):
            yield self._read(slot, "href")
        if slot.tag == "img" or "url(" in first.get("style") or first.get("data-bg"):
            yield self._read(slot, "src")
        if slot.tag == "img":
            yield self._read(slot, "alt")
        elif not has_text:
            if first.get("itemprop") or slot.tag == "time":
                yield self._read(slot, "datetime" if slot.tag == "time" else "content")
            elif _RATING_NAME.search(" ".join(slot.marks)):
                yield self._read_rating(slot)
                return
        yield from self._read_stated(slot)

    def _read_stated(self, slot: Slot) -> Iterator[ListColumn]:
        """An author or a rating that an attribute gives, as an avatar's or a row of stars' does."""
        first = slot.elements[0]
        found = {name: "rating" for name in _RATING_ATTRIBUTES if first.get(name)}
        found |= {name: "author" for name in _AUTHOR_ATTRIBUTES if first.get(name)}
        labels = [name for name in ("aria-label", "title", "alt") if first.get(name)]
        for name in labels if not slot.multiple and not first.own_text else ():
            if _RATING_TEXT.match(first.get(name)) and name != "alt":
                found[name] = "rating"
            elif not first.length and _AVATAR_NAME.search(first.get("class")):
                found[name] = "author"
        for attribute, field in found.items():
            column = replace(self._read(slot, attribute), stated=field, label="")
            if column.values and _is_plausible(column):
                yield column

    def _read_rating(self, slot: Slot) -> ListColumn:
        """Stars that are drawn, with their number in an attribute or a class."""
        for attribute in (*_RATING_ATTRIBUTES, "aria-label", "title"):
            if (column := self._read(slot, attribute)).values:
                return column
        if (styled := self._read(slot, "style").cut(_RATING_IN_STYLE)).values:
            return styled
        return self._read(slot, "class").cut(_RATING_IN_CLASS)

    def _read_exact_date(self, slot: Slot) -> ListColumn | None:
        """The exact date in an attribute, where the text is a looser form of it."""
        for attribute in _DATE_ATTRIBUTES:
            if all(element.get(attribute) for element in slot.elements):
                exact = self._read(slot, attribute)
                if exact.format.type == "date" and not exact.format.relative:
                    shown = self._read(slot, None).format
                    is_vague = shown.type != "date" or shown.relative
                    if is_vague or attribute in ("datetime", "content"):
                        return exact
        return None


def _find_heading_in_pieces(piece: Slot) -> Slot | None:
    """The heading around the piece, if it is a few words in spans: a year, make and model."""
    holder = piece.parent
    if holder is None or piece.tag != "span" or not _is_link_or_heading(holder):
        return None
    parts = [part for part in holder.children if any(map(_shows, part.elements))]
    are_pieces = all(
        part.tag == "span"
        and len(part.members) >= 0.9 * len(holder.members)
        and median(element.length for element in part.elements) <= 15
        and not re.search("title|name|headline", " ".join(part.marks), re.I)
        for part in parts
    )
    is_heading = any(slot.tag in HEADINGS for slot in holder.lineage)
    return holder if is_heading and len(parts) > 1 and are_pieces else None


def _is_clickable(item: Slot) -> bool:
    """Whether a script makes the whole item its link, in place of an `a`."""
    first = item.elements[0]
    return bool(find_scripted_link(first.node)) and first.node.css_first("a[href]") is None


def _is_plausible(column: ListColumn) -> bool:
    """An attribute may as well hold an id, or describe a picture."""
    if column.stated == "rating":
        return column.format.type == "number" and not column.is_within("button")
    is_name = column.format.type == "string" and column.length <= 40 and column.variety > 0
    return is_name and not any(_AVATAR_NAME.search(text) or "/" in text for text in column.texts)


# Whether a slot's text is one value, or several side by side


def _is_text_with_asides(slot: Slot) -> bool:
    """Whether the slot's own text is a value, beside which stand only badges or other amounts."""
    if slot.own_text_share < 0.9 or not slot.children:
        return False
    parts = [c for c in slot.children if not c.is_emphasis and any(map(_shows, c.elements))]
    unstruck = [part for part in parts if part.tag not in STRUCK_TAGS]
    has_any = bool(unstruck) or any(map(_is_stressed_badge, slot.children))
    return has_any and all(map(_is_aside, unstruck))


def _is_stressed_badge(part: Slot) -> bool:
    return part.is_emphasis and all(is_glued_badge(element.node) for element in part.elements)


def _is_aside(part: Slot) -> bool:
    words = split_words(part.elements[0].get("class"))
    is_other_amount = not _SIDE_AMOUNT_WORDS.isdisjoint(words) or not FORMER_PRICE_PAIRS.isdisjoint(
        pairwise(words)
    )
    if is_other_amount and part.share(lambda e: ANY_SIGN.search(e.text) or "%" in e.text):
        return True
    if any(element.length > 25 for element in part.elements):
        return False
    if all(map(_reads_as_badge, part.elements)):
        return True
    if _BADGE_WORDS.isdisjoint(words):
        return False
    texts = {element.text for element in part.elements}
    is_always_there = part.parent is not None and len(part.members) == len(part.parent.members)
    return len(texts) <= max(3, len(part.elements) / 2) and not is_always_there


def _reads_as_badge(element: Element) -> bool:
    """By its text. An unclassed `span` set off by spaces may only mark a word that was sought."""
    if not is_badge_text(element.text):
        return False
    is_amid_words = (
        element.tail and element.parent and element.parent.first_leaf < element.first_leaf
    )
    return is_glued_badge(element.node) or (bool(element.marks) and not is_amid_words)


def _is_one_value(slot: Slot, culture: Culture) -> bool:
    if _is_broken_into_lines(slot):
        return False
    parts = [c for c in slot.children if c.tag not in STRUCK_TAGS and any(map(_shows, c.elements))]
    if not parts or _is_one_price(slot, parts, culture) or _is_one_count(slot, culture):
        return True
    if _is_price_after_optional_words(slot, parts, culture):
        return True
    if all(_count_pieces(element) <= 1 for element in slot.elements):
        return _is_one_piece_in_varied_markup(slot, parts)
    if _is_link_text_with_highlights(slot, parts):
        return True
    if any(part.multiple for part in parts) and not slot.own_text_share:
        return all(part.tag == "p" for part in parts)
    return _is_run_of_paragraphs(slot, parts) or _is_running_text(slot, parts)


def _shows(element: Element) -> bool:
    """Whether the element has text that shows wherever its parent does."""
    return element.length > 0 and not is_hidden(element.attributes)


def _is_link_or_heading(slot: Slot) -> bool:
    return slot.tag == "a" or slot.tag in HEADINGS


def _is_name_or_prose(slot: Slot) -> bool:
    return _is_link_or_heading(slot) or bool(_PROSE_NAME.search(" ".join(slot.marks)))


def _is_broken_into_lines(slot: Slot) -> bool:
    breaks = sum(len(child.elements) for child in slot.children if child.tag == "br")
    if breaks < 0.7 * len(slot.elements) or _is_name_or_prose(slot):
        return False
    return slot.share(lambda element: element.leaf_count > 1) >= 0.7


def _is_one_price(slot: Slot, parts: list[Slot], culture: Culture) -> bool:
    """A price whose markup is in pieces, or differs between regular items and reduced ones."""

    def is_price(element: Element) -> bool:
        return element.length < 200 and is_bare_price(element.text, culture)

    def is_price_range_or_empty(element: Element) -> bool:
        is_range = element.length < 40 and bool(_RANGE.fullmatch(element.text))
        return is_range or is_price(element) or not element.length

    def is_in_pieces(element: Element) -> bool:
        return is_price(element) and all(child.text != element.text for child in element.children)

    def holds_two_prices(element: Element) -> bool:
        shown = [
            child for child in element.children if _shows(child) and child.tag not in STRUCK_TAGS
        ]
        are_two = len(shown) == 2 and not element.own_text and all(map(is_price, shown))
        return are_two and not is_price_range_or_empty(element)

    if slot.depth == 0 or slot.share(is_price) < 0.6 or any(map(holds_two_prices, slot.elements)):
        return False
    markup_varies = len(parts) > 1 and all(map(is_price_range_or_empty, slot.elements))
    return markup_varies or slot.share(is_in_pieces) >= 0.6


def _is_price_after_optional_words(slot: Slot, parts: list[Slot], culture: Culture) -> bool:
    """A price that some items open with an element of its own for "From" or "Offers over"."""

    def is_price(element: Element) -> bool:
        number = element.length < 50 and scan_number(QUALIFIER.sub("", element.text), culture)
        return bool(number and number.sign)

    if len(parts) != 1 or slot.own_text_share < 0.9 or parts[0].tail_share < 1:
        return False
    return len(parts[0].elements) < len(slot.elements) and slot.share(is_price) >= 0.75


def _is_one_count(slot: Slot, culture: Culture) -> bool:
    """A number whose `M` or `B` has an element of its own. Clothing sizes would include `L`."""
    letters = (e.text for child in slot.children for e in child.elements if e.length == 1)
    if slot.depth == 0 or {"M", "B"}.isdisjoint(letters):
        return False
    numbers = [scan_number(element.text, culture) for element in slot.elements if element.length]
    return all(numbers) and any(number and number.scaled for number in numbers)


def _count_pieces(element: Element) -> int:
    """The element's own text and each child are a piece. A child with many texts counts twice."""
    shown = (c for c in element.children if _shows(c) and c.tag not in STRUCK_TAGS)
    return element.own_text + sum(2 if c.leaf_count > 2 else 1 for c in shown)


def _is_one_piece_in_varied_markup(slot: Slot, parts: list[Slot]) -> bool:
    """Whether each item's one text must be read from this slot, since no one child holds it."""
    varies = len(parts) > 1 and all(len(part.elements) < len(slot.elements) for part in parts)
    if not slot.own_text_share and not (varies and slot.depth > 0):
        return False
    # Alternatives that each have their own class are different fields, unless they are prices.
    is_price = any("price" in " ".join(s.marks).lower() for p in parts for s in p.lineage[:2])
    return len(parts) == 1 or is_price or not all(part.marks for part in parts)


def _is_link_text_with_highlights(slot: Slot, parts: list[Slot]) -> bool:
    """Whether the elements within a link come and go or repeat, as highlighted words do."""

    def is_highlight(part: Slot) -> bool:
        return part.multiple or len(part.members) < 0.8 * len(slot.elements) or part.is_emphasis

    in_link = is_inline(slot.tag) and slot.elements[0].link is not None
    return in_link and all(is_inline(part.tag) and is_highlight(part) for part in parts)


def _is_run_of_paragraphs(slot: Slot, parts: list[Slot]) -> bool:
    """Whether the slot is a long text, with more plain paragraphs in some items than in others."""
    if any(part.tag != "p" or part.marks or part.label for part in parts):
        return False
    is_uneven = len(parts) > 1 and len(parts[-1].elements) < len(slot.elements)
    return is_uneven and slot.depth > 0 and slot.share(lambda e: e.length > 120) > 0.5


def _is_running_text(slot: Slot, parts: list[Slot]) -> bool:
    """Whether the slot is one line of text, whose inline elements are no fields of their own."""
    if any(not is_inline(p.tag) and len(p.elements) > len(slot.elements) / 4 for p in parts):
        return False
    if slot.tag == "a" and slot.own_text_share >= 0.3:
        return True
    if _is_link_or_heading(slot) and all(part.is_emphasis for part in parts):
        return True
    return slot.own_text_share >= 0.5 and not any(_is_inline_field(p, slot) for p in parts)


def _is_inline_field(part: Slot, holder: Slot) -> bool:
    """Whether an inline element amid text is a field, and not a link or a stress in a sentence."""
    if part.is_emphasis:
        return _opens_line(part)
    if part.tag != "a" and _marks_search_terms(part, holder):
        return False
    is_regular = len(part.members) >= 0.6 * len(holder.elements)
    if _is_name_or_prose(holder):
        return is_regular and (part.tag == "a" or bool(part.marks)) and not part.multiple
    return is_regular or bool(part.marks) or part.tag == "time"


def _opens_line(emphasis: Slot) -> bool:
    """Whether emphasis regularly opens its line, as a name or a label does."""
    holder = emphasis.parent
    if holder is None or _is_link_or_heading(holder):
        return False
    share = emphasis.share(lambda e: e.parent and e.first_leaf == e.parent.first_leaf and e.length)
    return share * len(emphasis.elements) >= 0.9 * len(holder.elements)


def _marks_search_terms(part: Slot, holder: Slot) -> bool:
    """Whether an element marks the same few words wherever they fall, as search results do."""
    terms = {element.text.lower() for element in part.elements}
    holders_vary = len({e.text for e in holder.elements}) > 0.7 * len(holder.elements)
    places = {(e.first_leaf == e.parent.first_leaf, e.tail) for e in part.elements if e.parent}
    is_amid_words = len(places) > 1 or (part.multiple and part.tail_share > 0.7)
    return holders_vary and is_amid_words and len(terms) <= max(2, len(part.elements) / 3)


# Splitting one text into values


def _split(column: ListColumn) -> list[ListColumn]:
    """The column without a label that opens its values, or split at their separators."""
    if column.is_url or column.pattern or column.stated or column.variety == 0:
        return [column]
    is_name = column.attribute in (None, OWN_TEXT) and column.is_within("a", *HEADINGS)
    separators, *others = {tuple(_SEPARATOR.findall(text)) for text in column.texts}
    if len(set(separators)) == 1 and not others and not is_name and column.length <= 100:
        gap = re.escape(separators[0])
        cuts = (rf"^(?:.*? {gap} ){{{n}}}(.*?)(?: {gap} |$)" for n in range(len(separators) + 1))
        parts = [part for part in map(column.cut, cuts) if part.values]
        if separators[0] in "·•|" or len({part.format.type for part in parts}) > 1:
            return [_strip_label(part) for part in parts]
    return [column if column.is_within(*HEADINGS[:3]) else _strip_label(column)]


def _strip_label(column: ListColumn) -> ListColumn:
    starts = Counter(found[0] for text in column.texts if (found := _LABEL.match(text)))
    label, count = starts.most_common(1)[0] if starts else ("", 0)
    if count < 0.9 * len(column.texts):
        return column
    if column.format.type != "string":  # typing passes over the label, and the text keeps it
        return replace(column, label=label)
    skip = rf"(?:{escape_pattern(label)}\s*)?"
    stripped = column.cut(f"^{skip}(.*)", label)
    if column.pattern:
        return replace(stripped, pattern=column.pattern.replace("(.*?)(", f"{skip}(.*?)("))
    return stripped
