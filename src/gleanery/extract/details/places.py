"""Values that have no label: their places in the page's template, as CSS selectors, and names."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from gleanery.core.values.columns import Format
from gleanery.core.values.numbers import looks_like_price, scan_number
from gleanery.extract.details.facts import MAX_VALUES, to_cell
from gleanery.extract.details.labels import LabelledValues, is_in_prose
from gleanery.extract.listing.cells import complete_amount, read_cell
from gleanery.extract.listing.naming import COMMON_FIELDS, FORMER_PRICE_WORDS, LAYOUT_WORDS
from gleanery.extract.listing.plan import Cell
from gleanery.extract.listing.selectors import tag_selector
from gleanery.html.boilerplate import Zone, Zones
from gleanery.html.css import is_plain_name
from gleanery.html.document import Document
from gleanery.html.text import STRUCK_TAGS, is_inline
from gleanery.html.tree import HEADINGS, Element, is_small, is_styling, split_words

PLACE_KINDS = ("text", "list", "prose", "image")
"""A place is read as one element's text, each match, all matches joined, or a picture."""

_BYLINE = re.compile(r"^(?:(?:written |posted )?by|von|par|por|door) (?=\w)", re.I)
_DECORATION = re.compile(r"logo|icon|avatar|sprite|badge|flag|\.svg", re.I)
_DESCRIPTION = re.compile(r"descr|summary|abstract|synopsis|biography", re.I)
_POSITION = re.compile(r":nth-of-type\((\d+)\):nth-last-of-type\((\d+)\)")
_MAX_SIBLINGS = 40
_MAX_MATCHES = 2000
_MAX_PARTS = 1000
_MAX_PLACES = 80
_PROSE_LENGTH = 120
_MAX_TEXT = 50_000
# On an item's page, these name the page or a part of its layout.
_VAGUE = LAYOUT_WORDS | frozenset(
    """page main detail single job event article object header head hero top wp elementor
    widget module component group heading title name label lead site mod el""".split()
)
_TAG_NAMES = {"address": "address", "h2": "subtitle", "figcaption": "caption"}


class TemplatePlaces:
    def __init__(self, document: Document, zones: Zones, pairs: LabelledValues) -> None:
        self._document, self._zones, self._pairs = document, zones, pairs
        self._matches: dict[str, list[Element]] = {}

    def matches(self, selector: str) -> list[Element]:
        """The elements that the selector matches, without boilerplate and labelled values."""
        if selector not in self._matches:
            # The parser counts positions in a time that grows with the square of the siblings.
            nodes = self._document.select(_POSITION.sub("", selector))[:_MAX_MATCHES]
            steps = [_POSITION.search(step) for step in reversed(selector.split(" > "))]
            found = (e for e in self._document.tree.elements_of(nodes) if _stands_at(e, steps))
            self._matches[selector] = list(islice(filter(self._is_available, found), MAX_VALUES))
        return self._matches[selector]

    def read(self, source: str) -> Cell:
        kind, _, selector = source.partition(":")
        found = self.matches(selector)
        if kind == "image":
            return next(filter(None, (read_cell(self._document, e.node, "src") for e in found)), "")
        modest = (e for e in found if 0 < e.length <= _MAX_TEXT and e.end - e.index <= _MAX_PARTS)
        texts = filter(None, map(self._text, modest))
        if kind == "text":
            return next(texts, "")
        return to_cell(list(texts)) if kind == "list" else " ".join(texts)

    def propose_sources(self) -> dict[str, Element]:
        """A source for each place on this page, with an element that it reads."""
        shown = [e for e in self._zones.readable if self._is_available(e)]
        counts = Counter(step for element in shown for step in _own_selectors(element))
        found: dict[str, Element] = {}
        for kind, element in islice(self._find_holders(shown), _MAX_PLACES * 10):
            if len(found) < _MAX_PLACES and (selector := _build_selector(element, counts, kind)):
                found.setdefault(f"{kind}:{selector}", element)
        return found

    def _is_available(self, element: Element) -> bool:
        if element.hidden or element in self._pairs.certain:
            return False
        is_free = element not in self._pairs.taken or not all(map(is_styling, element.marks))
        return is_free and self._zones.is_readable(element)

    def _text(self, element: Element) -> str:
        if element.tag == "time" and re.match(r"\d{4}-\d\d-\d\d", element.get("datetime")):
            return read_cell(self._document, element.node, "datetime")
        text = complete_amount(element.node, self._zones.text_of(element), self._document.culture)
        return _BYLINE.sub("", text) if element.length < 60 else text

    def _find_holders(self, shown: list[Element]) -> Iterator[tuple[str, Element]]:
        """The elements that hold a value, each with the kind of place that it is."""
        if picture := next(filter(self._is_picture, shown), None):
            yield "image", picture
        done = -1
        for element in shown:
            if element.index <= done or not element.length or element.parent is None:
                continue
            if (whole := self._read_as_whole(element)) is not None:
                done = element.end
                yield from whole
            elif self._is_text_value(element):
                if element.length > _PROSE_LENGTH:
                    done = element.end
                yield "text", element

    def _read_as_whole(self, element: Element) -> list[tuple[str, Element]] | None:
        """The places that an element gives as a whole. None if its parts must be looked at."""
        if element is self._zones.title:
            return [("text", element)]
        if element.tag == "label" or _is_data_table(element) or self._opens_section(element):
            return []
        if element.tag != "div" and not element.marks and is_in_prose(element):
            return []  # an article's body is in the Markdown
        if _is_prose(element):
            return [("prose", element)]
        if self._is_description(element):
            return [("text", element)]
        if _is_one_price(element) and not self._holds_more(element):
            struck = [e for e in self._zones.tree.within(element)[1:] if e.tag in STRUCK_TAGS]
            return [("text", price) for price in (element, *struck[:1])]
        if _is_listed(element) and not any(map(self._holds_more, _similar_siblings(element)[:20])):
            return [("list", element)]
        return None

    def _is_text_value(self, element: Element) -> bool:
        if not (element.own_text and is_small(element, _MAX_TEXT)) or self._holds_more(element):
            return False
        has_parts = any(c.length and (c.marks or c.tag == "time") for c in element.children)
        return not has_parts or element.length > _PROSE_LENGTH or bool(element.marks)

    def _opens_section(self, element: Element) -> bool:
        """Whether it is a heading such as "Date" over a short value, and so a label."""
        if element.tag not in HEADINGS or not is_small(element, 50):
            return False
        return element.text.lower() in element.names.lower() or element.text.endswith(":")

    def _is_description(self, element: Element) -> bool:
        """Whether it holds running text, be that paragraphs on one page and a list on the next."""
        title = self._zones.title
        if not element.marks or (title and element.contains(title)):
            return False
        is_named = _DESCRIPTION.search(" ".join(element.marks)) and is_small(element, _MAX_TEXT)
        if not is_named or self._holds_more(element):
            return False
        inner = self._zones.tree.within(element)[1:]
        return not any(e.tag in HEADINGS or (e.marks and not is_inline(e.tag)) for e in inner)

    def _holds_more(self, element: Element) -> bool:
        """Whether its text would take in labelled values, or another item's."""
        inner = self._zones.tree.within(element)
        return any(e.length and not e.hidden and not self._is_available(e) for e in inner)

    def _is_picture(self, element: Element) -> bool:
        if element.tag != "img" or self._zones.of(element) is not Zone.CONTENT:
            return False
        is_tiny = re.fullmatch(r"\d{1,2}", element.get("width"))
        return not is_tiny and not _DECORATION.search(f"{element.names} {element.get('src')[:300]}")


def _is_one_price(element: Element) -> bool:
    """Whether it is one price, though split into parts or beside a struck-out one."""
    if "price" not in element.names.lower() or not is_small(element, 40):
        return False
    number = scan_number(element.text)
    return bool(number and number.sign) or looks_like_price(element.text)


def _is_data_table(element: Element) -> bool:
    """Whether it is a table with a head, whose cells are rows of their own."""
    rows = element.children[0].children[:1] if element.tag == "table" and element.children else []
    return any(row.is_header_row for row in rows)


def _similar_siblings(element: Element) -> list[Element]:
    siblings = element.siblings[:200]
    return [e for e in siblings if e.length and (e.tag, e.marks) == (element.tag, element.marks)]


def _is_prose(element: Element) -> bool:
    """Whether it is one of some paragraphs, whose number varies from page to page."""
    if element.tag != "p" or element.marks or element.parent is None:
        return False
    is_named = _DESCRIPTION.search(element.parent.names)
    return bool(is_named) or any(e.length > _PROSE_LENGTH for e in _similar_siblings(element))


def _is_listed(element: Element) -> bool:
    """Whether it is one of some short values of one kind, such as tags."""
    if element.leaf_count != 1 or element.tag in HEADINGS:
        return False
    if not (element.tag in ("li", "a") or element.marks):
        return False
    if element.parent and element.parent.own_text and element.parent.length > _PROSE_LENGTH:
        return False
    alike = _similar_siblings(element)
    is_plain_item = element.tag == "li" and not element.marks
    return (is_plain_item or len(alike) > 1) and all(e.leaf_count == 1 for e in alike)


def _position(element: Element) -> tuple[int, int] | None:
    """Its position among the siblings of its tag, from each end. None if they are too many."""
    if element.parent is None or len(element.parent.children) > _MAX_SIBLINGS:
        return None
    last = next(e for e in reversed(element.parent.children) if e.tag == element.tag)
    return element.nth_of_type, last.nth_of_type - element.nth_of_type + 1


def _stands_at(element: Element, steps: list[re.Match[str] | None]) -> bool:
    return all(
        step is None or _position(here) == (int(step[1]), int(step[2]))
        for here, step in zip(chain([element], element.ancestors()), steps, strict=False)
    )


def _own_selectors(element: Element) -> list[str]:
    """Selectors for the element by its own tag and marks, the most specific first."""
    name = element.get("id")
    by_id = [f"#{name}"] if is_plain_name(name) and not re.search(r"\d", name) else []
    marks = [mark for mark in element.marks[:6] if not re.search(r"(?:item|id)-\d", mark)]
    marks.sort(key=lambda mark: (is_styling(mark), mark[0] != "["))
    steps = [tag_selector(element) + mark for mark in marks]
    joined = [tag_selector(element) + "".join(marks)] if len(marks) > 1 else []
    first = ["h1"] if element.tag == "h1" else []
    last = [element.tag] if element.tag in ("main", "article", "time", "address") else []
    return [*first, *steps[:3], *by_id, *joined, *last]


def _build_selector(element: Element, counts: Counter[str], kind: str) -> str | None:
    """The path from the nearest element that is the only one of its kind on the page."""
    steps: list[str] = []
    for here in element.with_ancestors(6):
        is_each = here is element and kind in ("list", "prose")
        own = _own_selectors(here)
        if here.parent is None:
            return " > ".join(["body", *steps])
        if not is_each and (only := next((step for step in own if counts[step] == 1), None)):
            return " > ".join([only, *steps])
        unclassed = "" if here.get("class") else ":not([class])"
        step = tag_selector(here) + ("".join(here.marks[:2]) or unclassed)
        if not is_each and len(_similar_siblings(here)) > 1:
            is_row = here.tag == "tr" or (here.tag == "li" and here is not element)
            if (is_row and len(steps) > 1) or not all(map(is_styling, here.marks)):
                return None  # one of a list of records, such as reviews
            # Counting from both ends makes it miss, and not err, where a page has one fewer.
            if (position := _position(here)) is None:
                return None
            step = "{}:nth-of-type({}):nth-last-of-type({})".format(tag_selector(here), *position)
        steps.insert(0, step)
    return None


def name_place(element: Element, kind: str, format: Format, length: float) -> tuple[str, bool]:
    """The name, and whether it is that of a common field. `length` is that of its values."""
    if kind == "image":
        return "image", True
    marks = _naming_marks(element, kind)
    if format.money:
        is_struck = any(e.tag in STRUCK_TAGS for e in element.with_ancestors(2))
        if is_struck or any(map(FORMER_PRICE_WORDS.intersection, marks)):
            return "old_price", True
        if marks and "price" in marks[0] and marks[0][-1] in ("amount", "current", "now", "final"):
            return "price", True
    for words in marks:
        specific = [word for word in words if word not in _VAGUE and len(word) > 1]
        if len(specific) == 1 and specific[0] in COMMON_FIELDS:
            return COMMON_FIELDS[specific[0]], True
        if specific:
            return "_".join(specific[-2:]), specific[-1] in COMMON_FIELDS
    return _name_by_value(element, kind, format, length)


def _naming_marks(element: Element, kind: str) -> list[tuple[str, ...]]:
    """The words of the element's marks, then those of wrappers that hold little else."""
    near = element.with_ancestors(2)
    own = 2 if kind in ("list", "prose") else 1
    holders = near[:own] + [e for e in near[own:] if e.length < 2 * near[own - 1].length]
    inner = takewhile(lambda holder: holder.tag not in ("body", "main"), holders)
    return [words for holder in inner for words in _mark_words(holder)]


def _name_by_value(element: Element, kind: str, format: Format, length: float) -> tuple[str, bool]:
    if format.money or format.type == "date":
        return "price" if format.money else "date", True
    if kind == "prose" or (length >= 100 and kind == "text"):
        return "description", kind == "prose"
    if element.tag in _TAG_NAMES:
        return _TAG_NAMES[element.tag], element.tag == "address"
    if kind == "list":
        return "list", False
    return "text" if format.type == "string" else "number", False


def _mark_words(element: Element) -> list[tuple[str, ...]]:
    marks = sorted(element.marks[:6], key=lambda mark: mark[0] != "[")
    names = [mark.rpartition("__")[2] for mark in marks if not is_styling(mark)]
    names.append(element.get("id"))
    return [split_words(name[:80]) for name in names if name and not re.search(r"\d", name)]
